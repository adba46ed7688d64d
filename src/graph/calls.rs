//! The graph of files and definitions, and the calls whose targets are not known.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::files::FileGraph;
use super::uses::{FileUses, Members};
use super::workbook::{Topic, Workbook};
use crate::model::edge::EdgeKind;
use crate::model::index::{Definition, Symbols};
use crate::model::view::FileId;
use crate::report::query::UnknownReason;
use crate::resolve::Resolution;
use crate::semantic::{Semantics, Symbol};

/// A file's node is its id; definitions follow the files.
pub type NodeId = u32;

/// `from` depends on `to`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Dependency {
    pub from: NodeId,
    pub to: NodeId,
    pub line: u32,
    /// Only the type checker sees it.
    pub is_type_only: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct UnknownCall<'a> {
    pub file: FileId,
    pub enclosing: NodeId,
    pub line: u32,
    pub callee: &'a str,
    pub reason: UnknownReason,
    /// One target is known, but a method of another type may run in its place.
    pub is_virtual: bool,
    /// It is no call, but the reading of a name that some property has.
    pub is_read: bool,
}

/// Numbers the files and definitions of a view.
pub struct Nodes<'a> {
    pub semantics: Semantics<'a>,
    /// The node of each file's first definition, and last the number of nodes.
    first_nodes: Vec<NodeId>,
    /// The file of each definition's node.
    files_of_nodes: Vec<FileId>,
}

/// A node's public name: `path` or `path#Qualified.name`.
pub fn node_name(path: &str, qualified: Option<&str>) -> String {
    let path = path.replace('#', "%23");
    qualified
        .map(|name| [&path, "#", name].concat())
        .unwrap_or(path)
}

impl<'a> Nodes<'a> {
    pub fn new(semantics: Semantics<'a>) -> Self {
        let files: Vec<_> = semantics.names.view.ids().collect();
        let counts = files.iter().map(|file| {
            semantics
                .names
                .facts
                .module(*file)
                .map_or(0, |module| module.definition_count as usize)
        });
        let (mut first_nodes, mut files_of_nodes) = (Vec::new(), Vec::new());
        for (file, count) in files.iter().zip(counts) {
            first_nodes.push((files.len() + files_of_nodes.len()) as NodeId);
            files_of_nodes.extend(std::iter::repeat_n(*file, count));
        }
        first_nodes.push((files.len() + files_of_nodes.len()) as NodeId);
        Self {
            semantics,
            first_nodes,
            files_of_nodes,
        }
    }

    pub fn count(&self) -> usize {
        self.first_nodes.len() - 1 + self.files_of_nodes.len()
    }

    pub fn node(&self, symbol: Symbol) -> NodeId {
        self.first_nodes[symbol.file.index()] + symbol.id
    }

    /// `None` for the node of a file.
    pub fn symbol(&self, node: NodeId) -> Option<Symbol> {
        let file = self.files_of_nodes[(node as usize).checked_sub(self.first_nodes.len() - 1)?];
        Some(Symbol {
            file,
            id: node - self.first_nodes[file.index()],
        })
    }

    pub fn file(&self, node: NodeId) -> FileId {
        self.symbol(node).map_or(FileId(node), |symbol| symbol.file)
    }

    pub fn definition(&self, node: NodeId) -> Option<(&'a Symbols, &'a Definition)> {
        self.symbol(node)
            .map(|symbol| self.semantics.definition(symbol))
    }

    pub fn symbols(&self, file: FileId) -> Option<&'a Symbols> {
        self.semantics.symbols(file)
    }

    pub fn sources(&self) -> Vec<(FileId, &'a Symbols)> {
        let files = Vec::from_iter(self.semantics.names.facts.files())
            .into_par_iter()
            .with_min_len(16);
        files
            .filter_map(|file| Some((file, self.symbols(file)?)))
            .collect()
    }

    pub fn name(&self, node: NodeId) -> String {
        let qualified = self
            .definition(node)
            .map(|(symbols, it)| symbols.text(it.qualified));
        node_name(self.semantics.names.view.path(self.file(node)), qualified)
    }

    /// A file's definitions, with their qualified names.
    pub fn definitions_in(&self, file: FileId) -> impl Iterator<Item = (NodeId, &'a str)> {
        let all = self.symbols(file).into_iter().flat_map(Symbols::nodes);
        all.map(move |(id, name)| (self.node(Symbol { file, id }), name))
    }

    /// The node of a file, or of a definition in it.
    pub fn find(&self, file: FileId, qualified: Option<&str>) -> Option<NodeId> {
        match qualified {
            None => self.semantics.names.view.has(file).then_some(file.0),
            Some(wanted) => Some(self.node(Symbol {
                file,
                id: self.symbols(file)?.node_named(wanted)?,
            })),
        }
    }
}

pub struct CallGraph<'a> {
    nodes: Nodes<'a>,
    /// Sorted within each file, with one for each line.
    pub dependencies: Vec<Dependency>,
    pub unknown: Vec<UnknownCall<'a>>,
}

impl<'a> std::ops::Deref for CallGraph<'a> {
    type Target = Nodes<'a>;

    fn deref(&self) -> &Nodes<'a> {
        &self.nodes
    }
}

impl<'a> CallGraph<'a> {
    pub fn new(
        semantics: Semantics<'a>,
        resolution: &Resolution,
        files: &FileGraph,
        workbook: &'a Workbook,
    ) -> Self {
        let facts = semantics.names.facts;
        let nodes = Nodes::new(semantics);
        let members = workbook.whole(Topic::Members, || Members::of(&nodes));
        let sources = Vec::from_iter(facts.files().map(|file| (file, 0)));
        let read = |index: usize| FileUses::read(&nodes, &members, sources[index].0);
        let (uses, unknown): (Vec<_>, Vec<_>) = workbook
            .by_file(Topic::Calls, facts, &sources, read)
            .into_iter()
            .unzip();

        let mut dependencies =
            Vec::with_capacity(files.edges.len() + uses.iter().map(Vec::len).sum::<usize>());
        for edge in files.edges.iter().filter(|edge| edge.from != edge.to) {
            let line = edge
                .import
                .map_or(1, |import| facts.imports(edge.holder)[import as usize].line);
            let is_type_only = edge.kind == EdgeKind::TypeOnly;
            dependencies.push(Dependency {
                from: edge.from.0,
                to: edge.to.0,
                line,
                is_type_only,
            });
        }
        for file in facts
            .files()
            .filter(|file| resolution.units.node_of(*file) != *file)
        {
            dependencies.push(Dependency {
                from: resolution.units.node_of(file).0,
                to: file.0,
                line: 1,
                is_type_only: false,
            });
        }
        dependencies.extend(uses.into_iter().flatten());
        Self {
            nodes,
            dependencies,
            unknown: unknown.concat(),
        }
    }
}
