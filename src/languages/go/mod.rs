//! Go.

mod checker;
mod extract;
mod names;
mod publish;
// opcore-ignore sense.boundary: this line only declares the module, which `fix` alone uses
pub mod repairs;
mod resolve;
mod rewrite;
mod testing;

use super::{PackageRules, Supply, Support};
use crate::base::path;
use crate::model::facts::FactTable;
use crate::model::view::FileId;
use crate::resolve::ImportRules;

pub static SUPPORT: Support = Support {
    extractor: extract::extract,
    imports: ImportRules {
        resolve: resolve::resolve,
        look_the_same: |_, files| {
            files
                .iter()
                .all(|(_, one, other)| one.module.context == other.module.context)
        },
        is_manifest: |name| matches!(name, "go.mod" | "go.work"),
        is_indispensable: |name| name == "go.mod",
    },
    names: &names::PackageNames,
    checker: &checker::Checks,
    spelling: rewrite::SPELLING,
    rewriting: rewrite::REWRITING,
    publishing: publish::PUBLISHING,
    loading: None,
    packages: PackageRules {
        name_of: |path| path,
        entries_of: |_, _| None,
        supply: |_| Supply::Lacking,
        manifests: &["go.mod"],
        is_fenced: false,
        declared_by: resolve::declared_by,
        locked: |_, _| None,
        version_tables: &[],
        is_published,
    },
    testing: &testing::TESTING,
    latest_migrations: |_, _| None,
    leftovers: &[],
    node_noun: "package",
    cycle_cure: "invert one hop with an interface",
    type_cure: None,
};

fn is_published(facts: &FactTable<'_>, file: FileId, name: Option<&str>) -> bool {
    let is_open = !path::has_folder(facts.view.path(file), &["internal"]);
    name.is_none_or(|name| {
        matches!(name, "main" | "init") || (is_open && name.starts_with(char::is_uppercase))
    })
}
