//! Packages that are there without being declared, and files that a package offers to others.

use super::manifest::{self, Manifest};
use super::names::is_javascript;
use super::resolve::files::is_asset_extension;
use super::resolve::packages::{split, types_package};
use super::resolve::{EXTENSIONS, conventional_sources, split_extension};
use crate::base::path;
use crate::base::text::quoted_strings;
use crate::base::text::{fits, has_word, word_offsets};
use crate::languages::{Declared, Entry, Need, PackageRules, Supply};
use crate::model::facts::{FactTable, Usage};
use crate::model::language::{is_fixture, is_lock_file, is_project_file, is_settings_file};
use crate::model::view::{FileId, View};

pub const RULES: PackageRules = PackageRules {
    name_of: |specifier| split(specifier).0,
    supply,
    manifests: &[manifest::NAME],
    is_fenced: true,
    declared_by: |view, file| {
        let (manifest, folder) = (
            Manifest::of(view, file).unwrap_or_default(),
            path::parent(view.path(file)),
        );
        Declared {
            name: manifest.name.clone(),
            needs: manifest.dependencies.keys().cloned().collect(),
            is_workspace: only_holds_others(view, folder, &manifest),
            native_library: None,
        }
    },
    is_published,
    entries_of,
    locked: super::locks::locked,
    version_tables: &[""],
};

/// A workspace's root may be a package too, and a lone package may keep pnpm's settings in a workspace file.
fn only_holds_others(view: &View, folder: &str, manifest: &Manifest) -> bool {
    let is_root = !manifest.workspaces.is_empty()
        || view
            .find(&path::child(folder, "pnpm-workspace.yaml"))
            .is_some();
    let has_own_code = || {
        !manifest.entries.is_empty() || view.within(&path::child(folder, "src")).next().is_some()
    };
    let is_member = |file: FileId| {
        let place = view.path(file);
        path::file_name(place) == manifest::NAME && path::parent(place) != folder
    };
    is_root && !has_own_code() && view.within(folder).any(is_member)
}

/// For a framework or a host: the packages that it brings, or makes up.
const HOSTS: [(&str, &[&str]); 11] = [
    ("unocss", &["uno.css"]),
    ("sapper", &["@sapper/*"]),
    (
        "nuxt",
        &[
            "vue",
            "vue-router",
            "h3",
            "ofetch",
            "ufo",
            "defu",
            "nitropack",
            "consola",
            "pathe",
            "@nuxt/*",
            "@vue/*",
            "@unhead/*",
            "vite",
            "unstorage",
        ],
    ),
    (
        "@docusaurus/core",
        &[
            "@docusaurus/*",
            "@theme/*",
            "@theme-original/*",
            "@site/*",
            "@generated/*",
        ],
    ),
    ("vitepress", &["vue", "@theme/*", "vite"]),
    ("next", &["server-only", "client-only", "styled-jsx"]),
    ("jest", &["@jest/*"]),
    ("vitest", &["vite"]),
    ("expo", &["expo-*", "@expo/*"]),
    ("ember-source", &["@ember/*", "@glimmer/*", "ember", "rsvp"]),
    ("gatsby", &["@reach/router"]),
];
const FROM_THE_RUNTIME: [&str; 7] = [
    "vscode", "atom", "k6", "meteor", "pnpapi", "bun", "electron",
];

/// Any other bare name is an alias, or a module that a bundler makes up.
fn is_package_name(name: &str) -> bool {
    let is_scope_alone = name.starts_with('@') && !name.contains('/');
    let starts_plainly = name
        .trim_start_matches('@')
        .starts_with(|first: char| first.is_ascii_lowercase() || first.is_ascii_digit());
    starts_plainly && !is_scope_alone && !name.contains([':', '!', '?', '$', '*', '{'])
}

/// Deno's own configuration can map bare names, so `package.json` need not list them.
fn is_run_by_deno(view: &View, file: &str) -> bool {
    path::ancestors(path::parent(file)).any(|folder| {
        ["deno.json", "deno.jsonc"]
            .iter()
            .any(|name| view.find(&path::child(folder, name)).is_some())
    })
}

fn supply(need: &Need<'_>) -> Supply {
    if is_provided(need) || is_mapped(need) {
        Supply::Sure
    } else if is_hoisted(need) {
        Supply::Hoisted
    } else if may_be_served(need) {
        Supply::Served
    } else {
        Supply::Lacking
    }
}

/// Whether a plug-in may answer to the name: it is that of an asset, and a tool's settings load plug-ins.
fn may_be_served(need: &Need<'_>) -> bool {
    let view = need.facts.view;
    let mut nearby = path::ancestors(path::parent(view.path(need.importer)))
        .flat_map(|folder| view.children(folder));
    let loads_plug_ins = |file: FileId| {
        is_settings_file(view.path(file))
            && view
                .read(file)
                .is_some_and(|text| has_word(&text, "plugins"))
    };
    !need.was_declared
        && is_asset_extension(path::extension(need.name))
        && nearby.any(loads_plug_ins)
}

