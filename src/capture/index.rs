//! Reads the Git index.

use std::path::PathBuf;

use gix::index::entry::{Flags, Mode as IndexMode};

use super::disk::{Stamp, Witnesses};
use super::repository::Repository;
use super::tree::{self, ListedTree};
use crate::base::error::{Error, IssueCode, Result};
use crate::base::path::RepoPath;
use crate::base::text::listed;
use crate::model::view::{ContentId, Entry, Listing, Mode};

pub struct Index {
    pub file: gix::index::File,
    /// The path of each of `file`'s entries.
    pub paths: Vec<RepoPath>,
    /// What a commit would hold.
    pub staged: ListedTree,
    /// The files of the folders that a sparse index keeps folded.
    pub folded: Listing,
    /// An entry stamped at this time or later may have changed without its stamp showing it.
    pub written: (u32, u32),
    pub unmerged: Vec<RepoPath>,
}

impl Index {
    pub fn read(repository: &Repository, witnesses: &mut Witnesses) -> Result<Self> {
        Self::read_at(repository, location(repository)?, witnesses)
    }

    pub fn read_at(
        repository: &Repository,
        location: PathBuf,
        witnesses: &mut Witnesses,
    ) -> Result<Self> {
        let stamp = std::fs::metadata(&location)
            .ok()
            .map(|metadata| Stamp::of(&metadata));
        let file = open(repository, &location)?;
        witnesses.add_index(location, stamp);

        let paths: Vec<_> = file
            .entries()
            .iter()
            .map(|entry| RepoPath::from_bytes(entry.path(&file)))
            .collect();
        let (mut listing, mut folded, mut unmerged) =
            (Vec::with_capacity(paths.len()), Vec::new(), Vec::new());
        for (entry, path) in file.entries().iter().zip(&paths) {
            if entry.stage_raw() != 0 {
                unmerged.push(path.clone());
            } else if entry.mode.is_sparse() {
                let prefix = entry.path(&file).to_vec();
                let files =
                    tree::list_below(repository, prefix, entry.id, &ListedTree::default())?.listing;
                listing.extend_from_slice(&files);
                folded.extend(files);
            } else if !entry.flags.contains(Flags::INTENT_TO_ADD) {
                listing.push((path.clone(), as_entry(entry)));
            }
        }
        unmerged.dedup();

        let mut staged = ListedTree {
            listing: tree::sorted(listing),
            ..ListedTree::default()
        };
        let mut pending: Vec<_> = file
            .tree()
            .map(|root| (Vec::new(), root))
            .into_iter()
            .collect();
        while let Some((prefix, folder)) = pending.pop() {
            pending.extend(
                folder
                    .children
                    .iter()
                    .map(|child| ([&prefix, &child.name[..], b"/"].concat(), child)),
            );
            if folder.num_entries.is_some() {
                staged.folders.insert(prefix, folder.id);
            }
        }
        let written = stamp.map_or((0, 0), |stamp| stamp.modified);
        Ok(Self {
            file,
            paths,
            staged,
            folded,
            written,
            unmerged,
        })
    }

    pub fn require_merged(&self) -> Result<()> {
        if self.unmerged.is_empty() {
            return Ok(());
        }
        let message = format!(
            "the index has unmerged files: {}",
            listed(&self.unmerged, 5)
        );
        let next_step = "resolve the conflicts and `git add` the files, or run without --staged";
        Err(Error::new(IssueCode::UnmergedIndex, message, next_step)
            .with_paths(self.unmerged.iter().cloned()))
    }
}

pub fn is_sparse(entry: &gix::index::Entry) -> bool {
    entry.flags.contains(Flags::SKIP_WORKTREE)
}

pub fn as_entry(entry: &gix::index::Entry) -> Entry {
    let mode = match entry.mode {
        IndexMode::FILE_EXECUTABLE => Mode::Executable,
        IndexMode::SYMLINK => Mode::Symlink,
        IndexMode::COMMIT => Mode::Submodule,
        _ => Mode::File,
    };
    Entry {
        content: ContentId::new(entry.id.as_bytes()),
        mode,
    }
}

/// Git gives hooks a `GIT_INDEX_FILE` relative to the worktree root, and a hook may have changed folder since.
fn location(repository: &Repository) -> Result<PathBuf> {
    let root = repository.root()?;
    Ok(
        match std::env::var_os("GIT_INDEX_FILE").filter(|name| !name.is_empty()) {
            Some(name) => root.join(name),
            None => repository.git.git_dir().join("index"),
        },
    )
}

fn open(repository: &Repository, location: &std::path::Path) -> Result<gix::index::File> {
    let hash = repository.git.object_hash();
    let options = gix::index::decode::Options {
        thread_limit: Some(1),
        ..Default::default()
    };
    // Like Git, leave the trailing checksum to `git fsck`: hashing a large index costs more than reading it.
    let skip_checksum = true;
    gix::index::File::at_or_default(location, hash, skip_checksum, options).map_err(|cause| {
        let next_step = "check it with `git status`; a damaged index is rebuilt by deleting it and running `git reset`";
        Error::new(IssueCode::Unreadable, format!("cannot read the Git index: {cause}"), next_step)
    })
}
