//! A store of bytes by key that is safe to lose: every failure here costs time and nothing else.
//!
//! Writers never lock. Each publishes a new segment by rename, and merging segments can at worst repeat or
//! drop records.

mod note;
mod segment;

#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use bytes::Bytes;
use etcetera::BaseStrategy;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub use self::note::{Note, NoteKind};
use self::segment::Segment;
use crate::base::digest::Digest;

/// More segments than this are merged.
const SEGMENTS: usize = 8;
/// Room for records that the current views do not use, on top of half the room of those that they do.
const SPARE_BYTES: usize = 1 << 20;
const UNFINISHED_LIFE: Duration = Duration::from_secs(600);
const UNUSED_STORE_LIFE: Duration = Duration::from_secs(30 * 86_400);
const STORE_PREFIX: &str = "store-";

pub type Key = [u8; 24];

/// Records of one kind lie together, so that a run touches only the kinds that it uses.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shelf {
    Module,
    Fingerprints,
    Tokens,
    Symbols,
    /// The names and strings of the symbols, which are searched without the rest.
    Texts,
}

impl Shelf {
    pub const ALL: [Self; 5] = [
        Self::Module,
        Self::Fingerprints,
        Self::Tokens,
        Self::Symbols,
        Self::Texts,
    ];
}

#[derive(Clone)]
pub struct Record {
    pub shelf: Shelf,
    pub key: Key,
    pub bytes: Bytes,
}

#[derive(Clone, Copy)]
pub struct Slot {
    segment: usize,
    position: usize,
}

#[derive(Default)]
pub struct Cache {
    folder: Option<PathBuf>,
    /// Largest first: most lookups end there.
    segments: Vec<Segment>,
}

