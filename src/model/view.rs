//! One immutable state of a repository. Nothing that holds a `View` knows whether it came from a tree, the
//! index, the worktree, a folder or a hypothetical edit.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::language::FileClass;
use crate::base::digest::Digest;
use crate::base::error::Error;
use crate::base::error::Result;
use crate::base::memo::Memo;
use crate::base::path::RepoPath;
use crate::base::text;

/// A path's place among all the paths of a run. It is the same in every view, and ordered like the paths.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct FileId(pub u32);

impl FileId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A Git object id, padded with zeros to the longest kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ContentId(pub [u8; 32]);

impl ContentId {
    pub fn new(bytes: &[u8]) -> Self {
        let mut id = [0; 32];
        id[..bytes.len()].copy_from_slice(bytes);
        Self(id)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Mode {
    File,
    Executable,
    Symlink,
    Submodule,
    /// Source that a merge could not settle.
    Unmerged,
}

impl Mode {
    pub fn is_opaque(self) -> bool {
        matches!(self, Self::Symlink | Self::Submodule | Self::Unmerged)
    }

    pub fn octal(self) -> &'static str {
        match self {
            Self::File => "100644",
            Self::Executable => "100755",
            Self::Symlink => "120000",
            Self::Submodule => "160000",
            Self::Unmerged => "000000",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Entry {
    pub content: ContentId,
    pub mode: Mode,
}

/// The files of one view, sorted by path.
pub type Listing = Vec<(RepoPath, Entry)>;

/// Where the bytes behind content ids are.
pub trait Contents: Send + Sync {
    /// `None` when the content is over the file size limit.
    fn read(&self, path: &RepoPath, content: ContentId) -> Result<Option<Bytes>>;

    /// The BLAKE3 digest and the size, however large the content is.
    fn measure(&self, path: &RepoPath, content: ContentId) -> Result<(blake3::Hash, u64)>;
}

struct Paths {
    sorted: Vec<RepoPath>,
    classes: Vec<FileClass>,
    ids: FxHashMap<RepoPath, FileId>,
}

/// Some contents in memory, over all the others.
struct Overlay {
    own: FxHashMap<ContentId, Bytes>,
    below: Arc<dyn Contents>,
}

impl Contents for Overlay {
    fn read(&self, path: &RepoPath, content: ContentId) -> Result<Option<Bytes>> {
        match self.own.get(&content) {
            Some(bytes) => Ok(Some(bytes.clone())),
            None => self.below.read(path, content),
        }
    }

    fn measure(&self, path: &RepoPath, content: ContentId) -> Result<(blake3::Hash, u64)> {
        match self.own.get(&content) {
            Some(bytes) => Ok((blake3::hash(bytes), bytes.len() as u64)),
            None => self.below.measure(path, content),
        }
    }
}

pub struct View {
    paths: Arc<Paths>,
    entries: Vec<Option<Entry>>,
    contents: Arc<dyn Contents>,
    /// The manifests that have been parsed, shared by the views of a run.
    parsed: Arc<Memo<(FileId, ContentId), Arc<dyn Any + Send + Sync>>>,
    /// The first read that failed in any view of the run.
    failure: Arc<std::sync::OnceLock<Error>>,
    identity: std::sync::OnceLock<String>,
    /// Folders that capture left out: what is in them is unknown, not absent.
    pub omitted: Vec<RepoPath>,
}

impl View {
    /// Makes a view of each listing, all over one numbering of their paths.
    pub fn align(listings: Vec<Listing>, contents: Arc<dyn Contents>) -> Vec<Self> {
        let capacity = listings.iter().map(Vec::len).max().unwrap_or(0) + 16;
        let mut columns: Vec<Vec<Option<Entry>>> = listings
            .iter()
            .map(|_| Vec::with_capacity(capacity))
            .collect();
        let mut rests: Vec<_> = listings
            .iter()
            .map(|listing| listing.iter().peekable())
            .collect();
        let mut sorted = Vec::with_capacity(capacity);
        while let Some(path) = rests
            .iter_mut()
            .filter_map(|rest| rest.peek().copied())
            .map(|(path, _)| path)
            .min()
        {
            for (rest, column) in rests.iter_mut().zip(&mut columns) {
                column.push(
                    rest.next_if(|(next, _)| next == path)
                        .map(|(_, entry)| *entry),
                );
            }
            sorted.push(path.clone());
        }
        let (classes, ids) = rayon::join(
            || {
                sorted
                    .par_iter()
                    .with_min_len(4096)
                    .map(|path| FileClass::of(path))
                    .collect()
            },
            || sorted.iter().cloned().zip((0..).map(FileId)).collect(),
        );
        let paths = Arc::new(Paths {
            sorted,
            classes,
            ids,
        });
        let (parsed, failure) = (
            Arc::<Memo<_, _>>::default(),
            Arc::<std::sync::OnceLock<_>>::default(),
        );
        let view = |entries| Self {
            paths: paths.clone(),
            entries,
            contents: contents.clone(),
            parsed: parsed.clone(),
            failure: failure.clone(),
            identity: Default::default(),
            omitted: Vec::new(),
        };
        columns.into_iter().map(view).collect()
    }

    /// The same view with other text in some of its files.
    pub fn amended<'t>(&self, texts: impl IntoIterator<Item = (FileId, &'t str)>) -> Self {
        let (mut entries, mut own) = (self.entries.clone(), FxHashMap::default());
        for (file, text) in texts {
            if let Some(entry) = &mut entries[file.index()] {
                entry.content = ContentId(blake3::hash(text.as_bytes()).into());
                own.insert(entry.content, Bytes::copy_from_slice(text.as_bytes()));
            }
        }
        Self {
            paths: self.paths.clone(),
            entries,
            contents: Arc::new(Overlay {
                own,
                below: self.contents.clone(),
            }),
            parsed: self.parsed.clone(),
            failure: self.failure.clone(),
            identity: Default::default(),
            omitted: self.omitted.clone(),
        }
    }

    #[cfg(test)]
    pub fn emptied(&self) -> Self {
        Self {
            entries: vec![None; self.entries.len()],
            ..self.amended([])
        }
    }

    /// How many ids there are, counting those of files that only other views have.
    pub fn id_count(&self) -> usize {
        self.entries.len()
    }

    pub fn ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.entries.len() as u32).map(FileId)
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.ids().filter(|file| self.has(*file))
    }

