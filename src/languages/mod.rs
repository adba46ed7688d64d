//! The languages. Each is whole in its own folder, and is registered in [`support`].

pub mod go;
pub mod loading;
pub mod node;
pub mod python;
pub mod rust;
pub mod spelling;
pub mod testing;

#[cfg(test)]
mod extraction_tests;
#[cfg(test)]
mod precedent_tests;
#[cfg(test)]
mod resolution_tests;

use self::loading::Loading;
use self::spelling::Spelling;
use crate::index::{self, Extractor, Records};
use crate::model::facts::FactTable;
use crate::model::language::{Dialect, Language};
use crate::model::view::{FileId, View};
use crate::names::NameRules;
use crate::resolve::ImportRules;

/// All that the rest of the program needs of a language. No field has a default, so none can be forgotten.
pub struct Support {
    pub extractor: Extractor,
    pub imports: ImportRules,
    pub names: &'static dyn NameRules,
    pub spelling: Spelling,
    /// `None` where loading runs no code that an import cycle could upset.
    pub loading: Option<&'static Loading>,
    pub packages: PackageRules,
    pub testing: &'static testing::Testing,
    /// What to call a node of its graph: a file, or a package.
    pub node_noun: &'static str,
    /// How else than by moving code one can break a cycle.
    pub cycle_cure: &'static str,
}

/// What a language says of the packages that a project uses and of those that it offers.
pub struct PackageRules {
    /// The package that a specifier names.
    pub name_of: fn(&str) -> &str,
    /// Whether a package that `manifest` does not list is there all the same. Asked only before a finding.
    pub is_provided: fn(&FactTable<'_>, FileId, FileId, &str) -> bool,
    /// Whether code outside the view may use a file's top-level name, or with `None` the file itself.
    pub is_published: fn(&FactTable<'_>, FileId, Option<&str>) -> bool,
    /// A folder's manifest, and the paths from there that it gives as entries.
    pub entries_of: fn(&View, &str) -> Option<(FileId, Vec<String>)>,
}

pub fn support(language: Language) -> &'static Support {
    match language {
        Language::Node => &node::SUPPORT,
        Language::Python => &python::SUPPORT,
        Language::Rust => &rust::SUPPORT,
        Language::Go => &go::SUPPORT,
    }
}

pub fn extract(bytes: Option<&[u8]>, dialect: Dialect) -> Records {
    index::extract(bytes, dialect, support(dialect.home()).extractor)
}

pub fn import_rules(language: Language) -> &'static ImportRules {
    &support(language).imports
}

pub fn name_rules(language: Language) -> &'static dyn NameRules {
    support(language).names
}
