//! What a JavaScript or TypeScript module exports, and what a name means inside it.

use crate::base::path;
use crate::base::text::Lines;
use crate::base::text::pascal_case;
use crate::languages::checker::{assigned_objects, is_own};
use crate::model::facts::FileFacts;
use crate::model::facts::{Form, Imported, Selector, Timing, Usage};
use crate::model::index::Holder;
use crate::model::index::Symbols;
use crate::model::index::scopes::ScopeKind;
use crate::model::index::scopes::{Binding, ScopeId};
use crate::model::index::types::Wrapper;
use crate::model::index::uses::Marks;
use crate::model::language::{Dialect, Language, is_declaration, is_test_input};
use crate::model::view::FileId;
use crate::resolve::Outcome;
use crate::semantic::Hook;
use crate::semantic::Passed;
use crate::semantic::Semantics;
use crate::semantic::{Checks, DoubtReason, ModuleId, NameRules, Names, Route, Target, Viewpoint};

pub struct Exports;

pub fn is_javascript(file: &str) -> bool {
    matches!(path::extension(file), "js" | "jsx" | "mjs" | "cjs")
}

impl Exports {
    fn routes<'a>(
        &self,
        names: &Names<'a>,
        file: FileId,
        all: impl Iterator<Item = Imported<'a>>,
    ) -> Vec<Route<'a>> {
        all.flat_map(|it| self.route(names, file, it.import_index, Some(it.selector_index)))
            .collect()
    }
}

