//! `opcore path`: the shortest chain by which one node depends on another.

use rustc_hash::FxHashMap;

use super::calls::{Calls, Walk};
use super::links::Links;
use super::unknown::{self, wanted_name};
use crate::analysis::{Analysis, Options};
use crate::base::error::Result;
use crate::capture::Selection;
use crate::graph::calls::{Dependency, NodeId, UnknownCall};
use crate::graph::walk::Search;
use crate::model::view::FileId;
use crate::report::query::{Certainty, Hop, PathReport, PathSchema};

pub fn run(
    selection: &Selection,
    options: &Options<'_>,
    from: &str,
    to: &str,
) -> Result<PathReport> {
    super::answer(selection, options, |analysis| {
        ask(analysis, selection, from, to)
    })
}

pub fn ask(
    analysis: &Analysis<'_>,
    selection: &Selection,
    from: &str,
    to: &str,
) -> Result<PathReport> {
    let calls = Calls::new(&analysis.after, Links::of(&analysis.after)?);
    let from = calls.nodes(analysis, selection, from)?;
    let to = calls.nodes(analysis, selection, to)?;

    let walker = calls.walker(true);
    let direct = walker.walk(&as_packages(&calls, &from));
    let wide = walker.walk(&with_contents(&calls, &from));
    let ends = with_contents(&calls, &to);
    let chain = shortest(&direct, &as_packages(&calls, &to)).or_else(|| shortest(&wide, &ends));

    let sites = if chain.is_none() {
        ranked_sites(&calls, &wide, &ends)
    } else {
        Vec::new()
    };
    let name = |node| calls.graph.name(node);
    let (unknown, unknown_count) =
        unknown::work_list(calls.state, &calls.links, sites, name, |_| false);
    let pairs = chain.iter().flat_map(|chain| chain.windows(2));
    Ok(PathReport {
        schema: PathSchema::V1,
        found: chain.is_some(),
        truncated: unknown.len() < unknown_count,
        hops: pairs
            .filter_map(|pair| hop(&calls, pair[0], pair[1]))
            .collect(),
        unknown,
        unknown_count,
        links: calls.links.statuses.clone(),
    })
}

fn is_file(calls: &Calls<'_>, node: NodeId) -> bool {
    calls.graph.definition(node).is_none()
}

/// A file stands for all that is in it.
fn with_contents(calls: &Calls<'_>, nodes: &[NodeId]) -> Vec<NodeId> {
    let mut all = nodes.to_vec();
    for node in nodes.iter().copied().filter(|node| is_file(calls, *node)) {
        all.extend(
            calls
                .graph
                .definitions_in(FileId(node))
                .map(|(inner, _)| inner),
        );
        all.push(calls.state.node_of(FileId(node)).0);
    }
    all
}

/// A Go file imports through its package.
fn as_packages(calls: &Calls<'_>, nodes: &[NodeId]) -> Vec<NodeId> {
    let importer = |node: NodeId| {
        if is_file(calls, node) {
            calls.state.node_of(FileId(node)).0
        } else {
            node
        }
    };
    nodes.iter().copied().map(importer).collect()
}

/// A chain of resolved edges is preferred to one that needs a link.
fn shortest(walk: &Walk, ends: &[NodeId]) -> Option<Vec<NodeId>> {
    let nearest = |search: &Search| {
        ends.iter()
            .filter_map(|end| search.path_to(*end))
            .min_by_key(Vec::len)
    };
    nearest(&walk.resolved).or_else(|| nearest(walk.widest()))
}

fn hop(calls: &Calls<'_>, from: NodeId, to: NodeId) -> Option<Hop> {
    let (line, certainty) = line_of(calls, from, to)?;
    let mut holder = calls.graph.file(from);
    if is_file(calls, from)
        && is_file(calls, to)
        && let Some(edge) = calls.state.graph.edge(FileId(from), FileId(to))
    {
        holder = edge.holder;
    }
    Some(Hop {
        from: calls.graph.name(from),
        to: calls.graph.name(to),
        line,
        certainty,
        path: calls.state.path(holder).clone(),
    })
}

fn line_of(calls: &Calls<'_>, from: NodeId, to: NodeId) -> Option<(u32, Certainty)> {
    let is_this_hop = |it: &&Dependency| (it.from, it.to) == (from, to);
    if let Some(resolved) = calls.graph.dependencies.iter().find(is_this_hop) {
        return Some((resolved.line, Certainty::Resolved));
    }
    if let Some(asserted) = calls.asserted.iter().find(is_this_hop) {
        return Some((asserted.line, Certainty::Asserted));
    }
    let mut importers = calls
        .state
        .resolution
        .wide_sets()
        .flat_map(|set| &set.importers);
    let (file, import) = importers.find(|(file, _)| file.0 == from)?;
    Some((calls.state.site(*file, *import).line, Certainty::Resolved))
}

/// Lowest first: a site that bears an end's name, then one that could lead anywhere, then the nearest.
type Rank = (bool, bool, usize);

/// The unknown sites that the walk reached, any of which may be the missing hop.
fn ranked_sites<'a>(
    calls: &'a Calls<'a>,
    walk: &Walk,
    ends: &[NodeId],
) -> Vec<(Rank, UnknownCall<'a>)> {
    let distances: FxHashMap<NodeId, usize> =
        walk.widest().order.iter().copied().zip(0..).collect();
    let names: Vec<_> = ends
        .iter()
        .map(|node| unknown::name_of(calls, *node))
        .collect();
    let mut sites = Vec::new();
    for site in unknown::all_sites(calls) {
        if let Some(distance) = distances.get(&site.enclosing) {
            let has_its_name = wanted_name(&site).is_some_and(|name| names.contains(&name));
            sites.push((
                (!has_its_name, !site.reason.is_unbounded(), *distance),
                site,
            ));
        }
    }
    sites
}
