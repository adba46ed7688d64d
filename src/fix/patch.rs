//! The repairs so far, as splices of each file's original text, and the repairs that may not be made.

use crate::base::respelling::Respelling;
use crate::languages;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Obstacle;
use super::Repair;
use crate::analysis::{Analysis, State};
use crate::base::error::Result;
use crate::base::path::RepoPath;
use crate::base::splice::{self, Splice};
use crate::base::text::{Lines, decode};
use crate::base::unified;
use crate::base::{files, saved};
use crate::change::definitions::Succession;
use crate::model::code::RuleCode;
use crate::model::index::scopes::Position;
use crate::model::view::{FileId, View};
use crate::report::fix::Edit;
use crate::report::{ComparisonMode, Finding};

#[derive(Default)]
pub struct Patch {
    files: BTreeMap<FileId, Amended>,
    made: Vec<Repair>,
}

#[derive(Clone)]
struct Amended {
    path: RepoPath,
    /// As they are saved, which may differ from what Git makes of them.
    bytes: Vec<u8>,
    /// What Git makes of them, where that is in another encoding. `git apply` looks for a patch's lines in those.
    recoded: Option<Vec<u8>>,
    /// The bytes with the pieces in them.
    saved: Vec<u8>,
    original: String,
    /// In order and apart, each with the rule that it serves.
    pieces: Vec<(Splice, RuleCode)>,
    text: String,
}

/// The repairs that must not be made.
#[derive(Default)]
pub struct Refusals {
    subjects: FxHashSet<(FileId, String)>,
    /// They cannot be written as they are saved. Like generated files, they hold no other back.
    unwritable: FxHashSet<FileId>,
    /// Why some renames and moves are not followed at all.
    pub withdrawn: Vec<Obstacle>,
    /// No attempt came to an end.
    pub is_exhausted: bool,
}

impl Patch {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn texts(&self) -> impl Iterator<Item = (FileId, &str)> {
        self.files
            .iter()
            .map(|(file, it)| (*file, it.text.as_str()))
    }

    /// The files that the change left alone, and in which the patch only writes new names for old ones.
    pub fn respellings(
        &self,
        analysis: &Analysis<'_>,
        succession: &Succession,
    ) -> FxHashMap<FileId, Respelling<'_>> {
        let view = analysis.after.view;
        let is_untouched = |file: FileId| {
            analysis
                .befores
                .iter()
                .all(|before| before.view.entry(file) == view.entry(file))
        };

