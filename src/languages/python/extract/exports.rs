//! Reads what a Python module offers: its names, its `__all__`, and whether it makes others as it runs.

use std::sync::LazyLock;

use super::literal;
use crate::base::words::WordSearch;
use crate::model::facts::{Export, Surface};
use crate::semantic::index::binder::Binder;
use crate::syntax::tree::Node;

/// Every identifier for which `makes_names` can hold.
static NAME_MAKERS: LazyLock<WordSearch> = LazyLock::new(|| {
    WordSearch::new([
        "globals",
        "__path__",
        "lazy_loader",
        "global_enum",
        "_convert_",
        "exec",
        "locals",
        "vars",
        "modules",
        "__name__",
    ])
});

pub fn read(binder: &Binder<'_>) -> Surface {
    let syntax = binder.syntax;
    let mut surface = Surface {
        bindings: binder.top_level(|_| true),
        is_barrel: syntax.text.contains("import "),
        ..Surface::default()
    };
    let (mut has_all, mut is_all_static) = (false, true);
    let is_scope = |node: Node<'_>| {
        matches!(
            node.kind(),
            "function_definition" | "class_definition" | "lambda"
        )
    };
    for node in syntax
        .root()
        .walk(|node| !is_scope(node))
        .filter(|node| node.is_named())
    {
        match node.kind() {
            "assignment" | "augmented_assignment" if node.field_text("left") == Some("__all__") => {
                has_all = true;
                is_all_static &= add_exports(node, &mut surface);
            }
            "attribute" if node.field_text("object") == Some("__all__") => is_all_static = false,
            "future_import_statement" => {
                surface.postpones_annotations |=
                    node.leaves().any(|word| word.text() == "annotations")
            }
            "function_definition" | "class_definition" => {
                surface.is_barrel &=
                    matches!(node.field_text("name"), Some("__getattr__" | "__dir__"));
                if node.field_text("name") == Some("__getattr__") {
                    surface.has_literal_hook = answers_literals(node).unwrap_or(false);
                }
            }
            "assignment" | "for_statement" | "type_alias_statement" => {
                surface.is_barrel &= node.text().starts_with("__")
            }
            _ => {}
        }
    }
    surface
        .exports
        .sort_by(|one, other| one.name.cmp(&other.name));
    surface
        .exports
        .dedup_by(|one, other| one.name == other.name);
    surface.is_authoritative = has_all && is_all_static;
    let mut candidates = NAME_MAKERS
        .whole_offsets(syntax.text.as_bytes())
        .map(|offset| syntax.node_at(offset));
    surface.has_dynamic_names =
        candidates.any(|node| node.kind() == "identifier" && makes_names(binder, node));
    surface
}

/// Reads an assignment to `__all__`. False when it is computed, or stands in a branch.
fn add_exports(assignment: Node<'_>, surface: &mut Surface) -> bool {
    if assignment.kind() == "assignment" {
        surface.exports.clear();
    }
    if assignment.parent().parent().index != 0 {
        return false;
    }
    let Some(names) = assignment.field("right").and_then(static_names) else {
        return false;
    };
    surface.exports.extend(names);
    true
}

/// Whether an identifier can add to the module's names as it runs.
fn makes_names(binder: &Binder<'_>, node: Node<'_>) -> bool {
    let is_built_in = || {
        binder
            .reference_at(node)
            .is_some_and(|reference| reference.binding.is_none())
    };
    let is_at_top = || {
        !node
            .lineage()
            .any(|above| above.kind() == "function_definition")
    };
    match node.text() {
        "globals" | "exec" | "locals" | "vars" if !is_built_in() => false,
        "globals" | "__path__" | "lazy_loader" | "global_enum" | "_convert_" => true,
        // Code that is given a dictionary of its own declares its names there.
        "exec" => {
            node.field_name() == "function"
                && node
                    .parent()
                    .field("arguments")
                    .is_none_or(|list| list.parts().count() < 2)
        }
        "locals" | "vars" => node.field_name() == "function" && is_at_top(),
        "modules" if node.field_name() == "attribute" => {
            let table = node.parent();
            table
                .field("object")
                .is_some_and(|object| imported_as(binder, object) == Some("sys"))
                && may_reach_own_module(table)
        }
        "modules" => is_taken_from(binder, node, "sys") && may_reach_own_module(node),
        // `define_errors(__name__)` can reach this module through `sys.modules`. A logger does not.
        "__name__" if node.parent().kind() == "argument_list" => {
            node.parent().parent().parent().kind() == "expression_statement" && is_at_top()
        }
        _ => false,
    }
}

