//! Tells how much of one view's resolution holds for another, so that work follows the change.

use super::{Project, Resolution, RulesOf};
use crate::model::facts::FactTable;
use crate::model::language::Language;
use crate::model::view::{FileId, View};

/// With more, resolving everything costs less than showing that nothing need be.
const MOST_NEWCOMERS: usize = 32;

/// Another view of the same run, already resolved.
#[derive(Clone, Copy)]
pub struct Precedent<'a> {
    pub view: &'a View,
    pub facts: &'a FactTable<'a>,
    pub resolution: &'a Resolution,
}

/// Files that only one of two views has.
#[derive(Clone, Copy)]
pub struct Newcomers<'a> {
    pub files: &'a [FileId],
    pub one: &'a FactTable<'a>,
    pub other: &'a FactTable<'a>,
    /// The files that were read as manifests though their names do not say so.
    pub consulted: &'a [FileId],
}

impl Precedent<'_> {
    /// Whether every file resolves alike in both views, as after most edits to a body.
    pub fn holds_wholly(&self, facts: &FactTable<'_>, rules_of: RulesOf) -> bool {
        let is_alike = |file: FileId| {
            let (ours, theirs) = (facts.imports(file), self.facts.imports(file));
            self.leaves_others_alone(facts, file, rules_of)
                && ours.len() == theirs.len()
                && ours
                    .iter()
                    .zip(theirs)
                    .all(|(one, other)| one.means_the_same(other))
        };
        !self.resolution.rests_on_uses
            && facts.view.omitted == self.view.omitted
            && facts.view.differences(self.view).into_iter().all(is_alike)
    }

    /// Whether the files of one language that are the same in both views resolve alike.
    pub(super) fn holds_for(
        &self,
        project: &Project<'_>,
        language: Language,
        rules_of: RulesOf,
    ) -> bool {
        let (view, facts) = (project.view, project.facts);
        let is_harmless = |file: &FileId| {
            let is_of_another_language = view
                .class(*file)
                .language()
                .is_some_and(|own| own != language);
            (is_of_another_language && self.has_same_standing(view, *file))
                || self.leaves_others_alone(facts, *file, rules_of)
        };
        // Queries list the files that patterns match, and a pattern need not hold a file's name.
        let is_newcomer = |file: &FileId| {
            view.has(*file) != self.view.has(*file)
                && !(view.is_opaque(*file)
                    || self.view.is_opaque(*file)
                    || view.class(*file).is_manifest)
                && !project.is_for_queries
        };
        let (files, edited): (Vec<_>, Vec<_>) = view
            .differences(self.view)
            .into_iter()
            .partition(is_newcomer);
        let newcomers = Newcomers {
            files: &files,
            one: facts,
            other: self.facts,
            consulted: &self.resolution.consulted,
        };
        view.omitted == self.view.omitted
            && edited.iter().all(is_harmless)
            && (files.is_empty()
                || (files.len() <= MOST_NEWCOMERS && (rules_of(language).go_unnoticed)(&newcomers)))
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
        match (
            view.class(file).language(),
            facts.get(file),
            self.facts.get(file),
        ) {
            (Some(language), Some(one), Some(other)) => {
                (rules_of(language).looks_the_same)(view.path(file), one, other)
            }
            _ => true,
        }
    }
}
