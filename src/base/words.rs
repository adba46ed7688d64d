//! Searches bytes for several words at once.

use aho_corasick::{AhoCorasick, Input, MatchKind, Span, packed};

use super::text::is_word_byte;

pub enum Words {
    /// Uses the processor's vector instructions. The automaton would not for so few words.
    Few(packed::Searcher),
    Many(AhoCorasick),
    /// More than an automaton can hold, so any text is taken to have one.
    TooMany,
}

impl Words {
    pub fn new(words: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let words: Vec<_> = words.into_iter().collect();
        let mut few = packed::Config::new();
        few.match_kind(packed::MatchKind::LeftmostLongest);
        if let Some(searcher) = few.builder().extend(&words).build() {
            return Self::Few(searcher);
        }
        let mut many = AhoCorasick::builder();
        many.match_kind(MatchKind::LeftmostLongest);
        many.build(&words).map_or(Self::TooMany, Self::Many)
    }

    pub fn are_whole_in(&self, text: &[u8]) -> bool {
        matches!(self, Self::TooMany) || self.whole_offsets(text).next().is_some()
    }

    /// Where each starts that is no part of a longer word.
    pub fn whole_offsets(&self, text: &[u8]) -> impl Iterator<Item = usize> {
        let joins = |at: usize| text.get(at).is_some_and(|byte| is_word_byte(*byte));
        std::iter::successors(self.find(text, 0), |last| self.find(text, last.start + 1))
            .filter(move |found| !joins(found.start.wrapping_sub(1)) && !joins(found.end))
            .map(|found| found.start)
    }

    fn find(&self, text: &[u8], from: usize) -> Option<Span> {
        let rest = Span::from(from..text.len());
        let found = match self {
            _ if rest.is_empty() => None,
            Self::Few(searcher) => searcher.find_in(text, rest),
            Self::Many(automaton) => automaton.find(Input::new(text).span(rest)),
            Self::TooMany => None,
        };
        Some(found?.span())
    }
}

#[cfg(test)]
mod tests {
    use super::Words;

    #[test]
    fn a_whole_word_is_found_among_its_longer_namesakes() {
        for fillers in [0, 500] {
            let fillers = (0..fillers).map(|number| format!("filler{number}"));
            let words = Words::new(fillers.chain(["rate".into(), "rates".into()]));
            for text in ["rate", "prorate rates", "rated tax.rate("] {
                assert!(words.are_whole_in(text.as_bytes()), "{text}");
            }
            for text in ["prorate", "rated _rates", "raterate"] {
                assert!(!words.are_whole_in(text.as_bytes()), "{text}");
            }
        }
    }
}
