//! What Rust's nodes mean for definitions and calls.

use std::ops::Range;

use super::context::{marks, parameters, string};
use crate::index::symbols::{Declaration, Known, Step, SymbolRules, Variable};
use crate::model::index::Kind;
use crate::syntax::tree::Node;

pub static RULES: SymbolRules = SymbolRules {
    declaring_kinds: &[
        "closure_parameters",
        "const_item",
        "const_parameter",
        "enum_item",
        "field_declaration",
        "for_expression",
        "function_item",
        "function_signature_item",
        "let_condition",
        "let_declaration",
        "macro_definition",
        "match_arm",
        "mod_item",
        "parameter",
        "static_item",
        "struct_item",
        "trait_item",
        "type_item",
        "type_parameter",
        "union_item",
    ],
    guarding_kinds: &[],
    declaration,
    variables,
    fields,
    step,
    core_of_type,
    is_inert,
    marks,
    guard: |_| None,
    parameters,
    string,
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
            receiver,
            bases: implemented.into_iter().collect(),
            ..Declaration::new(node.field_text("name")?, kind, node)
        })
    };
    let typed = |kind, field| {
        Some(Declaration {
            value: Known::from(node.field(field), None),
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

fn variables(node: Node<'_>) -> Vec<Variable<'_>> {
    let from_here_to = |scope: Node<'_>| node.span().end..scope.span().end;
    let (pattern, scope, known) = match node.kind() {
        "const_parameter" => (
            node.field("name"),
            node.parent().parent().span(),
            Known::Nothing,
        ),
        "let_declaration" => (
            node.field("pattern"),
            from_here_to(node.parent()),
            Known::from(node.field("type"), node.field("value")),
        ),
        "parameter" => (
            node.field("pattern"),
            node.parent().span().end..node.parent().parent().span().end,
            Known::from(node.field("type"), None),
        ),
        "closure_parameters" => (Some(node), from_here_to(node.parent()), Known::Nothing),
        "let_condition" => (
            node.field("pattern"),
            from_here_to(
                node.lineage()
                    .find(|it| it.kind().ends_with("_expression"))
                    .unwrap_or(node),
            ),
            Known::Nothing,
        ),
        "match_arm" => (
            node.field("pattern").and_then(Node::first_part),
            node.span(),
            Known::Nothing,
        ),
        "for_expression" => (
            node.field("pattern"),
            node.field("body").unwrap_or(node).span(),
            Known::Nothing,
        ),
        "type_parameter" => return type_parameter(node).into_iter().collect(),
        _ => return Vec::new(),
    };
    match pattern {
        Some(pattern) => bound_by(pattern, scope, known),
        None => Vec::new(),
    }
}

fn type_parameter(node: Node<'_>) -> Option<Variable<'_>> {
    let bound = node.field("bounds").and_then(Node::first_part);
    Some(Variable {
        name: node.field_text("name")?,
        scope: node.parent().parent().span(),
        known: bound.map_or(Known::Nothing, Known::Value),
    })
}

/// The variables of a pattern. What is known of the whole holds only for one that is the whole.
fn bound_by<'a>(pattern: Node<'a>, scope: Range<usize>, known: Known<'a>) -> Vec<Variable<'a>> {
    let binds = |node: Node<'_>| {
        node.field_name() != "type" && !matches!(node.kind(), "scoped_identifier" | "parameter")
    };
    let is_name = |node: &Node<'_>| {
        binds(*node)
            && matches!(node.kind(), "identifier" | "shorthand_field_identifier")
            && !node.text().starts_with(char::is_uppercase)
    };
    let names = pattern.walk(binds).filter(is_name);
    names
        .map(|name| Variable {
            name: name.text(),
            scope: scope.clone(),
            known: if name == pattern {
                known
            } else {
                Known::Nothing
            },
        })
        .collect()
}

fn fields(node: Node<'_>) -> Vec<(&str, Known<'_>)> {
    let name =
        if node.kind() == "field_declaration" && node.parent().parent().kind() == "struct_item" {
            node.field_text("name")
        } else {
            None
        };
    name.map(|name| (name, Known::from(node.field("type"), None)))
        .into_iter()
        .collect()
}

fn path(node: Node<'_>) -> Step<'_> {
    let parts = node
        .walk(|part| part.kind() != "type_arguments")
        .take(200)
        .filter(|part| part.is_leaf() && part.text() != "::");
    let names: Vec<_> = parts.map(Node::text).collect();
    match (
        names.iter().position(|name| *name == "as"),
        node.field("path"),
        node.field_text("name"),
    ) {
        _ if names.first() != Some(&"<") => Step::Path(names),
        // `<T as Trait>::name`
        (_, Some(qualifier), Some(name)) => Step::Member(qualifier, name),
        _ => Step::Other,
    }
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
        "scoped_identifier" | "scoped_type_identifier" => Some(path(node)),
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
        "token_tree" => Some(Step::Tokens),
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
            let is_in_pattern = node.field_name() == "pattern"
                || (holder.kind().ends_with("_pattern")
                    && !matches!(node.field_name(), "type" | "condition"))
                || holder.kind() == "closure_parameters";
            is_header
                || holder.kind() == "token_tree"
                || (is_in_pattern && !node.text().starts_with(char::is_uppercase))
                || (node.field_name() == "name" && holder.kind() != "struct_expression")
                || holder.kind() == "type_binding" && node.field_name() != "type"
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
