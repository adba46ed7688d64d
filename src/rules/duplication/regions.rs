//! Finds the runs of tokens that have more copies after the change than before.
//!
//! Only changed files can alter a count, so a gram's balance is known from them alone. The rest of the repository
//! is read only where an anchor points to a gram whose balance is positive.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::corpus::{Corpus, Run, Stream, word};
use super::nominate::{Files, Holders};
use super::{Group, Span};
use crate::base::error::{Error, IssueCode, Result};
use crate::base::limits;
use crate::model::facts::winnow::{MINIMUM_RUN, WINDOW};
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::report::{DuplicateKind, Side};

type Start = (FileId, u32);
pub type SharedAnchors = FxHashMap<(Language, u64), Holders>;

/// Where one gram starts.
#[derive(Default)]
struct Tally {
    written: Starts,
    replaced: Starts,
    untouched: Starts,
}

#[derive(Default)]
struct Starts {
    counted: Vec<Start>,
    last: Option<Start>,
}

impl Starts {
    /// A run that overlaps itself is one occurrence, and so are all the matching rows of one table.
    fn add(&mut self, stream: &Stream, (file, start): Start) {
        let table = |start: u32| stream.tables[start as usize + MINIMUM_RUN / 2];
        let last = self
            .last
            .replace((file, start))
            .filter(|(last_file, _)| *last_file == file);
        if !last.is_some_and(|(_, last)| {
            ((start - last) as usize) < MINIMUM_RUN || table(last) == table(start)
        }) {
            self.counted.push((file, start));
        }
    }
}

impl Tally {
    fn has_grown(&self) -> bool {
        self.written.counted.len() > self.replaced.counted.len()
    }
}

pub struct Grams<'c> {
    corpus: &'c Corpus<'c>,
    tallies: FxHashMap<Run<'c>, Tally>,
    comparisons_left: usize,
}

/// The grams around the chosen anchors of a stream, in order.
fn grams_around(
    stream: &Stream,
    is_chosen: impl Fn(u64) -> bool,
) -> impl Iterator<Item = (u32, Run<'_>)> {
    let mut next = 0;
    let starts = stream
        .anchors
        .iter()
        .filter(move |anchor| is_chosen(anchor.hash))
        .flat_map(move |anchor| {
            std::mem::replace(&mut next, anchor.token + 1)
                .max(anchor.token.saturating_sub(WINDOW as u32 - 1))..=anchor.token
        });
    starts.filter_map(|start| Some((start, stream.gram(start as usize)?)))
}

fn files_of<'s>(spans: impl Iterator<Item = &'s Span>) -> Vec<FileId> {
    let mut files: Vec<_> = spans.map(|span| span.file).collect();
    files.sort_unstable();
    files.dedup();
    files
}

impl<'c> Grams<'c> {
    /// `hash_mask` lets tests make anchors collide.
    pub fn count(
        corpus: &'c Corpus<'c>,
        files: &Files,
        shared: &SharedAnchors,
        hash_mask: u64,
    ) -> Result<Self> {
        let mut grams = Self {
            corpus,
            tallies: FxHashMap::default(),
            comparisons_left: limits::TOKEN_COMPARISONS,
        };
        grams.count_changed(files, shared, hash_mask)?;
        let wanted = grams.anchors_of_grown(hash_mask);
        let holders = wanted
            .iter()
            .filter_map(|key| shared.get(key))
            .flat_map(|it| &it.after);
        let untouched = files_of(holders.filter(|span| !files.is_written(span.file)));
        corpus.load(untouched.iter().map(|file| (Side::After, *file)))?;
        for file in untouched {
            let stream = corpus.stream(Side::After, file);
            let Some(language) = corpus.state(Side::After).language(file) else {
                continue;
            };
            for (start, gram) in grams_around(stream, |hash| {
                wanted.contains(&(language, hash & hash_mask))
            }) {
                if let Some(tally) = grams.tallies.get_mut(&gram) {
                    tally.untouched.add(stream, (file, start));
                }
            }
        }
        Ok(grams)
    }

