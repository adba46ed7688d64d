//! The graph of what can make what run. Unlike the call graph it guesses, always toward more.
//!
//! Besides files and definitions, its nodes stand for facts about a run, such as "some code asks an object for `size`".
//! A method runs when that is so *and* its class has been reached, so some edges need two nodes.

mod definitions;
mod escapes;
mod imports;
mod spread;
mod templates;
mod uses;
mod words;

use rayon::prelude::*;
use rustc_hash::FxBuildHasher;
use rustc_hash::FxHashSet;
use std::hash::BuildHasher;

pub use self::spread::Start;
use self::words::Vocabulary;
use super::strings::Named;
use crate::graph::calls::{NodeId, Nodes};
use crate::graph::walk::Adjacency;
use crate::graph::workbook::{Topic, Workbook};

use crate::languages::support;
use crate::languages::testing::{Suite, TestedView, Testing};
use crate::model::facts::Timing;
use crate::model::index::{Holder, Kind};
use crate::model::language::{is_auxiliary, is_declaration};
use crate::model::view::FileId;
use crate::semantic::Lookup;
use crate::semantic::Symbol;
use crate::semantic::Value;

/// The edges of one part of the graph.
#[derive(Default, serde::Serialize, serde::Deserialize)]
struct Edges {
    plain: Vec<(NodeId, NodeId)>,
    /// The third runs once both of the others do.
    joint: Vec<(NodeId, NodeId, NodeId)>,
    /// From a table to the words in it. Unlike code, a table asks for nothing by itself.
    listed: Vec<(NodeId, NodeId)>,
    /// What must be called from outside the view if no code asks for the word: (word, holder, definition).
    unless_asked: Vec<(NodeId, NodeId, NodeId)>,
}

/// Numbers the nodes. A file's own node means that it is loaded, and a class's that it has been reached.
pub struct Layout<'n, 'a> {
    pub nodes: &'n Nodes<'a>,
    ground: &'n TestedView<'n, 'a>,
    words: Vocabulary<'a>,
    files: u32,
}

impl Layout<'_, '_> {
    /// Any member of a class, or any export of a file, may be used.
    pub fn whole(&self, node: NodeId) -> NodeId {
        self.nodes.count() as NodeId + node
    }

    /// The file is started as a program.
    pub fn started(&self, file: FileId) -> NodeId {
        2 * self.nodes.count() as NodeId + file.0
    }

    /// An import runs whose name could be anything.
    pub fn dynamic_import(&self) -> NodeId {
        2 * self.nodes.count() as NodeId + self.files
    }

    /// Code lists the subclasses of some class.
    fn subclasses(&self) -> NodeId {
        self.dynamic_import() + 1
    }

    /// The application is sent a request, or told to run one of its commands.
    fn request(&self) -> NodeId {
        self.subclasses() + 1
    }

    /// A template is rendered. Any test may do that.
    fn rendering(&self) -> NodeId {
        self.request() + 1
    }

    /// Some object is asked for a member of this name.
    fn member(&self, word: u32) -> NodeId {
        self.rendering() + 1 + 2 * word
    }

    /// A string holds this name.
    fn spelled(&self, word: u32) -> NodeId {
        self.member(word) + 1
    }

    fn count(&self) -> usize {
        self.member(self.words.count()) as usize
    }

    fn testing(&self, file: FileId) -> Option<&'static Testing> {
        self.ground
            .view
            .class(file)
            .language()
            .map(|language| support(language).testing)
    }

    /// The file or definition that a node says something of.
    pub fn subject(&self, node: NodeId) -> Option<NodeId> {
        let starts_of_ranges = [self.started(FileId(0)), self.whole(0), 0];
        let subject = starts_of_ranges
            .into_iter()
            .find_map(|start| node.checked_sub(start));
        subject.filter(|_| node < self.dynamic_import())
    }
}

pub struct RunGraph<'n, 'a> {
    pub layout: Layout<'n, 'a>,
    plain: Adjacency,
    joint: Vec<(NodeId, NodeId, NodeId)>,
    /// For each node, the joint edges that wait for it.
    waiting: Adjacency,
}

