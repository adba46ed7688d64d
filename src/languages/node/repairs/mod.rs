//! The repairs that only JavaScript needs: CommonJS has other ways to import.

mod markup;

use crate::base::splice::Splice;
use crate::fix::Repairs;
use crate::fix::draft::Draft;
use crate::fix::renames::Successor;
use crate::languages::checker::is_among;
use crate::languages::rewriting::Sense;
use crate::languages::rewriting::Statement;
use crate::model::facts::Form;
use crate::model::language::Dialect;
use crate::semantic::Symbol;
use crate::syntax::tree::Node;

pub struct Mender;

/// The built-ins that only make a value, with all that is inside them.
const INERT: &str = "Array BigInt Boolean Date Error Intl JSON Map Math Number Object.entries Object.freeze Object.fromEntries Object.keys \
    Object.values RegExp Set String Symbol TextDecoder TextEncoder URL WeakMap WeakSet exports module parseFloat parseInt require \
    react.createContext react.forwardRef react.lazy react.memo";

impl Repairs for Mender {
    fn is_specifier_enough(&self) -> bool {
        true
    }

    fn is_inert(&self, name: &str) -> bool {
        is_among(INERT, name) || is_among(INERT, name.split('.').next().unwrap_or(name))
    }

    fn is_called_by_language(&self, name: &str) -> bool {
        is_among("constructor then toJSON toString valueOf", name)
    }

    fn bare_import(&self, _: &Draft<'_, '_>, statement: &Statement<'_>) -> Option<String> {
        let end = if statement.node.text().ends_with(';') {
            ";"
        } else {
            ""
        };
        Some(format!("import {}{end}", statement.module?.text()))
    }

    /// A tag in lower case is an element of HTML.
    fn can_spell(&self, draft: &Draft<'_, '_>, word: Node<'_>, new: &str) -> bool {
        let is_tag = word.parent().kind().starts_with("jsx_") && word.field_name() == "name";
        let becomes_html = is_tag && new.starts_with(char::is_lowercase);
        !becomes_html && !markup::would_be_caught(draft, word.span(), new)
    }

    fn rename_in_markup(
        &self,
        draft: &Draft<'_, '_>,
        offset: usize,
        names: (&str, &str),
        sense: Sense,
    ) -> Option<Splice> {
        markup::rename(draft, offset, names, sense)
    }

    fn unqualified_holder(&self, draft: &Draft<'_, '_>) -> Option<Symbol> {
        let is_vue = draft.bench.change.after.view.class(draft.file).dialect == Some(Dialect::Vue);
        super::globals::props_of(&draft.bench.after, draft.file).filter(|_| is_vue)
    }

    fn can_reach(&self, draft: &Draft<'_, '_>, line: u32, successor: Successor<'_>) -> bool {
        !successor.name.starts_with('#') || draft.class_around(line) == Some(successor.home)
    }
    /// A script, or a file that loads its modules by `require`, may not take a declaration.
    fn takes_imports(&self, draft: &Draft<'_, '_>) -> bool {
        let is_script = draft
            .bench
            .change
            .after
            .facts
            .surface(draft.file)
            .is_none_or(|surface| surface.has_dynamic_names);
        !draft.statements.is_empty()
            || !(is_script
                || draft
                    .imports
                    .iter()
                    .any(|import| import.form == Form::Require))
    }
}
