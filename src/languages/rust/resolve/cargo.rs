//! Cargo packages: their targets, and the names under which they see other crates.

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::base::error::Result;
use crate::base::json::{entries, items, strings};
use crate::base::path;
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::resolve::Project;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TargetKind {
    Library,
    Binary,
    Test,
    Example,
    Bench,
    BuildScript,
}

#[derive(Debug, Clone)]
pub struct CargoTarget {
    pub package: String,
    pub folder: String,
    pub kind: TargetKind,
    pub name: String,
    pub root: FileId,
    pub has_doctests: bool,
    /// It takes the names of the tests to run.
    pub has_harness: bool,
    /// The features that it requires, and that are not on by default.
    pub missing_features: Vec<String>,
    /// `cargo test -p` finds its package from the root of the view.
    pub is_named_from_root: bool,
    /// Its module tree, the root included.
    pub files: Vec<FileId>,
    /// The roots of the local libraries that it links.
    pub libraries: Vec<FileId>,
}

pub struct Package {
    /// A crate's name in code, and the root of its library if that is local.
    pub externs: FxHashMap<String, Option<FileId>>,
    pub manifest: FileId,
    pub is_2015: bool,
    pub is_broken: bool,
}

pub struct Cargo<'a> {
    pub packages: FxHashMap<&'a str, Package>,
    pub targets: Vec<CargoTarget>,
}

const FOLDERS: [(TargetKind, &str, &str, &str); 4] = [
    (TargetKind::Binary, "bin", "autobins", "src/bin"),
    (TargetKind::Test, "test", "autotests", "tests"),
    (TargetKind::Example, "example", "autoexamples", "examples"),
    (TargetKind::Bench, "bench", "autobenches", "benches"),
];

impl<'a> Cargo<'a> {
    pub fn read(project: &Project<'a>) -> Result<Self> {
        let texts = project.manifests(|name| name == "Cargo.toml")?;
        let manifests: FxHashMap<&str, Value> = texts
            .iter()
            .map(|(file, text)| {
                (
                    project.folder(*file),
                    project.toml(*file, Language::Rust, text),
                )
            })
            .collect();
        let is_package =
            |folder: &&str| manifests[folder].is_null() || !manifests[folder]["package"].is_null();
        let folders: Vec<_> = texts
            .iter()
            .map(|(file, _)| project.folder(*file))
            .filter(is_package)
            .collect();
        let mut targets: Vec<_> = folders
            .iter()
            .flat_map(|folder| targets_of(project, folder, &manifests[folder]))
            .collect();
        let libraries = targets
            .iter()
            .filter(|target| target.kind == TargetKind::Library);
        let libraries: FxHashMap<String, (String, FileId)> = libraries
            .map(|it| (it.folder.clone(), (it.name.clone(), it.root)))
            .collect();

        let files: FxHashMap<_, _> = texts
            .iter()
            .map(|(file, _)| (project.folder(*file), *file))
            .collect();
        let mut packages = FxHashMap::default();
        for folder in folders {
            let manifest = &manifests[folder];
            let declared_root = manifest["package"]["workspace"]
                .as_str()
                .and_then(|root| path::join(folder, root));
            let mut above = path::ancestors(declared_root.as_deref().unwrap_or(folder))
                .filter_map(|above| manifests.get_key_value(above));
            let (root, workspace) = above
                .find(|(_, manifest)| !manifest["workspace"].is_null())
                .unwrap_or((&folder, manifest));
            let tables = entries(&manifest["target"])
                .map(|(_, platform)| platform)
                .chain([manifest]);
            let kinds = [
                "dependencies",
                "dev-dependencies",
                "build-dependencies",
                "dev_dependencies",
                "build_dependencies",
            ];
            let mut externs = FxHashMap::default();
            for (key, written) in
                tables.flat_map(|table| kinds.into_iter().flat_map(|kind| entries(&table[kind])))
            {
                let (from, dependency) = if written["workspace"] == true {
                    (*root, &workspace["workspace"]["dependencies"][key])
                } else {
                    (folder, written)
                };
                let real_name = dependency["package"].as_str();
                let patched = entries(&workspace["patch"]).find_map(|(_, source)| {
                    path::join(root, source[real_name.unwrap_or(key)]["path"].as_str()?)
                });
                let library = dependency["path"]
                    .as_str()
                    .and_then(|place| path::join(from, place))
                    .or(patched)
                    .and_then(|place| libraries.get(&place));
                let name = library
                    .filter(|_| real_name.is_none())
                    .map_or_else(|| key.replace('-', "_"), |(name, _)| name.clone());
                let known = externs.entry(name).or_insert(None);
                *known = known.or(library.map(|(_, root)| *root));
            }
            externs.extend(
                libraries
                    .get(folder)
                    .map(|(name, root)| (name.clone(), Some(*root))),
            );
            let edition = &manifest["package"]["edition"];
            let edition = if edition.is_object() {
                &workspace["workspace"]["package"]["edition"]
            } else {
                edition
            };
            let is_broken = manifest.is_null() || workspace.is_null();
            packages.insert(
                folder,
                Package {
                    manifest: files[folder],
                    externs,
                    is_2015: !is_broken && (edition.is_null() || edition == "2015"),
                    is_broken,
                },
            );
        }
        for target in &mut targets {
            target.libraries = packages[target.folder.as_str()]
                .externs
                .values()
                .flatten()
                .copied()
                .filter(|root| *root != target.root)
                .collect();
            target.libraries.sort_unstable();
            target.is_named_from_root = is_named_from_root(&manifests, target);
        }
        Ok(Self { packages, targets })
    }

