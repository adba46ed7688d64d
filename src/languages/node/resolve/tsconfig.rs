//! `tsconfig.json` and `jsconfig.json`, with their `extends` chains applied.

use std::collections::hash_map;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::inherited::{Inherited, PathMaps};
use super::packages::{self, Packages, Provider};
use super::path_map::PathMap;
use crate::base::error::Result;
use crate::base::glob::{Globs, escape};
use crate::base::json::Malformed;
use crate::base::json::{items, parse_commented, strings};
use crate::base::path;
use crate::model::edge::GapKind;
use crate::model::language::{Language, is_tsconfig};
use crate::model::view::FileId;
use crate::resolve::{Outcome, Project};

const LONGEST_CHAIN: usize = 64;

/// Every path in it is from the root of the view.
#[derive(Default)]
pub struct Tsconfig {
    /// False for the defaults, which hold where there is no such file.
    pub is_written: bool,
    pub base_url: Option<String>,
    pub paths: Arc<PathMap>,
    pub root_dirs: Vec<String>,
    pub root_dir: Option<String>,
    pub out_dirs: Vec<String>,
    pub conditions: Vec<String>,
    pub jsx_import_source: Option<String>,
    jsx_factory: Option<String>,
    pub is_verbatim: bool,
    /// It resolves as Node does, and not as a bundler.
    pub follows_node: bool,
    pub emits_metadata: bool,
    /// `tsc` compiles the project as a whole, so a `const enum` needs no import at run time.
    pub inlines_const_enums: bool,
    pub module_suffixes: Vec<String>,
    /// Part of it could not be read, so a path that is not found may still exist.
    pub is_partial: bool,
    /// The part that is missing is one that a tool generates and Git ignores, so it is the same in every view.
    pub lacks_only_generated: bool,
    references: Vec<FileId>,
    included: Vec<String>,
    excluded: Vec<String>,
    coverage: OnceLock<(Globs, Globs)>,
}

impl Tsconfig {
    /// Whether compiled JSX calls this name, or a member of it.
    pub fn calls_for_jsx(&self, name: &str) -> bool {
        self.jsx_import_source.is_none()
            && self
                .jsx_factory
                .as_deref()
                .unwrap_or("React")
                .split('.')
                .next()
                == Some(name)
    }

    pub fn includes(&self, file: &str) -> bool {
        let compile = |patterns: &[String]| {
            Globs::lenient(
                patterns
                    .iter()
                    .flat_map(|it| [it.clone(), path::child(it, "**")]),
            )
        };
        let (included, excluded) = self
            .coverage
            .get_or_init(|| (compile(&self.included), compile(&self.excluded)));
        included.matches(file) && !excluded.matches(file)
    }
}

#[derive(Default)]
pub struct Tsconfigs<'a> {
    by_file: FxHashMap<FileId, Tsconfig>,
    /// The file that governs each folder that has one.
    by_folder: FxHashMap<&'a str, FileId>,
    /// Every configuration in each folder, `tsconfig.build.json` and the like too.
    siblings: FxHashMap<&'a str, Vec<FileId>>,
    fallback: Tsconfig,
}

impl<'a> Tsconfigs<'a> {
    pub fn read(project: &Project<'a>, packages: &Packages<'a>) -> Result<Self> {
        let mut configs = Self::default();
        let mut loader = Loader {
            project,
            packages,
            parsed: FxHashMap::default(),
            path_maps: FxHashMap::default(),
        };
        let mut pending = Vec::new();
        for (file, text) in project.manifests(is_tsconfig)? {
            loader.parse(file, text);
            pending.push(file);
            configs
                .siblings
                .entry(project.folder(file))
                .or_default()
                .push(file);
            // Sorted, so `tsconfig.json` replaces `jsconfig.json`.
            if matches!(
                path::file_name(project.path(file)),
                "tsconfig.json" | "jsconfig.json"
            ) {
                configs.by_folder.insert(project.folder(file), file);
            }
        }
        while let Some(file) = pending.pop() {
            if let hash_map::Entry::Vacant(slot) = configs.by_file.entry(file) {
                pending.extend(&slot.insert(loader.load(file)?).references);
            }
        }
        Ok(configs)
    }

    /// The nearest configuration, or the project that it references when only that one includes the file.
    pub fn governing(&self, file: &str) -> &Tsconfig {
        let nearest =
            path::ancestors(path::parent(file)).find_map(|folder| self.by_folder.get(folder));
        let Some(nearest) = nearest.and_then(|config| self.by_file.get(config)) else {
            return &self.fallback;
        };
        if nearest.references.is_empty() || nearest.includes(file) {
            return nearest;
        }
        let referenced = |config: &'_ Tsconfig| {
            config
                .references
                .iter()
                .filter_map(|other| self.by_file.get(other))
                .collect::<Vec<_>>()
        };
        let direct = referenced(nearest);
        let indirect = direct.iter().flat_map(|config| referenced(config));
        direct
            .iter()
            .copied()
            .chain(indirect)
            .find(|config| config.includes(file))
            .unwrap_or(nearest)
    }

    pub fn in_folder(&self, folder: &str) -> impl Iterator<Item = &Tsconfig> {
        self.siblings
            .get(folder)
            .into_iter()
            .flatten()
            .rev()
            .filter_map(|file| self.by_file.get(file))
    }
}

struct Loader<'p, 'a> {
    project: &'p Project<'a>,
    packages: &'p Packages<'a>,
    /// `Null` for a malformed file.
    parsed: FxHashMap<FileId, Value>,
    /// By the file that declares them and the folder that they start from. Thousands of projects may share one.
    path_maps: PathMaps,
}

