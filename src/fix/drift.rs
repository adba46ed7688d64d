//! Resolves every use of a renamed or moved name on both sides of a change, and finds those that lead elsewhere now.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

use super::occurrences::{Lead, Occurrence, Role, Side, Words};
use super::{Bench, Patch};
use crate::base::named::Named;
use crate::change::definitions::Subject;
use crate::languages::support;
use crate::model::index::scopes::Position;
use crate::model::language::Language;
use crate::model::view::FileId;

/// A use that neither leads to what it led to, nor to the successor of that.
pub struct Drift<'a> {
    /// They are the same for a definition that moved.
    pub old: &'a str,
    pub new: &'a str,
    pub file: FileId,
    pub at: Position,
    pub role: Role,
    pub kind: DriftKind,
    pub is_sure: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum DriftKind {
    /// It has the old name, and leads nowhere.
    Lost,
    /// It has the old name, which something else had all along.
    Uncovered,
    /// The new name means two things here.
    Captured,
}

impl Drift<'_> {
    /// Whether writing the new name in its place is all that it needs.
    pub fn can_be_rescued(&self) -> bool {
        self.old != self.new
            && self.kind != DriftKind::Captured
            && matches!(self.role, Role::Name(_) | Role::Binder)
    }
}

/// A rename or a move, by what its uses led to and should lead to.
struct Step<'a> {
    old: &'a str,
    new: &'a str,
    former: Lead,
    successor: Lead,
}

struct Comparison<'c, 'a> {
    bench: &'c Bench<'a>,
    sides: [Side<'c, 'a>; 2],
    /// Each is under its old and its new name.
    steps: FxHashMap<&'a str, Vec<&'c Step<'a>>>,
    patch: &'c Patch,
}

impl<'a> Bench<'a> {
    pub fn drifts(&self, patch: &Patch) -> Vec<Drift<'a>> {
        let (change, words) = (self.change, Words::of(self.succession));
        let sides @ [then, now] = Side::both(change, self.succession, &words);
        let renames = self.succession.renames.values().flatten();
        let moves = self
            .succession
            .moves
            .iter()
            .flat_map(|(name, moves)| moves.iter().map(move |moved| (name, moved)));
        let pairs = renames
            .map(|rename| ((&rename.old, rename.former), (&rename.new, rename.subject)))
            .chain(moves.map(|(name, moved)| {
                (
                    (name, Subject::Definition(moved.old)),
                    (name, Subject::Definition(moved.new)),
                )
            }));
        let all = Vec::from_iter(pairs.map(|((old, former), (new, subject))| Step {
            old,
            new,
            former: then.of_subject(former, old),
            successor: now.of_subject(subject, new),
        }));
        if all.is_empty() {
            return Vec::new();
        }
        let mut steps = FxHashMap::<_, Vec<_>>::default();
        for step in all.iter().filter(|step| step.former != Lead::Unknown) {
            steps.entry(step.old).or_default().push(step);
            steps.entry(step.new).or_default().push(step);
        }
        let users = Language::ALL
            .iter()
            .flat_map(|language| change.after.facts.mentioning_any(*language, words.all()));
        let files: BTreeSet<_> = users
            .chain(change.sources().filter(|file| change.after.view.has(*file)))
            .collect();
        let comparison = Comparison {
            bench: self,
            sides,
            steps,
            patch,
        };
        files
            .into_par_iter()
            .flat_map_iter(|file| comparison.drifts_in(file))
            .collect()
    }
}

