//! Python's import path, rebuilt from a view: which folders are searched for a name, and in what order.

use rustc_hash::{FxHashMap, FxHashSet};

use super::manifests::Layout;
use super::stdlib;
use crate::base::path;
use crate::model::language::Language;
use crate::model::view::{FileId, View};

/// What a path without its extension is, to Python.
#[derive(Default, Clone, Copy)]
pub struct ModuleFiles {
    /// `x.py` and `x.pyi`.
    module: [Option<FileId>; 2],
    /// `x/__init__.py` and `x/__init__.pyi`.
    package: [Option<FileId>; 2],
    /// A folder with Python somewhere below.
    pub is_folder: bool,
}

impl ModuleFiles {
    /// A package beats a module of the same name, and code beats its stub except for another stub.
    pub fn file(&self, prefers_stub: bool) -> Option<FileId> {
        let (first, second) = (usize::from(prefers_stub), usize::from(!prefers_stub));
        self.package[first]
            .or(self.module[first])
            .or(self.package[second])
            .or(self.module[second])
    }

    pub fn is_package(&self) -> bool {
        self.package[0].is_some() || (self.package[1].is_some() && self.module[0].is_none())
    }

    pub fn is_regular(&self) -> bool {
        self.file(false).is_some()
    }

    pub fn collides(&self) -> bool {
        self.package.iter().any(Option::is_some) && self.module.iter().any(Option::is_some)
    }
}

/// A dotted name that a root makes importable.
struct Mount<'a> {
    name: String,
    location: String,
    project: &'a str,
}

pub struct Modules<'a> {
    pub layout: Layout<'a>,
    places: FxHashMap<&'a str, ModuleFiles>,
    /// By the first part of their names.
    mounts: FxHashMap<String, Vec<Mount<'a>>>,
    /// The roots other than projects' own folders. A file below one is no script.
    source_roots: FxHashSet<String>,
    /// The folders that hold a package directly.
    above_packages: FxHashSet<&'a str>,
}

/// What is searched for one importer.
pub struct SearchPath<'a> {
    script_folder: Option<&'a str>,
    /// The folders above the top-level packages around or beside the importer, nearest first.
    inferred_roots: Vec<&'a str>,
    project: &'a str,
    is_in_package: bool,
}

/// Where a dotted name would be under one root. Lower ranks are searched first.
pub struct Candidate {
    pub rank: usize,
    pub location: String,
    /// How much of `location` the root's own name accounts for.
    pub top: usize,
}

/// What stands at each location: a module, a package, or only a folder.
fn places_of(view: &View) -> FxHashMap<&str, ModuleFiles> {
    let mut places: FxHashMap<&str, ModuleFiles> = FxHashMap::default();
    for file in view.files() {
        if view.class(file).language() != Some(Language::Python) {
            continue;
        }
        let stem = path::without_extension(view.path(file));
        for folder in path::ancestors(path::parent(stem)) {
            let place = places.entry(folder).or_default();
            if place.is_folder {
                break;
            }
            place.is_folder = true;
        }
        let is_stub = usize::from(view.path(file).ends_with('i'));
        if path::file_name(stem) == "__init__" {
            places.entry(path::parent(stem)).or_default().package[is_stub] = Some(file);
        } else {
            places.entry(stem).or_default().module[is_stub] = Some(file);
        }
    }
    places
}

/// What the projects' roots put on the path, by the first part of its name.
fn mounts_of<'a>(
    layout: &Layout<'a>,
    places: &FxHashMap<&str, ModuleFiles>,
) -> FxHashMap<String, Vec<Mount<'a>>> {
    let mut mounts: FxHashMap<String, Vec<Mount<'a>>> = FxHashMap::default();
    let mut mount = |name: &str, location: &str, project| {
        let top = name.split('.').next().unwrap_or(name);
        mounts.entry(top.into()).or_default().push(Mount {
            name: name.into(),
            location: location.into(),
            project,
        });
    };
    let mut projects_by_root: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    for root in &layout.roots {
        if root.package.is_empty() {
            let projects = projects_by_root.entry(&root.folder).or_default();
            projects.push(root.project);
        } else {
            mount(&root.package, &root.folder, root.project);
        }
    }
    for location in places.keys().filter(|location| !location.is_empty()) {
        let projects = projects_by_root.get(path::parent(location));
        for project in projects.into_iter().flatten() {
            mount(path::file_name(location), location, project);
        }
    }
    for same_name in mounts.values_mut() {
        same_name.sort_by(|one, other| {
            (one.project, &one.location).cmp(&(other.project, &other.location))
        });
    }
    mounts
}

impl<'a> Modules<'a> {
    pub fn new(view: &'a View, layout: Layout<'a>) -> Self {
        let places = places_of(view);
        let mounts = mounts_of(&layout, &places);
        let source_roots = layout
            .roots
            .iter()
            .filter(|root| root.folder != root.project)
            .map(|root| root.folder.clone())
            .collect();
        let above_packages = places
            .iter()
            .filter(|(_, place)| place.is_package())
            .map(|(location, _)| path::parent(location))
            .collect();
        Self {
            layout,
            places,
            mounts,
            source_roots,
            above_packages,
        }
    }

