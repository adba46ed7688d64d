//! Lists the worktree: tracked files by their stamps, everything else by its bytes.
//!
//! gix's own status is slower than Git's and runs clean filters, so folders are listed here, each once, and
//! the ignore rules are asked only about names that the index does not have.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::fs::DirEntry;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use gix::bstr::ByteSlice;
use gix::index::entry::{Flags, Mode as IndexMode};
use gix::worktree::stack::state::ignore;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::convert::Converter;
use super::disk::{self, Stamp, Unhashed, Witness, Witnesses};
use super::index::{Index, as_entry};
use super::objects::Objects;
use super::repository::Repository;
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
    let mut unvisited: Vec<Place> = vec![(root.into(), Vec::new())];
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

/// A folder's location on disk, and its path in the view with a final slash.
type Place = (Arc<Path>, Vec<u8>);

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
        unvisited: &mut Vec<Place>,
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
            let path = RepoPath::from_bytes(&raw);
            if metadata.is_dir() && location.join(".git").exists() {
                self.others.push((path, disk::nested_repository()));
            } else if metadata.is_dir() {
                unvisited.push((location.into(), [&raw[..], b"/"].concat()));
            } else if let Some(mode) = disk::mode_of(&metadata) {
                if FileClass::of(&path).is_read() {
                    let name = location.file_name().unwrap_or_default().to_owned();
                    visit.witness.files.push((name, Stamp::of(&metadata)));
                }
                let mode = scanner.recorded_mode(mode, Mode::File);
                self.unhashed.push((
                    Unhashed {
                        location,
                        path,
                        metadata,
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

fn is_sparse(entry: &gix::index::Entry) -> bool {
    entry.flags.contains(Flags::SKIP_WORKTREE)
}

fn ignore_rules<'a>(repository: &'a Repository, index: &Index) -> Result<gix::AttributeStack<'a>> {
    let rules = repository.git.excludes(
        &index.file,
        None,
        ignore::Source::WorktreeThenIdMappingIfNotSkipped,
    );
    rules.map_err(|cause| Error::unreadable("the ignore rules", cause))
}

struct Scanner<'a> {
    index: &'a Index,
    /// The names and index positions of the files directly in each tracked folder, sorted.
    tracked: FxHashMap<&'a [u8], Vec<(&'a [u8], usize)>>,
    trusts_executable_bit: bool,
    has_symlinks: bool,
    /// Git then takes a file outside the sparse cone for what it is, if it is on disk.
    is_sparse_checkout: bool,
    precomposes_unicode: bool,
    /// Under `core.ignoreCase`, the last name of each tracked path, by the path in lower case.
    spellings: Option<FxHashMap<Vec<u8>, &'a [u8]>>,
}

/// What came of visiting each path.
type Visits = Vec<(Vec<u8>, Result<Option<Visit>>)>;

/// What one folder holds.
struct Visit {
    unchanged: Vec<usize>,
    changed: Vec<(Unhashed, usize)>,
    /// The commit that each one has checked out.
    submodules: Vec<(usize, gix::ObjectId)>,
    tracked_folders: Vec<Place>,
    untracked: Vec<(PathBuf, Vec<u8>)>,
    witness: Witness,
}

impl<'a> Scanner<'a> {
    fn new(repository: &Repository, index: &'a Index) -> Self {
        let mut tracked: FxHashMap<&[u8], Vec<_>> = FxHashMap::default();
        // The index is sorted, so a folder is looked up once for each run of its files.
        let (mut last_folder, mut names) = (&b""[..], Vec::new());
        for (position, entry) in index.file.entries().iter().enumerate() {
            let (folder, name) = split_name(entry.path(&index.file));
            if name.is_empty() {
                continue;
            }
            if folder != last_folder {
                tracked.entry(last_folder).or_default().append(&mut names);
                last_folder = folder;
            }
            names.push((name, position));
        }
        tracked.entry(last_folder).or_default().append(&mut names);
        for mut folder in tracked.keys().copied().collect::<Vec<_>>() {
            while let Some(inner) = folder.strip_suffix(b"/") {
                folder = split_name(inner).0;
                tracked.entry(folder).or_default();
            }
        }
        let setting = |key: &str, default: bool| {
            repository
                .git
                .config_snapshot()
                .boolean(key)
                .unwrap_or(default)
        };
        Self {
            spellings: setting("core.ignoreCase", false).then(|| spellings(index, &tracked)),
            index,
            tracked,
            trusts_executable_bit: setting("core.fileMode", true),
            has_symlinks: setting("core.symlinks", true),
            is_sparse_checkout: setting("core.sparseCheckout", false),
            precomposes_unicode: setting("core.precomposeUnicode", false),
        }
    }

