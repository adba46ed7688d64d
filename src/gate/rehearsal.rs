//! Makes the repairs in memory and judges the result, until nothing more can be repaired and nothing new is wrong.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{examine, excerpts};
use crate::analysis::{Analysis, State};
use crate::base::error::Result;
use crate::base::limits;
use crate::change::Change;
use crate::change::definitions::Succession;
use crate::config::Choices;
use crate::fix::{self, Bench, Patch, Refusals, Repair};
use crate::model::code::{Level, RuleCode};
use crate::report::{Finding, SenseReport, Timing};

pub struct Outcome {
    pub patch: Patch,
    /// On the result. `None` when there is no edit.
    pub report: Option<SenseReport>,
    /// The findings of the result, and then the merely possible uses of what is gone.
    pub left: Vec<Finding>,
}

/// Gives what the gate says of the change as it is. A rehearsal that mends everything never asks.
type Found<'f> = &'f (dyn Fn() -> Result<&'f [Finding]> + 'f);

pub fn rehearse<'f>(
    analysis: &'f Analysis<'_>,
    choices: &'f Choices,
    found: Found<'f>,
) -> Result<Outcome> {
    let mut rehearsal = Rehearsal {
        analysis,
        choices,
        found,
        first: None,
        refusals: Refusals::default(),
    };
    let mut attempts = 0;
    loop {
        // Once it is exhausted it allows no repair, so the next attempt ends.
        rehearsal.refusals.is_exhausted = attempts == limits::REPAIR_ATTEMPTS;
        if let Some(outcome) = rehearsal.attempt()? {
            return Ok(outcome);
        }
        attempts += 1;
    }
}

struct Rehearsal<'r, 'a> {
    analysis: &'r Analysis<'a>,
    choices: &'r Choices,
    found: Found<'r>,
    /// What the change renamed and moved before any repair, against each base.
    first: Option<Vec<Succession>>,
    refusals: Refusals,
}

enum Step {
    Repair(Vec<Repair>),
    Done(Box<Option<SenseReport>>, Vec<Finding>),
    /// Some repairs have been refused, so the patch must be made anew.
    Restart,
}

impl Rehearsal<'_, '_> {
    fn attempt(&mut self) -> Result<Option<Outcome>> {
        let (analysis, mut patch) = (self.analysis, Patch::default());
        for round in 0.. {
            let view = analysis.after.view.amended(patch.texts());
            let amend = |first: &Vec<Succession>| {
                analysis.amended(&view, &patch.respellings(analysis, &first[0]))
            };
            let amended = self
                .first
                .as_ref()
                .filter(|_| !patch.is_empty())
                .map(amend)
                .transpose()?;
            let state = amended.as_ref().unwrap_or(&analysis.after);
            match self.step(state, &patch, round < limits::REPAIR_ROUNDS)? {
                Step::Repair(repairs) => patch.add(analysis, repairs, &mut self.refusals)?,
                Step::Done(report, left) => {
                    return Ok(Some(Outcome {
                        patch,
                        report: *report,
                        left,
                    }));
                }
                Step::Restart => break,
            }
        }
        Ok(None)
    }

