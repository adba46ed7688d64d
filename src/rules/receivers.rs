//! What the rules ask of the value before a dot: which member it leads to, and whether it may be of another type.

use super::examination::Examined;
use crate::base::memo::Memo;
use crate::languages::checker::Absence;
use crate::model::index::types::{Form, Modifiers, Taking};
use crate::model::index::uses::Use;
use crate::model::index::{DefinitionId, Symbols};
use crate::model::index::{Expression, ExpressionId, Kind};
use crate::semantic::{Member, Semantics, Symbol, Value};
use rustc_hash::FxHashMap;

/// A value, within one outermost function.
type Tested = (Option<DefinitionId>, ExpressionId);

/// The calls of one file that may narrow each value.
pub struct Tests<'a> {
    calls: FxHashMap<Tested, Vec<&'a Use>>,
    /// The line and the callee of those that do, with what can still be said after each.
    narrowing: Memo<Tested, Vec<(u32, ExpressionId, Absence)>>,
}

fn outermost_function(symbols: &Symbols, used: &Use) -> Option<DefinitionId> {
    std::iter::successors(used.owner, |id| symbols.definition(*id).parent)
        .filter(|id| symbols.definition(*id).kind.is_function())
        .last()
}

impl<'a> Tests<'a> {
    fn of(symbols: &'a Symbols) -> Self {
        let mut calls = FxHashMap::<_, Vec<_>>::default();
        for (used, call) in symbols
            .uses()
            .iter()
            .filter_map(|used| Some((used, used.call.as_ref()?)))
        {
            for value in call
                .objects
                .iter()
                .copied()
                .chain(symbols.expression(used.expression).base())
            {
                calls
                    .entry((outermost_function(symbols, used), value))
                    .or_default()
                    .push(used);
            }
        }
        Self {
            calls,
            narrowing: Memo::default(),
        }
    }
}

/// Whether a subtype anywhere in the view has its own version of a method.
pub fn is_overridden(semantics: &Semantics<'_>, method: Symbol) -> bool {
    let holder = method
        .definition(semantics)
        .parent
        .map(|id| Symbol { id, ..method })
        .filter(|holder| {
            holder.kind(semantics) == Kind::Class
                || !holder.modifiers(semantics).contains(Modifiers::DEFINED)
        });
    let mut subtypes = holder
        .into_iter()
        .flat_map(|holder| semantics.descendants(holder));
    subtypes.any(|subtype| subtype.declares(semantics, method.name(semantics)))
}

impl<'a> Examined<'_, 'a> {
    /// The one member that a use names on a value whose type is certain.
    pub fn member_of(&self, used: &Use) -> Option<Member<'a>> {
        let (semantics, meaning) = (self.semantics, self.references.get(used.expression));
        let Expression::Member(object, name, _) = self.symbols.expression(used.expression) else {
            return None;
        };
        let name = Some(self.symbols.text(name))
            .filter(|_| self.references.get(object).is_sure && meaning.alternatives.is_empty())?;
        if let Some(holder) = meaning.field_of {
            let field = holder.symbols(semantics).field(holder.id, name)?;
            return Some(Member {
                name,
                holder,
                line: field.line,
                modifiers: field.modifiers,
                definition: None,
            });
        }
        let own = meaning.names.filter(|own| {
            matches!(own.kind(semantics), Kind::Method | Kind::Property)
                && own.name(semantics) == name
        })?;
        let definition =
            Some(own.definition(semantics)).filter(|definition| !definition.is_repeated)?;
        Some(Member {
            name,
            holder: own.holder(semantics)?,
            line: definition.line,
            modifiers: definition.modifiers,
            definition: Some(own),
        })
    }

    /// The most that can be said against a use, given what its receiver may really be.
    pub fn trust_in_receiver(&self, used: &Use) -> Absence {
        let (semantics, objects) = (
            self.semantics,
            Vec::from_iter(self.symbols.steps(used.expression).skip(1)),
        );
        // An heir's version of a method may give something else, where no type is written to hold it to.
        let may_give_another = |object: &ExpressionId| {
            let method = self.references.get(*object).names;
            method.is_some_and(|method| {
                method.modifiers(semantics).contains(Modifiers::INFERRED)
                    && is_overridden(semantics, method)
            })
        };
        if objects.iter().any(may_give_another) {
            return Absence::Supplied;
        }
        let tests = self.tests.get_or_init(|| Tests::of(self.symbols));
        let narrowing = |object: ExpressionId| {
            let value = (outermost_function(self.symbols, used), object);
            let calls = tests
                .calls
                .get(&value)
                .into_iter()
                .flatten()
                .map(|test| (test.line, test.expression, self.trust_after(test)));
            tests.narrowing.get(&value).unwrap_or_else(|| {
                tests.narrowing.keep(
                    value,
                    calls
                        .filter(|(.., trust)| *trust < Absence::Closed)
                        .collect(),
                )
            })
        };
        let earlier = objects
            .into_iter()
            .flat_map(narrowing)
            .filter(|(line, callee, _)| *line <= used.line && *callee != used.expression);
        earlier
            .map(|(.., trust)| trust)
            .min()
            .unwrap_or(Absence::Closed)
    }

    /// A call narrows a value only if it is declared to. One that cannot be read may be, if its result is tested.
    fn trust_after(&self, test: &Use) -> Absence {
        let is_tested = || {
            self.symbols.applications.iter().any(|own| {
                own.subject == test.expression && own.form == Form::Taken(Taking::Tested)
            })
        };
        let callee = self.semantics.resolve(self.file, test.expression);
        match self.semantics.settled(callee.value) {
            Value::Definition(own) | Value::Instance(own)
                if own.modifiers(self.semantics).contains(Modifiers::GUARD) =>
            {
                Absence::Supplied
            }
            Value::Definition(_) | Value::Instance(_) => Absence::Closed,
            _ if callee.lacking.is_none() && is_tested() => Absence::Likely,
            // It was looked for in a type, and a constant of the same name may have it.
            _ if callee
                .lacking
                .is_some_and(|own| own.definition(self.semantics).is_repeated)
                && is_tested() =>
            {
                Absence::Supplied
            }
            _ => Absence::Closed,
        }
    }
}
