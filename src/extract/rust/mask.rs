//! Hides valid Rust that the grammar does not know.

use crate::extract::grammar::fill;
use crate::text::word_offsets;

/// How far a mask looks for the end of an attribute.
const REACH: usize = 1024;

pub fn apply(text: &str, masked: &mut [u8]) {
    let qualifiers: [(&str, &[&str]); 2] =
        [("safe", &[" fn ", " static "]), ("unsafe", &[" static ", " extern \"C\" {", " extern {"])];
    for (word, followers) in qualifiers {
        for start in word_offsets(text, word)
            .filter(|start| followers.iter().any(|next| text[start + word.len()..].starts_with(next)))
        {
            fill(masked, start..start + word.len(), b' ');
        }
    }
    // Macros take any token, but the grammar has none for `~` or a lone `$`.
    for (at, sign) in text.match_indices(['~', '$']) {
        if sign == "~" || !text[at + 1..].starts_with(|next: char| next.is_alphabetic() || matches!(next, '(' | '_')) {
            masked[at] = b'+';
        }
    }
    // `#[unsafe(no_mangle)]`, and `raw` as a plain name after `&`.
    for (start, _) in text.match_indices("[unsafe(") {
        masked[start + 1] = b'U';
    }
    for (start, _) in text
        .match_indices("&raw")
        .filter(|(start, _)| !["&raw const", "&raw mut"].iter().any(|it| text[*start..].starts_with(it)))
    {
        masked[start + 1] = b'R';
    }
    // Macros with names that the grammar reserves.
    for start in ["str", "try"].into_iter().flat_map(|name| word_offsets(text, name)) {
        if text[start + 3..].starts_with('!') {
            masked[start] = b'_';
        }
    }
    conditions_on_expressions(text, masked);
}

/// The grammar has no place for `#[cfg(…)]` in a tuple or a pattern. On an item it stays, since it is read.
fn conditions_on_expressions(text: &str, masked: &mut [u8]) {
    let item_starts = ["mod ", "use ", "pub", "extern ", "fn ", "impl", "#", "{", "/"];
    for (start, _) in text.match_indices("#[cfg(") {
        let Some(length) = text[start..text.floor_char_boundary(start + REACH)].find(")]") else { continue };
        let end = start + length + 2;
        if !item_starts.iter().any(|item| text[end..].trim_start().starts_with(item)) {
            fill(masked, start..end, b' ');
        }
    }
}
