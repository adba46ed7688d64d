//! The bytes behind content ids: in memory, in a file on disk, or in Git's object database.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use bytes::Bytes;
use gix::ObjectId;
use rustc_hash::FxHashMap;

use super::repository::{Repository, missing_object, or_out_of_memory};
use super::stability::file_moved;
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::path::RepoPath;
use crate::model::view::{ContentId, Contents};

/// Content that Git's database may not have.
pub enum Loose {
    Memory(Bytes),
    Disk(PathBuf),
}

pub struct Objects {
    pub hash: gix::hash::Kind,
    loose: FxHashMap<ContentId, Loose>,
    database: Option<gix::ThreadSafeRepository>,
    /// Handles are not `Sync` and each has its own delta cache, so they are lent out and reused.
    idle: Mutex<Vec<gix::Repository>>,
}

pub fn blob_id(hash: gix::hash::Kind, bytes: &[u8]) -> ContentId {
    // Git refuses to hash the known SHA-1 collisions; any other digest keeps such files apart.
    gix::objs::compute_hash(hash, gix::object::Kind::Blob, bytes).map_or_else(
        |_| ContentId(*blake3::hash(bytes).as_bytes()),
        |id| ContentId::new(id.as_bytes()),
    )
}

impl Objects {
    pub fn new(repository: Option<&Repository>) -> Self {
        Self {
            hash: repository.map_or(gix::hash::Kind::Sha1, |repository| {
                repository.git.object_hash()
            }),
            loose: FxHashMap::default(),
            database: repository.map(|repository| repository.git.clone().into_sync()),
            idle: Mutex::default(),
        }
    }

    pub fn keep(&mut self, bytes: Bytes) -> ContentId {
        let content = blob_id(self.hash, &bytes);
        self.add(content, Loose::Memory(bytes));
        content
    }

    pub fn add(&mut self, content: ContentId, loose: Loose) {
        if !matches!(self.loose.get(&content), Some(Loose::Memory(_))) {
            self.loose.insert(content, loose);
        }
    }

    pub fn id_of(&self, content: ContentId) -> ObjectId {
        ObjectId::from_bytes_or_panic(&content.0[..self.hash.len_in_bytes()])
    }

    /// `None` when the blob is larger than `most` bytes.
    fn read_blob(&self, path: &RepoPath, content: ContentId, most: u64) -> Result<Option<Bytes>> {
        let id = self.id_of(content);
        let missing =
            || missing_object(format!("the file `{path}`"), id).with_paths([path.clone()]);
        if id.is_empty_blob() {
            return Ok(Some(Bytes::new()));
        }
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let lent = idle().pop();
        let git = lent
            .or_else(|| Some(self.database.as_ref()?.to_thread_local()))
            .ok_or_else(missing)?;
        let bytes = match git.find_header(id) {
            Ok(header) if header.size() > most => Ok(None),
            _ => git
                .find_object(id)
                .map(|blob| Some(Bytes::copy_from_slice(&blob.data)))
                .map_err(|cause| or_out_of_memory(missing(), &cause)),
        };
        idle().push(git);
        bytes
    }
}

impl Contents for Objects {
    fn read(&self, path: &RepoPath, content: ContentId) -> Result<Option<Bytes>> {
        match self.loose.get(&content) {
            None => self.read_blob(path, content, limits::FILE_BYTES as u64),
            Some(Loose::Memory(bytes)) => {
                Ok(Some(bytes.clone()).filter(|bytes| bytes.len() <= limits::FILE_BYTES))
            }
            Some(Loose::Disk(location)) => {
                if std::fs::metadata(location)
                    .map_err(|_| file_moved(path))?
                    .len()
                    > limits::FILE_BYTES as u64
                {
                    return Ok(None);
                }
                let bytes = std::fs::read(location)
                    .map_err(|cause| Error::unreadable(format!("`{path}`"), cause))?;
                if blob_id(self.hash, &bytes) == content {
                    Ok(Some(bytes.into()))
                } else {
                    Err(file_moved(path))
                }
            }
        }
    }

    fn measure(&self, path: &RepoPath, content: ContentId) -> Result<(blake3::Hash, u64)> {
        let mut hasher = blake3::Hasher::new();
        match self.loose.get(&content) {
            None => hasher.update(&self.read_blob(path, content, u64::MAX)?.unwrap_or_default()),
            Some(Loose::Memory(bytes)) => hasher.update(bytes),
            Some(Loose::Disk(location)) => std::fs::File::open(location)
                .and_then(|file| hasher.update_reader(file))
                .map_err(|cause| Error::unreadable(format!("`{path}`"), cause))?,
        };
        Ok((hasher.finalize(), hasher.count()))
    }
}
