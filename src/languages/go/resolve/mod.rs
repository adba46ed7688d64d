//! Go.

mod build;
mod manifests;
mod modules;

pub use build::{build_of, is_skipped_by_go, needs_only_own_tags};
pub use manifests::declared_by;
pub use modules::Modules;

use crate::base::error::Result;
use crate::base::glob::{Globs, escape, fixed_folder};
use crate::base::path;
use crate::model::edge::{EdgeKind, GapKind};
use crate::model::facts::{Build, Context, Form};
use crate::model::view::FileId;
use crate::resolve::{
    Basis, Batch, Outcome, Part, Project, Reference, References, Units, each_import,
};

pub fn resolve(project: &Project<'_>, batch: &mut Batch<'_>) -> Result<()> {
    let mut packages = Units::default();
    for file in batch.files.iter().copied() {
        if !project.path(file).ends_with("_test.go") && build::is_in_package(project.facts, file) {
            packages.add(project.folder(file), file);
        }
    }
    let resolver = Resolver {
        project,
        packages,
        modules: Modules::read(project)?,
    };
    batch.resolve_each(|file| resolver.resolve(file));
    let files = batch.files.iter().copied();
    batch.keep_unbuilt(files.filter(|it| resolver.modules.ignores(project.folder(*it))));
    batch.keep_units(resolver.packages);
    batch.keep_layout(resolver.modules);
    Ok(())
}

struct Resolver<'p, 'a> {
    project: &'p Project<'a>,
    /// A package's production files are one node. Every other file is its own.
    packages: Units,
    modules: Modules,
}

impl Resolver<'_, '_> {
    fn package_name(&self, file: FileId) -> &str {
        match self
            .project
            .facts
            .module(file)
            .map(|module| &module.context)
        {
            Some(Context::Go { package, .. }) => package,
            _ => "",
        }
    }

    fn resolve(&self, file: FileId) -> Vec<Reference> {
        let (folder, build) = (
            self.project.folder(file),
            build::written_build(self.project.facts, file),
        );
        let is_built =
            build_of(self.project.facts, file) != Build::Ignored && !self.modules.ignores(folder);
        let kind = if is_built && build != Build::Elsewhere {
            EdgeKind::Runtime
        } else {
            EdgeKind::Deferred
        };
        let basis = if build == Build::Always {
            Basis::Text
        } else {
            Basis::Condition
        };
        let mut references = each_import(self.project, file, |import, references| {
            if import.form == Form::Embed {
                return self.embed(folder, &import.specifier, references);
            }
            match self.locate(folder, &import.specifier, references) {
                Ok(package) => {
                    references.rest_on(basis);
                    references.add(self.project.edge(package, kind));
                }
                Err(outcome) => references.add(if is_built {
                    outcome
                } else {
                    outcome.uncertain()
                }),
            }
        });
        if self.project.path(file).ends_with("_test.go")
            && let Some(package) = self.packages.in_folder(folder)
            && self
                .packages
                .members(package)
                .any(|member| self.package_name(member) == self.package_name(file))
        {
            let outcome = match self.project.refusal(basis) {
                Some(gap) => Outcome::Gap(gap),
                None => self.project.edge(package, kind),
            };
            references.push(Reference {
                import: None,
                part: Part::Whole,
                outcome,
            });
        }
        references
    }

    fn locate(
        &self,
        from: &str,
        specifier: &str,
        references: &mut References<'_>,
    ) -> std::result::Result<FileId, Outcome> {
        let unresolved = Outcome::Gap(GapKind::Unresolved);
        if specifier.starts_with('.') {
            return path::join(from, specifier)
                .and_then(|folder| self.packages.in_folder(&folder))
                .ok_or(unresolved);
        }
        let module = self.modules.of(from);
        let names = || path::ancestors(specifier).filter(|name| !name.is_empty());
        let mut missing = None;
        for name in names() {
            for provider in module
                .map(|module| self.modules.providers(module, name))
                .unwrap_or_default()
            {
                match (provider, missing) {
                    (Some(root), _) => {
                        if module.is_some_and(|(own, _)| own != root) {
                            references.rest_on(Basis::Manifest);
                        }
                        match self.package_in(root, path::below(specifier, name).unwrap_or("")) {
                            Ok(package) => return Ok(package),
                            Err(outcome) => missing = missing.or(Some((name, outcome))),
                        }
                    }
                    (None, None) => return Err(Outcome::External),
                    (None, Some((earlier, _))) if earlier == name => {}
                    (None, Some((_, outcome))) => return Err(outcome),
                }
            }
        }

        let is_standard = !specifier
            .split('/')
            .next()
            .is_some_and(|host| host.contains('.'));
        let is_unwired = || names().any(|name| self.modules.has_path(name));
        Err(match (missing, module) {
            (Some((_, outcome)), _) => outcome,
            _ if is_standard => Outcome::Presumed(None),
            (None, Some((_, module))) if !is_unwired() => Outcome::Presumed(Some(module.manifest)),
            (None, Some(_)) => {
                references.rest_on(Basis::Manifest);
                unresolved
            }
            (None, None) => unresolved,
        })
    }

    fn package_in(&self, root: &str, inner: &str) -> std::result::Result<FileId, Outcome> {
        let folder = path::child(root, inner);
        let is_in_module = self
            .modules
            .of(&folder)
            .is_none_or(|(deepest, _)| deepest.len() <= root.len());
        match self.packages.in_folder(&folder) {
            Some(package) if is_in_module => Ok(package),
            Some(_) => Err(Outcome::Gap(GapKind::Unresolved)),
            // Any name would do for a file of the package; these two stand for written and generated ones.
            None => Err(self
                .project
                .absent(["doc.go", "doc.pb.go"].map(|name| path::child(&folder, name)))),
        }
    }

    fn embed(&self, folder: &str, written: &str, references: &mut References<'_>) {
        let (takes_hidden, pattern) = written
            .strip_prefix("all:")
            .map_or((false, written), |pattern| (true, pattern));
        let glob = Globs::lenient([path::child(&escape(folder), pattern)]);
        let is_embedded = |file: &str| {
            let Some(matched) = path::ancestors(file).find(|above| glob.matches(above)) else {
                return false;
            };
            takes_hidden
                || !file[matched.len()..]
                    .split('/')
                    .any(|name| name.starts_with(['.', '_']))
        };
        let view = self.project.view;
        let mut files = view
            .within(&path::child(folder, fixed_folder(pattern)))
            .filter(|file| is_embedded(view.path(*file)))
            .peekable();
        if files.peek().is_none() {
            let place = path::child(folder, pattern);
            references.add(
                self.project
                    .absent([path::child(&place, "index.html"), place]),
            );
        }
        for file in files {
            references.add(self.project.edge(file, EdgeKind::Asset));
        }
    }
}
