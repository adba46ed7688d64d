//! SARIF 2.1.0, for code scanning.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{blocks, fingerprints, full_message, issue_message, refused_gaps};
use crate::base::named::Named;
use crate::model::code::{Level, Preset, RuleCode, RuleLevel};
use crate::report::fix::Edit;
use crate::report::{Finding, SenseReport, Status};
use crate::rules::rule;

fn uri(path: &str) -> String {
    const RESERVED: AsciiSet = NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'-')
        .remove(b'.')
        .remove(b'_')
        .remove(b'~');
    utf8_percent_encode(path, &RESERVED).to_string()
}

/// In a message, square brackets make a link and braces a placeholder.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}") })
}

fn location(path: &str, line: u32, last_line: u32) -> Value {
    let region = json!({ "startLine": line, "endLine": last_line.max(line) });
    json!({ "physicalLocation": { "artifactLocation": { "uri": uri(path) }, "region": region } })
}

fn descriptor(code: &RuleCode) -> Value {
    let guide = rule(*code);
    json!({
        "id": code,
        "shortDescription": message(&code.name().rsplit('.').next().unwrap_or("").replace('_', " ")),
        "fullDescription": message(guide.summary),
        "help": message(guide.cure),
        "defaultConfiguration": { "level": match code.default_level(Preset::Standard) {
            RuleLevel::Error => "error",
            RuleLevel::Warn => "warning",
            RuleLevel::Off => "none",
        } },
    })
}

fn result((finding, fingerprint): (&Finding, String)) -> Value {
    let related = finding
        .places
        .iter()
        .filter(|place| !place.label.is_empty())
        .enumerate()
        .map(|(id, place)| {
            let mut related = location(&place.path, place.line, place.last_line);
            (related["id"], related["message"]) = (id.into(), message(&place.label));
            related
        });
    let suppression = (finding.level == Level::Suppressed)
        .then(|| json!({ "kind": "inSource", "justification": finding.note }));
    let mut result = json!({
        "ruleId": finding.code,
        "ruleIndex": finding.code as usize,
        // GitHub ignores `suppressions`, so the level has to say that the finding is accepted.
        "level": match finding.level {
            Level::Error => "error",
            Level::Warn => "warning",
            Level::Suppressed => "note",
        },
        "message": message(&full_message(finding)),
        "locations": [location(&finding.path, finding.line, finding.places.first().map_or(1, |place| place.last_line))],
        "relatedLocations": related.collect::<Vec<_>>(),
        "partialFingerprints": { "opcore/v1": fingerprint },
        "suppressions": Vec::from_iter(suppression),
    });
    if !finding.edits.is_empty() {
        let changes = finding
            .edits
            .chunk_by(|one, next| one.path == next.path)
            .map(artifact_change);
        result["fixes"] = json!([{ "description": message("opcore fix"), "artifactChanges": changes.collect::<Vec<_>>() }]);
    }
    result
}

fn artifact_change(edits: &[Edit]) -> Value {
    let replacement = |edit: &Edit| {
        let (end_line, end_column) = edit.end();
        let region = json!({ "startLine": edit.line, "startColumn": edit.column, "endLine": end_line, "endColumn": end_column });
        json!({ "deletedRegion": region, "insertedContent": { "text": edit.new } })
    };
    json!({ "artifactLocation": { "uri": uri(&edits[0].path) }, "replacements": edits.iter().map(replacement).collect::<Vec<_>>() })
}

pub fn sense(report: &SenseReport) -> String {
    let notification = |id: String, is_error: bool, text: &str| json!({ "descriptor": { "id": id }, "level": if is_error { "error" } else { "warning" }, "message": message(text) });
    let issues = report.issues.iter().map(|issue| {
        notification(
            issue.code.to_string(),
            blocks(report, issue),
            &issue_message(issue),
        )
    });
    let gaps =
        refused_gaps(report).map(|(_, text)| notification("partial_coverage".into(), true, &text));
    let is_successful = report.status != Status::Incomplete && !report.refuses_partial;
    let driver = json!({ "name": "opcore", "version": env!("CARGO_PKG_VERSION"), "rules": RuleCode::ALL.iter().map(descriptor).collect::<Vec<_>>() });
    let run = json!({
        "tool": { "driver": driver },
        "invocations": [{ "executionSuccessful": is_successful, "toolExecutionNotifications": issues.chain(gaps).collect::<Vec<_>>() }],
        "results": report.findings.iter().zip(fingerprints(&report.findings)).map(result).collect::<Vec<_>>(),
        "columnKind": "utf16CodeUnits",
        "properties": { "status": report.status },
    });
    super::json(
        &json!({ "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run] }),
    )
}
