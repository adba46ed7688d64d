//! Tells whether the author of a line expects it to fail, by a comment for the type checker or by a guard.

use std::ops::RangeInclusive;

use crate::base::text::{Lines, has_word};
use crate::change::Change;
use crate::model::code::Level;
use crate::model::index::uses::{Failures, Guard};
use crate::model::view::FileId;
use crate::report::Finding;

/// The text of one file of the after view, read because a finding is about to be made in it.
pub struct Source<'a> {
    text: String,
    lines: Lines,
    guards: &'a [Guard],
    /// Its text before, if the change wrote to it.
    earlier: Option<String>,
    /// The directive at its head that covers all of it, and its line.
    for_file: Option<(&'static str, u32)>,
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
        let text = change
            .after
            .view
            .text(file)
            .ok()
            .flatten()
            .unwrap_or_default();
        let earlier = || change.before.view.text(change.old_file(file)?).ok()?;
        Self {
            lines: Lines::new(&text),
            for_file: directive_for_file(&text),
            text,
            guards: change.after.symbols(file).map_or(&[], |it| &it.guards),
            earlier: change
                .is_written(file)
                .then(|| earlier().unwrap_or_default()),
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

    pub fn excuse(&self, failure: Failures, lines: impl IntoIterator<Item = u32>) -> Excuse {
        let mut excuse = Excuse::None;
        for line in lines {
            let covers = |guard: &Guard| {
                guard.against.contains(failure)
                    && (guard.first_line..=guard.last_line).contains(&line)
            };
            if self.guards.iter().any(covers) {
                return Excuse::Standing;
            }
            let beside = directive_beside(self.line(line), failure).map(|it| (it, line));
            for (directive, at) in [beside, self.directive_above(line), self.for_file]
                .into_iter()
                .flatten()
            {
                if !self.is_added(directive, at) {
                    return Excuse::Standing;
                }
                excuse = Excuse::Added(directive);
            }
        }
        excuse
    }

    /// Whether the file has more of a directive than it had, and this one stands beside code where none did.
    fn is_added(&self, directive: &str, line: u32) -> bool {
        self.earlier.as_ref().is_some_and(|earlier| {
            let own = self.line(line).trim();
            let is_alone = own.starts_with(['/', '#', '{']) && self.for_file.is_none();
            let next = if is_alone { self.line(line + 1) } else { "" };
            let was_there = earlier.contains(format!("{own}\n{next}").trim_end());
            !was_there && self.text.matches(directive).count() > earlier.matches(directive).count()
        })
    }

    /// TypeScript's directives reach over other comments to the next line of code.
    fn directive_above(&self, line: u32) -> Option<(&'static str, u32)> {
        for earlier in (1..line).rev() {
            let text = self.line(earlier).trim_start();
            let mut directives = ["@ts-expect-error", "@ts-ignore"].into_iter();
            if let Some(directive) = directives.find(|it| text.contains(it)) {
                return Some((directive, earlier));
            } else if !text.is_empty() && !text.starts_with(['/', '*']) {
                break;
            }
        }
        None
    }
}

fn directive_for_file(text: &str) -> Option<(&'static str, u32)> {
    let lines = (1..).zip(text.lines().map(str::trim));
    let mut head =
        lines.take_while(|(_, it)| it.is_empty() || it.starts_with(['/', '*', '#', '<']));
    head.find_map(|(line, text)| match text {
        "# type: ignore" => Some(("type: ignore", line)),
        _ => text
            .contains("@ts-nocheck")
            .then_some(("@ts-nocheck", line)),
    })
}

/// The comment on a line that silences a checker or a linter, with no codes or with one for this failure.
fn directive_beside(line: &str, failure: Failures) -> Option<&'static str> {
    // Parts of the codes of mypy, Pyright and ty.
    let signs = match failure {
        Failures::IMPORT => "import attr general",
        Failures::MEMBER => "import attr name misc general",
        Failures::UNBOUND => "name def reference variable general",
        _ => {
            "call missing-arg unknown-arg positional already-assigned abstract misc typeddict general"
        }
    };
    let covers = |directive: &&str| {
        line.split_once(*directive).is_some_and(|(_, rest)| {
            let codes = rest
                .trim_start()
                .strip_prefix('[')
                .and_then(|it| it.split(']').next());
            codes.is_none_or(|codes| signs.split(' ').any(|it| codes.to_lowercase().contains(it)))
        })
    };
    let for_checkers = [
        "type: ignore",
        "type:ignore",
        "pyright: ignore",
        "ty: ignore",
    ];
    let for_linters = [
        "F821",
        "F822",
        "undefined-variable",
        "no-member",
        "no-undef",
    ];
    let for_names = for_linters.into_iter().find(|it| line.contains(it));
    let for_names = for_names.or(line.trim_end().ends_with("# noqa").then_some("# noqa"));
    for_checkers
        .into_iter()
        .find(covers)
        .or(for_names.filter(|_| Failures::NAME.contains(failure)))
}
