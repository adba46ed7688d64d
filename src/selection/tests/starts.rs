//! Where a change starts for the tests, and where it may reach in ways that cannot be followed.

use std::collections::BTreeSet;

use super::{Origin, Selector, data, locks};
use crate::base::error::Result;
use crate::base::named::Named;
use crate::config::globs;
use crate::languages::support;
use crate::model::language::is_test_data;
use crate::model::language::{CONFIG_FILE, Language, is_project_file};
use crate::model::view::FileId;
use crate::report::query::{Widening, WideningCode};
use crate::workspace::Scope;

#[derive(Default)]
pub struct Starts {
    /// The changed files that matter, and the code that reads them.
    pub origins: Vec<Origin>,
    /// Any test of these packages may be affected.
    pub widened: Scope,
    pub reasons: BTreeSet<Widening>,
    /// The changed documents that nothing is known to read.
    pub idle: Vec<FileId>,
}

pub(super) fn of(selector: &Selector<'_, '_>) -> Result<Starts> {
    let (analysis, after) = (selector.analysis, &selector.analysis.after);
    let ignored = globs(&analysis.settings.values.tests.ignore);
    let (mut starts, mut readers) = (Starts::default(), None);
    for origin @ (file, _) in &selector.origins {
        let (place, is_tested) = (after.path(*file), selector.is_tested(*file));
        let is_configuration = Language::ALL
            .iter()
            .any(|it| (support(*it).testing.is_configuration)(place));
        let is_manifest = is_project_file(place)
            || &**place == CONFIG_FILE
            || after.resolution.consulted.contains(file);
        let is_bump = is_manifest && locks::is_own_bump(analysis, *file)?;
        // A document that code takes in is part of that code, as a README is of the doctests of its crate.
        let is_included = !after.graph.importers().of(file.0).is_empty();
        let is_idle = is_bump
            || (!is_included
                && (data::is_about_the_project(place)
                    || (ignored.matches(place) && !is_test_data(place))));
        let is_source = after.view.class(*file).language().is_some();
        // That a string fits the path of code which no test loads is only a guess.
        let is_settled = is_source && (is_tested || selector.question.confirmed_only);
        let users = if is_configuration || is_bump || is_settled {
            Vec::new()
        } else if !is_manifest {
            let read = || data::Readers::new(after, |file| selector.present.is_tested(file));
            readers
                .get_or_insert_with(read)
                .of(*file, is_idle || is_source)
        } else if selector.is_by_name() {
            locks::users(analysis, *file)?
                .into_iter()
                .map(|it| (it, None))
                .collect()
        } else {
            Vec::new()
        };
        let is_placed = selector.is_by_name() && !is_source && !is_included && !users.is_empty();
        let code = match () {
            () if is_bump || (!is_tested && (is_idle || is_placed)) => None,
            () if is_configuration => Some(WideningCode::RunnerConfigurationChanged),
            () if is_manifest => Some(WideningCode::ManifestChanged),
            () => (!is_tested).then_some(WideningCode::UnreachedChange),
        };
        if is_tested || !is_idle {
            starts.origins.push(origin.clone());
        } else if !is_bump && !data::is_about_the_project(place) {
            starts.idle.push(*file);
        }
        starts.origins.extend(users);
        if let Some(code) = code.filter(|_| !selector.question.confirmed_only) {
            starts.reasons.insert(Widening {
                code,
                path: place.clone(),
            });
            starts.widened.extend(selector.packages.scope_of(*file));
        }
    }
    Ok(starts)
}
