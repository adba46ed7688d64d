//! What surrounds a use in Python, and what a function takes.

use crate::base::text::has_word;
use crate::model::index::uses::{Marks, Passing, Receiver};
use crate::semantic::index::symbols::Argument;
use crate::semantic::index::symbols::Parameters;
use crate::semantic::index::symbols::WrittenParameter;
use crate::syntax::tree::Node;

pub fn marks(node: Node<'_>) -> Marks {
    let mut marks = match node.kind() {
        "call" => Marks::IN_LOAD_CALL,
        "decorator" => Marks::IN_DECORATOR,
        "type" => Marks::IN_TYPE,
        // A forward reference, or a `Literal`.
        "string" if node.parent().kind() == "type" => Marks::UNSURE,
        "string" if node.parent().kind() == "expression_statement" => Marks::IN_MAIN,
        "delete_statement" | "else_clause" | "elif_clause" | "except_clause" | "case_clause" => {
            Marks::CONDITIONAL
        }
        "conditional_expression" | "boolean_operator" | "generator_expression" => {
            Marks::CONDITIONAL
        }
        "assignment" | "augmented_assignment" if node.field_text("left") == Some("__all__") => {
            Marks::IN_EXPORT_LIST
        }
        _ => Marks::empty(),
    };
    let holder = node.parent();
    marks |= match (node.field_name(), holder.kind()) {
        ("", "pattern_list" | "tuple_pattern" | "list_pattern" | "as_pattern_target")
        | ("left", "assignment" | "for_statement") => Marks::WRITTEN,
        ("consequence" | "alternative", "if_statement" | "elif_clause") if is_for_checker(node) => {
            Marks::CONDITIONAL | Marks::ERASED
        }
        // The `RED` of `case Color.RED` is no name of the module.
        ("", "dotted_name") if node.span().start > holder.span().start => Marks::UNSURE,
        ("", "argument_list") if is_inspected(node) => Marks::INSPECTED,
        ("", _) => Marks::empty(),
        ("body", "function_definition" | "lambda") => Marks::DEFERRED,
        ("consequence", _)
            if holder
                .field("condition")
                .is_some_and(super::imports::is_main_guard) =>
        {
            Marks::DEFERRED | Marks::IN_MAIN
        }
        ("consequence", _) if holder.field_text("condition").is_some_and(needs_main) => {
            Marks::CONDITIONAL | Marks::IN_MAIN
        }
        ("consequence", _) | ("body", "for_statement" | "while_statement") => Marks::CONDITIONAL,
        ("superclasses", _) => Marks::IN_BASE,
        _ => Marks::empty(),
    };
    marks
}

fn is_for_checker(branch: Node<'_>) -> bool {
    let condition = branch.parent().field_text("condition").unwrap_or("");
    let tested = if branch.field_name() == "consequence" {
        Some(condition)
    } else {
        condition.strip_prefix("not ")
    };
    tested.is_some_and(|it| it.ends_with("TYPE_CHECKING") && !it.contains(' '))
}

/// Whether a longer condition holds only in a file that is run as a script.
fn needs_main(condition: &str) -> bool {
    let is_guard = |part: &str| {
        matches!(
            part.trim(),
            "__name__ == \"__main__\"" | "__name__ == '__main__'"
        )
    };
    !has_word(condition, "or") && condition.split(" and ").any(is_guard)
}

fn is_inspected(argument: Node<'_>) -> bool {
    let callee = argument
        .parent()
        .parent()
        .field_text("function")
        .unwrap_or("");
    let is_first = || argument.parent().first_part() == Some(argument);
    let is_plain = || argument.walk(|_| true).all(|part| part.kind() != "call");
    let calls = |name: &str| {
        let before = callee.strip_suffix(name);
        before.is_some_and(|it| it.is_empty() || it.ends_with('.'))
    };
    if calls("isinstance") || calls("issubclass") {
        return !is_first() && is_plain();
    }
    ["setattr", "delattr", "hasattr", "object"]
        .into_iter()
        .any(calls)
        && is_first()
        && is_plain()
}

