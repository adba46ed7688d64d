//! The graph of files: one edge for each pair, of its strongest kind.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use super::walk::{Adjacency, Bundles, Search, components};
use crate::model::edge::EdgeKind;
use crate::model::view::{FileId, View};
use crate::resolve::{Outcome, Resolution};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub from: FileId,
    pub to: FileId,
    pub kind: EdgeKind,
    pub is_pattern: bool,
    /// The file that holds the import, which for a Go package need not be `from`.
    pub holder: FileId,
    pub import: Option<u32>,
}

pub struct FileGraph {
    /// Sorted.
    pub edges: Vec<Edge>,
    /// Where each node's edges start.
    starts: Vec<u32>,
    importers: OnceLock<Adjacency>,
    cycles: OnceLock<Vec<Vec<FileId>>>,
}

/// The edges that one file's references give its node.
pub fn edges_held_by(resolution: &Resolution, holder: FileId) -> impl Iterator<Item = Edge> {
    let from = resolution.units.node_of(holder);
    resolution
        .references(holder)
        .iter()
        .flat_map(move |reference| {
            resolution
                .targets(holder, &reference.outcome)
                .iter()
                .filter_map(move |to| {
                    let (kind, is_pattern) = match reference.outcome {
                        Outcome::Edge(_, kind) => (kind, false),
                        Outcome::Matches(_) => (EdgeKind::Deferred, true),
                        _ => return None,
                    };
                    let to = if kind == EdgeKind::Asset {
                        resolution.units.node_of(*to)
                    } else {
                        *to
                    };
                    let is_inward = to == from
                        && (is_pattern || matches!(kind, EdgeKind::Structural | EdgeKind::Asset));
                    (!is_inward).then_some(Edge {
                        from,
                        to,
                        kind,
                        is_pattern,
                        holder,
                        import: reference.import,
                    })
                })
        })
}

/// Adds the strongest edge from a node to each of its targets, sorted. `places` is where each file was last a target.
fn add_edges_from(
    node: FileId,
    resolution: &Resolution,
    edges: &mut Vec<Edge>,
    places: &mut [usize],
) {
    let start = edges.len();
    for holder in resolution.units.members(node) {
        for edge in edges_held_by(resolution, holder) {
            let place = &mut places[edge.to.index()];
            match edges.get_mut(*place) {
                Some(twin) if (twin.from, twin.to) == (node, edge.to) => *twin = edge.min(*twin),
                _ => {
                    *place = edges.len();
                    edges.push(edge);
                }
            }
        }
    }
    edges[start..].sort_unstable_by_key(|edge| edge.to);
}

/// The edges of wide sets of matches, which the file graph has only some of.
pub fn wide_edges(
    resolution: &Resolution,
    is_wanted: impl Fn(FileId, FileId) -> bool,
) -> Vec<Edge> {
    let mut edges = Vec::new();
    for set in resolution.wide_sets() {
        for (from, import) in set.importers.iter().copied() {
            for to in set
                .targets
                .iter()
                .copied()
                .filter(|to| *to != from && is_wanted(from, *to))
            {
                edges.push(Edge {
                    from,
                    to,
                    kind: EdgeKind::Deferred,
                    is_pattern: true,
                    holder: from,
                    import,
                });
            }
        }
    }
    edges
}

/// The same edges for a walk, from importers to their targets or the other way.
pub fn bundles(resolution: &Resolution, is_forward: bool) -> Bundles {
    let mut bundles = Bundles::default();
    for set in resolution.wide_sets() {
        let importers: Vec<_> = set.importers.iter().map(|(file, _)| file.0).collect();
        let targets: Vec<_> = set.targets.iter().map(|file| file.0).collect();
        if is_forward {
            bundles.add(&importers, targets)
        } else {
            bundles.add(&targets, importers)
        }
    }
    bundles
}

impl FileGraph {
    /// `earlier` is another view's, whose edges are copied for the files that have its very references.
    pub fn new(
        view: &View,
        resolution: &Resolution,
        earlier: Option<(&Resolution, &Self)>,
    ) -> Self {
        let earlier =
            earlier.filter(|(other, _)| other.has_plain_edges() && resolution.has_plain_edges());
        let expected = earlier.map_or(view.id_count() * 4, |(_, graph)| graph.edges.len() * 9 / 8);
        let mut edges = Vec::with_capacity(expected);
        let mut starts = Vec::with_capacity(view.id_count() + 1);
        let mut places = vec![0; view.id_count()];
        for node in view.ids() {
            starts.push(edges.len() as u32);
            if let Some((other, graph)) = earlier
                && std::ptr::eq(other.references(node), resolution.references(node))
            {
                edges.extend_from_slice(graph.edges_from(node));
            } else if resolution.units.node_of(node) == node {
                add_edges_from(node, resolution, &mut edges, &mut places);
            }
        }
        starts.push(edges.len() as u32);
        Self::of_sorted(edges, starts)
    }

