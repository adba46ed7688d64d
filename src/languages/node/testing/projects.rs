//! Reads the runners' configurations. A setting that is not written out counts as the runner's default.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::patterns::{DEFAULT_NAMES, Matcher, PatternReader, glob, inner_path};
use super::scripts::{self, Invocation};
use super::sources::{Source, launch_of, sources};
use super::{has_default_name, source_at};
use super::{launches, shared_files};
use crate::base::error::Result;
use crate::base::glob::Globs;
use crate::base::json::{entries, items, merge, strings};
use crate::base::path;
use crate::base::text::quoted;
use crate::languages::node::manifest::{self, Manifest};
use crate::languages::testing::{Launch, Suite, TestedView, Unlisted};
use crate::model::language::is_test;
use crate::model::language::{Language, is_fixture, is_named_as_test};
use crate::model::view::FileId;
use crate::report::tests::Runner;

/// The keys, in any runner's settings, whose values are modules that run with each test.
const SET_UP: [&str; 20] = [
    "setupFiles",
    "setupFilesAfterEnv",
    "globalSetup",
    "globalTeardown",
    "testEnvironment",
    "environment",
    "preset",
    "snapshotSerializers",
    "snapshotResolver",
    "transform",
    "resolver",
    "runner",
    "testRunner",
    "testSequencer",
    "reporters",
    "reporter",
    "require",
    "import",
    "file",
    "preload",
];
/// One set of tests with the same settings.
pub struct Project {
    pub launch: Arc<Launch>,
    pub configuration: Option<FileId>,
    pub setup: Vec<FileId>,
    /// The files that its runner finds by itself, and that prepare for the tests of the others.
    pub shared: Vec<FileId>,
    included: Matcher,
    excluded: Matcher,
    /// Vitest's `includeSource`.
    with_tests_inside: Globs,
    /// Some of the patterns cannot be read, so any runner's default names count too.
    pub is_open: bool,
    /// A script starts its runner, so it is meant to have tests.
    pub is_scripted: bool,
}

/// By the folder below which their tests lie.
pub type Projects = BTreeMap<String, Vec<Project>>;

impl Project {
    pub fn runs(&self, ground: &TestedView<'_, '_>, file: FileId) -> bool {
        let place = ground.path(file);
        let has_tests_inside = || {
            ground
                .text(file)
                .is_ok_and(|text| text.contains("import.meta.vitest"))
        };
        let is_included = self.included.matches(place)
            || (self.is_open && has_default_name(ground, file))
            || (self.with_tests_inside.matches(place) && has_tests_inside());
        is_included && !self.excluded.matches(place) && !self.setup.contains(&file)
    }

    /// Finds the files that every part of the suite needs, and has each command load them first.
    fn share_files(&mut self, ground: &TestedView<'_, '_>, root: &str) {
        let sources = ground
            .view
            .within(root)
            .filter(|file| ground.view.class(*file).language() == Some(Language::Node));
        let is_shared = |file: &FileId| match self.runs(ground, *file) {
            true => {
                shared_files::has_root_hook(ground, *file)
                    || shared_files::only_prepares(ground, *file)
            }
            false => {
                is_test(ground.path(*file))
                    && (ground.is_imported)(*file)
                    && shared_files::has_root_hook(ground, *file)
            }
        };
        self.shared = sources.filter(is_shared).collect();
        let arguments: String = self
            .shared
            .iter()
            .map(|file| format!(" {}", quoted(&self.launch.argument(ground.path(*file)))))
            .collect();
        let launch = Arc::make_mut(&mut self.launch);
        launch.for_files = launch.for_files.take().map(|start| start + &arguments);
    }
}

fn strings_within(setting: &Value) -> Vec<&str> {
    match setting {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings_within).collect(),
        Value::Object(members) => members.values().flat_map(strings_within).collect(),
        _ => Vec::new(),
    }
}

pub fn read(ground: &TestedView<'_, '_>, suite: &mut Suite) -> Result<Projects> {
    let mut manifests = BTreeMap::new();
    for file in ground
        .view
        .files()
        .filter(|file| path::file_name(ground.path(*file)) == manifest::NAME)
    {
        let (folder, manifest) = (
            path::parent(ground.path(file)),
            Manifest::of(ground.view, file)?,
        );
        for (name, target) in &manifest.commands {
            let started = path::join(folder, target).and_then(|place| source_at(ground, &place));
            suite
                .programs
                .extend(started.map(|file| (name.to_owned(), file)));
        }
        manifests.insert(folder, manifest);
    }
    let mut projects = Projects::new();
    for (folder, manifest) in &manifests {
        suite
            .unlisted
            .extend(unlisted_script(ground, folder, manifest));
    }
    for source in sources(ground, &manifests)? {
        let package =
            path::ancestors(source.folder).find_map(|above| manifests.get_key_value(above));
        let mut started = package
            .map(|(_, manifest)| scripts::invocations(manifest))
            .unwrap_or_default();
        started.retain(|it| it.runner == source.runner);
        let launch = Arc::new(launch_of(
            ground,
            &source,
            package.map_or("", |(folder, _)| folder),
            &started,
        ));
        for settings in variants(&source) {
            let (root, mut project) = project(ground, &source, &settings, &started, launch.clone());
            if source.runner == Runner::Mocha {
                project.share_files(ground, &root);
            }
            projects.entry(root).or_default().push(project);
        }
    }
    Ok(projects)
}

