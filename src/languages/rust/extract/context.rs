//! What surrounds a use in Rust, and what a function takes.

use crate::model::index::uses::{Marks, Passing, Receiver};
use crate::semantic::index::definitions::leading;
use crate::semantic::index::symbols::Argument;
use crate::semantic::index::symbols::Parameters;
use crate::syntax::tree::Node;

/// The macros of the standard library whose arguments are plain expressions.
pub fn takes_expressions(name: &str) -> bool {
    name.starts_with("assert")
        || name.starts_with("debug_assert")
        || matches!(
            name,
            "print"
                | "println"
                | "eprint"
                | "eprintln"
                | "format"
                | "write"
                | "writeln"
                | "panic"
                | "vec"
                | "dbg"
                | "matches"
        )
}

pub fn marks(node: Node<'_>) -> Marks {
    let holder = node.parent();
    match node.kind() {
        "block" if holder.kind() == "function_item" => Marks::DEFERRED,
        "macro_definition" | "attribute_item" => Marks::UNSURE | Marks::MAY_DECLARE,
        "inner_attribute_item" => Marks::UNSURE,
        "assignment_expression" if node.first_part().is_some_and(is_cut_closure) => Marks::UNSURE,
        "function_item" | "impl_item" | "mod_item" | "trait_item" | "struct_item" | "enum_item"
        | "foreign_mod_item" | "const_item" | "static_item" | "type_item"
            if is_rewritten(node) =>
        {
            Marks::MAY_BE_SUPPLIED
        }
        "token_tree" => {
            let before = node.syntax.text[..node.span().start].trim_end();
            let called = before.strip_suffix('!').map(|rest| {
                let start = rest
                    .trim_end_matches(|it: char| it.is_alphanumeric() || it == '_')
                    .len();
                &rest[start..]
            });
            match called {
                Some(name) if !name.is_empty() && !takes_expressions(name) => {
                    // The grammar takes `pin! { … } (&mut it)` for a call.
                    let is_statement = (holder.field_name() == "function")
                        || matches!(
                            holder.parent().kind(),
                            "" | "source_file"
                                | "expression_statement"
                                | "declaration_list"
                                | "block"
                        );
                    let only_reports = matches!(
                        name,
                        "trace"
                            | "debug"
                            | "info"
                            | "warn"
                            | "error"
                            | "bail"
                            | "ensure"
                            | "unreachable"
                            | "todo"
                    );
                    let is_pattern = holder.field_name() == "pattern"
                        || holder.parent().kind().ends_with("pattern");
                    if (is_statement && !only_reports) || is_pattern {
                        Marks::UNSURE | Marks::MAY_DECLARE
                    } else {
                        Marks::UNSURE
                    }
                }
                // Its arguments may bind names of their own.
                Some(name)
                    if name.contains("matches")
                        || ["|", "let ", "for ", "=>", "fn ", "use "]
                            .iter()
                            .any(|it| node.text().contains(it)) =>
                {
                    Marks::ALTERNATIVE
                }
                _ => Marks::empty(),
            }
        }
        _ => Marks::empty(),
    }
}

/// The grammar ends `|it| _ = f(it)` and `&|it| _ = f(it)` before the `=`.
fn is_cut_closure(left: Node<'_>) -> bool {
    let before_blank = left.text().strip_suffix('_').unwrap_or("");
    left.kind() == "closure_expression" || before_blank.trim_end().ends_with('|')
}

/// Whether an attribute macro may rewrite an item. The helpers of a derive change nothing.
fn is_rewritten(item: Node<'_>) -> bool {
    let attributes = || {
        leading(item)
            .filter(|it| it.kind() == "attribute_item")
            .filter_map(Node::first_part)
            .map(Node::text)
    };
    let is_harmless = |it: &str| {
        is_built_in(it)
            || it.contains("derive")
            || ["test", "main", "async_trait"].iter().any(|name| {
                it.split('(')
                    .next()
                    .is_some_and(|it| it.ends_with(name) && !it.ends_with("proptest"))
            })
    };
    let first_derive = attributes()
        .collect::<Vec<_>>()
        .iter()
        .rposition(|it| it.contains("derive"));
    attributes()
        .skip(first_derive.unwrap_or(0))
        .any(|it| !is_harmless(it) && !it.starts_with("cfg_attr"))
}

/// Whether an attribute is the compiler's own, as opposed to a macro that may rewrite its item or add others.
pub fn is_built_in(attribute: &str) -> bool {
    let name = attribute.split(['(', '=', ' ']).next().unwrap_or(attribute);
    name.starts_with("rustfmt::")
        || name.starts_with("clippy::")
        || matches!(
            name,
            "allow"
                | "warn"
                | "deny"
                | "forbid"
                | "expect"
                | "cfg"
                | "doc"
                | "inline"
                | "cold"
                | "must_use"
                | "deprecated"
                | "track_caller"
                | "test"
                | "ignore"
                | "should_panic"
                | "no_mangle"
                | "unsafe"
                | "repr"
                | "non_exhaustive"
                | "path"
                | "link"
                | "used"
                | "macro_use"
                | "macro_export"
                | "target_feature"
        )
        || (name == "cfg_attr"
            && ["doc(", "allow(", "inline", "track_caller"]
                .iter()
                .any(|it| attribute.contains(it)))
}

pub fn parameters<'a>(function: Node<'a>, attributes: &[&str]) -> Option<Parameters<'a>> {
    if !attributes.iter().copied().all(is_built_in) || is_rewritten_by_holder(function) {
        return None;
    }
    let mut parameters = Parameters {
        receiver: Receiver::None,
        list: Vec::new(),
    };
    for parameter in function.field("parameters")?.parts() {
        let name = parameter.field_text("pattern").unwrap_or("_");
        match parameter.kind() {
            "attribute_item" | "variadic_parameter" => return None,
            "self_parameter" => parameters.receiver = Receiver::Instance,
            _ if name == "self" || name.ends_with(" self") => {
                parameters.receiver = Receiver::Instance
            }
            _ => parameters.list.push((name, Passing::ByPosition, false)),
        }
    }
    Some(parameters)
}

/// An attribute macro on an `impl` or a trait may rewrite its methods.
fn is_rewritten_by_holder(function: Node<'_>) -> bool {
    let holder = function.parent().parent();
    if !matches!(holder.kind(), "impl_item" | "trait_item") {
        return false;
    }
    let previous = holder
        .syntax
        .node(holder.index - 1)
        .lineage()
        .find(|it| it.kind() == "attribute_item");
    let attribute = previous.and_then(Node::first_part).map(Node::text);
    attribute.is_some_and(|text| !is_built_in(text) && !text.contains("async_trait"))
}

pub fn string(node: Node<'_>) -> Option<(&str, bool)> {
    Some((super::string_value(node)?, false))
}

/// An attribute may take an argument away.
pub fn argument(node: Node<'_>) -> Argument<'_> {
    if node.kind() == "attribute_item" {
        Argument::Spread(node)
    } else {
        Argument::Positional(node)
    }
}
