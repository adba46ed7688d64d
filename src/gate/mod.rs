//! One run of the gate, from a selection of views to a report.

mod bounds;
mod conflicts;
mod coverage;
mod excerpts;
mod footprint;
mod merged;
mod observations;
mod plan;
mod policy;
mod rehearsal;
mod repair;
mod review;
mod unchecked;

use std::time::Instant;

pub use conflicts::{Partners, conflicts};
#[cfg(test)]
pub use repair::prepare;
pub use repair::{Action, fix};
use rustc_hash::FxHashSet;

use crate::analysis::{Analysis, Options, Purpose};
use crate::base::digest::Digest;
use crate::base::error::{Error, IssueCode, Result};
use crate::capture::{self, Capture, Selection};
use crate::change::Change;
use crate::config::{Choices, Sections};
use crate::languages::testing::WrittenTest;
use crate::model::code::{Level, Preset};
use crate::model::edge::GapKind;
use crate::report::RemovedTest;
use crate::report::Verdict;
use crate::report::{
    Comparison, DocumentationCoverage, Effect, Finding, Issue, Registry, SenseReport, SenseSchema,
    Status, Timing,
};
use crate::rules::Output;
use crate::rules::{self, level};

/// A run that cannot go on still gives a report, which says why.
pub fn run(selection: &Selection, options: &Options<'_>) -> SenseReport {
    let started = Instant::now();
    let outcome = capture::stable(selection, options.cache_root.as_deref(), |capture| {
        judge(capture, options)
    });
    let mut report = outcome.unwrap_or_else(|error| refusal(selection.comparison(), error));
    if let Some(timing) = &mut report.timing {
        timing.total = started.elapsed().as_micros();
        let rules = timing.cycles + timing.observations + timing.duplication;
        timing.capture = timing
            .total
            .saturating_sub(timing.facts + timing.resolution + rules + timing.rendering);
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
        verdict: Verdict::NotJudged,
        changed_files: 0,
        valid_as_of: String::new(),
        comparison,
        findings: Vec::new(),
        introduced_cycles: Vec::new(),
        introduced_duplicates: Vec::new(),
        interface_findings: Vec::new(),
        documentation_requirements: Vec::new(),
        import_order_failures: Vec::new(),
        introduced_gaps: Vec::new(),
        mended: Vec::new(),
        unchecked: Vec::new(),
        removed_tests: Vec::new(),
        findings_truncated: false,
        totals: Default::default(),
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
        is_advisory: false,
        passes_if_recommended: false,
        review: Default::default(),
    }
}

/// The report, and the files besides source and manifests that it rests on.
pub fn judge(capture: &Capture, options: &Options<'_>) -> Result<(SenseReport, capture::Reliance)> {
    let analysis = Analysis::of(capture, options, Purpose::Gate)?;
    let started = Instant::now();
    let mut timing = Timing::default();
    let change = whole_change(&analysis)?;
    let mut report = examine(&change, &options.choices, &mut timing)?;
    plan::mark_fixable(&change, &mut report.findings);
    report.add_totals();
    report.unchecked = unchecked::of(&change);
    let removed = |(file, test): &(_, WrittenTest)| RemovedTest {
        name: test.name.clone(),
        path: change.before.path(*file).clone(),
        line: test.line,
    };
    report.removed_tests = change.tests().removed.iter().map(removed).collect();
    if options.choices.wants_edits {
        plan::add_edits(&analysis, &options.choices, &mut report)?;
    }

    if options.choices.wants_review && !capture.is_whole_view {
        report.review = review::of(&change);
    }

    let rendering = Instant::now();
    excerpts::add(&analysis.after, &mut report.findings)?;
    bounds::complete(&mut report);
    report.settle_verdict();
    timing.rendering = rendering.elapsed().as_micros();
    timing.observations = started
        .elapsed()
        .as_micros()
        .saturating_sub(timing.cycles + timing.duplication + timing.rendering);
    timing.bytes_analysed = analysis.store.bytes_parsed();
    timing.resolution = analysis.time_for_resolution.as_micros();
    timing.facts = analysis.time_for_facts.as_micros();
    report.cache = Some(analysis.store.cache_use());

    let saving = Instant::now();
    drop(change);
    let documents = analysis.finish()?;
    timing.facts += saving.elapsed().as_micros();
    report.timing = Some(timing);
    Ok((report, documents))
}

fn whole_change<'a>(analysis: &'a Analysis<'a>) -> Result<Change<'a>> {
    let before = analysis
        .befores
        .first()
        .expect("the gate is always given a base");
    Change::between(analysis, before, &analysis.after, &analysis.settings)
}

fn examine(change: &Change<'_>, choices: &Choices, timing: &mut Timing) -> Result<SenseReport> {
    let (analysis, before) = (change.analysis, change.before);
    let mut report = blank(
        analysis.capture.comparison.clone(),
        &analysis.settings.values,
    );
    let (output, _) = rayon::join(
        || findings_of(change, timing),
        || {
            rayon::join(
                || analysis.keep_for_later_runs(),
                || describe(change, &mut report),
            )
        },
    );
    take_output(change, output?, &mut report);
    report.issues.extend(policy::check(analysis, before.view)?);
    conclude(change, &mut report);

    if !analysis.config.exists() && choices.preset.is_none() && report.status == Status::Findings {
        report.passes_if_recommended = passes_if_recommended(change, choices, &report.findings)?;
    }
    Ok(report)
}

