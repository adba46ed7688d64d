//! `package.json`. A field of the wrong type counts as absent, as it does for the package managers.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::base::error::Result;
use crate::base::json::Malformed;
use crate::base::json::{entries, strings};
use crate::base::path;
use crate::base::text::quoted_strings;
use crate::model::view::{FileId, View};

pub const NAME: &str = "package.json";
const DEPENDENCY_TABLES: [&str; 4] = [
    "dependencies",
    "devDependencies",
    "optionalDependencies",
    "peerDependencies",
];
const ENTRY_FIELDS: [&str; 7] = [
    "main", "module", "types", "typings", "browser", "bin", "exports",
];

#[derive(Default)]
pub struct Manifest {
    /// Why the file is malformed, if it is.
    pub fault: Option<Malformed>,
    pub name: Option<String>,
    pub version: Option<String>,
    pub is_private: bool,
    /// The range of each package, from the first table that has it.
    pub dependencies: FxHashMap<String, String>,
    pub lists_dependencies: bool,
    pub workspaces: Vec<String>,
    /// Each with its name, in the file's order.
    pub scripts: Vec<(String, String)>,
    /// Each command's name, and its file.
    pub commands: Vec<(String, String)>,
    /// Every path by which others may enter the package.
    pub entries: Vec<String>,
    /// What has no fixed shape: the maps `exports` and `imports`, and other tools' settings.
    pub fields: Value,
}

impl Manifest {
    pub fn of(view: &View, file: FileId) -> Result<Arc<Self>> {
        view.parsed(file, Self::parse)
    }

    /// The nearest manifest's file, from a folder upward.
    pub fn above(view: &View, folder: &str) -> Option<FileId> {
        path::ancestors(folder).find_map(|above| view.find(&path::child(above, NAME)))
    }

    fn parse(text: &str) -> Self {
        let fields = match serde_json::from_str(text) {
            Ok(fields) => Value::Object(fields),
            Err(cause) => {
                return Self {
                    fault: Some(cause.into()),
                    ..Self::default()
                };
            }
        };
        let pairs = |key: &str| -> Vec<_> {
            let pair = |(name, value): (&String, &Value)| {
                (name.clone(), value.as_str().unwrap_or("").to_owned())
            };
            entries(&fields[key]).map(pair).collect()
        };
        let only_command = fields["name"]
            .as_str()
            .map(path::file_name)
            .zip(fields["bin"].as_str());
        let workspaces = fields["workspaces"]
            .get("packages")
            .unwrap_or(&fields["workspaces"]);
        let entries = ENTRY_FIELDS.map(|key| fields[key].to_string()).join("\n");
        Self {
            fault: None,
            name: fields["name"].as_str().map(String::from),
            version: fields["version"].as_str().map(String::from),
            is_private: fields["private"] == true,
            dependencies: DEPENDENCY_TABLES
                .into_iter()
                .rev()
                .flat_map(pairs)
                .collect(),
            lists_dependencies: DEPENDENCY_TABLES
                .iter()
                .any(|table| fields[table].is_object()),
            workspaces: strings(workspaces).into_iter().map(String::from).collect(),
            scripts: pairs("scripts"),
            commands: only_command.map_or_else(
                || pairs("bin"),
                |(name, file)| vec![(name.into(), file.into())],
            ),
            entries: quoted_strings(&entries).map(String::from).collect(),
            fields,
        }
    }

    pub fn declares(&self, package: &str) -> bool {
        self.dependencies.contains_key(package)
    }
}
