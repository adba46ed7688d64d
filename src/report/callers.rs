//! The report of `opcore callers`.

use schemars::JsonSchema;
use serde::Serialize;
use strum::Display;

use super::query::Certainty;
use crate::base::path::RepoPath;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
pub enum CallersSchema {
    #[serde(rename = "opcore.callers.v1")]
    V1,
}

/// Why a use may, or may not, be of the node.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema, Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum PossibleReason {
    /// It names a method of an interface, trait or base class, and the node may run in its place.
    ThroughBase,
    UnknownReceiver,
    PropertyRead,
    UnresolvedName,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CallersReport {
    pub schema: CallersSchema,
    pub node: String,
    /// Nearest first, then by place.
    pub callers: Vec<Caller>,
    pub possible: Vec<PossibleCaller>,
    pub caller_count: usize,
    pub possible_count: usize,
    pub truncated: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Caller {
    /// The node that the use is in.
    pub id: String,
    pub path: RepoPath,
    pub line: u32,
    /// The source line.
    pub text: String,
    pub depth: usize,
    pub certainty: Certainty,
}

#[derive(Serialize, JsonSchema)]
pub struct PossibleCaller {
    pub id: String,
    pub path: RepoPath,
    pub line: u32,
    pub text: String,
    pub reason: PossibleReason,
}
