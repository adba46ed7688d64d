//! What a Python file puts in the place of a name as it runs, with `setattr` or a mock.

use super::plain::is_foreign;
use crate::languages::checker::is_among;
use crate::model::index::Symbols;
use crate::model::index::uses::Use;
use crate::model::index::{Expression, ExpressionId};
use crate::model::view::FileId;
use crate::semantic::Semantics;

/// A call's string is looked for so many lines below its callee.
const LINES_OF_A_CALL: u32 = 2;

const PATCHERS: &str = "setattr unittest.mock.patch mock.patch mock.mock.patch asynctest.patch";

/// Whether a call is of `setattr` or a mock's `patch`. A fixture or a foreign base leads nowhere, so its methods go by their own names.
fn is_patcher(semantics: &Semantics<'_>, file: FileId, symbols: &Symbols, used: &Use) -> bool {
    let is_one = |callee: ExpressionId| match symbols.expression(callee) {
        _ if semantics.foreign_name(file, callee).is_some() => {
            is_foreign(semantics, file, callee, PATCHERS)
        }
        Expression::Member(_, method, _) => {
            is_among("patch setattr setitem", symbols.text(method))
                && semantics.value_of(file, callee).definition().is_none()
        }
        _ => false,
    };
    // `patch.object` and its kin.
    used.call.is_some()
        && [
            Some(used.expression),
            symbols.expression(used.expression).base(),
        ]
        .into_iter()
        .flatten()
        .any(is_one)
}

/// Whether a call is of a function of the view that patches.
fn is_wrapper(semantics: &Semantics<'_>, file: FileId, used: &Use) -> bool {
    let callee = used
        .call
        .as_ref()
        .and_then(|_| semantics.value_of(file, used.expression).definition());
    callee.is_some_and(|function| {
        let symbols = function.symbols(semantics);
        symbols.uses().iter().any(|inner| {
            inner.owner == Some(function.id) && is_patcher(semantics, function.file, symbols, inner)
        })
    })
}

/// The calls of a file that replace something of a name, which they are given as a string or as the end of a dotted one.
pub fn patches<'a>(
    semantics: &Semantics<'a>,
    file: FileId,
    symbols: &'a Symbols,
    name: &str,
) -> Vec<&'a Use> {
    let naming = symbols
        .strings()
        .filter(|(_, text)| text.rsplit('.').next() == Some(name));
    let lines = Vec::from_iter(naming.map(|(string, _)| string.line));
    let is_near = |used: &&Use| {
        lines
            .iter()
            .any(|line| (used.line..=used.line + LINES_OF_A_CALL).contains(line))
    };
    let replaces = |used: &&Use| {
        is_patcher(semantics, file, symbols, used) || is_wrapper(semantics, file, used)
    };
    symbols
        .uses()
        .iter()
        .filter(is_near)
        .filter(replaces)
        .collect()
}

/// Whether a patch also makes what is not there. A mock refuses to, unless it is told otherwise.
pub fn creates(symbols: &Symbols, patch: &Use) -> bool {
    let Some(call) = &patch.call else {
        return false;
    };
    let mut keywords = call
        .arguments
        .iter()
        .flat_map(|arguments| &arguments.keywords);
    symbols.text(call.callee) == "setattr"
        || symbols.last_name_of(patch.expression) == Some("setitem")
        || keywords.any(|keyword| matches!(symbols.text(*keyword), "create" | "raising"))
}
