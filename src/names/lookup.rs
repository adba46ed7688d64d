//! Follows a name through imports, re-exports and stars. Every answer is found, absent, or unknown with a reason.

use std::collections::VecDeque;
use std::hash::Hash;
use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Doubt, DoubtReason, Found, Imports, Lookup, ModuleId, NameRules, Route, Target, Viewpoint,
};
use crate::base::{limits, path};
use crate::model::facts::{FactTable, Name};
use crate::model::language::Language;
use crate::model::view::{FileId, View};

/// A module with this many stars gets an index of the names behind them.
const WIDE: usize = 8;

pub struct Memo<K, V>(RwLock<FxHashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    pub fn get(&self, key: &K) -> Option<V> {
        self.0
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(key)
            .cloned()
    }

    pub fn keep(&self, key: K, value: V) -> V {
        self.0
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(key, value.clone());
        value
    }
}

type Question = (ModuleId, Viewpoint, Name);

pub struct Names<'a> {
    pub view: &'a View,
    pub facts: &'a FactTable<'a>,
    pub imports: &'a dyn Imports,
    rules_of: fn(Language) -> &'static dyn NameRules,
    /// With the length of the longest chain that each answer took.
    answers: Memo<Question, (Lookup<'a>, usize)>,
    stars: Memo<(ModuleId, Viewpoint), Arc<Stars>>,
    indexes: Memo<(ModuleId, Viewpoint), Arc<StarIndex<'a>>>,
    folders: Memo<&'a str, Arc<FolderNames<'a>>>,
}

/// The names of a folder whose files share one scope, so that a lookup does not visit each file.
#[derive(Default)]
pub struct FolderNames<'a> {
    pub binders: FxHashMap<&'a str, Vec<FileId>>,
    pub doubt: Option<DoubtReason>,
}

#[derive(Default)]
struct Stars {
    modules: Vec<ModuleId>,
    /// One of them leads out of the view, or nowhere.
    has_foreign: bool,
}

/// All that is behind the stars of a wide barrel, so that a lookup does not visit each module.
#[derive(Default)]
struct StarIndex<'a> {
    owners: FxHashMap<&'a str, Vec<ModuleId>>,
    modules: Vec<ModuleId>,
}

/// The questions that are being answered, outermost first.
#[derive(Default)]
struct Trail {
    open: Vec<Question>,
    /// Counts the questions that were cut short. An answer that rests on one is not kept.
    cuts: usize,
    deepest: usize,
    ran_out: bool,
}

impl Trail {
    fn is_asking(&self, module: ModuleId, name: &str) -> bool {
        self.open
            .iter()
            .any(|open| open.0 == module && open.1 == Viewpoint::Outside && open.2 == name)
    }
}

impl<'a> Names<'a> {
    pub fn new(
        facts: &'a FactTable<'a>,
        imports: &'a dyn Imports,
        rules_of: fn(Language) -> &'static dyn NameRules,
    ) -> Self {
        let (answers, stars, indexes, folders) = Default::default();
        Self {
            view: facts.view,
            facts,
            imports,
            rules_of,
            answers,
            stars,
            indexes,
            folders,
        }
    }

