//! Which files can alter every surface.

use crate::analysis::State;
use crate::base::glob::Globs;
use crate::base::path;
use crate::graph::walk::Search;
use crate::model::language::{CONFIG_FILE, Dialect, FileClass, is_project_file};
use crate::model::view::FileId;
use crate::resolve::Outcome;

const TOOLS: [&str; 20] = [
    "tailwind", "postcss", "vite", "webpack", "rollup", "rspack", "rsbuild", "esbuild", "next",
    "nuxt", "svelte", "astro", "vue", "babel", "uno", "panda", "remix", "craco", "theme",
    "stitches",
];

/// Theme, Tailwind, PostCSS and bundler configuration.
fn is_tool_configuration(file: &str) -> bool {
    let name = path::file_name(file).trim_start_matches('.');
    let (first, rest) = name.split_once('.').unwrap_or((name, ""));
    (TOOLS.contains(&first) && (rest.contains("config") || first == "webpack"))
        || (first == "theme" && !rest.contains("module.") && !matches!(rest, "md" | "mdx"))
        || matches!(
            first,
            "postcssrc" | "babelrc" | "swcrc" | "parcelrc" | "browserslistrc"
        )
        || path::has_folder(file, &[".storybook"])
}

fn is_stylesheet(state: &State<'_>, file: FileId) -> bool {
    state.view.class(file).dialect == Some(Dialect::Stylesheet)
}

fn is_css_module(state: &State<'_>, file: FileId) -> bool {
    is_stylesheet(state, file) && path::without_extension(state.path(file)).ends_with(".module")
}

/// Whether every way in which a plain stylesheet is loaded goes through a CSS module.
fn is_only_in_modules(state: &State<'_>, file: FileId) -> bool {
    let importers = |node: u32| state.graph.importers().of(node);
    let is_plain =
        |node: u32| is_stylesheet(state, FileId(node)) && !is_css_module(state, FileId(node));
    let users = Search::new([file.0], |node| {
        importers(node)
            .iter()
            .copied()
            .filter(move |_| is_plain(node))
    })
    .order;
    let is_module = |node: &u32| is_css_module(state, FileId(*node));
    users.iter().any(is_module)
        && users
            .iter()
            .all(|node| is_module(node) || (is_plain(*node) && !importers(*node).is_empty()))
}

/// The specifiers by which source loads a dependency's plain stylesheet, as in `reset/all.css` or `swiper/css`.
pub fn external_stylesheets<'s>(
    state: &'s State<'_>,
    file: FileId,
) -> impl Iterator<Item = &'s str> {
    let is_plain_stylesheet = |name: &&str| {
        let is_named_so = FileClass::of(name).dialect == Some(Dialect::Stylesheet)
            || name.split('/').any(|it| it == "css");
        is_named_so && !name.contains(".module.")
    };
    let external = state
        .references(file)
        .iter()
        .filter(|reference| reference.outcome == Outcome::External);
    let imports = external.filter_map(move |reference| state.import(file, reference.import));
    let for_effect = imports.filter(|import| import.selectors.is_empty());
    for_effect
        .map(|import| import.specifier.as_str())
        .filter(is_plain_stylesheet)
}

pub fn is_global(state: &State<'_>, declared: &Globs, file: FileId) -> bool {
    let place = state.path(file);
    declared.matches(place)
        || is_project_file(place)
        || &**place == CONFIG_FILE
        || state.resolution.consulted.contains(&file)
        || is_tool_configuration(place)
        || state
            .facts
            .module(file)
            .is_some_and(|module| module.has_global_style)
        || (is_stylesheet(state, file)
            && !is_css_module(state, file)
            && !is_only_in_modules(state, file))
}
