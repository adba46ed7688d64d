//! Tells whether the author of a line expects it to fail, by a comment for the type checker or by a guard.

use std::ops::RangeInclusive;

use crate::base::text::{Lines, has_word};
use crate::change::Change;
use crate::languages::checker::{Checker, Directive};
use crate::languages::support;
use crate::model::code::Level;
use crate::model::index::Symbols;
use crate::model::index::uses::{Failures, Guard};
use crate::model::view::FileId;
use crate::report::Finding;

/// The text of one file of the after view, read because a finding is about to be made in it.
pub struct Source<'a> {
    text: String,
    lines: Lines,
    symbols: Option<&'a Symbols>,
    /// Its text before, if the change wrote to it.
    earlier: Option<String>,
    checker: Option<&'static dyn Checker>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Excuse {
    None,
    /// The code guards against the failure, or a comment that was already there accepts it.
    Standing,
    /// The change itself adds this directive.
    Added(&'static str),
}

impl Excuse {
    /// What is left of a finding. A change cannot hide its own fault without a trace.
    pub fn applied_to(self, finding: Finding) -> Option<Finding> {
        match self {
            Self::None => Some(finding),
            Self::Standing => None,
            Self::Added(directive) => Some(Finding {
                level: Level::Suppressed,
                has_new_excuse: true,
                note: Some(format!(
                    "this change adds `{directive}`, which hides that {}",
                    finding.message
                )),
                ..finding
            }),
        }
    }
}

impl<'a> Source<'a> {
    pub fn of(change: &Change<'a>, file: FileId) -> Self {
        let text = change.after.view.read(file).unwrap_or_default();
        let earlier = || change.before.view.read(change.old_file(file)?);
        Self {
            lines: Lines::new(&text),
            checker: change
                .after
                .language(file)
                .map(|language| support(language).checker),
            text,
            symbols: change.after.symbols(file),
            earlier: change
                .is_written(file)
                .then(|| earlier().unwrap_or_default()),
        }
    }

    pub fn line(&self, line: u32) -> &str {
        self.lines.text(&self.text, line)
    }

    /// Whether the file had a line before the change.
    pub fn predates(&self, line: u32) -> bool {
        self.earlier.as_ref().is_none_or(|earlier| {
            earlier
                .lines()
                .any(|old| old.trim() == self.line(line).trim())
        })
    }

    /// The line of a statement on which a word stands.
    pub fn line_with(&self, word: &str, first: u32, last: u32) -> u32 {
        (first..=last)
            .find(|line| has_word(self.line(*line), word))
            .unwrap_or(first)
    }

    /// The lines of the call that opens on a line, as far as brackets tell.
    pub fn call_lines(&self, first: u32) -> RangeInclusive<u32> {
        let mut depth = 0;
        let last = (first..first + 100).find(|line| {
            let text = self.line(*line);
            depth += text.matches('(').count() as isize - text.matches(')').count() as isize;
            depth <= 0
        });
        first..=last.unwrap_or(first)
    }

    pub fn expects(&self, failure: Failures, line: u32) -> bool {
        self.excuse(failure, [line]) != Excuse::None
    }

    /// Whether the code asks whether a name exists, before a line uses it.
    pub fn probes(&self, name: &str, line: u32) -> bool {
        self.symbols.is_some_and(|symbols| {
            let mut around = symbols
                .guards
                .iter()
                .filter(|guard| (guard.first_line..=guard.last_line).contains(&line));
            around.any(|guard| guard.probed.iter().any(|text| symbols.text(*text) == name))
        })
    }

    pub fn excuse(&self, failure: Failures, lines: impl IntoIterator<Item = u32>) -> Excuse {
        let mut excuse = Excuse::None;
        for line in lines {
            let covers = |guard: &Guard| {
                guard.against.contains(failure)
                    && (guard.first_line..=guard.last_line).contains(&line)
            };
            if self
                .symbols
                .is_some_and(|symbols| symbols.guards.iter().any(covers))
            {
                return Excuse::Standing;
            }
            for directive in self
                .checker
                .into_iter()
                .flat_map(|checker| checker.directives(&self.text, &self.lines, line, failure))
            {
                if !self.is_added(&directive) {
                    return Excuse::Standing;
                }
                excuse = Excuse::Added(directive.text);
            }
        }
        excuse
    }

    /// Whether the file has more of a directive than it had, and this one stands beside code where none did.
    fn is_added(
        &self,
        &Directive {
            text: directive,
            line,
            is_above_its_code,
        }: &Directive,
    ) -> bool {
        self.earlier.as_ref().is_some_and(|earlier| {
            let own = self.line(line).trim();
            let next = if is_above_its_code {
                self.line(line + 1)
            } else {
                ""
            };
            let was_there = earlier.contains(format!("{own}\n{next}").trim_end());
            !was_there && self.text.matches(directive).count() > earlier.matches(directive).count()
        })
    }
}
