//! Works out what an expression stands for, through imports, re-exports, written types and base classes.
//!
//! Each step gives a `Meaning` that says how sure it is. All that an `Evaluation` keeps is its account of the work.

mod members;
mod own_type;
mod paths;
mod wrappers;

use std::mem::replace;

pub use self::wrappers::Passed;
use super::meaning::OPAQUE;
use super::{
    Doubt, DoubtReason, Lookup, Meaning, ModuleId, Semantics, Symbol, Target, Value, Viewpoint,
};
use crate::base::limits;
use crate::model::index::Definition;
use crate::model::index::types::{Access, Modifiers, Opening, Wrapper};
use crate::model::index::{Expression, ExpressionId, Kind, Symbols};
use crate::model::view::FileId;
use crate::report::query::UnknownReason;

/// An answer that a state keeps, with its cost, so that the limits fall alike whichever thread came first.
#[derive(Clone)]
pub struct Kept {
    meaning: Meaning,
    steps: usize,
    depth: usize,
}

/// The work on one question.
pub struct Evaluation<'s, 'a> {
    semantics: &'s Semantics<'a>,
    /// The expressions that are being evaluated, so that a circular declaration ends.
    open: Vec<(FileId, ExpressionId)>,
    steps: usize,
    deepest: usize,
    /// Counts the circular declarations that were cut short. An answer that rests on one is not kept.
    cuts: usize,
    ran_out: bool,
    sees_extensions: bool,
}

impl<'s, 'a> Evaluation<'s, 'a> {
    pub fn new(semantics: &'s Semantics<'a>) -> Self {
        Self {
            semantics,
            open: Vec::new(),
            steps: 0,
            deepest: 0,
            cuts: 0,
            ran_out: false,
            sees_extensions: true,
        }
    }

    /// For finding the extensions themselves.
    pub fn without_extensions(semantics: &'s Semantics<'a>) -> Self {
        Self {
            sees_extensions: false,
            ..Self::new(semantics)
        }
    }

    /// An answer as others get it: out of its wrapper, and unknown if a limit was reached.
    pub fn finish(mut self, work: impl FnOnce(&mut Self) -> Meaning) -> Meaning {
        let mut meaning = work(&mut self);
        if let Value::Wrapped(..) = meaning.value {
            let contents = self.unwrapped(meaning.value);
            meaning = Meaning {
                value: contents.value,
                ..meaning
            }
            .after(contents);
        }
        if self.ran_out {
            Meaning::over_limit()
        } else {
            meaning
        }
    }

    /// Counts one step. False once a limit is reached.
    fn spend(&mut self) -> bool {
        self.steps += 1;
        self.ran_out |=
            self.steps > limits::EXPRESSION_STEPS || self.open.len() > limits::NAME_CHAIN;
        !self.ran_out
    }

    fn kind(&self, symbol: Symbol) -> Kind {
        symbol.kind(self.semantics)
    }

    pub fn meaning(&mut self, file: FileId, id: ExpressionId) -> Meaning {
        let Some(symbols) = self.semantics.symbols(file) else {
            return OPAQUE.into();
        };
        if !self.spend() {
            return Meaning::over_limit();
        }
        if self.open.contains(&(file, id)) {
            self.cuts += 1;
            return OPAQUE.into();
        }
        let own = match self
            .semantics
            .memory
            .meanings
            .get(&(file, id))
            .filter(|_| self.sees_extensions)
        {
            Some(kept) => {
                self.steps += kept.steps;
                kept
            }
            None => self.work_out(file, symbols, id),
        };
        self.deepest = self.deepest.max(self.open.len() + own.depth);
        self.ran_out |= self.deepest > limits::NAME_CHAIN || self.steps > limits::EXPRESSION_STEPS;
        if self.ran_out {
            Meaning::over_limit()
        } else {
            own.meaning
        }
    }

    fn work_out(&mut self, file: FileId, symbols: &Symbols, id: ExpressionId) -> Kept {
        let (cuts, steps, level) = (self.cuts, self.steps, self.open.len());
        let outer_deepest = replace(&mut self.deepest, level);
        self.open.push((file, id));
        let meaning = self.step(file, symbols, id, |this, base| this.meaning(file, base));
        self.open.pop();
        let own = Kept {
            meaning,
            steps: self.steps - steps,
            depth: replace(&mut self.deepest, outer_deepest) - level + 1,
        };
        if self.cuts == cuts && !self.ran_out && self.sees_extensions {
            self.semantics.memory.meanings.keep((file, id), own.clone());
        }
        own
    }

