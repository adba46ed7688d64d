//! Replacements in a decoded text.

use std::ops::Range;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Splice {
    pub span: Range<usize>,
    pub text: String,
}

impl Splice {
    pub fn new(span: Range<usize>, text: impl Into<String>) -> Self {
        Self {
            span,
            text: text.into(),
        }
    }

    pub fn insert(at: usize, text: impl Into<String>) -> Self {
        Self::new(at..at, text)
    }
}

/// A part of a text as it reads after some splices. They lie in that part, in order and apart.
pub fn apply<'s>(
    text: &str,
    part: Range<usize>,
    splices: impl IntoIterator<Item = &'s Splice>,
) -> String {
    let (mut result, mut at) = (String::new(), part.start);
    for splice in splices {
        result.extend([&text[at..splice.span.start], &splice.text]);
        at = splice.span.end;
    }
    result + &text[at..part.end]
}
