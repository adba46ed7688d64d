//! Facts by content: from the cache where it has them, else extracted and added to it.

use crate::base::respelling::Respelling;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};

use bytes::Bytes;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::slots::{Slots, Wanted, wanted};
use crate::base::error::{Error, IssueCode, Result};
use crate::cache::{Cache, Key, Record, Shelf};
use crate::config::Settings;
use crate::languages;
use crate::model::facts::{Extracted, FactTable, FileFacts, Fingerprints, SymbolSource, Tokens};
use crate::model::view::{FileId, View};
use crate::report::CacheUse;
use crate::semantic::index::Records;

/// So few changed files are parsed ahead of the rest, with no progress shown.
const EARLY_FILES: usize = 16;

/// Told of parsing as it goes, from any thread.
pub trait Progress: Sync {
    fn begin(&self, _files: usize) {}
    fn advance(&self) {}
    fn end(&self) {}
}

pub struct Silent;

impl Progress for Silent {}

#[derive(Default)]
pub struct FactStore {
    cache: Arc<Cache>,
    /// What this run has extracted.
    fresh: RwLock<FxHashMap<Key, Arc<Records>>>,
    /// The keys of those that are not in the cache yet.
    unsaved: Mutex<FxHashSet<Key>>,
    /// The first failure to read a file whose symbols the cache had lost. It ends the run.
    failure: OnceLock<Error>,
    hits: AtomicUsize,
    misses: AtomicUsize,
    bytes_parsed: AtomicUsize,
}

fn decode(module: Bytes, prints: Bytes) -> Option<Extracted> {
    let (facts, prints) = (FileFacts::decode(module)?, Fingerprints::decode(prints)?);
    Some(Extracted {
        facts,
        prints,
        symbols: OnceLock::new(),
        is_respelled: false,
    })
}

fn malformed(view: &View, file: FileId) -> Error {
    let message = format!("the facts of `{}` cannot be decoded", view.path(file));
    Error::new(
        IssueCode::EvidenceMalformed,
        message,
        "add the file to targets.exclude, and report this as a bug",
    )
    .with_paths([view.path(file).clone()])
}

impl FactStore {
    pub fn new(cache: Arc<Cache>) -> Arc<Self> {
        Arc::new(Self {
            cache,
            ..Self::default()
        })
    }

