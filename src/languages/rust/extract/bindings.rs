//! Rust's scopes, and what each of its names declares or refers to.

use std::ops::Range;

use super::attributes::is_conditional;
use crate::model::index::scopes::{BindingKind, ScopeKind, Spaces};
use crate::model::index::types::{Opening, Wrapper};
use crate::model::index::uses::Marks;
use crate::semantic::index::binder::Binder;
use crate::semantic::index::definitions::leading;
use crate::semantic::index::symbols::Step;
use crate::syntax::tree::Node;

pub const NAMING_KINDS: &[&str] = &[
    "use_declaration",
    "identifier",
    "type_identifier",
    "field_identifier",
    "shorthand_field_identifier",
    "string_literal",
    "raw_string_literal",
];

pub fn scope(node: Node<'_>) -> Option<ScopeKind> {
    // The grammar ends the closure of `|a| a..(a + 1)` at the dots, and calls it.
    let is_cut_short = |closure: Node<'_>| {
        closure.kind() == "closure_expression" && closure.field_name() == "function"
    };
    match node.kind() {
        "call_expression" => node
            .first_part()
            .is_some_and(is_cut_short)
            .then_some(ScopeKind::Function),
        _ if is_cut_short(node) => None,
        "declaration_list" => match node.parent().kind() {
            "mod_item" => Some(ScopeKind::Module),
            kind => (kind != "foreign_mod_item").then_some(ScopeKind::Members),
        },
        "field_declaration_list" | "enum_variant_list" => Some(ScopeKind::Members),
        "function_item" | "function_signature_item" | "closure_expression" | "function_type" => {
            Some(ScopeKind::Function)
        }
        "block" | "match_arm" | "if_expression" | "while_expression" | "for_expression"
        | "impl_item" | "trait_item" | "struct_item" | "enum_item" | "union_item" | "type_item"
        | "associated_type" => Some(ScopeKind::Block),
        _ => None,
    }
}

/// The outermost node of the pattern that a name is a part of.
pub fn pattern(name: Node<'_>) -> Node<'_> {
    let is_part = |it: &Node<'_>| {
        let holder = it.parent().kind();
        holder.ends_with("_pattern")
            && holder != "range_pattern"
            && !matches!(it.field_name(), "type" | "condition")
    };
    name.lineage().find(|it| !is_part(it)).unwrap_or(name)
}

pub fn mention<'a>(node: Node<'a>, binder: &mut Binder<'a>) {
    if node.kind() == "use_declaration" {
        binder.importing.extend(
            (node.parent().kind() == "block").then_some(binder.scope_of[node.index as usize]),
        );
        return;
    }
    let (holder, whole) = (node.parent(), pattern(node));
    let above_path = holder.lineage().find(|it| it.kind() != "scoped_identifier");
    let is_in_use = above_path.is_some_and(|it| it.kind().contains("use_"));
    let (kind, spaces) = match (holder.kind(), node.field_name()) {
        ("token_tree", _) => return token(node, binder),
        _ if node.kind().ends_with("literal") || node.text() == "Self" => return,
        ("field_declaration" | "enum_variant", "name") => (BindingKind::Member, Spaces::VALUE),
        ("field_expression", "field")
        | ("lifetime" | "label" | "attribute" | "token_tree_pattern", _) => return,
        _ if node.kind() == "field_identifier" => return,
        ("function_item" | "function_signature_item", "name") => {
            (BindingKind::Function, Spaces::VALUE)
        }
        ("const_item" | "static_item", "name") => (BindingKind::Member, Spaces::VALUE),
        ("struct_item", "name") if holder.part("field_declaration_list").is_none() => {
            (BindingKind::Type, Spaces::all())
        }
        (
            "struct_item" | "enum_item" | "union_item" | "trait_item" | "type_item"
            | "associated_type" | "mod_item",
            "name",
        ) => (BindingKind::Type, Spaces::TYPE),
        ("macro_definition", "name") => (BindingKind::Repeatable, Spaces::empty()),
        ("type_parameter" | "const_parameter", "name") => {
            return binder.declare(node, BindingKind::Parameter, node).spaces = Spaces::all();
        }
        ("extern_crate_declaration", _) => (BindingKind::Import, Spaces::TYPE),
        _ if is_imported(node) => (BindingKind::Import, Spaces::all()),
        ("scoped_identifier" | "scoped_type_identifier" | "type_binding", "name") => return,
        // `Iterator<Item: Copy>`.
        ("type_arguments", _)
            if node.syntax.text[node.span().end..]
                .trim_start()
                .starts_with(':') =>
        {
            return;
        }
        ("generic_type", "type")
            if holder.parent().kind() == "type_arguments"
                && node.syntax.text[holder.span().end..].starts_with(':') =>
        {
            return;
        }
        ("macro_invocation", _) => {
            return binder.refer(node, Spaces::empty()).marks |= Marks::UNSURE;
        }
        _ if is_in_use => return binder.refer(node, Spaces::TYPE).marks |= Marks::UNSURE,
        (_, "path") => return binder.refer(node, Spaces::TYPE).marks |= Marks::RECEIVER,
        _ if whole.field_name() == "pattern" || whole.parent().kind() == "closure_parameters" => {
            return bind_pattern(node, whole, binder);
        }
        // A constant may stand among type arguments.
        _ if node.kind() == "type_identifier" => {
            binder.refer(node, Spaces::all());
            return;
        }
        _ => {
            binder.refer(node, Spaces::VALUE);
            return;
        }
    };
    let item = node
        .lineage()
        .skip(1)
        .find(|it| {
            !it.kind().contains("use_") && it.kind() != "scoped_identifier"
                || it.kind() == "use_declaration"
        })
        .unwrap_or(holder);
    let binding = binder.declare(node, kind, item.parent());
    binding.spaces = spaces;
    binding
        .marks
        .set(Marks::FOR_READING, kind == BindingKind::Import);
    binding.marks.set(
        Marks::PRIVATE,
        item.part("visibility_modifier").is_none() && !spaces.is_empty(),
    );
    if is_conditional(item) {
        binding.marks |= Marks::ALTERNATIVE;
    }
}