    fn step(&mut self, state: &State<'_>, patch: &Patch, may_go_on: bool) -> Result<Step> {
        let analysis = self.analysis;
        if self.refusals.add_misled(patch, &analysis.after, state) {
            return Ok(Step::Restart);
        }
        let changes = analysis
            .befores
            .iter()
            .map(|before| Change::amended(analysis, before, state))
            .collect::<Result<Vec<_>>>()?;
        let first = self.first.get_or_insert_with(|| {
            changes
                .iter()
                .map(|change| change.succession().clone())
                .collect()
        });
        let wholes: Vec<_> = changes
            .iter()
            .zip(first)
            .map(|(change, first)| change.succession().clone().with_certainty_of(first))
            .collect();
        let successions: Vec<_> = wholes
            .iter()
            .map(|whole| self.refusals.followed(whole))
            .collect();
        let benches: Vec<_> = changes
            .iter()
            .zip(&successions)
            .map(|(change, sure)| Bench::new(change, sure))
            .collect();
        let allowed = |mut repairs: Vec<Repair>| {
            repairs.retain(|repair| may_go_on && self.refusals.allow(repair));
            (!repairs.is_empty()).then_some(Step::Repair(repairs))
        };
        // What a rename or a move left undone comes first, since a missing import may be no more than its symptom.
        if let Some(step) = allowed(
            benches
                .iter()
                .flat_map(|bench| bench.follow_change(|_| true))
                .collect(),
        ) {
            return Ok(step);
        }
        let drifts = benches[0].drifts(patch);
        if let Some(step) =
            allowed(benches[0].rescue(&drifts)).or_else(|| allowed(benches[0].restore_order(patch)))
        {
            return Ok(step);
        }

        let judge = || {
            examine(
                &Change::between(analysis, &analysis.befores[0], state, &analysis.settings)?,
                self.choices,
                &mut Timing::default(),
            )
        };
        let report = (!patch.is_empty()).then(judge).transpose()?;
        let findings = match &report {
            Some(report) => &report.findings,
            None => (self.found)()?,
        };
        if let Some(step) = allowed(
            benches
                .iter()
                .flat_map(|bench| bench.answer(findings))
                .collect(),
        ) {
            return Ok(step);
        }
        let mut obstacles = benches[0].obstacles(&drifts, patch);
        if self.refusals.withdraw(&obstacles, patch) {
            return Ok(Step::Restart);
        }
        let faults = self.new_faults(findings)?;
        if !faults.is_empty() {
            self.refusals.add_blamed(patch, state.view, &faults);
            return Ok(Step::Restart);
        }

        // What is only likely, or was withdrawn, leaves uses behind too.
        let whole = Bench::new(&changes[0], &wholes[0]);
        if !successions[0].is_all_of(whole.succession) {
            obstacles = whole.obstacles(&whole.drifts(patch), patch);
        }
        obstacles.extend_from_slice(&self.refusals.withdrawn);
        let mut left = [findings, &whole.unlisted(&obstacles, findings)].concat();
        for finding in left
            .iter_mut()
            .filter(|finding| fix::is_unfinished(finding) && finding.note.is_none())
        {
            finding.note = Some(whole.why_left(finding, &self.refusals));
        }
        excerpts::add(state, &mut left)?;
        Ok(Step::Done(Box::new(report), left))
    }

    /// Copies and interfaces are known by their text, which a repair alters, so those are only counted.
    fn new_faults<'f>(&self, now: &'f [Finding]) -> Result<Vec<&'f Finding>> {
        let counts = |it: &&Finding| {
            it.level == Level::Error
                || matches!(it.code, RuleCode::RuntimeCycle | RuleCode::Boundary)
        };
        if !now.iter().any(|it| counts(&it)) {
            return Ok(Vec::new());
        }
        let found = (self.found)()?;
        let known: FxHashSet<_> = found
            .iter()
            .filter(counts)
            .map(|it| (it.code, &it.identity))
            .collect();
        let mut growth = FxHashMap::<_, isize>::default();
        now.iter()
            .filter(counts)
            .for_each(|it| *growth.entry(it.code).or_default() += 1);
        found
            .iter()
            .filter(counts)
            .for_each(|it| *growth.entry(it.code).or_default() -= 1);
        let is_counted = |code: RuleCode| {
            code.has_prefix("sense.duplication") || code.has_prefix("sense.interface")
        };
        let is_new = |it: &&Finding| {
            !known.contains(&(it.code, &it.identity))
                && (!is_counted(it.code) || growth[&it.code] > 0)
        };
        Ok(now.iter().filter(counts).filter(is_new).collect())
    }
}
