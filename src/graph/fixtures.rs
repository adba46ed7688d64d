//! The uses that no code spells out: a parameter of a test that asks for a fixture.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::calls::{Dependency, Nodes};
use crate::languages::testing::fixture_rules as rules_of;
use crate::languages::testing::fixtures;
use crate::model::index::Symbols;
use crate::model::view::FileId;
use crate::semantic::Symbol;

/// The fixtures of a view, by the names under which they are asked for.
#[derive(Serialize, Deserialize)]
pub struct FixtureIndex<'a>(#[serde(borrow)] FxHashMap<&'a str, Vec<Symbol>>);

impl<'a> FixtureIndex<'a> {
    pub fn of(nodes: &Nodes<'a>, sources: &[(FileId, &Symbols)]) -> Self {
        let view = nodes.semantics.names.view;
        let mut by_name = FxHashMap::<&str, Vec<Symbol>>::default();
        for (file, symbols) in sources
            .iter()
            .filter(|(file, _)| rules_of(view, *file).is_some())
        {
            for (name, fixture) in fixtures(&nodes.semantics, *file) {
                let id = symbols.node_named(symbols.text(fixture.qualified));
                by_name
                    .entry(name)
                    .or_default()
                    .extend(id.map(|id| Symbol { file: *file, id }));
            }
        }
        Self(by_name)
    }

    /// From each test and fixture of a file to the nearest fixture of each name that it asks for.
    pub fn requests(&self, nodes: &Nodes<'_>, file: FileId, symbols: &Symbols) -> Vec<Dependency> {
        let (view, by_name) = (nodes.semantics.names.view, &self.0);
        let is_fixture = |asker: Symbol| {
            by_name
                .get(asker.name(&nodes.semantics))
                .is_some_and(|it| it.contains(&asker))
        };
        let nearness = |asker: Symbol, fixture: Symbol| {
            (rules_of(view, asker.file)?.nearness)(view.path(fixture.file), view.path(asker.file))
                .filter(|_| fixture != asker)
        };
        let mut found = Vec::new();
        for (id, definition) in (0..)
            .zip(&symbols.definitions)
            .filter(|_| !by_name.is_empty())
        {
            let asker = Symbol { file, id };
            if !rules_of(view, file)
                .is_some_and(|rules| (rules.is_test)(symbols.text(definition.name)))
                && !is_fixture(asker)
            {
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
        found
    }
}
