//! Whether a TypeScript or JavaScript name or member that was not found can be there all the same.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::manifest::{self, Manifest};
use super::names::is_javascript;
use crate::base::path;
use crate::base::text::Lines;
use crate::base::text::has_word;
use crate::languages::checker::{
    Absence, Bar, Checker, Unused, User, assigned_objects, is_among, is_own,
};
use crate::languages::checker::{Directive, is_free_in};
use crate::model::code::Level;
use crate::model::facts::{Form, Selector, Timing};
use crate::model::index::scopes::{
    Binding, BindingKind, Reference, Referent, ScopeId, ScopeKind, Spaces,
};
use crate::model::index::types::Form as Applied;
use crate::model::index::types::Modifiers;
use crate::model::index::uses::Failures;
use crate::model::index::uses::{Marks, Use};
use crate::model::index::{Expression, Kind, Symbols};
use crate::model::language::Language;
use crate::model::language::{is_declaration, is_fixture};
use crate::model::view::FileId;
use crate::resolve::Outcome;
use crate::semantic::Lineage;
use crate::semantic::Value;
use crate::semantic::{Lookup, Target};
use crate::semantic::{Semantics, Symbol};

pub struct Checks;

/// The names that TypeScript's own libraries and `@types/node` declare, and those that the `globals` package lists for hosts and test runners.
const GLOBALS: &str = include_str!("globals.txt");
/// Words that the grammar takes for names, and the globals of common compilers and tools.
const MORE_GLOBALS: &str = "arguments undefined bigint intrinsic await async let yield of in out using defer type global satisfies this \
    JSX React Vi vi Mocha Chai Cypress cy Deno Bun Astro Fragment Express GeoJSON Reflect Polymer Components __DEV__ ActiveXObject WScript \
    defineProps defineEmits defineExpose defineOptions defineSlots defineModel withDefaults";
/// With one of these, a name needs no import.
const INJECTORS: &str = "nuxt nuxt3 nuxt-nightly @nuxt/kit nitropack nitro unplugin-auto-import unimport wxt unplugin-vue-macros";
/// These bring global names of many kinds.
const HOSTS: &str = "@figma/plugin-typings sst @wdio/cli detox assemblyscript";
/// These bring global types and classes.
const TYPE_HOSTS: &str = "wrangler @cloudflare/workers-types @types/google-apps-script @webgpu/types @types/webxr @types/office-js @types/vscode";
const OF_OBJECTS: &str = "constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString toString valueOf should";
const OF_FUNCTIONS: &str = "apply arguments bind call caller length name prototype";
const OF_ERRORS: &str = "cause message name stack captureStackTrace stackTraceLimit";

/// Every element may have these, whatever its component takes.
const OF_EVERY_ELEMENT: &str = "key ref children css tw class style slot";

static KNOWN: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    GLOBALS
        .split_ascii_whitespace()
        .chain(MORE_GLOBALS.split_ascii_whitespace())
        .collect()
});

/// A classic script, whose top level every other script sees.
fn is_script(semantics: &Semantics<'_>, file: FileId) -> bool {
    let facts = semantics.names.facts.get(file);
    facts.is_some_and(|it| {
        it.surface().has_dynamic_names
            && !it
                .module
                .imports
                .iter()
                .any(|it| it.form != Form::Implicit && it.timing == Timing::Load)
            && (it.surface().exports.is_empty() || is_declaration(semantics.names.view.path(file)))
    })
}

