//! Searches bytes for several words at once.

use aho_corasick::{AhoCorasick, Input, MatchKind, Span};

use super::text::is_word_byte;

/// The time to build one automaton grows with the square of its words.
const WORDS_PER_AUTOMATON: usize = 1000;

/// `None` inside for words that are too long for an automaton. Any text is then taken to have one.
pub struct WordSearch(Option<Vec<AhoCorasick>>);

impl WordSearch {
    pub fn new(words: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let mut builder = AhoCorasick::builder();
        builder.match_kind(MatchKind::LeftmostLongest);
        let words = Vec::from_iter(words);
        let groups = words.chunks(WORDS_PER_AUTOMATON);
        Self(groups.map(|group| builder.build(group).ok()).collect())
    }

    pub fn are_whole_in(&self, text: &[u8]) -> bool {
        self.0.is_none() || self.whole_offsets(text).next().is_some()
    }

    /// Where each starts that is no part of a longer word, in no certain order.
    pub fn whole_offsets(&self, text: &[u8]) -> impl Iterator<Item = usize> {
        self.offsets(text, is_word_byte)
    }

    /// The same where an underscore parts words too, so that `mass` is found in `mass__gt`.
    pub fn part_offsets(&self, text: &[u8]) -> impl Iterator<Item = usize> {
        self.offsets(text, |byte| byte.is_ascii_alphanumeric())
    }

    fn offsets(&self, text: &[u8], is_of_word: fn(u8) -> bool) -> impl Iterator<Item = usize> {
        let joins = move |at: usize| text.get(at).is_some_and(|byte| is_of_word(*byte));
        let all_of = move |automaton| {
            std::iter::successors(find(automaton, text, 0), move |last| {
                find(automaton, text, last.start + 1)
            })
        };
        self.0
            .iter()
            .flatten()
            .flat_map(all_of)
            .filter(move |found| !joins(found.start.wrapping_sub(1)) && !joins(found.end))
            .map(|found| found.start)
    }
}

fn find(automaton: &AhoCorasick, text: &[u8], from: usize) -> Option<Span> {
    let rest = Input::new(text).span(from..text.len());
    Some(automaton.find(rest)?.span())
}

#[cfg(test)]
mod tests {
    use super::WordSearch;

    #[test]
    fn a_whole_word_is_found_among_its_longer_namesakes() {
        for fillers in [0, 500, 2500] {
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
