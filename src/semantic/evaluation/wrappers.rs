//! Follows a value into and out of options, promises and collections, and through a function's signature.

use super::Evaluation;
use crate::model::index::types::Access;
use crate::model::index::types::{Modifiers, Opening, Wrapper};
use crate::model::index::uses::Passing;
use crate::model::index::{Definition, ExpressionId, Kind};
use crate::model::view::FileId;
use crate::semantic::meaning::OPAQUE;
use crate::semantic::{Meaning, Value};

/// How a method of a wrapper gives its contents.
pub enum Passed {
    Bare,
    Inside(Wrapper),
}

impl Evaluation<'_, '_> {
    /// What the members of a value are looked up in. Those of an option or a promise are only likely to be its contents'.
    pub(super) fn unwrapped(&mut self, value: Value) -> Meaning {
        let mut meaning = Meaning::from(value);
        while let Value::Wrapped(wrapper, file, inner) = meaning.value {
            meaning = meaning.then(|_| match wrapper {
                Wrapper::Sequence | Wrapper::Map => Value::Foreign.into(),
                _ => self
                    .meaning(file, inner)
                    .plain()
                    .likely_if(wrapper != Wrapper::Partial),
            });
        }
        meaning
    }

    pub(super) fn open_up(&mut self, whole: Value, opening: Opening) -> Meaning {
        let held = self.held(whole).then(|held| match held {
            Value::Instance(own) if own.modifiers(self.semantics).contains(Modifiers::DEFINED) => {
                self.content(own)
            }
            held => held.into(),
        });
        held.then(|held| match (held, opening) {
            (Value::Wrapped(Wrapper::Fallible, file, inner), Opening::Try | Opening::Element)
            | (Value::Wrapped(Wrapper::Future, file, inner), Opening::Await) => {
                self.meaning(file, inner)
            }
            (Value::Wrapped(Wrapper::Sequence, file, inner), Opening::Element | Opening::Item)
            | (Value::Wrapped(Wrapper::Map, file, inner), Opening::Item) => {
                self.meaning(file, inner).then(|item| match item {
                    // What a table holds may be called, and which entry that is cannot be told.
                    Value::Instance(own) if own.definition(self.semantics).signature.is_none() => {
                        item.into()
                    }
                    Value::Wrapped(..) => item.into(),
                    _ => OPAQUE.into(),
                })
            }
            (_, Opening::Try | Opening::Await) => Meaning::from(whole).likely_if(true),
            _ => OPAQUE.into(),
        })
    }

    /// What a built-in method of a wrapper gives, where that has the same contents.
    pub(super) fn passed_on(
        &mut self,
        user: FileId,
        object: Value,
        method: &str,
    ) -> Option<Meaning> {
        let held = self.held(object);
        let Value::Wrapped(wrapper, file, inner) = held.value else {
            return None;
        };
        let passed = self
            .semantics
            .names
            .rules(user)
            .passes_on(wrapper, method)?;
        Some(held.then(|held| match passed {
            Passed::Inside(wrapper) => Value::Wrapped(wrapper, file, inner).into(),
            Passed::Bare => self.open_up(held, Opening::Item),
        }))
    }

    pub(super) fn result_at(&mut self, callee: Value, position: usize) -> Meaning {
        self.part_of_signature(callee, |function| {
            function.results.as_ref()?.get(position).copied()
        })
    }

    pub(super) fn parameter_at(&mut self, callee: Value, position: usize) -> Meaning {
        self.part_of_signature(callee, |function| {
            let is_plain = matches!(
                function
                    .signature
                    .as_ref()?
                    .parameters
                    .get(position)?
                    .passing,
                Passing::ByPosition | Passing::Either
            );
            function
                .parameter_values
                .get(position)
                .copied()
                .filter(|_| is_plain)
        })
    }

    /// A tuple, or a class with no constructor, takes its fields.
    pub(super) fn parameter_named(&mut self, callee: Value, name: &str) -> Meaning {
        if let Some(tuple) = callee
            .definition()
            .filter(|own| own.modifiers(self.semantics).contains(Modifiers::TUPLE))
        {
            return self
                .own_member(tuple, name, Access::Field)
                .map_or(OPAQUE.into(), Meaning::plain);
        }
        if let Value::Definition(class) = callee
            && self.kind(class) == Kind::Class
            && self.constructor(callee).is_none()
        {
            return self
                .select(Value::Instance(class), name, Access::Field)
                .plain();
        }
        let symbols = self
            .called(callee)
            .value
            .definition()
            .map(|function| function.symbols(self.semantics));
        self.part_of_signature(callee, |function| {
            let position = function
                .signature
                .as_ref()?
                .parameters
                .iter()
                .position(|own| symbols.is_some_and(|symbols| symbols.text(own.name) == name))?;
            function.parameter_values.get(position).copied()
        })
    }

    fn called(&mut self, callee: Value) -> Meaning {
        self.settled(callee)
            .then(|callee| self.constructor(callee).unwrap_or(callee.into()))
    }

    /// A value of one written type of whatever is called.
    fn part_of_signature(
        &mut self,
        callee: Value,
        part: impl Fn(&Definition) -> Option<ExpressionId>,
    ) -> Meaning {
        self.called(callee).then(|called| {
            let function = match called {
                Value::Definition(function) if self.kind(function).is_function() => function,
                Value::Instance(shape) if self.kind(shape) == Kind::Shape => shape,
                _ => return OPAQUE.into(),
            };
            let definition = function.definition(self.semantics);
            part(definition)
                .map_or(OPAQUE.into(), |written| {
                    self.meaning(function.file, written)
                })
                .likely_if(definition.is_repeated)
        })
    }
}
