//! A file that has a syntax error which it did not have.

use super::{Check, Needs, Output, Rule, finding};
use crate::change::Change;
use crate::model::code::{Level, RuleCode};
use crate::model::facts::{FlawKind, Module};
use crate::model::language::is_auxiliary;
use crate::model::language::is_fixture;
use crate::model::view::FileId;
use crate::report::{Finding, Place};
use crate::resolve::Problem;

pub static RULE: Rule = Rule {
    summary: "A file has conflict markers, unbalanced brackets, indentation that Python refuses or an `await` outside an async function, or a manifest is malformed. Any other new syntax error is a warning, since opcore's grammar may lag behind the compiler's.",
    example: "export const total = (1;",
    cure: "mend the syntax, unless your compiler accepts it",
    setting: None,
    check: &Check {
        needs: Needs::Names,
        run: check,
    },
};

fn check(change: &Change<'_>, output: &mut Output) {
    let sources = change.sources().filter(|it| change.is_written(*it));
    output
        .findings
        .extend(sources.filter_map(|it| introduced(change, it)));
    let manifests = change.after.resolution.problems.iter();
    output
        .findings
        .extend(manifests.filter_map(|problem| malformed(change, problem)));
}

/// A manifest that its toolchain could read before the change, or that is new.
fn malformed(change: &Change<'_>, problem: &Problem) -> Option<Finding> {
    let (path, old) = (
        change.after.path(problem.file),
        change.old_file(problem.file),
    );
    let was_malformed = change
        .before
        .resolution
        .problems
        .iter()
        .any(|earlier| Some(earlier.file) == old);
    let is_unmerged = change
        .analysis
        .capture
        .merge
        .as_ref()
        .is_some_and(|merge| merge.unmerged.contains_key(path));
    if was_malformed || is_unmerged || !change.is_written(problem.file) || is_fixture(path) {
        return None;
    }
    let (line, message) = (
        problem.fault.line,
        format!("this manifest is malformed: {}", problem.fault.reason),
    );
    let found = finding(
        RuleCode::SyntaxError,
        Place::new(path, line, line, ""),
        message,
        path.to_string(),
    );
    let found = Finding {
        help: "mend it, since its toolchain stops here too".into(),
        ..found
    };
    let has_placeholders = || {
        change
            .after
            .view
            .read(problem.file)
            .is_some_and(|text| ["{{", "{%", "<%"].iter().any(|sign| text.contains(sign)))
    };
    Some(match old {
        None if is_auxiliary(path) || has_placeholders() => {
            found.lowered("it is new, and may be a template or a test's input")
        }
        _ => found,
    })
}

fn introduced(change: &Change<'_>, file: FileId) -> Option<Finding> {
    let (new, path) = (change.after.facts.module(file)?, change.after.path(file));
    let unwritten = Module::default();
    let old = change
        .old_file(file)
        .and_then(|it| change.before.facts.module(it));
    let old = old.unwrap_or(&unwritten);
    let found = |line, message: &str| {
        let place = Place::new(path, line, line, "");
        finding(
            RuleCode::SyntaxError,
            place,
            message.into(),
            path.to_string(),
        )
    };
    let flaw = new.flaw.filter(|it| {
        let is_marker = it.kind == FlawKind::ConflictMarker;
        let is_new = old.flaw.is_none_or(|old| is_marker && old.kind != it.kind);
        // What no toolchain reads may be a template, or broken on purpose.
        is_new && (is_marker || change.after.is_checked(file))
    });
    if let Some(flaw) = flaw {
        let (message, help) = match flaw.kind {
            FlawKind::ConflictMarker => (
                "a conflict marker is left here",
                "finish the merge, and delete its markers",
            ),
            FlawKind::OpenBracket => (
                "a bracket on this line is never closed",
                "close it, or restore what was cut off",
            ),
            FlawKind::StrayBracket => (
                "a bracket on this line closes nothing",
                "delete it, or restore the one that it closed",
            ),
            FlawKind::StrayAwait => (
                "this waits inside a function that is not async",
                "make the function async, or do not wait here",
            ),
            FlawKind::Indentation => (
                "the indentation here is not valid",
                "indent a block after each `:`, and align the lines of each block",
            ),
        };
        return Some(Finding {
            help: help.into(),
            ..found(flaw.line, message)
        });
    }
    let (new, old) = (&new.syntax_errors, &old.syntax_errors);
    let line = new.iter().find(|line| !old.contains(line))?;
    (new.len() > old.len() && !is_fixture(path)).then(|| Finding {
        level: Level::Warn,
        ..found(*line, "this could not be parsed")
    })
}
