//! The packages that npm may publish, and the source of each way into them.

use super::manifest::{self, Manifest};
use super::packages::sources_of;
use crate::base::json::entries;
use crate::base::path;
use crate::base::text::quoted_strings;
use crate::languages::publishing::{Package, Publishing, manifests};
use crate::languages::publishing::{Types, folders_with_manifests, has_no_default};
use crate::model::index::Kind;
use crate::model::index::types::Modifiers;
use crate::model::language::is_test;
use crate::model::view::FileId;
use crate::semantic::Names;
use crate::semantic::{Member, Semantics, Symbol};

pub const PUBLISHING: Publishing = Publishing {
    packages: |names| {
        manifests(names.view, &[manifest::NAME])
            .filter_map(|it| package(names, it))
            .collect()
    },
    public_names: |names, module| names.offered_names(module),
    is_public_member: |name| !name.starts_with('#') && name != "constructor",
    separator: ".",
    leads_into_module: |_, _, _| true,
    folders_of: folders_with_manifests,
    types: &PublishedTypes,
};

struct PublishedTypes;

impl Types for PublishedTypes {
    /// A literal can make an interface or an object type.
    fn asks_for(&self, semantics: &Semantics<'_>, holder: Symbol, member: &Member<'_>) -> bool {
        holder.modifiers(semantics).contains(Modifiers::RECORD)
            && holder.kind(semantics) != Kind::Constant
            && has_no_default(member)
    }
}

fn package(names: &Names<'_>, file: FileId) -> Option<Package> {
    let (manifest, folder) = (
        Manifest::of(names.view, file).ok()?,
        path::parent(names.view.path(file)),
    );
    let (name, fields) = (
        manifest.name.clone().filter(|_| !manifest.is_private)?,
        &manifest.fields,
    );
    let mut ways: Vec<_> = entries(&fields["exports"])
        .filter(|(key, it)| key.starts_with('.') && !it.is_null())
        .map(|(key, it)| (key.as_str(), it.to_string()))
        .collect();
    if ways.is_empty() {
        ways.push((
            ".",
            ["exports", "types", "typings", "module", "main"]
                .map(|it| fields[it].to_string())
                .join(" "),
        ));
    }
    let mut found = Vec::new();
    for (way, targets) in ways
        .iter()
        .filter(|(way, _)| !matches!(path::extension(way), "json" | "css"))
    {
        let targets: Vec<_> = quoted_strings(targets)
            .filter(|it| it.contains(['.', '/']))
            .collect();
        match way.split_once('*') {
            None => found.push((
                format!("{name}{}", &way[1..]),
                source(names, folder, way, &targets),
            )),
            Some((start, end)) => found.extend(
                matches(names, folder, &targets)
                    .map(|(inner, it)| (format!("{name}{}{inner}{end}", &start[1..]), Some(it))),
            ),
        }
    }
    found.sort();
    found.dedup_by(|other, first| other.0 == first.0);
    Some(Package {
        name,
        folder: folder.into(),
        entries: found,
    })
}

/// A bundle has a name of its own, and is made from the file that is named after its way in.
fn source(names: &Names<'_>, folder: &str, way: &str, targets: &[&str]) -> Option<FileId> {
    let usual = [
        format!("dist/{way}/index.js"),
        format!("dist/{way}.js"),
        format!("{way}/index.js"),
    ];
    let all = targets
        .iter()
        .copied()
        .chain(usual.iter().map(String::as_str))
        .filter_map(|it| sources_of(folder, it))
        .flatten();
    let files = all
        .filter_map(|it| names.view.find(&it))
        .filter(|it| names.view.class(*it).language().is_some());
    // Types say the most, and a file that only passes on what a build makes says nothing.
    files
        .filter_map(|it| Some((it, names.facts.surface(it)?)))
        .min_by_key(|(it, surface)| {
            (
                surface.has_dynamic_names,
                !names.view.path(*it).ends_with("ts"),
            )
        })
        .map(|(it, _)| it)
}

/// The files that fit a target with a `*`, each with what stands for that.
fn matches<'n>(
    names: &'n Names<'_>,
    folder: &str,
    targets: &[&str],
) -> impl Iterator<Item = (&'n str, FileId)> {
    let patterns: Vec<_> = targets
        .iter()
        .filter_map(|it| sources_of(folder, it))
        .flatten()
        .collect();
    let sources = names
        .view
        .within(folder)
        .filter(|it| names.view.class(*it).language().is_some() && !is_test(names.view.path(*it)));
    sources.filter_map(move |file| {
        let inner = patterns
            .iter()
            .filter_map(|it| it.split_once('*'))
            .find_map(|(start, end)| {
                names.view.path(file).strip_prefix(start)?.strip_suffix(end)
            })?;
        Some((inner, file))
    })
}
