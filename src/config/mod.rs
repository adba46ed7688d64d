//! `.opcore.json`: reading it from a view, and merging it with a workflow and flags.

mod fence;
mod file;
mod settings;
mod validate;

#[cfg(test)]
mod tests;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use strum::Display;
use strum::IntoStaticStr;
use strum::VariantArray;

pub use fence::Fence;
pub use file::{DocumentBinding, InterfaceGrowth, ResolutionMode, Sections, SelectBy};
use serde_json::{Value, json};
pub use settings::{Settings, globs};
pub use validate::schema;
use validate::{FOREIGN_KEYS, fault};

use crate::base::error::{Error, IssueCode, Result};
use crate::base::json::{entries, parse_strict};
use crate::base::named::{Named, nearest};
use crate::model::code::Preset;
use crate::model::language::CONFIG_FILE;
use crate::model::view::View;

/// The workflows that `opcore run` knows. They exist even where the file does not mention them.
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
    JsonSchema,
    Display,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Workflow {
    PostEdit,
    PreCommit,
    Ci,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema, Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Origin {
    Default,
    Preset,
    File,
    Workflow,
    Flag,
}

/// An effective setting by its dotted key, with where its value came from.
#[derive(Serialize, JsonSchema)]
pub struct Setting {
    pub key: String,
    pub value: Value,
    pub origin: Origin,
}

/// What the command line says about settings.
#[derive(Debug, Clone, Default)]
pub struct Choices {
    pub workflow: Option<String>,
    pub preset: Option<Preset>,
    pub select_by: Option<SelectBy>,
    /// Rule codes or prefixes to limit the run to.
    pub only_rules: Vec<String>,
    /// The old and the new name or path of what the author says was renamed.
    pub renames: Vec<(String, String)>,
    /// Stands in for the view's `.opcore.json`, so that a change cannot loosen its own gate.
    pub earlier_settings: Option<Config>,
    pub strict: bool,
    pub require_complete: bool,
    pub allow_partial: bool,
    pub allow_node_builtins: bool,
    /// Also work out what a reviewer wants to know, which only the summary of a pull request shows.
    pub wants_review: bool,
    /// Also rehearse the repairs, whose edits only SARIF shows.
    pub wants_edits: bool,
}

impl Choices {
    fn as_layer(&self) -> Value {
        let mut layer = json!({});
        if let Some(preset) = self.preset {
            layer["preset"] = json!(preset);
        }
        if let Some(by) = self.select_by {
            layer["tests"]["by"] = json!(by);
        }
        if self.strict {
            layer["sense"]["resolution"] = "strict".into();
        }
        if self.strict || self.require_complete || self.allow_partial {
            layer["coverage"]["allowPartial"] = self.allow_partial.into();
        }
        if self.allow_node_builtins {
            layer["coverage"]["allowNodeBuiltins"] = true.into();
        }
        layer
    }
}

/// A valid configuration file, or the absence of one.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Config(Option<Value>);

impl Config {
    pub fn of(view: &View) -> Result<Self> {
        let Some(file) = view.find(CONFIG_FILE) else {
            return Ok(Self(None));
        };
        let not_plain = || {
            fault(
                "",
                "cannot be read: the file is a link or is too large",
                "make it a plain JSON file",
            )
        };
        Self::parse(&view.text(file)?.ok_or_else(not_plain)?)
    }

    pub fn parse(text: &str) -> Result<Self> {
        let value = parse_strict(text).map_err(|cause| {
            let next_step = "mend it there; it is plain JSON, with each key once and no comments or trailing commas";
            let message = format!("{CONFIG_FILE} is not valid: {cause}");
            Error::new(IssueCode::BadConfiguration, message, next_step).with_paths([CONFIG_FILE.into()])
        })?;
        if let Some(version) = value.get("schemaVersion").filter(|it| **it != 1) {
            let problem = format!("is {version}, but this opcore reads only 1");
            return Err(fault(
                "schemaVersion",
                problem,
                "upgrade opcore, or set it to 1",
            ));
        }
        if let Some(workflows) = value.get("workflows").filter(|it| !it.is_object()) {
            return Err(fault(
                "workflows",
                format!("is {workflows}, but must be an object"),
                "write it as { … }",
            ));
        }
        validate::sections(&top_layer(&value), "")?;
        // A workflow that only CI uses should fail here, not there.
        for (name, workflow) in entries(&value["workflows"]) {
            let is_typo = |near: &&str| {
                near != name && near.len() > 2 && strsim::levenshtein(near, name) <= 1
            };
            if let Some(near) = nearest(name, Workflow::names()).filter(is_typo) {
                return Err(fault(
                    &format!("workflows.{name}"),
                    "would never be used by `opcore run`",
                    format!("did you mean `{near}`?"),
                ));
            }
            compile(workflow, &format!("workflows.{name}."))?;
        }
        Ok(Self(Some(value)))
    }

    /// What `opcore init` writes.
    pub fn recommended() -> Self {
        Self(Some(
            json!({ "schemaVersion": 1, "preset": Preset::Recommended }),
        ))
    }

    pub fn exists(&self) -> bool {
        self.0.is_some()
    }

    /// Weakest first.
    fn layers(&self, choices: &Choices) -> Result<Vec<(Origin, Value)>> {
        let file = self.0.clone().unwrap_or_else(|| json!({}));
        let workflow = match &choices.workflow {
            Some(name) if file["workflows"].get(name).is_some() => file["workflows"][name].clone(),
            Some(name) if Workflow::from_name(name).is_none() => {
                let mut known: Vec<_> = entries(&file["workflows"])
                    .map(|(name, _)| name.as_str())
                    .collect();
                known.extend(
                    Workflow::ALL
                        .iter()
                        .map(|it| -> &str { it.name() })
                        .filter(|name| file["workflows"].get(name).is_none()),
                );
                let next_step = nearest(name, known.iter().copied()).map_or_else(
                    || {
                        format!(
                            "use one of {}, or add it under `workflows`",
                            known.join(", ")
                        )
                    },
                    |near| format!("did you mean `{near}`?"),
                );
                return Err(Error::new(
                    IssueCode::BadConfiguration,
                    format!("there is no workflow `{name}`"),
                    next_step,
                ));
            }
            _ => json!({}),
        };
        let mut layers = vec![
            (Origin::File, top_layer(&file)),
            (Origin::Workflow, workflow),
            (Origin::Flag, choices.as_layer()),
        ];
        let preset = layers
            .iter()
            .rev()
            .find_map(|(_, layer)| Preset::from_name(layer["preset"].as_str()?));
        if preset == Some(Preset::Recommended) {
            let sense = json!({ "duplicatesInTests": false, "minimumRegionTokens": 100, "interfaceGrowth": "crossing" });
            layers.insert(0, (Origin::Preset, json!({ "sense": sense })));
        }
        Ok(layers)
    }

    pub fn settings(&self, choices: &Choices) -> Result<Settings> {
        let mut merged = json!({});
        for (_, layer) in self.layers(choices)? {
            merge(&mut merged, layer);
        }
        let mut settings = compile(&merged, "")?;
        settings.only_rules.clone_from(&choices.only_rules);
        settings.renames.clone_from(&choices.renames);
        Ok(settings)
    }

    pub fn explain(&self, choices: &Choices) -> Result<Vec<Setting>> {
        let layers: Vec<_> = self
            .layers(choices)?
            .iter()
            .map(|(origin, layer)| (*origin, flatten(layer)))
            .collect();
        let origin = |key: &str| {
            layers
                .iter()
                .rev()
                .find(|(_, set)| set.contains_key(key))
                .map_or(Origin::Default, |(origin, _)| *origin)
        };
        let effective = flatten(&json!(self.settings(choices)?.values));
        Ok(effective
            .into_iter()
            .map(|(key, value)| Setting {
                origin: origin(&key),
                key,
                value,
            })
            .collect())
    }

    /// The keys, other than bindings, whose values differ between two files.
    pub fn policy_differences(&self, other: &Self) -> Vec<String> {
        let policy = |config: &Self| {
            let mut keys = config.0.as_ref().map(flatten).unwrap_or_default();
            let is_foreign = |key: &str| key.split('.').any(|part| FOREIGN_KEYS.contains(&part));
            keys.retain(|key, _| {
                key != "schemaVersion"
                    && !key.ends_with("documentation.bindings")
                    && !is_foreign(key)
            });
            keys
        };
        let (ours, theirs, defaults) = (
            policy(self),
            policy(other),
            flatten(&json!(Sections::default())),
        );
        let differs = |key: &&String| {
            ours.get(*key).or(defaults.get(*key)) != theirs.get(*key).or(defaults.get(*key))
        };
        let keys: BTreeSet<_> = ours
            .keys()
            .chain(theirs.keys())
            .filter(differs)
            .cloned()
            .collect();
        keys.into_iter().collect()
    }
}

fn compile(value: &Value, prefix: &str) -> Result<Settings> {
    Settings::new(validate::sections(value, prefix)?, prefix)
}

/// A file without what is not a section.
fn top_layer(file: &Value) -> Value {
    let mut layer = file.clone();
    if let Some(keys) = layer.as_object_mut() {
        keys.retain(|key, _| key != "schemaVersion" && key != "workflows");
    }
    layer
}

/// Objects merge by key; anything else is replaced.
fn merge(target: &mut Value, layer: Value) {
    match (target, layer) {
        (Value::Object(target), Value::Object(layer)) => {
            for (key, value) in layer {
                merge(target.entry(key).or_insert(Value::Null), value);
            }
        }
        (target, layer) => *target = layer,
    }
}

fn flatten(value: &Value) -> BTreeMap<String, Value> {
    let mut leaves = BTreeMap::new();
    let mut pending: Vec<_> = entries(value)
        .map(|(key, value)| (key.clone(), value))
        .collect();
    while let Some((key, value)) = pending.pop() {
        match value {
            Value::Object(inner) => pending.extend(
                inner
                    .iter()
                    .map(|(name, value)| (format!("{key}.{name}"), value)),
            ),
            leaf => _ = leaves.insert(key, leaf.clone()),
        }
    }
    leaves
}
