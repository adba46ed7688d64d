//! A finding and its evidence.

use schemars::JsonSchema;
use serde::Serialize;
use strum::Display;

use super::fix::Edit;
use crate::base::path::RepoPath;
use crate::model::code::{Level, RuleCode};
use crate::model::edge::EdgeKind;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Finding {
    pub code: RuleCode,
    pub level: Level,
    pub path: RepoPath,
    pub line: u32,
    pub message: String,
    pub help: String,
    /// The reason that a suppression gives, or why an error is only a warning.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Where the fault comes from, when that is not the finding's own place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    /// Why a broken name, member or call is believed to be broken.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ground: Option<Ground>,
    /// Under `--merge-into`: the target does not have it by itself.
    #[serde(rename = "onlyWhenMerged", skip_serializing_if = "std::ops::Not::not")]
    pub only_when_merged: bool,
    /// `opcore fix` would repair it.
    pub fixable: bool,
    /// The edits of that repair. One that serves several findings stands with the nearest.
    #[serde(skip)]
    pub edits: Vec<Edit>,
    /// The name or the string that it is about, where there is one.
    #[serde(skip)]
    pub subject: String,
    /// The bytes at which its file spells the subject, where those are known to name what was lost.
    #[serde(skip)]
    pub offsets: Vec<usize>,
    /// It is suppressed by a comment that the change itself adds.
    #[serde(skip)]
    pub has_new_excuse: bool,
    /// The change removed what the code led to.
    #[serde(skip)]
    pub is_lost: bool,
    /// Tells this finding from others of its code, whatever its line.
    #[serde(skip)]
    pub identity: String,
    /// The hops of a cycle, the copies of a duplicate, or just the finding's own line.
    #[serde(skip)]
    pub places: Vec<Place>,
    #[serde(skip)]
    pub evidence: Evidence,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, JsonSchema)]
pub struct Cause {
    pub path: RepoPath,
    pub line: u32,
}

/// A crash on loading, with the way to it.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ImportOrderFailure {
    /// The file that is loaded first.
    pub entry: RepoPath,
    pub path: RepoPath,
    pub line: u32,
    pub name: String,
    /// From the entry to `path`.
    pub chain: Vec<RepoPath>,
}

/// A fault that the before view had, and the change removed or made smaller.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Mended {
    pub code: RuleCode,
    pub path: RepoPath,
    pub message: String,
}

#[derive(Debug, Clone)]
pub struct Place {
    pub path: RepoPath,
    pub line: u32,
    pub last_line: u32,
    pub label: String,
    /// The source there, on one line. Filled in only for what is shown to people.
    pub excerpt: String,
}

impl Place {
    pub fn new(path: &RepoPath, line: u32, last_line: u32, label: impl Into<String>) -> Self {
        Self {
            path: path.clone(),
            line,
            last_line,
            label: label.into(),
            excerpt: String::new(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ground {
    /// The lookup saw everything that could supply the name.
    Closed,
    /// The change removed what the use led to, and nothing else could stand in for it.
    Lost,
    /// Neither of those, so it is only a warning.
    Likely,
}

#[derive(Debug, Clone)]
pub enum Evidence {
    None,
    Cycle(Cycle),
    Duplicate(Duplicate),
    Interface(InterfaceFinding),
    Documentation(Requirement),
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cycle {
    pub members: Vec<RepoPath>,
    pub member_count: usize,
    pub members_truncated: bool,
    pub trigger: Trigger,
    /// From the trigger's importer, through its target, and back.
    pub witness: Vec<RepoPath>,
    pub witness_truncated: bool,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Trigger {
    pub from: RepoPath,
    pub to: RepoPath,
    pub kind: EdgeKind,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema, Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum DuplicateKind {
    IdenticalFile,
    CallableBody,
    TokenRegion,
    RenamedBody,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Duplicate {
    pub class_id: String,
    pub kind: DuplicateKind,
    pub before_count: usize,
    pub after_count: usize,
    pub introduced_count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token_count: Option<usize>,
    /// Changed ones first.
    pub occurrences: Vec<Occurrence>,
    pub occurrences_truncated: bool,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Occurrence {
    pub path: RepoPath,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<LineRange>,
    pub changed: bool,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct LineRange {
    pub start: Position,
    pub end: Position,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Position {
    pub line: u32,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct InterfaceFinding {
    pub code: RuleCode,
    pub path: RepoPath,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<RepoPath>,
    /// A shape's name, or for selectors `value` or `type`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entity: Option<String>,
    pub before: usize,
    pub after: usize,
    pub limit: usize,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema, Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Obligation {
    NewlyImportant,
    PublicSurfaceChanged,
    Renamed,
    Deleted,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Requirement {
    pub code: RuleCode,
    pub path: RepoPath,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before_path: Option<RepoPath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub document: Option<RepoPath>,
    pub reasons: Vec<Obligation>,
}

impl Finding {
    /// The reason that a suppression gives, or else what was found.
    pub fn reason(&self) -> &str {
        match &self.note {
            Some(reason) if self.level == Level::Suppressed => reason,
            _ => &self.message,
        }
    }
}
