//! Says how much of a view was understood, so that no unknown passes for clean.

use std::collections::BTreeMap;

use crate::analysis::State;
use crate::base::error::{Error, IssueCode};
use crate::base::limits;
use crate::base::path::{RepoPath, file_name};
use crate::base::text::listed;
use crate::change::Change;
use crate::config::Settings;
use crate::languages::import_rules;

use crate::model::edge::{EdgeKind, GapKind};
use crate::model::facts::Fault;
use crate::model::language::installed_folder;
use crate::model::view::FileId;
use crate::report::{Coverage, Effect, Issue, Side, ViewSummary};
use crate::resolve::{Outcome, Part, Problem, Reference};

const EXCLUDE: &str =
    "if it is generated or vendored, add it to targets.exclude in .opcore.json; otherwise split it";

fn unsupported<'s>(
    state: &'s State<'_>,
    settings: &'s Settings,
) -> impl Iterator<Item = FileId> + 's {
    state.view.files().filter(|file| {
        state.view.class(*file).is_unsupported && !settings.excludes(state.path(*file))
    })
}

pub fn summarise(state: &State<'_>, settings: &Settings) -> ViewSummary {
    let mut summary = ViewSummary {
        view_id: state.view.identity().to_owned(),
        ..ViewSummary::default()
    };
    for edge in &state.graph.edges {
        let count = match edge.kind {
            EdgeKind::Runtime => &mut summary.runtime_edges,
            EdgeKind::Structural => &mut summary.structural_edges,
            EdgeKind::Deferred => &mut summary.deferred_edges,
            EdgeKind::TypeOnly => &mut summary.type_only_edges,
            EdgeKind::Asset => &mut summary.asset_edges,
        };
        *count += 1;
    }
    let coverage = &mut summary.coverage;
    for (file, module) in state
        .facts
        .files()
        .filter_map(|file| Some((file, state.facts.module(file)?)))
    {
        if state.language(file).is_some() {
            summary.files += 1;
            summary.interface_coverage.authoritative_files +=
                usize::from(module.has_authoritative_surface);
        }
        summary.resolution_gap_count += usize::from(module.failure_line().is_some());
        match module.fault {
            Some(Fault::Damaged(_) | Fault::Binary) => coverage.parser_failed_files += 1,
            Some(_) => coverage.truncated_files += 1,
            None => {}
        }
        summary.resolution_gap_count += count_references(state.references(file), coverage);
    }
    coverage.unsupported_files = unsupported(state, settings).count();
    coverage.configuration_errors = state.resolution.problems.len();
    summary.interface_coverage.non_authoritative_files =
        summary.files - summary.interface_coverage.authoritative_files;
    summary.resolution_gaps = state
        .gaps()
        .take(limits::GAP_SAMPLE.min(summary.resolution_gap_count))
        .collect();
    summary.resolution_gaps_truncated = summary.resolution_gap_count > limits::GAP_SAMPLE;
    summary
}

pub fn issues(change: &Change<'_>) -> Vec<Issue> {
    let mut issues = manifests(change);
    issues.extend(faults(change));
    issues.extend(syntax_errors(change));
    issues.extend(unsupported_languages(change));
    issues.extend(unignored_packages(change));
    let is_untouched = |path: &RepoPath| {
        change
            .after
            .view
            .id_of(path)
            .is_some_and(|file| !change.is_edited(file))
    };
    for issue in issues.iter_mut() {
        issue.is_old = issue.paths.iter().all(is_untouched);
    }
    issues
}

fn manifests(change: &Change<'_>) -> Vec<Issue> {
    let issue = |problem: &Problem| {
        let path = change.after.path(problem.file);
        let next_step =
            "mend it; if it is broken on purpose, add it to targets.exclude in .opcore.json";
        let error = Error::new(
            IssueCode::MalformedManifest,
            format!("{path} is malformed: {}", problem.fault),
            next_step,
        );
        let governs = |file: &FileId| {
            *file == problem.file
                || (change.after.language(*file) == Some(problem.language)
                    && change.is_governed_by(problem.file, *file))
        };
        let is_fatal =
            (import_rules(problem.language).is_indispensable)(crate::base::path::file_name(path))
                && change.files.iter().any(governs);
        Issue {
            views: vec![Side::After],
            ..Issue::new(
                error.with_paths([path.clone()]),
                if is_fatal {
                    Effect::Incomplete
                } else {
                    Effect::Partial
                },
            )
        }
    };
    change.after.resolution.problems.iter().map(issue).collect()
}

