//! The expressions of templates that use a name which nothing declares any more.

use crate::languages::leftovers::{Line, Losses, Reading, Sides, Stale, TextKind, is_distinctive};
use crate::model::facts::Name;
use crate::model::view::FileId;

struct Names(Vec<Name>);

pub fn read(sides: &Sides<'_, '_>) -> Option<Box<dyn Losses>> {
    Some(Box::new(Names(sides.names.all.keys().cloned().collect())))
}

/// The start of the expression that a text ends in, unless that end is in a string.
fn open_expression(text: &str) -> Option<&str> {
    let start = ["{{", "{%", "<%"]
        .iter()
        .filter_map(|mark| text.rfind(mark))
        .max()?;
    let code = &text[start + 2..];
    let is_closed = ["}}", "%}", "%>"].iter().any(|mark| code.contains(mark));
    (!is_closed
        && ['"', '\'']
            .iter()
            .all(|quote| code.matches(*quote).count().is_multiple_of(2)))
    .then_some(code)
}

impl Losses for Names {
    fn words(&self) -> Vec<&str> {
        self.0.iter().map(Name::as_str).collect()
    }

    fn reading(&self, _: FileId, _: &str, kind: TextKind) -> Reading {
        Reading::Text.only_if(kind == TextKind::Template)
    }

    fn stale_on(&self, sides: &Sides<'_, '_>, line: &Line<'_>) -> Vec<Stale> {
        let stale = |(column, name): (usize, &str)| {
            let (lost, code) = (
                sides.names.all.get(name)?,
                open_expression(line.before(column))?,
            );
            // A function is a filter or a tag. Any other bare name is a variable, which the view or the template makes.
            let is_placed = code.ends_with('.')
                || (!lost.is_member
                    && (code.trim_end().ends_with('|')
                        || (code.trim().is_empty()
                            && line.before(column).trim_end().ends_with("{%"))));
            let lost = (is_placed && (is_distinctive(name) || (sides.is_renamed)(name)))
                .then(|| sides.names.unspelled(sides.after, name))??;
            Some(Stale::of_name(name, "something", lost))
        };
        line.words().filter_map(stale).collect()
    }
}
