//! Go's scopes, and what each of its names declares or refers to. An import's name is its package's, so resolution binds that.

use crate::model::index::scopes::{BindingKind, ScopeKind, Spaces};
use crate::model::index::types::Opening;
use crate::model::index::uses::Marks;
use crate::semantic::index::binder::Binder;
use crate::semantic::index::symbols::Step;
use crate::syntax::tree::Node;

pub const NAMING_KINDS: &[&str] = &[
    "identifier",
    "type_identifier",
    "package_identifier",
    "field_identifier",
    "true",
    "false",
    "nil",
    "iota",
];

pub fn scope(node: Node<'_>) -> Option<ScopeKind> {
    match node.kind() {
        "function_declaration"
        | "method_declaration"
        | "func_literal"
        | "function_type"
        | "method_elem" => Some(ScopeKind::Function),
        // A function's parameters and its body are one scope.
        "block" if node.parent().field("parameters").is_some() => None,
        "block"
        | "if_statement"
        | "for_statement"
        | "expression_switch_statement"
        | "type_switch_statement"
        | "expression_case"
        | "type_case"
        | "default_case"
        | "communication_case"
        | "type_spec"
        | "type_alias" => Some(ScopeKind::Block),
        "field_declaration_list" | "interface_type" => Some(ScopeKind::Members),
        _ => None,
    }
}

pub fn mention<'a>(node: Node<'a>, binder: &mut Binder<'a>) {
    let (holder, above) = (node.parent(), node.parent().parent());
    let is_on_left =
        matches!(holder.field_name(), "left" | "alias") && holder.kind() == "expression_list";
    match (holder.kind(), node.field_name()) {
        _ if node.text() == "_" => {}
        ("package_clause" | "import_spec", _) | ("qualified_type", "name") => {}
        ("qualified_type", _) | ("selector_expression", "operand") => {
            binder.refer(node, Spaces::VALUE).marks |= Marks::RECEIVER
        }
        ("field_declaration" | "method_elem", "name") => {
            _ = binder.declare(node, BindingKind::Member, above)
        }
        _ if node.kind() == "field_identifier" => {}
        ("function_declaration", "name") => _ = binder.declare(node, BindingKind::Function, above),
        ("type_spec" | "type_alias", "name") => _ = binder.declare(node, BindingKind::Type, above),
        ("type_parameter_declaration", "name") => _ = binder.declare(node, BindingKind::Type, node),
        ("parameter_declaration" | "variadic_parameter_declaration", "name") => {
            let body = above.parent().field("body").map_or(0..0, Node::span);
            binder.declare(node, BindingKind::Parameter, node).visible = body;
        }
        ("const_spec", "name") => declare_after(node, holder, BindingKind::Member, binder),
        ("var_spec", "name") => declare_after(node, holder, BindingKind::Variable, binder),
        // `func (s Set[T]) Add(item T)` declares `T`, though it is written like a use.
        ("type_elem", _) if node.lineage().any(|it| it.field_name() == "receiver") => {
            _ = binder.declare(node, BindingKind::Type, node)
        }
        _ if is_on_left && above.has_keyword(":=") => {
            let end = if holder.field_name() == "alias" {
                above.field("value")
            } else {
                None
            };
            declare_after(node, end.unwrap_or(above), BindingKind::Repeatable, binder)
        }
        _ if is_on_left && above.has_keyword("=") => {
            binder.refer(node, Spaces::VALUE).marks |= Marks::WRITTEN
        }
        _ => _ = binder.refer(node, Spaces::VALUE),
    }
}

/// In a function a name holds from the end of its declaration. A package's names hold everywhere.
fn declare_after<'a>(
    node: Node<'a>,
    declaration: Node<'_>,
    kind: BindingKind,
    binder: &mut Binder<'a>,
) {
    let binding = binder.declare(node, kind, node);
    if binding.marks.contains(Marks::DEFERRED) {
        binding.visible.start = declaration.span().end;
    }
}

pub fn variable(name: Node<'_>) -> Step<'_> {
    let holder = name.parent();
    let (position, values) = match holder.kind() {
        "parameter_declaration" => return Step::declared(holder.field("type"), None),
        "var_spec" | "const_spec" => (
            holder
                .fields("name")
                .filter(|it| it.is_named())
                .position(|it| it == name),
            holder.field("value"),
        ),
        _ if holder.parent().kind() == "short_var_declaration" => (
            holder.parts().position(|it| it == name),
            holder.parent().field("right"),
        ),
        _ if holder.parent().kind() == "range_clause" && holder.parts().nth(1) == Some(name) => {
            return holder
                .parent()
                .field("right")
                .map_or(Step::Unknown, |it| Step::Open(it, Opening::Item));
        }
        _ => return Step::Unknown,
    };
    let only_call = values
        .and_then(Node::first_part)
        .filter(|it| it.kind() == "call_expression" && it.parent().parts().count() == 1);
    if let (Some(later @ 1..), Some(callee), None) = (
        position,
        only_call.and_then(|it| it.field("function")),
        holder.field("type"),
    ) {
        return Step::Result(callee, later as u32);
    }
    Step::declared(
        holder.field("type"),
        values
            .zip(position)
            .and_then(|(list, at)| list.parts().nth(at)),
    )
}
