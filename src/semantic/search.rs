//! Follows a name through imports, re-exports and stars. Every answer is found, absent, or unknown with a reason.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Package;
use super::{ANY_NAME, Doubt, DoubtReason, Found, Lookup, ModuleId, Route, Target, Viewpoint};
use crate::base::limits;
use crate::base::memo::Memo;
use crate::model::facts::Name;
use crate::model::view::FileId;

/// A module with this many stars gets an index of the names behind them.
const WIDE: usize = 8;

/// What each module says by itself. `NameRules` describes the questions.
pub trait Offers<'a> {
    fn bindings(&self, module: ModuleId, name: &str, from: Viewpoint) -> Vec<Route<'a>>;
    fn bound_names(&self, module: ModuleId) -> Vec<&'a str>;
    fn stars(&self, module: ModuleId, from: Viewpoint) -> Vec<Route<'a>>;

    fn star_takes(&self, _module: ModuleId, _name: &str) -> bool {
        true
    }

    fn passes_to_star(&self, _module: ModuleId, _name: &str) -> bool {
        true
    }

    fn in_folder(&self, _package: Package, _name: &str) -> Option<Target> {
        None
    }

    fn doubt(&self, _module: ModuleId, _name: &str) -> Option<DoubtReason> {
        None
    }
}

type Question = (ModuleId, Viewpoint, Name);

/// What the searches over one set of modules have learned.
#[derive(Default)]
pub struct Answers {
    /// With the length of the longest chain that each answer took.
    lookups: Memo<Question, (Lookup, usize)>,
    stars: Memo<(ModuleId, Viewpoint), Arc<Stars>>,
    indexes: Memo<(ModuleId, Viewpoint), Arc<StarIndex>>,
}

#[derive(Default)]
struct Stars {
    modules: Vec<ModuleId>,
    /// One of them leads out of the view, or nowhere.
    has_foreign: bool,
}

/// All that is behind the stars of a wide barrel, so that a lookup does not visit each module.
#[derive(Default)]
pub struct StarIndex {
    owners: FxHashMap<Name, Vec<ModuleId>>,
    pub modules: Vec<ModuleId>,
    /// Those of them that may have names which their text does not show.
    doubtful: Vec<ModuleId>,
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

/// One question, on its way to an answer.
pub struct Search<'s, 'a> {
    offers: &'s dyn Offers<'a>,
    answers: &'s Answers,
    trail: Trail,
}

impl<'s, 'a> Search<'s, 'a> {
    pub fn new(offers: &'s dyn Offers<'a>, answers: &'s Answers) -> Self {
        Self {
            offers,
            answers,
            trail: Trail::default(),
        }
    }

    pub fn lookup(mut self, module: ModuleId, from: Viewpoint, name: &str) -> Lookup {
        let answer = self.find(module, from, name);
        self.unless_cut_short(answer, module.file)
    }

    /// Where some routes lead that are written in a file.
    pub fn follow_routes(mut self, file: FileId, routes: Vec<Route<'a>>) -> Lookup {
        let answer = self.follow_all(routes);
        self.unless_cut_short(answer, file)
    }

    fn unless_cut_short(&self, answer: Lookup, file: FileId) -> Lookup {
        if self.trail.ran_out {
            Lookup::Unknown(Doubt {
                reason: DoubtReason::Limit,
                file,
            })
        } else {
            answer
        }
    }

