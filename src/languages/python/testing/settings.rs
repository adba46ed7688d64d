//! What a Python project's files say of its tests, its plug-ins and its commands.

use serde_json::Value;

use super::{Projects, module_named};
use crate::base::error::Result;
use crate::base::glob::{Globs, escape};
use crate::base::json::{entries, strings};
use crate::base::text::quoted_strings;
use crate::base::{ini, path};
use crate::languages::python::manifest::Manifest;
use crate::languages::testing::TestedView;
use crate::model::language::is_requirements;
use crate::model::view::FileId;

/// In the order in which pytest looks for them.
const FILES: [&str; 9] = [
    "pytest.toml",
    ".pytest.toml",
    "pytest.ini",
    ".pytest.ini",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
    "setup.py",
    "manage.py",
];
/// The starts of the options, of pytest and of its plug-ins, that make tests of other files.
const COLLECTING: [&str; 9] = [
    "--doctest-glob",
    "--doctest-rst",
    "--doctest-plus",
    "--xdoc",
    "--pyargs",
    "--nb",
    "--markdown",
    "--mypy",
    "--codeblocks",
];
const NOT_ENTERED: &str = "*.egg .* _darcs build CVS dist node_modules venv";

#[derive(Default)]
pub struct Project<'a> {
    pub folder: &'a str,
    /// The folder has pytest's settings, which makes it the root of a run.
    pub is_configured: bool,
    pub depends_on_pytest: bool,
    pub python_files: Option<Globs>,
    pub runs_doctests: bool,
    pub measures_coverage: bool,
    /// An option that makes pytest collect what cannot be listed.
    pub unread_option: Option<String>,
    pub plugins: Vec<FileId>,
    pub django_settings: Vec<FileId>,
    pub programs: Vec<(String, FileId)>,
    pub entry_points: Vec<FileId>,
    test_paths: Option<Globs>,
    not_entered: Globs,
    ignored: Globs,
}

pub fn read<'a>(ground: &TestedView<'_, 'a>) -> Result<Projects<'a>> {
    let rank = |file: &FileId| {
        FILES
            .iter()
            .position(|name| *name == path::file_name(ground.path(*file)))
    };
    let mut files: Vec<_> = ground.view.files().collect();
    files.retain(|file| rank(file).is_some() || is_requirements(ground.path(*file)));
    files.sort_by_key(rank);
    let mut projects = Projects::default();
    for file in files {
        let (text, folder) = (ground.text(file)?, path::parent(ground.path(file)));
        let project = projects.entry(folder).or_insert_with(|| Project {
            folder,
            ..Project::default()
        });
        for manifest in Manifest::with_includes(ground.view, file) {
            let mut names = manifest.requirements.iter().chain(&manifest.tools);
            project.depends_on_pytest |= names.any(|it| it.starts_with("pytest"));
        }
        project.read_file(ground, file, &text);
    }
    Ok(projects)
}

/// A setting is a list in TOML, and words in INI.
fn words(setting: &Value) -> Vec<String> {
    match setting.as_str() {
        Some(text) => shlex::split(text).unwrap_or_default(),
        None => strings(setting).into_iter().map(String::from).collect(),
    }
}

/// The values that an option is given, as `--option=value` or as `--option value`.
fn values_of<'w>(options: &'w [String], option: &str) -> Vec<&'w str> {
    let mut values = Vec::new();
    for (index, word) in options.iter().enumerate() {
        match word.strip_prefix(option) {
            Some("") => values.extend(options.get(index + 1).map(String::as_str)),
            Some(rest) if option.starts_with("--") => values.extend(rest.strip_prefix('=')),
            Some(rest) => values.push(rest.trim()),
            None => {}
        }
    }
    values
}

