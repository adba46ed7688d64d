//! Finds a file's exports and imported names without a scan, since generated files have thousands.

use super::{Export, Import, Selector};

pub(super) struct NameIndex {
    /// Positions of the exports, sorted by name.
    exports: Vec<usize>,
    /// Positions of an import and of its selector, sorted by the local name.
    selectors: Vec<(usize, usize)>,
}

impl NameIndex {
    pub fn new(exports: &[Export], imports: &[Import]) -> Self {
        let positions =
            imports.iter().enumerate().flat_map(|(at, import)| (0..import.selectors.len()).map(move |own| (at, own)));
        let mut names = Self { exports: (0..exports.len()).collect(), selectors: positions.collect() };
        names.exports.sort_by_key(|at| &exports[*at].name);
        names.selectors.sort_by_key(|(at, own)| imports[*at].selectors[*own].local());
        names
    }

    pub fn export<'a>(&self, exports: &'a [Export], name: &str) -> Option<&'a Export> {
        let first = self.exports.partition_point(|at| exports[*at].name.as_str() < name);
        self.exports.get(first).map(|at| &exports[*at]).filter(|export| export.name == name)
    }

    pub fn bindings<'a>(
        &'a self,
        imports: &'a [Import],
        local: &'a str,
    ) -> impl Iterator<Item = (&'a Import, &'a Selector)> {
        let binding = |(at, own): &(usize, usize)| (&imports[*at], &imports[*at].selectors[*own]);
        let first = self.selectors.partition_point(|position| binding(position).1.local() < local);
        self.selectors[first..].iter().map(binding).take_while(move |(_, selector)| selector.local() == local)
    }
}
