//! Lists the worktree: tracked files by their stamps, everything else by its bytes.
//!
//! gix's own status is slower than Git's and runs clean filters, so folders are listed here, each once, and
//! the ignore rules are asked only about names that the index does not have.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix::bstr::ByteSlice;
use gix::index::entry::{Flags, Mode as IndexMode};
use gix::worktree::stack::state::{attributes, ignore};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::disk::{self, Hashed, Stamp, Unhashed, Witness, Witnesses};
use super::index::{Index, as_entry};
use super::objects::{Loose, Objects, blob_id};
use super::repository::Repository;
use super::tree;
use crate::base::error::{Error, Result};
use crate::base::path::RepoPath;
use crate::model::language::FileClass;
use crate::model::view::{Entry, Listing, Mode};

pub fn scan(
    repository: &Repository,
    index: &Index,
    objects: &mut Objects,
    witnesses: &mut Witnesses,
) -> Result<Listing> {
    let root = repository.root()?;
    let scanner = Scanner::new(repository, index);
    let mut excludes = None;
    let mut kept: Vec<_> = index.file.entries().iter().map(|entry| is_sparse(entry).then(|| as_entry(entry))).collect();
    let (mut others, mut unhashed) = (index.folded.clone(), Vec::new());

    let mut level: Vec<(Arc<Path>, Vec<u8>)> = vec![(root.into(), Vec::new())];
    while !level.is_empty() {
        let visits: Vec<_> = level.par_iter().map(|(location, prefix)| scanner.visit(location, prefix)).collect();
        level.clear();
        for visit in visits {
            let Some(mut visit) = visit? else { continue };
            for position in visit.unchanged {
                kept[position] = Some(as_entry(&index.file.entries()[position]));
            }
            unhashed.extend(visit.changed.into_iter().map(|(file, position)| (file, Some(position))));
            level.extend(visit.folders);
            for (location, raw) in visit.untracked {
                let Ok(metadata) = location.symlink_metadata() else { continue };
                let excludes = match &mut excludes {
                    Some(excludes) => excludes,
                    None => excludes.insert(ignore_rules(repository, index)?),
                };
                let kind = if metadata.is_dir() { IndexMode::DIR } else { IndexMode::FILE };
                if excludes.at_entry(raw.as_bstr(), Some(kind)).is_ok_and(|platform| platform.is_excluded()) {
                    continue;
                }
                let path = RepoPath::from_bytes(&raw);
                if metadata.is_dir() && location.join(".git").exists() {
                    others.push((path, disk::nested_repository()));
                } else if metadata.is_dir() {
                    level.push((location.into(), [&raw[..], b"/"].concat()));
                } else if let Some(mode) = disk::mode_of(&metadata) {
                    if FileClass::of(&path).is_read() {
                        let name = location.file_name().unwrap_or_default().to_owned();
                        visit.witness.files.push((name, Stamp::of(&metadata)));
                    }
                    let mode = scanner.recorded_mode(mode, Mode::File);
                    unhashed.push((Unhashed { location, path, metadata, mode, is_tracked: false }, None));
                }
            }
            witnesses.folders.push(visit.witness);
        }
        tree::check_size(kept.len() + unhashed.len() + witnesses.folders.len())?;
    }

    let mut converter = Converter { repository, index, root, pipeline: None };
    // In batches, so that the bytes of files that turn out unchanged are not all held at once.
    for batch in unhashed.chunks(1024) {
        let hashed: Vec<_> = batch.par_iter().map(|(file, _)| file.hash(objects.hash)).collect();
        for ((file, position), hashed) in batch.iter().zip(hashed) {
            let mut hashed = hashed?;
            witnesses.recent_files.extend(hashed.checksum.map(|checksum| (file.location.clone(), checksum)));
            let recorded = position.map(|position| as_entry(&index.file.entries()[position]).content);
            if recorded != Some(hashed.content) {
                converter.convert(file, &mut hashed)?;
            }
            let entry = Entry { content: hashed.content, mode: file.mode };
            if recorded != Some(hashed.content) {
                objects.add(hashed.content, hashed.loose);
            }
            match position {
                Some(position) => kept[*position] = Some(entry),
                None => others.push((file.path.clone(), entry)),
            }
        }
    }

    let tracked = index.paths.iter().zip(kept).filter(|(path, _)| !path.ends_with('/'));
    let mut listing = Vec::with_capacity(index.paths.len() + others.len());
    listing.extend(tracked.filter_map(|(path, entry)| Some((path.clone(), entry?))).chain(others));
    Ok(tree::sorted(listing))
}

