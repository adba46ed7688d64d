//! Takes one specifier to a file: relative paths, aliases, `paths`, `imports`, workspace packages.

use percent_encoding::percent_decode_str;

use super::files::{self, EXTENSIONS, Matches};
use super::frameworks::Aliased;
use super::packages::{self, Package, Provider};
use super::tsconfig::Tsconfig;
use super::{Resolver, builtins};
use crate::base::path;
use crate::base::text::fits;
use crate::model::edge::GapKind;
use crate::model::language::{Dialect, is_declaration};
use crate::model::view::FileId;
use crate::resolve::Outcome;

const OUTPUT_FOLDERS: [&str; 3] = ["dist", "lib", "build"];
const FORMAT_FOLDERS: [&str; 7] = ["esm", "cjs", "es", "mjs", "commonjs", "types", "src"];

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
    fn meets(&self, importer: &Importer<'_, '_>, condition: &str) -> bool {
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
                    .find(|it| it.lists_dependencies())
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
        let has_broken_manifest =
            !is_relative(specifier) && importer.packages.iter().any(|it| it.manifest.is_null());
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

    fn absent(&self, places: &[String]) -> Outcome {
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

    fn file_or_folder(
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
        // Only strict resolution asks whether a folder was a candidate too.
        let has_rival = self.project.settings.is_strict()
            && file.is_some()
            && self.files.index(place).is_some();
        Some(Matches {
            candidates: chosen.candidates + usize::from(has_rival),
            ..chosen
        })
    }

    /// `None` when no package has a claim to the specifier.
    pub(super) fn in_packages(
        &self,
        importer: &Importer<'_, 'a>,
        request: Request<'_>,
    ) -> Option<Located<'_>> {
        let specifier = request.specifier;
        if builtins::contains(specifier) {
            return Some(Err(Outcome::NodeBuiltin));
        }
        if ["http:", "https:", "data:", "npm:", "jsr:"]
            .iter()
            .any(|scheme| specifier.starts_with(scheme))
        {
            return Some(Err(Outcome::External));
        }
        if specifier.starts_with('#') {
            let package = importer.packages.first()?;
            let targets = packages::map_targets(&package.manifest["imports"], specifier, &|it| {
                request.meets(importer, it)
            });
            return match targets.first()? {
                bare if !bare.starts_with(['.', '#']) => self.in_packages(
                    importer,
                    Request {
                        specifier: bare,
                        ..request
                    },
                ),
                _ => Some(self.first_of(package, &targets)),
            };
        }
        let (name, subpath) = packages::split(specifier);
        let package = match self
            .packages
            .provider(name, importer.folder, &importer.packages)
        {
            Provider::Local(package) => package,
            Provider::External => return Some(Err(Outcome::External)),
            Provider::Ambiguous => return Some(Err(Outcome::Gap(GapKind::Ambiguous))),
            Provider::Unknown => return self.in_committed_modules(importer, request),
        };
        Some(self.in_package(importer, request, package, subpath))
    }

    /// Some projects commit a `node_modules` folder, to give local code a bare name.
    fn in_committed_modules(
        &self,
        importer: &Importer<'_, 'a>,
        request: Request<'_>,
    ) -> Option<Located<'_>> {
        let (name, subpath) = packages::split(request.specifier);
        path::ancestors(importer.folder)
            .map(|above| path::child(above, "node_modules"))
            .find_map(|modules| {
                match self.packages.at(&path::child(&modules, name)) {
                    Some(package) => self.in_package(importer, request, package, subpath).ok(),
                    None => self.file_or_folder(
                        importer,
                        request,
                        &path::join(&modules, request.specifier)?,
                    ),
                }
                .map(Ok)
            })
    }

    fn in_package(
        &self,
        importer: &Importer<'_, 'a>,
        request: Request<'_>,
        package: &Package<'a>,
        subpath: &str,
    ) -> Located<'_> {
        let is_active = |condition: &str| request.meets(importer, condition);
        match &package.manifest["exports"] {
            serde_json::Value::Null if subpath.is_empty() => self.main_of(package, request),
            serde_json::Value::Null => self.first_of(package, &[subpath]),
            exports => self.first_of(
                package,
                &packages::map_targets(exports, &path::child(".", subpath), &is_active),
            ),
        }
    }

    fn main_of(&self, package: &Package<'a>, request: Request<'_>) -> Located<'_> {
        let fields = match request {
            Request {
                is_for_types: true, ..
            } => ["types", "typings", "main", "module", "source"],
            _ => ["main", "module", "source", "types", "typings"],
        };
        let declared = fields
            .iter()
            .filter_map(|field| package.manifest[field].as_str());
        self.first_of(
            package,
            &declared.chain(["index", "dist/index"]).collect::<Vec<_>>(),
        )
    }

    /// The first of a package's targets that exists, or whose source does.
    fn first_of(&self, package: &Package<'a>, targets: &[impl AsRef<str>]) -> Located<'_> {
        let places: Vec<_> = targets
            .iter()
            .filter_map(|target| path::join(package.folder, target.as_ref()))
            .collect();
        let exists = |place: &str| {
            self.files
                .file(place, false)
                .or_else(|| self.files.index(place))
        };
        let source = |place: &str| {
            let sources = self.sources_of(package, place);
            let compiled = |source: &String| {
                self.files
                    .with_stem(files::split_extension(source)?.0, &EXTENSIONS[..11])
            };
            sources
                .iter()
                .find_map(|source| compiled(source).or_else(|| exists(source)))
        };
        places
            .iter()
            .find_map(|place| exists(place).or_else(|| source(place)))
            .ok_or_else(|| self.absent(&places))
    }

    /// Where the source of a file of unbuilt output may be.
    pub(super) fn sources_of(&self, package: &Package<'a>, output: &str) -> Vec<String> {
        let conventional = path::child(package.folder, "src");
        let mut sources = Vec::new();
        for config in self.tsconfigs.in_folder(package.folder) {
            for inner in config
                .out_dirs
                .iter()
                .filter_map(|out| path::below(output, out))
            {
                let roots = config
                    .root_dir
                    .as_deref()
                    .map_or(vec![&*conventional, package.folder], |root| vec![root]);
                sources.extend(roots.into_iter().map(|root| path::child(root, inner)));
            }
        }
        let without = |folders: &[&str], inner: &str| {
            folders
                .iter()
                .find_map(|folder| path::below(inner, folder).map(String::from))
        };
        if let Some(inner) =
            path::below(output, package.folder).and_then(|inner| without(&OUTPUT_FOLDERS, inner))
        {
            sources.push(path::child(&conventional, &inner));
            sources.extend(
                without(&FORMAT_FOLDERS, &inner).map(|inner| path::child(&conventional, &inner)),
            );
        }
        sources
    }
}
