//! Turns files as people save them into one form, and makes text safe to show.

use std::borrow::Cow;
use std::ops::Range;

/// Decodes by the byte-order mark, else as UTF-8. Every line ends in `\n`.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text
    }
}

/// Source may hold a few control characters in its strings; binary data is full of them.
pub fn is_binary(text: &str) -> bool {
    let is_control = |byte: &u8| u8::from(matches!(byte, 0..=8 | 14..=26 | 28..=31));
    // A count that fits in a byte is made for many bytes at once.
    let count = |chunk: &[u8]| usize::from(chunk.iter().map(is_control).sum::<u8>());
    let controls: usize = text.as_bytes().chunks(128).map(count).sum();
    controls * 50 > text.len() && controls > 4
}

/// Where each line of a text starts.
pub struct Lines(Vec<u32>);

impl Lines {
    pub fn new(text: &str) -> Self {
        let later = memchr::memchr_iter(b'\n', text.as_bytes()).map(|offset| offset as u32 + 1);
        Self(std::iter::once(0).chain(later).collect())
    }

    /// The line, from 1, that holds a byte offset.
    pub fn line_of(&self, offset: usize) -> u32 {
        self.0.partition_point(|start| *start as usize <= offset) as u32
    }

    /// The line of a byte offset, and how far into that line it is.
    pub fn position_of(&self, offset: usize) -> (u32, u32) {
        let line = self.line_of(offset);
        (line, offset as u32 - self.0[line as usize - 1])
    }

    pub fn starts(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|start| *start as usize)
    }

    /// A line that the text does not have starts after any offset in it.
    pub fn start(&self, line: u32) -> usize {
        let start = self.0.get((line as usize).wrapping_sub(1));
        start.copied().unwrap_or(u32::MAX) as usize
    }

    /// From the start of one line to the end of another, without its line break.
    pub fn span(&self, text: &str, first: u32, last: u32) -> Range<usize> {
        self.start(first).min(text.len())..(self.start(last + 1) - 1).min(text.len())
    }

    pub fn text<'a>(&self, text: &'a str, line: u32) -> &'a str {
        if line == 0 {
            return "";
        }
        text.get(self.span(text, line, line)).unwrap_or("")
    }
}

/// Escapes what a terminal or a line-based reader would act on: controls, line separators, direction overrides.
pub fn inert(text: &str) -> Cow<'_, str> {
    let acts =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    if !text.contains(acts) {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if acts(c) {
            safe.extend(c.escape_default())
        } else {
            safe.push(c)
        }
    }
    safe.into()
}

/// One line of at most `width` characters, with runs of white space folded.
pub fn abridge(text: &str, width: usize) -> String {
    let mut characters = text
        .split_whitespace()
        .flat_map(|word| " ".chars().chain(word.chars()))
        .skip(1);
    let mut short: String = characters.by_ref().take(width).collect();
    if characters.next().is_some() {
        short.push('…');
    }
    short
}

/// "1 file", "2 files".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first `most` items, then how many are left out.
pub fn listed(items: &[impl std::fmt::Display], most: usize) -> String {
    let shown = items
        .iter()
        .take(most)
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(", ");
    if items.len() > most {
        format!("{shown} and {} more", items.len() - most)
    } else {
        shown
    }
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// Offsets at which `word` stands on its own.
pub fn word_offsets<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let joins = |offset: usize| {
        text.as_bytes()
            .get(offset)
            .is_some_and(|byte| is_word_byte(*byte))
    };
    memchr::memmem::find_iter(text.as_bytes(), word)
        .filter(move |start| !joins(start.wrapping_sub(1)) && !joins(start + word.len()))
}

/// Like `split_once`, and several times faster on a whole file.
pub fn split_at_word<'a>(text: &'a str, word: &str) -> Option<(&'a str, &'a str)> {
    let start = memchr::memmem::find(text.as_bytes(), word.as_bytes())?;
    Some((&text[..start], &text[start + word.len()..]))
}

pub fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|word| !word.is_empty())
}

/// The lines of a text that another has fewer of, without their indentation. Those of mere brackets are left out.
pub fn lines_only_in<'t>(text: &'t str, other: &str) -> Vec<&'t str> {
    let mut counts = rustc_hash::FxHashMap::<_, isize>::default();
    other
        .lines()
        .for_each(|line| *counts.entry(line.trim()).or_default() += 1);
    let is_surplus = |line: &&str| {
        counts
            .get_mut(*line)
            .is_none_or(|count| std::mem::replace(count, *count - 1) <= 0)
    };
    text.lines()
        .map(str::trim)
        .filter(|line| line.contains(char::is_alphanumeric))
        .filter(is_surplus)
        .collect()
}

pub fn has_word(text: &str, word: &str) -> bool {
    text.len() >= word.len() && word_offsets(text, word).next().is_some()
}

/// The contents of the one-line quoted strings in a file that is scanned but not parsed.
pub fn quoted_strings(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let open = rest.find(['"', '\'', '`'])?;
            let (content, after) = rest[open + 1..].split_once(&rest[open..=open])?;
            rest = after;
            Some(content)
        })
    })
}

/// Whether `text` fits a pattern in which `*` stands for any run of characters.
pub fn fits(pattern: &str, text: &str) -> bool {
    let mut pieces = pattern.split('*');
    let (first, last) = (pieces.next().unwrap_or(""), pieces.next_back());
    let Some(rest) = text.strip_prefix(first) else {
        return false;
    };
    let rest = pieces.try_fold(rest, |rest, piece| {
        Some(&rest[rest.find(piece)? + piece.len()..])
    });
    rest.is_some_and(|rest| last.map_or(rest.is_empty(), |last| rest.ends_with(last)))
}

/// One word for a POSIX shell.
pub fn quoted(word: &str) -> String {
    // Only a NUL cannot be quoted, and no path has one.
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

/// `user-card` and `user_card` as `UserCard`.
pub fn pascal_case(text: &str) -> String {
    let mut joined = String::new();
    for mut word in text.split(['-', '_', '.', ' ']).map(str::chars) {
        joined.extend(
            word.next()
                .into_iter()
                .flat_map(char::to_uppercase)
                .chain(word),
        );
    }
    joined
}

/// The name that a raw identifier of Rust stands for: `type` for `r#type`.
pub fn unraw(name: &str) -> &str {
    name.trim_start_matches("r#")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let clean = "// café\nx\n";
        let utf16 = |order: fn(u16) -> [u8; 2]| {
            "\u{feff}// café\r\nx\r\n"
                .encode_utf16()
                .flat_map(order)
                .collect()
        };
        let saved: [Vec<u8>; 4] = [
            b"\xef\xbb\xbf// caf\xc3\xa9\nx\n".into(),
            b"// caf\xc3\xa9\rx\r".into(),
            utf16(u16::to_le_bytes),
            utf16(u16::to_be_bytes),
        ];
        for bytes in saved {
            assert_eq!(decode(&bytes), clean);
        }
        // A byte of an older encoding is one unknown character, and the code around it is whole.
        assert_eq!(decode(b"// caf\xe9\r\nx\r\n"), "// caf\u{fffd}\nx\n");
    }

    #[test]
    fn escapes_and_line_breaks_are_shown_not_obeyed() {
        assert_eq!(inert("a\x1b[31m\n\u{202e}é"), "a\\u{1b}[31m\\n\\u{202e}é");
    }

    #[test]
    fn a_nul_in_a_string_is_not_binary() {
        assert!(!is_binary("const separator = '\0';\n"));
        assert!(is_binary("\0\x01\x02\0\0\x03PNG"));
    }
}
