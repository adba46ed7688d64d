//! `opcore impact`: what a change, or some nodes, can reach, and by which path.

mod origins;
mod suspects;

use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use self::origins::Origins;
use self::suspects::Suspects;
use super::calls::{Calls, Walk, Walker};
use super::links::Links;
use crate::analysis::{Analysis, Options};
use crate::base::error::{IssueCode, Result};
use crate::base::limits;
use crate::capture::Selection;
use crate::graph::calls::{CallGraph, NodeId};
use crate::model::view::FileId;
use crate::report::Side;
use crate::report::query::{Affected, Certainty, Completeness, ImpactReport, ImpactSchema, Reason};

#[derive(Default)]
pub struct Question {
    /// Start from these, and not from the change.
    pub nodes: Vec<String>,
    /// The most hops, and the most nodes, to list.
    pub depth: Option<usize>,
    pub limit: Option<usize>,
}

pub fn run(
    selection: &Selection,
    options: &Options<'_>,
    question: &Question,
) -> Result<ImpactReport> {
    super::answer(selection, options, |analysis| {
        ask(analysis, selection, question)
    })
}

pub fn ask(
    analysis: &Analysis<'_>,
    selection: &Selection,
    question: &Question,
) -> Result<ImpactReport> {
    let is_of_change = question.nodes.is_empty();
    let after = Calls::new(&analysis.after, Links::of(&analysis.after)?);
    let mut origins = match analysis.befores.first() {
        Some(before) if is_of_change => Origins::of(analysis, before)?,
        _ => Origins::default(),
    };
    let before = add_named(analysis, selection, &question.nodes, &after, &mut origins)?;
    let retargeted = match &before {
        Some(before) if is_of_change => retargeted(&after, before),
        _ => Vec::new(),
    };

    let mut budget = limits::REASON_NODES;
    let spread = Spread::new(&after, &origins, retargeted);
    let mut affected = spread.affected(Side::After, &mut budget, |_| true);
    if let Some(before) = &before {
        let known: FxHashSet<_> = affected.iter().map(|node| node.id.clone()).collect();
        let earlier = Spread::new(before, &origins, Vec::new());
        affected.extend(earlier.affected(Side::Before, &mut budget, |id| !known.contains(id)));
    }
    let suspects = Suspects::new(&after, spread.whole.widest(), spread.origins.len());
    let (unknown, unknown_count) = suspects.work_list(&origins, &affected);
    let affected_count = affected.len();
    if question.depth.is_some() || question.limit.is_some() {
        affected.sort_by_key(Affected::depth);
        affected.retain(|node| node.depth() <= question.depth.unwrap_or(usize::MAX));
        affected.truncate(question.limit.unwrap_or(usize::MAX));
    }
    Ok(ImpactReport {
        schema: ImpactSchema::V1,
        comparison: analysis.capture.comparison.clone(),
        completeness: if unknown_count == 0 {
            Completeness::Complete
        } else {
            Completeness::Candidates
        },
        truncated: budget == 0 || unknown.len() < unknown_count || affected.len() < affected_count,
        affected_count,
        changed_file_count: origins.files.len(),
        changed_definition_count: origins.definitions.len(),
        changed_files: origins.files,
        changed_definitions: origins.definitions,
        affected,
        unknown,
        unknown_count,
        links: after.links.statuses.clone(),
    })
}

/// Adds the nodes that some arguments name to the origins. Gives the before view's calls, if the origins need them.
fn add_named<'a>(
    analysis: &'a Analysis<'a>,
    selection: &Selection,
    arguments: &[String],
    after: &Calls<'a>,
    origins: &mut Origins,
) -> Result<Option<Calls<'a>>> {
    let named: Vec<_> = arguments
        .iter()
        .map(|argument| after.nodes(analysis, selection, argument))
        .collect();
    // A node that the after view lacks may be one that the change removed.
    let is_present = |node: &NodeId| after.state.view.has(after.graph.file(*node));
    for found in &named {
        origins.needs_before |= !found
            .as_ref()
            .is_ok_and(|found| found.iter().all(is_present));
    }
    let before = match analysis.befores.first() {
        // Its links file may be the damage that this change mends.
        Some(state) if origins.needs_before => {
            Some(Calls::new(state, Links::of(state).unwrap_or_default()))
        }
        _ => None,
    };

    for (argument, found) in arguments.iter().zip(named) {
        let (calls, nodes) = match (found, &before) {
            (Ok(nodes), _) => (after, nodes),
            (Err(error), Some(before)) if error.code == IssueCode::BadArgument => (
                before,
                before.nodes(analysis, selection, argument).or(Err(error))?,
            ),
            (Err(error), _) => return Err(error),
        };
        for node in nodes {
            let (file, definition) = (calls.graph.file(node), calls.graph.definition(node));
            let name = definition.map(|(symbols, it)| symbols.text(it.qualified).to_owned());
            if name.is_none() {
                origins.reshaped.push(file);
            }
            origins.nodes.push((file, name));
        }
    }
    Ok(before)
}