    pub fn rules(&self, file: FileId) -> &'static dyn NameRules {
        (self.rules_of)(self.view.class(file).language().unwrap_or(Language::Node))
    }

    /// What other modules get when they take a name from this one.
    pub fn lookup(&self, module: ModuleId, name: &str) -> Lookup<'a> {
        self.ask(module.file, |trail| {
            self.find(module, Viewpoint::Outside, name, trail)
        })
    }

    /// What a bare name means in a module's own code.
    pub fn lookup_inside(&self, module: ModuleId, name: &str) -> Lookup<'a> {
        // A name that the module binds itself costs less to follow than to remember.
        let routes = self
            .rules(module.file)
            .bindings(self, module, name, Viewpoint::Inside);
        if !routes.is_empty() {
            return self.ask(module.file, |trail| self.follow_all(routes, trail));
        }
        self.ask(module.file, |trail| {
            self.find(module, Viewpoint::Inside, name, trail)
        })
    }

    /// What one name of an import stands for.
    pub fn imported(&self, file: FileId, import: u32, selector: Option<u32>) -> Lookup<'a> {
        let routes = self.rules(file).route(self, file, import, selector);
        self.ask(file, |trail| self.follow_all(routes, trail))
    }

    /// The names that a module offers, those behind its stars too.
    pub fn offered_names(&self, module: ModuleId) -> Vec<&'a str> {
        let mut offered = self.rules(module.file).bound_names(self, module);
        offered.extend(
            self.index(module, Viewpoint::Outside, &mut Trail::default())
                .owners
                .keys(),
        );
        offered.sort_unstable();
        offered.dedup();
        offered
    }

    /// The modules behind a module's stars, at any depth.
    pub fn modules_behind(&self, module: ModuleId) -> Vec<ModuleId> {
        self.index(module, Viewpoint::Inside, &mut Trail::default())
            .modules
            .clone()
    }

    /// The names of a file's folder. `read` is called the first time that they are needed.
    pub fn folder(
        &self,
        file: FileId,
        read: impl FnOnce() -> FolderNames<'a>,
    ) -> Arc<FolderNames<'a>> {
        let folder = path::parent(self.view.path(file));
        self.folders
            .get(&folder)
            .unwrap_or_else(|| self.folders.keep(folder, Arc::new(read())))
    }

    fn ask(&self, file: FileId, question: impl FnOnce(&mut Trail) -> Lookup<'a>) -> Lookup<'a> {
        let mut trail = Trail::default();
        let answer = question(&mut trail);
        if trail.ran_out {
            Lookup::Unknown(Doubt {
                reason: DoubtReason::Limit,
                file,
            })
        } else {
            answer
        }
    }

    fn find(&self, module: ModuleId, from: Viewpoint, name: &str, trail: &mut Trail) -> Lookup<'a> {
        let question = (module, from, Name::from(name));
        let depth = trail.open.len();
        let known = self.answers.get(&question);
        let reach = depth + known.as_ref().map_or(0, |(_, length)| *length);
        trail.deepest = trail.deepest.max(reach);
        trail.ran_out |= reach > limits::NAME_CHAIN;
        if let Some((answer, _)) = known {
            return answer;
        }
        if trail.ran_out || trail.open.contains(&question) {
            trail.cuts += 1;
            return Lookup::Absent;
        }

        let (cuts, deepest) = (trail.cuts, std::mem::replace(&mut trail.deepest, depth));
        trail.open.push(question.clone());
        let answer = self.search(module, from, name, trail);
        trail.open.pop();
        if trail.cuts == cuts && !trail.ran_out {
            self.answers
                .keep(question, (answer.clone(), trail.deepest - depth));
        }
        trail.deepest = trail.deepest.max(deepest);
        answer
    }

    /// Looks in the module, and then behind its stars, nearest first. A module that binds the name hides its own stars.
    fn search(
        &self,
        start: ModuleId,
        from: Viewpoint,
        name: &str,
        trail: &mut Trail,
    ) -> Lookup<'a> {
        let rules = self.rules(start.file);
        let mut routes = rules.bindings(self, start, name, from);
        if !routes.is_empty() {
            return self.follow_all(routes, trail);
        }
        let mut seen = FxHashSet::from_iter([start]);
        let mut pending = VecDeque::new();
        let mut indexes = Vec::new();
        let mut searched = vec![(start, from)];
        if rules.star_takes(name) {
            pending.push_back((start, from));
        }
        while let Some((module, from)) = pending.pop_front() {
            let stars = self.stars(module, from, trail);
            let is_wide = stars.modules.len() >= WIDE;
            if is_wide {
                indexes.push(self.index(module, from, trail));
            }
            let next = match indexes.last() {
                Some(index) if is_wide => index.owners.get(name).map_or(&[][..], Vec::as_slice),
                _ => &stars.modules,
            };
            for source in next.iter().copied().filter(|source| seen.insert(*source)) {
                let bound = rules.bindings(self, source, name, Viewpoint::Outside);
                if bound.is_empty() {
                    pending.push_back((source, Viewpoint::Outside));
                    searched.push((source, Viewpoint::Outside));
                }
                routes.extend(bound);
            }
        }
        // A module behind a star may only import the name back from here, and then it supplies nothing.
        let found = self.reach(routes, trail);
        if !found.targets.is_empty() {
            return Lookup::Found(Arc::new(found));
        }

        searched.extend(
            indexes
                .iter()
                .flat_map(|index| &index.modules)
                .map(|module| (*module, Viewpoint::Outside)),
        );
        for (module, from) in searched {
            let has_foreign_star =
                rules.star_takes(name) && self.stars(module, from, trail).has_foreign;
            let reason = if has_foreign_star {
                Some(DoubtReason::ForeignStar)
            } else {
                rules.doubt(self, module, name)
            };
            if let Some(reason) = reason {
                return Lookup::Unknown(Doubt {
                    reason,
                    file: module.file,
                });
            }
        }
        Lookup::Absent
    }

    fn follow_all(&self, routes: Vec<Route<'a>>, trail: &mut Trail) -> Lookup<'a> {
        let otherwise = if routes.is_empty() {
            Target::Opaque
        } else {
            Target::Unresolved
        };
        let mut found = self.reach(routes, trail);
        if found.targets.is_empty() {
            found = Found {
                targets: vec![otherwise],
                is_type: false,
            };
        }
        Lookup::Found(Arc::new(found))
    }

    /// Where some routes end. One that leads back to an open question ends nowhere.
    fn reach(&self, routes: Vec<Route<'a>>, trail: &mut Trail) -> Found<'a> {
        let mut all = Found {
            targets: Vec::new(),
            is_type: true,
        };
        for route in routes {
            let found = self.follow(&route, trail);
            all.is_type &= found.is_type;
            for target in found.targets {
                if !all.targets.contains(&target) {
                    all.targets.push(target);
                }
            }
        }
        // Where one of several bindings is known, the others are most often its fallbacks.
        all.targets
            .sort_by_key(|target| !matches!(target, Target::Declared(..) | Target::Module(_)));
        all
    }

    fn follow(&self, route: &Route<'a>, trail: &mut Trail) -> Found<'a> {
        let mut reached = Found {
            targets: vec![route.start],
            is_type: route.is_type,
        };
        for name in &route.path {
            // A name with more after it is a module, where a function has the same name.
            if reached
                .targets
                .iter()
                .any(|target| matches!(target, Target::Module(_)))
            {
                reached
                    .targets
                    .retain(|target| matches!(target, Target::Module(_)));
            }
            for target in std::mem::take(&mut reached.targets) {
                match target {
                    Target::Module(module) if trail.is_asking(module, name) => trail.cuts += 1,
                    Target::Module(module) => {
                        match self.find(module, Viewpoint::Outside, name, trail) {
                            Lookup::Found(found) => {
                                reached.targets.extend(&found.targets);
                                reached.is_type |= found.is_type;
                            }
                            Lookup::Absent | Lookup::Unknown(_) => {
                                reached.targets.push(Target::Unresolved)
                            }
                        }
                    }
                    Target::Folder(folder, inner) => {
                        reached.targets.push(
                            self.rules(inner)
                                .in_folder(self, folder, name)
                                .unwrap_or(Target::Opaque),
                        );
                    }
                    // A member, such as an enum's variant, is used through its type.
                    other => reached.targets.push(other),
                }
            }
        }
        reached
    }

    fn stars(&self, module: ModuleId, from: Viewpoint, trail: &mut Trail) -> Arc<Stars> {
        if let Some(known) = self.stars.get(&(module, from)) {
            return known;
        }
        let (mut stars, cuts) = (Stars::default(), trail.cuts);
        for route in self.rules(module.file).stars(self, module, from) {
            let targets = self.follow(&route, trail).targets;
            stars.has_foreign |= targets.is_empty();
            for target in targets {
                match target {
                    Target::Module(source) => stars.modules.push(source),
                    _ => stars.has_foreign = true,
                }
            }
        }
        if trail.cuts == cuts {
            self.stars.keep((module, from), Arc::new(stars))
        } else {
            Arc::new(stars)
        }
    }

    fn index(&self, barrel: ModuleId, from: Viewpoint, trail: &mut Trail) -> Arc<StarIndex<'a>> {
        if let Some(known) = self.indexes.get(&(barrel, from)) {
            return known;
        }
        let mut index = StarIndex::default();
        let mut seen = FxHashSet::from_iter([barrel]);
        let mut pending = VecDeque::from([(barrel, from)]);
        while let Some((module, from)) = pending.pop_front() {
            for source in self
                .stars(module, from, trail)
                .modules
                .iter()
                .copied()
                .filter(|it| seen.insert(*it))
            {
                for name in self.rules(source.file).bound_names(self, source) {
                    index.owners.entry(name).or_default().push(source);
                }
                index.modules.push(source);
                pending.push_back((source, Viewpoint::Outside));
            }
        }
        self.indexes.keep((barrel, from), Arc::new(index))
    }
}
