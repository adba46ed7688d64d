//! The order in which Python runs a function, and what it does with results.

use super::literal;
use crate::model::index::types::Taking;
use crate::semantic::index::flow::Flow;
use crate::semantic::index::results::{Display, Given, Results};
use crate::syntax::tree::Node;

pub const FLOW: Flow = Flow {
    leaving_kinds: &[
        "return_statement",
        "raise_statement",
        "break_statement",
        "continue_statement",
    ],
    block_kinds: &["block"],
    // A `yield` makes its function a generator wherever it stands.
    needs_no_reaching: |statement| {
        statement
            .first_part()
            .is_some_and(|part| part.kind() == "yield")
    },
    bound_from,
    may_run_after,
    awaiting_kinds: &["await", "for_statement", "with_statement"],
    awaits: |node| match node.kind() {
        // Before it was a keyword, it could be a function.
        "await" => !node.text()["await".len()..].starts_with('('),
        _ => node.has_keyword("async"),
    },
    is_async: |node| match node.kind() {
        "function_definition" => Some(node.has_keyword("async")),
        kind => (kind == "generator_expression").then_some(true),
    },
};

pub const RESULTS: Results = Results {
    giving_kinds: &["return_statement", "yield"],
    given: |node| match node.kind() {
        "yield" => Some(Given::Yielded(
            node.first_part().filter(|_| !node.has_keyword("from")),
        )),
        _ => node.first_part().map(Given::Returned),
    },
    display,
    taking,
    ..Results::WRITTEN
};

fn bound_from(name: Node<'_>) -> usize {
    let whole = super::bindings::target(name);
    let holder = whole.parent();
    match (holder.kind(), whole.field_name()) {
        (
            "assignment" | "augmented_assignment" | "function_definition" | "class_definition",
            "left" | "name",
        ) => holder.span().end,
        ("for_statement", _) => holder.field("right").unwrap_or(holder).span().end,
        ("aliased_import" | "dotted_name" | "as_pattern", _) => name.span().start,
        // The parts of an expression do not run from left to right.
        ("named_expression", _) => name
            .lineage()
            .find(|above| above.parent().kind() == "block")
            .map_or(0, |statement| statement.span().start),
        _ => 0,
    }
}

fn may_run_after(reference: Node<'_>, binding: Node<'_>) -> bool {
    // `total = total + 1` cannot be the first to bind `total`, in any turn.
    let is_always_run = |part: &Node<'_>| {
        matches!(
            part.parent().kind(),
            "binary_operator" | "assignment" | "augmented_assignment"
        ) || (part.parent().kind() == "boolean_operator" && part.field_name() == "left")
    };
    let needs_itself = reference
        .lineage()
        .take_while(is_always_run)
        .any(|part| part.parent() == binding.parent());
    !needs_itself
        && reference.lineage().any(|above| match above.kind() {
            "for_statement" => {
                above.span().contains(&binding.span().start)
                    && !above
                        .field("right")
                        .is_some_and(|walked| walked.span().contains(&reference.span().start))
            }
            "while_statement" => above.span().contains(&binding.span().start),
            kind => kind == "generator_expression",
        })
}

fn display(value: Node<'_>) -> Option<Display<'_>> {
    match value.kind() {
        "tuple" | "expression_list" if value.parts().all(|part| part.kind() != "list_splat") => {
            Some(Display::Tuple(value.parts().count()))
        }
        "dictionary" => value
            .parts()
            .map(|pair| literal(pair.field("key")?))
            .collect::<Option<_>>()
            .map(Display::Mapping),
        _ => None,
    }
}

fn taking(value: Node<'_>) -> Option<Taking> {
    let is_passed_on = |node: &Node<'_>| node.parent().kind() == "parenthesized_expression";
    let whole = value.lineage().find(|node| !is_passed_on(node))?;
    let holder = whole.parent();
    Some(match (holder.kind(), whole.field_name()) {
        (_, "condition") | ("not_operator" | "if_clause", _) | ("boolean_operator", "left") => {
            Taking::Tested
        }
        ("boolean_operator", _) if holder.field_name() == "condition" => Taking::Tested,
        ("assert_statement", _) if holder.first_part() == Some(whole) => Taking::Tested,
        ("conditional_expression", _) if holder.parts().nth(1) == Some(whole) => Taking::Tested,
        ("for_statement" | "for_in_clause", "right") | ("list_splat" | "dictionary_splat", _) => {
            Taking::Iterated
        }
        ("subscript", "value") | ("binary_operator" | "unary_operator" | "with_item", _) => {
            Taking::Read
        }
        ("as_pattern", _) if holder.parent().kind() == "with_item" => Taking::Read,
        ("comparison_operator", _) if value.kind() == "call" => Taking::Read,
        ("argument_list", _) if reads_its_argument(holder.parent().field_text("function")?) => {
            Taking::Read
        }
        ("assignment", "right") => {
            let targets = holder.field("left").filter(|left| {
                matches!(
                    left.kind(),
                    "pattern_list" | "tuple_pattern" | "list_pattern"
                )
            })?;
            let count = targets
                .parts()
                .filter(|target| target.kind() != "list_splat_pattern")
                .count();
            // `(one) = …` has no comma, and unpacks nothing.
            (targets.kind() != "tuple_pattern" || targets.has_keyword(",")).then_some(
                Taking::Unpacked {
                    count: count as u32,
                    allows_more: count < targets.parts().count(),
                },
            )?
        }
        ("expression_statement", _) if value.kind() == "call" => Taking::Dropped,
        _ => return None,
    })
}

fn reads_its_argument(built_in: &str) -> bool {
    matches!(
        built_in,
        "all"
            | "any"
            | "bool"
            | "dict"
            | "enumerate"
            | "float"
            | "int"
            | "len"
            | "list"
            | "max"
            | "min"
            | "reversed"
            | "set"
            | "sorted"
            | "sum"
            | "tuple"
            | "zip"
    )
}