impl<'a> Comparison<'_, 'a> {
    fn steps_of(&self, name: &str) -> impl Iterator<Item = &Step<'a>> {
        self.steps.get(name).into_iter().flatten().copied()
    }

    fn drifts_in(&self, file: FileId) -> Vec<Drift<'a>> {
        let now = self.sides[1].occurrences(file);
        let written = self.patch.written_in(file);
        let is_written = |own: &Occurrence<'_>| {
            written
                .get(written.partition_point(|span| span.end <= own.at))
                .is_some_and(|span| span.contains(&own.at))
        };
        let matters = |own: &Occurrence<'_>| {
            self.steps_of(own.name)
                .any(|step| step.old == own.name || step.successor == own.lead)
        };
        if written.is_empty() && !now.iter().any(matters) {
            return Vec::new();
        }
        let old_file = self.bench.change.old_file(file);
        let then = old_file.map_or_else(Vec::new, |old| self.sides[0].occurrences(old));
        let earlier = match old_file {
            Some(_) if !self.bench.change.is_written(file) && then.len() == now.len() => {
                (0..now.len()).map(Some).collect()
            }
            Some(old) => paired(
                &self.sides[0].anchors(old, &then),
                &self.sides[1].anchors(file, &now),
            ),
            None => vec![None; now.len()],
        };
        // Where the change gives the old name to something new, the uses that keep it are meant to lead there.
        let binders = now.iter().zip(&earlier).filter(|(own, earlier)| {
            matches!(own.role, Role::Binder | Role::Import) && earlier.is_none() && !is_written(own)
        });
        let bound_anew: FxHashSet<_> = binders.map(|(own, _)| (own.name, &own.lead)).collect();
        let drift = |(own, earlier): (&Occurrence<'a>, &Option<usize>)| {
            let earlier = earlier.map(|index| &then[index]);
            let (step, kind) = match earlier {
                Some(earlier) => self.compare(file, earlier, own, is_written(own))?,
                None if is_written(own) => (self.misled(own)?, DriftKind::Captured),
                None => return None,
            };
            let is_meant =
                kind == DriftKind::Uncovered && bound_anew.contains(&(own.name, &own.lead));
            (!is_meant).then_some(Drift {
                old: step.old,
                new: step.new,
                file,
                at: own.at,
                role: own.role,
                kind,
                is_sure: earlier.unwrap_or(own).is_sure,
            })
        };
        now.iter()
            .zip(&earlier)
            .filter(|(own, _)| own.role != Role::Import)
            .filter_map(drift)
            .collect()
    }

    fn compare(
        &self,
        file: FileId,
        then: &Occurrence<'a>,
        now: &Occurrence<'a>,
        is_written: bool,
    ) -> Option<(&Step<'a>, DriftKind)> {
        let is_built_in = |name| {
            self.bench
                .change
                .after
                .language(file)
                .is_some_and(|language| support(language).checker.is_built_in(name))
        };
        if let Some(step) = self
            .steps_of(then.name)
            .find(|step| step.old == then.name && step.former == then.lead)
        {
            let kind = match &now.lead {
                lead if *lead == step.successor => return None,
                // The author has sent it elsewhere.
                _ if now.name != step.old && now.name != step.new => return None,
                Lead::Nothing | Lead::Unknown
                    if now.name != step.old
                        && (now.role == Role::Member || !is_built_in(now.name)) =>
                {
                    return None;
                }
                _ if now.name != step.old => DriftKind::Captured,
                Lead::Nothing | Lead::Unknown
                    if now.role == Role::Member || !is_built_in(now.name) =>
                {
                    DriftKind::Lost
                }
                _ => DriftKind::Uncovered,
            };
            return Some((step, kind));
        }
        let was_known = match then.lead {
            Lead::Nothing => then.role != Role::Member && is_built_in(then.name),
            Lead::Unknown => false,
            _ => true,
        };
        let has_moved = was_known && then.lead != now.lead && (is_written || then.name == now.name);
        let mut steps = self.steps_of(now.name).filter(|step| {
            has_moved && step.new == now.name && (step.old != step.new || is_written)
        });
        steps
            .find(|step| step.successor == now.lead)
            .map(|step| (step, DriftKind::Captured))
    }

    /// The rename that a name was written for, on a line that is new, if it leads to something else.
    fn misled(&self, now: &Occurrence<'a>) -> Option<&Step<'a>> {
        let is_known = matches!(
            now.lead,
            Lead::Declared(_) | Lead::Local { .. } | Lead::Foreign(_)
        );
        let is_led_well = self
            .steps_of(now.name)
            .any(|step| step.successor == now.lead);
        let is_bare = matches!(now.role, Role::Name(_) | Role::Imported);
        self.steps_of(now.name).find(|step| {
            is_bare && is_known && !is_led_well && step.new == now.name && step.old != step.new
        })
    }
}

/// For each new anchor, the index of the old one that it is. Equal anchors pair in order.
fn paired(old: &[String], new: &[String]) -> Vec<Option<usize>> {
    let mut waiting = FxHashMap::<_, Vec<_>>::default();
    for (index, anchor) in old
        .iter()
        .enumerate()
        .rev()
        .filter(|(_, anchor)| !anchor.is_empty())
    {
        waiting.entry(anchor).or_default().push(index);
    }
    new.iter()
        .map(|anchor| waiting.get_mut(anchor)?.pop())
        .collect()
}
