//! Finds what no version of a language accepts: conflict markers, unbalanced brackets, impossible indentation.
//!
//! A grammar's error proves nothing, since the grammar may lag. These are read from the text, with the tree's help
//! only in telling strings and comments from code.

use std::ops::Range;

use super::grammar::{LineBreaks, Role};
use super::tree::{Node, Syntax};
use crate::model::facts::{Flaw, FlawKind};

/// `text` is the whole file, of which `syntax` may have only the script.
pub fn find(text: &str, syntax: &Syntax<'_>) -> Option<Flaw> {
    let has_blocks = syntax.grammar.traits.line_breaks == LineBreaks::Blocks;
    let has_errors = !syntax.errors.is_empty();
    let (offset, kind) = conflict_marker(text, syntax).or_else(|| {
        let code = (has_errors || has_blocks).then(|| bare_code(syntax))??;
        let unbalanced = has_errors.then(|| unbalanced(syntax, &code)).flatten();
        unbalanced.or_else(|| {
            // How a line that starts with a backslash is indented differs between versions.
            let is_plain = || !syntax.text.lines().any(|it| it.trim_ascii() == "\\");
            has_blocks
                .then(|| misindented(&code))?
                .filter(|_| is_plain())
        })
    })?;
    let line = syntax.lines.line_of(offset);
    Some(Flaw { line, kind })
}

fn is_literal(node: Node<'_>) -> bool {
    matches!(node.role(), Role::Atom | Role::Comment | Role::Prose) && !node.has_error()
}

fn conflict_marker(text: &str, syntax: &Syntax<'_>) -> Option<(usize, FlawKind)> {
    let stands_alone = |start: &usize| {
        let ends = matches!(text.as_bytes().get(start + 7), None | Some(b' ' | b'\n'));
        let is_quoted = |node: Node<'_>| is_literal(node) && node.span().contains(start);
        (*start == 0 || text.as_bytes()[start - 1] == b'\n')
            && ends
            && !syntax.node_at(*start).lineage().any(is_quoted)
    };
    let first = |marker| memchr::memmem::find_iter(text.as_bytes(), marker).find(stands_alone);
    let start = first("<<<<<<<").or_else(|| first(">>>>>>>"))?;
    Some((start, FlawKind::ConflictMarker))
}

/// The text with comments blanked and strings filled with `_`. `None` when the two cannot be told from code for certain.
fn bare_code(syntax: &Syntax<'_>) -> Option<Vec<u8>> {
    let (text, mut code) = (syntax.text.as_bytes(), syntax.text.as_bytes().to_vec());
    let marked = syntax.named_nodes().filter(|it| is_literal(*it));
    let mut literals = marked.peekable();
    let mut at = 0;
    while at < text.len() {
        while literals.next_if(|it| it.span().start < at).is_some() {}
        let known = literals.next_if(|it| it.span().start == at);
        let span = match known {
            Some(literal) => literal.span(),
            None if syntax.errors.is_empty() => {
                at = literals.peek().map_or(text.len(), |it| it.span().start);
                continue;
            }
            None => stranded_literal(syntax, at)?,
        };
        let is_comment = known.is_some_and(|it| it.role() == Role::Comment);
        // A backslash joins its line to the next, as a string's line breaks do.
        let filler = if is_comment && text[at] != b'\\' {
            b' '
        } else {
            b'_'
        };
        code[span.clone()].fill(filler);
        at = span.end.max(at + 1);
    }
    Some(code)
}

