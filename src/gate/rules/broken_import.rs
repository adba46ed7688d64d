//! An import of a local file that is not there: it resolved before, or it is new and relative.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Guide, finding};
use crate::gate::change::Change;
use crate::model::code::RuleCode;
use crate::model::facts::{Form, Import};
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::report::{Finding, Place};
use crate::resolve::{Outcome, Part, Reference};

pub const GUIDE: Guide = Guide {
    summary: "An import names a local file that is not there. It fires only when that is certain.",
    example: "// b.ts is deleted, and a.ts still has\nimport './b';",
    cure: "correct the path, or add the file to the change",
    setting: None,
};

pub fn check(change: &Change<'_>) -> Vec<Finding> {
    if change.settings.is_strict() {
        return Vec::new();
    }
    let (before, after) = (change.before, change.after);
    let mut findings = Vec::new();
    for file in after.facts.files() {
        let old_file = change.old_file(file);
        if old_file == Some(file) && !change.is_edited(file) && after.references(file) == before.references(file) {
            continue;
        }
        let mut suspects = after
            .references(file)
            .iter()
            .filter(|it| matches!(it.outcome, Outcome::Missing | Outcome::Presumed(_) | Outcome::Undeclared(_)))
            .peekable();
        if suspects.peek().is_none() {
            continue;
        }
        let earlier = old_file.map(|old| outcomes(change, old)).unwrap_or_default();
        let mut seen = FxHashSet::default();
        for (reference, import) in
            suspects.filter_map(|reference| Some((reference, after.import(file, reference.import)?)))
        {
            let specifier = after.specifier(file, reference);
            let whole = || {
                earlier
                    .get(import.specifier.as_str())
                    .filter(|old| reference.part == Part::Whole || old.gap().is_some())
            };
            let former_target = match earlier.get(&specifier).or_else(whole) {
                // What an unreadable manifest maps is unknown, and the report names that manifest.
                Some(Outcome::Edge(target, _)) if after.view.has(*target) && change.breaks_manifest(file) => continue,
                Some(Outcome::Edge(target, _)) => Some(*target),
                Some(Outcome::Gap(_)) if change.had_broken_manifest(file) && is_relative(import) => None,
                None if reference.outcome == Outcome::Missing
                    && is_relative(import)
                    && !has_moved_in(change, file, &specifier) =>
                {
                    None
                }
                _ => continue,
            };
            // Python asks nothing of a top-level name, so only a file's going shows that it was not a package's.
            let is_still_there = after.language(file) == Some(Language::Python)
                && former_target.is_some_and(|target| after.view.has(target) && old_file == Some(file));
            if (reference.outcome == Outcome::Missing || !is_still_there) && seen.insert(specifier.clone()) {
                let is_repair = former_target.is_none() && change.was_hidden(file, Some(import));
                findings
                    .push(describe(change, file, (reference, import), &specifier, former_target).excused_if(is_repair));
            }
        }
    }
    findings
}

/// What each specifier of a before file led to, with and without the name taken from it.
fn outcomes(change: &Change<'_>, old: FileId) -> FxHashMap<String, Outcome> {
    let mut outcomes = FxHashMap::default();
    for reference in change.before.references(old) {
        let known = outcomes.entry(change.before.specifier(old, reference)).or_insert(reference.outcome);
        // An import of a symbolic link has a gap beside its edge.
        if reference.outcome.gap().is_none() || !matches!(known, Outcome::Edge(..)) {
            *known = reference.outcome;
        }
        if reference.part != Part::Whole && reference.outcome.gap().is_none() {
            outcomes.entry(change.before.site(old, reference.import).specifier.into()).or_insert(reference.outcome);
        }
    }
    outcomes
}

fn is_relative(import: &Import) -> bool {
    import.specifier.starts_with('.') || matches!(import.form, Form::Module | Form::Embed | Form::Include)
}

/// A file that moves rewrites its relative paths, the ones that were already broken too.
fn has_moved_in(change: &Change<'_>, file: FileId, specifier: &str) -> bool {
    let Some(old) = change.old_file(file).filter(|old| *old != file) else { return false };
    let place = |file: FileId, specifier: &str| {
        crate::base::path::join(crate::base::path::parent(change.after.path(file)), specifier)
    };
    let mut broken = change.before.references(old).iter().filter(|reference| reference.outcome == Outcome::Missing);
    broken.any(|reference| place(old, &change.before.specifier(old, reference)) == place(file, specifier))
}

fn describe(
    change: &Change<'_>,
    file: FileId,
    (reference, import): (&Reference, &Import),
    specifier: &str,
    former: Option<FileId>,
) -> Finding {
    let path = change.after.path(file);
    let (message, help) = match former.map(|target| (change.before.path(target), change.new_file(target))) {
        Some((old, None)) => {
            (format!("`{specifier}` led to {old}, which is gone"), "restore that file, or update this import".into())
        }
        Some((old, Some(new))) if change.after.path(new) != old => (
            format!("`{specifier}` led to {old}, which has moved"),
            format!("import {} instead", change.after.path(new)),
        ),
        Some((old, _))
            if matches!(reference.part, Part::Name(_)) || change.after.language(file) == Some(Language::Rust) =>
        {
            (
                format!("`{specifier}` led to {old}, and that name is no longer declared"),
                "declare it again, or update this import".into(),
            )
        }
        Some((old, _)) => (
            format!("`{specifier}` no longer leads to {old}"),
            "update the path, or the manifest that mapped it".into(),
        ),
        None => (format!("`{specifier}` leads to no file"), GUIDE.cure.into()),
    };
    let place = Place::new(path, import.line, import.last_line, "");
    Finding { help, ..finding(RuleCode::BrokenImport, place, message, format!("{path}\0{specifier}")) }
}
