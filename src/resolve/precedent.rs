//! Tells how much of one view's resolution holds for another, so that work follows the change.

use super::{Resolution, RulesOf};
use crate::base::named::Named;
use crate::model::facts::{FactTable, FileFacts};
use crate::model::language::Language;
use crate::model::view::{FileId, View};

/// Another view of the same run, already resolved.
#[derive(Clone, Copy)]
pub struct ResolvedView<'a> {
    pub view: &'a View,
    pub facts: &'a FactTable<'a>,
    pub resolution: &'a Resolution,
}

/// The path of a file, and its facts in two views.
pub type Versions<'a> = (&'a str, &'a FileFacts, &'a FileFacts);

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
            && facts
                .view
                .differences(self.view)
                .into_iter()
                .all(imports_the_same)
            && Language::ALL
                .iter()
                .all(|language| self.holds_for_unchanged(facts, *language, rules_of))
    }

    /// Whether a language's unchanged files resolve alike: the same files exist, no manifest differs, and none offers anything else.
    pub(super) fn holds_for_unchanged(
        &self,
        facts: &FactTable<'_>,
        language: Language,
        rules_of: RulesOf,
    ) -> bool {
        let view = facts.view;
        let changed = view.differences(self.view);
        let is_only_edited = |file: FileId| {
            let presence = |view: &View| view.entry(file).map(|entry| entry.mode.is_opaque());
            presence(view) == presence(self.view)
                && !view.class(file).is_manifest
                && !self.resolution.consulted.contains(&file)
        };
        let versions = |file: &FileId| {
            Some((
                &**view.path(*file),
                facts.get(*file)?,
                self.facts.get(*file)?,
            ))
        };
        let own = changed
            .iter()
            .filter(|file| view.class(**file).language() == Some(language));
        view.omitted == self.view.omitted
            && changed.iter().copied().all(is_only_edited)
            && (rules_of(language).look_the_same)(facts, &Vec::from_iter(own.filter_map(versions)))
    }
}
