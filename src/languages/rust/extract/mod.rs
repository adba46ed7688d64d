//! Rust.

pub mod attributes;
mod bindings;
mod closures;
mod conditions;
pub mod context;
mod flow;
mod macro_arguments;
mod made_modules;
mod mask;
mod paths;
pub mod symbols;
mod types;
mod use_tree;
mod wrapped_items;

use crate::model::facts::Context;
use crate::model::index::scopes::ScopeId;
use std::ops::Range;
use std::sync::LazyLock;

use crate::model::facts::{Export, Fault, Form, Import, Selector, Surface};
use crate::model::index::scopes::BindingKind;
use crate::model::language::Dialect;
use crate::semantic::index::binder::{Binder, Binding};
use crate::semantic::index::{Records, of_parsed};
use crate::syntax::grammar::{Grammar, LineBreaks, Role, TokenRules};
use crate::syntax::parse::parse;
use crate::syntax::tree::{Node, Syntax};

pub static TOKEN_RULES: TokenRules = TokenRules {
    role,
    line_breaks: LineBreaks::Nothing,
    is_plain_atom: |_, _| true,
    mask: mask::apply,
    mask_ahead: |text| text.as_bytes().into(),
    quotes: b"\"",
    declaring_words: &["use", "mod", "pub"],
    declaring_names: &[],
};

fn role(kind: &str) -> Role {
    match kind {
        "line_comment" | "block_comment" | "shebang" => Role::Comment,
        "string_literal" | "raw_string_literal" | "char_literal" => Role::Atom,
        "attribute_item" => Role::Attribute,
        "array_expression" | "token_tree" => Role::Table,
        "function_item" | "closure_expression" => Role::Callable,
        _ => Role::Plain,
    }
}

pub static GRAMMAR: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::new(tree_sitter_rust::LANGUAGE, &TOKEN_RULES));

pub fn extract(text: &str, _: Dialect) -> Result<Records, Fault> {
    let whole = parse(text, &GRAMMAR)?;
    let compiled = conditions::without_disabled_code(&whole);
    let syntax = match &compiled {
        Some(code) => parse(code, &GRAMMAR)?,
        None => whole,
    };
    let (unwrapped, calls) = wrapped_items::unwrap(&syntax).unzip();
    let mut binder = Binder::run(
        unwrapped.as_ref().unwrap_or(&syntax),
        &symbols::RULES,
        &calls.unwrap_or_default(),
    );
    let mut declared = paths::read(&syntax, &mut binder);
    // Imports and modules are names of the module tree, which resolution has.
    let is_item =
        |it: &Binding<'_>| it.kind != BindingKind::Import && it.node.parent().kind() != "mod_item";
    declared.surface = Surface {
        bindings: binder.top_level(is_item),
        test_lines: test_lines(&syntax),
        ..surface(&syntax, &declared.module.imports)
    };
    declared.dictated = signatures(&syntax).collect();
    if let Context::Rust(file) = &mut declared.module.context {
        let inner = syntax
            .statements()
            .filter(|item| item.kind() == "inner_attribute_item");
        file.is_conditional = inner
            .filter_map(Node::first_part)
            .any(|attribute| attributes::name_of(attribute.text()) == "cfg");
    }
    Ok(of_parsed(text, &syntax, binder, declared))
}

fn test_lines(syntax: &Syntax<'_>) -> Vec<(u32, u32)> {
    let mut lines: Vec<(u32, u32)> = Vec::new();
    for attribute in syntax.nodes_of(&["attribute_item"]) {
        let text = attribute.text();
        let is_for_tests =
            text.ends_with("test]") || text.contains("cfg(test") || text.contains("(all(test");
        if is_for_tests
            && lines
                .last()
                .is_none_or(|(_, last)| *last < attribute.line())
        {
            lines.extend(
                attribute
                    .later_parts()
                    .find(|node| node.kind() != "attribute_item")
                    .map(|item| (attribute.line(), item.last_line())),
            );
        }
    }
    lines
}

/// The headers of functions and of trait implementations.
fn signatures<'a>(syntax: &'a Syntax<'_>) -> impl Iterator<Item = Range<usize>> + 'a {
    let has_header =
        |node: &Node<'_>| node.kind() == "function_item" || node.field("trait").is_some();
    syntax
        .nodes_of(&["function_item", "impl_item"])
        .filter(has_header)
        .filter_map(|item| Some(item.span().start..item.field("body")?.span().start))
}

/// Only plain `pub` is an export: `pub(crate)` offers nothing outside the crate.
fn surface(syntax: &Syntax<'_>, imports: &[Import]) -> Surface {
    let mut surface = Surface {
        is_authoritative: true,
        is_barrel: true,
        ..Surface::default()
    };
    for item in syntax
        .statements()
        .filter(|item| item.role() != Role::Comment && !item.kind().is_empty())
    {
        if item
            .part("visibility_modifier")
            .is_some_and(|visibility| visibility.text() == "pub")
        {
            surface.exports.extend(
                item.field_text("name")
                    .map(|name| Export::new(name, item.line())),
            );
        }
        match item.kind() {
            "use_declaration"
            | "extern_crate_declaration"
            | "attribute_item"
            | "inner_attribute_item" => {}
            "mod_item"
                if item.field("body").is_none() || item.field_text("name") == Some("tests") => {}
            "macro_invocation" | "expression_statement" => {
                surface.is_authoritative &= !item.leaves().any(is_pub)
            }
            _ => surface.is_barrel = false,
        }
    }
    for import in imports
        .iter()
        .filter(|import| import.form == Form::ReExport && import.scope == ScopeId::FILE)
    {
        for selector in import
            .selectors
            .iter()
            .filter(|selector| selector.local() != "_")
        {
            surface.is_authoritative &= selector.name != Selector::ALL;
            surface.exports.extend(
                selector
                    .is_named()
                    .then(|| Export::new(selector.local(), import.line)),
            );
        }
    }
    surface
        .exports
        .sort_by(|one, other| one.name.cmp(&other.name));
    surface
        .exports
        .dedup_by(|one, other| one.name == other.name);
    surface
}

fn is_pub(leaf: Node<'_>) -> bool {
    leaf.text() == "pub"
}

fn string_value(leaf: Node<'_>) -> Option<&str> {
    let quoted = leaf.text().trim_start_matches('r').trim_matches('#');
    quoted.strip_prefix('"')?.strip_suffix('"')
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && !text.ends_with(['"', '\'', '#'])
}
