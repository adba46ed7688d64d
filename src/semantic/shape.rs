//! All that the users of a definition can depend on. Its members are definitions and fields with shapes of their own.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use crate::model::index::types::Modifiers;
use crate::model::index::uses::{Passing, Receiver};
use crate::model::index::{Definition, Expression, ExpressionId, Kind, Symbols};

#[derive(PartialEq, Eq, Hash)]
pub struct Shape<'a> {
    pub kind: Kind,
    pub modifiers: Modifiers,
    pub is_repeated: bool,
    pub type_parameters: (u32, u32),
    pub decorators: Vec<&'a str>,
    /// `None` when it is no function, or something other than its parameters decides what it takes.
    pub receiver: Option<Receiver>,
    pub parameters: Vec<Slot<'a>>,
    pub parameter_types: Vec<WrittenType>,
    /// What a function gives, or what a constant or an alias is.
    pub results: Vec<WrittenType>,
    /// With the type that a method is written apart from.
    pub bases: Vec<WrittenType>,
    pub choices: Vec<&'a str>,
}

/// A parameter, whether it is written or generated from a field.
#[derive(PartialEq, Eq, Hash)]
pub struct Slot<'a> {
    pub name: &'a str,
    pub passing: Passing,
    pub is_optional: bool,
}

/// A digest of an expression that does not depend on where in its file it stands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct WrittenType(u64);

impl<'a> Shape<'a> {
    pub fn of(symbols: &'a Symbols, definition: &'a Definition) -> Self {
        let written = |id: &ExpressionId| WrittenType::of(symbols, *id);
        let slots = definition.parameters().iter().map(|parameter| Slot {
            name: symbols.text(parameter.name),
            passing: parameter.passing,
            is_optional: parameter.is_optional,
        });
        Self {
            kind: definition.kind,
            modifiers: definition.modifiers,
            is_repeated: definition.is_repeated,
            type_parameters: definition.type_parameters,
            decorators: symbols.decorators(definition).collect(),
            receiver: definition
                .signature
                .as_ref()
                .map(|signature| signature.receiver),
            parameters: slots.collect(),
            parameter_types: definition.parameter_values.iter().map(written).collect(),
            results: definition
                .value
                .iter()
                .chain(definition.results.iter().flatten())
                .map(written)
                .collect(),
            bases: definition
                .bases
                .iter()
                .chain(&definition.receiver)
                .map(written)
                .collect(),
            choices: symbols.choices(definition).collect(),
        }
    }
}

fn digest(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

impl WrittenType {
    pub fn of(symbols: &Symbols, id: ExpressionId) -> Self {
        let steps = std::iter::successors(Some(symbols.expression(id)), |step| {
            Some(symbols.expression(step.base()?))
        });
        Self(steps.fold(0, |outer, step| {
            let own = match step {
                Expression::Local(id) | Expression::Super(id) => {
                    let definition = symbols.definition(id);
                    digest((
                        symbols.text(definition.qualified),
                        (definition.kind == Kind::Shape).then_some(definition.digest),
                    ))
                }
                Expression::Name(text, _)
                | Expression::Path(text, _)
                | Expression::Member(_, text, _)
                | Expression::Keyword(_, text)
                | Expression::Requested(text) => digest(symbols.text(text)),
                Expression::Wrapped(_, wrapper) => digest(wrapper),
                Expression::Opened(_, opening) => digest(opening),
                Expression::Result(_, position) | Expression::Parameter(_, position) => {
                    position.into()
                }
                _ => 0,
            };
            digest((outer, std::mem::discriminant(&step), own))
        }))
    }
}
