//! Scans CSS and its dialects for references to other files, and for rules that reach outside a CSS module.

use crate::base::limits;
use crate::base::text::{Lines, quoted_strings, word_offsets};
use crate::model::facts::{Form, Import};
use crate::syntax::grammar::fill;

fn without_comments(text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    let mut at = 0;
    let until = |from: usize, end: &str| {
        text[from..]
            .find(end)
            .map_or(text.len(), |found| from + found + end.len())
    };
    while at < bytes.len() {
        at = match bytes[at..] {
            [quote @ (b'"' | b'\''), ..] => bytes[at + 1..]
                .iter()
                .position(|byte| *byte == quote || *byte == b'\n')
                .map_or(bytes.len(), |found| at + found + 2),
            [b'u', b'r', b'l', b'(', next, ..] if !matches!(next, b'"' | b'\'') => until(at, ")"),
            [b'/', second @ (b'*' | b'/'), ..] => {
                let end = until(at + 2, if second == b'*' { "*/" } else { "\n" });
                fill(&mut bytes, at..end, b' ');
                end
            }
            _ => at + 1,
        };
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Data, other hosts, server paths, fragments and computed names are not files of the repository.
fn may_be_local(specifier: &str) -> bool {
    let is_computed = specifier.contains(['{', '$', '('])
        || (specifier.starts_with('@') && !specifier.contains('/'));
    !specifier.is_empty()
        && !specifier.starts_with(['/', '#', '%'])
        && !specifier.contains(':')
        && !is_computed
}

/// The text up to the first of `ends`, looking no further than a specifier can be long.
fn up_to<'a>(text: &'a str, ends: &[char]) -> &'a str {
    let near = &text[..text.floor_char_boundary(limits::SPECIFIER_BYTES)];
    near.split(ends).next().unwrap_or("")
}

pub fn imports(text: &str, first_line: u32) -> Vec<Import> {
    let (text, lines) = (without_comments(text), Lines::new(text));
    let mut found: Vec<(usize, &str, Form)> = Vec::new();
    for keyword in [
        "@import", "@use", "@forward", "@require", "@value", "composes",
    ] {
        for start in word_offsets(&text, keyword).take(limits::FILE_IMPORTS + 1) {
            let rule = up_to(&text[start + keyword.len()..], &[';', '}', '\n']);
            let names: Vec<_> = match keyword {
                _ if rule.contains("url(") => continue,
                "@value" | "composes" => rule
                    .rsplit_once(" from")
                    .and_then(|(_, rest)| quoted_strings(rest).next())
                    .into_iter()
                    .collect(),
                "@import" if !rule.contains(['"', '\'']) => {
                    rule.split(',').map(str::trim).collect()
                }
                // What follows in brackets is a condition, or a folder for Tailwind to scan.
                "@import" => {
                    let names = rule
                        .trim_start()
                        .strip_prefix('(')
                        .map_or(rule, |it| it.split_once(')').map_or(it, |it| it.1));
                    names.split('(').take(1).flat_map(quoted_strings).collect()
                }
                _ => quoted_strings(rule).take(1).collect(),
            };
            found.extend(names.into_iter().map(|name| (start, name, Form::Style)));
        }
    }
    let mut passed = 0;
    for start in word_offsets(&text, "url").filter(|start| text[*start..].starts_with("url(")) {
        // A data URL can hold `url(` of its own.
        if start >= passed {
            let length = text[start..].find(')').unwrap_or(text.len() - start);
            passed = start + length;
            let form = if text[..start].trim_end().ends_with("@import") {
                Form::Style
            } else {
                Form::StyleUrl
            };
            found.push((
                start,
                text[start + 4..passed].trim().trim_matches(['"', '\'']),
                form,
            ));
        }
    }
    found.sort_by_key(|(start, ..)| *start);
    let import = |(start, specifier, form): (usize, &str, Form)| {
        let line = first_line + lines.line_of(start) - 1;
        Import::new(specifier, form, line, line)
    };
    found
        .into_iter()
        .filter(|(_, specifier, _)| may_be_local(specifier))
        .map(import)
        .collect()
}

/// `:global`, `:root`, or a selector with no class or id for the module to rename.
pub fn leaks_from_module(text: &str) -> bool {
    let text = without_comments(text);
    if text.contains(":global") || text.contains(":root") {
        return true;
    }
    // For each open block, whether what is nested in it is confined.
    let mut confined = vec![false];
    let mut start = 0;
    for (at, byte) in text
        .bytes()
        .enumerate()
        .filter(|(_, byte)| matches!(byte, b'{' | b'}' | b';'))
    {
        let prelude = text[std::mem::replace(&mut start, at + 1)..at].trim();
        let is_inside = confined.last().is_some_and(|inside| *inside);
        if byte == b'}' && confined.len() > 1 {
            confined.pop();
        } else if byte == b'{' && prelude.starts_with('@') {
            let only_groups = [
                "@media",
                "@supports",
                "@layer",
                "@container",
                "@include",
                "@if",
                "@else",
                "@each",
                "@for",
            ];
            confined.push(is_inside || !only_groups.iter().any(|rule| prelude.starts_with(rule)));
        } else if byte == b'{' {
            if !is_inside && !prelude.split(',').all(is_confined) {
                return true;
            }
            confined.push(true);
        }
    }
    // The indented syntaxes have no braces to tell selectors by.
    !text.contains('{')
        && text
            .lines()
            .any(|line| line.starts_with(|first: char| first.is_alphabetic() || first == '*'))
}

/// Only a class or id outside brackets and parentheses counts: `a:not(.x)` still matches every other link.
fn is_confined(selector: &str) -> bool {
    let mut depth = 0;
    let is_continued = selector.matches(')').count() > selector.matches('(').count();
    is_continued
        || selector.contains(":local")
        || selector.chars().any(|character| {
            depth += i32::from(matches!(character, '(' | '['))
                - i32::from(matches!(character, ')' | ']'));
            depth == 0 && matches!(character, '.' | '#' | '%')
        })
}
