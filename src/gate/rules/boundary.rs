//! An edge, of any kind, that `boundaries` forbids.

use rustc_hash::FxHashSet;

use super::{Guide, finding};
use crate::analysis::State;
use crate::gate::change::Change;
use crate::graph::files::{Edge, edges_held_by};
use crate::model::code::RuleCode;
use crate::model::view::FileId;
use crate::report::{Finding, Place};

pub const GUIDE: Guide = Guide {
    summary: "A new import crosses a line that `boundaries` in .opcore.json draws.",
    example: "// \"boundaries\": [{ \"from\": [\"domain/**\"], \"forbid\": [\"ui/**\"] }]\n// domain/order.ts\nimport '../ui/button';",
    cure: "pass in what is needed, or move it to a place that this file may import",
    setting: Some("boundaries"),
};

/// The first boundary that an edge crosses, going by the state's own paths.
fn crossed(change: &Change<'_>, state: &State<'_>, edge: &Edge) -> Option<usize> {
    change.settings.boundaries.iter().position(|(from, forbidden)| {
        from.matches(state.path(edge.holder))
            && state.members(edge.to).any(|target| forbidden.matches(state.path(target)))
    })
}

pub fn check(change: &Change<'_>) -> Vec<Finding> {
    let (before, after) = (change.before, change.after);
    let mut findings = Vec::new();
    for file in after.facts.files().filter(|_| !change.settings.boundaries.is_empty()) {
        if before.view.has(file) && after.references(file) == before.references(file) {
            continue;
        }
        let old_holders = change.old_node(after.node_of(file)).into_iter().flat_map(|node| before.members(node));
        let old_edges = old_holders.flat_map(|holder| edges_held_by(&before.resolution, holder));
        let mut known: FxHashSet<FileId> = old_edges
            .filter(|edge| crossed(change, before, edge).is_some())
            .filter_map(|edge| change.new_node(edge.to))
            .collect();
        for edge in edges_held_by(&after.resolution, file) {
            let Some(boundary) = crossed(change, after, &edge).filter(|_| known.insert(edge.to)) else { continue };
            let (path, target, site) = (after.path(file), after.path(edge.to), after.site(file, edge.import));
            let message = match change.settings.values.boundaries[boundary].why.as_str() {
                "" => format!("{path} may not import {target}"),
                why => format!("{path} may not import {target}: {why}"),
            };
            let place = Place::new(path, site.line, site.last_line, "");
            let is_repair = change.was_hidden(file, after.import(file, edge.import));
            findings
                .push(finding(RuleCode::Boundary, place, message, format!("{path}\0{target}")).excused_if(is_repair));
        }
    }
    findings
}