/// Definitions in untouched files that now call something else, as when a re-export is pointed elsewhere.
fn retargeted<'a>(after: &Calls<'a>, before: &Calls<'a>) -> Vec<NodeId> {
    let is_untouched = |file: FileId| after.state.view.entry(file) == before.state.view.entry(file);
    let targets = |calls: &Calls<'_>| {
        let mut sums = vec![(0usize, 0u64); calls.graph.count()];
        let key = |node| {
            (
                calls.graph.file(node),
                calls
                    .graph
                    .definition(node)
                    .map(|(symbols, it)| symbols.text(it.qualified)),
            )
        };
        let hashes: Vec<_> = (0..sums.len() as NodeId)
            .map(|node| std::hash::BuildHasher::hash_one(&FxBuildHasher, key(node)))
            .collect();
        for dependency in &calls.graph.dependencies {
            let (count, sum) = &mut sums[dependency.from as usize];
            (*count, *sum) = (*count + 1, sum.wrapping_add(hashes[dependency.to as usize]));
        }
        sums
    };
    let (new, old) = rayon::join(|| targets(after), || targets(before));
    let pairs = after
        .state
        .sources()
        .filter(|file| is_untouched(*file))
        .flat_map(|file| {
            after
                .graph
                .definitions_in(file)
                .zip(before.graph.definitions_in(file))
        });
    // One that only lost a target is found through the before view.
    let is_retargeted = |new: (usize, u64), old: (usize, u64)| new != old && new.0 >= old.0;
    pairs
        .filter(|((now, _), (then, _))| is_retargeted(new[*now as usize], old[*then as usize]))
        .map(|((now, _), _)| now)
        .collect()
}

/// The change's reach in one view.
struct Spread<'c, 'a> {
    calls: &'c Calls<'a>,
    walker: Walker,
    origins: Vec<NodeId>,
    /// What a file seeds when it is an origin, and what it seeds whenever it is reached.
    seeds: FxHashMap<NodeId, Vec<NodeId>>,
    whole: Walk,
}

impl<'c, 'a> Spread<'c, 'a> {
    fn new(calls: &'c Calls<'a>, origins: &Origins, retargeted: Vec<NodeId>) -> Self {
        let graph = &calls.graph;
        let mut seeds: FxHashMap<NodeId, Vec<NodeId>> = FxHashMap::default();
        for node in retargeted {
            seeds.entry(graph.file(node).0).or_default().push(node);
        }
        for file in &origins.reshaped {
            seeds.insert(
                file.0,
                graph.definitions_in(*file).map(|(node, _)| node).collect(),
            );
        }
        for (manifest, governed) in &origins.manifests {
            seeds.entry(manifest.0).or_default().extend(
                governed
                    .iter()
                    .filter(|file| calls.state.view.has(**file))
                    .map(|file| file.0),
            );
        }
        let is_manifest = |file: FileId| {
            origins
                .manifests
                .iter()
                .any(|(manifest, _)| *manifest == file)
        };
        let find = |(file, name): &(FileId, Option<String>)| {
            graph
                .find(*file, name.as_deref())
                .or((name.is_none() && is_manifest(*file)).then_some(file.0))
        };
        let (walker, origins): (_, Vec<_>) = (
            calls.walker(false),
            origins.nodes.iter().filter_map(find).collect(),
        );
        let whole = walker.walk_with(&origins, |node| seeds.get(&node).map_or(&[], Vec::as_slice));
        Self {
            calls,
            walker,
            origins,
            seeds,
            whole,
        }
    }

