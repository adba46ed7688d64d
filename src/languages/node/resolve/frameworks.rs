//! What bundlers and frameworks add to resolution: aliases, and modules that they make up.

use regex::Regex;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::packages::Packages;
use crate::base::error::Result;
use crate::base::json::{entries, items, parse_commented, strings};
use crate::base::path;
use crate::model::facts::FactTable;
use crate::model::view::FileId;
use crate::resolve::Project;

enum Pattern {
    Prefix(String),
    Regex(Regex),
}

struct Alias {
    pattern: Pattern,
    /// From the root of the view. `None` when it is another package, or cannot be read.
    target: Option<String>,
    is_for_tests: bool,
}

/// What the configuration files of one folder say.
/// unplugin-icons makes a module of each icon.
const MADE_UP_BY_PLUG_INS: [&str; 1] = ["~icons/"];

#[derive(Default)]
pub struct Framework {
    aliases: Vec<Alias>,
    made_up: Vec<&'static str>,
    /// The folders, or globs, whose exports and components need no import.
    pub auto_imports: Vec<String>,
    pub auto_components: Vec<String>,
    /// What only the files below `server/` are given.
    pub server_imports: Vec<String>,
}

pub enum Aliased {
    Place {
        place: String,
        /// What a plain prefix stands for.
        root: Option<String>,
        is_for_tests: bool,
    },
    External,
}

#[derive(Default)]
pub struct Frameworks<'a>(pub FxHashMap<&'a str, Framework>);

pub fn is_configuration(file: &str) -> bool {
    let name = path::file_name(file);
    [
        "vite.",
        "vitest.",
        "webpack.",
        "rspack.",
        "svelte.config.",
        "nuxt.config.",
        "jest.",
        "babel.config.",
        ".babelrc.",
    ]
    .iter()
    .any(|it| name.starts_with(it))
}

pub fn settings_of(facts: &FactTable<'_>, file: FileId) -> Value {
    let written = facts
        .surface(file)
        .and_then(|surface| surface.settings.as_deref());
    written
        .and_then(|json| serde_json::from_str(json).ok())
        .unwrap_or_default()
}

/// A path in a configuration, from the root of the view. A bare name is a package, unless `is_path` says otherwise.
fn place(folder: &str, written: &Value, is_path: bool) -> Option<String> {
    let text = *strings(written).first()?;
    let relative = text
        .strip_prefix("<rootDir>")
        .or(text.strip_prefix('/'))
        .or((is_path || text.starts_with('.')).then_some(text))?;
    let joined = path::join(folder, relative.trim_start_matches('/'))?;
    Some(if text.ends_with('/') {
        format!("{joined}/")
    } else {
        joined
    })
}

impl<'a> Frameworks<'a> {
    pub fn read(project: &Project<'a>, packages: &Packages<'a>, files: &[FileId]) -> Result<Self> {
        let mut all = Self::default();
        for file in files
            .iter()
            .copied()
            .filter(|file| is_configuration(project.path(*file)) && project.may_read(*file))
        {
            let (folder, name, settings) = (
                project.folder(file),
                path::file_name(project.path(file)),
                settings_of(project.facts, file),
            );
            let is_kit = packages
                .at(folder)
                .is_some_and(|it| it.manifest.declares("@sveltejs/kit"))
                || settings["kit"].is_object();
            let framework = all.0.entry(folder).or_default();
            match name.split('.').next() {
                Some("svelte") if is_kit => framework.add_sveltekit(folder, &settings["kit"]),
                Some("nuxt") => framework.add_nuxt(project, folder, &settings),
                Some("jest") => framework.for_tests(|it| it.add_jest(folder, &settings)),
                Some("babel" | "") => framework.add_babel(folder, &settings),
                Some("vitest") => framework.for_tests(|it| it.add_bundler(folder, &settings)),
                _ => framework.add_bundler(folder, &settings),
            }
        }
        for package in packages.all() {
            if package.manifest.fields["jest"].is_object() {
                all.0
                    .entry(package.folder)
                    .or_default()
                    .for_tests(|it| it.add_jest(package.folder, &package.manifest.fields["jest"]));
            }
            for name in [
                "jest.config.json",
                ".babelrc",
                ".babelrc.json",
                "babel.config.json",
            ] {
                let file = project.view.find(&path::child(package.folder, name));
                if let Some(file) = file.filter(|it| project.may_read(*it)) {
                    let settings = parse_commented(&project.text(file)?).unwrap_or_default();
                    let framework = all.0.entry(package.folder).or_default();
                    framework.add_babel(package.folder, &settings);
                    framework.for_tests(|it| it.add_jest(package.folder, &settings));
                }
            }
            if package.manifest.fields["babel"].is_object() {
                all.0
                    .entry(package.folder)
                    .or_default()
                    .add_babel(package.folder, &package.manifest.fields["babel"]);
            }
            if package.manifest.declares("@sveltejs/kit") {
                all.0
                    .entry(package.folder)
                    .or_default()
                    .add_sveltekit(package.folder, &Value::Null);
            }
        }
        for framework in all.0.values_mut() {
            framework.aliases.sort_by_key(|it| it.is_for_tests);
        }
        Ok(all)
    }

