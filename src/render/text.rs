//! The gate's report for a person, or for an agent with little room.

use super::{PRESET_HINT, Page, blocks, grouped, verdict};
use crate::base::error::IssueCode;
use crate::base::path::RepoPath;
use crate::base::text::{abridge, counted};
use crate::model::code::{Level, RuleCode};
use crate::report::{Cycle, Duplicate, Evidence, Finding, Gap, Issue, Place, SenseReport, Status};

const FULL_FINDINGS: usize = 20;
const HOPS: usize = 12;
const COPIES: usize = 5;
const ISSUES: usize = 20;
const MENDED: usize = 5;
const GAPS: usize = 5;
const WIDEST_PLACE: usize = 70;

pub fn sense(report: &SenseReport) -> Page {
    let mut page = Page::default();
    findings(&mut page, &report.findings);
    issues(&mut page, report);
    if report.status != Status::Incomplete {
        for mended in report.mended.iter().take(MENDED) {
            page.styled(Page::GOOD, "mended")
                .line(format_args!(": {}: {}", mended.path, mended.message));
        }
        if report.mended.len() > MENDED {
            page.styled(
                Page::DIM,
                format_args!("  … and {} more", report.mended.len() - MENDED),
            )
            .end();
        }
        observations(&mut page, report);
        if let Some(tests) = super::removed_tests(report) {
            page.styled(Page::WARY, "removed tests")
                .line(format_args!(": {tests}"));
        }
        if let Some(sentence) = super::unchecked(report) {
            page.styled(Page::WARY, "not checked")
                .line(format_args!(": {sentence}"));
        }
        gaps(&mut page, report);
    }
    if report.passes_if_recommended {
        page.styled(Page::BOLD, "note")
            .line(format_args!(": {PRESET_HINT}"));
    }
    timings(&mut page, report);
    let (word, detail) = verdict(report);
    page.styled(
        if report.passes() {
            Page::GOOD
        } else {
            Page::BAD
        },
        word,
    )
    .line(format_args!(": {detail}"));
    page
}

pub fn findings(page: &mut Page, findings: &[Finding]) {
    for (index, group) in grouped(findings).into_iter().enumerate() {
        let first = group[0];
        if index >= FULL_FINDINGS || first.level == Level::Suppressed {
            for finding in group {
                let reason = finding.reason();
                heading(page, finding).line(format_args!(
                    ": {}:{}: {reason}",
                    finding.path, finding.line
                ));
            }
        } else if first.cause.is_some() {
            users_of_one_cause(page, &group);
        } else {
            full_finding(page, first);
        }
    }
}

/// Old trouble in files that the change leaves alone is left to JSON, so that a harmless edit takes one line.
fn issues(page: &mut Page, report: &SenseReport) {
    let is_told_as_finding = |issue: &Issue| {
        let is_told = |path: &RepoPath| {
            report
                .findings
                .iter()
                .any(|it| it.code == RuleCode::SyntaxError && it.path == *path)
        };
        issue.code == IssueCode::SyntaxError && issue.paths.iter().all(is_told)
    };
    for issue in report
        .issues
        .iter()
        .filter(|issue| blocks(report, issue) || !(issue.is_old || is_told_as_finding(issue)))
        .take(ISSUES)
    {
        let (style, label) = if blocks(report, issue) {
            (Page::BAD, "error")
        } else {
            (Page::WARY, "note")
        };
        page.styled(style, format_args!("{label}[{}]", issue.code))
            .line(format_args!(": {}", issue.message));
        page.aside("help", &issue.next_step);
    }
}

