//! Where Python code must fit a written type or a function's result: literals, keys and the parameters of lambdas.

use super::literal;
use super::types::choice;
use crate::model::index::types::{Form, Opening};
use crate::model::index::uses::Marks;
use crate::model::index::{Expression, ExpressionId};
use crate::semantic::index::symbols::Builder;
use crate::syntax::tree::Node;

pub fn read(builder: &mut Builder<'_>) {
    for node in builder.binder.syntax.nodes_of(&["string", "integer"]) {
        let holder = node.parent();
        let found = match (holder.kind(), node.field_name()) {
            _ if builder.binder.marks[holder.index as usize]
                .intersects(Marks::IN_TYPE | Marks::WRITTEN) =>
            {
                None
            }
            ("subscript", "subscript") if literal(node).is_some() => holder
                .field("value")
                .map(|object| (builder.object(object, 0), Form::Key)),
            _ if choice(node).is_some() => {
                expected(builder, node, 0).map(|subject| (subject, Form::Choice))
            }
            _ => None,
        };
        if let Some((subject, form)) = found {
            builder.apply_to(subject, form, node, &[node]);
        }
    }
}

/// A value of the type that the place of a node asks for.
fn expected<'a>(builder: &mut Builder<'a>, node: Node<'a>, depth: usize) -> Option<ExpressionId> {
    let (holder, above) = (node.parent(), node.parent().parent());
    let expression = match holder.kind() {
        "argument_list" => {
            let earlier = holder
                .parts()
                .take_while(|part| *part != node)
                .take(LONGEST_CALL)
                .map(|part| (part.kind() != "list_splat").then_some(1));
            Expression::Parameter(
                builder.expression(above.field("function")?, depth),
                earlier
                    .sum::<Option<u32>>()
                    .filter(|count| (*count as usize) < LONGEST_CALL)?,
            )
        }
        "keyword_argument" => Expression::Keyword(
            builder.expression(above.parent().field("function")?, depth),
            builder.text(holder.field_text("name")?),
        ),
        "assignment" | "typed_default_parameter" => {
            return Some(builder.value_of_type(holder.field("type")?, depth));
        }
        "case_pattern" | "union_pattern" => {
            let clause = node
                .lineage()
                .skip(1)
                .find(|pattern| !matches!(pattern.kind(), "case_pattern" | "union_pattern"))?;
            let statement = Some(clause.parent().parent()).filter(|statement| {
                clause.kind() == "case_clause" && statement.fields("subject").count() == 1
            })?;
            return Some(builder.expression(statement.field("subject")?, depth));
        }
        _ => return None,
    };
    Some(builder.intern(expression))
}

/// Counting the arguments before each one of a longer call would cost its square.
const LONGEST_CALL: usize = 32;

/// What a lambda is given: an element of what a built-in walks with it, or what the `Callable` that it is passed as says.
pub fn given_to_lambda<'a>(
    builder: &mut Builder<'a>,
    parameter: Node<'a>,
    depth: usize,
) -> ExpressionId {
    let (lambda, position) = (parameter.parent().parent(), parameter.rank());
    let given = match walked_with(lambda) {
        Some(walked) => Expression::Opened(builder.object(walked, depth), Opening::Element),
        None => expected(builder, lambda, depth).map_or(Expression::Opaque, |callable| {
            Expression::Parameter(callable, position as u32)
        }),
    };
    builder.intern(given)
}

fn walked_with(lambda: Node<'_>) -> Option<Node<'_>> {
    let is_key = lambda.parent().field_text("name") == Some("key");
    let arguments = if is_key {
        lambda.parent().parent()
    } else {
        lambda.parent()
    };
    let callee = arguments.parent().field("function")?;
    let positional = Vec::from_iter(
        arguments
            .parts()
            .filter(|part| part.kind() != "keyword_argument")
            .take(3),
    );
    match (callee.text(), &positional[..]) {
        ("sorted" | "min" | "max", [walked]) if is_key => Some(*walked),
        ("map" | "filter", [function, walked]) if *function == lambda => Some(*walked),
        (_, []) if is_key && callee.field_text("attribute") == Some("sort") => {
            callee.field("object")
        }
        _ => None,
    }
}
