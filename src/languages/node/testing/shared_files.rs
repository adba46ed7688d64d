//! Mocha loads all its files into one process, so some of them prepare for the tests of all the others.

use crate::languages::testing::TestedView;
use crate::model::index::uses::{Marks, Use};
use crate::model::index::{Expression, Symbols};
use crate::model::view::FileId;

const HOOKS: [&str; 8] = [
    "before",
    "after",
    "beforeEach",
    "afterEach",
    "suiteSetup",
    "suiteTeardown",
    "setup",
    "teardown",
];
const DECLARING: [&str; 6] = ["describe", "context", "it", "specify", "suite", "test"];

/// What Mocha's function is called, if a use is of one: a global, or a name from its package.
fn mocha_name<'a>(
    ground: &TestedView<'_, 'a>,
    file: FileId,
    symbols: &'a Symbols,
    used: &Use,
) -> Option<&'a str> {
    let name = symbols.last_name_of(used.expression)?;
    let root =
        std::iter::successors(Some(used.expression), |id| symbols.expression(*id).base()).last()?;
    let Expression::Name(..) = symbols.expression(root) else {
        return None;
    };
    let (root_name, facts) = (symbols.last_name_of(root)?, ground.facts.get(file)?);
    match facts.imports_binding(root_name).next() {
        Some(bound) if bound.import.specifier != "mocha" => None,
        Some(bound) if root == used.expression => Some(&bound.selector.name),
        Some(_) => Some(name),
        None => (root == used.expression && symbols.node_named(name).is_none()).then_some(name),
    }
}

/// Whether loading a file adds a hook outside every suite.
pub fn has_root_hook(ground: &TestedView<'_, '_>, file: FileId) -> bool {
    ground.facts.symbols(file).is_some_and(|symbols| {
        let calls = symbols
            .uses()
            .iter()
            .filter(|used| used.call.is_some() && !used.marks.contains(Marks::DEFERRED));
        calls
            .filter_map(|used| mocha_name(ground, file, symbols, used))
            .any(|name| HOOKS.contains(&name))
    })
}

/// Whether a file that Mocha loads is there for its effect: it sets a global, or declares no test and serves no importer.
pub fn only_prepares(ground: &TestedView<'_, '_>, file: FileId) -> bool {
    ground.facts.symbols(file).is_some_and(|symbols| {
        let sets_global = |used: &Use| {
            let object = symbols
                .expression(used.expression)
                .base()
                .and_then(|object| symbols.last_name_of(object));
            used.marks & (Marks::WRITTEN | Marks::DEFERRED) == Marks::WRITTEN
                && matches!(object, Some("global" | "globalThis" | "env"))
        };
        let declares_test = |used: &Use| {
            mocha_name(ground, file, symbols, used).is_some_and(|name| DECLARING.contains(&name))
        };
        symbols.uses().iter().any(sets_global)
            || (!(ground.is_imported)(file) && !symbols.uses().iter().any(declares_test))
    })
}
