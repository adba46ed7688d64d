//! The attributes of a Python module: what it binds, its stars, and a package's submodules.

use super::patches::{creates, patches};
use crate::base::path;
use crate::languages::checker::is_among;
use crate::model::edge::GapKind;
use crate::model::facts::{FileFacts, Form, Import, Selector};
use crate::model::index::Expression;
use crate::model::index::Symbols;
use crate::model::index::scopes::ScopeId;
use crate::model::index::types::Wrapper;
use crate::model::index::uses::Marks;
use crate::model::language::{Language, is_test_input};
use crate::model::view::{FileId, View};
use crate::resolve::{Outcome, Part};
use crate::semantic::Passed;
use crate::semantic::Semantics;
use crate::semantic::StringReader;
use crate::semantic::Symbol;
use crate::semantic::{
    ANY_NAME, Checks, DoubtReason, ModuleId, NameRules, Names, Route, Target, Viewpoint,
};
use crate::semantic::{Hook, Package};

pub struct Attributes;

/// The attributes that every module has.
fn is_implicit(name: &str) -> bool {
    const WORDS: &str = "name file path doc package spec all dict loader cached builtins class annotations annotate \
        warningregistry dir getattribute setattr delattr repr str init eq ne hash format sizeof reduce";
    let word = name.strip_prefix("__").and_then(|it| it.strip_suffix("__"));
    word.is_some_and(|it| is_among(WORDS, it))
}

/// Why a module may have names that it does not bind in so many words.
pub fn doubt_of(facts: &FileFacts) -> Option<DoubtReason> {
    if facts.module.is_damaged() {
        Some(DoubtReason::Unread)
    } else if facts.surface().has_dynamic_names || !facts.bindings("__getattr__").is_empty() {
        Some(DoubtReason::DynamicNames)
    } else {
        None
    }
}

/// Whether a package's `__init__.py` can supply a name, going by its own text: its stars are left to the lookup.
/// Its own `from . import name` does not count as supplying it.
pub fn may_supply(initialiser: &FileFacts, name: &str, is_own_import: bool) -> bool {
    let may_have_any = initialiser.has_star_import()
        || !initialiser.bindings("__getattr__").is_empty()
        || initialiser.module.failure_line().is_some();
    initialiser.bindings(name).len() > usize::from(is_own_import)
        || is_implicit(name)
        || (may_have_any && !is_own_import)
}

pub fn is_native(extension: &str) -> bool {
    matches!(
        extension,
        "pyx"
            | "pxd"
            | "c"
            | "cc"
            | "cpp"
            | "cxx"
            | "rs"
            | "f"
            | "f90"
            | "so"
            | "pyd"
            | "in"
            | "tp"
            | "ui"
    )
}

/// The folder of the package whose `__init__` this is.
pub fn package_folder(file: &str) -> Option<&str> {
    path::file_name(file)
        .starts_with("__init__.")
        .then(|| path::parent(file))
}

/// The module or package at a path with no extension.
pub fn module_at(view: &View, place: &str) -> Option<Target> {
    let endings = ["/__init__.py", ".py", "/__init__.pyi", ".pyi"];
    if let Some(file) = endings
        .iter()
        .find_map(|ending| view.find(format!("{place}{ending}").trim_start_matches('/')))
    {
        return Some(Target::Module(file.into()));
    }
    let inner = view
        .within(place)
        .find(|file| view.class(*file).language() == Some(Language::Python))?;
    Some(Target::Folder(Package {
        inner,
        path_length: place.len() as u32,
    }))
}

/// `import a.b.c` binds `a`.
fn binds_top_package(import: &Import, name: &str) -> bool {
    import.form == Form::Declaration
        && import.selectors.is_empty()
        && import.specifier.split('.').next() == Some(name)
}

