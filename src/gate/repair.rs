//! One run of `opcore fix`, from a selection of views to written files.

use super::rehearsal::rehearse;
use super::{bounds, examine};
use crate::analysis::{Analysis, Options, Purpose};
use crate::base::error::Result;
use crate::base::files::{self, Replacement};
use crate::capture::{self, Capture, Reliance, Repository, Selection};
use crate::fix;
use crate::report::fix::Ending;
use crate::report::fix::{FixReport, FixSchema};
use crate::report::{Status, Timing};
use std::cell::OnceCell;

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Write,
    Show,
}

pub fn fix(selection: &Selection, options: &Options<'_>, action: Action) -> Result<FixReport> {
    let repository = Repository::discover(&selection.repository)?;
    // It is taken first, so that a second run reads what the first one wrote.
    let _lock = (action == Action::Write)
        .then(|| files::lock(repository.root()?))
        .transpose()?;
    let (mut report, files) = capture::stable(selection, options.cache_root.as_deref(), |it| {
        prepare(it, options)
    })?;
    if action == Action::Write {
        files::replace_all(&files)?;
        report.written = true;
    }
    Ok(report)
}

/// The report and the new bytes of each file. Nothing is written.
pub fn prepare(
    capture: &Capture,
    options: &Options<'_>,
) -> Result<((FixReport, Vec<Replacement>), Reliance)> {
    let analysis = Analysis::of(capture, options, Purpose::Gate)?;
    let change = super::whole_change(&analysis)?;
    fix::check_confirmations(&change)?;
    let found = OnceCell::new();
    let judge = || examine(&change, &options.choices, &mut Timing::default());
    let findings = || {
        Ok(&found
            .get_or_init(judge)
            .as_ref()
            .map_err(Clone::clone)?
            .findings[..])
    };
    let outcome = rehearse(&analysis, &options.choices, &findings)?;
    let mut result = outcome
        .report
        .map_or_else(|| found.into_inner().unwrap_or_else(judge), Ok)?;
    drop(change);
    let mut left = outcome.left;
    let possible_uses = left.split_off(result.findings.len());
    let is_finished = result.passes() && !left.iter().chain(&possible_uses).any(fix::is_unfinished);
    result.findings = left;
    bounds::complete(&mut result);
    let mut report = FixReport {
        schema: FixSchema::V1,
        status: result.status,
        outcome: match (is_finished, outcome.patch.is_empty()) {
            (false, _) => Ending::Unfinished,
            (true, true) => Ending::NothingToDo,
            (true, false) => Ending::Finished,
        },
        written: false,
        edits: outcome.patch.edits(),
        left: result.findings,
        truncated: result.findings_truncated,
        issues: result.issues,
        patch: Vec::new(),
    };
    report.left.extend(possible_uses);
    let mut files = Vec::new();
    // A change that could not be judged is no ground for an edit.
    if report.status == Status::Incomplete {
        report.edits.clear();
    } else {
        // A moved file is known by its text, so it is written last: a run that is cut short can then be finished.
        let mut saved: Vec<_> = outcome.patch.saved().collect();
        saved.sort_by_key(|(file, ..)| !analysis.befores[0].view.has(*file));
        for (file, old, new) in saved {
            let path = analysis.after.path(file);
            report.patch.extend(outcome.patch.diff(file));
            files.push(Replacement {
                location: capture.root.clone().unwrap_or_default().join(&**path),
                old,
                new,
            });
        }
    }
    Ok(((report, files), analysis.finish()?))
}
