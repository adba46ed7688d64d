//! The order in which JavaScript runs a function, and what it does with results.

use super::name_of;
use crate::model::index::types::Taking;
use crate::semantic::index::flow::Flow;
use crate::semantic::index::results::{Display, Given, Results};
use crate::semantic::index::symbols::Step;
use crate::syntax::grammar::Role;
use crate::syntax::tree::Node;

pub const FLOW: Flow = Flow {
    leaving_kinds: &[
        "return_statement",
        "throw_statement",
        "break_statement",
        "continue_statement",
    ],
    block_kinds: &["statement_block", "switch_case", "switch_default"],
    // Many end each case with `break`, whatever comes before it.
    needs_no_reaching: |statement| {
        matches!(
            statement.kind(),
            "function_declaration"
                | "generator_function_declaration"
                | "function_signature"
                | "interface_declaration"
                | "type_alias_declaration"
                | "variable_declaration"
                | "empty_statement"
                | "break_statement"
        )
    },
    bound_from,
    // The default in a pattern may read what the pattern has bound already.
    may_run_after: |reference, binding| {
        reference.span().start > binding.span().start
            && super::bindings::pattern(binding)
                .span()
                .contains(&reference.span().start)
    },
    awaiting_kinds: &["await_expression", "for_in_statement"],
    awaits: |node| match node.kind() {
        // In a script it may be a function.
        "await_expression" => !node.text()["await".len()..].starts_with('('),
        _ => node.has_keyword("await"),
    },
    is_async: |node| (node.role() == Role::Callable).then(|| node.has_keyword("async")),
};

pub const RESULTS: Results = Results {
    giving_kinds: &["return_statement", "arrow_function"],
    given: |node| match node.kind() {
        "arrow_function" => node
            .field("body")
            .filter(|body| body.kind() != "statement_block")
            .map(Given::Returned),
        _ => node.first_part().map(Given::Returned),
    },
    display,
    taking,
    passed_through: super::callbacks::passed_through,
};

fn bound_from(name: Node<'_>) -> usize {
    let holder = super::bindings::pattern(name).parent();
    match holder.kind() {
        _ if name
            .lineage()
            .any(|above| above.kind() == "ambient_declaration") =>
        {
            0
        }
        "variable_declarator" if holder.parent().kind() == "lexical_declaration" => {
            holder.span().end
        }
        "class_declaration" | "abstract_class_declaration" => holder.span().start,
        _ => 0,
    }
}

fn display(value: Node<'_>) -> Option<Display<'_>> {
    let is_wrapper = |node: &Node<'_>| {
        matches!(
            node.kind(),
            "parenthesized_expression" | "satisfies_expression"
        ) || (node.kind() == "as_expression" && node.has_keyword("const"))
    };
    let literal = std::iter::successors(Some(value), |node| node.first_part())
        .find(|node| !is_wrapper(node))?;
    match literal.kind() {
        "object" if literal.first_part().is_some() => literal
            .parts()
            .map(entry)
            .collect::<Option<_>>()
            .map(Display::Object),
        "array"
            if literal.parent().kind() == "as_expression"
                && literal.part("spread_element").is_none() =>
        {
            Some(Display::Tuple(literal.parts().count()))
        }
        _ => None,
    }
}

fn entry(property: Node<'_>) -> Option<(&str, Step<'_>, Node<'_>)> {
    if property.kind() == "shorthand_property_identifier" {
        return Some((property.text(), Step::Through(property), property));
    }
    let key = property
        .field("key")
        .or(property.field("name"))
        .filter(|key| {
            matches!(key.kind(), "property_identifier" | "string") && key.text() != "__proto__"
        })?;
    Some((
        name_of(key),
        Step::declared(None, property.field("value")),
        property,
    ))
}

fn taking(value: Node<'_>) -> Option<Taking> {
    let whole = value
        .lineage()
        .find(|node| node.parent().kind() != "parenthesized_expression")?;
    let holder = whole.parent();
    let operator = Some(holder)
        .filter(|holder| matches!(holder.kind(), "unary_expression" | "binary_expression"))
        .and_then(|holder| holder.field_text("operator"));
    let is_plain_literal =
        |side: Node<'_>| matches!(side.kind(), "string" | "number" | "true" | "false");
    let is_tested = |node: Node<'_>| match node.field_name() {
        "left" => matches!(node.parent().field_text("operator"), Some("&&" | "||")),
        field => field == "condition",
    };
    let taking = match (holder.kind(), whole.field_name(), operator) {
        (_, "condition", _) | (_, _, Some("!")) | (_, "left", Some("&&" | "||")) => Taking::Tested,
        (_, _, Some("&&" | "||")) if holder.lineage().take(2).any(is_tested) => Taking::Tested,
        ("for_in_statement", "right", _) | ("spread_element", ..) => Taking::Iterated,
        ("subscript_expression", "object", _)
            if holder
                .field("index")
                .is_some_and(|index| index.kind() == "number") =>
        {
            Taking::Read
        }
        ("template_substitution", ..) if holder.parent().field_name() != "arguments" => {
            Taking::Read
        }
        ("binary_expression", _, Some("+" | "-" | "*" | "/" | "%" | ">=" | "<=")) => Taking::Read,
        ("binary_expression", _, Some("===" | "!==" | "==" | "!=" | "<" | ">"))
            if holder.parts().any(is_plain_literal) =>
        {
            Taking::Read
        }
        ("variable_declarator", "value", _) => {
            let targets = holder
                .field("name")
                .filter(|name| name.kind() == "array_pattern")?;
            let named = targets
                .parts()
                .filter(|target| !matches!(target.kind(), "rest_pattern" | "assignment_pattern"));
            Taking::Unpacked {
                count: named.count() as u32,
                allows_more: true,
            }
        }
        _ => return None,
    };
    // What `a?.b()` gives may be worth a test, whatever `b` returns.
    let mut links = std::iter::successors(Some(value), |link| {
        link.field("function").or(link.field("object"))
    });
    (!links.any(|link| link.children().any(|part| part.text() == "?."))).then_some(taking)
}
