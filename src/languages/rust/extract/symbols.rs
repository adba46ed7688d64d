//! What Rust's nodes mean for definitions and calls.

use super::bindings;
use super::context::{marks, parameters, string};
use super::types;
use super::use_tree::LONGEST_PATH;
use crate::model::index::types::{Access, Opening, Wrapper};
use crate::model::index::{Expression, ExpressionId, Kind};
use crate::semantic::index::symbols::{Builder, Declaration, Step, SymbolRules};
use crate::syntax::tree::Node;

pub static RULES: SymbolRules = SymbolRules {
    scope: bindings::scope,
    naming_kinds: bindings::NAMING_KINDS,
    mention: bindings::mention,
    variable: bindings::variable,
    modifiers: types::modifiers,
    shape_around: types::variant_around,
    informs_arguments: |written| {
        written
            .walk(|_| true)
            .any(|part| part.kind() == "function_type")
    },
    flow: super::flow::FLOW,
    results: super::flow::RESULTS,
    narrowing_kinds: &[],
    narrowed: |_| Vec::new(),
    declaring_kinds: &[
        "associated_type",
        "const_item",
        "enum_variant",
        "ordered_field_declaration_list",
        "enum_item",
        "field_declaration",
        "function_item",
        "function_signature_item",
        "macro_definition",
        "mod_item",
        "static_item",
        "struct_item",
        "trait_item",
        "type_item",
        "union_item",
    ],
    guarding_kinds: &[],
    declaration,
    fields: types::fields,
    step,
    core_of_type,
    is_inert,
    marks,
    string,
    is_outside: |_| false,
    guard: |_, _| None,
    parameters,
    argument: super::context::argument,
    placeholders: &["None"],
    finish: |builder| {
        read_implementations(builder);
        types::read_applications(builder)
    },
};

fn declaration(node: Node<'_>) -> Option<Declaration<'_>> {
    let holder = Some(node.parent().parent())
        .filter(|holder| matches!(holder.kind(), "impl_item" | "trait_item"));
    let named = |kind| {
        let (receiver, implemented) = (
            holder.and_then(|it| it.field("type")),
            holder.and_then(|it| it.field("trait")),
        );
        // With no trait, the type is the crate's own, though it may be called `Vec` or `Box`.
        let head = receiver
            .filter(|it| implemented.is_none() && it.kind() == "generic_type")
            .and_then(|it| it.field("type"));
        Some(Declaration {
            receiver: head.or(receiver).map(|it| (it, type_name(it))),
            implemented: implemented.map(type_name),
            bases: implemented.into_iter().collect(),
            ..Declaration::new(node.field_text("name")?, kind, node)
        })
    };
    let typed = |kind, field| {
        Some(Declaration {
            value: Step::declared(node.field(field), None),
            ..named(kind)?
        })
    };
    match node.kind() {
        "function_item" | "function_signature_item" => {
            let kind = if holder.is_some() {
                Kind::Method
            } else {
                Kind::Function
            };
            let tuple = node
                .field("return_type")
                .filter(|written| written.kind() == "tuple_type" && written.has_keyword(","));
            Some(Declaration {
                function: Some(node),
                results: tuple.map(|tuple| tuple.parts().collect()),
                ..typed(kind, "return_type")?
            })
        }
        "struct_item" | "enum_item" | "union_item" | "associated_type" => named(Kind::Type),
        "type_item" => typed(Kind::Type, "type"),
        "const_item" | "static_item" => typed(Kind::Constant, "type"),
        "trait_item" => Some(Declaration {
            bases: node
                .field("bounds")
                .into_iter()
                .flat_map(Node::parts)
                .filter(|it| it.kind() != "lifetime")
                .collect(),
            ..named(Kind::Interface)?
        }),
        "macro_definition" => named(Kind::Macro),
        "mod_item" if node.field("body").is_some() => named(Kind::Namespace),
        _ => None,
    }
}

/// The plain name in a type such as `&mut a::Stack<T>`.
fn type_name(written: Node<'_>) -> &str {
    let names = written.walk(|node| !matches!(node.kind(), "type_arguments" | "lifetime"));
    names
        .filter(|node| matches!(node.kind(), "type_identifier" | "primitive_type"))
        .last()
        .map_or("_", Node::text)
}

fn read_implementations(builder: &mut Builder<'_>) {
    for block in builder.binder.syntax.nodes_of(&["impl_item"]) {
        if let Some((subject, base)) = block.field("type").zip(block.field("trait")) {
            builder.extend_type(type_name(subject));
            let implementation = (builder.named_type(subject, 0), builder.named_type(base, 0));
            builder.symbols.implementations.push(implementation);
        }
    }
}

fn path<'a>(builder: &mut Builder<'a>, node: Node<'a>, depth: usize) -> ExpressionId {
    let parts = node
        .walk(|part| part.kind() != "type_arguments")
        .filter(|part| part.is_leaf() && part.text() != "::");
    // Each shorter path is asked too, so a longer one than any real code has would cost its square.
    let names: Vec<_> = parts.map(Node::text).take(LONGEST_PATH + 1).collect();
    path_of(
        builder,
        if names.len() > LONGEST_PATH {
            &[]
        } else {
            &names
        },
        node,
        depth,
    )
}