    /// The facts of each view. Content that several places share is read once.
    pub fn load<'v>(
        self: &Arc<Self>,
        views: &[&'v View],
        settings: &Settings,
        progress: &dyn Progress,
    ) -> Result<Vec<FactTable<'v>>> {
        // The few changed files come first, so that parsing them waits for no look at the others.
        let mut slots = Slots::new(settings);
        let changed = views[0].differences(views[views.len() - 1]);
        for file in changed.into_iter().take(EARLY_FILES) {
            slots.assign(views[0], file);
        }
        let early = slots.distinct.clone();
        let gather_others = || -> Result<_> {
            let slots_of_views = slots.assign_all(views)?;
            let found = self.gather(&slots.distinct[early.len()..], progress)?;
            Ok((slots_of_views, found))
        };
        let (found, others) = rayon::join(|| self.gather(&early, &Silent), gather_others);
        let mut found = found?;
        let (slots_of_views, others) = others?;
        found.extend(others);
        self.hits.store(
            found.len() - self.misses.load(Ordering::Relaxed),
            Ordering::Relaxed,
        );
        let table = |(view, slots): (&&'v View, Vec<Option<u32>>)| FactTable {
            mentions: Default::default(),
            view,
            extracted: slots
                .into_iter()
                .map(|slot| found[slot? as usize].clone())
                .collect(),
            symbol_source: self.clone(),
        };
        Ok(views.iter().zip(slots_of_views).map(table).collect())
    }

    /// The facts of a view that differs from a known one only in the text of some files.
    pub fn amend<'v>(
        self: &Arc<Self>,
        known: &FactTable<'_>,
        view: &'v View,
        respellings: &FxHashMap<FileId, Respelling<'_>>,
    ) -> Result<FactTable<'v>> {
        let mut changed = view.differences(known.view);
        changed.retain(|file| known.get(*file).is_some());
        let read = |wanted: Wanted<'_>| {
            let file = wanted.file;
            let edit = respellings
                .get(&file)
                .filter(|edit| known.only_uses(file, edit));
            if let Some(facts) = edit.and_then(|edit| known.respelled(file, edit)) {
                return Ok((file, facts));
            }
            let records = self
                .fresh_records(&wanted.key)
                .map_or_else(|| self.extract(wanted), Ok)?;
            let facts = decode(records.module.clone(), records.prints.clone());
            let facts = facts.ok_or_else(|| malformed(view, file))?;
            Ok((
                file,
                Extracted {
                    is_respelled: edit.is_some(),
                    ..facts
                },
            ))
        };
        let contents = changed
            .par_iter()
            .with_max_len(1)
            .filter_map(|file| wanted(view, *file));
        let mut extracted = known.extracted.clone();
        for (file, facts) in contents.map(read).collect::<Result<Vec<_>>>()? {
            extracted[file.index()] = Some(Arc::new(facts));
        }
        Ok(FactTable {
            view,
            extracted,
            symbol_source: self.clone(),
            mentions: known.mentions.amended(&changed),
        })
    }

    fn gather(
        &self,
        distinct: &[Wanted<'_>],
        progress: &dyn Progress,
    ) -> Result<Vec<Option<Arc<Extracted>>>> {
        // Misses are known from the index alone, so that parsing one edited file overlaps decoding all the others.
        let find = |wanted: &Wanted<'_>| self.cache.find(&wanted.key);
        let places: Vec<_> = distinct.par_iter().with_min_len(256).map(find).collect();
        let (listed, unlisted): (Vec<_>, Vec<_>) =
            (0..distinct.len()).partition(|slot| places[*slot].is_some());
        let parse = |slot: &usize| {
            let wanted = distinct[*slot];
            self.misses.fetch_add(1, Ordering::Relaxed);
            let records = self.extract(wanted)?;
            decode(records.module.clone(), records.prints.clone())
                .map(Arc::new)
                .ok_or_else(|| malformed(wanted.view, wanted.file))
        };
        let cached = |slot: usize| {
            let get = |shelf| self.cache.get_at(places[slot]?, shelf, &distinct[slot].key);
            decode(get(Shelf::Module)?, get(Shelf::Fingerprints)?).map(Arc::new)
        };
        let recall = |slot: &usize| cached(*slot).map_or_else(|| parse(slot), Ok);
        progress.begin(unlisted.len());
        let (parsed, recalled): (Vec<_>, Vec<_>) = rayon::join(
            || {
                unlisted
                    .par_iter()
                    .with_max_len(1)
                    .map(parse)
                    .inspect(|_| progress.advance())
                    .collect()
            },
            || listed.par_iter().with_min_len(64).map(recall).collect(),
        );
        progress.end();

        let mut found = vec![None; distinct.len()];
        for (slot, result) in unlisted
            .into_iter()
            .chain(listed)
            .zip(parsed.into_iter().chain(recalled))
        {
            found[slot] = Some(result?);
        }
        Ok(found)
    }

    fn extract(&self, wanted: Wanted<'_>) -> Result<Arc<Records>> {
        let bytes = wanted.view.bytes(wanted.file)?;
        self.bytes_parsed
            .fetch_add(bytes.as_ref().map_or(0, Bytes::len), Ordering::Relaxed);
        let records = Arc::new(languages::extract(bytes.as_deref(), wanted.dialect));
        self.fresh
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(wanted.key, records.clone());
        self.unsaved
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(wanted.key);
        Ok(records)
    }

    fn fresh_records(&self, key: &Key) -> Option<Arc<Records>> {
        let fresh = self.fresh.read().unwrap_or_else(PoisonError::into_inner);
        fresh.get(key).cloned()
    }

    /// One record of a file. The file is parsed again only if the cache has lost it.
    fn record(&self, wanted: Wanted<'_>, shelf: Shelf) -> Result<Bytes> {
        match self
            .fresh_records(&wanted.key)
            .map(|records| on_shelf(&records, shelf))
            .or_else(|| self.cache.get(shelf, &wanted.key))
        {
            Some(bytes) => Ok(bytes),
            None => Ok(on_shelf(&*self.extract(wanted)?, shelf)),
        }
    }

    /// Empty after a failure, which is kept for `check`.
    fn record_or_failure(&self, view: &View, file: FileId, shelf: Shelf) -> Bytes {
        let Some(wanted) = wanted(view, file) else {
            return Bytes::new();
        };
        self.record(wanted, shelf).unwrap_or_else(|error| {
            self.failure.get_or_init(|| error);
            Bytes::new()
        })
    }

    /// A file's text and the spans of its tokens.
    pub fn tokens(&self, view: &View, file: FileId) -> Result<(String, Tokens)> {
        let Some(text) = view.text(file)?.filter(|_| wanted(view, file).is_some()) else {
            return Ok(Default::default());
        };
        let tokens = self.tokens_of(view, file, &text)?;
        Ok((text, tokens))
    }

    /// The same for a caller that has read the text.
    pub fn tokens_of(&self, view: &View, file: FileId, text: &str) -> Result<Tokens> {
        let record = wanted(view, file)
            .map(|wanted| self.record(wanted, Shelf::Tokens))
            .transpose()?;
        record
            .and_then(|bytes| Tokens::decode(&bytes, text))
            .ok_or_else(|| malformed(view, file))
    }

    /// Writes what has been extracted since the last call to the cache.
    pub fn save(&self, views: &[&View]) {
        let mut unsaved =
            std::mem::take(&mut *self.unsaved.lock().unwrap_or_else(PoisonError::into_inner));
        let keys = || {
            views.iter().flat_map(|view| {
                view.files()
                    .filter_map(|file| Some(wanted(view, file)?.key))
            })
        };
        // In the order of paths, which is the order in which the next run reads them.
        let mut records = Vec::new();
        for key in keys() {
            if unsaved.is_empty() {
                break;
            }
            if unsaved.remove(&key)
                && let Some(own) = self.fresh_records(&key)
            {
                records.extend(Shelf::ALL.map(|shelf| Record {
                    shelf,
                    key,
                    bytes: on_shelf(&own, shelf),
                }));
            }
        }
        self.cache
            .publish(records, || keys().collect::<FxHashSet<_>>());
    }

    /// Fails if the run went on without some file's symbols.
    pub fn check(&self) -> Result<()> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    pub fn cache_use(&self) -> CacheUse {
        CacheUse {
            hits: self.hits.load(Ordering::Relaxed),
            misses: self.misses.load(Ordering::Relaxed),
        }
    }

    pub fn bytes_parsed(&self) -> usize {
        self.bytes_parsed.load(Ordering::Relaxed)
    }
}

impl SymbolSource for FactStore {
    fn symbols(&self, view: &View, file: FileId) -> Bytes {
        self.record_or_failure(view, file, Shelf::Symbols)
    }

    fn texts(&self, view: &View, file: FileId) -> Bytes {
        self.record_or_failure(view, file, Shelf::Texts)
    }
}

fn on_shelf(records: &Records, shelf: Shelf) -> Bytes {
    match shelf {
        Shelf::Module => records.module.clone(),
        Shelf::Fingerprints => records.prints.clone(),
        Shelf::Tokens => records.tokens.clone(),
        Shelf::Symbols => records.symbols.clone(),
        Shelf::Texts => records.texts.clone(),
    }
}
