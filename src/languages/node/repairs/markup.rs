//! Renames what a Vue or Svelte template writes in a form of its own: with hyphens, or as a shorthand for `name={name}`.

use crate::base::splice::Splice;
use crate::base::text::pascal_case;
use crate::fix::draft::Draft;
use crate::languages::rewriting::Sense;
use crate::model::language::Dialect;
use std::ops::Range;

/// `offset` is where the index has the name. `None` for one that is written as any other is.
pub fn rename(
    draft: &Draft<'_, '_>,
    offset: usize,
    (old, new): (&str, &str),
    sense: Sense,
) -> Option<Splice> {
    let dialect = draft
        .bench
        .change
        .after
        .view
        .class(draft.file)
        .dialect
        .filter(|dialect| dialect.is_component())?;
    let (before, rest) = draft.text.split_at_checked(offset)?;
    let node = draft.syntax.node_at(offset);
    let is_shorthand = node.text() == old
        && crate::languages::node::rewrite::is_allusion(node)
        && draft.has_at(offset, old);
    let (key, value) = if sense == Sense::Member {
        (new, old)
    } else {
        (old, new)
    };
    let end = offset + old.len();
    if is_shorthand && dialect == Dialect::Svelte && before.ends_with('{') {
        Some(Splice::new(
            offset - 1..end + 1,
            format!("{key}={{{value}}}"),
        ))
    } else if is_shorthand && dialect == Dialect::Svelte {
        let takes_value = ["bind:", "class:", "style:"]
            .iter()
            .any(|directive| before.ends_with(directive));
        Some(Splice::new(
            offset..end,
            if takes_value {
                format!("{key}={{{value}}}")
            } else {
                new.into()
            },
        ))
        .filter(|_| !rest[old.len()..].starts_with('|'))
    } else if is_shorthand && before.ends_with(':') {
        Some(Splice::new(offset..end, format!("{key}=\"{value}\"")))
            .filter(|_| !rest[old.len()..].starts_with('.'))
    } else if sense == Sense::Member && dialect == Dialect::Vue {
        let written = hyphenated(old);
        let is_given = written != old
            && rest
                .strip_prefix(&written)
                .is_some_and(|after| after.starts_with('=') || !before.ends_with(':'));
        is_given
            .then(|| Splice::new(offset..offset + written.len(), hyphenated(new)))
            .filter(|splice| pascal_case(&splice.text) == pascal_case(new))
    } else {
        None
    }
}

/// Whether a variable of a loop or a slot has the new name where a word stands. The template's code hides those.
pub fn would_be_caught(draft: &Draft<'_, '_>, word: Range<usize>, new: &str) -> bool {
    let after = draft.bench.change.after;
    let is_in_markup = after
        .facts
        .surface(draft.file)
        .is_some_and(|surface| surface.markup_names.iter().any(|name| name == new));
    after
        .view
        .class(draft.file)
        .dialect
        .filter(|_| is_in_markup)
        .is_some_and(|dialect| {
            let renamed = [&draft.text[..word.start], new, &draft.text[word.end..]].concat();
            crate::languages::node::extract::code(&renamed, dialect)
                .0
                .get(word.start..word.start + new.len())
                != Some(new)
        })
}

fn hyphenated(name: &str) -> String {
    name.chars()
        .flat_map(|letter| {
            letter
                .is_ascii_uppercase()
                .then_some('-')
                .into_iter()
                .chain([letter.to_ascii_lowercase()])
        })
        .collect()
}