/// The code, the stage, the limit and what the limit counts.
type Limit = (IssueCode, &'static str, usize, &'static str);

fn limit_of(fault: Fault) -> Option<Limit> {
    Some(match fault {
        Fault::Damaged(_) | Fault::Binary => return None,
        Fault::TooLarge => (
            IssueCode::FileSizeLimit,
            "capture",
            limits::FILE_BYTES,
            "bytes a file",
        ),
        Fault::TooMuchLexing => (
            IssueCode::ParserWorkLimit,
            "parsing",
            limits::LEXER_PASSES,
            "parser passes over a file",
        ),
        Fault::TooMuchParsing => (
            IssueCode::ParserWorkLimit,
            "parsing",
            limits::PARSER_BYTES_PER_BYTE,
            "bytes of parser work for each byte",
        ),
        Fault::TooManyImports => (
            IssueCode::ImportFileLimit,
            "import_extraction",
            limits::FILE_IMPORTS,
            "imports a file",
        ),
        Fault::SpecifierTooLong => (
            IssueCode::SpecifierLimit,
            "import_extraction",
            limits::SPECIFIER_BYTES,
            "bytes a specifier",
        ),
        Fault::TooManyBodies => (
            IssueCode::CallableFileLimit,
            "callable_extraction",
            limits::FILE_BODIES,
            "bodies a file",
        ),
        Fault::TooManyAnchors => (
            IssueCode::RegionFileLimit,
            "token_region_extraction",
            limits::FILE_ANCHORS,
            "anchors a file",
        ),
    })
}

fn faults(change: &Change<'_>) -> Vec<Issue> {
    let after = change.after;
    let mut groups: BTreeMap<_, Vec<FileId>> = BTreeMap::new();
    for (file, fault) in after
        .facts
        .files()
        .filter_map(|file| Some((file, after.facts.module(file)?.fault?)))
    {
        let concerns_only_duplicates = after.failure_line(file).is_none();
        let is_fatal =
            change.is_written(file) && limit_of(fault).is_some() && after.language(file).is_some();
        if !(concerns_only_duplicates && change.is_generated(file)) {
            groups
                .entry((limit_of(fault), is_fatal))
                .or_default()
                .push(file);
        }
    }
    let issue = |((limit, is_fatal), files): ((Option<Limit>, bool), Vec<FileId>)| {
        let paths: Vec<_> = files.iter().map(|file| after.path(*file).clone()).collect();
        let effect = if is_fatal {
            Effect::Incomplete
        } else {
            Effect::Partial
        };
        let Some((code, stage, limit, unit)) = limit else {
            let places: Vec<_> = files
                .iter()
                .map(|file| {
                    format!(
                        "{}:{}",
                        after.path(*file),
                        after.failure_line(*file).unwrap_or(1)
                    )
                })
                .collect();
            let message = format!(
                "a syntax error may hide imports or exports at {}",
                listed(&places, 5)
            );
            let error = Error::new(
                IssueCode::ParserFailed,
                message,
                "mend the syntax; if it is broken on purpose, add it to targets.exclude",
            );
            return Issue {
                views: vec![Side::After],
                ..Issue::new(error.with_paths(paths), effect)
            };
        };
        let error = Error::new(
            code,
            format!("over the limit of {limit} {unit}: {}", listed(&paths, 5)),
            EXCLUDE,
        );
        Issue::new(error.with_paths(paths).with_limit(limit), effect).in_stage(
            stage,
            if code == IssueCode::FileSizeLimit {
                0
            } else {
                limit
            },
        )
    };
    groups.into_iter().map(issue).collect()
}

