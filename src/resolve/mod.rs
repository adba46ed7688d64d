//! Finds the file that each import names, as the language's own toolchain would, from the view's bytes alone.

mod precedent;
mod project;

use std::sync::Arc;

pub use go::Packages;
pub use precedent::Precedent;
pub use project::{Problem, Project};
use rayon::prelude::*;
pub use rust::{CargoTarget, TargetKind};

use crate::base::error::Result;
use crate::languages::{go::resolve as go, node::resolve as node, python::resolve as python, rust::resolve as rust};
use crate::model::edge::{EdgeKind, GapKind};
use crate::model::facts::{Form, Import};
use crate::model::language::Language;
use crate::model::view::FileId;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Edge(FileId, EdgeKind),
    /// A file that a computed name can match. For queries only.
    Match(FileId),
    /// A file that a test runner or a compiler loads on the importer's behalf. For queries only.
    Implicit(FileId),
    /// Local, but no other file: a namespace package, a name of the same module.
    Local,
    External,
    NodeBuiltin,
    /// Taken for external only because nothing local has the name.
    Presumed,
    /// Certainly not there. Reported as an `unresolved` gap.
    Missing,
    Gap(GapKind),
}

impl Outcome {
    pub fn gap(self) -> Option<GapKind> {
        match self {
            Self::Gap(kind) => Some(kind),
            Self::Missing => Some(GapKind::Unresolved),
            _ => None,
        }
    }

    pub fn uncertain(self) -> Self {
        match self {
            Self::Missing => Self::Gap(GapKind::Unresolved),
            Self::Presumed => Self::External,
            other => other,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Reference {
    /// An index into the file's imports. `None` for an edge that no line spells out.
    pub import: Option<u32>,
    pub part: Part,
    pub outcome: Outcome,
}

/// How much of its import a reference accounts for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Whole,
    /// One name of a Python `from` import, found in the package's `__init__.py` or not at all.
    Name(u32),
    /// One name of a Python `from` import, which is a module.
    Submodule(u32),
    /// The leading segments of a Rust path, which name the target's module.
    Segments(u32),
}

/// Collects the references of one file.
pub struct References<'a> {
    project: &'a Project<'a>,
    list: Vec<Reference>,
    current: Option<(u32, &'a Import)>,
}

impl References<'_> {
    pub fn add(&mut self, outcome: Outcome) {
        self.add_part(Part::Whole, outcome);
    }

    pub fn add_part(&mut self, part: Part, outcome: Outcome) {
        let outcome = match (self.current.map(|(_, import)| import), outcome) {
            (Some(import), Outcome::Edge(target, _)) if import.form == Form::Implicit => Outcome::Implicit(target),
            (Some(import), _) if import.form == Form::Implicit => return,
            (Some(import), _) if import.is_optional => outcome.uncertain(),
            _ => outcome,
        };
        self.list.push(Reference { import: self.current.map(|(index, _)| index), part, outcome });
        if matches!(outcome, Outcome::Edge(target, _) if self.project.hides_imports(target)) {
            self.add_part(part, Outcome::Gap(GapKind::Unresolved));
        }
    }
}

/// Calls `resolve` for each import of a file.
pub fn each_import<'a>(
    project: &Project<'a>,
    file: FileId,
    mut resolve: impl FnMut(&'a Import, &mut References<'_>),
) -> Vec<Reference> {
    let imports = project.facts.imports(file);
    let mut references = References { project, list: Vec::with_capacity(imports.len()), current: None };
    for (index, import) in (0..).zip(imports) {
        references.current = Some((index, import));
        match import.form {
            Form::Implicit if !project.is_for_queries => {}
            Form::Computed => references.add(Outcome::Gap(GapKind::UnsupportedDynamic)),
            _ => resolve(import, &mut references),
        }
    }
    references.list
}

pub struct Resolution {
    references: Vec<Option<Arc<[Reference]>>>,
    pub packages: Packages,
    pub cargo_targets: Vec<CargoTarget>,
    /// The manifests that are malformed.
    pub problems: Vec<Problem>,
    /// The files that were read as manifests though their names do not say so.
    pub consulted: Vec<FileId>,
}

impl Resolution {
    pub fn of(project: Project<'_>, precedent: Option<Precedent<'_>>) -> Result<Self> {
        let mut references = vec![None; project.view.id_count()];
        let mut by_language: [Vec<FileId>; 4] = Default::default();
        for file in project.facts.files() {
            by_language[project.view.class(file).language().unwrap_or(Language::Node) as usize].push(file);
        }
        let (mut packages, mut cargo_targets) = (Packages::default(), Vec::new());
        for (language, files) in Language::ALL.into_iter().zip(&by_language) {
            if files.is_empty() {
                continue;
            }
            let precedent = precedent.filter(|precedent| precedent.holds_for(project.view, project.facts, language));
            let mut resolve_all = |resolve: &(dyn Fn(FileId) -> Vec<Reference> + Sync)| {
                let one = |file: &FileId| match precedent.filter(|it| it.view.entry(*file) == project.view.entry(*file))
                {
                    Some(precedent) => precedent.resolution.references[file.index()].clone(),
                    None => Some(resolve(*file).into()),
                };
                let resolved: Vec<_> = files.par_iter().with_min_len(64).map(one).collect();
                files.iter().zip(resolved).for_each(|(file, list)| references[file.index()] = list);
            };
            match language {
                Language::Node => {
                    let resolver = node::Resolver::new(&project)?;
                    resolve_all(&|file| resolver.resolve(file));
                }
                Language::Python => {
                    let resolver = python::Resolver::new(&project)?;
                    resolve_all(&|file| resolver.resolve(file));
                }
                Language::Rust => {
                    let resolver = rust::Resolver::new(&project, files)?;
                    resolve_all(&|file| resolver.resolve(file));
                    cargo_targets = resolver.into_targets();
                }
                Language::Go => {
                    let resolver = go::Resolver::new(&project, files)?;
                    resolve_all(&|file| resolver.resolve(file));
                    packages = resolver.packages;
                }
            }
        }
        let (problems, consulted) = project.finish()?;
        Ok(Self { references, packages, cargo_targets, problems, consulted })
    }

    pub fn references(&self, file: FileId) -> &[Reference] {
        self.references[file.index()].as_deref().unwrap_or_default()
    }
}

/// Whether `text` fits a pattern in which `*` stands for any run of characters.
pub fn fits(pattern: &str, text: &str) -> bool {
    let mut pieces = pattern.split('*');
    let (first, last) = (pieces.next().unwrap_or(""), pieces.next_back());
    let Some(rest) = text.strip_prefix(first) else { return false };
    let rest = pieces.try_fold(rest, |rest, piece| Some(&rest[rest.find(piece)? + piece.len()..]));
    rest.is_some_and(|rest| last.map_or(rest.is_empty(), |last| rest.ends_with(last)))
}
