//! What a Python program can come to though no name leads there.

use super::super::checker::Checks;
use super::views;
use crate::languages::checker::Checker;
use crate::languages::runtime::{Declaring, Opens, Reflection, Runtime, may_run_arguments};
use crate::model::facts::{Form, Import};
use crate::model::index::ExpressionId;
use crate::model::index::uses::Use;
use crate::model::index::{Expression, Holder, Symbols};
use crate::model::view::FileId;
use crate::semantic::{Semantics, Symbol, Value};
use rustc_hash::FxHashSet;

const KEEPERS: &str = "append appendleft add push insert extend set get delete remove setdefault put copy deepcopy ref debug info warning error";

pub struct Interpreter;

/// The metaclass that a class names, unless it is the standard one that only checks for abstract members.
fn metaclass_of(semantics: &Semantics<'_>, class: Symbol) -> Option<Value> {
    let name = class
        .decorators(semantics)
        .find_map(|option| option.strip_prefix("metaclass"))?
        .trim_start_matches([' ', '=']);
    let is_standard = semantics
        .foreign_name_in(class.file.into(), name)
        .is_some_and(|name| name == "abc.ABCMeta");
    (!is_standard)
        .then(|| semantics.value_of_lookup(semantics.names.lookup_inside(class.file.into(), name)))
}

impl Runtime for Interpreter {
    fn can_load_by_name(&self, file: &str) -> bool {
        !file.ends_with("__main__.py")
    }

    /// A module has each module that it imports as an attribute, but offers none of them.
    fn hands_on(&self, value: Value) -> bool {
        !matches!(value, Value::Module(_))
    }

    fn hands_over(&self, symbols: &Symbols, used: &Use) -> bool {
        match symbols.expression(used.expression) {
            Expression::Name(name, _) => !Checks.is_built_in(symbols.text(name)),
            _ => may_run_arguments(symbols, used, KEEPERS),
        }
    }

    fn is_exactly(&self, semantics: &Semantics<'_>, class: Option<Symbol>) -> bool {
        class.is_none_or(|class| {
            metaclass_of(semantics, class).is_none()
                && semantics
                    .inherited(Value::Definition(class), "__new__")
                    .is_err()
        })
    }

    fn opened_by(
        &self,
        semantics: &Semantics<'_>,
        file: FileId,
        holder: Option<Value>,
        name: &str,
    ) -> Opens {
        let facts = semantics.names.facts;
        let lists_modules = |import: &Import| {
            matches!(import.form, Form::Computed | Form::Pattern) || import.specifier == "pkgutil"
        };
        let has_hidden_names = |module: FileId| {
            facts
                .surface(module)
                .is_some_and(|surface| surface.has_dynamic_names)
        };
        match (holder, name) {
            (Some(_), "__subclasses__") => Opens::Subclasses,
            (None | Some(Value::Module(_)), "__path__")
                if facts.imports(file).iter().any(lists_modules) =>
            {
                Opens::Folder
            }
            (Some(Value::Module(module)), _)
                if name == "__dict__"
                    || (has_hidden_names(module.file) && !name.starts_with("__")) =>
            {
                Opens::Module
            }
            // Only `sys.modules` leads from another package to one of the view's modules.
            (None, "globals" | "eval" | "exec") | (Some(Value::External), "modules") => {
                Opens::Module
            }
            (None | Some(Value::External), "entry_points") => Opens::AnyModule,
            _ => Opens::Nothing,
        }
    }

    fn routed(
        &self,
        semantics: &Semantics<'_>,
        file: FileId,
        symbols: &Symbols,
    ) -> FxHashSet<ExpressionId> {
        views::routed(semantics, file, symbols)
    }

    fn sends_requests(
        &self,
        semantics: &Semantics<'_>,
        file: FileId,
        used: &Use,
        value: Value,
    ) -> bool {
        views::sends_requests(semantics, file, used, value)
    }

    fn is_client_fixture(&self, name: &str) -> bool {
        views::is_way_in(name)
    }

    fn reflection(&self, symbols: &Symbols) -> Reflection {
        let is_used = |name| {
            symbols
                .uses()
                .iter()
                .any(|used| symbols.last_name_of(used.expression) == Some(name))
        };
        match symbols
            .uses()
            .iter()
            .any(|used| self.reflects(symbols, used))
        {
            _ if is_used("attrgetter") => Reflection::ByChain,
            true => Reflection::ByName,
            false => Reflection::Never,
        }
    }

    fn reflects(&self, symbols: &Symbols, used: &Use) -> bool {
        let is_plain_string =
            |(other, text): (&Use, &str)| other.line == used.line && !text.is_empty();
        matches!(
            symbols.last_name_of(used.expression),
            Some("getattr" | "getmembers" | "methodcaller" | "attrgetter")
        ) && !symbols.strings().any(is_plain_string)
    }

    fn on_declaring(&self, semantics: &Semantics<'_>, lineage: &[Symbol]) -> Declaring {
        let mut declaring = Declaring::default();
        for metaclass in lineage
            .iter()
            .filter_map(|class| metaclass_of(semantics, *class))
        {
            let registers = |own: Symbol| {
                ["__new__", "__init__"]
                    .iter()
                    .any(|name| semantics.inherited(Value::Definition(own), name).is_ok())
            };
            declaring.runs.extend(metaclass.definition());
            declaring.registers |= metaclass.definition().is_none_or(registers);
        }
        for base in &lineage[1..] {
            if let Some(id) = base
                .symbols(semantics)
                .declared_in(Holder::Definition(base.id), "__init_subclass__")
            {
                declaring.runs.push(Symbol { id, ..*base });
                declaring.registers = true;
            }
        }
        declaring
    }

    /// pytest collects the tests that a file imports as the file's own.
    fn started_in(&self, semantics: &Semantics<'_>, file: FileId) -> Option<Vec<Symbol>> {
        let offered = semantics
            .names
            .offered_names(file.into())
            .into_iter()
            .filter(|name| name.starts_with("test") || name.contains("Test"));
        let collected = offered.filter_map(|name| {
            semantics
                .value_of_lookup(semantics.names.lookup(file.into(), name))
                .definition()
        });
        Some(
            semantics
                .symbols(file)?
                .nodes()
                .map(|(id, _)| Symbol { file, id })
                .chain(collected)
                .collect(),
        )
    }
}
