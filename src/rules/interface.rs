//! Growth, above a limit, in what a module imports or offers.

use std::collections::BTreeMap;

use super::{Check, Needs, Output, Rule, finding};
use crate::analysis::State;
use crate::change::{Change, NodeChange};
use crate::config::InterfaceGrowth;
use crate::graph::files::{Edge, edges_held_by};
use crate::model::code::RuleCode;
use crate::model::edge::EdgeKind;
use crate::model::facts::{Members, Timing, Usage};
use crate::model::language::{is_declaration, is_test};
use crate::model::view::FileId;
use crate::report::{Evidence, Finding, InterfaceFinding, Place};
use crate::resolve::{Outcome, Part};

pub static DEPENDENCY_TARGETS: Rule = Rule {
    summary: "A module that is over the limit for local imports gains one more.",
    example: "// page.ts imports 20 local modules, and the change adds\nimport { audit } from './audit';",
    cure: "split the module by job, or reach related modules through one that groups them",
    setting: Some("sense.maxDependencyTargets"),
    check: &CHECK,
};
pub static EDGE_SELECTORS: Rule = Rule {
    summary: "A module takes more names from one other module than the limit allows. Values and types count apart.",
    example: "import { a, b, c, d, e, f, g, h, i } from './helpers';",
    cure: "move the code that needs these names beside them, or give the target a higher-level entry point",
    setting: Some("sense.maxEdgeSelectors"),
    check: &CHECK,
};
pub static MODULE_EXPORTS: Rule = Rule {
    summary: "A module that is over the limit for exports gains one more. Tests, declarations and barrels are exempt.",
    example: "// helpers.ts exports 20 names, and the change adds\nexport const another = 1;",
    cure: "put the new export in a module of its own, or stop exporting what only this module uses",
    setting: Some("sense.maxModuleExports"),
    check: &CHECK,
};
pub static SHAPE_MEMBERS: Rule = Rule {
    summary: "An exported interface, object type, class or struct that is over the limit gains a public member.",
    example: "export interface Options {\n  // 20 members, and the change adds\n  retries: number;\n}",
    cure: "group related members into a type of their own, or make some private",
    setting: Some("sense.maxShapeMembers"),
    check: &CHECK,
};

/// One count of one module, in both views.
struct Growth {
    code: RuleCode,
    before: usize,
    after: usize,
    /// The file and line of the first new item.
    place: (FileId, u32),
    target: Option<FileId>,
    entity: Option<String>,
    was_hidden: bool,
}

impl Growth {
    fn new(
        code: RuleCode,
        before: usize,
        after: usize,
        place: (FileId, u32),
        was_hidden: bool,
    ) -> Self {
        Self {
            code,
            before,
            after,
            place,
            target: None,
            entity: None,
            was_hidden,
        }
    }
}

static CHECK: Check = Check {
    needs: Needs::Surfaces,
    run: check,
};

fn check(change: &Change<'_>, output: &mut Output) {
    for (node, id) in change
        .nodes
        .iter()
        .filter_map(|node| Some((*node, node.after?)))
    {
        if !is_test(change.after.path(id)) && !is_declaration(change.after.path(id)) {
            let growths = targets(change, node)
                .into_iter()
                .chain(selectors(change, node))
                .chain(offered(change, node));
            output
                .findings
                .extend(growths.filter_map(|growth| describe(change, id, growth)));
        }
    }
}

fn targets(change: &Change<'_>, node: NodeChange) -> Option<Growth> {
    let distinct = |state, node| {
        let edges = change
            .written_members(state, node)
            .flat_map(|holder| edges_held_by(&state.resolution, holder));
        let mut first: BTreeMap<FileId, Edge> = BTreeMap::new();
        for edge in edges.filter(|edge| edge.kind != EdgeKind::Asset && edge.to != edge.from) {
            first.entry(edge.to).or_insert(edge);
        }
        first
    };
    let (old, new) = (
        distinct(change.before, node.before),
        distinct(change.after, node.after),
    );
    let added: Vec<_> = new
        .values()
        .filter(|edge| {
            !change
                .old_node(edge.to)
                .is_some_and(|target| old.contains_key(&target))
        })
        .collect();
    let place = added
        .iter()
        .map(|edge| {
            (
                edge.holder,
                change.after.site(edge.holder, edge.import).line,
            )
        })
        .min()?;
    let was_hidden = added
        .iter()
        .all(|edge| change.was_hidden(edge.holder, change.after.import(edge.holder, edge.import)));
    Some(Growth::new(
        RuleCode::DependencyTargets,
        old.len(),
        new.len(),
        place,
        was_hidden,
    ))
}

