//! What Rust's compiler would say of names and members, as far as macros and other crates' traits let that be told.

use super::extract::context::is_built_in;
use super::names::{Items, STANDARD_DERIVES, scopes};
use crate::base::{limits, path};
use crate::languages::checker::{Absence, Bar, Checker, Unused, User, is_among, may_declare};
use crate::model::code::Level;
use crate::model::facts::{Form, Import, RustScopeKind, Selector};
use crate::model::index::scopes::{Binding, BindingKind, ScopeKind};
use crate::model::index::types::{Access, Modifiers};
use crate::model::index::uses::{Marks, Use};
use crate::model::index::{Expression, Kind, Symbols};
use crate::model::language::is_auxiliary;
use crate::model::view::FileId;
use crate::names::definitions::{Definitions, Symbol};
use crate::names::lineage::Lineage;
use crate::names::values::Evaluator;
use crate::names::{Lookup, ModuleId, NameRules, Target};
use crate::resolve::Outcome;

pub struct Checks;

const PRELUDE: &str = "drop size_of size_of_val align_of align_of_val Copy Send Sized Sync Unpin Drop Fn FnMut FnOnce Box \
    ToOwned Clone PartialEq PartialOrd Eq Ord AsRef AsMut Into From Default Iterator Extend IntoIterator \
    DoubleEndedIterator ExactSizeIterator Option Some None Result Ok Err String ToString Vec TryFrom TryInto \
    FromIterator Future IntoFuture AsyncFn AsyncFnMut AsyncFnOnce \
    bool char str f16 f32 f64 f128 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize std core alloc _";

/// Methods of the wrappers that a written type is seen through, and of traits that almost every type has.
const COMMON_METHODS: &str = "map map_err map_or map_or_else and_then or_else or and ok err ok_or ok_or_else take replace \
    insert filter zip flatten iter iter_mut into_iter next get get_mut get_ref set is_some is_none is_ok is_err inspect \
    cloned copied transpose unwrap_or unwrap_or_else unwrap_or_default as_deref as_ptr context with_context into \
    try_into borrow borrow_mut to_owned to_string fmt eq ne cmp partial_cmp hash min max clamp count last chain \
    contains read write flush poll lock then fuse boxed skip peekable by_ref bytes lines split sum fold find any all";

/// Those that a derive, a blanket `impl` or a standard trait with few methods adds.
const TRAIT_ITEMS: &str = "clone clone_from clone_into default from try_from lt le gt ge hash_slice as_mut type_id \
    serialize deserialize drop downcast downcast_ref downcast_mut Output Error Err Item IntoIter Target Owned";
/// A type has these only with the trait.
const ITEMS_OF_TRAITS: [(&str, &str); 5] = [
    ("Error", "source cause description provide"),
    ("Extend", "extend"),
    ("FromIterator", "from_iter"),
    ("FromStr", "from_str"),
    ("Index", "index index_mut"),
];
const SIMPLE_TRAITS: &str = "Debug Display Clone Copy Default PartialEq Eq PartialOrd Ord Hash Drop From TryFrom Into AsRef AsMut Borrow FromStr \
    FromIterator Extend IntoIterator Index IndexMut Send Sync Unpin Error Serialize Deserialize";

/// The declaration of the module that a file is, where the usual layout shows it.
fn parent_module(definitions: &Definitions<'_>, file: FileId) -> Option<(FileId, bool)> {
    let (names, place) = (&definitions.names, definitions.names.view.path(file));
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
            let mut declared = scopes(names, parent).iter();
            let scope = declared
                .find(|it| it.kind == RustScopeKind::Declared && it.name == path::file_name(own))?;
            Some((parent, scope.is_conditional)).filter(|_| parent != file)
        })
}

/// Whether a line is compiled in a build without tests.
fn is_product(definitions: &Definitions<'_>, file: FileId, line: u32) -> bool {
    let chain: Vec<_> = std::iter::successors(Some((file, false)), |(it, _)| {
        parent_module(definitions, *it)
    })
    .take(limits::NAME_CHAIN)
    .collect();
    let root = definitions.names.view.path(chain[chain.len() - 1].0);
    let is_gated = |it: &(FileId, bool)| {
        it.1 || definitions
            .names
            .view
            .text(it.0)
            .ok()
            .flatten()
            .is_none_or(|it| it.contains("#![cfg("))
    };
    !is_for_tests(definitions, file, line)
        && (root.ends_with("src/lib.rs") || root.ends_with("src/main.rs"))
        && !is_auxiliary(root)
        && !chain.iter().any(is_gated)
}

