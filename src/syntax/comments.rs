//! What a file says about itself outside its code: that it is generated, or that a finding is accepted.

use crate::base::text::Lines;
use crate::model::facts::{Suppression, Tokens};

const MARKER: &str = "opcore-ignore";
const LONGEST_COMMENT: usize = 1000;
const MINIFIED_LINE_TOKENS: usize = 400;

pub fn is_generated(text: &str, tokens: &Tokens, first_code: usize) -> bool {
    let says_so = |line: &str| {
        line.contains("@generated")
            || line.split_once("Code generated").is_some_and(|(_, rest)| rest.contains("DO NOT EDIT"))
    };
    text.get(..first_code).unwrap_or("").lines().any(says_so) || is_minified(text, tokens)
}

/// Most tokens lie on very long lines. One long string or table in written code does not count.
fn is_minified(text: &str, tokens: &Tokens) -> bool {
    let mut start = 0;
    let mut crowded = 0;
    for end in memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]) {
        let count = if end - start > MINIFIED_LINE_TOKENS { tokens.within(start..end).len() } else { 0 };
        crowded +=
            if count >= MINIFIED_LINE_TOKENS || (count >= 100 && is_dense(&text[start..end])) { count } else { 0 };
        start = end;
    }
    crowded * 2 > tokens.0.len()
}

fn is_dense(line: &str) -> bool {
    line.bytes().filter(|byte| *byte == b' ').count() * 20 < line.len()
}

pub fn suppressions(text: &str, lines: &Lines, tokens: &Tokens) -> Vec<Suppression> {
    let suppression = |offset: usize| {
        let next = tokens.within(offset + 1..text.len()).start;
        let previous = next.checked_sub(1).map(|index| &tokens.0[index]);
        if previous.is_some_and(|token| token.span().contains(&offset)) {
            return None;
        }
        let rest = text[offset + MARKER.len()..text.floor_char_boundary(offset + LONGEST_COMMENT)]
            .lines()
            .next()
            .unwrap_or("");
        let (is_for_file, rest) = rest.strip_prefix("-file").map_or((false, rest), |rest| (true, rest));
        let rest = rest.strip_prefix([' ', '\t'])?;
        let rest = rest.split("*/").next()?.split("-->").next()?.trim();
        let (code, reason) = rest.split_at(rest.find([':', ' ', '\t']).unwrap_or(rest.len()));
        let reason = reason.trim_start().strip_prefix(':').map(str::trim).filter(|reason| !reason.is_empty());
        let line = lines.line_of(offset);
        let through = (!is_for_file).then(|| last_covered_line(text, lines, line));
        code.starts_with("sense").then(|| Suppression {
            code: code.into(),
            line,
            through,
            reason: reason.map(String::from),
        })
    };
    memchr::memmem::find_iter(text.as_bytes(), MARKER)
        .take(crate::base::limits::FILE_IMPORTS)
        .filter_map(suppression)
        .collect()
}

/// A comment on a line of its own covers the next line of code; one that trails code covers only that line.
fn last_covered_line(text: &str, lines: &Lines, line: u32) -> u32 {
    let is_comment = |line| {
        let text = lines.text(text, line).trim_start();
        ["//", "/*", "* ", "*/", "{/*", "<!--"].iter().any(|start| text.starts_with(start)) || text.starts_with('#')
    };
    (line..line + 10).find(|line| !is_comment(*line)).unwrap_or(line + 1)
}
