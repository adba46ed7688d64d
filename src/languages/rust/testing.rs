//! `cargo test`: a crate is built whole, with its libraries and its build script.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::extract::attributes::is_built_in;
use super::manifest::Manifest;
use super::resolve::{CargoTarget, TargetKind, Targets};
use crate::base::error::Result;
use crate::base::text::quoted;
use crate::base::{limits, path};
use crate::languages::runtime::{Alteration, Linked};
use crate::languages::testing::WrittenTest;
use crate::languages::testing::{
    Case, Choice, Chosen, Commands, Launch, Suite, Test, TestedView, Testing, Trigger, in_folder,
};
use crate::model::facts::{Context, FactTable, RustFile};
use crate::model::index::DefinitionId;
use crate::model::index::{Definition, Kind, Symbols};
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::report::tests::Runner;

pub static TESTING: Testing = Testing {
    discover,
    is_configuration,
    cases,
    may_have_tests: |facts, file| context(facts, file).is_some_and(|context| context.has_tests),
    written: |facts, file, text| {
        WrittenTest::of_cases(cases(facts, file), facts.symbols(file), text, skip_of)
    },
    is_built: |_, resolution, file| resolution.unbuilt.binary_search(&file).is_err(),
    commands,
    trigger,
    is_passive_base: |_| true,
    // A new function may implement a trait, and so run though nothing names it.
    runtime: &Linked {
        noticed_by_all: &[
            Alteration::Addition,
            Alteration::Removal,
            Alteration::Imports,
        ],
    },
    fixtures: None,
    is_wholly_test: |_| false,
    tools: &[],
    main_file: None,
};

fn is_configuration(file: &str) -> bool {
    matches!(
        path::file_name(file),
        "nextest.toml" | "rust-toolchain" | "rust-toolchain.toml"
    ) || path::has_folder(file, &[".cargo"])
}

fn targets<'a>(ground: &TestedView<'_, 'a>) -> &'a [CargoTarget] {
    ground
        .resolution
        .layout::<Targets>()
        .map_or(&[], |targets| &targets.0)
}

fn context<'a>(facts: &'a FactTable<'_>, file: FileId) -> Option<&'a RustFile> {
    match &facts.module(file)?.context {
        Context::Rust(context) => Some(context),
        _ => None,
    }
}

fn discover(ground: &TestedView<'_, '_>, suite: &mut Suite) -> Result<()> {
    let mut by_package: FxHashMap<&str, Vec<&CargoTarget>> = FxHashMap::default();
    for target in targets(ground) {
        if matches!(target.kind, TargetKind::BuildScript | TargetKind::Binary) {
            by_package.entry(&target.folder).or_default().push(target);
        }
    }
    let mut test_roots = FxHashSet::default();
    for target in targets(ground) {
        suite.loads.extend(
            target
                .files
                .iter()
                .flat_map(|file| [(*file, target.root), (target.root, *file)]),
        );
        suite.loads.extend(
            target
                .libraries
                .iter()
                .map(|library| (target.root, *library)),
        );
        let can_start_binaries = matches!(target.kind, TargetKind::Test | TargetKind::Bench);
        for other in by_package.get(target.folder.as_str()).into_iter().flatten() {
            if other.kind == TargetKind::BuildScript || can_start_binaries {
                suite.runs.push((target.root, other.root));
            }
        }
        suite
            .native_roots
            .extend(target.is_native.then_some(target.root));
        if target.kind == TargetKind::Test {
            test_roots.insert(target.root);
        }
    }
    let launch = Launch::new(Runner::Cargo, "", "cargo test");
    for file in ground.sources(Language::Rust) {
        let has_tests = context(ground.facts, file).is_some_and(|it| it.has_tests)
            || test_roots.contains(&file);
        if (ground.declared)(ground.path(file)).unwrap_or(has_tests) {
            suite.tests.push(Test {
                file,
                launch: Some(launch.clone()),
            });
        }
    }
    Ok(())
}

