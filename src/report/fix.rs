//! The report of `opcore fix`.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Finding, Issue, Status};
use crate::base::error::Error;
use crate::base::path::RepoPath;
use crate::model::code::RuleCode;

#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
pub enum FixSchema {
    #[serde(rename = "opcore.fix.v1")]
    V1,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FixReport {
    pub schema: FixSchema,
    /// The gate's, on the result.
    pub status: Status,
    pub outcome: Ending,
    /// The edits are on disk. Under `--diff` they are not.
    pub written: bool,
    pub edits: Vec<Edit>,
    /// The findings of the result, and then the merely possible uses of what was renamed.
    pub left: Vec<Finding>,
    /// Some edits or findings are left out of this report for brevity.
    pub truncated: bool,
    pub issues: Vec<Issue>,
    /// The edits as `git apply` takes them.
    #[serde(skip)]
    pub patch: Vec<u8>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Finished,
    /// An error, or a possible use of a name that is gone, remains.
    Unfinished,
    NothingToDo,
}

impl From<Error> for FixReport {
    /// Of a run that could not go on, and so wrote nothing.
    fn from(error: Error) -> Self {
        Self {
            schema: FixSchema::V1,
            status: Status::Incomplete,
            written: false,
            edits: Vec::new(),
            left: Vec::new(),
            truncated: false,
            issues: vec![Issue::new(error, super::Effect::Incomplete)],
            outcome: Ending::Unfinished,
            patch: Vec::new(),
        }
    }
}

/// One replacement, placed in the file as it was before any of them.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Edit {
    pub path: RepoPath,
    pub line: u32,
    /// From 1, in UTF-16 code units.
    pub column: u32,
    pub code: RuleCode,
    pub old: String,
    pub new: String,
}

impl Edit {
    /// The line and the column just past the old text.
    pub fn end(&self) -> (u32, u32) {
        let width = |text: &str| text.encode_utf16().count() as u32;
        match self.old.rsplit_once('\n') {
            Some((_, last)) => (
                self.line + self.old.matches('\n').count() as u32,
                width(last) + 1,
            ),
            None => (self.line, self.column + width(&self.old)),
        }
    }
}
