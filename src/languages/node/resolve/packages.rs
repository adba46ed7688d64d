//! `package.json` files and the workspaces that join them.

use nodejs_semver::{Range, Version};
use rustc_hash::FxHashMap;
use serde_json::Value;

use std::sync::Arc;

use crate::base::error::Result;
use crate::base::glob::{Globs, escape};
use crate::base::ini::parse;
use crate::base::json::Malformed;
use crate::base::json::{entries, strings};
use crate::base::path;
use crate::languages::node::manifest::{self, Manifest};
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::resolve::Project;

pub struct Package<'a> {
    pub file: FileId,
    pub folder: &'a str,
    pub manifest: Arc<Manifest>,
}

impl Package<'_> {
    /// Where `imports` sends a computed `#name`. Empty when the computed part could choose among several keys.
    pub fn imported_places(&self, pattern: &str) -> Vec<String> {
        let (map, fixed) = (
            &self.manifest.fields["imports"],
            pattern.split('*').next().unwrap_or(pattern),
        );
        let is_rival = |key: &str| {
            key.strip_prefix(fixed)
                .is_some_and(|rest| !rest.starts_with('*'))
        };
        if entries(map).any(|(key, _)| is_rival(key)) {
            return Vec::new();
        }
        // Disguised, so that the pattern is not taken for the key of the same spelling.
        let targets = map_targets(map, &pattern.replace('*', "\0"), &|_| true);
        let local = targets.iter().filter(|target| target.starts_with("./"));
        local
            .filter_map(|target| path::join(self.folder, &target.replace('\0', "*")))
            .collect()
    }
}

#[derive(Default)]
pub struct Packages<'a> {
    by_folder: FxHashMap<&'a str, Package<'a>>,
    /// For each package name: the workspace root and the folder of each member that has it.
    members: FxHashMap<String, Vec<(&'a str, &'a str)>>,
    /// The roots of the workspaces that link a sibling only when its range says `workspace:`.
    registry_first: Vec<&'a str>,
    /// The roots of pnpm's workspaces, where a package finds only what it or the root declares.
    isolated: Vec<&'a str>,
}

pub enum Provider<'p, 'a> {
    Local(&'p Package<'a>),
    External,
    /// Only its `@types` package is declared.
    Types,
    Ambiguous,
    /// Nothing declares the name, or it is declared to be a local package that is not there.
    Unknown,
}

/// The package name of a bare specifier, and the subpath after it.
pub fn split(specifier: &str) -> (&str, &str) {
    let slash = specifier
        .match_indices('/')
        .nth(usize::from(specifier.starts_with('@')));
    slash.map_or((specifier, ""), |(at, _)| {
        (&specifier[..at], &specifier[at + 1..])
    })
}

pub fn types_package(name: &str) -> String {
    format!("@types/{}", name.trim_start_matches('@').replace('/', "__"))
}

impl<'a> Packages<'a> {
    pub fn read(project: &Project<'a>) -> Result<Self> {
        let mut packages = Self::default();
        let mut workspaces: Vec<(&str, Vec<String>)> = Vec::new();
        let read = |file| Manifest::of(project.view, file);
        for (file, manifest) in project.read_manifests(|name| name == manifest::NAME, read)? {
            if let Some(cause) = &manifest.fault {
                project.report(file, Language::Node, cause);
            }
            let folder = project.folder(file);
            workspaces.push((folder, manifest.workspaces.clone()));
            packages.by_folder.insert(
                folder,
                Package {
                    file,
                    folder,
                    manifest,
                },
            );
        }
        for (file, text) in project.manifests(|name| name == "pnpm-workspace.yaml")? {
            let folder = project.folder(file);
            let settings = serde_norway::from_str::<Value>(&text)
                .map_err(|cause| Malformed::new(cause.location().map_or(1, |at| at.line()), cause))
                .inspect_err(|cause| project.report(file, Language::Node, cause))
                .unwrap_or_default();
            workspaces.push((
                folder,
                strings(&settings["packages"])
                    .into_iter()
                    .map(String::from)
                    .collect(),
            ));
            packages.isolated.push(folder);
            if !links_siblings(project, packages.at(folder), folder, &settings)? {
                packages.registry_first.push(folder);
            }
        }
        for (root, patterns) in workspaces {
            if !patterns.is_empty() {
                packages.add_members(root, &patterns);
            }
        }
        Ok(packages)
    }

