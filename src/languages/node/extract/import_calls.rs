//! The expressions that name a module: `import()`, `require()`, globs, mocks and `new URL()`.

use std::ops::Range;

use super::literal;
use crate::base::text::{abridge, split_at_word};
use crate::model::facts::{Form, Import, Selector, Timing};
use crate::syntax::grammar::Role;
use crate::syntax::tree::{Node, Syntax};

pub fn call(node: Node<'_>, imports: &mut Vec<Import>) {
    let arguments = node
        .field("arguments")
        .filter(|list| list.kind() == "arguments");
    let (Some(callee), Some(first)) =
        (node.field("function"), arguments.and_then(Node::first_part))
    else {
        return;
    };
    let later = |specifier: &str, form| Import {
        timing: Timing::Later,
        ..node.import(specifier, form)
    };
    match callee.text() {
        "import" if is_in_type(node) => {
            imports.extend(literal(first).map(|specifier| Import {
                timing: Timing::Never,
                ..node.import(specifier, Form::Call)
            }));
        }
        "import" => imports.push(loaded(node, first, Form::Call, Timing::Later)),
        "require" | "module.require" if !is_parameter(node) => {
            imports.push(loaded(node, first, Form::Require, timing_of_require(node)))
        }
        "import.meta.glob" | "import.meta.globEager" => {
            for pattern in included_patterns(first) {
                imports.push(later(pattern, Form::Glob));
            }
        }
        "require.context" if let Some(folder) = literal(first) => {
            let pattern = format!("{}/*", folder.trim_end_matches('/'));
            imports.push(later(&pattern, Form::Pattern));
        }
        name if TOOL_CALLS.contains(&name)
            && let Some(specifier) = literal(first) =>
        {
            let options = first.parent().parts().nth(2);
            imports.push(Import {
                is_optional: options.is_some_and(|it| it.text().contains("virtual")),
                ..later(specifier, Form::Implicit)
            });
        }
        _ => {}
    }
}

/// These name a module for a tool to find or replace.
const TOOL_CALLS: [&str; 10] = [
    "require.resolve",
    "import.meta.resolve",
    "jest.mock",
    "jest.doMock",
    "jest.requireActual",
    "jest.requireMock",
    "vi.mock",
    "vi.doMock",
    "vi.importActual",
    "vi.importMock",
];

fn timing_of_require(call: Node<'_>) -> Timing {
    let runs_later = |above: Node<'_>| {
        let is_instance_field =
            above.kind() == "public_field_definition" && !above.has_keyword("static");
        above.role() == Role::Callable || is_instance_field
    };
    if call.lineage().any(runs_later) {
        Timing::Later
    } else {
        Timing::Load
    }
}

fn included_patterns(argument: Node<'_>) -> Vec<&str> {
    let written = if argument.kind() == "array" {
        argument.parts().collect()
    } else {
        vec![argument]
    };
    let patterns = written.into_iter().filter_map(literal);
    patterns
        .filter(|pattern| !pattern.starts_with('!'))
        .collect()
}

fn loaded(call: Node<'_>, argument: Node<'_>, form: Form, timing: Timing) -> Import {
    let is_cast =
        |node: &Node<'_>| matches!(node.kind(), "as_expression" | "parenthesized_expression");
    let argument = std::iter::successors(Some(argument), |node| {
        Some(*node).filter(is_cast)?.first_part()
    })
    .last()
    .unwrap_or(argument);
    let mut import = match (literal(argument), pattern(argument)) {
        (Some(specifier), _) => Import {
            selectors: bound_names(call),
            ..call.import(specifier, form)
        },
        (None, Some(pattern)) => call.import(&pattern, Form::Pattern),
        (None, None) => call.import(&abridge(argument.text(), 80), Form::Computed),
    };
    let in_function = call
        .lineage()
        .take_while(|above| above.role() != Role::Callable);
    // A wrapper for several module systems asks which one it runs under.
    let asks_for_system = |it: Node<'_>| {
        ["typeof module", "typeof exports", "typeof require"]
            .iter()
            .any(|sign| it.text().contains(sign))
    };
    import.is_optional = in_function
        .into_iter()
        .any(|above| match above.field_name() {
            "body" => above.parent().kind() == "try_statement",
            "consequence" => above
                .parent()
                .field("condition")
                .is_some_and(asks_for_system),
            _ => false,
        });
    import.timing = timing;
    import
}

/// A template or a sum with a fixed start, with `*` for each computed part.
fn pattern(argument: Node<'_>) -> Option<String> {
    let is_sum = |node: Node<'_>| {
        node.kind() == "binary_expression" && node.field_text("operator") == Some("+")
    };
    let mut pattern = String::new();
    for part in argument.walk(|node| is_sum(node) || node.kind() == "template_string") {
        match part.kind() {
            "string" => pattern.push_str(literal(part)?),
            "string_fragment" => pattern.push_str(part.text()),
            "" | "template_string" | "comment" => {}
            _ if is_sum(part) || pattern.ends_with('*') => {}
            _ => pattern.push('*'),
        }
    }
    Some(pattern).filter(|pattern| !pattern.is_empty() && !pattern.starts_with('*'))
}

