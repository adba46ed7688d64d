//! Reads the names that a Python module binds, and its `__all__`.

use std::sync::LazyLock;

use super::{imports, literal, target_names};
use crate::base::words::Words;
use crate::model::facts::{Binding, Export, Surface};
use crate::syntax::tree::{Node, Syntax};

/// Every identifier for which `makes_names` can hold.
static NAME_MAKERS: LazyLock<Words> = LazyLock::new(|| {
    Words::new([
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

pub fn read(syntax: &Syntax<'_>) -> Surface {
    let mut surface = Surface {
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
                surface.postpones_annotations |= node.text().contains("annotations")
            }
            _ => add_bindings(node, &mut surface),
        }
    }
    if syntax.text.contains("global ") {
        for name in syntax.nodes_of(&["global_statement"]).flat_map(Node::parts) {
            surface.bindings.push(Binding::new(name.text(), 0));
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
    surface.has_dynamic_names = !syntax.errors.is_empty()
        || candidates.any(|node| node.kind() == "identifier" && makes_names(node));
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

/// Adds the names that a node outside every function and class binds.
fn add_bindings(node: Node<'_>, surface: &mut Surface) {
    let target = match node.kind() {
        "function_definition" | "class_definition" => {
            surface.is_barrel &= matches!(node.field_text("name"), Some("__getattr__" | "__dir__"));
            node.field("name")
        }
        "assignment" | "for_statement" | "type_alias_statement" => {
            surface.is_barrel &= node.text().starts_with("__");
            node.field("left")
        }
        "named_expression" => node.field("name"),
        "as_pattern" => node.field("alias"),
        "case_pattern" => Some(node),
        "import_statement" | "import_from_statement" => {
            for (name, alias) in imports::items(node) {
                let local = alias.or(name.split('.').next()).unwrap_or("");
                surface.bindings.push(Binding {
                    is_import: true,
                    ..Binding::new(local, node.last_line())
                });
            }
            None
        }
        _ => None,
    };
    let Some(target) = target else { return };
    let line = if node.kind() == "for_statement" {
        node.line()
    } else {
        node.last_line()
    };
    for name in target_names(target) {
        surface.bindings.push(Binding::new(name.text(), line));
    }
}

/// Whether an identifier can add to the module's names as it runs.
fn makes_names(node: Node<'_>) -> bool {
    let is_at_top = || {
        !node
            .lineage()
            .any(|above| above.kind() == "function_definition")
    };
    match node.text() {
        "globals" | "__path__" | "lazy_loader" | "global_enum" | "_convert_" => true,
        "exec" => node.field_name() == "function",
        "locals" | "vars" => node.field_name() == "function" && is_at_top(),
        "modules" => node.parent().text().ends_with("sys.modules"),
        // `define_errors(__name__)` can reach this module through `sys.modules`. A logger does not.
        "__name__" if node.parent().kind() == "argument_list" => {
            node.parent().parent().parent().kind() == "expression_statement" && is_at_top()
        }
        _ => false,
    }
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
