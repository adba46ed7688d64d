//! How a language runs its modules as it loads them, for replaying that without running anything.

use crate::model::view::{FileId, View};
use crate::semantic::Semantics;

pub type LeadsIn<'l> = &'l dyn Fn(FileId) -> bool;

pub struct Loading {
    /// What a file does as it is loaded, in order. Uses are left out unless `with_uses` is set.
    pub steps: for<'a> fn(&Semantics<'a>, FileId, bool) -> Vec<LoadStep<'a>>,
    /// The files that run before a file does, outermost first, though no import names them.
    pub prelude: fn(&View, FileId) -> Vec<FileId>,
    /// Any module can be the first one loaded. Otherwise only a file that nothing imports is.
    pub starts_anywhere: bool,
    /// Whether a test's runner may have loaded a cycle before the test. The last argument tells the files that lead into it.
    pub is_preloaded: fn(&View, FileId, LeadsIn<'_>) -> bool,
    /// A shell command that loads a file.
    pub command: fn(&View, FileId) -> String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LoadStep<'a> {
    /// How far the file has run when it takes the step. Names that are bound at an earlier position exist.
    pub position: u32,
    pub line: u32,
    pub action: Action<'a>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Action<'a> {
    Load(FileId),
    /// A load that may not happen, or whose failure is caught.
    MayLoad(FileId),
    /// Reads a name, which `module` binds at `position`.
    Read {
        module: FileId,
        name: &'a str,
        position: u32,
    },
}
