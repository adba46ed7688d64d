//! The distributions that a build publishes, and the names that are public by convention.

use std::collections::BTreeSet;

use super::manifest::{Manifest, normalised};
use super::names::package_folder;
use crate::base::json::{entries, parse_toml};
use crate::base::path;
use crate::base::text::has_word;
use crate::languages::checker::is_among;
use crate::languages::publishing::Promise;
use crate::languages::publishing::{Package, Publishing, manifests};
use crate::languages::publishing::{Types, folders_with_manifests, has_no_default};
use crate::model::facts::Selector;
use crate::model::index::types::Modifiers;
use crate::model::index::uses::Marks;
use crate::model::language::is_named_as_test;
use crate::model::language::{Language, is_test};
use crate::model::view::{FileId, View};
use crate::semantic::{Lookup, ModuleId, Names, Target};
use crate::semantic::{Member, Semantics, Symbol};

const MANIFESTS: [&str; 3] = ["pyproject.toml", "setup.cfg", "setup.py"];
/// Every object has these, so a class that drops its own still does.
const OF_EVERY_OBJECT: &str = "init new repr str eq ne hash format reduce reduce_ex getstate setstate slots doc dir setattr delattr \
    getattribute init_subclass post_init module name qualname annotations match_args del";

pub const PUBLISHING: Publishing = Publishing {
    packages: |names| {
        let folders: BTreeSet<_> = manifests(names.view, &MANIFESTS)
            .map(|it| path::parent(names.view.path(it)))
            .collect();
        folders
            .into_iter()
            .filter_map(|it| package(names, it))
            .collect()
    },
    public_names,
    is_public_member: |name| match name.strip_prefix("__").and_then(|it| it.strip_suffix("__")) {
        Some(hook) => !is_among(OF_EVERY_OBJECT, hook),
        None => !name.starts_with('_'),
    },
    separator: ".",
    leads_into_module: |_, _, _| false,
    folders_of: folders_with_manifests,
    types: &PublishedTypes,
};

struct PublishedTypes;

impl Types for PublishedTypes {
    fn asks_for(&self, semantics: &Semantics<'_>, holder: Symbol, member: &Member<'_>) -> bool {
        member.modifiers.contains(Modifiers::PARAMETER)
            && has_no_default(member)
            && super::classes::is_built_from_fields(semantics, holder)
    }

    fn has_statics_on_instances(&self) -> bool {
        true
    }

    fn can_tell(&self, decorator: &str) -> bool {
        let name = decorator
            .split('(')
            .next()
            .and_then(|path| path.rsplit('.').next())
            .unwrap_or("");
        !is_among(
            "abstractmethod cached_property override overload property staticmethod classmethod wraps",
            name,
        )
    }

    fn plain_name<'n>(&self, name: &'n str) -> &'n str {
        match [
            "typing.",
            "typing_extensions.",
            "t.",
            "collections.abc.",
            "abc.",
        ]
        .iter()
        .find_map(|module| name.strip_prefix(module))
        .unwrap_or(name)
        {
            "List" => "list",
            "Dict" => "dict",
            "Set" => "set",
            "FrozenSet" => "frozenset",
            "Tuple" => "tuple",
            "Type" => "type",
            "Text" => "str",
            other => other,
        }
    }

    fn plain_form(&self, name: &str, arguments: &[String]) -> Option<String> {
        match name {
            "Optional" => Some(format!("{}|None", arguments.join("|"))),
            "Union" => Some(arguments.join("|")),
            _ => None,
        }
    }

    fn may_supply(
        &self,
        semantics: &Semantics<'_>,
        holder: Symbol,
        _: &str,
        earlier: &[&str],
    ) -> bool {
        let lineage = semantics.lineage(holder);
        let is_new = |base: &&str| {
            !earlier.contains(base) && !matches!(*base, "Generic" | "ABC" | "Protocol" | "object")
        };
        lineage.declares(semantics, "__getattr__")
            || lineage
                .foreign
                .iter()
                .any(|base| base.is_empty() || is_new(base))
    }
}

fn package(names: &Names<'_>, folder: &str) -> Option<Package> {
    let view = names.view;
    let files: Vec<_> = MANIFESTS
        .iter()
        .filter_map(|it| view.find(&path::child(folder, it)))
        .collect();
    let manifests: Vec<_> = files
        .iter()
        .filter_map(|it| Manifest::of(view, *it)?.ok())
        .collect();
    let texts: String = files.iter().filter_map(|it| view.read(*it)).collect();
    let is_private = ["Private::", "package-mode=false"]
        .iter()
        .any(|it| texts.replace(' ', "").contains(it));
    if is_private || !manifests.iter().any(|it| it.builds_package) {
        return None;
    }
    let name = manifests.iter().flat_map(|it| &it.own_names).next();
    let written = manifests
        .iter()
        .flat_map(|it| &it.roots)
        .filter(|(package, _)| package.is_empty())
        .filter_map(|(_, it)| path::join(folder, it));
    let mut roots = [path::child(folder, "src")]
        .into_iter()
        .chain(written)
        .chain([folder.to_owned(), path::child(folder, "lib")]);
    let (root, tops) = roots
        .find_map(|it| Some((top_level(view, &it, it == folder, name)?, it)))
        .map(|(tops, root)| (root, tops))?;
    let entry = |file: FileId| {
        let inner = path::below(super::SUPPORT.spelling.location(view.path(file)), &root)?;
        let is_public = inner
            .split('/')
            .all(|it| !it.starts_with('_') && !it.contains(['-', '.']))
            && !is_of_suite(view, file, &root);
        (is_public && tops.contains(inner.split('/').next()?) && names.facts.get(file).is_some())
            .then(|| (inner.replace('/', "."), Some(file)))
    };
    let mut entries: Vec<_> = view
        .within(&root)
        .filter(|it| view.class(*it).language() == Some(Language::Python))
        .filter_map(entry)
        .collect();
    // A module's own text counts, and not its stub.
    entries.sort();
    entries.dedup_by(|stub, own| stub.0 == own.0);
    Some(Package {
        name: name
            .map_or(*tops.first()?, String::as_str)
            .replace('_', "-"),
        folder: folder.into(),
        entries,
        promises: files
            .iter()
            .flat_map(|file| promises(view, *file, name.map_or("", String::as_str)))
            .collect(),
    })
}

