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
    let only_cycles = shown == Cycles::Alone;
    let mut cycles = state.loads().cycles();
    cycles.retain(|cycle| cycle.iter().copied().any(is_near));
    let is_missing = |from, to| {
        (is_near(from) || is_near(to)) && !only_cycles && state.graph.edge(from, to).is_none()
    };
    let wide = wide_edges(&state.resolution, is_missing);
    let mut edges: Vec<&Edge> = if only_cycles {
        cycles
            .iter()
            .flat_map(|cycle| super::cycles::inner_edges(state, cycle))
            .collect()
    } else {
        state
            .graph
            .edges
            .iter()
            .filter(|edge| is_near(edge.from) || is_near(edge.to))
            .collect()
    };
    if !wide.is_empty() {
        edges.extend(&wide);
        edges.sort();
        edges.dedup_by_key(|edge| (edge.from, edge.to));
    }
    let lone = state
        .sources()
        .map(|file| state.node_of(file))
        .filter(|node| is_near(*node) && !only_cycles);
    let nodes: BTreeSet<_> = edges
        .iter()
        .flat_map(|edge| [edge.from, edge.to])
        .chain(lone)
        .collect();
    let path = |file: FileId| state.path(file).clone();
    let edge = |edge: &Edge| {
        let site = state.site(edge.holder, edge.import);
        let (specifier, pattern) = (
            site.specifier.to_owned(),
            edge.is_pattern.then(|| site.specifier.to_owned()),
        );
        GraphEdge {
            from: path(edge.from),
            to: path(edge.to),
            kind: edge.kind,
            path: path(edge.holder),
            line: site.line,
            specifier,
            pattern,
        }
    };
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
    GraphReport {
        schema: GraphSchema::V1,
        cuts,
        structural_cycles,
        nodes: nodes
            .into_iter()
            .map(|node| GraphNode { path: path(node) })
            .collect(),
        edges: edges.into_iter().map(edge).collect(),
        gaps: state
            .facts
            .files()
            .filter(|file| is_near(state.node_of(*file)))
            .flat_map(|file| state.gaps_in(file))
            .collect(),
        cycles: cycles
            .into_iter()
            .map(|cycle| cycle.into_iter().map(path).collect())
            .collect(),
    }
}
