//! `Cargo.toml` and `Cargo.lock`. A field of a form that a later Cargo adds counts as absent.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::base::error::Result;
use crate::base::json::{Malformed, parse_toml};
use crate::base::path;
use crate::languages::{Declared, Locked};
use crate::model::view::{FileId, View};

pub const NAME: &str = "Cargo.toml";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Manifest {
    /// Why the file is malformed, if it is.
    #[serde(skip)]
    pub fault: Option<Malformed>,
    pub package: Option<PackageTable>,
    pub workspace: Option<WorkspaceTable>,
    pub lib: TargetTable,
    pub bin: Vec<TargetTable>,
    pub test: Vec<TargetTable>,
    pub example: Vec<TargetTable>,
    pub bench: Vec<TargetTable>,
    #[serde(flatten)]
    common: DependencyTables,
    target: BTreeMap<String, DependencyTables>,
    pub features: BTreeMap<String, Setting<Vec<String>>>,
    pub patch: BTreeMap<String, Dependencies>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PackageTable {
    pub name: Option<String>,
    pub version: Option<Setting<String>>,
    pub edition: Option<Setting<String>>,
    pub publish: Option<Setting<Vec<String>>>,
    pub build: Option<Setting<String>>,
    pub workspace: Option<String>,
    pub autobins: Option<bool>,
    pub autotests: Option<bool>,
    pub autoexamples: Option<bool>,
    pub autobenches: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct WorkspaceTable {
    pub package: PackageTable,
    pub dependencies: Dependencies,
    pub exclude: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct TargetTable {
    pub name: Option<String>,
    pub path: Option<String>,
    pub test: Option<bool>,
    pub doctest: Option<bool>,
    pub harness: Option<bool>,
    #[serde(alias = "crate_type")]
    pub crate_type: Vec<String>,
    pub required_features: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct DependencyTables {
    dependencies: Dependencies,
    #[serde(alias = "dev_dependencies")]
    dev_dependencies: Dependencies,
    #[serde(alias = "build_dependencies")]
    build_dependencies: Dependencies,
}

/// A dependency that is only a version has no table.
pub type Dependencies = BTreeMap<String, Setting<Dependency>>;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Dependency {
    pub package: Option<String>,
    pub path: Option<String>,
    pub workspace: bool,
    pub optional: bool,
    pub features: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Setting<T> {
    Switch(bool),
    Given(T),
    /// It is taken from the workspace, or has a form that says nothing more.
    Other(IgnoredAny),
}

impl<T> Setting<T> {
    pub fn given(&self) -> Option<&T> {
        if let Self::Given(value) = self {
            Some(value)
        } else {
            None
        }
    }
}

impl Manifest {
    pub fn of(view: &View, file: FileId) -> Result<Arc<Self>> {
        view.parsed(file, |text| {
            parse_toml(text).unwrap_or_else(|fault| Self {
                fault: Some(fault),
                ..Self::default()
            })
        })
    }

    /// The nearest manifest with a workspace, from a folder upward, and its folder.
    pub fn workspace_above<'f>(view: &View, folder: &'f str) -> Option<(&'f str, Arc<Self>)> {
        let manifests = path::ancestors(folder).filter_map(|above| {
            Some((
                above,
                Self::of(view, view.find(&path::child(above, NAME))?).ok()?,
            ))
        });
        manifests
            .into_iter()
            .find(|(_, manifest)| manifest.workspace.is_some())
    }

    pub fn name(&self) -> Option<&str> {
        self.package.as_ref()?.name.as_deref()
    }

    /// What code calls its library.
    pub fn library_name(&self) -> Option<String> {
        Some(self.lib.name.as_deref().or(self.name())?.replace('-', "_"))
    }

    pub fn library_path(&self) -> &str {
        self.lib.path.as_deref().unwrap_or("src/lib.rs")
    }

    /// Whether its library is built to be loaded by another language.
    pub fn is_native(&self) -> bool {
        self.lib.crate_type.iter().any(|kind| kind == "cdylib")
    }

    /// An optional dependency is a feature too, unless some feature names it with `dep:`.
    pub fn offered_features(&self) -> impl Iterator<Item = &str> {
        let is_claimed = |key: &str| {
            self.features
                .values()
                .filter_map(Setting::given)
                .flatten()
                .any(|item| item.strip_prefix("dep:") == Some(key))
        };
        let implied = self.dependencies().filter(move |(key, table)| {
            table.is_some_and(|table| table.optional) && !is_claimed(key)
        });
        self.features
            .keys()
            .map(String::as_str)
            .chain(implied.map(|(key, _)| key))
    }

    /// Of every kind and platform, each under its key.
    pub fn dependencies(&self) -> impl Iterator<Item = (&str, Option<&Dependency>)> {
        let tables = self.target.values().chain([&self.common]).flat_map(|own| {
            [
                &own.dependencies,
                &own.dev_dependencies,
                &own.build_dependencies,
            ]
        });
        tables
            .flatten()
            .map(|(key, dependency)| (key.as_str(), dependency.given()))
    }
}

pub fn real_name<'m>(key: &'m str, dependency: Option<&'m Dependency>) -> &'m str {
    dependency
        .and_then(|table| table.package.as_deref())
        .unwrap_or(key)
}

pub fn declared_by(view: &View, file: FileId) -> Declared {
    let manifest = Manifest::of(view, file).unwrap_or_default();
    Declared {
        name: manifest.name().map(String::from),
        needs: manifest
            .dependencies()
            .map(|(key, dependency)| real_name(key, dependency).into())
            .collect(),
        is_workspace: manifest.package.is_none(),
        native_library: manifest.library_name().filter(|_| manifest.is_native()),
    }
}

/// The project's own packages have no source.
pub fn locked(_: &str, text: &str) -> Option<Vec<Locked>> {
    Locked::from_toml(text, |source| source.is_some())
}
