//! TypeScript, JavaScript, components and stylesheets.

mod auto_imports;
mod builtins;
mod erasure;
pub mod files;
pub mod frameworks;
mod inherited;
mod locate;
mod package_entries;
pub mod packages;
mod path_map;
mod precedent;
mod styles;
mod tsconfig;

use self::auto_imports::AutoImports;
use self::erasure::Erasure;
use self::files::Files;
pub use self::files::{EXTENSIONS, split_extension};
use self::frameworks::Frameworks;
use self::locate::{Importer, Request, is_relative, names_folder};
pub use self::package_entries::conventional_sources;
use self::packages::{Packages, Provider};
pub use self::precedent::look_the_same;
use self::tsconfig::Tsconfigs;
use crate::base::error::Result;
use crate::base::glob::{Globs, fixed_folder};
use crate::base::path;
use crate::base::text::fits;
use crate::languages::checker::is_among;
use crate::model::edge::{EdgeKind, GapKind};
use crate::model::facts::{Form, Import};
use crate::model::language::FileClass;
use crate::model::view::FileId;
use crate::resolve::{Basis, Batch, Outcome, Part, Project, Reference, References, each_import};
use crate::semantic::Names;

pub fn resolve(project: &Project<'_>, batch: &mut Batch<'_>) -> Result<()> {
    let resolver = Resolver::new(project, batch.files)?;
    if !resolver.auto_imports.is_empty() {
        batch.rest_on_uses();
    }
    let memory = crate::semantic::NameMemory::default();
    let names = Names::new(
        project.facts,
        &resolver,
        |_| &super::names::Exports,
        &memory,
    );
    batch.resolve_each(|file| resolver.resolve(&names, file));
    Ok(())
}

struct Resolver<'p, 'a> {
    project: &'p Project<'a>,
    files: Files<'a>,
    packages: Packages<'a>,
    tsconfigs: Tsconfigs<'a>,
    frameworks: Frameworks<'a>,
    auto_imports: AutoImports,
    /// The names and patterns that `declare module` makes valid.
    ambient_modules: Vec<&'a str>,
    has_const_enums: bool,
}

/// A specifier without a bundler's loaders and query, and the kind of edge that those force.
fn undecorated(specifier: &str) -> (&str, Option<EdgeKind>) {
    if !specifier
        .bytes()
        .skip(1)
        .any(|byte| matches!(byte, b'!' | b'?' | b'#'))
    {
        return (specifier, None);
    }
    let (loaders, specifier) = specifier.rsplit_once('!').unwrap_or(("", specifier));
    let (specifier, query) = specifier.split_once('?').unwrap_or((specifier, ""));
    let says = |word: &str| loaders.contains(word) || query.contains(word);
    let forced = if says("worker") {
        Some(EdgeKind::Deferred)
    } else {
        (says("raw") || says("url")).then_some(EdgeKind::Asset)
    };
    let without_fragment = specifier
        .rsplit_once('#')
        .map(|(file, _)| file)
        .filter(|file| !path::extension(file).is_empty());
    (without_fragment.unwrap_or(specifier), forced)
}

impl<'p, 'a> Resolver<'p, 'a> {
    fn new(project: &'p Project<'a>, sources: &[FileId]) -> Result<Self> {
        let read_manifests = || -> Result<_> {
            let packages = Packages::read(project)?;
            let tsconfigs = Tsconfigs::read(project, &packages)?;
            let frameworks = Frameworks::read(project, &packages, sources)?;
            Ok((packages, tsconfigs, frameworks))
        };
        let (manifests, files) = rayon::join(read_manifests, || Files::new(project.view));
        let (packages, tsconfigs, frameworks) = manifests?;
        let auto_imports = AutoImports::read(project, &frameworks);
        let modules = sources
            .iter()
            .filter_map(|file| project.facts.module(*file));
        let has_const_enums = modules.clone().any(|module| module.has_inlined_exports);
        let ambient_modules = modules
            .flat_map(|module| &module.ambient_modules)
            .map(|name| name.as_str())
            .collect();
        Ok(Self {
            project,
            files,
            packages,
            tsconfigs,
            frameworks,
            auto_imports,
            ambient_modules,
            has_const_enums,
        })
    }

