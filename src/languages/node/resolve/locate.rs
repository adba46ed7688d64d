//! Takes one specifier to a file: relative paths, aliases, `paths`, `imports`, workspace packages.

use percent_encoding::percent_decode_str;

use super::Resolver;
use super::files::{self, Matches};
use super::frameworks::Aliased;
use super::packages::{self, Package};
use super::tsconfig::Tsconfig;
use crate::base::path;
use crate::base::text::fits;
use crate::model::edge::GapKind;
use crate::model::language::{Dialect, is_declaration};
use crate::model::view::FileId;
use crate::resolve::Outcome;

/// Where an import is written.
pub struct Importer<'r, 'a> {
    pub folder: &'a str,
    pub config: &'r Tsconfig,
    pub packages: Vec<&'r Package<'a>>,
    pub is_javascript: bool,
    pub is_declaration: bool,
}

#[derive(Clone, Copy)]
pub struct Request<'s> {
    pub specifier: &'s str,
    pub is_require: bool,
    pub is_for_types: bool,
}

impl Request<'_> {
    /// Whether a condition of `exports` or `imports` holds.
    pub(super) fn meets(&self, importer: &Importer<'_, '_>, condition: &str) -> bool {
        match condition {
            "default" | "node" | "module" => true,
            "import" => !self.is_require,
            "require" => self.is_require,
            "types" => self.is_for_types,
            custom => importer
                .config
                .conditions
                .iter()
                .any(|condition| condition == custom),
        }
    }
}

pub type Located<'r> = Result<Matches<'r>, Outcome>;

pub fn is_relative(specifier: &str) -> bool {
    matches!(specifier, "." | "..") || specifier.starts_with("./") || specifier.starts_with("../")
}

pub fn names_folder(specifier: &str) -> bool {
    matches!(path::file_name(specifier), "" | "." | "..")
}

