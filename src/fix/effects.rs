//! What loading a module does besides declaring its names.

use rustc_hash::FxHashSet;

use super::{Bench, repairs};
use crate::languages::support;
use crate::model::facts::{Form, Timing};
use crate::model::index::Expression;
use crate::model::index::uses::{Marks, Use};
use crate::model::view::FileId;
use crate::resolve::Outcome;
use crate::semantic::Symbol;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    None,
    /// It keeps what a call gives, or has a decorator or a base that may keep a list.
    Possible,
    /// It has a statement that is there for nothing else: a call, a write to another's object, a bare import.
    Certain,
}

impl Bench<'_> {
    /// Of a file's own code, without what it loads.
    pub fn effect_of(&self, file: FileId) -> Effect {
        self.effects
            .get(&file)
            .unwrap_or_else(|| self.effects.keep(file, self.find_effect(file)))
    }

    fn find_effect(&self, file: FileId) -> Effect {
        let (after, semantics) = (self.change.after, &self.after);
        let Some((symbols, language)) = after.symbols(file).zip(after.language(file)) else {
            return Effect::Possible;
        };
        if support(language).loading.is_none() {
            return Effect::None;
        }
        let is_inert =
            |name: Option<String>| name.is_some_and(|name| repairs(language).is_inert(&name));
        let of_use = |used: &Use| match symbols.expression(used.expression) {
            Expression::Member(..)
                if used.marks.contains(Marks::WRITTEN)
                    && !is_inert(semantics.foreign_name(file, used.expression)) =>
            {
                Effect::Certain
            }
            _ if used.call.is_none() || is_inert(semantics.foreign_name(file, used.expression)) => {
                Effect::None
            }
            _ if used.owner.is_none() => Effect::Certain,
            _ => Effect::Possible,
        };
        let idle = Marks::DEFERRED | Marks::IN_MAIN | Marks::IN_TYPE | Marks::ERASED;
        let of_code = symbols
            .uses()
            .iter()
            .filter(|used| !used.marks.intersects(idle))
            .map(of_use)
            .max();
        let is_registered = |symbol: Symbol| {
            !semantics
                .foreign_decorators(symbol)
                .into_iter()
                .all(|(name, _)| is_inert(name))
                || repairs(language).is_registered_by_base(semantics, symbol)
        };
        match of_code.unwrap_or(Effect::None) {
            _ if after
                .facts
                .imports(file)
                .iter()
                .any(|import| import.form == Form::SideEffect) =>
            {
                Effect::Certain
            }
            Effect::None
                if symbols
                    .nodes()
                    .any(|(id, _)| is_registered(Symbol { file, id })) =>
            {
                Effect::Possible
            }
            effect => effect,
        }
    }

    /// The files that some imports of a file load directly, and whether one of them leads nowhere.
    pub fn loaded_by(
        &self,
        file: FileId,
        imports: impl IntoIterator<Item = u32>,
    ) -> (Vec<FileId>, bool) {
        let after = self.change.after;
        let running = imports.into_iter().filter(|index| {
            after
                .import(file, Some(*index))
                .is_some_and(|import| !import.is_for_types())
        });
        let outcomes = Vec::from_iter(
            running
                .flat_map(|index| after.resolution.references_of(file, index))
                .map(|reference| reference.outcome),
        );
        let targets = outcomes.iter().filter_map(|outcome| {
            if let Outcome::Edge(target, _) = outcome {
                Some(*target)
            } else {
                None
            }
        });
        (
            targets.collect(),
            outcomes.iter().any(|outcome| outcome.gap().is_some()),
        )
    }

    /// All that loading some files loads, but for what is `known`.
    pub fn closure(
        &self,
        mut pending: Vec<FileId>,
        known: &FxHashSet<FileId>,
    ) -> impl Iterator<Item = FileId> {
        let (after, mut seen) = (self.change.after, FxHashSet::default());
        std::iter::from_fn(move || {
            let file = std::iter::from_fn(|| pending.pop())
                .find(|file| !known.contains(file) && seen.insert(*file))?;
            pending.extend(after.loads().edges_from(file).iter().map(|edge| edge.to));
            pending.extend(self.prelude(file));
            Some(file)
        })
    }

    fn prelude(&self, file: FileId) -> Vec<FileId> {
        let after = self.change.after;
        let loading = after
            .language(file)
            .and_then(|language| support(language).loading.as_ref());
        loading.map_or_else(Vec::new, |loading| (loading.prelude)(after.view, file))
    }

    /// What is loaded with a file by those of its imports that stay and are sure to run.
    pub fn loaded_anyway(&self, file: FileId, stays: impl Fn(u32) -> bool) -> FxHashSet<FileId> {
        let imports = (0..).zip(self.change.after.facts.imports(file));
        let certain = imports.filter(|(index, import)| {
            stays(*index) && !import.is_conditional && import.timing == Timing::Load
        });
        let (mut starts, _) = self.loaded_by(file, certain.map(|(index, _)| index));
        starts.extend(self.prelude(file));
        self.closure(starts, &FxHashSet::from_iter([file]))
            .chain([file])
            .collect()
    }

    /// Whether loading some files does nothing that is not done anyway.
    pub fn is_quiet(&self, files: Vec<FileId>, anyway: &FxHashSet<FileId>) -> bool {
        self.closure(files, anyway)
            .all(|file| self.effect_of(file) == Effect::None)
    }
}
