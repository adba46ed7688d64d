//! `package.json` files and the workspaces that join them.

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::base::error::Result;
use crate::base::glob::Globs;
use crate::base::json::{entries, strings};
use crate::base::path;
use crate::model::language::Language;
use crate::resolve::Project;

const DEPENDENCY_TABLES: [&str; 4] = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];

pub struct Package<'a> {
    pub folder: &'a str,
    /// `Null` when the file is malformed.
    pub manifest: Value,
}

impl Package<'_> {
    /// Where `imports` sends a computed `#name`. Empty when the computed part could choose among several keys.
    pub fn imported_places(&self, pattern: &str) -> Vec<String> {
        let (map, fixed) = (&self.manifest["imports"], pattern.split('*').next().unwrap_or(pattern));
        let is_rival = |key: &str| key.strip_prefix(fixed).is_some_and(|rest| !rest.starts_with('*'));
        if entries(map).any(|(key, _)| is_rival(key)) {
            return Vec::new();
        }
        // Disguised, so that the pattern is not taken for the key of the same spelling.
        let targets = map_targets(map, &pattern.replace('*', "\0"), &|_| true);
        let local = targets.iter().filter(|target| target.starts_with("./"));
        local.filter_map(|target| path::join(self.folder, &target.replace('\0', "*"))).collect()
    }
}

#[derive(Default)]
pub struct Packages<'a> {
    by_folder: FxHashMap<&'a str, Package<'a>>,
    /// For each package name: the workspace root and the folder of each member that has it.
    members: FxHashMap<String, Vec<(&'a str, &'a str)>>,
}

pub enum Provider<'p, 'a> {
    Local(&'p Package<'a>),
    External,
    Ambiguous,
    /// Nothing declares the name, or it is declared to be a local package that is not there.
    Unknown,
}

/// The package name of a bare specifier, and the subpath after it.
pub fn split(specifier: &str) -> (&str, &str) {
    let slash = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    slash.map_or((specifier, ""), |(at, _)| (&specifier[..at], &specifier[at + 1..]))
}

impl<'a> Packages<'a> {
    pub fn read(project: &Project<'a>) -> Result<Self> {
        let mut packages = Self::default();
        let mut workspaces: Vec<(&str, Vec<String>)> = Vec::new();
        for (file, text) in project.manifests(|name| name == "package.json" || name == "pnpm-workspace.yaml")? {
            let folder = project.folder(file);
            if project.path(file).ends_with(".yaml") {
                workspaces.push((folder, pnpm_patterns(&text)));
                continue;
            }
            let parsed = serde_json::from_str::<serde_json::Map<_, _>>(&text).map(Value::Object);
            let manifest = parsed.inspect_err(|cause| project.report(file, Language::Node, cause)).unwrap_or_default();
            let listed = manifest["workspaces"].get("packages").unwrap_or(&manifest["workspaces"]);
            workspaces.push((folder, strings(listed).into_iter().map(String::from).collect()));
            packages.by_folder.insert(folder, Package { folder, manifest });
        }
        for (root, patterns) in workspaces.into_iter().filter(|(_, patterns)| !patterns.is_empty()) {
            let globs = |negated: bool| {
                let chosen = patterns.iter().filter(|pattern| pattern.starts_with('!') == negated);
                Globs::lenient(chosen.filter_map(|pattern| {
                    path::join(&crate::base::glob::escape(root), pattern.trim_start_matches('!'))
                }))
            };
            let (included, excluded) = (globs(false), globs(true));
            for package in
                packages.by_folder.values().filter(|it| included.matches(it.folder) && !excluded.matches(it.folder))
            {
                let Some(name) = package.manifest["name"].as_str() else { continue };
                let members = packages.members.entry(name.to_owned()).or_default();
                if !members.contains(&(root, package.folder)) {
                    members.push((root, package.folder));
                }
            }
        }
        Ok(packages)
    }

