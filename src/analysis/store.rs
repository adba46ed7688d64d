//! Facts by content: from the cache where it has them, else extracted and added to it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::error::{Error, IssueCode, Result};
use crate::base::limits;
use crate::cache::{Cache, Key, Record, Shelf};
use crate::config::Settings;
use crate::model::facts::symbols::Symbols;
use crate::model::facts::{self, Extracted, FactTable, FileFacts, Fingerprints, Tokens};
use crate::model::language::Dialect;
use crate::model::view::{FileId, View};
use crate::report::CacheUse;
use crate::syntax;

/// Told of parsing as it goes, from any thread.
pub trait Progress: Sync {
    fn begin(&self, _files: usize) {}
    fn advance(&self) {}
    fn end(&self) {}
}

pub struct Silent;

impl Progress for Silent {}

pub struct FactStore<'a> {
    cache: Cache,
    progress: &'a dyn Progress,
    fresh: Mutex<Vec<Record>>,
    hits: AtomicUsize,
    misses: AtomicUsize,
    bytes_parsed: AtomicUsize,
}

/// One content to read, and a place where it stands.
#[derive(Clone, Copy)]
struct Wanted<'v> {
    key: Key,
    view: &'v View,
    file: FileId,
    dialect: Dialect,
}

fn wanted(view: &View, file: FileId) -> Option<Wanted<'_>> {
    const RELEASE: u16 = xxhash_rust::const_xxh3::xxh3_64(env!("CARGO_PKG_VERSION").as_bytes()) as u16;
    let dialect = view.class(file).dialect?;
    let content = view.entry(file).filter(|entry| !entry.mode.is_opaque())?.content;
    let mut key = Key::default();
    key[..20].copy_from_slice(&content.0[..20]);
    key[20..].copy_from_slice(&[dialect as u8, facts::VERSION, RELEASE as u8, (RELEASE >> 8) as u8]);
    Some(Wanted { key, view, file, dialect })
}

fn decode(module: &Bytes, prints: Bytes) -> Option<Arc<Extracted>> {
    Some(Arc::new(Extracted { facts: FileFacts::decode(module)?, prints: Fingerprints::decode(prints)? }))
}

fn malformed(view: &View, file: FileId) -> Error {
    let message = format!("the facts of `{}` cannot be decoded", view.path(file));
    Error::new(IssueCode::EvidenceMalformed, message, "add the file to targets.exclude, and report this as a bug")
        .with_paths([view.path(file).clone()])
}

impl<'a> FactStore<'a> {
    pub fn new(cache: Cache, progress: &'a dyn Progress) -> Self {
        Self { cache, progress, fresh: Mutex::default(), hits: 0.into(), misses: 0.into(), bytes_parsed: 0.into() }
    }

