//! What the report says of a change without judging it: dependency deltas, reverse impact, surfaces.

use crate::graph::files::Edge;
use std::collections::BTreeSet;

use crate::analysis::State;
use crate::base::error::{Error, IssueCode};
use crate::base::{limits, path};
use crate::change::Change;
use crate::graph::walk::{Adjacency, Search, reach_from_each};
use crate::model::edge::EdgeKind;
use crate::model::language::is_test;
use crate::model::view::FileId;
use crate::report::{
    DependencyDelta, Effect, HighImpactChange, Impact, InterfaceDelta, Issue, Observations, Reach,
};

pub fn observe(change: &Change<'_>) -> Observations {
    let (before, after) = (change.before, change.after);
    let is_unread = |file: &FileId| {
        let is_source = after.language(*file).or(before.language(*file)).is_some();
        !is_source
            && !after.view.class(*file).is_manifest
            && !after.resolution.consulted.contains(file)
            && !change.settings.excludes(after.path(*file))
    };
    let unread: Vec<_> = change.files.iter().copied().filter(is_unread).collect();
    let impact = impact(change, &unread);
    let threshold = change.settings.values.sense.important_fan_in;
    let high = impact
        .iter()
        .filter(|impact| impact.confirmed_direct_dependents >= threshold);
    let high = high.map(|it| HighImpactChange {
        path: it.path.clone(),
        confirmed_direct_dependents: it.confirmed_direct_dependents,
        threshold,
    });
    Observations {
        dependency_deltas: dependency_deltas(change),
        high_impact_changes: high.collect(),
        widest_reach: widest_reach(change, &impact),
        new_folder_dependencies: new_folder_dependencies(change),
        impact,
        interfaces: interfaces(change),
        unmodeled_changes: unread
            .iter()
            .map(|file| after.path(*file).clone())
            .collect(),
        ..Observations::default()
    }
}

pub fn limit_issue(observations: &Observations) -> Option<Issue> {
    observations
        .impact
        .iter()
        .find(|impact| impact.reachable_count_is_lower_bound)?;
    let message = format!(
        "reverse impact stopped at {} steps, so some counts are lower bounds",
        limits::IMPACT_STEPS
    );
    let error = Error::new(
        IssueCode::ImpactLimit,
        message,
        "ask `opcore impact PATH` about the files that matter",
    );
    Some(
        Issue::new(error.with_limit(limits::IMPACT_STEPS), Effect::Partial)
            .in_stage("observations", limits::IMPACT_STEPS),
    )
}

/// A type-only import runs nothing, so it is not followed.
fn widest_reach(change: &Change<'_>, impact: &[Impact]) -> Option<Reach> {
    let widest = impact
        .iter()
        .max_by_key(|it| it.confirmed_direct_dependents)?;
    let state = if widest.deleted {
        change.before
    } else {
        change.after
    };
    let start = state.view.id_of(&widest.path)?;
    // A package's own tests lie in its folder, and say nothing of its reach.
    let is_own_test = |edge: &&Edge| {
        state.resolution.units.is_member(edge.to)
            && path::parent(state.path(edge.from)) == path::parent(state.path(edge.to))
    };
    let running = state.graph.edges.iter().filter(|edge| {
        edge.kind != EdgeKind::TypeOnly
            && edge.from != edge.to
            && !(edge.to == start && is_own_test(edge))
    });
    let loaders = Adjacency::new(
        state.view.id_count(),
        running.map(|edge| (edge.to.0, edge.from.0)),
    );
    let all = Search::new([start.0], |node| loaders.of(node).iter().copied())
        .order
        .len()
        - 1;
    (all > 0).then(|| Reach {
        path: state.label(start),
        direct: loaders.of(start.0).len(),
        all,
    })
}

