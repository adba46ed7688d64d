//! Reasons why a run cannot go on. Broken source is not one of them: it travels beside the facts.

use super::path::RepoPath;
use schemars::JsonSchema;
use serde::Serialize;
use strum::Display;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema, Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum IssueCode {
    NotARepository,
    BadRevision,
    MissingHistory,
    MissingObject,
    UnmergedIndex,
    Unreadable,
    Unwritable,
    ViewMoved,
    BadRequest,
    BadConfiguration,
    BadLinks,
    BadArgument,
    AmbiguousName,
    MalformedManifest,
    ParserFailed,
    SyntaxError,
    NameInDoubt,
    UnsupportedLanguage,
    ViewFileLimit,
    RequestSizeLimit,
    FileSizeLimit,
    ParserWorkLimit,
    ImportFileLimit,
    SpecifierLimit,
    RustModuleLimit,
    #[serde(rename = "dedup_callable_file_limit")]
    #[strum(serialize = "dedup_callable_file_limit")]
    CallableFileLimit,
    #[serde(rename = "dedup_region_file_limit")]
    #[strum(serialize = "dedup_region_file_limit")]
    RegionFileLimit,
    #[serde(rename = "dedup_comparison_limit")]
    #[strum(serialize = "dedup_comparison_limit")]
    ComparisonLimit,
    #[serde(rename = "dedup_exact_evidence_malformed")]
    #[strum(serialize = "dedup_exact_evidence_malformed")]
    EvidenceMalformed,
    #[serde(rename = "impact_traversal_limit")]
    #[strum(serialize = "impact_traversal_limit")]
    ImpactLimit,
    ReplayLimit,
    OutputLimit,
    #[serde(rename = "sense.policy_changed")]
    #[strum(serialize = "sense.policy_changed")]
    PolicyChanged,
    #[serde(rename = "sense.unused_pattern")]
    #[strum(serialize = "sense.unused_pattern")]
    UnusedPattern,
    UnignoredPackages,
    #[serde(rename = "sense.suppression_ignored")]
    #[strum(serialize = "sense.suppression_ignored")]
    BadSuppression,
    #[serde(rename = "sense.documentation.public_surface_unavailable")]
    #[strum(serialize = "sense.documentation.public_surface_unavailable")]
    SurfaceUnavailable,
}

#[derive(Debug, Clone)]
pub struct Error {
    pub code: IssueCode,
    pub message: String,
    pub next_step: String,
    pub paths: Vec<RepoPath>,
    pub limit: Option<usize>,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn new(code: IssueCode, message: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            next_step: next_step.into(),
            paths: Vec::new(),
            limit: None,
        }
    }

    pub fn unreadable(what: impl std::fmt::Display, cause: impl std::fmt::Display) -> Self {
        let message = format!("cannot read {what}: {cause}");
        Self::new(
            IssueCode::Unreadable,
            message,
            "check that it exists, is whole and may be read, then run again",
        )
    }

    pub fn unwritable(what: impl std::fmt::Display, cause: impl std::fmt::Display) -> Self {
        let message = format!("cannot write {what}: {cause}");
        Self::new(
            IssueCode::Unwritable,
            message,
            "check its permissions and the free space, then run again",
        )
    }

    pub fn with_paths(self, paths: impl IntoIterator<Item = RepoPath>) -> Self {
        Self {
            paths: paths.into_iter().collect(),
            ..self
        }
    }

    pub fn with_limit(self, limit: usize) -> Self {
        Self {
            limit: Some(limit),
            ..self
        }
    }
}
