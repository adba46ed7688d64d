//! Tells a new copy from an old one that was edited, by mapping tokens back through a diff.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput, Interner};
use rustc_hash::{FxHashMap, FxHashSet};

use super::corpus::{Corpus, Stream, word};
use super::nominate::Files;
use super::{Group, Span};
use crate::base::error::Result;
use crate::model::facts::winnow::MINIMUM_RUN;
use crate::model::view::FileId;
use crate::report::{DuplicateKind, Side};

/// For each token of a written file, the token of its earlier version that it is.
type Origins = Vec<Option<u32>>;

pub struct History<'c> {
    corpus: &'c Corpus<'c>,
    files: &'c Files,
    origins: FxHashMap<FileId, Origins>,
}

/// The pairs of equal items that a diff keeps, as (before, after).
fn kept<T: std::hash::Hash + Eq>(
    before: impl Iterator<Item = T>,
    after: impl Iterator<Item = T>,
) -> Vec<(usize, usize)> {
    let mut input = InternedInput {
        before: Vec::new(),
        after: Vec::new(),
        interner: Interner::new(0),
    };
    input.update_before(before);
    input.update_after(after);
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_no_heuristic(&input);
    let old = (0..input.before.len()).filter(|index| !diff.is_removed(*index as u32));
    old.zip((0..input.after.len()).filter(|index| !diff.is_added(*index as u32)))
        .collect()
}

/// A line diff, then a token diff inside each hunk, so that a rename does not make whole lines new.
fn origins(old: &Stream, new: &Stream) -> Origins {
    let words = |stream: &Stream| stream.symbols.iter().copied().map(word).collect::<Vec<_>>();
    let lines = |stream: &Stream| {
        let mut end = 0;
        let span = |line: &[(u32, u32)]| {
            end += line.len();
            end - line.len()..end
        };
        stream
            .lines
            .chunk_by(|one, next| one.0 == next.0)
            .map(span)
            .collect::<Vec<_>>()
    };
    let (old_words, new_words, old_lines, new_lines) =
        (words(old), words(new), lines(old), lines(new));
    let same_lines = kept(
        old_lines.iter().map(|line| &old_words[line.clone()]),
        new_lines.iter().map(|line| &new_words[line.clone()]),
    );
    let ends = (
        old_words.len()..old_words.len(),
        new_words.len()..new_words.len(),
    );
    let mut origins = vec![None; new_words.len()];
    let (mut old_from, mut new_from) = (0, 0);
    for (old_line, new_line) in same_lines
        .into_iter()
        .map(|(old, new)| (old_lines[old].clone(), new_lines[new].clone()))
        .chain([ends])
    {
        if old_from < old_line.start && new_from < new_line.start {
            let same_tokens = kept(
                old_words[old_from..old_line.start].iter(),
                new_words[new_from..new_line.start].iter(),
            );
            for (old, new) in same_tokens {
                origins[new_from + new] = Some((old_from + old) as u32);
            }
        }
        (old_from, new_from) = (old_line.end, new_line.end);
        for (old, new) in old_line.zip(new_line) {
            origins[new] = Some(old as u32);
        }
    }
    origins
}

impl<'c> History<'c> {
    pub fn new(corpus: &'c Corpus<'c>, files: &'c Files) -> Self {
        Self {
            corpus,
            files,
            origins: FxHashMap::default(),
        }
    }

    fn old_file(&self, file: FileId) -> Option<FileId> {
        self.corpus.change.old_file(file)
    }

    /// Loads a group's files, and diffs the written ones.
    pub fn prepare(&mut self, group: &Group) -> Result<()> {
        let written: Vec<_> = group
            .spans
            .iter()
            .map(|span| span.file)
            .filter(|file| self.files.is_written(*file))
            .collect();
        let earlier = written
            .iter()
            .filter_map(|file| Some((Side::Before, self.old_file(*file)?)));
        self.corpus.load(
            group
                .spans
                .iter()
                .map(|span| (Side::After, span.file))
                .chain(earlier),
        )?;
        for file in written {
            let (old, new) = (
                self.old_file(file)
                    .map(|old| self.corpus.stream(Side::Before, old)),
                self.corpus.stream(Side::After, file),
            );
            self.origins.entry(file).or_insert_with(|| {
                old.map_or_else(|| vec![None; new.symbols.len()], |old| origins(old, new))
            });
        }
        Ok(())
    }

