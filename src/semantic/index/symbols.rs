//! Reads definitions and uses. Each language only says what its nodes are.

use super::flow::Flow;
use super::results::{Exchanges, Results};
use crate::semantic::index::symbols::scopes::ScopeId;
use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Declarations;
use super::binder::Binder;
use crate::model::facts::{Tokens, name_hash};
use crate::model::index::scopes::{self, BindingId, Position, Referent, ScopeKind};
use crate::model::index::types::{Access, Application, Modifiers, Opening, Wrapper};
use crate::model::index::uses::{Failures, Marks, Passing, Receiver, Use};
use crate::model::index::{DefinitionId, Expression, ExpressionId, Kind, Symbols, TextId};
use crate::syntax::tree::Node;

/// What one language knows of its own tree.
pub struct SymbolRules {
    /// The scope that a node opens.
    pub scope: fn(Node<'_>) -> Option<ScopeKind>,
    /// Whether a node belongs to the scope around its parent's.
    pub is_outside: fn(Node<'_>) -> bool,
    /// The kinds of node that `mention` is given.
    pub naming_kinds: &'static [&'static str],
    /// Tells the binder what a node declares or refers to.
    pub mention: for<'a> fn(Node<'a>, &mut Binder<'a>),
    /// What the text says of the variable that a name declares.
    pub variable: for<'a> fn(Node<'a>) -> Step<'a>,
    /// The kinds of node that `declaration` and `fields` are given.
    pub declaring_kinds: &'static [&'static str],
    pub declaration: for<'a> fn(Node<'a>) -> Option<Declaration<'a>>,
    pub fields: for<'a> fn(Node<'a>) -> Vec<(&'a str, Step<'a>)>,
    /// The kinds of node that `guard` is given.
    pub guarding_kinds: &'static [&'static str],
    /// The part of a node in which failures are expected, and which ones.
    pub guard: for<'a> fn(Node<'a>, &Binder<'a>) -> Option<(Node<'a>, Failures)>,
    pub step: for<'a> fn(Node<'a>) -> Step<'a>,
    /// The part of a written type that names what a value of it is an instance of.
    pub core_of_type: for<'a> fn(Node<'a>) -> Step<'a>,
    /// Whether nothing in this node is a use.
    pub is_inert: fn(Node<'_>) -> bool,
    /// What a node says of all that is inside it.
    pub marks: fn(Node<'_>) -> Marks,
    /// What a function takes, given its decorators. `None` when something else may decide that.
    pub parameters: for<'a> fn(Node<'a>, &[&str]) -> Option<Parameters<'a>>,
    /// What one part of a call's list of arguments passes.
    pub argument: for<'a> fn(Node<'a>) -> Argument<'a>,
    /// The value of a string, and whether a computed part follows it.
    pub string: for<'a> fn(Node<'a>) -> Option<(&'a str, bool)>,
    /// Of a definition, a field or a shape.
    pub modifiers: fn(Node<'_>) -> Modifiers,
    /// The type with no name that a field is declared in, if it is in one.
    pub shape_around: for<'a> fn(Node<'a>) -> Option<Node<'a>>,
    /// Whether the written type of a parameter says anything of what is passed for it.
    pub informs_arguments: fn(Node<'_>) -> bool,
    pub flow: Flow,
    pub results: Results,
    /// The kinds of node that `narrowed` is given.
    pub narrowing_kinds: &'static [&'static str],
    /// The values that a node tests, and that may so be of another type than is written.
    pub narrowed: for<'a> fn(Node<'a>) -> Vec<Node<'a>>,
    /// The word for "no value yet".
    pub placeholders: &'static [&'static str],
    /// Reads what the shared passes have no notion of.
    pub finish: for<'a> fn(&mut Builder<'a>),
}

pub enum Argument<'a> {
    Positional(Node<'a>),
    Keyword(&'a str, Node<'a>),
    /// It stands for any number of them.
    Spread(Node<'a>),
}

pub struct Parameters<'a> {
    pub receiver: Receiver,
    pub list: Vec<WrittenParameter<'a>>,
}

pub struct WrittenParameter<'a> {
    pub name: &'a str,
    pub passing: Passing,
    pub is_optional: bool,
    pub written_type: Option<Node<'a>>,
    pub default: Option<Node<'a>>,
}

