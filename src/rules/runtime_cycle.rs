//! A cyclic component of runtime edges that no one earlier component contains.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Check, Needs, Output, Rule, finding, sample};
use crate::analysis::State;
use crate::base::digest::Digest;
use crate::base::limits::EVIDENCE_ITEMS;
use crate::base::text::counted;
use crate::change::Change;
use crate::graph::files::{Edge, FileGraph, cycles_among, edges_held_by};
use crate::graph::walk::Search;
use crate::languages::support;
use crate::model::code::{Level, RuleCode};
use crate::model::edge::EdgeKind;
use crate::model::index::Symbols;
use crate::model::index::scopes::{BindingKind, Referent};
use crate::model::index::uses::Marks;
use crate::model::language::is_test;
use crate::model::view::FileId;
use crate::report::{Cycle, Evidence, Finding, Mended, Place, Trigger};

pub static RULE: Rule = Rule {
    summary: "The change makes modules load each other, so one of them runs before what it imports is ready.",
    example: "// a.ts\nimport './b';\n// b.ts, after the change\nimport './a';",
    cure: "move what both sides need into a module that imports neither",
    setting: None,
    check: &Check {
        needs: Needs::Edges,
        run: check,
    },
};

/// Which cyclic component each node is in.
struct Membership(FxHashMap<FileId, (usize, usize)>);

impl Membership {
    fn new(components: &[Vec<FileId>]) -> Self {
        let numbered = components.iter().enumerate();
        Self(
            numbered
                .flat_map(|(index, nodes)| {
                    nodes.iter().map(move |node| (*node, (index, nodes.len())))
                })
                .collect(),
        )
    }

    /// The size of the one component that has all these nodes.
    fn holding(&self, mut nodes: impl Iterator<Item = Option<FileId>>) -> Option<usize> {
        let first = self.0.get(&nodes.next()??)?;
        nodes
            .all(|node| node.and_then(|node| self.0.get(&node)) == Some(first))
            .then_some(first.1)
    }
}

fn check(change: &Change<'_>, output: &mut Output) {
    let (before, after) = (change.before, change.after);
    if std::sync::Arc::ptr_eq(&before.graph, &after.graph) {
        return;
    }
    let is_moved =
        |file: &FileId| before.facts.get(*file).is_some() != after.facts.get(*file).is_some();
    let pairs = |edge: &Edge| (edge.from, edge.to);
    if before
        .graph
        .runtime_edges()
        .map(pairs)
        .eq(after.graph.runtime_edges().map(pairs))
        && !change.files.iter().any(is_moved)
    {
        return;
    }
    let (graph, old_graph) = rayon::join(|| after.loads(), || before.loads());
    if graph.may_have_cycle_beyond(old_graph) || old_graph.may_have_cycle_beyond(graph) {
        let (components, old_components) = rayon::join(|| graph.cycles(), || old_graph.cycles());
        output
            .findings
            .extend(introduced(change, components, old_components));
        output
            .mended
            .extend(mended(change, components, old_components));
    }
    if !change.settings.is_strict() {
        output.findings.extend(through_tests(change));
    }
}

