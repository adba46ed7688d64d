//! What a bundle of each file would hold. A barrel is followed by name, as a bundler that shakes its tree does.

use rustc_hash::FxHashSet;

use crate::analysis::State;
use crate::graph::files::{Edge, edges_held_by};
use crate::graph::walk::Search;
use crate::languages::node::is_free_of_side_effects;
use crate::model::edge::EdgeKind;
use crate::model::facts::{Form, Import, Selector};
use crate::model::index::uses::{Marks, Use};
use crate::model::language::{Dialect, Language};
use crate::model::view::FileId;
use crate::selection::walks::{implicit_pairs, package_pairs};
use crate::semantic::{Lookup, Names};

/// How much of a file a bundle takes.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Whole,
    /// The lines of a barrel, but not all that it passes on.
    Text,
    /// What merely loading it does.
    Effects,
}

const PARTS: [Part; 3] = [Part::Whole, Part::Text, Part::Effects];

/// Numbers the parts of a view's files. A whole file keeps its own number.
#[derive(Clone, Copy)]
pub struct Parts {
    files: u32,
}

impl Parts {
    pub fn of(state: &State<'_>) -> Self {
        Self {
            files: state.view.id_count() as u32,
        }
    }

    pub fn count(self) -> usize {
        self.files as usize * PARTS.len()
    }

    pub fn node(self, part: Part, file: FileId) -> u32 {
        part as u32 * self.files + file.0
    }

    pub fn file(self, node: u32) -> FileId {
        FileId(node % self.files)
    }
}

struct Bundler<'s, 'a> {
    state: &'s State<'a>,
    names: &'s Names<'s>,
    parts: Parts,
    pairs: Vec<(u32, u32)>,
    /// The files whose effects some bundle takes.
    loaded: Vec<FileId>,
}

/// Each pair is a part and one that it takes.
pub fn pairs(state: &State<'_>) -> Vec<(u32, u32)> {
    let (semantics, parts) = (state.semantics(), Parts::of(state));
    let mut bundler = Bundler {
        state,
        names: &semantics.names,
        parts,
        pairs: Vec::new(),
        loaded: Vec::new(),
    };
    let is_shown = shown_types(state);
    for edge in state.graph.edges.iter().filter(|it| is_shown(it)) {
        if edge.kind == EdgeKind::Runtime && bundler.is_barrel(edge.to) {
            bundler.add_by_name(edge);
        } else {
            bundler.pairs.push((edge.from.0, edge.to.0));
        }
    }
    let mut seen = FxHashSet::default();
    while let Some(file) = bundler.loaded.pop() {
        if seen.insert(file) {
            bundler.add_effects(file);
        }
    }
    let unwritten = package_pairs(state).chain(implicit_pairs(state));
    bundler
        .pairs
        .extend(unwritten.map(|(from, to)| (from.0, to.0)));
    bundler.pairs
}

/// Types cannot change what is shown, but Vue makes props of those that a component imports, and a `const enum` is inlined.
fn shown_types<'s>(state: &'s State<'_>) -> impl Fn(&Edge) -> bool + 's {
    let is_vue = |file| state.view.class(file).dialect == Some(Dialect::Vue);
    let of_props = state
        .graph
        .edges
        .iter()
        .filter(|it| it.kind == EdgeKind::TypeOnly && is_vue(it.from));
    let targets = |node| {
        state
            .graph
            .edges_from(FileId(node))
            .iter()
            .map(|it| it.to.0)
    };
    let prop_types = Search::new(of_props.map(|it| it.to.0), targets);

    let inlined = state.sources().filter(|it| {
        state
            .facts
            .module(*it)
            .is_some_and(|it| it.has_inlined_exports)
    });
    let passes_on = |edge: &Edge| {
        state
            .import(edge.holder, edge.import)
            .is_some_and(|it| it.form == Form::ReExport)
            || state
                .facts
                .surface(edge.from)
                .is_some_and(|it| it.is_barrel)
    };
    let barrels = |node| {
        state
            .imports_of(FileId(node))
            .filter(passes_on)
            .map(|it| it.from.0)
    };
    let enums = Search::new(inlined.map(|it| it.0), barrels);
    move |edge| {
        edge.kind != EdgeKind::TypeOnly
            || is_vue(edge.from)
            || prop_types.reaches(edge.from.0)
            || enums.reaches(edge.to.0)
    }
}

