//! Reads the runners' configurations. A setting that is not written out counts as the runner's default.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use regex::Regex;
use serde_json::{Value, json};

use super::scripts::{self, Invocation};
use super::{has_default_name, source_at};
use crate::base::error::Result;
use crate::base::glob::{Globs, escape};
use crate::base::json::{entries, items, parse_commented, strings};
use crate::base::path;
use crate::languages::node::resolve::frameworks::settings_of;
use crate::languages::testing::{Ground, Launch, Suite};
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
const DEFAULT_NAMES: &str = "**/*.{test,spec}.*";

/// One set of tests with the same settings.
pub struct Project {
    pub launch: Arc<Launch>,
    pub configuration: Option<FileId>,
    pub setup: Vec<FileId>,
    included: Matcher,
    excluded: Matcher,
    /// Vitest's `includeSource`.
    with_tests_inside: Globs,
    /// Some of the patterns cannot be read, so any runner's default names count too.
    is_open: bool,
}

/// By the folder below which their tests lie.
pub type Projects = BTreeMap<String, Vec<Project>>;

#[derive(Default)]
struct Matcher {
    globs: Globs,
    regexes: Vec<Regex>,
}

impl Matcher {
    fn matches(&self, place: &str) -> bool {
        self.globs.matches(place)
            || self
                .regexes
                .iter()
                .any(|regex| regex.is_match(&format!("/{place}")))
    }
}

impl Project {
    pub fn runs(&self, ground: &Ground<'_, '_>, file: FileId) -> bool {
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
}

pub fn runner_configured_by(file: &str) -> Option<Runner> {
    let name = path::file_name(file).trim_start_matches('.');
    let is_configuration = name.contains(".config.") || name.ends_with(".json");
    match name.split(['.', '-']).next()? {
        "vitest"
            if is_configuration || name.contains(".workspace.") || name.contains(".projects.") =>
        {
            Some(Runner::Vitest)
        }
        "vite" if name.contains(".config.") => Some(Runner::Vitest),
        "jest" if is_configuration => Some(Runner::Jest),
        "playwright" if name.contains(".config.") => Some(Runner::Playwright),
        "mocharc" => Some(Runner::Mocha),
        _ => None,
    }
}

/// A shell pattern with `?(a|b)` and its like, as a glob from the root. `!(…)` is taken to match anything.
fn glob(root: &str, pattern: &str) -> String {
    static GROUP: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"([?*+@!]?)\(([^()]*)\)").expect("a valid regex"));
    let plain = GROUP.replace_all(pattern, |found: &regex::Captures<'_>| {
        match (&found[1], found[2].replace('|', ",")) {
            ("!", _) => "*".to_owned(),
            ("?" | "*", choices) => format!("{{{choices},}}"),
            ("", choices) if !choices.contains(',') => found[0].to_owned(),
            (_, choices) => format!("{{{choices}}}"),
        }
    });
    path::join(&escape(root), inner_path(&plain)).unwrap_or_default()
}

fn inner_path(written: &str) -> &str {
    written
        .trim_start_matches("<rootDir>")
        .trim_start_matches('/')
}

/// The items of a list, or a single value as a list of one.
fn listed(setting: &Value) -> &[Value] {
    match setting {
        Value::Null => &[],
        Value::Array(items) => items,
        single => std::slice::from_ref(single),
    }
}

fn regexes(setting: &Value, root: &str, strings_count: bool) -> Vec<Regex> {
    let sources = listed(setting).iter().filter_map(|it| match it.as_str() {
        Some(text) => strings_count.then_some(text),
        None => it["$regex"].as_str(),
    });
    let from_root = regex::escape(format!("/{root}").trim_end_matches('/'));
    sources
        .filter_map(|source| {
            Regex::new(&source.replace("<rootDir>", &format!("^{from_root}"))).ok()
        })
        .collect()
}

fn strings_within(setting: &Value) -> Vec<&str> {
    match setting {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings_within).collect(),
        Value::Object(members) => members.values().flat_map(strings_within).collect(),
        _ => Vec::new(),
    }
}

/// Where one runner's settings come from.
struct Source<'s> {
    runner: Runner,
    folder: &'s str,
    file: Option<FileId>,
    settings: Value,
}

pub fn read(ground: &Ground<'_, '_>, suite: &mut Suite) -> Result<Projects> {
    let mut manifests = BTreeMap::new();
    for file in ground
        .view
        .files()
        .filter(|file| path::file_name(ground.path(*file)) == "package.json")
    {
        let (folder, manifest) = (
            path::parent(ground.path(file)),
            parse_commented(ground.text(file)?).unwrap_or_default(),
        );
        let only = manifest["name"]
            .as_str()
            .map(|name| (path::file_name(name), &manifest["bin"]));
        for (name, target) in entries(&manifest["bin"])
            .map(|(name, target)| (name.as_str(), target))
            .chain(only)
        {
            let started = target
                .as_str()
                .and_then(|target| source_at(ground, &path::join(folder, target)?));
            suite
                .programs
                .extend(started.map(|file| (name.to_owned(), file)));
        }
        manifests.insert(folder, manifest);
    }
    let mut projects = Projects::new();
    for source in sources(ground, &manifests)? {
        let package =
            path::ancestors(source.folder).find_map(|above| manifests.get_key_value(above));
        let started = package
            .map(|(_, manifest)| scripts::invocations(manifest))
            .unwrap_or_default();
        let started: Vec<_> = started
            .into_iter()
            .filter(|(runner, _)| *runner == source.runner)
            .map(|(_, it)| it)
            .collect();
        let launch = launch_of(
            ground,
            &source,
            package.map_or("", |(folder, _)| folder),
            &started,
        );
        for settings in variants(&source) {
            let (root, project) = project(ground, &source, &settings, &started, launch.clone());
            projects.entry(root).or_default().push(project);
        }
    }
    Ok(projects)
}

