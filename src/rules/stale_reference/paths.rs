//! The paths in scripts, settings, templates and strings that led to a file or a folder which is gone.

use std::sync::LazyLock;

use regex::Regex;

use super::places::Places;
use crate::base::path;
use crate::change::Change;
use crate::languages::leftovers::{Line, Losses, Reading, Sides, Stale, TextKind};
use crate::model::index::uses::Marks;
use crate::model::view::FileId;

static PATH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[\w@.+/-](?:[\w@.+/-]|\[[\w.\[\]]+\]|/\([\w-]+\))*").expect("a valid regex")
});
/// What stands before a URL's path, before a file that a command makes or removes, and before prose.
static LEFT_ALONE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?x) \w://[^\s"'`]*$ | \s\#\s.*$ | \b(echo|rm|touch|mkdir)\s[^;&|]*$ | ^\W*(description|title|name|label)["']?\s*[:=].*\s\S+\s$"#).expect("a valid regex")
});
static WRITES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"((^|[\s\d&])>>?\s*|\s(-o|-O|--out[\w-]*|tee)[\s=]+)["']?(\./)?$"#)
        .expect("a valid regex")
});
static LOADS_TEMPLATE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)render|template|\{%-?\s*(extends|include|import|from)\b")
        .expect("a valid regex")
});

pub struct Paths<'c> {
    pub change: &'c Change<'c>,
    pub places: &'c Places<'c>,
}

impl Losses for Paths<'_> {
    fn words(&self) -> Vec<&str> {
        self.places.names().collect()
    }

    fn reading(&self, _: FileId, _: &str, kind: TextKind) -> Reading {
        match kind {
            TextKind::Source(_) => Reading::Strings,
            TextKind::Template | TextKind::Settings => Reading::Text,
            TextKind::Document => Reading::Nothing,
        }
    }

    fn stale_on(&self, _: &Sides<'_, '_>, line: &Line<'_>) -> Vec<Stale> {
        PATH.find_iter(line.content)
            .filter_map(|found| self.stale_at(line, found.start(), found.as_str()))
            .collect()
    }
}

impl Paths<'_> {
    fn stale_at(&self, line: &Line<'_>, column: usize, word: &str) -> Option<Stale> {
        let (before, rest) = (
            &line.content[..column],
            &line.content[column + word.len()..],
        );
        // Of `$ROOT/tools/*.sh`, only `tools/` is written out.
        let is_computed = before.ends_with(['$', '}', ')', '*']);
        let word = if rest.starts_with(['*', '{', '$']) {
            &word[..word.rfind('/')? + 1]
        } else {
            word.trim_end_matches('.')
        };
        let written = if is_computed {
            word.split_once('/')?.1
        } else {
            word
        };
        let tail = written
            .trim_end_matches('/')
            .trim_start_matches("./")
            .trim_start_matches("../")
            .trim_start_matches('/');
        if !self.places.has(path::file_name(tail))
            || written.starts_with("//")
            || LEFT_ALONE.is_match(before)
            || !self.is_code(line, word)
        {
            return None;
        }
        let (former, is_whole) = self.former(line, written, tail)?;
        let is_file = path::file_name(self.change.before.path(former)) == path::file_name(tail);
        let is_distinctive = match line.kind {
            TextKind::Settings => {
                tail.contains('/') || (is_file && (tail.contains('.') || written.starts_with("./")))
            }
            _ => is_file && !path::extension(tail).is_empty(),
        };
        let is_made = || {
            line.text
                .match_indices(tail)
                .any(|(at, _)| WRITES.is_match(line.text[..at].rsplit('\n').next().unwrap_or("")))
        };
        if !is_distinctive
            || self.places.is_still_there(tail)
            || self.places.is_ignored(former)
            || is_made()
        {
            return None;
        }
        let stale = Stale::new(
            written,
            format!(
                "a {} that is no longer there",
                if is_file { "file" } else { "folder" }
            ),
            (former, 1),
        );
        Some(if is_whole && !is_computed {
            stale.repairable_at(column)
        } else {
            stale
        })
    }

    /// In source, a path stands in a string that is no prose and no import.
    fn is_code(&self, line: &Line<'_>, word: &str) -> bool {
        let after = self.change.after;
        let Some(symbols) = after
            .symbols(line.file)
            .filter(|_| matches!(line.kind, TextKind::Source(_)))
        else {
            return true;
        };
        let is_import = after
            .facts
            .imports(line.file)
            .iter()
            .any(|import| import.specifier == word && import.line.abs_diff(line.number) <= 1);
        let is_it = |marks: Marks, own: u32| {
            own == line.number || (marks.contains(Marks::UNSURE) && own < line.number)
        };
        let is_markup = after
            .view
            .class(line.file)
            .dialect
            .is_some_and(|dialect| dialect.is_component())
            && line.quoted().any(|(_, text)| text == word);
        !is_import
            && (is_markup
                || symbols.strings().any(|(used, text)| {
                    is_it(used.marks, used.line)
                        && text.ends_with(word.trim_start_matches(['@', '/']))
                }))
    }

    /// A file that was at a path, or in it, and whether the path is whole.
    fn former(&self, line: &Line<'_>, written: &str, tail: &str) -> Option<(FileId, bool)> {
        let (change, is_rooted) = (self.change, written.starts_with('/'));
        let folder = path::parent(change.before.path(change.old_file(line.file)?));
        let mut places = [folder, ""]
            .into_iter()
            .filter_map(|start| path::join(start, written.trim_matches('/')));
        // In source, a path that starts with a slash is a URL, or lies outside the repository.
        if let Some(former) = places
            .find_map(|place| self.places.at(&place))
            .filter(|_| !is_rooted || !matches!(line.kind, TextKind::Source(_)))
        {
            return Some((former, true));
        }
        let former = self.places.only_ending_with(tail).filter(|_| !is_rooted)?;
        let is_template = || {
            path::has_folder(change.before.path(former), &["templates", "views"])
                && LOADS_TEMPLATE.is_match(line.content)
        };
        (tail.contains('/') || change.new_file(former).is_some() || is_template())
            .then_some((former, false))
    }
}
