//! Pairs deleted files with added ones, so that a file's old debt moves with it.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::State;
use crate::base::path;
use crate::languages::support;
use crate::model::language::is_declaration;
use crate::model::view::FileId;

/// Names, then longer and longer endings of paths, tell apart files that are otherwise alike.
const LONGEST_ENDING: usize = 6;
/// An anchor that more deleted files than this share says nothing about which one moved.
const COMMON_ANCHOR: usize = 64;

#[derive(Default)]
pub struct Continuity {
    old_by_new: FxHashMap<FileId, FileId>,
    new_by_old: FxHashMap<FileId, FileId>,
}

fn ending(path: &str, parts: usize) -> &str {
    parts.checked_sub(1).map_or("", |slashes| {
        path.rmatch_indices('/')
            .nth(slashes)
            .map_or(path, |(slash, _)| &path[slash + 1..])
    })
}

/// What `x.js`, `x.ts` and `x/index.ts` have in common. Importers cannot tell them apart, however the text was rewritten.
fn import_name<'s>(state: &State<'s>, file: FileId) -> Option<&'s str> {
    let is_named_alone =
        !state.resolution.units.is_member(file) && !is_declaration(state.path(file));
    state
        .language(file)
        .filter(|_| is_named_alone)
        .map(|language| support(language).spelling.location(state.path(file)))
}

impl Continuity {
    pub fn new(before: &State<'_>, after: &State<'_>, changed: &[FileId], is_strict: bool) -> Self {
        let only_in = |state: &State<'_>, other: &State<'_>| -> Vec<_> {
            changed
                .iter()
                .copied()
                .filter(|file| state.view.has(*file) && !other.view.has(*file))
                .collect()
        };
        let mut pairing = Pairing {
            before,
            after,
            deleted: only_in(before, after),
            added: only_in(after, before),
            found: Self::default(),
        };
        let tokens = |state: &State<'_>, file| {
            state.language(file)?;
            Some(state.facts.surface(file)?.tokens)
        };
        let endings = if is_strict { 0 } else { LONGEST_ENDING };
        for parts in 0..=endings {
            pairing.by_key(parts, |state, file| state.view.content(file));
        }
        if !is_strict {
            for parts in 0..=endings {
                pairing.by_key(parts, |state, file| {
                    tokens(state, file).filter(|tokens| tokens.is_some() || parts > 0)
                });
            }
            pairing.by_anchors();
            pairing.by_key(0, |state, file| import_name(state, file).map(String::from));
        }
        pairing.found
    }

    pub fn old_name(&self, file: FileId) -> Option<FileId> {
        self.old_by_new.get(&file).copied()
    }

    pub fn new_name(&self, file: FileId) -> Option<FileId> {
        self.new_by_old.get(&file).copied()
    }
}

struct Pairing<'s, 'a> {
    before: &'s State<'a>,
    after: &'s State<'a>,
    deleted: Vec<FileId>,
    added: Vec<FileId>,
    found: Continuity,
}

impl Pairing<'_, '_> {
    fn accept(&mut self, pairs: Vec<(FileId, FileId)>) {
        for (old, new) in pairs {
            self.found.new_by_old.insert(old, new);
            self.found.old_by_new.insert(new, old);
        }
        self.deleted
            .retain(|old| !self.found.new_by_old.contains_key(old));
        self.added
            .retain(|new| !self.found.old_by_new.contains_key(new));
    }

    fn by_key<K: Hash + Eq>(
        &mut self,
        parts: usize,
        key: impl Fn(&State<'_>, FileId) -> Option<K>,
    ) {
        if self.deleted.is_empty() || self.added.is_empty() {
            return;
        }
        let mut groups: FxHashMap<_, [Vec<FileId>; 2]> = FxHashMap::default();
        for (side, (state, files)) in [(self.before, &self.deleted), (self.after, &self.added)]
            .into_iter()
            .enumerate()
        {
            for (file, key) in files
                .iter()
                .filter_map(|file| Some((*file, key(state, *file)?)))
            {
                groups
                    .entry((key, state.language(file), ending(state.path(file), parts)))
                    .or_default()[side]
                    .push(file);
            }
        }
        let pair = |[old, new]: [Vec<FileId>; 2]| {
            (old.len() == 1 && new.len() == 1).then(|| (old[0], new[0]))
        };
        self.accept(groups.into_values().filter_map(pair).collect());
    }

    /// Files that share more than half of the larger one's anchors, where each is the other's best match.
    fn by_anchors(&mut self) {
        let anchors = |state: &State<'_>, file| {
            state
                .facts
                .prints(file)
                .into_iter()
                .flat_map(|prints| prints.anchors())
                .collect::<FxHashSet<_>>()
        };
        let (mut holders, mut sizes) = (
            FxHashMap::<u64, Vec<FileId>>::default(),
            FxHashMap::default(),
        );
        if !self.added.is_empty() {
            for old in self.deleted.iter().copied() {
                let own = anchors(self.before, old);
                sizes.insert(old, own.len());
                for anchor in own {
                    holders.entry(anchor).or_default().push(old);
                }
            }
        }
        let mut matches = Vec::new();
        if !holders.is_empty() {
            for new in self.added.iter().copied() {
                let own = anchors(self.after, new);
                let mut shared = FxHashMap::<FileId, usize>::default();
                let sharers = own
                    .iter()
                    .filter_map(|anchor| holders.get(anchor))
                    .filter(|files| files.len() <= COMMON_ANCHOR);
                for old in sharers.flatten() {
                    *shared.entry(*old).or_default() += 1;
                }
                for (old, count) in shared
                    .into_iter()
                    .filter(|(old, _)| self.before.language(*old) == self.after.language(new))
                {
                    let same_name = path::file_name(self.before.path(old))
                        == path::file_name(self.after.path(new));
                    matches.extend((count * 2 > own.len().max(sizes[&old])).then_some((
                        (count, same_name),
                        old,
                        new,
                    )));
                }
            }
        }
        // The best score of each file, and how many matches have it.
        let mut best = FxHashMap::default();
        for (score, file) in matches
            .iter()
            .flat_map(|(score, old, new)| [(*score, *old), (*score, *new)])
        {
            let (top, ties) = best.entry(file).or_insert((score, 0));
            (*top, *ties) = if score > *top {
                (score, 1)
            } else {
                (*top, *ties + usize::from(score == *top))
            };
        }
        let mutual = matches
            .into_iter()
            .filter(|(score, old, new)| best[old] == (*score, 1) && best[new] == (*score, 1));
        self.accept(mutual.map(|(_, old, new)| (old, new)).collect());
    }
}