fn is_for_tests(definitions: &Definitions<'_>, file: FileId, line: u32) -> bool {
    let surface = definitions.names.facts.surface(file);
    surface.is_some_and(|it| {
        it.test_lines
            .iter()
            .any(|(first, last)| (*first..=*last).contains(&line))
    })
}

/// Whether the text of some macro, or of a call of one, has a name where it may declare it.
fn may_be_made_by_macro(user: User<'_, '_>, name: &str) -> bool {
    user.mentioning(name).into_iter().any(|(_, symbols)| {
        let mut macros = symbols
            .definitions
            .iter()
            .filter(|it| it.kind == Kind::Macro);
        let lines: Vec<_> = symbols
            .uses()
            .iter()
            .filter(|it| {
                it.marks.contains(Marks::MAY_DECLARE)
                    && symbols.last_name_of(it.expression) == Some(name)
            })
            .map(|it| it.line)
            .collect();
        macros.any(|it| {
            lines
                .iter()
                .any(|line| (it.line..=it.last_line).contains(line))
        })
    })
}

/// Whether a trait from another crate may be in scope for its methods alone.
fn may_see_foreign_trait(user: User<'_, '_>) -> bool {
    let names = &user.definitions.names;
    let unread: Vec<_> = user
        .unread()
        .into_iter()
        .filter(|it| it.kind == BindingKind::Import)
        .map(|it| it.name.as_str())
        .collect();
    let mut files: Vec<_> = (0..scopes(names, user.file).len() as u32)
        .flat_map(|scope| {
            names.modules_behind(ModuleId {
                file: user.file,
                scope,
            })
        })
        .map(|it| it.file)
        .collect();
    files.push(user.file);
    files.into_iter().any(|file| {
        (0..).zip(names.facts.imports(file)).any(|(index, import)| {
            let Some(selector) = import.selectors.first().filter(|_| !matches!(import.segments().next(), Some("std" | "core" | "alloc"))) else {
                return false;
            };
            let may_be_trait = matches!(selector.local(), "_" | Selector::ALL) || selector.name.ends_with("Ext") || (selector.name.starts_with(char::is_uppercase) && unread.contains(&selector.local()));
            let is_foreign = || !matches!(names.imported(file, index, Some(0)), Lookup::Found(it) if it.targets.iter().all(|it| matches!(it, Target::Declared(..) | Target::Module(_))));
            may_be_trait && is_foreign()
        })
    })
}

/// Whether a derive or an attribute may give a type methods.
fn is_derived_for(definitions: &Definitions<'_>, subject: Symbol) -> bool {
    let (symbols, definition) = definitions.definition(subject);
    symbols
        .decorators(definition)
        .any(|attribute| match attribute.split_once("derive(") {
            Some((_, list)) => {
                let mut derives = list
                    .split(')')
                    .next()
                    .unwrap_or(list)
                    .split(',')
                    .map(|it| it.rsplit("::").next().unwrap_or(it).trim());
                derives.any(|it| !it.is_empty() && !STANDARD_DERIVES.contains(&it) && it != "Error")
            }
            None => !is_built_in(attribute) && !attribute.contains("serde"),
        })
}

impl Checker for Checks {
    fn is_built_in(&self, name: &str) -> bool {
        is_among(PRELUDE, name)
    }

