//! The Python code whose author expects a failure, or tests for it first.

use super::origins::origin;
use crate::model::index::uses::Failures;
use crate::semantic::index::binder::Binder;
use crate::syntax::tree::Node;

pub const KINDS: &[&str] = &[
    "else_clause",
    "boolean_operator",
    "call",
    "conditional_expression",
    "decorated_definition",
    "elif_clause",
    "if_statement",
    "try_statement",
    "with_statement",
];

/// A longer expression is not searched, since each of its parts would be again.
const LONGEST_TEST: usize = 1000;

pub fn guard<'a>(node: Node<'a>, binder: &Binder<'a>) -> Option<(Node<'a>, Failures)> {
    let is_short = node.span().len() < LONGEST_TEST;
    let (part, failures) = match node.kind() {
        "try_statement" => {
            let handlers = node.parts().filter(|part| part.kind() == "except_clause");
            (
                node.field("body")?,
                handlers
                    .flat_map(|handler| handler.fields("value"))
                    .map(expected_by)
                    .collect(),
            )
        }
        "with_statement" => {
            let calls = node
                .part("with_clause")?
                .descendants()
                .filter(|part| part.kind() == "call");
            (
                node.field("body")?,
                calls
                    .map(|call| expected_within(binder, call, node))
                    .collect(),
            )
        }
        "decorated_definition" if node.parts().any(|part| marks_a_failure(binder, part)) => {
            (node, Failures::all())
        }
        "if_statement" | "elif_clause"
            if matches!(node.field_text("condition")?, "False" | "0") =>
        {
            (node.field("consequence")?, Failures::NAME | Failures::CALL)
        }
        "if_statement" | "elif_clause" if tests_environment(binder, node.field("condition")?) => {
            (node.field("consequence")?, Failures::all())
        }
        "elif_clause" | "else_clause"
            if tests_environment(binder, node.parent().field("condition")?) =>
        {
            (node, Failures::all())
        }
        "if_statement" | "elif_clause" if probes(node.field("condition")?) => {
            (node, Failures::PROBED)
        }
        "conditional_expression" | "boolean_operator"
            if is_short && asks_environment(binder, node) =>
        {
            (node, Failures::NAME)
        }
        "conditional_expression" | "boolean_operator" if is_short && probes(node) => {
            (node, Failures::PROBED)
        }
        // As in `assertRaises(TypeError, lambda: total(1))`.
        "call" => (node, expected_by(node.field("arguments")?.first_part()?)),
        _ => return None,
    };
    (!failures.is_empty()).then_some((part, failures))
}

/// The failures that some exceptions stand for. `Exception` stands for none in particular.
fn expected_by(exceptions: Node<'_>) -> Failures {
    let is_list = |part: Node<'_>| {
        matches!(
            part.kind(),
            "tuple" | "parenthesized_expression" | "as_pattern"
        )
    };
    let failure = |exception: Node<'_>| match exception.text() {
        "ImportError" | "ModuleNotFoundError" => Failures::IMPORT,
        "AttributeError" => Failures::MEMBER,
        "NameError" | "UnboundLocalError" => Failures::NAME,
        "TypeError" => Failures::CALL | Failures::VALUE,
        "ValueError" | "KeyError" | "LookupError" | "AssertionError" => Failures::VALUE,
        _ => Failures::empty(),
    };
    exceptions.walk(is_list).map(failure).collect()
}

/// A context that is given an exception expects it. One that is given `sys.modules`, or a module's name, may fake a module.
fn expected_within(binder: &Binder<'_>, context: Node<'_>, statement: Node<'_>) -> Failures {
    let is_imported_inside = |name: &str| {
        let imports = statement
            .descendants()
            .filter(|part| part.kind() == "dotted_name");
        imports
            .filter_map(Node::first_part)
            .any(|package| name.split('.').next() == Some(package.text()))
    };
    let fakes_modules = |part: Node<'_>| match super::literal(part) {
        Some(name) => {
            name == "sys.modules" || (part.parent().kind() == "list" && is_imported_inside(name))
        }
        None => {
            part.kind() == "attribute"
                && origin(binder, part).is_some_and(|name| name == "sys.modules")
        }
    };
    let swallows = || {
        context
            .field("function")
            .and_then(|callee| origin(binder, callee))
            .is_some_and(|name| name == "contextlib.suppress")
    };
    let expected = |argument: Node<'_>| match argument.text() {
        "Exception" if !swallows() => Failures::all(),
        _ if argument
            .walk(|part| part.kind() == "list")
            .any(fakes_modules) =>
        {
            Failures::IMPORT
        }
        _ => expected_by(argument),
    };
    context
        .field("arguments")
        .into_iter()
        .flat_map(Node::parts)
        .map(expected)
        .collect()
}

fn marks_a_failure(binder: &Binder<'_>, decorator: Node<'_>) -> bool {
    let mark = decorator
        .first_part()
        .filter(|_| decorator.kind() == "decorator");
    let name = mark.and_then(|mark| origin(binder, mark.field("function").unwrap_or(mark)));
    matches!(
        name.as_deref(),
        Some("pytest.mark.xfail" | "unittest.expectedFailure")
    )
}

/// Whether a condition asks which version or system runs the code, itself or through a flag that its file sets so.
fn tests_environment(binder: &Binder<'_>, condition: Node<'_>) -> bool {
    let value_of_flag = |name: Node<'_>| {
        let assignment = binder
            .binding(binder.reference_at(name)?.binding?)
            .node
            .parent();
        let is_at_top =
            assignment.kind() == "assignment" && assignment.parent().parent().index == 0;
        assignment
            .field("right")
            .filter(|value| is_at_top && value.span().len() < LONGEST_TEST)
    };
    let names = condition
        .walk(|_| true)
        .filter(|part| part.kind() == "identifier");
    asks_environment(binder, condition)
        || names
            .filter_map(value_of_flag)
            .any(|value| asks_environment(binder, value))
}

fn asks_environment(binder: &Binder<'_>, expression: Node<'_>) -> bool {
    let is_version = |side: Node<'_>| {
        side.kind() == "tuple" && side.parts().all(|part| part.kind() == "integer")
    };
    let tells = |name: String| match name.rsplit_once('.') {
        Some(("sys", "version" | "hexversion" | "platform") | ("os", "name") | ("platform", _)) => {
            true
        }
        Some((_, last)) => matches!(last, "version_info" | "__version__" | "PY2" | "PY3"),
        None => false,
    };
    expression.walk(|_| true).any(|part| match part.kind() {
        "attribute" | "identifier" => origin(binder, part).is_some_and(tells),
        "comparison_operator" => {
            part.parts().any(is_version)
                && part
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
