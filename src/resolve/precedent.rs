//! Tells how much of one view's resolution holds for another, so that work follows the change.

use super::Resolution;
use crate::languages::node::resolve as node;
use crate::languages::python::resolve as python;
use crate::languages::rust::resolve as rust;
use crate::model::facts::FactTable;
use crate::model::language::Language;
use crate::model::view::{FileId, View};

/// Another view of the same run, already resolved.
#[derive(Clone, Copy)]
pub struct Precedent<'a> {
    pub view: &'a View,
    pub facts: &'a FactTable,
    pub resolution: &'a Resolution,
}

impl Precedent<'_> {
    /// Whether every file resolves alike in both views, as after most edits to a body.
    pub fn holds_wholly(&self, view: &View, facts: &FactTable) -> bool {
        let is_alike = |file: FileId| {
            let (ours, theirs) = (facts.imports(file), self.facts.imports(file));
            self.leaves_others_alone(view, facts, file, view.class(file).language())
                && ours.len() == theirs.len()
                && ours.iter().zip(theirs).all(|(one, other)| one.means_the_same(other))
        };
        view.omitted == self.view.omitted && view.differences(self.view).into_iter().all(is_alike)
    }

    /// Whether the files of one language that are the same in both views resolve alike.
    pub(super) fn holds_for(&self, view: &View, facts: &FactTable, language: Language) -> bool {
        let is_harmless = |file| self.leaves_others_alone(view, facts, file, Some(language));
        view.omitted == self.view.omitted && view.differences(self.view).into_iter().all(is_harmless)
    }

    /// Whether a file that differs cannot alter where the imports of other files of `language` lead.
    fn leaves_others_alone(&self, view: &View, facts: &FactTable, file: FileId, language: Option<Language>) -> bool {
        let (class, presence) = (view.class(file), |view: &View| view.entry(file).map(|entry| entry.mode.is_opaque()));
        let looks_the_same =
            || match (language.filter(|_| class.language() == language), facts.get(file), self.facts.get(file)) {
                (Some(Language::Node), Some(one), Some(other)) => node::looks_the_same(one, other),
                (Some(Language::Python), Some(one), Some(other)) => python::looks_the_same(view.path(file), one, other),
                (Some(Language::Rust), Some(one), Some(other)) => rust::looks_the_same(one, other),
                (Some(Language::Go), Some(one), Some(other)) => one.module.context == other.module.context,
                _ => true,
            };
        presence(view) == presence(self.view)
            && !class.is_manifest
            && !self.resolution.consulted.contains(&file)
            && looks_the_same()
    }
}
