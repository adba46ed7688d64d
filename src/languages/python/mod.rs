//! Python.

mod checker;
mod classes;
mod directives;
mod extract;
mod globals;
mod leftovers;
mod loading;
mod manifest;
mod members;
mod migrations;
mod names;
mod packages;
mod patches;
mod plain;
mod publish;
mod requests;
// opcore-ignore sense.boundary: this line only declares the module, which `fix` alone uses
pub mod repairs;
mod resolve;
mod rewrite;
// opcore-ignore sense.boundary: this line only declares the module, which `fix` alone uses
mod string_places;
mod strings;
mod testing;

use super::Support;
use crate::resolve::ImportRules;

pub static SUPPORT: Support = Support {
    extractor: extract::extract,
    imports: ImportRules {
        resolve: resolve::resolve,
        look_the_same: |_, files| files.iter().copied().all(resolve::looks_the_same),
        is_manifest: resolve::is_manifest,
        is_indispensable: |_| false,
    },
    names: &names::Attributes,
    checker: &checker::Checks,
    spelling: rewrite::SPELLING,
    rewriting: rewrite::REWRITING,
    publishing: publish::PUBLISHING,
    loading: Some(&loading::LOADING),
    packages: packages::RULES,
    testing: &testing::TESTING,
    latest_migrations: migrations::latest,
    leftovers: &[
        leftovers::doctests::read,
        leftovers::models::read,
        leftovers::routes::read,
        leftovers::settings::read,
    ],
    node_noun: "file",
    cycle_cure: "move one hop into a function",
    type_cure: Some("move it under TYPE_CHECKING, and quote its annotations"),
};
