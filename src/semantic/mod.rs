//! Every question about a name, for one state: what a use means, who uses a definition, and what a type inherits.
//!
//! Each language's `NameRules` say what one module binds, `search` follows that through re-exports and stars, and
//! `evaluation` builds on it for whole expressions. Nothing is decoded or resolved until a question needs it.

mod evaluation;
mod extensions;
mod foreign;
pub mod index;
mod lineage;
mod lookup;
mod meaning;
mod names;
mod references;
pub mod search;
mod shape;
mod symbol;
mod uses;

use crate::base::limits;
use crate::model::index::scopes::ScopeId;
use crate::model::index::types::Wrapper;
use crate::model::index::{Expression, Kind};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

pub use self::evaluation::Passed;
use self::evaluation::{Evaluation, Kept};
use self::extensions::Extensions;
pub use self::lineage::Lineage;
pub use self::lookup::{ANY_NAME, FolderNames, NameMemory, Names};
pub use self::meaning::{Meaning, Value};
pub use self::names::*;
pub use self::references::References;
pub use self::shape::{Shape, Slot, WrittenType};
pub use self::symbol::{Member, Symbol};
use crate::base::memo::Memo;
use crate::model::facts::Name;
use crate::model::index::types::Access;
use crate::model::index::{Definition, ExpressionId, Holder, Symbols};
use crate::model::view::FileId;

type PerFile<Key, Entry> = Memo<FileId, Arc<FxHashMap<Key, Entry>>>;

/// What has been worked out for one state. It lives as long as the state, so no question is answered twice.
#[derive(Default)]
pub struct Memory {
    pub names: NameMemory,
    /// The files that extend a type, by the hash of its name.
    extenders: OnceLock<FxHashMap<u32, Vec<FileId>>>,
    extensions: Memo<Symbol, Arc<Extensions>>,
    given: PerFile<Name, extensions::Given>,
    /// The classes of a file, by each of their direct bases.
    heirs: PerFile<Symbol, Vec<Symbol>>,
    answers: Memo<(Symbol, &'static str), bool>,
    path_imports: PerFile<(ScopeId, Name), u32>,
    meanings: Memo<(FileId, ExpressionId), Kept>,
    descendants: Memo<Symbol, Vec<Symbol>>,
    macros: Memo<Name, Arc<[Symbol]>>,
    supplied: Memo<(Option<FileId>, ModuleId, Name), bool>,
}

#[derive(Clone, Copy)]
pub struct Semantics<'a> {
    pub names: Names<'a>,
    memory: &'a Memory,
}

impl<'a> Semantics<'a> {
    pub fn new(names: Names<'a>, memory: &'a Memory) -> Self {
        Self { names, memory }
    }