fn new_folder_dependencies(change: &Change<'_>) -> Vec<(String, String)> {
    let (before, after) = (change.before, change.after);
    let folder = |file: FileId| path::parent(after.path(file));
    let mut pairs = BTreeSet::new();
    for node in change
        .nodes
        .iter()
        .filter_map(|node| node.after)
        .filter(|node| !is_test(after.path(*node)))
    {
        let edges = after
            .graph
            .edges_from(node)
            .iter()
            .filter(|edge| edge.kind != EdgeKind::Asset);
        let new = edges.filter(|edge| before.graph.edge(node, edge.to).is_none());
        pairs.extend(
            new.map(|edge| (folder(node), folder(edge.to)))
                .filter(|(from, to)| from != to),
        );
    }
    if !pairs.is_empty() {
        let sources: BTreeSet<_> = pairs.iter().map(|(from, _)| *from).collect();
        for file in sources
            .into_iter()
            .flat_map(|from| before.view.children(from))
        {
            for edge in before.graph.edges_from(file) {
                pairs.remove(&(folder(file), folder(edge.to)));
            }
        }
    }
    pairs
        .into_iter()
        .map(|(from, to)| (from.to_owned(), to.to_owned()))
        .collect()
}

fn dependency_deltas(change: &Change<'_>) -> Vec<DependencyDelta> {
    let counts = |state: &State<'_>, node: Option<FileId>| {
        let edges = node.map_or(&[][..], |node| state.graph.edges_from(node));
        [EdgeKind::Runtime, EdgeKind::TypeOnly, EdgeKind::Structural]
            .map(|kind| edges.iter().filter(|edge| edge.kind == kind).count())
    };
    let delta = |node: &crate::change::NodeChange| {
        let (old, new) = (
            counts(change.before, node.before),
            counts(change.after, node.after),
        );
        let [runtime_delta, type_only_delta, structural_delta] =
            [0, 1, 2].map(|kind| new[kind] as isize - old[kind] as isize);
        (old != [0; 3] || new != [0; 3]).then(|| DependencyDelta {
            path: change.after.path(node.id).clone(),
            deleted: node.after.is_none(),
            before_runtime: old[0],
            after_runtime: new[0],
            runtime_delta,
            before_type_only: old[1],
            after_type_only: new[1],
            type_only_delta,
            before_structural: old[2],
            after_structural: new[2],
            structural_delta,
        })
    };
    change.nodes.iter().filter_map(delta).collect()
}

/// A deleted file's dependents are known only to the before view.
fn impact(change: &Change<'_>, unread: &[FileId]) -> Vec<Impact> {
    let mut steps = limits::IMPACT_STEPS;
    let mut impact = Vec::new();
    for (state, deleted) in [(change.after, false), (change.before, true)] {
        let nodes = change
            .nodes
            .iter()
            .filter(|node| node.after.is_none() == deleted)
            .map(|node| node.id.0);
        let assets = unread
            .iter()
            .filter(|file| change.after.view.has(**file) != deleted)
            .map(|file| file.0);
        let starts: Vec<_> = nodes
            .chain(assets.filter(|file| !state.graph.importers().of(*file).is_empty()))
            .collect();
        if starts.is_empty() {
            continue;
        }
        let reaches = reach_from_each(
            state.graph.importers(),
            &starts,
            limits::EVIDENCE_ITEMS,
            &mut steps,
        );
        impact.extend(starts.iter().zip(reaches).map(|(start, reach)| {
            Impact {
                path: state.path(FileId(*start)).clone(),
                deleted,
                confirmed_direct_dependents: state.graph.importers().of(*start).len(),
                confirmed_reachable_dependents: reach.count,
                reachable_count_is_lower_bound: reach.is_lower_bound,
                sample_truncated: reach.count > reach.sample.len(),
                sample: reach
                    .sample
                    .into_iter()
                    .map(|node| state.path(FileId(node)).clone())
                    .collect(),
            }
        }));
    }
    impact.sort_by(|one, other| one.path.cmp(&other.path));
    impact
}

fn interfaces(change: &Change<'_>) -> Vec<InterfaceDelta> {
    let delta = |node: &crate::change::NodeChange| {
        let [old, new] = change.surfaces(*node);
        let public_surface_changed = new.differs_from(&old);
        let lost_or_gained_authority = node.before.is_some()
            && node.after.is_some()
            && old.is_authoritative != new.is_authoritative;
        (public_surface_changed
            || old.exports.len() != new.exports.len()
            || lost_or_gained_authority)
            .then(|| InterfaceDelta {
                path: change.after.path(node.id).clone(),
                before_exports: old.exports.len(),
                after_exports: new.exports.len(),
                before_public_surface_authoritative: old.is_authoritative,
                after_public_surface_authoritative: new.is_authoritative,
                public_surface_changed,
            })
    };
    change.nodes.iter().filter_map(delta).collect()
}
