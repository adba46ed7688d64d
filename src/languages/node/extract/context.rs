//! What surrounds a use in TypeScript, and what a function takes.

use super::{literal, usage};
use crate::model::index::uses::{Failures, Marks, Passing, Receiver};
use crate::semantic::index::binder::Binder;
use crate::semantic::index::symbols::Argument;
use crate::semantic::index::symbols::Parameters;
use crate::semantic::index::symbols::WrittenParameter;
use crate::syntax::grammar::Role;
use crate::syntax::tree::Node;

pub fn marks(node: Node<'_>) -> Marks {
    let mut marks = match node.kind() {
        _ if node.role() == Role::Callable => Marks::DEFERRED,
        "call_expression" | "new_expression" => Marks::IN_LOAD_CALL,
        "decorator" => Marks::IN_DECORATOR,
        "extends_clause" => Marks::IN_BASE,
        "implements_clause" => Marks::IN_BASE | Marks::IN_TYPE,
        "export_statement"
            if node.field("declaration").is_none() && node.field("value").is_none() =>
        {
            Marks::IN_EXPORT_LIST
        }
        "try_statement" | "switch_body" => Marks::CONDITIONAL,
        "type_identifier" => Marks::IN_TYPE,
        // No code is emitted for the key of such a member.
        "computed_property_name"
            if ["declare", "abstract"]
                .iter()
                .any(|word| node.parent().has_keyword(word)) =>
        {
            Marks::IN_TYPE
        }
        "ambient_declaration" if node.has_keyword("global") => Marks::IN_TYPE | Marks::GLOBAL,
        "if_statement" if node.text().starts_with("global") => Marks::IN_TYPE | Marks::GLOBAL,
        "sequence_expression" | "arguments" | "array"
            if node.parts().any(may_be_type_arguments) =>
        {
            Marks::UNSURE
        }
        _ if may_be_type_arguments(node) => Marks::UNSURE,
        _ if usage::is_type_position(node) => Marks::IN_TYPE,
        _ => Marks::empty(),
    };
    let holder = node.parent();
    marks |= match (node.field_name(), holder.kind()) {
        ("", _) => Marks::empty(),
        ("value", "public_field_definition") if !holder.has_keyword("static") => Marks::DEFERRED,
        ("left", "assignment_expression") => Marks::WRITTEN,
        ("right", "binary_expression") if holder.field_text("operator") == Some("instanceof") => {
            Marks::INSPECTED
        }
        ("consequence" | "alternative", _) => Marks::CONDITIONAL,
        ("body", "for_statement" | "for_in_statement" | "while_statement") => Marks::CONDITIONAL,
        ("right", "binary_expression")
            if matches!(holder.field_text("operator"), Some("&&" | "||" | "??")) =>
        {
            Marks::CONDITIONAL
        }
        _ => Marks::empty(),
    };
    marks
}

/// The grammar takes `await load<Row, any>(id)` and ``styled.div<Props>`…` `` for comparisons. People put a space before a real `<`.
fn may_be_type_arguments(node: Node<'_>) -> bool {
    const WIDEST_UNION: usize = 32;
    let is_opening = |it: Node<'_>| {
        it.text() == "<" && !it.syntax.text[..it.span().start].ends_with(char::is_whitespace)
    };
    // In `sql<A | B>`, the comparison is the first operand of the union.
    let operands = std::iter::successors(Some(node), |it| {
        it.field("left")
            .filter(|_| matches!(it.field_text("operator"), Some("|" | "&")))
    });
    node.kind() == "binary_expression"
        && operands
            .take(WIDEST_UNION)
            .any(|it| it.field("operator").is_some_and(is_opening))
}

/// A `try` excuses nothing that the compiler checks, but it does excuse a load that fails.
pub fn guard<'a>(node: Node<'a>, _: &Binder<'a>) -> Option<(Node<'a>, Failures)> {
    if node.kind() != "try_statement" {
        return None;
    }
    Some((node.field("body")?, Failures::IMPORT))
}

