//! Go's types, and the places where code must fit one: literals, conversions to interfaces, and counts of results.

use super::symbols::embedded_types;
use crate::model::index::types::{Access, Form, Modifiers, Opening};
use crate::model::index::{Expression, ExpressionId, Kind};
use crate::semantic::index::symbols::{Builder, Declaration};
use crate::syntax::grammar::Role;
use crate::syntax::tree::Node;

pub fn modifiers(node: Node<'_>) -> Modifiers {
    let body = if node.kind() == "type_spec" {
        node.field("type").unwrap_or(node)
    } else {
        node
    };
    let mut modifiers = match body.kind() {
        "struct_type" => Modifiers::RECORD,
        "method_elem" | "interface_type" => Modifiers::ABSTRACT,
        _ => Modifiers::empty(),
    };
    modifiers.set(Modifiers::DEFINED, node.kind() == "type_spec");
    modifiers.set(
        Modifiers::OF_POINTER,
        node.field("receiver")
            .and_then(Node::first_part)
            .and_then(|receiver| receiver.field("type"))
            .is_some_and(|written| written.kind() == "pointer_type"),
    );
    // A union of types in an interface makes it a constraint.
    modifiers.set(
        Modifiers::OPEN,
        body.parts()
            .any(|it| it.kind() == "type_elem" && it.text().contains(['|', '~'])),
    );
    modifiers
}

pub fn shape_around(field: Node<'_>) -> Option<Node<'_>> {
    let body = field
        .lineage()
        .find(|it| matches!(it.kind(), "struct_type" | "interface_type"))?;
    (body.parent().kind() != "type_spec").then_some(body)
}

pub fn shape(node: Node<'_>) -> Declaration<'_> {
    let function = (node.kind() == "function_type").then_some(node);
    Declaration {
        bases: embedded_types(node),
        results: function.map(|it| listed(it.field("result"))),
        function,
        ..Declaration::new(
            if function.is_some() { "func" } else { "{…}" },
            Kind::Shape,
            node,
        )
    }
}

/// The type of each parameter or result in a list, or the one that stands in its place.
pub fn listed(list: Option<Node<'_>>) -> Vec<Node<'_>> {
    match list {
        Some(list) if list.kind() == "parameter_list" => {
            let each = |group: Node<'_>| group.fields("name").count().max(1);
            list.parts()
                .flat_map(|it| std::iter::repeat_n(it.field("type").unwrap_or(it), each(it)))
                .collect()
        }
        only => Vec::from_iter(only),
    }
}

/// A value of the type that the place of a node asks for.
fn expected<'a>(
    builder: &mut Builder<'a>,
    node: Node<'a>,
    position: usize,
) -> Option<ExpressionId> {
    let (list, holder) = (node.parent(), node.parent().parent());
    let written = match (list.kind(), holder.kind()) {
        ("composite_literal", _) => list.field("type")?,
        ("argument_list", _) => {
            let callee = builder.expression(holder.field("function")?, 0);
            return Some(builder.intern(Expression::Parameter(callee, position as u32)));
        }
        ("literal_element", _) if list.field_name() != "key" => {
            let outer = list.lineage().find(|it| it.kind() == "literal_value")?;
            let whole = expected(builder, outer, 0)?;
            let key = holder
                .field("key")
                .filter(|_| node.kind() != "literal_value")
                .map(|key| builder.text(key.text()));
            return Some(builder.intern(
                key.map_or(Expression::Opened(whole, Opening::Item), |key| {
                    Expression::Member(whole, key, Access::Any)
                }),
            ));
        }
        (_, "var_spec") => holder.field("type")?,
        (_, "assignment_statement") => {
            return Some(builder.expression(holder.field("left")?.parts().nth(position)?, 0));
        }
        (_, "return_statement") => *listed(
            list.lineage()
                .find(|it| it.role() == Role::Callable)?
                .field("result"),
        )
        .get(position)?,
        _ => return None,
    };
    Some(builder.value_of_type(written, 0))
}

pub fn read_applications(builder: &mut Builder<'_>) {
    for node in builder.binder.syntax.nodes_of(&[
        "literal_value",
        "argument_list",
        "expression_list",
        "literal_element",
    ]) {
        // The search for an expected type goes up through the literals around it.
        if node.lineage().nth(DEEPEST_LITERAL).is_some() || node.field_name() == "left" {
            continue;
        } else if node.kind() == "literal_value" {
            literal(builder, node);
            continue;
        }
        count_results(builder, node);
        for (position, value) in node.parts().enumerate() {
            match value.kind() {
                "func_literal" => callback(builder, value, position),
                _ => conversion(builder, value, position),
            };
        }
    }
}

/// Nothing deeper in the tree is held to a type.
const DEEPEST_LITERAL: usize = 100;

fn literal<'a>(builder: &mut Builder<'a>, node: Node<'a>) -> Option<()> {
    let keys: Vec<_> = node
        .parts()
        .filter_map(|it| it.field("key")?.first_part())
        .collect();
    if node.first_part().is_none() || keys.iter().any(|it| it.kind() != "identifier") {
        return None;
    }
    let subject = expected(builder, node, 0)?;
    builder
        .apply_to(subject, Form::SparseLiteral, node, &keys)?
        .positional = (node.parts().count() - keys.len()) as u32;
    Some(())
}

fn callback<'a>(builder: &mut Builder<'a>, function: Node<'a>, position: usize) -> Option<()> {
    let (subject, results) = (
        expected(builder, function, position)?,
        listed(function.field("result")).len() as u32,
    );
    builder
        .apply_to(subject, Form::Callback { results }, function, &[])?
        .positional = listed(function.field("parameters")).len() as u32;
    Some(())
}

