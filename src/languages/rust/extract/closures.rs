//! What the parameter of a closure is given, where no type is written for it.

use crate::model::index::types::Opening;
use crate::model::index::{Expression, ExpressionId};
use crate::semantic::index::symbols::Builder;
use crate::syntax::tree::Node;

/// An element of what a method of an iterator or an option walks, or what the `Fn` that the closure is passed as says.
pub fn given<'a>(builder: &mut Builder<'a>, parameter: Node<'a>, depth: usize) -> ExpressionId {
    let (closure, position) = (parameter.parent().parent(), parameter.rank());
    let arguments = closure.parent();
    let Some((callee, place)) = arguments
        .parent()
        .field("function")
        .zip(arguments.parts().position(|own| own == closure))
    else {
        return builder.intern(Expression::Opaque);
    };
    let given = match (callee.field("value"), callee.field_text("field")) {
        (
            Some(walked),
            Some(
                "all" | "and_then" | "any" | "filter" | "filter_map" | "find" | "find_map"
                | "flat_map" | "for_each" | "is_some_and" | "map" | "position" | "retain"
                | "sort_by_key",
            ),
        ) if position == 0 => Expression::Opened(builder.object(walked, depth), Opening::Element),
        _ => {
            let callee = builder.expression(callee, depth);
            Expression::Parameter(
                builder.intern(Expression::Parameter(callee, place as u32)),
                position as u32,
            )
        }
    };
    builder.intern(given)
}
