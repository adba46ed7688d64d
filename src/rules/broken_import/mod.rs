//! An import of a local file that is not there: it resolved before, or it is new and local by its form.

mod advice;

use rayon::prelude::*;
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use self::advice::describe;
use super::{Check, Needs, Output, Rule};
use crate::analysis::State;
use crate::base::path::{join, parent};
use crate::capture::IgnoreRules;
use crate::change::Change;
use crate::model::code::Level;
use crate::model::code::RuleCode;
use crate::model::edge::GapKind;
use crate::model::facts::{Form, Import};
use crate::model::index::uses::Failures;
use crate::model::language::{Language, is_test_input};
use crate::model::view::FileId;
use crate::report::Ground;
use crate::report::{Finding, Mended};
use crate::resolve::{Outcome, Part, Reference};
use crate::rules::excuses::Source;

pub static RULE: Rule = Rule {
    summary: "An import names a local file that is not there. It fires only when that is certain.",
    example: "// b.ts is deleted, and a.ts still has\nimport './b';",
    cure: "correct the path, or add the file to the change",
    setting: None,
    check: &Check {
        needs: Needs::Names,
        run: check,
    },
};

fn check(change: &Change<'_>, output: &mut Output) {
    let files = || change.touched().par_iter().copied();
    output
        .findings
        .par_extend(files().flat_map_iter(|file| broken_in(change, file)));
    output
        .mended
        .par_extend(files().flat_map_iter(|file| repaired_in(change, file)));
}

fn broken_in(change: &Change<'_>, file: FileId) -> Vec<Finding> {
    let after = change.after;
    let is_suspect = |it: &&Reference| {
        matches!(
            it.outcome,
            Outcome::Missing
                | Outcome::Presumed(_)
                | Outcome::Undeclared(_)
                | Outcome::Gap(GapKind::Ignored)
        )
    };
    let suspects: Vec<_> = after.references(file).iter().filter(is_suspect).collect();
    if suspects.is_empty() {
        return Vec::new();
    }
    let earlier = change
        .old_file(file)
        .map(|old| outcomes(change, old))
        .unwrap_or_default();
    let (mut findings, mut seen, mut source) = (Vec::new(), FxHashSet::default(), None);
    for reference in suspects {
        let Some(import) = after.import(file, reference.import) else {
            continue;
        };
        let specifier = after.specifier(file, reference);
        let whole = earlier
            .get(import.specifier.as_str())
            .filter(|old| reference.part == Part::Whole || old.gap().is_some());
        let former = match earlier.get(&specifier).or(whole) {
            // What an unreadable manifest maps is unknown, and the report names that manifest.
            Some(Outcome::Edge(target, _))
                if after.view.has(*target) && change.breaks_manifest(file) =>
            {
                continue;
            }
            Some(Outcome::Edge(target, _)) => Some(*target),
            Some(Outcome::Gap(_))
                if change.had_broken_manifest(file) && reference.outcome == Outcome::Missing =>
            {
                None
            }
            None if reference.outcome == Outcome::Missing
                && !has_moved_in(change, file, &specifier) =>
            {
                None
            }
            _ => continue,
        };
        // A top-level Python name that stops resolving may mean an installed package, unless its file went.
        let may_be_installed = matches!(reference.outcome, Outcome::Presumed(_))
            && after
                .language(file)
                .is_some_and(Language::installs_under_any_name)
            && former.is_some_and(|target| {
                after.view.has(target) && change.old_file(file) == Some(file)
            });
        // `.gitignore` does not excuse a file that was tracked.
        let is_ignored = reference.outcome == Outcome::Gap(GapKind::Ignored)
            && (import.is_optional || former.is_none_or(|it| after.view.has(it)));
        if may_be_installed
            || is_ignored
            || is_about_a_name(file, reference, import, former)
            || !seen.insert(specifier.clone())
        {
            continue;
        }
        // A script or a test that has never resolved may be run with other folders on its path.
        let may_have_other_paths = !is_relative(import) && !after.is_checked(file);
        if former.is_none() && (may_have_other_paths || is_test_input(after.path(file))) {
            continue;
        }
        let source = source.get_or_insert_with(|| Source::of(change, file));
        let is_repair = former.is_none() && change.was_hidden(file, Some(import));
        let mut found = describe(change, file, import, &specifier, former).excused_if(is_repair);
        if former.is_some_and(|it| !after.view.has(it) && is_built_now(change, it)) {
            found =
                found.lowered("this change makes Git ignore that file, so a build may make it now");
        }
        if former.is_none() && import.form == Form::Require && import.is_conditional {
            found =
                found.lowered("this file makes its own `require`, which may start somewhere else");
        }
        found.ground = Some(match (found.level, former) {
            (Level::Error, Some(_)) => Ground::Lost,
            (Level::Error, None) => Ground::Closed,
            _ => Ground::Likely,
        });
        let excuse = source.excuse(Failures::IMPORT, import.line..=import.last_line);
        findings.extend(excuse.applied_to(found));
    }
    findings
}

