//! What Rust's compiler would say of names, as far as macros let that be told.

use super::extract::attributes::{derives, name_of};
use super::macros;
use super::members::{self};
use super::names::layout;
use super::plain::{has_unknown_macros, method_makers};
use crate::base::{limits, path};
use crate::languages::checker::Overriding;
use crate::languages::checker::{Absence, Bar, Checker, Unused, User, is_among};
use crate::model::code::Level;
use crate::model::facts::Imported;
use crate::model::facts::Timing;
use crate::model::facts::{Form, Import, Selector};
use crate::model::index::scopes::ScopeId;
use crate::model::index::scopes::{Binding, BindingKind, ScopeKind};
use crate::model::index::types::Modifiers;
use crate::model::index::uses::Receiver;
use crate::model::index::uses::{Marks, Use};
use crate::model::index::{Expression, Kind, Symbols};
use crate::model::language::is_auxiliary;
use crate::model::view::FileId;
use crate::resolve::Outcome;
use crate::semantic::Lineage;
use crate::semantic::Member;
use crate::semantic::ModuleId;
use crate::semantic::{Lookup, Target};
use crate::semantic::{Semantics, Symbol};

pub struct Checks;

/// The preludes of all editions, and the primitive types.
const PRELUDE: &str = include_str!("prelude.txt");

/// The declaration of the module that a file is, where the usual layout shows it.
fn parent_module(semantics: &Semantics<'_>, file: FileId) -> Option<(FileId, bool)> {
    let (names, place) = (&semantics.names, semantics.names.view.path(file));
    let own = place
        .strip_suffix("/mod.rs")
        .unwrap_or(path::without_extension(place));
    let folder = path::parent(own);
    let candidates = [
        format!("{folder}.rs"),
        path::child(folder, "mod.rs"),
        path::child(folder, "lib.rs"),
        path::child(folder, "main.rs"),
    ];
    candidates
        .iter()
        .filter_map(|it| names.view.find(it))
        .find_map(|parent| {
            let mut declared = layout(names, parent).modules.iter();
            let scope = declared.find(|it| !it.is_inline && it.name == path::file_name(own))?;
            Some((parent, scope.is_conditional || scope.maker.is_some())).filter(|_| parent != file)
        })
}

/// Whether a line is compiled in a build without tests.
fn is_product(semantics: &Semantics<'_>, file: FileId, line: u32) -> bool {
    let chain: Vec<_> =
        std::iter::successors(Some((file, false)), |(it, _)| parent_module(semantics, *it))
            .take(limits::NAME_CHAIN)
            .collect();
    let root = semantics.names.view.path(chain[chain.len() - 1].0);
    let is_gated = |it: &(FileId, bool)| it.1 || layout(&semantics.names, it.0).is_conditional;
    !is_for_tests(semantics, file, line)
        && matches!(
            (path::file_name(path::parent(root)), path::file_name(root)),
            ("src", "lib.rs" | "main.rs")
        )
        && !is_auxiliary(root)
        && !chain.iter().any(is_gated)
}

fn is_for_tests(semantics: &Semantics<'_>, file: FileId, line: u32) -> bool {
    let surface = semantics.names.facts.surface(file);
    surface.is_some_and(|it| it.is_for_tests(line))
}

/// Whether a user lies outside the module of a file, as far as the usual layout shows.
fn is_outside(user: User<'_, '_>, home: FileId) -> bool {
    let (names, place) = (&user.semantics.names, user.semantics.names.view.path(home));
    let folder = place
        .strip_suffix("/mod.rs")
        .unwrap_or(path::without_extension(place));
    let has_own_layout = |file: FileId| {
        layout(names, file).has_includes
            || layout(names, file)
                .modules
                .iter()
                .any(|module| !module.paths.is_empty())
    };
    home != user.file
        && !path::is_within(user.path(), folder)
        && parent_module(user.semantics, home).is_some()
        && !names.view.within(folder).chain([home]).any(has_own_layout)
}

/// A name that some other file declares, or takes from another crate, is more likely forgotten than made by a macro.
fn is_written_elsewhere(user: User<'_, '_>, name: &str) -> bool {
    let names = &user.semantics.names;
    let mut others = user
        .mentioning(name)
        .into_iter()
        .filter_map(|(file, _)| Some((file, names.facts.get(file).filter(|_| file != user.file)?)));
    others.any(|(file, facts)| {
        let is_foreign = |taken: Imported<'_>| {
            names
                .imports
                .references(file, taken.import_index)
                .iter()
                .any(|reference| reference.outcome.is_external())
        };
        facts
            .surface()
            .bindings
            .iter()
            .any(|binding| binding.name == name)
            || facts.imports_binding(name).any(is_foreign)
    })
}

