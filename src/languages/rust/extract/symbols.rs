//! What Rust's nodes mean for definitions and calls.

use super::bindings;
use super::context::{marks, parameters, string};
use super::use_tree::LONGEST_PATH;
use crate::index::symbols::{Builder, Declaration, Step, SymbolRules};
use crate::model::index::{Expression, ExpressionId, Kind};
use crate::syntax::tree::Node;

pub static RULES: SymbolRules = SymbolRules {
    scope: bindings::scope,
    naming_kinds: bindings::NAMING_KINDS,
    mention: bindings::mention,
    variable: bindings::variable,
    declaring_kinds: &[
        "const_item",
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
    fields,
    step,
    core_of_type,
    is_inert,
    marks,
    string,
    is_outside: |_| false,
    guard: |_| None,
    parameters,
    argument: super::context::argument,
    placeholders: &["None"],
    finish: read_implementations,
};

/// Types through which a method call reaches the first type argument, at once or after `?` or `unwrap`.
const WRAPPERS: [&str; 6] = ["Box", "Rc", "Arc", "Pin", "Option", "Result"];
const UNWRAPPING: [&str; 5] = ["unwrap", "expect", "clone", "as_ref", "as_mut"];

fn declaration(node: Node<'_>) -> Option<Declaration<'_>> {
    let holder = Some(node.parent().parent())
        .filter(|holder| matches!(holder.kind(), "impl_item" | "trait_item"));
    let named = |kind| {
        let (receiver, implemented) = (
            holder.and_then(|it| it.field("type")),
            holder.and_then(|it| it.field("trait")),
        );
        Some(Declaration {
            receiver: receiver.map(|it| (it, type_name(it))),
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
            Some(Declaration {
                function: Some(node),
                ..typed(kind, "return_type")?
            })
        }
        "struct_item" | "enum_item" | "union_item" => named(Kind::Type),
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

fn fields(node: Node<'_>) -> Vec<(&str, Step<'_>)> {
    let name =
        if node.kind() == "field_declaration" && node.parent().parent().kind() == "struct_item" {
            node.field_text("name")
        } else {
            None
        };
    name.map(|name| (name, Step::declared(node.field("type"), None)))
        .into_iter()
        .collect()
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
        value = builder.intern(Expression::Member(value, name));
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
        "field_expression" => node
            .field("value")
            .zip(node.field_text("field"))
            .map(|(object, name)| Step::Member(object, name)),
        "call_expression" => {
            node.field("function")
                .map(|callee| match callee.field_text("field") {
                    Some(method) if UNWRAPPING.contains(&method) => {
                        callee.field("value").map_or(Step::Other, Step::Through)
                    }
                    _ => Step::Call(callee),
                })
        }
        "struct_expression" => node.field("name").map(Step::Cast),
        "index_expression" => node.first_part().map(Step::Index),
        "generic_function"
        | "generic_type"
        | "generic_type_with_turbofish"
        | "bracketed_type"
        | "qualified_type"
        | "try_expression"
        | "await_expression"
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

fn core_of_type(node: Node<'_>) -> Step<'_> {
    let inner = match node.kind() {
        "reference_type" | "pointer_type" => node.field("type"),
        "dynamic_type" | "abstract_type" => node.field("trait"),
        "bounded_type" => node.first_part(),
        "generic_type" => match node
            .field("type")
            .and_then(|head| head.leaves().last())
            .map_or("", Node::text)
        {
            head if WRAPPERS.contains(&head) => node
                .field("type_arguments")
                .and_then(|list| list.parts().find(|it| it.kind() != "lifetime")),
            "Vec" | "HashMap" | "HashSet" | "BTreeMap" | "BTreeSet" | "VecDeque" => {
                return Step::Literal;
            }
            _ => node.field("type"),
        },
        "array_type" | "tuple_type" | "unit_type" => return Step::Literal,
        "type_identifier" if node.text() == "String" => return Step::Literal,
        _ => return step(node),
    };
    inner.map_or(Step::Other, Step::Through)
}

fn is_the_compilers(attribute: &str) -> bool {
    super::context::is_built_in(attribute) || attribute.starts_with("cfg_attr(doc")
}

fn is_inert(node: Node<'_>) -> bool {
    let holder = node.parent();
    match node.kind() {
        // `#[serde(default = "fallback")]` and `#[arg(value_parser = parse)]` use functions.
        "attribute_item" => {
            !node.text().contains('=')
                || node
                    .first_part()
                    .is_none_or(|it| is_the_compilers(it.text()))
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