fn conversion<'a>(builder: &mut Builder<'a>, value: Node<'a>, position: usize) -> Option<()> {
    if !matches!(
        value.kind(),
        "identifier"
            | "unary_expression"
            | "composite_literal"
            | "call_expression"
            | "selector_expression"
    ) || value.text() == "nil"
    {
        return None;
    }
    let own = builder.expression(value, 0);
    if matches!(
        builder.symbols.expression(own),
        Expression::Opaque | Expression::Computed | Expression::Literal
    ) {
        return None;
    }
    let subject = expected(builder, value, position)?;
    builder
        .apply_to(subject, Form::Conversion(own), value, &[])?
        .is_by_value = value.kind() == "composite_literal";
    Some(())
}

fn count_results<'a>(builder: &mut Builder<'a>, list: Node<'a>) -> Option<()> {
    let (holder, count) = (list.parent(), list.parts().count());
    let is_call = |it: &Node<'_>| {
        count == 1
            && it
                .walk(|it| it.kind().starts_with("paren"))
                .any(|it| matches!(it.kind(), "call_expression" | "type_conversion_expression"))
    };
    let only_call = list.first_part().filter(is_call);
    let function = || list.lineage().find(|it| it.role() == Role::Callable);
    let (subject, form, wanted) = match (holder.kind(), only_call) {
        ("return_statement", None) => (
            Expression::Local(builder.declared_by(function()?)?),
            Form::Return,
            count,
        ),
        (kind, Some(call)) => {
            let wanted = match kind {
                "return_statement" => listed(function()?.field("result")).len(),
                "short_var_declaration" | "assignment_statement" => {
                    holder.field("left")?.parts().count()
                }
                "var_spec" => holder.fields("name").filter(|it| it.is_named()).count(),
                _ => return None,
            };
            let callee = builder.expression(call.field("function")?, 0);
            (builder.symbols.expression(callee), Form::Results, wanted)
        }
        _ => return None,
    };
    let subject = builder.intern(subject);
    builder.apply_to(subject, form, list, &[])?.positional = wanted as u32;
    Some(())
}
