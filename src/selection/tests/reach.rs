//! The tests of one view, and the files that each one loads.

use crate::analysis::State;
use crate::analysis::suite::suite_of;
use crate::base::error::Result;
use crate::graph::files::bundles;
use crate::languages::testing::{Suite, TestedView};
use crate::model::index::uses::Marks;
use crate::model::view::FileId;
use crate::query::calls::{Walk, Walker};
use crate::query::links::Links;
use crate::selection::strings::{Named, Strings};
use crate::selection::walks::{
    Pair, implicit_pairs, link_pairs, package_pairs, toward_dependents, walk,
};

pub struct Reach {
    pub suite: Suite,
    pub links: Links,
    /// What the strings of each source file name.
    pub strings: Vec<(FileId, Vec<(u32, Named)>)>,
    pub dependents: Walker,
    pub from_tests: Walk,
}

impl Reach {
    pub fn new<'a>(state: &State<'_>, ground: &TestedView<'_, 'a>, links: Links) -> Result<Self> {
        let suite = suite_of(ground)?;
        let strings = Strings::new(ground, &suite).of_all(state.workbook());

        let imports = state.graph.edges.iter().map(|edge| (edge.from, edge.to));
        let mut pairs: Vec<Pair> = imports
            .chain(package_pairs(state))
            .chain(implicit_pairs(state))
            .collect();
        pairs.extend(suite.loads.iter().chain(&suite.runs));
        for (file, named) in strings.iter().filter(|(_, named)| !named.is_empty()) {
            let is_test = suite
                .tests
                .binary_search_by_key(file, |test| test.file)
                .is_ok();
            let uses = state
                .symbols(*file)
                .map_or(&[][..], |symbols| symbols.uses());
            for (index, target) in named {
                let is_doctest = uses[*index as usize]
                    .marks
                    .contains(Marks::IN_MAIN | Marks::UNSURE);
                if is_test || !is_doctest {
                    pairs.push((*file, state.node_of(target.file())));
                }
            }
        }
        let forward = |(from, to): Pair| (from.0, to.0);
        let dependencies = Walker::new(
            state.view.id_count(),
            pairs.iter().copied().map(forward),
            link_pairs(&links).map(forward),
            bundles(&state.resolution, true),
        );
        Ok(Self {
            dependents: toward_dependents(state, &pairs, &links),
            from_tests: walk(&dependencies, suite.tests.iter().map(|test| test.file)),
            suite,
            links,
            strings,
        })
    }

    /// It leaves links out, so that a link never narrows a selection.
    pub fn is_tested(&self, file: FileId) -> bool {
        self.from_tests.resolved.reaches(file.0)
    }
}
