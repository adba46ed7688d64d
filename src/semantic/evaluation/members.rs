//! Finds a member of a module, a class or an object, through base classes, traits and embedded types.

use rustc_hash::FxHashSet;

use super::Evaluation;
use crate::base::limits;
use crate::model::index::types::Wrapper;
use crate::model::index::types::{Access, Modifiers};
use crate::model::index::uses::Receiver;
use crate::model::index::{ExpressionId, Holder, Kind};
use crate::model::view::FileId;
use crate::report::query::UnknownReason;
use crate::semantic::meaning::OPAQUE;
use crate::semantic::{Hook, Meaning, Symbol, Value};

const UNKNOWN_RECEIVER: Value = Value::Unknown(UnknownReason::UnknownReceiver);
const UNRESOLVED_BASE: Value = Value::Unknown(UnknownReason::UnresolvedBase);

pub struct Base {
    pub meaning: Meaning,
    /// `None` for what an alias stands for.
    pub written: Option<(FileId, ExpressionId)>,
    /// Only some of its members may be taken over, or none need be given.
    pub is_partial: bool,
}

impl Evaluation<'_, '_> {
    pub fn select(&mut self, holder: Value, name: &str, access: Access) -> Meaning {
        let semantics = self.semantics;
        self.unwrapped(holder).then(|holder| match holder {
            Value::Module(module) => {
                semantics.meaning_of_lookup(semantics.names.lookup(module, name), UNKNOWN_RECEIVER)
            }
            Value::Folder(package) => semantics
                .names
                .in_folder(package, name)
                .map_or(UNKNOWN_RECEIVER, |target| {
                    semantics.value_of_target(&target)
                })
                .into(),
            Value::Definition(symbol) | Value::Instance(symbol) | Value::Super(symbol) => {
                self.member_of(symbol, holder, name, access)
            }
            Value::External
            | Value::Foreign
            | Value::Unknown(
                UnknownReason::UnresolvedImport
                | UnknownReason::ReflectiveCall
                | UnknownReason::LookupLimit,
            ) => holder.into(),
            Value::Unknown(_) | Value::Wrapped(..) => UNKNOWN_RECEIVER.into(),
        })
    }

    fn member_of(&mut self, symbol: Symbol, holder: Value, name: &str, access: Access) -> Meaning {
        let kind = self.kind(symbol);
        if kind == Kind::Shape && self.is_alias(symbol) {
            return self
                .content(symbol)
                .then(|aliased| self.select(aliased, name, access));
        }
        // Whether a base may have a missing member after all is for the lineage to say.
        let missing = match self.search_bases(holder, name, access) {
            Ok(found) => {
                return Meaning {
                    is_on_instance: !matches!(holder, Value::Definition(_)),
                    ..found
                };
            }
            Err(missing) => missing,
        };
        let is_record = symbol.modifiers(self.semantics).contains(Modifiers::RECORD);
        let has_members = is_record || kind.is_type() || kind == Kind::Shape;
        let lacking = Some(symbol).filter(|_| {
            has_members && !matches!(holder, Value::Super(_)) && access != Access::Quoted
        });
        match (
            holder,
            kind,
            self.semantics.names.rules(symbol.file).hook(name),
        ) {
            (Value::Definition(_), Kind::Constant, _) if !is_record => self
                .held(holder)
                .then(|content| self.select(content, name, access)),
            (Value::Definition(_), Kind::Function | Kind::Method, Some(Hook::CallsFunction)) => {
                Meaning::from(holder).likely_if(true)
            }
            // A derive may supply it.
            (Value::Definition(_), Kind::Type, _) => Meaning {
                names: Some(symbol),
                lacking,
                ..Value::Foreign.into()
            },
            (_, Kind::Class, Some(Hook::OwnClass)) => Value::Definition(symbol).into(),
            _ => Meaning {
                lacking,
                ..missing.into()
            },
        }
    }

    /// The error says what a missing member must be.
    pub fn search_bases(
        &mut self,
        start: Value,
        name: &str,
        access: Access,
    ) -> Result<Meaning, Value> {
        let (Value::Definition(class) | Value::Instance(class) | Value::Super(class)) = start
        else {
            return Err(UNKNOWN_RECEIVER);
        };
        let (mut missing, mut found) = (UNKNOWN_RECEIVER, None::<Meaning>);
        // Gathers the doubts of every base on the way.
        let (mut way, mut has_partial_base) = (Meaning::from(start), false);
        let (mut pending, mut seen) = (vec![(Value::Definition(class), 0)], FxHashSet::default());
        while let Some((next, depth)) = pending.pop() {
            self.ran_out |= depth > limits::NAME_CHAIN;
            if !self.spend() {
                return Err(Meaning::over_limit().value);
            }
            let Value::Definition(holder) = next else {
                // A base that cannot be read comes first in the order, so it may have the member.
                way = way.likely_if(found.is_none());
                let is_foreign =
                    matches!(next, Value::External | Value::Foreign) && missing != UNRESOLVED_BASE;
                missing = if is_foreign {
                    Value::Foreign
                } else {
                    UNRESOLVED_BASE
                };
                continue;
            };
            if !seen.insert(holder) {
                continue;
            }
            let own = if start == Value::Super(holder) {
                None
            } else {
                self.own_member(holder, name, access)
            };
            match own {
                // Two lines of bases have it, and their order is not as simple as this search.
                Some(own) if found.is_some() => {
                    way = way
                        .likely_if(true)
                        .with_alternatives(own.names.map(Value::Definition))
                }
                Some(own) => found = Some(own),
                None => {
                    way = way.likely_if(holder.definition(self.semantics).is_repeated);
                    for base in self.bases(holder).into_iter().rev() {
                        pending.push((base.meaning.value, depth + 1));
                        has_partial_base |= base.is_partial;
                        way = way.after(base.meaning);
                    }
                }
            }
        }
        // What was left out of one base may come from another that cannot be read.
        found
            .map(|member| {
                member
                    .after(way)
                    .likely_if(has_partial_base && missing != UNKNOWN_RECEIVER)
            })
            .ok_or(missing)
    }

