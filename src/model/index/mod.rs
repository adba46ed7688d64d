//! A file's index: its scopes and definitions, and what its code calls or names. It is decoded only for the files that are asked.

mod respelled;
pub mod scopes;
pub mod types;
pub mod uses;

use std::sync::OnceLock;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use self::scopes::ScopeId;
use self::scopes::{Binding, Reference, Scope};
use self::types::{Access, Application, Modifiers, Opening, Wrapper};
use self::types::{Spelled, Spellings};
use self::uses::MacroCall;
use self::uses::{Guard, Parameter, Signature, Use};
use super::facts::LazyList;

/// Indices into the lists of one `Symbols`.
pub type TextId = u32;
pub type DefinitionId = u32;
pub type ExpressionId = u32;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Symbols {
    /// Every name and string, each followed by a space. It is stored apart, so that it can be searched alone.
    #[serde(skip)]
    texts: String,
    pub definitions: Vec<Definition>,
    /// Each is listed once, after the ones that it is made of.
    pub expressions: Vec<Expression>,
    /// Most files are opened only for their definitions.
    uses: LazyList<Use>,
    pub scopes: LazyList<Scope>,
    /// In the order of the text, as are the references.
    pub bindings: LazyList<Binding>,
    pub references: LazyList<Reference>,
    pub applications: LazyList<Application>,
    #[serde(skip)]
    has_consistent_uses: OnceLock<bool>,
    /// Sorted by class and name.
    pub fields: Vec<Field>,
    /// Rust's `impl Trait for Type`, as (type, trait).
    pub implementations: Vec<(ExpressionId, ExpressionId)>,
    /// Of the tokens outside every definition, imports included.
    pub outside: u64,
    /// The same without the imports and the lists of exports: of the code that loading the file runs.
    pub statements: u64,
    pub guards: Vec<Guard>,
    /// Those whose arguments are not known to be code.
    pub macro_calls: LazyList<MacroCall>,
    /// The first line of each run of statements that cannot be reached.
    pub cut_off: Vec<u32>,
    /// Some binding is marked as global. Most files are spared decoding theirs by this.
    pub has_globals: bool,
    text_ends: Vec<u32>,
    /// The nodes, sorted by qualified name.
    #[serde(skip)]
    by_name: OnceLock<Vec<DefinitionId>>,
    /// The definitions that a name can lead to, sorted by their holders and names.
    by_holder: Vec<DefinitionId>,
}

impl Symbols {
    pub fn decode(bytes: &[u8], texts: &[u8]) -> Option<Self> {
        let mut symbols: Self = postcard::from_bytes(bytes).ok()?;
        symbols.texts = str::from_utf8(texts).ok()?.to_owned();
        symbols.is_consistent().then_some(symbols)
    }

    /// Checked once, so that readers can index freely.
    fn is_consistent(&self) -> bool {
        let is_definition = |id: DefinitionId| (id as usize) < self.definitions.len();
        let is_expression = |id: &ExpressionId| (*id as usize) < self.expressions.len();
        let is_ordered = |(index, expression): (ExpressionId, &Expression)| match *expression {
            Expression::Local(id) | Expression::Super(id) => is_definition(id),
            other => other.base().is_none_or(|base| base < index),
        };
        let is_whole = |(index, it): (DefinitionId, &Definition)| {
            it.parent.is_none_or(|parent| parent < index)
                && it
                    .bases
                    .iter()
                    .chain(&it.receiver)
                    .chain(&it.value)
                    .chain(it.results.iter().flatten())
                    .chain(&it.parameter_values)
                    .all(is_expression)
        };
        (0..).zip(&self.expressions).all(is_ordered)
            && (0..).zip(&self.definitions).all(is_whole)
            && self.by_holder.iter().copied().all(is_definition)
            && self.fields.iter().all(|it| {
                is_expression(&it.value) && is_definition(it.class) && is_definition(it.declared_in)
            })
            && self
                .implementations
                .iter()
                .all(|(subject, base)| is_expression(subject) && is_expression(base))
    }

