//! The languages. Each is whole in its own folder, and is registered in [`support`].

pub mod checker;
pub mod go;
pub mod loading;
pub mod node;
pub mod publishing;
pub mod python;
pub mod rewriting;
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
use crate::model::facts::{FactTable, Import};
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
    pub conventions: Conventions,
    /// What to call a node of its graph: a file, or a package.
    pub node_noun: &'static str,
    /// How else than by moving code one can break a cycle.
    pub cycle_cure: &'static str,
    /// How to mark an import whose names only the type checker needs, so that it closes no cycle.
    pub type_cure: Option<&'static str>,
}

bitflags::bitflags! {
    /// The habits of a language that shared code allows for.
    #[derive(Clone, Copy)]
    pub struct Conventions: u16 {
        /// A name with a capital that is called makes a value, and runs nothing.
        const CAPITALS_CONSTRUCT = 1;
        /// Reflection is a call of a known function. Elsewhere any `object[key]` may be reflection.
        const REFLECTS_BY_CALL = 1 << 1;
        /// A module has each module that it imports as an attribute, but offers none of them.
        const KEEPS_IMPORTED_MODULES = 1 << 2;
        /// Without its manifest, not one import can be placed.
        const NEEDS_MANIFEST = 1 << 3;
        /// Tests stand in the files of the product.
        const TESTS_IN_SOURCE = 1 << 4;
        /// A new function may implement a trait, and so run though nothing names it.
        const IMPLICIT_CALLS = 1 << 5;
        /// Formatters add and drop brackets and commas as they wrap lines.
        const WRAPPING_ALTERS_TOKENS = 1 << 6;
        /// A module need not list what it offers.
        const OPTIONAL_EXPORT_LIST = 1 << 7;
        /// A dotted string may name a module or a definition.
        const DOTTED_STRINGS = 1 << 8;
        /// A test runner's mocks name files by path.
        const MOCKS_BY_PATH = 1 << 9;
        /// Any host or package may add global names.
        const OPEN_GLOBALS = 1 << 10;
        /// A module offers only what it exports.
        const EXPLICIT_EXPORTS = 1 << 11;
        /// A literal gives its methods as keys, and fits any type that asks for no more than it has.
        const STRUCTURAL_LITERALS = 1 << 12;
        /// Assigning a member makes it.
        const ASSIGNMENT_DECLARES = 1 << 13;
        /// A module is declared in its parent, and a path is read through that tree.
        const MODULE_TREE = 1 << 14;
    }
}

impl Conventions {
    pub fn hold_in(self, language: impl Into<Option<Language>>) -> bool {
        language
            .into()
            .is_some_and(|it| support(it).conventions.contains(self))
    }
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
}

/// What a manifest says of its package.
#[derive(Default)]
pub struct Declared {
    pub name: Option<String>,
    /// The names of the packages that it depends on.
    pub needs: Vec<String>,
    /// It only holds other packages.
    pub is_workspace: bool,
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