fn introduced(
    change: &Change<'_>,
    components: &[Vec<FileId>],
    old_components: &[Vec<FileId>],
) -> Vec<Finding> {
    let (graph, old_graph) = (change.after.loads(), change.before.loads());
    let old_membership = Membership::new(old_components);
    let old_pair = |edge: &Edge| change.old_node(edge.from).zip(change.old_node(edge.to));
    let is_old = |membership: &Membership, members: &[FileId]| {
        membership
            .holding(members.iter().map(|member| change.old_node(*member)))
            .is_some()
    };

    let mut introduced = Vec::new();
    for members in components.iter().filter(|members| {
        !is_old(&old_membership, members) && !is_merged_from(change, old_components, members)
    }) {
        let inner = members.iter().flat_map(|member| graph.edges_from(*member));
        let mut new_edges: Vec<_> = inner
            .filter(|edge| {
                edge.kind == EdgeKind::Runtime && members.binary_search(&edge.to).is_ok()
            })
            .filter(|edge| !old_pair(edge).is_some_and(|(from, to)| old_graph.is_runtime(from, to)))
            .collect();
        new_edges.sort_by_key(|edge| change.after.graph.edge(edge.from, edge.to).is_none());
        introduced.push((members, new_edges));
    }

    let was_hidden = |edge: &&&Edge| {
        change.was_hidden(edge.holder, change.after.import(edge.holder, edge.import))
    };
    let hidden: Vec<_> = introduced
        .iter()
        .flat_map(|(_, edges)| edges)
        .filter(was_hidden)
        .filter_map(|it| old_pair(it))
        .collect();
    let with_hidden = (!hidden.is_empty()).then(|| {
        let old_pairs = old_graph.runtime_edges().map(|edge| (edge.from, edge.to));
        Membership::new(&cycles_among(old_pairs.chain(hidden.iter().copied())))
    });
    let report = |(members, new_edges): (&Vec<FileId>, Vec<&Edge>)| {
        let debt = members
            .iter()
            .filter_map(|it| old_membership.holding([change.old_node(*it)].into_iter()))
            .max();
        let is_repair = with_hidden
            .as_ref()
            .is_some_and(|membership| is_old(membership, members));
        let cycle =
            describe(change, graph, members, new_edges.first()?, debt)?.excused_if(is_repair);
        // A language with no order of loading refuses every cycle. Elsewhere `import_order` blocks the ones that crash.
        let may_load = change
            .after
            .language(members[0])
            .is_some_and(|it| support(it).loading.is_some());
        let is_in_tests = || members.iter().all(|it| is_test(change.after.path(*it)));
        let is_minor = may_load && (debt.is_some() || is_in_tests());
        Some(
            match is_minor && change.settings.is_lenient(cycle.code, &cycle.path) {
                true => Finding {
                    level: Level::Warn,
                    ..cycle
                },
                false => cycle,
            },
        )
    };
    introduced.into_iter().filter_map(report).collect()
}

/// Whether each member has most of what a deleted member of one earlier cycle defined, as after two copies are merged.
fn is_merged_from(change: &Change<'_>, old_components: &[Vec<FileId>], members: &[FileId]) -> bool {
    let continues = |new: FileId, old: FileId| {
        let both = change
            .before
            .symbols(old)
            .zip(change.after.symbols(new))
            .filter(|_| !change.after.view.has(old));
        let has_most = |(then, now): (&Symbols, &Symbols)| {
            2 * then
                .nodes()
                .filter(|(_, name)| now.node_named(name).is_some())
                .count()
                > then.nodes().count()
        };
        change.old_node(new) == Some(old) || both.is_some_and(has_most)
    };
    let mut deleted = old_components.iter().filter(|cycle| {
        cycle.len() >= members.len() && cycle.iter().any(|old| !change.after.view.has(*old))
    });
    deleted.any(|cycle| {
        members
            .iter()
            .all(|new| cycle.iter().any(|old| continues(*new, *old)))
    })
}

/// The earlier cycles that are gone or smaller.
fn mended(
    change: &Change<'_>,
    components: &[Vec<FileId>],
    old_components: &[Vec<FileId>],
) -> Vec<Mended> {
    let membership = Membership::new(components);
    let mut mended = Vec::new();
    for members in old_components {
        // A file that cannot be read has no edges, but its cycle is not gone.
        if members
            .iter()
            .filter_map(|it| change.new_node(*it))
            .any(|it| change.after.failure_line(it).is_some() || change.breaks_manifest(it))
        {
            continue;
        }
        let left = members
            .iter()
            .filter_map(|it| membership.holding([change.new_node(*it)].into_iter()))
            .max();
        let was = counted(members.len(), noun(change.before, members[0]));
        let message = match left {
            None => format!("an import cycle of {was} is gone"),
            Some(left) if left < members.len() => {
                format!("an import cycle of {was} is down to {left}")
            }
            Some(_) => continue,
        };
        let edited = members
            .iter()
            .find(|member| change.is_edited(**member))
            .unwrap_or(&members[0]);
        mended.push(Mended {
            code: RuleCode::RuntimeCycle,
            path: change.before.path(*edited).clone(),
            message,
        });
    }
    mended
}