    pub fn uses(&self) -> &[Use] {
        let is_expression = |id: &ExpressionId| (*id as usize) < self.expressions.len();
        let is_consistent = |used: &Use| {
            is_expression(&used.expression)
                && used
                    .owner
                    .is_none_or(|id| (id as usize) < self.definitions.len())
                && used
                    .call
                    .iter()
                    .all(|call| call.objects.iter().all(is_expression))
        };
        if *self
            .has_consistent_uses
            .get_or_init(|| self.uses.iter().all(is_consistent))
        {
            &self.uses
        } else {
            &[]
        }
    }

    /// Completes an index that has all its definitions.
    pub fn finish(&mut self, uses: Vec<Use>) {
        let mut fields = std::mem::take(&mut self.fields);
        fields.sort_by(|one, other| {
            (one.class, self.text(one.name)).cmp(&(other.class, self.text(other.name)))
        });
        self.fields = fields;
        let mut named: Vec<_> = (0..self.definitions.len() as DefinitionId)
            .filter(|id| self.holder(*id).is_some())
            .collect();
        named.sort_by_cached_key(|id| (self.holder(*id), self.text(self.definition(*id).name)));
        (self.uses, self.by_holder) = (uses.into(), named);
    }

    pub fn encode_texts(&self) -> Bytes {
        self.texts.clone().into()
    }

    pub fn add_text(&mut self, text: &str) -> TextId {
        self.texts.extend([text, " "]);
        self.text_ends.push(self.texts.len() as u32);
        self.text_ends.len() as TextId - 1
    }

    pub fn text(&self, id: TextId) -> &str {
        let end_of = |id: usize| self.text_ends.get(id).map_or(0, |end| *end as usize);
        self.texts
            .get(end_of((id as usize).wrapping_sub(1))..end_of(id as usize).saturating_sub(1))
            .unwrap_or("")
    }

    pub fn definition(&self, id: DefinitionId) -> &Definition {
        &self.definitions[id as usize]
    }

    /// The definitions that are nodes, with their qualified names.
    pub fn nodes(&self) -> impl Iterator<Item = (DefinitionId, &str)> {
        (0..)
            .zip(&self.definitions)
            .filter(|(_, it)| it.kind.is_node())
            .map(|(id, it)| (id, self.text(it.qualified)))
    }

    pub fn node_named(&self, qualified: &str) -> Option<DefinitionId> {
        let name = |id: &DefinitionId| self.text(self.definition(*id).qualified);
        let sorted = self.by_name.get_or_init(|| {
            let mut ids: Vec<_> = self.nodes().map(|(id, _)| id).collect();
            ids.sort_unstable_by_key(name);
            ids
        });
        sorted
            .binary_search_by_key(&qualified, name)
            .ok()
            .map(|at| sorted[at])
    }

    /// What a class, an object or a module declares under a name.
    pub fn declared_in(&self, holder: Holder, name: &str) -> Option<DefinitionId> {
        let key = |id: &DefinitionId| (self.holder(*id), self.text(self.definition(*id).name));
        let (sorted, wanted) = (&self.by_holder, (Some(holder), name));
        sorted
            .get(sorted.partition_point(|id| key(id) < wanted))
            .copied()
            .filter(|id| key(id) == wanted)
    }

    /// `None` for a definition that no name leads to from outside: a local one, a macro, or a detached method.
    pub fn holder(&self, id: DefinitionId) -> Option<Holder> {
        let definition = self.definition(id);
        if definition.receiver.is_some() || definition.kind == Kind::Macro {
            return None;
        }
        match definition.parent {
            None if definition.is_local => None,
            None => Some(Holder::FILE),
            Some(parent)
                if self.definition(parent).kind == Kind::Namespace
                    && definition.scope != ScopeId::FILE =>
            {
                Some(Holder::Module(definition.scope))
            }
            Some(parent) => Some(Holder::Definition(parent)),
        }
    }

    pub fn field(&self, class: DefinitionId, name: &str) -> Option<&Field> {
        let found = self
            .fields
            .binary_search_by_key(&(class, name), |field| (field.class, self.text(field.name)));
        found.ok().map(|index| &self.fields[index])
    }

    /// In the order of their names.
    pub fn fields_of(&self, class: DefinitionId) -> &[Field] {
        let first = self.fields.partition_point(|it| it.class < class);
        &self.fields[first..self.fields.partition_point(|it| it.class <= class)]
    }