/// For each target, and for values and types apart: the names taken, with the import that takes each.
fn names_taken<'a>(
    state: &'a State<'_>,
    file: FileId,
) -> BTreeMap<(FileId, bool), BTreeMap<&'a str, Option<u32>>> {
    let mut taken: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
    for reference in state.references(file) {
        let (Outcome::Edge(target, kind), Some(import)) =
            (reference.outcome, state.import(file, reference.import))
        else {
            continue;
        };
        let selectors = match reference.part {
            _ if target == file || kind == EdgeKind::Asset => &[],
            Part::Name(index, _) => std::slice::from_ref(&import.selectors[index as usize]),
            Part::Submodule(_) => &[],
            Part::Segments { to_file: count, .. }
                if import.segments().count() == count as usize =>
            {
                &[]
            }
            Part::Whole | Part::Opened | Part::Segments { .. } => &import.selectors[..],
        };
        for selector in selectors.iter().filter(|selector| selector.is_named()) {
            let is_type = import.timing == Timing::Never || selector.usage == Usage::MarkedType;
            // `use facade::ui::{A, B}` takes only `ui` from the facade, which re-exports it.
            let name = match reference.part {
                Part::Segments { to_file: count, .. } => import.segments().nth(count as usize),
                _ => None,
            };
            taken
                .entry((target, is_type))
                .or_default()
                .entry(name.unwrap_or(&selector.name))
                .or_insert(reference.import);
        }
    }
    taken
}

fn selectors(change: &Change<'_>, node: NodeChange) -> Vec<Growth> {
    let Some(file) = change
        .written_members(change.after, node.after)
        .next()
        .filter(|file| !change.after.resolution.units.is_member(*file))
    else {
        return Vec::new();
    };
    let old = node
        .before
        .map(|old| names_taken(change.before, old))
        .unwrap_or_default();
    let growth = |((target, is_type), names): ((FileId, bool), BTreeMap<&str, Option<u32>>)| {
        let earlier = |is_type| {
            change
                .old_node(target)
                .and_then(|target| old.get(&(target, is_type)))
        };
        // A name that only moves to another target, or between values and types, widens nothing.
        let is_new = |name: &str| !old.values().any(|earlier| earlier.contains_key(name));
        let import = names
            .iter()
            .filter(|(name, _)| is_new(name))
            .map(|(_, import)| *import)
            .min()?;
        let (before, place) = (
            earlier(is_type).map_or(0, BTreeMap::len),
            (file, change.after.site(file, import).line),
        );
        let growth = Growth::new(
            RuleCode::EdgeSelectors,
            before,
            names.len(),
            place,
            change.was_hidden(file, change.after.import(file, import)),
        );
        Some(Growth {
            target: Some(target),
            entity: Some(if is_type { "type" } else { "value" }.into()),
            ..growth
        })
    };
    let limit = change.settings.values.sense.max_edge_selectors;
    names_taken(change.after, file)
        .into_iter()
        .filter(|(_, names)| names.len() > limit)
        .filter_map(growth)
        .collect()
}