    /// Records the packages that a workspace's patterns take in, by name.
    fn add_members(&mut self, root: &'a str, patterns: &[String]) {
        let globs = |negated: bool| {
            let chosen = patterns.iter().filter(|it| it.starts_with('!') == negated);
            let patterns = chosen.map(|pattern| pattern.trim_start_matches('!'));
            Globs::lenient(patterns.filter_map(|pattern| path::join(&escape(root), pattern)))
        };
        let (included, excluded) = (globs(false), globs(true));
        for package in self.by_folder.values() {
            if included.matches(package.folder)
                && !excluded.matches(package.folder)
                && let Some(name) = package.manifest.name.as_deref()
            {
                let members = self.members.entry(name.to_owned()).or_default();
                if !members.contains(&(root, package.folder)) {
                    members.push((root, package.folder));
                }
            }
        }
    }

    pub fn at(&self, folder: &str) -> Option<&Package<'a>> {
        self.by_folder.get(folder)
    }

    pub fn all(&self) -> impl Iterator<Item = &Package<'a>> {
        self.by_folder.values()
    }

    /// Nearest first.
    pub fn above(&self, folder: &str) -> Vec<&Package<'a>> {
        path::ancestors(folder)
            .filter_map(|folder| self.at(folder))
            .collect()
    }

    /// Who provides a package name to files in `folder`, which has the packages `above` it.
    pub fn provider<'p>(
        &'p self,
        name: &str,
        folder: &str,
        above: &[&'p Package<'a>],
    ) -> Provider<'p, 'a> {
        let is_named = |package: &&&Package<'_>| package.manifest.name.as_deref() == Some(name);
        if let Some(own) = above
            .first()
            .filter(is_named)
            .filter(|own| !own.manifest.fields["exports"].is_null())
        {
            return Provider::Local(own);
        }
        let declaration = |name: &str| {
            above.iter().find_map(|package| {
                Some((
                    package.folder,
                    package.manifest.dependencies.get(name)?.as_str(),
                ))
            })
        };
        let declared = declaration(name);
        let local = |folder: Option<String>| {
            folder
                .and_then(|folder| self.at(&folder))
                .map(Provider::Local)
        };
        match declared.and_then(|(folder, range)| Some((folder, range.split_once(':')?))) {
            Some((from, ("file" | "link" | "portal", place))) => {
                return local(path::join(from, place)).unwrap_or(Provider::External);
            }
            Some((from, ("workspace", place))) if place.starts_with('.') => {
                return local(path::join(from, place)).unwrap_or(Provider::Unknown);
            }
            Some((_, ("workspace", range))) => {
                let real_name = range.rsplit_once('@').map_or(name, |(real, _)| real);
                let root = above
                    .last()
                    .filter(is_named)
                    .map(|root| Provider::Local(root));
                return self
                    .member(real_name, folder)
                    .or(root)
                    .unwrap_or(Provider::Unknown);
            }
            Some((_, (protocol, _))) if protocol != "catalog" => return Provider::External,
            _ => {}
        }
        match (self.member(name, folder), declared) {
            (Some(Provider::Local(member)), Some((_, range)))
                if self.is_from_registry(member, range) =>
            {
                Provider::External
            }
            (Some(provider), _) => provider,
            (None, Some(_)) => Provider::External,
            (None, None) if declaration(&types_package(name)).is_some() => Provider::Types,
            (None, None) => Provider::Unknown,
        }
    }

    /// Whether a sibling in the workspace has a name, but the package manager would not link it for lack of a declaration.
    pub fn is_unlinked(&self, name: &str, folder: &str, above: &[&Package<'a>]) -> bool {
        let knows = |it: &&Package<'_>| {
            it.manifest.declares(name)
                || it.manifest.name.as_deref() == Some(name)
                || it.manifest.fault.is_some()
        };
        self.isolated
            .iter()
            .any(|root| path::is_within(folder, root))
            && self.member(name, folder).is_some()
            && !above.iter().any(knows)
    }

    /// Whether the package manager would install a range from the registry, though a sibling has the name.
    fn is_from_registry(&self, sibling: &Package<'_>, range: &str) -> bool {
        if range.starts_with("catalog:") {
            return false;
        }
        if self
            .registry_first
            .iter()
            .any(|root| path::is_within(sibling.folder, root))
        {
            return true;
        }
        let version = sibling
            .manifest
            .version
            .as_ref()
            .and_then(|it| it.parse::<Version>().ok());
        match (version, range.parse::<Range>()) {
            (Some(version), Ok(wanted)) => {
                range != "*" && !range.is_empty() && !wanted.satisfies(&version)
            }
            _ => false,
        }
    }

    fn member(&self, name: &str, folder: &str) -> Option<Provider<'_, 'a>> {
        let members = self.members.get(name)?;
        let root = members
            .iter()
            .map(|(root, _)| *root)
            .filter(|root| path::is_within(folder, root))
            .max_by_key(|root| root.len())?;
        let mut found = members.iter().filter(|(other, _)| *other == root);
        let (_, only) = found.next()?;
        if found.next().is_some() {
            Some(Provider::Ambiguous)
        } else {
            self.at(only).map(Provider::Local)
        }
    }
}

