//! What an expression stands for.

use super::{Doubt, DoubtReason, Lookup, ModuleId, Package, Semantics, Symbol, Target};
use crate::model::index::ExpressionId;
use crate::model::index::types::Wrapper;
use crate::model::view::FileId;
use crate::report::query::UnknownReason;

pub const OPAQUE: Value = Value::Unknown(UnknownReason::CallableValue);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Value {
    Definition(Symbol),
    Instance(Symbol),
    /// The bases of a class.
    Super(Symbol),
    Module(ModuleId),
    Folder(Package),
    /// Code outside the view, or a value of a built-in type.
    External,
    /// What external code gave back, which may be an object of ours.
    Foreign,
    Unknown(UnknownReason),
    /// A built-in value around what an expression of a file stands for. It never leaves `semantic`.
    Wrapped(Wrapper, FileId, ExpressionId),
}

impl Value {
    pub fn definition(self) -> Option<Symbol> {
        if let Self::Definition(symbol) = self {
            Some(symbol)
        } else {
            None
        }
    }
}

#[derive(Clone)]
pub struct Meaning {
    /// The likeliest value.
    pub value: Value,
    /// What else a name on the way is bound to.
    pub alternatives: Vec<Value>,
    /// No step was the likeliest of several, so it is a ground for an error.
    pub is_sure: bool,
    /// The definition that the last step of the expression names.
    pub names: Option<Symbol>,
    /// It is a method of an object, so another type's may run in its place.
    pub is_on_instance: bool,
    /// The type or object that has no member of the name that the last step asks for, as far as its text goes.
    pub lacking: Option<Symbol>,
    /// The type whose field the last step names.
    pub field_of: Option<Symbol>,
}

impl From<Value> for Meaning {
    fn from(value: Value) -> Self {
        Self {
            value,
            alternatives: Vec::new(),
            is_sure: true,
            names: value.definition(),
            is_on_instance: false,
            lacking: None,
            field_of: None,
        }
    }
}

impl Meaning {
    pub(super) fn over_limit() -> Self {
        Self::from(Value::Unknown(UnknownReason::LookupLimit)).likely_if(true)
    }

    /// The definition that it certainly is, or is an instance of.
    pub fn certain_symbol(&self) -> Option<Symbol> {
        match self.value {
            Value::Definition(symbol) | Value::Instance(symbol) if self.is_sure => Some(symbol),
            _ => None,
        }
    }

    /// Every definition that it may name.
    pub fn named(&self) -> impl Iterator<Item = Symbol> {
        let values = [&self.value].into_iter().chain(&self.alternatives);
        self.names
            .into_iter()
            .chain(values.filter_map(|value| value.definition()))
    }

    /// Takes a step from its value. The result is no surer than either.
    pub fn then(self, step: impl FnOnce(Value) -> Self) -> Self {
        step(self.value).after(self)
    }

    pub(super) fn after(mut self, earlier: Self) -> Self {
        self.is_sure &= earlier.is_sure;
        self.with_alternatives(earlier.alternatives)
    }

    pub(super) fn with_alternatives(mut self, others: impl IntoIterator<Item = Value>) -> Self {
        for other in others {
            if matches!(other, Value::Definition(_) | Value::Module(_))
                && !self.alternatives.contains(&other)
            {
                self.alternatives.push(other);
            }
        }
        self
    }

    pub(super) fn likely_if(mut self, is_in_doubt: bool) -> Self {
        self.is_sure &= !is_in_doubt;
        self
    }

    /// Its value alone, without what its last step named.
    pub(super) fn plain(self) -> Self {
        self.then(Self::from)
    }
}

impl Semantics<'_> {
    pub(super) fn meaning_of_lookup(&self, lookup: Lookup, otherwise: Value) -> Meaning {
        match lookup {
            Lookup::Found(found) => {
                let others = found.targets[1..]
                    .iter()
                    .map(|target| self.value_of_target(target));
                Meaning::from(self.value_of_target(&found.targets[0]))
                    .likely_if(found.targets.len() > 1)
                    .with_alternatives(others)
            }
            Lookup::Unknown(Doubt {
                reason: DoubtReason::Limit,
                ..
            }) => Meaning::over_limit(),
            Lookup::Absent | Lookup::Unknown(_) => otherwise.into(),
        }
    }

    pub fn value_of_target(&self, target: &Target) -> Value {
        match *target {
            Target::Declared(module, ref name) => self
                .declared(module, name)
                .map_or(OPAQUE, Value::Definition),
            Target::Module(module) => Value::Module(module),
            Target::Folder(package) => Value::Folder(package),
            Target::External => Value::External,
            Target::Opaque => OPAQUE,
            Target::Unresolved => Value::Unknown(UnknownReason::UnresolvedImport),
        }
    }
}
