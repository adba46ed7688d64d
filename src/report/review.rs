//! What the summary of a pull request says besides its findings.

use super::api::PackageApi;
use crate::base::path::RepoPath;

#[derive(Debug, Default)]
pub struct Review {
    pub moves: Vec<Move>,
    pub definitions: Vec<DefinitionChange>,
    /// Only those that have changes.
    pub packages: Vec<PackageApi>,
}

/// Of one file, of a folder's files, or of definitions between two files.
#[derive(Debug)]
pub struct Move {
    pub from: String,
    pub to: String,
    pub count: usize,
    pub noun: &'static str,
}

#[derive(Debug)]
pub struct DefinitionChange {
    pub fate: Fate,
    pub path: RepoPath,
    pub name: String,
    /// The places that certainly use it: before the change if it is removed, else after.
    pub uses: usize,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Removed,
    /// From this name.
    Renamed(String),
    /// A sentence that says which of its parameters changed.
    Retyped(String),
    Added,
}
