//! One view with everything that is known of it.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::base::error::Result;
use crate::base::path::{RepoPath, is_within, parent};
use crate::config::Settings;
use crate::graph::files::{Edge, FileGraph, edges_held_by};
use crate::graph::workbook::{Home, Workbook};
use crate::languages::{import_rules, name_rules, support};
use crate::model::edge::{EdgeKind, GapKind};
use crate::model::facts::{FactTable, Import};
use crate::model::index::Symbols;
use crate::model::language::Language;
use crate::model::view::{FileId, View};
use crate::report::Gap;
use crate::resolve::Outcome;
use crate::resolve::{Part, Project, Reference, Resolution, ResolvedView};
use crate::semantic::Names;
use crate::semantic::Semantics;
use crate::semantic::{Imports, Memory};
use crate::workspace::{self, Workspace};

pub struct State<'a> {
    pub view: &'a View,
    pub facts: FactTable<'a>,
    pub resolution: Arc<Resolution>,
    pub graph: Arc<FileGraph>,
    /// The files that each computed name with a fixed folder can match are edges.
    pub has_pattern_edges: bool,
    /// `None` inside when loading runs nothing but the graph's own edges.
    loads: OnceLock<Option<FileGraph>>,
    is_strict: bool,
    memory: Memory,
    packages: workspace::Memory,
    /// Where its workbook is kept between runs.
    pub(super) home: Option<Home>,
    pub(super) workbook: OnceLock<Workbook>,
}

/// Where an import is written.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub line: u32,
    pub last_line: u32,
    pub specifier: &'a str,
}

impl<'a> State<'a> {
    /// Whether another view's files all resolve as this one's do.
    pub(super) fn holds_for(&self, facts: &FactTable<'_>) -> bool {
        self.as_precedent().holds_wholly(facts, import_rules)
    }