    /// A name on disk as the index would spell it.
    fn recorded_name<'n>(&'n self, prefix: &[u8], name: &'n OsStr) -> Cow<'n, [u8]> {
        let composed = match name.to_str() {
            Some(text) if self.precomposes_unicode && !text.is_ascii() => Cow::Owned(
                gix::utils::str::precompose(text.into())
                    .into_owned()
                    .into_bytes(),
            ),
            _ => Cow::Borrowed(name.as_encoded_bytes()),
        };
        let Some(spellings) = &self.spellings else {
            return composed;
        };
        let tracked = self.tracked.get(prefix).map_or(&[][..], Vec::as_slice);
        if tracked
            .binary_search_by(|(own, _)| (*own).cmp(&composed))
            .is_ok()
        {
            return composed;
        }
        spellings
            .get(&[prefix, &composed].concat().to_ascii_lowercase())
            .map_or(composed, |name| Cow::Borrowed(*name))
    }

    /// Visits some folders and the tracked ones below them. The visits are sorted by path.
    fn visit_all(&self, places: Vec<Place>) -> Result<Vec<Visit>> {
        let visits = Mutex::default();
        rayon::scope(|scope| self.start_visits(scope, places, &visits));
        let mut visits = visits.into_inner().unwrap_or_else(PoisonError::into_inner);
        visits.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
        visits
            .into_iter()
            .filter_map(|(_, visit)| visit.transpose())
            .collect()
    }

