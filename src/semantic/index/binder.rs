//! The one binder. A language says which nodes open scopes and which declare or refer to names, and this joins them.

use rustc_hash::FxHashSet;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::namespaces::Numbering;
use super::symbols::SymbolRules;
use crate::base::limits;
use crate::base::text::unraw;
use crate::model::index::scopes;

use crate::model::index::scopes::{BindingId, BindingKind, Scope, ScopeId, ScopeKind, Spaces};
use crate::model::index::uses::Marks;
use crate::syntax::tree::{DEEPEST_LOOKUP, Node, Syntax};

/// These describe one node, and not what is inside it.
const OWN_MARKS: Marks = Marks::WRITTEN.union(Marks::RECEIVER);

pub struct Binding<'a> {
    pub node: Node<'a>,
    pub name: &'a str,
    pub kind: BindingKind,
    pub spaces: Spaces,
    pub marks: Marks,
    pub scope: ScopeId,
    /// The part of the text, within its scope, that sees it.
    pub visible: Range<usize>,
}

impl Binding<'_> {
    pub fn stored(&self) -> scopes::Binding {
        scopes::Binding {
            name: self.name.into(),
            at: self.node.position(),
            scope: self.scope,
            kind: self.kind,
            spaces: self.spaces,
            marks: self.marks,
        }
    }
}

pub struct Reference<'a> {
    pub node: Node<'a>,
    /// In the file's text. It is the whole node, except inside a string.
    pub span: Range<usize>,
    pub spaces: Spaces,
    pub marks: Marks,
    pub binding: Option<BindingId>,
}

pub struct Binder<'a> {
    pub syntax: &'a Syntax<'a>,
    pub rules: &'static SymbolRules,
    /// For each node.
    pub marks: Vec<Marks>,
    pub scope_of: Vec<ScopeId>,
    pub scopes: Vec<Scope>,
    pub bindings: Vec<Binding<'a>>,
    /// In the order of their nodes.
    pub references: Vec<Reference<'a>>,
    /// The blocks whose imports resolution follows by itself, since they may bring any name.
    pub importing: FxHashSet<ScopeId>,
    /// Those that are handed whole to a macro that may bind them anew, as `pin!(job)` does.
    pub rebindable: FxHashSet<BindingId>,
    /// The bindings of a name in a scope, in the order in which they become visible.
    groups: FxHashMap<(ScopeId, &'a str), Vec<BindingId>>,
}

impl<'a> Binder<'a> {
    /// `rewritten` has the spans that stand inside a macro call, in order.
    pub fn run(
        syntax: &'a Syntax<'a>,
        rules: &'static SymbolRules,
        rewritten: &[Range<usize>],
    ) -> Self {
        let mut binder = Self {
            syntax,
            rules,
            marks: vec![Marks::empty(); syntax.raw.len()],
            scope_of: vec![ScopeId::FILE; syntax.raw.len()],
            scopes: vec![Scope {
                parent: ScopeId::FILE,
                kind: ScopeKind::Module,
            }],
            bindings: Vec::new(),
            references: Vec::new(),
            importing: FxHashSet::default(),
            rebindable: FxHashSet::default(),
            groups: FxHashMap::default(),
        };
        let mut depths = vec![0; syntax.raw.len()];
        for node in syntax.nodes() {
            depths[node.index as usize] = depths[node.raw().parent as usize] + 1;
            binder.enter(node, rewritten);
            if depths[node.index as usize] == DEEPEST_LOOKUP {
                binder.marks[node.index as usize] |= Marks::MAY_DECLARE | Marks::ALTERNATIVE;
            }
        }
        for filler in &syntax.fillers {
            binder.marks[*filler as usize] |= Marks::UNSURE;
        }
        for word in &syntax.hidden_words {
            let reference = binder.refer(syntax.root(), Spaces::all());
            (reference.span, reference.marks) = (word.clone(), Marks::UNSURE | Marks::MAY_DECLARE);
            reference
                .marks
                .set(Marks::RECEIVER, syntax.text[word.end..].starts_with('.'));
        }
        for node in syntax.nodes_of(rules.naming_kinds) {
            (rules.mention)(node, &mut binder);
        }
        binder.group();
        for index in 0..binder.references.len() {
            binder.resolve(index);
        }
        binder.mark_early_reads();
        binder.find_rebindable();
        binder
    }

    fn find_rebindable(&mut self) {
        let text = self.syntax.text;
        let is_whole_argument = |span: &Range<usize>| {
            let (before, after) = (text[..span.start].trim_end(), text[span.end..].trim_start());
            before.ends_with(['(', '[', '{', ',']) && after.starts_with([')', ']', '}', ','])
        };
        self.rebindable = self
            .references
            .iter()
            .filter(|it| it.marks.contains(Marks::MAY_DECLARE) && is_whole_argument(&it.span))
            .filter_map(|it| it.binding)
            .collect();
    }

