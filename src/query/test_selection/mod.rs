//! `opcore tests`: the test files that a change can affect. On any doubt it selects more.

mod pytest;
mod runners;
mod suite;

use std::collections::BTreeSet;

use self::suite::{Suite, is_runner_configuration};
use super::calls::{Calls, Walk, Walker};
use super::links::Links;
use super::selection::{changed_files, link_pairs, toward_dependents, via, walk, widening};
use super::{argument, unknown};
use crate::analysis::{Analysis, Options, State};
use crate::base::error::Result;
use crate::capture::Selection;
use crate::config::globs;
use crate::graph::calls::node_name;
use crate::model::language::{CONFIG_FILE, is_project_file};
use crate::model::view::FileId;
use crate::report::query::{Extent, SelectedTest, TestCertainty, TestsReport, TestsSchema, Widening, WideningCode};

pub fn run(
    selection: &Selection,
    options: &Options<'_>,
    nodes: &[String],
    confirmed_only: bool,
) -> Result<TestsReport> {
    super::answer(selection, options, |analysis| ask(analysis, selection, nodes, confirmed_only))
}

/// The tests that some files reach in one view, and the files that any test reaches.
struct Reach {
    from_origins: Walk,
    from_tests: Walk,
    dependents: Walker,
}

impl Reach {
    /// What tests are known to reach leaves links out, so that a link never narrows a selection.
    fn new(state: &State<'_>, suite: &Suite, links: &Links, origins: impl IntoIterator<Item = FileId>) -> Self {
        let dependents = toward_dependents(state, &suite.pairs, links);
        let forward = |(from, to): (FileId, FileId)| (from.0, to.0);
        let dependencies = Walker::new(
            state.view.id_count(),
            suite.pairs.iter().copied().map(forward),
            link_pairs(links).map(forward),
        );
        Self {
            from_origins: walk(&dependents, origins),
            from_tests: walk(&dependencies, suite.tests.iter().copied()),
            dependents,
        }
    }
}

fn files_of(analysis: &Analysis<'_>, selection: &Selection, nodes: &[String]) -> Result<Vec<FileId>> {
    let as_files: Result<Vec<_>> = nodes.iter().map(|node| argument::files(analysis, selection, node)).collect();
    if let Ok(files) = as_files {
        return Ok(files.concat());
    }
    let calls = Calls::new(&analysis.after, Links::default());
    let found: Result<Vec<_>> = nodes.iter().map(|node| calls.nodes(analysis, selection, node)).collect();
    Ok(found?.concat().into_iter().map(|node| calls.graph.file(node)).collect())
}

pub fn ask(
    analysis: &Analysis<'_>,
    selection: &Selection,
    nodes: &[String],
    confirmed_only: bool,
) -> Result<TestsReport> {
    let (after, settings) = (&analysis.after, &analysis.settings);
    let origins = if nodes.is_empty() { changed_files(analysis) } else { files_of(analysis, selection, nodes)? };
    let (suite, links) = (Suite::of(after, settings)?, Links::of(after)?);
    let present = Reach::new(after, &suite, &links, origins.iter().copied().filter(|file| after.view.has(*file)));
    // Only the before view knows who used a deleted file.
    let deleted: Vec<_> = origins.iter().copied().filter(|file| !after.view.has(*file)).collect();
    let earlier = match analysis.befores.first().filter(|_| !deleted.is_empty()) {
        Some(before) => {
            Some(Reach::new(before, &Suite::of(before, settings)?, &Links::of(before).unwrap_or_default(), deleted))
        }
        None => None,
    };
    let reaches = || [Some(&present), earlier.as_ref()].into_iter().flatten();

    let ignored = globs(&settings.values.tests.ignore);
    let is_tested = |file: FileId| reaches().any(|reach| reach.from_tests.resolved.reaches(file.0));
    let widens = |file: &FileId| {
        let path = after.path(*file);
        let code = match is_tested(*file) {
            false if ignored.matches(path) => return None,
            _ if is_runner_configuration(path) => WideningCode::RunnerConfigurationChanged,
            _ if is_project_file(path) || &**path == CONFIG_FILE || after.resolution.consulted.contains(file) => {
                WideningCode::ManifestChanged
            }
            false => WideningCode::UnreachedChange,
            true => return None,
        };
        Some(Widening { code, path: path.clone() })
    };
    let mut reasons: BTreeSet<_> = origins.iter().filter(|_| !confirmed_only).filter_map(widens).collect();
    let is_all = !reasons.is_empty();

    let matters = origins.iter().any(|file| is_tested(*file) || !ignored.matches(after.path(*file)));
    let tested_files = after.facts.files().filter(|file| matters && present.from_tests.widest().reaches(file.0));
    let open: Vec<_> = tested_files.flat_map(|file| unknown::open_imports(after, file)).collect();
    let doubted = walk(&present.dependents, open.iter().map(|site| site.file).filter(|_| !confirmed_only));

    let (mut tests, mut selected, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
    for test in suite.tests.iter().copied() {
        let resolved = reaches()
            .find(|reach| reach.from_origins.resolved.reaches(test.0))
            .map(|reach| (TestCertainty::Resolved, &reach.from_origins));
        let asserted = || {
            reaches()
                .find(|reach| reach.from_origins.widest().reaches(test.0))
                .map(|reach| (TestCertainty::Asserted, &reach.from_origins))
        };
        let possible = || (is_all || doubted.widest().reaches(test.0)).then_some((TestCertainty::Possible, &doubted));
        let path = after.path(test).clone();
        let Some((certainty, walk)) = resolved.or_else(asserted).or_else(possible) else {
            skipped.push(path);
            continue;
        };
        if certainty == TestCertainty::Possible && !is_all {
            let source = doubted.widest().path_back(test.0).last();
            reasons.extend(open.iter().find(|site| Some(site.file.0) == source).map(|site| widening(after, site)));
        }
        selected.push(test);
        tests.push(SelectedTest { path, certainty, via: via(after, walk, test).unwrap_or_default() });
    }

    let is_reached = |file: FileId| {
        is_all || reaches().map(|reach| &reach.from_origins).chain([&doubted]).any(|walk| walk.widest().reaches(file.0))
    };
    let is_used = |link: &super::links::AppliedLink| present.from_origins.widest().reaches(link.target_file.0);
    let name = |node| node_name(after.path(FileId(node)), None);
    Ok(TestsReport {
        schema: TestsSchema::V1,
        selection: if is_all { Extent::All } else { Extent::Some },
        reasons: reasons.into_iter().collect(),
        unknown: unknown::work_list(after, &links, open.iter().map(|site| ((), *site)).collect(), name, is_used).0,
        go_packages: runners::go_packages(after, &selected),
        cargo_runs: runners::cargo_runs(after, &selected, is_reached),
        links: links.statuses.clone(),
        tests,
        skipped,
    })
}
