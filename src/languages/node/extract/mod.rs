//! TypeScript and JavaScript.

pub mod component;
mod exports;
pub mod global_style;
mod imports;
mod mask;
pub mod stylesheet;
pub mod symbols;
mod usage;

use crate::syntax::Declarations;
use crate::syntax::grammar::{Role, TokenRules};
use crate::syntax::tree::{Node, Syntax};

pub static TOKEN_RULES: TokenRules =
    TokenRules { role, mask: mask::apply, declaring_words: &["import", "export", "require"] };

fn role(kind: &str) -> Role {
    match kind {
        "comment" | "html_comment" | "hash_bang_line" => Role::Comment,
        "string" | "template_string" | "regex" | "template_literal_type" => Role::Atom,
        "jsx_text" => Role::Prose,
        "array" | "object" | "enum_body" | "union_type" => Role::Table,
        "function_declaration" | "function_expression" | "arrow_function" | "method_definition" => Role::Callable,
        "generator_function" | "generator_function_declaration" => Role::Callable,
        _ => Role::Plain,
    }
}

pub fn read(syntax: &Syntax<'_>) -> Declarations {
    let (mut imports, spans) = imports::read(syntax);
    usage::classify(syntax, &mut imports);
    Declarations { surface: exports::read(syntax), imports, spans, ..Declarations::default() }
}

/// The value of a string, or of a template without substitutions.
fn literal(node: Node<'_>) -> Option<&str> {
    let is_fixed =
        node.kind() == "string" || (node.kind() == "template_string" && node.part("template_substitution").is_none());
    node.text().get(1..node.text().len().checked_sub(1)?).filter(|_| is_fixed)
}

/// A name in an import or export list, which may be written as a string.
fn name_of(node: Node<'_>) -> &str {
    literal(node).unwrap_or(node.text())
}

/// The names that a binding pattern declares.
fn pattern_names(pattern: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let binds = move |node: Node<'_>| node == pattern || !matches!(node.field_name(), "right" | "key");
    let is_name = |node: Node<'_>| {
        matches!(node.kind(), "identifier" | "type_identifier" | "shorthand_property_identifier_pattern")
    };
    pattern.walk(binds).filter(move |node| binds(*node) && is_name(*node))
}
