//! The gate's report.

use schemars::JsonSchema;
use serde::Serialize;
use strum::Display;

use super::review::Review;
use super::{
    Comparison, Cycle, Duplicate, Evidence, Finding, Gap, ImportOrderFailure, InterfaceFinding,
    Issue, Mended, Requirement,
};
use crate::base::path::RepoPath;
use crate::config::ResolutionMode;
use crate::model::code::{Level, Preset};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
pub enum SenseSchema {
    #[serde(rename = "opcore.sense.v1")]
    V1,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema, Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    Incomplete,
    Findings,
    Partial,
    Clean,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SenseReport {
    pub schema: SenseSchema,
    pub status: Status,
    /// Source files only.
    /// What the run comes to, as its last line and its exit code say.
    pub verdict: Verdict,
    pub changed_files: usize,
    /// A digest of the views and the settings; empty when they could not be read.
    pub valid_as_of: String,
    pub comparison: Comparison,
    pub findings: Vec<Finding>,
    pub introduced_cycles: Vec<Cycle>,
    pub introduced_duplicates: Vec<Duplicate>,
    pub interface_findings: Vec<InterfaceFinding>,
    pub documentation_requirements: Vec<Requirement>,
    pub import_order_failures: Vec<ImportOrderFailure>,
    /// The gaps that the before view did not have.
    pub introduced_gaps: Vec<Gap>,
    pub mended: Vec<Mended>,
    /// The types that the change alters and untouched files rely on. Only a type checker can judge those uses.
    pub unchecked: Vec<Unchecked>,
    /// The tests that the change deletes, but for those whose subject went too or that have a successor.
    pub removed_tests: Vec<RemovedTest>,
    pub findings_truncated: bool,
    pub totals: Totals,
    pub observations: Observations,
    pub before: ViewSummary,
    pub after: ViewSummary,
    pub dedup_coverage: DedupCoverage,
    pub documentation_coverage: DocumentationCoverage,
    pub effective_policy: Policy,
    pub issues: Vec<Issue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timing: Option<Timing>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache: Option<CacheUse>,
    /// Coverage is partial, and the settings do not allow that.
    #[serde(skip)]
    pub refuses_partial: bool,
    #[serde(skip)]
    pub views_are_equal: bool,
    #[serde(skip)]
    pub is_advisory: bool,
    /// There is no configuration, and `recommended` would let the change pass.
    #[serde(skip)]
    pub passes_if_recommended: bool,
    #[serde(skip)]
    pub review: Review,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Unchecked {
    pub name: String,
    pub path: RepoPath,
    pub line: u32,
    pub users: Vec<RepoPath>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Passed,
    Blocked,
    NotJudged,
}

/// As the before view had it.
#[derive(Debug, Serialize, JsonSchema)]
pub struct RemovedTest {
    pub name: String,
    pub path: RepoPath,
    pub line: u32,
}

/// What was found, whether or not the lists were cut.
#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    pub errors: usize,
    pub warnings: usize,
    pub suppressed: usize,
    pub new_gaps: usize,
    /// The findings that `opcore fix` would repair.
    pub fixable: usize,
}

impl SenseReport {
    pub fn add_totals(&mut self) {
        let count = |level| {
            self.findings
                .iter()
                .filter(|finding| finding.level == level)
                .count()
        };
        let (errors, warnings, suppressed) = (
            count(Level::Error),
            count(Level::Warn),
            count(Level::Suppressed),
        );
        self.totals = Totals {
            errors,
            warnings,
            suppressed,
            new_gaps: self.introduced_gaps.len(),
            fixable: self.findings.iter().filter(|it| it.fixable).count(),
        };
    }

    pub fn count(&self, level: Level) -> usize {
        match level {
            Level::Error => self.totals.errors,
            Level::Warn => self.totals.warnings,
            Level::Suppressed => self.totals.suppressed,
        }
    }

    /// Fills the lists of cycles, copies and the rest from the findings.
    pub fn list_evidence(&mut self) {
        (self.introduced_cycles, self.introduced_duplicates) = Default::default();
        (self.interface_findings, self.documentation_requirements) = Default::default();
        for finding in &self.findings {
            match finding.evidence.clone() {
                Evidence::None => {}
                Evidence::Cycle(cycle) => self.introduced_cycles.push(cycle),
                Evidence::Duplicate(duplicate) => self.introduced_duplicates.push(duplicate),
                Evidence::Interface(growth) => self.interface_findings.push(growth),
                Evidence::Documentation(requirement) => {
                    self.documentation_requirements.push(requirement)
                }
            }
        }
        self.introduced_cycles
            .sort_by(|one, other| one.members.cmp(&other.members));
    }

    /// To be called again whenever the status, or what is allowed, has changed.
    pub fn settle_verdict(&mut self) {
        self.verdict = match self.status {
            Status::Incomplete => Verdict::NotJudged,
            _ if self.passes() => Verdict::Passed,
            _ => Verdict::Blocked,
        };
    }