    /// Gives a node its marks and its scope, from those of its parent.
    fn enter(&mut self, node: Node<'a>, rewritten: &[Range<usize>]) {
        let (index, parent) = (node.index as usize, node.raw().parent as usize);
        let (mut marks, mut scope) = (self.marks[parent] - OWN_MARKS, self.scope_of[parent]);
        if node.is_named() {
            let mut own = (self.rules.marks)(node);
            if marks.contains(Marks::DEFERRED) {
                own -= Marks::IN_LOAD_CALL;
            }
            let next_call =
                rewritten.get(rewritten.partition_point(|it| it.end <= node.span().start));
            if next_call.is_some_and(|it| it.contains(&node.span().start)) {
                own |= Marks::MAY_BE_SUPPLIED | Marks::ALTERNATIVE;
            }
            if parent == 0 && node.has_error() {
                own |= Marks::MAY_DECLARE;
            }
            marks |= own;
            if (self.rules.is_outside)(node) {
                scope = self.scope(scope).parent;
            }
            if let Some(kind) = (self.rules.scope)(node) {
                self.scopes.push(Scope {
                    parent: scope,
                    kind,
                });
                scope = ScopeId(self.scopes.len() as u32 - 1);
            }
        }
        (self.marks[index], self.scope_of[index]) = (marks, scope);
    }

    pub fn scope(&self, id: ScopeId) -> Scope {
        self.scopes[id.0 as usize]
    }

