//! Python.

mod locate;
mod manifests;
mod native;
mod search;
pub mod stdlib;

use crate::resolve::Versions;
use std::sync::OnceLock;

pub use manifests::is_manifest;
pub use native::may_be_built;
use rustc_hash::{FxHashMap, FxHashSet};

use self::manifests::Layout;
use self::search::{ModuleFiles, Modules, SearchPath};
use super::names::may_supply;
use crate::base::error::Result;
use crate::base::path;
use crate::base::text::fits;
use crate::model::edge::{EdgeKind, GapKind};
use crate::model::facts::{FileFacts, Form, Import, Selector, Timing};
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::resolve::{Basis, Batch, Outcome, Part, Project, Reference, References, each_import};

pub fn resolve(project: &Project<'_>, batch: &mut Batch<'_>) -> Result<()> {
    let resolver = Resolver::new(project)?;
    batch.resolve_each(|file| resolver.resolve(file));
    batch.keep_roots(resolver.search.top_level());
    Ok(())
}

struct Resolver<'p, 'a> {
    project: &'p Project<'a>,
    search: Modules<'a>,
    /// By name, the modules that only other views of the run have.
    gone: FxHashMap<&'a str, Vec<&'a str>>,
    /// The scripts inside packages, and the siblings that they import. Run by path, these find their siblings.
    beside_scripts: FxHashSet<FileId>,
    built_names: OnceLock<FxHashSet<String>>,
}

struct Importer<'a> {
    file: FileId,
    folder: &'a str,
    is_stub: bool,
    scope: SearchPath<'a>,
}

/// A module, a package or a namespace folder, with its path less any extension.
type Located = std::result::Result<(String, ModuleFiles), Outcome>;

impl<'p, 'a> Resolver<'p, 'a> {
    pub fn new(project: &'p Project<'a>) -> Result<Self> {
        let (view, mut gone) = (project.view, FxHashMap::<_, Vec<_>>::default());
        for file in view.ids().filter(|file| {
            !view.has(*file) && view.class(*file).language() == Some(Language::Python)
        }) {
            let stem = path::without_extension(view.path(file));
            let location = stem.strip_suffix("/__init__").unwrap_or(stem);
            gone.entry(path::file_name(location))
                .or_default()
                .push(location);
        }
        let search = Modules::new(view, Layout::read(project)?);
        let mut beside_scripts = FxHashSet::default();
        let mut pending: Vec<_> = project
            .facts
            .files()
            .filter(|it| project.facts.module(*it).is_some_and(|it| it.is_script))
            // A relative import fails in a file that is run by its path.
            .filter(|it| {
                project
                    .facts
                    .imports(*it)
                    .iter()
                    .all(|it| it.is_optional || !it.specifier.starts_with('.'))
            })
            .collect();
        while let Some(file) = pending.pop() {
            if beside_scripts.insert(file) {
                let tops = project
                    .facts
                    .imports(file)
                    .iter()
                    .filter_map(|import| import.specifier.split('.').next());
                let absolute = tops.filter(|top| !top.is_empty() && !stdlib::contains(top));
                pending.extend(absolute.filter_map(|top| {
                    search
                        .place(&path::child(project.folder(file), top))?
                        .file(false)
                }));
            }
        }
        Ok(Self {
            project,
            search,
            gone,
            beside_scripts,
            built_names: OnceLock::new(),
        })
    }

    pub fn resolve(&self, file: FileId) -> Vec<Reference> {
        let folder = self.project.folder(file);
        let importer = Importer {
            file,
            folder,
            is_stub: self.project.path(file).ends_with('i'),
            scope: self.search.scope(folder),
        };
        let is_unsure = self
            .search
            .layout
            .broken
            .iter()
            .any(|project| path::is_within(folder, project));
        let mut references =
            each_import(self.project, file, |import, references| match import.form {
                Form::Pattern => self.pattern(&importer, import, references),
                Form::Implicit => {
                    if let Some(file) = self.leading_module(&importer, &import.specifier) {
                        references.add(self.project.edge(file, EdgeKind::Deferred));
                    }
                }
                _ => self.import(&importer, import, references),
            });
        if is_unsure {
            for reference in references.iter_mut() {
                reference.outcome = reference.outcome.uncertain();
            }
        }
        references
    }

    fn import(&self, importer: &Importer<'a>, import: &Import, references: &mut References<'_>) {
        let name = &import.specifier;
        self.add_located(importer, import, self.locate(importer, name), references);
        if !name.starts_with('.') {
            references.or_by_text(|references| {
                self.add_located(
                    importer,
                    import,
                    self.locate_beside(importer, name),
                    references,
                )
            });
        }
    }

    fn add_located(
        &self,
        importer: &Importer<'a>,
        import: &Import,
        located: Located,
        references: &mut References<'_>,
    ) {
        let (mut location, place) = match located {
            Ok(found) => found,
            Err(outcome) => return references.add(outcome),
        };
        if place.collides() {
            references.rest_on(Basis::Choice);
        }
        let is_plain_module = place.is_regular() && !place.is_package();
        if is_plain_module || !import.selectors.iter().any(Selector::is_named) {
            return references.add(self.edge(importer, import, &place));
        }
        let length = location.len();
        for (index, selector) in (0..).zip(&import.selectors) {
            location.truncate(length);
            location.extend([if length == 0 { "" } else { "/" }, &selector.name]);
            if self
                .search
                .place(&location)
                .is_some_and(ModuleFiles::collides)
            {
                references.rest_on(Basis::Choice);
            }
            let (part, outcome) = self.in_package(importer, import, index, &place, &location);
            references.add_part(part, outcome);
        }
    }