    /// What the nearest configuration that knows a specifier makes of it.
    pub fn aliased(&self, folder: &str, specifier: &str) -> Option<Aliased> {
        if self.0.is_empty() {
            return None;
        }
        path::ancestors(folder)
            .filter_map(|above| self.0.get(above))
            .find_map(|framework| framework.aliased(specifier))
    }
}

impl Framework {
    fn aliased(&self, specifier: &str) -> Option<Aliased> {
        for Alias {
            pattern,
            target,
            is_for_tests,
        } in &self.aliases
        {
            let (place, root) = match pattern {
                Pattern::Prefix(prefix) => match specifier.strip_prefix(prefix.as_str()) {
                    Some(rest)
                        if rest.is_empty() || rest.starts_with('/') || prefix.ends_with('/') =>
                    {
                        (
                            target.as_ref().map(|target| format!("{target}/{rest}")),
                            target.clone(),
                        )
                    }
                    _ => continue,
                },
                Pattern::Regex(regex) if regex.is_match(specifier) => (
                    target
                        .as_ref()
                        .map(|target| regex.replace(specifier, target).into_owned()),
                    None,
                ),
                Pattern::Regex(_) => continue,
            };
            let place = place.and_then(|place| path::join("", place.trim_start_matches('/')));
            return Some(place.map_or(Aliased::External, |place| Aliased::Place {
                place,
                root,
                is_for_tests: *is_for_tests,
            }));
        }
        self.made_up
            .iter()
            .chain(&MADE_UP_BY_PLUG_INS)
            .any(|start| specifier.starts_with(start))
            .then_some(Aliased::External)
    }

    fn add_prefix(&mut self, prefix: &str, target: Option<String>) {
        let (prefix, target) = (
            prefix.trim_end_matches('*'),
            target.map(|it| it.trim_end_matches('*').to_owned()),
        );
        // webpack ends an exact key with `$`.
        self.aliases.push(Alias {
            pattern: Pattern::Prefix(prefix.trim_end_matches('$').into()),
            target,
            is_for_tests: false,
        });
    }

    fn add_regex(&mut self, source: &str, target: Option<String>) {
        let numbered = |it: String| {
            (1..=9).fold(it, |text, number| {
                text.replace(&format!("${number}"), &format!("${{{number}}}"))
            })
        };
        if let Ok(regex) = Regex::new(source) {
            self.aliases.push(Alias {
                pattern: Pattern::Regex(regex),
                target: target.map(numbered),
                is_for_tests: false,
            });
        }
    }

    fn add_aliases(&mut self, folder: &str, aliases: &Value, are_paths: bool) {
        for (prefix, target) in entries(aliases).filter(|(key, _)| *key != "$from") {
            self.add_prefix(prefix, place(folder, target, are_paths));
        }
        for alias in items(aliases) {
            let target = place(folder, &alias["replacement"], are_paths);
            match (alias["find"].as_str(), alias["find"]["$regex"].as_str()) {
                (Some(prefix), _) => self.add_prefix(prefix, target),
                (_, Some(regex)) => self.add_regex(regex, target),
                _ => {}
            }
        }
    }

    /// Marks the aliases that `add` gives as a test runner's.
    fn for_tests(&mut self, add: impl FnOnce(&mut Self)) {
        let known = self.aliases.len();
        add(self);
        for alias in &mut self.aliases[known..] {
            alias.is_for_tests = true;
        }
    }

