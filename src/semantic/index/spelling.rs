//! Notes where a declaration's types are written, so that a change of one can be seen and quoted.

use super::symbols::{Declaration, Step};
use crate::model::index::types::{Modifiers, Spelled, Spellings};
use crate::syntax::tree::Node;

/// An annotation goes without its colon.
pub fn spelled(node: Node<'_>) -> Spelled {
    let inner = node
        .first_part()
        .filter(|_| node.text().starts_with(':') && !node.text().starts_with("::"))
        .unwrap_or(node);
    Spelled::of(node.syntax.text, inner.span())
}

/// All of a declaration but its body.
pub fn header(node: Node<'_>) -> Spelled {
    Spelled::of(
        node.syntax.text,
        node.span().start
            ..node
                .field("body")
                .map_or(node.span().end, |body| body.span().start),
    )
}

pub fn of_declaration(
    node: Node<'_>,
    declaration: &Declaration<'_>,
    modifiers: Modifiers,
) -> Spellings {
    let function = declaration.function.unwrap_or(node);
    let is_defined_as_another = modifiers.contains(Modifiers::DEFINED)
        && !modifiers.intersects(Modifiers::RECORD | Modifiers::ABSTRACT);
    let written_type = match (node.field("type"), declaration.value) {
        (Some(written), _) if is_defined_as_another || declaration.function.is_some() => {
            Some(written)
        }
        _ if declaration.function.is_some() => {
            function.field("return_type").or(function.field("result"))
        }
        (_, Step::Cast(written)) => Some(written),
        _ => None,
    };
    let is_bound = |part: &Node<'_>| {
        matches!(part.field_name(), "type_parameters" | "bounds") || part.kind() == "where_clause"
    };
    let abi = function
        .part("function_modifiers")
        .and_then(|keywords| keywords.part("extern_modifier"));
    let receiver = function
        .field("receiver")
        .and_then(|list| list.first_part()?.field("type"));
    Spellings {
        written_type: written_type.map(spelled),
        bounds: function
            .children()
            .filter(is_bound)
            .chain(abi)
            .map(spelled)
            .collect(),
        receiver: receiver
            .or_else(|| function.field("parameters")?.part("self_parameter"))
            .map(spelled),
        overloads: Vec::new(),
    }
}
