//! Judges syntax errors. Valid code has them too, where the grammar lags the language, so only an error that
//! may hide an import or an export makes a file count as failed.

use std::ops::Range;

use super::grammar::Role;
use super::tree::{Node, Syntax};
use crate::base::limits;
use crate::base::text::{has_word, is_word_byte};

/// How much text the errors cover, to compare two parses of one file.
pub fn extent(syntax: &Syntax<'_>) -> usize {
    syntax
        .errors
        .iter()
        .map(|error| syntax.node(*error).span().len() + 1)
        .sum()
}

/// Where the parser stumbled. An error that holds another only shows how much was given up.
pub fn error_lines(syntax: &Syntax<'_>) -> Vec<u32> {
    let errors = syntax.errors.iter().map(|error| syntax.node(*error));
    let innermost = errors.filter(|it| !it.children().any(Node::has_error));
    // Skipped tokens start at the fault. What was parsed and then given up ends there.
    let line = |error: Node<'_>| match error.children().all(Node::is_leaf) {
        true => error.line(),
        false => error.last_line(),
    };
    let mut lines: Vec<_> = innermost.map(line).collect();
    lines.dedup();
    lines.truncate(limits::EVIDENCE_ITEMS);
    lines
}

/// The lines that errors touch, for the masks that would spoil valid code elsewhere.
pub fn lines_with_errors(syntax: &Syntax<'_>) -> Vec<Range<usize>> {
    let (text, mut lines) = (syntax.text, Vec::<Range<usize>>::new());
    for span in syntax.errors.iter().map(|it| syntax.node(*it).span()) {
        let seen = lines.last().map_or(0, |it| it.end);
        if span.end >= seen {
            let start = text[..span.start].rfind('\n').map_or(0, |it| it + 1);
            let end = text[span.end..]
                .find('\n')
                .map_or(text.len(), |it| span.end + it);
            lines.push(start.max(seen)..end);
        }
    }
    lines
}

/// The first line at which an import or export may have been lost.
pub fn hiding_line(syntax: &Syntax<'_>) -> Option<u32> {
    let first = syntax.node(*syntax.errors.first()?);
    let words = syntax.grammar.traits.declaring_words;
    let declares = |leaf: Node<'_>| words.iter().any(|word| has_word(leaf.text(), word));
    let is_lost = |node: Node<'_>| {
        let is_loose = node.is_error() || node.parent().is_error();
        if node.is_leaf() && is_loose {
            node.role() != Role::Comment && declares(node)
        } else if node.kind().ends_with("identifier") && node.index > first.index {
            // After an error, a keyword that starts a line may be taken for a name.
            words.contains(&node.text())
                && !syntax.grammar.traits.declaring_names.contains(&node.text())
                && starts_line(node)
        } else {
            is_declaration(node) && node.has_error()
        }
    };
    syntax.nodes().find(|node| is_lost(*node)).map(Node::line)
}

fn starts_line(node: Node<'_>) -> bool {
    node.span().start == 0 || node.syntax.text.as_bytes()[node.span().start - 1] == b'\n'
}

/// A construct that is nothing but an import or a list of exports.
fn is_declaration(node: Node<'_>) -> bool {
    match node.kind() {
        "import_statement"
        | "import_from_statement"
        | "import_declaration"
        | "package_clause"
        | "use_declaration" => true,
        "export_statement" => node.field("declaration").is_none() && node.field("value").is_none(),
        _ => false,
    }
}

/// The starts of the unindented lines that begin with a declaring word, outside strings and comments.
pub fn declaration_starts(syntax: &Syntax<'_>) -> Vec<usize> {
    let starts_declaration = |start: &usize| {
        let rest = &syntax.text[*start..];
        let word = &rest[..rest
            .bytes()
            .position(|byte| !is_word_byte(byte))
            .unwrap_or(rest.len())];
        let is_quoted = |node: Node<'_>| {
            matches!(node.role(), Role::Atom | Role::Comment) && node.span().contains(start)
        };
        syntax.grammar.traits.declaring_words.contains(&word)
            && !syntax
                .node_at(*start)
                .lineage()
                .any(|node| is_quoted(node) && !node.has_error())
    };
    syntax
        .lines
        .starts()
        .skip(1)
        .filter(starts_declaration)
        .collect()
}