    fn of_sorted(edges: Vec<Edge>, starts: Vec<u32>) -> Self {
        Self {
            edges,
            starts,
            importers: OnceLock::new(),
            cycles: OnceLock::new(),
        }
    }

    /// The runtime edges, with more that no import spells out.
    pub fn runtime_with(&self, more: impl IntoIterator<Item = Edge>) -> Self {
        let mut edges: Vec<_> = self.runtime_edges().copied().chain(more).collect();
        edges.sort_by_key(|edge| (edge.from, edge.to));
        edges.dedup_by_key(|edge| (edge.from, edge.to));
        let starts = (0..self.starts.len() as u32)
            .map(|node| edges.partition_point(|it| it.from.0 < node) as u32)
            .collect();
        Self::of_sorted(edges, starts)
    }

    pub fn edges_from(&self, node: FileId) -> &[Edge] {
        &self.edges[self.starts[node.index()] as usize..self.starts[node.index() + 1] as usize]
    }

    pub fn edge(&self, from: FileId, to: FileId) -> Option<&Edge> {
        let edges = self.edges_from(from);
        edges
            .binary_search_by_key(&to, |edge| edge.to)
            .ok()
            .map(|index| &edges[index])
    }

    /// The other nodes that have an edge of any kind to each node.
    pub fn importers(&self) -> &Adjacency {
        let reversed = self
            .edges
            .iter()
            .filter(|edge| edge.from != edge.to)
            .map(|edge| (edge.to.0, edge.from.0));
        self.importers
            .get_or_init(|| Adjacency::new(self.starts.len() - 1, reversed))
    }

    pub fn edges_into(&self, node: FileId) -> impl Iterator<Item = &Edge> {
        self.importers()
            .of(node.0)
            .iter()
            .filter_map(move |from| self.edge(FileId(*from), node))
    }

    pub fn is_runtime(&self, from: FileId, to: FileId) -> bool {
        self.edge(from, to)
            .is_some_and(|edge| edge.kind == EdgeKind::Runtime)
    }

    pub fn runtime_edges(&self) -> impl Iterator<Item = &Edge> + Clone {
        self.edges
            .iter()
            .filter(|edge| edge.kind == EdgeKind::Runtime)
    }

    /// False when no runtime edge that another graph lacks lies on a cycle. That takes one short search to see.
    pub fn may_have_cycle_beyond(&self, other: &Self) -> bool {
        let mut own: Vec<&Edge> = Vec::new();
        for node in (0..self.starts.len() as u32 - 1).map(FileId) {
            if self.edges_from(node) != other.edges_from(node) {
                own.extend(
                    self.runtime_edges_from(node)
                        .filter(|edge| !other.is_runtime(node, edge.to)),
                );
            }
        }
        self.may_lead_back(&own)
    }

    /// The cyclic components that loading some nodes can come to.
    pub fn cycles_from(&self, nodes: impl IntoIterator<Item = FileId>) -> Vec<Vec<FileId>> {
        let targets = |node| self.runtime_edges_from(FileId(node)).map(|edge| edge.to.0);
        let onward = Search::new(nodes.into_iter().map(|it| it.0), targets).order;
        let edges = onward
            .iter()
            .flat_map(|it| self.runtime_edges_from(FileId(*it)));
        cycles_among(edges.map(|it| (it.from, it.to)))
    }

    /// Some nodes, and all those whose loading loads one of them.
    pub fn loaders_of(&self, nodes: &[FileId]) -> Search {
        let loaders = |node| {
            let edges = self.edges_into(FileId(node));
            edges
                .filter(|it| it.kind == EdgeKind::Runtime)
                .map(|it| it.from.0)
        };
        Search::new(nodes.iter().map(|it| it.0), loaders)
    }

    fn may_lead_back(&self, edges: &[&Edge]) -> bool {
        let targets = |node| self.runtime_edges_from(FileId(node)).map(|edge| edge.to.0);
        let onward = Search::new(edges.iter().map(|edge| edge.to.0), targets);
        edges.iter().any(|edge| onward.reaches(edge.from.0))
    }

    fn runtime_edges_from(&self, node: FileId) -> impl Iterator<Item = &Edge> + Clone {
        self.edges_from(node)
            .iter()
            .filter(|edge| edge.kind == EdgeKind::Runtime)
    }

    /// The cyclic components of the runtime edges.
    pub fn cycles(&self) -> &[Vec<FileId>] {
        self.cycles
            .get_or_init(|| cycles_among(self.runtime_edges().map(|edge| (edge.from, edge.to))))
    }
}

pub fn cycles_among(pairs: impl Iterator<Item = (FileId, FileId)> + Clone) -> Vec<Vec<FileId>> {
    let loops: FxHashSet<_> = pairs
        .clone()
        .filter(|(from, to)| from == to)
        .map(|(from, _)| from.0)
        .collect();
    let cyclic = components(pairs.map(|(from, to)| (from.0, to.0)))
        .into_iter()
        .filter(|nodes| nodes.len() > 1 || loops.contains(&nodes[0]));
    cyclic
        .map(|nodes| nodes.into_iter().map(FileId).collect())
        .collect()
}
