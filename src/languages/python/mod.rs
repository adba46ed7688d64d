//! Python.

mod checker;
mod extract;
mod loading;
mod manifest;
mod names;
mod packages;
mod publish;
mod resolve;
mod rewrite;
mod strings;
mod testing;

use super::Conventions;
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
    checker: &checker::Checks,
    spelling: Spelling {
        separator: ".",
        entry_stems: &["__init__"],
        names_folders: false,
        visibility: &[],
    },
    rewriting: rewrite::REWRITING,
    publishing: publish::PUBLISHING,
    loading: Some(&loading::LOADING),
    packages: packages::RULES,
    testing: &testing::TESTING,
    conventions: Conventions::REFLECTS_BY_CALL
        .union(Conventions::KEEPS_IMPORTED_MODULES)
        .union(Conventions::OPTIONAL_EXPORT_LIST)
        .union(Conventions::DOTTED_STRINGS)
        .union(Conventions::ASSIGNMENT_DECLARES),
    node_noun: "file",
    cycle_cure: "move one hop into a function",
    type_cure: Some("move it under TYPE_CHECKING, and quote its annotations"),
};
