//! Which modules each `use …::*` opens, and which of those bind a name.

use crate::model::index::scopes::ScopeId;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Resolver;
use super::paths::PathWalk;
use super::tree::{Module, ModuleId, facts_of};
use crate::base::limits;
use crate::model::facts::{Import, Selector};
use crate::model::view::FileId;
use crate::resolve::{Outcome, Project};
use crate::semantic::search::{Answers, Offers, Search};
use crate::semantic::{self, Lookup, Route, Target, Viewpoint};

pub struct Globs<'r, 'p, 'a> {
    resolver: &'r Resolver<'p, 'a>,
    pub sources: FxHashMap<ModuleId, Vec<ModuleId>>,
    /// Some globs were left over at the limit, so a name that is not found may be there all the same.
    pub ran_out: bool,
    answers: Answers,
}

impl<'r, 'p, 'a> Globs<'r, 'p, 'a> {
    /// A glob's path may start at a name that another glob brings, so they are followed in rounds, as rustc does.
    pub fn new(resolver: &'r Resolver<'p, 'a>) -> Self {
        let mut globs = Self {
            resolver,
            sources: FxHashMap::default(),
            ran_out: false,
            answers: Answers::default(),
        };
        for (parent, module) in &resolver.tree.opened {
            globs.sources.entry(*parent).or_default().push(*module);
        }
        let mut pending = written_globs(resolver);
        for _ in 0..limits::NAME_CHAIN {
            let count = pending.len();
            pending = globs.open(pending);
            if pending.len() == count {
                return globs;
            }
        }
        globs.ran_out = !pending.is_empty();
        globs
    }

    /// Gives back the globs whose start is not known yet.
    fn open(&mut self, pending: Vec<(ModuleId, &'a Import)>) -> Vec<(ModuleId, &'a Import)> {
        let follow = |(module, glob): &(ModuleId, &'a Import)| {
            PathWalk::new(self.resolver, self).through(*module, glob)
        };
        let followed: Vec<_> = pending.par_iter().with_min_len(64).map(follow).collect();
        let mut left = Vec::new();
        for ((module, glob), found) in pending.into_iter().zip(followed) {
            match found {
                Some(Ok(sources)) => self.sources.entry(module).or_default().extend(sources),
                Some(Err(Outcome::Local)) => left.push((module, glob)),
                Some(Err(_)) | None => {}
            }
        }
        self.answers = Answers::default();
        left
    }

    /// The nearest modules behind a module's globs that have a child or a `use` of some name.
    pub fn binders(&self, module: ModuleId, name: &str) -> Vec<ModuleId> {
        if !self.sources.contains_key(&module) {
            return Vec::new();
        }
        let search = Search::new(self, &self.answers);
        let Lookup::Found(found) = search.lookup(self.for_search(module), Viewpoint::Inside, name)
        else {
            return Vec::new();
        };
        let binder = |target: &Target| match target {
            Target::Module(binder) => Some(in_tree(*binder)),
            _ => None,
        };
        found.targets.iter().filter_map(binder).collect()
    }

    /// A file that several crates share has other globs in each, so the search goes by the tree's numbers.
    fn for_search(&self, module: ModuleId) -> semantic::ModuleId {
        semantic::ModuleId {
            file: self.resolver.tree.modules[module].file,
            scope: ScopeId(module as u32),
        }
    }
}

fn in_tree(module: semantic::ModuleId) -> ModuleId {
    module.scope.index()
}

/// Every run needs the imports of the files that have globs, and they can be decoded while the module tree grows.
pub fn decode_imports(project: &Project<'_>, files: &[FileId]) {
    for file in files.iter().copied() {
        if facts_of(project, file).is_some_and(|it| it.has_globs) {
            project.facts.imports(file);
        }
    }
}

fn written_globs<'a>(resolver: &Resolver<'_, 'a>) -> Vec<(ModuleId, &'a Import)> {
    let globs_of = |(id, module): (ModuleId, &Module<'a>)| {
        let has_globs = facts_of(resolver.project, module.file).is_some_and(|it| it.has_globs);
        let globs = has_globs.then(|| resolver.bindings(module.file, module.scope, Selector::ALL));
        globs
            .unwrap_or_default()
            .into_iter()
            .map(move |glob| (id, glob))
    };
    let modules = resolver.tree.modules.par_iter().with_min_len(64);
    modules.enumerate().flat_map_iter(globs_of).collect()
}

impl<'a> Offers<'a> for Globs<'_, '_, 'a> {
    /// The answer is the module that binds the name. The asker has looked at its own names already.
    fn bindings(&self, module: semantic::ModuleId, name: &str, from: Viewpoint) -> Vec<Route<'a>> {
        let (tree, id) = (&self.resolver.tree, in_tree(module));
        let binds = || {
            let scope = tree.modules[id].scope;
            tree.children.contains_key(&(id, name))
                || !self.resolver.bindings(module.file, scope, name).is_empty()
        };
        if from == Viewpoint::Outside && binds() {
            vec![Target::Module(module).into()]
        } else {
            Vec::new()
        }
    }

    fn bound_names(&self, module: semantic::ModuleId) -> Vec<&'a str> {
        let (tree, id) = (&self.resolver.tree, in_tree(module));
        let uses = self.resolver.uses(module.file, tree.modules[id].scope);
        let children = tree.modules[id].child_names.iter().copied();
        children.chain(uses.iter().map(|it| it.name)).collect()
    }

    fn stars(&self, module: semantic::ModuleId, _: Viewpoint) -> Vec<Route<'a>> {
        let sources = self.sources.get(&in_tree(module)).into_iter().flatten();
        sources
            .map(|source| Target::Module(self.for_search(*source)).into())
            .collect()
    }
}
