//! Turns a syntax tree into the tokens that duplicates and fingerprints are made of.

use std::ops::Range;

use super::grammar::LineBreaks;
use super::grammar::Role;
use super::tree::{Node, Raw, Syntax};
use crate::base::text::is_word_byte;
use crate::model::facts::winnow::MINIMUM_RUN;
use crate::model::facts::{Lead, Token, Tokens};

/// `skipped` holds the spans of imports, sorted.
pub fn tokenise(syntax: &Syntax<'_>, skipped: &[Range<usize>]) -> Tokens {
    let mut writer = Writer {
        text: syntax.text,
        line_breaks: syntax.grammar.traits.line_breaks,
        tokens: Vec::with_capacity(syntax.raw.len() * 2 / 3),
        skipped,
        covered: 0,
        starts_run: false,
        has_break: false,
        depth: 0,
        indents: vec![0],
    };
    let is_whole = |raw: &Raw| matches!(raw.role, Role::Comment | Role::Atom | Role::Prose);
    let mut inside_until = 1;
    for index in syntax.indices_where(|index, raw| (raw.after == index + 1) | is_whole(raw)) {
        if index < inside_until {
            continue;
        }
        let node = syntax.node(index);
        inside_until = node.raw().after;
        match node.role() {
            Role::Comment => writer.pass_over(node),
            Role::Prose => writer.prose(node.span()),
            _ => writer.leaf(node.span()),
        }
    }
    writer.gap(syntax.text.len());
    let mut tokens = Tokens(writer.tokens);
    mark_tables(syntax, &mut tokens);
    tokens
}

/// The named nodes that pass a test, less those inside one that does.
pub fn outermost<'s>(
    syntax: &'s Syntax<'_>,
    test: impl Fn(Node<'_>) -> bool,
) -> impl Iterator<Item = Node<'s>> {
    let mut covered = 0;
    syntax.named_nodes().filter(move |node| {
        let is_outermost = node.index >= covered && test(*node);
        if is_outermost {
            covered = node.raw().after;
        }
        is_outermost
    })
}

/// A table is an outermost collection literal with no callable in it.
fn mark_tables(syntax: &Syntax<'_>, tokens: &mut Tokens) {
    let callables: Vec<u32> = syntax
        .named_nodes()
        .filter(|node| node.role() == Role::Callable)
        .map(|node| node.index)
        .collect();
    let is_table = |node: Node<'_>| {
        let next_callable =
            || callables.get(callables.partition_point(|index| *index < node.index));
        node.role() == Role::Table
            && (node.kind() != "token_tree" || node.text().starts_with('['))
            && next_callable().is_none_or(|index| *index >= node.raw().after)
    };
    for table in outermost(syntax, is_table).filter(|node| node.span().len() > MINIMUM_RUN) {
        let span = tokens.within(table.span());
        for token in tokens.0[span].iter_mut().skip(1) {
            token.continues_table = true;
        }
    }
}

struct Writer<'a> {
    text: &'a str,
    line_breaks: LineBreaks,
    tokens: Vec<Token>,
    skipped: &'a [Range<usize>],
    /// The end of the text that has been dealt with.
    covered: usize,
    starts_run: bool,
    /// A line has ended since the last token.
    has_break: bool,
    /// Open brackets, inside which Python's line breaks mean nothing.
    depth: usize,
    indents: Vec<usize>,
}

impl Writer<'_> {
    fn pass_over(&mut self, comment: Node<'_>) {
        self.gap(comment.span().start);
        self.has_break |= comment.kind() != "line_continuation" && comment.text().contains('\n');
        self.covered = self.covered.max(comment.span().end);
    }

    fn leaf(&mut self, span: Range<usize>) {
        let is_blank = self
            .text
            .as_bytes()
            .get(span.start)
            .is_none_or(u8::is_ascii_whitespace);
        if span.start >= self.covered && !span.is_empty() && !is_blank {
            self.gap(span.start);
            self.push(span);
        }
    }

    fn prose(&mut self, span: Range<usize>) {
        let mut start = span.start;
        for line in self.text.get(span).unwrap_or("").split_inclusive('\n') {
            let first = start + line.len() - line.trim_start().len();
            self.leaf(first..first + line.trim().len());
            start += line.len();
        }
    }

    /// Text that no leaf covers is white space, or what a grammar leaves out or a mask has hidden.
    fn gap(&mut self, end: usize) {
        let bytes = self.text.as_bytes();
        while self.covered < end {
            let start = self.covered;
            match bytes[start] {
                b'\\' if bytes.get(start + 1) == Some(&b'\n') => self.covered += 2,
                byte if byte.is_ascii_whitespace() => {
                    self.has_break |= byte == b'\n';
                    self.covered += 1;
                }
                _ => self.push(
                    start
                        ..start
                            + bytes[start..end]
                                .iter()
                                .take_while(|byte| is_word_byte(**byte))
                                .count()
                                .max(1),
                ),
            }
        }
    }

    #[inline]
    fn push(&mut self, span: Range<usize>) {
        self.covered = span.end;
        while let [passed, rest @ ..] = self.skipped
            && passed.end <= span.start
        {
            self.skipped = rest;
        }
        if self
            .skipped
            .first()
            .is_some_and(|import| import.start <= span.start)
        {
            self.starts_run = true;
            return;
        }
        let lead = if std::mem::take(&mut self.has_break) {
            self.lead_of_line(span.start)
        } else {
            Lead::NONE
        };
        if self.line_breaks == LineBreaks::Blocks {
            let first = self.text.as_bytes()[span.start];
            self.depth += usize::from(matches!(first, b'(' | b'[' | b'{'));
            self.depth = self
                .depth
                .saturating_sub(matches!(first, b')' | b']' | b'}').into());
        }
        let starts_run = std::mem::take(&mut self.starts_run);
        self.tokens.push(Token {
            start: span.start as u32,
            end: span.end as u32,
            lead,
            starts_run,
            continues_table: false,
            is_dictated: false,
        });
    }

    fn lead_of_line(&mut self, start: usize) -> Lead {
        let bytes = self.text.as_bytes();
        match self.line_breaks {
            LineBreaks::Statements => Lead::LINE,
            LineBreaks::Nothing => Lead::NONE,
            LineBreaks::Semicolons => match self
                .tokens
                .last()
                .map_or(&[][..], |token| &bytes[token.span()])
            {
                b"++" | b"--" | [.., b')' | b']' | b'}' | b'"' | b'\'' | b'`'] => Lead::LINE,
                [.., last] if is_word_byte(*last) => Lead::LINE,
                _ => Lead::NONE,
            },
            LineBreaks::Blocks if self.depth > 0 => Lead::NONE,
            LineBreaks::Blocks => {
                let column = start
                    - memchr::memrchr(b'\n', &bytes[..start]).map_or(0, |newline| newline + 1);
                let open = self.indents.len();
                self.indents
                    .truncate(self.indents.partition_point(|indent| *indent <= column));
                if self.indents.len() < open {
                    Lead::dedent(open - self.indents.len())
                } else if self.indents.last() == Some(&column) {
                    Lead::LINE
                } else {
                    self.indents.push(column);
                    Lead::INDENT
                }
            }
        }
    }
}
