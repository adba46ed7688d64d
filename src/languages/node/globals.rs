//! Whether a script, a host, a package or a tool may supply a name that a JavaScript or TypeScript file does not bind.

use super::manifest::{self, Manifest};
use super::names::is_javascript;
use crate::base::path;
use crate::base::text::has_word;
use crate::base::text::word_offsets;
use crate::languages::checker::is_free_in;
use crate::languages::checker::{Absence, User, assigned_objects, is_among, is_own};
use crate::model::facts::{Form, Selector, Timing};
use crate::model::index::Holder;
use crate::model::index::scopes::{Binding, BindingKind, Reference, Referent, ScopeId};
use crate::model::index::types::{Application, Form as Applied};
use crate::model::index::uses::Marks;
use crate::model::index::{Expression, Symbols};
use crate::model::language::Dialect;
use crate::model::language::{is_declaration, is_fixture};
use crate::model::view::FileId;
use crate::semantic::Semantics;
use crate::semantic::Symbol;

/// With one of these, a name needs no import.
const INJECTORS: &str = "nuxt nuxt3 nuxt-nightly @nuxt/kit nitropack nitro unplugin-auto-import unimport wxt unplugin-vue-macros";

/// The packages whose exports those commonly bring.
const PRESETS: &str = "#app #components #imports @vueuse/core @vueuse/router h3 nuxt/app pinia vue vue-i18n vue-router";

/// These bring global names of many kinds.
const HOSTS: &str = "@figma/plugin-typings @types/webpack-env sst @wdio/cli detox assemblyscript";

/// These bring global types and classes.
const TYPE_HOSTS: &str = "wrangler @cloudflare/workers-types @types/google-apps-script @webgpu/types @types/webxr @types/office-js @types/vscode";

/// The global types that a package writes as it builds.
const WRITTEN_TYPES: [(&str, &str); 3] = [
    ("next", "PageProps LayoutProps RouteContext"),
    ("astro", "App ImageMetadata astroHTML"),
    ("@sveltejs/kit", "App"),
];

/// A classic script, whose top level every other script sees.
pub fn is_script(semantics: &Semantics<'_>, file: FileId) -> bool {
    let facts = semantics.names.facts.get(file);
    let is_component = semantics
        .names
        .view
        .class(file)
        .dialect
        .is_some_and(|dialect| dialect.is_component());
    !is_component
        && facts.is_some_and(|it| {
            it.surface().has_dynamic_names
                && !it
                    .module
                    .imports
                    .iter()
                    .any(|it| it.form != Form::Implicit && it.timing == Timing::Load)
                && (it.surface().exports.is_empty()
                    || is_declaration(semantics.names.view.path(file)))
        })
}

fn declares_global(user: User<'_, '_>, (file, symbols): (FileId, &Symbols), name: &str) -> bool {
    let is_script = is_script(user.semantics, file);
    let is_global = |it: &Binding| {
        it.name == name
            && (it.marks.contains(Marks::GLOBAL) && it.kind != BindingKind::Parameter
                || (is_script && it.scope == ScopeId::FILE))
    };
    let is_of_global_object = |it: &Expression| matches!(*it, Expression::Member(object, member, _) if symbols.text(member) == name && symbols.last_name_of(object).is_some_and(is_global_object));
    let is_written_free = |it: &Reference| {
        it.marks.contains(Marks::WRITTEN)
            && matches!(&it.referent, Referent::Free(own, _) if own == name)
    };
    symbols.bindings.iter().any(is_global)
        || symbols.expressions.iter().any(is_of_global_object)
        || (is_javascript(user.path())
            && assigned_objects(symbols, name)
                .any(|it| symbols.last_name_of(it).is_none() && !is_own(symbols, it)))
        || (is_script && symbols.references.iter().any(is_written_free))
}

/// The packages that the manifests above a file declare.
fn dependencies(user: User<'_, '_>) -> Vec<String> {
    let view = user.semantics.names.view;
    let files = path::ancestors(path::parent(user.path()))
        .filter_map(|it| view.find(&path::child(it, manifest::NAME)));
    files
        .filter_map(|it| Manifest::of(view, it).ok())
        .flat_map(|it| Vec::from_iter(it.dependencies.keys().cloned()))
        .collect()
}

pub fn is_injected(user: User<'_, '_>, specifier: &str) -> bool {
    is_among(PRESETS, specifier)
        && dependencies(user)
            .iter()
            .any(|package| is_among(INJECTORS, package))
}

