//! Holds what the author says was renamed to what the change did.

use crate::base::error::IssueCode;
use crate::base::error::{Error, Result};
use crate::base::path;
use crate::change::Change;
use crate::change::definitions::Certainty;

/// Reads `OLD=NEW`.
pub fn parse_rename(text: &str) -> Result<(String, String), String> {
    let halves = text
        .split_once('=')
        .filter(|(old, new)| !old.is_empty() && !new.is_empty() && old != new);
    halves
        .map(|(old, new)| (old.into(), new.into()))
        .ok_or_else(|| "write the old name and the new one, as in `rate=levy`".into())
}

/// A confirmation that fits nothing is most likely mistyped, and must not pass for a repair.
pub fn check_confirmations(change: &Change<'_>) -> Result<()> {
    let last_name = |written: &str| {
        written
            .rsplit(['#', '.', ':'])
            .next()
            .unwrap_or(written)
            .to_owned()
    };
    for (old, new) in &change.settings.renames {
        let (succession, (from, to)) = (change.succession(), (last_name(old), last_name(new)));
        let is_renamed = succession
            .renames_of(&from)
            .iter()
            .any(|rename| rename.new == to && rename.certainty == Certainty::Sure);
        let has_moved = from == to
            && succession
                .moves
                .get(from.as_str())
                .is_some_and(|moves| moves.iter().any(|moved| moved.certainty == Certainty::Sure));
        let went_there = |file| {
            let inner = path::below(change.before.path(file), old.trim_end_matches('/'));
            inner.is_some()
                && change.new_file(file).is_some_and(|moved| {
                    path::below(change.after.path(moved), new.trim_end_matches('/')) == inner
                })
        };
        if !(is_renamed || has_moved || change.files.iter().copied().any(went_there)) {
            let message =
                format!("the change does not remove `{old}` and add `{new}` in its place");
            return Err(Error::new(
                IssueCode::BadArgument,
                message,
                "rename the definition or move the file first; if that is committed, give --base",
            ));
        }
    }
    Ok(())
}