    pub fn at(&self, folder: &str) -> Option<&Package<'a>> {
        self.by_folder.get(folder)
    }

    /// Nearest first.
    pub fn above(&self, folder: &str) -> Vec<&Package<'a>> {
        path::ancestors(folder).filter_map(|folder| self.at(folder)).collect()
    }

    /// Who provides a package name to files in `folder`, which has the packages `above` it.
    pub fn provider<'p>(&'p self, name: &str, folder: &str, above: &[&'p Package<'a>]) -> Provider<'p, 'a> {
        let is_named = |package: &&&Package<'_>| package.manifest["name"] == name;
        if let Some(own) = above.first().filter(is_named).filter(|own| !own.manifest["exports"].is_null()) {
            return Provider::Local(own);
        }
        let declaration = |name: &str| {
            above.iter().find_map(|package| {
                Some((package.folder, DEPENDENCY_TABLES.iter().find_map(|table| package.manifest[table].get(name))?))
            })
        };
        let declared = declaration(name).map(|(folder, range)| (folder, range.as_str().unwrap_or("")));
        let local = |folder: Option<String>| folder.and_then(|folder| self.at(&folder)).map(Provider::Local);
        match declared.and_then(|(folder, range)| Some((folder, range.split_once(':')?))) {
            Some((from, ("file" | "link" | "portal", place))) => {
                return local(path::join(from, place)).unwrap_or(Provider::External);
            }
            Some((from, ("workspace", place))) if place.starts_with('.') => {
                return local(path::join(from, place)).unwrap_or(Provider::Unknown);
            }
            Some((_, ("workspace", range))) => {
                let real_name = range.rsplit_once('@').map_or(name, |(real, _)| real);
                let root = above.last().filter(is_named).map(|root| Provider::Local(root));
                return self.member(real_name, folder).or(root).unwrap_or(Provider::Unknown);
            }
            Some((_, (protocol, _))) if protocol != "catalog" => return Provider::External,
            _ => {}
        }
        match (self.member(name, folder), declared) {
            (Some(Provider::Local(member)), Some((_, range))) if is_other_major(range, &member.manifest["version"]) => {
                Provider::External
            }
            (Some(provider), _) => provider,
            (None, Some(_)) => Provider::External,
            (None, None)
                if declaration(&format!("@types/{}", name.trim_start_matches('@').replace('/', "__"))).is_some() =>
            {
                Provider::External
            }
            (None, None) => Provider::Unknown,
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
        if found.next().is_some() { Some(Provider::Ambiguous) } else { self.at(only).map(Provider::Local) }
    }
}

/// A range that the workspace's own version cannot satisfy is installed from the registry.
fn is_other_major(range: &str, version: &Value) -> bool {
    let major = |text: &str| text.split('.').next().and_then(|major| major.parse::<u32>().ok());
    let wanted = major(range.trim_start_matches(['^', '~'])).filter(|_| !range.contains([' ', '|']));
    wanted.zip(version.as_str().and_then(major)).is_some_and(|(wanted, own)| wanted != own && own != 0)
}

/// The `packages` list of `pnpm-workspace.yaml`, in block or flow style.
fn pnpm_patterns(text: &str) -> Vec<String> {
    let mut lines = text
        .lines()
        .map(|line| line.split(" #").next().unwrap_or(line))
        .skip_while(|line| !line.starts_with("packages:"));
    let first = lines.next().map_or("", |line| &line["packages:".len()..]);
    let rest = lines.take_while(|line| !line.starts_with(|first: char| first.is_alphabetic()));
    let items =
        [first].into_iter().chain(rest).map(str::trim).filter(|line| !line.starts_with('#')).flat_map(
            |line| match line.strip_prefix('-') {
                Some(item) => vec![item],
                None => line.split(',').collect(),
            },
        );
    items
        .map(|item| item.trim_matches([' ', '[', ']', '"', '\'']))
        .filter(|item| !item.is_empty())
        .map(String::from)
        .collect()
}

/// The targets that an `exports` or `imports` map gives a key, best first. Those of inactive conditions come last,
/// since any of them may be the one that leads to the source.
pub fn map_targets(map: &Value, key: &str, is_active: &dyn Fn(&str) -> bool) -> Vec<String> {
    let has_subpaths = entries(map).any(|(name, _)| name.starts_with(['.', '#']));
    let matching = entries(map).filter_map(|(name, target)| {
        let (prefix, suffix) = name.split_once('*')?;
        Some(((prefix.len(), name.len()), target, key.strip_prefix(prefix)?.strip_suffix(suffix)?))
    });
    let (target, star) = match map.get(key) {
        Some(target) => (target, ""),
        None if !has_subpaths && key == "." => (map, ""),
        None => matching.max_by_key(|(rank, ..)| *rank).map_or((&Value::Null, ""), |(_, target, star)| (target, star)),
    };
    let (mut targets, mut pending) = (Vec::new(), vec![(target, true)]);
    while let Some((target, active)) = pending.pop() {
        match target {
            Value::String(path) => targets.push((!active, path.replace('*', star))),
            Value::Array(choices) => pending.extend(choices.iter().rev().map(|choice| (choice, active))),
            Value::Object(conditions) => {
                pending.extend(conditions.iter().rev().map(|(name, inner)| (inner, active && is_active(name))))
            }
            _ => {}
        }
    }
    targets.sort_by_key(|(is_inactive, _)| *is_inactive);
    targets.into_iter().map(|(_, target)| target).collect()
}