impl<'s> Bundler<'s, '_> {
    fn is_barrel(&self, file: FileId) -> bool {
        self.state.language(file) == Some(Language::Node)
            && self
                .state
                .facts
                .get(file)
                .is_some_and(|it| it.surface().is_barrel && !it.module.is_damaged())
    }

    fn add(&mut self, from: u32, part: Part, file: FileId) {
        self.pairs.push((from, self.parts.node(part, file)));
        self.loaded.extend((part == Part::Effects).then_some(file));
    }

    fn imports(&self, file: FileId) -> impl Iterator<Item = (&'s Import, Edge)> + use<'s> {
        let state: &'s State<'s> = self.state;
        edges_held_by(&state.resolution, file)
            .filter_map(move |it| Some((state.import(file, it.import)?, it)))
    }

    fn add_by_name(&mut self, edge: &Edge) {
        let from = edge.from.0;
        self.add(from, Part::Effects, edge.to);
        let mut pending: Vec<(FileId, &str)> = Vec::new();
        for (import, _) in self.imports(edge.holder).filter(|(_, it)| it.to == edge.to) {
            let is_static = matches!(import.form, Form::Declaration | Form::ReExport);
            if !is_static || !import.selectors.iter().all(Selector::is_named) {
                return self.add(from, Part::Whole, edge.to);
            }
            pending.extend(
                import
                    .selectors
                    .iter()
                    .map(|it| (edge.to, it.name.as_str())),
            );
        }
        self.add(from, Part::Text, edge.to);
        let mut seen = FxHashSet::default();
        while let Some((file, name)) = pending.pop() {
            if !self.is_barrel(file) || name == Selector::MODULE {
                self.add(from, Part::Whole, file);
            } else if seen.insert((file, name)) {
                self.add(from, Part::Text, file);
                pending.extend(self.sources_of(file, name));
            }
        }
    }

    /// Where a barrel takes a name from, and what it is called there.
    fn sources_of(&self, barrel: FileId, name: &'s str) -> Vec<(FileId, &'s str)> {
        let state: &'s State<'s> = self.state;
        let Some(facts) = state.facts.get(barrel) else {
            return Vec::new();
        };
        let targets = |index| {
            state
                .resolution
                .references_of(barrel, index)
                .iter()
                .flat_map(move |it| state.resolution.targets(barrel, &it.outcome))
                .copied()
        };
        let Some(export) = facts.export(name) else {
            let behind = facts
                .imports_binding(Selector::ALL)
                .flat_map(|it| targets(it.import_index));
            let may_have =
                |it: &FileId| !matches!(self.names.lookup((*it).into(), name), Lookup::Absent);
            return behind.filter(may_have).map(|it| (it, name)).collect();
        };
        let bindings = facts
            .imports_binding(name)
            .chain(export.local.iter().flat_map(|it| facts.imports_binding(it)));
        bindings
            .flat_map(|it| {
                targets(it.import_index).map(move |file| (file, it.selector.name.as_str()))
            })
            .collect()
    }

    fn add_effects(&mut self, file: FileId) {
        let (state, from) = (self.state, self.parts.node(Part::Effects, file));
        if is_free_of_side_effects(state.view, file) {
            return;
        }
        let acts = |it: &Use| {
            !it.marks.contains(Marks::DEFERRED)
                && (it.call.is_some() || it.marks.intersects(Marks::WRITTEN | Marks::IN_DECORATOR))
        };
        let only_declares = state
            .facts
            .module(file)
            .is_some_and(|it| !it.is_damaged() && !it.has_global_style)
            && state
                .view
                .class(file)
                .dialect
                .is_some_and(|it| !it.is_component())
            && state
                .facts
                .imports(file)
                .iter()
                .all(|it| it.form != Form::SideEffect)
            && state
                .symbols(file)
                .is_some_and(|it| !it.uses().iter().any(acts));
        if !only_declares && !self.is_barrel(file) {
            return self.add(from, Part::Whole, file);
        }
        for (import, edge) in self.imports(file) {
            match edge.kind {
                _ if import.form == Form::SideEffect => {
                    self.add(from, Part::Text, file);
                    self.add(from, Part::Whole, edge.to);
                }
                EdgeKind::Runtime => self.add(from, Part::Effects, edge.to),
                EdgeKind::Asset if state.view.class(edge.to).dialect.is_some() => {
                    self.add(from, Part::Whole, edge.to)
                }
                _ => {}
            }
        }
    }
}
