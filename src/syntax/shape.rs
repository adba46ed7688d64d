//! Fingerprints an exported type by its members, so that a formatter cannot change a public surface.

use super::tree::Node;
use crate::base::digest::{Digest, Fingerprint};
use crate::model::facts::Members;

/// `members` gives each one's name and the words of its signature. One with no name is not counted.
pub fn shape<'a>(
    name: Node<'a>,
    members: impl Iterator<Item = (&'a str, Vec<&'a str>)>,
) -> Members {
    let mut members: Vec<_> = members
        .map(|(name, words)| (name, signature(&words)))
        .collect();
    members.sort_unstable();
    let fingerprint = Digest::of(
        members
            .iter()
            .flat_map(|(name, signature)| [name.as_bytes(), signature]),
    )
    .fingerprint();
    members.dedup_by_key(|(name, _)| *name);
    members.retain(|(name, _)| !name.is_empty());
    Members {
        line: name.line(),
        count: members.len() as u32,
        fingerprint,
    }
}

/// Leaves out separators, quotes, and the `|` that may lead a union.
fn signature(words: &[&str]) -> Fingerprint {
    let previous = [""].into_iter().chain(words.iter().copied());
    let is_leading = |previous: &str, word: &str| {
        matches!(word, "|" | "&")
            && matches!(
                previous,
                "" | "=" | ":" | "(" | "<" | "[" | "," | "?" | "=>" | "extends"
            )
    };
    let meaningful = previous
        .zip(words)
        .filter(|(previous, word)| !is_leading(previous, word))
        .map(|(_, word)| word.trim_matches(['"', '\'']));
    Digest::of(meaningful.filter(|word| !matches!(*word, "" | "," | ";"))).fingerprint()
}