/// One heading, the cause, and then each user with its source line.
fn users_of_one_cause(page: &mut Page, group: &[&Finding]) {
    let first = group[0];
    heading(page, first)
        .styled(Page::BOLD, format_args!(": {}", first.message))
        .end();
    if let Some(cause) = first.places.get(1) {
        page.styled(Page::FRAME, " --> ").line(format_args!(
            "{}:{} ({})",
            cause.path, cause.line, cause.label
        ));
    }
    let has_one_help = group.iter().all(|finding| finding.help == first.help);
    let place = |finding: &Finding| format!("{}:{}", finding.path, finding.line);
    let width = group
        .iter()
        .map(|finding| place(finding).chars().count())
        .max()
        .unwrap_or(0)
        .min(WIDEST_PLACE);
    for finding in group {
        page.styled(Page::FRAME, "  | ")
            .styled(Page::BOLD, format_args!("{:width$}", place(finding)));
        page.put(format_args!("  {}", finding.places[0].excerpt));
        if !has_one_help {
            page.styled(Page::DIM, format_args!("  ({})", finding.help));
        }
        page.end();
    }
    if let Some(note) = &first.note {
        page.aside("note", note);
    }
    if has_one_help {
        page.aside("help", &first.help);
    }
    page.end();
}

fn heading<'p>(page: &'p mut Page, finding: &Finding) -> &'p mut Page {
    let (style, label) = match finding.level {
        Level::Error => (Page::BAD, "error"),
        Level::Warn => (Page::WARY, "warning"),
        Level::Suppressed => (Page::DIM, "suppressed"),
    };
    page.styled(style, format_args!("{label}[{}]", finding.code))
}

fn full_finding(page: &mut Page, finding: &Finding) {
    heading(page, finding)
        .styled(Page::BOLD, format_args!(": {}", finding.message))
        .end();
    page.styled(Page::FRAME, " --> ")
        .line(format_args!("{}:{}", finding.path, finding.line));
    let excerpt = finding.places.first().map_or("", |place| &place.excerpt);
    match &finding.evidence {
        Evidence::Cycle(cycle) => cycle_hops(page, &finding.places, cycle),
        Evidence::Duplicate(duplicate) => {
            if !excerpt.is_empty() {
                dim_row(page, format_args!("{excerpt}"));
            }
            copies(page, &finding.places, duplicate);
        }
        _ => {
            if !excerpt.is_empty() {
                page.styled(Page::FRAME, "  | ").line(excerpt);
            }
            let chain = finding.places.get(1..).unwrap_or_default();
            table(page, &chain[..chain.len().min(HOPS)], location, |place| {
                &place.label
            });
        }
    }
    if let Some(note) = &finding.note {
        page.aside("note", note);
    }
    page.aside("help", &finding.help).end();
}

fn location(place: &Place) -> String {
    format!("{}:{}", place.path, place.line)
}

fn dim_row(page: &mut Page, text: std::fmt::Arguments<'_>) {
    page.styled(Page::FRAME, "  | ")
        .styled(Page::DIM, text)
        .end();
}

fn cycle_hops(page: &mut Page, places: &[Place], cycle: &Cycle) {
    let hops = &places[..places.len().min(HOPS)];
    table(page, hops, location, |place| &place.excerpt);
    if places.len() > HOPS || cycle.witness_truncated {
        dim_row(
            page,
            format_args!("… and on, back to {}", cycle.trigger.from),
        );
    } else if hops.len() < cycle.member_count {
        let others = cycle.member_count - hops.len();
        page.aside(
            "note",
            format_args!("this is the shortest way round; {others} more are caught up in it"),
        );
    }
}

fn copies(page: &mut Page, places: &[Place], duplicate: &Duplicate) {
    let mut shown: Vec<_> = places.iter().take(COPIES).cloned().collect();
    // However many new copies come first, one original is shown.
    let is_new = |index: usize| duplicate.occurrences.get(index).map(|it| it.changed);
    if (1..COPIES).all(|index| is_new(index) == is_new(0))
        && let Some(other) = (COPIES..places.len())
            .find(|index| is_new(*index).is_some() && is_new(*index) != is_new(0))
    {
        shown[COPIES - 1] = places[other].clone();
    }
    let lines = |place: &Place| match duplicate.token_count {
        Some(_) => format!("{}:{}-{}", place.path, place.line, place.last_line),
        None => place.path.to_string(),
    };
    table(page, &shown, lines, |place| &place.label);
    if duplicate.after_count > shown.len() {
        let others = duplicate.after_count - shown.len();
        dim_row(page, format_args!("… and {others} more"));
    }
}

