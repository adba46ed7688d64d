//! Hides valid Python that the grammar does not know.

use crate::base::text::{has_word, is_word_byte, word_offsets};
use crate::syntax::damage::lines_with_errors;
use crate::syntax::tree::Syntax;

/// A longer list stays unmasked, and so is reported as a syntax error.
const LONGEST_TYPE_PARAMETERS: usize = 4096;

pub fn apply(syntax: &Syntax<'_>, masked: &mut [u8]) {
    let text = syntax.text;
    for span in lines_with_errors(syntax) {
        stars_and_subscripts(&text[span.clone()], &mut masked[span]);
    }
    // Type parameter defaults: `class Box[T = int]`.
    for keyword in ["class", "def", "type"] {
        for start in word_offsets(text, keyword).map(|start| start + keyword.len() + 1) {
            let rest = text.as_bytes().get(start..).unwrap_or_default();
            let mut depth = 0;
            for (offset, byte) in rest
                .iter()
                .enumerate()
                .skip_while(|(_, byte)| is_word_byte(**byte))
                .take(LONGEST_TYPE_PARAMETERS)
            {
                depth += i32::from(*byte == b'[') - i32::from(*byte == b']');
                match (depth, byte) {
                    (..=0, _) => break,
                    (1, b'=') => masked[start + offset] = b',',
                    _ => {}
                }
            }
        }
    }
    // `lazy import x` becomes two statements, so that the indentation stays.
    for start in word_offsets(text, "lazy") {
        let rest = &text[start + "lazy".len()..];
        let mut words = rest.lines().next().unwrap_or("").split_whitespace();
        if rest.starts_with([' ', '\t']) && matches!(words.next(), Some("import" | "from")) {
            masked[start..start + "pass;".len()].copy_from_slice(b"pass;");
        }
    }
}

/// Unpacking in a comprehension or after `for … in`, and an annotation with two subscripts.
fn stars_and_subscripts(line: &str, masked: &mut [u8]) {
    for (at, _) in line.match_indices('*').filter(|_| has_word(line, "for")) {
        let before = line[..at].trim_end_matches([' ', '*']);
        let is_loop = line.trim_start().starts_with("for ") && !before.contains('(');
        if before.ends_with(['{', '['])
            || before.ends_with(" (")
            || before.ends_with(" in")
            || (is_loop && before.ends_with(','))
        {
            masked[at] = b' ';
        }
    }
    for (at, _) in line.match_indices("][") {
        masked[at..at + 2].copy_from_slice(b", ");
    }
}