impl<'n, 'a> RunGraph<'n, 'a> {
    /// `strings` has what the strings of each file name, and `asserted` the edges that links add.
    pub fn new(
        nodes: &'n Nodes<'a>,
        ground: &'n TestedView<'n, 'a>,
        suite: &Suite,
        strings: &[(FileId, Vec<(u32, Named)>)],
        asserted: Vec<(NodeId, NodeId)>,
        workbook: &'a Workbook,
    ) -> Self {
        let layout = Layout {
            nodes,
            ground,
            words: Vocabulary::new(workbook.whole(Topic::Words, || words::of(nodes))),
            files: ground.view.id_count() as u32,
        };
        let files = Vec::from_iter(
            strings
                .iter()
                .map(|(file, named)| (*file, FxBuildHasher.hash_one(named))),
        );
        let read = |index: usize| uses::read(&layout, strings[index].0, &strings[index].1);
        let mut parts = workbook.by_file(Topic::Runs, ground.facts, &files, read);
        parts.push(Edges {
            plain: asserted,
            ..Edges::default()
        });
        parts.push(layout.runner_edges(suite, strings));

        let mut is_entered = vec![false; layout.count()];
        for (_, to) in parts.iter().flat_map(|part| &part.plain) {
            is_entered[*to as usize] = true;
        }
        let mut more = layout.export_edges(&is_entered);
        for (word, holder, definition) in parts.iter().flat_map(|part| &part.unless_asked) {
            if !is_entered[*word as usize]
                && !is_entered[*word as usize + 1]
                && !is_entered[*definition as usize]
            {
                more.push((*holder, *definition));
            }
        }
        more.extend(parts.iter().flat_map(|part| &part.listed));
        more.extend(
            suite
                .tests
                .iter()
                .map(|test| (test.file.0, layout.rendering())),
        );
        let rendered = templates::members(ground.facts, workbook);
        more.extend(rendered.iter().filter_map(|name| {
            Some((
                layout.rendering(),
                layout.member(layout.words.number(name)?),
            ))
        }));
        more.extend(
            (0..layout.words.count()).map(|word| (layout.spelled(word), layout.member(word))),
        );

        let plain = Adjacency::new(
            layout.count(),
            parts
                .iter()
                .flat_map(|part| &part.plain)
                .chain(&more)
                .copied(),
        );
        let joint: Vec<_> = parts.iter().flat_map(|part| &part.joint).copied().collect();
        let waits = (0..)
            .zip(&joint)
            .flat_map(|(index, (one, other, _))| [(*one, index), (*other, index)]);
        Self {
            waiting: Adjacency::new(layout.count(), waits),
            plain,
            joint,
            layout,
        }
    }
}

impl Layout<'_, '_> {
    fn runner_edges(&self, suite: &Suite, strings: &[(FileId, Vec<(u32, Named)>)]) -> Edges {
        let mut plain: Vec<_> = suite
            .loads
            .iter()
            .map(|(from, to)| (from.0, to.0))
            .collect();
        plain.extend(
            suite
                .runs
                .iter()
                .map(|(from, to)| (from.0, self.started(*to))),
        );
        // Every importer of a large set of matches has an edge to the first, which so stands for the set.
        for set in self.ground.resolution.wide_sets() {
            let hub = self.whole(set.targets[0].0);
            plain.extend(set.targets.iter().map(|target| (hub, self.whole(target.0))));
        }
        let unnamed = self.unnamed_modules(strings);
        for file in suite.entry_points.iter().chain(&unnamed) {
            plain.push((self.dynamic_import(), self.started(*file)));
        }
        Edges {
            plain,
            ..Edges::default()
        }
    }