    /// For each pair of reached nodes: whether only types join them, and the first line that does.
    fn hops(&self) -> FxHashMap<(NodeId, NodeId), (bool, u32)> {
        let mut hops = FxHashMap::default();
        for hop in self
            .calls
            .graph
            .dependencies
            .iter()
            .chain(&self.calls.asserted)
        {
            if self.whole.widest().reaches(hop.to) {
                let known = hops
                    .entry((hop.from, hop.to))
                    .or_insert((hop.is_type_only, hop.line));
                *known = (hop.is_type_only, hop.line).min(*known);
            }
        }
        hops
    }

    /// Each node has a reason from its nearest origin. While `budget` lasts its path is whole, and the other origins' are added.
    fn affected(
        &self,
        view: Side,
        budget: &mut usize,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Vec<Affected> {
        let (graph, order) = (&self.calls.graph, &self.whole.widest().order);
        let mut list = AffectedList {
            graph,
            view,
            names: order
                .iter()
                .map(|node| (*node, graph.name(*node).into()))
                .collect(),
            hops: self.hops(),
            places: FxHashMap::default(),
            affected: Vec::new(),
        };
        let mut add =
            |walk: &Walk, node: NodeId, is_whole: bool| match is_wanted(&list.names[&node]) {
                true => list.add(walk, node, is_whole),
                false => 0,
            };
        for node in order {
            *budget = budget.saturating_sub(add(&self.whole, *node, *budget > 0));
        }
        if self.origins.len() == 1 {
            return list.affected;
        }

        // Each origin gets a walk of its own, so that a node has a reason for each that reaches it.
        let is_origin: FxHashSet<_> = self.origins.iter().copied().collect();
        for origin in &self.origins {
            let seeds = |node: NodeId| match self.seeds.get(&node) {
                Some(seeds) if node == *origin || !is_origin.contains(&node) => &seeds[..],
                _ => &[],
            };
            let walk = self.walker.walk_with(&[*origin], seeds);
            for node in &walk.widest().order {
                *budget = budget.saturating_sub(1 + add(&walk, *node, true));
                if *budget == 0 {
                    return list.affected;
                }
            }
        }
        list.affected
    }
}

/// The affected nodes of one view, each with its reasons.
struct AffectedList<'c, 'a> {
    graph: &'c CallGraph<'a>,
    view: Side,
    names: FxHashMap<NodeId, Arc<str>>,
    /// Whether each dependency is only on a type, and its line.
    hops: FxHashMap<(NodeId, NodeId), (bool, u32)>,
    places: FxHashMap<NodeId, usize>,
    affected: Vec<Affected>,
}

impl AffectedList<'_, '_> {
    /// Records how a walk came to a node. Gives the length of the reason that this added, or 0.
    fn add(&mut self, walk: &Walk, node: NodeId, is_whole: bool) -> usize {
        let chain = if is_whole {
            walk.chain_to(node)
        } else {
            walk.ends_of_chain(node)
        };
        let Some(chain) = chain.filter(|chain| chain.len() > 1) else {
            return 0;
        };
        let place = *self.places.entry(node).or_insert(self.affected.len());
        if place == self.affected.len() {
            self.affected
                .push(self.describe(walk, node, chain[chain.len() - 2]));
        }
        let (reasons, origin) = (&mut self.affected[place].reasons, &self.names[&chain[0]]);
        if reasons
            .first()
            .is_some_and(|nearest| nearest.origin == *origin)
        {
            return 0;
        }
        reasons.push(Reason {
            origin: origin.clone(),
            path: chain.iter().map(|node| self.names[node].clone()).collect(),
        });
        chain.len()
    }

    fn describe(&self, walk: &Walk, node: NodeId, used: NodeId) -> Affected {
        let definition = self
            .graph
            .definition(node)
            .map(|(_, definition)| definition);
        let own_line = definition.map_or(1, |definition| definition.line);
        let (is_type_only, line) = *self.hops.get(&(node, used)).unwrap_or(&(false, own_line));
        Affected {
            line,
            is_type_only,
            id: self.names[&node].clone(),
            view: self.view,
            certainty: if walk.resolved.reaches(node) {
                Certainty::Resolved
            } else {
                Certainty::Asserted
            },
            reasons: Vec::new(),
            is_definition: definition.is_some(),
        }
    }
}
