//! One language's share of a resolution, while it is being made.

use std::any::Any;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Project, Reference, Resolution, ResolvedView, RulesOf, Units};
use crate::base::error::Result;
use crate::base::path;
use crate::model::language::Language;
use crate::model::view::{FileId, View};

/// The files of one language, waiting to be resolved.
pub struct Batch<'b> {
    pub files: &'b [FileId],
    language: Language,
    view: &'b View,
    /// Another view, if its references hold for the files that are unchanged.
    precedent: Option<ResolvedView<'b>>,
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
        precedent: Option<ResolvedView<'b>>,
        rules_of: RulesOf,
    ) -> Result<Self> {
        let mut batch = Self {
            files,
            language,
            view: project.view,
            precedent: None,
            resolution: Resolution::default(),
            references: Vec::new(),
        };
        if files.is_empty() {
            return Ok(batch);
        }
        batch.precedent =
            precedent.filter(|it| it.holds_for_unchanged(project.facts, language, rules_of));
        match batch.untouched_precedent(project) {
            Some(earlier) => batch.take_over(project.view, earlier),
            None => (rules_of(language).resolve)(project, &mut batch)?,
        }
        Ok(batch)
    }

    /// Resolves the files that changed, or all of them if any file looks different to the others.
    pub fn resolve_each(&mut self, resolve: impl Fn(FileId) -> Vec<Reference> + Sync) {
        let references_of = |file: &FileId| match self.precedent {
            Some(earlier) if self.view.entry(*file) == earlier.view.entry(*file) => {
                earlier.resolution.references[file.index()].clone()
            }
            _ => Some(resolve(*file).into()),
        };
        self.references = self.files.par_iter().map(references_of).collect();
    }

    /// Says that references depend on more than imports and exports, as auto-imports do.
    pub fn rest_on_uses(&mut self) {
        self.resolution.rests_on_uses = true;
        self.precedent = None;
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
        let ResolvedView {
            view: then,
            resolution: earlier,
            ..
        } = self.precedent?;
        // These are not kept by language, and queries need layouts, which cannot be copied.
        let is_divisible = earlier.problems.is_empty()
            && earlier.consulted.is_empty()
            && !earlier.rests_on_uses
            && !project.is_for_queries;
        let is_same = |file: &FileId| self.view.entry(*file) == then.entry(*file);
        (is_divisible && self.files.iter().all(is_same)).then_some(earlier)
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
