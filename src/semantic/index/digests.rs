//! Digests the tokens of each definition, and those outside all of them, so that an edit can be placed.

use crate::syntax::tokens::outermost;
use std::ops::Range;

use xxhash_rust::const_xxh3;
use xxhash_rust::xxh3::xxh3_64;

use super::definitions::{Declared, spans_of};
use super::nesting::innermost;
use super::symbols::Builder;
use crate::model::facts::{Token, Tokens};
use crate::model::index::uses::Marks;
use crate::model::index::{DefinitionId, Kind, Symbols};
use crate::syntax::grammar::{LineBreaks, Role};
use crate::syntax::tree::Syntax;

/// The marks that decide which digests a token goes into.
const TELLING_MARKS: Marks = Marks::DEFERRED.union(Marks::IN_EXPORT_LIST);
const SEPARATORS: [u64; 2] = [const_xxh3::xxh3_64(b";"), const_xxh3::xxh3_64(b",")];

fn mix(digest: &mut u64, word: u64) {
    let product = u128::from(digest.rotate_left(23) ^ word) * 0x9E37_79B9_7F4A_7C15;
    *digest = product as u64 ^ (product >> 64) as u64;
}

impl Builder<'_> {
    pub(super) fn digest(
        &mut self,
        syntax: &Syntax<'_>,
        tokens: &Tokens,
        words: &[u64],
        imports: &[Range<usize>],
        declared: &[Declared<'_>],
    ) {
        let start_of = |token: &Token| token.start;
        let owners = innermost(&spans_of(declared), None, &tokens.0, start_of);
        let marks = innermost(
            &self.marked_spans(syntax),
            Marks::empty(),
            &tokens.0,
            start_of,
        );
        let mut digests = Digests {
            symbols: &mut self.symbols,
        };
        let bodies = outermost(syntax, |node| node.role() == Role::Callable)
            .filter_map(|function| function.field("body"));
        let mut bodies = bodies
            .map(|body| body.raw().start..body.raw().end)
            .peekable();
        let mut previous = None;
        for ((token, word), (owner, marks)) in tokens
            .0
            .iter()
            .zip(words)
            .zip(owners.into_iter().zip(marks))
        {
            // Only Python's layout has meaning of its own, and not where it leads in from another definition.
            let has_layout = syntax.grammar.traits.line_breaks == LineBreaks::Blocks
                && previous.replace(owner) == Some(owner);
            let lead = if has_layout { token.lead.0 } else { 1 };
            while bodies.next_if(|body| body.end <= token.start).is_some() {}
            let part = if bodies
                .peek()
                .is_some_and(|body| body.contains(&token.start))
            {
                Extent::Body
            } else {
                Extent::Declaration
            };
            digests.add(owner, (*word, lead), marks, part);
        }
        for span in imports {
            let first = syntax
                .raw
                .partition_point(|raw| (raw.start as usize) < span.start)
                .max(1);
            let inside = (first..syntax.raw.len()).map(|index| syntax.node(index as u32));
            for leaf in inside
                .take_while(|it| it.span().start < span.end)
                .filter(|it| it.is_leaf())
            {
                let index = leaf.index as usize;
                if leaf.role() != Role::Comment {
                    let marks = self.binder.marks[index] | Marks::IN_EXPORT_LIST;
                    digests.add(
                        self.owners[index],
                        (xxh3_64(leaf.text().as_bytes()), 1),
                        marks,
                        Extent::Body,
                    );
                }
            }
        }
    }

    /// The spans in which a telling mark starts to hold.
    fn marked_spans(&self, syntax: &Syntax<'_>) -> Vec<(Range<usize>, Marks)> {
        let mut spans = Vec::new();
        for (raw, marks) in syntax.raw.iter().zip(&self.binder.marks) {
            if (*marks - self.binder.marks[raw.parent as usize]).intersects(TELLING_MARKS) {
                spans.push((raw.start as usize..raw.end as usize, *marks));
            }
        }
        spans
    }
}

struct Digests<'s> {
    symbols: &'s mut Symbols,
}

/// Which part of its definition a token lies in.
#[derive(PartialEq)]
enum Extent {
    Declaration,
    Body,
}

impl Digests<'_> {
    #[inline]
    fn add(
        &mut self,
        owner: Option<DefinitionId>,
        (word, lead): (u64, u8),
        marks: Marks,
        part: Extent,
    ) {
        let with_lead = word.wrapping_add(lead.into());
        let Some(id) = owner.filter(|id| self.symbols.definition(*id).kind != Kind::Namespace)
        else {
            mix(&mut self.symbols.outside, with_lead);
            if !marks.contains(Marks::IN_EXPORT_LIST) {
                mix(&mut self.symbols.statements, with_lead);
            }
            return;
        };
        let definition = &mut self.symbols.definitions[id as usize];
        if matches!(definition.kind, Kind::Class | Kind::Interface) && SEPARATORS.contains(&word) {
            return;
        }
        mix(&mut definition.digest, with_lead);
        if part == Extent::Declaration {
            mix(&mut definition.declared_digest, with_lead);
        }
        if !marks.contains(Marks::DEFERRED) {
            mix(&mut definition.loaded_digest, with_lead);
        }
    }
}