enum Parent {
    File(FileId),
    /// In a dependency, which cannot know this repository's paths.
    Installed,
    Generated,
    Missing,
}

/// What a chain of `extends` lacks.
#[derive(Default)]
struct Lack {
    is_partial: bool,
    is_generated: bool,
}

impl Loader<'_, '_> {
    fn parse(&mut self, file: FileId, text: String) {
        let parsed = parse_commented(&text).and_then(|value| {
            if value.is_object() {
                Ok(value)
            } else {
                Err(Malformed::new(1, "expected an object"))
            }
        });
        self.parsed.insert(
            file,
            parsed
                .inspect_err(|cause| self.project.report(file, Language::Node, cause))
                .unwrap_or_default(),
        );
    }

    fn find(&self, target: &str) -> Option<FileId> {
        let forms = [
            target.to_owned(),
            format!("{target}.json"),
            path::child(target, "tsconfig.json"),
        ];
        forms
            .iter()
            .find_map(|form| self.project.view.find(form))
            .filter(|file| !self.project.view.is_opaque(*file))
    }

    fn parent(&self, folder: &str, name: &str) -> Parent {
        let found = if name.starts_with('.') {
            if name.contains("node_modules/") {
                return Parent::Installed;
            }
            let target = path::join(folder, name);
            let found = target.as_ref().and_then(|target| self.find(target));
            if found.is_none() && self.project.absent(target) == Outcome::Gap(GapKind::Ignored) {
                return Parent::Generated;
            }
            found
        } else {
            let (package, subpath) = packages::split(name);
            match self
                .packages
                .provider(package, folder, &self.packages.above(folder))
            {
                Provider::Local(package) => {
                    let exported = packages::map_targets(
                        &package.manifest.fields["exports"],
                        path::child(".", subpath).as_str(),
                        &|_| true,
                    );
                    let targets = exported
                        .iter()
                        .map(String::as_str)
                        .filter(|target| target.ends_with(".json"))
                        .chain([subpath]);
                    targets
                        .filter_map(|target| path::join(package.folder, target))
                        .find_map(|target| self.find(&target))
                }
                Provider::External | Provider::Types => return Parent::Installed,
                Provider::Ambiguous | Provider::Unknown => None,
            }
        };
        found.map_or(Parent::Missing, Parent::File)
    }

    /// The file and all that it extends, strongest first, and whether a part is missing.
    fn chain(&mut self, file: FileId) -> Result<(Vec<FileId>, Lack)> {
        let (mut chain, mut pending, mut lack) = (Vec::new(), vec![file], Lack::default());
        while let Some(next) = pending.pop()
            && chain.len() < LONGEST_CHAIN
        {
            if chain.contains(&next) {
                if next == file {
                    self.project.report(
                        file,
                        Language::Node,
                        &Malformed::new(1, "`extends` leads back to this file"),
                    );
                    lack.is_partial = true;
                }
                continue;
            }
            if !self.parsed.contains_key(&next) {
                self.parse(next, self.project.text(next)?);
            }
            chain.push(next);
            lack.is_partial |= self.parsed[&next].is_null();
            for name in strings(&self.parsed[&next]["extends"]) {
                match self.parent(self.project.folder(next), name) {
                    Parent::File(parent) => pending.push(parent),
                    Parent::Installed => {}
                    Parent::Generated => lack.is_generated = true,
                    Parent::Missing => lack.is_partial = true,
                }
            }
        }
        Ok((chain, lack))
    }

    fn load(&mut self, file: FileId) -> Result<Tsconfig> {
        let (chain, lack) = self.chain(file)?;
        let own_folder = self.project.folder(file);
        let chain = chain
            .into_iter()
            .map(|it| (it, self.project.folder(it), &self.parsed[&it]));
        let settings = Inherited {
            own_folder,
            chain: chain.collect(),
        };

        let base_url = settings.places("baseUrl").pop();
        let paths = settings.path_map(base_url.as_deref(), &mut self.path_maps);
        let mut included = [settings.patterns("/files"), settings.patterns("/include")].concat();
        if settings.value("/files").1.is_null() && settings.value("/include").1.is_null() {
            included.push(escape(own_folder));
        }
        let references = items(&self.parsed[&file]["references"]).iter();
        let references = references.filter_map(|it| path::join(own_folder, it["path"].as_str()?));
        let text = |name| settings.option(name).as_str().map(String::from);
        let texts = |name| {
            strings(settings.option(name))
                .into_iter()
                .map(String::from)
                .collect()
        };
        let is_on = |name| settings.option(name) == true;
        Ok(Tsconfig {
            is_written: true,
            paths,
            root_dirs: settings.places("rootDirs"),
            root_dir: settings.places("rootDir").pop(),
            out_dirs: [settings.places("outDir"), settings.places("declarationDir")].concat(),
            conditions: texts("customConditions"),
            jsx_import_source: text("jsxImportSource"),
            jsx_factory: text("jsxFactory"),
            follows_node: text("moduleResolution")
                .or(text("module"))
                .is_some_and(|mode| {
                    matches!(
                        mode.to_lowercase().as_str(),
                        "nodenext" | "node16" | "node18" | "node20"
                    )
                }),
            is_verbatim: is_on("verbatimModuleSyntax"),
            inlines_const_enums: !is_on("isolatedModules") && !is_on("noEmit"),
            module_suffixes: texts("moduleSuffixes"),
            emits_metadata: is_on("emitDecoratorMetadata"),
            references: references.filter_map(|target| self.find(&target)).collect(),
            excluded: settings.patterns("/exclude"),
            coverage: OnceLock::new(),
            base_url,
            included,
            is_partial: lack.is_partial || lack.is_generated,
            lacks_only_generated: !lack.is_partial,
        })
    }
}