fn is_sparse(entry: &gix::index::Entry) -> bool {
    entry.flags.contains(Flags::SKIP_WORKTREE)
}

fn ignore_rules<'a>(repository: &'a Repository, index: &Index) -> Result<gix::AttributeStack<'a>> {
    let rules = repository.git.excludes(&index.file, None, ignore::Source::WorktreeThenIdMappingIfNotSkipped);
    rules.map_err(|cause| Error::unreadable("the ignore rules", cause))
}

struct Scanner<'a> {
    index: &'a Index,
    /// The names and index positions of the files directly in each tracked folder, sorted.
    tracked: FxHashMap<&'a [u8], Vec<(&'a [u8], usize)>>,
    trusts_executable_bit: bool,
    has_symlinks: bool,
}

/// What one folder holds.
struct Visit {
    unchanged: Vec<usize>,
    changed: Vec<(Unhashed, usize)>,
    folders: Vec<(Arc<Path>, Vec<u8>)>,
    untracked: Vec<(PathBuf, Vec<u8>)>,
    witness: Witness,
}

impl<'a> Scanner<'a> {
    fn new(repository: &Repository, index: &'a Index) -> Self {
        let mut tracked: FxHashMap<&[u8], Vec<_>> = FxHashMap::default();
        for (position, entry) in index.file.entries().iter().enumerate() {
            let path: &[u8] = entry.path(&index.file);
            let (folder, name) = split_name(path);
            if !name.is_empty() {
                tracked.entry(folder).or_default().push((name, position));
            }
        }
        for mut folder in tracked.keys().copied().collect::<Vec<_>>() {
            while let Some(inner) = folder.strip_suffix(b"/") {
                folder = split_name(inner).0;
                tracked.entry(folder).or_default();
            }
        }
        let setting = |key: &str| repository.git.config_snapshot().boolean(key).unwrap_or(true);
        Self { index, tracked, trusts_executable_bit: setting("core.fileMode"), has_symlinks: setting("core.symlinks") }
    }

    /// `None` for a folder that Git would pass over too.
    fn visit(&self, location: &Arc<Path>, prefix: &[u8]) -> Result<Option<Visit>> {
        let tracked = self.tracked.get(prefix);
        let folder = match disk::list(location) {
            Ok(folder) => folder,
            Err(cause) if tracked.is_none() || cause.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(cause) => return Err(Error::unreadable(format!("`{}`", RepoPath::from_bytes(prefix)), cause)),
        };
        let tracked = tracked.map_or(&[][..], Vec::as_slice);
        let mut visit = Visit {
            unchanged: Vec::with_capacity(tracked.len()),
            changed: Vec::new(),
            folders: Vec::new(),
            untracked: Vec::new(),
            witness: folder.witness,
        };
        for (name, found) in folder.entries.into_iter().filter(|(name, _)| name != ".git") {
            let is_folder = found.file_type().is_ok_and(|kind| kind.is_dir());
            let place = tracked.binary_search_by(|(tracked, _)| tracked.cmp(&name.as_encoded_bytes())).ok();
            match place.map(|place| (tracked[place].1, &self.index.file.entries()[tracked[place].1])) {
                Some((_, entry)) if is_sparse(entry) => {}
                Some((position, entry)) if is_folder && entry.mode.is_submodule() => visit.unchanged.push(position),
                Some((position, entry)) if !is_folder => {
                    let path = &self.index.paths[position];
                    let metadata = match found.metadata() {
                        Ok(metadata) => metadata,
                        Err(cause) if cause.kind() == io::ErrorKind::NotFound => continue,
                        Err(cause) => return Err(Error::unreadable(format!("`{path}`"), cause)),
                    };
                    let Some(mode) = disk::mode_of(&metadata) else { continue };
                    let (stamp, recorded) = (Stamp::of(&metadata), as_entry(entry).mode);
                    let mode = self.recorded_mode(mode, recorded);
                    if FileClass::of(path).is_read() {
                        visit.witness.files.push((name, stamp));
                    }
                    if mode == recorded && self.vouches_for(entry, stamp) {
                        visit.unchanged.push(position);
                    } else {
                        let file =
                            Unhashed { location: found.path(), path: path.clone(), metadata, mode, is_tracked: true };
                        visit.changed.push((file, position));
                    }
                }
                _ => {
                    let raw = disk::child_path(prefix, &name);
                    let inner = [&raw[..], b"/"].concat();
                    if is_folder && self.tracked.contains_key(&inner[..]) {
                        visit.folders.push((found.path().into(), inner));
                    } else {
                        visit.untracked.push((found.path(), raw));
                    }
                }
            }
        }
        Ok(Some(visit))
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
            (Mode::File | Mode::Executable, Mode::File | Mode::Executable) if !self.trusts_executable_bit => in_index,
            _ => on_disk,
        }
    }
}

