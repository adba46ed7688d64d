//! How a finding speaks of what took a lost name's place.

use crate::base::text::quoted;
use crate::change::Change;
use crate::change::definitions::{Certainty, Rename};
use crate::report::Place;

pub fn help(rename: &Rename) -> String {
    let Rename { old, new, .. } = rename;
    match rename.certainty {
        Certainty::Sure => format!("write `{new}` in place of `{old}`"),
        Certainty::Likely => format!(
            "`{new}` may have taken its place, but is not the same; {}",
            confirmation(old, new)
        ),
    }
}

pub fn confirmation(old: &str, new: &str) -> String {
    format!(
        "if it means the same, run `opcore fix --rename {}`",
        quoted(&format!("{old}={new}"))
    )
}

pub fn place(change: &Change<'_>, rename: &Rename) -> Place {
    Place::new(
        change.after.path(rename.subject.symbol().file),
        rename.line,
        rename.line,
        "renamed here",
    )
}
