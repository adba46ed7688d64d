//! The uses that no code spells out: a parameter of a test that asks for a fixture.

use rustc_hash::FxHashMap;

use super::calls::{Dependency, Nodes};
use crate::base::path;
use crate::languages::testing::fixtures;
use crate::model::language::is_named_as_test;
use crate::semantic::Symbol;

/// From each test and fixture to the nearest fixture of each name that it asks for.
pub fn requests(nodes: &Nodes<'_>) -> Vec<Dependency> {
    let (sources, view) = (nodes.sources(), nodes.semantics.names.view);
    let mut by_name = FxHashMap::<&str, Vec<Symbol>>::default();
    for (file, symbols) in &sources {
        for (name, fixture) in fixtures(&nodes.semantics, *file) {
            let id = symbols.node_named(symbols.text(fixture.qualified));
            by_name
                .entry(name)
                .or_default()
                .extend(id.map(|id| Symbol { file: *file, id }));
        }
    }
    let is_fixture = |asker: Symbol| {
        by_name
            .get(asker.name(&nodes.semantics))
            .is_some_and(|it| it.contains(&asker))
    };
    // Its own file comes first, then each `conftest.py` above it, then a plug-in.
    let nearness = |asker: Symbol, fixture: Symbol| {
        let home = view.path(fixture.file);
        match path::file_name(home) {
            _ if fixture == asker => None,
            _ if fixture.file == asker.file => Some(usize::MAX),
            "conftest.py" => {
                path::is_within(view.path(asker.file), path::parent(home)).then_some(home.len())
            }
            _ => (!is_named_as_test(home)).then_some(0),
        }
    };
    let mut found = Vec::new();
    for (file, symbols) in sources.into_iter().filter(|_| !by_name.is_empty()) {
        for (id, definition) in (0..).zip(&symbols.definitions) {
            let asker = Symbol { file, id };
            if !symbols.text(definition.name).starts_with("test") && !is_fixture(asker) {
                continue;
            }
            for namesakes in symbols
                .parameter_names(definition)
                .filter_map(|it| by_name.get(it))
            {
                let nearest = namesakes
                    .iter()
                    .filter_map(|it| Some((nearness(asker, *it)?, *it)))
                    .max();
                found.extend(nearest.map(|(_, fixture)| Dependency {
                    from: nodes.node(asker),
                    to: nodes.node(fixture),
                    line: definition.line,
                    is_type_only: false,
                }));
            }
        }
    }
    found
}