    /// The definitions that a class, an interface or an object holds directly.
    pub fn members_of(
        &self,
        class: DefinitionId,
    ) -> impl Iterator<Item = (DefinitionId, &Definition)> {
        let end = self.definition(class).span.end;
        let later = (class + 1..).zip(&self.definitions[class as usize + 1..]);
        later
            .take_while(move |(_, it)| it.span.start < end || it.is_repeated)
            .filter(move |(_, it)| it.parent == Some(class))
    }

    pub fn expression(&self, id: ExpressionId) -> Expression {
        self.expressions[id as usize]
    }

    /// Whether some class takes a member from its bases, as with `super().save()`.
    pub fn asks_base_for(&self, member: &str) -> bool {
        self.expressions.iter().any(|expression| {
            matches!(*expression, Expression::Member(base, own, _) if self.text(own) == member && matches!(self.expression(base), Expression::Super(_)))
        })
    }

    pub fn name_of<'s>(&'s self, reference: &'s scopes::Reference) -> &'s str {
        match &reference.referent {
            scopes::Referent::Bound(id) => &self.bindings[id.0 as usize].name,
            scopes::Referent::Free(name, _) => name,
        }
    }

    /// The name that an expression ends with: `c` for `a.b.c`.
    pub fn last_name_of(&self, id: ExpressionId) -> Option<&str> {
        match self.expression(id) {
            Expression::Name(name, _)
            | Expression::Member(_, name, _)
            | Expression::Macro(name) => Some(self.text(name)),
            Expression::Path(path, _) => self.text(path).rsplit(':').next(),
            Expression::Local(id) => Some(self.text(self.definition(id).name)),
            _ => None,
        }
    }

    /// The strings that could be names or paths, each with its use.
    pub fn strings(&self) -> impl Iterator<Item = (&Use, &str)> {
        self.uses()
            .iter()
            .filter_map(|used| match self.expression(used.expression) {
                Expression::Text(text) => Some((used, self.text(text))),
                _ => None,
            })
    }

    pub fn parameter_names<'s>(
        &'s self,
        function: &'s Definition,
    ) -> impl Iterator<Item = &'s str> {
        function.parameters().iter().map(|it| self.text(it.name))
    }

    pub fn choices<'s>(&'s self, definition: &'s Definition) -> impl Iterator<Item = &'s str> {
        definition.choices.iter().map(|text| self.text(*text))
    }

    /// An expression and those that it is made of, outermost first.
    pub fn steps(&self, whole: ExpressionId) -> impl Iterator<Item = ExpressionId> {
        std::iter::successors(Some(whole), |part| self.expression(*part).base())
    }

    pub fn decorators<'s>(&'s self, definition: &'s Definition) -> impl Iterator<Item = &'s str> {
        definition.decorators.iter().map(|text| self.text(*text))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holder {
    /// The file itself, or a module in it.
    Module(ScopeId),
    Definition(DefinitionId),
}

impl Holder {
    pub const FILE: Self = Self::Module(ScopeId::FILE);
}

/// All the definitions of one qualified name in a file: overloads, accessors, Go's `init`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Definition {
    pub name: TextId,
    pub qualified: TextId,
    pub kind: Kind,
    pub line: u32,
    /// Of its own tokens, without those of the definitions inside it.
    #[serde(with = "postcard::fixint::le")]
    pub digest: u64,
    /// The same without the bodies of functions.
    #[serde(with = "postcard::fixint::le")]
    pub declared_digest: u64,
    /// Of the tokens that loading its file may run.
    #[serde(with = "postcard::fixint::le")]
    pub loaded_digest: u64,
    pub last_line: u32,
    /// The bytes of its declaration; of the last one, where it has several.
    pub span: std::ops::Range<u32>,
    /// The module around it.
    pub scope: ScopeId,
    /// It is declared more than once, as overloads and `cfg` twins are.
    pub is_repeated: bool,
    /// A JavaScript `class`, `const` or `let`, which cannot be read before its line has run.
    pub is_lexical: bool,
    /// Its decorators or attributes as written, without `@` or `#[]`. A Python class has `metaclass=…` too.
    pub decorators: Vec<TextId>,
    /// `None` when it is no function, or something other than its parameter list decides what it takes.
    pub signature: Option<Signature>,
    /// Its parameters as they are written, where it has no `signature`.
    pub written_parameters: Vec<Parameter>,
    pub parent: Option<DefinitionId>,
    /// Declared inside a function, so that no outside name leads to it.
    pub is_local: bool,
    /// The type that a Go or Rust method is written apart from.
    pub receiver: Option<ExpressionId>,
    /// A class's bases, a struct's embedded types, or the trait that a Rust method implements.
    pub bases: Vec<ExpressionId>,
    /// What a function returns, or what a constant or alias is.
    pub value: Option<ExpressionId>,
    /// Each result of a function, where it may have several.
    pub results: Option<Vec<ExpressionId>>,
    /// A value of each parameter's written type, where arguments are held to those.
    pub parameter_values: Vec<ExpressionId>,
    /// How many type arguments it needs, and how many it takes.
    pub type_parameters: (u32, u32),
    pub modifiers: Modifiers,
    /// The literals that a type allows. Of a function: the keys of the mapping that each `return` writes out.
    pub choices: Vec<TextId>,
    pub spellings: Spellings,
}

