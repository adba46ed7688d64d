//! What `opcore graph --cycles` adds: where to cut each cycle, and Rust's cycles between sibling modules.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::analysis::State;
use crate::base::path::{self, RepoPath};
use crate::graph::cuts::best_cuts;
use crate::graph::files::{Edge, edges_held_by};
use crate::graph::walk::components;
use crate::model::edge::EdgeKind;
use crate::model::view::FileId;
use crate::report::query::CycleCut;

pub fn inner_edges<'s>(state: &'s State<'_>, cycle: &[FileId]) -> Vec<&'s Edge> {
    let edges = cycle
        .iter()
        .flat_map(|node| state.loads().edges_from(*node));
    edges
        .filter(|edge| edge.kind == EdgeKind::Runtime && cycle.binary_search(&edge.to).is_ok())
        .collect()
}

/// The largest cycle's cuts come first.
pub fn cuts(state: &State<'_>, cycles: &[Vec<FileId>]) -> Vec<CycleCut> {
    let mut largest_first: Vec<_> = cycles.iter().collect();
    largest_first.sort_by_key(|cycle| std::cmp::Reverse(cycle.len()));
    let cuts_of = |cycle: &&Vec<FileId>| {
        let edges = inner_edges(state, cycle);
        let pairs: Vec<_> = edges.iter().map(|edge| (edge.from.0, edge.to.0)).collect();
        best_cuts(&pairs).into_iter().map(move |cut| CycleCut {
            from: state.path(edges[cut.edge].from).clone(),
            to: state.path(edges[cut.edge].to).clone(),
            path: state.path(edges[cut.edge].holder).clone(),
            line: state
                .site(edges[cut.edge].holder, edges[cut.edge].import)
                .line,
            names: names_taken(state, edges[cut.edge]),
            largest_cycle_after: cut.largest_cycle_after,
        })
    };
    largest_first.par_iter().flat_map_iter(cuts_of).collect()
}

fn names_taken(state: &State<'_>, edge: &Edge) -> Vec<String> {
    let is_same =
        |it: &Edge| (it.to == edge.to || it.import == edge.import) && it.kind == EdgeKind::Runtime;
    let imports = edges_held_by(&state.resolution, edge.holder)
        .filter(is_same)
        .filter_map(|it| state.import(it.holder, it.import));
    let selectors = imports.flat_map(|import| &import.selectors);
    let mut names: Vec<_> = selectors
        .map(|it| {
            if it.is_named() && it.name != "default" {
                &it.name
            } else {
                it.local()
            }
            .to_owned()
        })
        .collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// A module's place, which is also the folder of its children.
fn module_place(file: &str) -> &str {
    let stem = path::without_extension(file);
    if matches!(path::file_name(stem), "mod" | "lib" | "main") {
        path::parent(file)
    } else {
        stem
    }
}

/// Modules with one parent that use each other, each with all that is below it. A parent and its child always may.
pub fn structural(state: &State<'_>) -> Vec<Vec<RepoPath>> {
    let files: BTreeMap<_, _> = state
        .graph
        .edges
        .iter()
        .filter(|it| it.kind == EdgeKind::Structural)
        .map(|it| (module_place(state.path(it.to)), it.to))
        .collect();
    let mut pairs = Vec::new();
    for edge in state
        .graph
        .edges
        .iter()
        .filter(|edge| edge.kind == EdgeKind::Structural)
    {
        let (from, to) = (
            module_place(state.path(edge.from)),
            module_place(state.path(edge.to)),
        );
        let sibling = |own, other| {
            path::ancestors(own)
                .take_while(|above| !path::is_within(other, above))
                .last()
                .and_then(|it| files.get(it))
        };
        if let Some((from, to)) = sibling(from, to).zip(sibling(to, from)) {
            pairs.push((from.0, to.0));
        }
    }
    let cycles = components(pairs.into_iter())
        .into_iter()
        .filter(|nodes| nodes.len() > 1);
    cycles
        .map(|nodes| {
            nodes
                .into_iter()
                .map(|node| state.path(FileId(node)).clone())
                .collect()
        })
        .collect()
}