    fn free_name(&self, user: User<'_, '_>, name: &str) -> Absence {
        let names = &user.definitions.names;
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
                        .any(|it| it.import.specifier.contains("::"))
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
                    && user.text_of(it).contains(path::file_name(user.path()))
            })
        };
        let is_item = name.starts_with(char::is_uppercase)
            || user.symbols.uses().iter().any(|it| {
                it.line == user.line
                    && it.call.is_some()
                    && user.symbols.last_name_of(it.expression) == Some(name)
            });
        let is_bound_in_macro = user.symbols.bindings.iter().any(|it| {
            it.name == name
                && it
                    .marks
                    .contains(Marks::MAY_BE_SUPPLIED | Marks::ALTERNATIVE)
        });
        if is_included()
            || is_bound_in_macro
            || (is_item
                && (Items.may_be_supplied(names, user.file, user.file.into(), name)
                    || may_be_made_by_macro(user, name)))
        {
            Absence::Supplied
        } else {
            Absence::Closed
        }
    }

    fn bar(
        &self,
        user: User<'_, '_>,
        module: FileId,
        name: &str,
        targets: &[Target<'_>],
    ) -> Option<Bar> {
        let (definitions, names) = (user.definitions, &user.definitions.names);
        let [Target::Declared(home, own)] = *targets else {
            return None;
        };
        let facts = names.facts.get(home.file)?;
        let ([binding], false) = (
            facts.bindings(home.scope, own),
            facts.module.context.rust()?.has_globs,
        ) else {
            return None;
        };
        let is_outside = || {
            let folder = names
                .view
                .path(home.file)
                .strip_suffix("/mod.rs")
                .unwrap_or(path::without_extension(names.view.path(home.file)));
            let has_own_layout = |it: FileId| {
                names
                    .facts
                    .module(it)
                    .and_then(|it| it.context.rust())
                    .is_some_and(|it| {
                        it.has_includes || it.scopes.iter().any(|it| !it.paths.is_empty())
                    })
            };
            !path::is_within(user.path(), folder)
                && parent_module(definitions, home.file).is_some()
                && !names
                    .view
                    .within(folder)
                    .chain([home.file])
                    .any(has_own_layout)
        };
        let is_plain =
            !binding.marks.contains(Marks::MAY_BE_SUPPLIED) && home.file == module && own == name;
        let (reason, cure, absence) = if is_plain
            && binding.marks.contains(Marks::PRIVATE)
            && !binding.marks.contains(Marks::ALTERNATIVE)
            && home.file != user.file
            && is_outside()
        {
            (
                "is private to its module",
                "make it `pub(crate)`",
                Absence::Closed,
            )
        } else if is_plain
            && is_for_tests(definitions, home.file, binding.line)
            && is_product(definitions, user.file, user.line)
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
        let (definitions, own) = (user.definitions, lineage.types[0]);
        let subject = definitions.name(own);
        let in_macros = |word: &str| {
            user.mentioning(word).into_iter().any(|(_, it)| {
                may_declare(it, word)
                    || it.bindings.iter().any(|it| {
                        it.name == word
                            && it.kind == BindingKind::Repeatable
                            && it.marks.contains(Marks::ALTERNATIVE)
                    })
            })
        };
        let derefs = lineage.foreign.iter().any(|it| it.starts_with("Deref"))
            || lineage.types.iter().any(|it| {
                definitions
                    .definition(*it)
                    .0
                    .decorators(definitions.definition(*it).1)
                    .any(|it| it.contains("Deref"))
            });
        let may_implement = |wanted: &str| {
            let (symbols, definition) = definitions.definition(own);
            lineage.foreign.contains(&wanted)
                || symbols.decorators(definition).any(|it| it.contains(wanted))
                || may_be_made_by_macro(user, wanted)
        };
        let is_variant = name.starts_with(char::is_uppercase)
            && name.contains(char::is_lowercase)
            && definitions
                .definition(own)
                .0
                .fields_of(own.id)
                .iter()
                .any(|it| it.modifiers.contains(Modifiers::VARIANT));
        match expression {
            // A literal names the fields of its own type alone.
            None => return Absence::Closed,
            Some(Expression::Member(_, _, Access::Field)) => {
                return if derefs
                    || lineage.foreign.contains(&"")
                    || may_be_made_by_macro(user, "Deref")
                {
                    Absence::Shared
                } else {
                    Absence::Closed
                };
            }
            _ if is_among(COMMON_METHODS, name)
                || is_among(TRAIT_ITEMS, name)
                || ITEMS_OF_TRAITS
                    .iter()
                    .any(|(own, items)| is_among(items, name) && may_implement(own)) =>
            {
                return Absence::Supplied;
            }
            _ => {}
        }
        // A local trait may be implemented for every type, or for a reference or a box; an `impl` may be of an alias.
        let is_declared_elsewhere = |(file, symbols): (FileId, &Symbols)| {
            symbols
                .definitions
                .iter()
                .filter(|it| symbols.text(it.name) == name)
                .any(|it| match it.receiver {
                    Some(receiver) => {
                        let meaning = Evaluator::new(definitions).meaning(file, receiver);
                        let is_other_type = meaning.value.definition().is_some_and(|it| {
                            definitions.kind(it) == Kind::Type
                                && definitions.definition(it).1.value.is_none()
                                && definitions.name(it) != subject
                        });
                        !(meaning.is_sure && is_other_type)
                    }
                    None => it
                        .parent
                        .is_some_and(|it| symbols.definition(it).kind == Kind::Interface),
                })
        };
        if user.mentioning(name).into_iter().any(is_declared_elsewhere) || in_macros(name) {
            Absence::Supplied
        } else if is_variant {
            Absence::Closed
        } else if derefs
            || lineage
                .foreign
                .iter()
                .any(|it| !is_among(SIMPLE_TRAITS, it))
        {
            Absence::Shared
        } else if definitions.kind(own) == Kind::Interface
            || lineage
                .types
                .iter()
                .any(|it| is_derived_for(definitions, *it))
            || is_given_to_macro(user, subject)
            || scopes(&definitions.names, own.file)
                .iter()
                .any(|it| it.has_item_macros)
            || may_see_foreign_trait(user)
        {
            Absence::Open
        } else {
            Absence::Closed
        }
    }

    /// A trait's method can come before the type's own, and a method of one instance of a generic type yields to `Deref`.
    fn may_take_otherwise(&self, user: User<'_, '_>, call: &Use, function: Symbol) -> bool {
        let (definitions, name) = (user.definitions, user.definitions.name(function));
        let written = call
            .call
            .as_ref()
            .map_or("", |it| user.symbols.text(it.callee));
        let Some(object) = written
            .strip_suffix(name)
            .and_then(|it| it.strip_suffix('.'))
        else {
            return false;
        };
        let receiver = definitions.definition(function).1.receiver.and_then(|it| {
            Evaluator::new(definitions)
                .evaluate(function.file, it)
                .definition()
        });
        let may_deref = receiver.is_some_and(|it| {
            definitions.definition(it).1.type_parameters.1 > 0
                && definitions.lineage(it).foreign.contains(&"Deref")
        });
        let has_trait_method = |(_, symbols): &(FileId, &Symbols)| {
            symbols.definitions.iter().any(|it| {
                symbols.text(it.name) == name && it.receiver.is_some() && !it.bases.is_empty()
            })
        };
        may_deref
            || (object != "self"
                && (is_among(COMMON_METHODS, name)
                    || user.mentioning(name).iter().any(has_trait_method)))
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
            user.definitions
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
        let names = &user.definitions.names;
        let has_children = scopes(names, user.file)
            .iter()
            .any(|it| it.kind == RustScopeKind::Declared || it.has_item_macros);
        // A trait is used through its methods, and a module's children may use its imports.
        let is_no_trait = |name: &str| match names.lookup_inside(user.file.into(), name) {
            Lookup::Found(found) => found.targets.iter().all(|it| match it {
                Target::Declared(home, own) => user
                    .definitions
                    .declared(*home, own)
                    .is_some_and(|it| user.definitions.kind(it) != Kind::Interface),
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
                || (!has_children && is_private(it) && is_no_trait(it.name))
        });
        unused
    }

    fn import_line(&self, user: User<'_, '_>, neighbour: FileId, name: &str) -> Option<String> {
        let view = user.definitions.names.view;
        let is_same_crate =
            view.path(neighbour).split("src/").next() == user.path().split("src/").next();
        let is_portable = |it: &Import| match it.segments().next() {
            Some("crate") => is_same_crate,
            first => !matches!(first, Some("self" | "super")),
        };
        let taken = user
            .definitions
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

/// Whether a macro call among items names a type, and so may implement anything for it.
fn is_given_to_macro(user: User<'_, '_>, name: &str) -> bool {
    let is_it = |symbols: &Symbols, it: &Use| {
        it.marks.contains(Marks::MAY_DECLARE)
            && !it.marks.contains(Marks::DEFERRED)
            && symbols.last_name_of(it.expression) == Some(name)
    };
    user.mentioning(name)
        .into_iter()
        .any(|(_, symbols)| symbols.uses().iter().any(|it| is_it(symbols, it)))
}
