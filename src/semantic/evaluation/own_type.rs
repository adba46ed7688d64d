//! What an inherited method gives when it returns `this` or `Self`: the type of its receiver, not of the base that declares it.

use super::Evaluation;
use crate::model::index::Expression;
use crate::semantic::{Meaning, Symbol, Value};

impl Evaluation<'_, '_> {
    pub(super) fn result_on(&mut self, method: Value, receiver: Value) -> Meaning {
        let given = self.result(method);
        match method {
            Value::Definition(method) => self.as_of_receiver(given, method, receiver),
            _ => given,
        }
    }

    /// Corrects what a method or a property gave, for the receiver that it was asked on.
    pub(super) fn as_of_receiver(
        &self,
        given: Meaning,
        member: Symbol,
        receiver: Value,
    ) -> Meaning {
        let (Value::Instance(heir) | Value::Definition(heir) | Value::Super(heir)) = receiver
        else {
            return given;
        };
        let (symbols, definition) = self.semantics.definition(member);
        let Some(base) = definition
            .parent
            .filter(|id| heir != Symbol { id: *id, ..member })
        else {
            return given;
        };
        let inside = |id: &_| match symbols.expression(*id) {
            Expression::Wrapped(inner, _) | Expression::Instance(inner) => Some(inner),
            _ => None,
        };
        let core = std::iter::successors(definition.value, inside).last();
        if core.map(|id| symbols.expression(id)) != Some(Expression::Local(base)) {
            return given;
        }
        match given.value {
            Value::Instance(_) if self.kind(heir).is_type() => Meaning {
                value: Value::Instance(heir),
                ..given
            },
            // A wrapper holds an expression of the base's file, which cannot name the heir.
            _ => given.likely_if(true),
        }
    }
}