/// `test`, `tokio::test`, `rstest`, `test_case(…)` and their like.
fn marks_a_test(attribute: &str) -> bool {
    let name = attribute.split('(').next().unwrap_or(attribute);
    name.contains("test")
        || name.ends_with("quickcheck")
        || (name == "cfg_attr" && attribute.ends_with("test)"))
}

fn skip_of(symbols: &Symbols, test: DefinitionId) -> Option<u32> {
    let test = symbols.definition(test);
    symbols
        .decorators(test)
        .any(|attribute| attribute.split([' ', '=']).next() == Some("ignore"))
        .then_some(test.line)
}

fn cases(facts: &FactTable<'_>, file: FileId) -> Vec<Case> {
    let Some((symbols, context)) = facts.symbols(file).zip(context(facts, file)) else {
        return vec![None];
    };
    let mut cases = Vec::new();
    for (id, definition) in (0..).zip(&symbols.definitions) {
        if definition.kind == Kind::Function && symbols.decorators(definition).any(marks_a_test) {
            cases.push(Some(id));
        }
    }
    // A macro may write tests whose names cannot be seen.
    if cases.is_empty() || !context.macro_scopes.is_empty() {
        cases.push(None);
    }
    cases
}

fn trigger<'a>(symbols: &'a Symbols, definition: &'a Definition) -> Trigger<'a> {
    let is_registered = |attribute: &str| {
        let is_exported = attribute.contains("no_mangle") || attribute.contains("export_name");
        let is_plain = is_built_in(attribute) || marks_a_test(attribute);
        is_exported
            || !(is_plain || attribute.starts_with("cfg_attr") || attribute.contains("instrument"))
    };
    match definition.kind {
        Kind::Method if definition.receiver.is_some() && !definition.bases.is_empty() => {
            Trigger::Holder
        }
        Kind::Function | Kind::Constant if symbols.decorators(definition).any(is_registered) => {
            Trigger::Loading
        }
        // Attributes and macros name items in ways that cannot be resolved where they are written.
        _ if definition.receiver.is_none() && definition.kind != Kind::Method => {
            Trigger::Word(symbols.text(definition.name))
        }
        _ => Trigger::Nothing,
    }
}

/// What to run of one package.
#[derive(Default)]
struct Run<'r> {
    with_tests: Vec<&'r CargoTarget>,
    /// `cargo test` builds the examples, to show that they still compile.
    examples: Vec<&'r CargoTarget>,
    has_doctests: bool,
    filters: BTreeSet<&'r str>,
    needs_every_test: bool,
}

fn flag(target: &CargoTarget) -> String {
    let kind = match target.kind {
        TargetKind::Library | TargetKind::BuildScript => return "--lib".into(),
        TargetKind::Binary => "bin",
        TargetKind::Test => "test",
        TargetKind::Example => "example",
        TargetKind::Bench => "bench",
    };
    format!("--{kind} {}", quoted(&target.name))
}

