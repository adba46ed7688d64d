//! A cyclic component of runtime edges that no one earlier component contains.

use rustc_hash::FxHashMap;

use super::{Guide, finding, sample};
use crate::base::limits::EVIDENCE_ITEMS;
use crate::base::text::counted;
use crate::gate::change::Change;
use crate::graph::files::{Edge, cycles_among};
use crate::graph::walk::Search;
use crate::model::code::RuleCode;
use crate::model::edge::EdgeKind;
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::report::{Cycle, Evidence, Finding, Place, Trigger};

pub const GUIDE: Guide = Guide {
    summary: "The change makes modules load each other, so one of them runs before what it imports is ready.",
    example: "// a.ts\nimport './b';\n// b.ts, after the change\nimport './a';",
    cure: "move what both sides need into a module that imports neither",
    setting: None,
};

/// Which cyclic component each node is in.
struct Membership(FxHashMap<FileId, (usize, usize)>);

impl Membership {
    fn new(components: &[Vec<FileId>]) -> Self {
        let numbered = components.iter().enumerate();
        Self(numbered.flat_map(|(index, nodes)| nodes.iter().map(move |node| (*node, (index, nodes.len())))).collect())
    }

    /// The size of the one component that has all these nodes.
    fn holding(&self, mut nodes: impl Iterator<Item = Option<FileId>>) -> Option<usize> {
        let first = self.0.get(&nodes.next()??)?;
        nodes.all(|node| node.and_then(|node| self.0.get(&node)) == Some(first)).then_some(first.1)
    }
}

pub fn check(change: &Change<'_>) -> Vec<Finding> {
    let (before, after) = (change.before, change.after);
    if std::sync::Arc::ptr_eq(&before.graph, &after.graph) {
        return Vec::new();
    }
    let old_nodes: Vec<_> =
        after.view.ids().map(|node| after.facts.get(node).and_then(|_| change.old_node(node))).collect();
    let old = |node: FileId| old_nodes[node.index()];
    let old_pair = |edge: &Edge| old(edge.from).zip(old(edge.to));
    let new_edges: Vec<_> = after
        .graph
        .runtime_edges()
        .filter(|edge| !old_pair(edge).is_some_and(|(from, to)| before.graph.is_runtime(from, to)))
        .collect();
    if new_edges.is_empty() {
        return Vec::new();
    }

    let (components, old_components) = rayon::join(|| after.graph.cycles(), || before.graph.cycles());
    let (membership, old_membership) = (Membership::new(&components), Membership::new(&old_components));
    let mut inner_edges: Vec<Vec<&Edge>> = vec![Vec::new(); components.len()];
    for edge in
        new_edges.into_iter().filter(|edge| membership.holding([Some(edge.from), Some(edge.to)].into_iter()).is_some())
    {
        inner_edges[membership.0[&edge.from].0].push(edge);
    }
    let is_old = |membership: &Membership, members: &[FileId]| {
        membership.holding(members.iter().map(|member| old(*member))).is_some()
    };
    let introduced: Vec<_> =
        components.iter().zip(inner_edges).filter(|(members, _)| !is_old(&old_membership, members)).collect();

    let was_hidden = |edge: &&&Edge| change.was_hidden(edge.holder, after.import(edge.holder, edge.import));
    let hidden: Vec<_> =
        introduced.iter().flat_map(|(_, edges)| edges).filter(was_hidden).filter_map(|edge| old_pair(edge)).collect();
    let with_hidden = (!hidden.is_empty()).then(|| {
        Membership::new(&cycles_among(
            before.graph.runtime_edges().map(|edge| (edge.from, edge.to)).chain(hidden.iter().copied()),
        ))
    });

    let report = |(members, new_edges): (&Vec<FileId>, Vec<&Edge>)| {
        let trigger = new_edges.first()?;
        let debt = members.iter().filter_map(|member| old_membership.holding([old(*member)].into_iter())).max();
        let is_repair = with_hidden.as_ref().is_some_and(|membership| is_old(membership, members));
        Some(describe(change, members, trigger, debt)?.excused_if(is_repair))
    };
    introduced.into_iter().filter_map(report).collect()
}

/// `debt` is the size of the largest earlier cycle that this one takes in.
fn describe(change: &Change<'_>, members: &[FileId], trigger: &Edge, debt: Option<usize>) -> Option<Finding> {
    let after = change.after;
    let inside = |node| {
        let edges = after.graph.edges_from(FileId(node)).iter();
        edges
            .filter(|edge| edge.kind == EdgeKind::Runtime && members.binary_search(&edge.to).is_ok())
            .map(|edge| edge.to.0)
    };
    let back = Search::new([trigger.to.0], inside).path_to(trigger.from.0)?;
    let witness: Vec<_> = [trigger.from].into_iter().chain(back.into_iter().map(FileId)).collect();
    let hop = |pair: &[FileId]| {
        let edge = after.graph.edge(pair[0], pair[1])?;
        let site = after.site(edge.holder, edge.import);
        Some(Place::new(after.path(edge.holder), site.line, site.last_line, format!("imports {}", after.path(edge.to))))
    };
    let places: Vec<_> = witness.windows(2).take(EVIDENCE_ITEMS).filter_map(hop).collect();

    let language = after.language(trigger.from);
    let noun = if language == Some(Language::Go) { "package" } else { "file" };
    let (from, to) = (after.path(trigger.from), after.path(trigger.to));
    let target =
        if language == Some(Language::Go) { format!("./{}", crate::base::path::parent(to)) } else { to.to_string() };
    let message = match debt.filter(|debt| *debt < members.len()) {
        _ if members.len() == 1 => format!("{from} imports itself"),
        Some(debt) => {
            format!("importing {target} grows an import cycle from {debt} to {}", counted(members.len(), noun))
        }
        None => format!("importing {target} closes an import cycle of {}", counted(members.len(), noun)),
    };
    let other_way = match language {
        _ if members.len() == 1 => "",
        Some(Language::Node) => "; or make one hop `import type` or a lazy `import()`",
        Some(Language::Python) => "; or move one hop into a function or under TYPE_CHECKING",
        _ => "; or invert one hop with an interface",
    };
    let help = if members.len() == 1 { "remove the import".into() } else { format!("{}{other_way}", GUIDE.cure) };
    let identity =
        crate::base::digest::Digest::of(members.iter().map(|member| after.path(*member).as_bytes())).short_hex();
    let (member_paths, members_truncated) = sample(members.iter().map(|member| after.path(*member)));
    let (witness, witness_truncated) = sample(witness.iter().map(|node| after.path(*node)));
    let trigger = Trigger { from: from.clone(), to: to.clone(), kind: EdgeKind::Runtime };
    let cycle = Cycle {
        members: member_paths,
        member_count: members.len(),
        members_truncated,
        trigger,
        witness,
        witness_truncated,
    };
    let finding = finding(RuleCode::RuntimeCycle, places.first()?.clone(), message, identity);
    Some(Finding { help, places, evidence: Evidence::Cycle(cycle), ..finding })
}
