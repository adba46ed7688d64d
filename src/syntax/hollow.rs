//! Parses only the parts of a file that hold some words. Parsing is most of what a repair costs.

use std::ops::Range;

use super::grammar::{Grammar, LineBreaks};
use super::parse::parse;
use super::tree::Syntax;
use crate::base::text::Lines;
use crate::base::words::WordSearch;
use crate::model::facts::Tokens;

/// The tree of a text, less what is between the braces that hold none of the words.
/// `None` if that leaves an error, or if the language's blocks have no braces.
pub fn parse_around<'a>(
    text: &'a str,
    tokens: &Tokens,
    words: &WordSearch,
    grammar: &'static Grammar,
) -> Option<Syntax<'a>> {
    if grammar.traits.line_breaks == LineBreaks::Blocks {
        return None;
    }
    // Each cut is where the short text lacks something, and how much it lacks by then.
    let (mut short, mut cuts, mut copied) = (String::new(), Vec::new(), 0);
    for hollow in hollows(text, tokens, words) {
        short += &text[copied..hollow.start];
        copied = hollow.end;
        cuts.push((short.len() as u32, (copied - short.len()) as u32));
    }
    short += &text[copied..];
    let mut syntax = parse(&short, grammar).ok()?;
    let lacking = |count: usize| cuts[..count].last().map_or(0, |(_, length)| *length);
    for raw in &mut syntax.raw {
        raw.start += lacking(cuts.partition_point(|(at, _)| *at <= raw.start));
        raw.end += lacking(cuts.partition_point(|(at, _)| *at < raw.end));
    }
    syntax.errors.is_empty().then(|| Syntax {
        text,
        lines: Lines::new(text),
        hidden_words: Vec::new(),
        ..syntax
    })
}

/// In order and apart. An import has no tokens, so its own braces are never among them.
fn hollows(text: &str, tokens: &Tokens, words: &WordSearch) -> Vec<Range<usize>> {
    let imports = tokens.0.iter().filter(|token| token.starts_run);
    let mut needed = Vec::from_iter(imports.map(|token| token.start as usize));
    needed.extend(words.whole_offsets(text.as_bytes()));
    needed.sort_unstable();
    let is_needless = |span: &Range<usize>| {
        let next = needed.get(needed.partition_point(|at| *at < span.start));
        next.is_none_or(|at| *at > span.end)
    };
    let (mut open, mut found) = (Vec::new(), Vec::<Range<usize>>::new());
    // The start of the last hollow among these siblings whose brace closes alone on its line, as a block's does.
    let mut last_block = None;
    for span in tokens.0.iter().map(|token| token.span()) {
        let token = &text.as_bytes()[span.clone()];
        if matches!(token, b"{" | b"(" | b"[") {
            open.push((span.end, last_block.take()));
        } else if matches!(token, b"}" | b")" | b"]")
            && let Some((start, outer)) = open.pop()
        {
            last_block = outer;
            let is_block = text[span.end..].starts_with('\n')
                && text[..span.start]
                    .trim_end_matches([' ', '\t'])
                    .ends_with('\n');
            // Two such blocks become one, and what stands between them goes too.
            let starts = last_block.filter(|_| is_block).into_iter().chain([start]);
            if token == b"}"
                && let Some(hollow) = starts.map(|start| start..span.start).find(is_needless)
            {
                found.truncate(found.partition_point(|inner| inner.start < hollow.start));
                last_block = is_block.then_some(hollow.start).or(last_block);
                found.push(hollow);
            }
        }
    }
    found
}
