//! Searches bytes for several words at once.

use aho_corasick::{AhoCorasick, Input, MatchKind, Span};

use super::text::is_word_byte;

/// `None` inside for more words than an automaton can hold. Any text is then taken to have one.
pub struct WordSearch(Option<AhoCorasick>);

impl WordSearch {
    pub fn new(words: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        Self(
            AhoCorasick::builder()
                .match_kind(MatchKind::LeftmostLongest)
                .build(words)
                .ok(),
        )
    }

    pub fn are_whole_in(&self, text: &[u8]) -> bool {
        self.0.is_none() || self.whole_offsets(text).next().is_some()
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
        Some(self.0.as_ref()?.find(Input::new(text).span(rest))?.span())
    }
}

#[cfg(test)]
mod tests {
    use super::WordSearch;

    #[test]
    fn a_whole_word_is_found_among_its_longer_namesakes() {
        for fillers in [0, 500] {
            let fillers = (0..fillers).map(|number| format!("filler{number}"));
            let words = WordSearch::new(fillers.chain(["rate".into(), "rates".into()]));
            for text in ["rate", "prorate rates", "rated tax.rate("] {
                assert!(words.are_whole_in(text.as_bytes()), "{text}");
            }
            for text in ["prorate", "rated _rates", "raterate"] {
                assert!(!words.are_whole_in(text.as_bytes()), "{text}");
            }
        }
    }
}
