//! Whether a base, a hook or other code may give a Python object a member that its class does not declare.

use std::cell::LazyCell;

use super::names::Attributes;
use super::patches::patches;
use super::plain::is_foreign;
use super::plain::{self, base_has, foreign_bases};
use crate::base::words::WordSearch;
use crate::languages::checker::{Absence, User, assigned_objects, is_among, is_own};
use crate::languages::testing::fixture_rules;
use crate::model::index::ExpressionId;
use crate::model::index::scopes::{Binding, BindingKind, ScopeKind};
use crate::model::index::types::Modifiers;
use crate::model::index::uses::{Marks, Use};
use crate::model::index::{Expression, Kind};
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::semantic::Lineage;
use crate::semantic::NameRules;
use crate::semantic::Value;
use crate::semantic::{Semantics, Symbol};

/// Whether a class's code, or a descriptor in it, may set members whose names it does not write out.
fn makes_members(semantics: &Semantics<'_>, class: Symbol) -> bool {
    semantics.remembered(class, "makes members", || {
        has_code_that_makes_members(semantics, class)
    })
}

fn has_code_that_makes_members(semantics: &Semantics<'_>, class: Symbol) -> bool {
    let (symbols, definition) = semantics.definition(class);
    let mut inside = symbols
        .uses()
        .iter()
        .filter(|it| (definition.line..=definition.last_line).contains(&it.line));
    let is_named_on_assignment = |value| match semantics.value_of(class.file, value) {
        Value::Instance(own) => semantics.lineage(own).declares(semantics, "__set_name__"),
        _ => false,
    };
    !plain::is_plain_class(semantics, class)
        || inside.any(|it| match symbols.last_name_of(it.expression) {
_ if is_foreign(semantics, class.file, it.expression, "setattr vars locals") => true,
            Some("__dict__") => !symbols.uses().iter().any(|other| {
    other.line == it.line && matches!(symbols.expression(other.expression), Expression::Member(base, method, _) if base == it.expression && is_among("clear copy get items keys pop values", symbols.text(method)))
}),
name => name == Some("__setattr__"),
        })
        || symbols
            .fields_of(class.id)
            .iter()
            .any(|it| it.declared_in == class.id && is_named_on_assignment(it.value))
}

/// Whether any code sets a member of this name on an object other than its own, or hands its name to something that may.
fn is_set_from_outside(user: User<'_, '_>, name: &str, classes: &[Symbol]) -> bool {
    let facts = user.semantics.names.facts;
    let setter_words = WordSearch::new(["setattr"]);
    user.mentioning(name).into_iter().any(|(file, symbols)| {
        let is_setter = |used: &&Use| match symbols.expression(used.expression) {
            Expression::Member(_, method, _) => {
                is_among("setattr __setattr__", symbols.text(method))
            }
            Expression::Name(..) => is_foreign(user.semantics, file, used.expression, "setattr"),
            _ => false,
        };
        let setters = LazyCell::new(|| match facts.has_part(file, &setter_words) {
            true => Vec::from_iter(symbols.uses().iter().filter(is_setter)),
            false => Vec::new(),
        });
        let is_near = file == user.file || classes.iter().any(|it| it.file == file);
        // The string stands beside a call of `setattr`, or in a constant that the code beside one reads.
        let may_be_set = |string: &Use| {
            let table = string
                .owner
                .map(|owner| symbols.text(symbols.definition(owner).name));
            let reads_table = |setter: &Use| {
                symbols.uses().iter().any(|used| {
                    used.owner == setter.owner
                        && table.is_some()
                        && symbols.last_name_of(used.expression) == table
                })
            };
            setters
                .iter()
                .any(|setter| setter.owner == string.owner || reads_table(setter))
        };
        let is_in_class_body = |it: &Binding| {
            it.name == name
                && it.kind != BindingKind::Function
                && symbols.scopes[it.scope.index()].kind == ScopeKind::Class
        };
        let is_within = |it: &Binding| {
            classes.iter().any(|class| {
                class.file == file
                    && (symbols.definition(class.id).line..=symbols.definition(class.id).last_line)
                        .contains(&it.at.line)
            })
        };
        assigned_objects(symbols, name).any(|it| {
            !is_own(symbols, it)
                || !symbols
                    .fields
                    .iter()
                    .any(|it| symbols.text(it.name) == name)
        }) || symbols
            .strings()
            .any(|(string, text)| text == name && (is_near || may_be_set(string)))
            || (is_near
                && symbols
                    .bindings
                    .iter()
                    .any(|it| is_in_class_body(it) && is_within(it)))
    })
}

