//! The languages. Each is whole in its own folder, and is registered in [`support`].

pub mod go;
pub mod node;
pub mod python;
pub mod rust;

#[cfg(test)]
mod extraction_tests;
#[cfg(test)]
mod resolution_tests;

use crate::model::language::{Dialect, Language};
use crate::names::NameRules;
use crate::resolve::ImportRules;
use crate::syntax::{self, Extractor, Records};

/// All that the rest of the program needs of a language. No field has a default, so none can be forgotten.
pub struct Support {
    pub extractor: Extractor,
    pub imports: ImportRules,
    pub names: &'static dyn NameRules,
    /// What to call a node of its graph: a file, or a package.
    pub node_noun: &'static str,
    /// How else than by moving code one can break a cycle.
    pub cycle_cure: &'static str,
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
    syntax::extract(bytes, dialect, support(dialect.home()).extractor)
}

pub fn import_rules(language: Language) -> &'static ImportRules {
    &support(language).imports
}

pub fn name_rules(language: Language) -> &'static dyn NameRules {
    support(language).names
}
