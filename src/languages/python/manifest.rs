//! What one of Python's build, test or lock files says of where modules are, and of which packages are installed.

use std::sync::Arc;

use serde_json::Value;

use super::extract::setup_script;
use crate::base::error::Result;
use crate::base::json::Malformed;
use crate::base::json::{entries, items, parse_toml, strings};
use crate::base::{ini, path};
use crate::model::language::is_requirements;
use crate::model::view::{FileId, View};

#[derive(Default)]
pub struct Manifest {
    /// Why the file is malformed, if it is.
    pub fault: Option<Malformed>,
    /// Each package, or "" for the top level, with the folder from here that holds its contents.
    pub roots: Vec<(String, String)>,
    /// The last names of modules that a build makes.
    pub built: Vec<String>,
    /// Distributions go by their `normalised` names.
    pub own_names: Vec<String>,
    pub requirements: Vec<String>,
    /// What is installed though the project does not require it: by a lock, or for an environment of some tool.
    pub tools: Vec<String>,
    pub builds_package: bool,
    /// Lists of requirements that it takes in, by their paths from here.
    includes: Vec<String>,
}

pub fn normalised(name: &str) -> String {
    name.to_lowercase().replace(['-', '.'], "_")
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|it: char| !it.is_alphanumeric() && !"-_.".contains(it));
    words.filter(|word| !word.is_empty()).map(normalised)
}

fn is_about_packages(key: &str) -> bool {
    ["dep", "requir", "package"]
        .iter()
        .any(|part| key.contains(part))
}

fn is_for_conda(name: &str) -> bool {
    matches!(path::extension(name), "yml" | "yaml")
        && (name.contains("environment") || name.contains("conda"))
}

/// The names below every key that is about packages. The parsers bound the depth.
fn tools_in(value: &Value, is_listed: bool) -> Vec<String> {
    let in_table = entries(value).flat_map(|(key, inner)| {
        let own = is_listed.then(|| normalised(key));
        own.into_iter()
            .chain(tools_in(inner, is_listed || is_about_packages(key)))
    });
    let in_list = items(value)
        .iter()
        .flat_map(|item| tools_in(item, is_listed));
    let own = value
        .as_str()
        .filter(|_| is_listed)
        .and_then(|it| words(it).next());
    in_table.chain(in_list).chain(own).collect()
}

impl Manifest {
    /// `None` for a file of another kind.
    pub fn of(view: &View, file: FileId) -> Option<Result<Arc<Self>>> {
        let place = view.path(file);
        let read: fn(&mut Self, &str) = match path::file_name(place) {
            "pyproject.toml" => |own, text| own.toml(text, Self::pyproject),
            "pytest.toml" => |own, text| own.toml(text, Self::add_package_folders),
            "setup.cfg" | "pytest.ini" | "tox.ini" => |own, text| own.ini(&ini::parse(text)),
            "setup.py" | "noxfile.py" => Self::script,
            "poetry.lock" | "uv.lock" | "pdm.lock" | "pylock.toml" | "Pipfile" | "pixi.toml"
            | "hatch.toml" => {
                |own, text| own.tools = tools_in(&parse_toml(text).unwrap_or_default(), false)
            }
            name if name == "Pipfile.lock" || is_for_conda(name) => |own, text| {
                own.tools = tools_in(&serde_norway::from_str(text).unwrap_or_default(), true)
            },
            _ if is_requirements(place) => Self::requirements_file,
            _ => return None,
        };
        Some(Self::read(view, file, read))
    }

    fn read(view: &View, file: FileId, read: fn(&mut Self, &str)) -> Result<Arc<Self>> {
        view.parsed(file, |text| {
            let mut manifest = Self::default();
            read(&mut manifest, text);
            manifest
        })
    }

