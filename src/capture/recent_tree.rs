//! Keeps a recent listing between runs. Commits share most of their folders, so the next listing reads few trees.
//!
//! A folder is taken from it only when its tree id is the wanted one, so it cannot be out of date.

use std::path::Path;

use bstr::BStr;
use gix::ObjectId;
use serde::{Deserialize, Serialize};

use super::repository::Repository;
use super::tree::{self, ListedTree};
use crate::base::error::Result;
use crate::base::stored;
use crate::cache::{Note, NoteKind};
use crate::model::view::{ContentId, Entry, Mode};

/// Reading fewer trees than this costs less than writing the listing again.
const TREES_WORTH_KEEPING: usize = 24;

/// Changes with the layout of `Stored`.
const NAME: &str = "recent tree 1";

#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    #[serde(borrow)]
    files: Vec<(&'a str, Mode, &'a BStr)>,
    #[serde(borrow)]
    folders: Vec<(&'a BStr, &'a BStr)>,
}

pub struct RecentTree {
    /// Empty when none is kept.
    pub known: ListedTree,
    note: Option<Note>,
}

impl RecentTree {
    pub fn read(repository: &Repository, cache_root: Option<&Path>) -> Self {
        // Under `git replace`, an id no longer says what a tree holds.
        let has_replacements = repository
            .git
            .objects
            .store_ref()
            .replacements()
            .next()
            .is_some();
        let note = cache_root
            .filter(|_| !has_replacements)
            .map(|root| Note::new(root, &repository.home(), NoteKind::Tree, NAME));
        let kept = note.as_ref().and_then(|note| decode(&note.read()?));
        Self {
            known: kept.unwrap_or_default(),
            note,
        }
    }

    /// Lists a commit or a tree, and keeps the listing if it is far from the recent one.
    pub fn list(&self, repository: &Repository, tip: ObjectId) -> Result<ListedTree> {
        let found = tree::list(repository, tip, &self.known)?;
        if found.trees_read >= TREES_WORTH_KEEPING
            && let Some(note) = &self.note
        {
            note.write(&encode(&found, tip.as_bytes().len()));
        }
        Ok(found)
    }
}

fn encode(known: &ListedTree, id_length: usize) -> Vec<u8> {
    let (mut files, mut folders) = (Vec::new(), Vec::new());
    for (path, entry) in &known.listing {
        files.push((&**path, entry.mode, entry.content.0[..id_length].into()));
    }
    for (path, id) in &known.folders {
        folders.push((path.as_slice().into(), id.as_bytes().into()));
    }
    stored::to_vec(&Stored { files, folders })
}

fn decode(bytes: &[u8]) -> Option<ListedTree> {
    let stored: Stored<'_> = postcard::from_bytes(bytes).ok()?;
    let mut known = ListedTree::default();
    known.listing.reserve(stored.files.len());
    for (path, mode, id) in stored.files {
        let content = ContentId::new(ObjectId::try_from(&**id).ok()?.as_bytes());
        known.listing.push((path.into(), Entry { content, mode }));
    }
    for (path, id) in stored.folders {
        known
            .folders
            .insert(path.to_vec(), ObjectId::try_from(&**id).ok()?);
    }
    Some(known)
}
