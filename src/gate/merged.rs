//! What only a merge breaks.

use rustc_hash::FxHashMap;

use rustc_hash::FxHashSet;

use crate::analysis::State;
use crate::base::error::Result;
use crate::base::text::listed;
use crate::capture::Merge;
use crate::change::Change;
use crate::model::code::{Level, RuleCode};
use crate::report::{Finding, Timing};
use crate::rules;
use crate::rules::level;

/// Marks the findings that the target does not have by itself, and names the other side's part in each.
pub fn mark(change: &Change<'_>, merge: &Merge, findings: &mut Vec<Finding>) -> Result<()> {
    if change.files.is_empty() {
        return Ok(());
    }
    let open = findings.iter().filter(|it| !it.only_when_merged);
    let mut codes: FxHashSet<_> = open.map(|it| it.code).collect();
    codes.extend(PROVED_BY_LOSS);
    let (alone, merged) = (&change.analysis.befores[1], change.after.view);
    // The other side's change may be far larger than the target's.
    let theirs = change.against(alone)?;
    let mut brought =
        rules::apply_some(&theirs, &mut Timing::default(), |it| codes.contains(&it)).findings;
    level::apply_levels(&theirs, &mut brought);
    add_lost_to_them(change, &brought, findings);
    let brought: FxHashMap<_, _> = brought
        .iter()
        .map(|it| ((it.code, &it.identity), it))
        .collect();
    let is_manifest = |path| {
        merged
            .find(path)
            .is_some_and(|it| merged.class(it).is_manifest)
    };
    let has_open_manifest = merge.unmerged.keys().any(|it| is_manifest(it));
    for finding in findings.iter_mut().filter(|it| !it.only_when_merged) {
        let Some(as_theirs) = brought.get(&(finding.code, &finding.identity)) else {
            continue;
        };
        // Only the other side's change can say what became of a name that it took away.
        if as_theirs.is_lost && !finding.is_lost {
            (finding.message, finding.help) = (as_theirs.message.clone(), as_theirs.help.clone());
            if as_theirs.level < finding.level && finding.level != Level::Suppressed {
                (finding.level, finding.ground) = (as_theirs.level, as_theirs.ground);
            }
        }
        let is_theirs = |path: &&str| {
            merged
                .id_of(path)
                .is_some_and(|it| merged.entry(it) != alone.view.entry(it))
        };
        let mut theirs: Vec<_> = finding
            .places
            .iter()
            .map(|it| &*it.path)
            .filter(is_theirs)
            .collect();
        theirs.sort_unstable();
        theirs.dedup();
        let mut note = format!("this appears only when merged with `{}`", merge.other);
        if !theirs.is_empty() {
            note += &format!(", which changes {}", listed(&theirs, 3));
        }
        if has_open_manifest
            && matches!(
                finding.code,
                RuleCode::UndeclaredDependency | RuleCode::BrokenImport
            )
        {
            finding.level = finding.level.max(Level::Warn);
            note += "; a manifest could not be merged, and may account for it";
        }
        finding.only_when_merged = true;
        finding.note = Some(
            finding
                .note
                .take()
                .map_or(note.clone(), |it| format!("{it}; {note}")),
        );
    }
    Ok(())
}

/// The rules that may have no finding but for a loss, which only one side of a merge can show.
const PROVED_BY_LOSS: [RuleCode; 4] = [
    RuleCode::MissingName,
    RuleCode::MissingMember,
    RuleCode::CallMismatch,
    RuleCode::StaleReference,
];

/// Adds the uses that the target wrote of what the other side took away.
fn add_lost_to_them(change: &Change<'_>, brought: &[Finding], findings: &mut Vec<Finding>) {
    let known: FxHashSet<_> = findings
        .iter()
        .map(|finding| (finding.code, finding.identity.clone()))
        .collect();
    let is_written_by_target = |finding: &Finding| {
        let file = change.after.view.find(&finding.path);
        let line = |state: &State<'_>| {
            Some(
                state
                    .view
                    .read(file?)?
                    .lines()
                    .nth(finding.line as usize - 1)?
                    .to_owned(),
            )
        };
        let earlier = file
            .and_then(|file| change.before.view.read(change.old_file(file)?))
            .unwrap_or_default();
        line(change.after).is_some_and(|line| !earlier.lines().any(|old| old == line))
    };
    let lost = brought.iter().filter(|finding| {
        finding.is_lost && !known.contains(&(finding.code, finding.identity.clone()))
    });
    findings.extend(
        lost.filter(|finding| is_written_by_target(finding))
            .cloned(),
    );
}