/// The folder that holds every store.
pub fn root() -> Option<PathBuf> {
    match std::env::var_os("OPCORE_CACHE_DIR").filter(|folder| !folder.is_empty()) {
        Some(folder) => std::path::absolute(folder).ok(),
        None => Some(
            etcetera::base_strategy::choose_native_strategy()
                .ok()?
                .cache_dir()
                .join("opcore"),
        ),
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}

/// Only folders that this module named, since the user may keep other things beside them.
fn stores(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_digest =
        |rest: &str| rest.len() == 32 && rest.bytes().all(|byte| byte.is_ascii_hexdigit());
    entries(root).filter(move |store| {
        store
            .file_name()
            .and_then(|name| name.to_str()?.strip_prefix(STORE_PREFIX))
            .is_some_and(is_digest)
    })
}

/// Removes every store, and says how many there were.
pub fn clean(root: &Path) -> io::Result<usize> {
    stores(root).try_fold(0, |count, store| {
        fs::remove_dir_all(store).map(|()| count + 1)
    })
}

fn is_older(location: &Path, life: Duration) -> bool {
    let modified = fs::metadata(location).and_then(|metadata| metadata.modified());
    modified.is_ok_and(|time| {
        SystemTime::now()
            .duration_since(time)
            .is_ok_and(|age| age > life)
    })
}

/// A write past such a limit does not fail: it kills the process. One that no segment could reach is no limit.
fn has_file_size_limit() -> bool {
    #[cfg(unix)]
    return rustix::process::getrlimit(rustix::process::Resource::Fsize)
        .current
        .is_some_and(|bytes| bytes < 1 << 32);
    #[cfg(not(unix))]
    false
}

fn has_extension(location: &Path, extension: &str) -> bool {
    location.extension().is_some_and(|found| found == extension)
}

fn store_of(root: &Path, home: &Path) -> PathBuf {
    root.join(format!(
        "{STORE_PREFIX}{}",
        Digest::of([home.as_os_str().as_encoded_bytes()]).short_hex()
    ))
}

/// Makes a store's folder if it is new, and then removes the stores that have long been unused.
fn prepare(store: &Path) -> io::Result<()> {
    if store.is_dir() {
        return Ok(());
    }
    for unused in store
        .parent()
        .into_iter()
        .flat_map(stores)
        .filter(|it| is_older(it, UNUSED_STORE_LIFE))
    {
        _ = fs::remove_dir_all(unused);
    }
    fs::create_dir_all(store)?;
    // CI systems want the cache inside the checkout, where it must stay out of the view.
    fs::write(store.join(".gitignore"), "*\n")
}

impl Cache {
    pub fn open(root: &Path, home: &Path) -> Self {
        let folder = store_of(root, home);
        let mut segments = Vec::new();
        // A segment that vanishes was merged into one that the first listing may have missed.
        for _ in 0..3 {
            let opened: Vec<_> = entries(&folder)
                .filter(|it| has_extension(it, "facts"))
                .map(|it| Segment::open(&it))
                .collect();
            let vanished = opened.iter().any(|it| {
                it.as_ref()
                    .is_err_and(|cause| cause.kind() == io::ErrorKind::NotFound)
            });
            segments = opened.into_iter().flatten().collect();
            if !vanished {
                break;
            }
        }
        segments.sort_by_key(|segment| Reverse(segment.size()));
        Self {
            folder: Some(folder),
            segments,
        }
    }

    /// Where a key is listed, whether or not its records are whole.
    pub fn find(&self, key: &Key) -> Option<Slot> {
        self.segments.iter().enumerate().find_map(|(segment, own)| {
            Some(Slot {
                segment,
                position: own.position(Shelf::Module, key)?,
            })
        })
    }

    /// Like `get`, but quicker: a key nearly always has the same place on every shelf.
    pub fn get_at(&self, place: Slot, shelf: Shelf, key: &Key) -> Option<Bytes> {
        let segment = &self.segments[place.segment];
        segment
            .get_at(shelf, place.position, key)
            .or_else(|| self.get(shelf, key))
    }

    pub fn get(&self, shelf: Shelf, key: &Key) -> Option<Bytes> {
        self.segments
            .iter()
            .find_map(|segment| segment.get(shelf, key))
    }

    /// Adds records. `in_use` gives the keys that must survive if the store has to shrink.
    pub fn publish(&self, records: Vec<Record>, in_use: impl FnOnce() -> FxHashSet<Key>) {
        if let Some(folder) = self.folder.as_ref()
            && !records.is_empty()
            && !has_file_size_limit()
        {
            _ = self.try_publish(folder, records, in_use);
        }
    }

    fn try_publish(
        &self,
        folder: &Path,
        mut records: Vec<Record>,
        in_use: impl FnOnce() -> FxHashSet<Key>,
    ) -> io::Result<()> {
        prepare(folder)?;
        let abandoned = entries(folder)
            .filter(|file| has_extension(file, "tmp") && is_older(file, UNFINISHED_LIFE));
        for file in abandoned {
            _ = fs::remove_file(file);
        }

        let merged = if self.segments.len() < SEGMENTS {
            &[]
        } else {
            self.merge_into(&mut records, &in_use())
        };
        let mut file = tempfile::Builder::new()
            .prefix("")
            .rand_bytes(16)
            .suffix(".tmp")
            .tempfile_in(folder)?;
        segment::write(records, &mut file)?;
        let published = file.path().with_extension("facts");
        file.persist(published)?;
        for segment in merged.iter() {
            _ = fs::remove_file(&segment.location);
        }
        Ok(())
    }

    /// Adds the records of the segments that are to be replaced, and returns those segments.
    fn merge_into(&self, records: &mut Vec<Record>, in_use: &FxHashSet<Key>) -> &[Segment] {
        let room_of = |key| {
            self.find(key)
                .map_or(0, |place| self.segments[place.segment].room_of(key))
        };
        let used: usize = in_use.par_iter().map(room_of).sum();
        let spare = used / 2 + SPARE_BYTES;
        if self.segments.iter().map(Segment::size).sum::<usize>() <= used + 2 * spare {
            // Merging only segments of like size keeps the cost of an edit independent of the repository's size.
            let mut first = self.segments.len() - SEGMENTS / 2;
            while first > 0
                && self.segments[first - 1].size()
                    <= 2 * self.segments[first..]
                        .iter()
                        .map(Segment::size)
                        .sum::<usize>()
            {
                first -= 1;
            }
            records.extend(self.segments[first..].iter().flat_map(Segment::records));
            return &self.segments[first..];
        }
        let mut newest_first: Vec<_> = self.segments.iter().collect();
        newest_first.sort_by_key(|segment| Reverse(segment.written));
        let mut taken = 0;
        for segment in newest_first {
            let mut by_file: Vec<_> = segment.records().collect();
            by_file.sort_by_key(|record| record.key);
            for file in by_file.chunk_by(|one, next| one.key == next.key) {
                let is_used = in_use.contains(&file[0].key);
                taken += if is_used {
                    0
                } else {
                    file.iter().map(segment::room).sum()
                };
                if is_used || taken <= spare {
                    records.extend_from_slice(file);
                }
            }
        }
        &self.segments
    }
}