/// The configuration files, then the manifests that use a runner without one.
fn sources<'s>(
    ground: &Ground<'_, 's>,
    manifests: &BTreeMap<&'s str, Value>,
) -> Result<Vec<Source<'s>>> {
    let mut sources = configuration_files(ground)?;
    for (folder, manifest) in manifests {
        for runner in runners_of(manifest) {
            let settings = manifest[runner.to_string()].clone();
            let serves = |other: &Source<'_>| match other.file {
                _ if other.runner != runner => false,
                Some(_) if settings.is_null() => path::is_within(folder, other.folder),
                _ => other.folder == *folder,
            };
            if !sources.iter().any(serves) {
                let file = if runner == Runner::Vitest {
                    first_named(ground, folder, "vite.config.")
                } else {
                    None
                };
                sources.push(Source {
                    runner,
                    folder,
                    file,
                    settings,
                });
            }
        }
    }
    Ok(sources)
}

fn first_named(ground: &Ground<'_, '_>, folder: &str, start: &str) -> Option<FileId> {
    ground
        .view
        .starting_with(&path::child(folder, start))
        .next()
}

fn configuration_files<'s>(ground: &Ground<'_, 's>) -> Result<Vec<Source<'s>>> {
    let mut sources = Vec::new();
    for file in ground.view.files() {
        let (place, folder) = (ground.path(file), path::parent(ground.path(file)));
        let Some(runner) = runner_configured_by(place) else {
            continue;
        };
        let settings = match path::extension(place) {
            _ if ground.facts.get(file).is_some() => settings_of(ground.facts, file),
            "yml" | "yaml" => serde_norway::from_str(&ground.text(file)?).unwrap_or_default(),
            _ => parse_commented(ground.text(file)?).unwrap_or_default(),
        };
        let is_bundler_only = path::file_name(place).starts_with("vite.")
            && (settings["test"].is_null()
                || first_named(ground, folder, "vitest.config.").is_some());
        if !is_bundler_only {
            sources.push(Source {
                runner,
                folder,
                file: Some(file),
                settings,
            });
        }
    }
    // The runner's own name for its file comes before `vitest.e2e.config.ts` and its like.
    sources.sort_by_key(|source| source.file.map(|file| ground.path(file).len()));
    Ok(sources)
}

/// The runners that a `package.json` starts, depends on or configures.
fn runners_of(manifest: &Value) -> Vec<Runner> {
    let started = scripts::invocations(manifest).into_iter();
    let mut runners: Vec<_> = started.map(|(runner, _)| runner).collect();
    let tables = [
        &manifest["devDependencies"],
        &manifest["dependencies"],
        manifest,
    ];
    for runner in [Runner::Vitest, Runner::Jest, Runner::Mocha] {
        if tables.iter().any(|it| !it[runner.to_string()].is_null()) {
            runners.push(runner);
        }
    }
    runners
}

fn launch_of(
    ground: &Ground<'_, '_>,
    source: &Source<'_>,
    package: &str,
    started: &[Invocation],
) -> Arc<Launch> {
    let place = source.file.map_or("", |file| ground.path(file));
    let names_it = |it: &&Invocation| {
        it.configuration
            .as_ref()
            .and_then(|it| path::join(package, it))
            .as_deref()
            == Some(place)
    };
    if let Some(invocation) = started.iter().find(names_it) {
        return scripts::launch(
            ground,
            source.runner,
            package,
            invocation,
            invocation.configuration.as_deref(),
        );
    }
    let plain = started
        .iter()
        .find(|it| it.configuration.is_none() && package == source.folder)
        .cloned();
    let name = path::file_name(place);
    let is_found_by_runner = name.split('.').count() <= 3 && !name.contains('-');
    let configuration = if is_found_by_runner { None } else { Some(name) };
    scripts::launch(
        ground,
        source.runner,
        source.folder,
        &plain.unwrap_or_default(),
        configuration,
    )
}

