//! What a qualified path or a macro's name stands for.

use super::values::{Evaluator, Meaning, Value};
use super::{ModuleId, Target};
use crate::model::index::types::Access;
use crate::model::view::FileId;

impl<'a> Evaluator<'_, 'a> {
    pub(super) fn path(&mut self, module: ModuleId, path: &str) -> Meaning<'a> {
        let names = &self.definitions.names;
        let routes = match self.definitions.path_import(module, path) {
            Some(import) => names
                .rules(module.file)
                .route(names, module.file, import, None),
            None => Vec::new(),
        };
        let mut meanings = Vec::new();
        for route in routes.iter().filter(|route| route.start != Target::Opaque) {
            meanings.push(self.members(
                self.value_of_target(route.start),
                route.path.iter().copied(),
            ));
        }
        let Some((first, others)) = meanings.split_first() else {
            let mut segments = path.split("::");
            let start = self.name(module, segments.next().unwrap_or(""));
            return self.members(start, segments);
        };
        for other in others.iter().filter(|other| other.value != first.value) {
            self.rivals.push(other.value);
            self.is_guess = true;
        }
        *first
    }

    fn members<'n>(
        &mut self,
        start: Value<'a>,
        names: impl Iterator<Item = &'n str>,
    ) -> Meaning<'a> {
        let mut meaning = Meaning::from(start);
        for name in names {
            // A name with more after it is a module, where a function has the same name.
            if meaning
                .value
                .definition()
                .is_some_and(|symbol| self.kind(symbol).is_function())
                && let Some(module) = self
                    .rivals
                    .pop_if(|rival| matches!(rival, Value::Module(_)))
            {
                meaning = module.into();
            }
            meaning = self.select(meaning.value, name, Access::Method);
        }
        meaning
    }

    /// The macro of the same file, else the only one of its name.
    pub(super) fn macro_named(&mut self, file: FileId, name: &str) -> Value<'a> {
        let all = self.definitions.macros(name);
        let chosen = if all.len() == 1 {
            all.first()
        } else {
            all.iter().find(|it| it.file == file)
        };
        if chosen.is_none() {
            self.rivals
                .extend(all.iter().map(|symbol| Value::Definition(*symbol)));
        }
        chosen.map_or(Value::External, |symbol| Value::Definition(*symbol))
    }
}
