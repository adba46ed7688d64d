//! Finds a file's exports and imported names without a scan, since generated files have thousands.

use super::{Export, Import, Selector};

/// One name that an import binds, with its place among the file's imports.
#[derive(Clone, Copy)]
pub struct Imported<'a> {
    pub import: &'a Import,
    pub selector: &'a Selector,
    pub import_index: u32,
    pub selector_index: u32,
}

pub(super) struct NameIndex {
    /// Positions of the exports, sorted by name.
    exports: Vec<usize>,
    /// Positions of an import and of its selector, sorted by the local name.
    selectors: Vec<(usize, usize)>,
}

impl NameIndex {
    pub fn new(exports: &[Export], imports: &[Import]) -> Self {
        let positions = imports
            .iter()
            .enumerate()
            .flat_map(|(at, import)| (0..import.selectors.len()).map(move |own| (at, own)));
        let mut names = Self {
            exports: (0..exports.len()).collect(),
            selectors: positions.collect(),
        };
        names.exports.sort_by_key(|at| &exports[*at].name);
        names
            .selectors
            .sort_by_key(|(at, own)| imports[*at].selectors[*own].local());
        names
    }

    pub fn export<'a>(&self, exports: &'a [Export], name: &str) -> Option<&'a Export> {
        let first = self
            .exports
            .partition_point(|at| exports[*at].name.as_str() < name);
        self.exports
            .get(first)
            .map(|at| &exports[*at])
            .filter(|export| export.name == name)
    }

    pub fn bindings<'a>(
        &'a self,
        imports: &'a [Import],
        local: &str,
    ) -> impl Iterator<Item = Imported<'a>> {
        let binding = |(at, own): &(usize, usize)| Imported {
            import: &imports[*at],
            selector: &imports[*at].selectors[*own],
            import_index: *at as u32,
            selector_index: *own as u32,
        };
        let first = self
            .selectors
            .partition_point(|position| binding(position).selector.local() < local);
        self.selectors[first..]
            .iter()
            .map(binding)
            .take_while(move |it| it.selector.local() == local)
    }
}
