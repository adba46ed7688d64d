//! Finds the one function that a call certainly runs.

use rustc_hash::FxHashSet;

use crate::languages::support;
use crate::model::facts::symbols::{Expression, Holder, Kind, Symbols};
use crate::model::facts::uses::{Receiver, Use};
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
    let mut evaluator = Evaluator::new(definitions);
    let meaning = evaluator.meaning(file, used.expression);
    let is_own_class = |id| matches!(symbols.expression(id), Expression::Local(own) if symbols.definition(own).kind == Kind::Class);

    let callee = match meaning.value {
        // `(self.hook)(x)` calls a field, not the method of the same name.
        _ if written.starts_with('(') => return None,
        // `cls()` makes whichever subclass it is called on.
        Value::Definition(class)
            if definitions.kind(class) == Kind::Class
                && !is_own_class(used.expression)
                && !written.ends_with("__class__") =>
        {
            constructor(definitions, &mut evaluator, class, false)?
        }
        Value::Super(class) => constructor(definitions, &mut evaluator, class, true)?,
        Value::Definition(function) if meaning.names == Some(function) => {
            let base = if let Expression::Member(base, _) = symbols.expression(used.expression) {
                Some(base)
            } else {
                None
            };
            let has_receiver = definitions
                .definition(function)
                .1
                .signature
                .as_ref()?
                .receiver
                != Receiver::None;
            // In a metaclass, `cls` is the instance.
            if has_receiver && base.is_some_and(is_own_class) {
                return None;
            }
            let is_on_bases =
                base.is_some_and(|base| matches!(symbols.expression(base), Expression::Super(_)));
            let is_on_instance =
                (meaning.is_on_instance && !is_on_bases) || base.is_some_and(is_own_class);
            // Where a path has a separator of its own, a dot follows a value, even one that is spelled like its type.
            let separator = support(definitions.names.view.class(file).language()?)
                .spelling
                .separator;
            let follows_value = separator == "::"
                && written
                    .trim_end_matches(definitions.name(function))
                    .ends_with('.');
            Callee {
                function,
                is_bound: meaning.is_on_instance || follows_value,
                is_on_instance,
            }
        }
        _ => return None,
    };

    let (own_symbols, definition) = definitions.definition(callee.function);
    // The type of a variable, not the object that it holds, says what its methods take.
    let is_in_typed_object = definition
        .parent
        .map(|id| own_symbols.definition(id))
        .is_some_and(|holder| {
            holder.kind == Kind::Constant
                && holder
                    .value
                    .is_some_and(|it| own_symbols.expression(it) != Expression::Computed)
        });
    let names = &definitions.names;
    let is_checked = names
        .rules(callee.function.file)
        .checks(names, callee.function.file)
        .calls;
    (is_checked && !evaluator.is_guess && !definition.is_repeated && !is_in_typed_object)
        .then_some(callee)
}

fn constructor(
    definitions: &Definitions<'_>,
    evaluator: &mut Evaluator<'_, '_>,
    class: Symbol,
    skips_own: bool,
) -> Option<Callee> {
    let name = definitions.names.rules(class.file).constructor();
    let function = evaluator
        .inherited(class, name, skips_own)
        .ok()?
        .value
        .definition()?;
    let is_python = name == "__init__";
    (!is_python
        || !lineage(definitions, class)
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