/// Errors that hide no import are no gap, but a change that adds one has not been shown to be clean.
fn syntax_errors(change: &Change<'_>) -> Option<Issue> {
    let errors = |state: &State<'_>, file: Option<FileId>| {
        Some(state.facts.module(file?)?.syntax_errors.clone())
    };
    let added = |file: FileId| {
        let (old, new) = (
            errors(change.before, change.old_file(file)).unwrap_or_default(),
            errors(change.after, Some(file))?,
        );
        if new.len() <= old.len() || change.after.failure_line(file).is_some() {
            return None;
        }
        let line = new.iter().find(|line| !old.contains(line))?;
        Some((
            change.after.path(file).clone(),
            format!("{}:{line}", change.after.path(file)),
        ))
    };
    let (paths, places): (Vec<_>, Vec<_>) = change.sources().filter_map(added).unzip();
    let message = format!(
        "new syntax that could not be parsed at {}; the imports there were still read",
        listed(&places, 5)
    );
    let error = Error::new(
        IssueCode::SyntaxError,
        message,
        "mend it, unless your compiler accepts it",
    );
    (!paths.is_empty()).then(|| Issue::new(error.with_paths(paths), Effect::Partial))
}

/// Installed packages that Git does not ignore are judged as the project's own code, which nobody means.
fn unignored_packages(change: &Change<'_>) -> Option<Issue> {
    let added = change
        .files
        .iter()
        .filter(|file| !change.before.view.has(**file) && change.after.facts.get(**file).is_some());
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for folder in added.filter_map(|file| installed_folder(change.after.path(*file))) {
        *counts.entry(folder).or_default() += 1;
    }
    let (folder, count) = counts.into_iter().max_by_key(|(_, count)| *count)?;
    let message = format!(
        "{folder}/ holds {count} new files of installed packages, which Git does not ignore"
    );
    let next_step = format!("add `{}/` to .gitignore", file_name(folder));
    let error =
        Error::new(IssueCode::UnignoredPackages, message, next_step).with_paths([folder.into()]);
    (count >= 20).then(|| Issue::new(error, Effect::Partial))
}

fn unsupported_languages(change: &Change<'_>) -> Option<Issue> {
    let (after, settings) = (change.after, change.settings);
    let is_unsupported = |file: &FileId| {
        after.view.class(*file).is_unsupported && !settings.excludes(after.path(*file))
    };
    let files: Vec<_> = if settings.is_strict() {
        unsupported(after, settings).collect()
    } else {
        change
            .files
            .iter()
            .copied()
            .filter(|file| is_unsupported(file) && change.is_edited(*file))
            .collect()
    };
    let paths: Vec<_> = files
        .into_iter()
        .map(|file| after.path(file).clone())
        .collect();
    let message = format!(
        "not judged, since opcore cannot read the language: {}",
        listed(&paths, 5)
    );
    let error = Error::new(
        IssueCode::UnsupportedLanguage,
        message,
        "review these files yourself, or add them to targets.exclude in .opcore.json",
    );
    (!paths.is_empty()).then(|| Issue::new(error.with_paths(paths), Effect::Partial))
}

/// Adds one file's references to the coverage, and gives the number of gaps among them.
fn count_references(references: &[Reference], coverage: &mut Coverage) -> usize {
    // A Rust path that names one of several modules in one file is one reference.
    let is_repeat = |one: &Reference, next: &Reference| {
        matches!(one.part, Part::Segments { .. })
            && (one.import, one.outcome) == (next.import, next.outcome)
    };
    let mut gaps = 0;
    for outcome in references.chunk_by(is_repeat).map(|same| same[0].outcome) {
        if matches!(
            outcome,
            Outcome::NodeBuiltin | Outcome::Gap(GapKind::NodeBuiltin)
        ) {
            coverage.node_builtin_references += 1;
        }
        let count = match outcome {
            Outcome::Implicit(_) | Outcome::Unlisted(_) => continue,
            Outcome::Edge(..) | Outcome::Local | Outcome::Matches(_) => {
                &mut coverage.resolved_references
            }
            Outcome::External
            | Outcome::NodeBuiltin
            | Outcome::Presumed(_)
            | Outcome::Gap(GapKind::External | GapKind::NodeBuiltin) => {
                &mut coverage.external_references
            }
            Outcome::Gap(GapKind::Ambiguous) => &mut coverage.ambiguous_references,
            Outcome::Gap(GapKind::UnsupportedDynamic | GapKind::Conditional) => {
                &mut coverage.unsupported_dynamic_references
            }
            Outcome::Missing | Outcome::Undeclared(_) | Outcome::Gap(_) => {
                &mut coverage.unresolved_references
            }
        };
        *count += 1;
        gaps += usize::from(outcome.gap().is_some());
    }
    gaps
}
