//! Python.

mod extract;
mod names;
mod resolve;

use super::Support;
use crate::resolve::ImportRules;

pub static SUPPORT: Support = Support {
    extractor: extract::extract,
    imports: ImportRules {
        resolve: resolve::resolve,
        looks_the_same: resolve::looks_the_same,
        is_manifest: resolve::is_manifest,
    },
    names: &names::Attributes,
    node_noun: "file",
    cycle_cure: "move one hop into a function or under TYPE_CHECKING",
};