    /// Tallies the grams of the written files, and then the same grams in the files that they replace.
    fn count_changed(
        &mut self,
        files: &Files,
        shared: &SharedAnchors,
        hash_mask: u64,
    ) -> Result<()> {
        let holders = shared.values().flat_map(|it| &it.after);
        let written = files_of(holders.filter(|span| files.is_written(span.file)));
        let replaced = files_of(shared.values().flat_map(|it| &it.replaced));
        let mut changed: Vec<_> = written
            .into_iter()
            .map(|file| (Side::After, file))
            .collect();
        changed.extend(replaced.into_iter().map(|file| (Side::Before, file)));
        self.corpus.load(changed.iter().copied())?;
        for (side, file) in changed {
            let stream = self.corpus.stream(side, file);
            let Some(language) = self.corpus.state(side).language(file) else {
                continue;
            };
            let is_shared = |hash: u64| shared.contains_key(&(language, hash & hash_mask));
            for (start, gram) in grams_around(stream, is_shared) {
                if side == Side::After {
                    let tally = self.tallies.entry(gram).or_default();
                    tally.written.add(stream, (file, start));
                } else if let Some(tally) = self.tallies.get_mut(&gram) {
                    tally.replaced.add(stream, (file, start));
                }
            }
        }
        Ok(())
    }

    /// Every copy of a gram has its smallest anchor, so these lead to all other copies of the grams that grew.
    fn anchors_of_grown(&self, hash_mask: u64) -> FxHashSet<(Language, u64)> {
        let mut wanted = FxHashSet::default();
        for tally in self.tallies.values().filter(|tally| tally.has_grown()) {
            let (file, start) = tally.written.counted[0];
            let anchors = &self.corpus.stream(Side::After, file).anchors;
            let first = anchors.partition_point(|anchor| anchor.token < start);
            let inside = anchors[first..]
                .iter()
                .take_while(|anchor| anchor.token < start + WINDOW as u32);
            let smallest = inside.map(|anchor| anchor.hash).min();
            let language = self.corpus.state(Side::After).language(file);
            wanted.extend(language.zip(smallest.map(|hash| hash & hash_mask)));
        }
        wanted
    }

    /// How many tokens of a written span lie in no gram that was already as common before. `None` if all do not.
    pub fn tokens_beyond_old_grams(&self, span: &Span) -> Option<usize> {
        let stream = self.corpus.stream(Side::After, span.file);
        let is_old = |start: &usize| {
            stream
                .gram(*start)
                .and_then(|gram| self.tallies.get(&gram))
                .is_some_and(|tally| !tally.has_grown())
        };
        let (mut covered, mut end) = (0, 0);
        for start in
            (span.tokens.start..(span.tokens.end + 1).saturating_sub(MINIMUM_RUN)).filter(is_old)
        {
            covered += MINIMUM_RUN - usize::saturating_sub(end, start);
            end = start + MINIMUM_RUN;
        }
        (covered > 0).then(|| span.tokens.len() - covered)
    }

