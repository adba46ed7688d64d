//! Tells how much of one view's resolution holds for another, so that work follows the change.

use super::{Resolution, RulesOf};
use crate::base::named::Named;
use crate::model::facts::FactTable;
use crate::model::language::Language;
use crate::model::view::{FileId, View};

/// Another view of the same run, already resolved.
#[derive(Clone, Copy)]
pub struct ResolvedView<'a> {
    pub view: &'a View,
    pub facts: &'a FactTable<'a>,
    pub resolution: &'a Resolution,
}

impl ResolvedView<'_> {
    /// Whether every file resolves alike in both views, as after most edits to a body.
    pub fn holds_wholly(&self, facts: &FactTable<'_>, rules_of: RulesOf) -> bool {
        let imports_the_same = |file: FileId| {
            let (ours, theirs) = (facts.imports(file), self.facts.imports(file));
            ours.len() == theirs.len()
                && ours
                    .iter()
                    .zip(theirs)
                    .all(|(one, other)| one.means_the_same(other))
        };
        !self.resolution.rests_on_uses
            && Language::ALL
                .iter()
                .all(|language| self.holds_for_unchanged(facts, *language, rules_of))
            && facts
                .view
                .differences(self.view)
                .into_iter()
                .all(imports_the_same)
    }

    /// Whether a language's unchanged files resolve alike: the same files exist, no manifest differs, and none offers anything else.
    pub(super) fn holds_for_unchanged(
        &self,
        facts: &FactTable<'_>,
        language: Language,
        rules_of: RulesOf,
    ) -> bool {
        let view = facts.view;
        let leaves_others_alone = |file: FileId| {
            let presence = |view: &View| view.entry(file).map(|entry| entry.mode.is_opaque());
            let is_own = view.class(file).language() == Some(language);
            let versions = facts.get(file).zip(self.facts.get(file)).filter(|_| is_own);
            presence(view) == presence(self.view)
                && !view.class(file).is_manifest
                && !self.resolution.consulted.contains(&file)
                && versions.is_none_or(|(one, other)| {
                    (rules_of(language).looks_the_same)(facts, view.path(file), one, other)
                })
        };
        view.omitted == self.view.omitted
            && view
                .differences(self.view)
                .into_iter()
                .all(leaves_others_alone)
    }
}