    pub fn symbols(&self, file: FileId) -> Option<&'a Symbols> {
        self.names.view.class(file).language()?;
        self.names.facts.symbols(file)
    }

    /// A definition, with the index that its names and expressions lie in.
    pub fn definition(&self, symbol: Symbol) -> (&'a Symbols, &'a Definition) {
        (symbol.symbols(self), symbol.definition(self))
    }

    pub fn declared(&self, module: ModuleId, name: &str) -> Option<Symbol> {
        let id = self
            .symbols(module.file)?
            .declared_in(Holder::Module(module.scope), name)?;
        Some(Symbol {
            file: module.file,
            id,
        })
    }

    /// What an expression of a file stands for, and how sure that is.
    pub fn resolve(&self, file: FileId, expression: ExpressionId) -> Meaning {
        Evaluation::new(self).finish(|evaluation| evaluation.meaning(file, expression))
    }

    /// The likeliest value of an expression, where it does not matter how sure that is.
    pub fn value_of(&self, file: FileId, expression: ExpressionId) -> Value {
        self.resolve(file, expression).value
    }

    /// What a name that was looked up stands for. One that was not found is taken for external.
    pub fn value_of_lookup(&self, lookup: Lookup) -> Value {
        self.meaning_of_lookup(lookup, Value::External).value
    }

    pub fn macro_named(&self, user: FileId, name: &str) -> Value {
        Evaluation::new(self).macro_named(user, name).value
    }

    pub fn member(&self, holder: Value, name: &str) -> Meaning {
        Evaluation::new(self).finish(|evaluation| evaluation.select(holder, name, Access::Any))
    }

    /// What some names lead to, each inside the one before.
    pub fn follow(&self, route: &Route<'_>) -> Meaning {
        let start = Meaning::from(self.value_of_target(&route.start));
        route.path.iter().fold(start, |holder, name| {
            holder.then(|value| self.member(value, name))
        })
    }

    /// A member of a class or of its bases, or with `Value::Super` of its bases alone. The error says what a missing one must be.
    pub fn inherited(&self, class: Value, name: &str) -> Result<Meaning, Value> {
        let mut evaluation = Evaluation::new(self);
        let found = evaluation.search_bases(class, name, Access::Any)?;
        Ok(evaluation.finish(|_| found))
    }

    /// See `NameRules::may_be_supplied`. Many users of one lost name share the answer.
    pub fn may_be_supplied(&self, user: Option<FileId>, module: ModuleId, name: &str) -> bool {
        let (key, known) = ((user, module, name.into()), &self.memory.supplied);
        known.get(&key).unwrap_or_else(|| {
            known.keep(
                key,
                self.names
                    .rules(module.file)
                    .may_be_supplied(self, user, module, name),
            )
        })
    }

    /// Asks a question of a definition once. A language tells its questions apart by their labels.
    pub fn remembered(
        &self,
        symbol: Symbol,
        label: &'static str,
        question: impl FnOnce() -> bool,
    ) -> bool {
        let known = &self.memory.answers;
        known
            .get(&(symbol, label))
            .unwrap_or_else(|| known.keep((symbol, label), question()))
    }

    /// Whether the type that is written for a value is a number, a string, a list or the like.
    pub fn is_plain_data(&self, file: FileId, value: ExpressionId) -> bool {
        let step = |(file, value): &(FileId, ExpressionId)| {
            let (expression, symbols) = (
                self.symbols(*file)?.expression(*value),
                self.symbols(*file)?,
            );
            let inner =
                Some(self.resolve(*file, expression.base()?)).filter(|inner| inner.is_sure)?;
            let declared = |symbol: Symbol| {
                Some((
                    symbol.file,
                    symbol
                        .definition(self)
                        .value
                        .filter(|_| !symbol.definition(self).is_repeated)?,
                ))
            };
            match (expression, self.resolve(*file, *value)) {
                (Expression::Call(_), _) => declared(
                    inner
                        .value
                        .definition()
                        .filter(|callee| callee.kind(self).is_function())?,
                ),
                (
                    Expression::Member(_, name, _),
                    Meaning {
                        field_of: Some(holder),
                        alternatives,
                        ..
                    },
                ) if alternatives.is_empty() => Some((
                    holder.file,
                    holder
                        .symbols(self)
                        .field(holder.id, symbols.text(name))?
                        .value,
                )),
                (Expression::Member(..), member) => declared(
                    member
                        .names
                        .filter(|getter| getter.kind(self) == Kind::Property)?,
                ),
                _ => None,
            }
        };
        let last = std::iter::successors(Some((file, value)), step)
            .take(limits::NAME_CHAIN)
            .last();
        last.and_then(|(file, value)| Some((self.symbols(file)?, value)))
            .is_some_and(|(symbols, value)| match symbols.expression(value) {
                Expression::Instance(written) => symbols.expression(written) == Expression::Literal,
                other => matches!(
                    other,
                    Expression::Wrapped(_, Wrapper::Sequence | Wrapper::Map)
                ),
            })
    }

    /// Follows constants to what they hold.
    pub fn settled(&self, value: Value) -> Value {
        Evaluation::new(self).settled(value).value
    }

    /// The method that runs when a class, or `super`, is called.
    pub fn constructor(&self, callee: Value) -> Option<Meaning> {
        Evaluation::new(self).constructor(callee)
    }
}
