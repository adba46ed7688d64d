//! The scopes of TypeScript and JavaScript, and what each of their names declares or refers to.

use super::callbacks;
use super::symbols::is_import;
use crate::model::index::scopes::{BindingKind, ScopeKind, Spaces};
use crate::model::index::types::Opening;
use crate::model::index::uses::Marks;
use crate::semantic::index::binder::Binder;
use crate::semantic::index::symbols::Step;
use crate::syntax::grammar::Role;
use crate::syntax::tree::Node;

pub const NAMING_KINDS: &[&str] = &[
    "identifier",
    "type_identifier",
    "property_identifier",
    "private_property_identifier",
    "shorthand_property_identifier",
    "shorthand_property_identifier_pattern",
];

pub fn scope(node: Node<'_>) -> Option<ScopeKind> {
    match node.kind() {
        _ if node.role() == Role::Callable => Some(ScopeKind::Function),
        "class_static_block" | "function_type" | "constructor_type" => Some(ScopeKind::Function),
        "statement_block"
            if matches!(
                node.parent().kind(),
                "internal_module" | "module" | "ambient_declaration"
            ) =>
        {
            Some(ScopeKind::Open)
        }
        "enum_body" | "with_statement" => Some(ScopeKind::Open),
        "class_body" => Some(ScopeKind::Members),
        "statement_block"
        | "for_statement"
        | "for_in_statement"
        | "catch_clause"
        | "switch_body"
        | "conditional_type"
        | "class"
        | "class_declaration"
        | "abstract_class_declaration"
        | "interface_declaration"
        | "type_alias_declaration" => Some(ScopeKind::Block),
        kind => (kind.ends_with("_signature") && kind != "property_signature")
            .then_some(ScopeKind::Function),
    }
}

/// The outermost node of the pattern that a name is a part of.
pub fn pattern(name: Node<'_>) -> Node<'_> {
    let is_part = |it: &Node<'_>| {
        it.parent().kind().ends_with("_pattern") && !matches!(it.field_name(), "right" | "key")
    };
    name.lineage().find(|it| !is_part(it)).unwrap_or(name)
}

/// Svelte's `$: total = …` declares what it assigns to.
fn is_reactive(assignment: Node<'_>) -> bool {
    let statement = assignment.lineage().skip(1).find(|above| {
        !matches!(
            above.kind(),
            "parenthesized_expression" | "expression_statement"
        )
    });
    statement.is_some_and(|statement| {
        statement.field_text("label") == Some("$") && statement.parent().index == 0
    })
}

