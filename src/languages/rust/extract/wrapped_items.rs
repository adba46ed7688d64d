//! Reads the items inside a macro call such as `cfg_rt! { pub fn spawn() {} }`, which the grammar leaves as tokens.

use std::ops::Range;

use crate::syntax::grammar::{Role, fill};
use crate::syntax::parse::{parse_masked, parse_parts};
use crate::syntax::tree::{Node, Syntax};

const ITEM_STARTS: [&str; 14] = [
    "pub",
    "fn",
    "impl",
    "use",
    "mod",
    "struct",
    "enum",
    "const",
    "type",
    "trait",
    "unsafe",
    "async",
    "extern",
    "macro_rules",
];

/// The tree with such calls replaced by their items, and their spans. `None` when there are none, or what they hold is not Rust.
pub fn unwrap<'a>(syntax: &Syntax<'a>) -> Option<(Syntax<'a>, Vec<Range<usize>>)> {
    let mut masked: Option<Vec<u8>> = None;
    let mut blank = |span| fill(masked.get_or_insert_with(|| syntax.text.into()), span, b' ');

    let mut calls: Vec<_> = syntax.nodes_of(&["macro_invocation"]).collect();
    calls.retain(|node| is_among_items(*node));
    let mut pending: Vec<_> = calls
        .iter()
        .filter_map(|call| Some((call.span().start, call.part("token_tree")?)))
        .collect();
    while let Some((start, tree)) = pending.pop() {
        let tokens: Vec<_> = tree
            .children()
            .filter(|token| token.role() != Role::Comment)
            .collect();
        if !holds_items(&tokens) {
            continue;
        }
        // Documentation is often most of the text, and blanks are quicker to parse.
        for comment in tree.children().filter(|it| it.role() == Role::Comment) {
            blank(comment.span());
        }
        blank(start..tree.span().start + 1);
        blank(tree.span().end - 1..tree.span().end);
        // Such a macro may take its condition in the form of an inner attribute.
        if let [_, hash, bang, condition, ..] = tokens[..]
            && [hash.text(), bang.text()] == ["#", "!"]
        {
            blank(hash.span().start..condition.span().end);
        }
        let mut branch_start = None;
        for (index, token) in tokens.iter().enumerate() {
            let is_block = token.kind() == "token_tree" && token.text().starts_with('{');
            if matches!(token.text(), "if" | "else") {
                branch_start.get_or_insert(token.span().start);
            } else if is_block && let Some(start) = branch_start.take() {
                pending.push((start, *token));
            } else if is_block && index > 2 && tokens[index - 1].text() == "!" {
                pending.push((tokens[index - 2].span().start, *token));
            }
        }
    }
    let masked = masked?;
    calls.retain(|call| masked[call.span()] != *call.text().as_bytes());
    let spans = calls.iter().map(|call| call.span()).collect();
    let unwrapped = if syntax.errors.is_empty() {
        let calls: Vec<_> = calls.iter().map(|call| call.index).collect();
        parse_parts(syntax, &masked, &calls).ok()?
    } else {
        parse_masked(syntax.text, &masked, syntax.grammar).ok()?
    };
    (unwrapped.errors.len() <= syntax.errors.len()).then_some((unwrapped, spans))
}

fn is_among_items(call: Node<'_>) -> bool {
    let holder = call.parent();
    holder.index == 0 || holder.kind() == "declaration_list"
}

/// Whether the tokens of a macro call start with an item, another such call, or the `if #[cfg]` of `cfg_if!`.
fn holds_items(tokens: &[Node<'_>]) -> bool {
    let words: Vec<_> = tokens.iter().map(|token| token.text()).collect();
    let is_special = words.windows(2).any(|pair| pair == ["static", "ref"]) || words.contains(&"$");
    let mut rest = &words[..];
    if let ["{", inside @ .., "}"] = rest {
        rest = inside;
    }
    while let ["#", "!", _, after @ ..] | ["#", _, after @ ..] = rest {
        rest = after;
    }
    match rest {
        _ if is_special || words.first() != Some(&"{") => false,
        // As in `thread_local!`, such a macro gives its statics other types than the written ones.
        ["static", ..] | ["pub", "static", ..] | ["pub", _, "static", ..] => false,
        ["if", "#", ..] | [_, "!", ..] => true,
        [first, ..] => ITEM_STARTS.contains(first),
        [] => false,
    }
}
