//! Go.

mod build;
mod manifests;

pub use build::Packages;
use rustc_hash::FxHashMap;

use self::manifests::Manifest;
use crate::base::error::Result;
use crate::base::glob::{Globs, escape, fixed_folder};
use crate::base::path;
use crate::model::edge::{EdgeKind, GapKind};
use crate::model::facts::{Build, Context, Form};
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::resolve::{Outcome, Part, Project, Reference, References, each_import};

pub struct Resolver<'p, 'a> {
    project: &'p Project<'a>,
    pub packages: Packages,
    /// For each module's folder: the module paths that it can import, longest first, with their folders if local.
    modules: FxHashMap<&'a str, Vec<(String, Option<String>)>>,
    names: Vec<String>,
}

impl<'p, 'a> Resolver<'p, 'a> {
    pub fn new(project: &'p Project<'a>, files: &[FileId]) -> Result<Self> {
        let (mut manifests, mut workspaces) = (FxHashMap::default(), FxHashMap::default());
        for (file, text) in project.manifests(|name| name == "go.mod" || name == "go.work")? {
            let (folder, is_workspace) = (project.folder(file), project.path(file).ends_with(".work"));
            // The toolchain never reads test data, and an empty `go.mod` is how a folder is kept out of a module.
            let is_relevant = !path::has_folder(project.path(file), &["testdata"])
                && files.iter().any(|source| path::is_within(project.path(*source), folder));
            let manifest = manifests::parse(&text, is_workspace).unwrap_or_else(|reason| {
                if is_relevant
                    && (folder.is_empty()
                        || text.lines().any(|line| !line.trim().is_empty() && !line.starts_with("//")))
                {
                    project.report(file, Language::Go, reason);
                }
                Manifest::default()
            });
            if is_workspace { &mut workspaces } else { &mut manifests }.insert(folder, manifest);
        }
        let visible = |(folder, own): (&&'a str, &Manifest)| {
            let replaced = |from: &str, manifest: &Manifest| {
                let local = |(name, target): &(String, Option<String>)| {
                    (name.clone(), target.as_ref().and_then(|target| path::join(from, target)))
                };
                manifest.replacements.iter().map(local).collect::<Vec<_>>()
            };
            let mut visible = vec![(own.module.clone(), Some(folder.to_string()))];
            if let Some((root, workspace)) = path::ancestors(folder).find_map(|above| workspaces.get_key_value(above)) {
                let members: Vec<_> = workspace
                    .uses
                    .iter()
                    .filter_map(|used| manifests.get_key_value(path::join(root, used)?.as_str()))
                    .collect();
                if members.iter().any(|(member, _)| *member == folder) {
                    visible.extend(
                        members.iter().map(|(member, manifest)| (manifest.module.clone(), Some(member.to_string()))),
                    );
                    visible.extend(replaced(root, workspace));
                    visible.extend(members.iter().flat_map(|(member, manifest)| replaced(member, manifest)));
                }
            }
            if !project.settings.is_strict() {
                visible.extend(replaced(folder, own));
            }
            visible.extend(own.requires.iter().map(|name| (name.clone(), None)));
            visible.retain(|(name, _)| !name.is_empty());
            visible.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
            (*folder, visible)
        };
        let names =
            manifests.values().map(|manifest| manifest.module.clone()).filter(|name| !name.is_empty()).collect();
        Ok(Self {
            project,
            packages: Packages::of(project, files),
            modules: manifests.iter().map(visible).collect(),
            names,
        })
    }

