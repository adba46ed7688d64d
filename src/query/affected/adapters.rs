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
}

const ADAPTERS: [Adapter; 4] = [
    Adapter {
        has_surface: |it| it.contains(".stories.") || it.contains(".story."),
        dependency: "storybook",
        wrappers: &[],
        outermost: &[],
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
    },
];

/// `None` when no known framework shows the file. `needs` has the dependencies of the packages around it.
pub fn around(
    state: &State<'_>,
    surface: FileId,
    package: &str,
    needs: &[&str],
) -> Option<Vec<FileId>> {
    let (view, place) = (state.view, state.path(surface));
    let previews = || {
        path::ancestors(path::parent(place))
            .map(|it| path::child(it, ".storybook"))
            .find(|it| view.within(it).next().is_some())
    };
    let adapter = ADAPTERS.iter().find(|it| {
        let is_installed = needs.contains(&it.dependency)
            || (it.dependency == "storybook" && previews().is_some());
        is_installed && (it.has_surface)(path::below(place, package).unwrap_or(place))
    })?;
    let mut files = Vec::new();
    if adapter.dependency == "storybook" {
        // Stories are often gathered from many packages by one Storybook elsewhere.
        let is_preview = |it: &FileId| path::has_folder(state.path(*it), &[".storybook"]);
        match previews() {
            Some(folder) => files.extend(view.within(&folder)),
            None => files.extend(view.files().filter(is_preview)),
        }
        return Some(files);
    }
    for folder in path::ancestors(path::parent(place)).take_while(|it| path::is_within(it, package))
    {
        let wraps = |it: &FileId| {
            let stem = path::file_name(state.path(*it))
                .split(['.', '@'])
                .next()
                .unwrap_or("");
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
    Some(files)
}
