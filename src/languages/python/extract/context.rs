//! What surrounds a use in Python, and what a function takes.

use crate::base::text::has_word;
use crate::model::index::uses::{Failures, Marks, Passing, Receiver};
use crate::semantic::index::symbols::Argument;
use crate::semantic::index::symbols::Parameters;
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

/// The failures that a handler for these exceptions expects. `except Exception` expects none in particular.
fn expected_by(exceptions: &str) -> Failures {
    let table = [
        ("ImportError", Failures::IMPORT),
        ("ModuleNotFoundError", Failures::IMPORT),
        ("AttributeError", Failures::MEMBER),
        ("NameError", Failures::NAME),
        ("TypeError", Failures::CALL),
    ];
    table
        .into_iter()
        .filter(|(name, _)| has_word(exceptions, name))
        .map(|(_, failure)| failure)
        .collect()
}

/// Whether a condition asks which version or system runs the code, itself or through a flag that its file sets so.
fn tests_environment(condition: Node<'_>) -> bool {
    let is_flag = |name: Node<'_>| {
        let assignments = condition
            .syntax
            .statements()
            .filter_map(Node::first_part)
            .filter(|part| part.kind() == "assignment");
        assignments
            .filter(|part| part.field_text("left") == Some(name.text()))
            .filter_map(|part| part.field("right"))
            .any(asks_environment)
    };
    let constants = condition
        .walk(|_| true)
        .filter(|node| node.kind() == "identifier" && !node.text().contains(char::is_lowercase));
    asks_environment(condition) || constants.take(4).any(is_flag)
}

fn asks_environment(expression: Node<'_>) -> bool {
    let is_version = |node: Node<'_>| {
        node.kind() == "tuple" && node.parts().all(|part| part.kind() == "integer")
    };
    expression.walk(|_| true).any(|node| match node.kind() {
        "attribute" => {
            matches!(
                node.text(),
                "sys.version" | "sys.hexversion" | "sys.platform" | "os.name"
            ) || node.field_text("object") == Some("platform")
        }
        "identifier" => matches!(node.text(), "version_info" | "__version__" | "PY2" | "PY3"),
        "comparison_operator" => {
            node.parts().any(is_version)
                && node
                    .children()
                    .any(|sign| matches!(sign.text(), "<" | "<=" | ">" | ">="))
        }
        _ => false,
    })
}

/// Whether a condition asks if some name exists.
fn probes(condition: Node<'_>) -> bool {
    let mut callees = condition
        .walk(|_| true)
        .filter(|node| node.kind() == "call")
        .filter_map(|call| call.field_text("function"));
    callees.any(|callee| {
        matches!(
            callee,
            "hasattr" | "getattr" | "globals" | "locals" | "dir" | "vars"
        )
    })
}

/// Whether a `with` clause may supply modules that have no file. A plain `patch` only replaces an attribute.
fn may_fake_modules(clause: &str) -> bool {
    clause.contains("sys.modules") || (clause.contains("mock") && !clause.contains("patch"))
}

pub fn guard(node: Node<'_>) -> Option<(Node<'_>, Failures)> {
    let (part, failures) = match node.kind() {
        "try_statement" => {
            let handlers = node.parts().filter(|part| part.kind() == "except_clause");
            let expected = handlers
                .flat_map(|handler| handler.fields("value"))
                .map(|it| expected_by(it.text()));
            (node.field("body")?, expected.collect())
        }
        "with_statement" => {
            let clause = node.part("with_clause")?.text();
            let mut failures = expected_by(clause);
            if clause.contains("aises") && has_word(clause, "Exception") {
                failures = Failures::all();
            }
            // The patch may create the name, or put a function with other parameters in its place.
            if clause.contains("patch") {
                failures |= Failures::MEMBER;
            }
            if may_fake_modules(clause) {
                failures |= Failures::IMPORT;
            }
            (node.field("body")?, failures)
        }
        "decorated_definition" => {
            let mut decorators = node.parts().take_while(|part| part.kind() == "decorator");
            let is_to_fail = decorators
                .any(|it| it.text().contains("xfail") || it.text().contains("expectedFailure"));
            (
                node,
                if is_to_fail {
                    Failures::all()
                } else {
                    Failures::empty()
                },
            )
        }
        "if_statement" | "elif_clause"
            if matches!(node.field_text("condition")?, "False" | "0") =>
        {
            (node.field("consequence")?, Failures::NAME | Failures::CALL)
        }
        "if_statement" | "elif_clause" if tests_environment(node.field("condition")?) => {
            (node.field("consequence")?, Failures::all())
        }
        "elif_clause" | "else_clause"
            if node
                .parent()
                .field("condition")
                .is_some_and(tests_environment) =>
        {
            (node, Failures::all())
        }
        "if_statement" | "elif_clause" if probes(node.field("condition")?) => {
            (node, Failures::PROBED)
        }
        "conditional_expression" | "boolean_operator"
            if node.span().len() < 1000 && asks_environment(node) =>
        {
            (node, Failures::NAME)
        }
        "conditional_expression" | "boolean_operator"
            if node.span().len() < 1000 && probes(node) =>
        {
            (node, Failures::PROBED)
        }
        "call" if node.field_text("function")?.contains("aises") => (
            node,
            expected_by(node.field("arguments")?.first_part()?.text()),
        ),
        _ => return None,
    };
    (!failures.is_empty()).then_some((part, failures))
}

/// The decorators of the standard library that leave what a function takes as it is.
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
    let mut list: Vec<(&str, Passing, bool)> = Vec::new();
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
                    earlier.1 = Passing::ByPosition;
                }
            }
            "keyword_separator" => passing = Passing::ByKeyword,
            "list_splat_pattern" => {
                list.push((name, Passing::OtherPositions, true));
                passing = Passing::ByKeyword;
            }
            "dictionary_splat_pattern" => list.push((name, Passing::OtherKeywords, true)),
            _ => list.push((name, passing, parameter.field("value").is_some())),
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
    if !matches!(list.first()?.1, Passing::Either | Passing::ByPosition) {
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

pub fn string(node: Node<'_>) -> Option<(&str, bool)> {
    let content = super::opening_text(node)?;
    let holder = node.parent();
    let operator = if node.field_name() == "left" {
        holder.field_text("operator")
    } else {
        None
    };
    if operator == Some("%") || holder.field_text("attribute") == Some("format") {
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
