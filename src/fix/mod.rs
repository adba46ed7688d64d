//! Works out the edits that finish a change. It writes nothing: the gate judges them first.

pub mod additions;
mod confirmations;
pub mod draft;
mod drift;
mod effects;
mod exports;
mod left;
mod luggage;
mod members;
mod moved_definitions;
pub mod moved_files;
mod obstacles;
mod occurrences;
mod order;
mod patch;
#[cfg(test)]
mod promise_tests;
mod removals;
pub mod renames;
pub mod specifiers;
mod strings;

use crate::base::words::WordSearch;
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

pub use confirmations::{check_confirmations, parse_rename};
pub use drift::Drift;
pub use left::is_unfinished;
pub use obstacles::Obstacle;
pub use patch::{Patch, Refusals};
use rayon::prelude::*;

use self::draft::Draft;
use self::moved_files::Moves;
use self::renames::Successor;
use crate::base::memo::Memo;
use crate::base::named::Named;
use crate::base::splice::Splice;
use crate::change::Change;
use crate::change::definitions::Rename;
use crate::change::definitions::Succession;
use crate::languages::per_language;
use crate::languages::rewriting::Sense;
use crate::languages::rewriting::Statement;
use crate::model::facts::FlawKind;
use crate::model::facts::Import;
use crate::model::index::Kind;
use crate::model::index::scopes::{Reference, Referent};
use crate::model::language::installed_folder;
use crate::report::Ground;
use crate::semantic::Symbol;
use crate::syntax::tree::Node;

use crate::model::code::{Level, RuleCode, RuleLevel};
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::report::Finding;
use crate::semantic::Semantics;

/// Splices of one file that make sense only together.
#[derive(Clone)]
pub struct Repair {
    pub file: FileId,
    pub code: RuleCode,
    /// The name or specifier that it mends. All the repairs of one subject in a file stand or fall together.
    pub subject: String,
    splices: Vec<Splice>,
    pub lines: Vec<u32>,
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

