//! One language's share of a resolution, while it is being made.

use std::any::Any;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Difference, Precedent, Project, Reference, Resolution, RulesOf, Units};
use crate::base::error::Result;
use crate::base::path;
use crate::model::language::Language;
use crate::model::view::{FileId, View};

/// The files of one language, waiting to be resolved.
pub struct Batch<'b> {
    pub files: &'b [FileId],
    language: Language,
    difference: Option<Difference<'b>>,
    /// The language's own share, apart from the references.
    resolution: Resolution,
    /// For each of `files`.
    references: Vec<Option<Arc<[Reference]>>>,
}

impl<'b> Batch<'b> {
    /// Resolves one language's files, and takes from the precedent all that still holds.
    pub(super) fn resolve(
        project: &'b Project<'b>,
        (language, files): (Language, &'b [FileId]),
        precedent: Option<Precedent<'b>>,
        rules_of: RulesOf,
    ) -> Result<Self> {
        let mut batch = Self {
            files,
            language,
            difference: None,
            resolution: Resolution::default(),
            references: Vec::new(),
        };
        if files.is_empty() {
            return Ok(batch);
        }
        // Queries list the files that patterns match, and a pattern need not hold a newcomer's name.
        batch.difference = precedent
            .and_then(|it| it.difference(project.facts, language, rules_of))
            .filter(|it| it.newcomers.is_empty() || !project.is_for_queries);
        match batch.untouched_precedent(project) {
            Some(earlier) => batch.take_over(project.view, earlier),
            None => (rules_of(language).resolve)(project, &mut batch)?,
        }
        Ok(batch)
    }

    /// Resolves the files that changed, or all of them if any file looks different to the others.
    pub fn resolve_each(&mut self, resolve: impl Fn(FileId) -> Vec<Reference> + Sync) {
        self.resolve_affected(|_| None, resolve);
    }

    /// Resolves the files that changed, and those that `affected` names. It gives `None` when it cannot tell.
    pub fn resolve_affected(
        &mut self,
        affected: impl FnOnce(&Difference<'_>) -> Option<FxHashSet<FileId>>,
        resolve: impl Fn(FileId) -> Vec<Reference> + Sync,
    ) {
        let reusable = self.difference.as_ref().and_then(|difference| {
            let is_plain = difference.altered.is_empty() && difference.newcomers.is_empty();
            let affected = if is_plain {
                FxHashSet::default()
            } else {
                affected(difference)?
            };
            Some((difference, affected))
        });
        let references_of = |file: &FileId| match &reusable {
            Some((
                Difference {
                    now, then, earlier, ..
                },
                affected,
            )) if now.view.entry(*file) == then.view.entry(*file) && !affected.contains(file) => {
                earlier.references[file.index()].clone()
            }
            _ => Some(resolve(*file).into()),
        };
        self.references = self.files.par_iter().map(references_of).collect();
    }

    /// Says that references depend on more than imports and exports, as auto-imports do.
    pub fn rest_on_uses(&mut self) {
        self.resolution.rests_on_uses = true;
        self.difference = None;
    }

    pub fn keep_units(&mut self, units: Units) {
        self.resolution.units.extend(units);
    }

    pub fn keep_unbuilt(&mut self, files: impl Iterator<Item = FileId>) {
        self.resolution.unbuilt.extend(files);
    }

    pub fn keep_roots(&mut self, roots: impl IntoIterator<Item = (String, Vec<String>)>) {
        let roots = roots.into_iter().collect();
        self.resolution.roots.insert(self.language, roots);
    }

    pub fn keep_layout(&mut self, layout: impl Any + Send + Sync) {
        self.resolution.layouts.push(Box::new(layout));
    }

    /// The precedent's resolution, if the change is all in other languages. No manifest then needs to be read.
    fn untouched_precedent(&self, project: &Project<'_>) -> Option<&'b Resolution> {
        let difference = self.difference.as_ref()?;
        let Difference {
            now, then, earlier, ..
        } = *difference;
        // These are not kept by language, and queries need layouts, which cannot be copied.
        let is_divisible = earlier.problems.is_empty()
            && earlier.consulted.is_empty()
            && !earlier.rests_on_uses
            && !project.is_for_queries;
        let is_same = |file: &FileId| now.view.entry(*file) == then.view.entry(*file);
        (is_divisible && difference.newcomers.is_empty() && self.files.iter().all(is_same))
            .then_some(earlier)
    }

    fn take_over(&mut self, view: &View, earlier: &Resolution) {
        let own = &mut self.resolution;
        for file in self.files.iter().copied() {
            self.references
                .push(earlier.references[file.index()].clone());
            if earlier.units.is_member(file) {
                own.units.add(path::parent(view.path(file)), file);
            }
            if earlier.unbuilt.binary_search(&file).is_ok() {
                own.unbuilt.push(file);
            }
        }
        if let Some(roots) = earlier.roots.get(&self.language) {
            own.roots.insert(self.language, roots.clone());
        }
    }

    pub(super) fn add_to(self, whole: &mut Resolution) {
        for (file, references) in self.files.iter().zip(self.references) {
            whole.references[file.index()] = references;
        }
        let own = self.resolution;
        whole.units.extend(own.units);
        whole.rests_on_uses |= own.rests_on_uses;
        whole.unbuilt.extend(own.unbuilt);
        whole.roots.extend(own.roots);
        whole.layouts.extend(own.layouts);
    }
}
