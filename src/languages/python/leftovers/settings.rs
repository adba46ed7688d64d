//! `settings.NAME`, where Django's settings lost the name.

use super::SOURCE;
use crate::languages::checker::is_among;
use crate::languages::leftovers::{Line, Losses, Reading, Sides, Stale, TextKind};
use crate::model::facts::Name;
use crate::model::view::FileId;

/// Django has a value of its own for each of these.
const WITH_DEFAULTS: &str = include_str!("django_settings.txt");

struct Settings(Vec<Name>);

pub fn read(sides: &Sides<'_, '_>) -> Option<Box<dyn Losses>> {
    let own = sides.names.all.iter().filter(|(name, lost)| {
        !lost.is_member && !name.contains(char::is_lowercase) && !is_among(WITH_DEFAULTS, name)
    });
    Some(Box::new(Settings(
        own.map(|(name, _)| name.clone()).collect(),
    )))
}

impl Losses for Settings {
    fn words(&self) -> Vec<&str> {
        self.0.iter().map(Name::as_str).collect()
    }

    fn reading(&self, _: FileId, _: &str, kind: TextKind) -> Reading {
        Reading::Index.only_if(kind == SOURCE)
    }

    fn stale_on(&self, sides: &Sides<'_, '_>, line: &Line<'_>) -> Vec<Stale> {
        let Some(symbols) = sides.after.symbols(line.file) else {
            return Vec::new();
        };
        let read = symbols
            .uses()
            .iter()
            .filter(|used| used.line == line.number)
            .filter_map(|used| {
                let whole = sides.after.foreign_name(line.file, used.expression)?;
                let name = whole
                    .strip_prefix("django.conf.settings.")
                    .filter(|name| self.0.iter().any(|own| own == name))?;
                // The string of a `hasattr` shows that the file is ready for its absence.
                let lost = sides
                    .names
                    .undeclared(sides.after, name)
                    .filter(|_| symbols.strings().all(|(_, text)| text != name))?;
                Some(Stale::of_name(name, "a setting", lost))
            });
        read.collect()
    }
}