        let mut found = FxHashMap::default();
        for (file, own) in self.files.iter().filter(|(file, _)| is_untouched(**file)) {
            let is_rename = |(old, new): (&&str, &&str)| {
                succession
                    .renames_of(old)
                    .iter()
                    .any(|rename| rename.new == new)
                    && view
                        .class(*file)
                        .dialect
                        .is_some_and(|dialect| languages::reads_alike(dialect, old, new))
            };
            let splices = Vec::from_iter(own.pieces.iter().map(|(splice, _)| splice));
            let edit = Respelling::of(&own.original, &splices, &own.text);
            found.extend(
                edit.filter(|edit| edit.words.iter().all(is_rename))
                    .map(|edit| (*file, edit)),
            );
        }
        found
    }

    /// Each file, with its bytes before and after.
    pub fn saved(&self) -> impl Iterator<Item = (FileId, Vec<u8>, Vec<u8>)> {
        let edited = self.files.iter().filter(|(_, own)| own.bytes != own.saved);
        edited.map(|(file, own)| (*file, own.bytes.clone(), own.saved.clone()))
    }

    /// The edits of one file as `git apply` takes them.
    pub fn diff(&self, file: FileId) -> Vec<u8> {
        let diff = |own: &Amended| match &own.recoded {
            Some(old) => Some(unified::diff(&own.path, old, &own.spliced(old)?)),
            None => Some(unified::diff(&own.path, &own.bytes, &own.saved)),
        };
        self.files.get(&file).and_then(diff).unwrap_or_default()
    }

    pub fn has(&self, subject: &str, code: RuleCode) -> bool {
        self.made
            .iter()
            .any(|repair| repair.subject == subject && repair.code == code)
    }

    /// The parts of a file's current text that repairs wrote, in order.
    pub fn written_in(&self, file: FileId) -> Vec<Range<Position>> {
        let Some(own) = self.files.get(&file) else {
            return Vec::new();
        };
        let (lines, mut growth) = (Lines::new(&own.text), 0);
        let position = |offset| {
            let (line, column) = lines.position_of(offset);
            Position { line, column }
        };
        let span = |(piece, _): &(Splice, RuleCode)| {
            let start = piece.span.start.strict_add_signed(growth);
            growth += piece.text.len() as isize - piece.span.len() as isize;
            position(start)..position(start + piece.text.len())
        };
        own.pieces.iter().map(span).collect()
    }

    pub fn edits(&self) -> Vec<Edit> {
        self.files.values().flat_map(Amended::edits).collect()
    }

    /// Takes repairs of the current texts. One that overlaps another waits for the next round.
    pub fn add(
        &mut self,
        analysis: &Analysis<'_>,
        mut repairs: Vec<Repair>,
        refusals: &mut Refusals,
    ) -> Result<()> {
        repairs.sort_by_key(|it| it.file);
        let amend = |own: &[Repair]| {
            let (file, (chosen, splices)) = (own[0].file, apart(own));
            let earlier = self
                .files
                .get(&file)
                .cloned()
                .map_or_else(|| Amended::read(analysis, file), |it| Ok(Some(it)))?;
            Ok((
                file,
                Vec::from_iter(chosen.into_iter().cloned()),
                earlier.and_then(|it| it.with(splices)),
            ))
        };
        let by_file = repairs.par_chunk_by(|one, next| one.file == next.file);
        for (file, chosen, amended) in by_file.map(amend).collect::<Result<Vec<_>>>()? {
            match amended {
                Some(amended) => {
                    self.files.insert(file, amended);
                    self.made.extend(chosen);
                }
                None => {
                    refusals.unwritable.insert(file);
                    refusals.add(&chosen);
                }
            }
        }
        Ok(())
    }
}

/// The repairs that can be made together, and their splices in order.
fn apart(repairs: &[Repair]) -> (Vec<&Repair>, Vec<(Splice, RuleCode)>) {
    let (mut chosen, mut taken) = (
        Vec::new(),
        BTreeMap::<(usize, usize), (Splice, RuleCode)>::new(),
    );
    for repair in repairs {
        let clashes = |own: &Splice| {
            let Range { start, end } = own.span;
            let near = taken
                .range(..(start, end))
                .next_back()
                .into_iter()
                .chain(taken.range((start, end)..).next());
            // Imports that are no longer used go together, however near they are.
            let only_touches = |other: &Splice, code: RuleCode| {
                (code, repair.code) == (RuleCode::UnusedName, RuleCode::UnusedName)
                    && (other.span.start == end || other.span.end == start)
            };
            near.map(|(_, other)| other).any(|(other, code)| {
                other != own
                    && other.span.start <= end
                    && start <= other.span.end
                    && !only_touches(other, *code)
            })
        };
        if !repair.splices.iter().any(clashes) {
            taken.extend(
                repair
                    .splices
                    .iter()
                    .map(|it| ((it.span.start, it.span.end), (it.clone(), repair.code))),
            );
            chosen.push(repair);
        }
    }
    (chosen, taken.into_values().collect())
}