    fn find(&mut self, module: ModuleId, from: Viewpoint, name: &str) -> Lookup {
        let question = (module, from, Name::from(name));
        let depth = self.trail.open.len();
        let known = self.answers.lookups.get(&question);
        let reach = depth + known.as_ref().map_or(0, |(_, length)| *length);
        self.trail.deepest = self.trail.deepest.max(reach);
        self.trail.ran_out |= reach > limits::NAME_CHAIN;
        if let Some((answer, _)) = known {
            return answer;
        }
        if self.trail.ran_out || self.trail.open.contains(&question) {
            self.trail.cuts += 1;
            return Lookup::Absent;
        }

        let (cuts, deepest) = (
            self.trail.cuts,
            std::mem::replace(&mut self.trail.deepest, depth),
        );
        self.trail.open.push(question.clone());
        let (relays, known) = self.relays(module, from, name);
        let (last, from) = relays
            .last()
            .map_or((module, from), |it| (*it, Viewpoint::Outside));
        let answer = known.unwrap_or_else(|| self.search(last, from, name));
        self.trail.open.pop();
        if self.trail.cuts == cuts && !self.trail.ran_out {
            for relay in relays {
                let question = (relay, Viewpoint::Outside, Name::from(name));
                self.answers
                    .lookups
                    .keep(question, (answer.clone(), self.trail.deepest - depth));
            }
            self.answers
                .lookups
                .keep(question, (answer.clone(), self.trail.deepest - depth));
        }
        self.trail.deepest = self.trail.deepest.max(deepest);
        answer
    }

    /// The chain of modules that have the same answer as this one, since each is the only star of the one before, with
    /// that answer if it is known. Without this, each module of a long chain would walk all of it.
    fn relays(
        &mut self,
        start: ModuleId,
        from: Viewpoint,
        name: &str,
    ) -> (Vec<ModuleId>, Option<Lookup>) {
        let (offers, mut relays, mut seen) = (self.offers, Vec::new(), FxHashSet::default());
        let (mut module, mut from) = (start, from);
        let is_silent = |module, from| offers.bindings(module, name, from).is_empty();
        while (module != start || is_silent(start, from))
            && let stars = self.stars(module, from)
            && let ([source], false) = (&stars.modules[..], stars.has_foreign)
            && offers.star_takes(start, name)
            && offers.passes_to_star(*source, name)
            && *source != start
            && is_silent(*source, Viewpoint::Outside)
            && offers.doubt(module, name).is_none()
            && seen.insert(*source)
        {
            (module, from) = (*source, Viewpoint::Outside);
            if let Some((answer, length)) =
                self.answers.lookups.get(&(module, from, Name::from(name)))
            {
                self.trail.deepest = self.trail.deepest.max(self.trail.open.len() - 1 + length);
                return (relays, Some(answer));
            }
            relays.push(module);
        }
        (relays, None)
    }

