//! Reads definitions and uses. Each language only says what its nodes are; scopes and types are worked out here.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Declarations, nesting};
use crate::model::facts::{ListWriter, Tokens, name_hash};
use crate::model::index::uses::{Failures, Marks, Passing, Receiver, Use};
use crate::model::index::{DefinitionId, Expression, ExpressionId, Field, Kind, Symbols, TextId};
use crate::syntax::tree::{Node, Raw, Syntax};

/// What one language knows of its own tree.
pub struct SymbolRules {
    /// The kinds of node for which `declaration`, `variables` or `fields` can have an answer. No other is asked.
    pub declaring_kinds: &'static [&'static str],
    /// The same for `guard`.
    pub guarding_kinds: &'static [&'static str],
    pub declaration: for<'a> fn(Node<'a>) -> Option<Declaration<'a>>,
    pub variables: for<'a> fn(Node<'a>) -> Vec<Variable<'a>>,
    pub fields: for<'a> fn(Node<'a>) -> Vec<(&'a str, Known<'a>)>,
    pub step: for<'a> fn(Node<'a>) -> Step<'a>,
    /// The part of a written type that names what a value of it is an instance of.
    pub core_of_type: for<'a> fn(Node<'a>) -> Step<'a>,
    /// Whether nothing in this node calls or names anything.
    pub is_inert: fn(Node<'_>) -> bool,
    /// What a node says of all that is inside it.
    pub marks: fn(Node<'_>) -> Marks,
    /// The part of a node in which failures are expected, and which ones.
    pub guard: for<'a> fn(Node<'a>) -> Option<(Node<'a>, Failures)>,
    /// What a function takes, given its decorators. `None` when something else may decide that.
    pub parameters: for<'a> fn(Node<'a>, &[&str]) -> Option<Parameters<'a>>,
    /// The value of a string, and whether a computed part follows it.
    pub string: for<'a> fn(Node<'a>) -> Option<(&'a str, bool)>,
}

pub struct Parameters<'a> {
    pub receiver: Receiver,
    /// Each one's name, how it is passed, and whether it may be left out.
    pub list: Vec<(&'a str, Passing, bool)>,
}

pub struct Declaration<'a> {
    /// The node that has the parameters, if it is a function.
    pub function: Option<Node<'a>>,
    pub name: &'a str,
    pub kind: Kind,
    /// The node with all that belongs to it, such as `export` or decorators.
    pub whole: Node<'a>,
    pub receiver: Option<Node<'a>>,
    pub bases: Vec<Node<'a>>,
    pub value: Known<'a>,
}

impl<'a> Declaration<'a> {
    pub fn new(name: &'a str, kind: Kind, whole: Node<'a>) -> Self {
        Self {
            name,
            kind,
            whole,
            function: None,
            receiver: None,
            bases: Vec::new(),
            value: Known::Nothing,
        }
    }
}

/// What the text says of a variable, a field or a result.
#[derive(Clone, Copy)]
pub enum Known<'a> {
    Nothing,
    Type(Node<'a>),
    Value(Node<'a>),
    /// Python's `self` and `cls`.
    Own {
        is_class: bool,
        at: Node<'a>,
    },
    Definition(DefinitionId),
}

impl<'a> Known<'a> {
    pub fn from(written_type: Option<Node<'a>>, value: Option<Node<'a>>) -> Self {
        written_type
            .map(Self::Type)
            .or(value.map(Self::Value))
            .unwrap_or(Self::Nothing)
    }
}

pub struct Variable<'a> {
    pub name: &'a str,
    pub scope: Range<usize>,
    pub known: Known<'a>,
}