impl Project<'_> {
    /// Whether a plain `pytest` in the project's folder looks at a file.
    pub fn collects(&self, place: &str) -> bool {
        let inner = path::below(place, self.folder).unwrap_or(place);
        // A folder that `testpaths` names is entered, whatever its name.
        let start = self
            .test_paths
            .as_ref()
            .map(|paths| path::ancestors(inner).find(|above| paths.matches(above)));
        let start = match start {
            Some(None) => return false,
            Some(Some(start)) => start,
            None => "",
        };
        let mut entered =
            path::ancestors(path::parent(inner)).take_while(|above| above.len() > start.len());
        !entered.any(|above| self.not_entered.matches(above))
            && !path::ancestors(inner).any(|it| self.ignored.matches(it))
    }

    /// A file that `testpaths` names is collected, whatever it is called.
    pub fn names(&self, place: &str) -> bool {
        let inner = path::below(place, self.folder).unwrap_or(place);
        self.test_paths.as_ref().is_some_and(|it| it.matches(inner))
    }

    fn read_file(&mut self, ground: &TestedView<'_, '_>, file: FileId, text: &str) {
        let name = path::file_name(ground.path(file)).trim_start_matches('.');
        let document = match path::extension(name) {
            "toml" => toml::from_str(text).unwrap_or_default(),
            "ini" | "cfg" => ini::parse(text),
            _ => Value::Null,
        };
        let tool = &document["tool"];
        let sections = [
            &tool["pytest"]["ini_options"],
            &tool["pytest"],
            &document["pytest"],
            &document["tool:pytest"],
        ];
        let section = sections.into_iter().find(|section| section.is_object());
        if !self.is_configured && (section.is_some() || name.starts_with("pytest.")) {
            self.read_section(ground, file, section.unwrap_or(&Value::Null));
        }
        if name == "manage.py" {
            let settings = quoted_strings(text).filter(|it| it.contains("settings"));
            self.django_settings
                .extend(settings.filter_map(|it| module_named(ground, file, it)));
        }
        for (group, command, target) in entry_points(&document, name, text) {
            let Some(module) = module_named(ground, file, &target) else {
                continue;
            };
            match group.as_str() {
                "pytest11" => self.plugins.push(module),
                "console_scripts" => self.programs.push((command, module)),
                _ => self.entry_points.push(module),
            }
        }
    }

    fn read_section(&mut self, ground: &TestedView<'_, '_>, file: FileId, section: &Value) {
        self.is_configured = true;
        let (options, mut section) = (
            words(&section["addopts"]),
            section.as_object().cloned().unwrap_or_default(),
        );
        let overrides = [
            values_of(&options, "-o"),
            values_of(&options, "--override-ini"),
        ]
        .concat();
        section.extend(
            overrides
                .iter()
                .filter_map(|it| it.split_once('='))
                .map(|(key, value)| (key.into(), value.into())),
        );
        let section = &Value::Object(section);
        let collects_more = |it: &&String| COLLECTING.iter().any(|start| it.starts_with(start));
        self.unread_option = options.iter().find(collects_more).cloned();
        self.measures_coverage = options.iter().any(|it| it.starts_with("--cov"));
        let anywhere =
            |patterns: Vec<String>| Globs::lenient(patterns.iter().map(|it| format!("**/{it}")));
        let given = |key: &str| Some(words(&section[key])).filter(|words| !words.is_empty());
        self.python_files = given("python_files").map(anywhere);
        self.not_entered =
            anywhere(given("norecursedirs").unwrap_or_else(|| words(&NOT_ENTERED.into())));

        // pytest searches the whole folder when none of the paths exists.
        let mut paths: Vec<_> = words(&section["testpaths"])
            .iter()
            .filter_map(|it| path::join("", it))
            .collect();
        paths.retain(|it| {
            it.contains('*')
                || ground
                    .view
                    .starting_with(&path::child(self.folder, it))
                    .next()
                    .is_some()
        });
        if !paths.is_empty() && !paths.contains(&String::new()) {
            self.test_paths = Some(Globs::lenient(paths));
        }

        self.runs_doctests = options.iter().any(|option| option == "--doctest-modules");
        let ignored = values_of(&options, "--ignore")
            .into_iter()
            .filter_map(|it| Some(escape(&path::join("", it)?)));
        let by_glob = values_of(&options, "--ignore-glob")
            .into_iter()
            .map(|it| format!("**/{it}"));
        self.ignored = Globs::lenient(ignored.chain(by_glob));
        let module = |name: &str| module_named(ground, file, name);
        self.plugins
            .extend(values_of(&options, "-p").into_iter().filter_map(module));
        let settings = values_of(&options, "--ds")
            .into_iter()
            .chain(section["DJANGO_SETTINGS_MODULE"].as_str());
        self.django_settings.extend(settings.filter_map(module));
    }
}

/// Each entry point's group, name and target.
fn entry_points(document: &Value, file_name: &str, text: &str) -> Vec<(String, String, String)> {
    let (project, poetry) = (&document["project"], &document["tool"]["poetry"]);
    let scripts = [&project["scripts"], &poetry["scripts"]].map(|table| ("console_scripts", table));
    let groups = entries(&project["entry-points"]).chain(entries(&poetry["plugins"]));
    let mut found = Vec::new();
    for (group, table) in groups
        .map(|(group, table)| (group.as_str(), table))
        .chain(scripts)
    {
        for (name, target) in entries(table) {
            found.push((
                group.to_owned(),
                name.clone(),
                target.as_str().unwrap_or("").to_owned(),
            ));
        }
    }
    let mut add_line = |group: &str, line: &str| {
        if let Some((name, target)) = line.split_once('=') {
            found.push((
                group.to_owned(),
                name.trim().to_owned(),
                target.trim().to_owned(),
            ));
        }
    };
    for (group, lines) in entries(&document["options.entry_points"]) {
        for line in lines.as_str().unwrap_or("").lines() {
            add_line(group, line);
        }
    }
    // `setup.py` is never run. In its table of entry points, a string with no `=` names a group.
    if let ("setup.py", Some((_, table))) = (file_name, text.split_once("entry_points")) {
        let mut group = "";
        for string in quoted_strings(table) {
            if string.contains('=') {
                add_line(group, string)
            } else {
                group = string
            }
        }
    }
    found
}
