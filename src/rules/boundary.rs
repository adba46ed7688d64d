//! An import, of any kind, that `boundaries` forbids.

use rustc_hash::FxHashSet;

use super::{Check, Needs, Output, Rule, finding};
use crate::analysis::State;
use crate::base::error::{Error, IssueCode};
use crate::base::glob::fixed_folder;
use crate::change::Change;
use crate::config::{Fence, globs};
use crate::graph::files::edges_held_by;
use crate::model::code::RuleCode;
use crate::model::edge::EdgeKind;
use crate::model::facts::Timing;
use crate::model::language::CONFIG_FILE;
use crate::model::view::FileId;
use crate::report::{Effect, Issue, Place};
use crate::resolve::Outcome;
use crate::semantic::{Lookup, Names, Target};

pub static RULE: Rule = Rule {
    summary: "A new import crosses a line that `boundaries` in .opcore.json draws.",
    example: "// \"boundaries\": [{ \"from\": [\"domain/**\"], \"forbid\": [\"ui/**\"] }]\n// domain/order.ts\nimport '../ui/button';",
    cure: "pass in what is needed, or move it to a place that this file may import",
    setting: Some("boundaries"),
    check: &Check {
        needs: Needs::Edges,
        run: check,
    },
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Forbidden<'a> {
    Node(FileId),
    Package(&'a str),
}

struct Crossing<'a> {
    fence: &'a Fence,
    target: Forbidden<'a>,
    import: Option<u32>,
}

fn check(change: &Change<'_>, output: &mut Output) {
    let (before, after, fences) = (change.before, change.after, &change.settings.boundaries[..]);
    if fences.is_empty() {
        return;
    }
    output.issues.extend(unused_patterns(change));
    let (old_semantics, new_semantics) = (before.semantics(), after.semantics());
    for file in change.touched().iter().copied() {
        let new = crossings(fences, after, &new_semantics.names, file);
        if new.is_empty() {
            continue;
        }
        let mut known = FxHashSet::default();
        for holder in change
            .old_node(after.node_of(file))
            .into_iter()
            .flat_map(|node| before.members(node))
        {
            known.extend(
                crossings(fences, before, &old_semantics.names, holder)
                    .into_iter()
                    .filter_map(|old| match old.target {
                        Forbidden::Node(node) => change.new_node(node).map(Forbidden::Node),
                        package => Some(package),
                    }),
            );
        }
        for crossing in new
            .into_iter()
            .filter(|crossing| known.insert(crossing.target))
        {
            let (path, site) = (after.path(file), after.site(file, crossing.import));
            let target = match crossing.target {
                Forbidden::Node(node) => after.path(node).to_string(),
                Forbidden::Package(name) => format!("the package `{name}`"),
            };
            let message = match crossing.fence.written.why.as_str() {
                "" => format!("{path} may not import {target}"),
                why => format!("{path} may not import {target}: {why}"),
            };
            let place = Place::new(path, site.line, site.last_line, "");
            let is_repair = change.was_hidden(file, after.import(file, crossing.import));
            output.findings.push(
                finding(
                    RuleCode::Boundary,
                    place,
                    message,
                    format!("{path}\0{target}"),
                )
                .excused_if(is_repair),
            );
        }
    }
}

/// The imports of a file that cross a boundary, going by the state's own paths.
fn crossings<'a>(
    fences: &'a [Fence],
    state: &State<'_>,
    names: &Names<'_>,
    file: FileId,
) -> Vec<Crossing<'a>> {
    let (importer, mut found) = (state.path(file), Vec::new());
    let applying = |is_type_only: bool| {
        fences
            .iter()
            .filter(move |it| !(is_type_only && it.written.ignore_type_only))
    };
    let mut add_edge = |node: FileId, import: Option<u32>, kind: EdgeKind| {
        let is_forbidden = |fence: &&Fence| {
            state
                .members(node)
                .any(|target| fence.forbids(importer, state.path(target)))
        };
        let fence = applying(kind == EdgeKind::TypeOnly).find(is_forbidden);
        found.extend(fence.map(|fence| Crossing {
            fence,
            target: Forbidden::Node(node),
            import,
        }));
    };
    for edge in edges_held_by(&state.resolution, file) {
        add_edge(edge.to, edge.import, edge.kind);
        // A Rust path names the module that re-exports an item, but depends on the one that declares it.
        if let Some(import) = edge.import
            && edge.kind == EdgeKind::Structural
            && let Lookup::Found(ends) = names.imported(file, import, None)
        {
            for end in &ends.targets {
                if let Target::Declared(module, _) | Target::Module(module) = end
                    && module.file != file
                {
                    add_edge(module.file, edge.import, edge.kind);
                }
            }
        }
    }
    for reference in state.references(file) {
        let Some(import) = state.import(file, reference.import) else {
            continue;
        };
        if matches!(reference.outcome, Outcome::Implicit(_)) || import.specifier.starts_with('.') {
            continue;
        }
        for fence in applying(import.timing == Timing::Never) {
            let package = fence.forbidden_package(importer, &import.specifier);
            found.extend(package.map(|name| Crossing {
                fence,
                target: Forbidden::Package(name),
                import: reference.import,
            }));
        }
    }
    found
}

/// A misspelt pattern forbids nothing, and would never be noticed.
fn unused_patterns(change: &Change<'_>) -> Vec<Issue> {
    let view = change.after.view;
    let mut issues = Vec::new();
    let mut seen = FxHashSet::default();
    for fence in &change.settings.boundaries {
        for pattern in fence
            .written
            .patterns()
            .filter(|pattern| seen.insert(*pattern))
        {
            let glob = globs(std::slice::from_ref(pattern));
            let matches = |file: &str| {
                glob.matches(file)
                    || (*pattern == fence.written.independent && fence.island(file).is_some())
            };
            let folder = fixed_folder(pattern.trim_start_matches("./"));
            if !view.within(folder).any(|file| matches(view.path(file))) {
                let message = format!("the boundary pattern \"{pattern}\" matches no file");
                let error = Error::new(
                    IssueCode::UnusedPattern,
                    message,
                    format!("correct or remove it in {CONFIG_FILE}"),
                );
                issues.push(Issue::new(
                    error.with_paths([CONFIG_FILE.into()]),
                    Effect::None,
                ));
            }
        }
    }
    issues
}
