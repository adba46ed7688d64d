//! The examples in a file's documentation that use a name which is gone.

use crate::base::path;
use crate::base::text::has_word;
use crate::languages::leftovers::{Line, Losses, Reading, Sides, Stale, TextKind, is_distinctive};
use crate::model::facts::Name;
use crate::model::language::Language;
use crate::model::view::FileId;

/// No index holds comments, so only the files that lost a name and the roots of their crates are read.
struct Doctests {
    names: Vec<Name>,
    homes: Vec<String>,
}

pub fn read(sides: &Sides<'_, '_>) -> Option<Box<dyn Losses>> {
    let view = sides.before.names.view;
    let own = sides
        .names
        .all
        .iter()
        .filter(|(_, lost)| view.class(lost.symbol.file).language() == Some(Language::Rust));
    let (names, mut homes): (Vec<_>, Vec<_>) = own
        .map(|(name, lost)| (name.clone(), view.path(lost.symbol.file).to_string()))
        .unzip();
    homes.sort_unstable();
    homes.dedup();
    Some(Box::new(Doctests { names, homes }))
}

fn documentation(line: &str) -> Option<&str> {
    let line = line.trim_start();
    line.strip_prefix("///")
        .or_else(|| line.strip_prefix("//!"))
        .map(str::trim)
}

impl Losses for Doctests {
    fn words(&self) -> Vec<&str> {
        self.names.iter().map(Name::as_str).collect()
    }

    fn reading(&self, _: FileId, place: &str, _: TextKind) -> Reading {
        let is_root = || {
            path::file_name(place) == "lib.rs"
                && self
                    .homes
                    .iter()
                    .any(|home| path::is_within(home, path::parent(place)))
        };
        Reading::Text.only_if(
            self.homes
                .binary_search_by(|home| home.as_str().cmp(place))
                .is_ok()
                || is_root(),
        )
    }

    fn reads_comments(&self) -> bool {
        true
    }

    fn stale_on(&self, sides: &Sides<'_, '_>, line: &Line<'_>) -> Vec<Stale> {
        let above = Vec::from_iter(
            line.text[..line.start]
                .lines()
                .rev()
                .map_while(documentation),
        );
        let fences = Vec::from_iter(above.iter().filter_map(|own| own.strip_prefix("```")));
        let is_run = fences.len() % 2 == 1
            && fences[0]
                .split(',')
                .all(|word| matches!(word.trim(), "" | "rust" | "no_run" | "should_panic"));
        let Some(code) = documentation(line.content).filter(|_| is_run) else {
            return Vec::new();
        };
        let stale = |(column, name): (usize, &str)| {
            let (lost, before) = (
                sides.names.undeclared(sides.after, name)?,
                &line.content[line.content.find('/')? + 3..column],
            );
            let binds = |own: &&str| {
                [
                    "let ", "mut ", "fn ", "struct ", "enum ", "type ", "trait ", "const ",
                ]
                .iter()
                .any(|word| has_word(own, &format!("{word}{name}")))
            };
            let is_named = if lost.is_member {
                before.ends_with(['.', ':']) && (is_distinctive(name) || (sides.is_renamed)(name))
            } else {
                !before.ends_with('.')
            };
            let is_in_text = before.contains("//") || before.matches('"').count() % 2 == 1;
            (is_named && !is_in_text && !above.iter().chain([&code]).any(binds))
                .then(|| Stale::of_name(name, "something", lost).repairable_at(column))
        };
        line.words().filter_map(stale).collect()
    }
}
