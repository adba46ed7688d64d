//! Follows a path through the module tree to the deepest module that it names.

use crate::model::index::scopes::ScopeId;
use rustc_hash::FxHashSet;

use super::Resolver;
use super::cargo::Package;
use super::globs::Globs;
use super::tree::{Module, ModuleId, RootKind, facts_of};
use crate::base::limits;
use crate::model::edge::GapKind;
use crate::model::facts::{Form, Import, Selector};
use crate::resolve::{Basis, Outcome};

/// `use` aliases followed for one path. A path that needs more is a gap.
const LOOKUPS: usize = 5000;
/// Nested blocks that are searched for a `use`.
const BLOCKS: usize = 64;
const BUILT_IN: [&str; 9] = [
    "std",
    "core",
    "alloc",
    "proc_macro",
    "test",
    "clippy",
    "rustfmt",
    "rustdoc",
    "diagnostic",
];

/// Where a path ends.
#[derive(Clone, Copy, PartialEq)]
pub struct End {
    pub module: ModuleId,
    /// How many segments name modules, and how many of those lead to the module's file.
    pub named: usize,
    pub to_file: usize,
    /// The module in which the last of those segments was found.
    pub found_in: Option<ModuleId>,
}

pub type Followed = Result<Vec<End>, Outcome>;

pub struct PathWalk<'r, 'p, 'a> {
    resolver: &'r Resolver<'p, 'a>,
    globs: &'r Globs<'r, 'p, 'a>,
    /// What the outcome rests on, when the path leads to no module.
    pub basis: Basis,
    lookups: usize,
    /// The scopes whose globs have been searched for a name. None needs a second look.
    searched: FxHashSet<(ModuleId, String)>,
    /// The imports being followed, since `use log::log` must not find itself.
    active: Vec<&'a Import>,
}

impl<'r, 'p, 'a> PathWalk<'r, 'p, 'a> {
    pub fn new(resolver: &'r Resolver<'p, 'a>, globs: &'r Globs<'r, 'p, 'a>) -> Self {
        Self {
            resolver,
            globs,
            basis: Basis::Text,
            lookups: 0,
            searched: FxHashSet::default(),
            active: Vec::new(),
        }
    }

    pub fn ran_out(&self) -> bool {
        self.lookups > LOOKUPS
    }

    fn module(&self, id: ModuleId) -> &'r Module<'a> {
        &self.resolver.tree.modules[id]
    }

    /// The blocks around a scope, innermost first, and then its module.
    fn surroundings(&self, id: ModuleId) -> impl Iterator<Item = ModuleId> + use<'r, 'a> {
        let modules = &self.resolver.tree.modules;
        let outwards = std::iter::successors(Some(id), move |id| modules[*id].parent);
        let blocks = outwards.take_while(move |id| modules[*id].is_block);
        blocks.take(BLOCKS).chain([self.enclosing(id)])
    }

    fn enclosing(&self, id: ModuleId) -> ModuleId {
        self.module(id).enclosing
    }

    fn children(&self, id: ModuleId, name: &str) -> Vec<ModuleId> {
        self.resolver
            .tree
            .children
            .get(&(id, name))
            .cloned()
            .unwrap_or_default()
    }

