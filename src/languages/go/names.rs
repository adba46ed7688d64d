//! The names of a Go package, which all the files of a folder share, and those that one file imports.

use std::sync::Arc;

use super::resolve::is_skipped_by_go;
use crate::base::path;
use crate::capture::IgnoreRules;
use crate::model::facts::{Build, Context, Form, Selector};
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::model::view::View;
use crate::resolve::Outcome;
use crate::semantic::{
    Checks, DoubtReason, FolderNames, ModuleId, NameRules, Names, Route, Target, Viewpoint,
};

pub struct PackageNames;

pub fn package_name<'a>(names: &Names<'a>, file: FileId) -> Option<&'a str> {
    match &names.facts.module(file)?.context {
        Context::Go { package, .. } => Some(package),
        _ => None,
    }
}

/// Whether a file's package may have a generated file that Git ignores.
pub fn may_have_ignored_file(view: &View, file: FileId) -> bool {
    let folder = path::parent(view.path(file));
    let Ok(ignored) = IgnoreRules::of(view) else {
        return true;
    };
    let lists =
        path::ancestors(folder).filter_map(|above| view.find(&path::child(above, ".gitignore")));
    let patterns: String = lists
        .filter_map(|list| view.read(list))
        .map(|text| text + "\n")
        .collect();
    patterns.lines().map(str::trim).any(|pattern| {
        let example = path::file_name(pattern).replace(['*', '?'], "x");
        let is_for_generated =
            pattern.ends_with('*') && ["gen", "zz_", "mock"].iter().any(|it| pattern.contains(it));
        let file = if is_for_generated {
            format!("{example}.go")
        } else {
            example
        };
        // The usual template ignores what the toolchain itself leaves behind, which no build reads.
        let is_by_product = is_skipped_by_go(&file) || file.ends_with(".cgo1.go");
        file.ends_with(".go") && !is_by_product && ignored.covers(&path::child(folder, &file))
    })
}

fn siblings<'a>(names: &Names<'a>, file: FileId) -> impl Iterator<Item = FileId> + use<'a> {
    let view = names.view;
    view.children(path::parent(view.path(file)))
        .filter(move |other| view.class(*other).language() == Some(Language::Go))
}

/// Under any build tag, and with its tests, which may export more to the tests beside them.
fn package_files<'a>(names: &Names<'a>, file: FileId) -> impl Iterator<Item = FileId> {
    let package = package_name(names, file);
    siblings(names, file).filter(move |other| package_name(names, *other) == package)
}

fn folder_names<'a>(names: &Names<'a>, file: FileId) -> Arc<FolderNames> {
    names.folder(file, || {
        let mut folder = FolderNames::default();
        for sibling in siblings(names, file) {
            let module = names.facts.module(sibling);
            folder
                .damaged
                .extend(module.is_none_or(|it| it.is_damaged()).then_some(sibling));
            folder.has_dynamic_names |= names
                .facts
                .imports(sibling)
                .iter()
                .any(|it| it.specifier == "C");
            let surface = names.facts.surface(sibling);
            for binding in surface.into_iter().flat_map(|it| &it.bindings) {
                let binders = folder.binders.entry(binding.name.clone()).or_default();
                if binders.last() != Some(&sibling) {
                    binders.push(sibling);
                }
            }
        }
        folder
    })
}

impl PackageNames {
    fn imported<'a>(&self, names: &Names<'a>, file: FileId, name: &str) -> Vec<Route<'a>> {
        for (index, import) in (0..)
            .zip(names.facts.imports(file))
            .filter(|(_, it)| it.form == Form::Declaration)
        {
            let target = names
                .imports
                .references(file, index)
                .first()
                .map(|reference| reference.outcome);
            let local = match (import.selectors.first(), target) {
                (Some(selector), _) => selector.local(),
                (None, Some(Outcome::Edge(package, _))) => {
                    package_name(names, package).unwrap_or("")
                }
                (None, _) => path::file_name(&import.specifier),
            };
            if local == name {
                return self.route(names, file, index, None);
            }
        }
        Vec::new()
    }
}

impl NameRules for PackageNames {
    fn bindings<'a>(
        &self,
        names: &Names<'a>,
        module: ModuleId,
        name: &str,
        from: Viewpoint,
    ) -> Vec<Route<'a>> {
        let mut routes = if from == Viewpoint::Inside {
            self.imported(names, module.file, name)
        } else {
            Vec::new()
        };
        if routes.is_empty() {
            let (folder, package) = (
                folder_names(names, module.file),
                package_name(names, module.file),
            );
            let binders = folder.binders.get(name).into_iter().flatten().copied();
            for file in binders.filter(|file| package_name(names, *file) == package) {
                let binding = names
                    .facts
                    .get(file)
                    .and_then(|facts| facts.bindings(name).first());
                routes.extend(
                    binding.map(|it| Route::from(Target::Declared(file.into(), it.name.clone()))),
                );
            }
        }
        routes
    }

    fn bound_names<'a>(&self, names: &Names<'a>, module: ModuleId) -> Vec<&'a str> {
        let surfaces =
            package_files(names, module.file).filter_map(|file| names.facts.surface(file));
        surfaces
            .flat_map(|surface| &surface.bindings)
            .map(|binding| binding.name.as_str())
            .collect()
    }

    fn stars<'a>(&self, names: &Names<'a>, module: ModuleId, from: Viewpoint) -> Vec<Route<'a>> {
        if from != Viewpoint::Inside {
            return Vec::new();
        }
        let Some(facts) = names.facts.get(module.file) else {
            return Vec::new();
        };
        facts
            .imports_binding(Selector::ALL)
            .flat_map(|it| self.route(names, module.file, it.import_index, None))
            .collect()
    }

    fn star_takes(&self, name: &str) -> bool {
        name.starts_with(char::is_uppercase)
    }

    fn route<'a>(
        &self,
        names: &Names<'a>,
        file: FileId,
        import: u32,
        _: Option<u32>,
    ) -> Vec<Route<'a>> {
        let target = match names
            .imports
            .references(file, import)
            .first()
            .map(|reference| reference.outcome)
        {
            Some(Outcome::Edge(package, _)) => Target::Module(package.into()),
            outcome => outcome.map_or(Target::Opaque, Target::of_outcome),
        };
        vec![target.into()]
    }

    fn doubt(&self, names: &Names<'_>, module: ModuleId, name: &str) -> Option<DoubtReason> {
        let package = folder_names(names, module.file);
        if package
            .damaged
            .iter()
            .any(|it| names.may_be_unread(*it, name))
        {
            return Some(DoubtReason::Unread);
        }
        package
            .has_dynamic_names
            .then_some(DoubtReason::DynamicNames)
    }

    fn checks(&self, names: &Names<'_>, file: FileId) -> Checks {
        let build = super::resolve::build_of(names.facts, file);
        if build == Build::Ignored || !names.imports.is_built(file) {
            Checks::default()
        } else {
            Checks::ALL
        }
    }

    fn may_extend(&self, view: &View, extender: FileId, home: FileId) -> bool {
        path::parent(view.path(extender)) == path::parent(view.path(home))
    }

    fn constructor(&self) -> &'static str {
        ""
    }
}
