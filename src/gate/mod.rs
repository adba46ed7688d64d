//! One run of the gate, from a selection of views to a report.

mod bounds;
mod change;
mod continuity;
mod coverage;
mod level;
mod observations;
mod policy;
pub mod rules;
mod surface;

use std::time::Instant;

use rustc_hash::{FxHashMap, FxHashSet};

use self::change::Change;
use crate::analysis::{Analysis, Options, Purpose, State};
use crate::base::digest::Digest;
use crate::base::error::{Error, IssueCode, Result};
use crate::base::text::{Lines, abridge};
use crate::base::{limits, path};
use crate::capture::{self, Capture, Selection};
use crate::config::Sections;
use crate::model::code::Level;
use crate::model::edge::GapKind;
use crate::report::{
    Comparison, DocumentationCoverage, Effect, Evidence, Finding, Issue, Registry, SenseReport, SenseSchema, Status,
    Timing,
};

/// How many findings get excerpts, and of how many places each. No format shows more.
const EXCERPTS: (usize, usize) = (50, 20);

/// A run that cannot go on still gives a report, which says why.
pub fn run(selection: &Selection, options: &Options<'_>) -> SenseReport {
    let started = Instant::now();
    let outcome = capture::stable(selection, |capture| judge(capture, options));
    let mut report = outcome.unwrap_or_else(|error| refusal(selection.comparison(), error));
    if let Some(timing) = &mut report.timing {
        timing.total = started.elapsed().as_micros();
        let elsewhere = timing.facts
            + timing.resolution
            + timing.cycles
            + timing.observations
            + timing.duplication
            + timing.rendering;
        timing.capture = timing.total.saturating_sub(elsewhere);
    }
    report
}

pub fn refusal(comparison: Comparison, error: Error) -> SenseReport {
    let mut report = blank(comparison, &Sections::default());
    if error.code == IssueCode::BadConfiguration && !error.paths.is_empty() {
        report.documentation_coverage.after_registry = Registry::Invalid;
    }
    report.issues.push(Issue::new(error, Effect::Incomplete));
    report
}

fn blank(comparison: Comparison, settings: &Sections) -> SenseReport {
    SenseReport {
        schema: SenseSchema::V1,
        status: Status::Incomplete,
        changed_files: 0,
        valid_as_of: String::new(),
        comparison,
        findings: Vec::new(),
        introduced_cycles: Vec::new(),
        introduced_duplicates: Vec::new(),
        interface_findings: Vec::new(),
        documentation_requirements: Vec::new(),
        findings_truncated: false,
        observations: Default::default(),
        before: Default::default(),
        after: Default::default(),
        dedup_coverage: Default::default(),
        documentation_coverage: Default::default(),
        effective_policy: policy::effective(settings),
        issues: Vec::new(),
        timing: Some(Timing::default()),
        cache: None,
        refuses_partial: false,
        views_are_equal: false,
        gaps_in_changed_files: Vec::new(),
    }
}

/// The report, and the files besides source and manifests that it rests on.
pub fn judge(capture: &Capture, options: &Options<'_>) -> Result<(SenseReport, Vec<path::RepoPath>)> {
    let analysis = Analysis::of(capture, options, Purpose::Gate)?;
    let started = Instant::now();
    let mut report = blank(capture.comparison.clone(), &analysis.settings.values);
    let mut timing = Timing::default();
    let (before, other_parents) = analysis.befores.split_first().expect("the gate is always given a base");
    let change = Change::new(&analysis, before)?;
    let summary = |state| coverage::summarise(state, &analysis.settings);
    let (summaries, ()) =
        rayon::join(|| (summary(before), summary(&analysis.after)), || apply_rules(&change, &mut report, &mut timing));
    (report.before, report.after) = summaries;
    report.issues.extend(policy::check(&analysis, before.view)?);

    // A merge is not blamed for what any parent already had.
    for parent in other_parents {
        let mut against_parent = blank(capture.comparison.clone(), &analysis.settings.values);
        apply_rules(&Change::new(&analysis, parent)?, &mut against_parent, &mut timing);
        let new: FxHashSet<_> =
            against_parent.findings.iter().map(|finding| (finding.code, &finding.identity)).collect();
        report.findings.retain(|finding| new.contains(&(finding.code, &finding.identity)));
    }
    report.issues.extend(level::apply_levels(&change, &mut report.findings));
    report.findings.sort_by(|one, other| order(one).cmp(&order(other)));
    conclude(&change, &mut report);

    let rendering = Instant::now();
    add_excerpts(&analysis.after, &mut report.findings)?;
    bounds::complete(&mut report);
    timing.rendering = rendering.elapsed().as_micros();
    timing.observations =
        started.elapsed().as_micros().saturating_sub(timing.cycles + timing.duplication + timing.rendering);
    (timing.bytes_analysed, report.cache) = (analysis.store.bytes_parsed(), Some(analysis.store.cache_use()));
    (timing.facts, timing.resolution) = (analysis.time_for_facts.as_micros(), analysis.time_for_resolution.as_micros());
    let saving = Instant::now();
    let documents = analysis.finish()?;
    timing.facts += saving.elapsed().as_micros();
    report.timing = Some(timing);
    Ok((report, documents))
}

