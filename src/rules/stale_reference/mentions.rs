//! What a document in Markdown or reStructuredText says of the code as it is now.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use rustc_hash::FxHashSet;

use crate::base::path;
use crate::model::language::{installed_folder, is_fixture, is_test};

/// Documents of these kinds tell of the past.
static HISTORY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)change-?_?(log|s\b|sets?\b)|history|release|announce|whats?-?_?new|migrat|upgrad|deprecat|versioned|\b(news|newsfragments|blog|posts|adrs?|rfcs?|archived?|plans?|proposals?)\b").expect("a valid regex")
});
static PAST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(removed|deprecated|renamed|replaced|formerly|previously|no longer|used to be|(was|were) (named|called)|versionchanged)\b").expect("a valid regex")
});
static MENTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?x)
          `[^`<]*<(?<role>[^`<>\s]+)>`
        | `+(?<code>[^`]+)`+
        | \]\(<?(?<link>[^)\s>]+)
        | ^\s*\[[^\]]+\]:\s+(?<link_definition>\S+)
        | ^\s*(?:\.\.\ (?:auto\w+|literalinclude|include)::|:::)\s+(?<directive>\S+)",
    )
    .expect("a valid regex")
});

/// A path or a name, without its anchor or its arguments.
pub struct Mention<'t> {
    pub text: &'t str,
    pub is_link: bool,
}

impl<'t> Mention<'t> {
    fn of(found: &Captures<'t>, line: &'t str) -> Option<Self> {
        let written = found.iter().skip(1).flatten().next()?.as_str().trim();
        // The label of a link that leads elsewhere, in reStructuredText or in Markdown.
        let rest = &line[found.get_match().end()..];
        let is_label = found.name("code").is_some()
            && (rest.starts_with('_') || (rest.starts_with("](http") && !written.contains('/')));
        let text = written
            .split(['#', '?', '('])
            .next()?
            .trim_start_matches(['@', '~']);
        // An editor's command, a symbol or a route's parameter, such as `:userId`.
        let is_marked = text.starts_with(':') && !text.starts_with("::");
        let is_link = found
            .name("link")
            .or(found.name("link_definition"))
            .is_some();
        (!is_label && !is_marked && !text.contains(char::is_whitespace))
            .then_some(Self { text, is_link })
    }

    /// The path in `src/cart.ts:12`.
    pub fn without_line(&self) -> &'t str {
        match self.text.split_once(':') {
            Some((place, line)) if line.starts_with(|it: char| it.is_ascii_digit()) => place,
            _ => self.text,
        }
    }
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

/// The numbered lines that are neither in a block of code nor about the past.
pub fn current_lines<'t>(place: &str, text: &'t str) -> impl Iterator<Item = (u32, &'t str)> {
    let (has_fences, mut is_fenced) = (!place.ends_with(".rst"), false);
    (1..).zip(text.lines()).filter(move |(_, line)| {
        let is_fence = has_fences
            && ["```", "~~~"]
                .iter()
                .any(|it| line.trim_start().starts_with(it));
        is_fenced ^= is_fence;
        !is_fenced && !is_fence && !PAST.is_match(line) && !line.contains("opcore-ignore")
    })
}

pub fn mentions(line: &str) -> impl Iterator<Item = Mention<'_>> {
    let mut seen = FxHashSet::default();
    MENTION
        .captures_iter(line)
        .filter_map(|it| Mention::of(&it, line))
        .filter(move |it| seen.insert(it.text))
}