fn is_built_now(change: &Change<'_>, file: FileId) -> bool {
    let covers =
        |state: &State<'_>| IgnoreRules::of(state.view).is_ok_and(|it| it.covers(state.path(file)));
    covers(change.after) && !covers(change.before)
}

/// In `from package import x`, an `x` that was never a submodule is for `missing_name` to report.
pub fn is_about_a_name(
    file: FileId,
    reference: &Reference,
    import: &Import,
    former: Option<FileId>,
) -> bool {
    let Part::Name(_, package) = reference.part else {
        return false;
    };
    match former {
        Some(target) => target == package,
        None => package != file && !import.specifier.chars().all(|it| it == '.'),
    }
}

/// The imports of a file that led nowhere before, and no longer do.
fn repaired_in(change: &Change<'_>, file: FileId) -> Vec<Mended> {
    let (before, after) = (change.before, change.after);
    let Some(old) = change
        .old_file(file)
        .filter(|old| *old == file && after.failure_line(file).is_none())
    else {
        return Vec::new();
    };
    let broken = before
        .references(old)
        .iter()
        .filter(|it| it.outcome == Outcome::Missing);
    let mut specifiers: BTreeSet<_> = broken.map(|it| before.specifier(old, it)).collect();
    if !specifiers.is_empty() {
        for gap in after.gaps_in(file) {
            specifiers.remove(&gap.specifier);
        }
    }
    let mended = |specifier| Mended {
        code: RuleCode::BrokenImport,
        path: after.path(file).clone(),
        message: format!("the broken import `{specifier}` is repaired"),
    };
    specifiers.into_iter().map(mended).collect()
}

/// What each specifier of a before file led to, with and without the name taken from it.
fn outcomes(change: &Change<'_>, old: FileId) -> FxHashMap<String, Outcome> {
    let mut outcomes = FxHashMap::default();
    let mut references = Vec::from_iter(
        change
            .before
            .references(old)
            .iter()
            .filter(|it| !matches!(it.outcome, Outcome::Unlisted(_))),
    );
    // What an import of the module itself led to counts before what a mock's string, or a name of its package, did.
    let is_indirect = |reference: &&Reference| {
        matches!(reference.outcome, Outcome::Implicit(_))
            || matches!(reference.part, Part::Name(..))
    };
    let direct: FxHashSet<_> = references
        .iter()
        .filter(|reference| !is_indirect(reference))
        .map(|reference| change.before.specifier(old, reference))
        .collect();
    references.retain(|reference| {
        !is_indirect(reference) || !direct.contains(&change.before.specifier(old, reference))
    });
    for reference in references {
        let known = outcomes
            .entry(change.before.specifier(old, reference))
            .or_insert(reference.outcome);
        // An import of a symbolic link has a gap beside its edge.
        if reference.outcome.gap().is_none() || !matches!(known, Outcome::Edge(..)) {
            *known = reference.outcome;
        }
        if reference.part != Part::Whole && reference.outcome.gap().is_none() {
            outcomes
                .entry(change.before.site(old, reference.import).specifier.into())
                .or_insert(reference.outcome);
        }
    }
    outcomes
}

fn is_relative(import: &Import) -> bool {
    import.specifier.starts_with('.')
        || matches!(import.form, Form::Module | Form::Embed | Form::Include)
}

/// A file that moves rewrites its relative paths, the ones that were already broken too.
fn has_moved_in(change: &Change<'_>, file: FileId, specifier: &str) -> bool {
    let Some(old) = change.old_file(file).filter(|old| *old != file) else {
        return false;
    };
    let place = |file: FileId, specifier: &str| join(parent(change.after.path(file)), specifier);
    let mut broken = change
        .before
        .references(old)
        .iter()
        .filter(|reference| reference.outcome == Outcome::Missing);
    broken.any(|reference| {
        place(old, &change.before.specifier(old, reference)) == place(file, specifier)
    })
}
