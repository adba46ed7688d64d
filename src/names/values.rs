//! Works out what an expression stands for, through imports, re-exports, written types and base classes.

use super::definitions::{Imported, Index, Symbol};
use crate::base::path;
use crate::model::facts::Selector;
use crate::model::facts::symbols::{Expression, ExpressionId, Kind};
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::report::query::UnknownReason;
use crate::resolve::{Outcome, Part};

/// Lookups for one expression. Bounds both the recursion and the work on circular declarations.
const FUEL: usize = 150;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Value<'a> {
    Definition(Symbol),
    Instance(Symbol),
    /// The bases of a class.
    Super(Symbol),
    Module(FileId),
    /// A Python package, with or without `__init__.py`.
    Folder(&'a str),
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
    /// At run time the method may be another type's.
    pub is_virtual: bool,
}

impl<'a> From<Value<'a>> for Meaning<'a> {
    fn from(value: Value<'a>) -> Self {
        Self {
            value,
            names: if let Value::Definition(symbol) = value { Some(symbol) } else { None },
            is_virtual: false,
        }
    }
}

const OPAQUE: Value<'static> = Value::Unknown(UnknownReason::CallableValue);

pub struct Evaluator<'i, 'a> {
    index: &'i Index<'a>,
    fuel: usize,
}

impl<'i, 'a> Evaluator<'i, 'a> {
    pub fn new(index: &'i Index<'a>) -> Self {
        Self { index, fuel: FUEL }
    }

    fn spend(&mut self) -> Option<()> {
        self.fuel = self.fuel.checked_sub(1)?;
        Some(())
    }

