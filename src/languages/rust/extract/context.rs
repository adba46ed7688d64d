//! What surrounds a use in Rust, and what a function takes.

use super::attributes::{attributes_of, is_built_in, is_rewritten, is_wrapping};
use crate::model::index::uses::{Marks, Passing, Receiver};
use crate::semantic::index::symbols::Argument;
use crate::semantic::index::symbols::Parameters;
use crate::semantic::index::symbols::WrittenParameter;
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
            match macro_called_with(node).and_then(|path| path.rsplit(':').next()) {
                Some(name) if !takes_expressions(name) => {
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
                    let call = node.lineage().find(|above| above.kind() != "token_tree");
                    let mut marks = Marks::UNSURE;
                    marks.set(
                        Marks::MAY_DECLARE,
                        (is_statement && !only_reports) || is_pattern,
                    );
                    marks.set(
                        Marks::IN_MACRO,
                        !is_pattern
                            && call.is_some_and(|call| call.kind() == "macro_invocation")
                            && !may_bind(node),
                    );
                    marks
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

/// The path of the macro whose arguments a tree of tokens is.
pub fn macro_called_with(tokens: Node<'_>) -> Option<&str> {
    let before = tokens.syntax.text[..tokens.span().start]
        .trim_end()
        .strip_suffix('!')?;
    let path = &before[before
        .trim_end_matches(|letter: char| letter.is_alphanumeric() || matches!(letter, '_' | ':'))
        .len()..];
    Some(path).filter(|path| !path.is_empty() && !path.ends_with(':'))
}

fn may_bind(arguments: Node<'_>) -> bool {
    arguments
        .descendants()
        .any(|token| matches!(token.text(), "|" | "let" | "for" | "=>" | "fn" | "use"))
}

pub fn parameters<'a>(function: Node<'a>, attributes: &[&str]) -> Option<Parameters<'a>> {
    if !attributes.iter().copied().all(is_built_in)
        || function.field("parameters")?.has_keyword("_")
        // An attribute may take a parameter away. A mask may have kept it out of the tree.
        || function.field_text("parameters")?.contains("#[")
        || is_rewritten_by_holder(function)
    {
        return None;
    }
    let mut parameters = Parameters {
        receiver: Receiver::None,
        list: Vec::new(),
    };
    for parameter in function.field("parameters")?.parts() {
        let name = parameter.field_text("pattern").unwrap_or("_");
        match parameter.kind() {
            "variadic_parameter" => return None,
            "self_parameter" => parameters.receiver = Receiver::Instance,
            _ if name == "self" || name.ends_with(" self") => {
                parameters.receiver = Receiver::Instance
            }
            // An `Fn` lists only types.
            "parameter" => {
                parameters
                    .list
                    .push(WrittenParameter::new(name, Passing::ByPosition, parameter))
            }
            _ => parameters.list.push(WrittenParameter {
                name,
                passing: Passing::ByPosition,
                is_optional: false,
                written_type: Some(parameter),
                default: None,
            }),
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
