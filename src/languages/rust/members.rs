//! Whether a trait, a derive, a macro or `Deref` may give a Rust type a member that its text does not list.

use super::extract::attributes::derives;
use super::macros;
use super::names::layout;
use super::plain::adds_nothing;
use crate::base::text::unraw;
use crate::languages::checker::{Absence, User, is_among, unread_names};
use crate::model::facts::Selector;
use crate::model::index::scopes::ScopeId;
use crate::model::index::scopes::{Binding, BindingKind};
use crate::model::index::types::{Access, Modifiers};
use crate::model::index::uses::{Marks, Use};
use crate::model::index::{Definition, Expression, Kind, Symbols};
use crate::model::view::FileId;
use crate::semantic::{Lineage, Member};
use crate::semantic::{Lookup, ModuleId, Target};
use crate::semantic::{Semantics, Symbol};

/// Methods of the wrappers that a written type is seen through, and of traits that almost every type has.
pub const COMMON_METHODS: &str = "map map_err map_or map_or_else and_then or_else or and ok err ok_or ok_or_else take replace \
    insert filter zip flatten iter iter_mut into_iter next get get_mut get_ref set is_some is_none is_ok is_err inspect \
    cloned copied transpose unwrap_or unwrap_or_else unwrap_or_default as_deref as_ptr context with_context into \
    try_into borrow borrow_mut to_owned to_string fmt eq ne cmp partial_cmp hash min max clamp count last chain \
    contains read write flush poll lock then fuse boxed skip peekable by_ref bytes lines split sum fold find any all";

/// Those that a derive, a blanket `impl` or a standard trait with few methods adds.
pub const TRAIT_ITEMS: &str = "clone clone_from clone_into default from try_from lt le gt ge hash_slice as_mut as_ref type_id \
    serialize deserialize deref deref_mut drop downcast downcast_ref downcast_mut Output Error Err Item IntoIter Target Owned";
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

pub fn absence(
    user: User<'_, '_>,
    lineage: &Lineage<'_>,
    name: &str,
    expression: Option<Expression>,
) -> Absence {
    let (semantics, own) = (user.semantics, lineage.types[0]);
    let subject = own.name(semantics);
    let in_macros = |word: &str| {
        user.mentioning(word).into_iter().any(|(_, it)| {
            unread_names(it).any(|it| it == word)
                || it.bindings.iter().any(|it| {
                    it.name == word
                        && it.kind == BindingKind::Repeatable
                        && it.marks.contains(Marks::ALTERNATIVE)
                })
        })
    };
    let has_trait = |wanted: &str| {
        lineage.foreign.contains(&wanted)
            || lineage
                .types
                .iter()
                .flat_map(|own| own.decorators(semantics))
                .flat_map(derives)
                .any(|derived| derived == wanted)
    };
    let derefs = has_trait("Deref");
    let may_implement = |wanted: &str| has_trait(wanted) || may_be_made_by_macro(user, wanted);
    let is_variant = name.starts_with(char::is_uppercase)
        && name.contains(char::is_lowercase)
        && own
            .symbols(semantics)
            .fields_of(own.id)
            .iter()
            .any(|it| it.modifiers.contains(Modifiers::VARIANT));
    let is_same = |it: &Member<'_>| it.name != name && unraw(it.name) == unraw(name);
    match expression {
        _ if own.members(semantics).iter().any(is_same) => return Absence::Supplied,
        // The items of a function are not indexed whole.
        _ if own.definition(semantics).is_local => return Absence::Supplied,
        // An alias of something that could not be followed.
        _ if own.definition(semantics).value.is_some() && own.kind(semantics) == Kind::Type => {
            return Absence::Supplied;
        }
        // What a trait's method gives as `Self` is some type that has the trait.
        None | Some(Expression::Member(_, _, Access::Field))
            if own.kind(semantics) == Kind::Interface =>
        {
            return Absence::Supplied;
        }
        // A literal names the fields of its own type alone.
        None => return Absence::Closed,
        Some(Expression::Member(_, _, Access::Field)) => {
            return if derefs || lineage.foreign.contains(&"") || may_be_made_by_macro(user, "Deref")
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
                    let meaning = semantics.resolve(file, receiver);
                    let is_other_type = meaning.value.definition().is_some_and(|it| {
                        it.kind(semantics) == Kind::Type
                            && it.definition(semantics).value.is_none()
                            && it.name(semantics) != subject
                    });
                    !(meaning.is_sure && is_other_type)
                }
                None => it
                    .parent
                    .is_some_and(|it| symbols.definition(it).kind == Kind::Interface),
            })
    };
    // A method that the types beside this one have as their own is no other crate's.
    let beside = own.symbols(semantics);
    let is_of_siblings = beside.definitions.iter().any(|method| {
        method.receiver.is_some() && method.bases.is_empty() && beside.text(method.name) == name
    });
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
    } else if own.kind(semantics) == Kind::Interface
        || lineage
            .types
            .iter()
            .any(|own| has_unknown_attribute(semantics, *own))
        || may_get_from_macro(user, own, name)
        || own
            .members(semantics)
            .iter()
            .filter_map(|member| member.definition)
            .any(|method| has_unknown_attribute(semantics, method))
        || (!is_of_siblings && may_see_foreign_trait(user))
    {
        Absence::Open
    } else {
        Absence::Closed
    }
}

