//! Lists the worktree: tracked files by their stamps, everything else by its bytes.
//!
//! gix's own status is slower than Git's and runs clean filters, so folders are listed here, each once, and
//! the ignore rules are asked only about names that the index does not have.

use std::path::Path;

use gix::bstr::{BStr, ByteSlice};
use gix::index::entry::Mode as IndexMode;
use gix::worktree::stack::state::ignore;
use rayon::prelude::*;

use super::convert::Converter;
use super::disk::{self, Unhashed, Witnesses};
use super::index::{Index, as_entry, is_sparse};
use super::objects::Objects;
use super::open_folder::Status;
use super::repository::Repository;
use super::scanner::{Scanner, Subfolder, Visit};
use super::tree;
use crate::base::error::{Error, Result};
use crate::base::path::RepoPath;
use crate::model::language::FileClass;
use crate::model::view::{ContentId, Entry, Listing, Mode};

pub fn scan(
    repository: &Repository,
    index: &Index,
    objects: &mut Objects,
    witnesses: &mut Witnesses,
) -> Result<Listing> {
    let root = repository.root()?;
    let scanner = Scanner::new(repository, index);
    let kept = index
        .file
        .entries()
        .iter()
        .map(|entry| is_sparse(entry).then(|| as_entry(entry)))
        .collect();
    let mut found = Found {
        repository,
        index,
        kept,
        others: Vec::new(),
        unhashed: Vec::new(),
        excludes: None,
    };
    let mut unvisited: Vec<Subfolder> = vec![(root.into(), Vec::new())];
    while !unvisited.is_empty() {
        for mut visit in scanner.visit_all(std::mem::take(&mut unvisited))? {
            found.add_tracked(&mut visit);
            found.add_untracked(&scanner, &mut visit, &mut unvisited)?;
            witnesses.folders.push(visit.witness);
        }
        tree::check_size(found.kept.len() + found.unhashed.len() + witnesses.folders.len())?;
    }
    found.hash(root, objects, witnesses)?;
    Ok(found.into_listing())
}

/// What the folders that have been visited hold.
struct Found<'a> {
    repository: &'a Repository,
    index: &'a Index,
    /// For each entry of the index, what stands at its path now.
    kept: Vec<Option<Entry>>,
    others: Listing,
    /// With their positions in the index.
    unhashed: Vec<(Unhashed, Option<usize>)>,
    excludes: Option<gix::AttributeStack<'a>>,
}

impl Found<'_> {
    fn add_tracked(&mut self, visit: &mut Visit) {
        for position in visit.unchanged.drain(..) {
            self.kept[position] = Some(as_entry(&self.index.file.entries()[position]));
        }
        for (position, commit) in visit.submodules.drain(..) {
            self.kept[position] = Some(Entry {
                content: ContentId::new(commit.as_bytes()),
                mode: Mode::Submodule,
            });
        }
        self.unhashed.extend(
            visit
                .changed
                .drain(..)
                .map(|(file, position)| (file, Some(position))),
        );
    }

    fn add_untracked(
        &mut self,
        scanner: &Scanner<'_>,
        visit: &mut Visit,
        unvisited: &mut Vec<Subfolder>,
    ) -> Result<()> {
        for (location, raw) in visit.untracked.drain(..) {
            let Ok(metadata) = location.symlink_metadata() else {
                continue;
            };
            let excludes = match &mut self.excludes {
                Some(excludes) => excludes,
                None => self
                    .excludes
                    .insert(ignore_rules(self.repository, self.index)?),
            };
            let kind = if metadata.is_dir() {
                IndexMode::DIR
            } else {
                IndexMode::FILE
            };
            if excludes
                .at_entry(raw.as_bstr(), Some(kind))
                .is_ok_and(|platform| platform.is_excluded())
            {
                continue;
            }
            let (path, status) = (RepoPath::from_bytes(&raw), Status::of(&metadata));
            if metadata.is_dir() && location.join(".git").exists() {
                self.others.push((path, disk::nested_repository()));
            } else if metadata.is_dir() {
                unvisited.push((location.into(), [&raw[..], b"/"].concat()));
            } else if let Some(mode) = status.mode {
                if FileClass::of(&path).is_read() {
                    let name = location.file_name().unwrap_or_default().to_owned();
                    visit.witness.files.push((name, status.stamp));
                }
                let mode = scanner.recorded_mode(mode, Mode::File);
                self.unhashed.push((
                    Unhashed {
                        location,
                        path,
                        status,
                        mode,
                        is_tracked: false,
                    },
                    None,
                ));
            }
        }
        Ok(())
    }

    fn hash(
        &mut self,
        root: &Path,
        objects: &mut Objects,
        witnesses: &mut Witnesses,
    ) -> Result<()> {
        let mut converter = Converter::new(self.repository, self.index, root);
        // In batches, so that the bytes of files that turn out unchanged are not all held at once.
        for batch in self.unhashed.chunks(1024) {
            let hashed: Vec<_> = batch
                .par_iter()
                .map(|(file, _)| file.hash(objects.hash))
                .collect();
            for ((file, position), hashed) in batch.iter().zip(hashed) {
                let mut hashed = hashed?;
                witnesses.recent_files.extend(
                    hashed
                        .checksum
                        .map(|checksum| (file.location.clone(), checksum)),
                );
                let recorded =
                    position.map(|position| as_entry(&self.index.file.entries()[position]).content);
                if recorded != Some(hashed.content) {
                    converter.convert(file, &mut hashed)?;
                }
                let entry = Entry {
                    content: hashed.content,
                    mode: file.mode,
                };
                if recorded != Some(hashed.content) {
                    objects.add(hashed.content, hashed.loose);
                }
                match position {
                    Some(position) => self.kept[*position] = Some(entry),
                    None => self.others.push((file.path.clone(), entry)),
                }
            }
        }
        Ok(())
    }

    fn into_listing(self) -> Listing {
        let mut listing = Vec::with_capacity(self.index.paths.len() + self.others.len());
        for (path, entry) in self.index.paths.iter().zip(self.kept) {
            if let Some(entry) = entry
                && !path.ends_with('/')
            {
                listing.push((path.clone(), entry));
            }
        }
        // Of two entries for one path the first stays, so a file on disk wins over its folded folder.
        listing.extend(self.others);
        listing.extend_from_slice(&self.index.folded);
        tree::sorted(listing)
    }
}

impl Repository {
    /// Whether `git add` would pass over a file, given from the root.
    pub fn ignores(&self, path: &Path) -> Result<bool> {
        let index = Index::read(self, &mut Witnesses::default())?;
        let raw = gix::path::to_unix_separators_on_windows(BStr::new(
            path.as_os_str().as_encoded_bytes(),
        ));
        let is_excluded = ignore_rules(self, &index)?
            .at_entry(&*raw, Some(IndexMode::FILE))
            .is_ok_and(|platform| platform.is_excluded());
        Ok(is_excluded && index.file.entry_by_path(&raw).is_none())
    }
}

fn ignore_rules<'a>(repository: &'a Repository, index: &Index) -> Result<gix::AttributeStack<'a>> {
    let rules = repository.git.excludes(
        &index.file,
        None,
        ignore::Source::WorktreeThenIdMappingIfNotSkipped,
    );
    rules.map_err(|cause| Error::unreadable("the ignore rules", cause))
}