    fn as_precedent(&self) -> ResolvedView<'_> {
        ResolvedView {
            view: self.view,
            facts: &self.facts,
            resolution: &self.resolution,
        }
    }

    /// `resolved` is another state of the same run, from which all that still holds is taken.
    pub(super) fn resolve(
        facts: FactTable<'a>,
        settings: &Settings,
        is_for_queries: bool,
        resolved: Option<&Self>,
    ) -> Result<Self> {
        let precedent = resolved.map(Self::as_precedent);
        let project = Project::new(facts.view, &facts, settings, is_for_queries, import_rules);
        let resolution = Resolution::of(project, precedent)?;
        let earlier = resolved.map(|other| (&*other.resolution, &*other.graph));
        let graph = FileGraph::new(facts.view, &resolution, earlier);
        Ok(Self::new(
            facts,
            Arc::new(resolution),
            Arc::new(graph),
            settings,
            is_for_queries,
        ))
    }

    pub(super) fn new(
        facts: FactTable<'a>,
        resolution: Arc<Resolution>,
        graph: Arc<FileGraph>,
        settings: &Settings,
        is_for_queries: bool,
    ) -> Self {
        let (view, is_strict) = (facts.view, settings.is_strict());
        Self {
            view,
            facts,
            resolution,
            graph,
            loads: OnceLock::new(),
            memory: Memory::default(),
            packages: workspace::Memory::default(),
            home: None,
            workbook: OnceLock::new(),
            is_strict,
            has_pattern_edges: is_for_queries && !is_strict,
        }
    }

    /// The graph in which cycles are looked for. Importing a Python module also runs the packages above it, other than
    /// those that the importer is in.
    pub fn loads(&self) -> &FileGraph {
        let with_packages = || {
            let mut preludes = FxHashMap::default();
            let mut more = Vec::new();
            for file in self.sources() {
                let Some(loading) = self
                    .language(file)
                    .and_then(|it| support(it).loading)
                    .filter(|it| it.starts_anywhere)
                else {
                    continue;
                };
                for edge in edges_held_by(&self.resolution, file)
                    .filter(|edge| edge.kind == EdgeKind::Runtime)
                {
                    let packages = preludes
                        .entry(edge.to)
                        .or_insert_with(|| (loading.prelude)(self.view, edge.to));
                    let is_outside = |package: &&FileId| {
                        !is_within(self.path(file), parent(self.path(**package)))
                    };
                    more.extend(packages.iter().filter(is_outside).map(|package| Edge {
                        to: *package,
                        ..edge
                    }));
                }
            }
            (!more.is_empty()).then(|| self.graph.runtime_with(more))
        };
        if self.is_strict {
            &self.graph
        } else {
            self.loads
                .get_or_init(with_packages)
                .as_ref()
                .unwrap_or(&self.graph)
        }
    }

    pub fn symbols(&self, file: FileId) -> Option<&Symbols> {
        self.language(file).and_then(|_| self.facts.symbols(file))
    }

    pub fn semantics(&self) -> Semantics<'_> {
        Semantics::new(
            Names::new(&self.facts, self, name_rules, &self.memory.names),
            &self.memory,
        )
    }

    /// Whether a toolchain or a run would stumble on a wrong name in a file.
    pub fn is_checked(&self, file: FileId) -> bool {
        let names = self.semantics().names;
        self.language(file).is_some() && names.rules(file).checks(&names, file).imported_names
    }

    pub fn workbook(&self) -> &Workbook {
        let open = || Workbook::of(self.home.as_ref()?, &self.facts, &self.resolution);
        self.workbook.get_or_init(|| open().unwrap_or_default())
    }

    pub fn workspace(&self) -> Workspace<'_> {
        Workspace::new(self.view, &self.graph, &self.packages)
    }

    /// What to call a file's node in a message. A Go package goes by its folder.
    pub fn label(&self, file: FileId) -> String {
        match self.resolution.units.is_member(file) {
            true => format!("./{}", parent(self.path(file))),
            false => self.path(file).to_string(),
        }
    }

    pub fn path(&self, file: FileId) -> &'a RepoPath {
        self.view.path(file)
    }

    /// The language of a file that is in this view and is read as source.
    pub fn language(&self, file: FileId) -> Option<Language> {
        self.facts.get(file).and(self.view.class(file).language())
    }

    pub fn sources(&self) -> impl Iterator<Item = FileId> {
        self.facts
            .files()
            .filter(|file| self.view.class(*file).language().is_some())
    }

    pub fn node_of(&self, file: FileId) -> FileId {
        self.resolution.units.node_of(file)
    }

    pub fn members(&self, node: FileId) -> impl Iterator<Item = FileId> + Clone {
        self.resolution.units.members(node)
    }

    /// Every import that leads to a node. The graph keeps only the strongest of each importer.
    pub fn imports_of(&self, node: FileId) -> impl Iterator<Item = Edge> {
        let importers = self.graph.importers().of(node.0).iter();
        importers
            .flat_map(|importer| self.members(FileId(*importer)))
            .flat_map(|holder| edges_held_by(&self.resolution, holder))
            .filter(move |edge| edge.to == node)
    }

    pub fn references(&self, file: FileId) -> &[Reference] {
        self.resolution.references(file)
    }

    pub fn import(&self, file: FileId, index: Option<u32>) -> Option<&Import> {
        self.facts.imports(file).get(index? as usize)
    }

    pub fn site(&self, file: FileId, index: Option<u32>) -> Site<'_> {
        let unwritten = Site {
            line: 1,
            last_line: 1,
            specifier: "",
        };
        self.import(file, index).map_or(unwritten, |it| Site {
            line: it.line,
            last_line: it.last_line,
            specifier: &it.specifier,
        })
    }

    pub fn failure_line(&self, file: FileId) -> Option<u32> {
        self.facts.module(file)?.failure_line()
    }

    /// Every gap, by path.
    pub fn gaps(&self) -> impl Iterator<Item = Gap> {
        self.facts.files().flat_map(|file| self.gaps_in(file))
    }

    pub fn gaps_in(&self, file: FileId) -> impl Iterator<Item = Gap> {
        let gap = move |line, specifier, kind| Gap {
            path: self.path(file).clone(),
            line,
            specifier,
            kind,
        };
        let of_reference = move |reference: &Reference| {
            let kind = reference.outcome.gap()?;
            Some(gap(
                self.site(file, reference.import).line,
                self.specifier(file, reference),
                kind,
            ))
        };
        let failure = self
            .failure_line(file)
            .map(|line| gap(line, String::new(), GapKind::ParserFailed));
        failure
            .into_iter()
            .chain(self.references(file).iter().filter_map(of_reference))
    }

    /// The specifier, with the name that a Python `from` import takes if the reference is about that name.
    pub fn specifier(&self, file: FileId, reference: &Reference) -> String {
        let Some(import) = self.import(file, reference.import) else {
            return String::new();
        };
        match reference.part {
            Part::Name(index, _) | Part::Submodule(index) => {
                let dot = if import.specifier.ends_with('.') {
                    ""
                } else {
                    "."
                };
                format!(
                    "{}{dot}{}",
                    import.specifier, import.selectors[index as usize].name
                )
            }
            Part::Whole | Part::Opened | Part::Segments { .. } => import.specifier.to_string(),
        }
    }
}

impl Imports for State<'_> {
    fn references(&self, file: FileId, import: u32) -> Cow<'_, [Reference]> {
        self.resolution.references_of(file, import).into()
    }

    fn importers(&self, file: FileId) -> Vec<FileId> {
        self.imports_of(self.node_of(file))
            .map(|edge| edge.holder)
            .collect()
    }

    fn suppliers(&self, file: FileId) -> Vec<FileId> {
        let unwritten = self
            .references(file)
            .iter()
            .filter(|reference| reference.import.is_none());
        unwritten
            .filter_map(|reference| {
                if let Outcome::Edge(target, _) = reference.outcome {
                    Some(target)
                } else {
                    None
                }
            })
            .collect()
    }

    fn is_built(&self, file: FileId) -> bool {
        self.resolution.unbuilt.binary_search(&file).is_err()
    }
}