    /// A file's manifest, and the lists that it takes in, whatever they are called.
    pub fn with_includes(view: &View, file: FileId) -> Vec<Arc<Self>> {
        let own = Self::of(view, file).and_then(Result::ok);
        let (mut all, mut next) = (Vec::from_iter(own.map(|it| (file, it))), 0);
        while let Some((holder, manifest)) = all.get(next).cloned() {
            let places = manifest
                .includes
                .iter()
                .filter_map(|it| path::join(path::parent(view.path(holder)), it));
            for list in places.filter_map(|it| view.find(&it)) {
                if all.iter().all(|(known, _)| *known != list) {
                    all.extend(
                        Self::read(view, list, Self::requirements_file).map(|it| (list, it)),
                    );
                }
            }
            next += 1;
        }
        all.into_iter().map(|(_, manifest)| manifest).collect()
    }

    /// The `# /// script` block of PEP 723.
    pub fn of_script(text: &str) -> Self {
        let block = text
            .lines()
            .skip_while(|it| it.trim_end() != "# /// script")
            .skip(1);
        let lines = block.map_while(|it| it.strip_prefix('#').filter(|it| it.trim() != "///"));
        let settings = parse_toml(&Vec::from_iter(lines).join("\n")).unwrap_or_default();
        Self {
            tools: tools_in(&settings, false),
            ..Self::default()
        }
    }

    fn requirements_file(&mut self, text: &str) {
        self.require(text.lines());
        // `-e git+URL#egg=name` has its name at the end.
        let lines = text.lines().filter(|line| !line.starts_with('#'));
        self.tools = lines.clone().flat_map(words).collect();
        let included =
            lines.filter_map(|it| it.strip_prefix("-r").or(it.strip_prefix("--requirement")));
        let included =
            included.filter_map(|it| it.trim_start_matches('=').split_whitespace().next());
        self.includes = included.map(String::from).collect();
    }

    fn toml(&mut self, text: &str, read: fn(&mut Self, &Value)) {
        match parse_toml(text) {
            Ok(settings) => read(self, &settings),
            Err(cause) => self.fault = Some(cause),
        }
    }

    fn add(&mut self, package: &str, folder: &str) {
        self.roots.push((package.into(), folder.into()));
    }

