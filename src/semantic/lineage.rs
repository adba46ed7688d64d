//! A type with all that it inherits from, and with all that inherits from it.

use rustc_hash::FxHashSet;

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
            let names: FxHashSet<_> = generation.drain(..).map(|base| base.name(self)).collect();
            for file in self.names.facts.mentioning_any(language, names) {
                let definitions = self
                    .symbols(file)
                    .into_iter()
                    .flat_map(|symbols| (0..).zip(&symbols.definitions));
                for (id, _) in
                    definitions.filter(|(_, own)| own.kind.is_type() && !own.bases.is_empty())
                {
                    let candidate = Symbol { file, id };
                    let mut bases = Evaluation::new(self)
                        .bases(candidate)
                        .into_iter()
                        .filter_map(|base| base.meaning.value.definition());
                    if bases.any(|base| all.contains(&base)) && all.insert(candidate) {
                        generation.push(candidate);
                    }
                }
            }
        }
        let mut found: Vec<_> = all.into_iter().filter(|other| *other != class).collect();
        found.sort_unstable();
        self.memory.descendants.keep(class, found)
    }
}
