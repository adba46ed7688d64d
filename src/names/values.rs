//! Works out what an expression stands for, through imports, re-exports, written types and base classes.

use std::mem::{replace, take};

use super::definitions::{Definitions, Symbol};
use super::{Doubt, DoubtReason, Lookup, ModuleId, Target, Viewpoint};
use crate::base::limits;
use crate::model::index::types::{Modifiers, Opening, Wrapper};
use crate::model::index::{Expression, ExpressionId, Kind, Symbols};
use crate::model::view::FileId;
use crate::report::query::UnknownReason;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Value<'a> {
    Definition(Symbol),
    Instance(Symbol),
    /// The bases of a class.
    Super(Symbol),
    Module(ModuleId),
    /// A Python package with no `__init__.py`, and some file below it.
    Folder(&'a str, FileId),
    /// Code outside the view, or a value of a built-in type.
    External,
    /// What external code gave back, which may be an object of ours.
    Foreign,
    Unknown(UnknownReason),
    /// A built-in value around what an expression of a file stands for. It never leaves `names`.
    Wrapped(Wrapper, FileId, ExpressionId),
}

#[derive(Clone, Copy)]
pub struct Meaning<'a> {
    pub value: Value<'a>,
    /// The definition that the last step of the expression names.
    pub names: Option<Symbol>,
    /// It is a method of an object, so another type's may run in its place.
    pub is_on_instance: bool,
    /// No step was the likeliest of several, so it is a ground for an error.
    pub is_sure: bool,
    /// The type or object that has no member of the name that the last step asks for, as far as its text goes.
    pub lacking: Option<Symbol>,
    /// The type whose field the last step names.
    pub field_of: Option<Symbol>,
}

impl Meaning<'_> {
    /// The definition that it certainly is, or is an instance of.
    pub fn certain_symbol(self) -> Option<Symbol> {
        match self.value {
            Value::Definition(symbol) | Value::Instance(symbol) if self.is_sure => Some(symbol),
            _ => None,
        }
    }
}

impl Value<'_> {
    pub fn definition(self) -> Option<Symbol> {
        if let Self::Definition(symbol) = self {
            Some(symbol)
        } else {
            None
        }
    }
}

impl<'a> From<Value<'a>> for Meaning<'a> {
    fn from(value: Value<'a>) -> Self {
        Self {
            value,
            names: value.definition(),
            is_on_instance: false,
            is_sure: true,
            lacking: None,
            field_of: None,
        }
    }
}

pub(super) const OPAQUE: Value<'static> = Value::Unknown(UnknownReason::CallableValue);
pub(super) const OVER_LIMIT: Value<'static> = Value::Unknown(UnknownReason::LookupLimit);

/// An answer that a view keeps, with its cost, so that the limits fall alike whichever thread came first.
#[derive(Clone)]
pub(super) struct Evaluated<'a> {
    meaning: Meaning<'a>,
    rivals: Vec<Value<'a>>,
    steps: usize,
    depth: usize,
}

/// Evaluates one expression. Make a new one for the next, since it keeps notes on the way.
pub struct Evaluator<'d, 'a> {
    pub(super) definitions: &'d Definitions<'a>,
    /// The expressions that are being evaluated, so that a circular declaration ends.
    open: Vec<(FileId, ExpressionId)>,
    steps: usize,
    pub(super) ran_out: bool,
    pub(super) sees_extensions: bool,
    /// The other things that a name on the way is bound to.
    pub(super) rivals: Vec<Value<'a>>,
    /// Some step of the current expression was the likeliest of several.
    pub(super) is_guess: bool,
    /// Counts the circular declarations that were cut short. An answer that rests on one is not kept.
    cuts: usize,
    deepest: usize,
}

impl<'d, 'a> Evaluator<'d, 'a> {
    pub fn new(definitions: &'d Definitions<'a>) -> Self {
        let (open, rivals) = Default::default();
        Self {
            definitions,
            open,
            steps: 0,
            ran_out: false,
            sees_extensions: true,
            rivals,
            is_guess: false,
            cuts: 0,
            deepest: 0,
        }
    }

