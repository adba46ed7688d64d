//! One immutable cache file.
//!
//! ```text
//! magic | for each shelf: record count
//! for each shelf, sorted by key: key, offset, length, checksum
//! for each shelf: the records' bytes
//! ```
//!
//! A checksum covers the key, the shelf and the bytes, so damage anywhere can only cause a miss.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use bytes::Bytes;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{Key, Record, Shelf};
use crate::base::mapped;

const MAGIC: &[u8; 8] = b"opcore\0\x02";
const HEADER: usize = MAGIC.len() + Shelf::ALL.len() * 4;
const KEY: usize = size_of::<Key>();
const SLOT: usize = KEY + 8 + 4 + 8;

pub struct Segment {
    pub location: PathBuf,
    pub written: SystemTime,
    bytes: Bytes,
    slots: [std::ops::Range<usize>; Shelf::ALL.len()],
}

fn checksum(shelf: Shelf, key: &[u8], bytes: &[u8]) -> u64 {
    xxh3_64_with_seed(bytes, xxh3_64(key).wrapping_add(shelf as u64))
}

fn number(bytes: &[u8]) -> u64 {
    let mut padded = [0; 8];
    padded[..bytes.len()].copy_from_slice(bytes);
    u64::from_le_bytes(padded)
}

fn lead(key: &[u8]) -> u64 {
    key.first_chunk()
        .map_or(0, |lead| u64::from_be_bytes(*lead))
}

/// Keys are hashes, so one lies close to where its value says it should. In a large index each probe waits for
/// memory, and correcting that guess takes far fewer than bisecting does.
fn first_at_or_after(slots: &[[u8; SLOT]], wanted: u64) -> usize {
    let Some(last) = slots.len().checked_sub(1) else {
        return 0;
    };
    let place = |lead: u64| ((u128::from(lead) * slots.len() as u128) >> 64) as usize;
    let corrected = |guess: usize| {
        (guess + place(wanted))
            .saturating_sub(place(lead(&slots[guess])))
            .min(last)
    };
    let guess = (0..3).fold(place(wanted), |guess, _| corrected(guess));
    let is_before = |slot: &[u8; SLOT]| lead(slot) < wanted;
    let mut spread = 2;
    loop {
        let (start, end) = (
            guess.saturating_sub(spread),
            (guess + spread).min(slots.len()),
        );
        if (start == 0 || is_before(&slots[start - 1]))
            && slots.get(end).is_none_or(|slot| !is_before(slot))
        {
            return start + slots[start..end].partition_point(is_before);
        }
        spread *= 4;
    }
}

impl Segment {
    /// A file that is not a segment opens as an empty one, which the next compaction removes.
    pub fn open(location: &Path) -> io::Result<Self> {
        let file = File::open(location)?;
        let written = file.metadata()?.modified()?;
        Ok(Self::new(location.into(), written, mapped::read(&file)?))
    }

    pub fn new(location: PathBuf, written: SystemTime, bytes: Bytes) -> Self {
        let mut end = HEADER;
        let slots = std::array::from_fn(|shelf| {
            let count = bytes
                .get(MAGIC.len() + shelf * 4..)
                .and_then(|rest| rest.get(..4))
                .map_or(0, number);
            let start = end;
            end = end.saturating_add((count as usize).saturating_mul(SLOT));
            if bytes.starts_with(MAGIC) && end <= bytes.len() {
                start..end
            } else {
                0..0
            }
        });
        Self {
            location,
            written,
            bytes,
            slots,
        }
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    fn slots(&self, shelf: Shelf) -> &[[u8; SLOT]] {
        self.bytes[self.slots[shelf as usize].clone()].as_chunks().0
    }

    /// A key's place among the sorted keys of a shelf.
    pub fn position(&self, shelf: Shelf, key: &Key) -> Option<usize> {
        let (slots, wanted) = (self.slots(shelf), lead(key));
        let first = first_at_or_after(slots, wanted);
        let mut candidates = slots[first..]
            .iter()
            .take_while(|slot| lead(*slot) == wanted);
        Some(first + candidates.position(|slot| slot[..KEY] == *key)?)
    }

    fn slot(&self, shelf: Shelf, key: &Key) -> Option<&[u8; SLOT]> {
        Some(&self.slots(shelf)[self.position(shelf, key)?])
    }

    /// `None` unless the record at a position is whole and has the key.
    pub fn get_at(&self, shelf: Shelf, position: usize, key: &Key) -> Option<Bytes> {
        let slot = self.slots(shelf).get(position)?;
        if slot[..KEY] == *key {
            self.record(shelf, slot)
        } else {
            None
        }
    }

    fn record(&self, shelf: Shelf, slot: &[u8; SLOT]) -> Option<Bytes> {
        let start = usize::try_from(number(&slot[KEY..KEY + 8])).ok()?;
        let range = start..start.checked_add(number(&slot[KEY + 8..KEY + 12]) as usize)?;
        let is_whole = checksum(shelf, &slot[..KEY], self.bytes.get(range.clone())?)
            == number(&slot[KEY + 12..]);
        is_whole.then(|| self.bytes.slice(range))
    }

    pub fn get(&self, shelf: Shelf, key: &Key) -> Option<Bytes> {
        self.record(shelf, self.slot(shelf, key)?)
    }

    /// The room that a key takes on all shelves.
    pub fn room_of(&self, key: &Key) -> usize {
        let slots = Shelf::ALL
            .into_iter()
            .filter_map(|shelf| self.slot(shelf, key));
        slots
            .map(|slot| SLOT + number(&slot[KEY + 8..KEY + 12]) as usize)
            .sum()
    }

    /// Every undamaged record.
    pub fn records(&self) -> impl Iterator<Item = Record> {
        Shelf::ALL.into_iter().flat_map(move |shelf| {
            let record = move |slot: &[u8; SLOT]| {
                Some(Record {
                    shelf,
                    key: slot[..KEY].try_into().ok()?,
                    bytes: self.record(shelf, slot)?,
                })
            };
            self.slots(shelf).iter().filter_map(record)
        })
    }
}

pub fn room(record: &Record) -> usize {
    SLOT + record.bytes.len()
}

/// The bytes keep the order in which they came, which is near the order of paths in which a run reads them.
pub fn write(mut records: Vec<Record>, output: impl Write) -> io::Result<()> {
    let mut seen = FxHashSet::default();
    records.retain(|record| seen.insert((record.shelf as u8, record.key)));
    records.sort_by_key(|record| record.shelf);
    let offsets = records
        .iter()
        .scan(HEADER + records.len() * SLOT, |next, record| {
            Some(std::mem::replace(next, *next + record.bytes.len()))
        });
    let mut slots: Vec<_> = records.iter().zip(offsets).collect();
    slots.sort_unstable_by_key(|(record, _)| (record.shelf, record.key));

    let mut output = io::BufWriter::with_capacity(1 << 16, output);
    output.write_all(MAGIC)?;
    for shelf in Shelf::ALL {
        output.write_all(
            &(records
                .iter()
                .filter(|record| record.shelf == shelf)
                .count() as u32)
                .to_le_bytes(),
        )?;
    }
    for (record, offset) in slots {
        output.write_all(&record.key)?;
        output.write_all(&(offset as u64).to_le_bytes())?;
        output.write_all(&(record.bytes.len() as u32).to_le_bytes())?;
        output.write_all(&checksum(record.shelf, &record.key, &record.bytes).to_le_bytes())?;
    }
    records
        .iter()
        .try_for_each(|record| output.write_all(&record.bytes))?;
    output.flush()
}