    pub fn evaluate(&mut self, file: FileId, id: ExpressionId) -> Value<'a> {
        let expression = self.spend().and(self.index.symbols(file)).map(|symbols| symbols.expressions[id as usize]);
        expression
            .map_or(OPAQUE, |expression| self.step(file, expression, |this, base| this.evaluate(file, base)).value)
    }

    /// `inner` gives the value of the expression that this one is made of.
    pub fn step(
        &mut self,
        file: FileId,
        expression: Expression,
        inner: impl FnOnce(&mut Self, ExpressionId) -> Value<'a>,
    ) -> Meaning<'a> {
        let text = |id| self.index.symbols(file).map_or("", |symbols| symbols.text(id));
        Meaning::from(match expression {
            Expression::Name(name) => self.name(file, text(name)).unwrap_or(Value::External),
            Expression::Path(path) => self.path(file, text(path)),
            Expression::Macro(name) => match self.index.macros.get(text(name)).map(Vec::as_slice) {
                Some([only]) => Value::Definition(*only),
                several => several
                    .into_iter()
                    .flatten()
                    .find(|it| it.file == file)
                    .map_or(Value::External, |own| Value::Definition(*own)),
            },
            Expression::Local(id) => Value::Definition(Symbol { file, id }),
            Expression::Super(id) => Value::Super(Symbol { file, id }),
            Expression::Opaque => OPAQUE,
            Expression::Literal => Value::External,
            Expression::Computed => Value::Unknown(UnknownReason::ComputedCallee),
            Expression::Reflective => Value::Unknown(UnknownReason::ReflectiveCall),
            Expression::Member(base, name) => {
                let (name, base) = (text(name), inner(self, base));
                return self.member(base, name);
            }
            Expression::Call(base) => {
                let callee = inner(self, base);
                self.result(callee)
            }
            Expression::Instance(base) => {
                let class = inner(self, base);
                self.instance(class)
            }
            Expression::Index(base) => match inner(self, base) {
                // Type arguments.
                Value::Definition(generic) if self.kind(generic) != Kind::Constant => Value::Definition(generic),
                _ => Value::Unknown(UnknownReason::ComputedCallee),
            },
        })
    }

    pub fn kind(&self, symbol: Symbol) -> Kind {
        self.index.definition(symbol).1.kind
    }

    /// What a constant holds, or what a function returns.
    pub fn content(&mut self, symbol: Symbol) -> Value<'a> {
        self.index.definition(symbol).1.value.map_or(OPAQUE, |value| self.evaluate(symbol.file, value))
    }

    /// Follows constants to what they hold.
    pub fn settled(&mut self, mut value: Value<'a>) -> Value<'a> {
        while let Value::Definition(constant) = value
            && self.kind(constant) == Kind::Constant
        {
            value = self.content(constant);
        }
        value
    }

    fn result(&mut self, callee: Value<'a>) -> Value<'a> {
        match self.settled(callee) {
            Value::Definition(symbol) if matches!(self.kind(symbol), Kind::Class | Kind::Interface | Kind::Type) => {
                Value::Instance(symbol)
            }
            Value::Definition(symbol) => self.content(symbol),
            Value::External | Value::Foreign => Value::Foreign,
            reflective @ Value::Unknown(UnknownReason::ReflectiveCall) => reflective,
            _ => OPAQUE,
        }
    }

    fn instance(&mut self, class: Value<'a>) -> Value<'a> {
        match self.settled(class) {
            Value::Definition(alias) if self.kind(alias) == Kind::Type => match self.content(alias) {
                Value::Unknown(_) => Value::Instance(alias),
                aliased => aliased,
            },
            Value::Definition(symbol) => Value::Instance(symbol),
            Value::External | Value::Foreign => Value::Foreign,
            _ => OPAQUE,
        }
    }

    /// A name at the top level of a file, or `None` if nothing local declares it.
    fn name(&mut self, file: FileId, name: &str) -> Option<Value<'a>> {
        let (index, scope) = (self.index, self.index.scope(file));
        if self.spend().is_none() {
            return Some(OPAQUE);
        }
        if let Some(id) = scope.definitions.get(&(None, name)) {
            return Some(Value::Definition(Symbol { file, id: *id }));
        }
        if let Some(imported) = scope.imported.get(name) {
            return Some(self.imported(file, *imported));
        }
        self.in_package(file, name).or_else(|| {
            let is_visible_here = index.view.class(file).language() != Some(Language::Node);
            self.in_stars(file, name).filter(|_| is_visible_here)
        })
    }

    fn in_package(&self, file: FileId, name: &str) -> Option<Value<'a>> {
        let (folder, package) = self.index.go_package(file)?;
        self.index.package_names.get(&(folder, package, name)).map(|all| Value::Definition(all[0]))
    }

    fn in_stars(&mut self, file: FileId, name: &str) -> Option<Value<'a>> {
        let mut unresolved = None;
        for star in &self.index.scope(file).stars {
            match self.imported(file, *star) {
                Value::Module(source) if source != file => match self.offered(source, name) {
                    None => self.fuel += usize::from(self.index.scope(source).stars.is_empty()) * 2,
                    found => return found,
                },
                unknown @ Value::Unknown(UnknownReason::UnresolvedImport) => unresolved = Some(unknown),
                _ => {}
            }
        }
        unresolved
    }

    /// What other files get when they take a name from this one.
    pub fn offered(&mut self, file: FileId, name: &str) -> Option<Value<'a>> {
        match self.index.view.class(file).language()? {
            Language::Node => match self.index.facts.get(file)?.export(name) {
                Some(export) => {
                    self.name(file, export.local.as_deref().unwrap_or(name)).or_else(|| self.name(file, name))
                }
                None => self.spend().map_or(Some(OPAQUE), |()| self.in_stars(file, name)),
            },
            Language::Python if path::file_name(self.index.view.path(file)).starts_with("__init__.") => {
                let submodule = self.submodule(path::parent(self.index.view.path(file)), name);
                let is_bound = self.index.scope(file).definitions.contains_key(&(None, name))
                    || self.index.scope(file).imported.contains_key(name);
                submodule.filter(|_| !is_bound).or_else(|| self.name(file, name))
            }
            Language::Go => self.spend().and(self.in_package(file, name)),
            Language::Python | Language::Rust => self.name(file, name),
        }
    }

    fn submodule(&self, folder: &str, name: &str) -> Option<Value<'a>> {
        let (view, place) = (self.index.view, path::child(folder, name));
        let file = view.find(&format!("{place}/__init__.py")).or_else(|| view.find(&format!("{place}.py")));
        file.map(Value::Module)
            .or_else(|| view.within(&place).next().map(|inner| Value::Folder(&view.path(inner)[..place.len()])))
    }

    fn imported(&mut self, file: FileId, Imported { import, selector }: Imported) -> Value<'a> {
        let (index, written) = (self.index, &self.index.facts.imports(file)[import as usize]);
        let is_about_it = |part: Part| !matches!(part, Part::Name(at) | Part::Submodule(at) if Some(at) != selector);
        let Some(reference) =
            index.references(file, import).iter().find(|it| is_about_it(it.part)).filter(|_| self.spend().is_some())
        else {
            return OPAQUE;
        };
        let target = match reference.outcome {
            Outcome::Edge(target, _) if index.symbols(target).is_some() => target,
            Outcome::Edge(target, _) if index.view.is_opaque(target) => {
                return Value::Unknown(UnknownReason::UnresolvedImport);
            }
            Outcome::Edge(..) | Outcome::External | Outcome::NodeBuiltin | Outcome::Presumed => return Value::External,
            Outcome::Local if index.view.class(file).language() == Some(Language::Rust) => return Value::Foreign,
            Outcome::Local => return OPAQUE,
            _ => return Value::Unknown(UnknownReason::UnresolvedImport),
        };
        let name =
            selector.map(|at| &written.selectors[at as usize]).filter(|it| it.is_named()).map(|it| it.name.as_str());
        match (reference.part, name) {
            (Part::Segments(count), _) => {
                self.members(Value::Module(target), written.specifier.split("::").skip(count as usize))
            }
            (Part::Submodule(_), _) => Value::Module(target),
            // `import a.b.c` binds `a`.
            (_, None)
                if selector.is_none()
                    && written.specifier.contains('.')
                    && index.view.class(file).language() == Some(Language::Python) =>
            {
                let stem = path::without_extension(index.view.path(target));
                let top = path::ancestors(stem.strip_suffix("/__init__").unwrap_or(stem))
                    .nth(written.specifier.matches('.').count());
                top.map_or(OPAQUE, Value::Folder)
            }
            (_, None) => Value::Module(target),
            (_, Some("default")) => self.offered(target, "default").unwrap_or(Value::Module(target)),
            (_, Some(name)) => self.offered(target, name).unwrap_or(Value::Unknown(UnknownReason::UnresolvedImport)),
        }
    }

    fn path(&mut self, file: FileId, path: &str) -> Value<'a> {
        match self.index.scope(file).imported.get(path) {
            Some(imported) => self.imported(file, *imported),
            None => {
                let mut names = path.split("::");
                let first = self.name(file, names.next().unwrap_or(Selector::MODULE));
                self.members(first.unwrap_or(Value::External), names)
            }
        }
    }

    fn members<'n>(&mut self, start: Value<'a>, names: impl Iterator<Item = &'n str>) -> Value<'a> {
        names.fold(start, |value, name| self.member(value, name).value)
    }

    pub fn member(&mut self, base: Value<'a>, name: &str) -> Meaning<'a> {
        let unknown = Value::Unknown(UnknownReason::UnknownReceiver);
        Meaning::from(match base {
            Value::Module(file) => self.offered(file, name).unwrap_or(unknown),
            Value::Folder(folder) => match self.index.view.find(&path::child(folder, "__init__.py")) {
                Some(initialiser) => self.offered(initialiser, name).unwrap_or(unknown),
                None => self.submodule(folder, name).unwrap_or(unknown),
            },
            Value::Definition(symbol) | Value::Instance(symbol) | Value::Super(symbol) => {
                return self.member_of(symbol, base, name);
            }
            Value::External | Value::Foreign => base,
            Value::Unknown(UnknownReason::UnresolvedImport | UnknownReason::ReflectiveCall) => base,
            Value::Unknown(_) => unknown,
        })
    }

    fn member_of(&mut self, symbol: Symbol, base: Value<'a>, name: &str) -> Meaning<'a> {
        let missing = match self.inherited(symbol, name, matches!(base, Value::Super(_))) {
            Ok(mut found) => {
                found.is_virtual &= matches!(base, Value::Instance(_)) || self.kind(symbol) == Kind::Interface;
                return found;
            }
            Err(missing) => missing,
        };
        match (base, self.kind(symbol)) {
            (Value::Definition(_), Kind::Constant) => {
                let content = self.content(symbol);
                self.member(content, name)
            }
            (Value::Definition(_), Kind::Function | Kind::Method) if matches!(name, "call" | "apply" | "bind") => {
                base.into()
            }
            (Value::Definition(_), Kind::Type) => match self.content(symbol) {
                Value::Instance(aliased) => self.member(Value::Definition(aliased), name),
                // An enum's variant, or what a derive supplies.
                _ => Meaning { value: Value::Foreign, names: Some(symbol), is_virtual: false },
            },
            (_, Kind::Class) if name == "__class__" => Value::Definition(symbol).into(),
            _ => missing.into(),
        }
    }

    /// A member of a class or of its bases. The error says what a missing one must be.
    pub fn inherited(&mut self, class: Symbol, name: &str, skips_own: bool) -> Result<Meaning<'a>, Value<'a>> {
        let mut missing = Value::Unknown(UnknownReason::UnknownReceiver);
        let (mut pending, mut seen) = (vec![class], Vec::new());
        while let Some(holder) = pending.pop().filter(|_| self.spend().is_some()) {
            if let Some(found) = self.own_member(holder, name).filter(|_| holder != class || !skips_own) {
                return Ok(found);
            }
            seen.push(holder);
            let definition = self.index.definition(holder).1;
            let implemented = self
                .index
                .traits
                .get(&holder)
                .into_iter()
                .flatten()
                .map(|base| base.map_or(Value::External, Value::Definition));
            let mut bases: Vec<_> = implemented.collect();
            for base in definition.bases.iter().filter(|_| definition.receiver.is_none()) {
                let base = self.evaluate(holder.file, *base);
                bases.push(self.settled(base));
            }
            for base in bases.into_iter().rev() {
                match base {
                    Value::Definition(base) if !seen.contains(&base) => pending.push(base),
                    Value::Definition(_) => {}
                    Value::External | Value::Foreign if missing != Value::Unknown(UnknownReason::UnresolvedBase) => {
                        missing = Value::Foreign
                    }
                    _ => missing = Value::Unknown(UnknownReason::UnresolvedBase),
                }
            }
        }
        Err(missing)
    }

    fn own_member(&mut self, holder: Symbol, name: &str) -> Option<Meaning<'a>> {
        let (index, scope) = (self.index, self.index.scope(holder.file));
        let nested = scope.definitions.get(&(Some(holder.id), name)).map(|id| Symbol { id: *id, ..holder });
        let Some(member) = nested.or_else(|| index.attached.get(&(holder, name)).map(|all| all[0])) else {
            let field = scope.fields.get(&(holder.id, name))?;
            let value = match self.evaluate(holder.file, field.value) {
                Value::Unknown(_) => OPAQUE,
                value => value,
            };
            return Some(Meaning { value, names: Some(Symbol { id: field.declared_in, ..holder }), is_virtual: false });
        };
        let value = if self.kind(member) == Kind::Property { self.content(member) } else { Value::Definition(member) };
        Some(Meaning {
            value,
            names: Some(member),
            is_virtual: self.kind(holder) == Kind::Interface || index.overridden.contains(&member),
        })
    }
}
