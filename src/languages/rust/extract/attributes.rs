//! Reads Rust's attributes, each given as the text between `#[` and `]`.

use crate::languages::checker::is_among;
use crate::semantic::index::definitions::leading;
use crate::syntax::tree::Node;

const BUILT_IN: &str = "rustfmt clippy allow warn deny forbid expect cfg doc inline cold must_use deprecated track_caller test ignore \
    should_panic no_mangle unsafe repr non_exhaustive path link used macro_use macro_export target_feature";

fn path_of(attribute: &str) -> &str {
    attribute.split(['(', '=', ' ']).next().unwrap_or(attribute)
}

/// The last name of its path.
pub fn name_of(attribute: &str) -> &str {
    path_of(attribute).rsplit("::").next().unwrap_or(attribute)
}

/// The attribute itself, or those that it lists if it is a `cfg_attr`.
pub fn applied(attribute: &str) -> Vec<&str> {
    let Some(list) = attribute
        .strip_prefix("cfg_attr")
        .and_then(|rest| rest.trim_start().strip_prefix('(')?.strip_suffix(')'))
    else {
        return vec![attribute];
    };
    let (mut depth, mut is_quoted) = (0, false);
    let parts = list.split(|letter| {
        match letter {
            '"' => is_quoted = !is_quoted,
            '(' if !is_quoted => depth += 1,
            ')' if !is_quoted => depth -= 1,
            _ => {}
        }
        letter == ',' && depth == 0 && !is_quoted
    });
    parts
        .skip(1)
        .map(str::trim)
        .filter(|part| !part.is_empty())
        .collect()
}

/// The last names of an attribute's derives. The list may stand inside a `cfg_attr`.
pub fn derives(attribute: &str) -> impl Iterator<Item = &str> {
    let list = crate::base::text::split_at_word(attribute, "derive")
        .and_then(|(_, rest)| rest.strip_prefix('(')?.split(')').next());
    let paths = list.into_iter().flat_map(|list| list.split(','));
    paths
        .map(|path| path.rsplit("::").next().unwrap_or(path).trim())
        .filter(|name| !name.is_empty())
}

/// Whether an attribute is the compiler's own, as opposed to a macro that may rewrite its item or add others.
pub fn is_built_in(attribute: &str) -> bool {
    let is_own = |own: &str| is_among(BUILT_IN, path_of(own).split("::").next().unwrap_or(own));
    applied(attribute).into_iter().all(is_own)
}

/// Whether a macro only puts a runtime or a box around functions, as `tokio::main` does.
pub fn is_wrapping(attribute: &str) -> bool {
    matches!(name_of(attribute), "test" | "main" | "async_trait")
}

/// Those that stand before an item, nearest first.
pub fn attributes_of(item: Node<'_>) -> impl Iterator<Item = &str> {
    leading(item)
        .filter(|node| node.kind() == "attribute_item")
        .filter_map(Node::first_part)
        .map(Node::text)
}

/// Whether some builds may lack an item: it has a `cfg`, or a macro that only some builds apply.
pub fn is_conditional(item: Node<'_>) -> bool {
    attributes_of(item).any(|attribute| {
        applied(attribute).iter().any(|own| name_of(own) == "cfg")
            || (name_of(attribute) == "cfg_attr" && !is_built_in(attribute))
    })
}

/// Whether an attribute macro may rewrite an item. The helpers of a derive change nothing.
pub fn is_rewritten(item: Node<'_>) -> bool {
    let attributes =
        Vec::from_iter(attributes_of(item).flat_map(|own| applied(own).into_iter().rev()));
    let first_derive = attributes
        .iter()
        .rposition(|attribute| derives(attribute).next().is_some());
    let is_harmless = |attribute: &&str| {
        is_built_in(attribute)
            || is_wrapping(attribute)
            || matches!(name_of(attribute), "derive" | "proc_macro_derive")
    };
    !attributes[first_derive.unwrap_or(0)..]
        .iter()
        .all(is_harmless)
}