    /// `inner` gives the meaning of the expression that this one is made of.
    pub fn step(
        &mut self,
        file: FileId,
        symbols: &Symbols,
        id: ExpressionId,
        inner: impl Fn(&mut Self, ExpressionId) -> Meaning,
    ) -> Meaning {
        // What else the inner expression may be is a use of its own, and no value of the whole.
        let from = |this: &mut Self, base, step: &dyn Fn(&mut Self, Value) -> Meaning| {
            let base = inner(this, base);
            step(this, base.value).plain().likely_if(!base.is_sure)
        };
        let meaning = match symbols.expression(id) {
            Expression::Name(name, scope) => {
                self.name(ModuleId { file, scope }, symbols.text(name))
            }
            Expression::Path(path, scope) => {
                self.path(ModuleId { file, scope }, symbols.text(path))
            }
            Expression::Macro(name) => self.macro_named(file, symbols.text(name)),
            Expression::Local(id) => Value::Definition(Symbol { file, id }).into(),
            Expression::Super(id) => Value::Super(Symbol { file, id }).into(),
            Expression::Opaque => OPAQUE.into(),
            Expression::Literal | Expression::Text(_) => Value::External.into(),
            Expression::Computed => Value::Unknown(UnknownReason::ComputedCallee).into(),
            Expression::Reflective => Value::Unknown(UnknownReason::ReflectiveCall).into(),
            Expression::Member(base, name, access) => {
                let (holder, name) = (inner(self, base), symbols.text(name));
                let member = self
                    .select(holder.value, name, access)
                    .likely_if(!holder.is_sure);
                let member = match member.names.filter(|own| self.kind(*own) == Kind::Property) {
                    Some(property) => self.as_of_receiver(member, property, holder.value),
                    None => member,
                };
                member.with_alternatives(
                    holder
                        .alternatives
                        .into_iter()
                        .map(|other| self.select(other, name, Access::Any).value),
                )
            }
            Expression::Call(callee) => match symbols.expression(callee) {
                Expression::Member(object, method, _) => {
                    let object = inner(self, object);
                    match self.passed_on(file, object.value, symbols.text(method)) {
                        Some(contents) => contents.plain().likely_if(!object.is_sure),
                        None => from(self, callee, &|this, method| {
                            this.result_on(method, object.value)
                        }),
                    }
                }
                _ => from(self, callee, &Self::result),
            },
            Expression::Wrapped(base, Wrapper::Unsure) => {
                from(self, base, &|_, value| value.into()).likely_if(true)
            }
            Expression::Wrapped(base, wrapper) => Value::Wrapped(wrapper, file, base).into(),
            Expression::Opened(base, opening) => {
                from(self, base, &|this, whole| this.open_up(whole, opening))
            }
            Expression::Result(base, position) => from(self, base, &|this, callee| {
                this.result_at(callee, position as usize)
            }),
            Expression::Parameter(base, position) => from(self, base, &|this, callee| {
                this.parameter_at(callee, position as usize)
            }),
            Expression::Keyword(base, name) => from(self, base, &|this, callee| {
                this.parameter_named(callee, symbols.text(name))
            }),
            Expression::Requested(name) => self.requested(file, symbols.text(name)),
            Expression::Instance(base) => from(self, base, &Self::instance),
            Expression::Index(base) => from(self, base, &Self::subscript),
        };
        if self.ran_out {
            Meaning::over_limit()
        } else {
            meaning
        }
    }

    fn subscript(&mut self, whole: Value) -> Meaning {
        match whole {
            Value::Definition(generic)
                if self.kind(generic) != Kind::Constant
                    && self
                        .semantics
                        .names
                        .rules(generic.file)
                        .has_type_subscripts() =>
            {
                whole.into()
            }
            _ => self.open_up(whole, Opening::Item).then(|item| match item {
                Value::Unknown(_) => Value::Unknown(UnknownReason::ComputedCallee).into(),
                item => item.into(),
            }),
        }
    }

    pub fn constructor(&mut self, callee: Value) -> Option<Meaning> {
        let class = match callee {
            Value::Definition(class) if self.kind(class) == Kind::Class => class,
            Value::Super(class) => class,
            _ => return None,
        };
        self.search_bases(
            callee,
            self.semantics.names.rules(class.file).constructor(),
            Access::Any,
        )
        .ok()
    }

    /// What a constant holds, or what a function returns.
    fn content(&mut self, symbol: Symbol) -> Meaning {
        let definition = symbol.definition(self.semantics);
        let content = definition.value.map_or(OPAQUE.into(), |value| {
            self.meaning(symbol.file, value).plain()
        });
        content.likely_if(definition.is_repeated)
    }

