//! Findings for a coding agent's hook: few words, and one entry for each problem.

use super::grouped;
use crate::base::text::{abridge, inert, listed};
use crate::model::code::Level;
use crate::report::Finding;

const PLACES: usize = 8;
const LONGEST_SENTENCE: usize = 300;
/// Room for the last line, which counts what did not fit.
const RESERVE: usize = 100;

fn entry(group: &[&Finding], most: usize) -> String {
    let first = group[0];
    let label = match first.level {
        Level::Error => "error",
        Level::Warn => "warning",
        Level::Suppressed => "suppressed",
    };
    let mut places: Vec<_> = group
        .iter()
        .map(|finding| format!("{}:{}", finding.path, finding.line))
        .collect();
    if first.cause.is_none() {
        places.extend(
            first
                .places
                .iter()
                .map(|place| format!("{}:{}", place.path, place.line)),
        );
        places.dedup();
    }
    let (message, help) = (
        abridge(&first.message, LONGEST_SENTENCE),
        abridge(&first.help, LONGEST_SENTENCE),
    );
    let places = abridge(&listed(&places, most), most * 100);
    let offer = if group.iter().all(|it| it.fixable) {
        "; `opcore fix` does that"
    } else {
        ""
    };
    format!(
        "{label}[{}]: {}\n  at {}\n  help: {}{offer}\n",
        first.code,
        inert(&message),
        inert(&places),
        inert(&help)
    )
}

/// As many problems as fit in `room` bytes, and the findings that they stand for.
pub fn findings(findings: &[Finding], room: usize) -> (String, Vec<&Finding>) {
    let (mut text, mut told) = (String::new(), Vec::new());
    let groups = grouped(findings);
    let most = (room / 100 / groups.len().max(1))
        .clamp(PLACES, 50)
        .min(room / 200);
    for (index, group) in groups.iter().enumerate() {
        let entry = entry(group, most);
        if text.len() + entry.len() + RESERVE > room {
            text += &format!(
                "… and {} more problems; `opcore sense --brief` lists them\n",
                groups.len() - index
            );
            break;
        }
        text += &entry;
        told.extend(group);
    }
    (text, told)
}
