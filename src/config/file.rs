//! The sections of `.opcore.json`, with their defaults. The schema is generated from these types.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::named::named_enum;
use crate::model::code::{Preset, RuleLevel};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Sections {
    /// The defaults that the other keys override.
    pub preset: Preset,
    pub sense: Sense,
    pub coverage: Coverage,
    pub targets: Targets,
    pub documentation: Documentation,
    pub resolve: Resolve,
    /// Levels by rule code or prefix. The longest matching prefix wins.
    pub rules: Levels,
    /// Levels for some paths. The last one that matches wins.
    pub overrides: Vec<Override>,
    pub boundaries: Vec<Boundary>,
    pub tests: Tests,
    pub surfaces: Surfaces,
}

named_enum! {
    SelectBy {
        File = "file",
        Name = "name",
    }
}

pub type Levels = BTreeMap<String, RuleLevel>;

named_enum! {
    InterfaceGrowth {
        Any = "any",
        Crossing = "crossing",
    }
}

named_enum! {
    ResolutionMode {
        Project = "project",
        Strict = "strict",
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Sense {
    /// Strict resolution reads no manifest but go.mod.
    pub resolution: ResolutionMode,
    /// A module is important from this many importers.
    #[schemars(range(min = 1, max = 1_000_000))]
    pub important_fan_in: usize,
    #[schemars(range(min = 1, max = 1_000_000_000))]
    pub minimum_identical_bytes: usize,
    #[schemars(range(min = 1, max = 1_000_000))]
    pub max_dependency_targets: usize,
    #[schemars(range(min = 1, max = 1_000_000))]
    pub max_edge_selectors: usize,
    #[schemars(range(min = 1, max = 1_000_000))]
    pub max_module_exports: usize,
    #[schemars(range(min = 1, max = 1_000_000))]
    pub max_shape_members: usize,
    /// Whether copies in tests, fixtures, examples and benchmarks count.
    pub duplicates_in_tests: bool,
    #[schemars(range(min = 48, max = 1_000_000))]
    pub minimum_region_tokens: usize,
    /// Whether any growth above a limit is a finding, or only crossing the limit.
    pub interface_growth: InterfaceGrowth,
}

impl Default for Sense {
    fn default() -> Self {
        Self {
            resolution: ResolutionMode::Project,
            important_fan_in: 10,
            minimum_identical_bytes: 256,
            max_dependency_targets: 20,
            max_edge_selectors: 8,
            max_module_exports: 20,
            max_shape_members: 20,
            duplicates_in_tests: true,
            minimum_region_tokens: 48,
            interface_growth: InterfaceGrowth::Any,
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Coverage {
    /// Whether a run with gaps exits 0.
    pub allow_partial: bool,
    /// Allows just the gaps that are known node: built-ins.
    pub allow_node_builtins: bool,
}

impl Default for Coverage {
    fn default() -> Self {
        Self {
            allow_partial: true,
            allow_node_builtins: false,
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Targets {
    /// Literal files or folders to leave out, never globs.
    pub exclude: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Documentation {
    pub bindings: Vec<Binding>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Binding {
    /// A source file; for Go, any file of the package, or its folder.
    pub source: String,
    pub document: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Resolve {
    /// Specifier prefixes that only a bundler knows, with the paths that they stand for.
    pub aliases: BTreeMap<String, String>,
    /// Further folders that are on Python's import path.
    pub python_roots: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Override {
    pub paths: Vec<String>,
    pub rules: Levels,
}

/// Either `from` with `forbid`, `allow` or `forbidPackages`; or `layers`; or `independent`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Boundary {
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Vec<String>")]
    pub from: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Vec<String>")]
    pub forbid: Option<Vec<String>>,
    /// The only local files that may be imported.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Vec<String>")]
    pub allow: Option<Vec<String>>,
    /// Importers that the boundary leaves out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub except: Vec<String>,
    /// Packages by name, with all that is below them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub forbid_packages: Vec<String>,
    /// Each may import only from those after it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub layers: Vec<String>,
    /// The folders that match may not import each other.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub independent: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ignore_type_only: bool,
    pub why: String,
}

impl Boundary {
    /// Every path pattern in it.
    pub fn patterns(&self) -> impl Iterator<Item = &String> {
        let lists = [&self.from, &self.forbid, &self.allow]
            .into_iter()
            .flatten()
            .chain([&self.except, &self.layers]);
        lists
            .flatten()
            .chain(Some(&self.independent).filter(|pattern| !pattern.is_empty()))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Tests {
    /// Whether a test is selected for the files that it loads, or for the definitions that it can run.
    pub by: SelectBy,
    /// The test files, in place of each ecosystem's conventions.
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    /// Files whose change need not select every test when no test is known to reach them.
    pub ignore: Vec<String>,
}

impl Default for Tests {
    fn default() -> Self {
        let ignore = ["**/*.md", "**/*.mdx", "**/*.markdown", "docs/**"]
            .map(String::from)
            .into();
        Self {
            by: SelectBy::File,
            include: Vec::new(),
            exclude: Vec::new(),
            ignore,
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Surfaces {
    /// The entry files of each surface, as paths or globs.
    pub entries: BTreeMap<String, Vec<String>>,
    /// Files that can alter every surface.
    pub global: Vec<String>,
    /// Files whose change need not select every surface when nothing is known to read them.
    pub ignore: Vec<String>,
}