/// From version 9 on, pnpm links a plain range to a sibling only when it is told to.
fn links_siblings(
    project: &Project<'_>,
    package: Option<&Package<'_>>,
    root: &str,
    workspace: &Value,
) -> Result<bool> {
    let major = package
        .and_then(|it| it.manifest.fields["packageManager"].as_str())
        .and_then(|it| {
            it.strip_prefix("pnpm@")?
                .split('.')
                .next()?
                .parse::<u32>()
                .ok()
        });
    let in_npmrc = project
        .view
        .find(&path::child(root, ".npmrc"))
        .map(|file| project.text(file))
        .transpose()?;
    let in_npmrc = parse(&in_npmrc.unwrap_or_default());
    Ok(
        match (
            &workspace["linkWorkspacePackages"],
            in_npmrc["default"]["link-workspace-packages"].as_str(),
        ) {
            (Value::Null, None) => major.is_none_or(|major| major < 9),
            (Value::Null, Some(setting)) => setting != "false",
            (setting, _) => setting != false,
        },
    )
}

/// The targets that an `exports` or `imports` map gives a key, best first. Those of inactive conditions come last,
/// since any of them may be the one that leads to the source.
pub fn map_targets(map: &Value, key: &str, is_active: &dyn Fn(&str) -> bool) -> Vec<String> {
    let has_subpaths = entries(map).any(|(name, _)| name.starts_with(['.', '#']));
    let matching = entries(map).filter_map(|(name, target)| {
        let (prefix, suffix) = name.split_once('*')?;
        Some((
            (prefix.len(), name.len()),
            target,
            key.strip_prefix(prefix)?.strip_suffix(suffix)?,
        ))
    });
    let (target, star) = match map.get(key) {
        Some(target) => (target, ""),
        None if !has_subpaths && key == "." => (map, ""),
        None => matching
            .max_by_key(|(rank, ..)| *rank)
            .map_or((&Value::Null, ""), |(_, target, star)| (target, star)),
    };
    let (mut targets, mut pending) = (Vec::new(), vec![(target, true)]);
    while let Some((target, active)) = pending.pop() {
        match target {
            Value::String(path) => targets.push((!active, path.replace('*', star))),
            Value::Array(choices) => {
                pending.extend(choices.iter().rev().map(|choice| (choice, active)))
            }
            Value::Object(conditions) => pending.extend(
                conditions
                    .iter()
                    .rev()
                    .map(|(name, inner)| (inner, active && is_active(name))),
            ),
            _ => {}
        }
    }
    targets.sort_by_key(|(is_inactive, _)| *is_inactive);
    targets.into_iter().map(|(_, target)| target).collect()
}
