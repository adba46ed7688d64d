//! Files on disk: reading them, and telling later whether they are still as they were read.

use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use bytes::Bytes;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::objects::{Loose, blob_id};
use super::open_folder::{Child, OpenFolder, Status};
use crate::base::digest::Digest;
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::path::RepoPath;
use crate::model::language::FileClass;
use crate::model::view::{ContentId, Entry, Mode, View};

/// A stat record, cut to the widths that Git's index keeps.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stamp {
    pub modified: (u32, u32),
    pub changed: (u32, u32),
    pub size: u32,
    /// Inode, user and group.
    pub identity: (u32, u32, u32),
}

impl Stamp {
    #[cfg(unix)]
    pub fn of(metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        Self {
            modified: (metadata.mtime() as u32, metadata.mtime_nsec() as u32),
            changed: (metadata.ctime() as u32, metadata.ctime_nsec() as u32),
            size: metadata.len() as u32,
            identity: (metadata.ino() as u32, metadata.uid(), metadata.gid()),
        }
    }

    #[cfg(not(unix))]
    pub fn of(metadata: &Metadata) -> Self {
        let time = |time: io::Result<SystemTime>| time.map_or((0, 0), since_epoch);
        let (modified, changed) = (time(metadata.modified()), time(metadata.created()));
        Self {
            modified,
            changed,
            size: metadata.len() as u32,
            identity: (0, 0, 0),
        }
    }

    pub fn is_older_than(&self, time: (u32, u32)) -> bool {
        self.modified < time && self.changed < time
    }

    /// Clocks tick coarsely, so a second write soon after the first can leave the stamp as it was.
    fn is_recent(&self) -> bool {
        !self.is_older_than(since_epoch(SystemTime::now() - Duration::from_secs(2)))
    }
}

fn since_epoch(time: SystemTime) -> (u32, u32) {
    time.duration_since(UNIX_EPOCH)
        .map_or((0, 0), |age| (age.as_secs() as u32, age.subsec_nanos()))
}

pub fn child_path(prefix: &[u8], name: &OsString) -> Vec<u8> {
    [prefix, name.as_encoded_bytes()].concat()
}

/// An untracked repository inside the view. Only its presence is known.
pub fn nested_repository() -> Entry {
    Entry {
        content: ContentId([0; 32]),
        mode: Mode::Submodule,
    }
}

pub struct Folder<'a> {
    pub open: OpenFolder<'a>,
    pub children: Vec<Child>,
    pub witness: Witness,
}

pub fn list(location: &Arc<Path>) -> io::Result<Folder<'_>> {
    let open = OpenFolder::at(location)?;
    let stamp = open.stamp()?;
    let children = open.children()?;
    let witness = Witness {
        folder: location.clone(),
        stamp,
        names: stamp.is_recent().then(|| names_checksum(&children)),
        files: Vec::with_capacity(children.len()),
    };
    Ok(Folder {
        open,
        children,
        witness,
    })
}

fn names_checksum(children: &[Child]) -> u64 {
    children.iter().fold(0, |sum, child| {
        sum.wrapping_add(xxh3_64(child.name.as_encoded_bytes()))
    })
}

/// A file whose content id has to be computed.
pub struct Unhashed {
    pub location: PathBuf,
    pub path: RepoPath,
    pub status: Status,
    pub mode: Mode,
    /// Whether Git has a version that this one may equal.
    pub is_tracked: bool,
}

pub struct Hashed {
    pub content: ContentId,
    pub loose: Loose,
    /// Set when the stamp is too recent to vouch for the bytes.
    pub checksum: Option<u64>,
}

impl Unhashed {
    pub fn hash(&self, kind: gix::hash::Kind) -> Result<Hashed> {
        let is_read = FileClass::of(&self.path).is_read();
        self.try_hash(kind, is_read)
            .or_else(|cause| match cause.kind() {
                // It went after it was listed. If the run needs it, that shows when it is read.
                io::ErrorKind::NotFound => Ok(self.unread()),
                _ if is_read => Err(Error::unreadable(format!("`{}`", self.path), cause)
                    .with_paths([self.path.clone()])),
                _ => Ok(self.unread()),
            })
    }