    /// The traits, embedded types and base classes of a type, in order. Every walk of bases goes through this.
    pub fn bases(&mut self, holder: Symbol) -> Vec<Base> {
        let (definition, mut bases) = (holder.definition(self.semantics), Vec::new());
        if self.sees_extensions
            && let Some(extensions) = self.semantics.extensions(holder)
        {
            bases.extend(extensions.traits.iter().map(|base| {
                Base {
                    meaning: base
                        .definition
                        .map_or(Value::External, Value::Definition)
                        .into(),
                    written: Some(base.written),
                    is_partial: false,
                }
            }));
        }
        if self.is_alias(holder) {
            let content = self.content(holder);
            let is_partial = matches!(content.value, Value::Wrapped(Wrapper::Partial, ..));
            let content = content.then(|content| {
                self.unwrapped(content)
                    .likely_if(matches!(content, Value::Wrapped(..)) && !is_partial)
            });
            let meaning = content.then(|content| match content {
                Value::Instance(aliased) => Value::Definition(aliased).into(),
                other => other.into(),
            });
            bases.push(Base {
                meaning,
                written: None,
                is_partial,
            });
        }
        for base in definition
            .bases
            .iter()
            .filter(|_| definition.receiver.is_none())
        {
            let meaning = self.meaning(holder.file, *base);
            let is_partial = matches!(meaning.value, Value::Wrapped(Wrapper::Partial, ..));
            let meaning = meaning
                .then(|value| self.unwrapped(value))
                .then(|value| self.settled(value));
            bases.push(Base {
                meaning,
                written: Some((holder.file, *base)),
                is_partial,
            });
        }
        bases
    }

    pub(super) fn own_member(
        &mut self,
        holder: Symbol,
        name: &str,
        access: Access,
    ) -> Option<Meaning> {
        let (symbols, definition) = self.semantics.definition(holder);
        let field = symbols.field(holder.id, name).filter(|field| {
            !matches!(access, Access::Method | Access::Item)
                || field.modifiers.contains(Modifiers::VARIANT)
        });
        let mut members = Vec::from_iter(
            symbols
                .declared_in(Holder::Definition(holder.id), name)
                .map(|id| Symbol { id, ..holder }),
        );
        if self.sees_extensions
            && let Some(extensions) = self.semantics.extensions(holder)
        {
            members.extend(extensions.members.get(name).into_iter().flatten());
        }
        members.retain(|_| access != Access::Field);
        let Some((member, others)) = members.split_first() else {
            let field = field?;
            let held = self.meaning(holder.file, field.value).then(|value| {
                if let Value::Unknown(_) = value {
                    OPAQUE.into()
                } else {
                    value.into()
                }
            });
            // A function in a field may be replaced, and may or may not be given the object. A descriptor gives what it likes.
            let may_differ = match held.value {
                Value::Instance(class) => {
                    self.kind(class) == Kind::Class && self.is_descriptor(class)
                }
                value => {
                    !matches!(value, Value::Wrapped(..))
                        && !field.modifiers.contains(Modifiers::VARIANT)
                }
            };
            let names = Some(Symbol {
                id: field.declared_in,
                ..holder
            })
            .filter(|declarer| self.kind(*declarer) != Kind::Shape);
            return Some(
                Meaning {
                    names,
                    field_of: Some(holder),
                    ..held
                }
                .likely_if(may_differ),
            );
        };
        let is_also_assigned = field.is_some_and(|field| field.declared_in != member.id)
            && definition.kind == Kind::Class;
        let found = if self.kind(*member) == Kind::Property {
            self.content(*member)
        } else {
            Value::Definition(*member).into()
        };
        let found = Meaning {
            names: Some(*member),
            ..found
        }
        .with_alternatives(others.iter().copied().map(Value::Definition));
        // A call on a value passes over a function that takes no `self`, to a trait or through `Deref`.
        let signature = member.definition(self.semantics).signature.as_ref();
        let is_passed_over =
            access == Access::Method && signature.is_some_and(|own| own.receiver == Receiver::None);
        Some(found.likely_if(
            !others.is_empty() || is_also_assigned || definition.is_repeated || is_passed_over,
        ))
    }

    fn is_descriptor(&mut self, class: Symbol) -> bool {
        let semantics = self.semantics;
        let Some(getter) = semantics.names.rules(class.file).descriptor_method() else {
            return false;
        };
        let has_getter = |own: Symbol| {
            own.symbols(semantics)
                .declared_in(Holder::Definition(own.id), getter)
                .is_some()
        };
        has_getter(class)
            || self
                .bases(class)
                .into_iter()
                .filter_map(|base| base.meaning.value.definition())
                .any(has_getter)
    }
}