impl<'a> WrittenParameter<'a> {
    /// One with a default may be left out, and so may one that takes the rest.
    pub fn new(name: &'a str, passing: Passing, node: Node<'a>) -> Self {
        let (written_type, default) = (node.field("type"), node.field("value"));
        Self {
            name,
            passing,
            is_optional: default.is_some()
                || matches!(passing, Passing::OtherPositions | Passing::OtherKeywords),
            written_type,
            default,
        }
    }
}

pub struct Declaration<'a> {
    /// The node that has the parameters, if it is a function.
    pub function: Option<Node<'a>>,
    pub name: &'a str,
    pub kind: Kind,
    /// The node with all that belongs to it, such as `export` or decorators.
    pub whole: Node<'a>,
    /// The type that a method is written apart from, and its plain name.
    pub receiver: Option<(Node<'a>, &'a str)>,
    /// The plain name of the trait whose method it implements.
    pub implemented: Option<&'a str>,
    /// What else than a decorator changes its meaning, such as `metaclass=Registry`.
    pub option: Option<&'a str>,
    pub is_lexical: bool,
    /// The written type of each result, where a function may have several.
    pub results: Option<Vec<Node<'a>>>,
    pub bases: Vec<Node<'a>>,
    pub value: Step<'a>,
    /// The literals that a type allows.
    pub choices: Vec<&'a str>,
}

impl<'a> Declaration<'a> {
    pub fn new(name: &'a str, kind: Kind, whole: Node<'a>) -> Self {
        Self {
            name,
            kind,
            whole,
            function: None,
            receiver: None,
            implemented: None,
            option: None,
            is_lexical: false,
            results: None,
            bases: Vec::new(),
            value: Step::Unknown,
            choices: Vec::new(),
        }
    }
}

impl<'a> Step<'a> {
    /// A written type settles what something is. Without one, its value does.
    pub fn declared(written_type: Option<Node<'a>>, value: Option<Node<'a>>) -> Self {
        written_type
            .map(Self::Cast)
            .or(value.map(Self::Through))
            .unwrap_or(Self::Unknown)
    }
}