    pub fn package_of<'f>(&self, file: &'f str) -> Option<(&'f str, &Package)> {
        path::ancestors(path::parent(file))
            .find_map(|folder| Some((folder, self.packages.get(folder)?)))
    }
}

fn targets_of(project: &Project<'_>, folder: &str, manifest: &Value) -> Vec<CargoTarget> {
    let package = manifest["package"]["name"]
        .as_str()
        .unwrap_or(path::file_name(folder));
    let crate_types = strings(&manifest["lib"]["crate-type"]);
    let has_doctests = manifest["lib"]["doctest"] != false
        && (crate_types.is_empty()
            || crate_types
                .iter()
                .any(|kind| matches!(*kind, "lib" | "rlib" | "proc-macro")));
    let mut targets: Vec<CargoTarget> = Vec::new();
    let mut add = |kind, name: &str, relative: &str| {
        let root = path::join(folder, relative)
            .and_then(|root| project.view.find(&root))
            .filter(|root| project.facts.get(*root).is_some());
        if let Some(root) = root.filter(|root| {
            !targets
                .iter()
                .any(|known| known.kind == kind && (known.root == *root || known.name == name))
        }) {
            let (package, folder, name) = (package.into(), folder.into(), name.into());
            targets.push(CargoTarget {
                package,
                folder,
                kind,
                name,
                root,
                has_doctests: has_doctests && kind == TargetKind::Library,
                has_harness: true,
                missing_features: Vec::new(),
                is_named_from_root: false,
                files: Vec::new(),
                libraries: Vec::new(),
            });
        }
    };
    let library = &manifest["lib"];
    add(
        TargetKind::Library,
        &library["name"]
            .as_str()
            .unwrap_or(package)
            .replace('-', "_"),
        library["path"].as_str().unwrap_or("src/lib.rs"),
    );
    if manifest["package"]["build"] != false {
        add(
            TargetKind::BuildScript,
            "build",
            manifest["package"]["build"].as_str().unwrap_or("build.rs"),
        );
    }
    for (kind, table, automatic, conventional) in FOLDERS {
        for (declared, name) in items(&manifest[table])
            .iter()
            .filter_map(|declared| Some((declared, declared["name"].as_str()?)))
        {
            match declared["path"].as_str() {
                Some(relative) => add(kind, name, relative),
                None => {
                    add(kind, name, &format!("{conventional}/{name}.rs"));
                    add(kind, name, &format!("{conventional}/{name}/main.rs"));
                }
            }
        }
        if kind == TargetKind::Binary {
            add(kind, package, "src/main.rs");
        }
        let searched = path::child(folder, conventional);
        for inner in project
            .view
            .within(&searched)
            .filter(|_| manifest["package"][automatic] != false)
            .filter_map(|file| path::below(project.path(file), &searched))
        {
            if let Some(name) = inner
                .strip_suffix("/main.rs")
                .or(inner.strip_suffix(".rs"))
                .filter(|name| !name.contains('/'))
            {
                add(kind, name, &format!("{conventional}/{inner}"));
            }
        }
    }
    add_settings(manifest, &mut targets);
    targets
}

/// Fills in what each target's own table says of running it.
fn add_settings(manifest: &Value, targets: &mut [CargoTarget]) {
    let mut enabled = vec!["default"];
    let mut done = 0;
    while let Some(feature) = enabled.get(done) {
        for implied in strings(&manifest["features"][*feature]) {
            if !enabled.contains(&implied) {
                enabled.push(implied);
            }
        }
        done += 1;
    }
    for (kind, table, ..) in FOLDERS {
        for declared in items(&manifest[table]) {
            let Some(target) = targets
                .iter_mut()
                .find(|it| it.kind == kind && declared["name"] == it.name.as_str())
            else {
                continue;
            };
            target.has_harness = declared["harness"] != false;
            let required = strings(&declared["required-features"]).into_iter();
            target.missing_features = required
                .filter(|it| !enabled.contains(it))
                .map(String::from)
                .collect();
        }
    }
}

/// Whether a package belongs to the workspace at the root, and shares its name with none of its dependencies.
fn is_named_from_root(manifests: &FxHashMap<&str, Value>, target: &CargoTarget) -> bool {
    let (Some(root), Some(own)) = (manifests.get(""), manifests.get(target.folder.as_str())) else {
        return false;
    };
    let dependencies = ["dependencies", "dev-dependencies"]
        .into_iter()
        .flat_map(|table| entries(&own[table]));
    if dependencies
        .into_iter()
        .any(|(_, it)| it["package"] == target.package.as_str())
    {
        return false;
    }
    let has_workspace = |folder: &&str| {
        manifests
            .get(folder)
            .is_some_and(|it| !it["workspace"].is_null())
    };
    let mut excluded = strings(&root["workspace"]["exclude"])
        .into_iter()
        .filter_map(|it| path::join("", it));
    let is_member = path::ancestors(&target.folder).find(has_workspace) == Some("")
        && !excluded.any(|folder| path::is_within(&target.folder, &folder));
    target.folder.is_empty() || is_member
}
