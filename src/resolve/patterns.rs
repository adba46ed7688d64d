//! The files that computed names can match. Many imports share a pattern, so each set is kept once.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::model::view::FileId;

/// With more pairs than this, a set is walked as a whole, and the file graph holds only some of its edges.
const MOST_PAIRS: usize = 10_000;

/// A hash of the pattern, in halves so that a reference stays small.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct PatternKey([u32; 2]);

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct MatchSet {
    pub targets: Vec<FileId>,
    /// Each file with such an import, and the import's index, sorted.
    pub importers: Vec<(FileId, Option<u32>)>,
}

impl MatchSet {
    pub fn is_wide(&self) -> bool {
        self.importers.len() > 1
            && self.importers.len() * self.targets.len() > MOST_PAIRS
            && !self.targets.is_empty()
    }

    /// The targets to which a file has edges. Of a wide set, the first importer has all, and the others have one.
    pub fn edges_of(&self, importer: FileId) -> &[FileId] {
        if self.is_wide() && self.importers[0].0 != importer {
            &self.targets[..1]
        } else {
            &self.targets
        }
    }
}

#[derive(Default)]
pub struct Patterns(Mutex<FxHashMap<PatternKey, MatchSet>>);

impl Patterns {
    pub fn intern(&self, pattern: &str, find: impl FnOnce() -> Vec<FileId>) -> PatternKey {
        let hash = xxhash_rust::xxh3::xxh3_64(pattern.as_bytes());
        let key = PatternKey([hash as u32, (hash >> 32) as u32]);
        let mut sets = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        sets.entry(key).or_insert_with(|| MatchSet {
            targets: find(),
            importers: Vec::new(),
        });
        key
    }

    pub fn take(&self) -> FxHashMap<PatternKey, MatchSet> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
