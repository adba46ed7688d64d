//! Rust.

mod checker;
mod extract;
mod members;
mod names;
mod publish;
mod resolve;
mod rewrite;
mod testing;

use super::Conventions;
use super::spelling::Spelling;
use super::{PackageRules, Supply, Support};
use crate::resolve::ImportRules;

pub static SUPPORT: Support = Support {
    extractor: extract::extract,
    imports: ImportRules {
        resolve: resolve::resolve,
        looks_the_same: resolve::looks_the_same,
        is_manifest: |name| name == "Cargo.toml",
    },
    names: &names::Items,
    checker: &checker::Checks,
    spelling: Spelling {
        separator: "::",
        entry_stems: &["mod", "lib", "main"],
        names_folders: false,
        visibility: &["pub", "(", "crate", "super", "self", ")"],
    },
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
        declared_by: resolve::declared_by,
        is_published: |facts, file, name| {
            let Some((name, facts)) = name.zip(facts.get(file)) else {
                return true;
            };
            // The exports leave out a `pub` item inside a macro call.
            facts.export(name).is_some() || !facts.surface().is_authoritative
        },
    },
    testing: &testing::TESTING,
    conventions: Conventions::CAPITALS_CONSTRUCT
        .union(Conventions::TESTS_IN_SOURCE)
        .union(Conventions::IMPLICIT_CALLS)
        .union(Conventions::MODULE_TREE),
    node_noun: "module",
    cycle_cure: "invert one hop with a trait",
    type_cure: None,
};
