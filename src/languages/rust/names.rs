//! The items of a Rust module, with what its `use` declarations and globs bring in.

use crate::base::path;
use crate::base::text::unraw;
use crate::model::facts::FileFacts;
use crate::model::facts::{Form, Import, Imported, ModuleItem, RustFile, Selector};
use crate::model::index::scopes::{Binding, BindingKind, ScopeKind};
use crate::model::index::types::Wrapper;
use crate::model::index::uses::Marks;
use crate::model::index::{Holder, Kind};
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::resolve::{Outcome, Part};
use crate::semantic::Passed;
use crate::semantic::Semantics;
use crate::semantic::{
    Checks, DoubtReason, Lookup, ModuleId, NameRules, Names, Route, Target, Viewpoint,
};
use std::sync::LazyLock;

pub struct Items;

/// What a file says of its modules. One that could not be read says nothing.
pub fn layout<'a>(names: &Names<'a>, file: FileId) -> &'a RustFile {
    static UNREAD: LazyLock<RustFile> = LazyLock::new(RustFile::default);
    names
        .facts
        .module(file)
        .and_then(|module| module.context.rust())
        .unwrap_or(&UNREAD)
}

/// The scope around a block, whose names the block sees.
fn around(names: &Names<'_>, module: ModuleId) -> Option<ModuleId> {
    let scope = layout(names, module.file)
        .scopes
        .get(module.scope.index())?;
    (scope.kind != ScopeKind::Module).then_some(ModuleId {
        scope: scope.parent,
        ..module
    })
}

/// The import by which a file declares a module that is not inline.
fn declaration(names: &Names<'_>, file: FileId, child: &ModuleItem) -> Option<u32> {
    let mut imports = (0..).zip(names.facts.imports(file));
    let (index, _) = imports.find(|(_, it)| it.form == Form::Module && it.scope == child.scope)?;
    Some(index)
}

/// What resolution made of an import. A name that a macro makes no module of has nothing.
fn part_of(names: &Names<'_>, file: FileId, import: u32) -> Option<Part> {
    Some(names.imports.references(file, import).first()?.part)
}

/// Resolution follows `mod imp;`, though other builds may have `use std::io as imp;` in its place.
fn may_start_in_another_crate(names: &Names<'_>, file: FileId, path: &Import) -> bool {
    let Some(first) = path.segments().find(|it| *it != "self") else {
        return false;
    };
    let is_foreign = |rival: Imported<'_>| {
        let references = names.imports.references(file, rival.import_index);
        references.iter().any(|it| it.outcome.is_external())
    };
    let facts = names.facts.get(file);
    facts.is_some_and(|facts| facts.imports_binding(first).any(is_foreign))
        && layout(names, file)
            .children(path.scope)
            .any(|child| child.name == first)
}

impl Items {
    fn child_modules<'a>(&self, names: &Names<'a>, module: ModuleId, name: &str) -> Vec<Route<'a>> {
        let mut routes = Vec::new();
        let children = layout(names, module.file).children(module.scope);
        for child in children.filter(|child| child.name == name) {
            match declaration(names, module.file, child) {
                Some(import)
                    if child.maker.is_some() && part_of(names, module.file, import).is_none() => {}
                Some(import) => routes.extend(self.route(names, module.file, import, None)),
                None => routes.push(
                    Target::Module(ModuleId {
                        scope: child.scope,
                        ..module
                    })
                    .into(),
                ),
            }
        }
        routes
    }

    fn imported<'a>(&self, names: &Names<'a>, module: ModuleId, name: &str) -> Vec<Route<'a>> {
        let all = names
            .facts
            .get(module.file)
            .into_iter()
            .flat_map(|facts| facts.imports_binding(name));
        let own = all.filter(|it| it.import.scope == module.scope);
        own.flat_map(|it| self.route(names, module.file, it.import_index, Some(0)))
            .collect()
    }
}