pub fn path_of<'a>(
    builder: &mut Builder<'a>,
    path: &[&'a str],
    at: Node<'a>,
    depth: usize,
) -> ExpressionId {
    let mut value = match *path {
        [] => builder.intern(Expression::Opaque),
        ["self"] => builder.apply(Step::Own, at, depth),
        ["Self", ..] => builder.own_type(at),
        [first, _, ..] if !first.starts_with(char::is_uppercase) => {
            let path = builder.text(path.join("::"));
            return builder.intern(Expression::Path(path, builder.scope(at)));
        }
        [first, ..] => builder.name(first, at, depth),
    };
    for name in path.iter().skip(1) {
        let name = builder.text(*name);
        value = builder.intern(Expression::Member(value, name, Access::Item));
    }
    value
}

fn step(node: Node<'_>) -> Step<'_> {
    let found = match node.kind() {
        "identifier" | "type_identifier" if node.text() == "Self" => Some(Step::OwnType),
        "identifier" | "type_identifier" if node.field_name() == "macro" => {
            Some(Step::Macro(node.text()))
        }
        "identifier" | "type_identifier" => Some(Step::Name(node.text())),
        "self" => Some(Step::Own),
        "scoped_identifier" if node.field_name() == "macro" => {
            node.field_text("name").map(Step::Macro)
        }
        // `<T as Trait>::name`
        "scoped_identifier" | "scoped_type_identifier" if node.text().starts_with('<') => node
            .field("path")
            .zip(node.field_text("name"))
            .map(|(qualifier, name)| Step::Member(qualifier, name)),
        "scoped_identifier" | "scoped_type_identifier" => Some(Step::Path(path)),
        "field_expression" => {
            node.field("value")
                .zip(node.field_text("field"))
                .map(|(object, name)| {
                    Step::Select(
                        object,
                        name,
                        if node.field_name() == "function" {
                            Access::Method
                        } else {
                            Access::Field
                        },
                    )
                })
        }
        "call_expression" => {
            node.field("function")
                .map(|callee| match callee.field_text("field") {
                    Some("unwrap" | "expect") => callee
                        .field("value")
                        .map_or(Step::Other, |it| Step::Open(it, Opening::Try)),
                    Some("clone") => callee.field("value").map_or(Step::Other, Step::Through),
                    _ => Step::Call(callee),
                })
        }
        "struct_expression" => node.field("name").map(Step::Cast),
        "index_expression" => node
            .first_part()
            .filter(|_| gives_one_item(node))
            .map(Step::Index),
        "try_expression" => node.first_part().map(|it| Step::Open(it, Opening::Try)),
        "await_expression" => node.first_part().map(|it| Step::Open(it, Opening::Await)),
        "unary_expression" if node.text() != "*self" => {
            node.first_part().map(|it| Step::Wrap(it, Wrapper::Unsure))
        }
        "enum_variant" => Some(Step::Shape(types::variant)),
        "generic_function"
        | "generic_type"
        | "generic_type_with_turbofish"
        | "bracketed_type"
        | "qualified_type"
        | "parenthesized_expression"
        | "unary_expression" => node.first_part().map(Step::Through),
        "reference_expression" => node.field("value").map(Step::Through),
        "token_tree" => Some(Step::Tokens(super::macro_arguments::read)),
        "string_literal" | "raw_string_literal" | "integer_literal" | "float_literal"
        | "array_expression" | "range_expression" | "closure_expression" | "primitive_type" => {
            Some(Step::Literal)
        }
        _ => None,
    };
    found.unwrap_or(Step::Other)
}

/// An index that is a variable may be a range, and give a slice. A slice has no fields.
fn gives_one_item(subscript: Node<'_>) -> bool {
    let is_plain = |it: Node<'_>| {
        matches!(
            it.kind(),
            "integer_literal" | "string_literal" | "reference_expression"
        )
    };
    let holder = subscript.parent();
    subscript.parts().nth(1).is_some_and(is_plain)
        || (holder.kind() == "field_expression" && holder.field_name() != "function")
}