    /// For finding the extensions themselves.
    pub(super) fn without_extensions(definitions: &'d Definitions<'a>) -> Self {
        Self {
            sees_extensions: false,
            ..Self::new(definitions)
        }
    }

    pub fn has_rival(&self, symbol: Symbol) -> bool {
        self.rivals.contains(&Value::Definition(symbol))
    }

    /// Counts one step. False once a limit is reached.
    pub(super) fn spend(&mut self) -> bool {
        self.steps += 1;
        self.ran_out |=
            self.steps > limits::EXPRESSION_STEPS || self.open.len() > limits::NAME_CHAIN;
        !self.ran_out
    }

    pub fn evaluate(&mut self, file: FileId, id: ExpressionId) -> Value<'a> {
        let value = self.meaning(file, id).value;
        self.unwrapped(value)
    }

    /// Whether every step so far has been certain.
    pub fn is_sure(&self) -> bool {
        !self.is_guess && !self.ran_out
    }

    pub fn meaning(&mut self, file: FileId, id: ExpressionId) -> Meaning<'a> {
        let Some(symbols) = self.definitions.symbols(file) else {
            return OPAQUE.into();
        };
        if !self.spend() {
            return OVER_LIMIT.into();
        }
        if self.open.contains(&(file, id)) {
            self.cuts += 1;
            return OPAQUE.into();
        }
        let kept = self
            .definitions
            .evaluated
            .get(&(file, id))
            .filter(|_| self.sees_extensions);
        let own = match kept {
            Some(kept) => {
                self.steps += kept.steps;
                self.rivals.extend(&kept.rivals);
                kept
            }
            None => self.work_out(file, symbols, id),
        };
        self.deepest = self.deepest.max(self.open.len() + own.depth);
        self.ran_out |= self.deepest > limits::NAME_CHAIN || self.steps > limits::EXPRESSION_STEPS;
        self.is_guess |= !own.meaning.is_sure;
        if self.ran_out {
            OVER_LIMIT.into()
        } else {
            own.meaning
        }
    }

    fn work_out(&mut self, file: FileId, symbols: &'a Symbols, id: ExpressionId) -> Evaluated<'a> {
        let (cuts, steps, level) = (self.cuts, self.steps, self.open.len());
        let outer = (
            take(&mut self.is_guess),
            take(&mut self.rivals),
            replace(&mut self.deepest, level),
        );
        self.open.push((file, id));
        let meaning = self.step(file, symbols, id, |this, base| this.meaning(file, base));
        self.open.pop();
        let own = Evaluated {
            meaning,
            rivals: take(&mut self.rivals),
            steps: self.steps - steps,
            depth: self.deepest - level + 1,
        };
        (self.is_guess, self.rivals, self.deepest) = outer;
        self.rivals.extend(&own.rivals);
        if self.cuts == cuts && !self.ran_out && self.sees_extensions {
            self.definitions.evaluated.keep((file, id), own.clone());
        }
        own
    }

    /// `inner` gives the meaning of the expression that this one is made of.
    pub(super) fn step(
        &mut self,
        file: FileId,
        symbols: &'a Symbols,
        id: ExpressionId,
        inner: impl Fn(&mut Self, ExpressionId) -> Meaning<'a>,
    ) -> Meaning<'a> {
        let inner = |this: &mut Self, base| {
            let meaning = inner(this, base);
            this.is_guess |= !meaning.is_sure;
            meaning.value
        };
        let meaning = match symbols.expression(id) {
            Expression::Name(name, scope) => self
                .name(ModuleId { file, scope }, symbols.text(name))
                .into(),
            Expression::Path(path, scope) => {
                self.path(ModuleId { file, scope }, symbols.text(path))
            }
            Expression::Macro(name) => self.macro_named(file, symbols.text(name)).into(),
            Expression::Local(id) => Value::Definition(Symbol { file, id }).into(),
            Expression::Super(id) => Value::Super(Symbol { file, id }).into(),
            Expression::Opaque => OPAQUE.into(),
            Expression::Literal | Expression::Text(_) => Value::External.into(),
            Expression::Computed => Value::Unknown(UnknownReason::ComputedCallee).into(),
            Expression::Reflective => Value::Unknown(UnknownReason::ReflectiveCall).into(),
            Expression::Member(base, name, access) => {
                let base = inner(self, base);
                self.select(base, symbols.text(name), access)
            }
            Expression::Call(base) => {
                let passed_on = match symbols.expression(base) {
                    Expression::Member(object, name, _) => {
                        let was_guess = self.is_guess;
                        let object = inner(self, object);
                        let passed_on = self.passed_on(file, object, symbols.text(name));
                        self.is_guess = if passed_on.is_some() {
                            self.is_guess
                        } else {
                            was_guess
                        };
                        passed_on
                    }
                    _ => None,
                };
                let call = || {
                    let callee = inner(self, base);
                    self.result(callee)
                };
                passed_on.unwrap_or_else(call).into()
            }
            Expression::Wrapped(base, Wrapper::Unsure) => {
                self.is_guess = true;
                inner(self, base).into()
            }
            Expression::Wrapped(base, wrapper) => Value::Wrapped(wrapper, file, base).into(),
            Expression::Opened(base, opening) => {
                let whole = inner(self, base);
                self.open_up(whole, opening).into()
            }
            Expression::Result(base, position) | Expression::Parameter(base, position) => {
                let callee = inner(self, base);
                let is_result = matches!(symbols.expression(id), Expression::Result(..));
                self.part_of_signature(callee, position as usize, is_result)
                    .into()
            }
            Expression::Instance(base) => {
                let class = inner(self, base);
                self.instance(class).into()
            }
            Expression::Index(base) => match inner(self, base) {
                // Type arguments.
                Value::Definition(generic) if self.kind(generic) != Kind::Constant => {
                    Value::Definition(generic).into()
                }
                whole => match self.open_up(whole, Opening::Item) {
                    Value::Unknown(_) => Value::Unknown(UnknownReason::ComputedCallee).into(),
                    item => item.into(),
                },
            },
        };
        if self.ran_out {
            OVER_LIMIT.into()
        } else {
            Meaning {
                is_sure: !self.is_guess,
                ..meaning
            }
        }
    }

    /// The method that runs when a class, or `super`, is called.
    pub fn constructor(&mut self, callee: Value<'a>) -> Option<Meaning<'a>> {
        let (class, skips_own) = match callee {
            Value::Definition(class) if self.kind(class) == Kind::Class => (class, false),
            Value::Super(class) => (class, true),
            _ => return None,
        };
        let name = self.definitions.names.rules(class.file).constructor();
        let method = self.inherited(class, name, skips_own).ok()?;
        Some(Meaning {
            is_sure: !self.is_guess,
            ..method
        })
    }

    pub fn kind(&self, symbol: Symbol) -> Kind {
        self.definitions.kind(symbol)
    }

    /// What a constant holds, or what a function returns.
    pub(super) fn content(&mut self, symbol: Symbol) -> Value<'a> {
        let definition = self.definitions.definition(symbol).1;
        self.is_guess |= definition.is_repeated;
        definition
            .value
            .map_or(OPAQUE, |value| self.meaning(symbol.file, value).value)
    }

    /// Follows constants to what they hold.
    pub fn settled(&mut self, value: Value<'a>) -> Value<'a> {
        let value = self.held(value);
        self.unwrapped(value)
    }

    pub(super) fn held(&mut self, mut value: Value<'a>) -> Value<'a> {
        let mut passed = Vec::new();
        while let Value::Definition(constant) = value
            && self.kind(constant) == Kind::Constant
        {
            value = if passed.contains(&constant) {
                OPAQUE
            } else {
                self.content(constant)
            };
            passed.push(constant);
        }
        value
    }

    fn result(&mut self, callee: Value<'a>) -> Value<'a> {
        match self.settled(callee) {
            Value::Definition(symbol) if self.kind(symbol).is_type() => {
                self.instance(Value::Definition(symbol))
            }
            // A field or a variable of a function's type.
            Value::Instance(shape)
                if let Some(first) = self
                    .definitions
                    .definition(shape)
                    .1
                    .results
                    .iter()
                    .flatten()
                    .next() =>
            {
                self.meaning(shape.file, *first).value
            }
            Value::Definition(variant) if self.kind(variant) == Kind::Shape => {
                self.content(variant)
            }
            Value::Definition(symbol) => {
                // A decorator may make it return something else, as `contextmanager` does.
                self.is_guess |= self.definitions.definition(symbol).1.signature.is_none();
                self.content(symbol)
            }
            Value::External | Value::Foreign => Value::Foreign,
            reflective @ Value::Unknown(UnknownReason::ReflectiveCall) => reflective,
            _ => OPAQUE,
        }
    }

    fn instance(&mut self, class: Value<'a>) -> Value<'a> {
        match self.settled(class) {
            Value::Definition(alias) if self.is_alias(alias) => match self.content(alias) {
                Value::Unknown(_) => Value::Instance(alias),
                aliased => aliased,
            },
            Value::Definition(symbol) => Value::Instance(symbol),
            Value::External | Value::Foreign => Value::Foreign,
            _ => OPAQUE,
        }
    }

    pub(super) fn is_alias(&self, symbol: Symbol) -> bool {
        let definition = self.definitions.definition(symbol).1;
        matches!(definition.kind, Kind::Type | Kind::Shape)
            && definition.value.is_some()
            && definition.signature.is_none()
            && !definition.modifiers.contains(Modifiers::DEFINED)
    }

    pub(super) fn name(&mut self, module: ModuleId, name: &str) -> Value<'a> {
        match self.definitions.names.lookup_inside(module, name) {
            Lookup::Unknown(doubt) if self.has_unresolved_star(doubt) => {
                Value::Unknown(UnknownReason::UnresolvedImport)
            }
            lookup => self.value_of(lookup, Value::External),
        }
    }

    fn has_unresolved_star(&self, doubt: Doubt) -> bool {
        let names = &self.definitions.names;
        let stars = names
            .rules(doubt.file)
            .stars(names, doubt.file.into(), Viewpoint::Inside);
        doubt.reason == DoubtReason::ForeignStar
            && stars.iter().any(|star| star.start == Target::Unresolved)
    }

    /// The likeliest meaning of a name. The others are noted as its rivals.
    pub fn value_of(&mut self, lookup: Lookup<'a>, otherwise: Value<'a>) -> Value<'a> {
        let found = match lookup {
            Lookup::Found(found) => found,
            Lookup::Unknown(Doubt {
                reason: DoubtReason::Limit,
                ..
            }) => return OVER_LIMIT,
            Lookup::Absent | Lookup::Unknown(_) => return otherwise,
        };
        for rival in &found.targets[1..] {
            self.rivals.push(self.value_of_target(*rival));
            self.is_guess = true;
        }
        self.value_of_target(found.targets[0])
    }

    pub fn value_of_target(&self, target: Target<'a>) -> Value<'a> {
        match target {
            Target::Declared(module, name) => self
                .definitions
                .declared(module, name)
                .map_or(OPAQUE, Value::Definition),
            Target::Module(module) => Value::Module(module),
            Target::Folder(folder, inner) => Value::Folder(folder, inner),
            Target::External => Value::External,
            Target::Opaque => OPAQUE,
            Target::Unresolved => Value::Unknown(UnknownReason::UnresolvedImport),
        }
    }
}