/// Only a trait can give a future a method.
pub fn of_future(user: User<'_, '_>, name: &str) -> Absence {
    let is_declared = |(_, symbols): &(FileId, &Symbols)| {
        symbols.definitions.iter().any(|own| {
            symbols.text(own.name) == name
                && own
                    .parent
                    .is_some_and(|holder| symbols.definition(holder).kind == Kind::Interface)
        })
    };
    let is_of_any_future = is_among(
        "poll into_future into try_into borrow borrow_mut type_id",
        name,
    );
    match is_of_any_future
        || may_see_foreign_trait(user)
        || user.mentioning(name).iter().any(is_declared)
    {
        true => Absence::Supplied,
        false => Absence::Closed,
    }
}

/// A macro may give a function other parameters, a trait's method can come before the type's own, and a method of one instance of a generic type yields to `Deref`.
pub fn may_take_otherwise(user: User<'_, '_>, call: &Use, function: Symbol) -> bool {
    let (semantics, name) = (user.semantics, function.name(user.semantics));
    let is_in_macro = |it: &Binding| {
        it.name == name
            && (it.kind == BindingKind::Repeatable || it.marks.contains(Marks::MAY_BE_SUPPLIED))
            && it.marks.contains(Marks::ALTERNATIVE)
    };
    if function.symbols(semantics).bindings.iter().any(is_in_macro) {
        return true;
    }
    // A function that a macro writes hides one that only a glob brings.
    let is_given_to_macro = |(file, symbols): &(FileId, &Symbols)| {
        let is_it = |used: &Use| {
            used.marks.contains(Marks::MAY_DECLARE)
                && used.owner.is_none()
                && used.call.is_none()
                && symbols.last_name_of(used.expression) == Some(name)
        };
        layout(&semantics.names, *file).has_globs && symbols.uses().iter().any(is_it)
    };
    if function.kind(semantics) == Kind::Function
        && user.mentioning(name).iter().any(is_given_to_macro)
    {
        return true;
    }
    if !user.symbols.expression(call.expression).is_method() {
        return false;
    }
    let is_on_self = call
        .call
        .as_ref()
        .is_some_and(|call| user.symbols.text(call.callee) == format!("self.{name}"));
    let receiver = function
        .definition(semantics)
        .receiver
        .and_then(|it| semantics.value_of(function.file, it).definition());
    let is_of_one_instance = receiver.is_some_and(|it| {
        it.definition(semantics).type_parameters.1 > 0
            && (semantics.lineage(it).foreign.contains(&"Deref") || has_namesake(user, function))
    });
    let has_trait_method = |(_, symbols): &(FileId, &Symbols)| {
        symbols.definitions.iter().any(|it| {
            let is_default = it
                .parent
                .is_some_and(|holder| symbols.definition(holder).kind == Kind::Interface)
                && receiver.is_some_and(|own| own.definition(semantics).type_parameters.1 > 0);
            symbols.text(it.name) == name
                && ((it.receiver.is_some() && !it.bases.is_empty()) || is_default)
        })
    };
    is_of_one_instance
        || (!is_on_self
            && (is_among(COMMON_METHODS, name)
                || user.mentioning(name).iter().any(has_trait_method)))
}

