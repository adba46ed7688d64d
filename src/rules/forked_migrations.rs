//! Two latest migrations, where there was one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use super::{Check, Needs, Output, Rule, finding};
use crate::base::named::Named;
use crate::base::path;
use crate::base::text::listed;
use crate::change::Change;
use crate::languages::support;
use crate::model::code::RuleCode;
use crate::model::language::{Language, holds_migrations, is_test_data};
use crate::model::view::{FileId, View};
use crate::report::{Finding, Place};

pub static RULE: Rule = Rule {
    summary: "A folder of migrations has two latest ones where it had one: two leaves of a Django app, two Alembic heads, or one number taken twice.",
    example: "main adds migrations/0002_mass.py, and the branch adds migrations/0002_colour.py",
    cure: "give the newer migration the next number and put it after the other one, or add one that joins them",
    setting: None,
    check: &Check {
        needs: Needs::Names,
        run: check,
    },
};

/// The two directions of a migration, and its forms for several databases, share what stands before the first dot.
static NUMBERED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^V?(?<number>\d+(?:[._-]\d+)*)[_-]+(?<title>[^.]+?)(?:[_-](?:up|down|rollback|test))?(?:\.|$)").expect("a valid regex")
});

fn check(change: &Change<'_>, output: &mut Output) {
    let (before, after) = (change.before.view, change.after.view);
    let places = change
        .files
        .iter()
        .map(|file| after.path(*file))
        .filter(|place| holds_migrations(path::parent(place)) && !is_test_data(place));
    // A migration may be a folder of its own.
    let folders: BTreeSet<_> = places
        .flat_map(|place| path::ancestors(path::parent(place)).take(2))
        .filter(|folder| holds_migrations(folder))
        .collect();
    for folder in folders {
        let latest = |view: &View| {
            Language::ALL
                .iter()
                .find_map(|language| (support(*language).latest_migrations)(view, folder))
        };
        let forks = match latest(after) {
            Some(now) if now.len() > 1 && latest(before).is_some_and(|then| then.len() == 1) => {
                vec![(now, "are both the latest")]
            }
            Some(_) => Vec::new(),
            None => {
                let then = by_number(before, folder);
                let were_unique = !then.is_empty() && then.values().all(|titles| titles.len() == 1);
                by_number(after, folder)
                    .into_values()
                    .filter(|titles| were_unique && titles.len() > 1)
                    .map(|titles| (titles.into_values().collect(), "have one number"))
                    .collect()
            }
        };
        output.findings.extend(
            forks
                .into_iter()
                .map(|(files, fault)| fork(change, folder, &files, fault)),
        );
    }
}

/// For each number of a folder, the titles that have it, each with a file.
fn by_number<'v>(view: &'v View, folder: &str) -> BTreeMap<&'v str, BTreeMap<&'v str, FileId>> {
    let mut numbers = BTreeMap::<_, BTreeMap<_, _>>::new();
    for file in view.within(folder) {
        let entry = path::below(view.path(file), folder)
            .and_then(|inner| inner.split('/').next())
            .filter(|entry| !matches!(path::extension(entry), "md" | "txt" | "json"));
        if let Some((number, title)) = entry
            .and_then(|entry| NUMBERED.captures(entry))
            .and_then(|found| found.name("number").zip(found.name("title")))
        {
            numbers
                .entry(number.as_str().trim_start_matches('0'))
                .or_default()
                .entry(title.as_str())
                .or_insert(file);
        }
    }
    numbers
}

fn fork(change: &Change<'_>, folder: &str, files: &[FileId], fault: &str) -> Finding {
    let newest = files
        .iter()
        .copied()
        .max_by_key(|file| change.is_edited(*file))
        .unwrap_or(files[0]);
    let names = Vec::from_iter(
        files
            .iter()
            .filter_map(|file| path::below(change.after.path(*file), folder)),
    );
    let message = format!("the migrations {} {fault}", listed(&names, 4));
    let mut found = finding(
        RuleCode::ForkedMigrations,
        Place::new(change.after.path(newest), 1, 1, ""),
        message,
        format!("{folder}\0{}", names.join("\0")),
    );
    found.places.extend(
        files
            .iter()
            .filter(|file| **file != newest)
            .map(|file| Place::new(change.after.path(*file), 1, 1, "the other one")),
    );
    found
}
