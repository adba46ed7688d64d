//! Makes the repairs in memory and judges the result, until nothing more can be repaired and nothing new is wrong.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{examine, excerpts};
use crate::analysis::{Analysis, State};
use crate::base::error::Result;
use crate::base::limits;
use crate::change::Change;
use crate::config::Choices;
use crate::fix::{self, Bench, Patch, Refusals, Repair};
use crate::model::code::{Level, RuleCode};
use crate::report::{Finding, SenseReport, Timing};

pub struct Outcome {
    pub patch: Patch,
    /// On the result. `None` when there is no edit.
    pub report: Option<SenseReport>,
    pub possible_uses: Vec<Finding>,
}

/// Says which findings `opcore fix` would repair, and gives them its edits.
pub fn mark_fixable(
    analysis: &Analysis<'_>,
    choices: &Choices,
    report: &mut SenseReport,
) -> Result<()> {
    let is_open = |it: &Finding| fix::may_repair(it.code) && it.level != Level::Suppressed;
    let capture = analysis.capture;
    if capture.is_whole_view || capture.merge.is_some() || !report.findings.iter().any(is_open) {
        return Ok(());
    }
    let Outcome {
        patch,
        report: Some(result),
        ..
    } = rehearse(analysis, choices, &report.findings, false)?
    else {
        return Ok(());
    };
    let left: FxHashSet<_> = result
        .findings
        .iter()
        .map(|it| (it.code, &it.identity))
        .collect();
    let mut by_path = FxHashMap::<_, Vec<_>>::default();
    for (index, finding) in report.findings.iter_mut().enumerate() {
        finding.fixable = finding.level != Level::Suppressed
            && !left.contains(&(finding.code, &finding.identity));
        if finding.fixable {
            by_path
                .entry(finding.path.clone())
                .or_default()
                .push((finding.line, index));
        }
    }
    by_path.values_mut().for_each(|it| it.sort_unstable());
    let first = report.findings.iter().position(|it| it.fixable);
    for edit in patch.edits() {
        let nearest = by_path.get(&edit.path).map(|own| {
            own[own
                .partition_point(|it| it.0 <= edit.line)
                .saturating_sub(1)]
            .1
        });
        if let Some(index) = nearest.or(first) {
            report.findings[index].edits.push(edit);
        }
    }
    report.add_totals();
    Ok(())
}

/// `found` is what the gate says of the change as it is.
pub fn rehearse(
    analysis: &Analysis<'_>,
    choices: &Choices,
    found: &[Finding],
    lists_possible_uses: bool,
) -> Result<Outcome> {
    let mut rehearsal = Rehearsal {
        analysis,
        choices,
        found,
        lists_possible_uses,
        refusals: Refusals::default(),
    };
    for _ in 0..limits::REPAIR_ATTEMPTS {
        if let Some(outcome) = rehearsal.attempt()? {
            return Ok(outcome);
        }
    }
    Ok(Outcome {
        patch: Patch::default(),
        report: None,
        possible_uses: Vec::new(),
    })
}

struct Rehearsal<'r, 'a> {
    analysis: &'r Analysis<'a>,
    choices: &'r Choices,
    found: &'r [Finding],
    lists_possible_uses: bool,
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
            let amended = (!patch.is_empty())
                .then(|| analysis.amended(&view))
                .transpose()?;
            let state = amended.as_ref().unwrap_or(&analysis.after);
            match self.step(state, &patch, round < limits::REPAIR_ROUNDS)? {
                Step::Repair(repairs) => patch.add(analysis, repairs, &mut self.refusals)?,
                Step::Done(report, possible_uses) => {
                    return Ok(Some(Outcome {
                        patch,
                        report: *report,
                        possible_uses,
                    }));
                }
                Step::Restart => break,
            }
        }
        Ok(None)
    }

    fn step(&mut self, state: &State<'_>, patch: &Patch, may_go_on: bool) -> Result<Step> {
        if self.refusals.add_misled(patch, state) {
            return Ok(Step::Restart);
        }
        let analysis = self.analysis;
        let changes = analysis
            .befores
            .iter()
            .map(|it| Change::amended(analysis, it, state));
        let changes = changes.collect::<Result<Vec<_>>>()?;
        let successions: Vec<_> = changes
            .iter()
            .map(|change| change.succession().sure())
            .collect();
        let benches: Vec<_> = changes
            .iter()
            .zip(&successions)
            .map(|(change, sure)| Bench::new(change, sure))
            .collect();
        let allowed = |mut repairs: Vec<Repair>| {
            repairs.retain(|it| may_go_on && self.refusals.allow(it));
            (!repairs.is_empty()).then_some(Step::Repair(repairs))
        };
        // What a rename or a move left undone comes first, since a missing import may be no more than its symptom.
        if let Some(step) = allowed(benches.iter().flat_map(Bench::follow_change).collect()) {
            return Ok(step);
        }
        let judge = || examine(analysis, state, self.choices, &mut Timing::default());
        let mut report = (!patch.is_empty()).then(judge).transpose()?;
        let findings = report.as_ref().map_or(self.found, |it| &it.findings);
        if let Some(step) = allowed(benches.iter().flat_map(|it| it.answer(findings)).collect()) {
            return Ok(step);
        }
        let faults = self.new_faults(findings);
        if !faults.is_empty() {
            self.refusals.add_blamed(patch, state.view, &faults);
            return Ok(Step::Restart);
        }
        let mut possible_uses = if self.lists_possible_uses {
            benches[0].possible_uses(findings)
        } else {
            Vec::new()
        };
        excerpts::add(state, &mut possible_uses)?;
        excerpts::add(
            state,
            report.as_mut().map_or(&mut [], |it| &mut it.findings),
        )?;
        Ok(Step::Done(Box::new(report), possible_uses))
    }

    /// Copies and interfaces are known by their text, which a repair alters, so those are only counted.
    fn new_faults<'f>(&self, now: &'f [Finding]) -> Vec<&'f Finding> {
        let counts = |it: &&Finding| {
            it.level == Level::Error
                || matches!(it.code, RuleCode::RuntimeCycle | RuleCode::Boundary)
        };
        let known: FxHashSet<_> = self
            .found
            .iter()
            .filter(counts)
            .map(|it| (it.code, &it.identity))
            .collect();
        let mut growth = FxHashMap::<_, isize>::default();
        now.iter()
            .filter(counts)
            .for_each(|it| *growth.entry(it.code).or_default() += 1);
        self.found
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
        now.iter().filter(counts).filter(is_new).collect()
    }
}