fn offered(change: &Change<'_>, node: NodeChange) -> Vec<Growth> {
    let [old, new] = change.surfaces(node);
    let mut growths = Vec::new();
    let first_new = new
        .exports
        .iter()
        .filter(|(name, _)| !old.exports.contains_key(*name))
        .map(|(_, place)| *place)
        .min();
    if let Some(place) = first_new
        && new.is_authoritative
        && !new.is_barrel
        && (old.is_authoritative || old.is_damaged)
    {
        growths.push(Growth::new(
            RuleCode::ModuleExports,
            old.exports.len(),
            new.exports.len(),
            place,
            old.is_damaged,
        ));
    }
    for (name, (file, shape)) in new.shapes.iter().filter(|(_, (_, shape))| {
        shape.count as usize > change.settings.values.sense.max_shape_members
    }) {
        let earlier = old
            .shapes
            .get(name)
            .map(|(_, shape)| shape.count)
            .or_else(|| moved_members(change, name, shape));
        let growth = Growth::new(
            RuleCode::ShapeMembers,
            earlier.unwrap_or(0) as usize,
            shape.count as usize,
            (*file, shape.line),
            old.is_damaged,
        );
        growths.push(Growth {
            entity: Some((*name).into()),
            ..growth
        });
    }
    growths
}

/// The size of a shape that the change took from elsewhere: moved under its name, or renamed as it was.
fn moved_members(change: &Change<'_>, name: &str, shape: &Members) -> Option<u32> {
    change.sources().find_map(|file| {
        let remains = |name: &str| {
            change.after.facts.surface(file).is_some_and(|it| {
                it.exports
                    .iter()
                    .any(|export| export.members.is_some() && export.name == name)
            })
        };
        let is_same = |(old, members): &(&str, Members)| {
            (*old == name && name != "default") || members.fingerprint == shape.fingerprint
        };
        let exports = change.before.facts.surface(file)?.exports.iter();
        let types = exports.filter_map(|export| Some((export.name.as_str(), export.members?)));
        types
            .filter(is_same)
            .find(|(old, _)| !remains(old))
            .map(|(_, members)| members.count)
    })
}

fn describe(change: &Change<'_>, node: FileId, growth: Growth) -> Option<Finding> {
    let (limit, subject) = limit_and_subject(change, node, &growth)?;
    let Growth {
        code,
        before,
        after,
        ..
    } = growth;
    let only_crossing = change.settings.values.sense.interface_growth == InterfaceGrowth::Crossing;
    if after <= limit || after <= before || (only_crossing && before > limit) {
        return None;
    }
    let (path, (file, line)) = (change.after.path(node).clone(), growth.place);
    let target = growth.target.map(|it| change.after.path(it).clone());
    let message = match before {
        0 => format!("{subject}; the limit is {limit}"),
        _ => format!("{subject}, up from {before}; the limit is {limit}"),
    };
    let identity = format!(
        "{path}\0{}\0{}",
        target.as_deref().unwrap_or(""),
        growth.entity.as_deref().unwrap_or("")
    );
    let place = Place::new(change.after.path(file), line, line, "");
    let mut found = finding(code, place, message, identity);
    found.evidence = Evidence::Interface(InterfaceFinding {
        code,
        path,
        target,
        entity: growth.entity,
        before,
        after,
        limit,
    });
    Some(found.excused_if(growth.was_hidden))
}

/// The limit that applies, and a clause that says what has grown to which size.
fn limit_and_subject(
    change: &Change<'_>,
    node: FileId,
    growth: &Growth,
) -> Option<(usize, String)> {
    let (limits, state, after) = (&change.settings.values.sense, change.after, growth.after);
    let name = growth.entity.as_deref().unwrap_or("");
    let module = if state.resolution.units.is_member(node) {
        "this package"
    } else {
        "this module"
    };
    Some(match growth.code {
        RuleCode::DependencyTargets => (
            limits.max_dependency_targets,
            format!("{module} imports {after} local modules"),
        ),
        RuleCode::EdgeSelectors => {
            let target = state.label(growth.target?);
            let subject = format!("{module} takes {after} {name}s from {target}");
            (limits.max_edge_selectors, subject)
        }
        RuleCode::ModuleExports => (
            limits.max_module_exports,
            format!("{module} exports {after} names"),
        ),
        _ if name == "default" => {
            let export = state.facts.get(growth.place.0)?.export(name)?;
            let local = export.local.as_deref().unwrap_or(name);
            let subject = format!("`{local}`, the default export, has {after} public members");
            (limits.max_shape_members, subject)
        }
        _ => (
            limits.max_shape_members,
            format!("`{name}` has {after} public members"),
        ),
    })
}
