//! The packages of a view and which depend on which, so that a doubt about one does not spread to all.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::State;
use crate::base::named::Named;
use crate::base::path;
use crate::graph::walk::{Adjacency, Search};
use crate::languages::{Declared, support};
use crate::model::language::{Language, is_fixture, is_test, language_of_project_file};
use crate::model::view::FileId;

pub struct Package<'a> {
    pub folder: &'a str,
    pub language: Language,
    pub declared: Declared,
}

pub struct Packages<'s, 'a> {
    state: &'s State<'a>,
    /// Each language has one at the root, with a manifest or without.
    pub all: Vec<Package<'a>>,
    by_place: FxHashMap<(Language, &'a str), u32>,
    dependents: Adjacency,
}

/// The packages that a change can alter.
#[derive(Default)]
pub struct Scope(FxHashSet<u32>);

impl Scope {
    pub fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }
}

impl<'s, 'a> Packages<'s, 'a> {
    pub fn of(state: &'s State<'a>) -> Self {
        let (view, dependents) = (state.view, Adjacency::new(0, std::iter::empty()));
        let mut packages = Self {
            state,
            all: Vec::new(),
            by_place: FxHashMap::default(),
            dependents,
        };
        for language in Language::ALL.iter().copied() {
            let rules = &support(language).packages;
            packages.add(language, "", Declared::default());
            for file in view.files().filter(|it| view.class(*it).is_manifest) {
                let place = state.path(file);
                if rules.manifests.contains(&path::file_name(place))
                    && !is_test(place)
                    && !is_fixture(place)
                {
                    packages.add(
                        language,
                        path::parent(place),
                        (rules.declared_by)(view, file),
                    );
                }
            }
        }
        let pairs = packages.dependencies();
        packages.dependents = Adjacency::new(
            packages.all.len(),
            pairs.iter().map(|(user, used)| (*used, *user)),
        );
        packages
    }

    fn add(&mut self, language: Language, folder: &'a str, declared: Declared) {
        let index = *self
            .by_place
            .entry((language, folder))
            .or_insert(self.all.len() as u32);
        match self.all.get_mut(index as usize) {
            Some(known) => {
                known.declared.name = known.declared.name.take().or(declared.name);
                known.declared.needs.extend(declared.needs);
                known.declared.is_workspace |= declared.is_workspace;
            }
            None => self.all.push(Package {
                folder,
                language,
                declared,
            }),
        }
    }

    /// Those that the manifests declare, and those that imports show.
    fn dependencies(&self) -> FxHashSet<(u32, u32)> {
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for (index, package) in (0..).zip(&self.all) {
            by_name
                .entry((package.language, package.declared.name.as_ref()))
                .or_default()
                .push(index);
        }
        let mut pairs = FxHashSet::default();
        for (index, package) in (0..).zip(&self.all) {
            let needed = package
                .declared
                .needs
                .iter()
                .filter_map(|it| by_name.get(&(package.language, Some(it))));
            pairs.extend(needed.flatten().map(|used| (index, *used)));
        }
        let homes: Vec<_> = self.state.view.ids().map(|it| self.home(it)).collect();
        for edge in &self.state.graph.edges {
            if let Some(user) = homes[edge.from.index()] {
                let used = homes[edge.to.index()]
                    .unwrap_or_else(|| self.nearest(self.all[user as usize].language, edge.to));
                pairs.insert((user, used));
            }
        }
        pairs
    }

    fn nearest(&self, language: Language, file: FileId) -> u32 {
        let mut above = path::ancestors(path::parent(self.state.path(file)));
        *above
            .find_map(|it| self.by_place.get(&(language, it)))
            .expect("each language has a root")
    }

    /// `None` for a file in no language.
    fn home(&self, file: FileId) -> Option<u32> {
        Some(self.nearest(self.state.view.class(file).dialect?.home(), file))
    }

    /// The packages that hold a file. One in no language belongs to the innermost packages around it.
    fn holders(&self, file: FileId) -> Vec<u32> {
        let place = self.state.path(file);
        let configured = || {
            Language::ALL
                .iter()
                .copied()
                .find(|it| (support(*it).testing.is_configuration)(place))
        };
        let language = self
            .state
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
        let depth = |it: &u32| self.all[*it as usize].folder.len();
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
        let is_inside = |inner: &Package<'a>| {
            let mut outer = path::ancestors(inner.folder)
                .filter_map(|it| self.by_place.get(&(inner.language, it)));
            outer.any(|it| holders.contains(it))
        };
        self.with_dependents(
            (0..)
                .zip(&self.all)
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
        Scope(
            Search::new(starts, |it| self.dependents.of(it).iter().copied())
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
        let holder = path::ancestors(folder).find_map(|it| self.by_place.get(&(language, it)));
        holder.is_some_and(|it| scope.0.contains(it))
    }

    pub fn within<'p>(&'p self, scope: &'p Scope) -> impl Iterator<Item = &'p Package<'a>> {
        scope.0.iter().map(|it| &self.all[*it as usize])
    }

    /// The package that a source file is in.
    pub fn package_of(&self, file: FileId) -> Option<&Package<'a>> {
        Some(&self.all[self.home(file)? as usize])
    }
}
