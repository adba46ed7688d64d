//! A type with all that it inherits from, and with all that inherits from it.

use rustc_hash::FxHashSet;

use super::definitions::{Definitions, Symbol};
use super::values::{Evaluator, Value};
use crate::base::limits;
use crate::model::index::types::Modifiers;
use crate::model::index::{Expression, ExpressionId, Holder, Kind, Symbols};

pub struct Lineage<'a> {
    /// The type, and then its local bases, embedded types and traits, depth first.
    pub types: Vec<Symbol>,
    /// The names of those that are outside the view. One that cannot be told has the name "".
    pub foreign: Vec<&'a str>,
    /// Every base is certain, and none may have members that its text does not list.
    pub is_whole: bool,
}

/// One member of a type.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub name: &'a str,
    pub holder: Symbol,
    pub line: u32,
    pub modifiers: Modifiers,
    /// `None` for a field.
    pub definition: Option<Symbol>,
}

/// The name of a base, without its type arguments.
fn base_name(symbols: &Symbols, base: ExpressionId) -> &str {
    match symbols.expression(base) {
        Expression::Index(generic) => base_name(symbols, generic),
        _ => symbols.last_name_of(base).unwrap_or(""),
    }
}

impl<'a> Definitions<'a> {
    pub fn lineage(&self, start: Symbol) -> Lineage<'a> {
        let mut lineage = Lineage {
            types: Vec::new(),
            foreign: Vec::new(),
            is_whole: true,
        };
        let (mut pending, mut seen) = (vec![(start, 0)], FxHashSet::default());
        while let Some((next, depth)) = pending.pop() {
            lineage.is_whole &= depth <= limits::NAME_CHAIN;
            if depth > limits::NAME_CHAIN || !seen.insert(next) {
                continue;
            }
            let (symbols, definition) = self.definition(next);
            let mut evaluator = Evaluator::new(self);
            let bases = evaluator.bases(next);
            lineage.is_whole &=
                evaluator.is_sure() && !definition.modifiers.contains(Modifiers::OPEN);
            lineage.types.push(next);

            // `bases` gives the traits, then what an alias stands for, then the written bases.
            let traits = self
                .extensions(next)
                .map(|it| it.trait_names.clone())
                .unwrap_or_default();
            let alias = evaluator.is_alias(next).then_some("");
            let names = traits
                .into_iter()
                .chain(alias)
                .chain(definition.bases.iter().map(|it| base_name(symbols, *it)));
            for (base, name) in bases
                .into_iter()
                .zip(names)
                .collect::<Vec<_>>()
                .into_iter()
                .rev()
            {
                match base {
                    Value::Definition(base)
                        if self.kind(base).is_type() || self.kind(base) == Kind::Shape =>
                    {
                        pending.push((base, depth + 1))
                    }
                    Value::External | Value::Foreign => lineage.foreign.push(name),
                    _ => lineage.foreign.push(""),
                }
            }
        }
        lineage
    }

    /// What a type declares itself, and what other places add to it.
    pub fn own_members(&self, holder: Symbol) -> Vec<Member<'a>> {
        let symbols = self.definition(holder).0;
        let mut fields: Vec<_> = symbols.fields_of(holder.id).iter().collect();
        fields.sort_by_key(|it| it.start);
        let mut defined: Vec<_> = symbols
            .members_of(holder.id)
            .map(|(id, _)| Symbol { id, ..holder })
            .collect();
        defined.extend(
            self.extensions(holder)
                .iter()
                .flat_map(|it| it.members.values().flatten()),
        );
        defined.sort_unstable();
        let fields = fields.into_iter().map(|it| Member {
            name: symbols.text(it.name),
            holder,
            line: it.line,
            modifiers: it.modifiers,
            definition: None,
        });
        let defined = defined.into_iter().map(|it| {
            let own = self.definition(it).1;
            Member {
                name: self.name(it),
                holder,
                line: own.line,
                modifiers: own.modifiers,
                definition: Some(it),
            }
        });
        fields.chain(defined).collect()
    }

    pub fn declares(&self, holder: Symbol, name: &str) -> bool {
        let symbols = self.definition(holder).0;
        symbols.field(holder.id, name).is_some()
            || symbols
                .declared_in(Holder::Definition(holder.id), name)
                .is_some()
            || self
                .extensions(holder)
                .is_some_and(|it| it.members.contains_key(name))
    }

    /// The classes that inherit from one, at any depth. This searches the whole view, once for each generation.
    pub fn descendants(&self, class: Symbol) -> Vec<Symbol> {
        if let Some(known) = self.descendants.get(&class) {
            return known;
        }
        let Some(language) = self.names.view.class(class.file).language() else {
            return Vec::new();
        };
        let (mut all, mut generation) = (FxHashSet::from_iter([class]), vec![class]);
        while !generation.is_empty() {
            let names: FxHashSet<_> = generation.iter().map(|it| self.name(*it)).collect();
            generation.clear();
            for file in self.names.facts.mentioning_any(language, names) {
                let definitions = self
                    .symbols(file)
                    .into_iter()
                    .flat_map(|it| (0..).zip(&it.definitions));
                for (id, _) in
                    definitions.filter(|(_, it)| it.kind.is_type() && !it.bases.is_empty())
                {
                    let candidate = Symbol { file, id };
                    let mut bases = Evaluator::new(self)
                        .bases(candidate)
                        .into_iter()
                        .filter_map(Value::definition);
                    if bases.any(|base| all.contains(&base)) && all.insert(candidate) {
                        generation.push(candidate);
                    }
                }
            }
        }
        let mut found: Vec<_> = all.into_iter().filter(|it| *it != class).collect();
        found.sort_unstable();
        self.descendants.keep(class, found)
    }
}
