//! What each expression of one file stands for: the one list that both graphs, `callers` and the rules read.

use super::evaluation::Evaluation;
use super::meaning::OPAQUE;
use super::{Meaning, Semantics, Symbol, Value};
use crate::model::index::uses::Use;
use crate::model::index::{Expression, ExpressionId, Symbols};
use crate::model::view::FileId;

pub struct References<'a> {
    semantics: Semantics<'a>,
    symbols: &'a Symbols,
    meanings: Vec<Meaning>,
    /// The value of each before it was taken out of its wrapper, and whether that much is sure.
    wrapped: Vec<(Value, bool)>,
}

impl<'a> References<'a> {
    pub fn of(semantics: &Semantics<'a>, file: FileId, symbols: &'a Symbols) -> Self {
        Self::of_some(
            semantics,
            file,
            symbols,
            vec![true; symbols.expressions.len()],
        )
    }

    /// Resolves only some expressions and their parts. The others read as unknown.
    pub fn of_some(
        semantics: &Semantics<'a>,
        file: FileId,
        symbols: &'a Symbols,
        mut is_wanted: Vec<bool>,
    ) -> Self {
        for (id, expression) in symbols.expressions.iter().enumerate().rev() {
            if let Some(base) = expression.base().filter(|_| is_wanted[id]) {
                is_wanted[base as usize] = true;
            }
        }
        let (mut meanings, mut wrapped) = (
            vec![Meaning::from(OPAQUE); is_wanted.len()],
            vec![(OPAQUE, true); is_wanted.len()],
        );
        for id in (0..is_wanted.len()).filter(|id| is_wanted[*id]) {
            meanings[id] = Evaluation::new(semantics).finish(|evaluation| {
                let own = evaluation.step(file, symbols, id as ExpressionId, |_, base| {
                    let (value, is_sure) = wrapped[base as usize];
                    Meaning {
                        value,
                        is_sure,
                        ..meanings[base as usize].clone()
                    }
                });
                wrapped[id] = (own.value, own.is_sure);
                own
            });
        }
        Self {
            semantics: *semantics,
            symbols,
            meanings,
            wrapped,
        }
    }

    pub fn get(&self, id: ExpressionId) -> &Meaning {
        &self.meanings[id as usize]
    }

    /// Whether a value need not have the members that its type requires.
    pub fn is_partial(&self, id: ExpressionId) -> bool {
        matches!(self.wrapped[id as usize].0, Value::Wrapped(..))
    }

    /// The definitions that a use is a use of: those that it names, and the constructor of a class that it calls.
    pub fn targets(&self, used: &Use) -> Vec<Symbol> {
        let (semantics, meaning) = (&self.semantics, self.get(used.expression));
        // A field leads to the definition that declares it, and is no use of that.
        let field = match self.symbols.expression(used.expression) {
            Expression::Member(base, name, _)
                if !matches!(self.get(base).value, Value::Module(_)) =>
            {
                Some(self.symbols.text(name))
            }
            _ => None,
        };
        let named = meaning
            .named()
            .filter(|symbol| field.is_none_or(|name| symbol.name(semantics) == name));
        let constructor = used.call.as_ref().and_then(|_| {
            semantics
                .constructor(semantics.settled(meaning.value))?
                .names
        });
        let mut targets: Vec<_> = named.chain(constructor).collect();
        targets.dedup();
        targets
    }
}