impl Definition {
    pub fn parameters(&self) -> &[Parameter] {
        self.signature
            .as_ref()
            .map_or(&self.written_parameters, |it| &it.parameters)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    Function,
    Macro,
    Method,
    /// A method that is read like a field.
    Property,
    Class,
    /// An interface or trait: a call through it lands in some other type.
    Interface,
    Type,
    Constant,
    /// An inline module. It qualifies names but is no node.
    Namespace,
    /// A type with no name of its own: an object type, a variant, the type of a function. It is no node.
    Shape,
}

impl Kind {
    pub fn is_function(self) -> bool {
        matches!(self, Self::Function | Self::Method | Self::Property)
    }

    pub fn is_node(self) -> bool {
        !matches!(self, Self::Namespace | Self::Shape)
    }

    pub fn is_type(self) -> bool {
        matches!(self, Self::Class | Self::Interface | Self::Type)
    }
}

/// Code that stands for a value, with each local variable replaced by what is known of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Expression {
    /// A name that an import or a module binds, with the scope of that binding.
    Name(TextId, ScopeId),
    /// A Rust path that starts at a module, spelled as its import is, with its scope.
    Path(TextId, ScopeId),
    /// A string that could be a name or a path. `*` stands for a computed end.
    Text(TextId),
    Macro(TextId),
    Local(DefinitionId),
    /// The bases of a class.
    Super(DefinitionId),
    /// A variable of which nothing is known.
    Opaque,
    /// A value of a built-in type.
    Literal,
    Computed,
    Reflective,
    Member(ExpressionId, TextId, Access),
    Call(ExpressionId),
    Index(ExpressionId),
    /// A value of the type that the inner expression names.
    Instance(ExpressionId),
    Wrapped(ExpressionId, Wrapper),
    Opened(ExpressionId, Opening),
    /// One of the later results of calling something.
    Result(ExpressionId, u32),
    /// What something that is called expects at a position.
    Parameter(ExpressionId, u32),
    /// The same under a name.
    Keyword(ExpressionId, TextId),
    /// What a test is given for a parameter of this name.
    Requested(TextId),
}

impl Expression {
    /// Whether it is called on a value, in a language that keeps methods apart from other members.
    pub fn is_method(self) -> bool {
        matches!(self, Self::Member(.., Access::Method))
    }

    /// The expression that this one is made of.
    pub fn base(self) -> Option<ExpressionId> {
        match self {
            Self::Member(base, ..)
            | Self::Call(base)
            | Self::Index(base)
            | Self::Instance(base)
            | Self::Wrapped(base, _)
            | Self::Opened(base, _)
            | Self::Result(base, _)
            | Self::Parameter(base, _)
            | Self::Keyword(base, _) => Some(base),
            _ => None,
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Field {
    pub class: DefinitionId,
    pub name: TextId,
    pub value: ExpressionId,
    /// The class itself, or the method that first assigns it.
    pub declared_in: DefinitionId,
    pub line: u32,
    /// The byte at which its declaration starts.
    pub start: u32,
    pub modifiers: Modifiers,
    pub written_type: Option<Spelled>,
}

/// The name that a callee ends with, and whether it is a member of something.
pub fn last_name(callee: &str) -> Option<(&str, bool)> {
    let before =
        callee.trim_end_matches(|c: char| c.is_alphanumeric() || matches!(c, '_' | '$' | '#'));
    (before.len() < callee.len()).then(|| (&callee[before.len()..], !before.is_empty()))
}
