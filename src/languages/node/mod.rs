//! TypeScript and JavaScript, with components and stylesheets.

mod checker;
mod directives;
mod extract;
mod globals;
mod leftovers;
mod loading;
mod locks;
mod manifest;
mod names;
mod packages;
mod publish;
// opcore-ignore sense.boundary: this line only declares the module, which `fix` alone uses
pub mod repairs;
#[cfg(test)]
mod resolution_tests;
mod resolve;
mod rewrite;
mod testing;

pub use self::packages::is_free_of_side_effects;

use super::Support;
use crate::resolve::ImportRules;

pub static SUPPORT: Support = Support {
    extractor: extract::extract,
    imports: ImportRules {
        resolve: resolve::resolve,
        look_the_same: resolve::look_the_same,
        is_manifest: |name| {
            name.ends_with(".json") || name.ends_with(".yaml") || name.contains(".config.")
        },
        is_indispensable: |_| false,
    },
    names: &names::Exports,
    checker: &checker::Checks,
    spelling: rewrite::SPELLING,
    rewriting: rewrite::REWRITING,
    publishing: publish::PUBLISHING,
    loading: Some(&loading::LOADING),
    packages: packages::RULES,
    testing: &testing::TESTING,
    latest_migrations: |_, _| None,
    leftovers: &[leftovers::mocks::read, leftovers::scripts::read],
    node_noun: "file",
    cycle_cure: "make one hop a lazy `import()`",
    type_cure: Some("write `import type`"),
};