/// Whether another `impl` of a method's type, or of an alias, has a method of the same name.
fn has_namesake(user: User<'_, '_>, function: Symbol) -> bool {
    let semantics = user.semantics;
    let (home, own) = semantics.definition(function);
    let subject = |file, it: &Definition| semantics.value_of(file, it.receiver?).definition();
    let wanted = subject(function.file, own);
    user.mentioning(home.text(own.name))
        .into_iter()
        .any(|(file, symbols)| {
            let namesakes = symbols.definitions.iter().filter(|it| {
                symbols.text(it.name) == home.text(own.name) && !std::ptr::eq(*it, own)
            });
            namesakes
                .filter_map(|it| subject(file, it))
                .any(|it| Some(it) == wanted || it.definition(semantics).value.is_some())
        })
}

/// Whether the text of some macro, or of a call of one, has a name where it may declare it.
pub fn may_be_made_by_macro(user: User<'_, '_>, name: &str) -> bool {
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
    let names = &user.semantics.names;
    let mut files: Vec<_> = ScopeId::all()
        .take(layout(names, user.file).scopes.len())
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
let unread = user.semantics.symbols(file).map(|symbols| User { file, symbols, ..user }.unread()).unwrap_or_default();
// What a function imports is for that function alone.
let is_in_reach = |line: u32| {
let mut around = user.semantics.symbols(file).into_iter().flat_map(|symbols| &symbols.definitions).filter(|own| own.kind.is_function() && (own.line..=own.last_line).contains(&line));
around.all(|function| file == user.file && (function.line..=function.last_line).contains(&user.line))
};
(0..).zip(names.facts.imports(file)).any(|(index, import)| {
            let Some(selector) = import.selectors.first().filter(|_| !matches!(import.segments().next(), Some("std" | "core" | "alloc"))) else {
                return false;
            };
            let may_be_trait = matches!(selector.local(), "_" | Selector::ALL) || (selector.name.starts_with(char::is_uppercase) && unread.iter().any(|binding| binding.name == selector.local() && is_in_reach(binding.at.line)));
            let is_foreign = || !matches!(names.imported(file, index, Some(0)), Lookup::Found(it) if it.targets.iter().all(|it| matches!(it, Target::Declared(..) | Target::Module(_))));
            may_be_trait && is_foreign()
        })
    })
}

fn has_unknown_attribute(semantics: &Semantics<'_>, item: Symbol) -> bool {
    !item.decorators(semantics).all(adds_nothing)
}

/// Whether a macro that is called beside a type, or in a file where such a call names the type, may give it a member.
fn may_get_from_macro(user: User<'_, '_>, subject: Symbol, member: &str) -> bool {
    let (semantics, name) = (user.semantics, subject.name(user.semantics));
    let names_it = |file, symbols: &Symbols, used: &Use| {
        used.marks.contains(Marks::MAY_DECLARE)
            && !used.marks.contains(Marks::DEFERRED)
            && symbols.last_name_of(used.expression) == Some(name)
            && semantics
                .resolve(file, used.expression)
                .names
                .is_none_or(|named| named == subject)
    };
    let mut near = user.mentioning(name).into_iter().filter(|(file, symbols)| {
        *file == subject.file
            || symbols
                .uses()
                .iter()
                .any(|used| names_it(*file, symbols, used))
    });
    near.any(|(file, symbols)| {
        let mut calls = macros::calls_among_items(symbols).peekable();
        // A macro that wraps whole items leaves no call in the index.
        (calls.peek().is_none() && !layout(&semantics.names, file).macro_scopes.is_empty())
            || calls.any(|call| {
                macros::may_give_member(user, file, call, member, |own| {
                    is_among(SIMPLE_TRAITS, own)
                })
            })
    })
}
