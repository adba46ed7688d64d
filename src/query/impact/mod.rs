//! `opcore impact`: what a change, or some nodes, can reach, and by which path.

mod origins;

use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use self::origins::Origins;
use super::calls::{Calls, Walk, Walker};
use super::links::Links;
use super::unknown::{self, is_unbounded, wanted_name};
use crate::analysis::{Analysis, Options};
use crate::base::error::{Error, IssueCode, Result};
use crate::base::limits;
use crate::capture::Selection;
use crate::graph::calls::{NodeId, UnknownCall};
use crate::model::view::FileId;
use crate::report::Side;
use crate::report::query::{
    Affected, Certainty, Completeness, ImpactReport, ImpactSchema, Reason, UnknownReason,
    UnknownSite,
};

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
    let nodes = &question.nodes;
    let after = Calls::new(&analysis.after, Links::of(&analysis.after)?);
    let before_state = analysis.befores.first();
    let mut origins = match before_state.filter(|_| nodes.is_empty()) {
        Some(before) => Origins::of(analysis, before)?,
        None => Origins::default(),
    };
    // A node that the after view lacks may be one that the change removed.
    let named: Vec<_> = nodes
        .iter()
        .map(|node| after.nodes(analysis, selection, node))
        .collect();
    origins.needs_before |= named.iter().any(|found| {
        found.as_ref().map_or(true, |found| {
            found
                .iter()
                .any(|node| !after.state.view.has(after.graph.file(*node)))
        })
    });
    let before_state = if origins.needs_before {
        before_state
    } else {
        None
    };

    // The before view's links file may be the damage that this change mends.
    let before = before_state.map(|state| Calls::new(state, Links::of(state).unwrap_or_default()));
    for (argument, found) in nodes.iter().zip(named) {
        let in_before = |error: Error| {
            before
                .as_ref()
                .filter(|_| error.code == IssueCode::BadArgument)
                .and_then(|calls| Some((calls, calls.nodes(analysis, selection, argument).ok()?)))
                .ok_or(error)
        };
        let (calls, found) = found.map(|found| (&after, found)).or_else(in_before)?;
        for node in found {
            let name = calls
                .graph
                .definition(node)
                .map(|(symbols, definition)| symbols.text(definition.qualified).to_owned());
            origins
                .reshaped
                .extend(name.is_none().then(|| calls.graph.file(node)));
            origins.nodes.push((calls.graph.file(node), name));
        }
    }

    let retargeted = before
        .as_ref()
        .filter(|_| nodes.is_empty())
        .map(|before| retargeted(&after, before))
        .unwrap_or_default();
    let mut budget = limits::REASON_NODES;
    let spread = Spread::new(&after, &origins, retargeted);
    let mut affected = spread.affected(Side::After, &mut budget, |_| true);
    if let Some(before) = &before {
        let known: FxHashSet<_> = affected.iter().map(|node| node.id.clone()).collect();
        affected.extend(Spread::new(before, &origins, Vec::new()).affected(
            Side::Before,
            &mut budget,
            |id| !known.contains(id),
        ));
    }
    let (unknown, unknown_count) = spread.unknown(&origins, &affected);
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

    /// Each node has the path from its nearest origin. The other origins' paths are added while `budget` lasts.
    fn affected(
        &self,
        view: Side,
        budget: &mut usize,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Vec<Affected> {
        let graph = &self.calls.graph;
        let names: FxHashMap<NodeId, Arc<str>> = self
            .whole
            .widest()
            .order
            .iter()
            .map(|node| (*node, graph.name(*node).into()))
            .collect();
        let reason = |chain: Vec<NodeId>| Reason {
            origin: names[&chain[0]].clone(),
            path: chain.iter().map(|node| names[node].clone()).collect(),
        };
        let hops = self.hops();
        let (mut affected, mut places) = (Vec::new(), FxHashMap::default());
        let mut add = |walk: &Walk, node: NodeId| {
            let Some(chain) = walk
                .chain_to(node)
                .filter(|chain| chain.len() > 1 && is_wanted(&names[&node]))
            else {
                return 0;
            };
            let place = *places.entry(node).or_insert(affected.len());
            if place == affected.len() {
                let certainty = if walk.resolved.reaches(node) {
                    Certainty::Resolved
                } else {
                    Certainty::Asserted
                };
                let own_line = graph
                    .definition(node)
                    .map_or(1, |(_, definition)| definition.line);
                let (is_type_only, line) = hops
                    .get(&(node, chain[chain.len() - 2]))
                    .copied()
                    .unwrap_or((false, own_line));
                affected.push(Affected {
                    line,
                    is_type_only,
                    id: names[&node].clone(),
                    view,
                    certainty,
                    reasons: Vec::new(),
                    is_definition: graph.definition(node).is_some(),
                });
            }
            let (reasons, length) = (&mut affected[place].reasons, chain.len());
            if reasons
                .first()
                .is_none_or(|nearest| nearest.origin != names[&chain[0]])
            {
                reasons.push(reason(chain));
                return length;
            }
            0
        };
        for node in self.whole.widest().order.iter() {
            add(&self.whole, *node);
        }
        if self.origins.len() == 1 {
            return affected;
        }
        let is_origin: FxHashSet<_> = self.origins.iter().copied().collect();
        for origin in &self.origins {
            let seeds = |node: NodeId| {
                self.seeds
                    .get(&node)
                    .filter(|_| node == *origin || !is_origin.contains(&node))
                    .map_or(&[][..], Vec::as_slice)
            };
            let walk = self.walker.walk_with(&[*origin], seeds);
            for node in &walk.widest().order {
                *budget = budget.saturating_sub(1 + add(&walk, *node));
                if *budget == 0 {
                    return affected;
                }
            }
        }
        affected
    }

    /// Sites that could land on something reached: by its name, then by any name, then the rest of reached files.
    fn unknown(&self, origins: &Origins, affected: &[Affected]) -> (Vec<UnknownSite>, usize) {
        let (calls, reached) = (self.calls, self.whole.widest());
        let language = |file: FileId| calls.state.view.class(file).language();
        let (mut by_name, mut by_file) = (FxHashMap::default(), FxHashMap::default());
        for (distance, node) in reached.order.iter().enumerate() {
            let file = calls.graph.file(*node);
            let is_module = calls.graph.definition(*node).is_none();
            by_name
                .entry((language(file), is_module, unknown::name_of(calls, *node)))
                .or_insert(distance);
            by_file.entry(file).or_insert(distance);
        }
        // What only the before view has can still be called by its name.
        let removed = origins
            .nodes
            .iter()
            .map(|(file, name)| (*file, name.as_deref()));
        let earlier = affected
            .iter()
            .filter(|node| node.view == Side::Before)
            .map(|node| {
                node.id
                    .split_once('#')
                    .map_or((&*node.id, None), |(path, name)| (path, Some(name)))
            });
        for (file, name) in removed
            .chain(earlier.filter_map(|(path, name)| Some((calls.state.view.id_of(path)?, name))))
        {
            let name = name.and_then(|name| name.rsplit('.').next());
            by_name
                .entry((
                    language(file),
                    name.is_none(),
                    name.unwrap_or_else(|| unknown::name_of(calls, file.0)),
                ))
                .or_insert(0);
            by_file.entry(file).or_insert(reached.order.len());
        }
        let languages: FxHashSet<_> = by_file.keys().filter_map(|file| language(*file)).collect();

        let rank = |site: &UnknownCall<'_>| {
            let is_import =
                site.enclosing == site.file.0 && site.reason == UnknownReason::UnresolvedImport;
            let named = |is_module| {
                by_name
                    .get(&(language(site.file), is_module, wanted_name(site)?))
                    .copied()
            };
            let (by_name, in_file) = (
                named(false).or_else(|| named(true).filter(|_| is_import)),
                by_file.get(&site.file).copied(),
            );
            match by_name {
                _ if site.is_virtual && reached.reaches(site.enclosing) => None,
                Some(distance) if distance < self.origins.len() => {
                    Some((0, distance, in_file.unwrap_or(usize::MAX)))
                }
                Some(distance) => Some((1, distance, in_file.unwrap_or(usize::MAX))),
                None if is_unbounded(site)
                    && language(site.file).is_some_and(|own| languages.contains(&own)) =>
                {
                    Some((2, in_file.unwrap_or(usize::MAX), 0))
                }
                None if site.is_virtual || site.is_read => None,
                None => in_file.map(|distance| (3, distance, 0)),
            }
        };
        let configured = origins.manifests.iter().map(|(file, _)| {
            let reason = UnknownReason::ConfigurationChanged;
            (
                (0, 0, 0),
                UnknownCall {
                    file: *file,
                    enclosing: file.0,
                    line: 1,
                    callee: "",
                    reason,
                    is_virtual: false,
                    is_read: false,
                },
            )
        });
        let sites = configured
            .chain(unknown::all_sites(calls).filter_map(|site| Some((rank(&site)?, site))))
            .collect();
        let is_used = |link: &super::links::AppliedLink| {
            calls
                .graph
                .find(link.target_file, link.target_name.as_deref())
                .is_some_and(|target| reached.reaches(target))
        };
        unknown::work_list(
            calls.state,
            &calls.links,
            sites,
            |node| calls.graph.name(node),
            is_used,
        )
    }
}