impl Attributes {
    /// `from package import name` gives what the package binds, even where a submodule has the same name.
    fn submodule_or_binding<'a>(
        &self,
        names: &Names<'a>,
        importer: FileId,
        module: FileId,
        name: &'a str,
    ) -> Route<'a> {
        let place = names.view.path(module);
        let above = path::parent(package_folder(place).unwrap_or(place));
        let package = names
            .view
            .find(&path::child(above, "__init__.py"))
            .filter(|package| *package != importer);
        let may_rebind =
            |facts: &FileFacts| !facts.bindings(name).is_empty() || facts.has_star_import();
        match package.filter(|package| names.facts.get(*package).is_some_and(may_rebind)) {
            Some(package) => Route::to_name(package, name),
            None => Target::Module(module.into()).into(),
        }
    }
}

impl NameRules for Attributes {
    fn has_placeless_modules(&self) -> bool {
        true
    }
    fn bindings<'a>(
        &self,
        names: &Names<'a>,
        module: ModuleId,
        name: &str,
        _: Viewpoint,
    ) -> Vec<Route<'a>> {
        let file = module.file;
        let Some(facts) = names.facts.get(file) else {
            return Vec::new();
        };
        let bound = facts.bindings_in(module.scope, name);
        let mut routes: Vec<Route<'a>> = Vec::new();
        for binding in bound.iter().filter(|binding| !binding.is_import()).take(2) {
            routes.push(
                if routes.is_empty() {
                    Target::Declared(module, binding.name.clone())
                } else {
                    Target::Opaque
                }
                .into(),
            );
        }
        let is_inner = module.scope != ScopeId::FILE;
        if is_inner || !bound.is_empty() {
            for it in facts
                .imports_binding(name)
                .filter(|taken| taken.import.scope == module.scope)
            {
                routes.extend(self.route(names, file, it.import_index, Some(it.selector_index)));
            }
            for (index, _) in (0..)
                .zip(facts.module.imports.iter())
                .filter(|(_, import)| {
                    import.scope == module.scope && binds_top_package(import, name)
                })
            {
                routes.extend(self.route(names, file, index, None));
            }
        }
        if !routes.is_empty() {
            return routes;
        }
        if is_inner || !bound.is_empty() || is_implicit(name) {
            return vec![Target::External.into()];
        }

        let submodule = package_folder(names.view.path(file))
            .and_then(|folder| self.in_folder(names, folder, name));
        // `from .run import *` puts the function `run` in the place of the module `run`.
        if let Some(Target::Module(inner)) = submodule
            && facts.has_star_import()
            && let Some(own) = names
                .facts
                .get(inner.file)
                .and_then(|it| it.bindings(name).first())
        {
            routes.push(Route::to_name(inner, &own.name));
        }
        routes.extend(submodule.map(Route::from));
        routes
    }

    fn bound_names<'a>(&self, names: &Names<'a>, module: ModuleId) -> Vec<&'a str> {
        let bindings = names
            .facts
            .surface(module.file)
            .into_iter()
            .flat_map(|surface| &surface.bindings);
        let mut bound: Vec<_> = bindings.map(|binding| binding.name.as_str()).collect();
        if let Some(folder) = package_folder(names.view.path(module.file)) {
            let inner = names
                .view
                .within(folder)
                .filter_map(|file| path::below(names.view.path(file), folder));
            bound.extend(
                inner
                    .filter(|it| it.ends_with(".py"))
                    .filter_map(|it| it.split(['/', '.']).next()),
            );
        }
        bound.dedup();
        bound
    }

    fn stars<'a>(&self, names: &Names<'a>, module: ModuleId, _: Viewpoint) -> Vec<Route<'a>> {
        let stars = names
            .facts
            .get(module.file)
            .into_iter()
            .flat_map(|facts| facts.imports_binding(Selector::ALL));
        stars
            .flat_map(|it| self.route(names, module.file, it.import_index, Some(it.selector_index)))
            .collect()
    }

    fn star_takes(&self, _: &str) -> bool {
        true
    }

    fn passes_to_star(&self, names: &Names<'_>, module: ModuleId, name: &str) -> bool {
        match names.facts.get(module.file) {
            Some(facts) if facts.surface().is_authoritative => facts.export(name).is_some(),
            Some(facts) => !name.starts_with('_') || !facts.bindings("__all__").is_empty(),
            None => true,
        }
    }

    fn passes_on(&self, wrapper: Wrapper, method: &str) -> Option<Passed> {
        match (wrapper, method) {
            (Wrapper::Map, "values") => Some(Passed::Inside(Wrapper::Sequence)),
            (Wrapper::Sequence, "pop" | "popleft") => Some(Passed::Bare),
            _ => None,
        }
    }

    fn route<'a>(
        &self,
        names: &Names<'a>,
        file: FileId,
        index: u32,
        selector: Option<u32>,
    ) -> Vec<Route<'a>> {
        let import = &names.facts.imports(file)[index as usize];
        let references = names.imports.references(file, index);
        let is_about_it =
            |part| !matches!(part, Part::Name(at, _) | Part::Submodule(at) if Some(at) != selector);
        let Some(reference) = references.iter().find(|it| is_about_it(it.part)) else {
            return vec![Target::Opaque.into()];
        };
        let target = match (reference.outcome, reference.part) {
            (Outcome::Edge(target, _), _) if names.view.is_opaque(target) => {
                return vec![Target::Unresolved.into()];
            }
            (Outcome::Edge(target, _), _) => target,
            (Outcome::Missing | Outcome::Gap(GapKind::Unresolved), Part::Name(_, package)) => {
                package
            }
            (outcome, _) => return vec![Target::of_outcome(outcome).into()],
        };

        let stem = path::without_extension(names.view.path(target));
        let location = stem.strip_suffix("/__init__").unwrap_or(stem);
        // `six.moves` is no file: the module `six` makes it up.
        let last_part = import.specifier.rsplit('.').next().unwrap_or("");
        let is_made_up = reference.part == Part::Whole
            && import.specifier.trim_start_matches('.').contains('.')
            && path::file_name(location) != last_part;
        let route = match selector.map(|at| &import.selectors[at as usize]) {
            _ if is_made_up => Target::Opaque.into(),
            Some(it) if matches!(reference.part, Part::Submodule(_)) => {
                self.submodule_or_binding(names, file, target, &it.name)
            }
            Some(it) if it.is_named() => Route::to_name(target, &it.name),
            None if import.specifier.contains('.') && import.form == Form::Declaration => {
                let top = path::ancestors(location).nth(import.specifier.matches('.').count());
                top.and_then(|top| module_at(names.view, top))
                    .unwrap_or(Target::Opaque)
                    .into()
            }
            _ => Target::Module(target.into()).into(),
        };
        vec![route]
    }

    fn in_folder<'a>(&self, names: &Names<'a>, folder: &str, name: &str) -> Option<Target> {
        module_at(names.view, &path::child(folder, name))
    }

    fn doubt(&self, names: &Names<'_>, module: ModuleId, name: &str) -> Option<DoubtReason> {
        let place = names.view.path(module.file);
        let Some(facts) = names.facts.get(module.file) else {
            return Some(DoubtReason::Unread);
        };
        let twins = format!("{}.", path::without_extension(place));
        let has_native_twin = names
            .view
            .starting_with(&twins)
            .any(|file| is_native(path::extension(names.view.path(file))));
        let is_quoted = |symbols: &Symbols| symbols.strings().any(|(_, text)| text == name);
        let may_be_answered = || {
            !facts.surface().has_literal_hook
                || name == ANY_NAME
                || names.facts.symbols(module.file).is_none_or(is_quoted)
        };
        if names.may_be_unread(module.file, name) {
            return Some(DoubtReason::Unread);
        }
        let is_dynamic = has_native_twin
            || place.ends_with(".pyi")
            || facts.surface().has_dynamic_names
            || (!facts.bindings("__getattr__").is_empty() && may_be_answered());
        is_dynamic.then_some(DoubtReason::DynamicNames)
    }

    fn may_be_supplied(
        &self,
        semantics: &Semantics<'_>,
        _: Option<FileId>,
        module: ModuleId,
        name: &str,
    ) -> bool {
        let names = &semantics.names;
        let place = names.view.path(module.file);
        let stub = names
            .view
            .find(&format!("{place}i"))
            .and_then(|stub| names.facts.get(stub));
        if stub.is_some_and(|stub| !stub.bindings(name).is_empty()) {
            return true;
        }
        if package_folder(place).is_some_and(|folder| {
            super::resolve::may_be_built(names.view, &path::child(folder, name))
        }) {
            return true;
        }
        let module_name =
            path::file_name(package_folder(place).unwrap_or(path::without_extension(place)));
        let assigns = |file: FileId| is_assigned_in(semantics, file, name);
        let is_set_in_bulk = |file: FileId| has_computed_setattr(names, file, module_name);
        names
            .facts
            .mentioning(Language::Python, name)
            .into_iter()
            .any(assigns)
            || names
                .facts
                .mentioning(Language::Python, "setattr")
                .into_iter()
                .any(is_set_in_bulk)
    }

    fn checks(&self, names: &Names<'_>, file: FileId) -> Checks {
        let place = names.view.path(file);
        if place.ends_with(".pyi") || is_test_input(place) {
            return Checks::default();
        }
        // A type checker holds `typing_tests` or `tests/typing` to the stubs, which may take more than the code.
        let folder = path::parent(place);
        let has = |words: &[&str]| {
            folder
                .split(['/', '_', '-'])
                .any(|word| words.contains(&word))
        };
        let is_type_test =
            has(&["typing"]) && has(&["test", "tests", "testing", "example", "examples"]);
        Checks {
            calls: !is_type_test,
            ..Checks::ALL
        }
    }

    fn requested(&self, semantics: &Semantics<'_>, asker: FileId, name: &str) -> Option<Symbol> {
        super::requests::fixture(semantics, asker, name)
    }

    fn string_reader(&self) -> Option<StringReader> {
        Some(super::strings::follow)
    }

    fn loads_module(&self, function: &str) -> bool {
        matches!(function, "import_module" | "__import__")
    }

    fn constructs(&self, member: &str) -> bool {
        matches!(member, "__init__" | "__new__")
    }

    fn hook(&self, member: &str) -> Option<Hook> {
        match member {
            "__class__" => Some(Hook::OwnClass),
            _ => (member.starts_with("__") && member.ends_with("__")).then_some(Hook::Special),
        }
    }

    fn descriptor_method(&self) -> Option<&'static str> {
        Some("__get__")
    }

    fn call_member(&self) -> Option<&'static str> {
        Some("__call__")
    }

    fn constructor(&self) -> &'static str {
        "__init__"
    }
}

