//! Whether a TypeScript or JavaScript name or member that was not found can be there all the same.

use super::globals::{self, is_script};
use super::manifest::Manifest;
use crate::base::text::quoted_strings;
use crate::model::language::Dialect;
use crate::model::language::is_test;
use crate::semantic::Member;
use crate::semantic::ModuleId;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::names::is_javascript;
use crate::base::path;
use crate::base::text::Lines;
use crate::languages::checker::{
    Absence, Bar, Checker, Unused, User, assigned_objects, is_among, is_own,
};
use crate::languages::checker::{Directive, is_free_in};
use crate::model::code::Level;
use crate::model::facts::{Form, Selector, Timing};
use crate::model::index::scopes::{Binding, BindingKind, ScopeId, ScopeKind, Spaces};
use crate::model::index::types::Form as Applied;
use crate::model::index::types::Modifiers;
use crate::model::index::uses::Failures;
use crate::model::index::uses::{Marks, Use};
use crate::model::index::{Expression, Kind, Symbols};
use crate::model::language::Language;
use crate::model::language::is_declaration;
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

fn is_vue(user: User<'_, '_>) -> bool {
    user.semantics.names.view.class(user.file).dialect == Some(Dialect::Vue)
}

impl Checker for Checks {
    /// Many projects never give their tests to the compiler.
    fn strength_of_types(&self, user: User<'_, '_>) -> Absence {
        if is_test(user.path()) {
            Absence::Likely
        } else {
            Absence::Closed
        }
    }

    fn member_of_future(&self, _: User<'_, '_>, name: &str) -> Absence {
        if matches!(name, "then" | "catch" | "finally") || is_among(OF_OBJECTS, name) {
            Absence::Supplied
        } else {
            Absence::Closed
        }
    }

    fn hides(&self, user: User<'_, '_>, member: &Member<'_>) -> Option<Bar> {
        let (semantics, is_private) = (
            user.semantics,
            member.modifiers.contains(Modifiers::ENCLOSED),
        );
        let around = (0..).zip(&user.symbols.definitions).filter(|(_, own)| {
            // A class that merges with an interface is kept under the lines of the first of the two.
            (own.kind.is_type() && own.is_repeated)
                || (own.kind == Kind::Class && (own.line..=own.last_line).contains(&user.line))
        });
        let may_be_heir = |class: Symbol| {
            let lineage = semantics.lineage(class);
            lineage.types.contains(&member.holder) || !lineage.foreign.is_empty()
        };
        let is_inside = around
            .map(|(id, _)| Symbol {
                file: user.file,
                id,
            })
            .any(|class| class == member.holder || (!is_private && may_be_heir(class)));
        // A class with no name, or a function that says what its `this` is, may stand beside the holder.
        let may_be_inside = !is_private
            && user.symbols.references.iter().any(|reference| {
                reference.marks.contains(Marks::IN_BASE)
                    && reference.marks.contains(Marks::DEFERRED)
            });
        (!is_inside && !may_be_inside && member.holder.kind(semantics) == Kind::Class).then(|| {
            Bar {
                reason: if is_private {
                    "is private"
                } else {
                    "is protected"
                },
                cure: "use what the class offers, or make it public again",
                absence: if is_test(user.path()) {
                    Absence::Shared
                } else {
                    Absence::Closed
                },
            }
        })
    }

