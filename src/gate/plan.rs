//! Says which findings `opcore fix` has a repair for. It makes none, unless their edits are asked for.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::rehearsal::rehearse;
use crate::analysis::Analysis;
use crate::base::error::Result;
use crate::change::Change;
use crate::config::Choices;
use crate::fix::{self, Bench};
use crate::model::code::Level;
use crate::report::{Finding, SenseReport};

pub fn mark_fixable(change: &Change<'_>, findings: &mut [Finding]) {
    let (capture, view) = (change.analysis.capture, change.after.view);
    let is_open =
        |finding: &Finding| fix::may_repair(finding.code) && finding.level != Level::Suppressed;
    if capture.is_whole_view || capture.merge.is_some() || !findings.iter().any(is_open) {
        return;
    }
    let succession = change.succession().sure();
    let bench = Bench::new(change, &succession);
    let open = findings.par_iter_mut().filter(|finding| is_open(finding));
    let plan = |finding: &mut Finding| {
        finding.fixable = bench.will_follow(finding);
        (!finding.fixable).then(|| finding.clone())
    };
    let rest: Vec<_> = open.filter_map(plan).collect();
    let files: FxHashSet<_> = rest
        .iter()
        .filter_map(|finding| view.find(&finding.path))
        .collect();
    let repairs = [
        bench.follow_change(|file| files.contains(&file)),
        bench.answer(&rest),
    ]
    .concat();
    let subjects: FxHashSet<_> = repairs
        .iter()
        .map(|repair| (view.path(repair.file), repair.subject.as_str()))
        .collect();
    let lines: FxHashSet<_> = repairs
        .iter()
        .flat_map(|repair| {
            repair
                .lines
                .iter()
                .map(|line| (view.path(repair.file), repair.code, *line))
        })
        .collect();
    for finding in findings.iter_mut().filter(|finding| is_open(finding)) {
        finding.fixable |= subjects.contains(&(&finding.path, finding.subject.as_str()))
            || lines.contains(&(&finding.path, finding.code, finding.line));
    }
}

/// Gives each edit to the nearest finding that it repairs. A finding that the rehearsal leaves is not fixable after all.
pub fn add_edits(
    analysis: &Analysis<'_>,
    choices: &Choices,
    report: &mut SenseReport,
) -> Result<()> {
    if !report.findings.iter().any(|finding| finding.fixable) {
        return Ok(());
    }
    let outcome = rehearse(analysis, choices, &|| Ok(&report.findings))?;
    let left: FxHashSet<_> = outcome
        .left
        .iter()
        .map(|finding| (finding.code, &finding.identity))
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
    by_path.values_mut().for_each(|own| own.sort_unstable());
    let first = report.findings.iter().position(|finding| finding.fixable);
    for edit in outcome.patch.edits() {
        let nearest = by_path.get(&edit.path).map(|own| {
            own[own
                .partition_point(|(line, _)| *line <= edit.line)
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
