//! Turns reports into text. Paths and source are the user's, and stay inert in every format.

pub mod github;
pub mod gitlab;
pub mod graph;
pub mod markdown;
mod page;
pub mod query;
pub mod sarif;
pub mod text;

pub use page::Page;
use rustc_hash::FxHashMap;

use crate::base::digest::Digest;
use crate::base::text::counted;
use crate::model::code::Level;
use crate::report::{Effect, Finding, Issue, SenseReport, Status};

/// On one line: the readers of JSON are programs.
pub fn json(report: &impl serde::Serialize) -> String {
    serde_json::to_string(report).expect("reports have only string keys") + "\n"
}

/// What the status means for this run, in a few words.
fn verdict(report: &SenseReport) -> String {
    let counts = [(Level::Error, "error"), (Level::Warn, "warning"), (Level::Suppressed, "suppressed finding")];
    let found = counts
        .into_iter()
        .filter(|(level, _)| report.count(*level) > 0)
        .map(|(level, noun)| counted(report.count(level), noun));
    let found = found.collect::<Vec<_>>().join(", ");
    let files = counted(report.changed_files, "changed source file");
    let outcome = match report.status {
        Status::Incomplete => return "the change could not be judged".into(),
        _ if report.views_are_equal => return "the two views are equal, so there was nothing to judge".into(),
        _ if report.changed_files == 0 && found.is_empty() => "nothing introduced; no source file changed".into(),
        _ if report.changed_files == 0 => format!("{found}, though no source file changed"),
        _ if found.is_empty() => format!("nothing introduced by {files}"),
        _ => format!("{found} in {files}"),
    };
    if report.refuses_partial {
        format!("{outcome}; coverage is partial, which the settings do not allow")
    } else {
        outcome
    }
}

/// A fingerprint for each finding that is unique in the report and ignores line numbers.
fn fingerprints(findings: &[Finding]) -> Vec<String> {
    let mut repeats = FxHashMap::default();
    let fingerprint = |finding: &Finding| {
        let key = [finding.code.to_string(), finding.identity.clone()];
        let repeat = repeats.entry(key.clone()).and_modify(|count| *count += 1).or_insert(0usize);
        Digest::of(key.into_iter().chain([repeat.to_string()])).short_hex()
    };
    findings.iter().map(fingerprint).collect()
}

/// Whether an issue is a reason why the run fails.
fn blocks(report: &SenseReport, issue: &Issue) -> bool {
    issue.effect == Effect::Incomplete || (issue.effect == Effect::Partial && report.refuses_partial)
}

/// For formats that list only single problems: a failure that no finding or issue would show.
fn refused_gaps(report: &SenseReport) -> Option<(&crate::report::Gap, String)> {
    let first = report.after.resolution_gaps.first().filter(|_| report.refuses_partial)?;
    let count = counted(report.after.resolution_gap_count, "import");
    Some((first, format!("{count} could not be followed, which the settings do not allow; see `opcore graph --gaps`")))
}

/// A finding with its note and help, for formats that have one field for all of it.
fn full_message(finding: &Finding) -> String {
    let note = finding.note.as_ref().map(|note| format!(" ({note})")).unwrap_or_default();
    format!("{}{note}. Help: {}", finding.message, finding.help)
}

fn issue_message(issue: &Issue) -> String {
    format!("{}. Next step: {}", issue.message, issue.next_step)
}