/// The texts of the bundlers', the linters' and the page's settings above a file.
fn settings_above(user: User<'_, '_>) -> Vec<String> {
    let view = user.semantics.names.view;
    let is_setting = |file: &FileId| {
        let own = path::file_name(view.path(*file));
        own.contains(".config.")
            || own == "index.html"
            || ["webpack", ".eslintrc", ".jshintrc", ".oxlintrc"]
                .iter()
                .any(|it| own.starts_with(it))
    };
    let files = path::ancestors(path::parent(user.path())).flat_map(|it| view.children(it));
    files
        .filter(is_setting)
        .map(|it| user.text_of(it))
        .collect()
}

/// Whether a bundler replaces a name: it is a key in settings that define constants.
fn is_defined_by_bundler(user: User<'_, '_>, name: &str) -> bool {
    settings_above(user).iter().any(|text| {
        let is_key = |at: usize| {
            text[at + name.len()..]
                .trim_start_matches(['"', '\''])
                .starts_with(':')
        };
        (has_word(text, "define") || has_word(text, "DefinePlugin"))
            && word_offsets(text, name).any(is_key)
    })
}

/// Whether a bundler, a linter or a page may provide a name: it stands in their settings, or in a file that puts keys on the global object.
fn is_provided(user: User<'_, '_>, name: &str) -> bool {
    let assigns_globals = |(file, symbols): (FileId, &Symbols)| {
        let calls = symbols
            .uses()
            .iter()
            .filter(|used| symbols.last_name_of(used.expression) == Some("assign"));
        let mut targets =
            calls.filter_map(|used| symbols.last_name_of(*used.call.as_ref()?.objects.first()?));
        targets.any(is_global_object) && has_word(&user.text_of(file), name)
    };
    let own = user.text_of(user.file);
    let mut comments = own
        .split("/*")
        .skip(1)
        .filter_map(|it| it.split("*/").next());
    comments.any(|it| it.trim_start().starts_with("global") && has_word(it, name))
        || settings_above(user).iter().any(|text| has_word(text, name))
        || user.mentioning("assign").into_iter().any(assigns_globals)
}

/// The type that has a component's props.
pub fn props_of(semantics: &Semantics<'_>, file: FileId) -> Option<Symbol> {
    let symbols = semantics.symbols(file)?;
    let component = symbols.definition(symbols.declared_in(Holder::FILE, "default")?);
    semantics
        .resolve(file, *component.parameter_values.first()?)
        .certain_symbol()
}

/// Whether they have a name, by a type that its own file may not list.
fn is_prop(user: User<'_, '_>, name: &str) -> bool {
    props_of(user.semantics, user.file).is_some_and(|holder| {
        user.semantics
            .lineage(holder)
            .declares(user.semantics, name)
    })
}

/// Whether markup has an element of a name.
pub fn is_tag(user: User<'_, '_>, name: &str) -> bool {
    let is_it = |element: &Application| {
        element.form == Applied::Element
            && user
                .symbols
                .expression(element.subject)
                .base()
                .and_then(|component| user.symbols.last_name_of(component))
                == Some(name)
    };
    !user.marks.contains(Marks::IN_TYPE) && user.symbols.applications.iter().any(is_it)
}

fn is_global_object(name: &str) -> bool {
    matches!(name, "globalThis" | "window" | "global" | "self")
}

/// Whether a file loads the code of another package and takes nothing from it. It may well be there for its globals.
fn loads_package_for_effect(user: User<'_, '_>) -> bool {
    let names = &user.semantics.names;
    (0..)
        .zip(names.facts.imports(user.file))
        .any(|(index, import)| {
            import.form == Form::SideEffect
                && !import.specifier.ends_with("css")
                && names
                    .imports
                    .references(user.file, index)
                    .iter()
                    .any(|reference| reference.outcome.is_external())
        })
}

/// Whether a file asks for the global types of a package, in a `/// <reference types>`.
fn references_types(user: User<'_, '_>) -> bool {
    let text = user.text_of(user.file);
    text.lines()
        .any(|line| line.starts_with("///") && line.contains("<reference types"))
}

/// Whether other files take a name as the default of a package that this one loads too, which may then declare it for all.
fn loads_its_package(user: User<'_, '_>, name: &str) -> bool {
    let names = &user.semantics.names;
    let is_loaded = |specifier: &str| {
        (0..)
            .zip(names.facts.imports(user.file))
            .any(|(index, import)| {
                import.specifier == specifier
                    && names
                        .imports
                        .references(user.file, index)
                        .iter()
                        .any(|reference| reference.outcome.is_external())
            })
    };
    let others = user
        .mentioning(name)
        .into_iter()
        .filter_map(|(file, _)| names.facts.get(file));
    others
        .flat_map(|facts| facts.imports_binding(name))
        .any(|taken| taken.selector.name == Selector::DEFAULT && is_loaded(&taken.import.specifier))
}

