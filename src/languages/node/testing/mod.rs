//! The JavaScript runners: which files each one runs, and what it loads first.

mod launches;
mod patterns;
mod projects;
mod runtime;
mod scripts;
mod shared_files;
mod sources;
mod written;

use std::collections::BTreeSet;
use std::sync::Arc;

use self::launches::Coverage;
use self::projects::Project;
use super::manifest::Manifest;
use crate::base::error::Result;
use crate::base::path;
use crate::languages::testing::{
    Choice, Commands, Launch, Suite, Test, TestedView, Testing, Trigger, Unlisted, whole_file,
};
use crate::model::index::{Definition, Kind, Symbols};
use crate::model::language::is_auxiliary;
use crate::model::language::{Language, is_declaration, is_named_as_test};
use crate::model::view::FileId;
use crate::report::tests::Runner;

pub static TESTING: Testing = Testing {
    discover,
    is_configuration,
    cases: whole_file,
    may_have_tests: |facts, file| {
        is_auxiliary(facts.view.path(file))
            || ["test", "spec"]
                .iter()
                .any(|word| path::file_name(facts.view.path(file)).contains(word))
    },
    written: written::tests,
    is_built: |_, _, _| true,
    commands,
    trigger,
    is_passive_base: |name| {
        matches!(
            name,
            "Object" | "Error" | "TypeError" | "RangeError" | "SyntaxError"
        )
    },
    runtime: &runtime::Engine,
    fixtures: None,
    is_wholly_test: |_| true,
    tools: &[
        "vite",
        "jest",
        "mocha",
        "playwright",
        "babel",
        "jsdom",
        "typescript",
    ],
    main_file: None,
};

const EXTENSIONS: [&str; 8] = ["ts", "tsx", "js", "jsx", "mts", "mjs", "cts", "cjs"];
const NOT_RUN: [&str; 6] = [
    "fixtures",
    "__fixtures__",
    "__mocks__",
    "testdata",
    "node_modules",
    "__snapshots__",
];
/// The language calls these itself, or a `Proxy` does.
const PROTOCOL_METHODS: [&str; 16] = [
    "constructor",
    "toString",
    "toJSON",
    "valueOf",
    "then",
    "next",
    "return",
    "throw",
    "handleEvent",
    "get",
    "set",
    "has",
    "deleteProperty",
    "ownKeys",
    "apply",
    "construct",
];

fn is_configuration(file: &str) -> bool {
    let name = path::file_name(file).trim_start_matches('.');
    let others = [
        "jestconfig",
        "babel.config.",
        "babelrc",
        "swcrc",
        "ava.config.",
    ];
    sources::runner_configured_by(file).is_some()
        || others.iter().any(|start| name.starts_with(start))
}

/// The source file that a path in a configuration means, with or without its extension.
fn source_at(ground: &TestedView<'_, '_>, place: &str) -> Option<FileId> {
    let endings = EXTENSIONS
        .iter()
        .flat_map(|it| [format!("{place}.{it}"), format!("{place}/index.{it}")]);
    let mut candidates = [place.to_owned()]
        .into_iter()
        .chain(endings)
        .filter_map(|it| ground.view.find(&it));
    candidates.find(|file| ground.facts.get(*file).is_some())
}

fn discover(ground: &TestedView<'_, '_>, suite: &mut Suite) -> Result<()> {
    let projects = projects::read(ground, suite)?;
    let first = suite.tests.len();
    for file in ground.sources(Language::Node) {
        let (place, declared) = (ground.path(file), (ground.declared)(ground.path(file)));
        if declared == Some(false) || (declared.is_none() && is_declaration(place)) {
            continue;
        }
        let near: Vec<&Project> = path::ancestors(path::parent(place))
            .filter_map(|it| projects.get(it))
            .flatten()
            .collect();
        let imported = imported_runner(ground, file);
        let fits =
            |project: &&Project| imported.is_none_or(|runner| runner == project.launch.runner);
        let owners: Vec<&Project> = near
            .iter()
            .copied()
            .filter(fits)
            .filter(|it| it.runs(ground, file))
            .collect();
        let nearest = near.iter().copied().find(fits);
        let is_undeclared = nearest.is_none() && has_default_name(ground, file);
        if owners.is_empty() && !is_undeclared && declared.is_none() {
            continue;
        }
        let launch = match owners.first().copied().or(nearest) {
            Some(project) => project.launch.clone(),
            None => undeclared_launch(ground, place, imported)?,
        };
        suite.tests.push(Test {
            file,
            launch: Some(launch),
        });
        for project in if owners.is_empty() { &near } else { &owners } {
            suite.runs.extend(
                project
                    .setup
                    .iter()
                    .chain(&project.shared)
                    .map(|setup| (file, *setup)),
            );
            suite.loads.extend(
                project
                    .configuration
                    .map(|configuration| (file, configuration)),
            );
        }
    }
    let used: BTreeSet<_> = suite.tests[first..]
        .iter()
        .filter_map(|it| it.launch.clone())
        .collect();
    for project in projects.values().flatten() {
        let reason = match (project.is_open, used.contains(&project.launch)) {
            (true, _) => "some of its runner's settings are computed",
            (false, false) if project.is_scripted => "none of its tests was found",
            _ => continue,
        };
        let (language, launch) = (Language::Node, project.launch.clone());
        suite.unlisted.push(Unlisted {
            language,
            launch,
            reason: reason.into(),
        });
    }
    add_mocks(ground, suite, first);
    Ok(())
}

