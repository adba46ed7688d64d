//! The libraries that Cargo may publish, and the items that other crates can name.

use super::manifest::{Manifest, Setting};
use crate::languages::checker::is_among;
use crate::languages::publishing::Promise;
use crate::languages::publishing::{Types, folders_with_manifests};
use crate::model::index::scopes::ScopeId;
use crate::model::index::types::Access;
use crate::semantic::{Member, Semantics, Symbol};
use regex::Regex;
use rustc_hash::FxHashSet;
use std::sync::LazyLock;

use super::names::layout;
use crate::base::path;
use crate::base::text::has_word;
use crate::languages::publishing::{Package, Publishing, manifests};
use crate::model::facts::{Form, Selector};
use crate::model::index::types::Modifiers;
use crate::model::index::{Holder, Kind};
use crate::model::language::Language;
use crate::model::view::{FileId, View};
use crate::semantic::{Lookup, ModuleId, Names, Target};

pub const PUBLISHING: Publishing = Publishing {
    packages: |names| {
        manifests(names.view, &["Cargo.toml"])
            .filter_map(|it| package(names.view, it))
            .collect()
    },
    public_names,
    is_public_member: |_| true,
    separator: "::",
    // A private module may share its name with a public function.
    leads_into_module: |names, module, name| {
        !layout(names, module.file)
            .children(module.scope)
            .any(|it| it.name == name && !it.is_published)
    },
    folders_of: folders_with_manifests,
    types: &PublishedTypes,
};

/// `From`, `TryFrom`, `Display` and `Clone` bring these, so a type may keep one whose `impl` is gone.
const GIVEN_BY_OTHER_TRAITS: [&str; 4] = ["Into", "TryInto", "ToString", "ToOwned"];

static IMPLEMENTATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\bimpl(?:<(?:'\w+,?\s*)*(?<generic>[A-Za-z][^{]*?)?>)?\s+(?:\w+::)*(?<name>\w+)(?<arguments><[^{]*?>)\s+for\s+(?<subject>\w+)").expect("a valid regex")
});

struct PublishedTypes;

impl Types for PublishedTypes {
    /// What a trait brings belongs to the trait, and a field and a method may have one name.
    fn members<'a>(&self, semantics: &Semantics<'a>, holder: Symbol) -> Vec<(Access, Member<'a>)> {
        let types = semantics.lineage(holder).types.into_iter().filter(|own| {
            *own == holder
                || (own.kind(semantics) != Kind::Interface
                    && !holder.modifiers(semantics).contains(Modifiers::VARIANT))
        });
        types
            .flat_map(|own| own.members(semantics))
            .map(|member| {
                (
                    if member.definition.is_some() {
                        Access::Method
                    } else {
                        Access::Field
                    },
                    member,
                )
            })
            .collect()
    }

    /// A literal or a `match` must list every field or variant.
    fn asks_for(&self, _: &Semantics<'_>, _: Symbol, member: &Member<'_>) -> bool {
        member.definition.is_none()
    }

    fn is_closed(
        &self,
        semantics: &Semantics<'_>,
        holder: Symbol,
        has_secret: bool,
        is_offered: &dyn Fn(Symbol) -> bool,
    ) -> bool {
        has_secret
            || match holder.kind(semantics) {
                Kind::Interface => !semantics.lineage(holder).types[1..]
                    .iter()
                    .all(|base| is_offered(*base)),
                _ => holder.modifiers(semantics).contains(Modifiers::EXTENSIBLE),
            }
    }

    fn may_supply(&self, semantics: &Semantics<'_>, _: Symbol, member: &str, _: &[&str]) -> bool {
        is_made_by_macro(&semantics.names, member)
    }

    /// Derived or written out.
    fn foreign_bases(&self, semantics: &Semantics<'_>, holder: Symbol) -> Vec<String> {
        if holder.modifiers(semantics).contains(Modifiers::VARIANT) {
            return Vec::new();
        }
        let lineage = semantics.lineage(holder);
        let files: FxHashSet<_> = lineage
            .foreign_places
            .iter()
            .flatten()
            .map(|(file, _)| *file)
            .collect();
        let texts = Vec::from_iter(
            files
                .into_iter()
                .filter_map(|file| semantics.names.view.read(file)),
        );
        let headers = Vec::from_iter(
            texts
                .iter()
                .flat_map(|text| IMPLEMENTATION.captures_iter(text))
                .filter(|found| &found["subject"] == holder.name(semantics)),
        );
        // One that has type parameters may stand for any other.
        let forms = |name: &str| {
            let own = headers
                .iter()
                .filter(|found| &found["name"] == name)
                .map(|found| {
                    if found.name("generic").is_some() {
                        name.into()
                    } else {
                        format!("{name}{}", found["arguments"].replace(' ', ""))
                    }
                });
            Some(Vec::from_iter(own))
                .filter(|own| !own.is_empty())
                .unwrap_or_else(|| vec![name.into()])
        };
        let all = lineage.foreign.iter().copied().chain(
            holder
                .decorators(semantics)
                .flat_map(super::extract::attributes::derives),
        );
        all.filter(|name| !name.is_empty() && !GIVEN_BY_OTHER_TRAITS.contains(name))
            .flat_map(forms)
            .collect()
    }

    fn is_exact(&self) -> bool {
        true
    }

    fn can_tell(&self, attribute: &str) -> bool {
        attribute.split(['(', ' ', '=']).next().is_some_and(|name| {
            is_among(
                "cfg deprecated export_name must_use no_mangle repr target_feature unsafe",
                name,
            )
        })
    }

    /// A path names what its last part does, however it was imported.
    fn plain_name<'n>(&self, name: &'n str) -> &'n str {
        name.strip_prefix("crate::")
            .or_else(|| name.strip_prefix("std::"))
            .or_else(|| name.strip_prefix("core::"))
            .or_else(|| name.strip_prefix("alloc::"))
            .and_then(|path| path.rsplit("::").next())
            .unwrap_or(name)
    }

    fn is_nominal(&self, _: Kind) -> bool {
        true
    }
}

