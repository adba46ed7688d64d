//! Digests the tokens of each definition, and those outside all of them, so that an edit can be placed.

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

use super::definitions::{Declared, spans_of};
use super::{Builder, innermost};
use crate::model::facts::Tokens;
use crate::model::facts::symbols::{DefinitionId, Kind};
use crate::model::facts::uses::Marks;
use crate::model::language::Language;
use crate::syntax::tree::Syntax;

fn mix(digest: &mut u64, word: u64) {
    let product = u128::from(digest.rotate_left(23) ^ word) * 0x9E37_79B9_7F4A_7C15;
    *digest = product as u64 ^ (product >> 64) as u64;
}

impl Builder<'_> {
    pub(super) fn digest(
        &mut self,
        syntax: &Syntax<'_>,
        tokens: &Tokens,
        imports: &[Range<usize>],
        declared: &[Declared<'_>],
    ) {
        let spans = spans_of(declared);
        let owners = innermost(&spans, tokens.0.iter().map(|token| token.start as usize));
        let (mut node, mut previous) = (0, None);
        for (token, owner) in tokens.0.iter().zip(owners) {
            while syntax
                .raw
                .get(node + 1)
                .is_some_and(|next| next.start <= token.start)
            {
                node += 1;
            }
            // Only Python's layout has meaning of its own, and not where it leads in from another definition.
            let has_layout = syntax.grammar.language == Language::Python
                && previous.replace(owner) == Some(owner);
            let lead = if has_layout { token.lead.0 } else { 1 };
            self.add_token(
                owner,
                &syntax.text.as_bytes()[token.span()],
                lead,
                self.marks[node],
            );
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
                if !leaf.kind().ends_with("comment") {
                    let marks = self.marks[index] | Marks::IN_EXPORT_LIST;
                    self.add_token(self.owners[index], leaf.text().as_bytes(), 1, marks);
                }
            }
        }
    }

    fn add_token(&mut self, owner: Option<DefinitionId>, text: &[u8], lead: u8, marks: Marks) {
        let word = xxh3_64(text).wrapping_add(lead.into());
        let Some(id) = owner.filter(|id| self.symbols.definition(*id).kind != Kind::Namespace)
        else {
            mix(&mut self.symbols.outside, word);
            if !marks.contains(Marks::IN_EXPORT_LIST) {
                mix(&mut self.symbols.statements, word);
            }
            return;
        };
        let is_own_name = self
            .symbols
            .text(self.symbols.definition(id).name)
            .as_bytes()
            == text;
        let definition = &mut self.symbols.definitions[id as usize];
        if matches!(text, b";" | b",") && matches!(definition.kind, Kind::Class | Kind::Interface) {
            return;
        }
        mix(&mut definition.digest, word);
        if !is_own_name {
            mix(&mut definition.nameless_digest, word);
        }
        if !marks.contains(Marks::DEFERRED) {
            mix(&mut definition.header_digest, word);
        }
    }
}
