//! Finds the files whose names or strings hold a word: by reading them all, or after many such searches by an index.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::{FactTable, Name};
use crate::base::memo::Memo;
use crate::base::text::is_word_byte;
use crate::base::words::WordSearch;
use crate::model::language::Language;
use crate::model::view::FileId;

/// Making the index takes about as long as so many searches.
const SEARCHES_WORTH_AN_INDEX: usize = 48;

#[derive(Default)]
pub struct Mentions {
    known: Memo<(Language, Name), Vec<FileId>>,
    searches: AtomicUsize,
    /// A search for some of the same words need read only the files that one of these found.
    earlier: Mutex<Vec<Search>>,
    /// By the hash of each word.
    index: OnceLock<FxHashMap<u64, Vec<FileId>>>,
}

#[derive(Clone)]
struct Search {
    language: Language,
    words: BTreeSet<Name>,
    /// No other file has any of them.
    files: BTreeSet<FileId>,
}

impl Mentions {
    /// What still holds when some files have other text.
    pub fn amended(&self, changed: &[FileId]) -> Self {
        let mut earlier = self.earlier().clone();
        earlier
            .iter_mut()
            .for_each(|search| search.files.extend(changed));
        Self {
            earlier: earlier.into(),
            ..Self::default()
        }
    }

    fn earlier(&self) -> MutexGuard<'_, Vec<Search>> {
        self.earlier.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn candidates(&self, language: Language, words: &BTreeSet<Name>) -> Option<BTreeSet<FileId>> {
        let covers =
            |search: &&Search| search.language == language && words.is_subset(&search.words);
        self.earlier()
            .iter()
            .find(covers)
            .map(|search| search.files.clone())
    }
}

impl FactTable<'_> {
    pub fn mentioning(&self, language: Language, word: &str) -> Vec<FileId> {
        let (key, known) = ((language, word.into()), &self.mentions.known);
        known
            .get(&key)
            .unwrap_or_else(|| known.keep(key, self.mentioning_any(language, [word])))
    }

    pub fn mentioning_any(
        &self,
        language: Language,
        words: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Vec<FileId> {
        let words = BTreeSet::from_iter(words.into_iter().map(|word| Name::from(word.as_ref())));
        let is_of_language = |file: &FileId| self.view.class(*file).language() == Some(language);
        if words.is_empty() {
            return Vec::new();
        } else if let Some(files) = self.mentions.candidates(language, &words) {
            return self
                .mentioning_among(files.into_iter().filter(is_of_language).collect(), words);
        }
        let is_early =
            self.mentions.searches.fetch_add(1, Ordering::Relaxed) < SEARCHES_WORTH_AN_INDEX;
        if is_early || !words.iter().all(|word| word.bytes().all(is_word_byte)) {
            let found =
                self.mentioning_among(self.files().filter(is_of_language).collect(), &words);
            let files = found.iter().copied().collect();
            self.mentions.earlier().extend(is_early.then_some(Search {
                language,
                words,
                files,
            }));
            return found;
        }
        let index = self.mentions.index.get_or_init(|| self.index_of_words());
        let listed = words
            .iter()
            .filter_map(|word| index.get(&xxh3_64(word.as_bytes())));
        let mut files = Vec::from_iter(listed.flatten().copied().filter(is_of_language));
        files.sort_unstable();
        files.dedup();
        files
    }

    pub fn mentioning_among(
        &self,
        files: Vec<FileId>,
        words: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Vec<FileId> {
        if files.is_empty() {
            return files;
        }
        let words: Vec<_> = words.into_iter().collect();
        let words = WordSearch::new(words.iter().map(|word| word.as_ref()));
        let has_word = |file: &FileId| words.are_whole_in(&self.texts(*file));
        files
            .into_par_iter()
            .with_min_len(64)
            .filter(has_word)
            .collect()
    }

    /// Whether the names or strings of a file have one of some words, if only between underscores.
    pub fn has_part(&self, file: FileId, words: &WordSearch) -> bool {
        words.part_offsets(&self.texts(file)).next().is_some()
    }

    /// On one thread, since the others may be waiting for it.
    fn index_of_words(&self) -> FxHashMap<u64, Vec<FileId>> {
        let mut index = FxHashMap::<_, Vec<_>>::default();
        for file in self.files() {
            for word in self.texts(file).split(|byte| !is_word_byte(*byte)) {
                let files = index.entry(xxh3_64(word)).or_default();
                files.extend((files.last() != Some(&file)).then_some(file));
            }
        }
        index
    }
}