fn noun(state: &State<'_>, node: FileId) -> &'static str {
    state
        .language(node)
        .map_or("file", |language| support(language).node_noun)
}

/// The imports of the tests that are compiled with their package, as Go's are, as edges from that package.
fn test_edges(state: &State<'_>) -> BTreeMap<FileId, Vec<Edge>> {
    let mut by_package: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let is_to_own_package =
        |edge: &&Edge| edge.import.is_none() && state.resolution.units.is_member(edge.to);
    for own in state.graph.runtime_edges().filter(is_to_own_package) {
        let imports = state
            .graph
            .edges_from(own.from)
            .iter()
            .filter(|it| it.kind == EdgeKind::Runtime && it.import.is_some());
        by_package
            .entry(own.to)
            .or_default()
            .extend(imports.map(|edge| Edge {
                from: own.to,
                ..*edge
            }));
    }
    by_package
}

/// The test imports that lead back to their own package.
fn closing<'e>(state: &State<'_>, package: FileId, edges: &'e [Edge]) -> Vec<&'e Edge> {
    let dependents = state.graph.loaders_of(&[package]);
    edges
        .iter()
        .filter(|edge| dependents.reaches(edge.to.0))
        .collect()
}

/// Only one package's tests are compiled at a time, so each package is tried on its own.
fn through_tests(change: &Change<'_>) -> Vec<Finding> {
    let (before, after) = (change.before, change.after);
    let by_package = test_edges(after);
    if by_package.is_empty() {
        return Vec::new();
    }
    let touched = change
        .touched()
        .iter()
        .flat_map(|file| edges_held_by(&after.resolution, *file));
    let new_targets = touched
        .filter(|it| before.graph.edge(it.from, it.to).is_none() || it.import.is_none())
        .map(|it| it.to.0);
    let imports = |node| {
        after
            .graph
            .edges_from(FileId(node))
            .iter()
            .map(|edge| edge.to.0)
    };
    let at_risk = Search::new(new_targets, imports);

    let (mut findings, mut old_by_package) = (Vec::new(), None);
    for (package, edges) in by_package
        .iter()
        .filter(|(package, _)| at_risk.reaches(package.0))
    {
        let Some(trigger) = closing(after, *package, edges).first().copied() else {
            continue;
        };
        let old_edges = old_by_package.get_or_insert_with(|| test_edges(before));
        let old = change
            .old_node(*package)
            .and_then(|old| old_edges.get_key_value(&old));
        let mut cycles = after.loads().cycles().iter();
        if cycles.any(|members| members.binary_search(package).is_ok())
            || old.is_some_and(|(old, edges)| !closing(before, *old, edges).is_empty())
        {
            continue;
        }
        let graph = after.graph.runtime_with([*trigger]);
        let members = graph
            .cycles()
            .iter()
            .find(|members| members.contains(package))
            .cloned()
            .unwrap_or_default();
        findings.extend(describe(change, &graph, &members, trigger, None).map(|cycle| Finding {
            help: "move the test to the package's `_test` twin, or move the helper that it imports".into(),
            ..cycle
        }));
    }
    findings
}

/// `debt` is the size of the largest earlier cycle that this one takes in.
fn describe(
    change: &Change<'_>,
    graph: &FileGraph,
    members: &[FileId],
    trigger: &Edge,
    debt: Option<usize>,
) -> Option<Finding> {
    let after = change.after;
    let witness = way_round(graph, members, trigger)?;
    let hop = |pair: &[FileId]| {
        let edge = graph.edge(pair[0], pair[1])?;
        let site = after.site(edge.holder, edge.import);
        let label = format!("imports {}", after.label(edge.to));
        Some(Place::new(
            after.path(edge.holder),
            site.line,
            site.last_line,
            label,
        ))
    };
    let hops = witness.windows(2).take(EVIDENCE_ITEMS);
    let places: Vec<_> = hops.filter_map(hop).collect();
    let mut edges = witness.windows(2).filter_map(|it| graph.edge(it[0], it[1]));
    let help = match after.language(trigger.from).map(support) {
        Some(language) if members.len() > 1 => match language
            .type_cure
            .zip(edges.find(|it| is_only_for_types(after, it)))
        {
            Some((cure, edge)) => format!(
                "{}:{} imports only what types need: {cure}",
                after.path(edge.holder),
                after.site(edge.holder, edge.import).line
            ),
            None => format!("{}; or {}", RULE.cure, language.cycle_cure),
        },
        _ => "remove the import".into(),
    };

    let message = message(after, members.len(), trigger, debt);
    let identity =
        Digest::of(members.iter().map(|member| after.path(*member).as_bytes())).short_hex();
    let finding = finding(
        RuleCode::RuntimeCycle,
        places.first()?.clone(),
        message,
        identity,
    );
    let (member_paths, members_truncated) =
        sample(members.iter().map(|member| after.path(*member)));
    let (witness, witness_truncated) = sample(witness.iter().map(|node| after.path(*node)));
    let trigger = Trigger {
        from: after.path(trigger.from).clone(),
        to: after.path(trigger.to).clone(),
        kind: EdgeKind::Runtime,
    };
    let cycle = Cycle {
        members: member_paths,
        member_count: members.len(),
        members_truncated,
        trigger,
        witness,
        witness_truncated,
    };
    Some(Finding {
        help,
        places,
        evidence: Evidence::Cycle(cycle),
        ..finding
    })
}

/// Whether the names that an edge's imports bind are used, and in annotations alone.
fn is_only_for_types(state: &State<'_>, edge: &Edge) -> bool {
    let Some(symbols) = state.symbols(edge.holder) else {
        return false;
    };
    let imports = edges_held_by(&state.resolution, edge.holder).filter(|it| it.to == edge.to);
    let sites: Vec<_> = imports.map(|it| state.site(it.holder, it.import)).collect();
    let mut uses = symbols.references.iter().filter(|it| match it.referent {
        Referent::Bound(id) => {
            let binding = &symbols.bindings[id.0 as usize];
            binding.kind == BindingKind::Import
                && sites
                    .iter()
                    .any(|it| (it.line..=it.last_line).contains(&binding.at.line))
        }
        Referent::Free(..) => false,
    });
    // A class with annotated fields, or a decorator, may read the annotations as the program runs.
    let is_read = |line| {
        let mut around = symbols
            .definitions
            .iter()
            .filter(|it| (it.line..=it.last_line).contains(&line));
        around
            .next_back()
            .is_none_or(|it| !it.kind.is_function() || !it.decorators.is_empty())
    };
    uses.clone().next().is_some()
        && uses.all(|it| it.marks.contains(Marks::IN_TYPE) && !is_read(it.at.line))
}

/// The shortest way from an edge's start, along it, and back.
fn way_round(graph: &FileGraph, members: &[FileId], trigger: &Edge) -> Option<Vec<FileId>> {
    let is_inside =
        |edge: &&Edge| edge.kind == EdgeKind::Runtime && members.binary_search(&edge.to).is_ok();
    let next = |node| {
        graph
            .edges_from(FileId(node))
            .iter()
            .filter(is_inside)
            .map(|edge| edge.to.0)
    };
    let back = Search::new([trigger.to.0], next).path_to(trigger.from.0)?;
    let mut way = vec![trigger.from];
    way.extend(back.into_iter().map(FileId));
    Some(way)
}

/// `debt` is the size of the cycle that was there before.
fn message(after: &State<'_>, size: usize, trigger: &Edge, debt: Option<usize>) -> String {
    if size == 1 {
        return format!("{} imports itself", after.label(trigger.from));
    }
    let target = after.label(trigger.to);
    let members = counted(size, noun(after, trigger.from));
    match debt {
        Some(debt) if debt < size => {
            format!("importing {target} grows an import cycle from {debt} to {members}")
        }
        _ => format!("importing {target} closes an import cycle of {members}"),
    }
}
