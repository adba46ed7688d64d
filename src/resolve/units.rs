//! Several files that are one node of the graph, as the production files of a Go package are.

use rustc_hash::FxHashMap;

use crate::model::view::FileId;

/// A unit is named by its first file. A file that is in no unit is its own node.
#[derive(Default)]
pub struct Units {
    nodes: FxHashMap<FileId, FileId>,
    members: FxHashMap<FileId, Vec<FileId>>,
    by_folder: FxHashMap<String, FileId>,
}

impl Units {
    /// Files must be added in order.
    pub fn add(&mut self, folder: &str, file: FileId) {
        let node = *self.by_folder.entry(folder.into()).or_insert(file);
        self.nodes.insert(file, node);
        self.members.entry(node).or_default().push(file);
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    pub fn node_of(&self, file: FileId) -> FileId {
        self.nodes.get(&file).copied().unwrap_or(file)
    }

    pub fn is_member(&self, file: FileId) -> bool {
        self.nodes.contains_key(&file)
    }

    pub fn members(&self, node: FileId) -> impl Iterator<Item = FileId> + Clone {
        let members = self.members.get(&node);
        let alone = if members.is_none() { Some(node) } else { None };
        members.into_iter().flatten().copied().chain(alone)
    }

    pub fn in_folder(&self, folder: &str) -> Option<FileId> {
        self.by_folder.get(folder).copied()
    }

    /// Every file that is in a unit, in order.
    pub fn files(&self) -> Vec<FileId> {
        let mut files: Vec<_> = self.nodes.keys().copied().collect();
        files.sort_unstable();
        files
    }

    pub fn extend(&mut self, other: Self) {
        self.nodes.extend(other.nodes);
        self.members.extend(other.members);
        self.by_folder.extend(other.by_folder);
    }
}
