//! What a running program can come to though no name leads there. The selection of tests asks, and always guesses toward more.

use crate::model::facts::{Form, Import, Timing};
use crate::model::index::ExpressionId;
use crate::model::index::uses::Use;
use crate::model::index::{Definition, Symbols};
use crate::model::view::FileId;
use crate::semantic::{Semantics, Symbol, Value};
use rustc_hash::FxHashSet;

/// What naming something gives code besides the thing itself.
#[derive(Clone, Copy, PartialEq)]
pub enum Opens {
    Nothing,
    /// Every name of the module: the user's own, or the one that is asked.
    Module,
    /// Every module in the folder of that one.
    Folder,
    /// Any module that can be loaded by name.
    AnyModule,
    Subclasses,
    /// Whatever a string of this name could ask for.
    Word,
}

/// How a file asks objects for members whose names it does not write out.
#[derive(Clone, Copy, PartialEq)]
pub enum Reflection {
    Never,
    ByName,
    /// Each part of a dotted string may be a member.
    ByChain,
}

/// What the ancestors of a class do as it is declared.
#[derive(Default)]
pub struct Declaring {
    pub runs: Vec<Symbol>,
    /// One of them may keep a list of its subclasses.
    pub registers: bool,
}

/// An edit outside the bodies of functions.
#[derive(Clone, Copy, PartialEq)]
pub enum Alteration {
    Addition,
    Removal,
    Imports,
}

/// The defaults are those of a program that loads its files as it runs.
pub trait Runtime: Sync {
    /// Whether an import waits until the function around it runs.
    fn defers(&self, import: &Import) -> bool {
        import.timing != Timing::Load
    }

    /// Whether an importer may use anything of its target. A reference that the language implies has no import.
    fn takes_whole(&self, import: Option<&Import>) -> bool {
        import.is_none_or(|import| {
            matches!(
                import.form,
                Form::Call | Form::Pattern | Form::Glob | Form::Url
            ) || (import.form == Form::Require && import.selectors.is_empty())
        })
    }

    /// Whether an import with a computed name can lead to a file.
    fn can_load_by_name(&self, _file: &str) -> bool {
        true
    }

    /// Whether a module that is used whole hands on something that it has taken from another.
    fn hands_on(&self, _: Value) -> bool {
        true
    }

    /// Whether the types that a definition writes can make code run. `is_inspected` says that a decorator or a base may read them.
    fn runs_types(&self, is_inspected: bool) -> bool {
        is_inspected
    }

    /// Whether a member that no code asks for is called by something that cannot be seen.
    fn calls_unasked(&self, _member: &Definition) -> bool {
        true
    }

    /// Whether another package's function, which a use calls, may call any method of the objects that it is given.
    fn hands_over(&self, _: &Symbols, _: &Use) -> bool;

    /// Whether the members of an object that is made on the spot are certainly its class's. A literal has no class.
    fn is_exactly(&self, _: &Semantics<'_>, _class: Option<Symbol>) -> bool {
        true
    }

    /// `holder` is what a member is asked of, and `None` for a bare name that leads to no definition.
    fn opened_by(
        &self,
        _: &Semantics<'_>,
        _file: FileId,
        _holder: Option<Value>,
        _name: &str,
    ) -> Opens {
        Opens::Nothing
    }

    /// The expressions by which a file lists what a server is to call. Only a request runs what they name.
    fn routed(&self, _: &Semantics<'_>, _: FileId, _: &Symbols) -> FxHashSet<ExpressionId> {
        FxHashSet::default()
    }

    /// Whether a use of some value may send a request to such routes.
    fn sends_requests(&self, _: &Semantics<'_>, _: FileId, _: &Use, _: Value) -> bool {
        false
    }

    /// The same for a fixture that a plug-in has.
    fn is_client_fixture(&self, _name: &str) -> bool {
        false
    }

    fn reflection(&self, _: &Symbols) -> Reflection {
        Reflection::ByName
    }

    /// Whether a use asks some object for a member whose name is computed.
    fn reflects(&self, _: &Symbols, _: &Use) -> bool {
        false
    }

    fn on_declaring(&self, _: &Semantics<'_>, _lineage: &[Symbol]) -> Declaring {
        Declaring::default()
    }

    /// Whether every user of a file notices an alteration, whatever it uses of it.
    fn is_noticed_by_all(&self, _: Alteration) -> bool {
        false
    }

    /// What the runner may start in a test file that is run whole. `None` when loading it is all.
    fn started_in(&self, semantics: &Semantics<'_>, file: FileId) -> Option<Vec<Symbol>> {
        Some(
            semantics
                .symbols(file)?
                .nodes()
                .map(|(id, _)| Symbol { file, id })
                .collect(),
        )
    }
}

/// A program that a compiler links whole.
pub struct Linked {
    pub noticed_by_all: &'static [Alteration],
}

impl Runtime for Linked {
    fn defers(&self, _: &Import) -> bool {
        false
    }

    fn takes_whole(&self, import: Option<&Import>) -> bool {
        import.is_some_and(|import| import.form == Form::Include)
    }

    fn can_load_by_name(&self, _: &str) -> bool {
        false
    }

    fn hands_on(&self, _: Value) -> bool {
        false
    }

    /// A written type can make a value.
    fn runs_types(&self, _: bool) -> bool {
        true
    }

    /// What other packages call, they call through an interface that the code names.
    fn calls_unasked(&self, _: &Definition) -> bool {
        false
    }

    fn hands_over(&self, _: &Symbols, _: &Use) -> bool {
        false
    }

    /// Any type may be given a method.
    fn is_exactly(&self, _: &Semantics<'_>, _: Option<Symbol>) -> bool {
        false
    }

    /// A bare word may be one that a macro turns into a use.
    fn opened_by(&self, _: &Semantics<'_>, _: FileId, holder: Option<Value>, _: &str) -> Opens {
        if holder.is_none() {
            Opens::Word
        } else {
            Opens::Nothing
        }
    }

    fn is_noticed_by_all(&self, alteration: Alteration) -> bool {
        self.noticed_by_all.contains(&alteration)
    }

    fn started_in(&self, _: &Semantics<'_>, _: FileId) -> Option<Vec<Symbol>> {
        None
    }
}

/// Whether a method that some other package has may run the objects that it is given. `keepers` only keep, compare or describe them.
pub fn may_run_arguments(symbols: &Symbols, used: &Use, keepers: &str) -> bool {
    use crate::model::index::Expression;
    match symbols.expression(used.expression) {
        Expression::Member(base, name, _) => {
            !super::checker::is_among(keepers, symbols.text(name))
                && !matches!(
                    symbols.expression(base),
                    Expression::Literal | Expression::Super(_)
                )
        }
        _ => false,
    }
}
