//! Finds the file that each import names, as the language's own toolchain would, from the view's bytes alone.
//!
//! This is the driver and what all languages share. Each language's `ImportRules` do the looking.

mod batch;
mod memo;
mod patterns;
mod precedent;
mod project;
mod references;
mod strict;
mod units;

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

pub use batch::Batch;
pub use patterns::MatchSet;
pub use precedent::{ResolvedView, Versions};
pub use project::{Problem, Project};
use rayon::prelude::*;
pub use references::{Basis, Outcome, Part, Reference, References, each_import};
pub use units::Units;

pub use self::memo::PROGRAM_VERSION;
use self::patterns::PatternKey;
use crate::base::error::Result;
use crate::base::named::Named;
use crate::model::facts::FactTable;

use crate::model::language::Language;
use crate::model::view::FileId;

/// How one language's imports are resolved.
pub struct ImportRules {
    /// Reads the manifests, and then calls `Batch::resolve_each`.
    pub resolve: fn(&Project<'_>, &mut Batch<'_>) -> Result<()>,
    /// Whether the two versions of some files give other files' imports the same answers.
    pub look_the_same: fn(&FactTable<'_>, &[Versions<'_>]) -> bool,
    /// Whether a manifest with this file name is the language's own.
    pub is_manifest: fn(&str) -> bool,
    /// Whether not one import can be placed without it. Even strict resolution reads such a manifest.
    pub is_indispensable: fn(&str) -> bool,
}

/// For each name that can start a dotted string, the places that it can mean.
type Roots = BTreeMap<String, Vec<String>>;

pub type RulesOf = fn(Language) -> &'static ImportRules;

#[derive(Default)]
pub struct Resolution {
    references: Vec<Option<Arc<[Reference]>>>,
    match_sets: BTreeMap<PatternKey, MatchSet>,
    pub units: Units,
    /// Some references rest on the names that a file uses, so no other view can take them over.
    pub rests_on_uses: bool,
    /// The files that no build reaches, sorted.
    pub unbuilt: Vec<FileId>,
    roots: BTreeMap<Language, Roots>,
    /// What the languages learned from their manifests and keep for queries, each under a type of its own.
    layouts: Vec<Box<dyn Any + Send + Sync>>,
    /// It was read from a memo, which keeps no layouts, and had some.
    pub lacks_layouts: bool,
    /// The manifests that are malformed.
    pub problems: Vec<Problem>,
    /// The files that were read as manifests though their names do not say so.
    pub consulted: Vec<FileId>,
    /// The memo that it was read from.
    encoded: Option<Vec<u8>>,
}

impl Resolution {
    pub fn of(project: Project<'_>, precedent: Option<ResolvedView<'_>>) -> Result<Self> {
        let mut resolution = Self {
            references: vec![None; project.view.id_count()],
            ..Self::default()
        };
        let mut by_language = vec![Vec::new(); Language::ALL.len()];
        for file in project.facts.files() {
            if let Some(dialect) = project.view.class(file).dialect {
                by_language[dialect.home() as usize].push(file);
            }
        }
        let resolve = |(language, files): (&Language, _)| {
            Batch::resolve(&project, (*language, files), precedent, project.rules_of)
        };
        let languages = Language::ALL
            .par_iter()
            .zip(by_language.par_iter().map(Vec::as_slice));
        let batches: Vec<Result<_>> = languages.map(resolve).collect();
        for batch in batches {
            batch?.add_to(&mut resolution);
        }
        resolution.unbuilt.sort_unstable();
        if project.is_for_queries {
            resolution.gather_match_sets(&project, precedent);
        }
        (resolution.problems, resolution.consulted) = project.finish()?;
        Ok(resolution)
    }

    fn gather_match_sets(&mut self, project: &Project<'_>, precedent: Option<ResolvedView<'_>>) {
        let mut found = project.patterns.take();
        for (file, references) in (0..).map(FileId).zip(&self.references) {
            for reference in references.as_deref().unwrap_or_default() {
                let Outcome::Matches(key) = reference.outcome else {
                    continue;
                };
                let inherited =
                    || Some(precedent?.resolution.match_sets.get(&key)?.targets.clone());
                let set = self.match_sets.entry(key).or_insert_with(|| MatchSet {
                    targets: found
                        .remove(&key)
                        .map(|set| set.targets)
                        .or_else(inherited)
                        .unwrap_or_default(),
                    importers: Vec::new(),
                });
                set.importers.push((file, reference.import));
            }
        }
    }

    /// The files to which one of a file's references leads, or may.
    pub fn targets<'r>(&'r self, file: FileId, outcome: &'r Outcome) -> &'r [FileId] {
        match outcome {
            Outcome::Edge(target, _) | Outcome::Implicit(target) => std::slice::from_ref(target),
            Outcome::Matches(key) => self
                .match_sets
                .get(key)
                .map_or(&[], |set| set.edges_of(file)),
            _ => &[],
        }
    }

    /// Whether each file's edges follow from its own references alone.
    pub fn has_plain_edges(&self) -> bool {
        self.units.is_empty() && self.match_sets.is_empty()
    }

    /// The sets of matches that are too large for the file graph to hold every edge of.
    pub fn wide_sets(&self) -> impl Iterator<Item = &MatchSet> {
        self.match_sets.values().filter(|set| set.is_wide())
    }

    pub fn references(&self, file: FileId) -> &[Reference] {
        self.references[file.index()].as_deref().unwrap_or_default()
    }

    /// The references that one import of a file gives.
    pub fn references_of(&self, file: FileId, import: u32) -> &[Reference] {
        let all = self.references(file);
        let first = all.partition_point(|it| it.import.is_some_and(|earlier| earlier < import));
        let count = all[first..]
            .iter()
            .take_while(|it| it.import == Some(import))
            .count();
        &all[first..first + count]
    }

    /// Whether an import takes all the names of a module with no star written for it.
    pub fn is_opened(&self, file: FileId, import: u32) -> bool {
        let references = self.references_of(file, import);
        references.iter().any(|it| it.part == Part::Opened)
    }

    /// The places that the first name of a dotted string can mean.
    pub fn roots(&self, language: Language, name: &str) -> Option<&[String]> {
        Some(self.roots.get(&language)?.get(name)?)
    }

    pub fn layout<T: Any>(&self) -> Option<&T> {
        self.layouts.iter().find_map(|layout| layout.downcast_ref())
    }
}