fn order(finding: &Finding) -> impl Ord + '_ {
    (finding.level, finding.code, &finding.path, finding.line, &finding.identity)
}

fn timed<T>(micros: &mut u128, work: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    let result = work();
    *micros += started.elapsed().as_micros();
    result
}

fn apply_rules(change: &Change<'_>, report: &mut SenseReport, timing: &mut Timing) {
    report.issues = coverage::issues(change);
    if change.files.is_empty() {
        return;
    }
    report.findings = timed(&mut timing.cycles, || rules::runtime_cycle::check(change));
    report.findings.extend(rules::broken_import::check(change));
    report.findings.extend(rules::boundary::check(change));
    report.findings.extend(rules::interface::check(change));
    match timed(&mut timing.duplication, || rules::duplication::check(change)) {
        Ok(findings) => report.findings.extend(findings),
        Err(error) => {
            report.dedup_coverage.after.request_truncated = error.code == IssueCode::ComparisonLimit;
            report.dedup_coverage.after.malformed_evidence = error.code == IssueCode::EvidenceMalformed;
            let processed = error.limit.unwrap_or(0);
            report.issues.push(Issue::new(error, Effect::Incomplete).in_stage("exact_token_comparison", processed));
        }
    }
    let documentation = rules::documentation::check(change);
    report.findings.extend(documentation.findings);
    report.issues.extend(documentation.issues);
    if documentation.is_evaluated {
        let [before_registry, after_registry] = [change.before, change.after].map(|state| policy::registry(state.view));
        report.documentation_coverage = DocumentationCoverage { evaluated: true, before_registry, after_registry };
    }
    report.observations = observations::observe(change);
    report.observations.important_nodes = documentation.important_nodes;
    if report.observations.impact.iter().any(|impact| impact.reachable_count_is_lower_bound) {
        let message =
            format!("reverse impact stopped at {} steps, so some counts are lower bounds", limits::IMPACT_STEPS);
        let error = Error::new(IssueCode::ImpactLimit, message, "ask `opcore impact PATH` about the files that matter");
        report.issues.push(
            Issue::new(error.with_limit(limits::IMPACT_STEPS), Effect::Partial)
                .in_stage("observations", limits::IMPACT_STEPS),
        );
    }
}

/// Sets the status, and what else follows from the whole.
fn conclude(change: &Change<'_>, report: &mut SenseReport) {
    let (after, values) = (change.after, &change.settings.values);
    report.changed_files = change.sources().count();
    report.views_are_equal = change.files.is_empty();
    let other_parents = change.analysis.befores[1..].iter().map(|parent| parent.view.identity());
    let settings = serde_json::json!(values).to_string();
    report.valid_as_of = Digest::of(
        [report.before.view_id.clone(), report.after.view_id.clone(), settings].into_iter().chain(other_parents),
    )
    .hex();
    report.gaps_in_changed_files =
        change.sources().flat_map(|file| after.gaps_in(file)).filter(|gap| gap.kind != GapKind::ParserFailed).collect();
    report.issues.sort_by_key(|issue| std::cmp::Reverse(issue.effect));

    // With no change there is nothing that could have gone unjudged.
    let most = if report.views_are_equal { Effect::Partial } else { Effect::Incomplete };
    report.issues.iter_mut().for_each(|issue| issue.effect = issue.effect.min(most));
    let effect = report.issues.iter().map(|issue| issue.effect).max().unwrap_or(Effect::None);
    let is_partial = effect == Effect::Partial || report.after.resolution_gap_count > 0;
    let only_builtins = || effect == Effect::None && after.gaps().all(|gap| gap.kind == GapKind::NodeBuiltin);
    let is_allowed = || values.coverage.allow_partial || (values.coverage.allow_node_builtins && only_builtins());
    report.refuses_partial = is_partial && !report.views_are_equal && !is_allowed();
    report.status = match effect {
        Effect::Incomplete => Status::Incomplete,
        _ if report.count(Level::Error) > 0 => Status::Findings,
        _ if is_partial => Status::Partial,
        _ => Status::Clean,
    };
}

fn add_excerpts(after: &State<'_>, findings: &mut [Finding]) -> Result<()> {
    let mut texts = FxHashMap::default();
    for finding in findings.iter_mut().take(EXCERPTS.0) {
        let is_copy = matches!(finding.evidence, Evidence::Duplicate(_));
        for place in finding.places.iter_mut().take(if is_copy { 1 } else { EXCERPTS.1 }) {
            let Some(file) = after.view.find(&place.path) else { continue };
            if let std::collections::hash_map::Entry::Vacant(slot) = texts.entry(file) {
                let text = after.view.text(file)?.unwrap_or_default();
                slot.insert((Lines::new(&text), text));
            }
            let (lines, text) = &texts[&file];
            let shown: Vec<_> = (place.line..=place.last_line).take(100).map(|line| lines.text(text, line)).collect();
            place.excerpt = match abridge(&shown.join(" "), 100) {
                // The end of a long import says where it leads.
                long if long.ends_with('…') && shown.len() > 1 && !is_copy => {
                    format!("{} … {}", abridge(shown[0], 50), abridge(shown[shown.len() - 1], 60))
                }
                excerpt => excerpt,
            };
        }
    }
    Ok(())
}
