//! The tests that a change removes, and those that are still written and no longer run.

mod successors;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;
use rustc_hash::FxHashSet;

use super::Change;
use crate::analysis::State;
use crate::analysis::suite::{suite_of, with_ground};
use crate::languages::support;
use crate::languages::testing::{Silence, WrittenTest};
use crate::model::language::is_fixture;
use crate::model::view::FileId;

/// A line that starts a test or stops one has such a word. Without one, no file is parsed.
static SIGN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)test|skip|only|ignore|\b[xf]?(it|describe|context|suite|specify)\b|func (Example|Fuzz|Benchmark)").expect("a valid regex")
});

#[derive(Default)]
pub struct TestDiff {
    /// With their files in the before view. Those whose subject went too, or that have a successor, are left out.
    pub removed: Vec<(FileId, WrittenTest)>,
    /// With their files in the after view. Each has its `silence`.
    pub silenced: Vec<(FileId, WrittenTest)>,
}

/// The tests of one file, on each side that has it.
struct Versions {
    old: Option<FileId>,
    new: Option<FileId>,
    then: Vec<WrittenTest>,
    now: Vec<WrittenTest>,
}

impl TestDiff {
    pub fn of(change: &Change<'_>) -> Self {
        let unbuilt = unbuilt(change);
        let may_have_tests = |state: &State<'_>, file: Option<FileId>| {
            file.is_some_and(|file| {
                state.language(file).is_some_and(|language| {
                    (support(language).testing.may_have_tests)(&state.facts, file)
                }) && !is_fixture(state.path(file))
            })
        };
        let pairs = change
            .sources()
            .chain(unbuilt.iter().copied())
            .map(|file| (change.old_file(file), change.new_file(file)));
        let pairs: BTreeSet<_> = pairs
            .filter(|(old, new)| {
                may_have_tests(change.before, *old) || may_have_tests(change.after, *new)
            })
            .collect();
        if unbuilt.is_empty()
            && !pairs
                .iter()
                .any(|(old, new)| old.is_some_and(|old| Some(old) != *new || has_sign(change, old)))
        {
            return Self::default();
        }
        let files: Vec<_> = pairs
            .into_par_iter()
            .map(|(old, new)| Versions {
                old,
                new,
                then: written_in(change.before, old),
                now: written_in(change.after, new),
            })
            .collect();
        let mut diff = Self {
            removed: successors::without_one(change, &files),
            silenced: Vec::new(),
        };
        let is_moved =
            |file: &Versions| file.old.zip(file.new).is_some_and(|(old, new)| old != new);
        let collected = files
            .iter()
            .any(is_moved)
            .then(|| collected_in(change, change.after))
            .flatten();
        for (file, new) in files.iter().filter_map(|file| Some((file, file.new?))) {
            let whole = match &collected {
                _ if unbuilt.contains(&new) => Some(Silence::Unbuilt),
                Some(collected) if is_moved(file) && !collected.contains(&new) => {
                    Some(Silence::Uncollected)
                }
                _ => None,
            };
            let names = |is_silent: bool| {
                FxHashSet::from_iter(
                    file.then
                        .iter()
                        .filter(|test| test.silence.is_some() == is_silent)
                        .map(|test| &test.name),
                )
            };
            let (running, silent) = (names(false), names(true));
            let stopped = file.now.iter().filter(|test| {
                running.contains(&test.name)
                    && !silent.contains(&test.name)
                    && whole.or(test.silence).is_some()
            });
            diff.silenced.extend(stopped.map(|test| {
                (
                    new,
                    WrittenTest {
                        silence: whole.or(test.silence),
                        ..test.clone()
                    },
                )
            }));
        }
        if let Some(ran) = (!diff.removed.is_empty() || !diff.silenced.is_empty())
            .then(|| collected_in(change, change.before))
            .flatten()
        {
            diff.removed.retain(|(old, _)| ran.contains(old));
            diff.silenced
                .retain(|(new, _)| change.old_file(*new).is_some_and(|old| ran.contains(&old)));
        }
        diff
    }
}

fn has_sign(change: &Change<'_>, file: FileId) -> bool {
    let [then, now] =
        [change.before, change.after].map(|state| state.view.read(file).unwrap_or_default());
    let signed = |text: &str| {
        Vec::from_iter(
            text.lines()
                .filter(|line| SIGN.is_match(line))
                .map(String::from),
        )
    };
    signed(&then) != signed(&now)
}

fn written_in(state: &State<'_>, file: Option<FileId>) -> Vec<WrittenTest> {
    let read = |file: FileId| {
        Some((support(state.language(file)?).testing.written)(
            &state.facts,
            file,
            &state.view.read(file)?,
        ))
    };
    file.and_then(read).unwrap_or_default()
}

/// The files that some runner takes for tests. `None` when a runner's settings cannot be read.
fn collected_in(change: &Change<'_>, state: &State<'_>) -> Option<FxHashSet<FileId>> {
    Some(
        with_ground(state, change.settings, suite_of)
            .ok()?
            .tests
            .iter()
            .map(|test| test.file)
            .collect(),
    )
}

/// The files that stay, and that no build takes in any more.
fn unbuilt(change: &Change<'_>) -> BTreeSet<FileId> {
    let (before, after) = (change.before, change.after);
    let is_built = |state: &State<'_>, file: FileId| {
        state.language(file).is_some_and(|language| {
            (support(language).testing.is_built)(&state.facts, &state.resolution, file)
        })
    };
    let targets = |state: &State<'_>, file: FileId| {
        BTreeSet::from_iter(state.graph.edges_from(file).iter().map(|edge| edge.to))
    };
    let (mut pending, mut found) = (
        Vec::from_iter(change.sources().flat_map(|file| {
            (&targets(before, file) - &targets(after, file))
                .into_iter()
                .chain([file])
        })),
        BTreeSet::new(),
    );
    while let Some(file) = pending.pop() {
        if after.language(file).is_some()
            && is_built(before, file)
            && !is_built(after, file)
            && found.insert(file)
        {
            pending.extend(targets(before, file));
        }
    }
    found
}
