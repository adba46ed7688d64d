//! Recognises the commonest edit to a `package.json`: a new version of a package from the registry.

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::packages::DEPENDENCY_TABLES;
use crate::base::path;
use crate::model::view::{FileId, View};

/// Reading the name of every package must cost less than resolving their files.
const MOST_PACKAGES: usize = 64;

/// Whether two versions of a file differ only in ranges that choose no local package.
pub fn only_bumps_versions(file: FileId, one: &View, other: &View) -> bool {
    if !is_package(one, file) {
        return false;
    }
    let Some(local_names) = package_names(one) else {
        return false;
    };
    let [one, other] = [one, other].map(|view| without_ranges(view, file, &local_names));
    one.is_some() && one == other
}

fn is_package(view: &View, file: FileId) -> bool {
    view.class(file).is_manifest && path::file_name(view.path(file)) == "package.json"
}

fn manifest(view: &View, file: FileId) -> Option<Value> {
    serde_json::from_str(&view.text(file).ok()??).ok()
}

fn package_names(view: &View) -> Option<FxHashSet<String>> {
    let files: Vec<_> = view
        .files()
        .filter(|file| is_package(view, *file))
        .collect();
    if files.len() > MOST_PACKAGES {
        return None;
    }
    let mut names = FxHashSet::default();
    for file in files {
        names.extend(manifest(view, file)?["name"].as_str().map(String::from));
    }
    Some(names)
}

/// As text, since the order of the conditions in `exports` matters.
fn without_ranges(view: &View, file: FileId, local_names: &FxHashSet<String>) -> Option<String> {
    let mut manifest = manifest(view, file)?;
    for table in DEPENDENCY_TABLES {
        let Some(Value::Object(dependencies)) = manifest.get_mut(table) else {
            continue;
        };
        for (name, range) in dependencies {
            // A protocol, such as `file:` or `workspace:`, says where the package is.
            let is_plain = range.as_str().is_some_and(|range| !range.contains(':'));
            if is_plain && !local_names.contains(name) {
                *range = Value::from("");
            }
        }
    }
    Some(manifest.to_string())
}
