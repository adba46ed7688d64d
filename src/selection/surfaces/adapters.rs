//! What each framework loads around a surface, though no import says so.

use crate::analysis::State;
use crate::base::path;
use crate::model::language::is_named_as_test;
use crate::model::view::FileId;

struct Adapter {
    /// Whether a file, by its path from its package, is one of the framework's surfaces.
    has_surface: fn(&str) -> bool,
    /// The package that it is installed as.
    dependency: &'static str,
    /// The stems of the files that wrap the surfaces in their folder and below it.
    wrappers: &'static [&'static str],
    /// The starts of the paths, from the package or its source folder, that wrap all.
    outermost: &'static [&'static str],
    /// Whether a file that nothing imports, by its path from its package, is known to show on no other surface.
    stands_apart: fn(&str) -> bool,
    /// The start of the name of a file that makes its folder a layer, on which applications elsewhere may build.
    layer_marker: Option<&'static str>,
}

fn is_story(place: &str) -> bool {
    place.contains(".stories.") || place.contains(".story.")
}

fn stem(place: &str) -> &str {
    path::file_name(place)
        .split(['.', '@'])
        .next()
        .unwrap_or("")
}

const ADAPTERS: [Adapter; 4] = [
    Adapter {
        has_surface: is_story,
        dependency: "storybook",
        wrappers: &[],
        outermost: &[],
        // It loads only what its own folder names.
        stands_apart: |_| true,
        layer_marker: None,
    },
    Adapter {
        has_surface: |it| path::has_folder(it, &["app", "pages"]),
        dependency: "next",
        wrappers: &[
            "layout",
            "template",
            "loading",
            "error",
            "global-error",
            "not-found",
            "global-not-found",
            "forbidden",
            "unauthorized",
            "default",
            "_app",
            "_document",
            "_error",
        ],
        outermost: &[
            "middleware.",
            "proxy.",
            "instrumentation",
            "mdx-components.",
        ],
        stands_apart: |it| {
            path::has_folder(it, &["pages"])
                || (path::has_folder(it, &["app"])
                    && matches!(
                        stem(it),
                        "page"
                            | "route"
                            | "robots"
                            | "sitemap"
                            | "opengraph-image"
                            | "twitter-image"
                    ))
        },
        layer_marker: None,
    },
    Adapter {
        has_surface: |it| path::has_folder(it, &["routes"]),
        dependency: "@sveltejs/kit",
        wrappers: &["+layout", "+error", "+page"],
        outermost: &[
            "hooks.",
            "service-worker",
            "params/",
            "app.html",
            "error.html",
        ],
        stands_apart: |it| matches!(stem(it), "+page" | "+server"),
        layer_marker: None,
    },
    Adapter {
        has_surface: |it| path::has_folder(it, &["pages"]),
        dependency: "nuxt",
        wrappers: &[],
        outermost: &[
            "app.",
            "error.",
            "router.options.",
            "layouts/",
            "plugins/",
            "middleware/",
            "modules/",
            "server/",
        ],
        stands_apart: |it| path::has_folder(it, &["pages"]),
        layer_marker: Some("nuxt.config."),
    },
];

/// A known framework, in the package where it shows a surface.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Frame<'a> {
    adapter: usize,
    package: &'a str,
}

impl Frame<'_> {
    /// Whether the framework may load a file that nothing imports, in a way that its adapter does not list.
    pub fn may_load(&self, state: &State<'_>, file: FileId) -> bool {
        let (adapter, place) = (&ADAPTERS[self.adapter], state.path(file));
        let is_layer = |folder: &&str| {
            adapter.layer_marker.is_some_and(|marker| {
                state
                    .view
                    .starting_with(&path::child(folder, marker))
                    .next()
                    .is_some()
            })
        };
        let root = path::ancestors(path::parent(place))
            .find(|folder| *folder == self.package || is_layer(folder));
        // A wrapper in another folder wraps other surfaces.
        let is_known = |inner: &str| {
            (adapter.stands_apart)(inner)
                || (adapter.wrappers.contains(&stem(inner)) && (adapter.has_surface)(inner))
                || is_story(inner)
        };
        root.is_some_and(|root| !is_known(path::below(place, root).unwrap_or(place)))
    }
}

/// `None` when no known framework shows the file. `needs` has the dependencies of the packages around it.
pub fn around<'a>(
    state: &State<'_>,
    surface: FileId,
    package: &'a str,
    needs: &[&str],
) -> Option<(Frame<'a>, Vec<FileId>)> {
    let (view, place) = (state.view, state.path(surface));
    let previews = || {
        path::ancestors(path::parent(place))
            .map(|it| path::child(it, ".storybook"))
            .find(|it| view.within(it).next().is_some())
    };
    let index = ADAPTERS.iter().position(|it| {
        let is_installed = needs.contains(&it.dependency)
            || (it.dependency == "storybook" && previews().is_some());
        is_installed && (it.has_surface)(path::below(place, package).unwrap_or(place))
    })?;
    let (adapter, frame, mut files) = (
        &ADAPTERS[index],
        Frame {
            adapter: index,
            package,
        },
        Vec::new(),
    );
    if adapter.dependency == "storybook" {
        // Stories are often gathered from many packages by one Storybook elsewhere.
        let is_preview = |it: &FileId| path::has_folder(state.path(*it), &[".storybook"]);
        match previews() {
            Some(folder) => files.extend(view.within(&folder)),
            None => files.extend(view.files().filter(is_preview)),
        }
        return Some((frame, files));
    }
    for folder in path::ancestors(path::parent(place)).take_while(|it| path::is_within(it, package))
    {
        let wraps = |it: &FileId| {
            let stem = stem(state.path(*it));
            // A page's own data belongs to that page alone.
            adapter.wrappers.contains(&stem) && (stem != "+page" || folder == path::parent(place))
        };
        files.extend(view.children(folder).filter(wraps));
        // Next's parallel routes, and Nuxt's parent page.
        files.extend(view.starting_with(&path::child(folder, "@")));
        files.extend(view.find(&format!("{folder}.vue")));
    }
    for root in ["", "src", "app"].map(|it| path::child(package, it)) {
        for start in adapter.outermost {
            files.extend(view.starting_with(&path::child(&root, start)));
        }
    }
    files.retain(|it| !is_named_as_test(state.path(*it)));
    Some((frame, files))
}
