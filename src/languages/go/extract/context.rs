//! What surrounds a use in Go, and what a function takes.

use crate::model::index::uses::{Marks, Passing, Receiver};
use crate::semantic::index::symbols::Argument;
use crate::semantic::index::symbols::Parameters;
use crate::semantic::index::symbols::WrittenParameter;
use crate::syntax::grammar::Role;
use crate::syntax::tree::Node;

pub fn marks(node: Node<'_>) -> Marks {
    match node.kind() {
        _ if node.role() == Role::Callable => Marks::DEFERRED,
        "call_expression" => Marks::IN_LOAD_CALL,
        // The key in `T{name: 1}` is a field of a struct, or a constant in a map.
        "identifier" if node.parent().field_name() == "key" => Marks::UNSURE,
        _ => Marks::empty(),
    }
}

pub fn parameters<'a>(function: Node<'a>, _decorators: &[&str]) -> Option<Parameters<'a>> {
    let mut list = Vec::new();
    for group in function.field("parameters")?.parts() {
        let is_variadic = group.kind() == "variadic_parameter_declaration";
        let passing = if is_variadic {
            Passing::OtherPositions
        } else {
            Passing::ByPosition
        };
        let count = list.len();
        list.extend(
            group
                .fields("name")
                .map(|name| WrittenParameter::new(name.text(), passing, group)),
        );
        if list.len() == count {
            list.push(WrittenParameter::new(group.text(), passing, group));
        }
    }
    let receiver = if matches!(function.kind(), "function_declaration" | "function_type") {
        Receiver::None
    } else {
        Receiver::Instance
    };
    Some(Parameters { receiver, list })
}

pub fn string(node: Node<'_>) -> Option<(&str, bool)> {
    Some((node.text().trim_matches(['"', '`']), false))
}

/// `f(g())` passes all the results of `g`.
pub fn argument(node: Node<'_>) -> Argument<'_> {
    let inner = node
        .walk(|_| true)
        .find(|it| it.is_named() && !it.kind().starts_with("paren"))
        .unwrap_or(node);
    match inner.kind() {
        "variadic_argument" => Argument::Spread(node),
        "call_expression" if inner.field_text("function").is_some_and(gives_one_value) => {
            Argument::Positional(node)
        }
        "call_expression" | "type_conversion_expression"
            if node.field_name() == "operand" || node.parent().parts().nth(1).is_none() =>
        {
            Argument::Spread(node)
        }
        _ => Argument::Positional(node),
    }
}

/// Whether a callee is a built-in function or type. A package that declares such a name itself keeps its shape.
fn gives_one_value(callee: &str) -> bool {
    is_basic_type(callee) || matches!(callee, "len" | "cap" | "make" | "new" | "append")
}

/// The predeclared types that have no methods.
pub fn is_basic_type(name: &str) -> bool {
    matches!(
        name,
        "bool"
            | "byte"
            | "complex64"
            | "complex128"
            | "float32"
            | "float64"
            | "int"
            | "int8"
            | "int16"
            | "int32"
            | "int64"
            | "rune"
            | "string"
            | "uint"
            | "uint8"
            | "uint16"
            | "uint32"
            | "uint64"
            | "uintptr"
    )
}
