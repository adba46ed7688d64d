//! The kinds of edges and of gaps.

use schemars::JsonSchema;
use serde::Deserialize;
use serde::Serialize;
use strum::Display;
/// Strongest first.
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
    Deserialize,
    JsonSchema,
    Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum EdgeKind {
    Runtime,
    Structural,
    Deferred,
    TypeOnly,
    Asset,
}

impl EdgeKind {
    pub fn counts_for_importance(self) -> bool {
        self <= Self::Deferred
    }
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
    Deserialize,
    JsonSchema,
    Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum GapKind {
    Unresolved,
    Ambiguous,
    UnsupportedDynamic,
    Conditional,
    Excluded,
    Ignored,
    ParserFailed,
    External,
    NodeBuiltin,
}

impl GapKind {
    /// Completes a sentence that starts with the specifier.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Unresolved => "leads to nothing local and to no declared package",
            Self::Ambiguous => "could mean several files",
            Self::UnsupportedDynamic => "is loaded at run time",
            Self::Conditional => "is loaded only under a condition",
            Self::Excluded => "leads to a file that targets.exclude leaves out",
            Self::Ignored => "leads to a file that Git ignores",
            Self::ParserFailed => "could not be parsed, so imports may be hidden",
            Self::External => "is a package or an alias, which strict resolution does not follow",
            Self::NodeBuiltin => "is a built-in module of Node",
        }
    }
}
