//! Finds the one function that a call certainly runs, and what that takes.

use crate::languages::checker::{Construction, slots_of_fields};
use crate::model::index::types::Access;
use crate::model::index::types::Modifiers;
use crate::model::index::uses::Use;
use crate::model::index::uses::{Passing, Receiver};
use crate::model::index::{Expression, Kind};
use crate::model::index::{ExpressionId, Symbols};
use crate::rules::examination::Examined;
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
    // `(self.hook)(x)` calls a field, not the method of the same name.
    let is_field = matches!(
        symbols.expression(used.expression),
        Expression::Member(.., Access::Field)
    );
    if used.call.is_none() || is_field || !meaning.is_sure {
        return None;
    }
    // `cls()` makes whichever subclass it is called on.
    let may_be_subclass =
        is_own_class(symbols, used.expression) || file.names_own_class(used.expression);
    match meaning.value {
        // A constant that holds a function, or is of a function's type.
        Value::Definition(constant)
            if constant.kind(semantics) == Kind::Constant
                && constant.definition(semantics).is_lexical =>
        {
            let held = semantics.resolve(constant.file, constant.definition(semantics).value?);
            let function = held.certain_symbol().filter(|function| {
                matches!(function.kind(semantics), Kind::Shape | Kind::Function)
            })?;
            declared(semantics, function, true)
        }
        Value::Definition(class) if class.kind(semantics) == Kind::Class && !may_be_subclass => {
            constructor(file, class, meaning.value)
        }
        Value::Super(class) => constructor(file, class, meaning.value),
        Value::Definition(tuple) if tuple.modifiers(semantics).contains(Modifiers::TUPLE) => {
            slots_of_fields(semantics, &[tuple], Passing::ByPosition)
                .map(|slots| generated(tuple, slots))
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
            // A method is called on a value, even on one that is spelled like its type.
            let is_bound =
                meaning.is_on_instance || symbols.expression(used.expression).is_method();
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

fn generated(class: Symbol, slots: Vec<Slot<'_>>) -> Callee<'_> {
    Callee {
        function: class,
        slots,
        receivers: false,
        is_on_instance: false,
    }
}

fn constructor<'a>(file: &Examined<'_, 'a>, class: Symbol, callee: Value) -> Option<Callee<'a>> {
    match file.checker.construction(file.semantics, class) {
        Construction::Declared => declared(
            file.semantics,
            file.semantics
                .constructor(callee)
                .filter(|found| found.is_sure)?
                .value
                .definition()?,
            true,
        ),
        Construction::Generated(slots) if callee == Value::Definition(class) => {
            Some(generated(class, slots))
        }
        Construction::Generated(_) | Construction::Unknown => None,
    }
}
