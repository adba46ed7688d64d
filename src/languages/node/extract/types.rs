//! TypeScript's types, and the places where code must fit one: literals, JSX, `implements` and type arguments.

use super::symbols::is_named_object;
use super::template::is_hidden_local;
use crate::model::index::types::{Access, Form, Modifiers, Opening, Wrapper};
use crate::model::index::{Expression, ExpressionId, Kind};
use crate::semantic::index::symbols::{Builder, Declaration, Step};
use crate::syntax::grammar::Role;
use crate::syntax::tree::Node;

/// Nothing deeper in the tree is held to a type, since the search for one goes up through the literals around it.
const DEEPEST_LITERAL: usize = 100;
/// Counting the arguments before each one of a longer call would cost its square.
const LONGEST_CALL: usize = 32;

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
    let access = node.part("accessibility_modifier").map(Node::text);
    modifiers.set(
        Modifiers::PRIVATE | Modifiers::ENCLOSED,
        access == Some("private"),
    );
    modifiers.set(Modifiers::PROTECTED, access == Some("protected"));
    modifiers.set(Modifiers::READONLY, node.has_keyword("readonly"));
    modifiers.set(Modifiers::ASYNC, node.has_keyword("async"));
    modifiers.set(Modifiers::GENERATOR, node.has_keyword("*"));
    modifiers.set(Modifiers::GUARD, is_guard(node));
    // A function, a string and a number have members of their own.
    modifiers.set(
        Modifiers::OPEN,
        matches!(node.kind(), "function_type" | "union_type" | "literal_type")
            || (node.kind() == "method_signature" && node.parent().kind() == "object_type")
            || (node.role() == Role::Callable && node.parent().kind() == "arguments"),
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

/// Whether a function says that it tells a type, or is so short a test that the compiler takes it to.
fn is_guard(function: Node<'_>) -> bool {
    const LONGEST_TEST: usize = 200;
    match (function.field("return_type"), function.field("body")) {
        (Some(result), _) => matches!(
            result.kind(),
            "type_predicate_annotation" | "asserts_annotation" | "type_predicate" | "asserts"
        ),
        (None, Some(body)) => {
            function.role() == Role::Callable
                && body.span().len() < LONGEST_TEST
                && body.walk(|_| true).any(|part| !narrowed(part).is_empty())
        }
        (None, None) => false,
    }
}

pub fn function_shape(function: Node<'_>) -> Declaration<'_> {
    Declaration {
        function: Some(function),
        value: Step::declared(function.field("return_type"), None),
        ..Declaration::new("function", Kind::Shape, function)
    }
}

/// The type of each part of the tuple that a function is written to give, if none may be missing.
pub fn tuple_given_by(function: Node<'_>) -> Option<Vec<Node<'_>>> {
    let tuple = function
        .field("return_type")?
        .walk(|part| matches!(part.kind(), "type_annotation" | "readonly_type"))
        .find(|part| part.kind() == "tuple_type")?;
    let is_fixed =
        |part: Node<'_>| !part.text().starts_with("...") && !part.kind().starts_with("optional");
    tuple.parts().all(is_fixed).then(|| {
        tuple
            .parts()
            .map(|part| part.field("type").unwrap_or(part))
            .collect()
    })
}

/// A string or a whole number that has one spelling.
fn choice(value: Node<'_>) -> Option<&str> {
    const LONGEST: usize = 60;
    match value.kind() {
        "string" => super::literal(value)
            .filter(|text| !text.contains(['\\', ' ', '"', '\'']) && text.len() <= LONGEST),
        "number" => {
            Some(value.text()).filter(|text| text.bytes().all(|byte| byte.is_ascii_digit()))
        }
        _ => None,
    }
}

/// The literals of a union, and the names of the other types in it. `None` if it has no literal, or has anything else.
pub fn choices(union: Node<'_>) -> Option<(Vec<&str>, Vec<Node<'_>>)> {
    let (mut literals, mut named) = (Vec::new(), Vec::new());
    let is_joining = |part: Node<'_>| matches!(part.kind(), "union_type" | "literal_type");
    for part in union
        .walk(is_joining)
        .filter(|part| part.is_named() && !is_joining(*part) && part.role() != Role::Comment)
    {
        match part.kind() {
            "null" | "undefined" | "true" | "false" => {}
            "type_identifier" => named.push(part),
            _ => literals.push(choice(part)?),
        }
    }
    (!literals.is_empty()).then_some((literals, named))
}

pub fn choice_shape(union: Node<'_>) -> Declaration<'_> {
    let (choices, bases) = choices(union).unwrap_or_default();
    Declaration {
        choices,
        bases,
        ..shape(union)
    }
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
        ("Readonly" | "NonNullable", [inner]) => Step::Through(*inner),
        ("Partial" | "Required", [inner]) | ("Pick" | "Omit", [inner, _]) => {
            Step::Wrap(*inner, Wrapper::Partial)
        }
        ("Array" | "ReadonlyArray" | "Set" | "ReadonlySet" | "Iterable", [inner]) => {
            Step::Wrap(*inner, Wrapper::Sequence)
        }
        ("Map" | "ReadonlyMap" | "Record", [_, inner]) => Step::Wrap(*inner, Wrapper::Map),
        _ => node.field("name").map_or(Step::Other, Step::Through),
    }
}

pub fn pattern_around(property: Node<'_>) -> Node<'_> {
    property
        .lineage()
        .find(|it| it.kind() == "object_pattern")
        .unwrap_or(property)
}

pub fn narrowed(test: Node<'_>) -> Vec<Node<'_>> {
    Vec::from_iter(
        match Some(test)
            .filter(|test| test.kind() == "binary_expression")
            .and_then(|test| test.field_text("operator"))
        {
            Some("instanceof") => test.field("left"),
            Some("in") => test.field("right"),
            _ => None,
        },
    )
}

/// A value of the type that the place of a node asks for.
pub fn expected<'a>(
    builder: &mut Builder<'a>,
    node: Node<'a>,
    depth: usize,
) -> Option<ExpressionId> {
    let holder = node.parent();
    let expression = match (holder.kind(), node.field_name()) {
        _ if node.lineage().nth(DEEPEST_LITERAL).is_some() => return None,
        ("parenthesized_expression" | "jsx_expression", _)
        | ("ternary_expression", "consequence" | "alternative") => {
            return expected(builder, holder, depth);
        }
        ("variable_declarator" | "public_field_definition" | "required_parameter", "value") => {
            return Some(builder.value_of_type(holder.field("type")?, depth));
        }
        ("satisfies_expression", _) => {
            return Some(builder.value_of_type(holder.parts().last()?, depth));
        }
        ("return_statement", _) | ("arrow_function", "body") => {
            let function = holder
                .lineage()
                .find(|it| it.role() == Role::Callable)
                .filter(|it| !it.has_keyword("*"))?;
            let result = builder.value_of_type(function.field("return_type")?, depth);
            if !function.has_keyword("async") {
                return Some(result);
            }
            Expression::Opened(result, Opening::Await)
        }
        ("arguments", _) => {
            let earlier = holder
                .parts()
                .take_while(|it| *it != node)
                .take(LONGEST_CALL)
                .map(|it| (it.kind() != "spread_element").then_some(1))
                .sum::<Option<u32>>()
                .filter(|count| (*count as usize) < LONGEST_CALL)?;
            let callee = holder
                .parent()
                .field("function")
                .or(holder.parent().field("constructor"))?;
            let is_indirect = matches!(
                callee.field_text("property"),
                Some("call" | "apply" | "bind")
            );
            Expression::Parameter(
                builder.expression(Some(callee).filter(|_| !is_indirect)?, depth),
                earlier,
            )
        }
        ("pair", "value") => Expression::Member(
            expected(builder, holder.parent(), depth)?,
            builder.text(
                holder
                    .field("key")
                    .filter(|key| key.kind() != "computed_property_name")
                    .map(super::name_of)?,
            ),
            Access::Quoted,
        ),
        ("jsx_attribute", _) => Expression::Member(
            props(builder, holder.parent(), depth)?,
            builder.text(holder.first_part()?.text()),
            Access::Quoted,
        ),
        ("array", _) => Expression::Opened(expected(builder, holder, depth)?, Opening::Element),
        _ => return None,
    };
    Some(builder.intern(expression))
}

/// The value that a literal is compared with.
fn compared<'a>(builder: &mut Builder<'a>, literal: Node<'a>) -> Option<ExpressionId> {
    let holder = literal.parent();
    let other = match holder.kind() {
        "switch_case" => holder.parent().parent().field("value")?,
        "binary_expression" if matches!(holder.field_text("operator"), Some("===" | "!==")) => {
            holder.parts().find(|side| *side != literal)?
        }
        _ => return None,
    };
    Some(builder.object(other, 0))
}

fn chosen<'a>(builder: &mut Builder<'a>, literal: Node<'a>) -> Option<()> {
    choice(literal).filter(|_| literal.field_name() != "key")?;
    let subject = compared(builder, literal).or_else(|| expected(builder, literal, 0))?;
    builder
        .apply_to(subject, Form::Choice, literal, &[literal])
        .map(drop)
}

/// Each key that `Pick` names must be there.
fn picked<'a>(builder: &mut Builder<'a>, generic: Node<'a>) -> Option<()> {
    let mut arguments = generic
        .field("type_arguments")
        .filter(|_| generic.field_text("name") == Some("Pick"))?
        .parts();
    let (subject, keys) = (
        builder.value_of_type(arguments.next()?, 0),
        arguments.next()?,
    );
    let named = Vec::from_iter(
        keys.walk(|part| matches!(part.kind(), "union_type" | "literal_type"))
            .filter(|part| part.kind() == "string"),
    );
    builder
        .apply_to(subject, Form::Literal, generic, &named)?
        .has_spread = true;
    Some(())
}

fn props<'a>(builder: &mut Builder<'a>, element: Node<'a>, depth: usize) -> Option<ExpressionId> {
    let name = element
        .field("name")
        .filter(|it| !it.text().starts_with(char::is_lowercase))?;
    let component = builder.expression(name, depth);
    Some(builder.intern(Expression::Parameter(component, 0)))
}

