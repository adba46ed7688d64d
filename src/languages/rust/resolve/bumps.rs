//! Recognises the commonest edit to a `Cargo.toml`: a new version, of the package or of a dependency.

use serde_json::Value;

use super::cargo::DEPENDENCY_TABLES;
use crate::base::path;
use crate::model::view::{FileId, View};

/// Whether two versions of a file differ only in versions. A local crate is found by its path, never by those.
pub fn only_bumps_versions(file: FileId, one: &View, other: &View) -> bool {
    if path::file_name(one.path(file)) != "Cargo.toml" {
        return false;
    }
    let [one, other] = [one, other].map(|view| without_versions(view, file));
    one.is_some() && one == other
}

/// As text, since the first of several tables can win.
fn without_versions(view: &View, file: FileId) -> Option<String> {
    let mut manifest: Value = toml::from_str(&view.text(file).ok()??).ok()?;
    blank_versions(&mut manifest);
    if let Some(workspace) = manifest.get_mut("workspace") {
        blank_versions(workspace);
    }
    Some(manifest.to_string())
}

fn blank_versions(holder: &mut Value) {
    if let Some(version) = holder.pointer_mut("/package/version") {
        version.take();
    }
    for table in DEPENDENCY_TABLES {
        let Some(Value::Object(dependencies)) = holder.get_mut(table) else {
            continue;
        };
        for dependency in dependencies.values_mut() {
            if dependency.is_string() {
                dependency.take();
            } else if let Some(version) = dependency.get_mut("version") {
                version.take();
            }
        }
    }
}
