//! Functions as values: what a callback is given, and the wrappers of React that hand a function back.

use super::types::{expected, function_shape};
use crate::model::index::scopes::BindingKind;
use crate::model::index::types::{Modifiers, Opening};
use crate::model::index::{Expression, ExpressionId};
use crate::semantic::index::binder::Binder;
use crate::semantic::index::symbols::Builder;
use crate::syntax::grammar::Role;
use crate::syntax::tree::Node;

/// The callback that a parameter or its pattern belongs to, and its position there.
fn place_of(parameter: Node<'_>) -> Option<(Node<'_>, usize)> {
    let holder = parameter.parent();
    match holder.kind() {
        "arrow_function" => Some((holder, 0)),
        _ => Some((
            holder.parent().parent(),
            holder.parent().parts().position(|own| own == holder)?,
        )),
    }
}

/// The object and the method of the call whose first argument a callback is.
fn method_given(callback: Node<'_>) -> Option<(Node<'_>, &str)> {
    let arguments = Some(callback.parent())
        .filter(|list| list.kind() == "arguments" && list.first_part() == Some(callback))?;
    let method = arguments.parent().field("function")?;
    method.field("object").zip(method.field_text("property"))
}

/// What a parameter with no type is given: an element of what is walked, or what the callback's written type says.
pub fn given<'a>(builder: &mut Builder<'a>, parameter: Node<'a>, depth: usize) -> ExpressionId {
    let given = place_of(parameter).and_then(|(callback, position)| {
        match (method_given(callback), position) {
            (
                Some((
                    list,
                    "map" | "flatMap" | "forEach" | "filter" | "find" | "findIndex" | "findLast"
                    | "some" | "every",
                )),
                0,
            )
            | (Some((list, "reduce" | "reduceRight")), 1)
            | (Some((list, "sort" | "toSorted")), 0 | 1) => Some(Expression::Opened(
                builder.object(list, depth),
                Opening::Element,
            )),
            (Some((promise, "then")), 0) => Some(Expression::Opened(
                builder.object(promise, depth),
                Opening::Await,
            )),
            _ => Some(Expression::Parameter(
                expected(builder, callback, depth)?,
                position as u32,
            )),
        }
    });
    builder.intern(given.unwrap_or(Expression::Opaque))
}

/// The parameter of the callback in `import("x").then(…)`, which stands for the module.
pub fn receiver_of_module(import: Node<'_>) -> Option<Node<'_>> {
    let method = Some(import.parent()).filter(|method| {
        import.field_name() == "object" && method.field_text("property") == Some("then")
    })?;
    let callback = method
        .parent()
        .field("arguments")?
        .first_part()
        .filter(|argument| argument.role() == Role::Callable)?;
    callback
        .field("parameter")
        .or_else(|| callback.field("parameters")?.first_part()?.field("pattern"))
}

pub fn receives_module(parameter: Node<'_>) -> bool {
    let import = place_of(parameter)
        .and_then(|(callback, _)| method_given(callback))
        .map(|(object, _)| object);
    import.is_some_and(|import| {
        import.field_text("function") == Some("import")
            && import
                .field("arguments")
                .and_then(Node::first_part)
                .and_then(super::literal)
                .is_some()
            && receiver_of_module(import) == Some(parameter)
    })
}

/// The name under which React exports a callee.
fn name_in_react<'a>(binder: &Binder<'a>, callee: Node<'a>) -> Option<&'a str> {
    let head = Some(callee.field("object").unwrap_or(callee))
        .filter(|head| head.kind() == "identifier")?;
    let bound = Some(binder.binding(binder.reference_at(head)?.binding?))
        .filter(|binding| binding.kind == BindingKind::Import)?
        .node;
    let source = bound
        .lineage()
        .find_map(|above| above.field("source"))
        .and_then(super::literal)?;
    callee
        .field_text("property")
        .or(bound.parent().field_text("name"))
        .filter(|_| matches!(source, "react" | "preact/compat" | "preact/hooks"))
}

pub fn passed_through<'a>(
    builder: &mut Builder<'a>,
    call: Node<'a>,
    depth: usize,
) -> Option<ExpressionId> {
    if let Some(props) = super::props::given_by(builder, call) {
        return Some(props);
    }
    let wrapper = name_in_react(&builder.binder, call.field("function")?)?;
    let argument = call.field("arguments")?.first_part()?;
    let types = Vec::from_iter(
        call.field("type_arguments")
            .into_iter()
            .flat_map(Node::parts),
    );
    let props = match (wrapper, &types[..]) {
        ("useMemo", [written]) => return Some(builder.value_of_type(*written, depth)),
        ("useMemo", _)
            if argument.has_keyword("async") || argument.field("return_type").is_some() =>
        {
            return None;
        }
        ("useMemo", _) => {
            return builder.inferred(&builder.values_of(argument, Modifiers::empty()), depth);
        }
        ("memo", [props]) | ("forwardRef", [_, props]) => Some(*props),
        ("memo" | "forwardRef" | "cache" | "useCallback", []) => None,
        _ => return None,
    };
    if argument.role() != Role::Callable {
        return props.is_none().then(|| builder.expression(argument, depth));
    }
    let function = builder.shape(argument, function_shape, depth);
    let props = props.map(|written| builder.value_of_type(written, depth));
    if let Some((first, props)) = builder.symbols.definitions[function as usize]
        .parameter_values
        .first_mut()
        .zip(props)
    {
        *first = props;
    }
    let shape = builder.intern(Expression::Local(function));
    Some(builder.intern(Expression::Instance(shape)))
}