    fn edge(&self, importer: &Importer<'a>, import: &Import, place: &ModuleFiles) -> Outcome {
        let kind = match import.timing {
            _ if importer.is_stub => EdgeKind::TypeOnly,
            Timing::Never => EdgeKind::TypeOnly,
            Timing::Later => EdgeKind::Deferred,
            Timing::Load => EdgeKind::Runtime,
        };
        match place.file(importer.is_stub) {
            Some(file) if file != importer.file || !place.is_package() => {
                self.project.edge(file, kind)
            }
            _ => Outcome::Local,
        }
    }

    /// What one name of `from package import …` is: a submodule, which would be at `location`, or a binding.
    fn in_package(
        &self,
        importer: &Importer<'a>,
        import: &Import,
        index: u32,
        package: &ModuleFiles,
        location: &str,
    ) -> (Part, Outcome) {
        let name = &import.selectors[index as usize].name;
        let edge = |place: &ModuleFiles| self.edge(importer, import, place);
        let binds = |initialiser| {
            let facts = self.project.facts.get(initialiser);
            facts.is_none_or(|it| may_supply(it, name, initialiser == importer.file))
        };
        match (self.search.place(location), package.file(importer.is_stub)) {
            // A module that asks its package for its own name means what the package has bound to it.
            (Some(own), Some(initialiser))
                if own.file(false) == Some(importer.file) && binds(initialiser) =>
            {
                (Part::Name(index, initialiser), edge(package))
            }
            (Some(submodule), _) if submodule.is_regular() => {
                (Part::Submodule(index), edge(submodule))
            }
            (_, Some(initialiser)) if binds(initialiser) => {
                (Part::Name(index, initialiser), edge(package))
            }
            (Some(_), _) => (Part::Submodule(index), Outcome::Local),
            (None, Some(initialiser)) => {
                let surface = self.project.facts.surface(initialiser);
                let mut outcome = self.absent(location);
                if surface.is_none_or(|it| it.has_dynamic_names) {
                    outcome = outcome.uncertain();
                }
                (Part::Name(index, initialiser), outcome)
            }
            // Another root may hold more of the namespace.
            (None, None) if !import.specifier.starts_with('.') => {
                match self.locate(importer, &format!("{}.{name}", import.specifier)) {
                    Ok((_, place)) => (Part::Submodule(index), edge(&place)),
                    Err(outcome) => (Part::Submodule(index), outcome),
                }
            }
            (None, None) => (Part::Submodule(index), self.absent(location)),
        }
    }

    fn pattern(&self, importer: &Importer<'a>, import: &Import, references: &mut References<'_>) {
        let fixed = import.specifier.split('*').next().unwrap_or("");
        let dots = fixed.len() - fixed.trim_start_matches('.').len();
        let Some(last_dot) = fixed.rfind('.') else {
            return references.add(Outcome::Gap(GapKind::Unresolved));
        };
        let (package, rest) = (
            &fixed[..last_dot.max(dots)],
            &import.specifier[last_dot + 1..],
        );
        let location = match self.locate(importer, package) {
            Ok((location, _)) => location,
            Err(outcome) => return references.add(outcome.uncertain()),
        };
        references.add(Outcome::Gap(GapKind::UnsupportedDynamic));
        let (view, wanted) = (
            self.project.view,
            path::child(&location, &rest.replace('.', "/")),
        );
        let matches = |file: &FileId| {
            let stem = path::without_extension(view.path(*file));
            view.class(*file).language() == Some(Language::Python)
                && fits(&wanted, stem.strip_suffix("/__init__").unwrap_or(stem))
        };
        references.add_matches(&format!("python {wanted}"), || {
            view.within(&location).filter(matches).collect()
        });
    }
}

/// Whether two versions of a file give other files' imports the same answers.
pub fn looks_the_same((file, one, other): Versions<'_>) -> bool {
    fn offer(facts: &FileFacts) -> impl PartialEq + '_ {
        let imports: Vec<_> = facts
            .module
            .imports
            .iter()
            .map(|import| (&import.specifier, &import.selectors))
            .collect();
        let bound: Vec<_> = facts
            .surface()
            .bindings
            .iter()
            .map(|binding| &binding.name)
            .collect();
        (
            bound,
            facts.surface().has_dynamic_names,
            facts.module.failure_line().is_some(),
            imports,
        )
    }
    let standing = |it: &FileFacts| {
        (
            it.module.is_script,
            it.surface().has_dynamic_names,
            it.module.fault.is_some(),
        )
    };
    let tops = |it: &FileFacts| {
        it.module
            .imports
            .iter()
            .map(|import| import.specifier.clone())
            .collect::<Vec<_>>()
    };
    standing(one) == standing(other)
        && (!one.module.is_script || tops(one) == tops(other))
        && (!path::file_name(file).starts_with("__init__.") || offer(one) == offer(other))
}
