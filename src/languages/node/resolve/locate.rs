//! Takes one specifier to a file: relative paths, aliases, `paths`, `imports`, workspace packages.

use percent_encoding::percent_decode_str;

use super::Resolver;
use super::files::{self, Matches};
use super::frameworks::Aliased;
use super::packages::{self, Package, Provider};
use super::tsconfig::Tsconfig;
use crate::base::path;
use crate::base::text::fits;
use crate::languages::node::packages::is_from_host;
use crate::model::edge::GapKind;
use crate::model::language::{Dialect, is_auxiliary, is_declaration};
use crate::model::view::FileId;
use crate::resolve::Outcome;

/// Where an import is written.
pub struct Importer<'r, 'a> {
    pub folder: &'a str,
    pub config: &'r Tsconfig,
    pub packages: Vec<&'r Package<'a>>,
    pub is_javascript: bool,
    pub is_declaration: bool,
    /// It is no test, and a compiler or a bundler builds it.
    pub is_product: bool,
}

impl Importer<'_, '_> {
    /// The manifest that should declare the packages which it imports.
    pub fn manifest(&self) -> Option<FileId> {
        let listing = self
            .packages
            .iter()
            .find(|it| it.manifest.lists_dependencies);
        listing.map(|it| it.file)
    }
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
            is_product: !self.frameworks.0.is_empty() && !is_auxiliary(path),
        }
    }

    pub(super) fn locate(&self, importer: &Importer<'_, 'a>, request: Request<'_>) -> Located<'_> {
        let specifier = request.specifier;
        let mut places = self.places(importer, specifier);
        let local = places
            .iter()
            .find_map(|place| self.file_or_folder(importer, request, place));
        if let Some(matches) = local.filter(|_| !self.is_installed_namesake(importer, specifier)) {
            return Ok(matches);
        }
        if let Some(matches) = is_relative(specifier)
            .then(|| self.source_of_output(importer, request, &places))
            .flatten()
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
            // `paths` names the likeliest place, so a package's ignored output does not excuse what a wildcard would find there.
            Some(Err(Outcome::Gap(GapKind::Ignored)))
                if is_local_by_form && self.is_by_wildcard(importer, specifier) =>
            {
                None
            }
            // Nor does a package's lack of the file count, where `paths` names a place that a build may fill.
            Some(Err(Outcome::Missing | Outcome::Gap(GapKind::Unresolved)))
                if is_local_by_form
                    && self.absent(&places, importer.is_javascript) != Outcome::Missing =>
            {
                None
            }
            Some(Err(outcome)) => Some(outcome),
            None => None,
        };

        // A framework's alias is tried last: Jest and Vitest also use them to put mocks in the place of packages.
        match self.frameworks.aliased(importer.folder, specifier) {
            Some(Aliased::Place {
                place,
                root,
                is_for_tests,
            }) if !is_relative(specifier) => {
                if let Some(matches) = self.file_or_folder(importer, request, &place) {
                    // The compiler knows nothing of a test runner's aliases, and no build takes a mock.
                    let is_compiled = !importer.is_javascript && importer.config.is_written;
                    let is_mock = matches
                        .code
                        .is_some_and(|it| is_auxiliary(self.project.path(it)));
                    let is_for_tests =
                        importer.is_product && (is_mock || (is_for_tests && is_compiled));
                    return Ok(Matches {
                        is_for_tests,
                        ..matches
                    });
                }
                // A target that is nowhere was most likely misread.
                is_local_by_form |= root.is_some_and(|it| {
                    self.project
                        .view
                        .starting_with(it.trim_matches('/'))
                        .next()
                        .is_some()
                });
                places.push(place);
            }
            Some(Aliased::External) if places.is_empty() || specifier.contains('$') => {
                return Err(Outcome::External);
            }
            _ => {}
        }
        // Routers generate the types of each route.
        if specifier
            .split('/')
            .any(|it| matches!(it, "+types" | "$types"))
        {
            return Err(Outcome::External);
        }
        if let Some(matches) = self.by_other_spelling(importer, request, &places) {
            return Ok(matches);
        }

        let outcome = match outcome.unwrap_or_else(|| self.absent_for(importer, request, &places)) {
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
            Outcome::Missing
                if outcome.is_none()
                    && !is_local_by_form
                    && importer.packages.iter().any(|package| {
                        is_from_host(&package.manifest, packages::split(specifier).0)
                    }) =>
            {
                Outcome::External
            }
            Outcome::Missing if outcome.is_none() && !is_local_by_form => {
                Outcome::Undeclared(importer.manifest())
            }
            other => other,
        };
        Err(self.with_doubts(importer, specifier, outcome))
    }

    /// Whether a folder under `baseUrl` merely has the name of a declared package.
    fn is_installed_namesake(&self, importer: &Importer<'_, 'a>, specifier: &str) -> bool {
        let provider = || {
            self.packages
                .provider(specifier, importer.folder, &importer.packages)
        };
        importer.config.base_url.is_some()
            && !is_relative(specifier)
            && importer.config.paths.places(specifier).next().is_none()
            && self.own_alias(specifier).is_none()
            && matches!(provider(), Provider::External)
    }

    /// Whether a specifier names source in a package, which does not export it by that very name.
    fn is_by_wildcard(&self, importer: &Importer<'_, 'a>, specifier: &str) -> bool {
        let (name, subpath) = packages::split(specifier);
        let Provider::Local(package) =
            self.packages
                .provider(name, importer.folder, &importer.packages)
        else {
            return false;
        };
        !subpath.is_empty()
            && !files::is_asset_extension(path::extension(subpath))
            && package.manifest.fields["exports"][path::child(".", subpath)].is_null()
    }

    fn absent_for(
        &self,
        importer: &Importer<'_, 'a>,
        request: Request<'_>,
        places: &[String],
    ) -> Outcome {
        let packages = places.iter().filter_map(|it| self.packages.at(it));
        if let Some(Err(outcome)) = packages.map(|it| self.main_of(it, request)).next() {
            return outcome;
        }
        // The other `rootDirs` hold generated types, and are no likely place for code.
        let count = if is_relative(request.specifier) && !request.is_for_types {
            1
        } else {
            usize::MAX
        };
        self.absent(&places[..places.len().min(count)], importer.is_javascript)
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
        } else if importer
            .packages
            .first()
            .is_some_and(|it| it.manifest.fields["browser"].is_object())
        {
            // That field can put any file in the place of another.
            outcome.unless_new()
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

    /// What a package builds an ignored file from.
    fn source_of_output(
        &self,
        importer: &Importer<'_, 'a>,
        request: Request<'_>,
        places: &[String],
    ) -> Option<Matches<'_>> {
        let output = places.first().filter(|_| {
            self.absent(places, importer.is_javascript) == Outcome::Gap(GapKind::Ignored)
        })?;
        let package = *self.packages.above(path::parent(output)).first()?;
        self.sources_of(package, output)
            .iter()
            .find_map(|source| self.file_or_folder(importer, request, source))
    }

    pub(super) fn absent(&self, places: &[String], is_javascript: bool) -> Outcome {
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
        let mut outcomes = places
            .iter()
            .map(|it| self.project.absent(files::candidates(it, is_javascript)));
        let outcome = outcomes
            .find(|it| *it != Outcome::Missing)
            .unwrap_or(Outcome::Missing);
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
