//! Python's scopes, and what each of its names declares or refers to.

use super::symbols::last_name;
use super::symbols::{is_decorated_with, scope_of};
use crate::base::text::is_word_byte;
use crate::model::index::scopes::{BindingKind, ScopeKind, Spaces};
use crate::model::index::types::Opening;
use crate::model::index::uses::Marks;
use crate::semantic::index::binder::Binder;
use crate::semantic::index::symbols::Step;
use crate::syntax::tree::Node;

pub const NAMING_KINDS: &[&str] = &["identifier", "string"];

fn is_comprehension(node: Node<'_>) -> bool {
    node.kind().ends_with("_comprehension") || node.kind() == "generator_expression"
}

pub fn scope(node: Node<'_>) -> Option<ScopeKind> {
    match node.kind() {
        "function_definition" | "class_definition" | "type_alias_statement" => {
            Some(ScopeKind::TypeParameters)
        }
        "block" if node.parent().kind() == "class_definition" => Some(ScopeKind::Class),
        "block" if node.parent().kind() == "function_definition" => Some(ScopeKind::Function),
        "lambda" => Some(ScopeKind::Function),
        _ => is_comprehension(node).then_some(ScopeKind::Block),
    }
}

/// A lambda's defaults, and what a comprehension first loops over, are worked out before either starts.
pub fn is_outside(node: Node<'_>) -> bool {
    let holder = node.parent();
    match node.field_name() {
        "value" => holder.parent().kind() == "lambda_parameters",
        "right" => {
            holder.kind() == "for_in_clause"
                && holder.parent().part("for_in_clause") == Some(holder)
        }
        _ => false,
    }
}

/// The outermost node of the target or parameter that a name is a part of.
pub fn target(name: Node<'_>) -> Node<'_> {
    let is_part = |it: &Node<'_>| match it.parent().kind() {
        "pattern_list"
        | "tuple_pattern"
        | "list_pattern"
        | "list_splat_pattern"
        | "dictionary_splat_pattern"
        | "as_pattern_target" => true,
        "tuple" | "list" | "parenthesized_expression" | "list_splat" => true,
        "typed_parameter" | "default_parameter" | "typed_default_parameter" => {
            it.parent().first_part() == Some(*it)
        }
        _ => false,
    };
    name.lineage().find(|it| !is_part(it)).unwrap_or(name)
}

pub fn mention<'a>(node: Node<'a>, binder: &mut Binder<'a>) {
    if node.kind() == "string" {
        return quoted_names(node, binder);
    }
    let (holder, whole) = (node.parent(), target(node));
    let is_first = || holder.first_part() == Some(node);
    let (kind, home) = match (whole.parent().kind(), whole.field_name()) {
        ("attribute", "attribute") | ("keyword_argument", "name") | ("member_type", _) => return,
        ("keyword_pattern", _) => return,
        ("function_definition", "name") => (BindingKind::Function, holder.parent()),
        ("class_definition", "name") => (BindingKind::Type, holder.parent()),
        ("parameters", _) => (
            BindingKind::Parameter,
            whole.parent().parent().field("body").unwrap_or(node),
        ),
        ("lambda_parameters", _) => (BindingKind::Parameter, node),
        ("global_statement", _) => (BindingKind::Global, node),
        ("nonlocal_statement", _) => (BindingKind::Nonlocal, node),
        ("aliased_import", _) => (BindingKind::Import, node),
        ("named_expression", "name") => {
            let statement = node
                .lineage()
                .find(|it| it.kind().ends_with("_statement") || it.kind() == "lambda");
            (BindingKind::Variable, statement.unwrap_or(node))
        }
        ("augmented_assignment", "left") => {
            binder.refer(node, Spaces::VALUE);
            if scope_of(node).is_none() {
                return;
            }
            (BindingKind::Variable, node)
        }
        ("assignment" | "for_statement" | "for_in_clause", "left")
        | (_, "alias")
        | ("splat_pattern", _) => (BindingKind::Variable, node),
        ("as_pattern", _)
            if holder
                .first_part()
                .is_some_and(|it| it.kind() == "case_pattern") =>
        {
            (BindingKind::Variable, node)
        }
        ("dotted_name", _) => match holder.parent().kind() {
            "import_statement" | "import_from_statement"
                if holder.field_name() == "name" && is_first() =>
            {
                (BindingKind::Import, node)
            }
            kind if kind.contains("import") || !is_first() => return,
            // In a `case`, a name without dots takes the value, unless it is the class of `Name(…)`.
            kind if kind != "class_pattern" && holder.parts().count() == 1 => {
                (BindingKind::Variable, node)
            }
            _ => {
                binder.refer(node, Spaces::VALUE);
                return;
            }
        },
        _ => match type_declared_by(node) {
            Some(home) => (BindingKind::Type, home),
            None => return binder.refer(node, Spaces::VALUE).marks -= Marks::WRITTEN,
        },
    };
    let is_in_class = binder.scope(binder.scope_of[home.index as usize]).kind == ScopeKind::Class;
    let binding = binder.declare(node, kind, home);
    let is_for_reading = match holder.kind() {
        "assignment" => holder.field("right").is_some(),
        "aliased_import" => holder.field_text("name") != Some(node.text()),
        _ => kind == BindingKind::Import && holder.text() == node.text(),
    };
    binding.marks.set(Marks::FOR_READING, is_for_reading);
    // A class body reads the module's name until it has bound its own.
    if is_in_class
        && matches!(
            whole.parent().kind(),
            "assignment" | "function_definition" | "class_definition"
        )
    {
        binding.visible.start = whole.parent().span().end;
    }
}