    pub fn path(&self, file: FileId) -> &RepoPath {
        &self.paths.sorted[file.index()]
    }

    pub fn class(&self, file: FileId) -> FileClass {
        self.paths.classes[file.index()]
    }

    pub fn entry(&self, file: FileId) -> Option<Entry> {
        self.entries[file.index()]
    }

    pub fn content(&self, file: FileId) -> Option<ContentId> {
        self.entry(file).map(|entry| entry.content)
    }

    pub fn has(&self, file: FileId) -> bool {
        self.entries[file.index()].is_some()
    }

    pub fn is_opaque(&self, file: FileId) -> bool {
        self.entry(file).is_some_and(|entry| entry.mode.is_opaque())
    }

    /// The id of a path that any view of the run has.
    pub fn id_of(&self, path: &str) -> Option<FileId> {
        self.paths.ids.get(path).copied()
    }

    pub fn find(&self, path: &str) -> Option<FileId> {
        self.id_of(path).filter(|file| self.has(*file))
    }

    pub fn starting_with(&self, prefix: &str) -> impl Iterator<Item = FileId> + use<'_> {
        let Range { start, end } = prefix_range(&self.paths.sorted, prefix, |path| path);
        (start as u32..end as u32)
            .map(FileId)
            .filter(|file| self.has(*file))
    }

    /// The files below a folder, at any depth.
    pub fn within(&self, folder: &str) -> impl Iterator<Item = FileId> + use<'_> {
        self.starting_with(&if folder.is_empty() {
            String::new()
        } else {
            format!("{folder}/")
        })
    }

    /// The files directly in a folder. What lies deeper is stepped over, not read.
    pub fn children(&self, folder: &str) -> impl Iterator<Item = FileId> + use<'_> {
        let (sorted, prefix) = (
            &self.paths.sorted,
            if folder.is_empty() {
                String::new()
            } else {
                format!("{folder}/")
            },
        );
        let Range {
            start: mut next,
            end,
        } = prefix_range(sorted, &prefix, |path| path);
        let all = std::iter::from_fn(move || {
            while next < end {
                let Some(slash) = sorted[next][prefix.len()..].find('/') else {
                    next += 1;
                    return Some(FileId(next as u32 - 1));
                };
                let inner = &sorted[next][..=prefix.len() + slash];
                next += sorted[next..end].partition_point(|path| path.starts_with(inner));
            }
            None
        });
        all.filter(|file| self.has(*file))
    }

    /// `None` for a file that is absent, opaque or over the size limit.
    pub fn bytes(&self, file: FileId) -> Result<Option<Bytes>> {
        match self.entry(file) {
            Some(entry) if !entry.mode.is_opaque() => self
                .contents
                .read(self.path(file), entry.content)
                .inspect_err(|error| _ = self.failure.set(error.clone())),
            _ => Ok(None),
        }
    }

    pub fn text(&self, file: FileId) -> Result<Option<String>> {
        Ok(self
            .bytes(file)?
            .map(|bytes| text::decode(&bytes).into_owned()))
    }

    /// A file's text, for code that cannot pass an error on. A read that fails ends the run at `check`.
    pub fn read(&self, file: FileId) -> Option<String> {
        self.text(file).unwrap_or_default()
    }

    /// Fails if any read has, so that no answer rests on a file that was taken for empty.
    pub fn check(&self) -> Result<()> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// A manifest as its language reads it. Each content is parsed once in a run.
    pub fn parsed<T: Any + Send + Sync>(
        &self,
        file: FileId,
        parse: impl FnOnce(&str) -> T,
    ) -> Result<Arc<T>> {
        let key = self.content(file).map(|content| (file, content));
        if let Some(Ok(known)) = key.and_then(|key| self.parsed.get(&key)).map(Arc::downcast) {
            return Ok(known);
        }
        let manifest = Arc::new(parse(&self.text(file)?.unwrap_or_default()));
        if let Some(key) = key {
            self.parsed.keep(key, manifest.clone());
        }
        Ok(manifest)
    }

    /// The BLAKE3 digest in hex and the size. A submodule has no bytes, so its commit id stands in.
    pub fn measure(&self, file: FileId) -> Result<Option<(String, u64)>> {
        let Some(entry) = self.entry(file) else {
            return Ok(None);
        };
        let (hash, size) = match entry.mode {
            Mode::Submodule => (blake3::hash(&entry.content.0), 0),
            _ => self.contents.measure(self.path(file), entry.content)?,
        };
        Ok(Some((hash.to_hex().to_string(), size)))
    }

    /// The files that differ between two views of one run.
    pub fn differences(&self, other: &Self) -> Vec<FileId> {
        self.ids()
            .filter(|file| self.entry(*file) != other.entry(*file))
            .collect()
    }

    pub fn identity(&self) -> &str {
        self.identity.get_or_init(|| self.digest())
    }

    fn digest(&self) -> String {
        let mut digest = Digest::default();
        for (path, entry) in self.paths.sorted.iter().zip(&self.entries) {
            if let Some(entry) = entry {
                digest.add(path.as_bytes());
                digest.add([entry.mode as u8]);
                digest.add(entry.content.0);
            }
        }
        digest.hex()
    }
}

/// The items of a sorted list whose path starts with `prefix`.
pub fn prefix_range<T>(sorted: &[T], prefix: &str, path: impl Fn(&T) -> &RepoPath) -> Range<usize> {
    let start = sorted.partition_point(|item| &**path(item) < prefix);
    start..start + sorted[start..].partition_point(|item| path(item).starts_with(prefix))
}
