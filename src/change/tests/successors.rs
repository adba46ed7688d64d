//! Tells a test that is gone from one that was renamed, moved, merged, or deleted with what it tested.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Versions;
use crate::base::text::words_of;
use crate::change::Change;
use crate::languages::testing::WrittenTest;
use crate::model::language::is_auxiliary;
use crate::model::view::FileId;

/// The tests that ran and are no longer written, though their subject stays and no other test took their place.
pub(super) fn without_one(change: &Change<'_>, files: &[Versions]) -> Vec<(FileId, WrittenTest)> {
    // For each token, the new or changed tests that hold it.
    let mut holders = FxHashMap::<_, Vec<usize>>::default();
    let fresh = files.iter().flat_map(|file| {
        let earlier: FxHashSet<_> = file
            .then
            .iter()
            .map(|test| (&test.name, &test.code))
            .collect();
        file.now
            .iter()
            .filter(move |test| !earlier.contains(&(&test.name, &test.code)))
    });
    for (number, test) in fresh.enumerate() {
        tokens(test)
            .into_iter()
            .for_each(|token| holders.entry(token).or_default().push(number));
    }
    let mut gone = Vec::new();
    for (file, old) in files
        .iter()
        .filter_map(|file| Some((file, file.old?)))
        .filter(|(file, old)| !goes_with_its_module(change, file, *old))
    {
        let (kept, mut siblings) = (
            FxHashSet::from_iter(file.now.iter().map(|test| &test.name)),
            FxHashMap::<_, usize>::default(),
        );
        file.then
            .iter()
            .flat_map(tokens)
            .for_each(|token| *siblings.entry(token).or_default() += 1);
        let has_successor = |test: &WrittenTest| {
            let (all, mut shared) = (tokens(test), FxHashMap::<_, usize>::default());
            let own = Some(Vec::from_iter(
                all.iter().copied().filter(|token| siblings[token] == 1),
            ))
            .filter(|own| !own.is_empty())
            .unwrap_or_else(|| Vec::from_iter(all));
            own.iter()
                .filter_map(|token| holders.get(token))
                .flatten()
                .for_each(|number| *shared.entry(number).or_default() += 1);
            shared.values().any(|count| count * 2 >= own.len())
        };
        let has_lost_subject = |test: &WrittenTest| {
            words_of(&test.code).any(|word| {
                change
                    .lost_names()
                    .undeclared(&change.after.semantics(), word)
                    .is_some_and(|lost| !is_of_tests(change, lost.symbol.file, lost.line))
            })
        };
        let missing = file
            .then
            .iter()
            .filter(|test| test.silence.is_none() && !kept.contains(&test.name));
        gone.extend(
            missing
                .filter(|test| !has_successor(test) && !has_lost_subject(test))
                .map(|test| (old, test.clone())),
        );
    }
    gone
}

fn tokens(test: &WrittenTest) -> FxHashSet<&str> {
    words_of(&test.code).collect()
}

fn is_of_tests(change: &Change<'_>, file: FileId, line: u32) -> bool {
    change
        .before
        .facts
        .surface(file)
        .is_some_and(|surface| surface.is_for_tests(line))
}

/// A file that cannot be read has no tests to compare, and one may go together with a module that it imports.
fn goes_with_its_module(change: &Change<'_>, file: &Versions, old: FileId) -> bool {
    let is_gone = |target: FileId| {
        change.new_file(target).is_none() && !is_auxiliary(change.before.path(target))
    };
    match file.new {
        Some(new) => change
            .after
            .facts
            .module(new)
            .is_none_or(|module| module.fault.is_some() || module.flaw.is_some()),
        None => change
            .before
            .graph
            .edges_from(old)
            .iter()
            .any(|edge| is_gone(edge.to)),
    }
}
