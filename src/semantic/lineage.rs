//! A type with all that it inherits from, and with all that inherits from it.

use rustc_hash::FxHashMap;
use rustc_hash::FxHashSet;
use std::sync::Arc;

use super::evaluation::Evaluation;
use super::{Member, Semantics, Symbol, Value};
use crate::base::limits;
use crate::model::index::types::Modifiers;
use crate::model::index::{Expression, ExpressionId, Kind};
use crate::model::view::FileId;

pub struct Lineage<'a> {
    /// The type, and then its local bases, embedded types and traits, depth first.
    pub types: Vec<Symbol>,
    /// The names of those that are outside the view. One that cannot be told has the name "".
    pub foreign: Vec<&'a str>,
    /// Where each of those is written, if it is.
    pub foreign_places: Vec<Option<(FileId, ExpressionId)>>,
    /// Every base is certain, and none may have members that its text does not list.
    pub is_whole: bool,
    /// It takes only some members of a base, or makes them optional.
    pub is_partial: bool,
}

impl<'a> Lineage<'a> {
    pub fn declares(&self, semantics: &Semantics<'_>, name: &str) -> bool {
        self.types
            .iter()
            .any(|holder| holder.declares(semantics, name))
    }

    /// The members of all its types, the nearest first.
    pub fn members(&self, semantics: &Semantics<'a>) -> Vec<Member<'a>> {
        self.types
            .iter()
            .flat_map(|holder| holder.members(semantics))
            .collect()
    }
}

impl<'a> Semantics<'a> {
    pub fn lineage(&self, start: Symbol) -> Lineage<'a> {
        let mut lineage = Lineage {
            types: Vec::new(),
            foreign: Vec::new(),
            foreign_places: Vec::new(),
            is_whole: true,
            is_partial: false,
        };
        let (mut pending, mut seen) = (vec![(start, 0)], FxHashSet::default());
        while let Some((next, depth)) = pending.pop() {
            lineage.is_whole &= depth <= limits::NAME_CHAIN;
            if depth > limits::NAME_CHAIN || !seen.insert(next) {
                continue;
            }
            lineage.is_whole &= !next.definition(self).is_repeated
                && !next.modifiers(self).contains(Modifiers::OPEN);
            lineage.types.push(next);
            for base in Evaluation::new(self).bases(next).into_iter().rev() {
                lineage.is_whole &= base.meaning.is_sure;
                lineage.is_partial |= base.is_partial;
                match base.meaning.value {
                    Value::Definition(local)
                        if local.kind(self).is_type() || local.kind(self) == Kind::Shape =>
                    {
                        pending.push((local, depth + 1))
                    }
                    other => {
                        let written = base
                            .written
                            .filter(|_| matches!(other, Value::External | Value::Foreign));
                        lineage.foreign.push(
                            written
                                .and_then(|(file, written)| self.base_name(file, written))
                                .unwrap_or(""),
                        );
                        lineage.foreign_places.push(base.written);
                    }
                }
            }
        }
        lineage
    }

    /// The name of a base, without its type arguments.
    pub fn base_name(&self, file: FileId, base: ExpressionId) -> Option<&'a str> {
        let symbols = self.symbols(file)?;
        match symbols.expression(base) {
            Expression::Index(generic) => self.base_name(file, generic),
            _ => symbols.last_name_of(base),
        }
    }

    /// All that an object of a class may be besides: its heirs, and the other bases that those have.
    pub fn hosts(&self, class: Symbol) -> Lineage<'a> {
        let mut all = Lineage {
            types: self.descendants(class),
            foreign: Vec::new(),
            foreign_places: Vec::new(),
            is_whole: false,
            is_partial: false,
        };
        let mixed = Vec::from_iter(
            all.types
                .iter()
                .filter(|heir| heir.definition(self).bases.len() > 1)
                .map(|heir| self.lineage(*heir)),
        );
        for lineage in mixed {
            all.types.extend(lineage.types);
            all.foreign.extend(lineage.foreign);
            all.foreign_places.extend(lineage.foreign_places);
        }
        all.types.sort_unstable();
        all.types.dedup();
        all
    }

    fn heirs_in(&self, file: FileId) -> Arc<FxHashMap<Symbol, Vec<Symbol>>> {
        self.memory.heirs.get(&file).unwrap_or_else(|| {
            let mut heirs = FxHashMap::<_, Vec<_>>::default();
            let definitions = self
                .symbols(file)
                .into_iter()
                .flat_map(|symbols| (0..).zip(&symbols.definitions));
            for (id, _) in
                definitions.filter(|(_, own)| own.kind.is_type() && !own.bases.is_empty())
            {
                let bases = Evaluation::new(self)
                    .bases(Symbol { file, id })
                    .into_iter()
                    .filter_map(|base| base.meaning.value.definition());
                bases.for_each(|base| heirs.entry(base).or_default().push(Symbol { file, id }));
            }
            self.memory.heirs.keep(file, Arc::new(heirs))
        })
    }

    /// The classes that inherit from one, at any depth. This searches the whole view, once for each generation.
    pub fn descendants(&self, class: Symbol) -> Vec<Symbol> {
        if let Some(known) = self.memory.descendants.get(&class) {
            return known;
        }
        let Some(language) = self.names.view.class(class.file).language() else {
            return Vec::new();
        };
        let (mut all, mut generation) = (FxHashSet::from_iter([class]), vec![class]);
        while !generation.is_empty() {
            let bases = std::mem::take(&mut generation);
            for file in self
                .names
                .facts
                .mentioning_any(language, bases.iter().map(|base| base.name(self)))
            {
                let heirs = self.heirs_in(file);
                generation.extend(
                    bases
                        .iter()
                        .filter_map(|base| heirs.get(base))
                        .flatten()
                        .filter(|heir| all.insert(**heir)),
                );
            }
        }
        let mut found: Vec<_> = all.into_iter().filter(|other| *other != class).collect();
        found.sort_unstable();
        self.memory.descendants.keep(class, found)
    }
}
