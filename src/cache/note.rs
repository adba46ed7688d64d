//! A record by name that lives beside a repository's facts, and is as safe to lose.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{UNUSED_STORE_LIFE, entries, has_file_size_limit, is_older, prepare, store_of};
use crate::base::digest::Digest;

#[derive(Clone, Copy)]
pub enum NoteKind {
    /// What a coding agent has been told. Each session has a store to itself.
    Session,
    /// The resolution of one view.
    Resolution,
    /// The listing of a commit.
    Tree,
    /// What a query worked out for each file of a view.
    Work,
}

impl NoteKind {
    /// Its folder in a store, and how many notes that keeps.
    fn folder(self) -> (&'static str, usize) {
        match self {
            Self::Session => ("sessions", 1),
            Self::Resolution => ("resolutions", 8),
            Self::Tree => ("trees", 1),
            Self::Work => ("work", 12),
        }
    }
}

pub struct Note {
    kind: NoteKind,
    store: PathBuf,
    name: String,
}

impl Note {
    pub fn new(root: &Path, home: &Path, kind: NoteKind, name: &str) -> Self {
        Self {
            kind,
            store: store_of(root, home),
            name: Digest::of([name]).short_hex(),
        }
    }

    pub fn of_session(root: &Path, id: &str) -> Self {
        Self::new(root, Path::new(id), NoteKind::Session, id)
    }

    /// Holds off the note's other writers until the result is dropped.
    pub fn lock(&self) -> Option<std::fs::File> {
        prepare(&self.store).ok()?;
        crate::base::files::lock(&self.store).ok()
    }

    fn location(&self) -> PathBuf {
        self.store.join(self.kind.folder().0).join(&self.name)
    }

    fn checksum(&self, content: &[u8]) -> [u8; 8] {
        xxh3_64_with_seed(content, xxh3_64(self.name.as_bytes())).to_le_bytes()
    }

    /// `None` when there is none, or it is damaged.
    pub fn read(&self) -> Option<Vec<u8>> {
        let mut bytes = std::fs::read(self.location()).ok()?;
        let checksum = bytes.split_off(bytes.len().checked_sub(8)?);
        (checksum == self.checksum(&bytes)).then_some(bytes)
    }

    pub fn write(&self, content: &[u8]) {
        if !has_file_size_limit() {
            _ = self.try_write(content);
        }
    }

    fn try_write(&self, content: &[u8]) -> io::Result<()> {
        let (folder, most) = (self.store.join(self.kind.folder().0), self.kind.folder().1);
        if !self.location().exists() {
            prepare(&self.store)?;
            std::fs::create_dir_all(&folder)?;
            make_room(&folder, most);
        }
        // A new file in the store's own folder marks the store as in use.
        let mut file = tempfile::NamedTempFile::with_suffix_in(".tmp", &self.store)?;
        file.write_all(content)?;
        file.write_all(&self.checksum(content))?;
        file.persist(self.location())?;
        Ok(())
    }
}

/// Removes the oldest notes, and those that have long been unused.
fn make_room(folder: &Path, most: usize) {
    let mut notes: Vec<_> = entries(folder).collect();
    notes.sort_by_cached_key(|note| {
        std::cmp::Reverse(note.metadata().and_then(|it| it.modified()).ok())
    });
    for (newer, note) in notes.iter().enumerate() {
        if newer + 1 >= most || is_older(note, UNUSED_STORE_LIFE) {
            _ = std::fs::remove_file(note);
        }
    }
}