/// What `const x = require(…)`, `const { a } = await import(…)` or `const a = require(…).a` binds.
fn bound_names(call: Node<'_>) -> Vec<Selector> {
    let received = super::callbacks::receiver_of_module(call)
        .filter(|_| call.field_text("function") == Some("import"));
    let mut value = if call.parent().kind() == "await_expression" {
        call.parent()
    } else {
        call
    };
    let member = if value.field_name() == "object" && received.is_none() {
        value.parent().field_text("property")
    } else {
        None
    };
    if member.is_some() {
        value = value.parent();
    }
    let target = if value.parent().kind() == "variable_declarator" {
        value.parent().field("name")
    } else {
        received
    };
    let property = |property: Node<'_>| match property.kind() {
        "shorthand_property_identifier_pattern" => Some(Selector::new(property.text(), None)),
        _ => Some(Selector::new(
            property.field_text("key")?,
            property.field_text("value"),
        )),
    };
    match target.map(|target| (target, target.kind())) {
        Some((name, "identifier")) => vec![Selector::new(
            member.unwrap_or(Selector::MODULE),
            Some(name.text()),
        )],
        Some((names, "object_pattern")) if member.is_none() => {
            names.parts().filter_map(property).collect()
        }
        _ => Vec::new(),
    }
}

pub fn statement_of_require(call: Node<'_>) -> Option<Node<'_>> {
    let is_wrapper =
        |node: &Node<'_>| matches!(node.kind(), "member_expression" | "variable_declarator");
    let statement = call.lineage().skip(1).find(|node| !is_wrapper(node))?;
    let is_plain = matches!(
        statement.kind(),
        "lexical_declaration" | "variable_declaration" | "expression_statement"
    );
    let only_requires = || {
        statement
            .parts()
            .all(|part| part.text().contains("require("))
    };
    (is_plain && statement.parent().index == 0 && only_requires()).then_some(statement)
}

/// The spans in which `require` is a function that the file writes itself.
pub fn scopes_with_own_require(syntax: &Syntax<'_>) -> Vec<Range<usize>> {
    let is_written_out = |it: &Node<'_>| {
        let value = it.field("value").unwrap_or(*it);
        // Node's own is made by `createRequire`, or passed on from another `require`.
        let is_nodes = value.role() != Role::Callable
            && value.text().to_lowercase().contains("require")
            && !starts_elsewhere(value);
        it.field_text("name") == Some("require") && !is_nodes
    };
    let scope = |it: Node<'_>| {
        let function = it.lineage().skip(1).find(|it| it.role() == Role::Callable);
        function.unwrap_or(syntax.root()).span()
    };
    if split_at_word(syntax.text, " require").is_none() {
        return Vec::new();
    }
    let declarations = syntax.nodes_of(&["variable_declarator", "function_declaration"]);
    declarations.filter(is_written_out).map(scope).collect()
}

/// Whether a call makes a `require` for some other place than the file's own.
fn starts_elsewhere(value: Node<'_>) -> bool {
    let is_maker = value.field("function").is_some_and(|callee| {
        callee.field_text("property").unwrap_or(callee.text()) == "createRequire"
    });
    let base = value
        .field("arguments")
        .and_then(Node::first_part)
        .filter(|_| is_maker);
    base.is_some_and(|base| {
        base.descendants()
            .any(|part| matches!(part.kind(), "string" | "template_string"))
            || base.text() == "process.cwd()"
    })
}

/// The modules of a bundle are handed a `require` that knows nothing of the repository's files. A loader's does.
fn is_parameter(call: Node<'_>) -> bool {
    let takes_require = |callable: &Node<'_>| {
        callable
            .field("parameters")
            .is_some_and(|list| list.parts().any(|parameter| parameter.text() == "require"))
    };
    let is_given_to_loader = |callable: Node<'_>| {
        matches!(
            callable.parent().parent().field_text("function"),
            Some("define" | "require" | "require.ensure")
        )
    };
    let mut callables = call
        .lineage()
        .filter(|above| above.role() == Role::Callable);
    callables
        .find(takes_require)
        .is_some_and(|callable| !is_given_to_loader(callable))
}

fn is_in_type(call: Node<'_>) -> bool {
    // `f<typeof import("x")>(y)` parses as comparisons, but nobody asks for the `typeof` of a promise.
    let follows_typeof = call.syntax.text[..call.span().start]
        .trim_end()
        .ends_with("typeof");
    follows_typeof || call.lineage().any(super::usage::is_type_position)
}

pub fn url(node: Node<'_>) -> Option<Import> {
    if node.field_text("constructor") != Some("URL") {
        return None;
    }
    let mut arguments = node.field("arguments")?.parts();
    let (first, base) = (arguments.next()?, arguments.next()?);
    if base.text() != "import.meta.url" {
        return None;
    }
    let import = match literal(first) {
        Some(specifier) => node.import(specifier, Form::Url),
        None => {
            // With no extension at its end, the URL is of some entry of one folder, and not of a module below it.
            let pattern = pattern(first)?;
            node.import(
                &pattern,
                if pattern.ends_with("/*") {
                    Form::Glob
                } else {
                    Form::Pattern
                },
            )
        }
    };
    Some(Import {
        timing: Timing::Later,
        ..import
    })
}