/// For a test that no known runner is set up for.
fn undeclared_launch(
    ground: &TestedView<'_, '_>,
    test: &str,
    imported: Option<Runner>,
) -> Result<Arc<Launch>> {
    let file = Manifest::above(ground.view, path::parent(test));
    let folder = file.map_or("", |file| path::parent(ground.path(file)));
    let manifest = file.map(|it| Manifest::of(ground.view, it)).transpose()?;
    let script = manifest
        .filter(|_| imported.is_none())
        .and_then(|it| launches::test_script(ground, folder, &it, Runner::Node));
    let runner = imported.unwrap_or(Runner::Node);
    Ok(Arc::new(script.unwrap_or_else(|| {
        launches::directly(ground, runner, folder, None, Coverage::Free)
    })))
}

fn imported_runner(ground: &TestedView<'_, '_>, file: FileId) -> Option<Runner> {
    ground
        .facts
        .imports(file)
        .iter()
        .find_map(|import| match import.specifier.as_str() {
            "vitest" => Some(Runner::Vitest),
            "@jest/globals" => Some(Runner::Jest),
            "@playwright/test" => Some(Runner::Playwright),
            "node:test" => Some(Runner::Node),
            "bun:test" => Some(Runner::Bun),
            _ => None,
        })
}

/// With no runner declared, any runner's default names count.
fn has_default_name(ground: &TestedView<'_, '_>, file: FileId) -> bool {
    let place = ground.path(file);
    let stem = path::without_extension(path::file_name(place));
    let is_named = matches!(stem, "test" | "spec")
        || stem.starts_with("test-")
        || ["-test", "_test", "_spec"]
            .iter()
            .any(|ending| stem.ends_with(ending));
    let may_be_test = is_named || path::has_folder(place, &["test", "tests", "__tests__"]);
    let is_support = path::has_folder(place, &NOT_RUN) || (ground.is_imported)(file);
    is_named_as_test(place) || (may_be_test && !is_support && !is_set_up(ground, file))
}

/// A file that is named like set-up, and that declares no test.
fn is_set_up(ground: &TestedView<'_, '_>, file: FileId) -> bool {
    let Some(symbols) = ground.facts.symbols(file) else {
        return false;
    };
    let mut callees = symbols
        .uses()
        .iter()
        .filter_map(|used| Some(symbols.text(used.call.as_ref()?.callee)));
    path::file_name(ground.path(file))
        .to_lowercase()
        .contains("setup")
        && !callees
            .any(|callee| matches!(callee.split('.').next(), Some("it" | "test" | "describe")))
}

/// A mock runs in place of the file beside its folder. Any other stands for a package, in all tests of its project.
fn add_mocks(ground: &TestedView<'_, '_>, suite: &mut Suite, first_test: usize) {
    for file in ground.sources(Language::Node) {
        let place = ground.path(file);
        if !path::has_folder(place, &["__mocks__"])
            && !path::file_name(place).starts_with("setupTests.")
        {
            continue;
        }
        let mocked = source_at(
            ground,
            path::without_extension(&place.replacen("__mocks__/", "", 1)),
        );
        if let Some(mocked) = mocked.filter(|mocked| *mocked != file) {
            suite.runs.push((mocked, file));
            continue;
        }
        let package = Manifest::above(ground.view, path::parent(place));
        let folder = package.map_or("", |manifest| path::parent(ground.path(manifest)));
        let served = suite.tests[first_test..]
            .iter()
            .filter(|test| path::is_within(ground.path(test.file), folder));
        suite.runs.extend(served.map(|test| (test.file, file)));
    }
}

fn trigger<'a>(symbols: &'a Symbols, definition: &'a Definition) -> Trigger<'a> {
    let (name, is_decorated) = (
        symbols.text(definition.name),
        !definition.decorators.is_empty(),
    );
    match definition.kind {
        Kind::Method | Kind::Property
            if is_decorated || name.starts_with('[') || PROTOCOL_METHODS.contains(&name) =>
        {
            Trigger::Holder
        }
        Kind::Class if is_decorated => Trigger::Loading,
        _ => Trigger::Nothing,
    }
}

fn commands(ground: &TestedView<'_, '_>, choice: &Choice<'_>, commands: &mut Commands) {
    for (launch, tests) in choice.by_launch() {
        let files = tests
            .iter()
            .map(|test| launch.argument(ground.path(test.file)));
        let is_glob = |file: String| file.contains(['[', '*', '?', '{']) || file.contains("@(");
        commands.script.extend(match launch.runner {
            // Playwright reads each argument as a regular expression, and Bun a bare one as a part of a name.
            Runner::Playwright => {
                launch.lines(files.map(|it| regex::escape(it.trim_start_matches("./"))))
            }
            Runner::Bun => launch.lines(files.map(|it| format!("./{it}"))),
            // These read a path as a glob in some versions, and then pass on finding nothing.
            Runner::Node | Runner::Cypress if files.clone().any(is_glob) => launch.lines([]),
            Runner::Cypress => launch.lines([Vec::from_iter(files).join(",")]),
            _ => launch.lines(files),
        });
    }
}
