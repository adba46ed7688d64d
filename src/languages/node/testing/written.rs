//! The tests that a file declares by calling `it` or `test`, inside any groups.

use crate::languages::node::rewrite::REWRITING;
use crate::languages::testing::{Silence, WrittenTest};
use crate::model::facts::FactTable;
use crate::model::view::FileId;
use crate::syntax::parse::parse;
use crate::syntax::tree::Node;

/// A call that declares a test or a group.
struct Block<'a> {
    call: Node<'a>,
    title: &'a str,
    body: Node<'a>,
    is_group: bool,
    is_focused: bool,
    is_skipped: bool,
}

impl<'a> Block<'a> {
    fn of(call: Node<'a>) -> Option<Self> {
        let mut callee = call
            .field("function")
            .filter(|_| call.kind() == "call_expression")?;
        // `it.each(rows)("title", …)`
        callee = callee.field("function").unwrap_or(callee);
        let words = Vec::from_iter(callee.text().split('.').map(str::trim));
        let (has, first) = (|word: &str| words.contains(&word), words[0]);
        let is_group =
            has("describe") || matches!(first, "xdescribe" | "fdescribe" | "suite" | "context");
        let arguments = call.field("arguments").filter(|_| {
            (is_group || matches!(first, "it" | "test" | "specify" | "xit" | "xtest" | "fit"))
                && !has("step")
        })?;
        let title = arguments
            .first_part()
            .filter(|title| is_group || title.kind().ends_with("string"))?;
        let body = arguments
            .parts()
            .find(|part| matches!(part.kind(), "arrow_function" | "function_expression"))?
            .field("body")?;
        let has_option = |name: &str| {
            arguments.part("object").is_some_and(|options| {
                options.parts().any(|pair| {
                    pair.field_text("key") == Some(name)
                        && pair
                            .field("value")
                            .is_some_and(|value| matches!(value.kind(), "true" | "string"))
                })
            })
        };
        let skips_itself = body.kind() == "statement_block"
            && body.parts().any(|statement| {
                statement
                    .text()
                    .trim_end_matches(';')
                    .split_once('.')
                    .is_some_and(|(_, rest)| rest == "skip()")
            });
        Some(Self {
            call,
            title: title.text().trim_matches(['"', '\'', '`']),
            body,
            is_group,
            is_focused: has("only") || matches!(first, "fit" | "fdescribe") || has_option("only"),
            is_skipped: has("skip")
                || has("todo")
                || has("fixme")
                || first.starts_with('x')
                || has_option("skip")
                || skips_itself,
        })
    }
}

pub fn tests(facts: &FactTable<'_>, file: FileId, text: &str) -> Vec<WrittenTest> {
    let Some((code, grammar)) = facts
        .view
        .class(file)
        .dialect
        .map(|dialect| (REWRITING.code)(text, dialect))
    else {
        return Vec::new();
    };
    let Ok(syntax) = parse(&code, grammar) else {
        return Vec::new();
    };
    let blocks = Vec::from_iter(syntax.nodes_of(&["call_expression"]).filter_map(Block::of));
    let focus = blocks
        .iter()
        .find(|block| block.is_focused)
        .map(|block| Silence::Unfocused(block.call.line()));
    let test = |block: &Block<'_>| {
        let around = Vec::from_iter(block.call.lineage().filter_map(Block::of));
        let is_conditional = || {
            block
                .call
                .lineage()
                .any(|above| above.kind() == "if_statement")
        };
        let skip = around
            .iter()
            .rfind(|own| own.is_skipped)
            .filter(|_| !is_conditional())
            .map(|own| Silence::Skipped(own.call.line()));
        WrittenTest {
            name: Vec::from_iter(around.iter().rev().map(|own| own.title)).join(" > "),
            line: block.call.line(),
            code: block.body.text().into(),
            silence: skip.or(focus.filter(|_| !around.iter().any(|own| own.is_focused))),
        }
    };
    blocks
        .iter()
        .filter(|block| !block.is_group)
        .map(test)
        .collect()
}