pub fn parameters<'a>(function: Node<'a>, _decorators: &[&str]) -> Option<Parameters<'a>> {
    // The type of the variable, not the function that it holds, says what a call must pass.
    let is_typed_outside =
        function.field_name() == "value" && function.parent().field("type").is_some();
    if is_typed_outside {
        return None;
    }
    let mut list = Vec::new();
    if let Some(only) = function.field("parameter") {
        list.push(WrittenParameter::new(
            only.text(),
            Passing::ByPosition,
            only,
        ));
    }
    for parameter in function
        .field("parameters")
        .into_iter()
        .flat_map(Node::parts)
    {
        let pattern = parameter.field("pattern")?;
        if pattern.text() == "this" {
            continue;
        }
        // `...args: [id: string, days?: number]` is a list of parameters.
        let tuple = parameter
            .field("type")
            .and_then(Node::first_part)
            .filter(|it| it.kind() == "tuple_type" && pattern.kind() == "rest_pattern");
        if let Some(tuple) =
            tuple.filter(|it| !it.text().contains("...") && !it.text().contains("void"))
        {
            let name = |it: Node<'a>| it.field_text("name").unwrap_or(it.text());
            list.extend(tuple.parts().map(|it| WrittenParameter {
                is_optional: it.kind().starts_with("optional"),
                ..WrittenParameter::new(name(it), Passing::Either, it)
            }));
            continue;
        }
        if parameter.field("type").is_some_and(may_be_void) {
            return None;
        }
        let passing = if pattern.kind() == "rest_pattern" {
            Passing::OtherPositions
        } else {
            Passing::ByPosition
        };
        let is_optional =
            parameter.kind() == "optional_parameter" || parameter.field("value").is_some();
        let name = if pattern.is_leaf() {
            pattern.text()
        } else {
            "{…}"
        };
        list.push(WrittenParameter {
            is_optional,
            ..WrittenParameter::new(name, passing, parameter)
        });
    }
    Some(Parameters {
        receiver: Receiver::None,
        list,
    })
}

/// An argument of type `void` may be left out. A type parameter may stand for `void`, as in `Deferred<void>`.
fn may_be_void(annotation: Node<'_>) -> bool {
    let is_choice = |node: Node<'_>| {
        matches!(
            node.kind(),
            "type_annotation" | "union_type" | "parenthesized_type"
        )
    };
    let is_outer_parameter = |name: &str| {
        // The function's own type parameters are inferred from its arguments.
        let function = annotation.parent().parent().parent();
        let generics = function.parent().lineage().filter(|above| {
            above.role() == Role::Callable
                || matches!(
                    above.kind(),
                    "class"
                        | "class_declaration"
                        | "abstract_class_declaration"
                        | "interface_declaration"
                        | "type_alias_declaration"
                )
        });
        let mut parameters = generics
            .filter_map(|generic| generic.field("type_parameters"))
            .flat_map(Node::parts);
        parameters.any(|parameter| parameter.field_text("name") == Some(name))
    };
    annotation.walk(is_choice).any(|choice| {
        choice.text() == "void"
            || (choice.kind() == "type_identifier" && is_outer_parameter(choice.text()))
    })
}

pub fn string(node: Node<'_>) -> Option<(&str, bool)> {
    if let Some(value) = literal(node) {
        let is_start_of_sum =
            node.field_name() == "left" && node.parent().field_text("operator") == Some("+");
        return Some((value, is_start_of_sum));
    }
    let start = node
        .first_part()
        .filter(|part| part.kind() == "string_fragment")?;
    Some((start.text(), true))
}

pub fn argument(node: Node<'_>) -> Argument<'_> {
    if node.kind() == "spread_element" || node.field_name() == "arguments" {
        Argument::Spread(node)
    } else {
        Argument::Positional(node)
    }
}
