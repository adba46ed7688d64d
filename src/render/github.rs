//! GitHub Actions workflow commands, which become annotations on a pull request.

use super::{blocks, full_message, issue_message, refused_gaps, verdict};
use crate::base::text::inert;
use crate::model::code::Level;
use crate::report::SenseReport;

fn data(text: &str) -> String {
    inert(
        &text
            .replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A"),
    )
    .into_owned()
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

fn command(level: &str, place: Option<(&str, u32)>, title: &str, message: &str) -> String {
    let place = place
        .map(|(file, line)| format!("file={},line={line},", property(file)))
        .unwrap_or_default();
    format!(
        "::{level} {place}title={}::{}\n",
        property(title),
        data(message)
    )
}

pub fn sense(report: &SenseReport) -> String {
    let mut output = String::new();
    for finding in &report.findings {
        let level = match finding.level {
            Level::Error => "error",
            Level::Warn => "warning",
            Level::Suppressed => "notice",
        };
        let places = finding
            .places
            .iter()
            .filter(|place| !place.label.is_empty())
            .take(12);
        let places: String = places
            .map(|place| format!("\n{}:{} {}", place.path, place.line, place.label))
            .collect();
        output += &command(
            level,
            Some((&finding.path, finding.line)),
            &finding.code.to_string(),
            &(full_message(finding) + &places),
        );
    }
    for issue in &report.issues {
        let level = if blocks(report, issue) {
            "error"
        } else if issue.is_old {
            "notice"
        } else {
            "warning"
        };
        output += &command(
            level,
            issue.paths.first().map(|path| (&**path, 1)),
            &issue.code.to_string(),
            &issue_message(issue),
        );
    }
    if let Some((gap, message)) = refused_gaps(report) {
        output += &command(
            "error",
            Some((&gap.path, gap.line)),
            "partial_coverage",
            &message,
        );
    }
    let (word, detail) = verdict(report);
    output + &format!("opcore: {word}: {detail}\n")
}
