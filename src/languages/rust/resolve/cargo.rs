//! Cargo packages: their targets, and the names under which they see other crates.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use crate::base::error::Result;
use crate::base::json::{entries, items, parse_toml, strings};
use crate::base::path;
use crate::languages::Declared;
use crate::model::language::Language;
use crate::model::view::{FileId, View};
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
    /// A plain `cargo test` runs its tests.
    pub is_tested: bool,
    /// It is built to be loaded by another language.
    pub is_native: bool,
    /// Another member of its workspace turns on features of its package, which a run of the package alone would lack.
    pub shares_features: bool,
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
        let mut manifests: FxHashMap<&str, Value> = FxHashMap::default();
        let (mut members, mut targets) = (Vec::new(), Vec::new());
        let parse =
            |(file, text): (FileId, String)| (file, project.toml(file, Language::Rust, &text));
        let texts = project.manifests(|name| name == "Cargo.toml")?;
        let parsed: Vec<_> = texts.into_par_iter().map(parse).collect();
        for (file, manifest) in parsed {
            let folder = project.folder(file);
            if manifest.is_null() || !manifest["package"].is_null() {
                members.push((folder, file));
                targets.extend(targets_of(project, folder, &manifest));
            }
            manifests.insert(folder, manifest);
        }

        let libraries = targets
            .iter()
            .filter(|target| target.kind == TargetKind::Library);
        let libraries: Libraries<'_> = libraries
            .map(|target| (target.folder.as_str(), target))
            .collect();
        let mut packages = FxHashMap::default();
        for (folder, file) in members {
            packages.insert(
                folder,
                Member::new(&manifests, folder).package(file, &libraries),
            );
        }

        let with_features = packages_given_features(&manifests);
        for target in &mut targets {
            target.shares_features = with_features.contains(target.package.as_str());
            let externs = packages[target.folder.as_str()].externs.values().flatten();
            target.libraries = externs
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

/// The library target of each package's folder.
type Libraries<'t> = FxHashMap<&'t str, &'t CargoTarget>;

pub const DEPENDENCY_TABLES: [&str; 5] = [
    "dependencies",
    "dev-dependencies",
    "build-dependencies",
    "dev_dependencies",
    "build_dependencies",
];

/// A package's manifest, with that of its workspace. One outside any workspace is its own.
struct Member<'m> {
    folder: &'m str,
    manifest: &'m Value,
    workspace_folder: &'m str,
    workspace: &'m Value,
}

impl<'m> Member<'m> {
    fn new(manifests: &'m FxHashMap<&str, Value>, folder: &'m str) -> Self {
        let manifest = &manifests[folder];
        let declared = manifest["package"]["workspace"]
            .as_str()
            .and_then(|root| path::join(folder, root));
        let found = path::ancestors(declared.as_deref().unwrap_or(folder))
            .filter_map(|above| manifests.get_key_value(above))
            .find(|(_, manifest)| !manifest["workspace"].is_null());
        let (workspace_folder, workspace) = found.unwrap_or((&folder, manifest));
        Self {
            folder,
            manifest,
            workspace_folder,
            workspace,
        }
    }

    fn package(&self, file: FileId, libraries: &Libraries<'_>) -> Package {
        let mut externs = FxHashMap::default();
        let platforms = entries(&self.manifest["target"]).map(|(_, platform)| platform);
        for holder in platforms.chain([self.manifest]) {
            for (key, written) in DEPENDENCY_TABLES
                .iter()
                .flat_map(|table| entries(&holder[table]))
            {
                let (name, root) = self.dependency(key, written, libraries);
                let known = externs.entry(name).or_insert(None);
                *known = known.or(root);
            }
        }
        if let Some(own) = libraries.get(self.folder) {
            externs.insert(own.name.clone(), Some(own.root));
        }

        let mut edition = &self.manifest["package"]["edition"];
        if edition.is_object() {
            edition = &self.workspace["workspace"]["package"]["edition"];
        }
        let is_broken = self.manifest.is_null() || self.workspace.is_null();
        Package {
            manifest: file,
            externs,
            is_2015: !is_broken && (edition.is_null() || edition == "2015"),
            is_broken,
        }
    }

    /// The name that code calls a dependency by, and its root if it is in the view.
    fn dependency(
        &self,
        key: &str,
        written: &Value,
        libraries: &Libraries<'_>,
    ) -> (String, Option<FileId>) {
        let (from, dependency) = if written["workspace"] == true {
            (
                self.workspace_folder,
                &self.workspace["workspace"]["dependencies"][key],
            )
        } else {
            (self.folder, written)
        };
        let real_name = dependency["package"].as_str();
        let patched = entries(&self.workspace["patch"]).find_map(|(_, source)| {
            path::join(
                self.workspace_folder,
                source[real_name.unwrap_or(key)]["path"].as_str()?,
            )
        });
        let place = dependency["path"]
            .as_str()
            .and_then(|place| path::join(from, place))
            .or(patched);
        let library = place.and_then(|place| libraries.get(place.as_str()));
        let name = match library {
            Some(library) if real_name.is_none() => library.name.clone(),
            _ => key.replace('-', "_"),
        };
        (name, library.map(|library| library.root))
    }
}

