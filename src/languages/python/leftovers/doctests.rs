//! The examples in docstrings that use a name which is gone.

use super::SOURCE;
use crate::base::text::has_word;
use crate::languages::leftovers::{Line, Losses, Reading, Sides, Stale, TextKind, is_distinctive};
use crate::model::facts::Name;
use crate::model::language::Language;
use crate::model::view::FileId;

struct Doctests(Vec<Name>);

pub fn read(sides: &Sides<'_, '_>) -> Option<Box<dyn Losses>> {
    let own = sides.names.all.iter().filter(|(_, lost)| {
        sides.before.names.view.class(lost.symbol.file).language() == Some(Language::Python)
    });
    Some(Box::new(Doctests(
        own.map(|(name, _)| name.clone()).collect(),
    )))
}

fn example(line: &str) -> Option<&str> {
    let line = line.trim_start();
    line.strip_prefix(">>> ")
        .or_else(|| line.strip_prefix("... "))
}

impl Losses for Doctests {
    fn words(&self) -> Vec<&str> {
        self.0.iter().map(Name::as_str).collect()
    }

    fn reading(&self, _: FileId, _: &str, kind: TextKind) -> Reading {
        Reading::Index.only_if(kind == SOURCE)
    }

    fn stale_on(&self, sides: &Sides<'_, '_>, line: &Line<'_>) -> Vec<Stale> {
        if example(line.content).is_none() || !line.before(line.content.len()).contains(">>> ") {
            return Vec::new();
        }
        let stale = |(column, name): (usize, &str)| {
            let (lost, before) = (
                sides.names.undeclared(sides.after, name)?,
                &line.content[..column],
            );
            let is_in_text = before.contains('#')
                || ['"', '\'']
                    .iter()
                    .any(|quote| before.matches(*quote).count() % 2 == 1);
            let binds = |code: &str| {
                let targets = code
                    .split_once(" = ")
                    .or_else(|| code.split_once(" in "))
                    .map_or("", |(targets, _)| targets);
                (!targets.contains('(') && has_word(targets, name))
                    || ["def ", "class ", "as ", "lambda "]
                        .iter()
                        .any(|word| has_word(code, &format!("{word}{name}")))
            };
            let is_keyword = line.content[column + name.len()..].starts_with('=');
            let is_at_home = lost.symbol.file == line.file;
            let is_it = if before.ends_with('.') {
                is_distinctive(name) || (is_at_home && lost.is_member && (sides.is_renamed)(name))
            } else {
                !lost.is_member
                    && !crate::languages::support(Language::Python)
                        .checker
                        .is_built_in(name)
                    && (is_at_home || is_distinctive(name))
            };
            (is_it
                && !is_in_text
                && !is_keyword
                && !line.text.lines().filter_map(example).any(binds))
            .then(|| Stale::of_name(name, "something", lost).repairable_at(column))
        };
        line.words().filter_map(stale).collect()
    }
}