    /// Looks in the module, and then behind its stars, nearest first. A module that binds the name hides its own stars.
    fn search(&mut self, start: ModuleId, from: Viewpoint, name: &str) -> Lookup {
        let offers = self.offers;
        let mut routes = offers.bindings(start, name, from);
        if !routes.is_empty() {
            return self.follow_all(routes);
        }
        let mut seen = FxHashSet::from_iter([start]);
        let mut pending = VecDeque::new();
        let mut indexes = Vec::new();
        let mut searched = vec![(start, from)];
        if offers.star_takes(start, name) {
            pending.push_back((start, from));
        }
        while let Some((module, from)) = pending.pop_front() {
            let stars = self.stars(module, from);
            let index = (stars.modules.len() >= WIDE).then(|| self.index(module, from));
            let owners = index
                .as_ref()
                .map(|index| index.owners.get(name).map_or(&[][..], Vec::as_slice));
            // An owner with stars of its own may hide another, which only a walk shows.
            let mut has_stars =
                |owner: &ModuleId| !self.stars(*owner, Viewpoint::Outside).modules.is_empty();
            let next = owners
                .filter(|owners| owners.len() < 2 || !owners.iter().any(&mut has_stars))
                .unwrap_or(&stars.modules);
            indexes.extend(index.clone());
            for source in next
                .iter()
                .copied()
                .filter(|source| offers.passes_to_star(*source, name) && seen.insert(*source))
            {
                let bound = offers.bindings(source, name, Viewpoint::Outside);
                if bound.is_empty() {
                    pending.push_back((source, Viewpoint::Outside));
                    searched.push((source, Viewpoint::Outside));
                }
                routes.extend(bound);
            }
        }
        // A module behind a star may only import the name back from here, and then it supplies nothing.
        let found = self.reach(routes);
        if !found.targets.is_empty() {
            return Lookup::Found(Arc::new(found));
        }

        searched.extend(
            indexes
                .iter()
                .flat_map(|index| &index.doubtful)
                .map(|module| (*module, Viewpoint::Outside)),
        );
        for (module, from) in searched {
            let has_foreign_star =
                offers.star_takes(start, name) && self.stars(module, from).has_foreign;
            let reason = if has_foreign_star {
                Some(DoubtReason::ForeignStar)
            } else {
                offers.doubt(module, name)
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

    fn follow_all(&mut self, routes: Vec<Route<'a>>) -> Lookup {
        let otherwise = if routes.is_empty() {
            Target::Opaque
        } else {
            Target::Unresolved
        };
        let mut found = self.reach(routes);
        if found.targets.is_empty() {
            found = Found {
                targets: vec![otherwise],
                is_type: false,
            };
        }
        Lookup::Found(Arc::new(found))
    }

    /// Where some routes end. One that leads back to an open question ends nowhere.
    fn reach(&mut self, routes: Vec<Route<'a>>) -> Found {
        let mut all = Found {
            targets: Vec::new(),
            is_type: true,
        };
        for route in routes {
            let found = self.follow(&route);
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

    fn follow(&mut self, route: &Route<'a>) -> Found {
        let mut reached = Found {
            targets: vec![route.start.clone()],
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
                    Target::Module(module) if self.trail.is_asking(module, name) => {
                        self.trail.cuts += 1
                    }
                    Target::Module(module) => match self.find(module, Viewpoint::Outside, name) {
                        Lookup::Found(found) => {
                            reached.targets.extend_from_slice(&found.targets);
                            reached.is_type |= found.is_type;
                        }
                        Lookup::Absent | Lookup::Unknown(_) => {
                            reached.targets.push(Target::Unresolved)
                        }
                    },
                    Target::Folder(package) => {
                        reached.targets.push(
                            self.offers
                                .in_folder(package, name)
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

    fn stars(&mut self, module: ModuleId, from: Viewpoint) -> Arc<Stars> {
        if let Some(known) = self.answers.stars.get(&(module, from)) {
            return known;
        }
        let (mut stars, cuts) = (Stars::default(), self.trail.cuts);
        for route in self.offers.stars(module, from) {
            let targets = self.follow(&route).targets;
            stars.has_foreign |= targets.is_empty();
            for target in targets {
                match target {
                    Target::Module(source) => stars.modules.push(source),
                    _ => stars.has_foreign = true,
                }
            }
        }
        if self.trail.cuts == cuts {
            self.answers.stars.keep((module, from), Arc::new(stars))
        } else {
            Arc::new(stars)
        }
    }

    pub fn index(&mut self, barrel: ModuleId, from: Viewpoint) -> Arc<StarIndex> {
        if let Some(known) = self.answers.indexes.get(&(barrel, from)) {
            return known;
        }
        let mut index = StarIndex::default();
        let mut seen = FxHashSet::from_iter([barrel]);
        let mut pending = VecDeque::from([(barrel, from)]);
        while let Some((module, from)) = pending.pop_front() {
            for source in self
                .stars(module, from)
                .modules
                .iter()
                .copied()
                .filter(|it| seen.insert(*it))
            {
                for name in self.offers.bound_names(source) {
                    index.owners.entry(name.into()).or_default().push(source);
                }
                let is_open = self.stars(source, Viewpoint::Outside).has_foreign
                    || self.offers.doubt(source, ANY_NAME).is_some();
                index.doubtful.extend(is_open.then_some(source));
                index.modules.push(source);
                pending.push_back((source, Viewpoint::Outside));
            }
        }
        self.answers.indexes.keep((barrel, from), Arc::new(index))
    }
}
