//! `opcore tests`: the test files that a change can affect. On any doubt it selects more.

mod by_name;
mod data;
mod edits;
mod locks;
mod reach;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use self::reach::{Reach, with_ground};
use super::links::{AppliedLink, Links};
use super::selection::{changed_files, walk, widening};
use super::{argument, unknown};
use crate::analysis::{Analysis, Options};
use crate::base::error::Result;
use crate::base::named::Named;
use crate::capture::Selection;
use crate::config::{SelectBy, globs};
use crate::graph::calls::{Nodes, UnknownCall, node_name};
use crate::languages::Conventions;
use crate::languages::support;
use crate::languages::testing::{Choice, Chosen, Test, TestedView};
use crate::model::language::{CONFIG_FILE, Language, is_project_file};
use crate::model::view::FileId;
use crate::report::query::{Extent, UnknownReason, UnknownSite, Widening, WideningCode};
use crate::report::tests::{
    Commands, Runner, SelectedTest, TestCertainty, TestsReport, TestsSchema,
};

#[derive(Default)]
pub struct Question {
    /// Start from these, and not from the change.
    pub nodes: Vec<String>,
    pub confirmed_only: bool,
    pub runner: Option<Runner>,
    pub nearest: Option<usize>,
}

/// A changed file, or with a name one definition in it.
type Origin = (FileId, Option<String>);

/// Why one test is selected.
#[derive(Clone)]
struct Evidence<'a> {
    certainty: TestCertainty,
    via: Vec<String>,
    /// `None` for all the tests of the file.
    functions: Option<Vec<&'a str>>,
}

pub fn run(
    selection: &Selection,
    options: &Options<'_>,
    question: &Question,
) -> Result<TestsReport> {
    super::answer(selection, options, |analysis| {
        ask(analysis, selection, question)
    })
}

fn named_origins(
    analysis: &Analysis<'_>,
    selection: &Selection,
    nodes: &[String],
) -> Result<Vec<Origin>> {
    let as_files: Result<Vec<_>> = nodes
        .iter()
        .map(|node| argument::files(analysis, selection, node))
        .collect();
    if let Ok(files) = as_files {
        return Ok(files
            .concat()
            .into_iter()
            .map(|file| (file, None))
            .collect());
    }
    let (graph, mut origins) = (Nodes::new(analysis.after.definitions()), Vec::new());
    for named in nodes {
        for node in argument::nodes(&graph, analysis, selection, named)? {
            let name = graph
                .definition(node)
                .map(|(symbols, it)| symbols.text(it.qualified).to_owned());
            origins.push((graph.file(node), name));
        }
    }
    Ok(origins)
}

pub fn ask(
    analysis: &Analysis<'_>,
    selection: &Selection,
    question: &Question,
) -> Result<TestsReport> {
    let origins = if question.nodes.is_empty() {
        changed_files(analysis)
            .into_iter()
            .map(|file| (file, None))
            .collect()
    } else {
        named_origins(analysis, selection, &question.nodes)?
    };
    let (after, settings) = (&analysis.after, &analysis.settings);
    // Only the before view knows who used a deleted file.
    let has_deletion = origins.iter().any(|(file, _)| !after.view.has(*file));
    let earlier = match analysis.befores.first() {
        Some(before) if has_deletion => {
            let links = Links::of(before).unwrap_or_default();
            Some(with_ground(before, settings, |ground| {
                Reach::new(before, ground, links)
            })?)
        }
        _ => None,
    };
    with_ground(after, settings, |ground| {
        let present = Reach::new(after, ground, Links::of(after)?)?;
        Selector {
            analysis,
            question,
            ground,
            present,
            earlier,
            origins,
        }
        .report()
    })
}

struct Selector<'s, 'a> {
    analysis: &'a Analysis<'a>,
    question: &'s Question,
    ground: &'s TestedView<'s, 'a>,
    present: Reach,
    earlier: Option<Reach>,
    origins: Vec<Origin>,
}

