//! One run of `opcore fix`, from a selection of views to written files.

use super::rehearsal::rehearse;
use super::{bounds, examine, excerpts};
use crate::analysis::{Analysis, Options, Purpose};
use crate::base::error::Result;
use crate::base::files::{self, Replacement};
use crate::base::unified;
use crate::capture::{self, Capture, Reliance, Repository, Selection};
use crate::report::fix::{FixReport, FixSchema};
use crate::report::{Status, Timing};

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
    let found = examine(
        &analysis,
        &analysis.after,
        &options.choices,
        &mut Timing::default(),
    )?;
    let outcome = rehearse(&analysis, &options.choices, &found.findings, true)?;
    let mut result = outcome.report.unwrap_or(found);
    if outcome.patch.is_empty() {
        excerpts::add(&analysis.after, &mut result.findings)?;
    }
    bounds::complete(&mut result);
    let mut report = FixReport {
        schema: FixSchema::V1,
        status: result.status,
        written: false,
        edits: outcome.patch.edits(),
        passes: result.passes(),
        left: result.findings,
        truncated: result.findings_truncated,
        issues: result.issues,
        patch: Vec::new(),
    };
    report.left.extend(outcome.possible_uses);
    let mut files = Vec::new();
    // A change that could not be judged is no ground for an edit.
    if report.status == Status::Incomplete {
        report.edits.clear();
    } else {
        // A moved file is known by its text, so it is written last: a run that is cut short can then be finished.
        let mut saved: Vec<_> = outcome.patch.saved().collect();
        saved.sort_by_key(|(path, ..)| analysis.befores[0].view.find(path).is_none());
        for (path, old, new) in saved {
            report.patch.extend(unified::diff(path, &old, &new));
            files.push(Replacement {
                location: capture.root.clone().unwrap_or_default().join(&**path),
                old,
                new,
            });
        }
    }
    Ok(((report, files), analysis.finish()?))
}
