//! What a qualified path or a macro's name stands for.

use std::sync::Arc;

use super::Evaluation;
use crate::model::facts::Form;
use crate::model::index::Kind;
use crate::model::index::types::Access;
use crate::model::view::FileId;
use crate::semantic::{Meaning, ModuleId, Symbol, Target, Value};

impl Evaluation<'_, '_> {
    pub(super) fn path(&mut self, module: ModuleId, path: &str) -> Meaning {
        let (semantics, names) = (self.semantics, &self.semantics.names);
        let routes = self.import_of_path(module, path).map(|import| {
            names
                .rules(module.file)
                .route(names, module.file, import, None)
        });
        let routes = routes
            .iter()
            .flatten()
            .filter(|route| route.start != Target::Opaque);
        let meanings = routes.map(|route| {
            self.members(
                semantics.value_of_target(&route.start).into(),
                route.path.iter().copied(),
            )
        });
        let likeliest = meanings.reduce(|first, other| match other.value {
            same if same == first.value => first.after(other),
            different => first
                .after(other)
                .likely_if(true)
                .with_alternatives([different]),
        });
        likeliest.unwrap_or_else(|| {
            let mut segments = path.split("::");
            let start = self.name(module, segments.next().unwrap_or(""));
            self.members(start, segments)
        })
    }

    /// The import that stands for a qualified path in code.
    fn import_of_path(&self, module: ModuleId, path: &str) -> Option<u32> {
        let known = &self.semantics.memory.path_imports;
        let imports = known.get(&module.file).unwrap_or_else(|| {
            let paths = (0..)
                .zip(self.semantics.names.facts.imports(module.file))
                .filter(|(_, import)| import.form == Form::Path);
            let by_text = paths.map(|(index, import)| {
                (
                    (
                        import.scope,
                        import.specifier.trim_start_matches("::").into(),
                    ),
                    index,
                )
            });
            known.keep(module.file, Arc::new(by_text.collect()))
        });
        imports.get(&(module.scope, path.into())).copied()
    }

    fn members<'n>(&mut self, start: Meaning, names: impl Iterator<Item = &'n str>) -> Meaning {
        names.fold(start, |mut holder, name| {
            // A name with more after it is a module, where a function has the same name.
            if holder
                .value
                .definition()
                .is_some_and(|symbol| self.kind(symbol).is_function())
                && let Some(module) = holder
                    .alternatives
                    .pop_if(|other| matches!(other, Value::Module(_)))
            {
                holder.value = module;
            }
            holder.then(|value| self.select(value, name, Access::Item))
        })
    }

    /// The macro of the same file, else the only one of its name.
    pub fn macro_named(&self, file: FileId, name: &str) -> Meaning {
        let (semantics, known) = (self.semantics, &self.semantics.memory.macros);
        let all = known.get(&name.into()).unwrap_or_else(|| {
            let declares_it = |file: &FileId| {
                semantics
                    .names
                    .facts
                    .module(*file)
                    .is_some_and(|module| module.macros.iter().any(|own| own == name))
            };
            let homes = semantics
                .names
                .facts
                .files()
                .filter(declares_it)
                .filter_map(|file| Some((file, semantics.symbols(file)?)));
            let definitions = homes.flat_map(|(file, symbols)| {
                symbols.nodes().map(move |(id, _)| Symbol { file, id })
            });
            known.keep(
                name.into(),
                definitions
                    .filter(|own| own.kind(semantics) == Kind::Macro && own.name(semantics) == name)
                    .collect(),
            )
        });
        match all.iter().find(|own| all.len() == 1 || own.file == file) {
            Some(chosen) => Value::Definition(*chosen).into(),
            None => Meaning::from(Value::External)
                .with_alternatives(all.iter().copied().map(Value::Definition)),
        }
    }
}