impl<'a> Selector<'_, 'a> {
    fn is_tested(&self, file: FileId) -> bool {
        self.present.is_tested(file)
            || self
                .earlier
                .as_ref()
                .is_some_and(|reach| reach.is_tested(file))
    }

    fn is_by_name(&self) -> bool {
        self.analysis.settings.values.tests.by == SelectBy::Name
    }

    /// Where the change starts, and the reasons why that may be anywhere.
    fn starts(&self) -> Result<(Vec<Origin>, BTreeSet<Widening>)> {
        let (after, ignored) = (
            &self.analysis.after,
            globs(&self.analysis.settings.values.tests.ignore),
        );
        let (mut starts, mut reasons) = (Vec::new(), BTreeSet::new());
        let mut readers = None;
        for origin @ (file, _) in &self.origins {
            let (place, is_tested) = (after.path(*file), self.is_tested(*file));
            let is_idle = data::is_about_the_project(place)
                || (ignored.matches(place) && !data::is_test_data(place));
            let is_configuration = Language::ALL
                .iter()
                .any(|it| (support(*it).testing.is_configuration)(place));
            let is_manifest = is_project_file(place)
                || &**place == CONFIG_FILE
                || after.resolution.consulted.contains(file);
            let is_data =
                !is_configuration && !is_manifest && after.view.class(*file).language().is_none();
            let mut users = Vec::new();
            if is_data && (is_idle || self.is_by_name()) {
                let readers = readers.get_or_insert_with(|| {
                    data::Readers::new(after, |file| self.present.is_tested(file))
                });
                users = readers.of(place, is_idle);
            } else if is_manifest && self.is_by_name() {
                users = locks::users(self.analysis, *file)?
                    .into_iter()
                    .map(|file| (file, None))
                    .collect();
            }
            let code = match () {
                () if !is_tested && (is_idle || !users.is_empty()) => None,
                () if is_configuration => Some(WideningCode::RunnerConfigurationChanged),
                () if is_manifest => Some(WideningCode::ManifestChanged),
                () => (!is_tested).then_some(WideningCode::UnreachedChange),
            };
            if is_tested || !is_idle {
                starts.push(origin.clone());
            }
            starts.append(&mut users);
            if !self.question.confirmed_only {
                reasons.extend(code.map(|code| Widening {
                    code,
                    path: place.clone(),
                }));
            }
        }
        Ok((starts, reasons))
    }

    /// The tests that load some files, in either view.
    fn by_file(&self, files: &[FileId]) -> FxHashMap<FileId, Evidence<'a>> {
        let after = &self.analysis.after;
        let (kept, deleted): (Vec<_>, Vec<_>) =
            files.iter().partition(|file| after.view.has(**file));
        let mut walks = vec![walk(&self.present.dependents, kept)];
        walks.extend(
            self.earlier
                .as_ref()
                .map(|reach| walk(&reach.dependents, deleted)),
        );
        let mut found = FxHashMap::default();
        for test in &self.present.suite.tests {
            let resolved = walks.iter().find(|walk| walk.resolved.reaches(test.file.0));
            let Some(chain) = resolved
                .into_iter()
                .chain(&walks)
                .find_map(|walk| walk.chain_to(test.file.0))
            else {
                continue;
            };
            let certainty = if resolved.is_some() {
                TestCertainty::Resolved
            } else {
                TestCertainty::Asserted
            };
            found.insert(
                test.file,
                Evidence {
                    certainty,
                    via: self.paths(chain),
                    functions: None,
                },
            );
        }
        found
    }

    fn paths(&self, files: Vec<u32>) -> Vec<String> {
        files
            .into_iter()
            .map(|file| self.ground.path(FileId(file)).to_owned())
            .collect()
    }

    /// The imports that could lead anywhere, in the files that tests load.
    fn open_imports(&self, starts: &[Origin]) -> Vec<UnknownCall<'a>> {
        let tests: BTreeSet<_> = self
            .present
            .suite
            .tests
            .iter()
            .map(|test| test.file)
            .collect();
        let is_test_only = |file: FileId| {
            tests.contains(&file)
                && !Conventions::TESTS_IN_SOURCE.hold_in(self.ground.view.class(file).language())
        };
        if starts.iter().all(|(file, _)| is_test_only(*file)) {
            return Vec::new();
        }
        let after = &self.analysis.after;
        let loaded = after
            .facts
            .files()
            .filter(|file| self.present.from_tests.widest().reaches(file.0));
        loaded
            .flat_map(|file| unknown::open_imports(after, file))
            .collect()
    }

    /// Adds the tests that reach an open import, as possible ones.
    fn add_doubted(
        &self,
        open: &[UnknownCall<'_>],
        found: &mut FxHashMap<FileId, Evidence<'a>>,
        reasons: &mut BTreeSet<Widening>,
    ) {
        let doubted = walk(&self.present.dependents, open.iter().map(|site| site.file));
        for test in &self.present.suite.tests {
            if let Some(chain) = doubted.chain_to(test.file.0)
                && !found.contains_key(&test.file)
            {
                let site = open.iter().find(|site| site.file.0 == chain[0]);
                reasons.extend(site.map(|site| widening(&self.analysis.after, site)));
                let via = self.paths(chain);
                found.insert(
                    test.file,
                    Evidence {
                        certainty: TestCertainty::Possible,
                        via,
                        functions: None,
                    },
                );
            }
        }
    }

    fn unknown_sites(&self, changed: &[FileId], open: &[UnknownCall<'a>]) -> Vec<UnknownSite> {
        let after = &self.analysis.after;
        let reached = walk(&self.present.dependents, changed.iter().copied());
        let is_used = |link: &AppliedLink| reached.widest().reaches(link.target_file.0);
        let name = |node| node_name(after.path(FileId(node)), None);
        let unranked = open.iter().map(|site| ((), *site)).collect();
        unknown::work_list(after, &self.present.links, unranked, name, is_used).0
    }

    fn report(&self) -> Result<TestsReport> {
        let (after, links) = (&self.analysis.after, &self.present.links);
        let (starts, mut reasons) = self.starts()?;
        let is_all = !reasons.is_empty();
        let files: Vec<_> = starts.iter().map(|(file, _)| *file).collect();
        let open = self.open_imports(&starts);
        let mut doubts = if self.question.confirmed_only || is_all {
            Vec::new()
        } else {
            open.clone()
        };

        let mut found = self.by_file(&files);
        if self.is_by_name() && !is_all {
            self.add_doubted(&doubts, &mut found, &mut BTreeSet::new());
            found = by_name::narrow(self, &starts, &found);
            // What a computed import can load has been followed by name.
            doubts.retain(|site| site.reason != UnknownReason::DynamicImport);
        }
        self.add_doubted(&doubts, &mut found, &mut reasons);

        let (mut selected, mut skipped) = (Vec::new(), Vec::new());
        let unproven = Evidence {
            certainty: TestCertainty::Possible,
            via: Vec::new(),
            functions: None,
        };
        let is_wanted = |test: &&Test| {
            self.question
                .runner
                .is_none_or(|wanted| runner_of(test) == Some(wanted))
        };
        for test in self.present.suite.tests.iter().filter(is_wanted) {
            match found.get(&test.file).or(is_all.then_some(&unproven)) {
                Some(evidence) => selected.push((test, evidence)),
                None => skipped.push(after.path(test.file).clone()),
            }
        }
        let test_count = selected.len();
        if let Some(nearest) = self.question.nearest {
            selected.sort_by_key(|(_, evidence)| evidence.distance().unwrap_or(usize::MAX));
            selected.truncate(nearest);
        }

        let from_change = walk(
            &self.present.dependents,
            files.iter().copied().chain(doubts.iter().map(|it| it.file)),
        );
        let has_deletion = files.iter().any(|file| !after.view.has(*file));
        let is_affected =
            |file: FileId| is_all || has_deletion || from_change.widest().reaches(file.0);
        Ok(TestsReport {
            schema: TestsSchema::V1,
            by: self.analysis.settings.values.tests.by,
            selection: if is_all { Extent::All } else { Extent::Some },
            reasons: reasons.into_iter().collect(),
            unknown: self.unknown_sites(&files, &open),
            commands: self.commands(&selected, &is_affected),
            links: links.statuses.clone(),
            tests: selected
                .iter()
                .map(|(test, evidence)| self.describe(test, evidence))
                .collect(),
            truncated: selected.len() < test_count,
            skipped_count: skipped.len(),
            test_count,
            skipped,
        })
    }

    fn describe(&self, test: &Test, evidence: &Evidence<'_>) -> SelectedTest {
        SelectedTest {
            path: self.analysis.after.path(test.file).clone(),
            certainty: evidence.certainty,
            via: evidence.via.clone(),
            distance: evidence.distance(),
            runner: runner_of(test),
        }
    }

    fn commands(
        &self,
        selected: &[(&Test, &Evidence<'_>)],
        is_affected: &dyn Fn(FileId) -> bool,
    ) -> Commands {
        let mut commands = Commands::default();
        // Doctests are no files, so they are left out where only some files were asked for.
        let is_whole = self.question.nearest.is_none()
            && self.question.runner.is_none_or(|it| it == Runner::Cargo);
        let is_affected = |file| is_whole && is_affected(file);
        for language in Language::ALL {
            let mut tests = Vec::new();
            for (test, evidence) in selected {
                if let Some(launch) = &test.launch
                    && self.ground.view.class(test.file).language() == Some(*language)
                {
                    tests.push(Chosen {
                        file: test.file,
                        launch,
                        functions: evidence.functions.clone(),
                    });
                }
            }
            (support(*language).testing.commands)(
                self.ground,
                &Choice {
                    tests,
                    is_affected: &is_affected,
                },
                &mut commands,
            );
        }
        commands
    }
}

fn runner_of(test: &Test) -> Option<Runner> {
    test.launch.as_ref().map(|launch| launch.runner)
}

impl Evidence<'_> {
    fn distance(&self) -> Option<usize> {
        if self.certainty != TestCertainty::Possible {
            self.via.len().checked_sub(1)
        } else {
            None
        }
    }
}
