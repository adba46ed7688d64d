//! The fingerprints of function bodies, by which whole copies are found.

use std::ops::Range;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::binder::Binder;
use crate::model::facts::winnow::MINIMUM_RUN;
use crate::model::facts::{Body, Tokens};
use crate::model::index::scopes::BindingKind;
use crate::syntax::grammar::Role;
use crate::syntax::tokens::outermost;
use crate::syntax::tree::{Node, Syntax};

/// Only outermost callables: a copy of a nested one is still found as a region.
pub fn bodies(
    syntax: &Syntax<'_>,
    binder: &Binder<'_>,
    tokens: &Tokens,
    words: &[u64],
) -> Vec<Body> {
    // Where a variable is declared or named, with where it is declared. A shorthand is a key too.
    let is_variable = |node: Node<'_>, kind| {
        !matches!(kind, BindingKind::Member | BindingKind::Import)
            && !node.kind().starts_with("shorthand_")
            && !node.parent().kind().starts_with("shorthand_")
    };
    let declared = binder
        .bindings
        .iter()
        .map(|it| (it.node, it.node.span().start, it));
    let named = binder
        .references
        .iter()
        .filter_map(|it| Some((it.node, it.span.start, binder.binding(it.binding?))));
    let mut variables: Vec<_> = declared
        .chain(named)
        .filter(|(node, _, it)| is_variable(*node, it.kind))
        .map(|(_, start, it)| (start, it))
        .collect();
    variables.sort_by_key(|(start, _)| *start);

    let body = |callable: Node<'_>, span: Range<usize>| {
        let mut own = words[span.clone()].to_vec();
        let (whole, name) = (
            callable.span(),
            callable.field("name").map(|it| it.span().start),
        );
        let (mut numbers, mut next) = (FxHashMap::default(), span.start);
        let inside = variables[variables.partition_point(|(start, _)| *start < whole.start)..]
            .iter()
            .take_while(|(start, _)| *start < whole.end);
        for (start, binding) in inside.filter(|(_, it)| {
            whole.contains(&it.node.span().start) && Some(it.node.span().start) != name
        }) {
            let count = numbers.len() as u64;
            let number = *numbers
                .entry((binding.scope, binding.name))
                .or_insert(count);
            next += tokens.0[next..span.end]
                .iter()
                .take_while(|it| (it.start as usize) < *start)
                .count();
            if next < span.end && tokens.0[next].start as usize == *start {
                own[next - span.start] = number;
            }
        }
        let leads = tokens.0[span.clone()]
            .iter()
            .enumerate()
            .map(|(index, it)| {
                if index == 0 {
                    0
                } else {
                    u64::from(it.lead.0) << 56
                }
            });
        let bytes: Vec<_> = own
            .into_iter()
            .zip(leads)
            .map(|(word, lead)| (word ^ lead).to_le_bytes())
            .collect();
        Body {
            fingerprint: Tokens::fingerprint(&tokens.0[span.clone()], syntax.text),
            tokens: span.start as u32..span.end as u32,
            nameless: xxh3_128(bytes.as_flattened()).to_le_bytes(),
        }
    };
    let callables = outermost(syntax, |node| node.role() == Role::Callable);
    let spans = callables.filter_map(|it| Some((it, tokens.within(it.field("body")?.span()))));
    spans
        .filter(|(_, span)| span.len() >= MINIMUM_RUN)
        .map(|(callable, span)| body(callable, span))
        .collect()
}
