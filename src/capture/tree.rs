//! Lists Git trees, copying the folders that an earlier listing already has.

use std::collections::BTreeMap;

use gix::ObjectId;
use gix::objs::TreeRefIter;
use gix::objs::tree::EntryKind;

use super::repository::{Repository, missing_object, or_out_of_memory};
use crate::base::error::{Error, IssueCode, Result};
use crate::base::limits;
use crate::base::path::RepoPath;
use crate::model::view::{ContentId, Entry, Listing, Mode, prefix_range};

/// A listing, with the tree id of each folder that is known to equal a tree.
#[derive(Default)]
pub struct ListedTree {
    pub listing: Listing,
    /// Keyed by the folder's path with its final slash; the root is empty.
    pub folders: BTreeMap<Vec<u8>, ObjectId>,
    /// How many of the folders had to be read from Git.
    pub trees_read: usize,
}

impl ListedTree {
    fn copy_folder(&mut self, folder: &[u8], from: &Self) {
        let files = prefix_range(&from.listing, &RepoPath::from_bytes(folder), |(path, _)| {
            path
        });
        self.listing.extend_from_slice(&from.listing[files]);
        for (path, id) in from.folders.range(folder.to_vec()..) {
            if !path.starts_with(folder) {
                break;
            }
            self.folders.insert(path.clone(), *id);
        }
    }
}

pub fn list(
    repository: &Repository,
    commit_or_tree: ObjectId,
    known: &ListedTree,
) -> Result<ListedTree> {
    let missing = || missing_object("a commit, or its tree", commit_or_tree);
    let object = repository
        .git
        .find_object(commit_or_tree)
        .map_err(|cause| or_out_of_memory(missing(), &cause))?;
    let root = object
        .peel_to_tree()
        .map_err(|cause| or_out_of_memory(missing(), &cause))?
        .id;
    list_below(repository, Vec::new(), root, known)
}

pub fn list_below(
    repository: &Repository,
    prefix: Vec<u8>,
    tree: ObjectId,
    known: &ListedTree,
) -> Result<ListedTree> {
    let mut found = ListedTree::default();
    let mut visited = 0;
    // A stack in reverse order, so that files come off it sorted.
    let mut pending = vec![(prefix, tree, None)];
    while let Some((path, id, mode)) = pending.pop() {
        visited += 1;
        check_size(visited.max(found.listing.len()))?;
        if let Some(mode) = mode {
            found.listing.push((
                RepoPath::from_bytes(&path),
                Entry {
                    content: ContentId::new(id.as_bytes()),
                    mode,
                },
            ));
        } else if known.folders.get(&path) == Some(&id) {
            found.copy_folder(&path, known);
        } else {
            let missing =
                || missing_object(format!("the folder `{}`", RepoPath::from_bytes(&path)), id);
            let object = repository
                .git
                .find_object(id)
                .map_err(|cause| or_out_of_memory(missing(), &cause))?;
            let entries = TreeRefIter::from_bytes(&object.data, id.kind())
                .entries()
                .map_err(|_| missing())?;
            for entry in entries.iter().rev() {
                let mode = match entry.mode.kind() {
                    EntryKind::Tree => None,
                    EntryKind::Blob => Some(Mode::File),
                    EntryKind::BlobExecutable => Some(Mode::Executable),
                    EntryKind::Link => Some(Mode::Symlink),
                    EntryKind::Commit => Some(Mode::Submodule),
                };
                let slash: &[u8] = if mode.is_none() { b"/" } else { b"" };
                pending.push((
                    [&path[..], entry.filename.as_ref(), slash].concat(),
                    entry.oid.to_owned(),
                    mode,
                ));
            }
            found.folders.insert(path, id);
            found.trees_read += 1;
        }
    }
    check_size(found.listing.len() + found.folders.len())?;
    found.listing = sorted(found.listing);
    Ok(found)
}

/// Git's order is ours already, but for escaped names; the sort is linear on such input.
pub fn sorted(mut listing: Listing) -> Listing {
    if !listing.is_sorted_by(|one, next| one.0 < next.0) {
        listing.sort_by(|one, other| one.0.cmp(&other.0));
        listing.dedup_by(|one, other| one.0 == other.0);
    }
    listing
}

pub fn check_size(entries: usize) -> Result<()> {
    if entries <= limits::VIEW_ENTRIES {
        return Ok(());
    }
    let message = format!(
        "the view has more than {} files and folders",
        limits::VIEW_ENTRIES
    );
    let next_step =
        "add build output to .gitignore, or compare smaller folders with --before and --after";
    Err(Error::new(IssueCode::ViewFileLimit, message, next_step).with_limit(limits::VIEW_ENTRIES))
}
