//! Tells how much of one view's resolution holds for another, so that work follows the change.

use super::{Resolution, RulesOf};
use crate::model::facts::FactTable;
use crate::model::language::Language;
use crate::model::view::{FileId, View};

/// Another view of the same run, already resolved.
#[derive(Clone, Copy)]
pub struct Precedent<'a> {
    pub view: &'a View,
    pub facts: &'a FactTable<'a>,
    pub resolution: &'a Resolution,
}

impl Precedent<'_> {
    /// Whether every file resolves alike in both views, as after most edits to a body.
    pub fn holds_wholly(&self, facts: &FactTable<'_>, rules_of: RulesOf) -> bool {
        let is_alike = |file: FileId| {
            let (ours, theirs) = (facts.imports(file), self.facts.imports(file));
            self.leaves_others_alone(facts, file, rules_of)
                && ours.len() == theirs.len()
                && ours.iter().zip(theirs).all(|(one, other)| one.means_the_same(other))
        };
        !self.resolution.rests_on_uses
            && facts.view.omitted == self.view.omitted
            && facts.view.differences(self.view).into_iter().all(is_alike)
    }

    /// Whether the files of one language that are the same in both views resolve alike.
    pub(super) fn holds_for(&self, facts: &FactTable<'_>, language: Language, rules_of: RulesOf) -> bool {
        let view = facts.view;
        let is_harmless = |file: FileId| {
            let is_of_another_language = view.class(file).language().is_some_and(|own| own != language);
            (is_of_another_language && self.has_same_standing(view, file))
                || self.leaves_others_alone(facts, file, rules_of)
        };
        view.omitted == self.view.omitted && view.differences(self.view).into_iter().all(is_harmless)
    }

    /// Whether a file is there in both views, and is no manifest.
    fn has_same_standing(&self, view: &View, file: FileId) -> bool {
        let presence = |view: &View| view.entry(file).map(|entry| entry.mode.is_opaque());
        presence(view) == presence(self.view)
            && !view.class(file).is_manifest
            && !self.resolution.consulted.contains(&file)
    }

    /// Whether a file that differs cannot alter where the imports of other files lead.
    fn leaves_others_alone(&self, facts: &FactTable<'_>, file: FileId, rules_of: RulesOf) -> bool {
        let view = facts.view;
        if !self.has_same_standing(view, file) {
            return false;
        }
        match (view.class(file).language(), facts.get(file), self.facts.get(file)) {
            (Some(language), Some(one), Some(other)) => {
                (rules_of(language).looks_the_same)(view.path(file), one, other)
            }
            _ => true,
        }
    }
}