fn commands(ground: &TestedView<'_, '_>, choice: &Choice<'_>, commands: &mut Commands) {
    let chosen: FxHashMap<FileId, &Chosen<'_>> =
        choice.tests.iter().map(|test| (test.file, test)).collect();
    let mut runs: BTreeMap<(&str, &str), (&CargoTarget, Run<'_>)> = BTreeMap::new();
    for target in targets(ground) {
        let is_fixture = path::has_folder(
            &format!("{}/", target.folder),
            &["testdata", "test_data", "fixtures"],
        );
        if is_fixture || target.kind == TargetKind::BuildScript {
            continue;
        }
        let tests: Vec<_> = target
            .files
            .iter()
            .filter_map(|file| chosen.get(file))
            .collect();
        if !target.missing_features.is_empty() && !target.shares_features {
            if !tests.is_empty() {
                let features = target.missing_features.join(",");
                commands.left_out.push(format!(
                    "{} needs --features {features}",
                    ground.path(target.root)
                ));
            }
            continue;
        }
        let (_, run) = runs
            .entry((&target.package, &target.folder))
            .or_insert((target, Run::default()));
        run.has_doctests |= target.has_doctests && (choice.is_affected)(target.root);
        if !tests.is_empty() && (target.is_tested || target.kind == TargetKind::Bench) {
            run.with_tests.push(target);
            run.needs_every_test |=
                !target.has_harness || tests.iter().any(|test| test.functions.is_none());
            run.filters.extend(
                tests
                    .iter()
                    .flat_map(|test| test.functions.iter().flatten().copied()),
            );
        } else if target.kind == TargetKind::Example && (choice.is_affected)(target.root) {
            run.examples.push(target);
        }
    }
    let mut workspaces = BTreeSet::new();
    for (package, run) in runs.values() {
        let written = commands.script.len();
        add_run(ground, package, run, commands);
        // Cargo unites the features of all that it builds, so only a run of the whole workspace has them all.
        if package.shares_features
            && commands.script.len() > written
            && has_gated_code(ground, package)
            && let Some(root) = workspace_of(ground, package)
        {
            commands.script.truncate(written);
            workspaces.insert(root);
        }
    }
    for root in workspaces {
        commands.run_whole.push(format!(
            "{}: its members turn on each other's features",
            path::child(".", root)
        ));
        commands
            .script
            .push(in_folder(root, "cargo test --workspace"));
    }
}

/// Whether any of a package's code or targets depends on a feature.
fn has_gated_code(ground: &TestedView<'_, '_>, package: &CargoTarget) -> bool {
    let mut own = targets(ground)
        .iter()
        .filter(|it| it.folder == package.folder);
    own.any(|target| {
        let is_gated = |file: &FileId| {
            ground
                .text(*file)
                .is_ok_and(|it| it.contains("feature = ") || it.contains("feature="))
        };
        !target.missing_features.is_empty() || target.files.iter().any(is_gated)
    })
}

fn workspace_of<'p>(ground: &TestedView<'_, '_>, package: &'p CargoTarget) -> Option<&'p str> {
    Manifest::workspace_above(ground.view, &package.folder).map(|(folder, _)| folder)
}

/// Cargo takes `--doc` only on its own, so doctests get a run of theirs.
fn add_run(
    ground: &TestedView<'_, '_>,
    package: &CargoTarget,
    run: &Run<'_>,
    commands: &mut Commands,
) {
    let manifest = path::child(".", &path::child(&package.folder, "Cargo.toml"));
    let place = match package.is_named_from_root {
        true => format!("-p {}", quoted(&package.package)),
        false => format!("--manifest-path {}", quoted(&manifest)),
    };
    // Cargo and rustup read their settings from where they are started.
    let has_settings = |folder: &str| {
        !folder.is_empty()
            && ground
                .view
                .children(folder)
                .chain(ground.view.within(&path::child(folder, ".cargo")))
                .any(|it| is_configuration(ground.path(it)))
    };
    let line = |ending: &str| match path::ancestors(&package.folder).any(has_settings) {
        true => in_folder(&package.folder, &format!("cargo test{ending}")),
        false => format!("cargo test {place}{ending}"),
    };
    let flags = |targets: &[&CargoTarget]| {
        targets
            .iter()
            .map(|it| format!(" {}", flag(it)))
            .collect::<String>()
    };
    if !run.with_tests.is_empty() {
        commands
            .cargo_runs
            .push(format!("{place}{}", flags(&run.with_tests)));
    }
    let mut scripted: Vec<_> = run
        .with_tests
        .iter()
        .chain(&run.examples)
        .copied()
        .collect();
    scripted.retain(|target| target.is_tested || target.kind == TargetKind::Example);
    if !scripted.is_empty() {
        let filters: String = run
            .filters
            .iter()
            .map(|name| format!(" {}", quoted(name)))
            .collect();
        let is_filtered =
            !run.needs_every_test && (1..=limits::FILTER_BYTES).contains(&filters.len());
        let ending = if is_filtered {
            format!(" --{filters}")
        } else {
            String::new()
        };
        commands.script.push(line(&(flags(&scripted) + &ending)));
    }
    if run.has_doctests {
        commands.cargo_runs.push(format!("{place} --doc"));
        commands.script.push(line(" --doc"));
    }
}