/// A package such as `kit.test` may offer help with testing. One that holds tests does not.
fn is_of_suite(view: &View, file: FileId, root: &str) -> bool {
    let holds_tests = |folder: &str| {
        view.within(folder)
            .any(|inner| is_named_as_test(view.path(inner)))
    };
    let is_suite = |folder: &str| {
        folder.len() > root.len()
            && (path::file_name(folder) == "tests"
                || (path::file_name(folder) == "test" && holds_tests(folder)))
    };
    is_test(path::file_name(view.path(file)))
        || path::ancestors(path::parent(view.path(file))).any(is_suite)
}

fn promises(view: &View, manifest: FileId, package: &str) -> Vec<Promise> {
    let whole: serde_json::Value = view
        .read(manifest)
        .filter(|_| view.path(manifest).ends_with(".toml"))
        .and_then(|text| parse_toml(&text).ok())
        .unwrap_or_default();
    let (project, poetry) = (&whole["project"], &whole["tool"]["poetry"]);
    let tables = [
        ("command", &project["scripts"]),
        ("command", &project["gui-scripts"]),
        ("command", &poetry["scripts"]),
        ("extra", &project["optional-dependencies"]),
        ("extra", &poetry["extras"]),
    ];
    tables
        .into_iter()
        .flat_map(|(noun, table)| {
            entries(table).map(move |(name, _)| Promise::of_package(package, noun, name, manifest))
        })
        .collect()
}

/// The packages in a folder. The project's own folder holds more than it publishes, so there one that has its name stands alone.
fn top_level<'v>(
    view: &'v View,
    root: &str,
    is_shared: bool,
    name: Option<&String>,
) -> Option<BTreeSet<&'v str>> {
    let sources = view
        .within(root)
        .filter(|it| view.class(*it).language() == Some(Language::Python));
    let inner: Vec<_> = sources
        .filter_map(|it| path::below(view.path(it), root))
        .collect();
    let named = inner
        .iter()
        .filter_map(|it| it.split(['/', '.']).next())
        .filter(|it| Some(&normalised(it)) == name);
    let packages = inner
        .iter()
        .filter_map(|it| package_folder(it))
        // A folder with no `__init__.py` may be a namespace. Beside other things, it is one only if the distribution is named after it.
        .filter(|package| {
            !package.is_empty()
                && (!package.contains('/')
                    || !is_shared
                    || name == Some(&normalised(&package.replace('/', "-"))))
        })
        .filter_map(|package| package.split('/').next());
    let mut tops: BTreeSet<_> = named.collect();
    if tops.is_empty() || !is_shared {
        tops.extend(packages.filter(|it| {
            !is_among(
                "test tests testing doc docs examples benchmarks scripts tools",
                it,
            )
        }));
    }
    (!tops.is_empty()).then_some(tops)
}

fn public_names<'a>(names: &Names<'a>, module: ModuleId) -> Vec<&'a str> {
    let Some(facts) = names.facts.get(module.file) else {
        return Vec::new();
    };
    let surface = facts.surface();
    let listed = surface.exports.iter().map(|it| it.name.as_str());
    if surface.is_authoritative {
        return listed.collect();
    }
    let folder = package_folder(names.view.path(module.file));
    // A package offers what it takes from below itself, or takes for no use of its own. What is foreign, such as `os`, is not its to offer.
    let is_passed_on = |name: &&str| {
        let (Some(folder), Lookup::Found(found)) = (folder, names.lookup(module, name)) else {
            return false;
        };
        let is_used = || {
            names.facts.symbols(module.file).is_some_and(|it| {
                it.uses()
                    .iter()
                    .any(|used| it.last_name_of(used.expression) == Some(name))
            })
        };
        found.targets.iter().any(|it| matches!(it, Target::Declared(home, _) if home.file != module.file && (path::is_within(names.view.path(home.file), folder) || !is_used())))
    };
    let bound = surface
        .bindings
        .iter()
        .filter(|it| !it.marks.intersects(Marks::ERASED | Marks::IN_MAIN))
        .map(|it| it.name.as_str());
    let is_imported_as_itself = |name: &str| {
        names
            .view
            .read(module.file)
            .is_some_and(|text| has_word(&text, &format!("{name} as {name}")))
    };
    // `ssl = None` only stands in for an import that failed.
    let own = bound.filter(|name| {
        !facts.bindings(name).iter().any(|it| it.is_import())
            || is_passed_on(name)
            || (facts
                .bindings(name)
                .iter()
                .any(|binding| !binding.marks.contains(Marks::FOR_READING))
                && is_imported_as_itself(name))
    });
    let behind_stars = facts
        .imports_binding(Selector::ALL)
        .next()
        .map(|_| names.offered_names(module))
        .unwrap_or_default();
    let starred = behind_stars
        .into_iter()
        .filter(|it| facts.bindings(it).is_empty())
        .filter(is_passed_on);
    own.chain(starred)
        .filter(|it| !it.starts_with('_'))
        .chain(listed)
        .collect()
}
