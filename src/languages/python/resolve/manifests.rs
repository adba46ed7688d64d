//! What Python's build and test settings say about where modules are, and which packages are installed.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use crate::base::error::Result;
use crate::base::json::{entries, items, strings};
use crate::base::text::quoted_strings;
use crate::base::{ini, path};
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::resolve::Project;

const LONGEST_ARGUMENT: usize = 16_384;

/// A folder whose contents are importable, under `package` or, if that is empty, at the top level.
pub struct Root<'a> {
    pub package: String,
    pub folder: String,
    /// The folder of the project that declares it.
    pub project: &'a str,
}

#[derive(Default)]
pub struct Layout<'a> {
    pub roots: Vec<Root<'a>>,
    pub projects: FxHashSet<&'a str>,
    /// Projects whose manifest is malformed.
    pub broken: Vec<&'a str>,
    /// The last names of modules that a build makes.
    pub built: FxHashSet<String>,
    dependencies: FxHashSet<String>,
    /// The distributions that the view's own projects are.
    own_names: FxHashSet<String>,
    /// For each folder, its manifest that lists dependencies.
    lists: FxHashMap<&'a str, FileId>,
    /// How many requirements have been read, repeats included.
    requirement_count: usize,
}

const PROJECT_FILES: [&str; 3] = ["pyproject.toml", "setup.cfg", "setup.py"];

pub fn is_manifest(name: &str) -> bool {
    PROJECT_FILES.contains(&name)
        || matches!(name, "pytest.ini" | "pytest.toml" | "tox.ini")
        || matches!(path::extension(name), "txt" | "in")
}

pub fn normalised(name: &str) -> String {
    name.to_lowercase().replace(['-', '.'], "_")
}

impl<'a> Layout<'a> {
    pub fn read(project: &Project<'a>) -> Result<Self> {
        let mut layout = Self::default();
        layout.projects.insert("");
        layout.add("", "", "");
        for (file, text) in project.manifests(is_manifest)? {
            let (folder, name) = (project.folder(file), path::file_name(project.path(file)));
            let is_package = |folder: &str| {
                project
                    .view
                    .find(&path::child(folder, "__init__.py"))
                    .is_some()
            };
            // A package may have a module that happens to be called `setup`.
            if name == "setup.py"
                && is_package(folder)
                && !text.contains("setuptools")
                && !text.contains("distutils")
            {
                continue;
            }
            if PROJECT_FILES.contains(&name) {
                layout.projects.insert(folder);
                layout.add(folder, "", "");
                if !is_package(&path::child(folder, "src")) {
                    layout.add(folder, "", "src");
                }
            }
            let requirement_count = layout.requirement_count;
            match name {
                "pyproject.toml" => {
                    layout.pyproject(folder, &project.toml(file, Language::Python, &text))
                }
                "pytest.toml" => {
                    for relative in strings(
                        &project.toml(file, Language::Python, &text)["pytest"]["pythonpath"],
                    ) {
                        layout.add(folder, "", relative);
                    }
                }
                "setup.py" => layout.setup_script(folder, &text),
                "setup.cfg" | "pytest.ini" | "tox.ini" => layout.ini(folder, &ini::parse(&text)),
                _ => layout.require(text.lines()),
            }
            if layout.requirement_count > requirement_count && name != "tox.ini" {
                let holder = if path::file_name(folder) == "requirements" {
                    path::parent(folder)
                } else {
                    folder
                };
                layout.lists.entry(holder).or_insert(file);
            }
        }
        for folder in &project.settings.values.resolve.python_roots {
            layout.add("", "", folder);
        }
        Ok(layout)
    }

    /// Whether a declared distribution from outside the view is likely to provide a module, or a package above it.
    pub fn is_dependency(&self, module: &str) -> bool {
        let name = normalised(module);
        let mut prefixes = module
            .match_indices('.')
            .filter_map(|(dot, _)| name.get(..dot))
            .chain([name.as_str()]);
        prefixes.any(|name| self.dependencies.contains(name) && !self.own_names.contains(name))
    }

    /// The nearest manifest that lists dependencies, and so should list the package that a file in `folder` imports.
    pub fn manifest_for(&self, folder: &str) -> Option<FileId> {
        let nearest = path::ancestors(folder)
            .find(|above| self.lists.contains_key(above) || self.projects.contains(above))?;
        self.lists.get(nearest).copied()
    }