/// Whether a name is one that a `use` binds.
fn is_imported(name: Node<'_>) -> bool {
    let is_last_segment =
        name.field_name() == "name" && name.parent().kind() == "scoped_identifier";
    let whole = if is_last_segment { name.parent() } else { name };
    match whole.parent().kind() {
        "use_declaration" | "use_list" => true,
        "use_as_clause" => whole.field_name() == "alias",
        "scoped_use_list" => whole
            .parent()
            .field("list")
            .is_some_and(|it| it.part("self").is_some()),
        _ => false,
    }
}

fn bind_pattern<'a>(name: Node<'a>, whole: Node<'a>, binder: &mut Binder<'a>) {
    let holder = whole.parent();
    // Such a name is a constant or a variant if there is one, and otherwise binds.
    if name.text().starts_with(char::is_uppercase) {
        return binder.refer(name, Spaces::VALUE).marks |= Marks::MAY_DECLARE;
    }
    let guarded = holder
        .lineage()
        .find(|it| it.kind().ends_with("_expression") || it.kind() == "match_arm");
    let visible = match holder.kind() {
        "match_arm" => whole.first_part().unwrap_or(whole).span().end..usize::MAX,
        "for_expression" => holder.field("body").unwrap_or(holder).span(),
        "let_condition" => {
            holder.span().end
                ..guarded
                    .and_then(|it| it.field("consequence"))
                    .map_or(usize::MAX, |it| it.span().end)
        }
        _ => holder.span().end..usize::MAX,
    };
    let kind = if holder.kind().contains("parameter") {
        BindingKind::Parameter
    } else {
        BindingKind::Variable
    };
    let binding = binder.declare(name, kind, name);
    (binding.visible, binding.marks) = (visible, binding.marks | Marks::FOR_READING);
}

/// Where a format string may name a variable: `value` and `width` in `{value:0width$}`.
fn formatted_names(literal: &str) -> impl Iterator<Item = Range<usize>> {
    let is_word = |it: char| it.is_alphanumeric() || it == '_';
    literal.match_indices(['{', '$']).map(move |(at, sign)| {
        if sign == "{" {
            at + 1..literal.len() - literal[at + 1..].trim_start_matches(is_word).len()
        } else {
            let word = &literal[literal[..at].trim_end_matches(is_word).len()..at];
            at - word.trim_start_matches('0').len()..at
        }
    })
}