    /// Whether any import can follow a file by its specifier alone, so that no syntax is needed to plan that.
    fn is_specifier_enough(&self) -> bool {
        false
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

    /// Gives the definitions that moved into a file the imports that they had.
    fn bring_imports(&self, draft: &Draft<'_, '_>) {
        luggage::repair(draft);
    }

    /// Whether a variable that is imported by name goes on to follow what its module assigns to it.
    fn has_live_imports(&self) -> bool {
        true
    }

    /// A statement that only loads the module of another.
    fn bare_import(&self, _: &Draft<'_, '_>, _: &Statement<'_>) -> Option<String> {
        None
    }

    /// Whether calling, or decorating with, something of a foreign name does no more than give a value.
    fn is_inert(&self, _name: &str) -> bool {
        false
    }

    /// Whether a base of a class may keep a list of its heirs.
    fn is_registered_by_base(&self, _: &Semantics<'_>, _class: Symbol) -> bool {
        false
    }

    /// Whether a function or a method of some name runs with no use that names it.
    fn is_called_by_language(&self, _name: &str) -> bool {
        false
    }

    /// Whether a member of a type takes the place of its base's, for the base's own code too.
    fn has_overrides(&self) -> bool {
        true
    }

    /// Whether a type that has the methods of this one implements it, without saying so.
    fn is_structural(&self, semantics: &Semantics<'_>, holder: Symbol) -> bool {
        holder.kind(semantics) == Kind::Interface
    }

    /// Whether a bare name would still be a name of the module, if it were spelled another way.
    fn can_spell(&self, _: &Draft<'_, '_>, _word: Node<'_>, _new: &str) -> bool {
        true
    }

    /// Renames an old name to a new one where markup writes it in a form of its own.
    fn rename_in_markup(
        &self,
        _: &Draft<'_, '_>,
        _offset: usize,
        _names: (&str, &str),
        _: Sense,
    ) -> Option<Splice> {
        None
    }

    /// A type whose members a file reads by their bare names, as a template does its props.
    fn unqualified_holder(&self, _: &Draft<'_, '_>) -> Option<Symbol> {
        None
    }

    /// Whether a line may use a member or an export under its new name.
    fn can_reach(&self, _: &Draft<'_, '_>, _line: u32, _: Successor<'_>) -> bool {
        true
    }

    /// Whether the string at an offset is known to name code. `is_module` says that it leads to no definition.
    fn names_code(&self, _: &Draft<'_, '_>, _offset: usize, _is_module: bool) -> bool {
        true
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
    effects: Memo<FileId, effects::Effect>,
    /// Whether all of one folder went to another.
    moved_folders: Memo<(String, String), bool>,
    published: OnceLock<FxHashSet<(Symbol, String)>>,
}

impl<'a> Bench<'a> {
    pub fn new(change: &'a Change<'a>, succession: &'a Succession) -> Self {
        let (before, after) = (change.before.semantics(), change.after.semantics());
        Self {
            change,
            succession,
            moves: Moves::of(change, succession),
            before,
            after,
            effects: Memo::default(),
            moved_folders: Memo::default(),
            published: OnceLock::new(),
        }
    }

    /// The repairs that follow from what was renamed or moved.
    pub fn follow_change(&self, is_wanted: impl Fn(FileId) -> bool + Sync) -> Vec<Repair> {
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
        let (mut users, old_and_new) = (BTreeSet::new(), occurrences::Words::of(succession));
        if !words.is_empty() {
            // A parameter's name is not among the words by which files are found.
            let is_lost = |reference: &Reference| matches!(&reference.referent, Referent::Free(name, _) if succession.has(name));
            users.extend(change.sources().filter(|file| {
                change
                    .after
                    .symbols(*file)
                    .is_some_and(|symbols| symbols.references.iter().any(is_lost))
            }));
            // The rehearsal looks for the new names too, and one search serves both.
            let facts = &change.after.facts;
            let users_in = |language: &Language| {
                facts.mentioning_among(facts.mentioning_any(*language, old_and_new.all()), &words)
            };
            users.extend(Language::ALL.iter().flat_map(users_in));
        }
        let mut files: BTreeSet<_> = users.into_iter().filter(|file| is_wanted(*file)).collect();
        files.extend(
            self.moves
                .concerned(change)
                .into_iter()
                .filter(|file| is_wanted(*file)),
        );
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
        // A rename is followed where its names stand. A move may need any import of a file.
        let has_moves = !self.moves.is_empty() || !succession.moves.is_empty();
        let sought = (!has_moves).then(|| WordSearch::new(old_and_new.all()));
        files
            .into_par_iter()
            .flat_map_iter(|file| Draft::work_around(self, file, sought.as_ref(), repair))
            .collect()
    }

    /// Whether a finding is of something that the change surely renamed or moved. That much can be planned with no file parsed.
    pub fn will_follow(&self, finding: &Finding) -> bool {
        let after = self.change.after;
        let is_its_cause =
            |rename: &Rename| {
                let file = rename.subject.symbol().file;
                finding.cause.as_ref().is_some_and(|cause| {
                    (&cause.path, cause.line) == (after.path(file), rename.line)
                }) && after
                    .language(file)
                    .is_some_and(|language| !repairs(language).is_called_by_language(&rename.old))
            };
        let follows = |file: FileId| match finding.code {
            RuleCode::MissingName | RuleCode::MissingMember => self
                .succession
                .renames_of(&finding.subject)
                .iter()
                .any(is_its_cause),
            RuleCode::BrokenImport => {
                after
                    .language(file)
                    .is_some_and(|language| repairs(language).is_specifier_enough())
                    && self.followed(file, &finding.subject).is_some()
            }
            _ => false,
        };
        finding.ground != Some(Ground::Likely)
            && !self.change.settings.is_strict()
            && after
                .view
                .find(&finding.path)
                .is_some_and(|file| follows(file) && self.may_write(file, finding.code))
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

    /// Renames the bare names that meant what was renamed, and that something else has caught.
    pub fn rescue(&self, drifts: &[Drift<'_>]) -> Vec<Repair> {
        let stranded = Vec::from_iter(drifts.iter().filter(|drift| drift.can_be_rescued()));
        let rescue = |own: &[&Drift<'_>]| {
            Draft::work(self, own[0].file, |draft| renames::rescue(draft, own))
        };
        stranded
            .par_chunk_by(|one, next| one.file == next.file)
            .flat_map_iter(rescue)
            .collect()
    }

    /// Sorts again the imports that repairs have put out of order.
    pub fn restore_order(&self, patch: &Patch) -> Vec<Repair> {
        let is_disturbed = |file: &FileId| {
            order::is_disturbed(
                self.change.analysis.after.facts.imports(*file),
                self.change.after.facts.imports(*file),
            )
        };
        let files = Vec::from_iter(patch.texts().map(|(file, _)| file).filter(is_disturbed));
        files
            .into_par_iter()
            .flat_map_iter(|file| Draft::work(self, file, |draft| _ = order::repair(draft)))
            .collect()
    }

    pub fn may_write(&self, file: FileId, code: RuleCode) -> bool {
        self.why_unwritable(file, code).is_none()
    }

    fn why_unwritable(&self, file: FileId, code: RuleCode) -> Option<&'static str> {
        let (change, path) = (self.change, self.change.after.path(file));
        let has_markers = change
            .after
            .facts
            .module(file)
            .and_then(|module| module.flaw)
            .is_some_and(|flaw| flaw.kind == FlawKind::ConflictMarker);
        if change.settings.level(code, path) == RuleLevel::Off || change.settings.excludes(path) {
            Some("the settings leave this file out")
        } else if installed_folder(path).is_some()
            || crate::base::path::has_folder(
                path,
                &["vendor", "_vendor", "vendored", "third_party"],
            )
        {
            Some("this file is installed or vendored")
        } else if has_markers || change.analysis.capture.unmerged.contains(path) {
            Some("this file is unmerged")
        } else {
            change
                .is_generated(file)
                .then_some("this file counts as generated")
        }
    }
}