fn core_of_type(node: Node<'_>) -> Step<'_> {
    let inner = match node.kind() {
        "reference_type" => node.field("type"),
        "pointer_type" => {
            return node
                .field("type")
                .map_or(Step::Other, |it| Step::Wrap(it, Wrapper::Unsure));
        }
        "dynamic_type" | "abstract_type" => node.field("trait"),
        "bounded_type" => node.first_part(),
        "generic_type" => return types::generic(node),
        "array_type" => {
            return node
                .field("element")
                .map_or(Step::Literal, |it| Step::Wrap(it, Wrapper::Sequence));
        }
        "tuple_type" if !node.has_keyword(",") => node.first_part(),
        "tuple_type" | "unit_type" => return Step::Literal,
        "function_type" => {
            return Step::Shape(|node| Declaration {
                function: Some(node),
                ..Declaration::new("fn", Kind::Shape, node)
            });
        }
        "type_identifier" if node.text() == "String" => return Step::Literal,
        _ => return step(node),
    };
    inner.map_or(Step::Other, Step::Through)
}

fn is_inert(node: Node<'_>) -> bool {
    let holder = node.parent();
    match node.kind() {
        // `#[serde(default = "fallback")]` and `#[arg(value_parser = parse)]` use functions.
        "attribute_item" => {
            !node.text().contains('=')
                || node
                    .first_part()
                    .is_none_or(|it| super::attributes::is_built_in(it.text()))
        }
        "identifier" | "scoped_identifier" if holder.kind() == "attribute" => true,
        "use_declaration"
        | "extern_crate_declaration"
        | "inner_attribute_item"
        | "lifetime"
        | "token_tree_pattern" => true,
        "identifier" | "type_identifier" => {
            // The type in an `impl` line is where methods belong, not something that the file uses.
            let is_header = node.lineage().take(3).any(|above| {
                above.parent().kind() == "impl_item"
                    && matches!(above.field_name(), "type" | "trait")
            });
            is_header
                || holder.kind() == "token_tree"
                || (node.field_name() == "path" && !node.text().starts_with(char::is_uppercase))
        }
        "scoped_identifier" => {
            node.field_name() == "path"
                && !node
                    .field_text("name")
                    .is_some_and(|name| name.starts_with(char::is_uppercase))
        }
        _ => false,
    }
}
