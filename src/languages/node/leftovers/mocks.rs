//! The keys of a mock's factory that stand for an export which the module lost.

use std::sync::LazyLock;

use regex::Regex;

use crate::languages::leftovers::{Line, Losses, Reading, Sides, Stale, TextKind};
use crate::model::facts::Name;
use crate::model::language::{Language, is_auxiliary};
use crate::model::view::FileId;
use crate::resolve::Outcome;
use crate::semantic::Lookup;

/// From the call to the brace of the object that its factory gives.
static FACTORY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?s)\.(?:mock|doMock|unstable_mockModule|module)\(\s*(?:import\()?["'](?<specifier>[^"']+)["']\)?\s*,(?<factory>.*)(?:=>\s*\(|\breturn)\s*\{$"#).expect("a valid regex")
});

struct Exports(Vec<Name>);

pub fn read(sides: &Sides<'_, '_>) -> Option<Box<dyn Losses>> {
    let own = sides.names.all.iter().filter(|(_, lost)| {
        !lost.is_member
            && sides.before.names.view.class(lost.symbol.file).language() == Some(Language::Node)
    });
    Some(Box::new(Exports(
        own.map(|(name, _)| name.clone()).collect(),
    )))
}

/// The specifier of the mock whose object has a key at a column.
fn mocked_at<'l>(line: &Line<'l>, column: usize) -> Option<&'l str> {
    let openings = Vec::from_iter(line.openings(column).take(3));
    // Between the object and the call there is one bracket: around the object, or of the factory's body.
    let [object, _, call] = openings[..] else {
        return None;
    };
    Some(
        FACTORY
            .captures(&object[call.rfind('.')?..])?
            .name("specifier")?
            .as_str(),
    )
}

impl Losses for Exports {
    fn words(&self) -> Vec<&str> {
        self.0.iter().map(Name::as_str).collect()
    }

    fn reading(&self, _: FileId, path: &str, kind: TextKind) -> Reading {
        Reading::Index.only_if(kind == TextKind::Source(Language::Node) && is_auxiliary(path))
    }

    fn stale_on(&self, sides: &Sides<'_, '_>, line: &Line<'_>) -> Vec<Stale> {
        let stale = |(column, name): (usize, &str)| {
            let lost = sides
                .names
                .all
                .get(name)
                .filter(|_| line.before(column).trim_end().ends_with(['{', ',']))?;
            let specifier = mocked_at(line, column)?;
            let (index, _) = (0..)
                .zip(sides.after.names.facts.imports(line.file))
                .find(|(_, import)| import.specifier == specifier)?;
            let Outcome::Implicit(module) = sides
                .resolution
                .references_of(line.file, index)
                .first()?
                .outcome
            else {
                return None;
            };
            let is_lost = matches!(
                (
                    sides.before.names.lookup(module.into(), name),
                    sides.after.names.lookup(module.into(), name)
                ),
                (Lookup::Found(_), Lookup::Absent)
            );
            let stale = is_lost.then(|| {
                Stale::new(
                    name,
                    format!("an export that \"{specifier}\" no longer has"),
                    (lost.symbol.file, lost.line),
                )
            })?;
            // A key with no value is a variable too.
            Some(
                if line.content[column + name.len()..]
                    .trim_start()
                    .starts_with([':', '('])
                {
                    stale.repairable_at(column)
                } else {
                    stale
                },
            )
        };
        line.words().filter_map(stale).collect()
    }
}
