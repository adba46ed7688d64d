//! The report of `opcore conflicts`.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Finding, Issue, Status};

#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
pub enum ConflictsSchema {
    #[serde(rename = "opcore.conflicts.v1")]
    V1,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ConflictsReport {
    pub schema: ConflictsSchema,
    pub others: Vec<Other>,
    /// Under `--all`: each two worktrees.
    pub pairs: Vec<Pair>,
    /// Some others or pairs are left out for brevity.
    pub truncated: bool,
    /// The others are revisions that the user named.
    #[serde(skip)]
    pub are_named: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Other {
    /// The revision, the branch, or the folder of a detached worktree.
    pub name: String,
    /// It is a locked worktree. That does not keep it from being judged.
    pub locked: bool,
    #[serde(flatten)]
    pub meeting: Meeting,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Pair {
    pub names: [String; 2],
    #[serde(flatten)]
    pub meeting: Meeting,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Meeting {
    pub status: Status,
    /// What the merge has, and neither side.
    pub findings: Vec<Finding>,
    pub findings_truncated: bool,
    /// Why it could not be judged.
    pub issues: Vec<Issue>,
}

impl ConflictsReport {
    /// The state of someone else's worktree blocks nobody, but a revision that was asked for must be judged.
    pub fn passes(&self) -> bool {
        let blocks = |it: &Meeting| {
            it.status == Status::Findings || (self.are_named && it.status == Status::Incomplete)
        };
        !self.meetings().any(blocks)
    }

    pub fn meetings(&self) -> impl Iterator<Item = &Meeting> {
        self.others
            .iter()
            .map(|other| &other.meeting)
            .chain(self.pairs.iter().map(|pair| &pair.meeting))
    }
}
