//! Finds the one function that a call certainly runs, and what that takes.

use crate::languages::support;
use crate::model::index::types::Modifiers;
use crate::model::index::uses::Use;
use crate::model::index::uses::{Passing, Receiver};
use crate::model::index::{Expression, Kind};
use crate::model::index::{ExpressionId, Holder, Symbols};
use crate::rules::examination::Examined;
use crate::semantic::Member;
use crate::semantic::Slot;
use crate::semantic::Value;
use crate::semantic::{Semantics, Symbol};

pub struct Callee<'a> {
    /// For a generated constructor, its class.
    pub function: Symbol,
    pub slots: Vec<Slot<'a>>,
    /// The call passes the receiver among its arguments.
    pub receivers: bool,
    /// It is called on an object, which may be of a subtype.
    pub is_on_instance: bool,
}

pub fn of<'a>(file: &Examined<'_, 'a>, used: &Use) -> Option<Callee<'a>> {
    let (semantics, symbols, meaning) = (
        file.semantics,
        file.symbols,
        file.references.get(used.expression),
    );
    let written = symbols.text(used.call.as_ref()?.callee);
    // `(self.hook)(x)` calls a field, not the method of the same name.
    if written.starts_with('(') || !meaning.is_sure {
        return None;
    }
    // `cls()` makes whichever subclass it is called on.
    let may_be_subclass = is_own_class(symbols, used.expression) || written.ends_with("__class__");
    match meaning.value {
        Value::Definition(class) if class.kind(semantics) == Kind::Class && !may_be_subclass => {
            generated_constructor(semantics, class)
                .or_else(|| constructor(semantics, class, meaning.value))
        }
        Value::Super(class) => constructor(semantics, class, meaning.value),
        Value::Definition(tuple) if tuple.modifiers(semantics).contains(Modifiers::TUPLE) => {
            from_fields(semantics, tuple, &[tuple], Passing::ByPosition)
        }
        // A field or a variable of a function's type.
        Value::Instance(shape)
            if shape.kind(semantics) == Kind::Shape || shape.kind(semantics) == Kind::Type =>
        {
            declared(semantics, shape, true)
        }
        Value::Definition(function)
            if meaning.names == Some(function) && function.kind(semantics).is_function() =>
        {
            let (is_on_own_class, is_on_bases) = match symbols.expression(used.expression) {
                Expression::Member(base, ..) => (
                    is_own_class(symbols, base),
                    matches!(symbols.expression(base), Expression::Super(_)),
                ),
                _ => (false, false),
            };
            // Where a path has a separator of its own, a dot follows a value, even one that is spelled like its type.
            let is_after_dot = written
                .trim_end_matches(function.name(semantics))
                .ends_with('.');
            let is_bound = meaning.is_on_instance
                || (support(file.state.language(file.file)?).spelling.separator == "::"
                    && is_after_dot);
            let callee = declared(semantics, function, is_bound)?;
            // In a metaclass, `cls` is the instance.
            let has_receiver =
                function.definition(semantics).signature.as_ref()?.receiver != Receiver::None;
            let is_on_instance = (meaning.is_on_instance && !is_on_bases) || is_on_own_class;
            (!is_on_own_class || !has_receiver).then_some(Callee {
                is_on_instance,
                ..callee
            })
        }
        _ => None,
    }
}

fn is_own_class(symbols: &Symbols, expression: ExpressionId) -> bool {
    match symbols.expression(expression) {
        Expression::Local(own) => symbols.definition(own).kind == Kind::Class,
        _ => false,
    }
}

fn declared<'a>(semantics: &Semantics<'a>, function: Symbol, is_bound: bool) -> Option<Callee<'a>> {
    let shape = function.shape(semantics);
    let receiver = shape
        .receiver
        .filter(|_| has_certain_signature(semantics, function))?;
    Some(Callee {
        function,
        slots: shape.parameters,
        receivers: receiver == Receiver::Instance && !is_bound,
        is_on_instance: false,
    })
}

fn has_certain_signature(semantics: &Semantics<'_>, function: Symbol) -> bool {
    let (symbols, definition) = semantics.definition(function);
    // The type of a variable, not the object that it holds, says what its methods take.
    let is_typed_object = |id| {
        let holder = symbols.definition(id);
        let value = holder.value.map(|it| symbols.expression(it));
        holder.kind == Kind::Constant && value.is_some_and(|it| it != Expression::Computed)
    };
    let names = &semantics.names;
    let checks = names.rules(function.file).checks(names, function.file);
    checks.calls && !definition.is_repeated && !definition.parent.is_some_and(is_typed_object)
}

fn constructor<'a>(semantics: &Semantics<'a>, class: Symbol, callee: Value) -> Option<Callee<'a>> {
    let function = semantics
        .constructor(callee)
        .filter(|it| it.is_sure)?
        .value
        .definition()?;
    let is_decided_otherwise = semantics
        .lineage(class)
        .types
        .into_iter()
        .any(|it| has_other_constructor(semantics, it));
    declared(semantics, function, true).filter(|_| !is_decided_otherwise)
}