/// Where a name is bound that `type A[T] = …`, `def f[T]` or `class C[T]` declares. The grammar gives `list[T]` the same nodes.
fn type_declared_by(name: Node<'_>) -> Option<Node<'_>> {
    let is_wrapper = |it: &Node<'_>| {
        matches!(
            it.kind(),
            "type" | "constrained_type" | "splat_type" | "generic_type"
        )
    };
    let leads = |it: &Node<'_>| it.span().start == name.span().start || it.text().starts_with('*');
    let whole = name
        .lineage()
        .skip(1)
        .take_while(|it| is_wrapper(it) && leads(it))
        .last()?;
    let (list, is_alias) = (whole.parent(), |it: Node<'_>| {
        it.field_name() == "left" && it.parent().kind() == "type_alias_statement"
    });
    if is_alias(whole) {
        return Some(list.parent());
    }
    let is_default = name.syntax.text[..whole.span().start]
        .trim_end()
        .ends_with('=');
    let declares = list.field_name() == "type_parameters"
        || (list.kind() == "type_parameter" && is_alias(list.parent().parent()));
    (declares && !is_default).then_some(name)
}

/// The names in a forward reference. `Literal`, and `Annotated` after its first part, hold strings that are no types.
fn quoted_names<'a>(string: Node<'a>, binder: &mut Binder<'a>) {
    let is_data = |it: Node<'_>| match it.kind() {
        "generic_type" | "subscript" => it
            .first_part()
            .is_some_and(|head| matches!(last_name(head), "Literal" | "Annotated")),
        kind => kind == "call",
    };
    let is_type = binder.marks[string.index as usize].contains(Marks::IN_TYPE) && string.is_leaf();
    let text = string.text().as_bytes();
    if !is_type
        || string.lineage().any(is_data)
        || crate::base::text::has_word(string.text(), "Literal")
        || !b"'\"".contains(&text[0])
    {
        return;
    }
    for start in
        (1..text.len()).filter(|at| is_word_byte(text[*at]) && b"'\"[,| (".contains(&text[at - 1]))
    {
        let (length, offset) = (
            text[start..]
                .iter()
                .take_while(|it| is_word_byte(**it))
                .count(),
            string.span().start + start,
        );
        let reference = binder.refer(string, Spaces::VALUE);
        (reference.span, reference.marks) = (
            offset..offset + length,
            (reference.marks - Marks::UNSURE) | Marks::QUOTED,
        );
    }
}

pub fn variable(name: Node<'_>) -> Step<'_> {
    let (holder, whole) = (name.parent(), target(name));
    let function = whole.parent().parent();
    let is_receiver = whole.parent().kind() == "parameters"
        && whole.parent().first_part() == Some(whole)
        && !holder.kind().ends_with("splat_pattern")
        && scope_of(function).is_some_and(|scope| scope.kind() == "class_definition")
        && !is_decorated_with(function, &["staticmethod"]);
    match holder.kind() {
        _ if is_receiver
            && (name.text() == "cls" || is_decorated_with(function, &["classmethod"])) =>
        {
            Step::OwnType
        }
        _ if is_receiver => Step::Own,
        "assignment" => Step::declared(holder.field("type"), holder.field("right")),
        "for_statement" | "for_in_clause" => holder
            .field("right")
            .map_or(Step::Unknown, |it| Step::Open(it, Opening::Element)),
        "named_expression" => Step::declared(None, holder.field("value")),
        "lambda_parameters" => Step::Path(super::applications::given_to_lambda),
        "parameters" if asks_for_fixtures(function) => Step::Requested(name.text()),
        "typed_parameter" | "typed_default_parameter" => Step::declared(holder.field("type"), None),
        _ => Step::Unknown,
    }
}

/// pytest collects functions by this prefix. A `patch` passes arguments of its own.
fn asks_for_fixtures(function: Node<'_>) -> bool {
    let is_test = function
        .field_text("name")
        .is_some_and(|name| name.starts_with("test"));
    (is_test || is_decorated_with(function, &["fixture"]))
        && !is_decorated_with(function, &["patch", "object", "given"])
}