    fn bindings(&self, id: ModuleId, name: &str) -> Vec<&'a Import> {
        let (file, scope) = (self.module(id).file, self.module(id).scope);
        let all = self.resolver.bindings(file, scope, name).into_iter();
        all.filter(|import| {
            !self
                .active
                .iter()
                .any(|active| std::ptr::eq(*active, *import))
        })
        .collect()
    }

    pub fn follow(&mut self, from: ModuleId, import: &'a Import) -> Followed {
        self.lookups += 1;
        if self.ran_out() || self.active.len() > limits::NAME_CHAIN {
            self.lookups += LOOKUPS;
            return Err(Outcome::Local);
        }
        self.active.push(import);
        let followed = self.follow_segments(from, import);
        self.active.pop();
        followed
    }

    fn follow_segments(&mut self, from: ModuleId, import: &'a Import) -> Followed {
        let segments: Vec<_> = import.segments().collect();
        // The last name of a path in code is a value or a type, even where a module has the same name.
        let depth = segments.len() - usize::from(import.form == Form::Path);
        let (starts, skipped) = self.start(from, import, &segments)?;
        let mut pending: Vec<_> = starts
            .into_iter()
            .map(|module| End {
                module,
                named: skipped,
                to_file: skipped,
                found_in: None,
            })
            .collect();
        let mut ends = Vec::new();
        while let Some(end) = pending.pop() {
            let next = match segments[..depth].get(end.named) {
                Some(&"super") => vec![self.parent(end.module)?],
                Some(name) => self.children(end.module, name),
                None => Vec::new(),
            };
            if next.is_empty() {
                ends.extend((!self.is_missing(end, import, &segments)).then_some(end));
            }
            let named = end.named + 1;
            let step = |module| End {
                module,
                named,
                found_in: (segments[end.named] != "super").then_some(end.module),
                to_file: if self.module(module).scope == ScopeId::FILE
                    || segments[end.named] == "super"
                {
                    named
                } else {
                    end.to_file
                },
            };
            pending.extend(
                next.into_iter()
                    .map(step)
                    .take(LOOKUPS.saturating_sub(ends.len())),
            );
        }
        // Under another `cfg` a module may lack what the one that is built has.
        if ends.is_empty() {
            Err(Outcome::Missing)
        } else {
            Ok(ends)
        }
    }

    fn parent(&self, id: ModuleId) -> Result<ModuleId, Outcome> {
        self.module(self.enclosing(id))
            .parent
            .map(|parent| self.enclosing(parent))
            .ok_or(Outcome::Gap(GapKind::Unresolved))
    }

    /// The modules that the first segments name, and how many segments that took.
    fn start(
        &mut self,
        from: ModuleId,
        import: &'a Import,
        segments: &[&str],
    ) -> Result<(Vec<ModuleId>, usize), Outcome> {
        let root = self.module(from).root;
        let is_stray = self.module(from).root_kind == RootKind::Stray;
        match *segments {
            ["self"] if import.form == Form::ExternCrate => Ok((vec![root], 1)),
            ["crate", next, ..] if is_stray && self.children(root, next).is_empty() => {
                Err(Outcome::Gap(GapKind::Unresolved))
            }
            ["crate", ..] => Ok((vec![root], 1)),
            ["self", ..] => Ok((vec![self.enclosing(from)], 1)),
            ["super", ..] => Ok((vec![self.parent(from)?], 1)),
            ["", name, ..] => Ok((self.first_name(from, import, name)?, 2)),
            _ => Ok((self.first_name(from, import, segments[0])?, 1)),
        }
    }

    fn package(&self, id: ModuleId) -> Option<&'r Package> {
        let folder = self.resolver.package_folders.get(&self.module(id).root)?;
        self.resolver.cargo.packages.get(folder)
    }

    /// The scopes in which the first name of a path is looked for, in order.
    fn scopes_searched(&self, from: ModuleId, import: &Import) -> Vec<ModuleId> {
        let mut searched = Vec::new();
        if import.form == Form::ExternCrate {
            return searched;
        }
        let is_global = import.specifier.starts_with("::");
        let is_2015 = self.package(from).is_some_and(|package| package.is_2015);
        if is_2015 && (is_global || import.form != Form::Path) {
            searched.push(self.module(from).root);
        }
        if !is_global {
            searched.extend(self.surroundings(from));
        }
        searched
    }

    /// A scope's own names come first, then crates, then what globs bring.
    fn first_name(
        &mut self,
        from: ModuleId,
        import: &'a Import,
        name: &str,
    ) -> Result<Vec<ModuleId>, Outcome> {
        let (root, searched) = (self.module(from).root, self.scopes_searched(from, import));
        if let Some(found) = searched
            .iter()
            .find_map(|scope| self.own_name(*scope, name))
        {
            return found;
        }
        let mut at_root = self.bindings(root, name).into_iter();
        if import.form != Form::ExternCrate
            && let Some(renamed) = at_root.find(|binding| binding.form == Form::ExternCrate)
            && let Some(found) = self.through(root, renamed)
        {
            return found;
        }
        if let Some(library) = self
            .package(from)
            .and_then(|package| package.externs.get(name))
        {
            let root = library.and_then(|library| self.resolver.tree.roots.get(&library));
            return root.map(|root| vec![*root]).ok_or(Outcome::External);
        }
        if BUILT_IN.contains(&name) {
            return Err(Outcome::External);
        }
        // A `use` that takes a module through a re-export hides what the globs bring.
        let is_taken = |scope: &ModuleId| !self.bindings(*scope, name).is_empty();
        if import.form == Form::Path && searched.iter().any(is_taken) {
            return Err(Outcome::Local);
        }
        if let Some(found) = searched
            .iter()
            .find_map(|scope| self.globbed_name(*scope, name))
        {
            return found;
        }
        if self.globs.ran_out && searched.iter().any(|scope| self.is_open(*scope)) {
            return Err(Outcome::Gap(GapKind::Unresolved));
        }
        Err(self.unknown_start(from, import, name, &searched))
    }

    /// What it means that a path starts with no module or crate that is known.
    fn unknown_start(
        &mut self,
        from: ModuleId,
        import: &Import,
        name: &str,
        searched: &[ModuleId],
    ) -> Outcome {
        if import.form == Form::ExternCrate {
            return Outcome::External;
        }
        // Types, primitives and names from globs or macros are no modules of ours.
        let may_bind =
            |scope: &ModuleId| self.is_open(*scope) || !self.bindings(*scope, name).is_empty();
        if import.form == Form::Path
            || !import.specifier.contains("::")
            || name.starts_with(char::is_uppercase)
            || searched.iter().any(may_bind)
        {
            return Outcome::Local;
        }
        // A crate's name may differ from its package's.
        let resembles = |known: &String| known.replace('_', "").contains(&name.replace('_', ""));
        let is_in_crate = self.module(from).root_kind == RootKind::Crate;
        match self.package(from) {
            Some(package) if package.externs.keys().any(resembles) => Outcome::External,
            Some(package) if !package.is_broken && is_in_crate => {
                Outcome::Undeclared(Some(package.manifest))
            }
            None => {
                // Only a manifest could say whether this is another crate.
                self.basis = Basis::Manifest;
                Outcome::Gap(GapKind::Unresolved)
            }
            _ => Outcome::Gap(GapKind::Unresolved),
        }
    }

    /// A child module, or a name that a `use` in this scope binds.
    fn own_name(&mut self, scope: ModuleId, name: &str) -> Option<Result<Vec<ModuleId>, Outcome>> {
        let children = self.children(scope, name);
        if !children.is_empty() {
            return Some(Ok(children));
        }
        // In `use regex::{regex, Regex}`, both paths start at the crate.
        let is_in_use = self.active.last().is_some_and(|it| it.form != Form::Path);
        let mut bindings = self.bindings(scope, name);
        bindings.retain(|it| !(is_in_use && it.segments().eq([name, name])));
        // Under several `cfg`s a name may stand for several modules.
        bindings
            .into_iter()
            .filter_map(|binding| self.through(scope, binding))
            .reduce(|first, other| match (first, other) {
                (Ok(first), Ok(other)) => Ok([first, other].concat()),
                (first, _) => first,
            })
    }

    /// `None` when the binding is a function or macro, which does not hide a module or crate of the same name.
    pub fn through(
        &mut self,
        scope: ModuleId,
        binding: &'a Import,
    ) -> Option<Result<Vec<ModuleId>, Outcome>> {
        let length = binding.segments().count();
        match self.follow(scope, binding) {
            Ok(ends) => Some(
                ends.iter()
                    .filter(|end| end.named == length)
                    .map(|end| end.module)
                    .collect::<Vec<_>>(),
            )
            .filter(|it| !it.is_empty())
            .map(Ok),
            Err(Outcome::External) => Some(Err(Outcome::External)),
            // The `use` reports its own gap.
            Err(_) => Some(Err(Outcome::Local)),
        }
    }

    fn globbed_name(
        &mut self,
        scope: ModuleId,
        name: &str,
    ) -> Option<Result<Vec<ModuleId>, Outcome>> {
        let binders = self.globs.binders(scope, name);
        if binders.is_empty() || !self.searched.insert((scope, name.to_owned())) {
            return None;
        }
        // A function of that name does not hide a module behind the binder's own globs.
        let each = binders.into_iter().filter_map(|binder| {
            self.own_name(binder, name)
                .or_else(|| self.globbed_name(binder, name))
        });
        // All but one of several are private to their globs' modules, so any may be the one meant.
        each.reduce(|one, other| match (one, other) {
            (Ok(one), Ok(other)) => Ok([one, other].concat()),
            (one, other) => one.or(other),
        })
    }

    /// Whether a scope may have names that are not written in it.
    fn is_open(&self, id: ModuleId) -> bool {
        let (project, module) = (self.resolver.project, self.module(id));
        let has_failed = project
            .facts
            .module(module.file)
            .is_none_or(|facts| facts.failure_line().is_some());
        let has_macros = facts_of(project, module.file)
            .is_none_or(|facts| facts.macro_scopes.contains(&module.scope));
        has_failed
            || has_macros
            || !self
                .resolver
                .bindings(module.file, module.scope, Selector::ALL)
                .is_empty()
    }

    /// A lower-case name with more after it has to be a module.
    fn is_missing(&self, end: End, import: &Import, segments: &[&str]) -> bool {
        let Some(name) = segments
            .get(end.named)
            .filter(|name| name.starts_with(char::is_lowercase))
        else {
            return false;
        };
        let module = self.module(end.module);
        let is_declared = || {
            facts_of(self.resolver.project, module.file)
                .is_some_and(|facts| facts.modules.iter().any(|item| item.name == *name))
        };
        let is_bound = !self
            .resolver
            .bindings(module.file, module.scope, name)
            .is_empty();
        // A path in code may go through a lower-case type or a derived module, so `missing_name` judges it.
        import.form != Form::Path
            && end.named + 1 < segments.len()
            && !is_bound
            && !self.is_open(end.module)
            && !is_declared()
    }
}
