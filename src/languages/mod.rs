//! The languages. Each is whole in its own folder, and is registered in [`support`].

pub mod checker;
pub mod go;
pub mod leftovers;
pub mod loading;
pub mod node;
pub mod publishing;
pub mod python;
pub mod rewriting;
pub mod runtime;
pub mod rust;
pub mod spelling;
pub mod testing;

#[cfg(test)]
mod extraction_tests;
#[cfg(test)]
mod isolation_tests;
#[cfg(test)]
mod precedent_tests;
#[cfg(test)]
mod resolution_tests;
#[cfg(test)]
mod shortcut_tests;

use self::loading::Loading;
use self::spelling::Spelling;
use crate::base::json::parse_toml;
use crate::base::path;
use crate::model::facts::{FactTable, Import};
use crate::model::language::language_of_project_file;
use crate::model::language::{Dialect, Language};
use crate::model::view::{FileId, View};
use crate::resolve::ImportRules;
use crate::semantic::NameRules;
use crate::semantic::index::{self, Extractor, Records};

/// All that the rest of the program needs of a language. No field has a default, so none can be forgotten.
pub struct Support {
    pub extractor: Extractor,
    pub imports: ImportRules,
    pub names: &'static dyn NameRules,
    pub checker: &'static dyn checker::Checker,
    pub spelling: Spelling,
    pub rewriting: rewriting::Rewriting,
    /// `None` where loading runs no code that an import cycle could upset.
    pub loading: Option<&'static Loading>,
    pub packages: PackageRules,
    pub publishing: publishing::Publishing,
    pub testing: &'static testing::Testing,
    /// The migrations of a folder that no other follows. `None` where it holds none that name each other.
    pub latest_migrations: fn(&View, &str) -> Option<Vec<FileId>>,
    pub leftovers: &'static [leftovers::Reader],
    /// What to call a node of its graph: a file, or a package.
    pub node_noun: &'static str,
    /// How else than by moving code one can break a cycle.
    pub cycle_cure: &'static str,
    /// How to mark an import whose names only the type checker needs, so that it closes no cycle.
    pub type_cure: Option<&'static str>,
}

/// What a language says of the packages that a project uses and of those that it offers.
pub struct PackageRules {
    /// The package that a specifier names.
    pub name_of: fn(&str) -> &str,
    /// Whether a package that no manifest lists is there all the same. Asked only before a finding.
    pub supply: fn(&Need<'_>) -> Supply,
    /// Whether code outside the view may use a file's top-level name, or with `None` the file itself.
    pub is_published: fn(&FactTable<'_>, FileId, Option<&str>) -> bool,
    /// A folder's manifest, and the entries that it gives.
    pub entries_of: fn(&View, &str) -> Option<Entries>,
    /// The names of the file that makes its folder a package.
    pub manifests: &'static [&'static str],
    /// Others may enter a package only by the ways that it offers.
    pub is_fenced: bool,
    pub declared_by: fn(&View, FileId) -> Declared,
    /// The packages that a lock file of some name installs, without the project's own. `None` when it cannot be read.
    pub locked: fn(&str, &str) -> Option<Vec<Locked>>,
    /// The tables of a manifest that may hold the version of its own package.
    pub version_tables: &'static [&'static str],
}

pub struct Locked {
    pub name: String,
    /// All that the lock file says of it.
    pub record: String,
}

impl Locked {
    /// From the `[[package]]` tables that several tools write. `is_installed` is given each one's source.
    pub fn from_toml(
        text: &str,
        is_installed: fn(Option<&toml::Value>) -> bool,
    ) -> Option<Vec<Self>> {
        #[derive(serde::Deserialize)]
        struct Lock {
            #[serde(default)]
            package: Vec<Table>,
        }
        #[derive(serde::Deserialize)]
        struct Table {
            name: String,
            #[serde(flatten)]
            rest: toml::Table,
        }
        let tables = parse_toml::<Lock>(text)
            .ok()?
            .package
            .into_iter()
            .filter(|table| is_installed(table.rest.get("source")));
        Some(
            tables
                .map(|table| Self {
                    name: table.name,
                    record: table.rest.to_string(),
                })
                .collect(),
        )
    }
}

/// What a file says of its package, if it is a manifest that makes one.
pub fn declared(view: &View, file: FileId) -> Option<(Language, Declared)> {
    let language = language_of_project_file(view.path(file))?;
    let rules = &support(language).packages;
    rules
        .manifests
        .contains(&path::file_name(view.path(file)))
        .then(|| (language, (rules.declared_by)(view, file)))
}

/// What a manifest says of its package.
#[derive(Default)]
pub struct Declared {
    pub name: Option<String>,
    /// The names of the packages that it depends on.
    pub needs: Vec<String>,
    /// It only holds other packages.
    pub is_workspace: bool,
    /// The name under which other languages load its library.
    pub native_library: Option<String>,
}

/// An import of a package that `manifest` should declare.
pub struct Need<'n> {
    pub facts: &'n FactTable<'n>,
    pub importer: FileId,
    pub manifest: FileId,
    pub import: &'n Import,
    pub name: &'n str,
    /// The change removed the declaration, so a lock file that has the package is merely stale.
    pub was_declared: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Supply {
    Lacking,
    /// It is installed for another package, where this one happens to find it.
    Hoisted,
    /// A plug-in of the build may make it up.
    Served,
    Sure,
}

impl Supply {
    pub fn sure_if(is_there: bool) -> Self {
        if is_there { Self::Sure } else { Self::Lacking }
    }
}

pub type Entries = (FileId, Vec<Entry>);

/// A path by which others enter a package.
pub struct Entry {
    pub written: String,
    /// The files that it is, or may be built from.
    pub sources: Vec<String>,
}

/// The item that each language's folder has under one path.
macro_rules! per_language {
($language:expr, $($item:ident)::+) => {
match $language {
$crate::model::language::Language::Node => &$crate::languages::node::$($item)::+,
$crate::model::language::Language::Python => &$crate::languages::python::$($item)::+,
$crate::model::language::Language::Rust => &$crate::languages::rust::$($item)::+,
$crate::model::language::Language::Go => &$crate::languages::go::$($item)::+,
}
};
}
pub(crate) use per_language;

pub fn support(language: Language) -> &'static Support {
    per_language!(language, SUPPORT)
}

pub fn extract(bytes: Option<&[u8]>, dialect: Dialect) -> Records {
    index::extract(bytes, dialect, support(dialect.home()).extractor)
}

/// Whether extraction makes the same of two names: they start alike, and the language gives neither a meaning.
pub fn reads_alike(dialect: Dialect, one: &str, other: &str) -> bool {
    let language = support(dialect.home());
    let grammar = &(language.rewriting.code)("", dialect).1.tree_sitter;
    let is_plain =
        |name| !language.checker.is_built_in(name) && grammar.id_for_node_kind(name, false) == 0;
    let start = |name: &str| {
        let word = name.trim_start_matches('_');
        (
            name.len() - word.len(),
            word.starts_with(char::is_uppercase),
        )
    };
    is_plain(one) && is_plain(other) && start(one) == start(other)
}

pub fn import_rules(language: Language) -> &'static ImportRules {
    &support(language).imports
}

pub fn name_rules(language: Language) -> &'static dyn NameRules {
    support(language).names
}