fn package_name<'m>(folder: &'m str, manifest: &'m Value) -> &'m str {
    manifest["package"]["name"]
        .as_str()
        .unwrap_or(path::file_name(folder))
}

fn targets_of(project: &Project<'_>, folder: &str, manifest: &Value) -> Vec<CargoTarget> {
    let crate_types = strings(&manifest["lib"]["crate-type"]);
    let is_testable = |kind: &&str| matches!(*kind, "lib" | "rlib" | "proc-macro");
    let has_doctests = manifest["lib"]["doctest"] != false
        && (crate_types.is_empty() || crate_types.iter().any(is_testable));
    let mut targets: Vec<CargoTarget> = Vec::new();
    for (kind, name, relative) in possible_targets(project, folder, manifest) {
        let Some(root) = path::join(folder, &relative).and_then(|root| project.view.find(&root))
        else {
            continue;
        };
        let is_same =
            |known: &CargoTarget| known.kind == kind && (known.root == root || known.name == name);
        if project.facts.get(root).is_none() || targets.iter().any(is_same) {
            continue;
        }
        targets.push(CargoTarget {
            package: package_name(folder, manifest).into(),
            folder: folder.into(),
            kind,
            name,
            root,
            has_doctests: has_doctests && kind == TargetKind::Library,
            has_harness: true,
            is_tested: match kind {
                TargetKind::Library => manifest["lib"]["test"] != false,
                _ => matches!(kind, TargetKind::Binary | TargetKind::Test),
            },
            is_native: kind == TargetKind::Library && crate_types.contains(&"cdylib"),
            shares_features: false,
            missing_features: Vec::new(),
            is_named_from_root: false,
            files: Vec::new(),
            libraries: Vec::new(),
        });
    }
    add_settings(manifest, &mut targets);
    targets
}

/// The kind, name and relative path of each target that Cargo looks for, the declared ones first.
fn possible_targets(
    project: &Project<'_>,
    folder: &str,
    manifest: &Value,
) -> Vec<(TargetKind, String, String)> {
    let mut possible = Vec::new();
    let mut add = |kind, name: &str, relative: &str| {
        possible.push((kind, name.to_owned(), relative.to_owned()))
    };
    let (package, library) = (package_name(folder, manifest), &manifest["lib"]);
    let library_name = library["name"]
        .as_str()
        .unwrap_or(package)
        .replace('-', "_");
    let library_path = library["path"].as_str().unwrap_or("src/lib.rs");
    add(TargetKind::Library, &library_name, library_path);
    if manifest["package"]["build"] != false {
        let script = manifest["package"]["build"].as_str().unwrap_or("build.rs");
        add(TargetKind::BuildScript, "build", script);
    }
    for (kind, table, automatic, conventional) in FOLDERS {
        for declared in items(&manifest[table]) {
            let Some(name) = declared["name"].as_str() else {
                continue;
            };
            if let Some(relative) = declared["path"].as_str() {
                add(kind, name, relative);
            } else {
                add(kind, name, &format!("{conventional}/{name}.rs"));
                add(kind, name, &format!("{conventional}/{name}/main.rs"));
            }
        }
        if kind == TargetKind::Binary {
            add(kind, package, "src/main.rs");
        }
        if manifest["package"][automatic] == false {
            continue;
        }
        let searched = path::child(folder, conventional);
        for file in project.view.within(&searched) {
            let inner = path::below(project.path(file), &searched).unwrap_or("");
            if let Some(name) = inner.strip_suffix("/main.rs").or(inner.strip_suffix(".rs"))
                && !name.contains('/')
            {
                add(kind, name, &format!("{conventional}/{inner}"));
            }
        }
    }
    possible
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
            target.is_tested = declared["test"].as_bool().unwrap_or(target.is_tested);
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

/// The names of the dependencies of which some manifest asks for features.
fn packages_given_features<'m>(manifests: &'m FxHashMap<&str, Value>) -> FxHashSet<&'m str> {
    let mut names = FxHashSet::default();
    for manifest in manifests.values() {
        let tables = [
            &manifest["dependencies"],
            &manifest["dev-dependencies"],
            &manifest["workspace"]["dependencies"],
        ];
        let asking = tables
            .into_iter()
            .flat_map(entries)
            .filter(|(_, it)| !it["features"].is_null());
        names.extend(asking.map(|(name, it)| it["package"].as_str().unwrap_or(name)));
        let implied = entries(&manifest["features"]).flat_map(|(_, it)| strings(it));
        names.extend(implied.filter_map(|it| Some(it.split_once('/')?.0.trim_end_matches('?'))));
    }
    names
}

pub fn declared_by(view: &View, file: FileId) -> Declared {
    let manifest =
        parse_toml::<serde_json::Value>(&view.text(file).ok().flatten().unwrap_or_default())
            .unwrap_or_default();
    let holders = entries(&manifest["target"])
        .map(|(_, it)| it)
        .chain([&manifest]);
    let tables = holders.flat_map(|it| {
        ["dependencies", "dev-dependencies", "build-dependencies"].map(|key| &it[key])
    });
    Declared {
        name: manifest["package"]["name"].as_str().map(String::from),
        needs: tables
            .flat_map(entries)
            .map(|(name, it)| it["package"].as_str().unwrap_or(name).into())
            .collect(),
        is_workspace: manifest["package"].is_null(),
    }
}
