//! The lines of the base's recent commits that a branch lost as it merged the base in.

use rustc_hash::FxHashSet;

use crate::base::error::{Error, IssueCode, Result};
use crate::base::path;
use crate::base::text::{abridge, counted, is_binary, lines_only_in, words_of};
use crate::capture::{History, Revision};
use crate::change::Change;
use crate::model::code::RuleCode;
use crate::model::language::is_lock_file;
use crate::model::view::FileId;
use crate::report::{Effect, Finding, Issue, Place};
use crate::rules::{Output, finding};

const COMMITS: usize = 100;
const FEWEST_LINES: usize = 8;

/// A file of the before view, with its text on both sides.
struct Edited {
    file: FileId,
    then: String,
    now: String,
}

pub fn check(change: &Change<'_>, output: &mut Output) {
    // A merge is also compared with the target alone, and that comparison has no base.
    let is_against_base = change
        .analysis
        .befores
        .first()
        .is_some_and(|base| std::ptr::eq(base, change.before));
    let Some(branch) = change
        .analysis
        .capture
        .branch
        .as_ref()
        .filter(|_| is_against_base)
    else {
        return;
    };
    if let Err(error) = branch
        .history()
        .and_then(|history| history.map_or(Ok(()), |history| search(change, &history, output)))
    {
        output.issues.push(Issue::new(error, Effect::None));
    }
}

fn edited(change: &Change<'_>, file: FileId) -> Option<Edited> {
    let (old, new) = (change.old_file(file), change.new_file(file));
    let now = new.map_or(Some(String::new()), |new| change.after.view.read(new))?;
    let then = old.map_or(Some(String::new()), |old| change.before.view.read(old))?;
    let is_written = !change.is_generated(file)
        && !is_lock_file(path::file_name(change.after.path(file)))
        && !is_binary(&then);
    (old.is_none_or(|old| old == file) && is_written).then_some(Edited { file, then, now })
}

fn search(change: &Change<'_>, history: &History, output: &mut Output) -> Result<()> {
    let files = Vec::from_iter(change.files.iter().filter_map(|file| edited(change, *file)));
    // Moved code lands in one file, while the words of any prose are somewhere in a large change.
    let written = Vec::from_iter(files.iter().map(|own| {
        FxHashSet::from_iter(
            lines_only_in(&own.now, &own.then)
                .into_iter()
                .flat_map(words_of),
        )
    }));
    let tests_of = |file: FileId| {
        change
            .tests()
            .removed
            .iter()
            .filter(move |(own, _)| *own == file)
            .map(|(_, test)| test)
    };
    let losers = files
        .iter()
        .map(|own| (own, lines_only_in(&own.then, &own.now)))
        .filter(|(own, lost)| lost.len() >= FEWEST_LINES || tests_of(own.file).next().is_some());
    let (losers, mut lost): (Vec<_>, Vec<FxHashSet<_>>) = losers
        .map(|(own, lost)| (own, lost.into_iter().collect()))
        .unzip();
    if losers.is_empty() {
        return Ok(());
    }
    let paths = Vec::from_iter(losers.iter().map(|own| &**change.before.path(own.file)));
    let ((revisions, reached), plain) = (
        history.of_base(COMMITS, &paths)?,
        history.of_plain_commits(&paths)?,
    );
    let meant: FxHashSet<_> = plain
        .iter()
        .flat_map(|own| {
            lines_only_in(&own.old, &own.new)
                .into_iter()
                .map(|line| (own.path, line))
        })
        .collect();
    for revision in &revisions {
        let (own, added) = (
            losers[revision.path],
            lines_only_in(&revision.new, &revision.old),
        );
        let dropped = Vec::from_iter(
            added
                .iter()
                .copied()
                .filter(|line| lost[revision.path].contains(line)),
        );
        // An earlier commit that added the same lines is not blamed for them again.
        dropped
            .iter()
            .for_each(|line| _ = lost[revision.path].remove(line));
        let tests = Vec::from_iter(tests_of(own.file).filter(|test| {
            revision.new.contains(&test.code) && !revision.old.contains(test.title())
        }));
        let is_much = dropped.len() >= FEWEST_LINES
            && dropped.len() * 5 >= added.len() + lines_only_in(&revision.old, &revision.new).len();
        let was_meant = dropped
            .iter()
            .filter(|line| meant.contains(&(revision.path, **line)))
            .count()
            * 2
            >= dropped.len();
        // What the file still has elsewhere says nothing of where these lines went.
        let kept: FxHashSet<_> = words_of(&revision.old).collect();
        let tokens: FxHashSet<_> = dropped
            .iter()
            .copied()
            .flat_map(words_of)
            .filter(|token| !kept.contains(token))
            .collect();
        let has_moved = tokens.is_empty()
            || written
                .iter()
                .any(|words| tokens.intersection(words).count() * 2 >= tokens.len());
        if was_meant || (tests.is_empty() && (!is_much || has_moved)) {
            continue;
        }
        let report = |code, what: String| dropped_by_merge(change, own, revision, code, what);
        output.findings.push(report(
            RuleCode::UndoneCommit,
            counted(dropped.len(), "line"),
        ));
        output.findings.extend(tests.iter().map(|test| {
            report(
                RuleCode::LostTest,
                format!("the test `{}`", abridge(&test.name, 100)),
            )
        }));
    }
    output.issues.extend(reached.map(|count| {
        let message = format!("the clone is shallow, so only the base's last {} could be searched for work that a merge dropped", counted(count, "commit"));
        Issue::new(Error::new(IssueCode::MissingHistory, message, format!("run `git fetch --deepen={COMMITS}`")), Effect::None)
    }));
    Ok(())
}

fn dropped_by_merge(
    change: &Change<'_>,
    edited: &Edited,
    revision: &Revision,
    code: RuleCode,
    what: String,
) -> Finding {
    let (place, commit) = (
        change
            .after
            .path(change.new_file(edited.file).unwrap_or(edited.file)),
        &revision.commit,
    );
    let line = edited
        .then
        .lines()
        .zip(edited.now.lines())
        .take_while(|(old, new)| old == new)
        .count()
        .clamp(1, edited.now.lines().count().max(1)) as u32;
    let message = format!(
        "a merge in this branch dropped {what} that {commit} added (\"{}\")",
        abridge(&revision.subject, 80)
    );
    let help = format!(
        "see them with `git show {commit}`, and bring them back or remove them in a commit of their own"
    );
    Finding {
        help,
        ..finding(
            code,
            Place::new(place, line, line, ""),
            message,
            format!("{place}\0{commit}\0{what}"),
        )
    }
}
