//! Visits the worktree's folders in parallel, and compares what each holds with the index.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use gix::index::entry::Flags;
use rustc_hash::FxHashMap;

use super::disk::{self, Stamp, Unhashed, Witness};
use super::index::{Index, as_entry, is_sparse};
use super::open_folder::{Child, OpenFolder};
use super::repository::Repository;
use crate::base::error::{Error, Result};
use crate::base::path::RepoPath;
use crate::model::language::FileClass;
use crate::model::view::Mode;

/// A folder's location on disk, and its path in the view with a final slash.
pub type Subfolder = (Arc<Path>, Vec<u8>);

pub struct Scanner<'a> {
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
pub struct Visit {
    pub unchanged: Vec<usize>,
    pub changed: Vec<(Unhashed, usize)>,
    /// The commit that each one has checked out.
    pub submodules: Vec<(usize, gix::ObjectId)>,
    tracked_folders: Vec<Subfolder>,
    pub untracked: Vec<(PathBuf, Vec<u8>)>,
    pub witness: Witness,
}

impl<'a> Scanner<'a> {
    pub fn new(repository: &Repository, index: &'a Index) -> Self {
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
    pub fn visit_all(&self, places: Vec<Subfolder>) -> Result<Vec<Visit>> {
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
        places: Vec<Subfolder>,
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
        for Child { name, is_folder } in folder.children {
            if name == ".git" {
                continue;
            }
            let recorded_name = self.recorded_name(prefix, &name);
            let place = tracked.binary_search_by(|(tracked, _)| (*tracked).cmp(&recorded_name));
            let position = place.ok().map(|place| tracked[place].1);
            match position.map(|position| (position, &self.index.file.entries()[position])) {
                Some((_, entry)) if is_sparse(entry) && !self.is_sparse_checkout => {}
                Some((position, entry)) if is_folder && entry.mode.is_submodule() => {
                    let commit = checked_out(&location.join(&name)).unwrap_or(entry.id);
                    visit.submodules.push((position, commit));
                }
                Some((position, _)) if !is_folder => {
                    self.visit_file(&mut visit, position, name, &folder.open)?
                }
                _ => {
                    let raw = [prefix, &recorded_name].concat();
                    let inner = [&raw[..], b"/"].concat();
                    if is_folder && self.tracked.contains_key(&inner[..]) {
                        visit
                            .tracked_folders
                            .push((location.join(&name).into(), inner));
                    } else {
                        visit.untracked.push((location.join(&name), raw));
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
        folder: &OpenFolder<'_>,
    ) -> Result<()> {
        let (entry, path) = (
            &self.index.file.entries()[position],
            &self.index.paths[position],
        );
        let status = match folder.status_of(&name) {
            Ok(status) => status,
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(()),
            Err(cause) => return Err(Error::unreadable(format!("`{path}`"), cause)),
        };
        let Some(mode) = status.mode else {
            return Ok(());
        };
        let recorded = as_entry(entry).mode;
        let mode = self.recorded_mode(mode, recorded);
        if mode == recorded && self.vouches_for(entry, status.stamp) {
            visit.unchanged.push(position);
        } else {
            let file = Unhashed {
                location: folder.location.join(&name),
                path: path.clone(),
                status,
                mode,
                is_tracked: true,
            };
            visit.changed.push((file, position));
        }
        if FileClass::of(path).is_read() {
            visit.witness.files.push((name, status.stamp));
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
    pub fn recorded_mode(&self, on_disk: Mode, in_index: Mode) -> Mode {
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
