//! An import of a local file that is not there: it resolved before, or it is new and local by its form.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Check, Needs, Output, Rule, finding};
use crate::base::limits;
use crate::base::path;
use crate::base::path::{join, parent};
use crate::base::text::quoted;
use crate::capture::untracked_at;
use crate::change::Change;
use crate::languages::support;
use crate::model::code::RuleCode;
use crate::model::facts::{Form, Import};
use crate::model::index::uses::Failures;
use crate::model::language::{Language, is_test_input};
use crate::model::view::FileId;
use crate::report::{ComparisonMode, Finding, Mended, Place};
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
    for file in change.touched().iter().copied() {
        output.findings.extend(broken_in(change, file));
        output.mended.extend(repaired_in(change, file));
    }
}

fn broken_in(change: &Change<'_>, file: FileId) -> Vec<Finding> {
    let after = change.after;
    let is_suspect = |it: &&Reference| {
        matches!(
            it.outcome,
            Outcome::Missing | Outcome::Presumed(_) | Outcome::Undeclared(_)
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
        if may_be_installed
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
        let source = source.get_or_insert_with(|| Source::of(after, file));
        if !(import.line..=import.last_line).any(|line| source.expects(Failures::IMPORT, line)) {
            let is_repair = former.is_none() && change.was_hidden(file, Some(import));
            findings.push(describe(change, file, import, &specifier, former).excused_if(is_repair));
        }
    }
    findings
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
    for reference in change.before.references(old) {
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

fn describe(
    change: &Change<'_>,
    file: FileId,
    import: &Import,
    specifier: &str,
    former: Option<FileId>,
) -> Finding {
    let (before, after, path) = (change.before, change.after, change.after.path(file));
    let found = |message, help| {
        let place = Place::new(path, import.line, import.last_line, "");
        Finding {
            help,
            ..finding(
                RuleCode::BrokenImport,
                place,
                message,
                format!("{path}\0{specifier}"),
            )
        }
    };
    let Some(target) = former else {
        let help = unstaged_target(change, file, specifier).unwrap_or_else(|| RULE.cure.into());
        return found(format!("`{specifier}` leads to no file"), help);
    };
    let old = before.path(target);
    let has_left = !after.view.has(target) || after.path(target) != old;
    let new_place = if has_left {
        change.new_node(target)
    } else {
        None
    };
    match new_place {
        None if after.view.has(target) && change.old_file(file) == Some(file) => {
            let help = "update the path, or the manifest or `mod` line that led there";
            found(
                format!("`{specifier}` no longer leads to {old}"),
                help.into(),
            )
        }
        None if after.view.has(target) => found(
            format!("`{specifier}` no longer leads to {old}"),
            respelled(change, file, import, target, target),
        ),
        None => {
            let help = "restore that file, or update its importers".to_owned();
            found(format!("{old} is gone, but is still imported"), help)
                .caused_by(Place::new(old, 1, 1, "deleted"))
        }
        Some(new) => {
            let message = format!(
                "{old} has moved to {}, but is still imported from its old place",
                after.path(new)
            );
            found(message, respelled(change, file, import, target, new)).caused_by(Place::new(
                after.path(new),
                1,
                1,
                "moved here",
            ))
        }
    }
}

fn respelled(
    change: &Change<'_>,
    file: FileId,
    import: &Import,
    old: FileId,
    new: FileId,
) -> String {
    let (importer, new) = (change.after.path(file), change.after.path(new));
    let spelling = change
        .after
        .language(file)
        .map(|language| &support(language).spelling);
    let (module, _) = import
        .specifier
        .rsplit_once("::")
        .unwrap_or((&import.specifier, ""));
    match spelling.and_then(|it| it.respell(importer, module, change.before.path(old), new)) {
        Some(specifier) if import.form != Form::Module => {
            format!("import from `{specifier}` instead")
        }
        _ => format!("point it at {new} instead"),
    }
}

/// Under `--staged`, the likeliest cause is a file that is on disk but was never added.
fn unstaged_target(change: &Change<'_>, file: FileId, specifier: &str) -> Option<String> {
    let capture = change.analysis.capture;
    if capture.comparison.mode != ComparisonMode::Staged {
        return None;
    }
    let root = capture.root.as_ref()?;
    let separator = support(change.after.language(file)?).spelling.separator;
    let parts: Vec<_> = specifier
        .split(separator)
        .filter(|part| !matches!(*part, "" | "." | ".."))
        .collect();
    // An alias or a module path stands before the parts that name folders, and Rust's items come after them.
    let spans = (0..parts.len())
        .flat_map(|first| (first + 1..=parts.len()).rev().map(move |end| first..end));
    let tails: Vec<_> = spans
        .filter(|it| it.end == parts.len() || separator == "::")
        .map(|it| parts[it].join("/"))
        .take(limits::EVIDENCE_ITEMS)
        .collect();
    let importer = change.after.path(file);
    let bases = path::ancestors(path::without_extension(importer))
        .flat_map(|above| [above.to_owned(), path::child(above, "src")]);
    let places = bases.flat_map(|base| tails.iter().map(move |tail| path::child(&base, tail)));
    let unstaged = places
        .into_iter()
        .find_map(|place| untracked_at(root, change.after.view, &place))?;
    Some(format!(
        "it is on disk but not in the index: run `git add {}`",
        quoted(&unstaged)
    ))
}