    /// What a fixture hands to a test, once its runner has waited for it or drawn from it.
    fn requested(&mut self, asker: FileId, name: &str) -> Meaning {
        let Some(fixture) =
            self.semantics
                .names
                .rules(asker)
                .requested(self.semantics, asker, name)
        else {
            return OPAQUE.into();
        };
        let modifiers = fixture.modifiers(self.semantics);
        self.content(fixture).then(|given| match given {
            _ if modifiers.gives_future() => self.open_up(given, Opening::Await),
            _ if modifiers.contains(Modifiers::GENERATOR)
                && !modifiers.contains(Modifiers::INFERRED) =>
            {
                self.open_up(given, Opening::Element)
            }
            _ => given.into(),
        })
    }

    pub fn settled(&mut self, value: Value) -> Meaning {
        self.held(value).then(|held| self.unwrapped(held))
    }

    /// Follows constants to what they hold, which may be in a wrapper.
    fn held(&mut self, value: Value) -> Meaning {
        let (mut held, mut passed) = (Meaning::from(value), Vec::new());
        while let Value::Definition(constant) = held.value
            && self.kind(constant) == Kind::Constant
        {
            held = held.then(|_| {
                if passed.contains(&constant) {
                    OPAQUE.into()
                } else {
                    self.content(constant)
                }
            });
            passed.push(constant);
        }
        held
    }

    fn result(&mut self, callee: Value) -> Meaning {
        self.settled(callee).then(|callee| match callee {
            Value::Definition(class) if self.kind(class).is_type() => self.instance(callee),
            // A field or a variable of a function's type.
            Value::Instance(shape)
                if let Definition {
                    results: Some(results),
                    value: None,
                    ..
                } = shape.definition(self.semantics)
                    && let Some(first) = results.first() =>
            {
                self.meaning(shape.file, *first)
            }
            Value::Instance(shape)
                if shape
                    .modifiers(self.semantics)
                    .contains(Modifiers::CALLABLE) =>
            {
                self.content(shape)
            }
            Value::Definition(variant) if self.kind(variant) == Kind::Shape => {
                self.content(variant)
            }
            // A decorator may make it return something else, as `contextmanager` does.
            Value::Definition(function) => self
                .content(function)
                .likely_if(function.definition(self.semantics).signature.is_none()),
            Value::External | Value::Foreign => Value::Foreign.into(),
            Value::Unknown(UnknownReason::ReflectiveCall) => callee.into(),
            _ => OPAQUE.into(),
        })
    }

    fn instance(&mut self, class: Value) -> Meaning {
        self.settled(class).then(|class| match class {
            Value::Definition(alias) if self.is_alias(alias) => {
                self.content(alias).then(|aliased| match aliased {
                    Value::Unknown(_) => Value::Instance(alias).into(),
                    aliased => aliased.into(),
                })
            }
            Value::Definition(class) => Value::Instance(class).into(),
            Value::External | Value::Foreign => Value::Foreign.into(),
            _ => OPAQUE.into(),
        })
    }

    fn is_alias(&self, symbol: Symbol) -> bool {
        let definition = symbol.definition(self.semantics);
        matches!(definition.kind, Kind::Type | Kind::Shape)
            && definition.value.is_some()
            && definition.signature.is_none()
            && !definition
                .modifiers
                .intersects(Modifiers::DEFINED | Modifiers::CALLABLE)
    }

    fn name(&self, module: ModuleId, name: &str) -> Meaning {
        match self.semantics.names.lookup_inside(module, name) {
            Lookup::Unknown(doubt) if self.has_unresolved_star(doubt) => {
                Value::Unknown(UnknownReason::UnresolvedImport).into()
            }
            lookup => {
                let names = &self.semantics.names;
                let has_rival = matches!(lookup, Lookup::Found(_))
                    && names
                        .rules(module.file)
                        .has_unlisted_rival(names, module, name);
                self.semantics
                    .meaning_of_lookup(lookup, Value::External)
                    .likely_if(has_rival)
            }
        }
    }

    fn has_unresolved_star(&self, doubt: Doubt) -> bool {
        let names = &self.semantics.names;
        doubt.reason == DoubtReason::ForeignStar
            && names
                .rules(doubt.file)
                .stars(names, doubt.file.into(), Viewpoint::Inside)
                .iter()
                .any(|star| star.start == Target::Unresolved)
    }
}