    fn wrong_receiver(&self, user: User<'_, '_>, call: &Use, member: &Member<'_>) -> Option<Bar> {
        let (semantics, object) = (
            user.semantics,
            user.symbols.expression(call.expression).base()?,
        );
        let (reason, cure) = match (
            semantics.value_of(user.file, object),
            member.modifiers.contains(Modifiers::STATIC),
        ) {
            (Value::Definition(class), false) if class.kind(semantics) == Kind::Class => (
                "is not static, but is called on its class",
                "call it on an object, or make it static",
            ),
            (Value::Instance(_), true) if !is_own(user.symbols, object) => (
                "is static, but is called on an object",
                "call it on its class",
            ),
            _ => return None,
        };
        let lineage = semantics.lineage(member.holder);
        let has_namesake = lineage
            .members(semantics)
            .iter()
            .filter(|other| other.name == member.name)
            .count()
            > 1;
        let absence = self.member(
            user,
            &lineage,
            member.name,
            Some(user.symbols.expression(call.expression)),
        );
        (lineage.is_whole && !has_namesake).then_some(Bar {
            reason,
            cure,
            absence,
        })
    }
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
    ) -> Vec<Member<'a>> {
        let lineage = semantics.lineage(subject);
        // With a part that cannot be read, an intersection may be `any`.
        if !lineage.is_whole
            || (subject.kind(semantics) == Kind::Shape && !lineage.foreign.is_empty())
        {
            return Vec::new();
        }
        let records = lineage
            .types
            .iter()
            .take(if lineage.is_partial { 1 } else { usize::MAX })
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

    fn is_injected(&self, user: User<'_, '_>, specifier: &str) -> bool {
        globals::is_injected(user, specifier)
    }

    fn is_known_global(&self, semantics: &Semantics<'_>, name: &str) -> bool {
        let files = semantics.names.facts.mentioning(Language::Node, name);
        let count = |holds: &dyn Fn(&Symbols) -> bool| {
            files
                .iter()
                .filter_map(|file| semantics.symbols(*file))
                .filter(|symbols| holds(symbols))
                .count()
        };
        // Where far more files bind the name than leave it free, those few are old faults.
        let (free, bound) = (
            count(&|symbols| is_free_in(symbols, name)),
            count(&|symbols| {
                symbols
                    .bindings
                    .iter()
                    .any(|binding| binding.name == name && !binding.is_import())
            }),
        );
        !name.starts_with('#') && free > 0 && free * 4 >= bound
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
    fn is_common_member(&self, name: &str) -> bool {
        is_among(OF_OBJECTS, name) || is_among(include_str!("builtin_members.txt"), name)
    }

    fn is_built_in(&self, name: &str) -> bool {
        KNOWN.contains(name)
    }

    fn free_name(&self, user: User<'_, '_>, name: &str) -> Absence {
        globals::absence(user, name)
    }

    /// TypeScript takes another package's names from its declarations, which may be yet to be built.
    fn absence_from(&self, user: User<'_, '_>, module: ModuleId, _: &str) -> Absence {
        let view = user.semantics.names.view;
        let manifest = |file| Manifest::above(view, path::parent(view.path(file)));
        let has_types = |file| {
            view.read(file).is_some_and(|text| {
                ["types", "typings"]
                    .iter()
                    .any(|key| quoted_strings(&text).any(|own| own == *key))
            })
        };
        let is_typed_elsewhere = is_javascript(view.path(module.file))
            && !is_javascript(user.path())
            && manifest(module.file)
                .is_some_and(|own| Some(own) != manifest(user.file) && has_types(own));
        if is_typed_elsewhere {
            Absence::Open
        } else {
            Absence::Closed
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
            let own = || {
                user.symbols
                    .bindings
                    .iter()
                    .filter(|it| it.name == name && it.scope == ScopeId::FILE)
            };
            let is_erased =
                own().next().is_some() && own().all(|it| it.marks.contains(Marks::ERASED));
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
            // A template does not see the import of a type, and looks for the tag among the registered components.
            let is_tag = is_vue(user) && globals::is_tag(user, name);
            return (is_erased && is_value && !is_tag).then_some(Bar {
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
        // An attribute that is no prop falls through to the component's own markup.
        if expression.is_none()
            && names
                .view
                .class(user.file)
                .dialect
                .is_some_and(|dialect| dialect.is_component())
        {
            return Absence::Open;
        }
        let is_class = own.kind(semantics) == Kind::Class;
        // A value of an enum is a string or a number.
        let object = expression
            .and_then(|it| it.base())
            .map(|it| semantics.value_of(user.file, it));
        let is_primitive =
            own.kind(semantics) == Kind::Type && object != Some(Value::Definition(own));
        // Only the compiler holds the keys of an object with no written type.
        let is_inferred = own.kind(semantics) == Kind::Shape
            && !own.modifiers(semantics).contains(Modifiers::RECORD);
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
        let has_typed_script = names
            .facts
            .surface(user.file)
            .is_some_and(|surface| surface.has_typed_script);
        if is_untyped && !has_typed_script && is_added() {
            Absence::Supplied
        } else if lineage.foreign.iter().any(|it| *it != "Error") {
            Absence::Shared
        } else if is_untyped {
            Absence::Open
        } else if is_inferred {
            self.strength_of_types(user)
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
                    || (first.marks & second.marks).contains(Marks::ALTERNATIVE) =>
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
        let in_markup = user
            .semantics
            .names
            .facts
            .surface(user.file)
            .map_or(&[][..], |surface| &surface.markup_names);
        unused.retain(|own| in_markup.iter().all(|name| name != own.name));
        // JSX uses its factory unseen.
        unused.retain(|it| {
            it.kind != BindingKind::Import
                || (!matches!(
                    it.name,
                    "React" | "h" | "createElement" | "jsx" | "Fragment"
                ) && !is_vue(user))
        });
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
