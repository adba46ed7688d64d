//! Finds the one function that a call certainly runs.

use rustc_hash::FxHashSet;

use crate::languages::support;
use crate::model::index::uses::{Receiver, Use};
use crate::model::index::{Expression, ExpressionId, Holder, Kind, Symbols};
use crate::model::view::FileId;
use crate::names::definitions::{Definitions, Symbol};
use crate::names::values::{Evaluator, Value};

#[derive(Clone, Copy)]
pub struct Callee {
    pub function: Symbol,
    /// The call does not pass the receiver among its arguments.
    pub is_bound: bool,
    /// It is called on an object, which may be of a subtype.
    pub is_on_instance: bool,
}

pub fn of(
    definitions: &Definitions<'_>,
    file: FileId,
    symbols: &Symbols,
    used: &Use,
) -> Option<Callee> {
    let written = symbols.text(used.call.as_ref()?.callee);
    // `(self.hook)(x)` calls a field, not the method of the same name.
    if written.starts_with('(') {
        return None;
    }
    let mut evaluator = Evaluator::new(definitions);
    let meaning = evaluator.meaning(file, used.expression);
    // `cls()` makes whichever subclass it is called on.
    let may_be_subclass = is_own_class(symbols, used.expression) || written.ends_with("__class__");
    let callee = match meaning.value {
        Value::Definition(class) if definitions.kind(class) == Kind::Class && !may_be_subclass => {
            constructor(definitions, &mut evaluator, class, meaning.value)?
        }
        Value::Super(class) => constructor(definitions, &mut evaluator, class, meaning.value)?,
        Value::Definition(function) if meaning.names == Some(function) => {
            let mut callee =
                named_function(definitions, symbols, used, function, meaning.is_on_instance)?;
            // Where a path has a separator of its own, a dot follows a value, even one that is spelled like its type.
            let language = definitions.names.view.class(file).language()?;
            let before_name = written.trim_end_matches(definitions.name(function));
            callee.is_bound |=
                support(language).spelling.separator == "::" && before_name.ends_with('.');
            callee
        }
        _ => return None,
    };
    (meaning.is_sure && has_certain_signature(definitions, callee.function)).then_some(callee)
}

fn is_own_class(symbols: &Symbols, expression: ExpressionId) -> bool {
    match symbols.expression(expression) {
        Expression::Local(own) => symbols.definition(own).kind == Kind::Class,
        _ => false,
    }
}

fn named_function(
    definitions: &Definitions<'_>,
    symbols: &Symbols,
    used: &Use,
    function: Symbol,
    is_bound: bool,
) -> Option<Callee> {
    let (is_on_own_class, is_on_bases) = match symbols.expression(used.expression) {
        Expression::Member(base, _) => (
            is_own_class(symbols, base),
            matches!(symbols.expression(base), Expression::Super(_)),
        ),
        _ => (false, false),
    };
    let signature = definitions.definition(function).1.signature.as_ref()?;
    // In a metaclass, `cls` is the instance.
    if is_on_own_class && signature.receiver != Receiver::None {
        return None;
    }
    Some(Callee {
        function,
        is_bound,
        is_on_instance: (is_bound && !is_on_bases) || is_on_own_class,
    })
}

fn has_certain_signature(definitions: &Definitions<'_>, function: Symbol) -> bool {
    let (symbols, definition) = definitions.definition(function);
    // The type of a variable, not the object that it holds, says what its methods take.
    let is_typed_object = |id| {
        let holder = symbols.definition(id);
        let value = holder.value.map(|it| symbols.expression(it));
        holder.kind == Kind::Constant && value.is_some_and(|it| it != Expression::Computed)
    };
    let names = &definitions.names;
    let checks = names.rules(function.file).checks(names, function.file);
    checks.calls && !definition.is_repeated && !definition.parent.is_some_and(is_typed_object)
}

fn constructor<'a>(
    definitions: &Definitions<'_>,
    evaluator: &mut Evaluator<'_, 'a>,
    class: Symbol,
    callee: Value<'a>,
) -> Option<Callee> {
    let function = evaluator
        .constructor(callee)
        .filter(|it| it.is_sure)?
        .value
        .definition()?;
    (!lineage(definitions, class)
        .into_iter()
        .any(|it| has_other_constructor(definitions, it)))
    .then_some(Callee {
        function,
        is_bound: true,
        is_on_instance: false,
    })
}

/// A class and all its local bases.
fn lineage(definitions: &Definitions<'_>, class: Symbol) -> FxHashSet<Symbol> {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![class]);
    while let Some(next) = pending.pop() {
        if seen.insert(next) {
            pending.extend(
                Evaluator::new(definitions)
                    .bases(next)
                    .into_iter()
                    .filter_map(Value::definition),
            );
        }
    }
    seen
}

/// Whether a decorator, a metaclass, `__new__` or being an enum decides what a Python class takes.
fn has_other_constructor(definitions: &Definitions<'_>, class: Symbol) -> bool {
    let (symbols, definition) = definitions.definition(class);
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
pub fn is_overridden(definitions: &Definitions<'_>, method: Symbol) -> bool {
    let (names, name) = (&definitions.names, definitions.name(method));
    let Some((holder, language)) = definitions
        .definition(method)
        .1
        .parent
        .zip(names.view.class(method.file).language())
    else {
        return false;
    };
    let holder = Symbol {
        id: holder,
        ..method
    };
    names
        .facts
        .mentioning(language, name)
        .into_iter()
        .any(|file| {
            let Some(symbols) = definitions.symbols(file) else {
                return false;
            };
            let same_name = (0..).zip(&symbols.definitions).filter(|(id, it)| {
                symbols.text(it.name) == name && Symbol { file, id: *id } != method
            });
            let fields = symbols
                .fields
                .iter()
                .filter(|it| symbols.text(it.name) == name)
                .map(|field| field.class);
            let mut classes = same_name
                .filter_map(|(_, it)| it.parent)
                .chain(fields)
                .map(|id| Symbol { file, id });
            classes.any(|class| class != holder && lineage(definitions, class).contains(&holder))
        })
}
