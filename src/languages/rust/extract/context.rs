//! What surrounds a use in Rust, and what a function takes.

use super::attributes::{attributes_of, is_built_in, is_rewritten, is_wrapping};
use crate::model::index::uses::{Marks, Passing, Receiver};
use crate::semantic::index::symbols::Argument;
use crate::semantic::index::symbols::Parameters;
use crate::syntax::tree::Node;

/// The macros of the standard library whose arguments are plain expressions.
pub fn takes_expressions(name: &str) -> bool {
    matches!(
        name,
        "assert"
            | "assert_eq"
            | "assert_ne"
            | "debug_assert"
            | "debug_assert_eq"
            | "debug_assert_ne"
            | "format_args"
            | "todo"
            | "unimplemented"
            | "unreachable"
            | "print"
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
                        "trace" | "debug" | "info" | "warn" | "error" | "bail" | "ensure"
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
                Some(name) if name == "matches" || may_bind(node) => Marks::ALTERNATIVE,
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

fn may_bind(arguments: Node<'_>) -> bool {
    arguments
        .descendants()
        .any(|token| matches!(token.text(), "|" | "let" | "for" | "=>" | "fn" | "use"))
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
    attributes_of(holder).any(|attribute| !is_built_in(attribute) && !is_wrapping(attribute))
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
