//! A file's definitions and what their code calls or names. Only the queries need these.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::base::digest::Fingerprint;

/// Indices into the lists of one `Symbols`.
pub type TextId = u32;
pub type DefinitionId = u32;
pub type ExpressionId = u32;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Symbols {
    pub definitions: Vec<Definition>,
    /// Each is listed once, after the ones that it is made of.
    pub expressions: Vec<Expression>,
    pub uses: Vec<Use>,
    pub fields: Vec<Field>,
    /// Rust's `impl Trait for Type`, as (type, trait).
    pub implementations: Vec<(ExpressionId, ExpressionId)>,
    /// Of the tokens outside every definition, imports included.
    pub outside: Fingerprint,
    texts: String,
    text_ends: Vec<u32>,
    /// The nodes, sorted by qualified name.
    #[serde(skip)]
    by_name: OnceLock<Vec<DefinitionId>>,
}

impl Symbols {
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok().filter(Self::is_consistent)
    }

    /// Checked once, so that readers can index freely.
    fn is_consistent(&self) -> bool {
        let is_definition = |id: DefinitionId| (id as usize) < self.definitions.len();
        let is_expression = |id: &ExpressionId| (*id as usize) < self.expressions.len();
        let is_ordered = |(index, expression): (ExpressionId, &Expression)| match *expression {
            Expression::Local(id) | Expression::Super(id) => is_definition(id),
            Expression::Member(base, _)
            | Expression::Call(base)
            | Expression::Index(base)
            | Expression::Instance(base) => base < index,
            _ => true,
        };
        let is_whole = |(index, it): (DefinitionId, &Definition)| {
            it.parent.is_none_or(|parent| parent < index)
                && it.bases.iter().chain(&it.receiver).chain(&it.value).all(is_expression)
        };
        (0..).zip(&self.expressions).all(is_ordered)
            && (0..).zip(&self.definitions).all(is_whole)
            && self.uses.iter().all(|it| is_expression(&it.expression) && it.owner.is_none_or(is_definition))
            && self
                .fields
                .iter()
                .all(|it| is_expression(&it.value) && is_definition(it.class) && is_definition(it.declared_in))
            && self.implementations.iter().all(|(subject, base)| is_expression(subject) && is_expression(base))
    }

    pub fn add_text(&mut self, text: &str) -> TextId {
        self.texts.push_str(text);
        self.text_ends.push(self.texts.len() as u32);
        self.text_ends.len() as TextId - 1
    }

    pub fn text(&self, id: TextId) -> &str {
        let end_of = |id: usize| self.text_ends.get(id).map_or(0, |end| *end as usize);
        self.texts.get(end_of((id as usize).wrapping_sub(1))..end_of(id as usize)).unwrap_or("")
    }

    pub fn definition(&self, id: DefinitionId) -> &Definition {
        &self.definitions[id as usize]
    }

    /// The definitions that are nodes, with their qualified names.
    pub fn nodes(&self) -> impl Iterator<Item = (DefinitionId, &str)> {
        (0..)
            .zip(&self.definitions)
            .filter(|(_, it)| it.kind != Kind::Namespace)
            .map(|(id, it)| (id, self.text(it.qualified)))
    }

    pub fn node_named(&self, qualified: &str) -> Option<DefinitionId> {
        let name = |id: &DefinitionId| self.text(self.definition(*id).qualified);
        let sorted = self.by_name.get_or_init(|| {
            let mut ids: Vec<_> = self.nodes().map(|(id, _)| id).collect();
            ids.sort_unstable_by_key(name);
            ids
        });
        sorted.binary_search_by_key(&qualified, name).ok().map(|at| sorted[at])
    }
}

/// All the definitions of one qualified name in a file: overloads, accessors, Go's `init`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Definition {
    pub name: TextId,
    pub qualified: TextId,
    pub kind: Kind,
    pub line: u32,
    /// Of its own tokens, without those of the definitions inside it.
    pub digest: u64,
    pub parent: Option<DefinitionId>,
    /// Declared inside a function, so that no outside name leads to it.
    pub is_local: bool,
    /// The type that a Go or Rust method is written apart from.
    pub receiver: Option<ExpressionId>,
    /// A class's bases, a struct's embedded types, or the trait that a Rust method implements.
    pub bases: Vec<ExpressionId>,
    /// What a function returns, or what a constant or alias is.
    pub value: Option<ExpressionId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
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
}

/// Code that stands for a value, with each local variable replaced by what is known of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Expression {
    /// A name to look up in the module.
    Name(TextId),
    /// A Rust path that starts at a module, spelled as its import is.
    Path(TextId),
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
    Member(ExpressionId, TextId),
    Call(ExpressionId),
    Index(ExpressionId),
    /// A value of the type that the inner expression names.
    Instance(ExpressionId),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Use {
    /// `None` for code at the top level.
    pub owner: Option<DefinitionId>,
    pub expression: ExpressionId,
    pub line: u32,
    /// For a call, the callee as written.
    pub callee: Option<TextId>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Field {
    pub class: DefinitionId,
    pub name: TextId,
    pub value: ExpressionId,
    /// The class itself, or the method that first assigns it.
    pub declared_in: DefinitionId,
}

/// The name that a callee ends with, and whether it is a member of something.
pub fn last_name(callee: &str) -> Option<(&str, bool)> {
    let before = callee.trim_end_matches(|c: char| c.is_alphanumeric() || matches!(c, '_' | '$' | '#'));
    (before.len() < callee.len()).then(|| (&callee[before.len()..], !before.is_empty()))
}