impl Amended {
    /// `None` for a file that has another name too, or that Git's filters turn into other text.
    fn read(analysis: &Analysis<'_>, file: FileId) -> Result<Option<Self>> {
        let (capture, view) = (analysis.capture, analysis.after.view);
        let (path, Some(seen)) = (view.path(file).clone(), view.bytes(file)?) else {
            return Ok(None);
        };
        let bytes = match &capture.root {
            Some(root) if capture.comparison.mode == ComparisonMode::Worktree => {
                files::read_unlinked(&root.join(&*path))
            }
            _ => Some(seen.to_vec()),
        };
        let original = decode(&seen).into_owned();
        let bytes = bytes.filter(|it| decode(it) == original);
        Ok(bytes.map(|bytes| Self {
            path,
            recoded: (str::from_utf8(&bytes).is_err() && bytes != *seen).then(|| seen.to_vec()),
            saved: bytes.clone(),
            bytes,
            text: original.clone(),
            original,
            pieces: Vec::new(),
        }))
    }

    fn spliced(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        saved::splice(
            bytes,
            &Vec::from_iter(self.pieces.iter().map(|(it, _)| it.clone())),
        )
    }

    /// Adds splices of the current text. Those that touch an earlier piece become one with it.
    /// `None` when they cannot be saved as the rest of the file is.
    fn with(mut self, splices: Vec<(Splice, RuleCode)>) -> Option<Self> {
        // Each is a part of the current text, how much longer it is than it was, its rule, and what is to replace it.
        let (mut parts, mut growth) = (Vec::new(), 0);
        for (piece, code) in &self.pieces {
            let (start, own) = (
                piece.span.start.strict_add_signed(growth),
                piece.text.len() as isize - piece.span.len() as isize,
            );
            parts.push((start..start + piece.text.len(), own, *code, None));
            growth += own;
        }
        parts.extend(
            splices
                .iter()
                .map(|(it, code)| (it.span.clone(), 0, *code, Some(it))),
        );
        parts.sort_by_key(|(span, ..)| (span.start, span.end));
        let (mut pieces, mut growth, mut parts) = (Vec::new(), 0, parts.into_iter().peekable());
        while let Some((mut span, own, code, first)) = parts.next() {
            let (start, mut inside) = (span.start.strict_sub_signed(growth), Vec::from_iter(first));
            growth += own;
            while let Some((next, own, _, splice)) =
                parts.next_if(|(next, ..)| next.start <= span.end)
            {
                span.end = span.end.max(next.end);
                growth += own;
                inside.extend(splice);
            }
            pieces.push((
                Splice::new(
                    start..span.end.strict_sub_signed(growth),
                    splice::apply(&self.text, span, inside),
                ),
                code,
            ));
        }
        self.text = splice::apply(
            &self.original,
            0..self.original.len(),
            pieces.iter().map(|(it, _)| it),
        );
        self.pieces = pieces;
        self.saved = self.spliced(&self.bytes)?;
        Some(self)
    }

    fn edits(&self) -> impl Iterator<Item = Edit> {
        let (lines, text) = (Lines::new(&self.original), &self.original);
        let pieces = self
            .pieces
            .iter()
            .filter(|(it, _)| text[it.span.clone()] != it.text);
        pieces.map(move |(Splice { span, text: new }, code)| {
            let line = lines.line_of(span.start);
            let column = text[lines.start(line)..span.start].encode_utf16().count() as u32 + 1;
            Edit {
                path: self.path.clone(),
                line,
                column,
                code: *code,
                old: text[span.clone()].into(),
                new: new.clone(),
            }
        })
    }
}

impl Refusals {
    pub fn allow(&self, repair: &Repair) -> bool {
        !self.is_exhausted
            && !self.has(repair.file, &repair.subject)
            && self.withdrawn.iter().all(|obstacle| {
                obstacle.old != repair.subject || repair.code == RuleCode::BrokenImport
            })
    }

    /// The renames and moves that are sure, and have not been withdrawn.
    pub fn followed(&self, succession: &Succession) -> Succession {
        let mut sure = succession.sure();
        for obstacle in &self.withdrawn {
            sure.renames.remove(obstacle.old.as_str());
            sure.moves.remove(obstacle.old.as_str());
        }
        sure
    }

