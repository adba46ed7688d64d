//! Turns reports into text. Paths and source are the user's, and stay inert in every format.

pub mod agent;
pub mod api;
pub mod brief;
pub mod conflicts;
pub mod fix;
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
use rustc_hash::FxHashSet;

use crate::base::digest::Digest;
use crate::base::error::IssueCode;
use crate::base::text::abridge;
use crate::base::text::{counted, listed};
use crate::model::code::Level;
use crate::report::{Effect, Finding, Gap, Issue, SenseReport, Status};

/// On one line: the readers of JSON are programs.
pub fn json(report: &impl serde::Serialize) -> String {
    serde_json::to_string(report).expect("reports have only string keys") + "\n"
}

/// One line that speaks of the change. It starts with `passed`, `blocked` or `not judged`.
pub fn verdict(report: &SenseReport) -> (&'static str, String) {
    if report.status == Status::Incomplete {
        return (
            "not judged",
            "opcore could not examine the whole change".into(),
        );
    }
    let levels = [
        (Level::Error, "error"),
        (Level::Warn, "warning"),
        (Level::Suppressed, "suppressed finding"),
    ];
    let counts = levels
        .map(|(level, noun)| (report.count(level), noun))
        .into_iter()
        .chain([(report.totals.new_gaps, "new gap")]);
    let found = counts
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| counted(count, noun))
        .collect::<Vec<_>>()
        .join(", ");
    let files = counted(report.changed_files, "changed source file");
    let mut detail = match (report.changed_files, found.is_empty()) {
        _ if report.views_are_equal => {
            "the two views are equal, so there was nothing to judge".into()
        }
        (0, true) => "no finding, and no source file changed".into(),
        (0, false) => format!("{found}, though no source file changed"),
        (_, true) => format!("no finding in {files}"),
        (_, false) => format!("{found} in {files}"),
    };
    if report.totals.fixable > 0 {
        detail += &format!("; `opcore fix` would repair {}", report.totals.fixable);
        // It writes only the worktree, which may have the repairs already.
        if report.comparison.mode == crate::report::ComparisonMode::Staged {
            detail += ", and `git add` would then stage that";
        }
    }
    let doubts = report
        .issues
        .iter()
        .filter(|it| it.code == IssueCode::NameInDoubt);
    let doubtful: Vec<_> = doubts.flat_map(|it| &it.paths).collect();
    if !doubtful.is_empty() {
        detail += &format!(
            "; a removed name could not be followed through {}",
            listed(&doubtful, 3)
        );
    }
    if report.findings_truncated {
        detail += "; more findings are left out";
    }
    if report.refuses_partial {
        detail += "; coverage is partial, which the settings do not allow";
    } else if report.is_advisory && report.status == Status::Findings {
        detail += "; the run is advisory";
    }
    (if report.passes() { "passed" } else { "blocked" }, detail)
}

/// What a pass leaves to the type checker.
fn unchecked(report: &SenseReport) -> Option<String> {
    let names = Vec::from_iter(
        report
            .unchecked
            .iter()
            .map(|retyped| format!("`{}`", retyped.name)),
    );
    let users = FxHashSet::from_iter(report.unchecked.iter().flat_map(|retyped| &retyped.users));
    (!names.is_empty() && report.passes()).then(|| {
        format!(
            "the change alters the types of {}, used in {}; run the type checker",
            listed(&names, 4),
            counted(users.len(), "untouched file")
        )
    })
}

pub fn removed_tests(report: &SenseReport) -> Option<String> {
    let names = Vec::from_iter(
        report
            .removed_tests
            .iter()
            .map(|test| format!("`{}`", abridge(&test.name, 60))),
    );
    let mut files = Vec::from_iter(report.removed_tests.iter().map(|test| &test.path));
    files.dedup();
    (!names.is_empty()).then(|| format!("{}, from {}", listed(&names, 3), listed(&files, 2)))
}

/// The findings in order, with those of one cause together.
pub fn grouped(findings: &[Finding]) -> Vec<Vec<&Finding>> {
    let mut groups: Vec<Vec<&Finding>> = Vec::new();
    let mut places = FxHashMap::default();
    for finding in findings {
        let place = match &finding.cause {
            Some(cause) => *places
                .entry((finding.level, finding.code, cause, &finding.message))
                .or_insert(groups.len()),
            None => groups.len(),
        };
        match groups.get_mut(place) {
            Some(group) => group.push(finding),
            None => groups.push(vec![finding]),
        }
    }
    groups
}

const PRESET_HINT: &str =
    "the recommended preset would let this change pass; `opcore init` turns it on";

/// A fingerprint for each finding that is unique in the report and ignores line numbers.
pub fn fingerprints(findings: &[Finding]) -> Vec<String> {
    let mut repeats = FxHashMap::default();
    let fingerprint = |finding: &Finding| {
        let key = [finding.code.to_string(), finding.identity.clone()];
        let repeat = repeats
            .entry(key.clone())
            .and_modify(|count| *count += 1)
            .or_insert(0usize);
        Digest::of(key.into_iter().chain([repeat.to_string()])).short_hex()
    };
    findings.iter().map(fingerprint).collect()
}

/// Whether an issue is a reason why the run fails.
fn blocks(report: &SenseReport, issue: &Issue) -> bool {
    issue.effect == Effect::Incomplete
        || (issue.effect == Effect::Partial && report.refuses_partial)
}

/// For formats that list only single problems: a failure that no finding or issue would show.
fn refused_gaps(report: &SenseReport) -> Option<(&Gap, String)> {
    if !report.refuses_partial {
        return None;
    }
    let first = report.after.resolution_gaps.first()?;
    let count = counted(report.after.resolution_gap_count, "import");
    Some((
        first,
        format!(
            "{count} could not be followed, which the settings do not allow; see `opcore graph --gaps`"
        ),
    ))
}

/// A finding with its note and help, for formats that have one field for all of it.
fn full_message(finding: &Finding) -> String {
    let note = finding
        .note
        .as_ref()
        .map(|note| format!(" ({note})"))
        .unwrap_or_default();
    format!("{}{note}. Help: {}", finding.message, finding.help)
}

fn issue_message(issue: &Issue) -> String {
    format!("{}. Next step: {}", issue.message, issue.next_step)
}