    /// The gate's facts for each view. Content that several places share is read once.
    pub fn load(&self, views: &[&View], settings: &Settings) -> Result<Vec<FactTable>> {
        let mut files = Vec::new();
        for view in views {
            let readable =
                view.files().filter(|file| view.class(*file).dialect.is_some() && !settings.excludes(view.path(*file)));
            let readable: Vec<_> = readable.collect();
            check_count(readable.iter().filter(|file| view.class(**file).language().is_some()).count())?;
            files.push((*view, readable));
        }
        let cached =
            |key: &Key| decode(&self.cache.get(Shelf::Module, key)?, self.cache.get(Shelf::Fingerprints, key)?);
        let extracted = |wanted: Wanted<'_>| {
            let records = self.extract(wanted)?;
            decode(&records.module, records.prints).ok_or_else(|| malformed(wanted.view, wanted.file))
        };
        Ok(self.gather(&files, Shelf::Module, cached, extracted)?.into_iter().map(FactTable).collect())
    }

    /// The definitions and uses of the given files of each view.
    pub fn symbols(&self, files: &[(&View, Vec<FileId>)]) -> Result<Vec<Vec<Option<Arc<Symbols>>>>> {
        let cached = |key: &Key| Symbols::decode(&self.cache.get(Shelf::Symbols, key)?).map(Arc::new);
        self.gather(files, Shelf::Symbols, cached, |wanted| {
            let bytes = syntax::symbols(self.read(wanted)?.as_deref(), wanted.dialect);
            self.keep(wanted.key, [(Shelf::Symbols, &bytes)]);
            Symbols::decode(&bytes).map(Arc::new).ok_or_else(|| malformed(wanted.view, wanted.file))
        })
    }

    fn gather<T: Send + Sync>(
        &self,
        files: &[(&View, Vec<FileId>)],
        shelf: Shelf,
        cached: impl Fn(&Key) -> Option<Arc<T>> + Sync,
        extracted: impl Fn(Wanted<'_>) -> Result<Arc<T>> + Sync,
    ) -> Result<Vec<Vec<Option<Arc<T>>>>> {
        let (mut distinct, mut places, mut slots) = (Vec::new(), Vec::new(), FxHashMap::default());
        slots.reserve(files.first().map_or(0, |(_, files)| files.len()));
        for (table, (view, files)) in files.iter().enumerate() {
            for wanted in files.iter().filter_map(|file| wanted(view, *file)) {
                let slot = *slots.entry(wanted.key).or_insert(distinct.len());
                distinct.extend((slot == distinct.len()).then_some(wanted));
                places.push((table, wanted.file, slot));
            }
        }
        // Misses are known from the index alone, so that parsing one edited file overlaps decoding all the others.
        let (listed, unlisted): (Vec<_>, Vec<_>) =
            (0..distinct.len()).partition(|slot| self.cache.lists(shelf, &distinct[*slot].key));
        let parse =
            |slot: &usize| extracted(distinct[*slot]).inspect(|_| _ = self.misses.fetch_add(1, Ordering::Relaxed));
        let decode = |slot: &usize| cached(&distinct[*slot].key).map_or_else(|| parse(slot), Ok);
        let misses_before = self.misses.load(Ordering::Relaxed);
        self.progress.begin(unlisted.len());
        let (parsed, decoded): (Vec<_>, Vec<_>) = rayon::join(
            || unlisted.par_iter().with_max_len(8).map(parse).inspect(|_| self.progress.advance()).collect(),
            || listed.par_iter().with_min_len(64).map(decode).collect(),
        );
        self.progress.end();
        self.hits.fetch_add(distinct.len() + misses_before - self.misses.load(Ordering::Relaxed), Ordering::Relaxed);
        let mut found = vec![None; distinct.len()];
        for (slot, result) in unlisted.into_iter().chain(listed).zip(parsed.into_iter().chain(decoded)) {
            found[slot] = Some(result?);
        }

        let mut tables: Vec<_> = files.iter().map(|(view, _)| vec![None; view.id_count()]).collect();
        places.into_iter().for_each(|(table, file, slot)| tables[table][file.index()].clone_from(&found[slot]));
        Ok(tables)
    }

    fn read(&self, wanted: Wanted<'_>) -> Result<Option<Bytes>> {
        let bytes = wanted.view.bytes(wanted.file)?;
        self.bytes_parsed.fetch_add(bytes.as_ref().map_or(0, Bytes::len), Ordering::Relaxed);
        Ok(bytes)
    }

    fn extract(&self, wanted: Wanted<'_>) -> Result<syntax::Records> {
        let records = syntax::facts(self.read(wanted)?.as_deref(), wanted.dialect);
        self.keep(
            wanted.key,
            [
                (Shelf::Module, &records.module),
                (Shelf::Fingerprints, &records.prints),
                (Shelf::Tokens, &records.tokens),
            ],
        );
        Ok(records)
    }

    fn keep<const N: usize>(&self, key: Key, records: [(Shelf, &Bytes); N]) {
        let mut fresh = self.fresh.lock().unwrap_or_else(PoisonError::into_inner);
        fresh.extend(records.map(|(shelf, bytes)| Record { shelf, key, bytes: bytes.clone() }));
    }

    /// Makes what has been extracted so far available to `tokens`.
    pub fn token_source(&self) -> TokenSource<'_> {
        let fresh = self.fresh.lock().unwrap_or_else(PoisonError::into_inner);
        let tokens = fresh.iter().filter(|record| record.shelf == Shelf::Tokens);
        TokenSource { store: self, fresh: tokens.map(|record| (record.key, record.bytes.clone())).collect() }
    }

    /// Writes what this run extracted to the cache.
    pub fn save(&self, views: &[&View]) {
        let fresh = std::mem::take(&mut *self.fresh.lock().unwrap_or_else(PoisonError::into_inner));
        let keys = || {
            views
                .iter()
                .flat_map(|view| view.files().filter_map(|file| Some(wanted(view, file)?.key)))
                .collect::<FxHashSet<_>>()
        };
        self.cache.publish(fresh, keys);
    }

    pub fn cache_use(&self) -> CacheUse {
        CacheUse { hits: self.hits.load(Ordering::Relaxed), misses: self.misses.load(Ordering::Relaxed) }
    }

    pub fn bytes_parsed(&self) -> usize {
        self.bytes_parsed.load(Ordering::Relaxed)
    }
}

pub struct TokenSource<'a> {
    store: &'a FactStore<'a>,
    fresh: FxHashMap<Key, Bytes>,
}

impl TokenSource<'_> {
    /// A file's text and the spans of its tokens. It is parsed again only if the cache has lost them.
    pub fn tokens(&self, view: &View, file: FileId) -> Result<(String, Tokens)> {
        let (Some(wanted), Some(text)) = (wanted(view, file), view.text(file)?) else { return Ok(Default::default()) };
        let known = self.fresh.get(&wanted.key).cloned().or_else(|| self.store.cache.get(Shelf::Tokens, &wanted.key));
        let tokens = match known.and_then(|bytes| Tokens::decode(&bytes, &text)) {
            Some(tokens) => tokens,
            None => Tokens::decode(&self.store.extract(wanted)?.tokens, &text).ok_or_else(|| malformed(view, file))?,
        };
        Ok((text, tokens))
    }
}

fn check_count(sources: usize) -> Result<()> {
    if sources <= limits::SOURCE_FILES {
        return Ok(());
    }
    let message = format!("the view has {sources} source files, over the limit of {}", limits::SOURCE_FILES);
    let next_step = "add vendored or generated folders to targets.exclude in .opcore.json";
    Err(Error::new(IssueCode::ViewFileLimit, message, next_step).with_limit(limits::SOURCE_FILES))
}
