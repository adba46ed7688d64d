//! Gives the places of findings their source lines, for the formats that people read.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::analysis::State;
use crate::base::error::Result;
use crate::base::text::{Lines, abridge};
use crate::report::{Evidence, Finding, Place};

/// No format shows more findings in full than this, more users of one cause, or more places of one finding.
const FINDINGS: usize = 50;
const USERS: usize = 500;
const PLACES: usize = 20;

pub fn add(after: &State<'_>, findings: &mut [Finding]) -> Result<()> {
    let mut texts = FxHashMap::default();
    let (users, others): (Vec<_>, Vec<_>) = findings
        .iter_mut()
        .partition(|finding| finding.cause.is_some());
    for finding in users
        .into_iter()
        .take(USERS)
        .chain(others.into_iter().take(FINDINGS))
    {
        let is_copy = matches!(finding.evidence, Evidence::Duplicate(_));
        let count = if is_copy || finding.cause.is_some() {
            1
        } else {
            PLACES
        };
        for place in finding.places.iter_mut().take(count) {
            let Some(file) = after.view.find(&place.path) else {
                continue;
            };
            let (lines, text) = match texts.entry(file) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(slot) => {
                    let text = after.view.text(file)?.unwrap_or_default();
                    slot.insert((Lines::new(&text), text))
                }
            };
            place.excerpt = excerpt(place, lines, text, is_copy);
        }
    }
    Ok(())
}

fn excerpt(place: &Place, lines: &Lines, text: &str, is_copy: bool) -> String {
    let shown: Vec<_> = (place.line..=place.last_line)
        .take(100)
        .map(|line| lines.text(text, line))
        .collect();
    let whole = abridge(&shown.join(" "), 100);
    match shown[..] {
        // The end of a long import says where it leads.
        [first, .., last] if whole.ends_with('…') && !is_copy => {
            format!("{} … {}", abridge(first, 50), abridge(last, 60))
        }
        _ => whole,
    }
}
