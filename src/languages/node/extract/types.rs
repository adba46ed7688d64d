//! TypeScript's types, and the places where code must fit one: literals, JSX, `implements` and type arguments.

use super::symbols::is_named_object;
use crate::model::index::types::{Access, Form, Modifiers, Opening, Wrapper};
use crate::model::index::{Expression, ExpressionId, Kind};
use crate::semantic::index::symbols::{Builder, Declaration, Step};
use crate::syntax::grammar::Role;
use crate::syntax::tree::Node;

/// Nothing deeper in the tree is held to a type, since the search for one goes up through the literals around it.
const DEEPEST_LITERAL: usize = 100;

pub fn modifiers(node: Node<'_>) -> Modifiers {
    let mut modifiers = Modifiers::empty();
    modifiers.set(
        Modifiers::OPTIONAL,
        node.has_keyword("?")
            || node
                .field("name")
                .is_some_and(|it| !it.kind().ends_with("identifier") && it.kind() != "string"),
    );
    modifiers.set(
        Modifiers::UNDECLARED,
        node.kind() == "assignment_expression",
    );
    modifiers.set(Modifiers::ABSTRACT, node.has_keyword("abstract"));
    modifiers.set(
        Modifiers::PRIVATE,
        node.part("accessibility_modifier")
            .is_some_and(|it| it.text() == "private"),
    );
    modifiers.set(Modifiers::STATIC, node.has_keyword("static"));
    modifiers.set(
        Modifiers::OVERRIDE,
        node.part("override_modifier").is_some(),
    );
    let is_ambient = || {
        node.lineage()
            .skip(2)
            .any(|it| it.kind() == "ambient_declaration" && it != node.parent().parent())
    };
    let body = match node.kind() {
        "object_type" => Some(node),
        "interface_declaration" | "class_declaration" | "abstract_class_declaration" => {
            node.field("body")
        }
        "intersection_type" => return Modifiers::RECORD,
        "variable_declarator" | "export_statement" if node.field("type").is_none() => {
            let is_wrapper = |it: &Node<'_>| {
                it.kind() == "satisfies_expression"
                    || (it.kind() == "as_expression" && it.has_keyword("const"))
            };
            let value = std::iter::successors(node.field("value"), |it| it.first_part())
                .find(|it| !is_wrapper(it));
            value.filter(|it| is_named_object(*it)).or(value
                .filter(|it| it.kind() == "class")
                .and_then(|it| it.field("body")))
        }
        _ => None,
    };
    if let Some(body) = body {
        let is_unlisted = |it: Node<'_>| {
            let is_computed = it
                .field("name")
                .or(it.field("key"))
                .is_some_and(|it| it.kind() == "computed_property_name");
            is_computed
                || matches!(
                    it.kind(),
                    "index_signature" | "call_signature" | "construct_signature" | "spread_element"
                )
        };
        modifiers.set(Modifiers::RECORD, body.kind() != "class_body");
        modifiers.set(
            Modifiers::OPEN,
            body.parts().any(is_unlisted) || is_ambient(),
        );
    }
    modifiers
}

