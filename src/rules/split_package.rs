//! Files that must be of one package, and name two. It is a case of `duplicate_name`.

use std::collections::BTreeSet;

use super::{Output, finding};
use crate::base::path;
use crate::change::Change;
use crate::languages::support;
use crate::model::code::RuleCode;
use crate::report::{Finding, Place};

pub fn check(change: &Change<'_>, output: &mut Output) {
    let (before, after) = (change.before.semantics(), change.after.semantics());
    let mut reported = BTreeSet::new();
    for file in change.touched().iter().copied() {
        let (Some(language), place) = (change.after.language(file), change.after.path(file)) else {
            continue;
        };
        let (checker, folder) = (support(language).checker, path::parent(place));
        let Some(split) = checker.other_package(&after, file) else {
            continue;
        };
        let was_split = change
            .before
            .view
            .children(folder)
            .any(|old| checker.other_package(&before, old).is_some());
        if was_split || !reported.insert(folder) {
            continue;
        }
        let message = format!(
            "this file is in the package `{}`, but {} beside it is in `{}`",
            split.own,
            path::file_name(change.after.path(split.file)),
            split.other
        );
        let found = finding(
            RuleCode::DuplicateName,
            Place::new(place, split.own_line, split.own_line, ""),
            message,
            format!("{folder}\0package"),
        );
        let cause = Place::new(
            change.after.path(split.file),
            split.other_line,
            split.other_line,
            "the other package",
        );
        output.findings.push(Finding { help: "give the files of a folder one package name, or move this one to a folder of its own".into(), ..found }.caused_by(cause));
    }
}