pub fn mention<'a>(node: Node<'a>, binder: &mut Binder<'a>) {
    if node.kind().starts_with("property") || node.kind().starts_with("private") {
        return member(node, binder);
    }
    if node.text() == "defineProps" && node.field_name() == "function" {
        super::props::bind(node, binder);
    }
    let whole = pattern(node);
    let (holder, above, any) = (whole.parent(), whole.parent().parent(), Spaces::all());
    let is_first = || holder.first_part() == Some(node);
    let variable = |is_hoisted: bool| {
        let function = node
            .lineage()
            .find(|it| matches!(scope(*it), Some(ScopeKind::Function | ScopeKind::Open)));
        match is_hoisted {
            true => (
                BindingKind::Repeatable,
                function.unwrap_or(node.syntax.root()),
                Spaces::VALUE,
            ),
            false => (BindingKind::Variable, node, Spaces::VALUE),
        }
    };
    let (kind, home, spaces) = match (holder.kind(), whole.field_name()) {
        ("variable_declarator", "name") if holder.field("value").is_some_and(is_import) => (
            BindingKind::Import,
            variable(above.kind() == "variable_declaration").1,
            any,
        ),
        ("variable_declarator", "name") => variable(above.kind() == "variable_declaration"),
        // The grammar takes `using file = open()` for an assignment.
        ("assignment_expression", "left") if holder.has_keyword("using") => variable(false),
        ("assignment_expression", "left") if is_reactive(holder) => variable(true),
        ("for_in_statement", "left") if holder.field("kind").is_some() => {
            variable(holder.field_text("kind") == Some("var"))
        }
        (_, "pattern" | "parameter") if callbacks::receives_module(whole) => {
            (BindingKind::Import, node, any)
        }
        ("required_parameter" | "optional_parameter", "pattern")
        | (_, "parameter")
        | ("index_signature", "name") => (BindingKind::Parameter, node, Spaces::VALUE),
        ("function_declaration" | "generator_function_declaration", "name") => {
            (BindingKind::Function, above, Spaces::VALUE)
        }
        ("function_signature", "name") => (BindingKind::Repeatable, above, Spaces::VALUE),
        ("function_expression" | "generator_function", "name") => {
            (BindingKind::Repeatable, node, Spaces::VALUE)
        }
        ("class", "name") => (BindingKind::Repeatable, node, any),
        ("class_declaration" | "abstract_class_declaration", "name") => {
            (BindingKind::Type, above, any)
        }
        ("type_alias_declaration", "name") => (BindingKind::Type, above, Spaces::TYPE),
        ("interface_declaration", "name") => (BindingKind::Repeatable, above, Spaces::TYPE),
        ("enum_declaration" | "internal_module" | "module", "name") => {
            (BindingKind::Repeatable, above, any)
        }
        ("nested_identifier" | "member_expression", _) if names_namespace(node) => {
            (BindingKind::Repeatable, node, any)
        }
        ("type_parameter" | "mapped_type_clause", "name") => {
            (BindingKind::Repeatable, node, Spaces::TYPE)
        }
        ("infer_type", _) if is_first() => {
            let conditional = node.lineage().find(|it| it.kind() == "conditional_type");
            (
                BindingKind::Repeatable,
                conditional.unwrap_or(node),
                Spaces::TYPE,
            )
        }
        ("import_specifier", "name") if holder.field("alias").is_some() => return,
        (
            "import_specifier" | "import_clause" | "namespace_import" | "import_require_clause",
            _,
        ) => (BindingKind::Import, node, any),
        ("import_alias", _) if is_first() => (BindingKind::Import, node, any),
        // `export as namespace Name`
        ("export_statement", _) if holder.has_keyword("namespace") => {
            return binder.declare(node, BindingKind::Repeatable, node).marks |= Marks::GLOBAL;
        }
        _ => return refer(node, binder),
    };
    let binding = binder.declare(node, kind, home);
    binding.spaces = spaces;
    binding.marks.set(
        Marks::FOR_READING,
        (kind == BindingKind::Import && !matches!(whole.field_name(), "pattern" | "parameter"))
            || (holder.kind() == "variable_declarator" && whole == node),
    );
    // What `var` requires may be required again.
    if kind == BindingKind::Import && above.kind() == "variable_declaration" {
        binding.marks |= Marks::ALTERNATIVE;
    }
    if kind == BindingKind::Import
        && node
            .lineage()
            .any(|it| it.kind().starts_with("import_") && it.has_keyword("type"))
    {
        binding.marks |= Marks::ERASED;
    }
}

/// Whether this is the `A` of `namespace A.B {}`.
fn names_namespace(node: Node<'_>) -> bool {
    let whole = node
        .lineage()
        .take_while(|it| it.span().start == node.span().start)
        .last();
    whole.is_some_and(|it| {
        it.field_name() == "name" && matches!(it.parent().kind(), "internal_module" | "module")
    })
}

