//! The packages of a view, which of them holds a file, and which depend on which.
//!
//! Each language reads its manifests into types of its own, once for each content. This joins what they declare.

use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::OnceLock;

use crate::base::named::Named;
use crate::base::path;
use crate::graph::files::FileGraph;
use crate::graph::walk::{Adjacency, Search};
use crate::languages::declared;
use crate::languages::{Declared, support};
use crate::model::language::{Language, is_fixture, is_test, language_of_project_file};
use crate::model::view::FileId;
use crate::model::view::View;

pub struct Package {
    pub folder: String,
    pub language: Language,
    pub declared: Declared,
}

#[derive(Clone, Copy)]
pub struct Workspace<'a> {
    view: &'a View,
    graph: &'a FileGraph,
    memory: &'a Memory,
}

/// What has been worked out for one state.
#[derive(Default)]
pub struct Memory {
    packages: OnceLock<Packages>,
    dependents: OnceLock<Adjacency>,
}

#[derive(Default)]
struct Packages {
    /// Each language has one at the root, with a manifest or without.
    all: Vec<Package>,
    by_folder: FxHashMap<Language, FxHashMap<String, u32>>,
}

/// The packages that a change can alter.
#[derive(Default)]
pub struct Scope(FxHashSet<u32>);

impl Scope {
    pub fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }
}

impl Packages {
    fn of(view: &View) -> Self {
        let mut packages = Self::default();
        for language in Language::ALL.iter().copied() {
            packages.add(language, "", Declared::default());
        }
        for file in view.files().filter(|file| {
            view.class(*file).is_manifest
                && !is_test(view.path(*file))
                && !is_fixture(view.path(*file))
        }) {
            if let Some((language, declared)) = declared(view, file) {
                packages.add(language, path::parent(view.path(file)), declared);
            }
        }
        packages
    }

    fn add(&mut self, language: Language, folder: &str, declared: Declared) {
        let index = *self
            .by_folder
            .entry(language)
            .or_default()
            .entry(folder.into())
            .or_insert(self.all.len() as u32);
        match self.all.get_mut(index as usize) {
            Some(known) => {
                known.declared.name = known.declared.name.take().or(declared.name);
                known.declared.needs.extend(declared.needs);
                known.declared.is_workspace |= declared.is_workspace;
            }
            None => self.all.push(Package {
                folder: folder.into(),
                language,
                declared,
            }),
        }
    }
}

impl<'a> Workspace<'a> {
    pub fn new(view: &'a View, graph: &'a FileGraph, memory: &'a Memory) -> Self {
        Self {
            view,
            graph,
            memory,
        }
    }