    fn add(&mut self, project: &'a str, package: &str, relative: &str) {
        self.roots
            .extend(path::join(project, relative).map(|folder| Root {
                package: package.into(),
                folder,
                project,
            }));
    }

    fn require<'t>(&mut self, requirements: impl IntoIterator<Item = &'t str>) {
        let name = |line: &'t str| {
            line.trim()
                .split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c))
                .next()
        };
        for name in requirements.into_iter().filter_map(name).map(normalised) {
            self.requirement_count += usize::from(!name.is_empty());
            let affixes = [
                name.strip_prefix("python_"),
                name.strip_prefix("py"),
                name.strip_suffix("_python"),
                name.strip_suffix("_py"),
            ];
            self.dependencies.extend(
                affixes
                    .into_iter()
                    .flatten()
                    .chain([name.as_str()])
                    .map(String::from),
            );
        }
    }

    fn pyproject(&mut self, folder: &'a str, manifest: &Value) {
        if manifest.is_null() {
            self.broken.push(folder);
        }
        let at = |pointer: &str| manifest.pointer(pointer).unwrap_or(&Value::Null);
        for pointer in ["/project/name", "/tool/poetry/name"] {
            self.own_names.extend(at(pointer).as_str().map(normalised));
        }
        self.add_package_folders(folder, &manifest["tool"]);

        let extensions = items(at("/tool/setuptools/ext-modules")).iter();
        self.builds(extensions.filter_map(|module| module["name"].as_str()));
        if !at("/tool/maturin").is_null() {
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
    fn add_package_folders(&mut self, folder: &'a str, tool: &Value) {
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
                self.add(folder, &package.replace('/', "."), source);
            }
        }
        for package in strings(at("/scikit-build/wheel/packages")) {
            folders.push(path::parent(package));
        }
        for relative in folders {
            self.add(folder, "", relative);
        }
        for (package, relative) in entries(at("/setuptools/package-dir")) {
            self.add(folder, package, relative.as_str().unwrap_or(""));
        }
    }

    fn builds<'t>(&mut self, modules: impl Iterator<Item = &'t str>) {
        self.built.extend(
            modules
                .filter_map(|module| module.rsplit('.').next())
                .map(|name| name.replace('-', "_")),
        );
    }

    /// `setup.py` is never run; its usual literal arguments are picked out of the text.
    fn setup_script(&mut self, folder: &'a str, text: &str) {
        let after = |key: &'static str, close: char| {
            text.match_indices(key)
                .take(1000)
                .filter_map(move |(at, _)| {
                    text[at + key.len()..text.floor_char_boundary(at + LONGEST_ARGUMENT)]
                        .split(close)
                        .next()
                })
        };
        for mapping in after("package_dir", '}').filter(|mapping| {
            mapping
                .trim_start_matches([' ', '=', ':', '"', '\''])
                .starts_with('{')
        }) {
            let words: Vec<_> =
                quoted_strings(mapping.split_once('{').map_or("", |(_, inside)| inside)).collect();
            for [package, relative] in words.as_chunks().0.iter() {
                self.add(folder, package, relative);
            }
        }
        for arguments in after("find_packages(", ')').chain(after("find_namespace_packages(", ')'))
        {
            let first = arguments
                .trim_start()
                .trim_start_matches("where")
                .trim_start_matches([' ', '=']);
            if first.starts_with(['"', '\''])
                && let Some(relative) = quoted_strings(first).next()
            {
                self.add(folder, "", relative);
            }
        }
        self.builds(
            after("Extension(", ')').filter_map(|arguments| quoted_strings(arguments).next()),
        );
        self.require(after("install_requires", ']').flat_map(quoted_strings));
    }

    fn ini(&mut self, folder: &'a str, sections: &Value) {
        let text = |section: &str, key: &str| sections[section][key].as_str().unwrap_or("");
        for line in text("options", "package_dir")
            .lines()
            .filter(|line| !line.trim().is_empty())
        {
            let (package, relative) = line.split_once('=').unwrap_or(("", line));
            self.add(folder, package.trim(), relative.trim());
        }
        let lists = [
            text("options.packages.find", "where"),
            text("pytest", "pythonpath"),
            text("tool:pytest", "pythonpath"),
        ];
        for relative in lists.into_iter().flat_map(str::split_whitespace) {
            self.add(folder, "", relative);
        }
        let extras =
            entries(&sections["options.extras_require"]).filter_map(|(_, list)| list.as_str());
        self.require(
            extras
                .chain([text("options", "install_requires")])
                .flat_map(str::lines),
        );
    }
}