/// A name or a format string among a macro's arguments.
fn token<'a>(node: Node<'a>, binder: &mut Binder<'a>) {
    let (text, span) = (node.syntax.text, node.span());
    if node.kind().ends_with("literal") {
        // `{size}` means the argument `size = …`, where the call has one.
        let is_argument = |name: &Range<usize>| {
            node.later_parts().any(|part| {
                part.text() == &node.text()[name.clone()]
                    && text[part.span().end..]
                        .trim_start()
                        .strip_prefix('=')
                        .is_some_and(|rest| !rest.starts_with(['=', '>']))
            })
        };
        for name in formatted_names(node.text()).filter(|name| !is_argument(name)) {
            let reference = binder.refer(node, Spaces::VALUE);
            reference.span = span.start + name.start..span.start + name.end;
            reference.marks = Marks::UNSURE | Marks::QUOTED;
        }
        return;
    }
    let (before, after) = (
        text[..leading(node).last().unwrap_or(node).span().start].trim_end(),
        text[span.end..].trim_start(),
    );
    let word_before = &before[before.trim_end_matches(char::is_alphabetic).len()..];
    let call = node
        .lineage()
        .find(|it| it.kind() != "identifier" && it.kind() != "token_tree")
        .unwrap_or(node);
    let declares = matches!(
        word_before,
        "fn" | "struct" | "enum" | "union" | "trait" | "type" | "macro"
    ) || (matches!(word_before, "const" | "static" | "mut" | "ref")
        && after.starts_with(':')
        && node.text().starts_with(char::is_uppercase));
    if (declares && call.kind() == "macro_invocation") || before.ends_with("proc_macro_derive(") {
        let binding = binder.declare(node, BindingKind::Repeatable, node);
        (binding.spaces, binding.marks) = (Spaces::all(), Marks::ALTERNATIVE);
    } else if !before.ends_with(['.', '\'']) && !before.ends_with("::") || before.ends_with("..") {
        let is_key = after.starts_with([':', '=', '!'])
            && !after.starts_with("::")
            && !after.starts_with("==")
            && !after.starts_with("!=");
        let is_attribute = |it: Node<'_>| {
            it.kind() == "token_tree"
                && text[..it.span().start].trim_end_matches('!').ends_with('#')
        };
        let reference = binder.refer(node, Spaces::all());
        if is_key
            || node.lineage().any(is_attribute)
            || is_keyword(node.text())
            || reference.marks.contains(Marks::ALTERNATIVE)
        {
            reference.marks = (reference.marks | Marks::UNSURE) - Marks::IN_MACRO;
        }
        reference
            .marks
            .set(Marks::RECEIVER, after.starts_with("::"));
    }
}

pub fn variable(name: Node<'_>) -> Step<'_> {
    let holder = name.parent();
    match holder.kind() {
        "let_declaration" | "parameter" => {
            Step::declared(holder.field("type"), holder.field("value"))
        }
        "closure_parameters" => Step::Path(super::closures::given),
        "type_parameter" => holder
            .field("bounds")
            .and_then(Node::first_part)
            .map_or(Step::Unknown, |it| Step::Wrap(it, Wrapper::Unsure)),
        "for_expression" => holder
            .field("value")
            .map_or(Step::Unknown, |it| Step::Open(it, Opening::Element)),
        "ref_pattern" | "mut_pattern" | "tuple_struct_pattern" => {
            let whole = if holder.kind() == "tuple_struct_pattern" {
                holder
            } else {
                holder.parent()
            };
            let above = whole.parent();
            let matched = if above.kind() == "match_pattern" {
                above.parent().parent().parent()
            } else {
                above
            };
            if whole.kind() == "tuple_struct_pattern"
                && !matches!(whole.field_text("type"), Some("Some" | "Ok" | "Err"))
            {
                return Step::Path(super::types::matched_field);
            }
            let is_contents = matches!(whole.field_text("type"), Some("Some" | "Ok"))
                && matches!(
                    matched.kind(),
                    "let_declaration" | "let_condition" | "match_expression"
                );
            matched
                .field("value")
                .filter(|_| is_contents)
                .map_or(Step::Unknown, |it| Step::Open(it, Opening::Try))
        }
        _ => Step::Unknown,
    }
}

/// Among a macro's arguments the grammar takes these for names.
fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "break"
            | "continue"
            | "else"
            | "in"
            | "move"
            | "ref"
            | "dyn"
            | "yield"
            | "extern"
            | "raw"
            | "Self"
            | "_"
            | "try"
            | "box"
    )
}