/// The folder with its final slash, and the name.
fn split_name(path: &[u8]) -> (&[u8], &[u8]) {
    path.split_at(memchr::memrchr(b'/', path).map_or(0, |slash| slash + 1))
}

/// Converts line ends and encodings as `git add` would, but never runs a filter program.
struct Converter<'a> {
    repository: &'a Repository,
    index: &'a Index,
    root: &'a Path,
    pipeline: Option<(gix::filter::plumbing::Pipeline, gix::worktree::Stack)>,
}

impl Converter<'_> {
    fn convert(&mut self, file: &Unhashed, hashed: &mut Hashed) -> Result<()> {
        let Loose::Memory(bytes) = &hashed.loose else { return Ok(()) };
        if file.mode.is_opaque() || !disk::may_be_converted(bytes) {
            return Ok(());
        }
        let failed = |cause: String| Error::unreadable(format!("`{}` as Git would store it", file.path), cause);
        let git = &self.repository.git;
        let (pipeline, stack) = match &mut self.pipeline {
            Some(parts) => parts,
            None => self.pipeline.insert(Self::pipeline(git, self.index).map_err(failed)?),
        };
        let relative = file.location.strip_prefix(self.root).unwrap_or(&file.location);
        let place = stack.at_path(relative, None, &git.objects).map_err(|cause| failed(cause.to_string()))?;
        let staged = self.index.file.entry_by_path(file.path.as_bytes().as_bstr());
        let outcome = pipeline.convert_to_git(
            &bytes[..],
            relative,
            &mut |_, found| _ = place.matching_attributes(found),
            &mut |buffer| {
                Ok(staged.and_then(|entry| git.find_blob(entry.id).ok()).map(|blob| buffer.clone_from(&blob.data)))
            },
        );
        let mut converted = Vec::new();
        // A file that Git could not convert is still readable as it is.
        if outcome.is_ok_and(|mut outcome| outcome.read_to_end(&mut converted).is_ok()) {
            hashed.content = blob_id(git.object_hash(), &converted);
            hashed.loose = Loose::Memory(converted.into());
        }
        Ok(())
    }

    fn pipeline(
        git: &gix::Repository,
        index: &Index,
    ) -> Result<(gix::filter::plumbing::Pipeline, gix::worktree::Stack), String> {
        let stack = git.attributes_only(&index.file, attributes::Source::WorktreeThenIdMapping);
        let stack = stack.map_err(|cause| cause.to_string())?.detach();
        let (mut pipeline, stack) =
            gix::filter::Pipeline::new(git, stack).map_err(|cause| cause.to_string())?.into_parts();
        let options = pipeline.options_mut();
        options.drivers.clear();
        options.crlf_roundtrip_check = gix::filter::plumbing::pipeline::CrlfRoundTripCheck::Skip;
        Ok((pipeline, stack))
    }
}