fn refer<'a>(node: Node<'a>, binder: &mut Binder<'a>) {
    let holder = node.parent();
    let is_tag = holder.kind().starts_with("jsx_") && node.field_name() == "name";
    let (spaces, marks) = match (holder.kind(), node.field_name()) {
        ("namespace_export" | "jsx_closing_element" | "jsx_namespace_name", _)
        | ("export_specifier", "alias") => return,
        (
            "nested_type_identifier" | "required_parameter" | "optional_parameter" | "rest_pattern",
            "name",
        ) => return,
        ("rest_pattern", _) if holder.field_name() == "name" => return,
        ("export_specifier", _) if holder.parent().parent().field("source").is_some() => return,
        _ if is_tag
            && (node.text().starts_with(char::is_lowercase) || node.text().contains('-')) =>
        {
            return;
        }
        ("export_specifier", _)
            if holder.has_keyword("type") || holder.parent().parent().has_keyword("type") =>
        {
            (Spaces::all(), Marks::IN_TYPE)
        }
        ("export_specifier" | "export_statement", _) => (Spaces::all(), Marks::IN_EXPORT_LIST),
        ("nested_type_identifier" | "nested_identifier" | "import_alias", _) => {
            (Spaces::all(), Marks::empty())
        }
        ("unary_expression", _) if holder.has_keyword("typeof") => {
            (Spaces::VALUE, Marks::INSPECTED | Marks::MAY_DECLARE)
        }
        _ if node.kind() == "type_identifier" => (Spaces::TYPE, Marks::empty()),
        _ => (Spaces::VALUE, Marks::empty()),
    };
    binder.refer(node, spaces).marks |= marks;
}

fn member<'a>(node: Node<'a>, binder: &mut Binder<'a>) {
    let (holder, body) = (node.parent(), node.parent().parent());
    let is_marked = || {
        ["get", "set", "static"]
            .iter()
            .any(|it| holder.has_keyword(it))
    };
    let is_single = |kind: &str| {
        matches!(kind, "method_definition" | "public_field_definition") && !is_marked()
    };
    match (holder.kind(), node.field_name()) {
        ("enum_body" | "enum_assignment", "name") => {
            _ = binder.declare(node, BindingKind::Member, node)
        }
        (kind, "name") if body.kind() == "class_body" => {
            binder.declare(
                node,
                if is_single(kind) {
                    BindingKind::Member
                } else {
                    BindingKind::Repeatable
                },
                body,
            );
        }
        _ if node.kind().starts_with("private") => _ = binder.refer(node, Spaces::VALUE),
        _ => {}
    }
}

/// Also what a pattern takes apart.
pub fn variable(name: Node<'_>) -> Step<'_> {
    let holder = name.parent();
    match holder.kind() {
        _ if name.kind() == "shorthand_property_identifier_pattern"
            && holder.kind() == "object_pattern" =>
        {
            let whole = pattern(name).parent();
            if whole.parent().has_keyword("const")
                || whole.field("type").is_some()
                || whole.kind() == "required_parameter"
            {
                Step::Member(holder, name.text())
            } else {
                Step::Unknown
            }
        }
        "pair_pattern" => Step::Through(holder),
        "variable_declarator" if name.kind() == "object_pattern" => {
            Step::declared(holder.field("type"), holder.field("value"))
        }
        "variable_declarator" => Step::declared(
            holder.field("type"),
            holder
                .field("value")
                .filter(|_| holder.parent().has_keyword("const")),
        ),
        "required_parameter" | "optional_parameter" if holder.field("type").is_some() => {
            Step::declared(holder.field("type"), None)
        }
        "required_parameter" | "arrow_function" if is_callback(holder) => {
            Step::Path(callbacks::given)
        }
        "for_in_statement" if holder.has_keyword("of") => holder
            .field("right")
            .map_or(Step::Unknown, |it| Step::Open(it, Opening::Element)),
        _ => Step::Unknown,
    }
}

fn is_callback(holder: Node<'_>) -> bool {
    let function = if holder.kind() == "arrow_function" {
        holder
    } else {
        holder.parent().parent()
    };
    matches!(function.kind(), "arrow_function" | "function_expression")
}
