//! What one file's imports load, and when.

use super::uses::Reader;
use crate::base::path;
use crate::graph::calls::NodeId;
use crate::model::edge::{EdgeKind, GapKind};
use crate::model::facts::{Form, Import, Timing};
use crate::model::index::{Definition, DefinitionId};
use crate::resolve::Outcome;

impl Reader<'_, '_> {
    /// The definition that has to run for an import to.
    fn importer_of(&self, import: &Import) -> NodeId {
        let is_around = |(_, it): &(DefinitionId, &Definition)| {
            it.kind.is_function() && (it.line..=it.last_line).contains(&import.line)
        };
        let is_later = import.timing == Timing::Later
            && self.testing.runtime.defers(import)
            && import.form != Form::Implicit;
        let function = if is_later {
            (0..).zip(&self.symbols.definitions).find(is_around)
        } else {
            None
        };
        match function {
            // The lines of one that is declared twice take in what stands between.
            Some((id, definition)) if !definition.is_repeated => self.node(id),
            // Outside a function, only a `__main__` guard puts off a plain import.
            None if is_later && import.form == Form::Declaration => self.layout.started(self.file),
            _ => self.file.0,
        }
    }

    pub fn add_imports(&mut self) {
        let (layout, ground) = (self.layout, self.layout.ground);
        // What a template or a damaged file does with its imports cannot be seen.
        let is_opaque = ground
            .view
            .class(self.file)
            .dialect
            .is_some_and(|it| it.is_component())
            || path::extension(ground.path(self.file)) == "mdx"
            || ground
                .facts
                .module(self.file)
                .is_some_and(|it| it.failure_line().is_some());
        if is_opaque {
            self.add(self.file.0, layout.whole(self.file.0));
            let markup = ground
                .facts
                .surface(self.file)
                .into_iter()
                .flat_map(|it| &it.markup_names);
            for word in markup.filter_map(|name| layout.words.number(name)) {
                self.add(self.file.0, layout.member(word));
            }
        }
        let unit = ground.resolution.units.node_of(self.file);
        if unit != self.file {
            self.edges
                .plain
                .extend([(unit.0, self.file.0), (self.file.0, unit.0)]);
        }
        for reference in ground.resolution.references(self.file) {
            let import = reference
                .import
                .map(|index| &ground.facts.imports(self.file)[index as usize]);
            let from = import.map_or(self.file.0, |import| self.importer_of(import));
            let is_for_types = matches!(reference.outcome, Outcome::Edge(_, EdgeKind::TypeOnly));
            if reference.outcome.gap() == Some(GapKind::UnsupportedDynamic)
                && import.is_none_or(|it| it.form == Form::Computed)
            {
                self.add(from, layout.dynamic_import());
            }
            if is_for_types {
                continue;
            }
            for target in ground.resolution.targets(self.file, &reference.outcome) {
                self.add(from, target.0);
                if is_opaque || self.testing.runtime.takes_whole(import) {
                    self.add(from, layout.whole(target.0));
                }
            }
        }
    }
}
