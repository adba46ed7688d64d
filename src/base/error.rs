//! Reasons why a run cannot go on. Broken source is not one of them: it travels beside the facts.

use super::named::named_enum;
use super::path::RepoPath;

named_enum! {
    IssueCode {
        NotARepository = "not_a_repository",
        BadRevision = "bad_revision",
        MissingHistory = "missing_history",
        MissingObject = "missing_object",
        UnmergedIndex = "unmerged_index",
        Unreadable = "unreadable",
        Unwritable = "unwritable",
        ViewMoved = "view_moved",
        BadRequest = "bad_request",
        BadConfiguration = "bad_configuration",
        BadLinks = "bad_links",
        BadArgument = "bad_argument",
        AmbiguousName = "ambiguous_name",
        MalformedManifest = "malformed_manifest",
        ParserFailed = "parser_failed",
        SyntaxError = "syntax_error",
        UnsupportedLanguage = "unsupported_language",
        ViewFileLimit = "view_file_limit",
        RequestSizeLimit = "request_size_limit",
        FileSizeLimit = "file_size_limit",
        ParserWorkLimit = "parser_work_limit",
        ImportFileLimit = "import_file_limit",
        SpecifierLimit = "specifier_limit",
        RustModuleLimit = "rust_module_limit",
        CallableFileLimit = "dedup_callable_file_limit",
        RegionFileLimit = "dedup_region_file_limit",
        ComparisonLimit = "dedup_comparison_limit",
        EvidenceMalformed = "dedup_exact_evidence_malformed",
        ImpactLimit = "impact_traversal_limit",
        ReplayLimit = "replay_limit",
        OutputLimit = "output_limit",
        PolicyChanged = "sense.policy_changed",
        UnusedPattern = "sense.unused_pattern",
        UnignoredPackages = "unignored_packages",
        BadSuppression = "sense.suppression_ignored",
        SurfaceUnavailable = "sense.documentation.public_surface_unavailable",
    }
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
