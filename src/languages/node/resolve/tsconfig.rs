//! `tsconfig.json` and `jsconfig.json`, with their `extends` chains applied.

use std::collections::hash_map;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::packages::{self, Packages, Provider};
use super::path_map::PathMap;
use crate::base::error::Result;
use crate::base::glob::{Globs, escape};
use crate::base::json::{entries, items, parse_commented, strings};
use crate::base::path;
use crate::model::edge::GapKind;
use crate::model::language::{Language, is_tsconfig};
use crate::model::view::FileId;
use crate::resolve::{Outcome, Project};

const LONGEST_CHAIN: usize = 64;

/// Every path in it is from the root of the view.
#[derive(Default)]
pub struct Tsconfig {
    pub base_url: Option<String>,
    pub paths: Arc<PathMap>,
    pub root_dirs: Vec<String>,
    pub root_dir: Option<String>,
    pub out_dirs: Vec<String>,
    pub conditions: Vec<String>,
    pub jsx_import_source: Option<String>,
    jsx_factory: Option<String>,
    pub is_verbatim: bool,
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

    fn includes(&self, file: &str) -> bool {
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
    path_maps: FxHashMap<(Option<FileId>, String), Arc<PathMap>>,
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
        let parsed = parse_commented(text).and_then(|value| {
            if value.is_object() {
                Ok(value)
            } else {
                Err("expected an object".into())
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
                        &package.manifest["exports"],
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
                Provider::External => return Parent::Installed,
                Provider::Ambiguous | Provider::Unknown => None,
            }
        };
        found.map_or(Parent::Missing, Parent::File)
    }

    /// The file and all that it extends, strongest first, and whether a part is missing.
    fn chain(&mut self, file: FileId) -> Result<(Vec<FileId>, Lack)> {
        let (mut chain, mut pending, mut lack) = (Vec::new(), vec![file], Lack::default());
        while let Some(next) = pending.pop().filter(|_| chain.len() < LONGEST_CHAIN) {
            if chain.contains(&next) {
                if next == file {
                    self.project
                        .report(file, Language::Node, "`extends` leads back to this file");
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
        // A value, with the folder of the file that declares it.
        let inherited = |pointer: &str| {
            let declared = chain.iter().find_map(|file| {
                Some((
                    self.project.folder(*file),
                    self.parsed[file].pointer(pointer)?,
                ))
            });
            declared.unwrap_or((own_folder, &Value::Null))
        };
        let option = |name: &str| inherited(&format!("/compilerOptions/{name}"));
        let place = |own: &str, folder: &str, text: &str| match text.replace('\\', "/").as_str() {
            text if text.starts_with("${configDir}") => {
                path::join(own, &format!(".{}", &text["${configDir}".len()..]))
            }
            text => path::join(folder, text),
        };
        let places = |(folder, value): (&str, &Value)| {
            strings(value)
                .into_iter()
                .filter_map(|text| place(own_folder, folder, text))
                .collect::<Vec<_>>()
        };
        let patterns = |(folder, value): (&str, &Value)| {
            let literal_brackets = |text: &str| {
                text.replace('[', "\\[")
                    .replace(']', "\\]")
                    .replace('{', "\\{")
                    .replace('}', "\\}")
            };
            places((folder, value))
                .iter()
                .map(|pattern| literal_brackets(pattern))
                .collect::<Vec<_>>()
        };

        let base_url = places(option("baseUrl")).pop();
        let (paths_folder, paths) = option("paths");
        let start = base_url.as_deref().unwrap_or(paths_folder);
        let declaring = chain.iter().copied().find(|file| {
            self.parsed[file]
                .pointer("/compilerOptions/paths")
                .is_some()
        });
        let paths = self
            .path_maps
            .get(&(declaring, start.to_owned()))
            .cloned()
            .unwrap_or_else(|| {
                let map = Arc::new(PathMap::new(
                    entries(paths).map(|(key, targets)| (key.as_str(), places((start, targets)))),
                ));
                if !paths.to_string().contains("${configDir}") {
                    self.path_maps
                        .insert((declaring, start.to_owned()), map.clone());
                }
                map
            });
        let mut included = [
            patterns(inherited("/files")),
            patterns(inherited("/include")),
        ]
        .concat();
        if inherited("/files").1.is_null() && inherited("/include").1.is_null() {
            included.push(escape(own_folder));
        }
        let references = items(&self.parsed[&file]["references"])
            .iter()
            .filter_map(|it| path::join(own_folder, it["path"].as_str()?));
        Ok(Tsconfig {
            paths,
            root_dirs: places(option("rootDirs")),
            root_dir: places(option("rootDir")).pop(),
            out_dirs: [places(option("outDir")), places(option("declarationDir"))].concat(),
            conditions: strings(option("customConditions").1)
                .into_iter()
                .map(String::from)
                .collect(),
            jsx_import_source: option("jsxImportSource").1.as_str().map(String::from),
            jsx_factory: option("jsxFactory").1.as_str().map(String::from),
            is_verbatim: option("verbatimModuleSyntax").1 == true,
            inlines_const_enums: option("isolatedModules").1 != true && option("noEmit").1 != true,
            module_suffixes: strings(option("moduleSuffixes").1)
                .into_iter()
                .map(String::from)
                .collect(),
            emits_metadata: option("emitDecoratorMetadata").1 == true,
            references: references.filter_map(|target| self.find(&target)).collect(),
            excluded: patterns(inherited("/exclude")),
            coverage: OnceLock::new(),
            base_url,
            included,
            is_partial: lack.is_partial || lack.is_generated,
            lacks_only_generated: !lack.is_partial,
        })
    }
}
