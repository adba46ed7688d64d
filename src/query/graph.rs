//! `opcore graph`: the file graph of one view, whole or around some paths.

use std::collections::BTreeSet;

use crate::analysis::{Options, State};
use crate::base::error::Result;
use crate::capture::Selection;
use crate::graph::files::{Edge, wide_edges};
use crate::model::view::FileId;
use crate::report::query::{GraphEdge, GraphNode, GraphReport, GraphSchema};

#[derive(Clone, Copy, PartialEq)]
pub enum Cycles {
    Listed,
    WithCuts,
    /// Nodes and edges outside every cycle are left out, which suits a picture.
    Alone,
}

pub fn run(
    selection: &Selection,
    options: &Options<'_>,
    around: &[String],
    shown: Cycles,
) -> Result<GraphReport> {
    super::answer(selection, options, |analysis| {
        let state = &analysis.after;
        let mut focus = BTreeSet::new();
        for argument in around {
            focus.extend(
                super::argument::files(analysis, selection, argument)?
                    .into_iter()
                    .map(|file| state.node_of(file)),
            );
        }
        Ok(report(state, (!around.is_empty()).then_some(&focus), shown))
    })
}

pub fn report(state: &State<'_>, focus: Option<&BTreeSet<FileId>>, shown: Cycles) -> GraphReport {
    let is_near = |node: FileId| focus.is_none_or(|focus| focus.contains(&node));
    let mut cycles = state.loads().cycles().to_vec();
    cycles.retain(|cycle| cycle.iter().copied().any(is_near));

    let (mut edges, mut nodes) = (Vec::new(), BTreeSet::new());
    if shown == Cycles::Alone {
        for cycle in &cycles {
            edges.extend(super::cycles::inner_edges(state, cycle));
        }
    } else {
        edges = edges_near(state, is_near);
        let all = state.sources().map(|file| state.node_of(file));
        nodes.extend(all.filter(|node| is_near(*node)));
    }
    nodes.extend(edges.iter().flat_map(|edge| [edge.from, edge.to]));

    let (mut cuts, mut structural_cycles) = (Vec::new(), Vec::new());
    if shown == Cycles::WithCuts {
        cuts = super::cycles::cuts(state, &cycles);
        structural_cycles = super::cycles::structural(state);
        structural_cycles.retain(|cycle| {
            cycle
                .iter()
                .filter_map(|it| state.view.find(it))
                .any(is_near)
        });
    }
    let path = |file: FileId| state.path(file).clone();
    let files = state
        .facts
        .files()
        .filter(|file| is_near(state.node_of(*file)));
    GraphReport {
        schema: GraphSchema::V1,
        cuts,
        structural_cycles,
        nodes: nodes
            .into_iter()
            .map(|node| GraphNode { path: path(node) })
            .collect(),
        edges: edges.iter().map(|edge| describe(state, edge)).collect(),
        gaps: files.flat_map(|file| state.gaps_in(file)).collect(),
        cycles: cycles
            .into_iter()
            .map(|cycle| cycle.into_iter().map(path).collect())
            .collect(),
    }
}

/// The edges that touch some nodes, with those of wide patterns that the file graph leaves out.
fn edges_near(state: &State<'_>, is_near: impl Fn(FileId) -> bool) -> Vec<Edge> {
    let touches = |from, to| is_near(from) || is_near(to);
    let mut edges = state.graph.edges.clone();
    edges.retain(|edge| touches(edge.from, edge.to));
    let is_missing = |from, to| touches(from, to) && state.graph.edge(from, to).is_none();
    let wide = wide_edges(&state.resolution, is_missing);
    if !wide.is_empty() {
        edges.extend(wide);
        edges.sort();
        edges.dedup_by_key(|edge| (edge.from, edge.to));
    }
    edges
}

fn describe(state: &State<'_>, edge: &Edge) -> GraphEdge {
    let site = state.site(edge.holder, edge.import);
    GraphEdge {
        from: state.path(edge.from).clone(),
        to: state.path(edge.to).clone(),
        kind: edge.kind,
        path: state.path(edge.holder).clone(),
        line: site.line,
        specifier: site.specifier.to_owned(),
        pattern: edge.is_pattern.then(|| site.specifier.to_owned()),
    }
}
