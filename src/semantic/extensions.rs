//! The methods and traits that are given to a type apart from its declaration.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::evaluation::Evaluation;
use super::{Semantics, Symbol};
use crate::model::facts::{Name, name_hash};
use crate::model::index::ExpressionId;
use crate::model::view::FileId;

#[derive(Default)]
pub struct Extensions {
    pub members: FxHashMap<Name, Vec<Symbol>>,
    pub traits: Vec<Implemented>,
}

pub struct Implemented {
    /// `None` for a trait from outside the view.
    pub definition: Option<Symbol>,
    /// Where its name is written.
    pub written: (FileId, ExpressionId),
}

impl Semantics<'_> {
    pub fn extensions(&self, subject: Symbol) -> Option<Arc<Extensions>> {
        let extenders = self.memory.extenders.get_or_init(|| {
            let mut extenders: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for file in self.names.facts.files() {
                for hash in self
                    .names
                    .facts
                    .module(file)
                    .iter()
                    .flat_map(|module| &module.extended_types)
                {
                    extenders.entry(*hash).or_default().push(file);
                }
            }
            extenders
        });
        let files = extenders.get(&name_hash(subject.name(self)))?;
        self.memory.extensions.get(&subject).or_else(|| {
            let (mut extensions, rules) = (Extensions::default(), self.names.rules(subject.file));
            for file in files
                .iter()
                .filter(|file| rules.may_extend(self.names.view, **file, subject.file))
            {
                self.add_extensions(*file, subject, &mut extensions);
            }
            Some(self.memory.extensions.keep(subject, Arc::new(extensions)))
        })
    }

    fn add_extensions(&self, file: FileId, subject: Symbol, extensions: &mut Extensions) {
        let Some(symbols) = self.symbols(file) else {
            return;
        };
        let resolve = |written| {
            Evaluation::without_extensions(self)
                .finish(|evaluation| evaluation.meaning(file, written))
        };
        // The methods of one type share their receiver's expression.
        let mut answers = FxHashMap::default();
        let mut is_subject = |written| {
            *answers.entry(written).or_insert_with(|| {
                symbols.last_name_of(written) == Some(subject.name(self))
                    && resolve(written).named().any(|named| named == subject)
            })
        };
        for (id, definition) in (0..).zip(&symbols.definitions) {
            if definition.receiver.is_some_and(&mut is_subject) {
                extensions
                    .members
                    .entry(symbols.text(definition.name).into())
                    .or_default()
                    .push(Symbol { file, id });
            }
        }
        for (_, base) in symbols
            .implementations
            .iter()
            .filter(|(own, _)| is_subject(*own))
        {
            extensions.traits.push(Implemented {
                definition: resolve(*base).value.definition(),
                written: (file, *base),
            });
        }
    }
}