pub fn shape(node: Node<'_>) -> Declaration<'_> {
    let bases = if node.kind() == "intersection_type" {
        node.parts().collect()
    } else {
        Vec::new()
    };
    let is_alias = node.parent().kind() == "type_alias_declaration";
    let name = node
        .parent()
        .field_text("name")
        .filter(|_| is_alias)
        .unwrap_or("{…}");
    Declaration {
        bases,
        ..Declaration::new(name, Kind::Shape, node)
    }
}

pub fn generic(node: Node<'_>) -> Step<'_> {
    let arguments: Vec<_> = node
        .field("type_arguments")
        .into_iter()
        .flat_map(Node::parts)
        .collect();
    match (node.field_text("name").unwrap_or(""), &arguments[..]) {
        ("Promise", [inner]) => Step::Wrap(*inner, Wrapper::Future),
        ("Readonly", [inner]) => Step::Through(*inner),
        ("Partial" | "Required", [inner]) => Step::Wrap(*inner, Wrapper::Partial),
        ("Array" | "ReadonlyArray" | "Set" | "ReadonlySet" | "Iterable", [inner]) => {
            Step::Wrap(*inner, Wrapper::Sequence)
        }
        ("Map" | "ReadonlyMap" | "Record", [_, inner]) => Step::Wrap(*inner, Wrapper::Map),
        _ => node.field("name").map_or(Step::Other, Step::Through),
    }
}

pub fn parameter_types(function: Node<'_>) -> Vec<Option<Node<'_>>> {
    let parameters = function
        .field("parameters")
        .into_iter()
        .flat_map(Node::parts);
    parameters
        .filter(|it| it.field_text("pattern") != Some("this"))
        .map(|it| it.field("type"))
        .collect()
}

pub fn pattern_around(property: Node<'_>) -> Node<'_> {
    property
        .lineage()
        .find(|it| it.kind() == "object_pattern")
        .unwrap_or(property)
}

/// Any function in a condition may be a type guard, of an argument or of its object.
pub fn narrowed(node: Node<'_>) -> Vec<Node<'_>> {
    if node.kind() == "binary_expression" {
        return Vec::from_iter(match node.field_text("operator") {
            Some("instanceof") => node.field("left"),
            Some("in") => node.field("right"),
            _ => None,
        });
    }
    let callee = node.field("function").unwrap_or(node);
    let name = callee.field_text("property").unwrap_or(callee.text());
    let is_guard = [
        "is",
        "has",
        "assert",
        "ensure",
        "invariant",
        "validate",
        "check",
    ]
    .iter()
    .any(|it| name.starts_with(it));
    let is_condition = matches!(
        node.parent().kind(),
        "parenthesized_expression" | "unary_expression" | "binary_expression"
    ) || node.field_name() == "condition";
    let arguments = node
        .field("arguments")
        .into_iter()
        .flat_map(Node::parts)
        .filter(|_| is_guard || is_condition);
    arguments
        .chain(callee.field("object").filter(|_| is_guard))
        .collect()
}

/// A value of the type that the place of a node asks for.
fn expected<'a>(builder: &mut Builder<'a>, node: Node<'a>) -> Option<ExpressionId> {
    let holder = node.parent();
    let expression = match (holder.kind(), node.field_name()) {
        ("parenthesized_expression" | "jsx_expression", _) => return expected(builder, holder),
        ("variable_declarator" | "public_field_definition" | "required_parameter", "value") => {
            return Some(builder.value_of_type(holder.field("type")?, 0));
        }
        ("satisfies_expression", _) => {
            return Some(builder.value_of_type(holder.parts().last()?, 0));
        }
        ("return_statement", _) | ("arrow_function", "body") => {
            let function = holder
                .lineage()
                .find(|it| it.role() == Role::Callable)
                .filter(|it| !it.has_keyword("*"))?;
            let result = builder.value_of_type(function.field("return_type")?, 0);
            if !function.has_keyword("async") {
                return Some(result);
            }
            Expression::Opened(result, Opening::Await)
        }
        ("arguments", _) => {
            let earlier = holder
                .parts()
                .take_while(|it| *it != node)
                .map(|it| (it.kind() != "spread_element").then_some(1))
                .sum::<Option<u32>>()?;
            let callee = holder
                .parent()
                .field("function")
                .or(holder.parent().field("constructor"))?;
            let is_indirect = matches!(
                callee.field_text("property"),
                Some("call" | "apply" | "bind")
            );
            Expression::Parameter(
                builder.expression(Some(callee).filter(|_| !is_indirect)?, 0),
                earlier,
            )
        }
        ("pair", "value") => Expression::Member(
            expected(builder, holder.parent())?,
            builder.text(holder.field_text("key")?),
            Access::Quoted,
        ),
        ("jsx_attribute", _) => Expression::Member(
            props(builder, holder.parent())?,
            builder.text(holder.first_part()?.text()),
            Access::Quoted,
        ),
        ("array", _) => Expression::Opened(expected(builder, holder)?, Opening::Element),
        _ => return None,
    };
    Some(builder.intern(expression))
}

fn props<'a>(builder: &mut Builder<'a>, element: Node<'a>) -> Option<ExpressionId> {
    let name = element
        .field("name")
        .filter(|it| !it.text().starts_with(char::is_lowercase))?;
    let component = builder.expression(name, 0);
    Some(builder.intern(Expression::Parameter(component, 0)))
}

pub fn read_applications(builder: &mut Builder<'_>) {
    let kinds = [
        "object",
        "jsx_opening_element",
        "jsx_self_closing_element",
        "implements_clause",
        "type_identifier",
    ];
    for node in builder.binder.syntax.nodes_of(&kinds) {
        _ = match node.kind() {
            "type_identifier" => type_arguments(builder, node),
            "implements_clause" => implements(builder, node),
            _ if node.lineage().nth(DEEPEST_LITERAL).is_some() => None,
            "object" => literal(builder, node),
            _ => element(builder, node),
        };
    }
}

fn literal<'a>(builder: &mut Builder<'a>, node: Node<'a>) -> Option<()> {
    let subject = expected(builder, node)?;
    let keys = node
        .parts()
        .map(|it| it.field("key").or(it.field("name")).unwrap_or(it));
    let (named, others): (Vec<_>, Vec<_>) =
        keys.partition(|it| it.kind().ends_with("identifier") || it.kind() == "string");
    builder
        .apply_to(subject, Form::Literal, node, &named)?
        .has_spread = !others.is_empty();
    Some(())
}

fn element<'a>(builder: &mut Builder<'a>, node: Node<'a>) -> Option<()> {
    let subject = props(builder, node)?;
    let attributes = node
        .fields("attribute")
        .filter(|it| it.kind() == "jsx_attribute");
    let named: Vec<_> = attributes.filter_map(Node::first_part).collect();
    builder
        .apply_to(subject, Form::Element, node, &named)?
        .has_spread = named.len() < node.fields("attribute").count();
    Some(())
}

fn implements<'a>(builder: &mut Builder<'a>, clause: Node<'a>) -> Option<()> {
    builder.declared_by(clause.parent().parent())?;
    for interface in clause.parts() {
        let subject = builder.value_of_type(interface, 0);
        builder.apply_to(subject, Form::Implements, interface, &[]);
    }
    Some(())
}

fn type_arguments<'a>(builder: &mut Builder<'a>, name: Node<'a>) -> Option<()> {
    builder.binder.reference_at(name)?.binding?;
    let list = name
        .parent()
        .field("type_arguments")
        .filter(|_| name.parent().kind() == "generic_type");
    let subject = builder.expression(name, 0);
    builder
        .apply_to(subject, Form::TypeArguments, name, &[])?
        .positional = list.map_or(0, |it| it.parts().count() as u32);
    Some(())
}