/// Whether a decorator is spelled like one that leaves what a function takes as it is. Only a check asks where it leads.
fn is_transparent(decorator: &str) -> bool {
    let name = decorator.split('(').next().unwrap_or(decorator);
    let (module, name) = name.rsplit_once('.').unwrap_or(("", name));
    matches!(
        module,
        "" | "abc" | "functools" | "contextlib" | "typing" | "typing_extensions"
    ) && matches!(
        name,
        "staticmethod"
            | "classmethod"
            | "abstractmethod"
            | "lru_cache"
            | "cache"
            | "contextmanager"
            | "asynccontextmanager"
            | "final"
            | "override"
            | "no_type_check"
    )
}

pub fn parameters<'a>(function: Node<'a>, decorators: &[&str]) -> Option<Parameters<'a>> {
    if !decorators.iter().copied().all(is_transparent) {
        return None;
    }
    if function.kind() != "function_definition" {
        return parameters_of_callable(function);
    }
    let mut list: Vec<WrittenParameter<'a>> = Vec::new();
    let mut passing = Passing::Either;
    for parameter in function.field("parameters")?.parts() {
        let inner = if parameter.kind() == "typed_parameter" {
            parameter.first_part()?
        } else {
            parameter
        };
        let name = inner
            .leaves()
            .find(|leaf| leaf.kind() == "identifier")
            .map_or("", Node::text);
        match inner.kind() {
            "positional_separator" => {
                for earlier in &mut list {
                    earlier.passing = Passing::ByPosition;
                }
            }
            "keyword_separator" => passing = Passing::ByKeyword,
            "list_splat_pattern" => {
                list.push(WrittenParameter::new(
                    name,
                    Passing::OtherPositions,
                    parameter,
                ));
                passing = Passing::ByKeyword;
            }
            "dictionary_splat_pattern" => list.push(WrittenParameter::new(
                name,
                Passing::OtherKeywords,
                parameter,
            )),
            _ => list.push(WrittenParameter::new(name, passing, parameter)),
        }
    }

    let is_method =
        super::symbols::scope_of(function).is_some_and(|scope| scope.kind() == "class_definition");
    if !is_method
        || decorators.contains(&"staticmethod")
        || function.field_text("name") == Some("__new__")
    {
        return Some(Parameters {
            receiver: Receiver::None,
            list,
        });
    }
    if !matches!(list.first()?.passing, Passing::Either | Passing::ByPosition) {
        return None;
    }
    list.remove(0);
    let is_bound_to_class = decorators.contains(&"classmethod")
        || matches!(
            function.field_text("name"),
            Some("__init_subclass__" | "__class_getitem__")
        );
    Some(Parameters {
        receiver: if is_bound_to_class {
            Receiver::None
        } else {
            Receiver::Instance
        },
        list,
    })
}

fn parameters_of_callable(generic: Node<'_>) -> Option<Parameters<'_>> {
    let types = super::types::type_arguments(generic)
        .first()?
        .walk(|_| true)
        .find(|part| part.kind() == "list")?
        .parts();
    let parameter = |written| WrittenParameter {
        name: "_",
        passing: Passing::ByPosition,
        is_optional: false,
        written_type: Some(written),
        default: None,
    };
    Some(Parameters {
        receiver: Receiver::None,
        list: types.map(parameter).collect(),
    })
}

pub fn string(node: Node<'_>) -> Option<(&str, bool)> {
    let content = super::opening_text(node)?;
    let holder = node.parent();
    let operator = if node.field_name() == "left" {
        holder.field_text("operator")
    } else {
        None
    };
    let is_formatted =
        node.field_name() == "object" && holder.field_text("attribute") == Some("format");
    if operator == Some("%") || is_formatted {
        return Some((content.split(['%', '{']).next()?, true));
    }
    Some((
        content,
        operator == Some("+") || node.part("interpolation").is_some(),
    ))
}

pub fn argument(node: Node<'_>) -> Argument<'_> {
    match (
        node.kind(),
        node.field_text("name").zip(node.field("value")),
    ) {
        ("list_splat" | "dictionary_splat", _) => Argument::Spread(node),
        ("keyword_argument", Some((name, value))) => Argument::Keyword(name, value),
        _ => Argument::Positional(node),
    }
}
