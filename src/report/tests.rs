//! The report of `opcore tests`.

use schemars::JsonSchema;
use serde::Serialize;
use strum::Display;
use strum::IntoStaticStr;
use strum::VariantArray;

use super::query::{Extent, LinkStatus, UnknownSite, Widening};
use crate::base::path::RepoPath;
use crate::config::SelectBy;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
pub enum TestsSchema {
    #[serde(rename = "opcore.tests.v1")]
    V1,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema, Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TestCertainty {
    Resolved,
    Asserted,
    Possible,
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
    Serialize,
    JsonSchema,
    Display,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Runner {
    Pytest,
    Unittest,
    Vitest,
    Jest,
    Mocha,
    Playwright,
    Cypress,
    Node,
    Bun,
    Go,
    Cargo,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TestsReport {
    pub schema: TestsSchema,
    pub by: SelectBy,
    pub selection: Extent,
    pub reasons: Vec<Widening>,
    pub tests: Vec<SelectedTest>,
    pub skipped: Vec<RepoPath>,
    pub unknown: Vec<UnknownSite>,
    pub links: Vec<LinkStatus>,
    /// How many tests the change can affect, listed or not.
    pub test_count: usize,
    pub skipped_count: usize,
    /// `--nearest` or `--brief` left something out.
    pub truncated: bool,
    #[serde(skip)]
    pub commands: Commands,
}

#[derive(Serialize, JsonSchema)]
pub struct SelectedTest {
    pub path: RepoPath,
    pub certainty: TestCertainty,
    /// From the change, or the file with the unknown import, to the test.
    pub via: Vec<String>,
    /// The number of hops in `via`. Absent when there is no chain from the change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distance: Option<usize>,
    /// Absent for a declared test in a language that opcore does not read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runner: Option<Runner>,
}

/// A selection in the forms that runners take.
#[derive(Default)]
pub struct Commands {
    /// Shell lines, to be run from the root.
    pub script: Vec<String>,
    /// The packages that `go test` accepts from the root, and those that it does not.
    pub go_packages: Vec<String>,
    pub distant_go_packages: Vec<String>,
    /// One line of arguments for each run of `cargo test`.
    pub cargo_runs: Vec<String>,
    /// Selected tests that the plain runner skips, each with what it would need.
    pub left_out: Vec<String>,
    /// Why some projects are run whole.
    pub run_whole: Vec<String>,
}