/// What a node does to the value of the node inside it.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    Name(&'a str),
    /// A path, or a parameter with no type, which its language turns into an expression.
    Path(fn(&mut Builder<'a>, Node<'a>, usize) -> ExpressionId),
    /// A variable of which nothing is written.
    Unknown,
    Macro(&'a str),
    /// A parameter that asks for the fixture of its name.
    Requested(&'a str),
    Own,
    OwnType,
    Super,
    Literal,
    Reflective,
    Member(Node<'a>, &'a str),
    /// A member that only some ways of access can mean.
    Select(Node<'a>, &'a str, Access),
    /// In a type: a wrapper of the type inside. Elsewhere: of the value inside.
    Wrap(Node<'a>, Wrapper),
    Open(Node<'a>, Opening),
    /// A later result of calling something.
    Result(Node<'a>, u32),
    /// A type that is spelled out where it stands, as its language describes it.
    Shape(fn(Node<'a>) -> Declaration<'a>),
    Call(Node<'a>),
    Construct(Node<'a>),
    Index(Node<'a>),
    Cast(Node<'a>),
    Through(Node<'a>),
    /// A macro's arguments, where a chain of calls is only a row of tokens that the language reads.
    Tokens(fn(&mut Builder<'a>, Node<'a>)),
    Other,
}

pub struct Builder<'a> {
    pub binder: Binder<'a>,
    pub(super) rules: &'static SymbolRules,
    pub symbols: Symbols,
    pub(super) uses: Vec<Use>,
    texts: FxHashMap<Cow<'a, str>, TextId>,
    pub(super) expressions: FxHashMap<Expression, ExpressionId>,
    /// What each variable has been found to be. `None` inside for a name of the module.
    pub(super) variables: FxHashMap<BindingId, Option<ExpressionId>>,
    /// By the index of the node that declares each.
    pub(super) definitions: FxHashMap<u32, DefinitionId>,
    /// The innermost definition around each node.
    pub(super) owners: Vec<Option<DefinitionId>>,
    /// The uses that are recorded, by owner and line.
    pub(super) named: FxHashSet<(Option<DefinitionId>, ExpressionId, u32, Marks)>,
    extended_types: Vec<u32>,
    pub(super) applications: Vec<Application>,
    /// By the index of its node.
    pub(super) shapes: FxHashMap<u32, DefinitionId>,
    /// The text of each value that is tested, with the outermost function in which it is. Each has the node that
    /// is tested first, which nothing has narrowed yet.
    pub(super) narrowed: FxHashMap<(&'a str, u32), u32>,
    pub(super) exchanges: Exchanges<'a>,
}

/// Gives the symbols, and the hashed names of the types that the file extends.
pub fn read(
    binder: Binder<'_>,
    tokens: &Tokens,
    words: &[u64],
    declared: &Declarations,
) -> (Symbols, Vec<u32>) {
    let (syntax, rules) = (binder.syntax, binder.rules);
    let mut builder = Builder {
        binder,
        rules,
        symbols: Symbols::default(),
        uses: Vec::new(),
        texts: FxHashMap::default(),
        expressions: FxHashMap::default(),
        variables: FxHashMap::default(),
        definitions: FxHashMap::default(),
        owners: Vec::new(),
        named: FxHashSet::default(),
        extended_types: Vec::new(),
        applications: Vec::new(),
        shapes: FxHashMap::default(),
        narrowed: FxHashMap::default(),
        exchanges: Exchanges::default(),
    };
    builder.find_exchanges();
    builder.symbols.cut_off = Vec::from_iter(
        rules
            .flow
            .cut_off(syntax)
            .iter()
            .map(|run| syntax.lines.line_of(run.start)),
    );
    builder.read_guards(syntax);
    let declaring: Vec<_> = syntax.nodes_of(rules.declaring_kinds).collect();
    let definitions = builder.declare(syntax, &declaring);
    builder.digest(syntax, tokens, words, &declared.spans, &definitions);
    builder.find_narrowed();
    builder.describe(definitions);
    builder.read_fields(&declaring);
    builder.read_uses(syntax);
    (rules.finish)(&mut builder);
    if let Some(add) = &declared.addition {
        add(&mut builder);
    }
    builder.symbols.applications = std::mem::take(&mut builder.applications).into();
    builder.keep_scopes();
    // The search for a name's users reads the texts alone.
    let imports = declared.module.imports.iter();
    let imported = imports.flat_map(|it| {
        it.selectors
            .iter()
            .map(|it| &it.name)
            .chain([&it.specifier])
    });
    for name in imported.chain(&declared.surface.markup_names) {
        builder.text(name.to_string());
    }
    builder.symbols.finish(builder.uses);
    builder.extended_types.sort_unstable();
    builder.extended_types.dedup();
    (builder.symbols, builder.extended_types)
}

impl<'a> Builder<'a> {
    fn keep_scopes(&mut self) {
        let syntax = self.binder.syntax;
        let position = |offset: usize| {
            let (line, column) = syntax.lines.position_of(offset);
            Position { line, column }
        };
        let bindings = self
            .binder
            .bindings
            .iter()
            .map(super::binder::Binding::stored);
        self.symbols.bindings = Vec::from_iter(bindings).into();
        self.symbols.has_globals = self
            .binder
            .bindings
            .iter()
            .any(|binding| binding.marks.contains(Marks::GLOBAL));
        let mut references = Vec::new();
        for it in std::mem::take(&mut self.binder.references) {
            let name = &syntax.text[it.span.clone()];
            if it
                .binding
                .is_none_or(|id| self.binder.binding(id).marks.contains(Marks::GLOBAL))
            {
                self.text(name);
            }
            let referent = it.binding.map_or_else(
                || Referent::Free(name.into(), self.scope(it.node)),
                Referent::Bound,
            );
            references.push(scopes::Reference {
                referent,
                at: position(it.span.start),
                marks: it.marks,
            });
        }
        self.symbols.references = references.into();
        self.symbols.scopes = std::mem::take(&mut self.binder.scopes).into();
    }

    pub fn text(&mut self, text: impl Into<Cow<'a, str>>) -> TextId {
        *self
            .texts
            .entry(text.into())
            .or_insert_with_key(|text| self.symbols.add_text(text))
    }

    /// The scope from which a name that nothing binds, or a path, is looked up.
    pub fn scope(&self, node: Node<'_>) -> ScopeId {
        self.binder
            .lookup_scope(self.binder.scope_of[node.index as usize], None)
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
}
