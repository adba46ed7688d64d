//! A small record that lives beside a repository's facts, and is as safe to lose.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{UNUSED_STORE_LIFE, entries, has_file_size_limit, is_older, prepare, store_of};
use crate::base::digest::Digest;

pub struct Note {
    store: PathBuf,
    location: PathBuf,
}

impl Note {
    pub fn new(root: &Path, home: &Path, name: &str) -> Self {
        let store = store_of(root, home);
        Self { location: store.join("notes").join(Digest::of([name]).short_hex()), store }
    }

    /// Empty when there is none.
    pub fn read(&self) -> Vec<u8> {
        std::fs::read(&self.location).unwrap_or_default()
    }

    pub fn write(&self, content: &[u8]) {
        if !has_file_size_limit() {
            _ = self.try_write(content);
        }
    }

    fn try_write(&self, content: &[u8]) -> io::Result<()> {
        let folder = self.store.join("notes");
        if !self.location.exists() {
            prepare(&self.store)?;
            std::fs::create_dir_all(&folder)?;
            for old in entries(&folder).filter(|note| is_older(note, UNUSED_STORE_LIFE)) {
                _ = std::fs::remove_file(old);
            }
        }
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(content)?;
        file.persist(&self.location)?;
        Ok(())
    }
}