    pub fn binding(&self, id: BindingId) -> &Binding<'a> {
        &self.bindings[id.0 as usize]
    }

    /// Binds a value's name in the scope that holds at `home`. The caller may then say more of it.
    pub fn declare(
        &mut self,
        node: Node<'a>,
        kind: BindingKind,
        home: Node<'_>,
    ) -> &mut Binding<'a> {
        self.bindings.push_mut(Binding {
            node,
            name: unraw(node.text()),
            kind,
            spaces: Spaces::VALUE,
            marks: self.marks[node.index as usize],
            scope: self.scope_of[home.index as usize],
            visible: 0..usize::MAX,
        })
    }

    pub fn refer(&mut self, node: Node<'a>, spaces: Spaces) -> &mut Reference<'a> {
        let (span, marks) = (node.span(), self.marks[node.index as usize]);
        self.references.push_mut(Reference {
            node,
            span,
            spaces,
            marks,
            binding: None,
        })
    }

    fn group(&mut self) {
        let is_redirection =
            |it: &&Binding<'_>| matches!(it.kind, BindingKind::Global | BindingKind::Nonlocal);
        let redirected: FxHashMap<_, _> = self
            .bindings
            .iter()
            .filter(is_redirection)
            .map(|it| ((it.scope, it.name), it.kind))
            .collect();
        let mut nonlocals = Vec::new();
        for (id, binding) in (0..).map(BindingId).zip(&mut self.bindings) {
            match redirected
                .get(&(binding.scope, binding.name))
                .filter(|kind| **kind != binding.kind)
            {
                Some(BindingKind::Global) => {
                    (binding.scope, binding.visible) = (ScopeId::FILE, 0..usize::MAX)
                }
                Some(_) => {
                    nonlocals.push(id);
                    continue;
                }
                None => {}
            }
            if binding.kind != BindingKind::Nonlocal
                && (binding.kind, binding.scope) != (BindingKind::Global, ScopeId::FILE)
            {
                self.groups
                    .entry((binding.scope, binding.name))
                    .or_default()
                    .push(id);
            }
        }
        for id in nonlocals {
            let Binding { scope, name, .. } = *self.binding(id);
            let holds_it = |it: &ScopeId| {
                self.scope(*it).kind == ScopeKind::Function
                    && self.groups.contains_key(&(*it, name))
            };
            let home = self.outward(scope).find(holds_it).unwrap_or(scope);
            self.bindings[id.0 as usize].scope = home;
            self.groups.entry((home, name)).or_default().push(id);
        }
        for group in self.groups.values_mut() {
            group.sort_by_key(|id| self.bindings[id.0 as usize].visible.start);
            // Go's `:=` only assigns to a name that its own scope has already.
            let first = group[0];
            group.retain(|id| {
                let binding = &mut self.bindings[id.0 as usize];
                let is_assignment = *id != first
                    && binding.kind == BindingKind::Repeatable
                    && binding.visible.start > 0;
                binding.marks.set(Marks::WRITTEN, is_assignment);
                !is_assignment
            });
        }
        // The names of one statement become visible together.
        let statement = |binding: &Binding<'_>| {
            (binding.kind == BindingKind::Repeatable && binding.visible.start > 0)
                .then_some(binding.visible.start)
        };
        let declaring: FxHashSet<_> = self
            .bindings
            .iter()
            .filter(|binding| !binding.marks.contains(Marks::WRITTEN))
            .filter_map(statement)
            .collect();
        for binding in &mut self.bindings {
            binding.marks.set(
                Marks::REDUNDANT,
                statement(binding).is_some_and(|own| !declaring.contains(&own)),
            );
        }
    }

    /// A scope and those around it, up to its module's or to the limit.
    pub(super) fn outward(&self, start: ScopeId) -> impl Iterator<Item = ScopeId> {
        let parent = |id: &ScopeId| {
            Some(self.scope(*id))
                .filter(|it| it.kind != ScopeKind::Module)
                .map(|it| it.parent)
        };
        std::iter::successors(Some(start), parent).take(limits::SCOPE_DEPTH)
    }

    fn resolve(&mut self, index: usize) {
        let Reference {
            node,
            ref span,
            spaces,
            ..
        } = self.references[index];
        let name = unraw(&self.syntax.text[span.clone()]);
        let (mut found, mut sees_classes, mut is_open, mut last) =
            (None, true, false, ScopeKind::Block);
        for scope in self.outward(self.scope_of[node.index as usize]) {
            last = self.scope(scope).kind;
            let is_seen = match last {
                ScopeKind::Class => sees_classes,
                kind => (kind == ScopeKind::Members) == name.starts_with('#'),
            };
            sees_classes &= last == ScopeKind::TypeParameters;
            is_open |= last == ScopeKind::Open;
            let Some(group) = self.groups.get(&(scope, name)).filter(|_| is_seen) else {
                continue;
            };
            let begun =
                &group[..group.partition_point(|id| self.binding(*id).visible.start <= span.start)];
            let fits = |id: &&BindingId| {
                span.start < self.binding(**id).visible.end
                    && self.binding(**id).spaces.intersects(spaces)
            };
            match begun.iter().rfind(fits).copied() {
                Some(id) if self.binding(id).kind == BindingKind::Global => {
                    found = self
                        .groups
                        .get(&(ScopeId::FILE, name))
                        .map(|group| group[0]);
                    last = ScopeKind::Module;
                }
                Some(id) => found = Some(id),
                None => {
                    // An annotation or a loop in a class body may mean a name that is bound further down.
                    is_open |= last == ScopeKind::Class;
                    continue;
                }
            }
            break;
        }
        let reference = &mut self.references[index];
        reference.binding = found;
        if found.is_none() && (is_open || last != ScopeKind::Module) {
            reference.marks |= Marks::MAY_BE_SUPPLIED;
        }
    }

    /// The reference that a name, a path or a quoted type starts with.
    pub fn reference_at(&self, node: Node<'_>) -> Option<&Reference<'a>> {
        let first = self
            .references
            .partition_point(|it| it.node.index < node.index);
        self.references
            .get(first)
            .filter(|it| it.node.index < node.raw().after)
    }

    /// The bindings that are one variable with this one: all of its name and scope, unless each hides the one before.
    pub fn same_variable(&self, id: BindingId) -> impl Iterator<Item = BindingId> {
        let own = self.binding(id);
        let is_alone = own.visible.start > 0 && self.scope(own.scope).kind != ScopeKind::Class;
        let group = self
            .groups
            .get(&(own.scope, own.name))
            .filter(|_| !is_alone);
        let same = group
            .into_iter()
            .flatten()
            .copied()
            .filter(move |it| self.binding(*it).spaces.intersects(own.spaces));
        same.chain(is_alone.then_some(id))
    }

    /// Those of the bindings at the top of a module that other files may ask for.
    pub fn top_level(&self, is_offered: impl Fn(&Binding<'a>) -> bool) -> Vec<scopes::Binding> {
        let is_at_top = |binding: &&Binding<'_>| {
            self.scope(binding.scope).kind == ScopeKind::Module
                && binding.kind != BindingKind::Global
        };
        self.bindings
            .iter()
            .filter(is_at_top)
            .filter(|binding| is_offered(binding))
            .map(Binding::stored)
            .collect()
    }

    pub(super) fn renumber(&mut self, numbering: &Numbering) {
        let scopes = self
            .scope_of
            .iter_mut()
            .chain(self.bindings.iter_mut().map(|binding| &mut binding.scope));
        scopes.for_each(|scope| *scope = numbering.of(*scope));
        self.importing = self
            .importing
            .iter()
            .map(|scope| numbering.of(*scope))
            .collect();
        self.groups = self
            .groups
            .drain()
            .map(|((scope, name), group)| ((numbering.of(scope), name), group))
            .collect();
    }
}
