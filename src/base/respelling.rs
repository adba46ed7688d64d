//! An edit that only gives some words of a text other spellings.

use std::collections::{BTreeMap, BTreeSet};

use super::splice::{self, Splice};
use super::text::{Lines, is_word_byte, word_offsets};
use super::words::WordSearch;

pub struct Respelling<'t> {
    /// As it reads after the edit.
    pub text: &'t str,
    /// The new spelling of each old word.
    pub words: BTreeMap<&'t str, &'t str>,
    /// Every place of each old word is replaced, and no new word was there. So what was one word is one still.
    pub is_throughout: bool,
    lines: Lines,
    /// Where each replaced word started, and how much the text has grown by its end.
    growth: Vec<(usize, isize)>,
}

impl<'t> Respelling<'t> {
    /// `None` unless the splices replace whole words, each by a word of its own.
    pub fn of(original: &'t str, splices: &[&'t Splice], text: &'t str) -> Option<Self> {
        let pairs: BTreeSet<_> = splices
            .iter()
            .map(|splice| (&original[splice.span.clone()], splice.text.as_str()))
            .collect();
        let words = BTreeMap::from_iter(pairs.iter().copied());
        let all: BTreeSet<_> = pairs.iter().flat_map(|(old, new)| [*old, *new]).collect();
        let is_word = |word: &&str| !word.is_empty() && word.bytes().all(is_word_byte);
        let joins = |at: usize| {
            original
                .as_bytes()
                .get(at)
                .copied()
                .is_some_and(is_word_byte)
        };
        let is_whole =
            |splice: &&Splice| !joins(splice.span.start.wrapping_sub(1)) && !joins(splice.span.end);
        if all.len() != 2 * pairs.len() || !all.iter().all(is_word) || !splices.iter().all(is_whole)
        {
            return None;
        }
        let places = WordSearch::new(all)
            .whole_offsets(original.as_bytes())
            .count();
        let growth = splices.iter().scan(0, |sum, splice| {
            *sum += splice.text.len() as isize - splice.span.len() as isize;
            Some((splice.span.start, *sum))
        });
        Some(Self {
            text,
            words,
            is_throughout: places == splices.len(),
            lines: Lines::new(original),
            growth: growth.collect(),
        })
    }

    /// What a part of the original text has become. `None` when it has none of the words.
    pub fn of_part(&self, part: &str) -> Option<String> {
        let in_part = |(old, new): (&&'t str, &&'t str)| {
            Vec::from_iter(word_offsets(part, old).map(|at| Splice::new(at..at + old.len(), *new)))
        };
        let spelled = self.words.iter().filter(|(old, _)| part.contains(**old));
        let mut splices = Vec::from_iter(spelled.flat_map(in_part));
        splices.sort_by_key(|splice| splice.span.start);
        (!splices.is_empty()).then(|| splice::apply(part, 0..part.len(), &splices))
    }

    pub fn shift_offset(&self, offset: &mut u32) {
        *offset = offset.saturating_add_signed(self.growth_before(*offset as usize));
    }

    pub fn shift_column(&self, line: u32, column: &mut u32) {
        let start = self.lines.start(line);
        let growth = self.growth_before(start + *column as usize) - self.growth_before(start);
        *column = column.saturating_add_signed(growth);
    }

    fn growth_before(&self, offset: usize) -> i32 {
        let earlier = &self.growth[..self.growth.partition_point(|(start, _)| *start < offset)];
        earlier.last().map_or(0, |(_, sum)| *sum as i32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_must_stay_apart() {
        let is_throughout = |edits: &[(usize, usize, &str)]| {
            let splices = Vec::from_iter(edits.iter().map(|it| Splice::new(it.0..it.1, it.2)));
            Respelling::of("rate(tax, rate, rates)", &Vec::from_iter(&splices), "")
                .map(|it| it.is_throughout)
        };
        assert_eq!(is_throughout(&[(0, 4, "x"), (10, 14, "x")]), Some(true));
        assert_eq!(is_throughout(&[(5, 8, "x"), (16, 21, "y")]), Some(true));
        assert_eq!(is_throughout(&[(0, 4, "x")]), Some(false));
        assert_eq!(is_throughout(&[(5, 8, "rate")]), Some(false));
        assert_eq!(is_throughout(&[(0, 4, "x"), (10, 14, "y")]), None);
        assert_eq!(is_throughout(&[(5, 8, "x"), (16, 21, "x")]), None);
        assert_eq!(is_throughout(&[(5, 8, "a.b")]), None);
        assert_eq!(is_throughout(&[(16, 20, "x")]), None);
    }
}
