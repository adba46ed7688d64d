//! The tests of a view, as their runners would find them.

use super::State;
use crate::base::error::Result;
use crate::base::named::Named;
use crate::config::{Settings, globs};
use crate::languages::support;
use crate::languages::testing::{Suite, Test, TestedView};
use crate::model::language::Language;

pub fn with_ground<'a, T>(
    state: &'a State<'a>,
    settings: &Settings,
    work: impl FnOnce(&TestedView<'_, 'a>) -> T,
) -> T {
    let tests = &settings.values.tests;
    let (included, excluded) = (globs(&tests.include), globs(&tests.exclude));
    let declared = |place: &str| {
        if excluded.matches(place) {
            Some(false)
        } else {
            (!tests.include.is_empty()).then(|| included.matches(place))
        }
    };
    let semantics = state.semantics();
    work(&TestedView {
        view: state.view,
        facts: &state.facts,
        resolution: &state.resolution,
        semantics: &semantics,
        is_imported: &|file| !state.graph.importers().of(state.node_of(file).0).is_empty(),
        declared: &declared,
    })
}

pub fn suite_of(ground: &TestedView<'_, '_>) -> Result<Suite> {
    let mut suite = Suite::default();
    for language in Language::ALL {
        if ground.sources(*language).next().is_some() {
            (support(*language).testing.discover)(ground, &mut suite)?;
        }
    }
    for file in ground
        .view
        .files()
        .filter(|file| ground.view.class(*file).language().is_none())
    {
        if (ground.declared)(ground.path(file)) == Some(true) {
            suite.tests.push(Test { file, launch: None });
        }
    }
    suite.tests.sort_by_key(|test| test.file);
    Ok(suite)
}