    fn require<'t>(&mut self, requirements: impl IntoIterator<Item = &'t str>) {
        let named = requirements
            .into_iter()
            .filter(|it| it.trim().starts_with(char::is_alphanumeric));
        self.requirements
            .extend(named.filter_map(|it| words(it).next()));
    }

    fn script(&mut self, text: &str) {
        let script = setup_script::read(text);
        self.builds(script.extensions.iter().map(String::as_str));
        self.require(script.requirements.iter().map(String::as_str));
        self.tools = script
            .strings
            .iter()
            .filter_map(|it| words(it).next())
            .collect();
        (self.roots, self.builds_package) = (script.roots, script.calls_setuptools);
    }

    fn pyproject(&mut self, manifest: &Value) {
        self.builds_package = !manifest["build-system"].is_null();
        self.tools = tools_in(manifest, false);
        let at = |pointer: &str| manifest.pointer(pointer).unwrap_or(&Value::Null);
        for pointer in ["/project/name", "/tool/poetry/name"] {
            self.own_names.extend(at(pointer).as_str().map(normalised));
        }
        self.add_package_folders(&manifest["tool"]);

        let dynamic = at("/tool/setuptools/dynamic");
        let lists = entries(&dynamic["optional-dependencies"])
            .map(|(_, it)| it)
            .chain([&dynamic["dependencies"]]);
        self.includes = lists
            .flat_map(|it| strings(&it["file"]))
            .map(String::from)
            .collect();

        let in_rust = items(at("/tool/setuptools-rust/ext-modules")).iter();
        self.builds(in_rust.filter_map(|module| module["target"].as_str()));
        let extensions = items(at("/tool/setuptools/ext-modules")).iter();
        self.builds(extensions.filter_map(|module| module["name"].as_str()));
        if !at("/tool/maturin").is_null() || at("/build-system/build-backend") == "maturin" {
            let names = [at("/tool/maturin/module-name"), at("/project/name")];
            self.builds(names.into_iter().filter_map(Value::as_str));
        }

        let groups =
            entries(at("/project/optional-dependencies")).chain(entries(at("/dependency-groups")));
        let mut lists: Vec<_> = groups.map(|(_, group)| group).collect();
        lists.extend([at("/project/dependencies"), at("/tool/uv/dev-dependencies")]);
        self.require(lists.into_iter().flat_map(strings));

        let groups = entries(at("/tool/poetry/group"));
        let mut tables: Vec<_> = groups.map(|(_, group)| &group["dependencies"]).collect();
        tables.extend([
            at("/tool/poetry/dependencies"),
            at("/tool/poetry/dev-dependencies"),
        ]);
        self.require(
            tables
                .into_iter()
                .flat_map(entries)
                .map(|(name, _)| name.as_str()),
        );
    }

    /// Where the build back ends and pytest are told to find packages, under `[tool]`.
    fn add_package_folders(&mut self, tool: &Value) {
        let at = |pointer: &str| tool.pointer(pointer).unwrap_or(&Value::Null);
        let mut folders: Vec<&str> = Vec::new();
        for pointer in [
            "/setuptools/packages/find/where",
            "/pdm/build/package-dir",
            "/pdm/package-dir",
            "/uv/build-backend/module-root",
            "/maturin/python-source",
        ] {
            folders.extend(strings(at(pointer)));
        }
        for pointer in ["/pytest/ini_options/pythonpath", "/pytest/pythonpath"] {
            match at(pointer).as_str() {
                Some(list) => folders.extend(list.split_whitespace()),
                None => folders.extend(strings(at(pointer))),
            }
        }
        for package in items(at("/poetry/packages")) {
            folders.extend(package["from"].as_str());
        }
        for hatch in [at("/hatch/build"), at("/hatch/build/targets/wheel")] {
            for package in strings(&hatch["packages"]) {
                folders.push(path::parent(package.trim_end_matches('/')));
            }
            folders.extend(strings(&hatch["sources"]));
            for (source, package) in entries(&hatch["sources"]) {
                let package = package.as_str().unwrap_or("").trim_matches('/');
                self.add(&package.replace('/', "."), source);
            }
        }
        for package in strings(at("/scikit-build/wheel/packages")) {
            folders.push(path::parent(package));
        }
        for relative in folders {
            self.add("", relative);
        }
        for (package, relative) in entries(at("/setuptools/package-dir")) {
            self.add(package, relative.as_str().unwrap_or(""));
        }
    }

    fn builds<'t>(&mut self, modules: impl Iterator<Item = &'t str>) {
        self.built.extend(
            modules
                .filter_map(|module| module.rsplit('.').next())
                .map(|name| name.replace('-', "_")),
        );
    }

    fn ini(&mut self, sections: &Value) {
        let text = |section: &str, key: &str| sections[section][key].as_str().unwrap_or("");
        for line in text("options", "package_dir")
            .lines()
            .filter(|line| !line.trim().is_empty())
        {
            let (package, relative) = line.split_once('=').unwrap_or(("", line));
            self.add(package.trim(), relative.trim());
        }
        let lists = [
            text("options.packages.find", "where"),
            text("pytest", "pythonpath"),
            text("tool:pytest", "pythonpath"),
        ];
        for relative in lists.into_iter().flat_map(str::split_whitespace) {
            self.add("", relative);
        }
        let settings = entries(sections).flat_map(|(_, section)| entries(section));
        let for_tools = settings
            .filter(|(key, _)| is_about_packages(key))
            .filter_map(|(_, list)| list.as_str());
        self.tools = for_tools.flat_map(words).collect();
        let extras =
            entries(&sections["options.extras_require"]).filter_map(|(_, list)| list.as_str());
        self.require(
            extras
                .chain([text("options", "install_requires")])
                .flat_map(str::lines),
        );
    }
}
