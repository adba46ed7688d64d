//! What Go's nodes mean for definitions and calls.

use super::bindings;
use super::context::{marks, parameters, string};
use super::types;
use crate::model::index::Kind;
use crate::model::index::types::Wrapper;
use crate::semantic::index::flow::Flow;
use crate::semantic::index::results::Results;
use crate::semantic::index::symbols::{Declaration, Step, SymbolRules};
use crate::syntax::grammar::Role;
use crate::syntax::tree::Node;

pub static RULES: SymbolRules = SymbolRules {
    scope: bindings::scope,
    naming_kinds: bindings::NAMING_KINDS,
    mention: bindings::mention,
    variable: bindings::variable,
    modifiers: types::modifiers,
    shape_around: types::shape_around,
    informs_arguments: |_| true,
    flow: Flow {
        leaving_kinds: &["return_statement", "break_statement", "continue_statement"],
        block_kinds: &["block", "statement_list"],
        needs_no_reaching: |statement| {
            matches!(statement.kind(), "labeled_statement" | "empty_statement")
        },
        ..Flow::PLAIN
    },
    results: Results::WRITTEN,
    narrowing_kinds: &[],
    narrowed: |_| Vec::new(),
    declaring_kinds: &[
        "const_spec",
        "field_declaration",
        "function_declaration",
        "identifier",
        "method_declaration",
        "method_elem",
        "type_alias",
        "type_spec",
        "var_spec",
    ],
    guarding_kinds: &[],
    declaration,
    fields,
    step,
    core_of_type,
    is_inert,
    marks,
    string,
    is_outside: |_| false,
    guard: |_, _| None,
    parameters,
    argument: super::context::argument,
    placeholders: &["nil"],
    finish: types::read_applications,
};

fn is_in_function(node: Node<'_>) -> bool {
    node.lineage().any(|above| above.role() == Role::Callable)
}

