//! `go test`: the test files of a folder are built into one program, with its package.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::resolve::{Modules, build_of, is_skipped_by_go};
use crate::base::error::Result;
use crate::base::text::is_word_byte;
use crate::base::text::quoted;
use crate::base::{limits, path};
use crate::languages::runtime::{Alteration, Linked};
use crate::languages::testing::WrittenTest;
use crate::languages::testing::{
    Case, Choice, Chosen, Commands, Launch, Suite, Test, TestedView, Testing, Trigger,
};
use crate::model::facts::{Build, Context, FactTable};
use crate::model::index::{Definition, Kind, Symbols};
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::report::tests::Runner;

pub static TESTING: Testing = Testing {
    discover,
    is_configuration: |_| false,
    cases,
    may_have_tests: |facts, file| facts.view.path(file).ends_with("_test.go"),
    written: |facts, file, text| {
        WrittenTest::of_cases(
            cases(facts, file),
            facts.symbols(file),
            text,
            |symbols, id| skip_of(symbols.definition(id), text),
        )
    },
    is_built: |facts, _, file| build_of(facts, file) != Build::Ignored,
    commands,
    trigger,
    is_passive_base: |_| true,
    runtime: &Linked {
        noticed_by_all: &[Alteration::Removal, Alteration::Imports],
    },
    fixtures: None,
    is_wholly_test: |_| true,
    tools: &[],
    main_file: None,
};

fn discover(ground: &TestedView<'_, '_>, suite: &mut Suite) -> Result<()> {
    let mut first_in: FxHashMap<&str, FileId> = FxHashMap::default();
    for file in ground.sources(Language::Go) {
        let (place, folder) = (ground.path(file), path::parent(ground.path(file)));
        let is_test_file = place.ends_with("_test.go");
        if is_test_file {
            let first = *first_in.entry(folder).or_insert(file);
            suite.loads.extend([(file, first), (first, file)]);
            suite.loads.extend(
                ground
                    .resolution
                    .units
                    .in_folder(folder)
                    .map(|package| (file, package)),
            );
        }
        let is_run =
            is_test_file && !is_skipped_by_go(place) && !path::has_folder(place, &["vendor"]);
        if (ground.declared)(place).unwrap_or(is_run) {
            let module = ground
                .above(folder, "go.mod")
                .next()
                .map_or("", |it| path::parent(ground.path(it)));
            suite.tests.push(Test {
                file,
                launch: Some(Launch::new(Runner::Go, module, "go test")),
            });
        }
    }
    Ok(())
}

fn cases(facts: &FactTable<'_>, file: FileId) -> Vec<Case> {
    let mut cases = Vec::new();
    for (id, name) in facts.symbols(file).into_iter().flat_map(Symbols::nodes) {
        let is_started = ["Test", "Example", "Fuzz", "Benchmark"]
            .iter()
            .any(|start| name.starts_with(start));
        if is_started && name != "TestMain" && !name.contains('.') {
            cases.push(Some(id));
        }
    }
    cases
}

/// A skip among a test's own statements, which `gofmt` indents once.
fn skip_of(test: &Definition, text: &str) -> Option<u32> {
    let skips = |line: &str| {
        line.strip_prefix('\t')
            .and_then(|code| code.split_once('.'))
            .is_some_and(|(receiver, call)| {
                receiver.bytes().all(is_word_byte)
                    && ["Skip(", "Skipf(", "SkipNow("]
                        .iter()
                        .any(|own| call.starts_with(own))
            })
    };
    let lines = text
        .get(test.span.start as usize..test.span.end as usize)?
        .lines();
    (test.line..)
        .zip(lines)
        .find(|(_, line)| skips(line))
        .map(|(number, _)| number)
}

/// Another package can call any exported method through an interface of its own, or by reflection.
fn trigger<'a>(symbols: &'a Symbols, definition: &'a Definition) -> Trigger<'a> {
    let name = symbols.text(definition.name);
    match definition.kind {
        Kind::Function if matches!(name, "init" | "TestMain") => Trigger::Loading,
        Kind::Method if definition.receiver.is_some() && name.starts_with(char::is_uppercase) => {
            Trigger::Holder
        }
        _ => Trigger::Nothing,
    }
}

fn commands(ground: &TestedView<'_, '_>, choice: &Choice<'_>, commands: &mut Commands) {
    for (launch, tests) in choice.by_launch() {
        let mut packages: BTreeMap<&str, Vec<&Chosen<'_>>> = BTreeMap::new();
        for test in tests {
            match build_of(ground.facts, test.file) {
                Build::Always | Build::ByDefault => {
                    packages
                        .entry(path::parent(ground.path(test.file)))
                        .or_default()
                        .push(test);
                }
                Build::Elsewhere | Build::Ignored => {
                    commands.left_out.push(needs_of(ground, test.file))
                }
            }
        }
        if packages.is_empty() {
            continue;
        }
        let from_root = packages.keys().map(|folder| as_package(folder));
        if is_seen_from_root(ground, &launch.folder) {
            commands.go_packages.extend(from_root);
        } else {
            commands.distant_go_packages.extend(from_root);
        }
        commands.script.push(line(launch, &packages));
    }
    commands.go_packages.sort();
}

fn as_package(folder: &str) -> String {
    path::child(".", folder)
}

fn needs_of(ground: &TestedView<'_, '_>, file: FileId) -> String {
    match ground.facts.module(file).map(|module| &module.context) {
        Some(Context::Go { tags, .. }) if !tags.is_empty() => {
            format!("{} needs -tags {}", ground.path(file), tags.join(","))
        }
        _ => format!("{} is built for another system", ground.path(file)),
    }
}

fn is_seen_from_root(ground: &TestedView<'_, '_>, module: &str) -> bool {
    let workspace = ground
        .resolution
        .layout::<Modules>()
        .and_then(|it| it.of(module)?.1.workspace.as_deref());
    module.is_empty() || workspace == Some("")
}

fn line(launch: &Launch, packages: &BTreeMap<&str, Vec<&Chosen<'_>>>) -> String {
    let mut words = vec![launch.whole.clone()];
    if !launch.folder.is_empty() {
        words.push(format!("-C {}", quoted(&as_package(&launch.folder))));
    }
    let functions: Option<Vec<_>> = packages
        .values()
        .flatten()
        .map(|test| test.functions.as_ref())
        .collect();
    let names: BTreeSet<&str> = functions.into_iter().flatten().flatten().copied().collect();
    let pattern = format!("^({})$", Vec::from_iter(names.iter().copied()).join("|"));
    if !names.is_empty() && pattern.len() <= limits::FILTER_BYTES {
        words.push(format!("-run {}", quoted(&pattern)));
    }
    for folder in packages.keys() {
        words.push(quoted(&as_package(
            path::below(folder, &launch.folder).unwrap_or(""),
        )));
    }
    words.join(" ")
}
