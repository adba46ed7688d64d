//! Cargo packages: their targets, and the names under which they see other crates.

use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

use crate::base::error::Result;
use crate::base::path;
use crate::languages::rust::manifest::{
    self, Dependency, Manifest, Setting, TargetTable, real_name,
};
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

type Manifests<'a> = FxHashMap<&'a str, Arc<Manifest>>;

/// For each kind of target: those that a manifest declares, whether others are looked for, and where.
fn target_tables(manifest: &Manifest) -> [(TargetKind, &[TargetTable], Option<bool>, &str); 4] {
    let package = manifest.package.as_ref();
    [
        (
            TargetKind::Binary,
            &manifest.bin,
            package.and_then(|own| own.autobins),
            "src/bin",
        ),
        (
            TargetKind::Test,
            &manifest.test,
            package.and_then(|own| own.autotests),
            "tests",
        ),
        (
            TargetKind::Example,
            &manifest.example,
            package.and_then(|own| own.autoexamples),
            "examples",
        ),
        (
            TargetKind::Bench,
            &manifest.bench,
            package.and_then(|own| own.autobenches),
            "benches",
        ),
    ]
}

impl<'a> Cargo<'a> {
    pub fn read(project: &Project<'a>) -> Result<Self> {
        let mut manifests = Manifests::default();
        let (mut members, mut targets) = (Vec::new(), Vec::new());
        for (file, manifest) in project.read_manifests(
            |name| name == manifest::NAME,
            |file| Manifest::of(project.view, file),
        )? {
            let folder = project.folder(file);
            if let Some(fault) = &manifest.fault {
                project.report(file, Language::Rust, fault);
            }
            if manifest.fault.is_some() || manifest.package.is_some() {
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

/// A package's manifest, with that of its workspace. One outside any workspace is its own.
struct Member<'m> {
    folder: &'m str,
    manifest: &'m Manifest,
    workspace_folder: &'m str,
    workspace: &'m Manifest,
}

impl<'m> Member<'m> {
    fn new(manifests: &'m Manifests<'_>, folder: &'m str) -> Self {
        let manifest = &manifests[folder];
        let declared = manifest
            .package
            .as_ref()
            .and_then(|package| path::join(folder, package.workspace.as_ref()?));
        let found = path::ancestors(declared.as_deref().unwrap_or(folder))
            .filter_map(|above| manifests.get_key_value(above))
            .find(|(_, manifest)| manifest.workspace.is_some());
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
        for (key, written) in self.manifest.dependencies() {
            let (name, root) = self.dependency(key, written, libraries);
            let known = externs.entry(name).or_insert(None);
            *known = known.or(root);
        }
        if let Some(own) = libraries.get(self.folder) {
            externs.insert(own.name.clone(), Some(own.root));
        }

        let edition = match self
            .manifest
            .package
            .as_ref()
            .and_then(|package| package.edition.as_ref())
        {
            Some(Setting::Other(_)) => self
                .workspace
                .workspace
                .as_ref()
                .and_then(|shared| shared.package.edition.as_ref()),
            own => own,
        };
        let is_broken = self.manifest.fault.is_some();
        Package {
            manifest: file,
            externs,
            is_2015: !is_broken
                && edition
                    .and_then(Setting::given)
                    .is_none_or(|edition| edition == "2015"),
            is_broken,
        }
    }

    /// The name that code calls a dependency by, and its root if it is in the view.
    fn dependency(
        &self,
        key: &str,
        written: Option<&Dependency>,
        libraries: &Libraries<'_>,
    ) -> (String, Option<FileId>) {
        let (from, dependency) = match written {
            Some(table) if table.workspace => (
                self.workspace_folder,
                self.workspace
                    .workspace
                    .as_ref()
                    .and_then(|shared| shared.dependencies.get(key)?.given()),
            ),
            own => (self.folder, own),
        };
        let patched = self.workspace.patch.values().find_map(|source| {
            path::join(
                self.workspace_folder,
                source
                    .get(real_name(key, dependency))?
                    .given()?
                    .path
                    .as_ref()?,
            )
        });
        let place = dependency
            .and_then(|table| path::join(from, table.path.as_ref()?))
            .or(patched);
        let library = place.and_then(|place| libraries.get(place.as_str()));
        let name = match library {
            Some(library) if dependency.is_none_or(|table| table.package.is_none()) => {
                library.name.clone()
            }
            _ => key.replace('-', "_"),
        };
        (name, library.map(|library| library.root))
    }
}

fn package_name<'m>(folder: &'m str, manifest: &'m Manifest) -> &'m str {
    manifest.name().unwrap_or(path::file_name(folder))
}

fn targets_of(project: &Project<'_>, folder: &str, manifest: &Manifest) -> Vec<CargoTarget> {
    let (library, is_testable) = (&manifest.lib, |kind: &String| {
        matches!(kind.as_str(), "lib" | "rlib" | "proc-macro")
    });
    let has_doctests = library.doctest != Some(false)
        && (library.crate_type.is_empty() || library.crate_type.iter().any(is_testable));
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
                TargetKind::Library => library.test != Some(false),
                _ => matches!(kind, TargetKind::Binary | TargetKind::Test),
            },
            is_native: kind == TargetKind::Library && manifest.is_native(),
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
    manifest: &Manifest,
) -> Vec<(TargetKind, String, String)> {
    let mut possible = Vec::new();
    let mut add = |kind, name: &str, relative: &str| {
        possible.push((kind, name.to_owned(), relative.to_owned()))
    };
    let package = package_name(folder, manifest);
    add(
        TargetKind::Library,
        &manifest
            .library_name()
            .unwrap_or_else(|| package.replace('-', "_")),
        manifest.library_path(),
    );
    match manifest.package.as_ref().and_then(|own| own.build.as_ref()) {
        Some(Setting::Switch(false)) => {}
        script => add(
            TargetKind::BuildScript,
            "build",
            script
                .and_then(Setting::given)
                .map_or("build.rs", String::as_str),
        ),
    }
    for (kind, tables, is_automatic, conventional) in target_tables(manifest) {
        for declared in tables {
            let Some(name) = &declared.name else { continue };
            if let Some(relative) = &declared.path {
                add(kind, name, relative);
            } else {
                add(kind, name, &format!("{conventional}/{name}.rs"));
                add(kind, name, &format!("{conventional}/{name}/main.rs"));
            }
        }
        if kind == TargetKind::Binary {
            add(kind, package, "src/main.rs");
        }
        if is_automatic == Some(false) {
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
fn add_settings(manifest: &Manifest, targets: &mut [CargoTarget]) {
    let mut enabled = vec!["default"];
    let mut done = 0;
    while let Some(feature) = enabled.get(done) {
        for implied in manifest
            .features
            .get(*feature)
            .and_then(Setting::given)
            .into_iter()
            .flatten()
            .map(String::as_str)
        {
            if !enabled.contains(&implied) {
                enabled.push(implied);
            }
        }
        done += 1;
    }
    for (kind, tables, ..) in target_tables(manifest) {
        for declared in tables {
            let Some(target) = targets
                .iter_mut()
                .find(|it| it.kind == kind && declared.name.as_ref() == Some(&it.name))
            else {
                continue;
            };
            target.is_tested = declared.test.unwrap_or(target.is_tested);
            target.has_harness = declared.harness != Some(false);
            let required = declared.required_features.iter().map(String::as_str);
            target.missing_features = required
                .filter(|it| !enabled.contains(it))
                .map(String::from)
                .collect();
        }
    }
}

/// Whether a package belongs to the workspace at the root, and shares its name with none of its dependencies.
fn is_named_from_root(manifests: &Manifests<'_>, target: &CargoTarget) -> bool {
    let (Some(root), Some(own)) = (manifests.get(""), manifests.get(target.folder.as_str())) else {
        return false;
    };
    if own.dependencies().any(|(_, table)| {
        table.is_some_and(|table| table.package.as_ref() == Some(&target.package))
    }) {
        return false;
    }
    let has_workspace = |folder: &&str| {
        manifests
            .get(folder)
            .is_some_and(|it| it.workspace.is_some())
    };
    let mut excluded = root
        .workspace
        .iter()
        .flat_map(|shared| &shared.exclude)
        .filter_map(|it| path::join("", it));
    let is_member = path::ancestors(&target.folder).find(has_workspace) == Some("")
        && !excluded.any(|folder| path::is_within(&target.folder, &folder));
    target.folder.is_empty() || is_member
}

/// The names of the dependencies of which some manifest asks for features.
fn packages_given_features<'m>(manifests: &'m Manifests<'_>) -> FxHashSet<&'m str> {
    let mut names = FxHashSet::default();
    for manifest in manifests.values() {
        let shared = manifest
            .workspace
            .iter()
            .flat_map(|shared| &shared.dependencies)
            .map(|(key, table)| (key.as_str(), table.given()));
        let asking = manifest
            .dependencies()
            .chain(shared)
            .filter(|(_, table)| table.is_some_and(|table| table.features.is_some()));
        names.extend(asking.map(|(key, table)| real_name(key, table)));
        let implied = manifest
            .features
            .values()
            .filter_map(Setting::given)
            .flatten();
        names.extend(implied.filter_map(|it| Some(it.split_once('/')?.0.trim_end_matches('?'))));
    }
    names
}
