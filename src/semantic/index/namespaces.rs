//! Picks out the scopes that resolution must know: the modules, and the scopes in which an import binds.
//!
//! They are numbered first, so that an edit which only adds a block or a function leaves a file's imports as they were.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::binder::Binder;
use super::nesting::innermost;
use crate::model::facts::{Form, Import};
use crate::model::index::scopes::{BindingKind, Scope, ScopeId, ScopeKind};

/// The new id of each scope.
pub struct Numbering(Vec<ScopeId>);

impl Numbering {
    pub fn of(&self, old: ScopeId) -> ScopeId {
        self.0[old.index()]
    }
}

impl Binder<'_> {
    /// Gives each import the scope of the names that it binds.
    pub fn place(&self, imports: &mut [Import]) {
        let may_be_inner = |import: &Import| {
            import.form != Form::Declaration
                && import.form != Form::ReExport
                && !import.selectors.is_empty()
        };
        let has_inner = self
            .bindings
            .iter()
            .any(|binding| binding.kind == BindingKind::Import && binding.scope != ScopeId::FILE);
        if !has_inner && !imports.iter().any(may_be_inner) {
            return;
        }
        let mut places = FxHashMap::<_, Vec<_>>::default();
        for binding in self
            .bindings
            .iter()
            .filter(|binding| binding.kind != BindingKind::Global)
        {
            places
                .entry(binding.name)
                .or_default()
                .push((binding.node.line(), binding.scope));
        }
        for import in imports
            .iter_mut()
            .filter(|import| import.form != Form::ReExport)
        {
            let name = match import.selectors.first() {
                Some(selector) => selector.local(),
                None if import.form == Form::Declaration => {
                    import.specifier.split('.').next().unwrap_or("")
                }
                None => continue,
            };
            let namesakes = places.get(name).map_or(&[][..], Vec::as_slice);
            let next = namesakes.partition_point(|(line, _)| *line < import.line);
            let distance = |(line, _): &&(u32, ScopeId)| {
                line.abs_diff(line.clamp(&import.line, &import.last_line).to_owned())
            };
            let nearest = namesakes
                .iter()
                .skip(next.saturating_sub(1))
                .take(2)
                .min_by_key(distance);
            import.scope = nearest.map_or(ScopeId::FILE, |(_, scope)| *scope);
        }
    }

    /// The module, or the block with imports of its own, whose text starts at an offset.
    pub fn namespace_opened_at(&self, offset: usize) -> Option<ScopeId> {
        let body = self.syntax.node_at(offset).parent();
        let scope = self.scope_of[body.index as usize];
        let is_opened =
            body.span().start == offset && scope != self.scope_of[body.parent().index as usize];
        (is_opened && self.is_searched(scope)).then_some(scope)
    }

    /// Whether a name that is not bound further in is looked up from a scope.
    fn is_searched(&self, scope: ScopeId) -> bool {
        self.scope(scope).kind == ScopeKind::Module || self.importing.contains(&scope)
    }

    /// The scope from which a name is looked up: that of its binding, unless a block's imports may hide that.
    pub fn lookup_scope(&self, from: ScopeId, home: Option<ScopeId>) -> ScopeId {
        let mut outward =
            std::iter::successors(Some(from), |scope| Some(self.scope(*scope).parent));
        outward
            .find(|scope| Some(*scope) == home || self.is_searched(*scope))
            .unwrap_or(ScopeId::FILE)
    }

    /// The module that a scope is, or lies in.
    pub fn module_around(&self, from: ScopeId) -> ScopeId {
        let mut outward =
            std::iter::successors(Some(from), |scope| Some(self.scope(*scope).parent));
        outward
            .find(|scope| self.scope(*scope).kind == ScopeKind::Module)
            .unwrap_or(ScopeId::FILE)
    }

    /// Adds a module that has no body in the tree: it lies in another file, or among a macro's tokens.
    pub fn add_module(&mut self, parent: ScopeId) -> ScopeId {
        self.scopes.push(Scope {
            parent,
            kind: ScopeKind::Module,
        });
        ScopeId(self.scopes.len() as u32 - 1)
    }

    /// Moves what stands in some spans into the modules that were added for them.
    pub fn enclose(&mut self, bodies: &[(Range<usize>, Option<ScopeId>)]) {
        if bodies.is_empty() {
            return;
        }
        let added = innermost(bodies, None, &self.syntax.raw, |raw| raw.start);
        for (scope, module) in self.scope_of.iter_mut().zip(&added) {
            *scope = module.unwrap_or(*scope);
        }
        for binding in &mut self.bindings {
            binding.scope = added[binding.node.index as usize].unwrap_or(binding.scope);
        }
    }

    /// Numbers the namespaces first. Gives them, each with the nearest namespace around it as its parent.
    pub fn number_namespaces(&mut self, imports: &mut [Import]) -> (Vec<Scope>, Numbering) {
        let old_ids = || (0..self.scopes.len() as u32).map(ScopeId);
        let mut is_namespace: Vec<_> = old_ids().map(|scope| self.is_searched(scope)).collect();
        for import in imports.iter() {
            is_namespace[import.scope.index()] = true;
        }
        let (first, rest): (Vec<_>, Vec<_>) =
            old_ids().partition(|scope| is_namespace[scope.index()]);
        let (mut new_ids, mut nearest) = (vec![ScopeId::FILE; self.scopes.len()], Vec::new());
        for (new, old) in (0..).zip(first.iter().chain(&rest)) {
            new_ids[old.index()] = ScopeId(new);
        }
        // A parent comes before its children.
        for old in old_ids() {
            let around = nearest
                .get(self.scope(old).parent.index())
                .copied()
                .unwrap_or(ScopeId::FILE);
            nearest.push(if is_namespace[old.index()] {
                new_ids[old.index()]
            } else {
                around
            });
        }
        let namespaces = first
            .iter()
            .map(|old| self.scope(*old))
            .map(|scope| Scope {
                parent: nearest[scope.parent.index()],
                ..scope
            })
            .collect();
        let (numbering, is_unchanged) = (Numbering(new_ids), first.len() == 1);
        if !is_unchanged {
            let scopes = first.iter().chain(&rest).map(|old| self.scope(*old));
            self.scopes = scopes
                .map(|scope| Scope {
                    parent: numbering.of(scope.parent),
                    ..scope
                })
                .collect();
            self.renumber(&numbering);
            imports
                .iter_mut()
                .for_each(|import| import.scope = numbering.of(import.scope));
        }
        (namespaces, numbering)
    }
}
