//! Python.

mod applications;
mod bindings;
mod context;
mod exports;
mod flow;
mod guards;
mod imports;
mod mask;
mod origins;
pub mod setup_script;
pub mod symbols;
mod types;

use std::borrow::Cow;
use std::sync::LazyLock;

use crate::model::facts::{Fault, Module};
use crate::model::language::Dialect;
use crate::semantic::index::binder::Binder;
use crate::semantic::index::{Declarations, Records, of_parsed};
use crate::syntax::grammar::{Grammar, LineBreaks, Role, TokenRules, fill};
use crate::syntax::parse::parse;
use crate::syntax::tree::Node;

pub static TOKEN_RULES: TokenRules = TokenRules {
    role,
    line_breaks: LineBreaks::Blocks,
    // Two quotes and one stretch of text have no escape or computed part among them.
    is_plain_atom: |_, parts| parts <= 3,
    mask: mask::apply,
    mask_ahead: |text| text.as_bytes().into(),
    quotes: b"\"'",
    declaring_words: &["import", "from", "__all__"],
    declaring_names: &["__all__"],
};

/// The lexer rereads a block of comments once for each of its lines.
const LONG_COMMENT_BLOCK: usize = 64;

fn role(kind: &str) -> Role {
    match kind {
        "comment" | "line_continuation" => Role::Comment,
        "string" => Role::Atom,
        "decorator" => Role::Attribute,
        "list" | "dictionary" | "tuple" | "set" => Role::Table,
        "function_definition" => Role::Callable,
        _ => Role::Plain,
    }
}

pub static GRAMMAR: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::new(tree_sitter_python::LANGUAGE, &TOKEN_RULES));

pub fn extract(text: &str, _: Dialect) -> Result<Records, Fault> {
    let code = without_long_comment_blocks(text);
    let syntax = parse(&code, &GRAMMAR)?;
    let (mut imports, spans) = imports::read(&syntax);
    let mut binder = Binder::run(&syntax, &symbols::RULES, &[]);
    binder.place(&mut imports);
    binder.number_namespaces(&mut imports);
    let has_main_guard = syntax
        .statements()
        .any(|it| it.field("condition").is_some_and(imports::is_main_guard));
    let module = Module {
        imports: imports.into(),
        is_script: has_main_guard || text.starts_with("#!"),
        ..Module::default()
    };

    let mut dictated = Vec::new();
    for node in syntax.nodes_of(&["function_definition", "assignment", "augmented_assignment"]) {
        if let Some(body) = node.field("body") {
            dictated.push(node.span().start..body.span().start);
        } else if node.field_text("left") == Some("__all__") {
            dictated.push(node.span());
        }
    }
    let declared = Declarations {
        surface: exports::read(&binder),
        module,
        spans,
        dictated,
        ..Declarations::default()
    };
    Ok(of_parsed(text, &syntax, binder, declared))
}

/// Blanks each long comment block. Inside a long string this changes nothing that the parser needs.
pub fn without_long_comment_blocks(text: &str) -> Cow<'_, str> {
    if memchr::memchr_iter(b'#', text.as_bytes()).count() <= LONG_COMMENT_BLOCK {
        return text.into();
    }
    let mut blanked: Option<Vec<u8>> = None;
    let (mut block, mut comments) = (0..0, 0);
    for line in text.split_inclusive('\n').chain(["end"]) {
        let code = line.trim_ascii_start();
        if code.is_empty()
            || (code.starts_with('#') && !code.contains("\"\"\"") && !code.contains("'''"))
        {
            comments += usize::from(!code.is_empty());
            block.end += line.len();
            continue;
        }
        if std::mem::take(&mut comments) > LONG_COMMENT_BLOCK {
            fill(
                blanked.get_or_insert_with(|| text.into()),
                block.clone(),
                b' ',
            );
        }
        block = block.end + line.len()..block.end + line.len();
    }
    blanked.map_or(text.into(), |bytes| {
        String::from_utf8_lossy(&bytes).into_owned().into()
    })
}

/// The value of a string with no computed part.
fn literal(node: Node<'_>) -> Option<&str> {
    let is_fixed = node.kind() == "string" && node.part("interpolation").is_none();
    is_fixed.then(|| opening_text(node).unwrap_or(""))
}

/// The text of a string up to its first computed part. `None` when there is none.
fn opening_text(string: Node<'_>) -> Option<&str> {
    if !string.is_leaf() {
        let first = string.parts().nth(1)?;
        return (first.kind() == "string_content").then(|| first.text());
    }
    let quoted = string
        .text()
        .trim_start_matches(|it: char| it.is_ascii_alphabetic());
    let is_long = quoted.starts_with("\"\"\"") || quoted.starts_with("'''");
    let quotes = if is_long { 3 } else { 1 };
    let text = quoted.get(quotes..quoted.len().checked_sub(quotes)?)?;
    (!text.is_empty()).then_some(text)
}
