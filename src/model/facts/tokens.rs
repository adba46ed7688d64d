//! A file's tokens, as spans of its decoded text.

use std::ops::Range;

use bytes::Bytes;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use crate::base::digest::{Digest, Fingerprint};
use crate::base::stored;

/// The layout before a token, where layout has meaning. Keeping it on the token leaves counts unaffected by it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Lead(pub u8);

impl Lead {
    pub const NONE: Self = Self(0);
    pub const LINE: Self = Self(1);
    pub const INDENT: Self = Self(2);
    const MASK: u8 = 0x1F;

    pub fn dedent(levels: usize) -> Self {
        Self(levels.saturating_add(2).min(Self::MASK.into()) as u8)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Token {
    pub start: u32,
    pub end: u32,
    pub lead: Lead,
    /// An import stands before it, and no region runs across one.
    pub starts_run: bool,
    /// It lies in the same table of data as the token before.
    pub continues_table: bool,
    /// Another declaration dictates it, as a trait does the signatures that implement it.
    pub is_dictated: bool,
}

impl Token {
    #[inline]
    pub fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct Tokens(pub Vec<Token>);

impl Tokens {
    pub fn encode(&self) -> Bytes {
        let mut bytes = Vec::with_capacity(self.0.len() * 4);
        stored::append(&mut bytes, &self.0.len());
        let mut end = 0;
        for token in &self.0 {
            let (gap, length) = (token.start - end, token.end - token.start);
            let flags = u8::from(token.is_dictated) << 5
                | u8::from(token.starts_run) << 6
                | u8::from(token.continues_table) << 7;
            stored::append(&mut bytes, &(gap, length, token.lead.0 | flags));
            end = token.end;
        }
        bytes.into()
    }

    /// `None` unless every span lies in `text`.
    pub fn decode(bytes: &[u8], text: &str) -> Option<Self> {
        let mut end = 0u32;
        let unpack = |(gap, length, marks): (u32, u32, u8)| {
            let start = end.checked_add(gap)?;
            end = start
                .checked_add(length)
                .filter(|end| *end as usize <= text.len())?;
            let lead = Lead(marks & Lead::MASK);
            let [is_dictated, starts_run, continues_table] =
                [5, 6, 7].map(|bit| marks >> bit & 1 == 1);
            Some(Token {
                start,
                end,
                lead,
                starts_run,
                continues_table,
                is_dictated,
            })
        };
        postcard::from_bytes::<Vec<_>>(bytes)
            .ok()?
            .into_iter()
            .map(unpack)
            .collect::<Option<_>>()
            .map(Self)
    }

    /// The indices of the tokens that start in a span of bytes.
    pub fn within(&self, span: Range<usize>) -> Range<usize> {
        let first = |offset| {
            self.0
                .partition_point(|token| (token.start as usize) < offset)
        };
        first(span.start)..first(span.end)
    }

    /// A hash of each token's text.
    pub fn words(tokens: &[Token], text: &str) -> Vec<u64> {
        let word = |token: &Token| xxh3_64(&text.as_bytes()[token.span()]);
        tokens.iter().map(word).collect()
    }

    /// A quick digest of all the tokens and their layout, by which a moved file is recognised.
    pub fn summary(&self, words: &[u64]) -> Fingerprint {
        let with_lead =
            |(token, word): (&Token, &u64)| word.wrapping_add(token.lead.0.into()).to_le_bytes();
        let mut parts: Vec<_> = self.0.iter().zip(words).map(with_lead).collect();
        // What stands before the first token is no part of the code.
        if let Some(first) = words.first() {
            parts[0] = first.to_le_bytes();
        }
        xxh3_128(parts.as_flattened()).to_le_bytes()
    }

    pub fn fingerprint<'a>(tokens: impl IntoIterator<Item = &'a Token>, text: &str) -> Fingerprint {
        let mut digest = Digest::default();
        for (index, token) in tokens.into_iter().enumerate() {
            if index > 0 && token.lead != Lead::NONE {
                // No token's text is empty, so this cannot be mistaken for one.
                digest.add([]);
                digest.add([token.lead.0]);
            }
            digest.add(&text.as_bytes()[token.span()]);
        }
        digest.fingerprint()
    }
}
