//! What a change did to each definition: added, removed, reshaped, renamed or moved it, and how sure a pairing is.
//!
//! Invariant: this is the only place that compares definitions. Rules, advice, repairs, queries and the summary read it.

mod certainty;
mod file;
mod likeness;
mod pairing;
mod rewrites;
mod shapes;

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::file::counterpart;
pub use self::file::{ChangedDefinition, Extent, FileDiff};
pub use self::shapes::{Aspect, Declared, Difference};
use super::Change;
use crate::model::facts::Name;
use crate::model::view::FileId;
use crate::semantic::Symbol;

pub struct DefinitionDiff {
    /// For each changed source, by its path. Those who import a file that moved have lost all of it.
    pub at_path: BTreeMap<FileId, FileDiff>,
    /// Each file that moved, by its new path, against what it was.
    pub moved: BTreeMap<FileId, FileDiff>,
}

/// What took the place of the names that the change removed. Each list is under the name that its members had.
#[derive(Default, Clone)]
pub struct Succession {
    pub renames: FxHashMap<Name, Vec<Rename>>,
    pub moves: FxHashMap<Name, Vec<Move>>,
    /// The old files whose moves are only likely.
    pub likely_files: FxHashSet<FileId>,
}

#[derive(Clone)]
pub struct Rename {
    pub old: Name,
    pub new: Name,
    /// What had the old name, in the before view.
    pub former: Subject,
    /// What has the new name, in the after view.
    pub subject: Subject,
    pub line: u32,
    pub certainty: Certainty,
}

/// A top-level definition that is now in another file.
#[derive(Clone, Copy)]
pub struct Move {
    pub old: Symbol,
    pub new: Symbol,
    pub certainty: Certainty,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Subject {
    Definition(Symbol),
    FieldOf(Symbol),
    ParameterOf(Symbol),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Certainty {
    /// The two are equal apart from what was renamed, or the change or its author says that they are one.
    Sure,
    /// They are alike. That is worth a word of advice, and no edit.
    Likely,
}

impl DefinitionDiff {
    pub fn of(change: &Change<'_>) -> Self {
        let (before, after, files) = (
            change.before,
            change.after,
            Vec::from_iter(change.sources()),
        );
        let moved = |old: &FileId| {
            let new = change.new_file(*old).filter(|new| new != old)?;
            Some((new, FileDiff::between((before, *old), (after, new))))
        };
        Self {
            at_path: files
                .par_iter()
                .map(|file| (*file, FileDiff::at(before, after, *file)))
                .collect(),
            moved: files.par_iter().filter_map(moved).collect(),
        }
    }

    /// Each changed source against what it was, under whichever path.
    pub fn files(&self) -> impl Iterator<Item = &FileDiff> {
        let moved: FxHashSet<_> = self
            .moved
            .values()
            .flat_map(|diff| [diff.old, diff.new])
            .flatten()
            .collect();
        let in_place = self
            .at_path
            .iter()
            .filter(move |(file, _)| !moved.contains(*file));
        in_place.map(|(_, diff)| diff).chain(self.moved.values())
    }
}

impl Subject {
    /// The definition itself, or the one that declares it.
    pub fn symbol(self) -> Symbol {
        let (Self::Definition(symbol) | Self::FieldOf(symbol) | Self::ParameterOf(symbol)) = self;
        symbol
    }
}

impl Succession {
    pub fn renames_of(&self, old: &str) -> &[Rename] {
        self.renames.get(old).map_or(&[], Vec::as_slice)
    }

    /// What became of something of the before view.
    pub fn rename_of(&self, old: &str, former: Subject) -> Option<&Rename> {
        self.renames_of(old)
            .iter()
            .find(|rename| rename.former == former)
    }

    pub fn move_of(&self, name: &str, from: FileId) -> Option<&Move> {
        self.moves
            .get(name)?
            .iter()
            .find(|moved| moved.old.file == from)
    }

    pub fn has(&self, old: &str) -> bool {
        self.renames.contains_key(old) || self.moves.contains_key(old)
    }

    /// Of a view that repairs have amended: what was sure before them stays so, though they have edited its text.
    pub fn with_certainty_of(mut self, first: &Self) -> Self {
        for rename in self.renames.values_mut().flatten() {
            if first
                .rename_of(&rename.old, rename.former)
                .is_some_and(|known| known.new == rename.new && known.certainty == Certainty::Sure)
            {
                rename.certainty = Certainty::Sure;
            }
        }
        for (name, moves) in &mut self.moves {
            for moved in moves {
                moved.certainty = first
                    .move_of(name, moved.old.file)
                    .map_or(moved.certainty, |known| known.certainty);
            }
        }
        Self {
            likely_files: first.likely_files.clone(),
            ..self
        }
    }

    /// Whether it has as many pairs as one that it is a part of.
    pub fn is_all_of(&self, whole: &Self) -> bool {
        let count = |all: &Self| {
            all.renames
                .values()
                .map(Vec::len)
                .chain(all.moves.values().map(Vec::len))
                .sum::<usize>()
        };
        count(self) == count(whole)
    }

    /// Without what is only likely.
    pub fn sure(&self) -> Self {
        fn those<T: Clone>(
            all: &FxHashMap<Name, Vec<T>>,
            certainty: fn(&T) -> Certainty,
        ) -> FxHashMap<Name, Vec<T>> {
            let sure = |own: &[T]| {
                Vec::from_iter(
                    own.iter()
                        .filter(|pair| certainty(pair) == Certainty::Sure)
                        .cloned(),
                )
            };
            all.iter()
                .map(|(name, own)| (name.clone(), sure(own)))
                .filter(|(_, own)| !own.is_empty())
                .collect()
        }
        Self {
            renames: those(&self.renames, |rename| rename.certainty),
            moves: those(&self.moves, |moved| moved.certainty),
            likely_files: self.likely_files.clone(),
        }
    }
}
