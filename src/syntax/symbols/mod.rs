//! Reads definitions and uses. Each language only says what its nodes are; scopes and types are worked out here.

mod definitions;
mod expressions;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::tree::{Node, Syntax};
use crate::base::text::abridge;
use crate::languages::go::extract as go;
use crate::languages::node::extract as node;
use crate::languages::python::extract as python;
use crate::languages::rust::extract as rust;
use crate::model::facts::symbols::{DefinitionId, Expression, ExpressionId, Field, Kind, Symbols, TextId, Use};
use crate::model::language::Language;

/// What one language knows of its own tree.
pub struct SymbolRules {
    pub declaration: for<'a> fn(Node<'a>) -> Option<Declaration<'a>>,
    pub variables: for<'a> fn(Node<'a>) -> Vec<Variable<'a>>,
    pub fields: for<'a> fn(Node<'a>) -> Vec<(&'a str, Known<'a>)>,
    pub step: for<'a> fn(Node<'a>) -> Step<'a>,
    /// The part of a written type that names what a value of it is an instance of.
    pub core_of_type: for<'a> fn(Node<'a>) -> Step<'a>,
    /// Whether nothing in this node calls or names anything.
    pub is_inert: fn(Node<'_>) -> bool,
}

pub struct Declaration<'a> {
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
        Self { name, kind, whole, receiver: None, bases: Vec::new(), value: Known::Nothing }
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
        written_type.map(Self::Type).or(value.map(Self::Value)).unwrap_or(Self::Nothing)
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

struct Builder<'a> {
    rules: &'static SymbolRules,
    symbols: Symbols,
    texts: FxHashMap<String, TextId>,
    expressions: FxHashMap<Expression, ExpressionId>,
    /// By name, sorted by the start of their scopes.
    variables: FxHashMap<&'a str, Vec<Variable<'a>>>,
    settled: FxHashMap<(&'a str, usize), ExpressionId>,
    /// The innermost definition around each node.
    owners: Vec<Option<DefinitionId>>,
    named: FxHashSet<(Option<DefinitionId>, ExpressionId)>,
}

pub fn read(syntax: &Syntax<'_>) -> Symbols {
    let rules = match syntax.grammar.language {
        Language::Node => &node::symbols::RULES,
        Language::Python => &python::symbols::RULES,
        Language::Rust => &rust::symbols::RULES,
        Language::Go => &go::symbols::RULES,
    };
    let mut builder = Builder {
        rules,
        symbols: Symbols::default(),
        texts: FxHashMap::default(),
        expressions: FxHashMap::default(),
        variables: FxHashMap::default(),
        settled: FxHashMap::default(),
        owners: Vec::new(),
        named: FxHashSet::default(),
    };
    let declarations = builder.declare(syntax);
    builder.describe(syntax, declarations);
    builder.read_fields(syntax);
    for node in syntax
        .root()
        .walk(|node| !(rules.is_inert)(node))
        .filter(|node| !node.kind().is_empty() && !(rules.is_inert)(*node))
    {
        builder.read_use(node);
    }
    builder.symbols
}

impl<'a> Builder<'a> {
    fn text(&mut self, text: &str) -> TextId {
        self.texts
            .get(text)
            .copied()
            .unwrap_or_else(|| *self.texts.entry(text.into()).or_insert(self.symbols.add_text(text)))
    }

    /// The definitions around a node, innermost first.
    fn around(&self, node: Node<'_>) -> impl Iterator<Item = DefinitionId> {
        std::iter::successors(self.owners[node.index as usize], |inner| self.symbols.definition(*inner).parent)
    }