/// Whether a file has `module.name = …`, or gives the name as a string to something like `setattr(module, …)`.
fn is_assigned_in(semantics: &Semantics<'_>, file: FileId, name: &str) -> bool {
    let Some(symbols) = semantics.symbols(file) else {
        return false;
    };
    let is_written = symbols.uses().iter().any(|used| {
        let Expression::Member(base, member, _) = symbols.expression(used.expression) else {
            return false;
        };
        let is_own_field = matches!(
            symbols.expression(base),
            Expression::Instance(_) | Expression::Local(_)
        );
        used.marks.contains(Marks::WRITTEN) && symbols.text(member) == name && !is_own_field
    });
    is_written
        || patches(semantics, file, symbols, name)
            .into_iter()
            .any(|patch| creates(symbols, patch))
}

/// Whether a file has `setattr(module, …)`.
pub fn has_computed_setattr(names: &Names<'_>, file: FileId, module_name: &str) -> bool {
    let Some(symbols) = names.facts.symbols(file) else {
        return false;
    };
    let mut calls = symbols.uses().iter().filter_map(|used| used.call.as_ref());
    calls.any(|call| {
        symbols.text(call.callee) == "setattr"
            && call
                .objects
                .first()
                .is_some_and(|first| symbols.last_name_of(*first) == Some(module_name))
    })
}