pub fn read_applications(builder: &mut Builder<'_>) {
    let kinds = [
        "object",
        "jsx_opening_element",
        "jsx_self_closing_element",
        "implements_clause",
        "type_identifier",
        "generic_type",
        "string",
        "number",
    ];
    for node in builder.binder.syntax.nodes_of(&kinds) {
        _ = match node.kind() {
            "type_identifier" => type_arguments(builder, node),
            "implements_clause" => implements(builder, node),
            "generic_type" => picked(builder, node),
            "string" | "number" => chosen(builder, node),
            "object" => literal(builder, node),
            _ => element(builder, node),
        };
    }
}

fn literal<'a>(builder: &mut Builder<'a>, node: Node<'a>) -> Option<()> {
    let subject = expected(builder, node, 0)?;
    let keys = node
        .parts()
        .map(|it| it.field("key").or(it.field("name")).unwrap_or(it));
    let (named, others): (Vec<_>, Vec<_>) = keys.partition(|it| {
        (it.kind().ends_with("identifier") && !is_hidden_local(it.text())) || it.kind() == "string"
    });
    builder
        .apply_to(subject, Form::Literal, node, &named)?
        .has_spread = !others.is_empty();
    Some(())
}

fn element<'a>(builder: &mut Builder<'a>, node: Node<'a>) -> Option<()> {
    let subject = props(builder, node, 0)?;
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