fn declares_global(user: User<'_, '_>, (file, symbols): (FileId, &Symbols), name: &str) -> bool {
    let is_global_object = |it: &str| matches!(it, "globalThis" | "window" | "global" | "self");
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

/// Whether a bundler, a linter or a page may provide a name: it stands in their settings, or in a file that puts keys on the global object.
fn is_provided(user: User<'_, '_>, name: &str) -> bool {
    let view = user.semantics.names.view;
    let is_setting = |file: &FileId| {
        let own = path::file_name(view.path(*file));
        own.contains(".config.")
            || own.starts_with("webpack")
            || [".eslintrc", ".jshintrc", ".oxlintrc"]
                .iter()
                .any(|it| own.starts_with(it))
            || own == "index.html"
    };
    let settings = path::ancestors(path::parent(user.path()))
        .flat_map(|it| view.children(it))
        .filter(is_setting);
    let assigners = user
        .mentioning("assign")
        .into_iter()
        .map(|(file, _)| user.text_of(file));
    let own = user.text_of(user.file);
    let mut comments = own
        .split("/*")
        .skip(1)
        .filter_map(|it| it.split("*/").next());
    comments.any(|it| it.trim_start().starts_with("global") && has_word(it, name))
        || settings
            .map(|it| user.text_of(it))
            .any(|it| has_word(&it, name))
        || assigners.into_iter().any(|it| {
            ["globalThis", "window", "global"]
                .iter()
                .any(|own| it.contains(&format!("assign({own},")))
                && has_word(&it, name)
        })
}

/// Whether a file loads the package of some name and takes nothing from it, so that it must be there for its globals.
fn loads_package_for_effect(user: User<'_, '_>, name: &str) -> bool {
    let imports = user.semantics.names.facts.imports(user.file);
    imports.iter().any(|import| {
        import.form == Form::SideEffect
            && import.specifier.split('/').next() == Some(&name.to_lowercase())
    })
}

/// Whether every way to a class, a function or a constant leads through an `export type`.
fn is_passed_on_as_type(user: User<'_, '_>, name: &str) -> bool {
    let lookup = user.semantics.names.lookup_inside(user.file.into(), name);
    let is_value = |symbol: Symbol| {
        symbol.file != user.file
            && matches!(
                symbol.kind(user.semantics),
                Kind::Class | Kind::Function | Kind::Constant
            )
    };
    matches!(&lookup, Lookup::Found(found) if found.is_type)
        && user
            .semantics
            .value_of_lookup(lookup)
            .definition()
            .is_some_and(is_value)
}

impl Checker for Checks {
    /// A literal gives its methods as keys too, and the empty type takes any.
    fn takes_key(
        &self,
        semantics: &Semantics<'_>,
        lineage: &Lineage<'_>,
        form: Applied,
        key: &str,
    ) -> bool {
        let is_attribute = form == Applied::Element
            && (is_among(OF_EVERY_ELEMENT, key) || key.contains(['-', ':']));
        is_attribute || lineage.declares(semantics, key) || lineage.members(semantics).is_empty()
    }

    fn expected_keys<'a>(
        &self,
        semantics: &Semantics<'a>,
        subject: Symbol,
        form: Applied,
    ) -> Vec<crate::semantic::Member<'a>> {
        let lineage = semantics.lineage(subject);
        // A base may be `Partial`. With a part that cannot be read, an intersection may be `any`.
        if !lineage.is_whole
            || (subject.kind(semantics) == Kind::Shape && !lineage.foreign.is_empty())
        {
            return Vec::new();
        }
        let records = lineage
            .types
            .iter()
            .filter(|own| own.modifiers(semantics).contains(Modifiers::RECORD));
        let is_given = |key| {
            is_among(OF_OBJECTS, key)
                || (form == Applied::Element && matches!(key, "children" | "key" | "ref"))
        };
        records
            .flat_map(|own| own.members(semantics))
            .filter(|member| !is_given(member.name))
            .collect()
    }

    fn lets_assignment_add(&self, user: User<'_, '_>) -> bool {
        !user
            .semantics
            .names
            .rules(user.file)
            .checks(&user.semantics.names, user.file)
            .calls
    }

    /// What a module adds to its exports as it runs is no variable of its own.
    fn beside_unseen_names(&self, _: User<'_, '_>, _: Option<&str>) -> Absence {
        Absence::Closed
    }

    fn is_known_global(&self, semantics: &Semantics<'_>, name: &str) -> bool {
        let mut files = semantics
            .names
            .facts
            .mentioning(Language::Node, name)
            .into_iter();
        !name.starts_with('#')
            && files.any(|file| {
                semantics
                    .symbols(file)
                    .is_some_and(|symbols| is_free_in(symbols, name))
            })
    }

    fn directives(
        &self,
        text: &str,
        lines: &Lines,
        line: u32,
        failure: Failures,
    ) -> Vec<Directive> {
        super::directives::covering(text, lines, line, failure)
    }
    fn is_built_in(&self, name: &str) -> bool {
        KNOWN.contains(name)
    }

    fn free_name(&self, user: User<'_, '_>, name: &str) -> Absence {
        let (names, place, files) = (&user.semantics.names, user.path(), user.mentioning(name));
        let packages = dependencies(user);
        let has_one_of = |list: &str| packages.iter().any(|it| is_among(list, it));
        let own_bindings = || user.symbols.bindings.iter().filter(|it| it.name == name);
        // It is bound in the other space, or is a function that a script hoists out of its block.
        let is_bound_otherwise = own_bindings().any(|it| {
            (it.scope == ScopeId::FILE)
                || (it.kind == BindingKind::Function && is_javascript(place))
        });
        let is_component = names
            .view
            .class(user.file)
            .dialect
            .is_some_and(|it| it.is_component());
        if is_bound_otherwise
            || has_one_of(INJECTORS)
            || (is_component && name.starts_with('$'))
            || files.iter().any(|it| declares_global(user, *it, name))
        {
            return Absence::Supplied;
        }
        let is_script = is_script(user.semantics, user.file);
        let is_flow = is_javascript(place) && user.marks.contains(Marks::IN_TYPE);
        if is_component
            || is_declaration(place)
            || is_fixture(place)
            || is_flow
            || is_script
            || name.starts_with("__")
        {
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
        if may_be_global
            || (!is_no_global
                && (is_widespread
                    || has_one_of(HOSTS)
                    || (name.starts_with(char::is_uppercase) && has_one_of(TYPE_HOSTS))))
            || (is_javascript(place) && is_provided(user, name))
        {
            Absence::Open
        } else if loads_package_for_effect(user, name) {
            Absence::Likely
        } else if is_no_global || !is_javascript(place) {
            Absence::Closed
        } else {
            Absence::Likely
        }
    }

    fn bar(
        &self,
        user: User<'_, '_>,
        module: FileId,
        name: &str,
        targets: &[Target],
    ) -> Option<Bar> {
        let names = &user.semantics.names;
        if module == user.file {
            let is_erased = user
                .symbols
                .bindings
                .iter()
                .filter(|it| it.name == name && it.scope == ScopeId::FILE)
                .all(|it| it.marks.contains(Marks::ERASED));
            let is_value = !user
                .marks
                .intersects(Marks::IN_TYPE | Marks::IN_EXPORT_LIST)
                && !is_declaration(user.path())
                && !is_javascript(user.path());
            if is_value && !is_erased && is_passed_on_as_type(user, name) {
                return Some(Bar {
                    reason: "is exported only as a type, but is used as a value",
                    cure: "export it without `type`",
                    absence: Absence::Open,
                });
            }
            return (is_erased && is_value).then_some(Bar {
                reason: "is imported as a type, but is used as a value",
                cure: "import it without `type`",
                absence: Absence::Closed,
            });
        }
        // The variants of one module for several platforms are no rivals.
        let stem = |it: &Target| match it {
            Target::Declared(home, _) => {
                let place: &str = names.view.path(home.file);
                Some((
                    path::parent(place),
                    path::file_name(place).split('.').next(),
                ))
            }
            _ => None,
        };
        let stems = targets.iter().map(stem).collect::<Option<FxHashSet<_>>>()?;
        let is_starred = |it: &&Target| matches!(it, Target::Declared(home, _) if names.facts.get(home.file).is_some_and(|it| it.export(name).is_some_and(|it| !it.is_type)));
        let is_ambiguous = stems.len() > 1
            && targets.iter().filter(is_starred).count() > 1
            && names.facts.get(module)?.export(name).is_none();
        is_ambiguous.then_some(Bar {
            reason: "comes through two `export *`, so it means neither",
            cure: "export one of the two by name",
            absence: Absence::Closed,
        })
    }

    fn member(
        &self,
        user: User<'_, '_>,
        lineage: &Lineage<'_>,
        name: &str,
        expression: Option<Expression>,
    ) -> Absence {
        let (semantics, names, own) = (user.semantics, &user.semantics.names, lineage.types[0]);
        let is_class = own.kind(semantics) == Kind::Class;
        // A value of an enum is a string or a number.
        let object = expression
            .and_then(|it| it.base())
            .map(|it| semantics.value_of(user.file, it));
        let is_primitive =
            own.kind(semantics) == Kind::Type && object != Some(Value::Definition(own));
        let is_inherited = is_primitive
            || is_among(OF_OBJECTS, name)
            || (is_class && is_among(OF_FUNCTIONS, name))
            || (lineage.foreign.contains(&"Error") && is_among(OF_ERRORS, name));
        // A global interface merges with those of its name in every library.
        let is_global =
            |it: &Symbol| it.kind(semantics) == Kind::Interface && is_script(semantics, it.file);
        let has_ambient_modules = |file: &FileId| {
            names
                .facts
                .module(*file)
                .is_some_and(|it| !it.ambient_modules.is_empty())
        };
        let augmenters: Vec<_> = names.facts.files().filter(has_ambient_modules).collect();
        let is_augmented = |it: &Symbol| {
            let merges = |file: &FileId| {
                let mut others = semantics
                    .symbols(*file)
                    .into_iter()
                    .flat_map(Symbols::nodes)
                    .map(|(id, _)| Symbol { file: *file, id });
                others.any(|other| other != *it && other.name(semantics) == it.name(semantics))
            };
            it.kind(semantics) != Kind::Shape && augmenters.iter().any(merges)
        };
        if is_inherited
            || lineage
                .types
                .iter()
                .any(|it| is_global(it) || is_augmented(it))
        {
            return Absence::Supplied;
        }
        let is_untyped = is_javascript(user.path())
            || lineage
                .types
                .iter()
                .any(|it| is_javascript(names.view.path(it.file)))
            || names
                .view
                .class(user.file)
                .dialect
                .is_some_and(|it| it.is_component());
        let is_added = || {
            let mut users = user.mentioning(name).into_iter();
            users.any(|(_, it)| {
                assigned_objects(it, name).any(|object| !is_own(it, object))
                    || it.strings().any(|(_, text)| text == name)
            }) || semantics
                .descendants(own)
                .iter()
                .any(|it| it.declares(semantics, name))
        };
        if is_untyped && is_added() {
            Absence::Supplied
        } else if lineage.foreign.iter().any(|it| *it != "Error") {
            Absence::Shared
        } else if is_untyped {
            Absence::Open
        } else {
            Absence::Closed
        }
    }

    fn may_take_otherwise(&self, user: User<'_, '_>, _: &Use, function: Symbol) -> bool {
        matches!(function.name(user.semantics), "then" | "catch" | "finally")
    }

    fn clash(
        &self,
        user: User<'_, '_>,
        scope: ScopeKind,
        first: &Binding,
        second: &Binding,
    ) -> Option<Level> {
        use BindingKind::{Function, Import, Member, Parameter, Repeatable};
        let (names, is_untyped) = (&user.semantics.names, is_javascript(user.path()));
        let is_component = names
            .view
            .class(user.file)
            .dialect
            .is_some_and(|it| it.is_component());
        // An import clashes only in the spaces that its target has.
        let is_of_value = |import: &Binding, other: &Binding| {
            let is_value = |target: &Target| matches!(target, Target::Declared(home, own) if user.semantics.declared(*home, own).is_some_and(|it| matches!(it.kind(user.semantics), Kind::Function | Kind::Constant | Kind::Class)));
            let found = names
                .facts
                .get(user.file)
                .and_then(|it| it.imports_binding(&import.name).next())
                .map(|it| names.imported(user.file, it.import_index, Some(it.selector_index)));
            is_untyped
                || (other.spaces.contains(Spaces::VALUE)
                    && !import.marks.contains(Marks::ERASED)
                    && matches!(found, Some(Lookup::Found(it)) if it.targets.iter().all(is_value)))
        };
        match (first.kind, second.kind) {
            _ if is_component || is_declaration(user.path()) || scope == ScopeKind::Open => None,
            (Repeatable | Parameter, _) | (_, Repeatable) => None,
            (Import, Import)
                if is_untyped && first.scope != ScopeId::FILE
                    || is_script(user.semantics, user.file)
                    || user.text_of(user.file).contains("var ") && is_untyped =>
            {
                None
            }
            (Import, Import) => Some(Level::Error),
            (Import, _) => is_of_value(first, second).then_some(if is_untyped {
                Level::Warn
            } else {
                Level::Error
            }),
            (_, Import) => is_of_value(second, first).then_some(if is_untyped {
                Level::Warn
            } else {
                Level::Error
            }),
            (Function, Function) | (Member, Member) if is_untyped => Some(Level::Warn),
            _ => Some(Level::Error),
        }
    }

    fn unused<'a>(&self, user: User<'_, 'a>) -> Vec<Unused<'a>> {
        let mut unused = user.never_mentioned();
        if !unused.is_empty() {
            let text = user.text_of(user.file);
            let lines: Vec<_> = text.lines().collect();
            // JSX uses its factory unseen, and a pattern may name a key only to leave it out of the rest.
            unused.retain(|it| match it.kind {
                BindingKind::Import => {
                    !matches!(
                        it.name,
                        "React" | "h" | "createElement" | "jsx" | "Fragment"
                    ) && !user.path().ends_with(".vue")
                }
                _ => lines.get(it.line as usize - 1).is_some_and(|line| {
                    ["const", "let"].iter().any(|word| {
                        line.trim_start()
                            .starts_with(&format!("{word} {} ", it.name))
                    })
                }),
            });
        }
        unused
    }

    fn import_line(&self, user: User<'_, '_>, neighbour: FileId, name: &str) -> Option<String> {
        let names = &user.semantics.names;
        let taken = names
            .facts
            .get(neighbour)?
            .imports_binding(name)
            .find(|it| it.import.form == Form::Declaration)?;
        let mut specifier = taken.import.specifier.to_string();
        if specifier.starts_with('.') {
            let Outcome::Edge(target, _) = names
                .imports
                .references(neighbour, taken.import_index)
                .first()?
                .outcome
            else {
                return None;
            };
            specifier = super::SUPPORT.spelling.respell(
                user.path(),
                &specifier,
                names.view.path(target),
                names.view.path(target),
            )?;
        }
        let clause = match taken.selector.name.as_str() {
            "default" => name.to_owned(),
            Selector::MODULE => format!("* as {name}"),
            own if own == name => format!("{{ {name} }}"),
            own => format!("{{ {own} as {name} }}"),
        };
        let text = user.text_of(neighbour);
        let quote = if text.contains(&format!("'{}'", taken.import.specifier)) {
            '\''
        } else {
            '"'
        };
        let keyword = if taken.import.timing == Timing::Never {
            "import type"
        } else {
            "import"
        };
        Some(format!("{keyword} {clause} from {quote}{specifier}{quote}"))
    }
}
