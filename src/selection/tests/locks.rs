//! The files that use the packages which a lock file's change touches.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;

use crate::analysis::Analysis;
use crate::base::error::Result;
use crate::base::json::{entries, items, parse_toml};
use crate::base::path;
use crate::languages::support;
use crate::model::language::{is_lock_file, is_project_file};
use crate::model::view::FileId;

/// A change to one of these, or to a package whose name holds one, can alter any test.
const RUNNERS: [&str; 9] = [
    "pytest",
    "pluggy",
    "vite",
    "jest",
    "mocha",
    "playwright",
    "babel",
    "jsdom",
    "typescript",
];

/// All that a lock file says of each package.
type Packages = BTreeMap<String, String>;

fn normalised(name: &str) -> String {
    name.to_lowercase().replace(['-', '.'], "_")
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let parts = text.split(|it: char| !it.is_alphanumeric() && !"-_./@".contains(it));
    parts.map(|word| normalised(without_version(word)))
}

/// `left-pad@1.3.0` and `@scope/name@^2` without what follows the name.
fn without_version(key: &str) -> &str {
    let key = key.trim_start_matches(['"', '/']);
    key.match_indices('@')
        .find(|(at, _)| *at > 0)
        .map_or(key, |(at, _)| &key[..at])
}

fn packages(file_name: &str, text: &str) -> Option<Packages> {
    let mut packages = Packages::new();
    let mut add =
        |name: &str, record: String| *packages.entry(normalised(name)).or_default() += &record;
    match file_name {
        "Cargo.lock" | "poetry.lock" | "uv.lock" | "pdm.lock" => {
            for package in items(&toml::from_str::<Value>(text).ok()?["package"]) {
                let is_the_project = package["source"]["editable"].is_string()
                    || package["source"]["virtual"].is_string();
                if !is_the_project && (file_name != "Cargo.lock" || package["source"].is_string()) {
                    add(package["name"].as_str()?, package.to_string());
                }
            }
        }
        "package-lock.json" | "pnpm-lock.yaml" => {
            // pnpm may write a document for itself before the project's.
            let documents = serde_norway::Deserializer::from_str(text).map(Value::deserialize);
            let locks = match file_name.ends_with(".json") {
                true => vec![serde_json::from_str(text).ok()?],
                false => documents.collect::<std::result::Result<Vec<_>, _>>().ok()?,
            };
            let tables = locks
                .iter()
                .flat_map(|it| [&it["packages"], &it["snapshots"]]);
            for (key, record) in tables.flat_map(entries) {
                if file_name == "pnpm-lock.yaml" || key.contains("node_modules/") {
                    add(
                        without_version(key.rsplit("node_modules/").next()?),
                        format!("{key} {record}"),
                    );
                }
            }
        }
        "yarn.lock" => {
            for block in text
                .replace('\r', "")
                .split("\n\n")
                .filter(|block| !block.contains("@workspace:"))
            {
                add(without_version(block.trim_start()), block.to_owned());
            }
        }
        _ => return None,
    }
    Some(packages)
}

/// The packages that differ, with all that depend on them.
fn touched(old: &Packages, new: &Packages) -> BTreeSet<String> {
    let mut dependents: BTreeMap<String, Vec<&String>> = BTreeMap::new();
    for (name, record) in new {
        for word in words(record).filter(|word| new.contains_key(word) || old.contains_key(word)) {
            dependents.entry(word).or_default().push(name);
        }
    }
    let mut pending: Vec<_> = old
        .keys()
        .chain(new.keys())
        .filter(|name| old.get(*name) != new.get(*name))
        .collect();
    let mut touched = BTreeSet::new();
    while let Some(name) = pending.pop() {
        if touched.insert(name.clone()) {
            pending.extend(dependents.get(name).into_iter().flatten());
        }
    }
    touched
}

/// Whether a manifest or a lock file differs only in the versions of the project's own packages.
pub fn is_own_bump(analysis: &Analysis<'_>, file: FileId) -> Result<bool> {
    let (after, name) = (
        analysis.after.view,
        path::file_name(analysis.after.path(file)),
    );
    let before = analysis
        .befores
        .first()
        .map(|it| it.view.text(file))
        .transpose()?;
    let Some((old, new)) = before
        .flatten()
        .zip(after.text(file)?)
        .filter(|(old, new)| old != new)
    else {
        return Ok(false);
    };
    let is_version = |line: &str| {
        line.trim_start()
            .trim_start_matches('"')
            .starts_with("version")
    };
    let differs_in_versions = old.lines().count() == new.lines().count()
        && old
            .lines()
            .zip(new.lines())
            .all(|(one, other)| one == other || is_version(one));
    if is_lock_file(name) {
        let (old, new) = (packages(name, &old), packages(name, &new));
        return Ok(differs_in_versions && old.is_some() && old == new);
    }
    let unversioned = |text: &str| {
        let mut manifest = match name {
            "package.json" => serde_json::from_str(text).ok()?,
            "pyproject.toml" | "Cargo.toml" => parse_toml::<serde_json::Value>(text).ok()?,
            _ => return None,
        };
        for table in [
            "",
            "/project",
            "/tool/poetry",
            "/package",
            "/workspace/package",
        ] {
            manifest
                .pointer_mut(&format!("{table}/version"))
                .map(Value::take);
        }
        Some::<Value>(manifest)
    };
    Ok(unversioned(&old).is_some_and(|it| Some(it) == unversioned(&new)))
}

/// Empty when that cannot be told, so that every test is selected.
pub fn users(analysis: &Analysis<'_>, lock: FileId) -> Result<Vec<FileId>> {
    let (after, name) = (&analysis.after, path::file_name(analysis.after.path(lock)));
    if !is_lock_file(name) {
        return Ok(Vec::new());
    }
    let Some(before) = analysis.befores.first() else {
        return Ok(Vec::new());
    };
    let read = |text: Option<String>| packages(name, &text?);
    let Some((old, new)) = read(before.view.text(lock)?).zip(read(after.view.text(lock)?)) else {
        return Ok(Vec::new());
    };
    let touched = touched(&old, &new);

    let (mut users, mut imported) = (Vec::new(), BTreeSet::new());
    for file in after.sources() {
        let Some(language) = after.language(file) else {
            continue;
        };
        for import in after.facts.imports(file) {
            let package = normalised((support(language).packages.name_of)(&import.specifier));
            if touched.contains(&package) {
                users.push(file);
                imported.insert(package);
            }
        }
    }
    // A package that the project asks for and no file imports is a tool, or is imported under another name.
    let mut declared = BTreeSet::new();
    for file in after.view.within(path::parent(after.path(lock))) {
        if is_project_file(after.path(file)) && !is_lock_file(path::file_name(after.path(file))) {
            declared.extend(words(&after.view.text(file)?.unwrap_or_default()));
        }
    }
    let is_unaccounted = |name: &String| {
        RUNNERS.iter().any(|runner| name.contains(runner))
            || (declared.contains(name) && !imported.contains(name))
    };
    users.dedup();
    Ok(if touched.iter().any(is_unaccounted) {
        Vec::new()
    } else {
        users
    })
}