/// Whether two globs that every build has each bring a public function of one name, and nothing in the file decides.
fn is_ambiguous(semantics: &Semantics<'_>, module: FileId, name: &str, targets: &[Target]) -> bool {
    let facts = semantics.names.facts;
    let is_plain_function = |target: &Target| {
        let Target::Declared(home, own) = target else {
            return false;
        };
        let is_always_public = |binding: &Binding| {
            binding.kind == BindingKind::Function
                && !binding
                    .marks
                    .intersects(Marks::ALTERNATIVE | Marks::PRIVATE)
        };
        home.file != module && facts.get(home.file).is_some_and(|facts| matches!(facts.bindings_in(home.scope, own), [only] if is_always_public(only)))
    };
    let has_only_plain_globs = facts.get(module).is_some_and(|own| {
        let globs = Vec::from_iter(own.imports_binding(Selector::ALL));
        globs.len() > 1
            && globs.iter().all(|glob| {
                glob.import.timing == Timing::Load && glob.import.scope == globs[0].import.scope
            })
            && own.imports_binding(name).next().is_none()
    });
    has_only_plain_globs
        && layout(&semantics.names, module).macro_scopes.is_empty()
        && targets.iter().all(is_plain_function)
}

impl Checker for Checks {
    fn overriding(&self) -> Overriding {
        Overriding::Exact
    }

    fn member_of_future(&self, user: User<'_, '_>, name: &str) -> Absence {
        members::of_future(user, name)
    }

    /// A trait or `Deref` may have a member of the same name, so only the loss of `pub` is sure.
    fn hides(&self, user: User<'_, '_>, member: &Member<'_>) -> Option<Bar> {
        let is_hidden = !member.modifiers.contains(Modifiers::OPEN)
            && is_outside(user, member.definition.unwrap_or(member.holder).file);
        is_hidden.then_some(Bar {
            reason: "is private to its module",
            cure: "make it `pub(crate)`",
            absence: Absence::Open,
        })
    }

    fn wrong_receiver(&self, user: User<'_, '_>, call: &Use, member: &Member<'_>) -> Option<Bar> {
        let takes_none = member
            .definition?
            .definition(user.semantics)
            .signature
            .as_ref()?
            .receiver
            == Receiver::None;
        let is_on_value = user.symbols.expression(call.expression).is_method();
        (takes_none && is_on_value).then_some(Bar {
            reason: "takes no `self`, but is called on a value",
            cure: "call it on its type",
            absence: if user
                .semantics
                .lineage(member.holder)
                .foreign
                .contains(&"Deref")
            {
                Absence::Shared
            } else {
                Absence::Open
            },
        })
    }

    fn takes_expressions(&self, user: User<'_, '_>, path: &str) -> bool {
        macros::takes_expressions(user, path)
    }

