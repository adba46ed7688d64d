//! Go.

mod extract;
mod names;
mod resolve;

use super::Support;
use crate::resolve::ImportRules;

pub static SUPPORT: Support = Support {
    extractor: extract::extract,
    imports: ImportRules {
        resolve: resolve::resolve,
        looks_the_same: |_, one, other| one.module.context == other.module.context,
        is_manifest: |name| matches!(name, "go.mod" | "go.work"),
    },
    names: &names::PackageNames,
    node_noun: "package",
    cycle_cure: "invert one hop with an interface",
};
