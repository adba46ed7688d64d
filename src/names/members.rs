//! Finds a member of a module, a class or an object, through base classes, traits and embedded types.

use rustc_hash::FxHashSet;

use super::definitions::Symbol;
use super::values::{Evaluator, Meaning, OPAQUE, OVER_LIMIT, Value};
use crate::base::limits;
use crate::model::index::types::{Access, Modifiers};
use crate::model::index::{Holder, Kind};
use crate::report::query::UnknownReason;

const UNKNOWN_RECEIVER: Value<'static> = Value::Unknown(UnknownReason::UnknownReceiver);
const UNRESOLVED_BASE: Value<'static> = Value::Unknown(UnknownReason::UnresolvedBase);

impl<'a> Evaluator<'_, 'a> {
    pub fn member(&mut self, base: Value<'a>, name: &str) -> Meaning<'a> {
        let meaning = self.select(base, name, Access::Any);
        Meaning {
            value: self.unwrapped(meaning.value),
            ..meaning
        }
    }

    pub(super) fn select(&mut self, base: Value<'a>, name: &str, access: Access) -> Meaning<'a> {
        let (names, base) = (&self.definitions.names, self.unwrapped(base));
        Meaning::from(match base {
            Value::Module(module) => self.value_of(names.lookup(module, name), UNKNOWN_RECEIVER),
            Value::Folder(folder, inner) => match names.rules(inner).in_folder(names, folder, name)
            {
                Some(target) => self.value_of_target(target),
                None => UNKNOWN_RECEIVER,
            },
            Value::Definition(symbol) | Value::Instance(symbol) | Value::Super(symbol) => {
                return self.member_of(symbol, base, name, access);
            }
            Value::External | Value::Foreign => base,
            Value::Unknown(
                UnknownReason::UnresolvedImport
                | UnknownReason::ReflectiveCall
                | UnknownReason::LookupLimit,
            ) => base,
            Value::Unknown(_) | Value::Wrapped(..) => UNKNOWN_RECEIVER,
        })
    }

    fn member_of(
        &mut self,
        symbol: Symbol,
        base: Value<'a>,
        name: &str,
        access: Access,
    ) -> Meaning<'a> {
        if self.kind(symbol) == Kind::Shape && self.is_alias(symbol) {
            let value = self.content(symbol);
            return self.select(value, name, access);
        }
        let was_guess = self.is_guess;
        let missing = match self.search_bases(symbol, name, matches!(base, Value::Super(_)), access)
        {
            Ok(found) => {
                return Meaning {
                    is_on_instance: !matches!(base, Value::Definition(_)),
                    ..found
                };
            }
            Err(missing) => missing,
        };
        // Whether a base may have it after all is for the lineage to say.
        self.is_guess = was_guess;
        let is_record = self
            .definitions
            .definition(symbol)
            .1
            .modifiers
            .contains(Modifiers::RECORD);
        let has_members =
            is_record || self.kind(symbol).is_type() || self.kind(symbol) == Kind::Shape;
        let lacking = Some(symbol).filter(|_| {
            has_members && !matches!(base, Value::Super(_)) && access != Access::Quoted
        });
        match (base, self.kind(symbol)) {
            (Value::Definition(_), Kind::Constant) if !is_record => {
                let content = self.held(base);
                self.select(content, name, access)
            }
            (Value::Definition(_), Kind::Function | Kind::Method)
                if matches!(name, "call" | "apply" | "bind") =>
            {
                self.is_guess = true;
                base.into()
            }
            // A derive may supply it.
            (Value::Definition(_), Kind::Type) => Meaning {
                names: Some(symbol),
                lacking,
                ..Value::Foreign.into()
            },
            (_, Kind::Class) if name == "__class__" => Value::Definition(symbol).into(),
            _ => Meaning {
                lacking,
                ..missing.into()
            },
        }
    }

    /// A member of a class or of its bases. The error says what a missing one must be.
    pub fn inherited(
        &mut self,
        class: Symbol,
        name: &str,
        skips_own: bool,
    ) -> Result<Meaning<'a>, Value<'a>> {
        let meaning = self.search_bases(class, name, skips_own, Access::Any)?;
        Ok(Meaning {
            value: self.unwrapped(meaning.value),
            ..meaning
        })
    }

    fn search_bases(
        &mut self,
        class: Symbol,
        name: &str,
        skips_own: bool,
        access: Access,
    ) -> Result<Meaning<'a>, Value<'a>> {
        let mut missing = UNKNOWN_RECEIVER;
        let mut found: Option<Meaning<'a>> = None;
        let mut pending = vec![(Value::Definition(class), 0)];
        let mut seen = FxHashSet::default();
        while let Some((next, depth)) = pending.pop() {
            self.ran_out |= depth > limits::NAME_CHAIN;
            let holder = match next {
                _ if !self.spend() => return Err(OVER_LIMIT),
                Value::Definition(holder) => holder,
                // A base that cannot be read comes first in the order, so it may have the member.
                other => {
                    self.is_guess |= found.is_none();
                    let is_foreign = matches!(other, Value::External | Value::Foreign)
                        && missing != UNRESOLVED_BASE;
                    missing = if is_foreign {
                        Value::Foreign
                    } else {
                        UNRESOLVED_BASE
                    };
                    continue;
                }
            };
            if !seen.insert(holder) {
                continue;
            }
            let own = if holder == class && skips_own {
                None
            } else {
                self.own_member(holder, name, access)
            };
            match (own, found) {
                (Some(own), None) => found = Some(own),
                // Two lines of bases have it, and their order is not as simple as this search.
                (Some(own), Some(_)) => {
                    self.is_guess = true;
                    self.rivals.extend(own.names.map(Value::Definition));
                }
                (None, _) => pending.extend(
                    self.bases(holder)
                        .into_iter()
                        .rev()
                        .map(|it| (it, depth + 1)),
                ),
            }
        }
        found.ok_or(missing)
    }

    /// The base classes, embedded types and traits of a type, in order.
    pub fn bases(&mut self, holder: Symbol) -> Vec<Value<'a>> {
        let definition = self.definitions.definition(holder).1;
        self.is_guess |= definition.is_repeated;
        let mut bases = Vec::new();
        if self.sees_extensions
            && let Some(extensions) = self.definitions.extensions(holder)
        {
            bases.extend(
                extensions
                    .traits
                    .iter()
                    .map(|base| base.map_or(Value::External, Value::Definition)),
            );
        }
        if self.is_alias(holder) {
            let content = self.content(holder);
            self.is_guess |= matches!(content, Value::Wrapped(..));
            bases.push(match self.unwrapped(content) {
                Value::Instance(aliased) => Value::Definition(aliased),
                other => other,
            });
        }
        if definition.receiver.is_none() {
            for base in &definition.bases {
                let base = self.evaluate(holder.file, *base);
                bases.push(self.settled(base));
            }
        }
        bases
    }

    fn own_member(&mut self, holder: Symbol, name: &str, access: Access) -> Option<Meaning<'a>> {
        let (symbols, definition) = self.definitions.definition(holder);
        let field = symbols
            .field(holder.id, name)
            .filter(|it| access != Access::Method || it.modifiers.contains(Modifiers::VARIANT));
        let mut members: Vec<_> = symbols
            .declared_in(Holder::Definition(holder.id), name)
            .map(|id| Symbol { id, ..holder })
            .into_iter()
            .collect();
        if self.sees_extensions
            && let Some(extensions) = self.definitions.extensions(holder)
        {
            members.extend(extensions.members.get(name).into_iter().flatten());
        }

        members.retain(|_| access != Access::Field);
        let Some((member, others)) = members.split_first() else {
            let field = field?;
            let value = match self.meaning(holder.file, field.value).value {
                Value::Unknown(_) => OPAQUE,
                value => value,
            };
            // A function in a field may be replaced, and may or may not be given the object. A descriptor gives what it likes.
            self.is_guess |= match value {
                Value::Instance(class) => {
                    self.kind(class) == Kind::Class && self.is_descriptor(class)
                }
                _ => {
                    !matches!(value, Value::Wrapped(..))
                        && !field.modifiers.contains(Modifiers::VARIANT)
                }
            };
            let names = Some(Symbol {
                id: field.declared_in,
                ..holder
            })
            .filter(|it| self.kind(*it).is_node() || self.kind(*it) == Kind::Namespace);
            return Some(Meaning {
                names,
                field_of: Some(holder),
                ..value.into()
            });
        };
        self.rivals
            .extend(others.iter().map(|other| Value::Definition(*other)));
        let is_also_assigned = field.is_some_and(|field| field.declared_in != member.id)
            && definition.kind == Kind::Class;
        self.is_guess |= !others.is_empty() || is_also_assigned || definition.is_repeated;

        let value = if self.kind(*member) == Kind::Property {
            self.content(*member)
        } else {
            Value::Definition(*member)
        };
        Some(Meaning {
            names: Some(*member),
            ..value.into()
        })
    }

    fn is_descriptor(&mut self, class: Symbol) -> bool {
        let (definitions, was_guess) = (self.definitions, self.is_guess);
        let has_hook = |it: Symbol| {
            definitions
                .definition(it)
                .0
                .declared_in(Holder::Definition(it.id), "__get__")
                .is_some()
        };
        let is_descriptor = has_hook(class)
            || self
                .bases(class)
                .into_iter()
                .filter_map(Value::definition)
                .any(has_hook);
        self.is_guess = was_guess;
        is_descriptor
    }
}