    fn module_of<'f>(&self, folder: &'f str) -> Option<&'f str> {
        path::ancestors(folder).find(|above| self.modules.contains_key(above))
    }

    fn package_name(&self, file: FileId) -> &str {
        match self.project.facts.module(file).map(|module| &module.context) {
            Some(Context::Go { package, .. }) => package,
            _ => "",
        }
    }

    pub fn resolve(&self, file: FileId) -> Vec<Reference> {
        let (folder, is_strict) = (self.project.folder(file), self.project.settings.is_strict());
        let kind = match build::build(self.project, file) {
            Build::Always => EdgeKind::Runtime,
            Build::ByDefault if !is_strict => EdgeKind::Runtime,
            _ => EdgeKind::Deferred,
        };
        let module = self.module_of(folder);
        let mut references = each_import(self.project, file, |import, references| match import.form {
            Form::Embed if is_strict => {}
            Form::Embed => self.embed(folder, &import.specifier, references),
            _ => references.add(match self.locate(module, folder, &import.specifier) {
                Ok(package) => self.project.edge(package, kind),
                Err(Outcome::External | Outcome::Presumed) if is_strict => Outcome::Gap(GapKind::External),
                Err(outcome) => outcome,
            }),
        });
        if self.project.path(file).ends_with("_test.go")
            && let Some(package) = self.packages.in_folder(folder)
            && self.packages.members(package).any(|member| self.package_name(member) == self.package_name(file))
        {
            references.push(Reference { import: None, part: Part::Whole, outcome: self.project.edge(package, kind) });
        }
        references
    }

    fn locate(&self, module: Option<&str>, from: &str, specifier: &str) -> std::result::Result<FileId, Outcome> {
        let unresolved = Outcome::Gap(GapKind::Unresolved);
        if specifier.starts_with('.') {
            return path::join(from, specifier).and_then(|folder| self.packages.in_folder(&folder)).ok_or(unresolved);
        }
        let is_standard = !specifier.split('/').next().is_some_and(|host| host.contains('.'));
        let mut missing = None;
        for (name, root) in module.and_then(|module| self.modules.get(module)).into_iter().flatten() {
            let Some(inner) = path::below(specifier, name) else { continue };
            let Some(root) = root else {
                if missing.as_ref().is_some_and(|(earlier, _)| *earlier == name) {
                    continue;
                }
                return Err(missing.map_or(Outcome::External, |(_, outcome)| outcome));
            };
            let folder = path::child(root, inner);
            let is_in_module = self.module_of(&folder).is_none_or(|deepest| deepest.len() <= root.len());
            let outcome = match self.packages.in_folder(&folder) {
                Some(package) if is_in_module => return Ok(package),
                Some(_) => unresolved,
                // Any name would do for a file of the package; these two stand for written and generated ones.
                None => self.project.absent(["doc.go", "doc.pb.go"].map(|name| path::child(&folder, name))),
            };
            missing = missing.or(Some((name, outcome)));
        }
        let is_unwired =
            || self.names.iter().any(|name| path::is_within(specifier, name)) && !self.project.settings.is_strict();
        Err(match missing {
            Some((_, outcome)) => outcome,
            None if !is_standard && (module.is_none() || is_unwired()) => unresolved,
            None => Outcome::Presumed,
        })
    }

    fn embed(&self, folder: &str, written: &str, references: &mut References<'_>) {
        let (takes_hidden, pattern) = written.strip_prefix("all:").map_or((false, written), |pattern| (true, pattern));
        let glob = Globs::lenient([path::child(&escape(folder), pattern)]);
        let is_embedded = |file: &str| {
            let Some(matched) = path::ancestors(file).find(|above| glob.matches(above)) else { return false };
            takes_hidden || !file[matched.len()..].split('/').any(|name| name.starts_with(['.', '_']))
        };
        let view = self.project.view;
        let mut files = view
            .within(&path::child(folder, fixed_folder(pattern)))
            .filter(|file| is_embedded(view.path(*file)))
            .peekable();
        if files.peek().is_none() {
            let place = path::child(folder, pattern);
            references.add(self.project.absent([path::child(&place, "index.html"), place]));
        }
        files.for_each(|file| references.add(self.project.edge(file, EdgeKind::Asset)));
    }
}
