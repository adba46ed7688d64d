//! What a document in Markdown or reStructuredText says of the code as it is now.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use super::markup::{self, Marked};
use crate::base::path;
use crate::base::text::Lines;
use crate::model::language::{installed_folder, is_fixture, is_test};

/// Documents of these kinds tell of the past.
static HISTORY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)change-?_?(log|s\b|sets?\b)|history|release|announce|\d{4}-\d\d-\d\d|whats?-?_?new|migrat|upgrad|deprecat|versioned|\b(news|newsfragments|blog|posts|adrs?|rfcs?|archived?|plans?|proposals?)\b").expect("a valid regex")
});
static PAST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(removed|deprecated|renamed|replaced|formerly|previously|no longer|used to be|(was|were) (named|called)|versionchanged)\b").expect("a valid regex")
});

/// A path or a name, without its anchor or its arguments.
pub struct Mention {
    pub line: u32,
    pub text: String,
    pub is_link: bool,
}

impl Mention {
    fn of(
        Marked {
            line,
            text,
            is_link,
        }: Marked,
    ) -> Option<Self> {
        let text = text
            .trim()
            .split(['#', '?', '('])
            .next()?
            .trim_start_matches(['@', '~']);
        // An editor's command, a symbol or a route's parameter, such as `:userId`.
        let is_marked = text.starts_with(':') && !text.starts_with("::");
        (!is_marked && !text.contains(char::is_whitespace)).then(|| Self {
            line,
            text: text.into(),
            is_link,
        })
    }

    /// The path in `src/cart.ts:12`.
    pub fn without_line(&self) -> &str {
        match self.text.split_once(':') {
            Some((place, line)) if line.starts_with(|it: char| it.is_ascii_digit()) => place,
            _ => &self.text,
        }
    }
}

pub fn is_about_the_past(line: &str) -> bool {
    PAST.is_match(line)
}

/// Whether a file is one of the project's own documents about the present.
pub fn is_current_document(place: &str) -> bool {
    // `tests/README.md` is for people, but what lies deeper among tests is mostly their input.
    let is_input = || is_fixture(place) || is_test(path::parent(place));
    let is_foreign = || installed_folder(place).is_some() || path::has_folder(place, &["vendor"]);
    matches!(
        path::extension(place),
        "md" | "mdx" | "mdc" | "markdown" | "rst"
    ) && !HISTORY.is_match(place)
        && !is_input()
        && !is_foreign()
}

/// What a document mentions on the lines that pass a test and are not about the past.
pub fn mentions(place: &str, text: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<Mention> {
    let (lines, mut seen) = (Lines::new(text), FxHashSet::default());
    let marked = if place.ends_with(".rst") {
        markup::in_restructured_text(text)
    } else {
        markup::in_markdown(text)
    };
    let is_current =
        |line: &str| is_wanted(line) && !is_about_the_past(line) && !line.contains("opcore-ignore");
    let current = marked
        .into_iter()
        .filter(|marked| is_current(lines.text(text, marked.line)));
    current
        .filter_map(Mention::of)
        .filter(|mention| seen.insert((mention.line, mention.text.clone())))
        .collect()
}
