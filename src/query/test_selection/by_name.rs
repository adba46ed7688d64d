//! Narrows a selection to the tests that can run the changed definitions.

use rustc_hash::FxHashMap;

use super::edits::{self, Edit};
use super::{Evidence, Origin, Selector};
use crate::base::process::discard;
use crate::graph::calls::{NodeId, Nodes};
use crate::graph::runs::{Layout, RunGraph, Start};
use crate::languages::support;
use crate::languages::testing::Case;
use crate::model::facts::symbols::Kind;
use crate::model::view::FileId;
use crate::names::definitions::Symbol;

/// `candidates` are the tests that selection by file gives.
pub(super) fn narrow<'a>(
    selector: &Selector<'_, 'a>,
    starts: &[Origin],
    candidates: &FxHashMap<FileId, Evidence<'a>>,
) -> FxHashMap<FileId, Evidence<'a>> {
    let (after, reach) = (&selector.analysis.after, &selector.present);
    let (mut loaded, mut edits) = (Vec::new(), Vec::new());
    for origin in starts {
        match edits::classify(selector, origin) {
            Edit::OnLoading => loaded.push(origin.0),
            Edit::Within(names) => edits.extend(names.into_iter().map(|name| (origin.0, name))),
        }
    }
    let mut found = selector.by_file(&loaded);
    let undecided: Vec<_> = reach
        .suite
        .tests
        .iter()
        .map(|test| test.file)
        .filter(|it| candidates.contains_key(it) && !found.contains_key(it))
        .collect();
    if undecided.is_empty() || (edits.is_empty() && loaded.is_empty()) {
        return found;
    }

    let nodes = Nodes::new(after.definitions());
    let mut asserted = Vec::new();
    for link in &reach.links.applied {
        let target = nodes.find(link.target_file, link.target_name.as_deref());
        asserted.extend(nodes.find(link.file, link.enclosing.as_deref()).zip(target));
    }
    let graph = RunGraph::new(
        &nodes,
        selector.ground,
        &reach.suite,
        &reach.strings,
        asserted,
    );
    let mut goals: Vec<NodeId> = loaded.iter().map(|file| file.0).collect();
    for (file, name) in &edits {
        goals.extend(match name {
            Some(name) => nodes.find(*file, Some(name)),
            None => Some(graph.layout.whole(file.0)),
        });
    }

    let mut cases: Vec<(FileId, Case)> = Vec::new();
    for test in undecided {
        let of_language = after
            .language(test)
            .map(|language| (support(language).testing.cases)(&after.facts, test));
        cases.extend(
            of_language
                .unwrap_or_default()
                .into_iter()
                .map(|case| (test, case)),
        );
    }
    let starts: Vec<_> = cases
        .iter()
        .map(|(file, case)| start_of(&graph.layout, *file, *case))
        .collect();
    for ((file, case), chain) in cases.into_iter().zip(graph.chains(&starts, &goals)) {
        let Some(chain) = chain else { continue };
        let mut via: Vec<_> = chain
            .iter()
            .filter_map(|node| graph.layout.subject(*node))
            .map(|it| nodes.name(it))
            .collect();
        via.dedup();
        let certainty = candidates[&file].certainty;
        let evidence = found.entry(file).or_insert(Evidence {
            certainty,
            via: via.clone(),
            functions: Some(Vec::new()),
        });
        if via.len() < evidence.via.len() {
            evidence.via = via;
        }
        match (case, &mut evidence.functions) {
            (Some(id), Some(functions)) => {
                functions.push(nodes.definitions.name(Symbol { file, id }))
            }
            _ => evidence.functions = None,
        }
    }
    discard(graph);
    discard(nodes);
    found
}

fn start_of(layout: &Layout<'_, '_>, file: FileId, case: Case) -> Start {
    let (nodes, mut start) = (layout.nodes, vec![file.0]);
    if let Some(id) = case {
        start.push(nodes.node(Symbol { file, id }));
        return start;
    }
    let language = nodes.definitions.names.view.class(file).language();
    if language.is_some_and(|language| support(language).testing.is_compiled) {
        return start;
    }
    start.push(layout.started(file));
    for (node, _) in nodes.definitions_in(file) {
        start.push(node);
        if nodes
            .definition(node)
            .is_some_and(|(_, it)| it.kind == Kind::Class)
        {
            start.push(layout.whole(node));
        }
    }
    start.extend(layout.collected_by(file));
    start
}