impl NameRules for Items {
    fn bindings<'a>(
        &self,
        names: &Names<'a>,
        module: ModuleId,
        name: &str,
        _: Viewpoint,
    ) -> Vec<Route<'a>> {
        let Some(facts) = names.facts.get(module.file) else {
            return Vec::new();
        };
        let name = unraw(name);
        let declared = facts.bindings_in(module.scope, name).first();
        let mut routes: Vec<_> = declared
            .map(|it| Route::from(Target::Declared(module, it.name.clone())))
            .into_iter()
            .collect();
        routes.extend(self.imported(names, module, name));
        routes.extend(self.child_modules(names, module, name));
        // In a block, `use Shape::*` may hide an outer name behind a variant.
        let opens_enum = |it: Imported<'_>| {
            let last = it.import.segments().last().unwrap_or("");
            it.import.scope == module.scope && last.starts_with(char::is_uppercase) && last != name
        };
        if let Some(outer) = around(names, module)
            .filter(|_| routes.is_empty() && name.starts_with(char::is_uppercase))
            && facts.imports_binding(Selector::ALL).any(opens_enum)
            && let Lookup::Found(found) = names.lookup_inside(outer, name)
        {
            routes.extend(
                found
                    .targets
                    .iter()
                    .chain([&Target::Opaque])
                    .map(|it| Route::from(it.clone())),
            );
        }
        routes
    }

    fn bound_names<'a>(&self, names: &Names<'a>, module: ModuleId) -> Vec<&'a str> {
        let Some(facts) = names.facts.get(module.file) else {
            return Vec::new();
        };
        let items = facts
            .surface()
            .bindings
            .iter()
            .filter(|it| it.scope == module.scope)
            .map(|it| it.name.as_str());
        let imports = facts
            .module
            .imports
            .iter()
            .filter(|it| it.scope == module.scope)
            .flat_map(|it| &it.selectors);
        let children = layout(names, module.file)
            .children(module.scope)
            .map(|it| it.name.as_str());
        let all = items.chain(imports.map(Selector::local)).chain(children);
        all.filter(|name| !matches!(*name, "" | "_" | Selector::ALL))
            .collect()
    }

    fn stars<'a>(&self, names: &Names<'a>, module: ModuleId, _: Viewpoint) -> Vec<Route<'a>> {
        let mut routes = self.imported(names, module, Selector::ALL);
        let scopes = &layout(names, module.file).scopes;
        for (index, import) in (0..).zip(names.facts.imports(module.file)) {
            if import.form == Form::Module
                && scopes
                    .get(import.scope.index())
                    .is_some_and(|it| it.parent == module.scope)
                && part_of(names, module.file, index) == Some(Part::Opened)
            {
                routes.extend(self.route(names, module.file, index, None));
            }
        }
        routes.extend(around(names, module).map(|outer| Route::from(Target::Module(outer))));
        routes
    }

    /// `use Shape::*` brings variants, which no lookup lists. A type of the same name from another glob does not clash with one.
    fn has_unlisted_rival(&self, names: &Names<'_>, module: ModuleId, name: &str) -> bool {
        let Some(facts) = names
            .facts
            .get(module.file)
            .filter(|_| name.starts_with(char::is_uppercase))
        else {
            return false;
        };
        let has_variant = |target: &Target| {
            let Target::Declared(home, own) = target else {
                return false;
            };
            names.facts.symbols(home.file).is_some_and(|symbols| {
                let holder = symbols.declared_in(Holder::Module(home.scope), own);
                holder.is_some_and(|id| symbols.field(id, name).is_some())
            })
        };
        let opens_enum = |glob: &Imported<'_>| {
            glob.import.scope == module.scope
                && glob
                    .import
                    .segments()
                    .last()
                    .is_some_and(|last| last.starts_with(char::is_uppercase))
        };
        let brings_it =
            |glob: Imported<'_>| match names.imported(module.file, glob.import_index, None) {
                Lookup::Found(found) => found.targets.iter().any(has_variant),
                _ => false,
            };
        facts
            .imports_binding(Selector::ALL)
            .filter(opens_enum)
            .any(brings_it)
    }

    fn star_takes(&self, _: &str) -> bool {
        true
    }

    fn passes_on(&self, wrapper: Wrapper, method: &str) -> Option<Passed> {
        Some(Passed::Inside(match (wrapper, method) {
            (
                Wrapper::Fallible,
                "as_ref" | "as_mut" | "take" | "ok" | "ok_or" | "ok_or_else" | "map_err"
                | "context" | "with_context" | "cloned",
            ) => wrapper,
            (Wrapper::Sequence, "iter" | "iter_mut" | "into_iter" | "rev" | "drain")
            | (Wrapper::Map, "values" | "values_mut") => Wrapper::Sequence,
            (Wrapper::Sequence, "first" | "last" | "last_mut" | "pop" | "next")
            | (Wrapper::Map, "get" | "get_mut" | "remove") => Wrapper::Fallible,
            _ => return None,
        }))
    }

    fn route<'a>(
        &self,
        names: &Names<'a>,
        file: FileId,
        index: u32,
        _: Option<u32>,
    ) -> Vec<Route<'a>> {
        let import = &names.facts.imports(file)[index as usize];
        let mut routes = Vec::new();
        for reference in names.imports.references(file, index).iter() {
            routes.push(match (reference.outcome, reference.part) {
                (
                    Outcome::Edge(file, _) | Outcome::Implicit(file),
                    Part::Segments { named, scope, .. },
                ) => Route {
                    path: import.segments().skip(named.into()).collect(),
                    ..Target::Module(ModuleId { file, scope }).into()
                },
                (Outcome::Edge(file, _), _) => Target::Module(file.into()).into(),
                (outcome, _) => Target::of_outcome(outcome).into(),
            });
        }
        if routes.is_empty() {
            routes.push(Target::Opaque.into());
        } else if may_start_in_another_crate(names, file, import) {
            routes.push(Target::External.into());
        }
        routes
    }

    fn doubt(&self, names: &Names<'_>, module: ModuleId, name: &str) -> Option<DoubtReason> {
        if names.may_be_unread(module.file, name) {
            return Some(DoubtReason::Unread);
        }
        let facts = names.facts.module(module.file)?;
        let has_macros = facts
            .context
            .rust()
            .is_none_or(|file| file.macro_scopes.contains(&module.scope));
        let includes = facts
            .imports
            .iter()
            .any(|it| it.form == Form::Include || it.specifier.starts_with("include!"));
        (has_macros || includes).then_some(DoubtReason::DynamicNames)
    }

    fn may_be_supplied(
        &self,
        semantics: &Semantics<'_>,
        user: Option<FileId>,
        module: ModuleId,
        name: &str,
    ) -> bool {
        let names = &semantics.names;
        let exported_macros = |file: FileId| {
            let context = names.facts.module(file).and_then(|it| it.context.rust());
            context.map_or(&[][..], |it| &it.exported_macros)
        };
        // `pub use name;` passes on a macro that an earlier module declares.
        let is_macro = |file: FileId| {
            let symbols = names.facts.symbols(file);
            symbols.is_some_and(|it| {
                it.definitions
                    .iter()
                    .any(|own| own.kind == Kind::Macro && it.text(own.name) == name)
            })
        };
        let is_declared_in_macro = |file: FileId| {
            let mut bindings = names
                .facts
                .symbols(file)
                .into_iter()
                .flat_map(|it| it.bindings.iter());
            bindings.any(|it| {
                it.name == name
                    && it.kind == BindingKind::Repeatable
                    && it.marks.contains(Marks::ALTERNATIVE)
            })
        };
        // Paths are resolved from their module, but a `use` in a block may give their first name another meaning.
        let own = path::file_name(
            path::without_extension(names.view.path(module.file)).trim_end_matches("/mod"),
        );
        let is_hidden = user
            .and_then(|it| names.facts.symbols(it))
            .is_some_and(|symbols| {
                let in_blocks = |it: &&Binding| {
                    it.kind == BindingKind::Import
                        && symbols.scopes[it.scope.index()].kind != ScopeKind::Module
                };
                Some(module.file) != user
                    && symbols
                        .bindings
                        .iter()
                        .filter(in_blocks)
                        .any(|it| it.name == own)
            });
        let mut searched = names.modules_behind(module);
        searched.push(module);
        is_hidden
            || searched
                .iter()
                .any(|module| is_declared_in_macro(module.file))
            || names
                .suppliers(Language::Rust, |it| !exported_macros(it).is_empty())
                .iter()
                .any(|it| exported_macros(*it).iter().any(|it| it == name))
            || names
                .facts
                .mentioning(Language::Rust, name)
                .into_iter()
                .any(is_macro)
    }

    fn checks(&self, names: &Names<'_>, file: FileId) -> Checks {
        let must_fail = path::has_folder(names.view.path(file), &["testdata", "test_data"]);
        if must_fail || !names.imports.is_built(file) {
            Checks::default()
        } else {
            Checks::ALL
        }
    }

    fn submodules<'a>(&self, facts: &'a FileFacts) -> Vec<&'a str> {
        facts
            .module
            .context
            .rust()
            .into_iter()
            .flat_map(|file| &file.modules)
            .map(|module| module.name.as_str())
            .collect()
    }

    /// A tuple struct or an enum's variant.
    fn only_builds(&self, name: &str) -> bool {
        name.starts_with(char::is_uppercase)
    }

    fn constructor(&self) -> &'static str {
        ""
    }
}
