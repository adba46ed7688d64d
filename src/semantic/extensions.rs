//! The methods and traits that are given to a type apart from its declaration.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::evaluation::Evaluation;
use super::{Semantics, Symbol};
use crate::model::facts::{Name, name_hash};
use crate::model::index::ExpressionId;
use crate::model::index::{DefinitionId, Symbols};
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

/// What one file gives to the types of one name.
#[derive(Default)]
pub(super) struct Given {
    methods: Vec<(ExpressionId, DefinitionId)>,
    traits: Vec<(ExpressionId, ExpressionId)>,
}

fn given_by(symbols: &Symbols) -> FxHashMap<Name, Given> {
    let mut all = FxHashMap::<_, Given>::default();
    let name = |written| Name::from(symbols.last_name_of(written).unwrap_or_default());
    for (id, receiver) in (0..)
        .zip(&symbols.definitions)
        .filter_map(|(id, definition)| Some((id, definition.receiver?)))
    {
        all.entry(name(receiver))
            .or_default()
            .methods
            .push((receiver, id));
    }
    for (own, base) in symbols.implementations.iter().copied() {
        all.entry(name(own)).or_default().traits.push((own, base));
    }
    all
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
        let all = self
            .memory
            .given
            .get(&file)
            .unwrap_or_else(|| self.memory.given.keep(file, Arc::new(given_by(symbols))));
        let Some(given) = all.get(subject.name(self)) else {
            return;
        };
        // The methods of one type share their receiver's expression.
        let mut answers = FxHashMap::default();
        let mut is_subject = |written| {
            *answers
                .entry(written)
                .or_insert_with(|| resolve(written).named().any(|named| named == subject))
        };
        for (_, id) in given
            .methods
            .iter()
            .copied()
            .filter(|(receiver, _)| is_subject(*receiver))
        {
            extensions
                .members
                .entry(symbols.text(symbols.definition(id).name).into())
                .or_default()
                .push(Symbol { file, id });
        }
        for (_, base) in given.traits.iter().filter(|(own, _)| is_subject(*own)) {
            extensions.traits.push(Implemented {
                definition: resolve(*base).value.definition(),
                written: (file, *base),
            });
        }
    }
}
