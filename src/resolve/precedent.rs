//! Tells how much of one view's resolution holds for another, so that work follows the change.

use super::{Resolution, RulesOf};
use crate::base::named::Named;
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

/// How a view differs from its precedent, in what can redirect the imports of one language's unchanged files.
pub struct Difference<'a> {
    pub now: &'a FactTable<'a>,
    pub then: &'a FactTable<'a>,
    pub earlier: &'a Resolution,
    /// The language's files that no longer look the same to others.
    pub altered: Vec<FileId>,
    /// The files that only one of the two views has.
    pub newcomers: Vec<FileId>,
}

impl<'a> Precedent<'a> {
    /// Whether every file resolves alike in both views, as after most edits to a body.
    pub fn holds_wholly(&self, facts: &'a FactTable<'a>, rules_of: RulesOf) -> bool {
        let imports_the_same = |file: FileId| {
            let (ours, theirs) = (facts.imports(file), self.facts.imports(file));
            self.has_same_standing(facts.view, file, rules_of)
                && ours.len() == theirs.len()
                && ours
                    .iter()
                    .zip(theirs)
                    .all(|(one, other)| one.means_the_same(other))
        };
        let changed = facts.view.differences(self.view);
        let leaves_the_rest = |language: &Language| {
            let difference = self.among(&changed, facts, *language, rules_of);
            difference.altered.is_empty() || (rules_of(*language).goes_unnoticed)(&difference)
        };
        !self.resolution.rests_on_uses
            && facts.view.omitted == self.view.omitted
            && changed.iter().copied().all(imports_the_same)
            && Language::ALL.iter().all(leaves_the_rest)
    }

    /// `None` when nothing can be taken over, as after a change to a manifest.
    pub(super) fn difference(
        &self,
        facts: &'a FactTable<'a>,
        language: Language,
        rules_of: RulesOf,
    ) -> Option<Difference<'a>> {
        let view = facts.view;
        let is_newcomer = |file: &FileId| {
            view.has(*file) != self.view.has(*file)
                && !(view.is_opaque(*file)
                    || self.view.is_opaque(*file)
                    || view.class(*file).is_manifest)
        };
        let (newcomers, edited): (Vec<_>, Vec<_>) = view
            .differences(self.view)
            .into_iter()
            .partition(is_newcomer);
        let can_take_over = view.omitted == self.view.omitted
            && newcomers.len() <= MOST_NEWCOMERS
            && edited
                .iter()
                .all(|file| self.has_same_standing(view, *file, rules_of));
        can_take_over.then(|| Difference {
            newcomers,
            ..self.among(&edited, facts, language, rules_of)
        })
    }

    /// The difference that some files make, which both views have.
    fn among(
        &self,
        edited: &[FileId],
        facts: &'a FactTable<'a>,
        language: Language,
        rules_of: RulesOf,
    ) -> Difference<'a> {
        let is_altered = |file: &FileId| {
            facts.view.class(*file).language() == Some(language)
                && !self.leaves_others_alone(facts, *file, rules_of)
        };
        Difference {
            now: facts,
            then: self.facts,
            earlier: self.resolution,
            altered: edited.iter().copied().filter(is_altered).collect(),
            newcomers: Vec::new(),
        }
    }

    /// Whether a file is there in both views, and says nothing new as a manifest.
    fn has_same_standing(&self, view: &View, file: FileId, rules_of: RulesOf) -> bool {
        let presence = |view: &View| view.entry(file).map(|entry| entry.mode.is_opaque());
        if presence(view) != presence(self.view) || self.resolution.consulted.contains(&file) {
            return false;
        }
        let means_the_same = |language: &Language| {
            (rules_of(*language).manifest_means_the_same)(file, view, self.view)
        };
        !view.class(file).is_manifest || Language::ALL.iter().any(means_the_same)
    }

    /// Whether a file that differs cannot alter where the imports of other files lead.
    fn leaves_others_alone(&self, facts: &FactTable<'_>, file: FileId, rules_of: RulesOf) -> bool {
        let view = facts.view;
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
