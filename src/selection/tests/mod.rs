//! `opcore tests`: the test files that a change can affect. On any doubt it selects more.

mod by_name;
mod commands;
mod data;
mod edits;
mod locks;
mod reach;
mod starts;

use crate::languages::support;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

pub use self::data::is_about_the_project;
use self::reach::Reach;
use self::starts::Starts;
use super::walks::{changed_files, walk, widening};
use crate::analysis::suite::with_ground;
use crate::analysis::{Analysis, Options};
use crate::base::error::Result;
use crate::capture::Selection;
use crate::config::SelectBy;
use crate::graph::calls::{Nodes, UnknownCall, node_name};

use crate::languages::testing::{Test, TestedView};
use crate::model::language::{Language, is_auxiliary, is_settings_file, is_test};
use crate::model::view::FileId;
use crate::query::links::{AppliedLink, Links};
use crate::query::{argument, unknown};
use crate::report::query::{Extent, UnknownReason, UnknownSite, Widening};
use crate::report::tests::{Runner, SelectedTest, TestCertainty, TestsReport, TestsSchema};
use crate::workspace::{Scope, Workspace};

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
    crate::query::answer_for(
        crate::analysis::Purpose::Tests,
        selection,
        options,
        |analysis| ask(analysis, selection, question),
    )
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
    let (graph, mut origins) = (Nodes::new(analysis.after.semantics()), Vec::new());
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
            packages: after.workspace(),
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
    packages: Workspace<'a>,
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

    /// Whether a file is a test and nothing else.
    fn is_test_only(&self, file: FileId) -> bool {
        self.present
            .suite
            .tests
            .binary_search_by_key(&file, |it| it.file)
            .is_ok()
            && self
                .ground
                .view
                .class(file)
                .language()
                .is_none_or(|language| {
                    (support(language).testing.is_wholly_test)(self.ground.path(file))
                })
    }

    /// The imports that could lead anywhere, in the files that tests load.
    fn open_imports(&self) -> Vec<UnknownCall<'a>> {
        let after = &self.analysis.after;
        let loaded = after
            .facts
            .files()
            .filter(|file| self.present.from_tests.widest().reaches(file.0));
        loaded
            .flat_map(|file| unknown::open_imports(after, file))
            .collect()
    }

    /// Adds, as possible ones, the tests that come to the change from outside: through a browser, or a native library.
    fn add_outsiders(
        &self,
        changed: &[FileId],
        scope: &Scope,
        found: &mut FxHashMap<FileId, Evidence<'a>>,
    ) {
        let (after, suite) = (&self.analysis.after, &self.present.suite);
        let reached = walk(&self.present.dependents, changed.iter().copied());
        let native = suite
            .native_roots
            .iter()
            .find(|it| reached.widest().reaches(it.0));
        let mut applications = FxHashMap::default();
        for test in &suite.tests {
            let language = after.language(test.file);
            let loaded = native.filter(|it| {
                after.language(**it) != language
                    && language.is_none_or(Language::loads_native_modules)
            });
            let served = || {
                let package = self
                    .packages
                    .package_of(test.file)
                    .filter(|_| self.drives_browser(test))?;
                // A package with nothing but tests serves some other, and a server may be in any language.
                let is_product = |it: FileId| {
                    after.language(it).is_some()
                        && !is_auxiliary(after.path(it))
                        && !is_settings_file(after.path(it))
                        && !self.is_test_only(it)
                        && !self.present.is_tested(it)
                };
                let has_product = *applications
                    .entry(package.folder.as_str())
                    .or_insert_with(|| after.view.within(&package.folder).any(is_product));
                let is_near = !has_product || self.packages.is_in(scope, test.file);
                changed.iter().find(|it| {
                    is_near || after.language(**it).is_some_and(|it| Some(it) != language)
                })
            };
            if let Some(cause) = loaded.or_else(served) {
                let via = self.paths(vec![cause.0, test.file.0]);
                found.entry(test.file).or_insert(Evidence {
                    certainty: TestCertainty::Possible,
                    via,
                    functions: None,
                });
            }
        }
    }

    fn drives_browser(&self, test: &Test) -> bool {
        const DRIVERS: [&str; 6] = [
            "playwright",
            "puppeteer",
            "selenium",
            "webdriverio",
            "pytest_playwright",
            "@wdio",
        ];
        let mut imports = self.ground.facts.imports(test.file).iter();
        matches!(runner_of(test), Some(Runner::Playwright | Runner::Cypress))
            || imports.any(|import| DRIVERS.iter().any(|it| import.specifier.starts_with(it)))
    }

    /// Adds the tests of a scope that reach an open import, as possible ones.
    fn add_doubted(
        &self,
        scope: &Scope,
        open: &[UnknownCall<'_>],
        found: &mut FxHashMap<FileId, Evidence<'a>>,
        reasons: &mut BTreeSet<Widening>,
    ) {
        let doubted = walk(&self.present.dependents, open.iter().map(|site| site.file));
        for test in &self.present.suite.tests {
            if let Some(chain) = doubted.chain_to(test.file.0)
                && !found.contains_key(&test.file)
                && self.packages.is_in(scope, test.file)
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
        let Starts {
            origins: starts,
            widened,
            mut reasons,
            idle,
        } = starts::of(self)?;
        let is_widened = |file: FileId| self.packages.is_in(&widened, file);
        let is_all = !reasons.is_empty()
            && self
                .present
                .suite
                .tests
                .iter()
                .all(|it| is_widened(it.file));
        let files: Vec<_> = starts.iter().map(|(file, _)| *file).collect();
        let products: Vec<_> = files
            .iter()
            .copied()
            .filter(|it| !self.is_test_only(*it))
            .collect();
        let mut scope = self.packages.scope_of_all(&products);
        let open = if products.is_empty() {
            Vec::new()
        } else {
            self.open_imports()
        };
        let mut doubts = if self.question.confirmed_only || is_all {
            Vec::new()
        } else {
            open.clone()
        };

        let mut found = self.by_file(&files);
        if self.is_by_name() && !is_all {
            self.add_doubted(&scope, &doubts, &mut found, &mut BTreeSet::new());
            found = by_name::narrow(self, &starts, &found);
            found.retain(|file, _| !is_widened(*file));
            // What a computed import can load has been followed by name.
            doubts.retain(|site| site.reason != UnknownReason::DynamicImport);
        }
        self.add_doubted(&scope, &doubts, &mut found, &mut reasons);
        if !self.question.confirmed_only {
            let served: Vec<_> = products
                .iter()
                .copied()
                .filter(|it| !is_test(after.path(*it)))
                .collect();
            self.add_outsiders(&served, &scope, &mut found);
        }
        // Where tests cannot be listed, any file may be one, or be read by one.
        for file in files.iter().chain(&idle) {
            scope.extend(self.packages.only_that_of(*file));
        }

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
            match found
                .get(&test.file)
                .or(is_widened(test.file).then_some(&unproven))
            {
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
        let is_affected = |file: FileId| {
            is_widened(file)
                || (self.packages.is_in(&scope, file)
                    && (has_deletion || from_change.widest().reaches(file.0)))
        };
        Ok(TestsReport {
            schema: TestsSchema::V1,
            by: self.analysis.settings.values.tests.by,
            selection: if is_all { Extent::All } else { Extent::Some },
            reasons: reasons.into_iter().collect(),
            unknown: self.unknown_sites(&files, &open),
            commands: commands::of(self, &selected, &scope, &is_affected),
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
