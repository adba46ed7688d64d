//! Evaluates Go build constraints for linux/amd64 with no custom tags.

use std::iter::Peekable;

use crate::base::text::has_word;
use crate::model::facts::{Build, Name};

const DEEPEST: usize = 64;

/// `header` holds the comments above the package clause.
pub fn evaluate<'a>(header: impl Iterator<Item = &'a str>) -> Build {
    let header: Vec<_> = header.collect();
    let modern = header
        .iter()
        .find_map(|comment| comment.strip_prefix("//go:build "));
    let legacy: Vec<_> = header
        .iter()
        .filter_map(|comment| {
            comment
                .strip_prefix("//")?
                .trim_start()
                .strip_prefix("+build ")
        })
        .collect();
    let holds = match modern {
        Some(expression) => any_of(&mut words(expression).peekable(), 0),
        None if legacy.is_empty() => return Build::Always,
        None => legacy.iter().all(|line| {
            line.split_whitespace()
                .any(|option| option.split(',').all(legacy_term))
        }),
    };
    if holds {
        Build::ByDefault
    } else if modern
        .iter()
        .chain(&legacy)
        .any(|line| has_word(line, "ignore") || is_for_old_releases(line))
    {
        Build::Ignored
    } else {
        Build::Elsewhere
    }
}

/// The custom tags that would make a `//go:build` line hold, such as `integration`. Empty when none would.
pub fn required_tags(expression: &str) -> Vec<Name> {
    let all: Vec<_> = words(expression).collect();
    let mut tags: Vec<&str> = Vec::new();
    for (index, word) in all.iter().enumerate() {
        let is_negated = index > 0 && all[index - 1] == "!";
        if word.starts_with(char::is_alphanumeric) && !is_set(word) && !is_negated {
            tags.push(word);
        }
    }
    let with_tags = all
        .iter()
        .map(|word| if tags.contains(word) { "linux" } else { word });
    if any_of(&mut with_tags.peekable(), 0) {
        tags.into_iter().map(Name::from).collect()
    } else {
        Vec::new()
    }
}

/// Such a file may be there only to stop the build with a clear message.
fn is_for_old_releases(expression: &str) -> bool {
    matches!(Vec::from_iter(words(expression))[..], ["!", release] if release.starts_with("go1."))
}

fn is_set(tag: &str) -> bool {
    matches!(tag, "linux" | "amd64" | "amd64.v1" | "unix" | "gc" | "cgo") || tag.starts_with("go1.")
}

fn legacy_term(term: &str) -> bool {
    term.strip_prefix('!')
        .map_or_else(|| is_set(term), |tag| !is_set(tag))
}

fn words(expression: &str) -> impl Iterator<Item = &str> {
    let is_sign = |c: char| "()!&| \t".contains(c);
    let pieces = expression.split_inclusive(is_sign).flat_map(move |piece| {
        let (tag, sign) = piece.split_at(piece.trim_end_matches(is_sign).len());
        [tag, sign]
    });
    pieces.filter(|word| !word.trim().is_empty())
}

fn any_of<'a>(words: &mut Peekable<impl Iterator<Item = &'a str>>, depth: usize) -> bool {
    let (mut any, mut all, mut is_negated) = (false, true, false);
    while let Some(word) = words.next().filter(|word| *word != ")") {
        match word {
            "&" => {}
            "|" if words.next_if_eq(&"|").is_some() => any |= std::mem::replace(&mut all, true),
            "!" => is_negated = !is_negated,
            "(" if depth < DEEPEST => {
                all &= any_of(words, depth + 1) != std::mem::take(&mut is_negated)
            }
            tag => all &= is_set(tag) != std::mem::take(&mut is_negated),
        }
    }
    any || all
}
