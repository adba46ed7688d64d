//! Python.

mod manifests;
mod search;
mod stdlib;

pub use manifests::{is_manifest, normalised};
use rustc_hash::{FxHashMap, FxHashSet};

use self::manifests::Layout;
use self::search::{Candidate, ModuleFiles, Modules, SearchPath};
use super::names::{is_native, may_supply};
use crate::base::error::Result;
use crate::base::path;
use crate::base::text::fits;
use crate::capture::IgnoreRules;
use crate::model::edge::{EdgeKind, GapKind};
use crate::model::facts::{FileFacts, Form, Import, Selector, Timing};
use crate::model::language::Language;
use crate::model::view::{FileId, View};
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

    /// The deepest module that a dotted name starts with. The rest may name a class in it.
    fn leading_module(&self, importer: &Importer<'a>, dotted: &str) -> Option<FileId> {
        let mut starts = std::iter::successors(Some(dotted), |name| Some(name.rsplit_once('.')?.0));
        starts.find_map(|name| self.locate(importer, name).ok()?.1.file(false))
    }

    fn locate(&self, importer: &Importer<'a>, specifier: &str) -> Located {
        let dotted = specifier.trim_start_matches('.');
        let levels = specifier.len() - dotted.len();
        if levels > 0 {
            let base = path::ancestors(importer.folder)
                .nth(levels - 1)
                .ok_or(Outcome::Gap(GapKind::Unresolved))?;
            let location = path::child(base, &dotted.replace('.', "/"));
            return self
                .deepest(&location, base.len())
                .ok_or_else(|| self.absent(&location));
        }
        self.locate_on_path(importer, dotted)
    }

    /// With no search path, only a name of one part beside the importer can be found.
    fn locate_beside(&self, importer: &Importer<'a>, name: &str) -> Located {
        let location = path::child(importer.folder, name);
        match self.search.place(&location) {
            Some(sibling) if sibling.is_regular() && !name.contains('.') => {
                Ok((location, *sibling))
            }
            _ => Err(Outcome::Gap(GapKind::Ambiguous)),
        }
    }

    fn is_installed(&self, dotted: &str) -> bool {
        let top = dotted.split('.').next().unwrap_or(dotted);
        stdlib::contains(top) || self.search.layout.is_dependency(dotted)
    }

    /// The places in the view that an absolute name may mean, the likeliest first.
    fn candidates(&self, importer: &Importer<'a>, dotted: &str) -> Vec<Candidate> {
        let is_installed = || self.is_installed(dotted);
        let mut candidates = self
            .search
            .candidates(&importer.scope, dotted, |location| self.is_closed(location));
        if candidates.is_empty() && self.beside_scripts.contains(&importer.file) && !is_installed()
        {
            candidates.extend(self.search.sibling(importer.folder, dotted));
        }
        // A file named after the library that it wraps means that library.
        let own_location = path::without_extension(self.project.path(importer.file));
        candidates.retain(|it| {
            it.location[..it.top] != *own_location
                || (!is_installed() && it.location == own_location && importer.folder.is_empty())
        });
        // Another project's script, such as a fixture's `build.py`, is not on this one's path when a dependency has the name.
        candidates.retain(|it| {
            let is_script = || {
                self.search
                    .place(&it.location[..it.top])
                    .is_some_and(|place| !place.is_folder)
            };
            !(it.rank == usize::MAX && is_script() && is_installed())
        });
        candidates
    }

    fn locate_on_path(&self, importer: &Importer<'a>, dotted: &str) -> Located {
        let candidates = self.candidates(importer, dotted);
        let mut namespace = None;
        for equals in candidates.chunk_by(|one, next| one.rank == next.rank) {
            let mut regular = None;
            for found in equals
                .iter()
                .filter_map(|it| self.deepest(&it.location, it.top))
            {
                if !found.1.is_regular() {
                    namespace.get_or_insert(found);
                } else if regular.replace(found).is_some() {
                    return Err(Outcome::Gap(GapKind::Ambiguous));
                }
            }
            if let Some(only) = regular {
                return Ok(only);
            }
            if let Some(owner) = equals
                .iter()
                .find(|it| self.is_closed(&it.location[..it.top]))
            {
                return namespace.ok_or_else(|| self.absent_from(owner, dotted));
            }
        }
        let top = dotted.split('.').next().unwrap_or(dotted);
        match (namespace, candidates.first()) {
            // An installed package beats a folder that merely has its name.
            _ if self.is_installed(dotted) => Err(Outcome::External),
            (Some(namespace), _) => Ok(namespace),
            // More of a namespace package may be installed.
            (None, Some(first)) => Err(match self.absent(&first.location) {
                Outcome::Missing => Outcome::Undeclared(None),
                doubt => doubt,
            }),
            (None, None) if self.may_be_hidden(top) => Err(Outcome::External),
            (None, None) => Err(Outcome::Presumed(
                self.search.layout.manifest_for(importer.folder),
            )),
        }
    }

    /// What it means that the package which owns a name's first part lacks the rest.
    fn absent_from(&self, owner: &Candidate, dotted: &str) -> Outcome {
        // Only a guess at the path says that another project's package, or a plain module, is the one meant.
        let is_guess = owner.rank == usize::MAX
            || self.is_installed(dotted)
            || !self.search.is_package(&owner.location[..owner.top]);
        match self.absent(&owner.location) {
            Outcome::Missing if is_guess => Outcome::Undeclared(None),
            outcome => outcome,
        }
    }

    /// Whether a top-level module that another view has could still be local here: built, ignored, excluded or linked.
    fn may_be_hidden(&self, top: &str) -> bool {
        self.gone.get(top).is_some_and(|locations| {
            locations
                .iter()
                .any(|location| self.absent(location) != Outcome::Missing)
        })
    }

    /// A regular package owns its name, unless it extends its own `__path__`.
    fn is_closed(&self, location: &str) -> bool {
        let Some(place) = self.search.place(location) else {
            return false;
        };
        let file = place.file(false);
        if !place.is_package() {
            return file.is_some();
        }
        file.is_some_and(|file| {
            !self
                .project
                .facts
                .imports(file)
                .iter()
                .any(|it| matches!(it.specifier.as_str(), "pkgutil" | "pkg_resources"))
                || self
                    .project
                    .facts
                    .surface(file)
                    .is_none_or(|surface| surface.bindings.len() > 3)
        })
    }

    /// The place at `location`, or the plain module above it that makes the rest up, as `os` does `os.path`.
    fn deepest(&self, location: &str, shortest: usize) -> Option<(String, ModuleFiles)> {
        let mut above = path::ancestors(location).take_while(|above| above.len() >= shortest);
        let (found, place) = above.find_map(|above| Some((above, *self.search.place(above)?)))?;
        let makes_modules = || {
            let facts = place
                .file(false)
                .and_then(|file| self.project.facts.get(file));
            facts.is_none_or(|it| it.surface().has_dynamic_names || it.module.fault.is_some())
        };
        (found == location || (!place.is_folder && makes_modules()))
            .then(|| (found.to_owned(), place))
    }

    fn absent(&self, location: &str) -> Outcome {
        let view = self.project.view;
        let outcome = self
            .project
            .absent([format!("{location}.py"), format!("{location}/__init__.py")]);
        // A folder of data, or of compiled modules, can be imported as a namespace package.
        let is_other_folder = view.within(location).next().is_some()
            && self.search.place(location).is_none()
            && view.id_of(&format!("{location}/__init__.py")).is_none();
        let is_built = self.search.layout.built.contains(path::file_name(location))
            || has_other_source(view, location);
        if is_built || is_other_folder {
            outcome.uncertain()
        } else {
            outcome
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

/// Whether a build could make a module from Cython, C or Protocol Buffers beside it.
fn has_other_source(view: &View, location: &str) -> bool {
    let extensions = |stem: &str| {
        view.starting_with(&format!("{stem}."))
            .map(|file| path::extension(view.path(file)))
    };
    extensions(location).any(is_native)
        || location
            .rsplit_once("_pb2")
            .is_some_and(|(stem, _)| extensions(stem).any(|it| it == "proto"))
        || (path::file_name(location).starts_with('_')
            && view
                .within(path::parent(location))
                .any(|file| is_native(path::extension(view.path(file)))))
}

/// Whether a module that the view lacks may be there when the code runs.
pub fn may_be_built(view: &View, location: &str) -> bool {
    has_other_source(view, location)
        || IgnoreRules::of(view).is_ok_and(|rules| rules.covers(&format!("{location}.py")))
}

/// Whether two versions of a file give other files' imports the same answers.
pub fn looks_the_same(file: &str, one: &FileFacts, other: &FileFacts) -> bool {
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
