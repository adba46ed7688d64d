//! The files that use the packages which a lock file's change touches.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::analysis::Analysis;
use crate::base::error::Result;
use crate::base::json::parse_toml;
use crate::base::path;
use crate::languages::support;
use crate::model::language::language_of_project_file;
use crate::model::language::{is_lock_file, is_project_file};
use crate::model::view::FileId;

/// All that a lock file says of each package.
type Packages = BTreeMap<String, String>;

fn normalised(name: &str) -> String {
    name.to_lowercase().replace(['-', '.'], "_")
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let parts = text.split(|letter: char| !letter.is_alphanumeric() && !"-_./@".contains(letter));
    // A scope starts with `@`, and a version follows one.
    let name = |word: &str| {
        normalised(
            word.match_indices('@')
                .find(|(at, _)| *at > 0)
                .map_or(word, |(at, _)| &word[..at]),
        )
    };
    parts.map(move |word| name(word.trim_start_matches('/')))
}

fn packages(file_name: &str, text: &str) -> Option<Packages> {
    let mut packages = Packages::new();
    for locked in (support(language_of_project_file(file_name)?)
        .packages
        .locked)(file_name, text)?
    {
        *packages.entry(normalised(&locked.name)).or_default() += &locked.record;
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
        let rules = &support(language_of_project_file(name)?).packages;
        let mut manifest = match path::extension(name) {
            "json" if rules.manifests.contains(&name) => serde_json::from_str(text).ok()?,
            "toml" if rules.manifests.contains(&name) => parse_toml::<Value>(text).ok()?,
            _ => return None,
        };
        for table in rules.version_tables {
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
    let tools =
        language_of_project_file(name).map_or(&[][..], |language| support(language).testing.tools);
    let is_unaccounted = |name: &String| {
        tools.iter().any(|runner| name.contains(runner))
            || (declared.contains(name) && !imported.contains(name))
    };
    users.dedup();
    Ok(if touched.iter().any(is_unaccounted) {
        Vec::new()
    } else {
        users
    })
}
