//! GitLab's Code Quality report.

use serde_json::{Value, json};

use super::{blocks, fingerprints, full_message, issue_message, refused_gaps};
use crate::base::digest::Digest;
use crate::model::code::Level;
use crate::report::SenseReport;

fn item(
    check: &str,
    description: &str,
    fingerprint: String,
    severity: &str,
    (path, line): (&str, u32),
) -> Value {
    let location = json!({ "path": path, "lines": { "begin": line } });
    json!({ "description": description, "check_name": check, "fingerprint": fingerprint, "severity": severity, "location": location })
}

pub fn sense(report: &SenseReport) -> String {
    let mut items = Vec::new();
    for (finding, fingerprint) in report.findings.iter().zip(fingerprints(&report.findings)) {
        let severity = match finding.level {
            Level::Error => "major",
            Level::Warn => "minor",
            Level::Suppressed => "info",
        };
        items.push(item(
            &finding.code.to_string(),
            &full_message(finding),
            fingerprint,
            severity,
            (&finding.path, finding.line),
        ));
    }
    for (index, issue) in report
        .issues
        .iter()
        .enumerate()
        .filter(|(_, issue)| !issue.is_old || blocks(report, issue))
    {
        let (code, path) = (
            issue.code.to_string(),
            issue.paths.first().map_or(".", |path| path),
        );
        let repeat = report.issues[..index]
            .iter()
            .filter(|earlier| earlier.code == issue.code)
            .count();
        let fingerprint = Digest::of([&code, path, &repeat.to_string()]).short_hex();
        items.push(item(
            &code,
            &issue_message(issue),
            fingerprint,
            if blocks(report, issue) {
                "blocker"
            } else {
                "info"
            },
            (path, 1),
        ));
    }
    if let Some((gap, message)) = refused_gaps(report) {
        items.push(item(
            "partial_coverage",
            &message,
            Digest::of(["partial_coverage"]).short_hex(),
            "blocker",
            (&gap.path, gap.line),
        ));
    }
    super::json(&items)
}