/// What the rules find, with levels and in order.
fn findings_of(change: &Change<'_>, timing: &mut Timing) -> Result<Output> {
    let mut output = rules::apply(change, timing);
    let merge = change.analysis.capture.merge.as_ref();
    // A merge that is being concluded is not blamed for what any parent already had.
    for parent in change.analysis.befores[1..]
        .iter()
        .filter(|_| merge.is_none())
    {
        let against_parent = rules::apply(&change.against(parent)?, timing);
        let new: FxHashSet<_> = against_parent
            .findings
            .iter()
            .map(|it| (it.code, &it.identity))
            .collect();
        output
            .findings
            .retain(|finding| new.contains(&(finding.code, &finding.identity)));
        let failures = &against_parent.import_order_failures;
        output
            .import_order_failures
            .retain(|own| failures.iter().any(|other| other.entry == own.entry));
    }
    output
        .issues
        .extend(level::apply_levels(change, &mut output.findings));
    if let Some(merge) = merge {
        merged::mark(change, merge, &mut output.findings)?;
    }
    output
        .findings
        .sort_by(|one, other| order(one).cmp(&order(other)));
    Ok(output)
}

fn order(finding: &Finding) -> impl Ord + '_ {
    (
        finding.level,
        finding.code,
        &finding.path,
        finding.line,
        &finding.identity,
    )
}

/// Fills in all that the report says of the change without judging it.
fn describe(change: &Change<'_>, report: &mut SenseReport) {
    (report.before, report.after) = rayon::join(
        || coverage::summarise(change.before, change.settings),
        || coverage::summarise(change.after, change.settings),
    );
    report.issues = coverage::issues(change);
    if !change.files.is_empty() {
        report.introduced_gaps = change.introduced_gaps();
        report.observations = observations::observe(change);
        report
            .issues
            .extend(observations::limit_issue(&report.observations));
    }
}

fn take_output(change: &Change<'_>, output: Output, report: &mut SenseReport) {
    let has_issue = |code| output.issues.iter().any(|issue| issue.code == code);
    report.dedup_coverage.after.request_truncated = has_issue(IssueCode::ComparisonLimit);
    report.dedup_coverage.after.malformed_evidence = has_issue(IssueCode::EvidenceMalformed);
    if output.has_read_bindings {
        let [before_registry, after_registry] =
            [change.before, change.after].map(|state| policy::registry(state.view));
        report.documentation_coverage = DocumentationCoverage {
            evaluated: true,
            before_registry,
            after_registry,
        };
    }
    report.findings = output.findings;
    report.issues.extend(output.issues);
    report.mended = output.mended;
    report.import_order_failures = output.import_order_failures;
    report.observations.important_nodes = output.important_nodes;
}

/// The presets differ in what blocks only for copies, interfaces and cycles, so other errors need no second look.
fn passes_if_recommended(
    change: &Change<'_>,
    choices: &Choices,
    findings: &[Finding],
) -> Result<bool> {
    let may_pass = |it: &Finding| {
        [
            "sense.duplication",
            "sense.interface",
            "sense.runtime_cycle",
        ]
        .iter()
        .any(|prefix| it.code.has_prefix(prefix))
    };
    if !findings
        .iter()
        .filter(|it| it.level == Level::Error)
        .all(may_pass)
    {
        return Ok(false);
    }
    let settings = change.analysis.config.settings(&Choices {
        preset: Some(Preset::Recommended),
        ..choices.clone()
    })?;
    let output = findings_of(
        &Change::between(change.analysis, change.before, change.after, &settings)?,
        &mut Timing::default(),
    )?;
    Ok(output
        .findings
        .iter()
        .all(|finding| finding.level != Level::Error))
}

/// Sets the status, and what else follows from the whole.
fn conclude(change: &Change<'_>, report: &mut SenseReport) {
    let values = &change.settings.values;
    report.add_totals();
    report.changed_files = change.sources().count();
    report.views_are_equal = change.files.is_empty();

    let mut identity = Digest::of([
        &report.before.view_id,
        &report.after.view_id,
        &serde_json::json!(values).to_string(),
    ]);
    for parent in &change.analysis.befores[1..] {
        identity.add(parent.view.identity());
    }
    for prefix in &change.settings.only_rules {
        identity.add(prefix);
    }
    report.valid_as_of = identity.hex();

    report
        .issues
        .sort_by_key(|issue| std::cmp::Reverse(issue.effect));
    if report.views_are_equal {
        // With no change there is nothing that could have gone unjudged.
        for issue in &mut report.issues {
            issue.effect = issue.effect.min(Effect::Partial);
        }
    }
    let effect = report
        .issues
        .iter()
        .map(|issue| issue.effect)
        .max()
        .unwrap_or(Effect::None);
    let is_partial = effect == Effect::Partial || report.after.resolution_gap_count > 0;
    let only_builtins = || {
        effect == Effect::None
            && change
                .after
                .gaps()
                .all(|gap| gap.kind == GapKind::NodeBuiltin)
    };
    let is_allowed = || {
        values.coverage.allow_partial || (values.coverage.allow_node_builtins && only_builtins())
    };
    report.refuses_partial = is_partial && !report.views_are_equal && !is_allowed();
    report.status = match effect {
        Effect::Incomplete => Status::Incomplete,
        _ if report.count(Level::Error) > 0 => Status::Findings,
        _ if is_partial => Status::Partial,
        _ => Status::Clean,
    };
}
