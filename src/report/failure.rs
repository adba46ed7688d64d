//! What a query prints under `--json` when it has no answer.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Effect, Issue, Status};
use crate::base::error::Error;

#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
pub enum FailureSchema {
    #[serde(rename = "opcore.failure.v1")]
    V1,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FailureReport {
    pub schema: FailureSchema,
    /// Always `incomplete`.
    pub status: Status,
    pub issues: Vec<Issue>,
}

impl From<Error> for FailureReport {
    fn from(error: Error) -> Self {
        Self {
            schema: FailureSchema::V1,
            status: Status::Incomplete,
            issues: vec![Issue::new(error, Effect::Incomplete)],
        }
    }
}