    pub fn new_tokens(&self, span: &Span) -> usize {
        let origins = self
            .origins
            .get(&span.file)
            .and_then(|origins| origins.get(span.tokens.clone()));
        origins.map_or(0, |origins| {
            origins.iter().filter(|origin| origin.is_none()).count()
        })
    }

    /// How many tokens of a span stand on lines that the change wrote.
    pub fn tokens_on_touched_lines(&self, corpus: &Corpus<'_>, span: &Span) -> usize {
        let Some(origins) = self.origins.get(&span.file) else {
            return 0;
        };
        let lines = &corpus.stream(Side::After, span.file).lines;
        let touched: FxHashSet<_> = span
            .tokens
            .clone()
            .filter(|at| origins[*at].is_none())
            .map(|at| lines[at].0)
            .collect();
        span.tokens
            .clone()
            .filter(|at| touched.contains(&lines[*at].0))
            .count()
    }

    /// Whether the span was there before, in a version of its file that could not be read in full.
    pub fn was_hidden(&self, span: &Span) -> bool {
        let had_no_tokens = || {
            self.old_file(span.file)
                .is_some_and(|old| self.corpus.stream(Side::Before, old).tokens.is_empty())
        };
        self.corpus.change.was_damaged(span.file)
            && (self.new_tokens(span) < MINIMUM_RUN || had_no_tokens())
    }

    /// Where a span was before the change, if enough of it is old.
    fn earlier(&self, span: &Span) -> Option<(Side, FileId, Range<usize>)> {
        let Some(origins) = self.origins.get(&span.file) else {
            return Some((Side::After, span.file, span.tokens.clone()));
        };
        let own = origins.get(span.tokens.clone())?;
        if self.new_tokens(span) >= MINIMUM_RUN {
            return None;
        }
        let mut old = own.iter().flatten();
        let first = *old.next()?;
        Some((
            Side::Before,
            self.old_file(span.file)?,
            first as usize..*old.last().unwrap_or(&first) as usize + 1,
        ))
    }

    /// Whether the copies were alike before, if too short to count, and have had one edit that is less than half of them.
    pub fn were_twins(&self, group: &Group) -> bool {
        let earlier_words = |span: &Span| {
            let (side, file, tokens) = self
                .earlier(span)
                .filter(|_| self.new_tokens(span) * 2 < span.tokens.len())?;
            Some(Vec::from_iter(
                self.corpus.stream(side, file).symbols[tokens]
                    .iter()
                    .copied()
                    .map(word),
            ))
        };
        let all_edited = group.spans.iter().all(|span| self.new_tokens(span) > 0);
        all_edited
            && earlier_words(&group.spans[0]).is_some_and(|first| {
                group.spans[1..]
                    .iter()
                    .all(|span| earlier_words(span).as_ref() == Some(&first))
            })
    }

    /// Whether every copy maps onto a different occurrence of one group that the before view had.
    pub fn was_a_group(&self, group: &Group) -> bool {
        let Some(earlier) = group
            .spans
            .iter()
            .map(|span| self.earlier(span))
            .collect::<Option<Vec<_>>>()
        else {
            return false;
        };
        let prints = |(side, file, tokens): &(Side, FileId, Range<usize>)| {
            let prints = self.corpus.state(*side).facts.prints(*file)?;
            match group.kind {
                DuplicateKind::IdenticalFile => Some(prints.text().0),
                _ => {
                    let is_about_it = |body: &Range<u32>| {
                        body.contains(&(tokens.start.midpoint(tokens.end) as u32))
                            && body.len() < tokens.len() * 2
                    };
                    prints
                        .bodies()
                        .find(|body| is_about_it(&body.tokens))
                        .map(|body| body.fingerprint)
                }
            }
        };
        // A gram may stick out of a range by just under half, so that two ranges never claim the same one.
        let grams = |(side, file, tokens): &(Side, FileId, Range<usize>)| {
            let stream = self.corpus.stream(*side, *file);
            let starts = tokens.start.saturating_sub(MINIMUM_RUN / 2 - 1)
                ..tokens.end.saturating_sub(MINIMUM_RUN / 2);
            starts
                .filter_map(|start| stream.gram(start))
                .collect::<FxHashSet<_>>()
        };
        let have_one_print = prints(&earlier[0])
            .is_some_and(|first| earlier.iter().all(|other| prints(other) == Some(first)));
        have_one_print
            || earlier[1..]
                .iter()
                .try_fold(grams(&earlier[0]), |common, other| {
                    Some(&common & &grams(other)).filter(|it| !it.is_empty())
                })
                .is_some()
    }
}