pub fn absence(user: User<'_, '_>, name: &str) -> Absence {
    let (names, place, files) = (&user.semantics.names, user.path(), user.mentioning(name));
    let packages = dependencies(user);
    let has_one_of = |list: &str| packages.iter().any(|it| is_among(list, it));
    let own_bindings = || user.symbols.bindings.iter().filter(|it| it.name == name);
    // It is bound in the other space, or is a function that a script hoists out of its block.
    let is_bound_otherwise = own_bindings().any(|it| {
        (it.scope == ScopeId::FILE) || (it.kind == BindingKind::Function && is_javascript(place))
    });
    let is_component = names
        .view
        .class(user.file)
        .dialect
        .is_some_and(|it| it.is_component());
    // A script's tag may declare type parameters.
    let is_generic = user.marks.contains(Marks::IN_TYPE)
        && names
            .facts
            .surface(user.file)
            .is_some_and(|surface| surface.markup_names.iter().any(|own| own == name));
    if is_bound_otherwise
        || is_generic
        || (is_component && is_prop(user, name))
        || WRITTEN_TYPES
            .iter()
            .any(|(package, types)| is_among(types, name) && has_one_of(package))
        || (is_component && name.starts_with('$'))
        || files.iter().any(|it| declares_global(user, *it, name))
    {
        return Absence::Supplied;
    }
    if has_one_of(INJECTORS) {
        // Such a tool may look in folders that are not known, and its packages bring composables of their own.
        let is_exported = files.iter().any(|(file, _)| {
            names
                .facts
                .get(*file)
                .is_some_and(|facts| facts.export(name).is_some())
        });
        return if is_component && !is_exported && is_tag(user, name) {
            Absence::Open
        } else {
            Absence::Shared
        };
    }
    // Svelte has no registered components.
    if names.view.class(user.file).dialect == Some(Dialect::Svelte) && is_tag(user, name) {
        return Absence::Likely;
    }
    let is_script = is_script(user.semantics, user.file);
    let is_flow = is_javascript(place) && user.marks.contains(Marks::IN_TYPE);
    if is_component || is_declaration(place) || is_fixture(place) || is_flow || is_script {
        return Absence::Open;
    }
    let is_module_name = |(file, _): &(FileId, &Symbols)| {
        names.facts.get(*file).is_some_and(|it| {
            it.export(name).is_some() || it.imports_binding(name).next().is_some()
        })
    };
    let is_no_global = own_bindings().next().is_some() || files.iter().any(is_module_name);
    let lower = name.to_lowercase();
    let is_named_as_package = packages.iter().any(|it| {
        let own = path::file_name(it);
        let plain = own.strip_suffix(".js").unwrap_or(own).replace('-', "");
        plain == lower
            || it
                .strip_prefix('@')
                .is_some_and(|scoped| path::parent(scoped) == lower)
            || (name == "$" && own == "jquery")
    });
    let is_widespread = files
        .iter()
        .filter(|(_, symbols)| is_free_in(symbols, name))
        .count()
        > 2;
    // A package's types may be global though its value is imported.
    let may_be_global = is_named_as_package
        && (!is_no_global || user.marks.contains(Marks::IN_TYPE) || is_javascript(place));
    let is_of_type_host = |(file, _): &(FileId, &Symbols)| {
        let mut taken = names
            .facts
            .get(*file)
            .into_iter()
            .flat_map(|facts| facts.imports_binding(name));
        taken.any(|taken| is_among(TYPE_HOSTS, &taken.import.specifier))
    };
    if may_be_global
        || files.iter().any(is_of_type_host)
        || (!is_no_global
            && (is_widespread
                || has_one_of(HOSTS)
                || (name.starts_with(char::is_uppercase) && has_one_of(TYPE_HOSTS))))
        || (is_javascript(place) && is_provided(user, name))
        || (!is_no_global && is_defined_by_bundler(user, name))
    {
        Absence::Open
    } else if loads_package_for_effect(user)
        || (user.marks.contains(Marks::IN_TYPE) && references_types(user))
        || (is_widespread && loads_its_package(user, name))
    {
        Absence::Likely
    } else if is_no_global || !is_javascript(place) {
        Absence::Closed
    } else {
        Absence::Likely
    }
}