    /// The plugin `module-resolver`. A key that starts with `^` is a regular expression.
    fn add_babel(&mut self, folder: &str, settings: &Value) {
        let is_resolver = |it: &&Value| {
            it[0]
                .as_str()
                .is_some_and(|it| it.contains("module-resolver"))
        };
        for plugin in items(&settings["plugins"]).iter().filter(is_resolver) {
            for (key, target) in entries(&plugin[1]["alias"]) {
                let target = place(folder, target, false);
                match key.starts_with('^') {
                    true => self.add_regex(key, target.map(|it| it.replace('\\', "$"))),
                    false => self.add_prefix(key, target),
                }
            }
        }
    }

    /// Vite, Vitest and webpack. A file may export a list of configurations.
    fn add_bundler(&mut self, folder: &str, settings: &Value) {
        for one in items(settings)
            .iter()
            .chain(items(&settings["test"]["projects"]))
            .chain([settings])
        {
            self.add_aliases(folder, &one["resolve"]["alias"], false);
            self.for_tests(|it| it.add_aliases(folder, &one["test"]["alias"], false));
            for plugin in items(&one["plugins"]) {
                let folders = strings(&plugin["dirs"])
                    .into_iter()
                    .filter_map(|it| path::join(folder, it));
                match plugin["$from"]
                    .as_str()
                    .and_then(|source| source.split('/').next())
                {
                    Some("unplugin-auto-import") => self.auto_imports.extend(folders),
                    Some("unplugin-vue-components") if plugin["dirs"].is_null() => {
                        self.auto_components
                            .push(path::child(folder, "src/components"));
                    }
                    Some("unplugin-vue-components") => self.auto_components.extend(folders),
                    _ => {}
                }
            }
        }
    }

    /// Jest replaces the whole specifier, not just the part that matches.
    fn add_jest(&mut self, folder: &str, settings: &Value) {
        for one in items(&settings["projects"]).iter().chain([settings]) {
            let root = one["rootDir"]
                .as_str()
                .and_then(|root| path::join(folder, root))
                .unwrap_or_else(|| folder.into());
            for (pattern, target) in
                entries(&one["moduleNameMapper"]).filter(|(key, _)| *key != "$from")
            {
                self.add_regex(
                    &format!("^.*?(?:{pattern}).*$"),
                    place(&root, target, false),
                );
            }
        }
    }

    fn add_sveltekit(&mut self, folder: &str, kit: &Value) {
        self.add_aliases(folder, &kit["alias"], true);
        self.add_prefix(
            "$lib",
            place(folder, &kit["files"]["lib"], true).or_else(|| path::join(folder, "src/lib")),
        );
        self.made_up.extend(["$app/", "$env/", "$service-worker"]);
    }

    fn add_nuxt(&mut self, project: &Project<'_>, folder: &str, settings: &Value) {
        let app = path::child(folder, "app");
        let has_app_folder = ["app.vue", "pages", "components", "composables"]
            .iter()
            .any(|it| {
                project
                    .view
                    .starting_with(&path::child(&app, it))
                    .next()
                    .is_some()
            });
        let source = place(folder, &settings["srcDir"], true).unwrap_or(if has_app_folder {
            app
        } else {
            folder.into()
        });
        let source = source.trim_end_matches('/');

        self.add_aliases(folder, &settings["alias"], false);
        self.add_bundler(folder, &settings["vite"]);
        let (shared, server) = (path::child(folder, "shared"), path::child(folder, "server"));
        for (prefix, target) in [
            ("~~", folder),
            ("@@", folder),
            ("~", source),
            ("@", source),
            ("#shared", &shared),
            ("#server", &server),
        ] {
            self.add_prefix(prefix, Some(target.into()));
        }
        // Nuxt and its modules generate whatever else starts with `#`.
        self.made_up.push("#");

        let in_source = |it: &str| path::join(source, it.trim_start_matches("~/"));
        let shared_folders = ["utils", "types"].map(|it| path::child(&shared, it));
        self.auto_imports.extend(
            ["composables", "utils"]
                .into_iter()
                .chain(strings(&settings["imports"]["dirs"]))
                .filter_map(in_source),
        );
        self.auto_imports.extend(shared_folders.clone());
        self.server_imports.extend(
            shared_folders
                .into_iter()
                .chain([path::child(&server, "utils")]),
        );
        let listed = items(&settings["components"])
            .iter()
            .filter_map(|it| it.as_str().or(it["path"].as_str()));
        self.auto_components
            .extend(listed.chain(["components"]).filter_map(in_source));
    }
}
