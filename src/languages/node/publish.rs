//! The packages that npm may publish, and the source of each way into them.

use super::manifest::{self, Manifest};
use super::packages::sources_of;
use crate::base::json::entries;
use crate::base::path;
use crate::base::text::{fits, has_word};
use crate::languages::publishing::Promise;
use crate::languages::publishing::{Package, Publishing, manifests};
use crate::languages::publishing::{Types, folders_with_manifests, has_no_default};
use crate::model::index::Kind;
use crate::model::index::types::Access;
use crate::model::index::types::Modifiers;
use crate::model::language::is_test;
use crate::model::language::{Language, is_declaration};
use crate::model::view::FileId;
use crate::semantic::Names;
use crate::semantic::{Member, Semantics, Symbol};
use serde_json::Value;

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

    /// A namespace offers only what it exports, unless it is ambient.
    fn members<'a>(&self, semantics: &Semantics<'a>, holder: Symbol) -> Vec<(Access, Member<'a>)> {
        let view = semantics.names.view;
        let text = (holder.kind(semantics) == Kind::Namespace
            && !is_declaration(view.path(holder.file)))
        .then(|| view.read(holder.file))
        .flatten();
        let lines = text.as_ref().map(|text| Vec::from_iter(text.lines()));
        let is_offered = |member: &Member<'_>| {
            lines.as_ref().is_none_or(|lines| {
                lines
                    .get(member.line as usize - 1)
                    .is_some_and(|line| has_word(line, "export"))
            })
        };
        semantics
            .lineage(holder)
            .members(semantics)
            .into_iter()
            .filter(is_offered)
            .map(|member| (Access::Any, member))
            .collect()
    }

    fn may_supply(
        &self,
        semantics: &Semantics<'_>,
        holder: Symbol,
        member: &str,
        earlier: &[&str],
    ) -> bool {
        let (names, head) = (
            &semantics.names,
            format!("interface {}", holder.name(semantics)),
        );
        let augments = |file: FileId| {
            names
                .facts
                .module(file)
                .is_some_and(|module| !module.ambient_modules.is_empty())
                && names
                    .view
                    .read(file)
                    .is_some_and(|text| has_word(&text, &head))
        };
        semantics
            .lineage(holder)
            .foreign
            .iter()
            .any(|base| base.is_empty() || !earlier.contains(base))
            || names
                .facts
                .mentioning(Language::Node, member)
                .into_iter()
                .any(augments)
    }

    fn counts_arguments(&self, file: &str) -> bool {
        !super::names::is_javascript(file)
    }

    fn awaits_anything(&self) -> bool {
        true
    }

    fn plain_form(&self, name: &str, arguments: &[String]) -> Option<String> {
        match (name, arguments) {
            ("Array", [element]) if !element.contains('|') => Some(format!("{element}[]")),
            ("Array", [element]) => Some(format!("({element})[]")),
            ("ReadonlyArray", [element]) if !element.contains('|') => {
                Some(format!("readonly{element}[]"))
            }
            _ => None,
        }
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
    let (hidden, mut ways): (Vec<_>, Vec<_>) = entries(&fields["exports"])
        .filter(|(key, _)| key.starts_with('.'))
        .map(|(key, target)| (key.as_str(), target.clone()))
        .partition(|(_, target)| target.is_null());
    if ways.is_empty() {
        ways.push((
            ".",
            Value::from_iter(
                ["exports", "types", "typings", "module", "main"]
                    .map(|field| fields[field].clone()),
            ),
        ));
    }
    let (mut found, mut promises) = (
        Vec::new(),
        Vec::from_iter(
            manifest
                .commands
                .iter()
                .map(|(command, _)| Promise::of_package(&name, "command", command, file)),
        ),
    );
    for (way, target) in &ways {
        let (entry, targets) = (format!("{name}{}", &way[1..]), targets_of(target));
        if targets.iter().all(|target| {
            matches!(
                path::extension(target),
                "json" | "css" | "scss" | "svg" | "wasm"
            )
        }) && !targets.is_empty()
        {
            promises.push(Promise {
                name: entry,
                entry: None,
                manifest: file,
            });
            continue;
        }
        let loads = |loader: &&str| {
            target_for(
                if target.is_array() && fields["exports"].is_null() {
                    &fields["main"]
                } else {
                    target
                },
                loader,
            )
            .is_some_and(|(own, is_named)| {
                *loader == "import" || is_named || !is_module(fields, own)
            })
        };
        promises.extend(
            ["import", "require"]
                .into_iter()
                .filter(loads)
                .filter(|_| !way.contains('*'))
                .map(|loader| Promise {
                    name: format!("{entry} (by {loader})"),
                    entry: Some(entry.clone()),
                    manifest: file,
                }),
        );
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
    found.retain(|(entry, _)| {
        !hidden
            .iter()
            .any(|(way, _)| fits(&way[1..], &entry[name.len()..]))
    });
    found.sort();
    found.dedup_by(|other, first| other.0 == first.0);
    Some(Package {
        name,
        folder: folder.into(),
        entries: found,
        promises,
    })
}

/// A condition such as `types@<5.0` is for old compilers, and mostly leads to a stub.
fn targets_of(target: &Value) -> Vec<&str> {
    match target {
        Value::String(own) => vec![own],
        Value::Array(all) => all.iter().flat_map(targets_of).collect(),
        conditions => entries(conditions)
            .filter(|(condition, _)| !condition.starts_with("types@<"))
            .flat_map(|(_, inner)| targets_of(inner))
            .collect(),
    }
}

/// The file that Node takes for `import` or `require`, and whether a condition names that loader.
fn target_for<'t>(target: &'t Value, loader: &str) -> Option<(&'t str, bool)> {
    match target {
        Value::String(own) => Some((own, false)),
        Value::Array(all) => all
            .iter()
            .take(1)
            .find_map(|inner| target_for(inner, loader)),
        conditions => entries(conditions)
            .filter(|(condition, _)| [loader, "node", "default"].contains(&condition.as_str()))
            .find_map(|(condition, inner)| {
                target_for(inner, loader)
                    .map(|(own, is_named)| (own, is_named || condition == loader))
            }),
    }
}

fn is_module(fields: &Value, target: &str) -> bool {
    target.ends_with(".mjs") || (fields["type"] == "module" && !target.ends_with(".cjs"))
}

/// A bundle has a name of its own, and is made from the file that is named after its way in.
fn source(names: &Names<'_>, folder: &str, way: &str, targets: &[&str]) -> Option<FileId> {
    let usual = [
        format!("dist/{way}/index.js"),
        format!("dist/{way}.js"),
        format!("{way}/index.js"),
    ];
    let completed = Vec::from_iter(targets.iter().flat_map(|target| {
        [
            declarations_of(target),
            format!("{target}.js"),
            format!("{target}/index.js"),
        ]
    }));
    let all = targets
        .iter()
        .copied()
        .chain(completed.iter().map(String::as_str))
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

/// `tsc` looks for `index.d.mts` beside `index.mjs`.
fn declarations_of(target: &str) -> String {
    format!(
        "{}.d.{}",
        path::without_extension(target),
        path::extension(target).replace("js", "ts")
    )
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
