//! The token streams of the few files that a search has to look into, loaded when first asked for.

use std::ops::Range;
use std::sync::{Mutex, OnceLock, PoisonError};

use compact_str::CompactString;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::analysis::State;
use crate::base::digest::Fingerprint;
use crate::base::error::Result;
use crate::base::text::Lines;
use crate::change::Change;
use crate::model::facts::winnow::{self, Anchor, MINIMUM_RUN};
use crate::model::facts::{Token, Tokens};
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::report::Side;

const LEAD_BITS: u32 = 8;

/// A token's text, as a number that equals another only for the same bytes in the same language, and its lead.
pub type Symbol = u64;

pub fn word(symbol: Symbol) -> u64 {
    symbol >> LEAD_BITS
}

/// Tokens that are equal to others whatever the layout before the first.
#[derive(Clone, Copy)]
pub struct Run<'a>(pub &'a [Symbol]);

impl PartialEq for Run<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.first().copied().map(word) == other.0.first().copied().map(word)
            && self.0.get(1..) == other.0.get(1..)
    }
}

impl Eq for Run<'_> {}

impl std::hash::Hash for Run<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.get(1..).hash(state);
    }
}

#[derive(Default)]
pub struct Stream {
    pub symbols: Vec<Symbol>,
    pub tokens: Vec<Token>,
    pub anchors: Vec<Anchor>,
    /// For each token, the index of the first token of its table; its own outside any.
    pub tables: Vec<u32>,
    /// The first and last line of each token.
    pub lines: Vec<(u32, u32)>,
    text: String,
}

impl Stream {
    /// The shortest reportable run that starts at a token, unless an import or the end cuts it short.
    pub fn gram(&self, start: usize) -> Option<Run<'_>> {
        let tokens = self.tokens.get(start..start + MINIMUM_RUN)?;
        (!tokens[1..].iter().any(|token| token.starts_run))
            .then(|| Run(&self.symbols[start..start + MINIMUM_RUN]))
    }

    pub fn fingerprint(&self, tokens: &Range<usize>) -> Fingerprint {
        Tokens::fingerprint(
            self.tokens.get(tokens.clone()).unwrap_or_default(),
            &self.text,
        )
    }

    pub fn line_range(&self, tokens: &Range<usize>) -> (u32, u32) {
        let lines = self.lines.get(tokens.clone()).unwrap_or_default();
        (
            lines.first().map_or(1, |first| first.0),
            lines.last().map_or(1, |last| last.1),
        )
    }
}

pub struct Corpus<'a> {
    pub change: &'a Change<'a>,
    streams: [Vec<OnceLock<Box<Stream>>>; 2],
    words: Mutex<FxHashMap<(Option<Language>, CompactString), u64>>,
    empty: Stream,
}

impl<'a> Corpus<'a> {
    pub fn new(change: &'a Change<'a>) -> Self {
        let streams = [(); 2].map(|()| change.after.view.ids().map(|_| OnceLock::new()).collect());
        Self {
            change,
            streams,
            words: Mutex::default(),
            empty: Stream::default(),
        }
    }

    pub fn state(&self, side: Side) -> &'a State<'a> {
        if side == Side::Before {
            self.change.before
        } else {
            self.change.after
        }
    }

    pub fn load(&self, files: impl IntoIterator<Item = (Side, FileId)>) -> Result<()> {
        let mut files: Vec<_> = files
            .into_iter()
            .filter(|(side, file)| self.streams[*side as usize][file.index()].get().is_none())
            .collect();
        files.sort_unstable();
        files.dedup();
        let read = |(side, file): &(Side, FileId)| {
            self.read(*side, *file)
                .map(|stream| _ = self.streams[*side as usize][file.index()].set(stream))
        };
        files
            .par_iter()
            .map(read)
            .collect::<Vec<_>>()
            .into_iter()
            .collect()
    }

    /// Empty unless the file has been loaded.
    pub fn stream(&self, side: Side, file: FileId) -> &Stream {
        self.streams[side as usize][file.index()]
            .get()
            .map_or(&self.empty, |stream| stream)
    }

    fn read(&self, side: Side, file: FileId) -> Result<Box<Stream>> {
        let state = self.state(side);
        let (text, tokens) = self.change.analysis.store.tokens(state.view, file)?;
        let (tokens, index) = (tokens.0, Lines::new(&text));
        let mut own = FxHashMap::with_capacity_and_hasher(tokens.len() / 8, FxBuildHasher);
        let number = |token: &Token| {
            let next = own.len();
            *own.entry(text.get(token.span()).unwrap_or(""))
                .or_insert(next)
        };
        let numbers: Vec<_> = tokens.iter().map(number).collect();
        // Numbered within the file first, so that the shared table is locked once for each distinct word.
        let mut shared = vec![0; own.len()];
        let mut words = self.words.lock().unwrap_or_else(PoisonError::into_inner);
        for (text, number) in own {
            let next = words.len() as u64;
            shared[number] = *words
                .entry((state.language(file), text.into()))
                .or_insert(next);
        }
        drop(words);

        let mut table = 0;
        let tables = (0..).zip(&tokens).map(|(index, token)| {
            table = if token.continues_table { table } else { index };
            table
        });
        let (mut starts, mut line) = (index.starts().peekable(), 0);
        let mut line_at = |offset: u32| {
            line += std::iter::from_fn(|| starts.next_if(|start| *start <= offset as usize)).count()
                as u32;
            line
        };
        Ok(Box::new(Stream {
            symbols: tokens
                .iter()
                .zip(numbers)
                .map(|(token, number)| shared[number] << LEAD_BITS | u64::from(token.lead.0))
                .collect(),
            anchors: winnow::anchors(&tokens, &Tokens::words(&tokens, &text)),
            tables: tables.collect(),
            lines: tokens
                .iter()
                .map(|token| (line_at(token.start), line_at(token.end.saturating_sub(1))))
                .collect(),
            tokens,
            text,
        }))
    }
}
