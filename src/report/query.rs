//! The reports of the queries.

use schemars::JsonSchema;
use serde::Serialize;

use super::Gap;
use crate::edge::EdgeKind;
use crate::named::named_enum;
use crate::path::RepoPath;

named_enum! {
    GraphSchema {
        V1 = "opcore.graph.v1",
    }
}

#[derive(Serialize, JsonSchema)]
pub struct GraphReport {
    pub schema: GraphSchema,
    pub nodes: Vec<GraphNode>,
    pub edges: Vec<GraphEdge>,
    pub gaps: Vec<Gap>,
    pub cycles: Vec<Vec<RepoPath>>,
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
