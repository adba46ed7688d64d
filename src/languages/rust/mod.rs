//! Rust.

mod extract;
mod names;
pub mod resolve;

use super::Support;
use crate::resolve::ImportRules;

pub static SUPPORT: Support = Support {
    extractor: extract::extract,
    imports: ImportRules {
        resolve: resolve::resolve,
        looks_the_same: resolve::looks_the_same,
        is_manifest: |name| name == "Cargo.toml",
    },
    names: &names::Items,
    node_noun: "module",
    cycle_cure: "invert one hop with a trait",
};
