//! TypeScript and JavaScript, with components and stylesheets.

mod extract;
mod loading;
mod manifest;
mod names;
mod packages;
#[cfg(test)]
mod resolution_tests;
mod resolve;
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
        is_manifest: |name| {
            name.ends_with(".json") || name.ends_with(".yaml") || name.contains(".config.")
        },
    },
    names: &names::Exports,
    spelling: Spelling {
        separator: "/",
        entry_stems: &["index"],
        names_folders: false,
    },
    loading: Some(&loading::LOADING),
    packages: packages::RULES,
    testing: &testing::TESTING,
    conventions: Conventions::WRAPPING_ALTERS_TOKENS.union(Conventions::MOCKS_BY_PATH),
    node_noun: "file",
    cycle_cure: "make one hop `import type` or a lazy `import()`",
};
