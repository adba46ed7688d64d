//! The lock files of npm, pnpm and Yarn.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::languages::Locked;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Lock {
    packages: BTreeMap<String, Value>,
    snapshots: BTreeMap<String, Value>,
}

/// `left-pad@1.3.0` and `@scope/name@^2` without what follows the name.
fn without_version(key: &str) -> String {
    let key = key.trim_start_matches(['"', '/']);
    key.match_indices('@')
        .find(|(at, _)| *at > 0)
        .map_or(key, |(at, _)| &key[..at])
        .into()
}

pub fn locked(file_name: &str, text: &str) -> Option<Vec<Locked>> {
    let entry = |key: &str, record: Value| Locked {
        name: without_version(key.rsplit("node_modules/").next().unwrap_or(key)),
        record: format!("{key} {record}"),
    };
    Some(match file_name {
        "package-lock.json" => {
            let installed = serde_json::from_str::<Lock>(text)
                .ok()?
                .packages
                .into_iter()
                .filter(|(key, _)| key.contains("node_modules/"));
            installed.map(|(key, record)| entry(&key, record)).collect()
        }
        "pnpm-lock.yaml" => {
            // pnpm may write a document for itself before the project's.
            let documents: Result<Vec<_>, _> = serde_norway::Deserializer::from_str(text)
                .map(Lock::deserialize)
                .collect();
            documents
                .ok()?
                .into_iter()
                .flat_map(|lock| lock.packages.into_iter().chain(lock.snapshots))
                .map(|(key, record)| entry(&key, record))
                .collect()
        }
        "yarn.lock" => {
            let blocks = text
                .split("\n\n")
                .filter(|block| !block.contains("@workspace:"));
            blocks
                .map(|block| Locked {
                    name: without_version(block.trim_start()),
                    record: block.into(),
                })
                .collect()
        }
        _ => return None,
    })
}