impl<'a> Resolver<'_, 'a> {
    pub(super) fn importer(&self, file: FileId) -> Importer<'_, 'a> {
        let (path, folder) = (self.project.path(file), self.project.folder(file));
        let is_javascript =
            self.project.view.class(file).dialect == Some(Dialect::Tsx) && !path.ends_with(".tsx");
        Importer {
            folder,
            config: self.tsconfigs.governing(path),
            packages: self.packages.above(folder),
            is_javascript,
            is_declaration: is_declaration(path),
        }
    }

    pub(super) fn locate(&self, importer: &Importer<'_, 'a>, request: Request<'_>) -> Located<'_> {
        let specifier = request.specifier;
        let mut places = self.places(importer, specifier);
        if let Some(matches) = places
            .iter()
            .find_map(|place| self.file_or_folder(importer, request, place))
        {
            return Ok(matches);
        }
        let is_path = is_relative(specifier) || specifier.starts_with('/');
        let in_packages = if is_path {
            None
        } else {
            self.in_packages(importer, request)
        };
        let mut is_local_by_form = is_path
            || importer.config.paths.claims(specifier)
            || self.own_alias(specifier).is_some();
        let outcome = match in_packages {
            Some(Ok(matches)) => return Ok(matches),
            Some(Err(outcome)) if outcome.is_external() => return Err(outcome),
            Some(Err(outcome)) => Some(outcome),
            None => None,
        };

        // A framework's alias is tried last: Jest and Vitest also use them to put mocks in the place of packages.
        match self.frameworks.aliased(importer.folder, specifier) {
            Some(Aliased::Place(place, is_plain)) if !is_relative(specifier) => {
                if let Some(matches) = self.file_or_folder(importer, request, &place) {
                    return Ok(matches);
                }
                is_local_by_form |= is_plain;
                places.push(place);
            }
            Some(Aliased::External) if places.is_empty() || specifier.contains('$') => {
                return Err(Outcome::External);
            }
            _ => {}
        }
        if let Some(matches) = self.by_other_spelling(importer, request, &places) {
            return Ok(matches);
        }

        let outcome = match outcome.unwrap_or_else(|| self.absent(&places)) {
            _ if is_path && (places.is_empty() || specifier.starts_with('/')) => {
                Outcome::Gap(GapKind::Unresolved)
            }
            // A package's own entry may be built.
            Outcome::Missing
                if outcome.is_some()
                    && !specifier.starts_with('#')
                    && packages::split(specifier).1.is_empty() =>
            {
                Outcome::Undeclared(None)
            }
            Outcome::Missing if outcome.is_none() && !is_local_by_form => Outcome::Undeclared(
                importer
                    .packages
                    .iter()
                    .find(|it| it.manifest.lists_dependencies)
                    .map(|it| it.file),
            ),
            other => other,
        };
        Err(self.with_doubts(importer, specifier, outcome))
    }

    /// Weakens an outcome by what could not be read, and by what `declare module` allows.
    fn with_doubts(
        &self,
        importer: &Importer<'_, 'a>,
        specifier: &str,
        outcome: Outcome,
    ) -> Outcome {
        let has_broken_manifest = !is_relative(specifier)
            && importer
                .packages
                .iter()
                .any(|it| it.manifest.fault.is_some());
        // `*.svg` says what type a file has, and the bundler still needs the file.
        let is_about_type = |pattern: &str| {
            pattern.starts_with("*.") && files::is_asset_extension(path::extension(pattern))
        };
        let is_ambient = self
            .ambient_modules
            .iter()
            .any(|it| !is_relative(it) && !is_about_type(it) && fits(it, specifier));
        let is_certain = matches!(outcome, Outcome::Missing | Outcome::Undeclared(_));
        if is_certain
            && importer.config.is_partial
            && importer.config.lacks_only_generated
            && !has_broken_manifest
        {
            Outcome::Undeclared(None)
        } else if importer.config.is_partial || has_broken_manifest || is_ambient {
            outcome.uncertain()
        } else {
            outcome
        }
    }

    /// By the compiler's `moduleSuffixes`, or as a URL, which is what an ES module's specifier is.
    fn by_other_spelling(
        &self,
        importer: &Importer<'_, 'a>,
        request: Request<'_>,
        places: &[String],
    ) -> Option<Matches<'_>> {
        let suffixed = places.iter().flat_map(|place| {
            importer
                .config
                .module_suffixes
                .iter()
                .flat_map(move |it| [format!("{place}{it}"), format!("{place}/index{it}")])
        });
        let decoded = places
            .iter()
            .filter(|it| it.contains('%'))
            .map(|it| percent_decode_str(it).decode_utf8_lossy().into_owned());
        suffixed
            .chain(decoded)
            .find_map(|place| self.file_or_folder(importer, request, &place))
    }

    /// Where `resolve.aliases` in .opcore.json sends a specifier.
    fn own_alias(&self, specifier: &str) -> Option<String> {
        self.project
            .settings
            .values
            .resolve
            .aliases
            .iter()
            .rev()
            .find_map(|(alias, target)| {
                let rest = specifier.strip_prefix(alias)?;
                let is_whole =
                    alias.ends_with(['/', '~', ':']) || rest.is_empty() || rest.starts_with('/');
                if is_whole {
                    path::join(target, rest.trim_start_matches('/'))
                } else {
                    None
                }
            })
    }

    pub(super) fn absent(&self, places: &[String]) -> Outcome {
        let has_other_source = |place: &String| {
            let stem = files::split_extension(place).map_or(place.as_str(), |(stem, _)| stem);
            let is_compiled = |file: FileId| {
                let extension = &self.project.path(file)[stem.len() + 1..];
                matches!(
                    extension,
                    "coffee"
                        | "res"
                        | "re"
                        | "elm"
                        | "node"
                        | "wasm"
                        | "mdx"
                        | "astro"
                        | "gts"
                        | "gjs"
                        | "civet"
                        | "proto"
                )
            };
            self.project
                .view
                .starting_with(&format!("{stem}."))
                .any(is_compiled)
                || self.project.view.find(place).is_some()
        };
        let outcome = self
            .project
            .absent(places.iter().flat_map(|place| files::candidates(place)));
        if places.iter().any(has_other_source) {
            outcome.uncertain()
        } else {
            outcome
        }
    }

    /// The paths that a specifier may stand for without any package, best first.
    pub(super) fn places(&self, importer: &Importer<'_, 'a>, specifier: &str) -> Vec<String> {
        if is_relative(specifier) {
            let Some(direct) = path::join(importer.folder, specifier) else {
                return Vec::new();
            };
            let roots = &importer.config.root_dirs;
            let inner = roots
                .iter()
                .filter_map(|root| path::below(&direct, root))
                .min_by_key(|inner| inner.len());
            let merged: Vec<_> = inner
                .into_iter()
                .flat_map(|inner| roots.iter().map(move |root| path::child(root, inner)))
                .collect();
            return [direct].into_iter().chain(merged).collect();
        }
        let aliased = self.own_alias(specifier);
        let mut places: Vec<_> = aliased
            .into_iter()
            .chain(importer.config.paths.places(specifier))
            .collect();
        match specifier.strip_prefix('/') {
            // A development server's root.
            Some(rest) => {
                places.extend(importer.packages.first().into_iter().flat_map(|package| {
                    [
                        path::join(package.folder, rest),
                        path::join(&path::child(package.folder, "public"), rest),
                    ]
                    .into_iter()
                    .flatten()
                }))
            }
            None => places.extend(
                importer
                    .config
                    .base_url
                    .as_ref()
                    .and_then(|base| path::join(base, specifier)),
            ),
        }
        places
    }

    pub(super) fn file_or_folder(
        &self,
        importer: &Importer<'_, 'a>,
        request: Request<'_>,
        place: &str,
    ) -> Option<Matches<'_>> {
        let file = if !names_folder(request.specifier) {
            self.files.file(place, importer.is_javascript)
        } else {
            None
        };
        // `require` completes a path with `.js` and `.json`, never with `.cjs` or `.mjs`.
        let is_unreachable = |file: FileId| {
            let path = self.project.path(file);
            request.is_require
                && importer.is_javascript
                && path::without_extension(path) == place
                && matches!(path::extension(path), "cjs" | "mjs")
        };
        let file = file.filter(|it| !it.code.is_some_and(is_unreachable));
        // The compiler never completes a path to data, so a folder of the same name comes first.
        let is_data = |found: &Matches<'_>| {
            found.code.is_some_and(|file| {
                self.project.view.class(file).dialect.is_none() && self.project.path(file) != place
            })
        };
        let folder = || {
            self.packages
                .at(place)
                .and_then(|package| self.main_of(package, request).ok())
                .or_else(|| self.files.index(place))
        };
        let chosen = if file.as_ref().is_some_and(is_data) && !request.is_require {
            folder().or(file)
        } else {
            file.or_else(folder)
        }?;
        let has_rival = file.is_some() && self.files.index(place).is_some();
        Some(Matches {
            candidates: chosen.candidates + usize::from(has_rival),
            ..chosen
        })
    }
}