/// The string that starts here, though recovery from an error took it apart. Empty when none does.
fn stranded_literal(syntax: &Syntax<'_>, at: usize) -> Option<Range<usize>> {
    let (text, rest) = (syntax.text.as_bytes(), &syntax.text.as_bytes()[at..]);
    let line = || rest.split(|it| *it == b'\n').next().unwrap_or(rest);
    let is_loose = || syntax.node_at(at).lineage().take(2).any(Node::is_error);
    // Such slashes may be a regular expression's or a comment's, and such a quote a raw string's.
    let is_unclear = match rest {
        [b'/', ..] => is_loose() && line()[1..].iter().any(|it| b"/*".contains(it)),
        [b'#', ..] => is_loose() && syntax.grammar.traits.line_breaks == LineBreaks::Blocks,
        [b'"', ..] => text[..at].ends_with(b"#"),
        _ => false,
    };
    if is_unclear {
        return None;
    } else if !syntax.grammar.traits.quotes.contains(&rest[0]) {
        return Some(at..at);
    }
    let is_triple = rest.starts_with(&[rest[0]; 3]);
    let quote = &rest[..if is_triple { 3 } else { 1 }];
    let may_span_lines = is_triple || quote == b"`";
    let mut end = quote.len();
    while end < rest.len() && !rest[end..].starts_with(quote) {
        if rest[end] == b'\n' && !may_span_lines {
            return None;
        }
        end += if rest[end] == b'\\' { 2 } else { 1 };
    }
    Some(at..text.len().min(at + end + quote.len()))
}

fn unbalanced(syntax: &Syntax<'_>, code: &[u8]) -> Option<(usize, FlawKind)> {
    // Markup that the grammar did not take for markup may have any bracket in its text, but no brace.
    let mut errors = syntax.errors.iter().map(|it| syntax.node(*it));
    let may_hold_prose = errors.any(|it| it.text().contains("</") || it.text().contains("/>"));
    let pairs: &[_] = if may_hold_prose {
        &[*b"{}"]
    } else {
        &[*b"{}", *b"()", *b"[]"]
    };
    let indent = |offset: usize| {
        let line = syntax.lines.text(syntax.text, syntax.lines.line_of(offset));
        line.len() - line.trim_ascii_start().len()
    };
    let (mut open, mut first_outdented) = (Vec::<usize>::new(), None);
    for (at, byte) in code.iter().enumerate() {
        if pairs.iter().any(|[opener, _]| opener == byte) {
            open.push(at);
        } else if let Some([opener, _]) = pairs.iter().find(|[_, closer]| closer == byte) {
            let Some(start) = open.pop() else {
                return Some((at, FlawKind::StrayBracket));
            };
            if code[start] != *opener {
                return Some(match open.iter().any(|it| code[*it] == *opener) {
                    true => (start, FlawKind::OpenBracket),
                    false => (at, FlawKind::StrayBracket),
                });
            }
            // A closer that stands left of its opener's line was most likely meant for an outer one.
            let starts_line = syntax.lines.position_of(at).1 as usize == indent(at);
            if first_outdented.is_none() && starts_line && indent(at) < indent(start) {
                first_outdented = Some(start);
            }
        }
    }
    let unclosed = open.pop()?;
    let likeliest = first_outdented.filter(|it| *it > unclosed);
    Some((likeliest.unwrap_or(unclosed), FlawKind::OpenBracket))
}

/// Python's rule: a line is deeper than the one before exactly when that ends in a colon, and returns only to a depth that is open.
fn misindented(code: &[u8]) -> Option<(usize, FlawKind)> {
    let (mut depths, mut brackets, mut opens_block, mut start) = (vec![0], 0, false, 0);
    for line in code.split_inclusive(|it| *it == b'\n') {
        let offset = start;
        start += line.len();
        let content = line.trim_ascii();
        if content.is_empty() {
            continue;
        }
        if brackets == 0 && !code[..offset].ends_with(b"\\\n") {
            let margin = &line[..line.len() - line.trim_ascii_start().len()];
            let depth = margin.iter().fold(0, |depth, byte| match byte {
                b'\t' => depth / 8 * 8 + 8,
                b' ' => depth + 1,
                _ => 0,
            });
            let is_deeper = depth > depths[depths.len() - 1];
            depths.retain(|it| *it <= depth);
            if is_deeper {
                depths.push(depth);
            }
            if is_deeper != opens_block || depths.last() != Some(&depth) {
                return Some((offset, FlawKind::Indentation));
            }
        }
        for byte in content {
            brackets += i32::from(b"([{".contains(byte)) - i32::from(b")]}".contains(byte));
        }
        opens_block = content.ends_with(b":");
    }
    opens_block.then(|| (code.trim_ascii_end().len(), FlawKind::Indentation))
}