    fn read_fields(&mut self, syntax: &'a Syntax<'_>) {
        let mut found: FxHashMap<_, (DefinitionId, Vec<Known<'a>>)> = FxHashMap::default();
        let mut order = Vec::new();
        for node in syntax.nodes() {
            for (name, known) in (self.rules.fields)(node) {
                let has_members = |id: &DefinitionId| {
                    !matches!(self.symbols.definition(*id).kind, Kind::Function | Kind::Method | Kind::Property)
                };
                let Some((class, inner)) = self.around(node).find(has_members).zip(self.around(node).next()) else {
                    continue;
                };
                order.extend((!found.contains_key(&(class, name))).then_some((class, name)));
                found.entry((class, name)).or_insert((inner, Vec::new())).1.push(known);
            }
        }
        for (class, name) in order {
            let (declared_in, known) = &found[&(class, name)];
            let field = Field { class, name: self.text(name), value: self.agreed(known, 0), declared_in: *declared_in };
            self.symbols.fields.push(field);
        }
    }

    fn read_use(&mut self, node: Node<'a>) {
        match (self.rules.step)(node) {
            Step::Call(callee) | Step::Construct(callee) => {
                let expression = self.expression(callee, 0);
                let callee = self.without_wrappers(callee);
                let written = node
                    .syntax
                    .text
                    .get(node.span().start..callee.span().end)
                    .filter(|_| callee.kind() == "type_arguments");
                self.add_call(node, expression, callee.last_line(), written.unwrap_or(callee.text()));
            }
            Step::Name(name)
                if self
                    .variable(name, node)
                    .is_some_and(|(_, found)| !matches!(found[0].known, Known::Definition(_))) => {}
            Step::Name(_) | Step::Path(_) | Step::Macro(_) | Step::Member(..) => {
                let expression = self.expression(node, 0);
                self.add_mention(node, expression);
            }
            Step::Tokens => self.read_tokens(node),
            _ => {}
        }
    }

    /// A callee without its type arguments, so that it ends with its name.
    fn without_wrappers(&self, callee: Node<'a>) -> Node<'a> {
        match (self.rules.step)(callee) {
            Step::Through(inner) if inner.span().start == callee.span().start => inner,
            _ => callee,
        }
    }

    fn owner(&self, node: Node<'_>) -> Option<DefinitionId> {
        self.around(node).find(|id| self.symbols.definition(*id).kind != Kind::Namespace)
    }

    fn add_call(&mut self, node: Node<'_>, expression: ExpressionId, line: u32, written: &str) {
        let end = &written[written.ceil_char_boundary(written.len().saturating_sub(200))..];
        let folded =
            if end.contains(char::is_whitespace) { abridge(end, 200).replace(" .", ".") } else { end.to_owned() };
        let cut = folded.ceil_char_boundary(folded.len().saturating_sub(80));
        let callee = Some(self.text(&if cut == 0 && end.len() == written.len() {
            folded
        } else {
            format!("…{}", &folded[cut..])
        }));
        let owner = self.owner(node);
        self.named.insert((owner, expression));
        self.symbols.uses.push(Use { owner, expression, line, callee });
    }

    fn add_mention(&mut self, node: Node<'_>, expression: ExpressionId) {
        let owner = self.owner(node);
        let is_lost = |id: ExpressionId| {
            matches!(
                self.symbols.expressions[id as usize],
                Expression::Opaque | Expression::Literal | Expression::Computed
            )
        };
        let leads_nowhere =
            matches!(self.symbols.expressions[expression as usize], Expression::Member(base, _) if is_lost(base));
        if !leads_nowhere && self.named.insert((owner, expression)) {
            self.symbols.uses.push(Use { owner, expression, line: node.line(), callee: None });
        }
    }

    /// Finds `a::b(…).c(…)` among the direct children of a token tree.
    fn read_tokens(&mut self, tree: Node<'a>) {
        let tokens: Vec<_> = tree.children().collect();
        let text = |at: usize| tokens.get(at).map_or("", |token| token.text());
        let is_name = |at: usize| {
            tokens.get(at).is_some_and(|token| matches!(token.kind(), "identifier" | "self" | "crate" | "super"))
        };
        let (mut at, mut value, mut start) = (0, None, 0);
        while let Some(token) = tokens.get(at).copied() {
            value = if text(at) == "." && is_name(at + 1) {
                at += 1;
                let (base, name) = (value.unwrap_or_else(|| self.intern(Expression::Opaque)), self.text(text(at)));
                Some(self.intern(Expression::Member(base, name)))
            } else if is_name(at) {
                let mut path = vec![text(at)];
                while text(at + 1) == "::" && is_name(at + 2) {
                    at += 2;
                    path.push(text(at));
                }
                start = token.span().start;
                let is_variable = path.len() == 1 && self.variable(path[0], token).is_some();
                let step = if text(at + 1) == "!" { Step::Macro(text(at)) } else { Step::Path(path) };
                let expression = self.apply(step, token, 0);
                if !is_variable && token.kind() != "self" {
                    self.add_mention(token, expression);
                }
                Some(expression)
            } else if let Some(callee) = value.filter(|_| token.kind() == "token_tree" && text(at).starts_with('(')) {
                let written = token.syntax.text.get(start..token.span().start).unwrap_or("");
                self.add_call(token, callee, token.line(), written.trim_end());
                Some(self.intern(Expression::Call(callee)))
            } else if token.kind() == "token_tree" && text(at).starts_with('[') {
                value.map(|base| self.intern(Expression::Index(base)))
            } else {
                start = token.span().start;
                None
            };
            at += 1;
        }
    }
}
