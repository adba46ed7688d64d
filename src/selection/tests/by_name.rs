//! Narrows a selection to the tests that can run the changed definitions.

use rustc_hash::FxHashMap;

use super::edits::{self, Edit};
use super::{Evidence, Origin, Selector};
use crate::graph::calls::{NodeId, Nodes};
use crate::languages::support;
use crate::languages::testing::Case;
use crate::model::index::Kind;
use crate::model::view::FileId;
use crate::selection::runs::{Layout, RunGraph, Start};
use crate::semantic::Symbol;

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
    let mut cases: Vec<(FileId, Case)> = Vec::new();
    for test in reach.suite.tests.iter().map(|test| test.file) {
        if candidates.contains_key(&test)
            && !found.contains_key(&test)
            && let Some(language) = after.language(test)
        {
            let own = (support(language).testing.cases)(&after.facts, test);
            cases.extend(own.into_iter().map(|case| (test, case)));
        }
    }
    if cases.is_empty() || (edits.is_empty() && loaded.is_empty()) {
        return found;
    }

    let nodes = Nodes::new(after.semantics());
    let graph = run_graph(selector, &nodes);
    let mut goals: Vec<NodeId> = loaded.iter().map(|file| file.0).collect();
    for (file, name) in &edits {
        goals.extend(match name {
            Some(name) => nodes.find(*file, Some(name)),
            None => Some(graph.layout.whole(file.0)),
        });
    }
    let starts: Vec<_> = cases
        .iter()
        .map(|(file, case)| start_of(&graph.layout, *file, *case))
        .collect();
    for ((file, case), chain) in cases.into_iter().zip(graph.chains(&starts, &goals)) {
        if let Some(chain) = chain {
            let evidence = found.entry(file).or_insert(Evidence {
                certainty: candidates[&file].certainty,
                via: Vec::new(),
                functions: Some(Vec::new()),
            });
            let function = case.map(|id| Symbol { file, id }.name(&nodes.semantics));
            add_chain(evidence, &graph.layout, &chain, function);
        }
    }
    found
}

fn run_graph<'n, 'a>(selector: &'n Selector<'_, 'a>, nodes: &'n Nodes<'a>) -> RunGraph<'n, 'a> {
    let reach = &selector.present;
    let mut asserted = Vec::new();
    for link in &reach.links.applied {
        let target = nodes.find(link.target_file, link.target_name.as_deref());
        asserted.extend(nodes.find(link.file, link.enclosing.as_deref()).zip(target));
    }
    RunGraph::new(
        nodes,
        selector.ground,
        &reach.suite,
        &reach.strings,
        asserted,
        selector.analysis.after.workbook(),
    )
}

/// Keeps a test file's shortest chain. With no `function`, the whole file has to run.
fn add_chain<'a>(
    evidence: &mut Evidence<'a>,
    layout: &Layout<'_, '_>,
    chain: &[NodeId],
    function: Option<&'a str>,
) {
    let subjects = chain.iter().filter_map(|node| layout.subject(*node));
    let mut via: Vec<_> = subjects.map(|node| layout.nodes.name(node)).collect();
    via.dedup();
    if evidence.via.is_empty() || via.len() < evidence.via.len() {
        evidence.via = via;
    }
    match (function, &mut evidence.functions) {
        (Some(function), Some(functions)) => functions.push(function),
        _ => evidence.functions = None,
    }
}

fn start_of(layout: &Layout<'_, '_>, file: FileId, case: Case) -> Start {
    let (nodes, mut start) = (layout.nodes, vec![file.0]);
    if let Some(id) = case {
        start.push(nodes.node(Symbol { file, id }));
        return start;
    }
    let language = nodes.semantics.names.view.class(file).language();
    if let Some(started) = language.and_then(|language| {
        support(language)
            .testing
            .runtime
            .started_in(&nodes.semantics, file)
    }) {
        start.push(layout.started(file));
        for symbol in started {
            start.push(nodes.node(symbol));
            start.extend(
                (symbol.file != file || symbol.kind(&nodes.semantics) == Kind::Class)
                    .then(|| layout.whole(nodes.node(symbol))),
            );
        }
    }
    start
}
