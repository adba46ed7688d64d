//! Where a view's Python modules are, and which packages are installed, from all its manifests.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::error::Result;
use crate::base::path;
use crate::languages::python::manifest::{Manifest, normalised};
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::resolve::Project;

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
}

const PROJECT_FILES: [&str; 3] = ["pyproject.toml", "setup.cfg", "setup.py"];

pub fn is_manifest(name: &str) -> bool {
    PROJECT_FILES.contains(&name)
        || matches!(name, "pytest.ini" | "pytest.toml" | "tox.ini")
        || matches!(path::extension(name), "txt" | "in")
}

impl<'a> Layout<'a> {
    pub fn read(project: &Project<'a>) -> Result<Self> {
        let mut layout = Self::default();
        layout.projects.insert("");
        layout.add("", "", "");
        let read = |file| Manifest::of(project.view, file).unwrap_or(Ok(Default::default()));
        for (file, manifest) in project.read_manifests(is_manifest, read)? {
            let (folder, name) = (project.folder(file), path::file_name(project.path(file)));
            let is_package = |folder: &str| {
                project
                    .view
                    .find(&path::child(folder, "__init__.py"))
                    .is_some()
            };
            // A package may have a module that happens to be called `setup`.
            if name == "setup.py" && is_package(folder) && !manifest.builds_package {
                continue;
            }
            if PROJECT_FILES.contains(&name) {
                layout.projects.insert(folder);
                layout.add(folder, "", "");
                if !is_package(&path::child(folder, "src")) {
                    layout.add(folder, "", "src");
                }
            }
            if let Some(cause) = &manifest.fault {
                project.report(file, Language::Python, cause);
                layout
                    .broken
                    .extend((name == "pyproject.toml").then_some(folder));
            }
            for (package, relative) in &manifest.roots {
                layout.add(folder, package, relative);
            }
            layout.built.extend(manifest.built.iter().cloned());
            layout.own_names.extend(manifest.own_names.iter().cloned());
            for name in &manifest.requirements {
                let prefixes = ["", "python_", "py"].map(|it| name.strip_prefix(it));
                let suffixes = ["_python", "_py"].map(|it| name.strip_suffix(it));
                layout.dependencies.extend(
                    prefixes
                        .into_iter()
                        .chain(suffixes)
                        .flatten()
                        .map(String::from),
                );
            }
            if !manifest.requirements.is_empty() && name != "tox.ini" {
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
}