/// The first result, which is what a call stands for.
fn result(function: Node<'_>) -> Step<'_> {
    Step::declared(
        types::listed(function.field("result")).first().copied(),
        None,
    )
}

fn declaration(node: Node<'_>) -> Option<Declaration<'_>> {
    let whole = if node.parent().kind().ends_with("_declaration") && !node.parent().has_keyword("(")
    {
        node.parent()
    } else {
        node
    };
    let named = |kind| Some(Declaration::new(node.field_text("name")?, kind, whole));
    match node.kind() {
        "function_declaration" => Some(Declaration {
            value: result(node),
            function: Some(node),
            results: Some(types::listed(node.field("result"))),
            ..named(Kind::Function)?
        }),
        "method_declaration" => Some(Declaration {
            receiver: receiver(node.field("receiver")?.first_part()?.field("type")?),
            value: result(node),
            function: Some(node),
            results: Some(types::listed(node.field("result"))),
            ..named(Kind::Method)?
        }),
        "method_elem" if node.parent().parent().kind() == "type_spec" => Some(Declaration {
            value: result(node),
            function: Some(node),
            results: Some(types::listed(node.field("result"))),
            ..named(Kind::Method)?
        }),
        "type_alias" => Some(Declaration {
            value: Step::declared(node.field("type"), None),
            ..named(Kind::Type)?
        }),
        "type_spec" => {
            let body = node.field("type")?;
            let kind = if body.kind() == "interface_type" {
                Kind::Interface
            } else {
                Kind::Type
            };
            Some(Declaration {
                bases: embedded_types(body),
                value: match body.kind() {
                    "slice_type" | "array_type" | "map_type" => Step::Cast(body),
                    _ => Step::Unknown,
                },
                function: (body.kind() == "function_type").then_some(body),
                results: (body.kind() == "function_type")
                    .then(|| types::listed(body.field("result"))),
                ..named(kind)?
            })
        }
        "const_spec" | "var_spec" if !is_in_function(node) => Some(Declaration {
            value: Step::declared(
                node.field("type"),
                node.field("value").and_then(Node::first_part),
            ),
            ..named(Kind::Constant)?
        }),
        // The later names of `var a, b = …` have no tokens of their own to change, so the first stands in.
        "identifier"
            if node.field_name() == "name"
                && node.parent().kind().ends_with("_spec")
                && node.parent().field("name") != Some(node)
                && !is_in_function(node) =>
        {
            Some(Declaration {
                value: Step::Wrap(node.parent().field("name")?, Wrapper::Unsure),
                ..Declaration::new(node.text(), Kind::Constant, node)
            })
        }
        _ => None,
    }
}

fn receiver(written: Node<'_>) -> Option<(Node<'_>, &str)> {
    Some((
        written,
        written
            .leaves()
            .find(|it| it.kind() == "type_identifier")?
            .text(),
    ))
}

/// A type that is defined as another has that one's fields.
pub fn embedded_types(body: Node<'_>) -> Vec<Node<'_>> {
    let is_named = matches!(
        body.kind(),
        "type_identifier"
            | "qualified_type"
            | "generic_type"
            | "pointer_type"
            | "parenthesized_type"
    );
    let mut embedded = Vec::from_iter(is_named.then_some(body));
    for field in body
        .part("field_declaration_list")
        .into_iter()
        .flat_map(Node::parts)
    {
        if field.field("name").is_none() {
            embedded.extend(field.field("type"));
        }
    }
    for element in body.parts().filter(|it| it.kind() == "type_elem") {
        embedded.extend(element.first_part());
    }
    embedded
}

fn fields(node: Node<'_>) -> Vec<(&str, Step<'_>)> {
    if node.kind() == "method_elem" && types::shape_around(node).is_some() {
        return Vec::from_iter(node.field_text("name").map(|name| (name, Step::Unknown)));
    } else if node.kind() != "field_declaration" {
        return Vec::new();
    }
    let embedded = match (node.field("name"), node.field("type")) {
        (None, Some(written)) => written
            .walk(|it| it.kind() != "type_arguments")
            .filter(|it| it.kind() == "type_identifier")
            .last(),
        _ => None,
    };
    node.fields("name")
        .chain(embedded)
        .map(|name| (name.text(), Step::declared(node.field("type"), None)))
        .collect()
}

fn step(node: Node<'_>) -> Step<'_> {
    let member = |object: &'static str, name: &'static str| {
        node.field(object)
            .zip(node.field_text(name))
            .map(|(object, name)| Step::Member(object, name))
    };
    let found = match node.kind() {
        "identifier" | "type_identifier" | "package_identifier" => Some(Step::Name(node.text())),
        "selector_expression" if node.field_text("field") == Some("MethodByName") => {
            Some(Step::Reflective)
        }
        "selector_expression" => member("operand", "field"),
        "qualified_type" => member("package", "name"),
        "call_expression" if node.field_text("function") == Some("new") => node
            .field("arguments")
            .and_then(Node::first_part)
            .map(Step::Cast),
        // `table[key]()` cannot be told from a generic call by syntax, so the callee is taken with its brackets.
        "call_expression" if node.field("type_arguments").is_some() => {
            node.field("type_arguments").map(Step::Call)
        }
        "type_arguments" if node.parent().kind() == "call_expression" => {
            node.parent().field("function").map(Step::Index)
        }
        "call_expression" => node.field("function").map(Step::Call),
        "type_conversion_expression" => node.field("type").map(Step::Call),
        "generic_type" | "type_instantiation_expression" => node.field("type").map(Step::Index),
        "slice_expression" => node.field("operand").map(Step::Through),
        "index_expression" => node.field("operand").map(Step::Index),
        "composite_literal" | "type_assertion_expression" => node.field("type").map(Step::Cast),
        "unary_expression" if matches!(node.field_text("operator"), Some("&" | "*")) => {
            node.field("operand").map(Step::Through)
        }
        "parenthesized_expression" | "parenthesized_type" | "pointer_type" => {
            node.first_part().map(Step::Through)
        }
        // `interface{}(x)` is a conversion, and its result has no methods to call.
        "interface_type" if node.first_part().is_none() => Some(Step::Literal),
        "interpreted_string_literal"
        | "raw_string_literal"
        | "int_literal"
        | "func_literal"
        | "slice_type"
        | "array_type"
        | "map_type"
        | "channel_type" => Some(Step::Literal),
        _ => None,
    };
    found.unwrap_or(Step::Other)
}

fn core_of_type(node: Node<'_>) -> Step<'_> {
    match node.kind() {
        "type_identifier" if super::context::is_basic_type(node.text()) => Step::Literal,
        "generic_type" => node.field("type").map_or(Step::Other, Step::Through),
        "slice_type" | "array_type" | "implicit_length_array_type" => node
            .field("element")
            .map_or(Step::Literal, |it| Step::Wrap(it, Wrapper::Sequence)),
        "map_type" => node
            .field("value")
            .map_or(Step::Literal, |it| Step::Wrap(it, Wrapper::Map)),
        "struct_type" | "function_type" => Step::Shape(types::shape),
        "interface_type" if node.first_part().is_some() => Step::Shape(types::shape),
        _ => step(node),
    }
}

fn is_inert(node: Node<'_>) -> bool {
    matches!(node.kind(), "import_declaration" | "package_clause")
}