/// That of a dataclass, an attrs class, a `NamedTuple` or a `TypedDict`.
fn generated_constructor<'a>(semantics: &Semantics<'a>, class: Symbol) -> Option<Callee<'a>> {
    let lineage = semantics.lineage(class);
    let decorators = |it: &Symbol| Vec::from_iter(it.decorators(semantics));
    let is_generating = |it: &Symbol| match decorators(it)[..] {
        [only] => {
            let (name, options) = only.split_once('(').unwrap_or((only, ""));
            let is_known = matches!(
                name,
                "dataclass"
                    | "dataclasses.dataclass"
                    | "define"
                    | "attrs.define"
                    | "attr.define"
                    | "frozen"
                    | "attrs.frozen"
                    | "attr.frozen"
            );
            let is_standard = !semantics
                .names
                .facts
                .imports(it.file)
                .iter()
                .any(|it| it.specifier.starts_with("pydantic"));
            is_known
                && is_standard
                && !options.contains("init")
                && !options.contains("kw_only")
                && !options.contains("auto_attribs")
        }
        _ => false,
    };
    let has_own =
        |it: &Symbol| it.declares(semantics, "__init__") || it.declares(semantics, "__new__");
    let is_one_line = lineage
        .types
        .iter()
        .all(|it| it.definition(semantics).bases.len() <= 1);
    if !lineage.is_whole || !is_one_line || lineage.types.iter().any(has_own) {
        return None;
    }
    let is_undecorated = || lineage.types.iter().all(|it| decorators(it).is_empty());
    match lineage.foreign[..] {
        ["NamedTuple"] if is_undecorated() => from_fields(
            semantics,
            class,
            &lineage.types[lineage.types.len() - 1..],
            Passing::Either,
        ),
        ["TypedDict"] if is_undecorated() => {
            from_fields(semantics, class, &lineage.types, Passing::ByKeyword)
        }
        [] | ["Generic" | "ABC" | "object"] if lineage.types.iter().all(is_generating) => {
            from_fields(semantics, class, &lineage.types, Passing::Either)
        }
        _ => None,
    }
}

/// The fields of the last of `types` come first, and one that is declared again keeps its place.
fn from_fields<'a>(
    semantics: &Semantics<'a>,
    class: Symbol,
    types: &[Symbol],
    passing: Passing,
) -> Option<Callee<'a>> {
    let mut slots: Vec<Slot<'a>> = Vec::new();
    for holder in types.iter().rev() {
        let definition = holder.definition(semantics);
        if definition.is_repeated || definition.modifiers.contains(Modifiers::OPEN) {
            return None;
        }
        let is_parameter = |it: &Member<'_>| {
            it.definition.is_none()
                && (it.modifiers.contains(Modifiers::PARAMETER) || passing == Passing::ByPosition)
        };
        for field in holder.members(semantics).into_iter().filter(is_parameter) {
            // attrs drops a leading underscore, and a plain dataclass does not.
            if passing != Passing::ByPosition
                && (field.modifiers.contains(Modifiers::OPEN) || field.name.starts_with('_'))
            {
                return None;
            }
            let has_default = passing != Passing::ByPosition
                && (field.modifiers | definition.modifiers).contains(Modifiers::OPTIONAL);
            let passing = if field.modifiers.contains(Modifiers::KEYWORD_ONLY) {
                Passing::ByKeyword
            } else {
                passing
            };
            match slots.iter_mut().find(|it| it.name == field.name) {
                Some(earlier) => earlier.is_optional |= has_default,
                None => slots.push(Slot {
                    name: field.name,
                    passing,
                    is_optional: has_default,
                }),
            }
        }
    }
    (!slots.is_empty()).then_some(Callee {
        function: class,
        slots,
        receivers: false,
        is_on_instance: false,
    })
}

/// Whether a decorator, a metaclass, `__new__` or being an enum decides what a Python class takes.
fn has_other_constructor(semantics: &Semantics<'_>, class: Symbol) -> bool {
    let (symbols, definition) = semantics.definition(class);
    let is_harmless = |decorator: &str| {
        ["final", "total_ordering", "ABCMeta"]
            .iter()
            .any(|it| decorator.ends_with(it))
    };
    let is_special = |base: &str| {
        ["Enum", "Flag", "Choices", "NamedTuple"]
            .iter()
            .any(|it| base.ends_with(it))
    };
    !symbols.decorators(definition).all(is_harmless)
        || definition
            .bases
            .iter()
            .any(|base| symbols.last_name_of(*base).is_some_and(is_special))
        || symbols
            .declared_in(Holder::Definition(class.id), "__new__")
            .is_some()
}

/// Whether a subtype anywhere in the view has its own version of a method, or takes one from another base.
pub fn is_overridden(semantics: &Semantics<'_>, method: Symbol) -> bool {
    let holder = method
        .definition(semantics)
        .parent
        .map(|id| Symbol { id, ..method });
    let mut subtypes = holder.into_iter().flat_map(|it| semantics.descendants(it));
    subtypes.any(|it| it.declares(semantics, method.name(semantics)))
}
