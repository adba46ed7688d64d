//! Works out what an expression stands for, through imports, re-exports, written types and base classes.

use std::mem::{replace, take};

use super::definitions::{Definitions, Symbol};
use super::{Doubt, DoubtReason, Lookup, ModuleId, Target, Viewpoint};
use crate::base::limits;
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
    ran_out: bool,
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
        self.meaning(file, id).value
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
            Expression::Member(base, name) => {
                let base = inner(self, base);
                self.member(base, symbols.text(name))
            }
            Expression::Call(base) => {
                let callee = inner(self, base);
                self.result(callee).into()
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
                _ => Value::Unknown(UnknownReason::ComputedCallee).into(),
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
    pub fn content(&mut self, symbol: Symbol) -> Value<'a> {
        let definition = self.definitions.definition(symbol).1;
        self.is_guess |= definition.is_repeated;
        definition
            .value
            .map_or(OPAQUE, |value| self.evaluate(symbol.file, value))
    }

    /// Follows constants to what they hold.
    pub fn settled(&mut self, mut value: Value<'a>) -> Value<'a> {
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
            Value::Definition(symbol) if self.kind(symbol).is_type() => Value::Instance(symbol),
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
            Value::Definition(alias) if self.kind(alias) == Kind::Type => match self.content(alias)
            {
                Value::Unknown(_) => Value::Instance(alias),
                aliased => aliased,
            },
            Value::Definition(symbol) => Value::Instance(symbol),
            Value::External | Value::Foreign => Value::Foreign,
            _ => OPAQUE,
        }
    }

    fn name(&mut self, module: ModuleId, name: &str) -> Value<'a> {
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

    fn path(&mut self, module: ModuleId, path: &str) -> Meaning<'a> {
        let names = &self.definitions.names;
        let routes = match self.definitions.path_import(module, path) {
            Some(import) => names
                .rules(module.file)
                .route(names, module.file, import, None),
            None => Vec::new(),
        };
        let mut meanings = Vec::new();
        for route in routes.iter().filter(|route| route.start != Target::Opaque) {
            meanings.push(self.members(
                self.value_of_target(route.start),
                route.path.iter().copied(),
            ));
        }
        let Some((first, others)) = meanings.split_first() else {
            let mut segments = path.split("::");
            let start = self.name(module, segments.next().unwrap_or(""));
            return self.members(start, segments);
        };
        for other in others.iter().filter(|other| other.value != first.value) {
            self.rivals.push(other.value);
            self.is_guess = true;
        }
        *first
    }

    fn members<'n>(
        &mut self,
        start: Value<'a>,
        names: impl Iterator<Item = &'n str>,
    ) -> Meaning<'a> {
        let mut meaning = Meaning::from(start);
        for name in names {
            // A name with more after it is a module, where a function has the same name.
            if meaning
                .value
                .definition()
                .is_some_and(|symbol| self.kind(symbol).is_function())
                && let Some(module) = self
                    .rivals
                    .pop_if(|rival| matches!(rival, Value::Module(_)))
            {
                meaning = module.into();
            }
            meaning = self.member(meaning.value, name);
        }
        meaning
    }

    /// The macro of the same file, else the only one of its name.
    fn macro_named(&mut self, file: FileId, name: &str) -> Value<'a> {
        let all = self.definitions.macros(name);
        let chosen = if all.len() == 1 {
            all.first()
        } else {
            all.iter().find(|it| it.file == file)
        };
        if chosen.is_none() {
            self.rivals
                .extend(all.iter().map(|symbol| Value::Definition(*symbol)));
        }
        chosen.map_or(Value::External, |symbol| Value::Definition(*symbol))
    }
}
