//! TypeScript and JavaScript, with components and stylesheets.

mod checker;
mod extract;
mod loading;
mod manifest;
mod names;
mod packages;
mod publish;
#[cfg(test)]
mod resolution_tests;
mod resolve;
mod rewrite;
mod testing;

pub use self::packages::is_free_of_side_effects;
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
    checker: &checker::Checks,
    spelling: Spelling {
        separator: "/",
        entry_stems: &["index"],
        names_folders: false,
        visibility: &["public", "protected", "private"],
    },
    rewriting: rewrite::REWRITING,
    publishing: publish::PUBLISHING,
    loading: Some(&loading::LOADING),
    packages: packages::RULES,
    testing: &testing::TESTING,
    conventions: Conventions::WRAPPING_ALTERS_TOKENS
        .union(Conventions::MOCKS_BY_PATH)
        .union(Conventions::OPEN_GLOBALS)
        .union(Conventions::EXPLICIT_EXPORTS)
        .union(Conventions::STRUCTURAL_LITERALS),
    node_noun: "file",
    cycle_cure: "make one hop a lazy `import()`",
    type_cure: Some("write `import type`"),
};