    pub fn passes(&self) -> bool {
        let is_blocked = self.status == Status::Findings && !self.is_advisory;
        self.status != Status::Incomplete && !self.refuses_partial && !is_blocked
    }
}

#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Observations {
    pub dependency_deltas: Vec<DependencyDelta>,
    pub impact: Vec<Impact>,
    pub high_impact_changes: Vec<HighImpactChange>,
    pub interfaces: Vec<InterfaceDelta>,
    pub important_nodes: Vec<ImportantNode>,
    /// Changed files that no rule reads, for review by eye.
    pub unmodeled_changes: Vec<RepoPath>,
    /// Folders that import each other directly for the first time.
    #[serde(skip)]
    pub new_folder_dependencies: Vec<(String, String)>,
    /// For the changed file with the most dependents: how many files load it, type-only imports left out.
    #[serde(skip)]
    pub widest_reach: Option<Reach>,
    /// These lists were cut to fit the report's size limit. No verdict rests on them.
    pub truncated: bool,
}

#[derive(Debug)]
pub struct Reach {
    pub path: String,
    pub direct: usize,
    pub all: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DependencyDelta {
    pub path: RepoPath,
    pub deleted: bool,
    pub before_runtime: usize,
    pub after_runtime: usize,
    pub runtime_delta: isize,
    pub before_type_only: usize,
    pub after_type_only: usize,
    pub type_only_delta: isize,
    pub before_structural: usize,
    pub after_structural: usize,
    pub structural_delta: isize,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Impact {
    pub path: RepoPath,
    pub deleted: bool,
    pub confirmed_direct_dependents: usize,
    pub confirmed_reachable_dependents: usize,
    pub reachable_count_is_lower_bound: bool,
    pub sample: Vec<RepoPath>,
    pub sample_truncated: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HighImpactChange {
    pub path: RepoPath,
    pub confirmed_direct_dependents: usize,
    pub threshold: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct InterfaceDelta {
    pub path: RepoPath,
    pub before_exports: usize,
    pub after_exports: usize,
    pub before_public_surface_authoritative: bool,
    pub after_public_surface_authoritative: bool,
    pub public_surface_changed: bool,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ImportantNode {
    pub path: RepoPath,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before_path: Option<RepoPath>,
    pub deleted: bool,
    pub newly_important: bool,
    pub public_surface_changed: bool,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ViewSummary {
    pub view_id: String,
    /// Source files only.
    pub files: usize,
    pub runtime_edges: usize,
    pub type_only_edges: usize,
    pub structural_edges: usize,
    pub deferred_edges: usize,
    pub asset_edges: usize,
    pub coverage: Coverage,
    pub interface_coverage: InterfaceCoverage,
    pub resolution_gaps: Vec<Gap>,
    pub resolution_gaps_truncated: bool,
    pub resolution_gap_count: usize,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Coverage {
    pub resolved_references: usize,
    pub external_references: usize,
    /// A part of the external ones.
    pub node_builtin_references: usize,
    pub ambiguous_references: usize,
    pub unresolved_references: usize,
    pub unsupported_dynamic_references: usize,
    pub parser_failed_files: usize,
    pub unsupported_files: usize,
    pub truncated_files: usize,
    pub configuration_errors: usize,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct InterfaceCoverage {
    pub authoritative_files: usize,
    pub non_authoritative_files: usize,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct DedupCoverage {
    pub before: DedupViewCoverage,
    pub after: DedupViewCoverage,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DedupViewCoverage {
    pub request_truncated: bool,
    pub malformed_evidence: bool,
}

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    JsonSchema,
    Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Registry {
    #[default]
    NotRead,
    Missing,
    Valid,
    Invalid,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DocumentationCoverage {
    /// Whether any changed module called for a look at the bindings.
    pub evaluated: bool,
    pub before_registry: Registry,
    pub after_registry: Registry,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Policy {
    pub preset: Preset,
    pub resolution: ResolutionMode,
    pub important_fan_in: usize,
    pub minimum_identical_bytes: usize,
    pub max_dependency_targets: usize,
    pub max_edge_selectors: usize,
    pub max_module_exports: usize,
    pub max_shape_members: usize,
    pub allow_partial: bool,
    pub allow_node_builtins: bool,
    pub excluded_paths: Vec<String>,
}

/// Microseconds.
#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Timing {
    /// With the check that the views still hold, and any retry.
    pub capture: u128,
    pub facts: u128,
    pub resolution: u128,
    pub cycles: u128,
    /// With continuity and the rules that have no stage of their own.
    pub observations: u128,
    pub duplication: u128,
    pub rendering: u128,
    pub total: u128,
    pub bytes_analysed: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct CacheUse {
    pub hits: usize,
    pub misses: usize,
}