    pub fn place(&self, location: &str) -> Option<&ModuleFiles> {
        self.places.get(location)
    }

    /// The places of the top-level packages and modules, by name.
    pub fn top_level(&self) -> FxHashMap<String, Vec<String>> {
        let mut all: FxHashMap<String, Vec<String>> = FxHashMap::default();
        let mounted = self
            .mounts
            .values()
            .flatten()
            .filter(|it| !it.name.contains('.'))
            .map(|it| (&*it.name, &*it.location));
        let outermost = self
            .places
            .iter()
            .filter(|(location, it)| it.is_package() && !self.is_package(path::parent(location)));
        for (name, location) in
            mounted.chain(outermost.map(|(location, _)| (path::file_name(location), *location)))
        {
            all.entry(name.into()).or_default().push(location.into());
        }
        for locations in all.values_mut() {
            locations.sort_unstable();
            locations.dedup();
        }
        all
    }

    /// Where a script that is run by its path finds a name: beside itself.
    pub fn sibling(&self, folder: &str, dotted: &str) -> Option<Candidate> {
        let base = path::child(folder, dotted.split('.').next()?);
        self.place(&base)?;
        Some(Candidate {
            rank: 0,
            location: path::child(folder, &dotted.replace('.', "/")),
            top: base.len(),
        })
    }

    pub fn is_package(&self, folder: &str) -> bool {
        self.place(folder).is_some_and(ModuleFiles::is_package)
    }

    pub fn scope(&self, folder: &'a str) -> SearchPath<'a> {
        let project = path::ancestors(folder)
            .find(|above| self.layout.projects.contains(above))
            .unwrap_or("");
        let is_rooted =
            |folder: &str| path::ancestors(folder).any(|above| self.source_roots.contains(above));
        let is_script = !self.is_package(folder) && !is_rooted(folder);
        SearchPath {
            script_folder: is_script.then_some(folder),
            inferred_roots: path::ancestors(folder)
                .filter(|above| {
                    !self.is_package(above)
                        && !is_rooted(above)
                        && (self.above_packages.contains(above) || self.has_conftest(above))
                })
                .collect(),
            project,
            is_in_package: path::ancestors(folder).any(|above| self.is_package(above)),
        }
    }

    /// pytest puts the folder of a `conftest.py` on the path.
    fn has_conftest(&self, folder: &str) -> bool {
        self.places
            .contains_key(path::child(folder, "conftest").as_str())
    }

    /// `is_closed` says whether a package owns its name, so that other projects need not be searched.
    pub fn candidates(
        &self,
        scope: &SearchPath<'a>,
        dotted: &str,
        is_closed: impl Fn(&str) -> bool,
    ) -> Vec<Candidate> {
        let top = dotted.split('.').next().unwrap_or(dotted);
        let is_standard = stdlib::contains(top);
        let mut candidates = Vec::new();
        if stdlib::is_built_in(top) {
            return candidates;
        }
        let mut add = |rank, base: &str, rest: &str| {
            let location = base
                .chars()
                .chain(rest.chars().map(|c| if c == '.' { '/' } else { c }))
                .collect();
            candidates.push(Candidate {
                rank,
                location,
                top: base.len(),
            });
        };
        let beside = |folder: &str| {
            Some(path::child(folder, top)).filter(|base| self.places.contains_key(base.as_str()))
        };
        let rest = &dotted[top.len()..];
        if !(is_standard && scope.is_in_package)
            && let Some(base) = scope.script_folder.and_then(beside)
        {
            add(0, &base, rest);
        }
        let inferred = scope
            .inferred_roots
            .iter()
            .filter(|root| !is_standard && !root.is_empty());
        for (depth, base) in inferred.filter_map(|root| beside(root)).enumerate() {
            add(1 + depth, &base, rest);
        }
        let all = self.mounts.get(top).map_or(&[][..], Vec::as_slice);
        let own = &all[all.partition_point(|it| it.project < scope.project)
            ..all.partition_point(|it| it.project <= scope.project)];
        let is_settled = all.len() > own.len()
            && own.iter().any(|it| {
                it.name == top && self.is_package(&it.location) && is_closed(&it.location)
            });
        for mount in if is_settled { own } else { all } {
            let Some(rest) = dotted
                .strip_prefix(&mount.name)
                .filter(|rest| rest.is_empty() || rest.starts_with('.'))
            else {
                continue;
            };
            let is_own = mount.project == scope.project;
            let may_shadow = is_own
                && !self.is_package(path::parent(&mount.location))
                && self
                    .place(&mount.location)
                    .is_some_and(ModuleFiles::is_regular);
            if !is_standard || may_shadow {
                add(usize::MAX - usize::from(is_own), &mount.location, rest);
            }
        }
        candidates
            .sort_by(|one, other| (one.rank, &one.location).cmp(&(other.rank, &other.location)));
        candidates.dedup_by(|next, kept| next.location == kept.location);
        candidates
    }
}
