//! The one comparison of two versions of a shape. The gate, `api` and the summary all read it.

use crate::model::index::types::{Modifiers, Spelled};
use crate::model::index::uses::{Parameter, Passing};
use crate::model::index::{Definition, Field, Kind, Symbols};
use crate::semantic::{Member, Semantics, Shape, Symbol};

/// A definition or a field.
#[derive(Clone, Copy)]
pub enum Declared<'a> {
    Definition(&'a Symbols, &'a Definition),
    Field(&'a Field),
}

pub enum Difference<'a> {
    /// `None` stands for a field.
    Kind(Option<Kind>, Option<Kind>),
    Modifiers {
        gained: Modifiers,
        lost: Modifiers,
    },
    /// Their names, their order, how they are passed, or which may be left out.
    Parameters,
    /// Whether it is called on a value.
    Receiver,
    /// The text differs. Two texts may still be one type.
    Written {
        aspect: Aspect<'a>,
        old: &'a [Spelled],
        new: &'a [Spelled],
    },
    /// No type is written, and its `return`s give another.
    InferredResult,
    /// How many type arguments it needs and takes, before and after.
    TypeParameters((u32, u32), (u32, u32)),
    Decorators,
    Choices,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Aspect<'a> {
    Type,
    TypeOf(&'a str),
    DefaultOf(&'a str),
    Bounds,
    Receiver,
    Overloads,
}

impl<'a> Declared<'a> {
    pub fn of(semantics: &Semantics<'a>, symbol: Symbol) -> Self {
        let (symbols, definition) = semantics.definition(symbol);
        Self::Definition(symbols, definition)
    }

    pub fn of_member(semantics: &Semantics<'a>, member: &Member<'a>) -> Option<Self> {
        let field = || {
            member
                .holder
                .symbols(semantics)
                .field(member.holder.id, member.name)
                .map(Self::Field)
        };
        member
            .definition
            .map(|symbol| Self::of(semantics, symbol))
            .or_else(field)
    }

    pub fn kind(self) -> Option<Kind> {
        if let Self::Definition(_, definition) = self {
            Some(definition.kind)
        } else {
            None
        }
    }

    pub fn modifiers(self) -> Modifiers {
        let all = match self {
            Self::Definition(_, definition) => definition.modifiers,
            Self::Field(field) => field.modifiers,
        };
        all - Modifiers::INFERRED
    }

    pub fn written_type(self) -> &'a [Spelled] {
        match self {
            Self::Definition(_, definition) => definition.spellings.written_type.as_slice(),
            Self::Field(field) => field.written_type.as_slice(),
        }
    }

    /// How a later version differs from this one. Members and bases have shapes of their own.
    pub fn differences(self, new: Self) -> Vec<Difference<'a>> {
        let mut found = Vec::new();
        if self.kind() != new.kind() {
            found.push(Difference::Kind(self.kind(), new.kind()));
        }
        if self.modifiers() != new.modifiers() {
            found.push(Difference::Modifiers {
                gained: new.modifiers() - self.modifiers(),
                lost: self.modifiers() - new.modifiers(),
            });
        }
        found.extend(written(
            Aspect::Type,
            self.written_type(),
            new.written_type(),
        ));
        if let (Self::Definition(olds, then), Self::Definition(news, now)) = (self, new) {
            found.extend(of_definitions((olds, then), (news, now)));
            found.extend(of_parameters(
                (olds, then.parameters()),
                (news, now.parameters()),
            ));
        }
        found
    }
}

fn written<'a>(
    aspect: Aspect<'a>,
    old: &'a [Spelled],
    new: &'a [Spelled],
) -> Option<Difference<'a>> {
    let [then, now] = [old, new].map(|all| all.iter().map(|spelled| spelled.digest));
    (!then.eq(now)).then_some(Difference::Written { aspect, old, new })
}

fn of_definitions<'a>(
    (olds, then): (&'a Symbols, &'a Definition),
    (news, now): (&'a Symbols, &'a Definition),
) -> impl Iterator<Item = Difference<'a>> {
    let (old, new) = (Shape::of(olds, then), Shape::of(news, now));
    let is_inferred = (old.modifiers & new.modifiers).contains(Modifiers::INFERRED);
    let (before, after) = (&then.spellings, &now.spellings);
    [
        (old.parameters != new.parameters).then_some(Difference::Parameters),
        old.receiver
            .zip(new.receiver)
            .filter(|(old, new)| old != new)
            .map(|_| Difference::Receiver),
        (is_inferred && old.results != new.results).then_some(Difference::InferredResult),
        (old.type_parameters != new.type_parameters).then_some(Difference::TypeParameters(
            old.type_parameters,
            new.type_parameters,
        )),
        (old.decorators != new.decorators).then_some(Difference::Decorators),
        (old.choices != new.choices).then_some(Difference::Choices),
        written(Aspect::Bounds, &before.bounds, &after.bounds),
        written(
            Aspect::Receiver,
            before.receiver.as_slice(),
            after.receiver.as_slice(),
        ),
        written(Aspect::Overloads, &before.overloads, &after.overloads),
    ]
    .into_iter()
    .flatten()
}

/// A parameter is the one of its name, or else the one in its place that has no namesake.
fn of_parameters<'a>(
    (olds, then): (&'a Symbols, &'a [Parameter]),
    (news, now): (&'a Symbols, &'a [Parameter]),
) -> Vec<Difference<'a>> {
    let mut found = Vec::new();
    for (position, old) in then.iter().enumerate() {
        let is_namesake = |new: &&Parameter| news.text(new.name) == olds.text(old.name);
        let in_place = now
            .get(position)
            .filter(|_| old.passing != Passing::ByKeyword && then.len() == now.len());
        let by_name = || now.iter().find(is_namesake);
        let Some(new) = (if old.passing == Passing::ByPosition {
            in_place.or_else(by_name)
        } else {
            by_name().or(in_place)
        }) else {
            continue;
        };
        let name = news.text(new.name);
        found.extend(written(
            Aspect::TypeOf(name),
            old.written_type.as_slice(),
            new.written_type.as_slice(),
        ));
        found.extend(written(
            Aspect::DefaultOf(name),
            old.default.as_slice(),
            new.default.as_slice(),
        ));
    }
    found
}