impl NameRules for Exports {
    fn has_type_subscripts(&self) -> bool {
        false
    }
    fn bindings<'a>(
        &self,
        names: &Names<'a>,
        module: ModuleId,
        name: &str,
        from: Viewpoint,
    ) -> Vec<Route<'a>> {
        let file = module.file;
        let Some(facts) = names.facts.get(file) else {
            return Vec::new();
        };
        let imported = |local| {
            facts.imports_binding(local).filter(move |it| {
                it.import.form != Form::ReExport && it.import.scope == module.scope
            })
        };
        if from == Viewpoint::Inside {
            let Some(symbols) = names.facts.symbols(file) else {
                return Vec::new();
            };
            return match symbols.declared_in(Holder::Module(module.scope), name) {
                Some(_) if !is_declared_global(symbols, name) => {
                    vec![Target::Declared(module, name.into()).into()]
                }
                _ if imported(name).next().is_none() => {
                    auto_imported(names, file, name).into_iter().collect()
                }
                _ => self.routes(names, file, imported(name)),
            };
        }

        let Some(export) = facts.export(name) else {
            return Vec::new();
        };
        let local = export.local.as_ref().unwrap_or(&export.name);
        let mut routes = self.routes(
            names,
            file,
            facts
                .imports_binding(name)
                .filter(|it| it.import.form == Form::ReExport),
        );
        if routes.is_empty() {
            routes = self.routes(names, file, imported(local));
        }
        if routes.is_empty() {
            // `exports.run = function start() {}` is defined under either name.
            let has_local = || {
                names
                    .facts
                    .symbols(file)
                    .is_some_and(|it| it.declared_in(Holder::FILE, local).is_some())
            };
            let is_common_js = facts.surface().has_dynamic_names;
            routes.push(
                Target::Declared(
                    module,
                    if !is_common_js || has_local() {
                        local
                    } else {
                        &export.name
                    }
                    .clone(),
                )
                .into(),
            );
        }
        for route in &mut routes {
            route.is_type |= export.is_type;
        }
        routes
    }

    fn bound_names<'a>(&self, names: &Names<'a>, module: ModuleId) -> Vec<&'a str> {
        names
            .facts
            .surface(module.file)
            .iter()
            .flat_map(|it| &it.exports)
            .map(|export| export.name.as_str())
            .collect()
    }

    fn stars<'a>(&self, names: &Names<'a>, module: ModuleId, from: Viewpoint) -> Vec<Route<'a>> {
        match names.facts.get(module.file) {
            Some(facts) if from == Viewpoint::Outside => {
                self.routes(names, module.file, facts.imports_binding(Selector::ALL))
            }
            _ => Vec::new(),
        }
    }

    fn star_takes(&self, name: &str) -> bool {
        name != "default"
    }

    fn passes_on(&self, wrapper: Wrapper, method: &str) -> Option<Passed> {
        match (wrapper, method) {
            (Wrapper::Sequence, "slice" | "sort" | "reverse" | "toSorted")
            | (Wrapper::Map, "values") => Some(Passed::Inside(Wrapper::Sequence)),
            (Wrapper::Sequence, "at" | "pop" | "shift") | (Wrapper::Map, "get") => {
                Some(Passed::Bare)
            }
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
        let selector = selector.map(|at| &import.selectors[at as usize]);
        let is_type = import.timing == Timing::Never
            || selector.is_some_and(|it| it.usage == Usage::MarkedType);
        // A loader or a query makes another module of the file.
        let is_transformed = import.specifier.contains(['?', '!']);

        let mut routes = Vec::new();
        for reference in names.imports.references(file, index).iter() {
            let route = match reference.outcome {
                Outcome::Edge(target, _) if names.view.is_opaque(target) => {
                    Target::Unresolved.into()
                }
                Outcome::Edge(target, _)
                    if names.view.class(target).language().is_some() && !is_transformed =>
                {
                    let is_whole_module = |name: &str| {
                        let facts = names.facts.get(target);
                        name == "default"
                            && facts.is_none_or(|it| {
                                it.surface().has_dynamic_names && it.export(name).is_none()
                            })
                    };
                    match selector {
                        Some(it) if it.is_named() && !is_whole_module(&it.name) => {
                            Route::to_name(target, &it.name)
                        }
                        _ => Target::Module(target.into()).into(),
                    }
                }
                Outcome::Unlisted(_) => continue,
                outcome => Target::of_outcome(outcome).into(),
            };
            routes.push(Route { is_type, ..route });
        }
        routes
    }

    fn doubt(&self, names: &Names<'_>, module: ModuleId, name: &str) -> Option<DoubtReason> {
        let Some(facts) = names.facts.get(module.file) else {
            return Some(DoubtReason::Unread);
        };
        let place = names.view.path(module.file);
        if names.may_be_unread(module.file, name) {
            return Some(DoubtReason::Unread);
        }
        let stem = path::without_extension(place);
        let has_declarations = is_javascript(place)
            && names
                .view
                .starting_with(&format!("{stem}.d."))
                .next()
                .is_some();
        ((facts.surface().has_dynamic_names && !facts.surface().has_literal_exports)
            || has_declarations
            || is_declaration(place))
        .then_some(DoubtReason::DynamicNames)
    }

    fn may_be_supplied(
        &self,
        semantics: &Semantics<'_>,
        user: Option<FileId>,
        module: ModuleId,
        name: &str,
    ) -> bool {
        let names = &semantics.names;
        let text_has =
            |file, sign: &str| names.view.read(file).is_none_or(|text| text.contains(sign));
        let has_word = |file| {
            names
                .view
                .read(file)
                .is_none_or(|it| crate::base::text::has_word(&it, name))
        };
        let has_comment_types = || {
            ["@flow", "@typedef", "@callback"]
                .iter()
                .any(|it| text_has(module.file, it))
        };
        if is_javascript(names.view.path(module.file))
            && has_comment_types()
            && has_word(module.file)
        {
            return true;
        }

        let is_augmented_by = |file: FileId| {
            names
                .facts
                .module(file)
                .is_some_and(|it| !it.ambient_modules.is_empty())
                && is_in_ambient_module(names, file, name)
        };
        let is_mock_of_module = |file: FileId| {
            let mocked = names.view.path(file).replacen("__mocks__/", "", 1);
            path::without_extension(&mocked)
                == path::without_extension(names.view.path(module.file))
                && file != module.file
        };
        let may_supply =
            |file: FileId| is_augmented_by(file) || (is_mock_of_module(file) && has_word(file));
        let is_special = |file: FileId| {
            path::has_folder(names.view.path(file), &["__mocks__"])
                || names
                    .facts
                    .module(file)
                    .is_some_and(|it| !it.ambient_modules.is_empty())
        };
        let is_assigned = |file: FileId| {
            names
                .facts
                .symbols(file)
                .is_some_and(|it| assigned_objects(it, name).any(|object| !is_own(it, object)))
        };
        let is_common_js = names
            .facts
            .surface(module.file)
            .is_some_and(|it| it.has_literal_exports);
        user.is_some_and(|it| is_mocked_with(names, it, module.file, name))
            || (is_common_js
                && names
                    .facts
                    .mentioning(Language::Node, name)
                    .into_iter()
                    .any(is_assigned))
            || names
                .suppliers(Language::Node, is_special)
                .iter()
                .copied()
                .any(may_supply)
    }

    fn checks(&self, names: &Names<'_>, file: FileId) -> Checks {
        let place = names.view.path(file);
        if place.contains(".test-d.")
            || path::has_folder(place, &["test-d"])
            || is_test_input(place)
        {
            return Checks::default();
        }
        let dialect = names.view.class(file).dialect;
        let has_markup = matches!(dialect, Some(Dialect::Vue | Dialect::Svelte));
        let is_typed = (matches!(dialect, Some(Dialect::TypeScript | Dialect::Tsx))
            && !is_javascript(place))
            || (has_markup
                && names
                    .facts
                    .surface(file)
                    .is_some_and(|surface| surface.has_typed_script));
        Checks {
            imported_names: true,
            members: is_typed,
            bare_names: true,
            calls: is_typed,
            elements: has_markup,
        }
    }

    fn globals<'a>(&self, facts: &FileFacts, symbols: &'a Symbols) -> Vec<&'a str> {
        let is_global = |binding: &&Binding| {
            binding.marks.contains(Marks::GLOBAL)
                || (binding.scope == ScopeId::FILE && facts.surface().has_dynamic_names)
        };
        symbols
            .bindings
            .iter()
            .filter(is_global)
            .map(|binding| binding.name.as_str())
            .collect()
    }

    fn has_placeless_modules(&self) -> bool {
        true
    }

    fn loads_module(&self, function: &str) -> bool {
        matches!(function, "import" | "require")
    }

    fn offers(&self, facts: &FileFacts, name: &str) -> bool {
        facts.export(name).is_some()
    }

    fn hook(&self, member: &str) -> Option<Hook> {
        match member {
            "call" | "apply" | "bind" => Some(Hook::CallsFunction),
            "constructor" => Some(Hook::Special),
            _ => None,
        }
    }

    fn call_member(&self) -> Option<&'static str> {
        Some(Selector::DEFAULT)
    }

    fn constructor(&self) -> &'static str {
        "constructor"
    }
}

