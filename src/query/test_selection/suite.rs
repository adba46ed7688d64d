//! Which files are tests, by each ecosystem's conventions, and what runs with them though no import says so.

use rustc_hash::FxHashMap;

use super::pytest::Pytest;
use crate::analysis::State;
use crate::base::error::Result;
use crate::base::path;
use crate::base::text::quoted_strings;
use crate::config::{Settings, globs};
use crate::languages::rust::resolve::TargetKind;
use crate::model::facts::Context;
use crate::model::language::{Language, is_declaration, is_named_as_test};
use crate::model::view::FileId;
use crate::query::selection::{Pair, implicit_pairs, package_pairs};

const NOT_RUN: [&str; 6] = ["fixtures", "__fixtures__", "__mocks__", "testdata", "node_modules", "__snapshots__"];

pub struct Suite {
    pub tests: Vec<FileId>,
    /// Imports, and what the runners add to them.
    pub pairs: Vec<Pair>,
}

pub fn is_runner_configuration(file: &str) -> bool {
    let name = path::file_name(file).trim_start_matches('.');
    let starts = [
        "jest.config.",
        "jestconfig",
        "vitest.config.",
        "vitest.workspace.",
        "vitest.projects.",
        "vite.config.",
        "babel.config.",
        "babelrc",
        "mocharc",
        "swcrc",
        "playwright.config.",
        "ava.config.",
    ];
    starts.iter().any(|start| name.starts_with(start))
        || ((name.starts_with("jest.") || name.starts_with("vitest.")) && name.contains(".config."))
        || matches!(
            name,
            "pytest.ini"
                | "pytest.toml"
                | "tox.ini"
                | "noxfile.py"
                | "nextest.toml"
                | "rust-toolchain"
                | "rust-toolchain.toml"
        )
        || path::has_folder(file, &[".cargo"])
}

impl Suite {
    pub fn of(state: &State<'_>, settings: &Settings) -> Result<Self> {
        let (included, excluded) = (globs(&settings.values.tests.include), globs(&settings.values.tests.exclude));
        let conventions = Conventions::of(state)?;
        let is_test = |file: &FileId| match settings.values.tests.include.is_empty() {
            true => conventions.is_test(*file),
            false => included.matches(state.path(*file)),
        };
        let tests: Vec<_> =
            state.view.files().filter(is_test).filter(|file| !excluded.matches(state.path(*file))).collect();

        let imports = state.graph.edges.iter().map(|edge| (edge.from, edge.to));
        let mut pairs: Vec<Pair> = imports.chain(package_pairs(state)).chain(implicit_pairs(state)).collect();
        let of_language =
            |language| tests.iter().copied().filter(|test| state.language(*test) == Some(language)).collect::<Vec<_>>();
        conventions.pytest.add_pairs(state, &of_language(Language::Python), &mut pairs);
        node(state, &of_language(Language::Node), &mut pairs)?;
        go(state, &mut pairs);
        rust(state, &mut pairs);
        Ok(Self { tests, pairs })
    }
}

struct Conventions<'s, 'a> {
    state: &'s State<'a>,
    pytest: Pytest<'a>,
    /// Whether each `test` folder has files named as tests. Where none is, Mocha and `node --test` run them all.
    test_folders: FxHashMap<&'a str, bool>,
}

fn test_folder(file: &str) -> Option<&str> {
    path::ancestors(path::parent(file)).filter(|folder| matches!(path::file_name(folder), "test" | "tests")).last()
}

impl<'s, 'a> Conventions<'s, 'a> {
    fn of(state: &'s State<'a>) -> Result<Self> {
        let mut test_folders = FxHashMap::default();
        for file in state.sources().filter(|file| state.language(*file) == Some(Language::Node)) {
            if let Some(folder) = test_folder(state.path(file)) {
                *test_folders.entry(folder).or_default() |= is_named_as_test(state.path(file));
            }
        }
        Ok(Self { state, pytest: Pytest::read(state)?, test_folders })
    }

    fn is_test(&self, file: FileId) -> bool {
        let (state, place) = (self.state, self.state.path(file));
        let is_unimported = || state.graph.importers().of(file.0).is_empty();
        match state.language(file) {
            Some(Language::Node) if is_declaration(place) => false,
            Some(Language::Node) => {
                let is_in_plain_folder =
                    test_folder(place).is_some_and(|folder| self.test_folders.get(folder) == Some(&false));
                let is_in_test_folder = is_in_plain_folder || path::has_folder(place, &["__tests__"]);
                let is_support =
                    path::has_folder(place, &NOT_RUN) || path::file_name(place).to_lowercase().contains("setup");
                is_named_as_test(place) || (is_in_test_folder && !is_support && is_unimported())
            }
            Some(Language::Python) => {
                let is_configured = self.pytest.names_as_test(place);
                let is_package_marker = path::file_name(place) == "__init__.py"
                    && (test_folder(place).is_none() || state.facts.surface(file).is_none_or(|it| it.tokens.is_none()));
                is_named_as_test(place) || path::file_name(place) == "tests.py" || (is_configured && !is_package_marker)
            }
            Some(Language::Go) => place.ends_with("_test.go") && !path::has_folder(place, &["testdata", "vendor"]),
            Some(Language::Rust) => {
                let has_tests = matches!(state.facts.module(file).map(|module| &module.context), Some(Context::Rust(file)) if file.has_tests);
                has_tests
                    || state
                        .resolution
                        .layout::<crate::languages::rust::resolve::Targets>()
                        .map_or(&[][..], |it| &it.0)
                        .iter()
                        .any(|target| target.kind == TargetKind::Test && target.root == file)
            }
            None => false,
        }
    }
}

