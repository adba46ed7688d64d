//! The test functions of a file, at its top level and in its classes.

use rustc_hash::FxHashMap;

use super::fixtures::FIXTURES;
use crate::languages::python::rewrite::REWRITING;
use crate::languages::testing::{Silence, WrittenTest};
use crate::model::facts::FactTable;
use crate::model::language::Dialect;
use crate::model::view::FileId;
use crate::syntax::parse::parse;
use crate::syntax::tree::Node;

/// Whether an expression is `skip`, however it was imported, or a call of that.
fn is_skip(expression: Node<'_>) -> bool {
    let callee = expression.field("function").unwrap_or(expression);
    matches!(
        callee.text().rsplit('.').next(),
        Some("skip" | "skipTest" | "SkipTest")
    )
}

/// What skips a function, a class or a module whatever happens: a decorator, a mark, or a statement of its own body.
fn skip_of(holder: Node<'_>) -> Option<Node<'_>> {
    let decorators = holder
        .parent()
        .parts()
        .filter(move |part| part.kind() == "decorator" && holder.index != 0);
    let statements = holder
        .field("body")
        .unwrap_or(holder)
        .parts()
        .filter(|part| matches!(part.kind(), "expression_statement" | "raise_statement"));
    decorators
        .chain(statements)
        .filter_map(Node::first_part)
        .find(|own| match own.field("right") {
            Some(marks) => {
                own.field_text("left") == Some("pytestmark")
                    && marks.walk(|part| part.kind() == "list").any(is_skip)
            }
            None => is_skip(*own),
        })
}

pub fn tests(_: &FactTable<'_>, _: FileId, text: &str) -> Vec<WrittenTest> {
    let (code, grammar) = (REWRITING.code)(text, Dialect::Python);
    let Ok(syntax) = parse(&code, grammar) else {
        return Vec::new();
    };
    let is_plain = |above: Node<'_>| {
        above.index == 0
            || matches!(
                above.kind(),
                "block" | "class_definition" | "decorated_definition"
            )
    };
    let (mut tests, mut places, mut skips) = (
        Vec::<WrittenTest>::new(),
        FxHashMap::default(),
        FxHashMap::default(),
    );
    for function in syntax
        .nodes_of(&["function_definition"])
        .filter(|function| {
            function.field_text("name").is_some_and(FIXTURES.is_test)
                && function.lineage().skip(1).all(is_plain)
        })
    {
        let holders = Vec::from_iter(
            function
                .lineage()
                .filter(|above| above.field("name").is_some() || above.index == 0),
        );
        let name = Vec::from_iter(
            holders
                .iter()
                .rev()
                .filter_map(|holder| holder.field_text("name")),
        )
        .join(".");
        if let Some(earlier) = places.insert(name.clone(), tests.len()) {
            tests[earlier].silence = Some(Silence::Hidden(function.line()));
        }
        let decorators = function.parent().parts().filter(|part| {
            part.kind() == "decorator" && function.parent().kind() == "decorated_definition"
        });
        let code =
            Vec::from_iter(decorators.chain(function.field("body")).map(Node::text)).join("\n");
        let silence = holders.iter().find_map(|holder| {
            *skips
                .entry(holder.index)
                .or_insert_with(|| skip_of(*holder).map(|skip| Silence::Skipped(skip.line())))
        });
        tests.push(WrittenTest {
            name,
            line: function.line(),
            code,
            silence,
        });
    }
    tests
}
