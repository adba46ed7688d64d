//! The report of `opcore api`.

use schemars::JsonSchema;
use serde::Serialize;
use strum::Display;

use super::Comparison;
use crate::base::path::RepoPath;

#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
pub enum ApiSchema {
    #[serde(rename = "opcore.api.v1")]
    V1,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ApiReport {
    pub schema: ApiSchema,
    pub comparison: Comparison,
    pub packages: Vec<PackageApi>,
    /// Some packages or changes are left out for brevity. Each bump still counts them all.
    pub truncated: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PackageApi {
    pub name: String,
    /// Its folder.
    pub path: String,
    pub bump: Bump,
    /// Every public name could be read, before and after.
    pub is_complete: bool,
    pub changes: Vec<ApiChange>,
}

/// The least step of the version that fits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Bump {
    Major,
    Minor,
    Patch,
    None,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct ApiChange {
    pub change: Difference,
    /// The path by which users name it.
    pub name: String,
    /// Where it is, or where it was if it is gone.
    pub path: RepoPath,
    pub line: u32,
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Difference {
    Breaking,
    /// For a person to judge, since types are not compared.
    Changed,
    Added,
}
