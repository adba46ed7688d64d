//! Rust.

mod checker;
mod doctests;
mod extract;
mod macros;
mod manifest;
mod members;
mod names;
mod plain;
mod publish;
// opcore-ignore sense.boundary: this line only declares the module, which `fix` alone uses
pub mod repairs;
mod resolve;
mod rewrite;
mod testing;

use super::{PackageRules, Supply, Support};
use crate::resolve::ImportRules;

pub static SUPPORT: Support = Support {
    extractor: extract::extract,
    imports: ImportRules {
        resolve: resolve::resolve,
        look_the_same: resolve::look_the_same,
        is_manifest: |name| name == "Cargo.toml",
        is_indispensable: |_| false,
    },
    names: &names::Items,
    checker: &checker::Checks,
    spelling: rewrite::SPELLING,
    rewriting: rewrite::REWRITING,
    publishing: publish::PUBLISHING,
    loading: None,
    packages: PackageRules {
        name_of: |path| {
            path.trim_start_matches("::")
                .split("::")
                .next()
                .unwrap_or(path)
        },
        entries_of: |_, _| None,
        // The compiler's own crates come with the toolchain.
        supply: |need| Supply::sure_if(need.name.starts_with("rustc_")),
        manifests: &["Cargo.toml"],
        is_fenced: true,
        declared_by: manifest::declared_by,
        locked: manifest::locked,
        version_tables: &["/package", "/workspace/package"],
        is_published: |facts, file, name| {
            let Some((name, facts)) = name.zip(facts.get(file)) else {
                return true;
            };
            // The exports leave out a `pub` item inside a macro call.
            facts.export(name).is_some() || !facts.surface().is_authoritative
        },
    },
    testing: &testing::TESTING,
    latest_migrations: |_, _| None,
    leftovers: &[doctests::read],
    node_noun: "module",
    cycle_cure: "invert one hop with a trait",
    type_cure: None,
};