fn table(
    page: &mut Page,
    places: &[Place],
    left: impl Fn(&Place) -> String,
    right: impl Fn(&Place) -> &String,
) {
    let width = places
        .iter()
        .map(|place| left(place).chars().count())
        .max()
        .unwrap_or(0)
        .min(WIDEST_PLACE);
    for place in places {
        page.styled(Page::FRAME, "  | ")
            .styled(Page::BOLD, format_args!("{:width$}", left(place)))
            .line(format_args!("  {}", right(place)));
    }
}

fn observations(page: &mut Page, report: &SenseReport) {
    let seen = &report.observations;
    if let Some(reach) = seen
        .widest_reach
        .as_ref()
        .filter(|reach| reach.direct >= report.effective_policy.important_fan_in)
    {
        page.styled(Page::BOLD, "high impact");
        page.put(format_args!(
            ": {} is loaded by {} directly, {} in all",
            reach.path,
            counted(reach.direct, "file"),
            reach.all
        ));
        match seen.high_impact_changes.len() {
            0 | 1 => page.end(),
            count => page.line(format_args!(
                "; {} changed files have many importers",
                count
            )),
        };
    }
}

pub fn gap_line(gap: &Gap) -> String {
    let subject = if gap.specifier.is_empty() {
        "the file".into()
    } else {
        format!("`{}`", abridge(&gap.specifier, 60))
    };
    format!(
        "{}:{} {subject} {} ({})",
        gap.path,
        gap.line,
        gap.kind.explanation(),
        gap.kind
    )
}

/// New gaps are named. Old ones are told only when they are why the run fails.
fn gaps(page: &mut Page, report: &SenseReport) {
    let is_explained = |gap: &&Gap| {
        report.findings.iter().any(|it| {
            it.path == gap.path && it.line == gap.line && it.code != RuleCode::RuntimeCycle
        })
    };
    let new: Vec<_> = report
        .introduced_gaps
        .iter()
        .take(1000)
        .filter(|gap| !is_explained(gap))
        .collect();
    if !new.is_empty() {
        page.styled(Page::WARY, "new gaps")
            .line(": opcore cannot follow these imports");
        page.list(new.into_iter().map(gap_line), GAPS);
    }
    let old = report
        .after
        .resolution_gap_count
        .saturating_sub(report.totals.new_gaps);
    if old > 0 && report.refuses_partial {
        page.styled(Page::WARY, "gaps").line(format_args!(
            ": {} not followed; `opcore graph --gaps` lists them",
            counted(old, "older import")
        ));
        page.list(report.after.resolution_gaps.iter().map(gap_line), GAPS);
    }
}

fn timings(page: &mut Page, report: &SenseReport) {
    let Some(timing) = &report.timing else { return };
    let stages = [
        ("capture", timing.capture),
        ("facts", timing.facts),
        ("resolution", timing.resolution),
        ("cycles", timing.cycles),
        ("observations", timing.observations),
        ("duplication", timing.duplication),
        ("rendering", timing.rendering),
        ("total", timing.total),
    ];
    let stages = stages.map(|(stage, micros)| format!("{stage} {:.1}", micros as f64 / 1000.0));
    page.styled(Page::DIM, format_args!("ms: {}", stages.join(", ")))
        .end();
    if let Some(cache) = &report.cache {
        page.styled(
            Page::DIM,
            format_args!(
                "cache: {} hits, {} misses; {} bytes parsed",
                cache.hits, cache.misses, timing.bytes_analysed
            ),
        )
        .end();
    }
}