    /// Each grown gram, extended as far as all its copies agree. Most copies first, then longest first.
    pub fn regions(&mut self) -> Result<Vec<Group>> {
        let grown = self.tallies.values().filter(|tally| {
            tally.has_grown() && tally.written.counted.len() + tally.untouched.counted.len() > 1
        });
        let copies = |tally: &Tally| tally.written.counted.len() + tally.untouched.counted.len();
        let mut seeds: Vec<_> = grown.collect();
        seeds.sort_unstable_by_key(|tally| (Reverse(copies(tally)), tally.written.counted[0]));
        let mut regions: Vec<Group> = Vec::new();
        let mut covered: Option<(usize, Span)> = None;
        for tally in seeds {
            let (file, start) = tally.written.counted[0];
            if covered.as_ref().is_some_and(|(count, span)| {
                *count == copies(tally)
                    && span.file == file
                    && start as usize + MINIMUM_RUN <= span.tokens.end
            }) {
                continue;
            }
            let mut starts = [&tally.written.counted[..], &tally.untouched.counted[..]].concat();
            starts.sort_unstable();
            let (left, length) = extent(self.corpus, &starts);
            self.comparisons_left = self
                .comparisons_left
                .checked_sub(length * starts.len())
                .ok_or_else(|| exhausted(self.corpus, &starts))?;
            let span = |(file, start): Start| {
                Some(Span {
                    file,
                    tokens: (start as usize)
                        .checked_sub(left)
                        .map(|first| first..first + length)?,
                })
            };
            let run = |side, start: Start| {
                span(start)
                    .and_then(|span| self.corpus.stream(side, span.file).symbols.get(span.tokens))
                    .map(Run)
            };
            let still_whole = tally
                .replaced
                .counted
                .iter()
                .filter(|old| run(Side::Before, **old) == run(Side::After, (file, start)))
                .count();
            covered = span((file, start)).map(|span| (copies(tally), span));
            let spans = starts.into_iter().filter_map(span).collect();
            regions.push(Group {
                kind: DuplicateKind::TokenRegion,
                spans,
                before_count: tally.untouched.counted.len() + still_whole,
            });
        }
        regions.sort_by_key(|region| Reverse((region.spans.len(), region.spans[0].tokens.len())));
        Ok(regions)
    }
}

/// How far left of its starts a gram extends, and the whole length, with no two copies overlapping.
fn extent(corpus: &Corpus<'_>, starts: &[Start]) -> (usize, usize) {
    let gaps = starts
        .windows(2)
        .filter(|pair| pair[0].0 == pair[1].0)
        .map(|pair| (pair[1].1 - pair[0].1) as usize);
    let room = gaps.min().unwrap_or(usize::MAX);
    let copies: Vec<_> = starts
        .iter()
        .map(|(file, start)| (corpus.stream(Side::After, *file), *start as usize))
        .collect();
    let (mut left, mut length) = (0, MINIMUM_RUN);
    let next = |stream: &Stream, end: usize| {
        stream
            .tokens
            .get(end)
            .filter(|token| !token.starts_run)
            .map(|_| stream.symbols[end])
    };
    while length < room
        && all_agree(
            copies
                .iter()
                .map(|(stream, start)| next(stream, start + length)),
        )
    {
        length += 1;
    }
    // Taking in one more token makes the layout before the present first one count.
    let earlier = |stream: &Stream, first: usize| {
        (first > 0 && !stream.tokens[first].starts_run)
            .then(|| (word(stream.symbols[first - 1]), stream.symbols[first]))
    };
    while length + left < room
        && all_agree(
            copies
                .iter()
                .map(|(stream, start)| earlier(stream, start - left)),
        )
    {
        left += 1;
    }
    (left, length + left)
}

fn all_agree<T: PartialEq>(mut tokens: impl Iterator<Item = Option<T>>) -> bool {
    tokens
        .next()
        .flatten()
        .is_some_and(|first| tokens.all(|other| other.as_ref() == Some(&first)))
}

fn exhausted(corpus: &Corpus<'_>, starts: &[Start]) -> Error {
    let mut paths: Vec<_> = starts
        .iter()
        .take(limits::EVIDENCE_ITEMS)
        .map(|(file, _)| corpus.change.after.path(*file).clone())
        .collect();
    paths.dedup();
    let message = format!(
        "duplicate search stopped at {} token comparisons; the paths are a sample",
        limits::TOKEN_COMPARISONS
    );
    Error::new(
        IssueCode::ComparisonLimit,
        message,
        "add generated or vendored code to targets.exclude, or split the change",
    )
    .with_paths(paths)
    .with_limit(limits::TOKEN_COMPARISONS)
}
