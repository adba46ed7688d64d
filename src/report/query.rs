//! The reports of the queries.

use std::sync::Arc;
use strum::Display;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Comparison, Gap, Side};
use crate::base::path::RepoPath;
use crate::config::Setting;
use crate::model::edge::EdgeKind;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
pub enum GraphSchema {
    #[serde(rename = "opcore.graph.v1")]
    V1,
}

#[derive(Serialize, JsonSchema)]
pub struct GraphReport {
    pub schema: GraphSchema,
    pub nodes: Vec<GraphNode>,
    pub edges: Vec<GraphEdge>,
    pub gaps: Vec<Gap>,
    pub cycles: Vec<Vec<RepoPath>>,
    /// With `--cycles`: for each cycle, largest first, the imports to remove, in order.
    pub cuts: Vec<CycleCut>,
    /// With `--cycles`: Rust modules with one parent that use each other. They never block.
    #[serde(rename = "structuralCycles")]
    pub structural_cycles: Vec<Vec<RepoPath>>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CycleCut {
    pub from: RepoPath,
    pub to: RepoPath,
    /// The file that holds the import.
    pub path: RepoPath,
    pub line: u32,
    pub names: Vec<String>,
    /// What is left of this cycle after this cut and those before it. Zero when nothing is.
    pub largest_cycle_after: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct GraphNode {
    pub path: RepoPath,
}

#[derive(Serialize, JsonSchema)]
pub struct GraphEdge {
    pub from: RepoPath,
    pub to: RepoPath,
    pub kind: EdgeKind,
    /// The file that holds the import.
    pub path: RepoPath,
    pub line: u32,
    pub specifier: String,
    /// Present when the target only matches a computed name, whose computed parts are `*` here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pattern: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
pub enum SnapshotSchema {
    #[serde(rename = "opcore.snapshot.v1")]
    V1,
}

#[derive(Serialize, JsonSchema)]
pub struct SnapshotReport {
    pub schema: SnapshotSchema,
    /// A digest of every entry's path, mode and digest.
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revision: Option<String>,
    pub provider: Provider,
    pub omitted: Vec<String>,
    pub entries: Vec<SnapshotEntry>,
}

#[derive(Serialize, JsonSchema)]
pub struct Provider {
    pub name: &'static str,
    pub version: &'static str,
}

#[derive(Serialize, JsonSchema)]
pub struct SnapshotEntry {
    pub path: RepoPath,
    /// BLAKE3 of the content.
    pub digest: String,
    pub size: u64,
    pub mode: &'static str,
    pub category: Category,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema, Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Category {
    Source,
    Configuration,
    Unmodeled,
    Excluded,
    Opaque,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
pub enum ImpactSchema {
    #[serde(rename = "opcore.impact.v1")]
    V1,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema, Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Completeness {
    Complete,
    Candidates,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ImpactReport {
    pub schema: ImpactSchema,
    pub comparison: Comparison,
    pub completeness: Completeness,
    pub changed_files: Vec<ChangedFile>,
    pub changed_definitions: Vec<ChangedDefinition>,
    /// Nearest first.
    pub affected: Vec<Affected>,
    pub affected_count: usize,
    pub changed_file_count: usize,
    pub changed_definition_count: usize,
    pub unknown: Vec<UnknownSite>,
    pub unknown_count: usize,
    /// Some nodes, unknown sites, or the reasons of further origins, were left out.
    pub truncated: bool,
    pub links: Vec<LinkStatus>,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema, Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ChangeKind {
    Added,
    Removed,
    Modified,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ChangedFile {
    pub path: RepoPath,
    pub change: ChangeKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before_digest: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after_digest: Option<String>,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema, Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum DefinitionKind {
    Function,
    Method,
    Class,
    Type,
    Constant,
}

#[derive(Serialize, JsonSchema)]
pub struct ChangedDefinition {
    pub id: String,
    pub kind: DefinitionKind,
    pub change: ChangeKind,
    pub line: u32,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema, Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Certainty {
    Resolved,
    Asserted,
}

#[derive(Serialize, JsonSchema)]
pub struct Affected {
    pub id: Arc<str>,
    pub view: Side,
    pub certainty: Certainty,
    pub reasons: Vec<Reason>,
    /// Where it uses the node before it on its first path.
    pub line: u32,
    /// Only the type checker sees that use.
    #[serde(rename = "typeOnly")]
    pub is_type_only: bool,
    #[serde(skip)]
    pub is_definition: bool,
}

impl Affected {
    /// The hops from its nearest origin.
    pub fn depth(&self) -> usize {
        self.reasons
            .first()
            .map_or(0, |reason| reason.path.len() - 1)
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Reason {
    pub origin: Arc<str>,
    /// From the origin to this node.
    pub path: Vec<Arc<str>>,
}

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    serde::Deserialize,
    Serialize,
    JsonSchema,
    Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum UnknownReason {
    ComputedCallee,
    ReflectiveCall,
    CallableValue,
    UnknownReceiver,
    DynamicImport,
    UnresolvedImport,
    UnresolvedBase,
    ParseFailure,
    ConfigurationChanged,
    LookupLimit,
}

#[derive(Serialize, JsonSchema)]
pub struct UnknownSite {
    pub path: RepoPath,
    pub line: u32,
    /// The callee or specifier as written.
    pub text: String,
    /// The node that the site is in.
    pub enclosing: String,
    #[schemars(length(min = 1))]
    pub reasons: Vec<UnknownReason>,
    pub linked: Vec<String>,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema, Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum LinkState {
    Applied,
    Stale,
    Rejected,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct LinkStatus {
    pub path: RepoPath,
    pub line: u32,
    pub target: String,
    pub state: LinkState,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
pub enum LinkSchema {
    #[serde(rename = "opcore.link.v1")]
    V1,
}

#[derive(Serialize, JsonSchema)]
pub struct LinkReport {
    pub schema: LinkSchema,
    pub added: Vec<LinkStatus>,
    pub removed: Vec<LinkStatus>,
    /// What the file holds now.
    pub links: Vec<LinkStatus>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
pub enum PathSchema {
    #[serde(rename = "opcore.path.v1")]
    V1,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PathReport {
    pub schema: PathSchema,
    pub found: bool,
    pub hops: Vec<Hop>,
    pub truncated: bool,
    pub unknown: Vec<UnknownSite>,
    pub unknown_count: usize,
    pub links: Vec<LinkStatus>,
}

#[derive(Serialize, JsonSchema)]
pub struct Hop {
    pub from: String,
    pub to: String,
    pub line: u32,
    pub certainty: Certainty,
    /// The file that holds the line.
    pub path: RepoPath,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema, Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Extent {
    Some,
    All,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema, Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum WideningCode {
    Forced,
    ManifestChanged,
    RunnerConfigurationChanged,
    UnreachedChange,
    GlobalChanged,
    ImportedByGlobal,
    GlobalImportChanged,
    ReachesShell,
    MissingEntry,
    DynamicImport,
    UnresolvedImport,
    ParseFailure,
}

/// Why more is selected than the graph proves.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Widening {
    pub code: WideningCode,
    pub path: RepoPath,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
pub enum AffectedSchema {
    #[serde(rename = "opcore.affected.v1")]
    V1,
}

#[derive(Serialize, JsonSchema)]
pub struct AffectedReport {
    pub schema: AffectedSchema,
    pub selection: Extent,
    pub reasons: Vec<Widening>,
    pub affected: Vec<AffectedSurface>,
    pub skipped: Vec<SkippedSurface>,
    /// With `--packages`: the workspace packages that the change can alter, in place of surfaces.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub packages: Option<Vec<String>>,
    #[serde(rename = "affectedCount")]
    pub affected_count: usize,
    #[serde(rename = "skippedCount")]
    pub skipped_count: usize,
    pub truncated: bool,
    pub links: Vec<LinkStatus>,
}

#[derive(Serialize, JsonSchema)]
pub struct AffectedSurface {
    pub surface: String,
    /// From the changed file to the surface's entry.
    pub via: Vec<RepoPath>,
}

#[derive(Serialize, JsonSchema)]
pub struct SkippedSurface {
    pub surface: String,
    pub why: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
pub enum StatusSchema {
    #[serde(rename = "opcore.status.v1")]
    V1,
}

#[derive(Serialize, JsonSchema)]
pub struct StatusReport {
    pub schema: StatusSchema,
    /// The configuration file, if there is one.
    pub file: Option<&'static str>,
    pub workflow: Option<String>,
    pub settings: Vec<Setting>,
}

impl UnknownReason {
    /// Whether a site could land on anything at all.
    pub fn is_unbounded(self) -> bool {
        matches!(
            self,
            Self::ComputedCallee
                | Self::ReflectiveCall
                | Self::DynamicImport
                | Self::ParseFailure
                | Self::LookupLimit
        )
    }
}