/// What a node does to the value of the node inside it.
pub enum Step<'a> {
    Name(&'a str),
    Path(Vec<&'a str>),
    Macro(&'a str),
    Own,
    OwnType,
    Super,
    Literal,
    Reflective,
    Member(Node<'a>, &'a str),
    Call(Node<'a>),
    Construct(Node<'a>),
    Index(Node<'a>),
    Cast(Node<'a>),
    Through(Node<'a>),
    /// Rust's macro arguments, where a chain of calls is only a row of tokens.
    Tokens,
    Other,
}

pub(super) struct Builder<'a> {
    pub rules: &'static SymbolRules,
    pub symbols: Symbols,
    pub uses: ListWriter<Use>,
    pub texts: FxHashMap<Cow<'a, str>, TextId>,
    pub expressions: FxHashMap<Expression, ExpressionId>,
    /// By name, sorted by the start of their scopes.
    pub variables: FxHashMap<&'a str, Vec<Variable<'a>>>,
    pub settled: FxHashMap<(&'a str, usize), ExpressionId>,
    /// The innermost definition around each node.
    pub owners: Vec<Option<DefinitionId>>,
    /// The marks and the Rust scope of each node. `scopes` is empty when the file has only one.
    pub marks: Vec<Marks>,
    pub scopes: Vec<u32>,
    /// The uses that are recorded, by owner and line.
    pub named: FxHashSet<(Option<DefinitionId>, ExpressionId, u32, Marks)>,
    pub extended_types: Vec<u32>,
}

/// Gives the symbols, and the hashed names of the types that the file extends.
pub fn read(
    syntax: &Syntax<'_>,
    tokens: &Tokens,
    words: &[u64],
    declared: &Declarations,
) -> (Symbols, Vec<u32>) {
    // About what real code needs, so that the tables seldom have to grow.
    let room = syntax.named.len() / 4;
    let mut builder = Builder {
        rules: syntax.grammar.symbols,
        symbols: Symbols::for_nodes(syntax.named.len()),
        uses: ListWriter::with_capacity(room * 12),
        texts: FxHashMap::with_capacity_and_hasher(room, FxBuildHasher),
        expressions: FxHashMap::with_capacity_and_hasher(room, FxBuildHasher),
        variables: FxHashMap::default(),
        settled: FxHashMap::default(),
        owners: Vec::new(),
        marks: Vec::new(),
        scopes: Vec::new(),
        named: FxHashSet::with_capacity_and_hasher(room, FxBuildHasher),
        extended_types: Vec::new(),
    };
    if !declared.scopes.is_empty() {
        let start_of = |raw: &Raw| raw.start;
        builder.scopes = nesting::innermost(&declared.scopes, 0, &syntax.raw, start_of);
    }
    builder.mark(syntax);
    builder.read_guards(syntax);
    let declaring = declaring_nodes(syntax);
    let definitions = builder.declare(syntax, &declaring);
    builder.digest(syntax, tokens, words, &declared.spans, &definitions);
    builder.describe(syntax, definitions);
    builder.read_fields(&declaring);
    builder.read_uses(syntax);

    for import in declared.module.imports.iter() {
        builder.text(import.specifier.as_str());
        for selector in &import.selectors {
            builder.text(selector.name.as_str());
        }
    }
    for name in &declared.surface.markup_names {
        builder.text(name.as_str());
    }
    builder.symbols.set_uses(builder.uses);
    builder.extended_types.sort_unstable();
    builder.extended_types.dedup();
    (builder.symbols, builder.extended_types)
}

fn declaring_nodes<'a>(syntax: &'a Syntax<'_>) -> Vec<Node<'a>> {
    let rules = syntax.grammar.symbols;
    if cfg!(debug_assertions) {
        for node in syntax.named_nodes() {
            let declares = (rules.declaration)(node).is_some()
                || !(rules.variables)(node).is_empty()
                || !(rules.fields)(node).is_empty();
            let kind = node.kind();
            assert!(!declares || rules.declaring_kinds.contains(&kind), "{kind}");
            let guards = (rules.guard)(node).is_some();
            assert!(!guards || rules.guarding_kinds.contains(&kind), "{kind}");
        }
    }
    syntax.nodes_of(rules.declaring_kinds).collect()
}

impl<'a> Builder<'a> {
    pub fn text(&mut self, text: impl Into<Cow<'a, str>>) -> TextId {
        *self
            .texts
            .entry(text.into())
            .or_insert_with_key(|text| self.symbols.add_text(text))
    }

    pub fn scope(&self, node: Node<'_>) -> u32 {
        self.scopes.get(node.index as usize).copied().unwrap_or(0)
    }

    pub fn extend_type(&mut self, name: &str) {
        self.extended_types.push(name_hash(name));
    }

    /// The definitions around a node, innermost first.
    pub fn around(&self, node: Node<'_>) -> impl Iterator<Item = DefinitionId> {
        std::iter::successors(self.owners[node.index as usize], |inner| {
            self.symbols.definition(*inner).parent
        })
    }

    pub fn read_fields(&mut self, declaring: &[Node<'a>]) {
        let mut found: BTreeMap<_, (DefinitionId, Vec<Known<'a>>)> = BTreeMap::new();
        for node in declaring.iter().copied() {
            for (name, known) in (self.rules.fields)(node) {
                let has_members =
                    |id: &DefinitionId| !self.symbols.definition(*id).kind.is_function();
                if let Some((class, inner)) = self
                    .around(node)
                    .find(has_members)
                    .zip(self.around(node).next())
                {
                    found
                        .entry((class, name))
                        .or_insert((inner, Vec::new()))
                        .1
                        .push(known);
                }
            }
        }
        for ((class, name), (declared_in, known)) in found {
            let field = Field {
                class,
                name: self.text(name),
                value: self.agreed(&known, 0),
                declared_in,
            };
            self.symbols.fields.push(field);
        }
    }
}
