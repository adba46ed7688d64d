//! Streams every file's prints past those of the changed files. Hashes only nominate; no source is read here.

use std::hash::{BuildHasher, Hash};

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Span;
use crate::analysis::State;
use crate::change::Change;
use crate::model::facts::Fingerprints;
use crate::model::language::{Language, installed_folder, is_auxiliary};
use crate::model::view::FileId;

/// The files that take part in the search.
pub struct Files {
    /// In the after view, with content that the change wrote.
    pub written: Vec<FileId>,
    /// In the before view, with content that the change replaced or deleted.
    pub replaced: Vec<FileId>,
}

fn takes_part(change: &Change<'_>, file: FileId) -> bool {
    let place = change.after.path(file);
    let is_left_out = !change.settings.values.sense.duplicates_in_tests && is_auxiliary(place);
    !is_left_out && !change.is_generated(file) && installed_folder(place).is_none()
}

impl Files {
    pub fn of(change: &Change<'_>) -> Self {
        let (before, after) = (change.before, change.after);
        let candidates: Vec<_> = change
            .sources()
            .filter(|file| takes_part(change, *file))
            .collect();
        let is_written =
            |file: &FileId| after.language(*file).is_some() && change.is_written(*file);
        let is_replaced = |file: &FileId| {
            before.language(*file).is_some()
                && change
                    .new_file(*file)
                    .is_none_or(|new| change.is_written(new))
        };
        Self {
            written: candidates.iter().copied().filter(is_written).collect(),
            replaced: candidates.into_iter().filter(is_replaced).collect(),
        }
    }

    pub fn is_written(&self, file: FileId) -> bool {
        self.written.binary_search(&file).is_ok()
    }
}

/// Where one print of a written file stands.
#[derive(Default)]
pub struct Holders {
    /// In the whole after view, in order.
    pub after: Vec<Span>,
    /// In the replaced files.
    pub replaced: Vec<Span>,
}

/// Turns away most keys that are not in a set, in a fraction of the time that a table takes.
struct Sieve(Vec<u64>);

impl Sieve {
    const WORDS: usize = 1 << 12;

    fn of(keys: impl Iterator<Item = impl Hash>) -> Self {
        let mut words = vec![0; Self::WORDS];
        for (word, bits) in keys.map(Self::place) {
            words[word] |= bits;
        }
        Self(words)
    }

    /// Each key sets two bits of one word.
    fn place(key: impl Hash) -> (usize, u64) {
        let hash = FxBuildHasher.hash_one(key);
        let bits = 1 << (hash % 64) | 1 << ((hash >> 6) % 64);
        ((hash >> 12) as usize % Self::WORDS, bits)
    }

    fn may_hold(&self, key: impl Hash) -> bool {
        let (word, bits) = Self::place(key);
        self.0[word] & bits == bits
    }
}

/// The prints of written files that the after view has more than once.
pub fn repeated<'a, K, I>(
    change: &Change<'a>,
    files: &Files,
    prints_of: impl Fn(&'a Fingerprints) -> I + Sync,
) -> FxHashMap<(Language, K), Holders>
where
    K: Hash + Eq + Copy + Send + Sync,
    I: IntoIterator<Item = (K, std::ops::Range<usize>)>,
{
    let listed = |state: &'a State<'a>, file: FileId| {
        let of_file = state
            .language(file)
            .zip(state.facts.prints(file))
            .map(|(language, prints)| (language, prints_of(prints)));
        of_file.into_iter().flat_map(move |(language, prints)| {
            prints
                .into_iter()
                .map(move |(key, tokens)| ((language, key), Span { file, tokens }))
        })
    };
    let mut counts: FxHashMap<(Language, K), u32> = FxHashMap::default();
    counts.extend(
        files
            .written
            .iter()
            .flat_map(|file| listed(change.after, *file))
            .map(|(key, _)| (key, 0)),
    );
    if counts.is_empty() {
        return FxHashMap::default();
    }
    let sieve = Sieve::of(counts.keys().map(|(_, key)| key));
    let sources: Vec<_> = change.after.sources().collect();
    let hits_in = |file: &FileId| {
        let (mut hits, file) = (Vec::new(), *file);
        let Some((language, prints)) = change
            .after
            .language(file)
            .zip(change.after.facts.prints(file))
        else {
            return hits;
        };
        for (key, tokens) in prints_of(prints) {
            if sieve.may_hold(key) && counts.contains_key(&(language, key)) {
                hits.push(((language, key), Span { file, tokens }));
            }
        }
        if !hits.is_empty() && !takes_part(change, file) {
            hits.clear();
        }
        hits
    };
    let hits: Vec<_> = sources
        .par_iter()
        .with_min_len(256)
        .flat_map_iter(hits_in)
        .collect();

    for (key, _) in hits.iter() {
        *counts.entry(*key).or_default() += 1;
    }
    let mut groups: FxHashMap<_, Holders> = FxHashMap::default();
    for (key, span) in hits.into_iter().filter(|(key, _)| counts[key] > 1) {
        groups.entry(key).or_default().after.push(span);
    }
    for (key, span) in files
        .replaced
        .iter()
        .flat_map(|file| listed(change.before, *file))
    {
        if let Some(group) = groups.get_mut(&key) {
            group.replaced.push(span);
        }
    }
    groups
}