    fn try_hash(&self, kind: gix::hash::Kind, is_read: bool) -> io::Result<Hashed> {
        let on_disk = |content| Hashed {
            content,
            loose: Loose::Disk(self.location.clone()),
            checksum: None,
        };
        if self.status.mode == Some(Mode::Symlink) {
            let target = Bytes::from(
                fs::read_link(&self.location)?
                    .into_os_string()
                    .into_encoded_bytes(),
            );
            return Ok(Hashed {
                content: blob_id(kind, &target),
                loose: Loose::Memory(target),
                checksum: None,
            });
        }
        if self.status.size > limits::FILE_BYTES as u64 {
            if !self.is_tracked {
                return Ok(self.unread());
            }
            let mut hasher = gix::hash::io::Write::new(io::sink(), kind);
            io::Write::write_all(
                &mut hasher,
                format!("blob {}\0", self.status.size).as_bytes(),
            )?;
            io::copy(&mut fs::File::open(&self.location)?, &mut hasher)?;
            let id = hasher
                .hash
                .try_finalize()
                .map_err(|cause| io::Error::other(cause.to_string()))?;
            return Ok(on_disk(ContentId::new(id.as_bytes())));
        }
        let bytes = fs::read(&self.location)?;
        let content = blob_id(kind, &bytes);
        if !is_read && !may_be_converted(&bytes) {
            return Ok(on_disk(content));
        }
        let checksum = (is_read && self.status.stamp.is_recent()).then(|| xxh3_64(&bytes));
        Ok(Hashed {
            content,
            loose: Loose::Memory(bytes.into()),
            checksum,
        })
    }

    /// No rule reads this file, so its path and size can stand for gigabytes of data.
    fn unread(&self) -> Hashed {
        let digest = Digest::of([self.path.as_bytes(), &self.status.size.to_le_bytes()]);
        Hashed {
            content: ContentId::new(&digest.fingerprint()),
            loose: Loose::Disk(self.location.clone()),
            checksum: None,
        }
    }
}

/// Whether Git's line-end, `ident` or encoding conversion could alter bytes that no rule reads.
pub fn may_be_converted(bytes: &[u8]) -> bool {
    let is_text = memchr::memchr(0, &bytes[..bytes.len().min(8000)]).is_none();
    let is_marked = bytes.starts_with(&[0xFF, 0xFE]) || bytes.starts_with(&[0xFE, 0xFF]);
    is_marked
        || (is_text
            && (memchr::memchr(b'\r', bytes).is_some()
                || memchr::memmem::find(bytes, b"$Id:").is_some()))
}

/// One folder as it was listed, with the files in it that a run may read.
pub struct Witness {
    folder: Arc<Path>,
    stamp: Stamp,
    names: Option<u64>,
    pub files: Vec<(OsString, Stamp)>,
}

impl Witness {
    fn holds(&self) -> bool {
        self.try_holds().unwrap_or(false)
    }

    fn try_holds(&self) -> io::Result<bool> {
        if self.files.is_empty() && self.names.is_none() {
            return Ok(Stamp::of(&fs::metadata(&self.folder)?) == self.stamp);
        }
        let folder = OpenFolder::at(&self.folder)?;
        if let Some(names) = self.names
            && names_checksum(&folder.children()?) != names
        {
            return Ok(false);
        }
        let holds = |(name, then): &(OsString, Stamp)| {
            folder.status_of(name).is_ok_and(|now| now.stamp == *then)
        };
        Ok(folder.stamp()? == self.stamp && self.files.iter().all(holds))
    }
}

/// What capture saw on disk. When it all holds, the views have not moved.
pub struct Witnesses {
    began: (u32, u32),
    index: Option<(PathBuf, Option<Stamp>)>,
    pub folders: Vec<Witness>,
    pub recent_files: Vec<(PathBuf, u64)>,
}

impl Default for Witnesses {
    fn default() -> Self {
        // File times lag the clock by up to a tick.
        let began = since_epoch(SystemTime::now() - Duration::from_millis(20));
        Self {
            began,
            index: None,
            folders: Vec::new(),
            recent_files: Vec::new(),
        }
    }
}

impl Witnesses {
    pub fn add_index(&mut self, location: PathBuf, stamp: Option<Stamp>) {
        self.index = Some((location, stamp));
    }

    pub fn hold(&self, root: Option<&Path>, documents: &[RepoPath]) -> bool {
        let stamp = |location: &Path| {
            fs::metadata(location)
                .ok()
                .map(|metadata| Stamp::of(&metadata))
        };
        let is_settled = |root: &Path, path: &str| {
            stamp(&root.join(path)).is_none_or(|it| it.is_older_than(self.began))
        };
        self.index
            .as_ref()
            .is_none_or(|(location, before)| stamp(location) == *before)
            && (self.folders.is_empty()
                || root.is_none_or(|root| documents.iter().all(|path| is_settled(root, path))))
            && self.folders.par_iter().with_min_len(16).all(Witness::holds)
            && self
                .recent_files
                .par_iter()
                .all(|(file, sum)| fs::read(file).is_ok_and(|bytes| xxh3_64(&bytes) == *sum))
    }
}

/// A file or folder on disk, at a path less its extension, that a view does not have.
pub fn untracked_at(root: &Path, view: &View, place: &str) -> Option<String> {
    use crate::base::path;
    let (folder, stem) = (path::parent(place), path::file_name(place));
    let names = fs::read_dir(root.join(folder))
        .ok()?
        .filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    let matching = names.filter(|name| {
        name == stem || path::without_extension(name) == path::without_extension(stem)
    });
    matching
        .map(|name| path::child(folder, &name))
        .filter(|it| view.find(it).is_none() && view.within(it).next().is_none())
        .min()
}