/// Whether some tool's settings, or a page's import map, have the name as a key. It is then likely an alias.
fn is_mapped(need: &Need<'_>) -> bool {
    let (view, name) = (need.facts.view, need.name);
    let is_key = |text: &str, start: usize| {
        let after =
            text[start + name.len()..].trim_start_matches(['/', '*', '(', '.', '+', ')', '$']);
        let is_whole = text[..start].ends_with(['"', '\'', '^', ' ', '{']);
        is_whole && after.trim_start_matches(['"', '\'']).starts_with(':')
    };
    let nearby =
        path::ancestors(path::parent(view.path(need.importer))).flat_map(|it| view.children(it));
    let is_tools = |it: &FileId| {
        let place = view.path(*it);
        is_settings_file(place)
            && !is_project_file(place)
            && !matches!(path::extension(place), "yml" | "yaml")
    };
    let pages = view
        .files()
        .filter(|it| path::extension(view.path(*it)) == "html");
    let texts = |file| view.read(file);
    let maps = pages
        .filter_map(texts)
        .filter(|it| it.contains("importmap"));
    let mut all = nearby.filter(is_tools).filter_map(texts).chain(maps);
    all.any(|text| word_offsets(&text, name).any(|start| is_key(&text, start)))
}

/// Whether some other package needs the name or has it, and the package manager puts them all in one place.
fn is_hoisted(need: &Need<'_>) -> bool {
    let view = need.facts.view;
    let text = |folder: &str, name: &str| view.read(view.find(&path::child(folder, name))?);
    let manifest_in =
        |folder: &str| Manifest::of(view, view.find(&path::child(folder, manifest::NAME))?).ok();
    let hoists = |root: &&str| match text(root, "pnpm-workspace.yaml") {
        None if view.find(&path::child(root, "pnpm-lock.yaml")).is_none() => {
            // Yarn's own linker, Plug'n'Play, refuses what is not declared.
            text(root, ".yarnrc.yml").is_none_or(|it| it.contains("node-modules"))
        }
        settings => {
            let settings = [settings, text(root, ".npmrc")]
                .into_iter()
                .flatten()
                .collect::<String>();
            let settings = settings
                .to_lowercase()
                .replace(['-', ' '], "")
                .replace(':', "=");
            [
                "shamefullyhoist=true",
                "linker=hoisted",
                "publichoistpattern",
            ]
            .iter()
            .any(|it| settings.contains(it))
        }
    };
    let (name, types) = (need.name, types_package(need.name));
    let has_it = |file: FileId| {
        path::file_name(view.path(file)) == manifest::NAME
            && Manifest::of(view, file).is_ok_and(|it| {
                it.declares(name) || it.declares(&types) || it.name.as_deref() == Some(name)
            })
    };
    let is_workspace = |root: &str| {
        text(root, "pnpm-workspace.yaml").is_some()
            || manifest_in(root).is_some_and(|it| !it.workspaces.is_empty())
    };
    let is_locked = |root: &str| {
        let locks = view
            .children(root)
            .filter(|it| is_lock_file(path::file_name(view.path(*it))));
        let entries = [
            format!("\"node_modules/{name}\""),
            format!("\n{name}@"),
            format!("\"{name}@"),
            format!(" {name}@"),
            format!("'{name}@"),
        ];
        locks
            .filter_map(|it| view.read(it))
            .any(|text| entries.iter().any(|it| text.contains(it)))
    };
    let mut roots = path::ancestors(path::parent(view.path(need.manifest))).filter(hoists);
    roots.any(|root| {
        (is_workspace(root) && view.within(root).any(has_it))
            || (!need.was_declared && is_locked(root))
    })
}

/// Whether a framework or a host that a manifest declares brings a package, or makes it up.
pub fn is_from_host(manifest: &Manifest, name: &str) -> bool {
    HOSTS
        .iter()
        .any(|(host, brought)| manifest.declares(host) && brought.iter().any(|it| fits(it, name)))
}

/// The folders in which a package's settings tell Jest to look for bare names.
fn jest_module_folders(view: &View, root: &str, manifest: &Manifest) -> Vec<String> {
    let files = view
        .children(root)
        .filter(|file| path::file_name(view.path(*file)).starts_with("jest.config."));
    let mut folders = Vec::new();
    for text in files
        .filter_map(|file| view.read(file))
        .chain([manifest.fields["jest"].to_string()])
    {
        let starts = ["moduleDirectories", "modulePaths"]
            .into_iter()
            .flat_map(|key| word_offsets(&text, key));
        let lists = starts.filter_map(|start| text[start..].split_once('[')?.1.split(']').next());
        folders.extend(lists.flat_map(quoted_strings).filter_map(|folder| {
            path::join(
                root,
                folder
                    .trim_start_matches("<rootDir>")
                    .trim_start_matches('/'),
            )
        }));
    }
    folders
}

