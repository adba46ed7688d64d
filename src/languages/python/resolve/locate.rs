//! Finds the files that a dotted name means, and says how sure their absence is.

use super::native::{built_names, has_other_source};
use super::search::{Candidate, ModuleFiles};
use super::{Importer, Located, Resolver, stdlib};
use crate::base::path;
use crate::base::text::has_word;
use crate::model::edge::GapKind;
use crate::model::facts::Selector;
use crate::model::language::is_test;
use crate::model::view::FileId;
use crate::resolve::Outcome;

impl<'a> Resolver<'_, 'a> {
    /// The deepest module that a dotted name starts with. The rest may name a class in it.
    pub(super) fn leading_module(&self, importer: &Importer<'a>, dotted: &str) -> Option<FileId> {
        let mut starts = std::iter::successors(Some(dotted), |name| Some(name.rsplit_once('.')?.0));
        starts.find_map(|name| self.locate(importer, name).ok()?.1.file(false))
    }

    pub(super) fn locate(&self, importer: &Importer<'a>, specifier: &str) -> Located {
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
    pub(super) fn locate_beside(&self, importer: &Importer<'a>, name: &str) -> Located {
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
        // A test runner has loaded the standard library before any test's folder is on the path.
        let top = dotted.split('.').next().unwrap_or(dotted);
        if stdlib::contains(top) && is_test(self.project.path(importer.file)) {
            candidates.retain(|it| it.rank > 0);
        }
        // A folder of examples or of integrations is often named after the dependency that it is for.
        candidates.retain(|it| {
            let is_inferred = (1..usize::MAX - 1).contains(&it.rank);
            !(is_inferred && is_installed())
        });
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
            if let Some((candidate, owner)) =
                equals.iter().find_map(|it| Some((it, self.owner(it)?)))
            {
                return namespace.ok_or_else(|| self.absent_from(candidate, owner, dotted));
            }
        }
        let top = dotted.split('.').next().unwrap_or(dotted);
        match (namespace, candidates.first()) {
            // An installed package beats a folder that merely has its name.
            _ if self.is_installed(dotted) => Err(Outcome::External),
            (Some(namespace), _) => Ok(namespace),
            // More of a namespace package may be installed.
            (None, Some(first)) => Err(self.absent(&first.location).unless_new()),
            (None, None) if self.may_be_hidden(top) => Err(Outcome::External),
            (None, None) => Err(Outcome::Presumed(
                self.search.layout.manifest_for(importer.folder),
            )),
        }
    }

    /// The outermost package or module on the way to a candidate that no other root can add to.
    fn owner<'c>(&self, candidate: &'c Candidate) -> Option<&'c str> {
        let above = path::ancestors(&candidate.location).take_while(|it| it.len() >= candidate.top);
        above.filter(|it| self.is_closed(it)).last()
    }

    /// What it means that the package which owns a name's first parts lacks the rest.
    fn absent_from(&self, candidate: &Candidate, owner: &str, dotted: &str) -> Outcome {
        // Only a guess at the path says that another project's package, or a plain module, is the one meant.
        let is_guess = candidate.rank == usize::MAX
            || self.is_installed(dotted)
            || !self.search.is_package(owner);
        let outcome = self.absent(&candidate.location);
        match outcome {
            // An installed package beats a folder that merely has its name.
            _ if owner.len() > candidate.top && self.is_installed(dotted) => Outcome::External,
            _ if is_guess => outcome.unless_new(),
            _ => outcome,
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

    pub(super) fn absent(&self, location: &str) -> Outcome {
        let view = self.project.view;
        let outcome = self
            .project
            .absent([format!("{location}.py"), format!("{location}/__init__.py")]);
        // A folder of data, or of compiled modules, can be imported as a namespace package.
        let is_other_folder = view.within(location).next().is_some()
            && self.search.place(location).is_none()
            && view.id_of(&format!("{location}/__init__.py")).is_none();
        if is_other_folder || self.is_built(location) {
            outcome.uncertain()
        } else if self.wraps_native_module(path::parent(location))
            || self.registers_modules(path::parent(location))
        {
            outcome.unless_new()
        } else {
            outcome
        }
    }

    /// Whether a package may put submodules in `sys.modules` as it loads.
    fn registers_modules(&self, package: &str) -> bool {
        let initialiser = self
            .search
            .place(package)
            .and_then(|place| place.file(false));
        let dynamic = initialiser.filter(|file| {
            self.project
                .facts
                .surface(*file)
                .is_some_and(|surface| surface.has_dynamic_names)
        });
        dynamic
            .and_then(|file| self.project.text(file).ok())
            .is_some_and(|text| has_word(&text, "modules"))
    }

    fn is_built(&self, location: &str) -> bool {
        let (view, name) = (self.project.view, path::file_name(location));
        let read = || built_names(view, |file| self.project.text(file).unwrap_or_default());
        self.search.layout.built.contains(name)
            || has_other_source(view, location)
            || self.built_names.get_or_init(read).contains(name)
    }

    /// Whether a package takes all the names of a native module, which may register submodules as it loads.
    fn wraps_native_module(&self, package: &str) -> bool {
        let initialiser = self.search.place(package).and_then(|it| it.file(false));
        let facts = initialiser.and_then(|it| self.project.facts.get(it));
        let mut stars = facts
            .into_iter()
            .flat_map(|it| it.imports_binding(Selector::ALL));
        stars.any(|star| {
            let location = path::child(package, star.import.specifier.trim_start_matches('.'));
            self.search
                .place(&location)
                .is_none_or(|it| !it.is_regular())
                && self.is_built(&location)
        })
    }
}