    fn start_visits<'s>(
        &'s self,
        scope: &rayon::Scope<'s>,
        places: Vec<Place>,
        visits: &'s Mutex<Visits>,
    ) {
        for (location, prefix) in places {
            scope.spawn(move |scope| {
                let mut visit = self.visit(&location, &prefix);
                if let Ok(Some(visit)) = &mut visit {
                    self.start_visits(scope, std::mem::take(&mut visit.tracked_folders), visits);
                }
                visits
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .push((prefix, visit));
            });
        }
    }

    /// `None` for a folder that Git would pass over too.
    fn visit(&self, location: &Arc<Path>, prefix: &[u8]) -> Result<Option<Visit>> {
        let tracked = self.tracked.get(prefix);
        let folder = match disk::list(location) {
            Ok(folder) => folder,
            Err(cause) if tracked.is_none() || cause.kind() == io::ErrorKind::NotFound => {
                return Ok(None);
            }
            Err(cause) => {
                return Err(Error::unreadable(
                    format!("`{}`", RepoPath::from_bytes(prefix)),
                    cause,
                ));
            }
        };
        let tracked = tracked.map_or(&[][..], Vec::as_slice);
        let mut visit = Visit {
            unchanged: Vec::with_capacity(tracked.len()),
            changed: Vec::new(),
            submodules: Vec::new(),
            tracked_folders: Vec::new(),
            untracked: Vec::new(),
            witness: folder.witness,
        };
        for (name, found) in folder.entries {
            if name == ".git" {
                continue;
            }
            let is_folder = found.file_type().is_ok_and(|kind| kind.is_dir());
            let recorded_name = self.recorded_name(prefix, &name);
            let place = tracked.binary_search_by(|(tracked, _)| (*tracked).cmp(&recorded_name));
            let position = place.ok().map(|place| tracked[place].1);
            match position.map(|position| (position, &self.index.file.entries()[position])) {
                Some((_, entry)) if is_sparse(entry) && !self.is_sparse_checkout => {}
                Some((position, entry)) if is_folder && entry.mode.is_submodule() => {
                    let commit = checked_out(&found.path()).unwrap_or(entry.id);
                    visit.submodules.push((position, commit));
                }
                Some((position, _)) if !is_folder => {
                    self.visit_file(&mut visit, position, name, &found)?
                }
                _ => {
                    let raw = [prefix, &recorded_name].concat();
                    let inner = [&raw[..], b"/"].concat();
                    if is_folder && self.tracked.contains_key(&inner[..]) {
                        visit.tracked_folders.push((found.path().into(), inner));
                    } else {
                        visit.untracked.push((found.path(), raw));
                    }
                }
            }
        }
        Ok(Some(visit))
    }

    /// Compares a file on disk with the entry at a position of the index.
    fn visit_file(
        &self,
        visit: &mut Visit,
        position: usize,
        name: OsString,
        found: &DirEntry,
    ) -> Result<()> {
        let (entry, path) = (
            &self.index.file.entries()[position],
            &self.index.paths[position],
        );
        let metadata = match found.metadata() {
            Ok(metadata) => metadata,
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(()),
            Err(cause) => return Err(Error::unreadable(format!("`{path}`"), cause)),
        };
        let Some(mode) = disk::mode_of(&metadata) else {
            return Ok(());
        };
        let (stamp, recorded) = (Stamp::of(&metadata), as_entry(entry).mode);
        let mode = self.recorded_mode(mode, recorded);
        if FileClass::of(path).is_read() {
            visit.witness.files.push((name, stamp));
        }
        if mode == recorded && self.vouches_for(entry, stamp) {
            visit.unchanged.push(position);
        } else {
            let file = Unhashed {
                location: found.path(),
                path: path.clone(),
                metadata,
                mode,
                is_tracked: true,
            };
            visit.changed.push((file, position));
        }
        Ok(())
    }

    /// `assume-unchanged` is a promise that people forget, so it counts for nothing here.
    fn vouches_for(&self, entry: &gix::index::Entry, stamp: Stamp) -> bool {
        let stat = entry.stat;
        let recorded = Stamp {
            modified: (stat.mtime.secs, stat.mtime.nsecs),
            changed: (stat.ctime.secs, stat.ctime.nsecs),
            size: stat.size,
            identity: (stat.ino, stat.uid, stat.gid),
        };
        // Git zeroes the size of an entry that it found racy.
        let is_smudged = stat.size == 0 && !entry.id.is_empty_blob();
        let is_plain = entry.stage_raw() == 0 && !entry.flags.contains(Flags::INTENT_TO_ADD);
        is_plain && !is_smudged && recorded == stamp && stamp.is_older_than(self.index.written)
    }

    /// The mode that `git add` would record on a file system that cannot keep every mode.
    fn recorded_mode(&self, on_disk: Mode, in_index: Mode) -> Mode {
        match (on_disk, in_index) {
            (Mode::File | Mode::Executable, Mode::Symlink) if !self.has_symlinks => in_index,
            (Mode::File | Mode::Executable, Mode::File | Mode::Executable)
                if !self.trusts_executable_bit =>
            {
                in_index
            }
            _ => on_disk,
        }
    }
}

fn spellings<'a>(
    index: &'a Index,
    folders: &FxHashMap<&'a [u8], Vec<(&'a [u8], usize)>>,
) -> FxHashMap<Vec<u8>, &'a [u8]> {
    let files = index
        .file
        .entries()
        .iter()
        .map(|entry| -> &[u8] { entry.path(&index.file) });
    let mut paths: Vec<_> = folders
        .keys()
        .filter_map(|folder| folder.strip_suffix(b"/"))
        .chain(files)
        .collect();
    paths.sort_unstable();
    paths
        .into_iter()
        .map(|path| (path.to_ascii_lowercase(), split_name(path).1))
        .collect()
}

/// `None` for a submodule that has not been cloned.
fn checked_out(submodule: &Path) -> Option<gix::ObjectId> {
    let repository = gix::open_opts(submodule, gix::open::Options::isolated()).ok()?;
    Some(repository.head_id().ok()?.detach())
}

/// The folder with its final slash, and the name.
fn split_name(path: &[u8]) -> (&[u8], &[u8]) {
    path.split_at(memchr::memrchr(b'/', path).map_or(0, |slash| slash + 1))
}
