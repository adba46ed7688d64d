//! Finds paths and calls in the arguments of a Rust macro, which the grammar gives only as a row of tokens.

use super::context::{macro_called_with, takes_expressions};
use crate::model::index::types::Access;
use crate::model::index::uses::MacroCall;
use crate::model::index::uses::{Arguments, Call, Marks};
use crate::model::index::{Expression, ExpressionId};
use crate::semantic::index::symbols::{Builder, Step};
use crate::syntax::tree::Node;

struct Row<'a>(Vec<Node<'a>>);

impl<'a> Row<'a> {
    fn text(&self, at: usize) -> &'a str {
        self.0.get(at).map_or("", |token| token.text())
    }

    fn is_name(&self, at: usize) -> bool {
        let is_word = self
            .0
            .get(at)
            .is_some_and(|token| matches!(token.kind(), "identifier" | "self" | "crate" | "super"));
        // Among a macro's arguments the grammar takes some keywords for names.
        is_word
            && !matches!(
                self.text(at),
                "break" | "continue" | "else" | "in" | "move" | "ref" | "dyn" | "yield"
            )
    }

    fn opens(&self, at: usize, bracket: char) -> bool {
        self.0[at].kind() == "token_tree" && self.text(at).starts_with(bracket)
    }
}

/// The commas of a closure's parameters or of type arguments cannot be told from those between arguments.
fn count_arguments(list: Node<'_>) -> Option<Arguments> {
    let (mut positional, mut is_open) = (0, false);
    for token in list
        .children()
        .filter(|token| !token.kind().ends_with("comment"))
    {
        match token.text() {
            "|" | "<" | "#" | "$" | ":" | ".." => return None,
            "(" | ")" | "," => is_open = false,
            _ if !is_open => (positional, is_open) = (positional + 1, true),
            _ => {}
        }
    }
    Some(Arguments {
        positional,
        keywords: Vec::new(),
    })
}

/// Finds `a::b(…).c(…)` among the direct children of a token tree.
pub fn read<'a>(builder: &mut Builder<'a>, tree: Node<'a>) {
    if let Some(path) = macro_called_with(tree)
        .filter(|path| !path.rsplit(':').next().is_some_and(takes_expressions))
    {
        let call = MacroCall {
            path: builder.text(path),
            first_line: tree.line(),
            last_line: tree.last_line(),
        };
        builder.symbols.macro_calls.push(call);
    }
    let row = Row(tree.children().collect());
    let (mut at, mut value, mut start) = (0, None, 0);
    while let Some(token) = row.0.get(at).copied() {
        value = if row.text(at) == "." && row.is_name(at + 1) {
            at += 1;
            let base = value.unwrap_or_else(|| builder.intern(Expression::Opaque));
            let name = builder.text(row.text(at));
            let is_call = row.text(at + 1).starts_with('(') || row.text(at + 1) == "::";
            let member = builder.intern(Expression::Member(
                base,
                name,
                if is_call {
                    Access::Method
                } else {
                    Access::Field
                },
            ));
            if !is_call {
                builder.add_mention(row.0[at], member);
            }
            Some(member)
        } else if row.is_name(at) {
            start = token.span().start;
            Some(read_path(builder, &row, &mut at))
        } else if row.opens(at, '(')
            && let Some(callee) = value
        {
            let written = token
                .syntax
                .text
                .get(start..token.span().start)
                .unwrap_or("");
            let call = Call {
                arguments: count_arguments(token),
                ..builder.call_of(written.trim_end())
            };
            builder.add_call(row.0[at - 1], callee, token.line(), call);
            Some(builder.intern(Expression::Call(callee)))
        } else if row.opens(at, '[')
            && token.parts().all(|it| it.kind() == "integer_literal")
            && !token.text().contains("..")
        {
            value.map(|base| builder.intern(Expression::Index(base)))
        } else {
            start = token.span().start;
            None
        };
        at += 1;
    }
}

/// Leaves `at` on the last name of the path.
fn read_path<'a>(builder: &mut Builder<'a>, row: &Row<'a>, at: &mut usize) -> ExpressionId {
    let first = row.0[*at];
    // In `<T>::name` the path goes on from something that the row does not show.
    let is_continued = *at > 1 && row.text(*at - 1) == "::" && row.text(*at - 2).starts_with('>');
    let mut path = vec![row.text(*at)];
    while row.text(*at + 1) == "::" && row.is_name(*at + 2) {
        *at += 2;
        path.push(row.text(*at));
    }
    if is_continued {
        let (base, name) = (
            builder.intern(Expression::Opaque),
            builder.text(row.text(*at)),
        );
        return builder.intern(Expression::Member(base, name, Access::Any));
    }
    if matches!(row.text(*at + 1), ":" | "=") {
        let marks = &mut builder.binder.marks[first.index as usize];
        *marks = (*marks | Marks::UNSURE) - Marks::IN_MACRO;
    }
    let is_variable = path.len() == 1 && builder.is_variable(first);
    let expression = if row.text(*at + 1) == "!" {
        builder.apply(Step::Macro(row.text(*at)), first, 0)
    } else {
        super::symbols::path_of(builder, &path, first, 0)
    };
    if !is_variable && row.text(*at) != "self" {
        let last = row.0[*at];
        builder.binder.marks[last.index as usize] = builder.binder.marks[first.index as usize];
        builder.add_mention(last, expression);
    }
    // A variable that the arguments themselves declare is not known as one.
    let is_unknown_object = matches!(builder.symbols.expression(expression), Expression::Name(..))
        && row.text(*at + 1) == "."
        && first.text().starts_with(char::is_lowercase);
    // Nor is one that hides a variable from outside.
    let may_be_hidden = is_variable
        && first.kind() == "identifier"
        && builder.binder.marks[first.index as usize].contains(Marks::ALTERNATIVE);
    if is_unknown_object || may_be_hidden {
        builder.intern(Expression::Opaque)
    } else {
        expression
    }
}