    /// Gives up each rename that the patch has begun and cannot finish. Says whether there was one.
    pub fn withdraw(&mut self, obstacles: &[Obstacle], patch: &Patch) -> bool {
        let (count, mut begun) = (
            self.withdrawn.len(),
            patch
                .made
                .iter()
                .map(|repair| repair.subject.as_str())
                .collect::<FxHashSet<_>>(),
        );
        self.withdrawn
            .iter()
            .for_each(|obstacle| _ = begun.remove(obstacle.old.as_str()));
        self.withdrawn.extend(
            obstacles
                .iter()
                .filter(|obstacle| {
                    obstacle.stops_all
                        && !self.unwritable.contains(&obstacle.file)
                        && begun.remove(obstacle.old.as_str())
                })
                .cloned(),
        );
        self.withdrawn.len() > count
    }

    pub fn has(&self, file: FileId, subject: &str) -> bool {
        self.subjects.contains(&(file, subject.into()))
    }

    fn add<'r>(&mut self, repairs: impl IntoIterator<Item = &'r Repair>) {
        self.subjects
            .extend(repairs.into_iter().map(|it| (it.file, it.subject.clone())));
    }

    /// Refuses the repairs whose specifiers do not lead where they were meant to, or whose files no longer parse. Says whether there was one.
    pub fn add_misled(&mut self, patch: &Patch, original: &State<'_>, state: &State<'_>) -> bool {
        let damage = |state: &State<'_>, file| {
            state
                .facts
                .module(file)
                .map(|module| module.syntax_errors.len() + usize::from(module.flaw.is_some()))
        };
        let is_misled = |repair: &&Repair| {
            repair.aim.as_ref().is_some_and(|(specifier, target)| {
                let own = state
                    .references(repair.file)
                    .iter()
                    .filter(|it| state.site(repair.file, it.import).specifier == specifier);
                let mut own = own.peekable();
                let mut ends = own
                    .clone()
                    .flat_map(|it| state.resolution.targets(repair.file, &it.outcome));
                let is_written = own.peek().is_some()
                    || state
                        .facts
                        .imports(repair.file)
                        .iter()
                        .any(|it| it.specifier == specifier);
                is_written && !ends.any(|it| state.node_of(*it) == state.node_of(*target))
            })
        };
        let misled: Vec<_> = patch
            .made
            .iter()
            .filter(|repair| {
                is_misled(repair) || damage(state, repair.file) > damage(original, repair.file)
            })
            .collect();
        self.add(misled.iter().copied());
        !misled.is_empty()
    }

    /// Refuses the narrowest set of repairs that can account for each fault.
    pub fn add_blamed(&mut self, patch: &Patch, view: &View, faults: &[&Finding]) {
        let (mut by_path, mut by_subject) = (
            FxHashMap::<&str, Vec<_>>::default(),
            FxHashMap::<&str, Vec<_>>::default(),
        );
        for repair in &patch.made {
            by_path
                .entry(view.path(repair.file))
                .or_default()
                .push(repair);
            by_subject.entry(&repair.subject).or_default().push(repair);
        }
        for fault in faults {
            let made_in = |path: &str| by_path.get(path).into_iter().flatten().copied();
            let speaks_of = |it: &&Repair| {
                it.subject == fault.subject || it.splices.iter().any(|it| it.text == fault.subject)
            };
            let near = || fault.places.iter().flat_map(|it| made_in(&it.path));
            let suspects: [&dyn Fn() -> Vec<_>; 6] = [
                &|| made_in(&fault.path).filter(speaks_of).collect(),
                &|| {
                    near()
                        .filter(|it| {
                            it.aim.is_some()
                                && (fault.subject.is_empty()
                                    || fault.code == RuleCode::BrokenImport)
                        })
                        .collect()
                },
                &|| made_in(&fault.path).collect(),
                &|| {
                    by_subject
                        .get(fault.subject.as_str())
                        .cloned()
                        .unwrap_or_default()
                },
                &|| near().collect(),
                &|| patch.made.iter().collect(),
            ];
            self.add(
                suspects
                    .iter()
                    .map(|it| it())
                    .find(|it| !it.is_empty())
                    .unwrap_or_default(),
            );
        }
    }
}
