//! Takes out the code that no build compiles, as the compiler does before it looks at any name.

use std::ops::Range;

use crate::syntax::grammar::Role;
use crate::syntax::grammar::fill;
use crate::syntax::tree::{Node, Syntax};

/// A condition that is nested deeper is taken to hold in some build.
const DEEPEST: usize = 16;

/// The text with blanks for all that stands under `#[cfg(false)]` or its like. `None` when nothing does.
pub fn without_disabled_code(syntax: &Syntax<'_>) -> Option<String> {
    let attributes = syntax.nodes_of(&["attribute_item", "inner_attribute_item"]);
    let mut disabling = attributes
        .filter(|attribute| disables(*attribute))
        .peekable();
    disabling.peek()?;
    let mut text = syntax.text.as_bytes().to_vec();
    for attribute in disabling {
        fill(&mut text, governed_by(attribute), b' ');
    }
    String::from_utf8(text).ok()
}

fn disables(item: Node<'_>) -> bool {
    let attribute = item.first_part().filter(|attribute| {
        attribute
            .first_part()
            .is_some_and(|name| name.text() == "cfg")
    });
    let conditions = attribute.and_then(|attribute| attribute.field("arguments"));
    conditions.is_some_and(|list| values(list, 0) == [Some(false)])
}

/// The value of each condition in a bracketed list. `None` for one that depends on the build.
fn values(list: Node<'_>, depth: usize) -> Vec<Option<bool>> {
    let tokens: Vec<_> = list
        .children()
        .filter(|token| token.role() != Role::Comment && !matches!(token.text(), "(" | ")"))
        .collect();
    let value = |condition: &[Node<'_>]| match condition {
        [word] => word.text().to_lowercase().parse().ok(),
        [operator, operands] if depth < DEEPEST => {
            let operands = values(*operands, depth + 1);
            let decided_by = |decisive: bool| match operands.contains(&Some(decisive)) {
                true => Some(decisive),
                false => (!operands.contains(&None)).then_some(!decisive),
            };
            match operator.text() {
                "any" => decided_by(true),
                "all" => decided_by(false),
                "not" => decided_by(true).map(|holds| !holds),
                _ => None,
            }
        }
        _ => None,
    };
    tokens
        .split(|token| token.text() == ",")
        .filter(|condition| !condition.is_empty())
        .map(value)
        .collect()
}

/// The item, statement or element that an attribute stands on, with all its attributes.
fn governed_by(attribute: Node<'_>) -> Range<usize> {
    let holder = attribute.parent();
    let first = crate::semantic::index::definitions::leading(attribute)
        .last()
        .unwrap_or(attribute);
    let mut later = siblings_after(attribute)
        .take_while(|node| !matches!(node.text(), "}" | ")" | "]" | ">" | "|"));
    let last = match holder.kind() {
        _ if attribute.kind() == "inner_attribute_item" => later.last(),
        "match_arm" => return holder.span(),
        "field_initializer" | "shorthand_field_initializer" => {
            let comma = siblings_after(holder)
                .next()
                .filter(|node| node.text() == ",");
            Some(comma.unwrap_or(holder))
        }
        "block" | "declaration_list" | "source_file" | "" => {
            later.find(|node| !matches!(node.role(), Role::Attribute | Role::Comment))
        }
        _ => later
            .by_ref()
            .scan(false, |has_ended, node| {
                (!std::mem::replace(has_ended, node.text() == ",")).then_some(node)
            })
            .last(),
    };
    first.span().start..last.unwrap_or(attribute).span().end
}

fn siblings_after(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let end = node.parent().raw().after;
    let next = move |earlier: &Node<'_>| {
        (earlier.raw().after < end).then(|| node.syntax.node(earlier.raw().after))
    };
    std::iter::successors(next(&node), next)
}
