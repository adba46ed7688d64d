//! Whether a base, a hook or other code may give a Python object a member that its class does not declare.

use crate::languages::checker::{Absence, User, assigned_objects, is_among, is_own};
use crate::model::index::scopes::{Binding, BindingKind, ScopeKind};
use crate::model::index::uses::{Marks, Use};
use crate::model::index::{Expression, Kind};
use crate::semantic::Lineage;
use crate::semantic::Value;
use crate::semantic::{Semantics, Symbol};

/// The members of the built-in collections, numbers and strings.
const OF_BUILT_IN_TYPES: &str = include_str!("builtin_members.txt");

const OF_ENUMS: &str = "name value _name_ _value_ _member_map_ _member_names_ _value2member_map_ _missing_ _sort_order_";

const OF_NAMED_TUPLES: &str = "_asdict _field_defaults _fields _make _replace count index";

const OF_MODELS: &str = "construct copy dict from_orm json parse_file parse_obj parse_raw schema schema_json update_forward_refs validate";

const OF_EXCEPTIONS: &str = "add_note args with_traceback";

const PLAIN_DECORATORS: &str = "dataclass define frozen mutable s final total_ordering unique runtime_checkable implementer ABCMeta";

const BUILT_IN_TYPE: &str = "a built-in type";

/// The name of each base from outside the view. The index reads `dict` and its kin as literals.
fn foreign_bases<'a>(semantics: &Semantics<'a>, lineage: &Lineage<'a>) -> Vec<&'a str> {
    let is_literal = |(file, base)| {
        semantics
            .symbols(file)
            .is_some_and(|symbols| symbols.expression(base) == Expression::Literal)
    };
    let bases = lineage.foreign.iter().zip(&lineage.foreign_places);
    bases
        .map(|(name, place)| {
            if place.is_some_and(is_literal) {
                BUILT_IN_TYPE
            } else {
                name
            }
        })
        .collect()
}

/// Whether a base from the standard library, or pydantic's, has a member. `None` for any other base.
fn base_has(base: &str, name: &str) -> Option<bool> {
    Some(match base {
        "object" | "ABC" | "Generic" | "Protocol" => {
            matches!(name, "register" | "mro") || name.starts_with("_abc")
        }
        "Enum" | "Flag" => is_among(OF_ENUMS, name),
        "IntEnum" | "IntFlag" | "StrEnum" => !name.starts_with(char::is_uppercase),
        BUILT_IN_TYPE => is_among(OF_BUILT_IN_TYPES, name),
        "NamedTuple" => is_among(OF_NAMED_TUPLES, name),
        "Exception" | "BaseException" | "ValueError" | "RuntimeError" | "TypeError"
        | "KeyError" => is_among(OF_EXCEPTIONS, name),
        "BaseModel" => {
            name.starts_with("model_") || name.starts_with('_') || is_among(OF_MODELS, name)
        }
        _ => return None,
    })
}

fn is_plain(decorator: &str) -> bool {
    let name = decorator.split('(').next().unwrap_or(decorator);
    is_among(
        PLAIN_DECORATORS,
        name.rsplit(['.', '=', ' ']).next().unwrap_or(name),
    ) || name.starts_with("pytest.mark")
}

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
    !symbols.decorators(definition).all(is_plain)
        || inside.any(|it| match symbols.last_name_of(it.expression) {
            Some("setattr" | "vars" | "locals") => {
                matches!(symbols.expression(it.expression), Expression::Name(..))
            }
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
    user.mentioning(name).into_iter().any(|(file, symbols)| {
        let is_near = file == user.file || classes.iter().any(|it| it.file == file);
        // The string stands beside a call of `setattr`, or in a constant that the code beside one reads.
        let may_be_set = |string: &Use| {
            let is_setter = |used: &&Use| {
                matches!(
                    symbols.last_name_of(used.expression),
                    Some("setattr" | "__setattr__")
                )
            };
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
            symbols
                .uses()
                .iter()
                .filter(is_setter)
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
    let is_special = name.ends_with("__")
        || (name.starts_with('_') && name[1..].contains("__") && !name.starts_with("__"));
    let bases = foreign_bases(semantics, lineage);
    // The file puts something else where the object was, as a test does with a mock.
    let is_replaced = expression.and_then(Expression::base).is_some_and(|object| {
    matches!(user.symbols.expression(object), Expression::Member(holder, ..) if !is_own(user.symbols, holder))
        && user.symbols.uses().iter().any(|used| used.expression == object && used.marks.contains(Marks::WRITTEN))
});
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
    let hosts = semantics.hosts(own);
    let has_it = |it: &Symbol| it.declares(semantics, name) || answers_any(it);
    if hosts.types.iter().any(has_it) || is_set_from_outside(user, name, &lineage.types) {
        return Absence::Supplied;
    }
    let is_unread = |host: &Lineage<'_>| {
        host.foreign
            .iter()
            .any(|it| base_has(it, name) != Some(false))
            || host.types.iter().any(|it| makes_members(semantics, *it))
    };
    let class_name = own.name(semantics);
    let is_for_subclasses = ["Mixin", "Base", "Abstract"]
        .iter()
        .any(|it| class_name.contains(it))
        || own.kind(semantics) == Kind::Interface;
    let is_on_self =
        matches!(expression, Some(Expression::Member(object, ..)) if is_own(user.symbols, object));
    // An empty class is a bag for whatever is put on its objects.
    let is_bag = lineage
        .types
        .iter()
        .all(|it| it.members(semantics).is_empty());
    if is_unread(&hosts) {
        Absence::Shared
    } else if is_for_subclasses
        || lineage.declares(semantics, "__new__")
        || is_bag
        || lineage.foreign.contains(&"BaseModel")
        || (is_on_self && !lineage.declares(semantics, "__init__") && !class_name.contains("Test"))
    {
        Absence::Open
    } else {
        Absence::Closed
    }
}