fn is_provided(need: &Need<'_>) -> bool {
    let (facts, importer, manifest_file, name) =
        (need.facts, need.importer, need.manifest, need.name);
    let (view, manifest) = (
        facts.view,
        Manifest::of(facts.view, manifest_file).unwrap_or_default(),
    );
    let is_declared = |package: &str| manifest.declares(package);
    // A bundler may be told, in ways that cannot be read, to look for bare names in the project's own folders.
    let local_name = name
        .trim_start_matches('@')
        .split('/')
        .next()
        .unwrap_or(name);
    let may_be_local = |folder: &str| {
        let place = path::child(folder, local_name);
        let is_file = view
            .starting_with(&format!("{place}."))
            .any(|it| it != importer && path::without_extension(view.path(it)) == place);
        view.within(&place).next().is_some() || is_file
    };
    let root = path::parent(view.path(manifest_file));
    let place = view.path(importer);
    // These tools take aliases from their themes and add-ons.
    let is_theme_alias =
        name.starts_with('@') && path::has_folder(place, &[".vitepress", ".vuepress"]);
    // A name that TypeScript only passes on may be a type, for which `@types` is enough.
    let selectors = &need.import.selectors;
    let may_be_type = !is_javascript(place)
        && !selectors.is_empty()
        && selectors.iter().all(|it| it.usage < Usage::Value);
    !is_package_name(name)
        || (may_be_type && is_declared(&types_package(name)))
        || is_run_by_deno(view, place)
        || is_declared(name)
        || is_from_host(&manifest, name)
        || FROM_THE_RUNTIME.contains(&name)
        || manifest.name.as_deref() == Some(name)
        || manifest.fields["browser"].get(name).is_some()
        || is_theme_alias
        || may_be_local(&path::child(root, "src/node_modules"))
        || may_be_local(root)
        || jest_module_folders(view, root, &manifest)
            .iter()
            .any(|folder| may_be_local(folder))
        || may_be_local(&path::child(root, "src"))
        || is_fixture(place)
        || path::has_folder(place, &["templates", "template"])
}

fn is_published(facts: &FactTable<'_>, file: FileId, _: Option<&str>) -> bool {
    let (view, place) = (facts.view, facts.view.path(file));
    let Some(Ok(manifest)) =
        Manifest::above(view, path::parent(place)).map(|it| Manifest::of(view, it))
    else {
        return false;
    };
    let mut ways_in = manifest
        .entries
        .iter()
        .chain(manifest.scripts.iter().map(|(_, script)| script));
    let stem = path::file_name(path::without_extension(place));
    let offers_everything =
        !manifest.is_private && manifest.fields["exports"].to_string().contains('*');
    offers_everything
        || ways_in.any(|it| has_word(it, stem))
        || is_loaded_by_convention(&manifest, place)
}

/// The files that an entry is, or may be built from.
pub fn sources_of(folder: &str, written: &str) -> Option<Vec<String>> {
    let own = path::join(folder, written)?;
    let compiled = conventional_sources(folder, &own)
        .into_iter()
        .flat_map(|source| {
            let stem = split_extension(&source)
                .map_or(source.as_str(), |it| it.0)
                .to_owned();
            EXTENSIONS
                .into_iter()
                .flat_map(move |it| [format!("{stem}.{it}"), format!("{stem}/index.{it}")])
        });
    Some([own].into_iter().chain(compiled).collect())
}

fn entries_of(view: &View, folder: &str) -> Option<(FileId, Vec<Entry>)> {
    let file = view.find(&path::child(folder, manifest::NAME))?;
    let entry = |written: &String| {
        Some(Entry {
            written: written.clone(),
            sources: sources_of(folder, written)?,
        })
    };
    Some((
        file,
        Manifest::of(view, file)
            .ok()?
            .entries
            .iter()
            .filter_map(entry)
            .collect(),
    ))
}

/// A tool finds its configuration, and a framework its routes, whether or not anything imports them.
fn is_loaded_by_convention(manifest: &Manifest, file: &str) -> bool {
    const ROUTERS: [&str; 5] = ["nuxt", "next", "@sveltejs/kit", "astro", "@remix-run/node"];
    let has_router = ROUTERS.iter().any(|name| manifest.declares(name));
    let is_route = path::has_folder(file, &["pages", "routes", "api", "layouts", "middleware"]);
    path::file_name(file).contains(".config.") || (has_router && is_route)
}

/// Whether a file's package promises that loading its modules does nothing.
pub fn is_free_of_side_effects(view: &View, file: FileId) -> bool {
    let manifest = Manifest::above(view, path::parent(view.path(file)))
        .and_then(|it| Manifest::of(view, it).ok());
    manifest.is_some_and(|it| it.fields["sideEffects"] == false)
}
