//! A state's call graph with its links applied, and the nodes that arguments name in it.

use super::argument;
use super::links::Links;
use crate::analysis::{Analysis, State};
use crate::base::error::Result;
use crate::capture::Selection;
use crate::graph::calls::{CallGraph, Dependency, NodeId};
use crate::graph::files::bundles;
use crate::graph::walk::{Adjacency, Bundles, Search};

pub struct Calls<'a> {
    pub state: &'a State<'a>,
    pub graph: CallGraph<'a>,
    pub links: Links,
    /// What the valid links add: between the definitions, and between their files.
    pub asserted: Vec<Dependency>,
}

impl<'a> Calls<'a> {
    pub fn new(state: &'a State<'a>, links: Links) -> Self {
        let graph = CallGraph::new(
            state.semantics(),
            &state.resolution,
            &state.graph,
            state.workbook(),
        );
        let mut asserted = Vec::new();
        for link in &links.applied {
            let ends = graph
                .find(link.file, link.enclosing.as_deref())
                .zip(graph.find(link.target_file, link.target_name.as_deref()));
            let pairs = ends
                .into_iter()
                .chain([(link.file.0, link.target_file.0)])
                .filter(|(from, to)| from != to);
            asserted.extend(pairs.map(|(from, to)| Dependency {
                from,
                to,
                line: link.line,
                is_type_only: false,
            }));
        }
        Self {
            state,
            graph,
            links,
            asserted,
        }
    }

    pub fn walker(&self, is_forward: bool) -> Walker {
        let pair = move |it: &Dependency| {
            if is_forward {
                (it.from, it.to)
            } else {
                (it.to, it.from)
            }
        };
        Walker::new(
            self.graph.count(),
            self.graph.dependencies.iter().map(pair),
            self.asserted.iter().map(pair),
            bundles(&self.state.resolution, is_forward),
        )
    }

    /// The nodes that an argument names: a definition, a file, or the files of a folder.
    pub fn nodes(
        &self,
        analysis: &Analysis<'_>,
        selection: &Selection,
        argument: &str,
    ) -> Result<Vec<NodeId>> {
        argument::nodes(&self.graph, analysis, selection, argument)
    }
}

/// Walks a graph without its links and, where there are any, with them too.
pub struct Walker {
    resolved: Adjacency,
    asserted: Option<Adjacency>,
    bundles: Bundles,
}

/// A chain needs no link unless every chain does.
pub struct Walk {
    pub resolved: Search,
    with_links: Option<Search>,
}

impl Walker {
    pub fn new(
        nodes: usize,
        resolved: impl Iterator<Item = (u32, u32)> + Clone,
        asserted: impl Iterator<Item = (u32, u32)> + Clone,
        bundles: Bundles,
    ) -> Self {
        let has_links = asserted.clone().next().is_some();
        Self {
            resolved: Adjacency::new(nodes, resolved),
            asserted: has_links.then(|| Adjacency::new(nodes, asserted)),
            bundles,
        }
    }

    pub fn walk(&self, starts: &[NodeId]) -> Walk {
        self.walk_with(starts, |_| &[])
    }

    /// `extra` gives neighbours that hold for this walk alone.
    pub fn walk_with<'e>(&self, starts: &[NodeId], extra: impl Fn(NodeId) -> &'e [NodeId]) -> Walk {
        let search = |links: Option<&Adjacency>| {
            let mut bundled = self.bundles.once();
            Search::new(starts.iter().copied(), |node| {
                let linked = links.map_or(&[][..], |links| links.of(node));
                self.resolved
                    .of(node)
                    .iter()
                    .chain(extra(node))
                    .chain(linked)
                    .copied()
                    .chain(bundled(node))
            })
        };
        Walk {
            resolved: search(None),
            with_links: self.asserted.as_ref().map(|links| search(Some(links))),
        }
    }
}

impl Walk {
    /// The first node of `chain_to` and its last two, at no cost for those between.
    pub fn ends_of_chain(&self, node: NodeId) -> Option<Vec<NodeId>> {
        let search = if self.resolved.reaches(node) {
            &self.resolved
        } else {
            self.widest()
        };
        let mut ends = vec![search.start_of(node)?];
        ends.extend(search.path_back(node).nth(1).into_iter().chain([node]));
        ends.dedup();
        Some(ends)
    }

    /// The search that may use links.
    pub fn widest(&self) -> &Search {
        self.with_links.as_ref().unwrap_or(&self.resolved)
    }

    pub fn chain_to(&self, node: NodeId) -> Option<Vec<NodeId>> {
        self.resolved
            .path_to(node)
            .or_else(|| self.with_links.as_ref()?.path_to(node))
    }
}
