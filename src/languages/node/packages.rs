//! Packages that are there without being declared, and files that a package offers to others.

use super::manifest::{self, Manifest};
use super::resolve::packages::split;
use crate::base::path;
use crate::base::text::{fits, has_word};
use crate::languages::PackageRules;
use crate::model::facts::FactTable;
use crate::model::language::is_fixture;
use crate::model::view::{FileId, View};

pub const RULES: PackageRules = PackageRules {
    name_of: |specifier| split(specifier).0,
    is_provided,
    is_published,
    entries_of,
};

/// For a framework or a host: the packages that it brings, or makes up.
const HOSTS: [(&str, &[&str]); 10] = [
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

fn is_provided(facts: &FactTable<'_>, importer: FileId, manifest_file: FileId, name: &str) -> bool {
    let (view, manifest) = (
        facts.view,
        Manifest::of(facts.view, manifest_file).unwrap_or_default(),
    );
    let is_declared = |package: &str| manifest.declares(package);
    let is_from_host = HOSTS
        .iter()
        .any(|(host, brought)| is_declared(host) && brought.iter().any(|it| fits(it, name)));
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
    !is_package_name(name)
        || is_run_by_deno(view, place)
        || is_declared(name)
        || is_from_host
        || FROM_THE_RUNTIME.contains(&name)
        || manifest.name.as_deref() == Some(name)
        || manifest.fields["browser"].get(name).is_some()
        || is_theme_alias
        || may_be_local(&path::child(root, "src/node_modules"))
        || may_be_local(root)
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

fn entries_of(view: &View, folder: &str) -> Option<(FileId, Vec<String>)> {
    let file = view.find(&path::child(folder, manifest::NAME))?;
    Some((file, Manifest::of(view, file).ok()?.entries.clone()))
}

/// A tool finds its configuration, and a framework its routes, whether or not anything imports them.
fn is_loaded_by_convention(manifest: &Manifest, file: &str) -> bool {
    const ROUTERS: [&str; 5] = ["nuxt", "next", "@sveltejs/kit", "astro", "@remix-run/node"];
    let has_router = ROUTERS.iter().any(|name| manifest.declares(name));
    let is_route = path::has_folder(file, &["pages", "routes", "api", "layouts", "middleware"]);
    path::file_name(file).contains(".config.") || (has_router && is_route)
}