fn is_made_by_macro(names: &Names<'_>, method: &str) -> bool {
    let head = format!("fn {method}");
    names
        .facts
        .mentioning(Language::Rust, method)
        .into_iter()
        .any(|file| {
            let text = names.view.read(file).unwrap_or_default();
            let lines: Vec<u32> = (1..)
                .zip(text.lines())
                .filter(|(_, it)| has_word(it, &head))
                .map(|(line, _)| line)
                .collect();
            let definitions = names
                .facts
                .symbols(file)
                .into_iter()
                .flat_map(|it| &it.definitions);
            definitions.filter(|it| it.kind == Kind::Macro).any(|it| {
                lines
                    .iter()
                    .any(|line| (it.line..=it.last_line).contains(line))
            })
        })
}

fn package(view: &View, file: FileId) -> Option<Package> {
    let (manifest, folder) = (
        Manifest::of(view, file).ok()?,
        path::parent(view.path(file)),
    );
    let (own, above) = (
        manifest.package.as_ref()?,
        Manifest::workspace_above(view, folder),
    );
    let publish = match &own.publish {
        Some(Setting::Other(_)) => &above.as_ref()?.1.workspace.as_ref()?.package.publish,
        publish => publish,
    };
    let is_private = own.version.is_none()
        || matches!(publish, Some(Setting::Switch(false)))
        || publish
            .as_ref()
            .and_then(Setting::given)
            .is_some_and(Vec::is_empty);
    let (name, library) = (
        manifest.name().filter(|_| !is_private)?,
        manifest.library_name()?,
    );
    let root = view.find(&path::join(folder, manifest.library_path())?)?;
    Some(Package {
        name: name.into(),
        folder: folder.into(),
        entries: vec![(library, Some(root))],
        promises: manifest
            .offered_features()
            .filter(|feature| !feature.starts_with('_'))
            .map(|feature| Promise::of_package(name, "feature", feature, file))
            .collect(),
    })
}

fn public_names<'a>(names: &Names<'a>, start: ModuleId) -> Vec<&'a str> {
    let (mut found, mut pending, mut seen) = (
        exported_macros(names, start),
        vec![start],
        FxHashSet::default(),
    );
    while let Some(module) = pending.pop() {
        let (Some(facts), Some(symbols), true) = (
            names.facts.get(module.file),
            names.facts.symbols(module.file),
            seen.insert(module),
        ) else {
            continue;
        };
        let is_for_tests = |line: u32| facts.surface().is_for_tests(line);
        let items = symbols
            .nodes()
            .filter(|(id, _)| symbols.holder(*id) == Some(Holder::Module(module.scope)))
            .map(|(id, _)| symbols.definition(id));
        found.extend(
            items
                .filter(|it| !it.modifiers.contains(Modifiers::PRIVATE) && !is_for_tests(it.line))
                .map(|item| {
                    symbols
                        .decorators(item)
                        .find_map(|attribute| {
                            attribute
                                .strip_prefix("proc_macro_derive(")?
                                .split([',', ')'])
                                .next()
                        })
                        .unwrap_or(symbols.text(item.name))
                }),
        );
        found.extend(
            layout(names, module.file)
                .children(module.scope)
                .filter(|it| it.is_published && !it.is_template)
                .map(|it| it.name.as_str()),
        );
        let hidden = facts
            .module
            .context
            .rust()
            .map_or(&[][..], |it| &it.hidden_uses);
        for (index, import) in (0..).zip(facts.module.imports.iter()) {
            if import.form != Form::ReExport
                || import.scope != module.scope
                || hidden.contains(&import.line)
                || is_for_tests(import.line)
            {
                continue;
            }
            match (
                import.selectors.first().map_or("_", Selector::local),
                names.imported(module.file, index, Some(0)),
            ) {
                (Selector::ALL, Lookup::Found(sources)) => {
                    pending.extend(sources.targets.iter().filter_map(|it| {
                        if let Target::Module(it) = it {
                            Some(it)
                        } else {
                            None
                        }
                    }))
                }
                (Selector::ALL | "_", _) => {}
                (name, _) => found.push(name),
            }
        }
    }
    found
}

/// They are named from the root, whichever file has them.
fn exported_macros<'a>(names: &Names<'a>, module: ModuleId) -> Vec<&'a str> {
    let place = names.view.path(module.file);
    let files = names
        .view
        .within(path::parent(place))
        .filter(|_| module.scope == ScopeId::FILE && path::file_name(place) == "lib.rs");
    let of_file = |file: FileId| {
        let is_hidden = move |name: &str| {
            let mut own = names
                .facts
                .symbols(file)
                .into_iter()
                .flat_map(|symbols| symbols.definitions.iter().map(move |it| (symbols, it)));
            own.any(|(symbols, it)| {
                it.kind == Kind::Macro
                    && symbols.text(it.name) == name
                    && symbols.decorators(it).any(|it| it == "doc(hidden)")
            })
        };
        let all = names
            .facts
            .module(file)
            .and_then(|it| it.context.rust())
            .into_iter()
            .flat_map(|it| &it.exported_macros);
        all.map(|it| it.as_str()).filter(move |it| !is_hidden(it))
    };
    files.flat_map(of_file).collect()
}