/// The settings of each project that a configuration lists, or its own if it lists none.
fn variants(source: &Source<'_>) -> Vec<Value> {
    let flat = |settings: &Value| {
        let own = if source.runner == Runner::Vitest {
            &settings["test"]
        } else {
            settings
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
        let inherits_patterns = listed["extends"] == true || source.runner == Runner::Playwright;
        for (key, value) in entries(&shared) {
            if SET_UP.contains(&key.as_str()) {
                own[key] = json!([own[key].take(), value]);
            } else if own.get(key).is_none() && inherits_patterns {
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

/// A runner's keys for what to run and what to leave, and what it runs when the first is not given.
fn conventions(
    runner: Runner,
) -> (
    &'static str,
    &'static [&'static str],
    &'static [&'static str],
) {
    match runner {
        Runner::Vitest => ("include", &["exclude"], &[DEFAULT_NAMES]),
        Runner::Jest => (
            "testMatch",
            &[],
            &["**/__tests__/**/*.*", "**/{*.,}{test,spec}.*"],
        ),
        Runner::Playwright => ("testMatch", &["testIgnore"], &[DEFAULT_NAMES]),
        Runner::Mocha => ("spec", &["ignore", "exclude"], &["test/*.*"]),
        Runner::Bun => ("", &[], &["**/*{.,_}{test,spec}.*"]),
        _ => (
            "",
            &[],
            &["**/test/**/*.*", "**/{test,test-*,*.test,*-test,*_test}.*"],
        ),
    }
}

fn project(
    ground: &Ground<'_, '_>,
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
    named.extend(
        started
            .iter()
            .flat_map(|it| &it.preloaded)
            .map(String::as_str),
    );
    let mut setup = Vec::new();
    for name in named {
        for base in [&root, &launch.folder] {
            let place = path::join(base, inner_path(name));
            setup.extend(place.and_then(|place| source_at(ground, &place)));
        }
    }

    let with_tests_inside = strings(&settings["includeSource"]).into_iter();
    let is_computed = source.file.is_some() && source.settings.is_null();
    let project = Project {
        setup,
        configuration: source.file,
        included,
        excluded,
        with_tests_inside: Globs::lenient(with_tests_inside.map(|it| glob(&searched, it))),
        is_open: is_unread || (is_computed && source.runner != Runner::Vitest),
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

/// Reads which files one project's runner takes for tests.
struct PatternReader<'s> {
    runner: Runner,
    settings: &'s Value,
    started: &'s [Invocation],
    root: &'s str,
    searched: &'s str,
}

impl PatternReader<'_> {
    /// What is included, what is excluded, and whether some pattern is computed and so could not be read.
    fn matchers(&self) -> (Matcher, Matcher, bool) {
        let (settings, (include_key, exclude_keys, defaults)) =
            (self.settings, conventions(self.runner));
        let mut patterns: Vec<&str> = strings(&settings[include_key]);
        if matches!(self.runner, Runner::Mocha | Runner::Node) {
            let given = self.started.iter().flat_map(|it| &it.patterns);
            patterns.extend(given.map(String::as_str));
        }
        let mut included = regexes(&settings["testRegex"], self.root, true);
        included.extend(regexes(&settings[include_key], self.root, false));
        let written = listed(&settings[include_key]).len() + listed(&settings["testRegex"]).len();
        let is_given = settings.get(include_key).is_some() || settings.get("testRegex").is_some();
        let is_unread = (is_given && written == 0) || patterns.len() + included.len() < written;
        if is_unread || (patterns.is_empty() && included.is_empty()) {
            patterns.extend(defaults);
        }
        if settings["typecheck"].is_object() {
            patterns.push("**/*.{test,spec}-d.*");
        }

        let (negated, wanted): (Vec<&str>, Vec<&str>) =
            patterns.into_iter().partition(|it| it.starts_with('!'));
        let mut left_out: Vec<_> = exclude_keys
            .iter()
            .flat_map(|key| strings(&settings[*key]))
            .collect();
        left_out.extend(negated.iter().map(|it| &it[1..]));
        let included = Matcher {
            globs: Globs::lenient(wanted.into_iter().flat_map(|it| self.globs(it))),
            regexes: included,
        };
        (included, self.excluded(left_out), is_unread)
    }

    fn excluded(&self, patterns: Vec<&str>) -> Matcher {
        let readable = patterns.into_iter().filter(|it| !it.contains("!("));
        let mut globs: Vec<_> = readable.flat_map(|it| self.globs(it)).collect();
        globs.push("**/node_modules/**".to_owned());
        let mut ignored = regexes(&self.settings["testPathIgnorePatterns"], self.root, true);
        ignored.extend(regexes(&self.settings["testIgnore"], self.root, false));
        Matcher {
            globs: Globs::lenient(globs),
            regexes: ignored,
        }
    }

    fn globs(&self, pattern: &str) -> Vec<String> {
        let is_recursive =
            self.settings["recursive"] == true || self.started.iter().any(|it| it.is_recursive);
        let below = |pattern: &str| glob(self.searched, pattern);
        match self.runner {
            Runner::Playwright => vec![below(&format!("**/{pattern}"))],
            Runner::Mocha if is_recursive && pattern == "test/*.*" => vec![below("test/**")],
            Runner::Mocha | Runner::Node => vec![below(pattern), below(pattern) + "/**"],
            _ => vec![below(pattern)],
        }
    }
}
