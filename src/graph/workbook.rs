//! Keeps what was worked out for each file of a view, so that the next query redoes only the files that were edited.
//!
//! Invariant: what is kept for a file rests on its own content, and on nothing of the others but their outlines.

use std::path::PathBuf;
use std::sync::{Mutex, OnceLock, PoisonError};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use strum::EnumCount;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::base::digest::Digest;
use crate::base::stored;
use crate::cache::{Note, NoteKind};
use crate::model::facts::FactTable;
use crate::model::view::FileId;
use crate::resolve::{PROGRAM_VERSION, Resolution};

/// Redoing so few files in each run costs less than writing all of them again.
const REDONE_AT_MOST: usize = 24;

#[derive(Clone, Copy, EnumCount)]
pub enum Topic {
    Members,
    Calls,
    Strings,
    Templates,
    Words,
    Runs,
}

/// The cache's root, and the repository that it is used for.
#[derive(Clone)]
pub struct Home {
    pub cache_root: PathBuf,
    pub repository: PathBuf,
}

/// With no home it keeps nothing.
#[derive(Default)]
pub struct Workbook {
    home: Option<(Home, String)>,
    kept: [OnceLock<Vec<u8>>; Topic::COUNT],
    unwritten: Mutex<Vec<(Note, Vec<u8>)>>,
}

/// One encoded result, under a digest of what it alone rests on.
type Entry<'a> = (u64, &'a [u8]);

impl Workbook {
    pub fn of(home: &Home, facts: &FactTable<'_>, resolution: &Resolution) -> Option<Self> {
        let view = facts.view;
        let mut key = Digest::of([
            &PROGRAM_VERSION.to_le_bytes()[..],
            &resolution.encode(view)?,
        ]);
        for file in view.ids() {
            key.add(view.path(file).as_bytes());
            match (facts.module(file), view.content(file)) {
                (_, Some(content)) if view.class(file).is_manifest => key.add(content.0),
                (Some(module), _) => key.add(module.outline.to_le_bytes()),
                (None, content) => key.add([u8::from(content.is_some())]),
            }
        }
        Some(Self {
            home: Some((home.clone(), key.hex())),
            ..Self::default()
        })
    }

    /// What follows from the outlines alone.
    pub fn whole<'b, Work>(&'b self, topic: Topic, work: impl Fn() -> Work + Sync) -> Work
    where
        Work: Serialize + Deserialize<'b> + Send + Sync,
    {
        self.entries(topic, &[0], |_| work())
            .pop()
            .expect("each tag has its result")
    }

    /// The work on each of some files. Each comes with a digest of whatever else its work is given.
    pub fn by_file<'b, Work>(
        &'b self,
        topic: Topic,
        facts: &FactTable<'_>,
        files: &[(FileId, u64)],
        work: impl Fn(usize) -> Work + Sync,
    ) -> Vec<Work>
    where
        Work: Serialize + Deserialize<'b> + Send + Sync,
    {
        let tag = |(file, given): &(FileId, u64)| {
            let content = facts.view.content(*file).map(|content| content.0);
            xxh3_64_with_seed(
                &content.unwrap_or_default(),
                given.wrapping_add(file.0.into()),
            )
        };
        self.entries(topic, &Vec::from_iter(files.iter().map(tag)), work)
    }

    fn entries<'b, Work>(
        &'b self,
        topic: Topic,
        tags: &[u64],
        work: impl Fn(usize) -> Work + Sync,
    ) -> Vec<Work>
    where
        Work: Serialize + Deserialize<'b> + Send + Sync,
    {
        let note = self.home.as_ref().map(|(home, key)| {
            Note::new(
                &home.cache_root,
                &home.repository,
                NoteKind::Work,
                &format!("{key} {}", topic as u8),
            )
        });
        let bytes = self.kept[topic as usize]
            .get_or_init(|| note.as_ref().and_then(Note::read).unwrap_or_default());
        let kept: Vec<Entry<'b>> = postcard::from_bytes(bytes).unwrap_or_default();
        let known = |index: usize| {
            kept.get(index)
                .filter(|(tag, _)| *tag == tags[index])
                .map(|(_, bytes)| *bytes)
        };
        let recall = |index: usize| {
            known(index)
                .and_then(|bytes| postcard::from_bytes(bytes).ok())
                .unwrap_or_else(|| work(index))
        };
        let all: Vec<Work> = (0..tags.len())
            .into_par_iter()
            .with_min_len(16)
            .map(recall)
            .collect();

        let redone = (0..tags.len())
            .filter(|index| known(*index).is_none())
            .count();
        if let Some(note) = note.filter(|_| kept.is_empty() || redone > REDONE_AT_MOST) {
            let encoded: Vec<_> = all
                .par_iter()
                .with_min_len(64)
                .map(stored::to_vec)
                .collect();
            let entries = Vec::from_iter(tags.iter().zip(&encoded));
            self.unwritten
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .push((note, stored::to_vec(&entries)));
        }
        all
    }

    pub fn save(&self) {
        for (note, bytes) in self
            .unwritten
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .drain(..)
        {
            note.write(&bytes);
        }
    }
}
