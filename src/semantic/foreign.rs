//! The full names of what other packages and the language itself supply, however a file has imported or spelled them.

use super::{Lookup, ModuleId, Semantics, Symbol, Target};
use crate::base::limits;
use crate::model::facts::{Import, Selector};
use crate::model::index::{Expression, ExpressionId};
use crate::model::view::FileId;

impl Semantics<'_> {
    /// `sys.modules` or `dataclasses.dataclass`, and for a built-in its plain name. `None` for anything of the view's own.
    pub fn foreign_name(&self, file: FileId, expression: ExpressionId) -> Option<String> {
        let symbols = self.symbols(file)?;
        match symbols.expression(expression) {
            Expression::Name(name, scope) => {
                self.foreign_name_in(ModuleId { file, scope }, symbols.text(name))
            }
            Expression::Member(base, name, _) => Some(format!(
                "{}.{}",
                self.foreign_name(file, base)?,
                symbols.text(name)
            )),
            // Type arguments.
            Expression::Index(generic) => self.foreign_name(file, generic),
            _ => None,
        }
    }

    /// The same for names that are joined by dots.
    pub fn foreign_name_in(&self, module: ModuleId, dotted: &str) -> Option<String> {
        let (head, rest) = dotted.split_at(dotted.find('.').unwrap_or(dotted.len()));
        let (mut module, mut name) = (module, head);
        for _ in 0..limits::NAME_CHAIN {
            let is_its_own = |import: &Import| {
                import.scope == module.scope
                    && import.selectors.is_empty()
                    && import.specifier.split('.').next() == Some(name)
            };
            let facts = self.names.facts.get(module.file)?;
            let Some(taken) = facts
                .imports_binding(name)
                .find(|taken| taken.import.scope == module.scope)
            else {
                let is_foreign = match self.names.lookup_inside(module, name) {
                    Lookup::Found(found) => {
                        found.targets == [Target::External]
                            && facts.module.imports.iter().any(is_its_own)
                    }
                    Lookup::Absent | Lookup::Unknown(_) => true,
                };
                return is_foreign.then(|| [name, rest].concat());
            };
            let routes = self.names.rules(module.file).route(
                &self.names,
                module.file,
                taken.import_index,
                Some(taken.selector_index),
            );
            match routes
                .first()
                .map(|route| (&route.start, &route.path[..]))?
            {
                (Target::Module(source), [inner]) => (module, name) = (*source, inner),
                (Target::External | Target::Unresolved, _)
                    if taken.selector.is_named() && taken.selector.name != Selector::DEFAULT =>
                {
                    return Some(format!(
                        "{}.{}{rest}",
                        taken.import.specifier, taken.selector.name
                    ));
                }
                (Target::External | Target::Unresolved, _) => {
                    return Some([taken.import.specifier.as_str(), rest].concat());
                }
                _ => return None,
            }
        }
        None
    }

    /// Each decorator of a definition: its foreign name, if it has one, and its arguments as they are written.
    pub fn foreign_decorators(&self, symbol: Symbol) -> Vec<(Option<String>, &str)> {
        let resolve = |decorator| {
            let (callee, arguments) = str::split_once(decorator, '(').unwrap_or((decorator, ""));
            // An option, such as a metaclass, goes by its value.
            (
                self.foreign_name_in(
                    symbol.file.into(),
                    callee.rsplit('=').next().unwrap_or(callee).trim(),
                ),
                arguments,
            )
        };
        symbol.decorators(self).map(resolve).collect()
    }
}