    fn resolve(&self, names: &Names<'_>, file: FileId) -> Vec<Reference> {
        let importer = self.importer(file);
        let mut references =
            each_import(self.project, file, |import, references| match import.form {
                Form::Style | Form::StyleUrl => references.add(self.style(&importer, import)),
                Form::Pattern | Form::Glob => self.pattern(&importer, import, references),
                Form::Url => references.add(self.url(&importer, import)),
                _ => {
                    let read = |erasure, references: &mut References<'_>| {
                        self.module(names, file, &importer, import, erasure, references)
                    };
                    if importer.is_javascript {
                        read(Erasure::BySyntax, references);
                    } else {
                        read(Erasure::ByUse, references);
                        references.or_by_text(|references| read(Erasure::BySyntax, references));
                    }
                }
            });
        let mut unwritten: Vec<_> = self
            .jsx_runtime(file, &importer)
            .map(Outcome::Implicit)
            .into_iter()
            .collect();
        if !self.auto_imports.is_empty() {
            let targets = self.auto_imports.targets(self.project, file);
            unwritten.extend(
                targets
                    .into_iter()
                    .map(|target| self.project.edge(target, EdgeKind::Deferred)),
            );
        }
        references.extend(unwritten.into_iter().map(|outcome| Reference {
            import: None,
            part: Part::Whole,
            outcome,
        }));
        references
    }

    /// What the compiler imports for JSX, when the view holds it.
    fn jsx_runtime(&self, file: FileId, importer: &Importer<'_, 'a>) -> Option<FileId> {
        if !self.project.is_for_queries || !self.project.path(file).ends_with("sx") {
            return None;
        }
        let source = importer.config.jsx_import_source.as_ref()?;
        let request = Request {
            specifier: &format!("{source}/jsx-runtime"),
            is_require: false,
            is_for_types: false,
        };
        self.locate(importer, request).ok()?.code
    }

    fn module(
        &self,
        names: &Names<'_>,
        file: FileId,
        importer: &Importer<'_, 'a>,
        import: &Import,
        erasure: Erasure,
        references: &mut References<'_>,
    ) {
        let (specifier, forced) = undecorated(&import.specifier);
        if !is_relative(specifier) {
            references.rest_on(Basis::Manifest);
        }
        let is_for_types = self.kind(importer, import, erasure, |_| false) == EdgeKind::TypeOnly;
        let request = Request {
            specifier,
            is_require: import.form == Form::Require,
            is_for_types,
        };
        let matches = match self.locate(importer, request) {
            Ok(matches) => matches,
            Err(outcome) => return references.add(outcome),
        };
        if let Some(target) = matches.code.filter(|_| matches.is_for_tests) {
            references.add(Outcome::Implicit(target));
            return references.add(Outcome::Undeclared(None));
        }
        if is_relative(specifier) && (matches.candidates > 1 || !matches.platforms.is_empty()) {
            references.rest_on(Basis::Choice);
        }

        // A name that cannot be followed to its end must not close a cycle, and must not pass for known either.
        let mut ran_out = false;
        let is_erased = |selector: &_| {
            let Some(target) = matches.file(true) else {
                return false;
            };
            let erased = self.is_erased(names, importer.config, target, selector);
            ran_out |= erased.is_none();
            erased.unwrap_or(true)
        };
        let kind = forced.unwrap_or_else(|| self.kind(importer, import, erasure, is_erased));
        if let Some(target) = matches.file(kind == EdgeKind::TypeOnly) {
            // A component that imports itself does so to render itself, later.
            let is_recursive = target == file
                && self
                    .project
                    .view
                    .class(file)
                    .dialect
                    .is_some_and(|it| it.is_component());
            references.add(self.project.edge(
                target,
                if is_recursive {
                    kind.max(EdgeKind::Deferred)
                } else {
                    kind
                },
            ));
        }
        // The edge stays, since a test runner may follow it all the same.
        if matches.code.is_some() && self.lacks_extension(file, importer, import) {
            references.add(Outcome::Missing);
        }
        for variant in matches.platforms.iter().filter(|variant| **variant != file) {
            references.add(self.project.edge(*variant, kind.max(EdgeKind::Deferred)));
        }
        let (name, folder) = (packages::split(specifier).0, importer.folder);
        if !is_relative(specifier)
            && self.packages.is_unlinked(name, folder, &importer.packages)
            && self.frameworks.aliased(folder, specifier).is_none()
            && !self
                .places(importer, specifier)
                .iter()
                .any(|it| self.file_or_folder(importer, request, it).is_some())
        {
            references.add(Outcome::Unlisted(
                importer.packages.first().map(|it| it.file),
            ));
        }
        if ran_out {
            references.add(Outcome::Gap(GapKind::Unresolved));
        }
    }

    /// Whether Node itself loads an ES module that names another without its ending.
    fn lacks_extension(&self, file: FileId, importer: &Importer<'_, 'a>, import: &Import) -> bool {
        /// With one of these, something other than Node may load a module.
        const LOADERS: &str = "vite vitest webpack esbuild tsx jest next nuxt astro rollup rolldown parcel tsup tsdown jiti bun-types @types/bun @babel/core @playwright/test wrangler";
        let is_bare = is_relative(&import.specifier)
            && (names_folder(&import.specifier)
                || !path::file_name(&import.specifier).contains(['.', '?', '#']));
        let is_module = || {
            importer
                .packages
                .first()
                .is_some_and(|package| package.manifest.fields["type"] == "module")
        };
        is_bare
            && import.form != Form::Require
            && !importer.is_declaration
            && match path::extension(self.project.path(file)) {
                "mjs" => !importer
                    .packages
                    .iter()
                    .flat_map(|package| package.manifest.dependencies.keys())
                    .any(|name| is_among(LOADERS, name)),
                "mts" => {
                    importer.config.follows_node
                        && importer.config.includes(self.project.path(file))
                }
                "ts" | "tsx" => {
                    importer.config.follows_node
                        && is_module()
                        && importer.config.includes(self.project.path(file))
                }
                _ => false,
            }
    }

    /// A URL may name a folder or a file that is yet to be written, so finding nothing proves little.
    fn url(&self, importer: &Importer<'_, 'a>, import: &Import) -> Outcome {
        let (specifier, _) = undecorated(&import.specifier);
        if specifier.contains(':') {
            return Outcome::External;
        }
        let Some(place) = path::join(importer.folder, specifier) else {
            return Outcome::External;
        };
        match self.files.file(&place, true).and_then(|found| found.code) {
            Some(target) if !names_folder(specifier) => {
                self.project.edge(target, EdgeKind::Deferred)
            }
            _ if FileClass::of(&place).language().is_some() => {
                self.project.absent([place]).uncertain()
            }
            _ => Outcome::Local,
        }
    }

    fn pattern(
        &self,
        importer: &Importer<'_, 'a>,
        import: &Import,
        references: &mut References<'_>,
    ) {
        let pattern = if import.form == Form::Glob {
            &import.specifier
        } else {
            undecorated(&import.specifier).0
        };
        let mut places = self.places(importer, pattern);
        let (name, subpath) = packages::split(pattern);
        let has_files = |place: &String| {
            self.project
                .view
                .starting_with(place.split('*').next().unwrap_or(""))
                .next()
                .is_some()
        };
        if !is_relative(pattern) && !places.iter().any(has_files) {
            places = match self
                .packages
                .provider(name, importer.folder, &importer.packages)
            {
                Provider::External | Provider::Types => return references.add(Outcome::External),
                Provider::Local(package) if package.manifest.fields["exports"].is_null() => {
                    vec![path::child(package.folder, subpath)]
                }
                Provider::Unknown if name.starts_with('#') => importer
                    .packages
                    .first()
                    .map_or(Vec::new(), |package| package.imported_places(pattern)),
                _ => Vec::new(),
            };
            // With no known folder the name is as open as one with no fixed start.
            if places.is_empty() || (name.starts_with('#') && !places.iter().any(has_files)) {
                return references.add(Outcome::Gap(GapKind::Unresolved));
            }
        }
        references.add(Outcome::Gap(GapKind::UnsupportedDynamic));
        for place in &places {
            let is_glob = import.form == Form::Glob;
            references.add_matches(&format!("node {is_glob} {place}"), || {
                self.matches(place, is_glob)
            });
        }
    }

    fn matches(&self, place: &str, is_glob: bool) -> Vec<FileId> {
        let glob = is_glob.then(|| Globs::lenient([place]));
        let wanted = place.strip_suffix(".js").unwrap_or(place);
        let has_its_stem = |stem: &str| {
            fits(wanted, stem)
                || stem
                    .strip_suffix("/index")
                    .is_some_and(|it| fits(wanted, it))
        };
        let matches = |file: &str| match &glob {
            Some(glob) => glob.matches(file),
            None => {
                fits(place, file)
                    || files::split_extension(file).is_some_and(|(stem, _)| has_its_stem(stem))
            }
        };
        self.project
            .view
            .within(fixed_folder(place))
            .filter(|file| matches(self.project.path(*file)))
            .collect()
    }
}