/// A `test` script that is not one plain call of a runner may check anything, so it runs whole.
fn unlisted_script(
    ground: &TestedView<'_, '_>,
    folder: &str,
    manifest: &Manifest,
) -> Option<Unlisted> {
    let first = scripts::invocations(manifest)
        .into_iter()
        .find(|it| it.is_in_suite);
    let is_root = !manifest.workspaces.is_empty()
        || ground
            .view
            .find(&path::child(folder, "pnpm-workspace.yaml"))
            .is_some();
    let reason = match &first {
        Some(only) if only.is_plain && only.script == scripts::MAIN_SCRIPT => return None,
        Some(_) => "its `test` script is more than one plain call of a runner",
        // The root of a workspace only starts the scripts of its members.
        None if is_root || scripts::only_waits(manifest) => return None,
        None => "its `test` script starts no runner that opcore knows",
    };
    let launch = launches::test_script(
        ground,
        folder,
        manifest,
        first.map_or(Runner::Node, |it| it.runner),
    )?;
    (!is_fixture(&format!("{folder}/"))).then(|| Unlisted {
        language: Language::Node,
        launch: Arc::new(launch),
        reason: reason.into(),
    })
}

/// The settings of each project that a configuration lists, or its own if it lists none.
fn variants(source: &Source<'_>) -> Vec<Value> {
    let flat = |settings: &Value| {
        let own = match source.runner {
            Runner::Vitest | Runner::Bun => &settings["test"],
            Runner::Cypress => &settings["e2e"],
            _ => settings,
        };
        let mut flat = if own.is_object() {
            own.clone()
        } else {
            json!({})
        };
        if flat["root"].is_null() {
            flat["root"] = settings["root"].clone();
        }
        flat
    };
    let shared = flat(&source.settings);
    let lists = [&source.settings, &shared["projects"], &shared["workspace"]];
    let mut variants = Vec::new();
    for listed in lists.into_iter().flat_map(items) {
        // A project that is named by its path has a configuration of its own, or the defaults.
        let mut own = if listed.is_object() {
            flat(listed)
        } else {
            json!({})
        };
        let inherits = listed["extends"] == true || source.runner == Runner::Playwright;
        // Whether a project of Vitest inherits the shared patterns depends on its version.
        let may_inherit = source.runner == Runner::Vitest && listed["extends"] != false;
        for (key, value) in entries(&shared) {
            if SET_UP.contains(&key.as_str()) {
                own[key] = json!([own[key].take(), value]);
            } else if key == "include" && may_inherit {
                let mut all = own.get(key).cloned().unwrap_or(json!([DEFAULT_NAMES]));
                merge(&mut all, value.clone());
                own[key] = all;
            } else if own.get(key).is_none() && inherits {
                own[key] = value.clone();
            }
        }
        variants.push(own);
    }
    if variants.is_empty() {
        vec![shared]
    } else {
        variants
    }
}

fn project(
    ground: &TestedView<'_, '_>,
    source: &Source<'_>,
    settings: &Value,
    started: &[Invocation],
    launch: Arc<Launch>,
) -> (String, Project) {
    let root = folder_under(source.folder, settings, ["root", "rootDir"]);
    let searched = folder_under(&root, settings, ["dir", "testDir"]);
    let reader = PatternReader {
        runner: source.runner,
        settings,
        started,
        root: &root,
        searched: &searched,
    };
    let (included, excluded, is_unread) = reader.matchers();

    let mut named = Vec::new();
    for key in SET_UP {
        named.extend(strings_within(&settings[key]));
        named.extend(strings_within(&source.settings[key]));
    }
    for invocation in started {
        let is_test = |word: &str| {
            is_named_as_test(word) || invocation.patterns().any(|it| it == (word, true))
        };
        named.extend(
            invocation
                .values()
                .filter(|it| it.contains(['/', '.']) && !is_test(it)),
        );
    }
    let mut setup = Vec::new();
    for name in named {
        for base in [&root, &launch.folder] {
            let place = path::join(base, inner_path(name));
            setup.extend(place.and_then(|place| source_at(ground, &place)));
        }
    }

    let with_tests_inside = strings(&settings["includeSource"]).into_iter();
    let is_from_elsewhere = |it: &Value| it["$from"].as_str().is_some_and(|it| it.starts_with('.'));
    let is_unwritten =
        source.file.is_some() && source.settings.is_null() && source.runner != Runner::Vitest;
    let is_computed =
        is_unwritten || is_from_elsewhere(&source.settings) || is_from_elsewhere(settings);
    let project = Project {
        setup,
        shared: Vec::new(),
        configuration: source.file,
        included,
        excluded,
        with_tests_inside: Globs::lenient(with_tests_inside.map(|it| glob(&searched, it))),
        is_scripted: !started.is_empty(),
        is_open: is_unread || is_computed,
        launch,
    };
    (searched, project)
}

/// The folder that one of two settings names, or else `base` itself.
fn folder_under(base: &str, settings: &Value, keys: [&str; 2]) -> String {
    let written = keys.iter().find_map(|key| settings[*key].as_str());
    written
        .and_then(|it| path::join(base, inner_path(it)))
        .unwrap_or_else(|| base.into())
}