fn binder_of<'a>(binder: &Binder<'a>, name: Node<'_>) -> Option<Node<'a>> {
    Some(binder.binding(binder.reference_at(name)?.binding?).node)
}

/// The name that a module has where it comes from, as `sys` for `_sys` after `import sys as _sys`.
fn imported_as<'a>(binder: &Binder<'a>, module: Node<'a>) -> Option<&'a str> {
    match binder_of(binder, module)
        .map(Node::parent)
        .filter(|item| item.kind() == "aliased_import")
    {
        Some(item) => item.field_text("name"),
        None => module.field_text("attribute").or(Some(module.text())),
    }
}

fn is_taken_from(binder: &Binder<'_>, name: Node<'_>, module: &str) -> bool {
    binder_of(binder, name).is_some_and(|item| {
        item.lineage()
            .any(|statement| statement.field_text("module_name") == Some(module))
    })
}

/// Whether a use of `sys.modules` writes to it, or takes the file's own module from it.
fn may_reach_own_module(table: Node<'_>) -> bool {
    let access = table.parent();
    let whole = if access.kind() == "attribute" {
        access.parent()
    } else {
        access
    };
    let names_itself = whole.leaves().any(|word| {
        matches!(
            word.text(),
            "__name__" | "__package__" | "__spec__" | "__module__"
        )
    });
    // A function that puts a module under a plain, fixed name stands in for another package.
    let is_for_another = || {
        access
            .field("subscript")
            .and_then(super::literal)
            .is_some_and(|name| !name.contains('.'))
            && access
                .lineage()
                .any(|node| node.kind() == "function_definition")
    };
    let is_written = access.field_name() == "left"
        && access.parent().kind() == "assignment"
        && !is_for_another();
    let is_passed_on = !matches!(
        access.kind(),
        "attribute" | "subscript" | "comparison_operator" | "for_statement" | "for_in_clause"
    );
    names_itself
        || is_written
        || is_passed_on
        || matches!(
            access.field_text("attribute"),
            Some("update" | "setdefault")
        )
}

fn static_names(value: Node<'_>) -> Option<Vec<Export>> {
    let is_list = |node: Node<'_>| {
        matches!(
            node.kind(),
            "list" | "tuple" | "expression_list" | "parenthesized_expression"
        ) || node.field_text("operator") == Some("+")
    };
    let items = value
        .walk(is_list)
        .filter(|node| !is_list(*node) && !matches!(node.kind(), "" | "comment"));
    items
        .map(|item| Some(Export::new(literal(item)?, item.line())))
        .collect()
}

/// Whether each `return` of a `__getattr__` stands under a test of the name against strings that the file writes out.
fn answers_literals(hook: Node<'_>) -> Option<bool> {
    let parameter = hook.field("parameters")?.leaves().nth(1)?.text();
    let is_listing = |node: Node<'_>| {
        let mut items = node.parts().map(|it| it.field("key").unwrap_or(it));
        matches!(node.kind(), "list" | "tuple" | "set" | "dictionary")
            && items.all(|it| literal(it).is_some())
    };
    let is_fixed_table = |name: &str| {
        let mut mentions = hook
            .syntax
            .nodes_of(&["identifier"])
            .filter(|it| it.text() == name);
        let first = mentions.next().and_then(|it| it.parent().field("right"));
        first.is_some_and(is_listing) && mentions.all(|it| hook.span().contains(&it.span().start))
    };
    let tests_name = |test: Node<'_>| match Vec::from_iter(test.children())[..] {
        [left, sign, right] if left.text() == parameter => match sign.text() {
            "==" => literal(right).is_some(),
            "in" => is_listing(right) || is_fixed_table(right.text()),
            _ => false,
        },
        _ => false,
    };
    let is_guard = |it: Node<'_>| {
        it.field_name() == "consequence" && it.parent().field("condition").is_some_and(tests_name)
    };
    let ends_in_refusal = hook
        .field("body")?
        .parts()
        .last()?
        .walk(|_| true)
        .any(|node| node.kind() == "raise_statement");
    let mut returns = hook
        .descendants()
        .filter(|it| it.kind() == "return_statement");
    Some(
        ends_in_refusal
            && returns.all(|it| it.lineage().take_while(|it| *it != hook).any(is_guard)),
    )
}
