//! Python.

mod extract;
mod loading;
mod manifest;
mod names;
mod packages;
mod resolve;
mod strings;
mod testing;

use super::Support;
use super::spelling::Spelling;
use crate::resolve::ImportRules;

pub static SUPPORT: Support = Support {
    extractor: extract::extract,
    imports: ImportRules {
        resolve: resolve::resolve,
        looks_the_same: resolve::looks_the_same,
        is_manifest: resolve::is_manifest,
    },
    names: &names::Attributes,
    spelling: Spelling {
        separator: ".",
        entry_stems: &["__init__"],
        names_folders: false,
    },
    loading: Some(&loading::LOADING),
    packages: packages::RULES,
    testing: &testing::TESTING,
    node_noun: "file",
    cycle_cure: "move one hop into a function or under TYPE_CHECKING",
};
