//! Works out the edits that finish a change. It writes nothing: the gate judges them first.

pub mod additions;
pub mod draft;
mod members;
mod moved_definitions;
pub mod moved_files;
mod patch;
mod removals;
pub mod renames;
pub mod specifiers;
mod strings;

use std::collections::{BTreeMap, BTreeSet};

pub use patch::{Patch, Refusals};
use rayon::prelude::*;

use self::draft::Draft;
use self::moved_files::Moves;
use crate::base::named::Named;
use crate::base::splice::Splice;
use crate::base::words::WordSearch;
use crate::change::Change;
use crate::change::definitions::Succession;
use crate::languages::per_language;
use crate::model::facts::Import;

use crate::model::code::{Level, RuleCode, RuleLevel};
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::report::Finding;
use crate::semantic::Semantics;

/// Splices of one file that make sense only together.
#[derive(Clone)]
pub struct Repair {
    file: FileId,
    code: RuleCode,
    /// The name or specifier that it mends. All the repairs of one subject in a file stand or fall together.
    subject: String,
    splices: Vec<Splice>,
    /// A specifier that it writes, and the file that this must lead to.
    aim: Option<(String, FileId)>,
}

/// The repairs that differ from one language to another. Each has its own in its folder.
pub trait Repairs: Sync {
    /// Points a file's imports at where their targets are now.
    fn follow_moves(&self, draft: &Draft<'_, '_>) {
        moved_files::repair(draft);
    }

    /// The files that may have to follow one that moved, though their imports lead where they did.
    fn concerned_by(&self, _: &Change<'_>, _moved: (FileId, FileId)) -> Vec<FileId> {
        Vec::new()
    }

    /// What else must change with an import that gets another specifier. `None` when it cannot have that one.
    fn beside_specifier(
        &self,
        _: &Draft<'_, '_>,
        _: &Import,
        _specifier: &str,
        _moved: (FileId, FileId),
    ) -> Option<Vec<Splice>> {
        Some(Vec::new())
    }

    /// The way to name a file that is right whatever its neighbours do.
    fn fixed_specifier(&self, _importer: &str, _target: &str) -> Option<String> {
        None
    }

    /// Rewrites the uses of moved definitions that no import of a name covers.
    fn follow_definitions(&self, _: &Draft<'_, '_>) {}

    /// Imports some names that a file lacks.
    fn import_names(&self, draft: &Draft<'_, '_>, names: &[&str]) {
        additions::import_names(draft, names);
    }

    fn takes_imports(&self, _: &Draft<'_, '_>) -> bool {
        true
    }

    /// Whether a decorator of some foreign name keeps no list of what it wraps.
    fn is_plain_decorator(&self, _name: &str) -> bool {
        false
    }
}

fn repairs(language: Language) -> &'static dyn Repairs {
    per_language!(language, repairs::Mender)
}

/// Whether a finding of a rule is worth an attempt.
pub fn may_repair(code: RuleCode) -> bool {
    use RuleCode::*;
    matches!(
        code,
        BrokenImport
            | MissingName
            | MissingMember
            | UnmetContract
            | UnusedName
            | CallMismatch
            | StaleReference
            | UndeclaredDependency
    )
}

/// One change, with all that its repairs ask of it.
pub struct Bench<'a> {
    pub change: &'a Change<'a>,
    /// Only what is sure.
    pub succession: &'a Succession,
    pub moves: Moves<'a>,
    pub before: Semantics<'a>,
    pub after: Semantics<'a>,
}

impl<'a> Bench<'a> {
    pub fn new(change: &'a Change<'a>, succession: &'a Succession) -> Self {
        let (before, after) = (change.before.semantics(), change.after.semantics());
        Self {
            change,
            succession,
            moves: Moves::of(change),
            before,
            after,
        }
    }

    /// The repairs that follow from what was renamed or moved.
    pub fn follow_change(&self) -> Vec<Repair> {
        let change = self.change;
        let succession = &self.succession;
        let words: Vec<_> = succession
            .renames
            .keys()
            .chain(succession.moves.keys())
            .map(|name| name.as_str())
            .collect();
        if (words.is_empty() && self.moves.is_empty()) || change.settings.is_strict() {
            return Vec::new();
        }
        let mut users = BTreeSet::new();
        if !words.is_empty() {
            users.extend(change.suspects().files());
            users.extend(
                Language::ALL
                    .iter()
                    .flat_map(|it| change.after.facts.mentioning_any(*it, &words)),
            );
        }
        let search = WordSearch::new(&words);
        let has_word = |file: &FileId| {
            change
                .after
                .view
                .read(*file)
                .is_some_and(|it| search.are_whole_in(it.as_bytes()))
        };
        let mut files: BTreeSet<_> = users.into_par_iter().filter(has_word).collect();
        files.extend(self.moves.concerned(change));
        let repair = |draft: &Draft<'_, 'a>| {
            if !self.moves.is_empty() {
                repairs(draft.language).follow_moves(draft);
            }
            if !words.is_empty() {
                renames::repair(draft);
                members::repair(draft);
                moved_definitions::repair(draft);
            }
        };
        files
            .into_par_iter()
            .flat_map_iter(|file| Draft::work(self, file, repair))
            .collect()
    }

    /// The repairs that only a finding calls for.
    pub fn answer(&self, findings: &[Finding]) -> Vec<Repair> {
        let mut by_file = BTreeMap::<_, Vec<_>>::new();
        for finding in findings
            .iter()
            .filter(|it| it.level != Level::Suppressed && !it.subject.is_empty())
        {
            if let Some(file) = self
                .change
                .after
                .view
                .find(&finding.path)
                .filter(|it| self.may_write(*it, finding.code))
            {
                by_file
                    .entry((file, finding.code))
                    .or_default()
                    .push(finding);
            }
        }
        let answer = |((file, code), own): ((FileId, RuleCode), Vec<&Finding>)| match code {
            RuleCode::MissingName => Draft::work(self, file, |it| additions::repair(it, &own)),
            RuleCode::UnusedName => Draft::work(self, file, |it| removals::repair(it, &own)),
            RuleCode::StaleReference => strings::repair(self, file, &own),
            _ => Vec::new(),
        };
        by_file.into_par_iter().flat_map_iter(answer).collect()
    }

    fn may_write(&self, file: FileId, code: RuleCode) -> bool {
        let (change, path) = (self.change, self.change.after.path(file));
        change.settings.level(code, path) != RuleLevel::Off
            && !change.settings.excludes(path)
            && !change.is_generated(file)
    }
}
