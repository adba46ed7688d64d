//! What opcore prints, as types of its own, so that an internal rename cannot alter the contract.
//!
//! Fields and codes may be added. None may change or go.

pub mod api;
pub mod callers;
pub mod conflicts;
pub mod failure;
mod finding;
pub mod fix;
pub mod query;
pub mod review;
mod sense;
pub mod tests;

pub use finding::*;
use schemars::JsonSchema;
pub use sense::*;
use serde::Serialize;
use strum::Display;

use crate::base::error::{Error, IssueCode};
use crate::base::path::RepoPath;
use crate::model::edge::GapKind;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema, Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ComparisonMode {
    Worktree,
    Staged,
    Exact,
    #[serde(rename = "pr")]
    #[strum(serialize = "pr")]
    PullRequest,
    Hypothetical,
    Directory,
    Merge,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Comparison {
    pub mode: ComparisonMode,
    pub base: BaseRevision,
    pub target: TargetRevision,
    /// The names of folders that a folder view leaves out.
    pub omitted: Vec<String>,
}

impl Comparison {
    pub fn of(mode: ComparisonMode) -> Self {
        Self {
            mode,
            base: BaseRevision::default(),
            target: TargetRevision::default(),
            omitted: Vec::new(),
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct BaseRevision {
    pub requested: Option<String>,
    pub resolved: Option<String>,
    /// What was compared: the merge base, where one was asked for.
    pub effective: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct TargetRevision {
    pub requested: Option<String>,
    pub resolved: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Gap {
    pub path: RepoPath,
    pub line: u32,
    pub specifier: String,
    pub kind: GapKind,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema, Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Side {
    Before,
    After,
}

/// What an issue does to the status.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    None,
    Partial,
    Incomplete,
}

/// Something about the run itself, as opposed to a finding about the change.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Issue {
    pub code: IssueCode,
    pub message: String,
    pub next_step: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<RepoPath>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub views: Vec<Side>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stage: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<usize>,
    /// How much was done before the limit was reached.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub processed: Option<usize>,
    #[serde(skip)]
    pub effect: Effect,
    /// It concerns only files that the change leaves alone.
    #[serde(skip)]
    pub is_old: bool,
}

impl Issue {
    pub fn new(error: Error, effect: Effect) -> Self {
        let Error {
            code,
            message,
            next_step,
            paths,
            limit,
        } = error;
        Self {
            code,
            message,
            next_step,
            paths,
            views: Vec::new(),
            stage: None,
            limit,
            processed: None,
            effect,
            is_old: false,
        }
    }

    pub fn in_stage(self, stage: &'static str, processed: usize) -> Self {
        Self {
            stage: Some(stage),
            processed: Some(processed),
            views: vec![Side::After],
            ..self
        }
    }
}