/// A runner's configuration is never run, so any source file that one of its strings names is taken for setup.
fn node(state: &State<'_>, tests: &[FileId], pairs: &mut Vec<Pair>) -> Result<()> {
    let view = state.view;
    let source_at = |place: &str| {
        ["", ".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs"]
            .iter()
            .find_map(|ending| view.find(&format!("{place}{ending}")))
    };
    for file in view.files().filter(|_| !tests.is_empty()) {
        let (place, folder) = (state.path(file), path::parent(state.path(file)));
        let below = |folder: &'_ str| {
            tests.iter().copied().filter(|test| path::is_within(state.path(*test), folder)).collect::<Vec<_>>()
        };
        if is_runner_configuration(place) || path::file_name(place) == "package.json" {
            let text = view.text(file)?.unwrap_or_default();
            let settings = match path::file_name(place) {
                "package.json" => serde_json::from_str::<serde_json::Value>(&text)
                    .map(|it| format!("{} {} {}", it["jest"], it["mocha"], it["ava"]))
                    .unwrap_or_default(),
                _ => text,
            };
            let settings = without_file_lists(&settings);
            let names = quoted_strings(&settings)
                .map(|name| name.trim_start_matches("<rootDir>").trim_start_matches('/'))
                .filter(|name| !name.is_empty());
            let places: Vec<_> =
                names.flat_map(|name| [path::join(folder, name), path::join("", name)]).flatten().collect();
            let jsx_runtimes = places
                .iter()
                .flat_map(|place| ["jsx-runtime", "jsx-dev-runtime"].map(|name| source_at(&path::child(place, name))));
            for runtime in jsx_runtimes.flatten() {
                pairs.extend(
                    state.sources().filter(|file| state.path(*file).ends_with("sx")).map(|file| (file, runtime)),
                );
            }
            let named = places.iter().filter_map(|place| source_at(place));
            let setup: Vec<_> = named
                .chain([file])
                .filter(|named| state.language(*named) == Some(Language::Node) && !tests.contains(named))
                .collect();
            // A configuration kept in a folder of its own serves the tests of the whole project.
            let served = Some(below(folder))
                .filter(|served| !served.is_empty() || path::file_name(place) == "package.json")
                .unwrap_or_else(|| tests.to_vec());
            pairs.extend(served.iter().flat_map(|test| setup.iter().map(|setup| (*test, *setup))));
        } else if path::has_folder(place, &["__mocks__"]) || path::file_name(place).starts_with("setupTests.") {
            match source_at(path::without_extension(&place.replacen("__mocks__/", "", 1)))
                .filter(|mocked| *mocked != file)
            {
                Some(mocked) => pairs.push((mocked, file)),
                None => pairs.extend(tests.iter().map(|test| (*test, file))),
            }
        }
    }
    Ok(())
}

/// Drops the lists that choose files to run, bundle or cover, since naming a file there does not load it.
fn without_file_lists(settings: &str) -> String {
    let keys = ["exclude", "include", "collectCoverageFrom", "IgnorePatterns", "testMatch", "entry"];
    let (mut kept, mut depth) = (String::new(), 0usize);
    for character in settings.chars() {
        let follows_key = || keys.iter().any(|key| kept.trim_end_matches([' ', ':', '"', '\'']).ends_with(key));
        match character {
            '[' if depth > 0 || follows_key() => depth += 1,
            ']' if depth > 0 => depth -= 1,
            _ if depth == 0 => kept.push(character),
            _ => {}
        }
    }
    kept
}

/// The test files of a folder are built into one program, with its package.
fn go(state: &State<'_>, pairs: &mut Vec<Pair>) {
    let mut first_in: FxHashMap<&str, FileId> = FxHashMap::default();
    for test in state.sources().filter(|file| state.path(*file).ends_with("_test.go")) {
        let folder = path::parent(state.path(test));
        let first = *first_in.entry(folder).or_insert(test);
        pairs.extend(
            [(test, first), (first, test)]
                .into_iter()
                .chain(state.resolution.units.in_folder(folder).map(|package| (test, package))),
        );
    }
}

/// A crate is built whole, with its libraries and build script, and integration tests can run its package's binaries.
fn rust(state: &State<'_>, pairs: &mut Vec<Pair>) {
    let targets = state.resolution.layout::<crate::languages::rust::resolve::Targets>().map_or(&[][..], |it| &it.0);
    for target in targets {
        pairs.extend(target.files.iter().flat_map(|file| [(*file, target.root), (target.root, *file)]));
        pairs.extend(target.libraries.iter().map(|library| (target.root, *library)));
        let is_needed = |other: TargetKind| {
            other == TargetKind::BuildScript
                || (other == TargetKind::Binary && matches!(target.kind, TargetKind::Test | TargetKind::Bench))
        };
        pairs.extend(
            targets
                .iter()
                .filter(|other| other.folder == target.folder && is_needed(other.kind))
                .map(|other| (target.root, other.root)),
        );
    }
}
