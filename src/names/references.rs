//! What each expression of a file stands for: the one list that both graphs, `callers` and the rules read.

use super::definitions::{Definitions, Symbol};
use super::values::{Evaluator, Meaning, OPAQUE, Value};
use crate::model::index::{Expression, ExpressionId, Symbols};
use crate::model::view::FileId;

pub struct References<'a> {
    all: Vec<Meaning<'a>>,
    /// The same before each is taken out of its wrapper.
    wrapped: Vec<Meaning<'a>>,
    /// The other things that an expression may stand for, sorted by expression.
    rivals: Vec<(ExpressionId, Value<'a>)>,
}

impl<'a> References<'a> {
    pub fn of(definitions: &Definitions<'a>, file: FileId, symbols: &'a Symbols) -> Self {
        Self::of_some(
            definitions,
            file,
            symbols,
            vec![true; symbols.expressions.len()],
        )
    }

    /// Resolves only some expressions and their parts. The others read as unknown.
    pub fn of_some(
        definitions: &Definitions<'a>,
        file: FileId,
        symbols: &'a Symbols,
        mut is_wanted: Vec<bool>,
    ) -> Self {
        for (id, expression) in symbols.expressions.iter().enumerate().rev() {
            if let Some(base) = expression.base().filter(|_| is_wanted[id]) {
                is_wanted[base as usize] = true;
            }
        }
        let mut references = Self {
            all: vec![OPAQUE.into(); is_wanted.len()],
            wrapped: vec![OPAQUE.into(); is_wanted.len()],
            rivals: Vec::new(),
        };
        for id in (0..is_wanted.len() as ExpressionId).filter(|id| is_wanted[*id as usize]) {
            let mut evaluator = Evaluator::new(definitions);
            let meaning = evaluator.step(file, symbols, id, |_, base| {
                references.wrapped[base as usize]
            });
            let value = evaluator.unwrapped(meaning.value);
            references.wrapped[id as usize] = meaning;
            references.all[id as usize] = Meaning {
                value,
                is_sure: evaluator.is_sure(),
                ..meaning
            };
            if let Expression::Member(base, name, _) = symbols.expression(id) {
                for rival in references.rivals(base) {
                    let member = evaluator.member(rival, symbols.text(name));
                    evaluator.rivals.push(member.value);
                }
            }
            let local = evaluator
                .rivals
                .into_iter()
                .filter(|it| matches!(it, Value::Definition(_) | Value::Module(_)));
            references.rivals.extend(local.map(|rival| (id, rival)));
        }
        references
    }

    pub fn get(&self, id: ExpressionId) -> Meaning<'a> {
        self.all[id as usize]
    }

    /// Whether a value need not have the members that its type requires.
    pub fn is_partial(&self, id: ExpressionId) -> bool {
        matches!(self.wrapped[id as usize].value, Value::Wrapped(..))
    }

    pub fn rivals(&self, id: ExpressionId) -> impl Iterator<Item = Value<'a>> {
        let rest = &self.rivals[self.rivals.partition_point(|(own, _)| *own < id)..];
        rest.iter()
            .take_while(move |(own, _)| *own == id)
            .map(|(_, rival)| *rival)
    }

    /// Every definition that an expression may name.
    pub fn named(&self, id: ExpressionId) -> impl Iterator<Item = Symbol> {
        let meaning = self.get(id);
        let values = [meaning.value].into_iter().chain(self.rivals(id));
        meaning
            .names
            .into_iter()
            .chain(values.filter_map(Value::definition))
    }
}