pub fn absence(
    user: User<'_, '_>,
    lineage: &Lineage<'_>,
    name: &str,
    expression: Option<Expression>,
) -> Absence {
    let (semantics, own) = (user.semantics, lineage.types[0]);
    let answers_any = |it: &Symbol| {
        ["__getattr__", "__getattribute__"]
            .iter()
            .any(|hook| it.declares(semantics, hook))
    };
    let is_mangled = |class: &Symbol| {
        plain::unmangled(name, class.name(semantics))
            .is_some_and(|private| class.declares(semantics, private))
    };
    let is_special = Attributes.hook(name).is_some() || lineage.types.iter().any(is_mangled);
    let bases = foreign_bases(semantics, lineage);
    // The file puts something else where the object was, as a test does with a mock.
    let is_replaced = |object: ExpressionId| {
        let is_assigned = matches!(user.symbols.expression(object), Expression::Member(holder, ..) if !is_own(user.symbols, holder))
            && user
                .symbols
                .uses()
                .iter()
                .any(|used| used.expression == object && used.marks.contains(Marks::WRITTEN));
        is_assigned
            || user
                .symbols
                .last_name_of(object)
                .is_some_and(|own| !patches(semantics, user.file, user.symbols, own).is_empty())
    };
    let object = expression.and_then(Expression::base);
    let is_replaced = std::iter::successors(object, |part| user.symbols.expression(*part).base())
        .any(is_replaced);
    if is_special
        || is_replaced
        || matches!(name, "mro" | "register")
        || lineage.types.iter().any(answers_any)
        || bases.iter().any(|it| base_has(it, name) == Some(true))
    {
        return Absence::Supplied;
    } else if bases.iter().any(|it| base_has(it, name).is_none())
        || lineage.types.iter().any(|it| makes_members(semantics, *it))
    {
        return Absence::Shared;
    }
    // The object may be of any subclass, and a mixin counts on its host.
    let below_super = object.and_then(|object| {
        if let Expression::Super(id) = user.symbols.expression(object) {
            Some(Symbol {
                file: user.file,
                id,
            })
        } else {
            None
        }
    });
    let hosts =
        below_super.map_or_else(|| semantics.hosts(own), |class| siblings(semantics, class));
    let has_it = |it: &Symbol| it.declares(semantics, name) || answers_any(it);
    if hosts.types.iter().any(has_it) || is_set_from_outside(user, name, &lineage.types) {
        return Absence::Supplied;
    }
    let is_unread = |host: &Lineage<'_>| {
        foreign_bases(semantics, host)
            .iter()
            .any(|base| base_has(base, name) != Some(false))
            || host.types.iter().any(|it| makes_members(semantics, *it))
    };
    let is_on_self =
        matches!(expression, Some(Expression::Member(object, ..)) if is_own(user.symbols, object));
    let is_model = bases.iter().any(|base| base == plain::MODEL);
    // An empty class is a bag for whatever is put on its objects.
    let is_bag = lineage
        .types
        .iter()
        .all(|it| it.members(semantics).is_empty());
    // A class that is named is that very class, whatever its heirs and its objects are.
    let is_on_named_class = object.is_some_and(|object| {
        matches!(user.symbols.expression(object), Expression::Name(..))
            && semantics.resolve(user.file, object).names == Some(own)
    });
    if is_unread(&hosts) {
        Absence::Shared
    } else if is_on_named_class && !is_model {
        Absence::Closed
    } else if is_abstract(semantics, lineage, &bases)
        || lineage.declares(semantics, "__new__")
        || is_bag
        || is_model
        || (is_on_self && may_count_on_host(semantics, lineage))
        || below_super.is_some_and(|class| may_count_on_host(semantics, &semantics.lineage(class)))
    {
        Absence::Open
    } else {
        Absence::Closed
    }
}

/// The classes that `super` may lead to before a class's own bases: those that its heirs mix in.
fn siblings<'a>(semantics: &Semantics<'a>, class: Symbol) -> Lineage<'a> {
    let (mut hosts, heirs) = (semantics.hosts(class), semantics.descendants(class));
    hosts
        .types
        .retain(|host| *host != class && !heirs.contains(host));
    hosts
}

/// Whether every object of a class must be of some heir, which another project may write.
fn is_abstract(semantics: &Semantics<'_>, lineage: &Lineage<'_>, bases: &[String]) -> bool {
    let (own, symbols) = (lineage.types[0], lineage.types[0].symbols(semantics));
    let is_left_open = |used: &Use| {
        used.owner
            .is_some_and(|method| symbols.definition(method).parent == Some(own.id))
            && is_foreign(semantics, own.file, used.expression, "NotImplementedError")
    };
    own.kind(semantics) == Kind::Interface
        || (lineage.types.len() == 1 && bases.iter().any(|base| base == "abc.ABC"))
        || own
            .members(semantics)
            .iter()
            .any(|member| member.modifiers.contains(Modifiers::ABSTRACT))
        || symbols.uses().iter().any(is_left_open)
}

/// Whether nothing shows that a class stands by itself: it has no constructor and no tests, and no code makes one.
fn may_count_on_host(semantics: &Semantics<'_>, lineage: &Lineage<'_>) -> bool {
    let own = lineage.types[0];
    let is_test = |name| {
        fixture_rules(semantics.names.view, own.file).is_some_and(|rules| (rules.is_test)(name))
    };
    let is_made = || {
        let name = own.name(semantics);
        let makes_it = |file: FileId| {
            semantics.symbols(file).is_some_and(|symbols| {
                // Only a bare name can be an alias, and resolving every method call for each class of a long line costs its cube.
                let may_be_it = |used: &&Use| {
                    matches!(
                        symbols.expression(used.expression),
                        Expression::Name(..) | Expression::Local(_)
                    ) || symbols.last_name_of(used.expression) == Some(name)
                };
                let mut calls = symbols
                    .uses()
                    .iter()
                    .filter(|used| used.call.is_some())
                    .filter(may_be_it);
                calls
                    .any(|call| semantics.value_of(file, call.expression) == Value::Definition(own))
            })
        };
        semantics
            .names
            .facts
            .mentioning(Language::Python, name)
            .into_iter()
            .any(makes_it)
    };
    !lineage.declares(semantics, "__init__")
        && !own
            .members(semantics)
            .iter()
            .any(|member| is_test(member.name))
        && !semantics.remembered(own, "is made", is_made)
}
