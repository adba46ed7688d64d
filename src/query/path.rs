//! `opcore path`: the shortest chain by which one node depends on another.

use rustc_hash::FxHashMap;

use super::calls::Calls;
use super::links::Links;
use super::unknown::{self, is_unbounded, wanted_name};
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
    let (from, to) = (
        calls.nodes(analysis, selection, from)?,
        calls.nodes(analysis, selection, to)?,
    );
    // A file stands for all that is in it. A Go file imports through its package.
    let with_contents = |nodes: &[NodeId]| {
        let files = nodes
            .iter()
            .filter(|node| calls.graph.definition(**node).is_none())
            .map(|node| FileId(*node));
        let contents = files.flat_map(|file| {
            calls
                .graph
                .definitions_in(file)
                .map(|(node, _)| node)
                .chain([calls.state.node_of(file).0])
        });
        nodes.iter().copied().chain(contents).collect::<Vec<_>>()
    };
    let as_packages = |nodes: &[NodeId]| {
        nodes
            .iter()
            .map(|node| {
                calls
                    .graph
                    .definition(*node)
                    .map_or_else(|| calls.state.node_of(FileId(*node)).0, |_| *node)
            })
            .collect::<Vec<_>>()
    };
    let walker = calls.walker(true);
    let shortest = |starts: &[NodeId], ends: &[NodeId]| {
        let walk = walker.walk(starts);
        let nearest = |search: &Search| {
            ends.iter()
                .filter_map(|end| search.path_to(*end))
                .min_by_key(Vec::len)
        };
        (
            nearest(&walk.resolved).or_else(|| nearest(walk.widest())),
            walk,
        )
    };
    let (wide, walk) = shortest(&with_contents(&from), &with_contents(&to));
    let chain = shortest(&as_packages(&from), &as_packages(&to)).0.or(wide);

    let hop = |pair: &[NodeId]| {
        let is_it = |it: &&Dependency| (it.from, it.to) == (pair[0], pair[1]);
        let resolved = calls
            .graph
            .dependencies
            .iter()
            .find(is_it)
            .map(|it| (it.line, Certainty::Resolved));
        let (line, certainty) = resolved
            .or_else(|| {
                calls
                    .asserted
                    .iter()
                    .find(is_it)
                    .map(|it| (it.line, Certainty::Asserted))
            })
            .or_else(|| {
                let mut importers = calls
                    .state
                    .resolution
                    .wide_sets()
                    .flat_map(|set| &set.importers);
                let (file, import) = importers.find(|(file, _)| file.0 == pair[0])?;
                Some((calls.state.site(*file, *import).line, Certainty::Resolved))
            })?;
        let import = calls
            .graph
            .definition(pair[0])
            .or(calls.graph.definition(pair[1]))
            .is_none()
            .then(|| calls.state.graph.edge(FileId(pair[0]), FileId(pair[1])))
            .flatten();
        let path = calls
            .state
            .path(import.map_or(calls.graph.file(pair[0]), |edge| edge.holder))
            .clone();
        Some(Hop {
            from: calls.graph.name(pair[0]),
            to: calls.graph.name(pair[1]),
            line,
            certainty,
            path,
        })
    };
    let distances: FxHashMap<_, _> = walk
        .widest()
        .order
        .iter()
        .filter(|_| chain.is_none())
        .zip(0usize..)
        .map(|(node, distance)| (*node, distance))
        .collect();
    let names: Vec<_> = with_contents(&to)
        .iter()
        .map(|node| unknown::name_of(&calls, *node))
        .collect();
    let rank = |site: &UnknownCall<'_>| {
        let has_its_name = wanted_name(site).is_some_and(|name| names.contains(&name));
        distances
            .get(&site.enclosing)
            .map(|distance| (!has_its_name, !is_unbounded(site), *distance))
    };
    let sites = unknown::all_sites(&calls)
        .filter_map(|site| Some((rank(&site)?, site)))
        .collect();
    let (unknown, unknown_count) = unknown::work_list(
        calls.state,
        &calls.links,
        sites,
        |node| calls.graph.name(node),
        |_| false,
    );
    let hops = chain
        .iter()
        .flat_map(|chain| chain.windows(2))
        .filter_map(hop)
        .collect();
    Ok(PathReport {
        schema: PathSchema::V1,
        found: chain.is_some(),
        truncated: unknown.len() < unknown_count,
        hops,
        unknown,
        unknown_count,
        links: calls.links.statuses.clone(),
    })
}