    fn packages(&self) -> &'a Packages {
        self.memory.packages.get_or_init(|| Packages::of(self.view))
    }

    pub fn all(&self) -> &'a [Package] {
        &self.packages().all
    }

    /// The packages of a language that hold a folder, innermost first.
    fn around(&self, language: Language, folder: &str) -> impl Iterator<Item = u32> {
        path::ancestors(folder)
            .filter_map(move |above| self.packages().by_folder[&language].get(above).copied())
    }

    /// Whether a file lies in another package than its user, which may then enter only where that package lets it.
    pub fn is_fenced_off(&self, user: FileId, file: FileId) -> bool {
        let Some(rules) = self
            .view
            .class(user)
            .language()
            .map(|language| &support(language).packages)
            .filter(|rules| rules.is_fenced)
        else {
            return false;
        };
        let manifest = |file| {
            path::ancestors(path::parent(self.view.path(file)))
                .find_map(|folder| self.view.find(&path::child(folder, rules.manifests[0])))
        };
        manifest(user) != manifest(file)
    }

    /// Those that the manifests declare, and those that imports show.
    fn dependencies(&self) -> FxHashSet<(u32, u32)> {
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for (index, package) in (0..).zip(self.all()) {
            by_name
                .entry((package.language, package.declared.name.as_ref()))
                .or_default()
                .push(index);
        }
        let mut pairs = FxHashSet::default();
        for (index, package) in (0..).zip(self.all()) {
            let needed = package
                .declared
                .needs
                .iter()
                .filter_map(|it| by_name.get(&(package.language, Some(it))));
            pairs.extend(needed.flatten().map(|used| (index, *used)));
        }
        let homes: Vec<_> = self.view.ids().map(|it| self.home(it)).collect();
        for edge in &self.graph.edges {
            if let Some(user) = homes[edge.from.index()] {
                let used = homes[edge.to.index()]
                    .unwrap_or_else(|| self.nearest(self.all()[user as usize].language, edge.to));
                pairs.insert((user, used));
            }
        }
        pairs
    }

    fn nearest(&self, language: Language, file: FileId) -> u32 {
        self.around(language, path::parent(self.view.path(file)))
            .next()
            .expect("each language has a root")
    }

    /// `None` for a file in no language.
    fn home(&self, file: FileId) -> Option<u32> {
        Some(self.nearest(self.view.class(file).dialect?.home(), file))
    }

    /// The packages that hold a file. One in no language belongs to the innermost packages around it.
    fn holders(&self, file: FileId) -> Vec<u32> {
        let place = self.view.path(file);
        let configured = || {
            Language::ALL
                .iter()
                .copied()
                .find(|it| (support(*it).testing.is_configuration)(place))
        };
        let language = self
            .view
            .class(file)
            .language()
            .or_else(|| language_of_project_file(place))
            .or_else(configured);
        if let Some(language) = language {
            return vec![self.nearest(language, file)];
        }
        let mut around: Vec<_> = Language::ALL
            .iter()
            .map(|it| self.nearest(*it, file))
            .collect();
        let depth = |it: &u32| self.all()[*it as usize].folder.len();
        let deepest = around.iter().map(depth).max();
        around.retain(|it| Some(depth(it)) == deepest);
        around
    }

    /// The packages that may use a file in a way that cannot be seen: its own, those inside that, and all that depend on them.
    pub fn scope_of(&self, file: FileId) -> Scope {
        self.scope_of_all(&[file])
    }

    pub fn scope_of_all(&self, files: &[FileId]) -> Scope {
        let holders: FxHashSet<_> = files.iter().flat_map(|it| self.holders(*it)).collect();
        let is_inside = |inner: &Package| {
            self.around(inner.language, &inner.folder)
                .any(|outer| holders.contains(&outer))
        };
        self.with_dependents(
            (0..)
                .zip(self.all())
                .filter(|(_, it)| is_inside(it))
                .map(|(index, _)| index),
        )
    }

    /// A file's own package, and all that depend on it.
    pub fn users_of(&self, file: FileId) -> Scope {
        self.with_dependents(self.holders(file))
    }

    pub fn only_that_of(&self, file: FileId) -> Scope {
        Scope(self.holders(file).into_iter().collect())
    }

    fn with_dependents(&self, starts: impl IntoIterator<Item = u32>) -> Scope {
        let dependents = self.memory.dependents.get_or_init(|| {
            Adjacency::new(
                self.all().len(),
                self.dependencies()
                    .iter()
                    .map(|(user, used)| (*used, *user)),
            )
        });
        Scope(
            Search::new(starts, |it| dependents.of(it).iter().copied())
                .order
                .into_iter()
                .collect(),
        )
    }

    pub fn is_in(&self, scope: &Scope, file: FileId) -> bool {
        self.holders(file).iter().any(|it| scope.0.contains(it))
    }

    /// Whether a scope has the package of a language that holds a folder.
    pub fn has_folder(&self, scope: &Scope, language: Language, folder: &str) -> bool {
        self.around(language, folder)
            .next()
            .is_some_and(|holder| scope.0.contains(&holder))
    }

    pub fn within<'p>(&'p self, scope: &'p Scope) -> impl Iterator<Item = &'p Package> {
        scope.0.iter().map(|it| &self.all()[*it as usize])
    }

    /// The package that a source file is in.
    pub fn package_of(&self, file: FileId) -> Option<&'a Package> {
        Some(&self.all()[self.home(file)? as usize])
    }
}