    /// The product's modules that neither an import nor a string of the product leads to. A computed import may.
    fn unnamed_modules(&self, strings: &[(FileId, Vec<(u32, Named)>)]) -> Vec<FileId> {
        let is_product = |file: FileId| {
            let place = self.ground.path(file);
            !is_auxiliary(place)
                && !is_declaration(place)
                && !place.starts_with("docs/")
                && !place.contains(".config.")
        };
        let mut named = FxHashSet::default();
        for (file, found) in strings.iter().filter(|(file, _)| is_product(*file)) {
            named.extend(found.iter().map(|(_, it)| it.file()));
            let resolution = self.ground.resolution;
            named.extend(
                resolution
                    .references(*file)
                    .iter()
                    .flat_map(|it| resolution.targets(*file, &it.outcome)),
            );
        }
        let can_be_loaded = |file: &FileId| {
            let is_script = self
                .ground
                .facts
                .module(*file)
                .is_some_and(|module| module.is_script);
            let is_in_package = self.ground.path(*file).contains('/');
            self.testing(*file)
                .is_some_and(|testing| testing.runtime.can_load_by_name(self.ground.path(*file)))
                && is_product(*file)
                && is_in_package
                && !is_script
        };
        strings
            .iter()
            .map(|(file, _)| *file)
            .filter(|file| !named.contains(file))
            .filter(can_be_loaded)
            .collect()
    }

    /// What each module that is used whole passes on from others. Few are, so only those are looked up.
    fn export_edges(&self, is_entered: &[bool]) -> Vec<(NodeId, NodeId)> {
        let is_used_whole = |file: &FileId| {
            is_entered[self.started(*file) as usize] || is_entered[self.whole(file.0) as usize]
        };
        let mut pending: Vec<_> = self.ground.facts.files().filter(is_used_whole).collect();
        let (mut seen, mut edges) = (FxHashSet::from_iter(pending.iter().copied()), Vec::new());
        while !pending.is_empty() {
            let found: Vec<_> = pending
                .par_iter()
                .flat_map_iter(|file| self.exports_of(*file))
                .collect();
            let modules = found
                .iter()
                .filter(|(_, to)| *to >= self.whole(0))
                .map(|(_, to)| FileId(to - self.whole(0)));
            pending = modules.filter(|file| seen.insert(*file)).collect();
            edges.extend(found);
        }
        edges
    }

    /// A name that only the type checker imports is no attribute of the running module.
    fn is_imported_for_types(&self, file: FileId, name: &str) -> bool {
        let Some(facts) = self.ground.facts.get(file) else {
            return false;
        };
        let timings: Vec<_> = facts
            .imports_binding(name)
            .map(|it| it.import.timing)
            .collect();
        !timings.is_empty()
            && timings.iter().all(|timing| *timing == Timing::Never)
            && !facts.has_star_import()
    }

    fn exports_of(&self, file: FileId) -> Vec<(NodeId, NodeId)> {
        let (semantics, from) = (&self.nodes.semantics, self.whole(file.0));
        let Some(symbols) = semantics.symbols(file) else {
            return Vec::new();
        };
        let mut edges = vec![(self.started(file), from), (from, file.0)];
        for (id, definition) in (0..).zip(&symbols.definitions) {
            if matches!(symbols.holder(id), Some(Holder::Module(_)))
                || definition.kind == Kind::Namespace
            {
                edges.push((from, self.nodes.node(Symbol { file, id })));
            }
        }
        let hands_on = |value| {
            self.testing(file)
                .is_some_and(|testing| testing.runtime.hands_on(value))
        };
        // A server takes the routes of a file, and none of the names that it imports for them.
        let has_routes = || {
            self.testing(file)
                .is_some_and(|testing| !testing.runtime.routed(semantics, file, symbols).is_empty())
        };
        if !hands_on(Value::External) || has_routes() {
            return edges;
        }
        for name in semantics.names.offered_names(file.into()) {
            if self.is_imported_for_types(file, name) {
                continue;
            }
            let Lookup::Found(found) = semantics.names.lookup(file.into(), name) else {
                continue;
            };
            for target in &found.targets {
                match semantics.value_of_target(target) {
                    Value::Definition(symbol) if symbol.file != file => {
                        edges.push((from, self.nodes.node(symbol)))
                    }
                    Value::Module(module) if hands_on(Value::Module(module)) => {
                        edges.push((from, self.whole(module.file.0)))
                    }
                    _ => {}
                }
            }
        }
        edges
    }
}