/// An export of that name, or else the default of the file that the name is made from.
fn auto_imported<'a>(names: &Names<'a>, file: FileId, name: &str) -> Option<Route<'a>> {
    let suppliers = names.imports.suppliers(file);
    let export = |supplier: FileId, name: &str| {
        Some(Route::to_name(
            supplier,
            &names.facts.get(supplier)?.export(name)?.name,
        ))
    };
    let own_name = |supplier: FileId| {
        let place = names.view.path(supplier);
        let stem = path::file_name(place)
            .split('.')
            .next()
            .filter(|stem| *stem != "index")
            .unwrap_or(path::file_name(path::parent(place)));
        Some(pascal_case(stem)).filter(|own| {
            (name.starts_with(char::is_uppercase) && name.ends_with(own))
                || *own == pascal_case(name)
        })
    };
    suppliers
        .iter()
        .find_map(|supplier| export(*supplier, name))
        .or_else(|| {
            // `ShopCard` and `UserCard` both end as their files do, so their folders decide.
            let fits = |supplier: &FileId| {
                own_name(*supplier).map(|own| {
                    (
                        own.len(),
                        names
                            .view
                            .path(*supplier)
                            .split('/')
                            .filter(|folder| name.contains(&pascal_case(folder)))
                            .count(),
                    )
                })
            };
            let is_whole = |supplier: &&FileId| {
                names
                    .view
                    .class(**supplier)
                    .dialect
                    .is_some_and(Dialect::is_component)
                    || export(**supplier, "default").is_some()
            };
            // A component may name itself.
            let supplier = *suppliers
                .iter()
                .filter(|_| path::without_extension(path::file_name(names.view.path(file))) != name)
                .filter(is_whole)
                .filter(|supplier| fits(supplier).is_some())
                .max_by_key(|supplier| fits(supplier))?;
            let is_exact = name
                .trim_start_matches("Lazy")
                .strip_suffix(&own_name(supplier)?)
                .is_none_or(|start| {
                    pascal_case(&names.view.path(supplier).replace('/', "-")).contains(start)
                });
            is_exact.then(|| {
                export(supplier, "default").unwrap_or(Target::Module(supplier.into()).into())
            })
        })
}

/// What `declare global` declares is no name of the module, and may only add to a built-in.
fn is_declared_global(symbols: &Symbols, name: &str) -> bool {
    let own = || {
        symbols
            .bindings
            .iter()
            .filter(|binding| binding.name == name)
    };
    symbols.has_globals
        && own().next().is_some()
        && own().all(|binding| binding.marks.contains(Marks::GLOBAL))
}

/// Whether some `declare module` block declares a name, or exports it from elsewhere.
fn is_in_ambient_module(names: &Names<'_>, file: FileId, name: &str) -> bool {
    let Some(symbols) = names.facts.symbols(file) else {
        return true;
    };
    let is_declared = |binding: &Binding| {
        binding.name == name && symbols.scopes[binding.scope.index()].kind == ScopeKind::Open
    };
    symbols.bindings.iter().any(is_declared)
        || names
            .facts
            .module(file)
            .is_some_and(|module| module.ambient_exports.iter().any(|own| own == name))
}

/// Whether a file mocks a module with a factory that has the name as a key.
fn is_mocked_with(names: &Names<'_>, user: FileId, module: FileId, name: &str) -> bool {
    let Ok(Some(text)) = names.view.text(user) else {
        return false;
    };
    let lines = Lines::new(&text);
    (0..).zip(names.facts.imports(user)).any(|(index, import)| {
        names
            .imports
            .references(user, index)
            .iter()
            .any(|it| it.outcome == Outcome::Implicit(module))
            && (import.line..=import.last_line)
                .any(|line| crate::base::text::has_word(lines.text(&text, line), name))
    })
}