    fn is_derived(&self, user: User<'_, '_>, subject: Symbol, name: &str) -> bool {
        let is_standard = matches!(
            name,
            "Clone"
                | "Copy"
                | "Debug"
                | "Default"
                | "Eq"
                | "Hash"
                | "Ord"
                | "PartialEq"
                | "PartialOrd"
        );
        let is_local = user
            .semantics
            .value_of_lookup(user.semantics.names.lookup_inside(user.file.into(), name))
            .definition()
            .is_some();
        let mut derived = subject
            .decorators(user.semantics)
            .filter(|attribute| name_of(attribute) == "derive")
            .flat_map(derives);
        is_standard
            && !is_local
            && !subject.definition(user.semantics).is_repeated
            && derived.any(|own| own == name)
    }
    fn member_makers<'d>(&self, decorator: &'d str) -> Vec<&'d str> {
        method_makers(decorator)
    }

    fn is_common_member(&self, name: &str) -> bool {
        is_among(super::members::COMMON_METHODS, name)
            || is_among(super::members::TRAIT_ITEMS, name)
    }

    fn is_built_in(&self, name: &str) -> bool {
        matches!(name, "std" | "core" | "alloc" | "_") || is_among(PRELUDE, name)
    }

    fn beside_unseen_names(&self, user: User<'_, '_>, name: Option<&str>) -> Absence {
        if name.is_some_and(|name| macros::leave_undeclared(user, name)) {
            Absence::Closed
        } else {
            Absence::Open
        }
    }

    fn free_macro(&self, user: User<'_, '_>, name: &str) -> Absence {
        if macros::may_come_from_elsewhere(user, name) {
            Absence::Shared
        } else {
            Absence::Open
        }
    }

    fn free_name(&self, user: User<'_, '_>, name: &str) -> Absence {
        let names = &user.semantics.names;
        // A path that starts with a small letter may start at a crate. Resolution knows whether there is one.
        if user.marks.contains(Marks::RECEIVER) && !name.starts_with(char::is_uppercase) {
            let is_undeclared = |(index, import): (u32, &Import)| {
                import.form == Form::Path
                    && import.segments().next() == Some(name)
                    && names.imports.references(user.file, index).iter().all(|it| {
                        matches!(it.outcome, Outcome::Undeclared(_) | Outcome::Presumed(_))
                    })
            };
            let is_module = |(file, _): &(FileId, &Symbols)| {
                names.facts.get(*file).is_some_and(|it| {
                    it.imports_binding(name)
                        .any(|it| it.import.segments().count() > 1)
                })
            };
            return match (0..).zip(names.facts.imports(user.file)).any(is_undeclared) {
                true if user.mentioning(name).iter().any(is_module)
                    || is_among(
                        "cmp env fmt fs io iter mem ops path process ptr slice thread time",
                        name,
                    ) =>
                {
                    Absence::Closed
                }
                true => Absence::Open,
                false => Absence::Supplied,
            };
        }
        let is_included = || {
            names.facts.files().any(|it| {
                names
                    .facts
                    .module(it)
                    .and_then(|it| it.context.rust())
                    .is_some_and(|it| it.has_includes)
                    && names.facts.imports(it).iter().any(|import| {
                        path::file_name(&import.specifier) == path::file_name(user.path())
                    })
            })
        };
        let is_item = name.starts_with(char::is_uppercase)
            || user.symbols.uses().iter().any(|it| {
                it.line == user.line
                    && it.call.is_some()
                    && user.symbols.last_name_of(it.expression) == Some(name)
            });
        // `use Shape::*` brings variants, which no lookup lists.
        let may_be_variant = || {
            let mut globs = names
                .facts
                .get(user.file)
                .into_iter()
                .flat_map(|it| it.imports_binding(Selector::ALL));
            let is_variant = |symbols: &Symbols| {
                symbols.fields.iter().any(|it| {
                    it.modifiers.contains(Modifiers::VARIANT) && symbols.text(it.name) == name
                })
            };
            globs.any(|glob| !matches!(names.imported(user.file, glob.import_index, None), Lookup::Found(found) if found.targets.iter().all(|target| matches!(target, Target::Module(_))))) && user.mentioning(name).iter().any(|(_, it)| is_variant(it))
        };
        let scopes = || {
            let globs = names
                .facts
                .get(user.file)
                .into_iter()
                .flat_map(|facts| facts.imports_binding(Selector::ALL));
            globs
                .map(|glob| glob.import.scope)
                .filter(|scope| *scope != ScopeId::FILE)
                .chain([ScopeId::FILE])
                .map(|scope| ModuleId {
                    file: user.file,
                    scope,
                })
        };
        if is_included()
            || may_be_variant()
            || (is_item
                && (scopes().any(|module| user.semantics.may_be_supplied(None, module, name))
                    || macros::may_declare(user, name)))
        {
            Absence::Supplied
        } else {
            scopes()
                .filter(|_| is_item)
                .map(|module| self.absence_from(user, module, name))
                .min()
                .unwrap_or(Absence::Closed)
        }
    }

    fn absence_from(&self, user: User<'_, '_>, module: ModuleId, name: &str) -> Absence {
        let names = &user.semantics.names;
        let has_maker = |module: &ModuleId| {
            names
                .facts
                .symbols(module.file)
                .is_some_and(has_unknown_macros)
        };
        match has_maker(&module) || names.modules_behind(module).iter().any(has_maker) {
            false => Absence::Closed,
            true if is_written_elsewhere(user, name) => Absence::Likely,
            true => Absence::Open,
        }
    }

    fn bar(
        &self,
        user: User<'_, '_>,
        module: FileId,
        name: &str,
        targets: &[Target],
    ) -> Option<Bar> {
        let (semantics, names) = (user.semantics, &user.semantics.names);
        let [Target::Declared(home, ref own)] = *targets else {
            let bar = Bar {
                reason: "comes through two globs, so it means neither",
                cure: "import one of the two by name",
                absence: Absence::Open,
            };
            return is_ambiguous(semantics, module, name, targets).then_some(bar);
        };
        let facts = names.facts.get(home.file)?;
        let ([binding], false) = (
            facts.bindings_in(home.scope, own),
            facts.module.context.rust()?.has_globs,
        ) else {
            return None;
        };
        let is_plain =
            !binding.marks.contains(Marks::MAY_BE_SUPPLIED) && home.file == module && own == name;
        let (reason, cure, absence) = if is_plain
            && binding.marks.contains(Marks::PRIVATE)
            && !binding.marks.contains(Marks::ALTERNATIVE)
            && is_outside(user, home.file)
        {
            (
                "is private to its module",
                "make it `pub(crate)`",
                Absence::Closed,
            )
        } else if is_plain
            && is_for_tests(semantics, home.file, binding.at.line)
            && is_product(semantics, user.file, user.line)
        {
            (
                "exists only in tests",
                "take its `#[cfg(test)]` away",
                Absence::Open,
            )
        } else {
            return None;
        };
        Some(Bar {
            reason,
            cure,
            absence,
        })
    }

    fn member(
        &self,
        user: User<'_, '_>,
        lineage: &Lineage<'_>,
        name: &str,
        expression: Option<Expression>,
    ) -> Absence {
        members::absence(user, lineage, name, expression)
    }

    fn may_take_otherwise(&self, user: User<'_, '_>, call: &Use, function: Symbol) -> bool {
        members::may_take_otherwise(user, call, function)
    }

    fn clash(
        &self,
        user: User<'_, '_>,
        _: ScopeKind,
        first: &Binding,
        second: &Binding,
    ) -> Option<Level> {
        use BindingKind::{Import, Parameter, Repeatable, Variable};
        let imports = || {
            user.semantics
                .names
                .facts
                .get(user.file)
                .into_iter()
                .flat_map(|it| it.imports_binding(&first.name))
        };
        let specifier = |own: &Binding| {
            imports()
                .find(|it| it.import.line == own.at.line)
                .map(|it| &it.import.specifier)
        };
        let is_clash = match (first.kind, second.kind) {
            _ if first.name == "_"
                || (first.marks | second.marks)
                    .intersects(Marks::ALTERNATIVE | Marks::MAY_BE_SUPPLIED) =>
            {
                false
            }
            (Variable | Parameter | Repeatable, _) | (_, Variable | Repeatable) => false,
            // Two imports of one name may be of different spaces, as a trait and its derive are.
            (Import, Import) => {
                specifier(first).is_some()
                    && specifier(first) == specifier(second)
                    && (first.at.line != second.at.line
                        || imports().count() > 1
                            && imports().all(|it| Some(&it.import.specifier) == specifier(first)))
            }
            (Import, _) | (_, Import) => false,
            _ => true,
        };
        is_clash.then_some(Level::Error)
    }

    fn unused<'a>(&self, user: User<'_, 'a>) -> Vec<Unused<'a>> {
        let names = &user.semantics.names;
        let file = layout(names, user.file);
        let has_children =
            !file.macro_scopes.is_empty() || file.modules.iter().any(|module| !module.is_inline);
        // A trait is used through its methods, and a module's children may use its imports.
        let is_no_trait = |name: &str| match names.lookup_inside(user.file.into(), name) {
            Lookup::Found(found) => found.targets.iter().all(|it| match it {
                Target::Declared(home, own) => user
                    .semantics
                    .declared(*home, own)
                    .is_some_and(|it| it.kind(user.semantics) != Kind::Interface),
                _ => name.starts_with(char::is_lowercase),
            }),
            _ => false,
        };
        let is_private = |it: &Unused<'_>| {
            user.symbols
                .bindings
                .iter()
                .any(|own| own.name == it.name && own.marks.contains(Marks::PRIVATE))
        };
        let mut unused = user.never_mentioned();
        unused.retain(|it| {
            it.kind != BindingKind::Import
                || (!has_children
                    && !has_unknown_macros(user.symbols)
                    && is_private(it)
                    && is_no_trait(it.name))
        });
        unused
    }

    fn import_line(&self, user: User<'_, '_>, neighbour: FileId, name: &str) -> Option<String> {
        let view = user.semantics.names.view;
        let is_same_crate =
            view.path(neighbour).split("src/").next() == user.path().split("src/").next();
        let is_portable = |it: &Import| match it.segments().next() {
            Some("crate") => is_same_crate,
            first => !matches!(first, Some("self" | "super")),
        };
        let taken = user
            .semantics
            .names
            .facts
            .get(neighbour)?
            .imports_binding(name)
            .find(|it| is_portable(it.import))?;
        let alias = taken
            .selector
            .alias
            .as_ref()
            .map_or(String::new(), |it| format!(" as {it}"));
        Some(format!("use {}{alias};", taken.import.specifier))
    }
}
