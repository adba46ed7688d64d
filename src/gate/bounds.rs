//! Fits a report into its size limit, giving up what no verdict rests on first.

use crate::base::error::{Error, IssueCode};
use crate::base::limits::REPORT_BYTES;
use crate::model::code::Level;
use crate::report::{Effect, Issue, SenseReport, Status};

/// Room for the timings and for the issue that says that findings were cut.
const RESERVE: usize = 4096;

fn fits(report: &SenseReport) -> bool {
    serde_json::to_vec(report).is_ok_and(|json| json.len() + RESERVE <= REPORT_BYTES)
}

/// Lists each finding's evidence, then cuts the report until it fits.
pub fn complete(report: &mut SenseReport) {
    report.list_evidence();
    if fits(report) {
        return;
    }
    for impact in &mut report.observations.impact {
        impact.sample_truncated |= !std::mem::take(&mut impact.sample).is_empty();
    }
    for most in [10_000, 1000, 100] {
        if fits(report) {
            return;
        }
        let seen = &mut report.observations;
        let lengths = [
            seen.dependency_deltas.len(),
            seen.impact.len(),
            seen.interfaces.len(),
            seen.important_nodes.len(),
            seen.unmodeled_changes.len(),
        ];
        seen.truncated |= lengths.into_iter().any(|length| length > most);
        seen.dependency_deltas.truncate(most);
        seen.impact.truncate(most);
        seen.high_impact_changes.truncate(most);
        seen.interfaces.truncate(most);
        seen.important_nodes.truncate(most);
        seen.unmodeled_changes.truncate(most);
        seen.truncated |= report.introduced_gaps.len() > most || report.mended.len() > most;
        report.introduced_gaps.truncate(most);
        report.mended.truncate(most);
    }
    if fits(report) {
        return;
    }

    let found = report.findings.len();
    report
        .findings
        .sort_by_key(|finding| finding.level != Level::Error);
    while !fits(report) {
        report.findings.truncate(report.findings.len() * 3 / 4);
        let most = report.findings.len().max(1);
        report.issues.truncate(most.max(100));
        for issue in report.issues.iter_mut() {
            issue.paths.truncate(most);
        }
        report.list_evidence();
        if report.findings.is_empty() {
            break;
        }
    }
    let message = format!(
        "the report is over the limit of {REPORT_BYTES} bytes; {} of {found} findings are listed",
        report.findings.len()
    );
    let error = Error::new(
        IssueCode::OutputLimit,
        message,
        "split the change, turn a rule off, or add generated code to targets.exclude",
    );
    report.issues.push(
        Issue::new(error.with_limit(REPORT_BYTES), Effect::Incomplete)
            .in_stage("rendering", report.findings.len()),
    );
    (report.findings_truncated, report.status) = (true, Status::Incomplete);
}
