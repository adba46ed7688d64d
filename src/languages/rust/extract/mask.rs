//! Hides valid Rust that the grammar does not know.

use crate::base::text::word_offsets;
use crate::syntax::damage::lines_with_errors;
use crate::syntax::grammar::fill;
use crate::syntax::tree::Syntax;

/// How far a mask looks for the end of a construct.
const REACH: usize = 1024;

pub fn apply(syntax: &Syntax<'_>, masked: &mut [u8]) {
    let text = syntax.text;
    let qualifiers: [(&str, &[&str]); 2] = [
        ("safe", &[" fn ", " static "]),
        ("unsafe", &[" static ", " extern \"C\" {", " extern {"]),
    ];
    for (word, followers) in qualifiers {
        for start in word_offsets(text, word).filter(|start| {
            followers
                .iter()
                .any(|next| text[start + word.len()..].starts_with(next))
        }) {
            fill(masked, start..start + word.len(), b' ');
        }
    }
    // Macros take any token, but the grammar has none for `~` or a lone `$`.
    for (at, sign) in text.match_indices(['~', '$']) {
        if sign == "~"
            || !text[at + 1..]
                .starts_with(|next: char| next.is_alphabetic() || matches!(next, '(' | '_'))
        {
            masked[at] = b'+';
        }
    }
    // `#[unsafe(no_mangle)]`, and `raw` as a plain name after `&`.
    for (start, _) in text.match_indices("[unsafe(") {
        masked[start + 1] = b'U';
    }
    for (start, _) in text.match_indices("&raw").filter(|(start, _)| {
        !["&raw const", "&raw mut"]
            .iter()
            .any(|it| text[*start..].starts_with(it))
    }) {
        masked[start + 1] = b'R';
    }
    // Macros with names that the grammar reserves.
    for start in ["str", "try"]
        .into_iter()
        .flat_map(|name| word_offsets(text, name))
    {
        if text[start + 3..].starts_with('!') {
            masked[start] = b'_';
        }
    }
    rare_spellings(text, masked);
    attributes_out_of_place(syntax, masked);
    signs_in_generics(syntax, masked);
}

/// `auto trait`, a unit struct with bounds, an alias of a trait, a bound on `dyn`, a lifetime that comes first after `dyn`, and a binding that has the name of a primitive type.
fn rare_spellings(text: &str, masked: &mut [u8]) {
    for start in
        word_offsets(text, "auto").filter(|start| text[*start..].starts_with("auto trait "))
    {
        fill(masked, start..start + "auto".len(), b' ');
    }
    for (keyword, sign) in [("struct", " where "), ("trait", " = ")] {
        for start in word_offsets(text, keyword) {
            let near = &text[start..text.floor_char_boundary(start + REACH)];
            let item = near.split(['{', ';']).next().unwrap_or(near);
            let head = item
                .split(['(', '<'])
                .next()
                .unwrap_or(item)
                .replace('\n', " ");
            if let Some(at) = head
                .find(sign)
                .filter(|_| near[item.len()..].starts_with(';'))
                && head[..at].split_whitespace().count() == 2
            {
                fill(masked, start + at..start + item.len(), b' ');
                if keyword == "trait" {
                    masked[start + item.len() - 1..=start + item.len()].copy_from_slice(b"{}");
                }
            }
        }
    }
    for start in
        word_offsets(text, "dyn").filter(|it| text[..*it].trim_end_matches(' ').ends_with('\n'))
    {
        fill(masked, start..start + "dyn".len(), b' ');
    }
    for (start, _) in text.match_indices("dyn '") {
        let bound = start + "dyn ".len();
        let after_name =
            text[bound + 1..].trim_start_matches(|it: char| it.is_alphanumeric() || it == '_');
        if let Some(rest) = after_name.strip_prefix(" +") {
            fill(masked, bound..text.len() - rest.len(), b' ');
        }
    }
    for name in ["char", "str", "bool", "default"] {
        for start in word_offsets(text, name)
            .filter(|start| text[start + name.len()..].trim_start().starts_with('@'))
        {
            masked[start] = b'_';
        }
    }
}

/// `Vec::<T>` as a type or a pattern, and `A<-1>`. An expression needs the same signs, so only those at an error go.
fn signs_in_generics(syntax: &Syntax<'_>, masked: &mut [u8]) {
    let bytes = syntax.text.as_bytes();
    for span in lines_with_errors(syntax) {
        for at in span {
            match &bytes[at..] {
                [b':', b':', b'<', arguments @ ..]
                    if let Some(close) = closer(arguments)
                        && !matches!(arguments[close + 1..], [b'(' | b':' | b'.', ..]) =>
                {
                    fill(masked, at..at + "::<>".len() + close, b' ');
                }
                // After a cast, the grammar starts to read generic arguments.
                [b'<', b'=', ..] if bytes[..at].ends_with(b" ") => masked[at] = b'=',
                // The unit type, with a bound.
                [b'(', b')', b':', b' ', ..] => masked[at..at + 2].copy_from_slice(b"U_"),
                // A binder on a bound that is not the first.
                [b'f', b'o', b'r', b'<', lifetimes @ ..] if let Some(close) = closer(lifetimes) => {
                    fill(masked, at..at + "for<>".len() + close, b' ')
                }
                // After the last parameter of a closure.
                [b',', after @ ..] if after.trim_ascii_start().starts_with(b"| ") => {
                    masked[at] = b' '
                }
                [b'-', b'0'..=b'9', ..]
                    if matches!(bytes[..at].trim_ascii_end(), [.., b'<' | b',']) =>
                {
                    masked[at] = b' '
                }
                _ => {}
            }
        }
    }
}

/// Where some generic arguments end.
fn closer(arguments: &[u8]) -> Option<usize> {
    let mut depth = 1;
    (0..arguments.len().min(REACH)).find(|at| {
        depth += i32::from(arguments[*at] == b'<')
            - i32::from(arguments[*at] == b'>' && !arguments[..*at].ends_with(b"-"));
        depth == 0
    })
}

/// The grammar has no place for an attribute in a tuple or a pattern, nor for a second one on a parameter. On an item it stays, since it is read.
fn attributes_out_of_place(syntax: &Syntax<'_>, masked: &mut [u8]) {
    let (text, item_starts) = (
        syntax.text,
        [
            "mod ", "use ", "pub", "extern ", "fn ", "impl", "#", "{", "/",
        ],
    );
    let stumbles = lines_with_errors(syntax);
    for (start, _) in text.match_indices("#[") {
        let mut depth = 0;
        let Some(length) = text[start + 1..text.floor_char_boundary(start + REACH)].find(|sign| {
            depth += i32::from(sign == '[') - i32::from(sign == ']');
            depth == 0
        }) else {
            continue;
        };
        let end = start + length + 2;
        let is_on_item = item_starts
            .iter()
            .any(|item| text[end..].trim_start().starts_with(item));
        let is_usual = ["#[cfg(", "#[allow(", "#[expect("]
            .iter()
            .any(|opening| text[start..].starts_with(opening));
        let is_stumble = stumbles
            .get(stumbles.partition_point(|line| line.end < start))
            .is_some_and(|line| line.start < end);
        let is_on_parameter = syntax
            .node_at(start)
            .lineage()
            .take(4)
            .any(|node| node.kind().ends_with("parameters") && node.has_error());
        if is_on_parameter || (!is_on_item && (is_usual || is_stumble)) {
            fill(masked, start..end, b' ');
        }
    }
}
