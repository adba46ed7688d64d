//! Tells whether the author of a line expects it to fail, by a comment for the type checker or by a guard.

use crate::analysis::State;
use crate::base::text::{Lines, has_word};
use crate::model::index::uses::{Failures, Guard};
use crate::model::view::FileId;

/// The text of one file, read because a finding is about to be made in it.
pub struct Source<'a> {
    text: String,
    lines: Lines,
    guards: &'a [Guard],
}

impl<'a> Source<'a> {
    pub fn of(state: &'a State<'_>, file: FileId) -> Self {
        let text = state.view.text(file).ok().flatten().unwrap_or_default();
        Self {
            lines: Lines::new(&text),
            text,
            guards: state.symbols(file).map_or(&[], |symbols| &symbols.guards),
        }
    }

    pub fn line(&self, line: u32) -> &str {
        self.lines.text(&self.text, line)
    }

    /// The line of a statement on which a word stands.
    pub fn line_with(&self, word: &str, first: u32, last: u32) -> u32 {
        (first..=last)
            .find(|line| has_word(self.line(*line), word))
            .unwrap_or(first)
    }

    /// The lines of the call that opens on a line, as far as brackets tell.
    pub fn call_lines(&self, first: u32) -> std::ops::RangeInclusive<u32> {
        let mut depth = 0;
        let last = (first..first + 100).find(|line| {
            let text = self.line(*line);
            depth += text.matches('(').count() as isize - text.matches(')').count() as isize;
            depth <= 0
        });
        first..=last.unwrap_or(first)
    }

    pub fn expects(&self, failure: Failures, line: u32) -> bool {
        let covers = |guard: &Guard| {
            guard.against.contains(failure) && (guard.first_line..=guard.last_line).contains(&line)
        };
        // A linter's own name for an undefined name, or a `noqa` for everything.
        let text = self.line(line);
        let allows_name = [
            "F821",
            "F822",
            "undefined-variable",
            "no-member",
            "no-undef",
        ]
        .iter()
        .any(|it| text.contains(it))
            || text.trim_end().ends_with("# noqa");
        self.guards.iter().any(covers)
            || (Failures::NAME.contains(failure) && allows_name)
            || silences(text, failure)
            || self.has_directive_above(line)
            || self.is_unchecked()
    }

    /// TypeScript's directives reach over other comments to the next line of code.
    fn has_directive_above(&self, line: u32) -> bool {
        let above = (1..line)
            .rev()
            .map(|earlier| self.line(earlier).trim_start());
        for text in above {
            if text.contains("@ts-expect-error") || text.contains("@ts-ignore") {
                return true;
            } else if !text.is_empty() && !text.starts_with(['/', '*']) {
                break;
            }
        }
        false
    }

    fn is_unchecked(&self) -> bool {
        let mut head = self.text.lines().take_while(|line| {
            line.trim().is_empty() || line.trim().starts_with(['/', '*', '#', '<'])
        });
        head.any(|line| line.contains("@ts-nocheck") || line.trim() == "# type: ignore")
    }
}

/// Whether a line has a comment that silences a Python type checker, with no codes or with one for this failure.
fn silences(line: &str, failure: Failures) -> bool {
    // Parts of the codes of mypy, Pyright and ty.
    let signs: &[&str] = match failure {
        Failures::IMPORT => &["import", "attr", "general"],
        Failures::MEMBER => &["import", "attr", "name", "misc", "general"],
        Failures::UNBOUND => &["name", "def", "reference", "variable", "general"],
        _ => &["call", "arg", "abstract", "misc", "typeddict", "general"],
    };
    let directives = [
        "type: ignore",
        "type:ignore",
        "pyright: ignore",
        "ty: ignore",
    ];
    directives
        .iter()
        .filter_map(|it| line.split_once(it))
        .any(|(_, rest)| {
            let codes = rest
                .trim_start()
                .strip_prefix('[')
                .and_then(|it| it.split(']').next());
            codes.is_none_or(|codes| signs.iter().any(|it| codes.to_lowercase().contains(it)))
        })
}
