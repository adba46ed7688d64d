//! Tells two spellings of one type from two types.

use std::collections::BTreeSet;

use crate::languages::publishing::Types;

/// A type that nests deeper is compared as it is written.
const DEEPEST: usize = 16;

/// One text for all the ways to write a type: no white space, quotes or last commas, and the arms of a union in order.
pub fn canonical(types: &dyn Types, written: &str) -> String {
    let code = written.lines().map(|line| {
        line.split_once(" //")
            .or_else(|| line.split_once(" # "))
            .map_or(line, |(code, _)| code)
    });
    let bare: String = code
        .flat_map(str::chars)
        .filter(|letter| !letter.is_whitespace() && !matches!(letter, '"' | '\''))
        .map(|letter| if letter == ';' { ',' } else { letter })
        .collect();
    union(types, &bare, 0)
}

fn union(types: &dyn Types, text: &str, depth: usize) -> String {
    if depth > DEEPEST {
        return text.into();
    }
    let arms = Vec::from_iter(parts(text, '|').map(|arm| single(types, arm, depth + 1)));
    Vec::from_iter(BTreeSet::from_iter(
        arms.iter().flat_map(|arm| parts(arm, '|')),
    ))
    .join("|")
}

fn single(types: &dyn Types, text: &str, depth: usize) -> String {
    let Some((open, close)) = text.find(['[', '<', '(', '{']).and_then(|open| {
        Some((
            open,
            open + depths(&text[open..]).find(|(.., level)| *level == 0)?.0,
        ))
    }) else {
        return types.plain_name(text).into();
    };
    let (head, arguments) = (
        types.plain_name(&text[..open]),
        Vec::from_iter(
            parts(&text[open + 1..close], ',').map(|argument| union(types, argument, depth)),
        ),
    );
    let whole = types.plain_form(head, &arguments).unwrap_or_else(|| {
        format!(
            "{head}{}{}{}",
            &text[open..=open],
            arguments.join(","),
            &text[close..=close]
        )
    });
    whole + &union(types, &text[close + 1..], depth)
}

/// Each letter with its offset, and how many brackets are open after it. The `>` of an arrow closes none.
fn depths(text: &str) -> impl Iterator<Item = (usize, char, usize)> {
    text.char_indices()
        .scan(0_usize, move |level, (at, letter)| {
            match letter {
                '[' | '<' | '(' | '{' => *level += 1,
                '>' if text[..at].ends_with(['=', '-']) => {}
                ']' | '>' | ')' | '}' => *level = level.saturating_sub(1),
                _ => {}
            }
            Some((at, letter, *level))
        })
}

fn parts(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let ends = depths(text)
        .filter(move |(_, letter, level)| *letter == separator && *level == 0)
        .map(|(at, ..)| at)
        .chain([text.len()]);
    ends.scan(0, |start, end| {
        Some(&text[std::mem::replace(start, end + 1)..end])
    })
    .filter(|part| !part.is_empty())
}
