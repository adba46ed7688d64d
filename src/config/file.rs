//! The sections of `.opcore.json`, with their defaults. The schema is generated from these types.

use std::collections::BTreeMap;
use strum::Display;
use strum::IntoStaticStr;
use strum::VariantArray;

use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use crate::model::code::{Preset, RuleCode, RuleLevel};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Sections {
    /// The defaults that the other keys override.
    pub preset: Preset,
    pub sense: Sense,
    pub coverage: Coverage,
    pub targets: Targets,
    pub documentation: Documentation,
    pub resolve: Resolve,
    /// Levels by rule code or prefix. The longest matching prefix wins.
    #[serde(deserialize_with = "levels")]
    pub rules: Levels,
    /// Levels for some paths. The last one that matches wins.
    pub overrides: Vec<Override>,
    pub boundaries: Vec<Boundary>,
    pub tests: Tests,
    pub surfaces: Surfaces,
}

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    Display,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum SelectBy {
    File,
    Name,
}

pub type Levels = BTreeMap<String, RuleLevel>;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum InterfaceGrowth {
    Any,
    Crossing,
}

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ResolutionMode {
    Project,
    Strict,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Sense {
    /// Strict resolution reads no manifest but go.mod.
    pub resolution: ResolutionMode,
    /// A module is important from this many importers.
    #[serde(deserialize_with = "within::<1, 1_000_000, _>")]
    #[schemars(range(min = 1, max = 1_000_000))]
    pub important_fan_in: usize,
    #[serde(deserialize_with = "within::<1, 1_000_000_000, _>")]
    #[schemars(range(min = 1, max = 1_000_000_000))]
    pub minimum_identical_bytes: usize,
    #[serde(deserialize_with = "within::<1, 1_000_000, _>")]
    #[schemars(range(min = 1, max = 1_000_000))]
    pub max_dependency_targets: usize,
    #[serde(deserialize_with = "within::<1, 1_000_000, _>")]
    #[schemars(range(min = 1, max = 1_000_000))]
    pub max_edge_selectors: usize,
    #[serde(deserialize_with = "within::<1, 1_000_000, _>")]
    #[schemars(range(min = 1, max = 1_000_000))]
    pub max_module_exports: usize,
    #[serde(deserialize_with = "within::<1, 1_000_000, _>")]
    #[schemars(range(min = 1, max = 1_000_000))]
    pub max_shape_members: usize,
    /// Whether copies in tests, fixtures, examples and benchmarks count.
    pub duplicates_in_tests: bool,
    #[serde(deserialize_with = "within::<48, 1_000_000, _>")]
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
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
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
#[serde(default, deny_unknown_fields)]
pub struct Targets {
    /// Literal files or folders to leave out, never globs.
    pub exclude: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Documentation {
    pub bindings: Vec<DocumentBinding>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DocumentBinding {
    /// A source file; for Go, any file of the package, or its folder.
    pub source: String,
    pub document: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Resolve {
    /// Specifier prefixes that only a bundler knows, with the paths that they stand for.
    pub aliases: BTreeMap<String, String>,
    /// Further folders that are on Python's import path.
    pub python_roots: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Override {
    pub paths: Vec<String>,
    #[serde(deserialize_with = "levels")]
    pub rules: Levels,
}

/// Either `from` with `forbid`, `allow` or `forbidPackages`; or `layers`; or `independent`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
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
#[serde(default, deny_unknown_fields)]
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
#[serde(default, deny_unknown_fields)]
pub struct Surfaces {
    /// The entry files of each surface, as paths or globs.
    pub entries: BTreeMap<String, Vec<String>>,
    /// Every file that matches is a surface, named by its path.
    pub each: Vec<String>,
    /// Files that can alter every surface.
    pub global: Vec<String>,
    /// Files whose change need not select every surface when nothing is known to read them.
    pub ignore: Vec<String>,
}

fn within<'de, const LEAST: u64, const MOST: u64, D: Deserializer<'de>>(
    from: D,
) -> Result<usize, D::Error> {
    let number = serde_json::Value::deserialize(from)?
        .as_u64()
        .filter(|it| (LEAST..=MOST).contains(it));
    let fault = || D::Error::custom(format!("expected a whole number from {LEAST} to {MOST}"));
    number.map(|it| it as usize).ok_or_else(fault)
}

/// A rule's code, or a prefix of one.
#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(try_from = "String")]
struct Prefix(String);

impl TryFrom<String> for Prefix {
    type Error = String;

    fn try_from(key: String) -> Result<Self, String> {
        if RuleCode::all_prefixes().contains(&key.as_str()) {
            Ok(Self(key))
        } else {
            Err(key)
        }
    }
}

fn levels<'de, D: Deserializer<'de>>(from: D) -> Result<Levels, D::Error> {
    let levels = BTreeMap::<Prefix, RuleLevel>::deserialize(from)?;
    Ok(levels
        .into_iter()
        .map(|(prefix, level)| (prefix.0, level))
        .collect())
}
