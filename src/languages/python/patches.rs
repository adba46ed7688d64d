//! What a Python file puts in the place of a name as it runs, with `setattr` or a mock.

use crate::model::index::Symbols;
use crate::model::index::uses::Use;
use crate::model::view::FileId;
use crate::semantic::Semantics;

/// A call's string is looked for so many lines below its callee.
const LINES_OF_A_CALL: u32 = 2;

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
    // The fixtures `mocker` and `monkeypatch` lead nowhere, so their methods go by their own names.
    let replaces = |used: &&Use| {
        let Some(call) = &used.call else { return false };
        let callee = semantics
            .foreign_name(file, used.expression)
            .unwrap_or_else(|| symbols.text(call.callee).into());
        callee
            .split('.')
            .any(|part| matches!(part, "patch" | "setattr" | "setitem"))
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
