//! Tells a new copy from code that was only wrapped anew.
//!
//! Line breaks count in JavaScript, so a formatter can turn a near copy into an exact one, as it often does when
//! code moves to another depth. The author wrote nothing.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;

use super::Span;
use super::corpus::{Corpus, Symbol, word};
use super::nominate::Files;
use crate::base::error::Result;
use crate::model::language::Language;

use crate::model::facts::winnow::MINIMUM_RUN;
use crate::model::view::FileId;
use crate::report::Side;

/// Tokens that are equal to others whatever their layout.
#[derive(Clone, Copy)]
struct Run<'a>(&'a [Symbol]);

impl PartialEq for Run<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0
            .iter()
            .copied()
            .map(word)
            .eq(other.0.iter().copied().map(word))
    }
}

impl Eq for Run<'_> {}

impl Hash for Run<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for symbol in self.0.iter() {
            state.write_u64(word(*symbol));
        }
    }
}

fn grams(symbols: &[Symbol]) -> impl Iterator<Item = Run<'_>> {
    symbols.windows(MINIMUM_RUN).map(Run)
}

pub struct Reflow<'c> {
    corpus: &'c Corpus<'c>,
    files: &'c Files,
    /// For each gram of the replaced files, how many copies the change added. Counted when first needed.
    growth: Option<FxHashMap<Run<'c>, isize>>,
}

impl<'c> Reflow<'c> {
    pub fn new(corpus: &'c Corpus<'c>, files: &'c Files) -> Self {
        Self {
            corpus,
            files,
            growth: None,
        }
    }

    /// Whether the words of a loaded span were there as often before the change.
    pub fn explains(&mut self, span: &Span) -> Result<bool> {
        if span.tokens.len() < MINIMUM_RUN
            || !self
                .corpus
                .state(Side::After)
                .language(span.file)
                .is_some_and(Language::has_unstable_line_breaks)
        {
            return Ok(false);
        }
        let growth = match &self.growth {
            Some(growth) => growth,
            None => self.growth.insert(self.count()?),
        };
        let symbols = &self.corpus.stream(Side::After, span.file).symbols[span.tokens.clone()];
        Ok(grams(symbols).all(|gram| growth.get(&gram).is_some_and(|added| *added <= 0)))
    }

    fn count(&self) -> Result<FxHashMap<Run<'c>, isize>> {
        let corpus = self.corpus;
        let grams_of = |side: Side, files: &[FileId]| -> Result<_> {
            let may_be_wrapped = |file: &FileId| {
                corpus
                    .state(side)
                    .language(*file)
                    .is_some_and(Language::has_unstable_line_breaks)
            };
            let files: Vec<_> = files.iter().copied().filter(may_be_wrapped).collect();
            corpus.load(files.iter().map(|file| (side, *file)))?;
            Ok(files
                .into_iter()
                .flat_map(move |file| grams(&corpus.stream(side, file).symbols)))
        };
        let mut growth = FxHashMap::default();
        for gram in grams_of(Side::Before, &self.files.replaced)? {
            *growth.entry(gram).or_default() -= 1;
        }
        if !growth.is_empty() {
            for gram in grams_of(Side::After, &self.files.written)? {
                if let Some(count) = growth.get_mut(&gram) {
                    *count += 1;
                }
            }
        }
        Ok(growth)
    }
}
