//! References in stylesheets, with Sass's partials and index files.

use super::Resolver;
use super::locate::{Importer, Request, is_relative};
use crate::base::path;
use crate::model::edge::{EdgeKind, GapKind};
use crate::model::facts::{Form, Import};
use crate::model::language::is_settings_file;
use crate::resolve::Outcome;

fn spellings(place: &str) -> impl Iterator<Item = String> {
    let partial = path::child(path::parent(place), &format!("_{}", path::file_name(place)));
    let stems = [
        place.to_owned(),
        partial,
        path::child(place, "_index"),
        path::child(place, "index"),
    ];
    let endings = ["", ".scss", ".sass", ".less", ".styl", ".css"];
    stems
        .into_iter()
        .flat_map(move |stem| endings.map(|ending| format!("{stem}{ending}")))
}

impl<'a> Resolver<'_, 'a> {
    /// Sass and Less try even `../x` from each of their load paths.
    fn has_load_paths(&self, importer: &Importer<'_, 'a>) -> bool {
        let view = self.project.view;
        let mut nearby = path::ancestors(importer.folder).flat_map(|it| view.children(it));
        nearby.any(|file| {
            let names_them = |text: String| {
                ["includePaths", "loadPaths", "load-path", "SASS_PATH"]
                    .iter()
                    .any(|it| text.contains(it))
            };
            is_settings_file(view.path(file)) && self.project.text(file).is_ok_and(names_them)
        })
    }

    pub(super) fn style(&self, importer: &Importer<'_, 'a>, import: &Import) -> Outcome {
        let written = import
            .specifier
            .split(['?', '#'])
            .next()
            .unwrap_or("")
            .replace("%20", " ");
        let bare = written
            .strip_prefix('~')
            .filter(|rest| !rest.starts_with('/'))
            .unwrap_or(&written);
        // In CSS a name with no `./` is relative too.
        let mut places: Vec<_> = path::join(importer.folder, &written).into_iter().collect();
        places.extend(self.places(importer, bare));
        let view = self.project.view;
        let mut found = places
            .iter()
            .flat_map(|place| spellings(place))
            .find_map(|spelling| view.find(&spelling));
        if found.is_none() && !is_relative(bare) {
            match self.in_packages(
                importer,
                Request {
                    specifier: bare,
                    is_require: false,
                    is_for_types: false,
                },
            ) {
                Some(Ok(in_package)) => found = in_package.code,
                Some(Err(Outcome::External)) => return Outcome::External,
                _ => {}
            }
        }
        match found {
            Some(file) => self.project.edge(file, EdgeKind::Asset),
            None if places.is_empty() => Outcome::Gap(GapKind::Unresolved),
            None => {
                let outcome = self
                    .project
                    .absent(places.iter().flat_map(|place| spellings(place)));
                // Load paths, and URLs that are relative to the built file, are settings that we cannot see.
                if import.form == Form::Style && is_relative(bare) {
                    match outcome {
                        // With no bundler, the path is a URL that some server maps.
                        Outcome::Missing
                            if (importer.packages.is_empty() && written.ends_with(".css"))
                                || self.has_load_paths(importer) =>
                        {
                            outcome.unless_new()
                        }
                        _ => outcome,
                    }
                } else {
                    outcome.uncertain()
                }
            }
        }
    }
}
