//! Follows a value into and out of options, promises and collections, and through a function's signature.

use super::values::{Evaluator, OPAQUE, Value};
use crate::model::index::Kind;
use crate::model::index::types::{Modifiers, Opening, Wrapper};
use crate::model::index::uses::Passing;
use crate::model::view::FileId;

impl<'a> Evaluator<'_, 'a> {
    /// What the members of a value are looked up in. Those of an option or a promise are only likely to be its contents'.
    pub(super) fn unwrapped(&mut self, mut value: Value<'a>) -> Value<'a> {
        while let Value::Wrapped(wrapper, file, inner) = value {
            if matches!(wrapper, Wrapper::Sequence | Wrapper::Map) {
                return Value::Foreign;
            }
            self.is_guess |= wrapper != Wrapper::Partial;
            value = self.meaning(file, inner).value;
        }
        value
    }

    pub(super) fn open_up(&mut self, whole: Value<'a>, opening: Opening) -> Value<'a> {
        let held = match self.held(whole) {
            Value::Instance(own)
                if self
                    .definitions
                    .definition(own)
                    .1
                    .modifiers
                    .contains(Modifiers::DEFINED) =>
            {
                self.content(own)
            }
            held => held,
        };
        match (held, opening) {
            (Value::Wrapped(Wrapper::Fallible, file, inner), Opening::Try)
            | (Value::Wrapped(Wrapper::Future, file, inner), Opening::Await) => {
                self.meaning(file, inner).value
            }
            (Value::Wrapped(Wrapper::Sequence, file, inner), Opening::Element | Opening::Item)
            | (Value::Wrapped(Wrapper::Map, file, inner), Opening::Item) => {
                match self.meaning(file, inner).value {
                    // What a table holds may be called, and which entry that is cannot be told.
                    Value::Instance(item)
                        if self.definitions.definition(item).1.signature.is_none() =>
                    {
                        Value::Instance(item)
                    }
                    item @ Value::Wrapped(..) => item,
                    _ => OPAQUE,
                }
            }
            (_, Opening::Try | Opening::Await) => {
                self.is_guess = true;
                whole
            }
            _ => OPAQUE,
        }
    }

    /// What a built-in method of a wrapper gives, where that has the same contents.
    pub(super) fn passed_on(
        &mut self,
        user: FileId,
        object: Value<'a>,
        method: &str,
    ) -> Option<Value<'a>> {
        let Value::Wrapped(wrapper, file, inner) = self.held(object) else {
            return None;
        };
        Some(
            match self
                .definitions
                .names
                .rules(user)
                .passes_on(wrapper, method)?
            {
                Passed::Inside(wrapper) => Value::Wrapped(wrapper, file, inner),
                Passed::Bare => self.open_up(Value::Wrapped(wrapper, file, inner), Opening::Item),
            },
        )
    }

    /// A value of the written type of one result or parameter of whatever is called.
    pub(super) fn part_of_signature(
        &mut self,
        callee: Value<'a>,
        position: usize,
        is_result: bool,
    ) -> Value<'a> {
        let callee = self.settled(callee);
        let function = match self.constructor(callee).map_or(callee, |it| it.value) {
            Value::Definition(function) if self.kind(function).is_function() => function,
            Value::Instance(shape) if self.kind(shape) == Kind::Shape => shape,
            _ => return OPAQUE,
        };
        let definition = self.definitions.definition(function).1;
        self.is_guess |= definition.is_repeated;
        let is_plain = || {
            let parameter = definition
                .signature
                .as_ref()
                .and_then(|it| it.parameters.get(position));
            parameter.is_some_and(|it| it.passing == Passing::ByPosition)
        };
        let written = match &definition.results {
            Some(results) if is_result => results.get(position),
            _ => definition
                .parameter_values
                .get(position)
                .filter(|_| !is_result && is_plain()),
        };
        written.map_or(OPAQUE, |it| self.meaning(function.file, *it).value)
    }
}

/// How a method of a wrapper gives its contents.
pub enum Passed {
    Bare,
    Inside(Wrapper),
}
