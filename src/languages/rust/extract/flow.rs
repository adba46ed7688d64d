//! The order in which Rust runs a function, and what it does with results.

use crate::model::index::types::Taking;
use crate::semantic::index::flow::Flow;
use crate::semantic::index::results::Results;
use crate::syntax::tree::Node;

pub const FLOW: Flow = Flow {
    leaving_kinds: &[
        "return_expression",
        "break_expression",
        "continue_expression",
    ],
    block_kinds: &["block"],
    // A macro may make items.
    needs_no_reaching: |statement| {
        statement.kind().ends_with("_item")
            || matches!(
                statement.kind(),
                "use_declaration" | "macro_definition" | "macro_invocation" | "empty_statement"
            )
    },
    awaiting_kinds: &["await_expression"],
    is_async: |node| match node.kind() {
        "function_item" => Some(has_modifier(node, "async")),
        "closure_expression" => Some(node.has_keyword("async")),
        kind => matches!(kind, "async_block" | "gen_block").then_some(true),
    },
    ..Flow::PLAIN
};

pub const RESULTS: Results = Results {
    taking,
    ..Results::WRITTEN
};

pub fn has_modifier(function: Node<'_>, keyword: &str) -> bool {
    function
        .part("function_modifiers")
        .is_some_and(|modifiers| modifiers.has_keyword(keyword))
}

fn taking(value: Node<'_>) -> Option<Taking> {
    let holder = value.parent();
    Some(match (holder.kind(), value.field_name()) {
        (_, "condition") => Taking::Tested,
        ("for_expression", "value") => Taking::Iterated,
        ("try_expression" | "binary_expression" | "unary_expression" | "index_expression", _)
        | ("let_condition", "value") => Taking::Read,
        ("let_declaration", "value") => {
            let targets = holder
                .field("pattern")
                .filter(|pattern| pattern.kind() == "tuple_pattern" && pattern.has_keyword(","))?;
            let parts = || {
                targets.children().filter(|part| {
                    !matches!(part.text(), "(" | ")" | ",") && !part.kind().ends_with("comment")
                })
            };
            let count = parts().filter(|part| part.text() != "..").count();
            Taking::Unpacked {
                count: count as u32,
                allows_more: count < parts().count(),
            }
        }
        _ => return None,
    })
}
