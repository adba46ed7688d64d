//! The gate's report for a person, or for an agent with little room.

use super::{Page, blocks, verdict};
use crate::base::text::{abridge, counted, listed};
use crate::model::code::Level;
use crate::report::{Evidence, Finding, Gap, Place, SenseReport, Status};

const FULL_FINDINGS: usize = 20;
const HOPS: usize = 12;
const COPIES: usize = 5;
const ISSUES: usize = 20;

pub fn sense(report: &SenseReport) -> Page {
    let mut page = Page::default();
    for (index, finding) in report.findings.iter().enumerate() {
        if index < FULL_FINDINGS && finding.level != Level::Suppressed {
            full_finding(&mut page, finding);
        } else {
            let reason =
                finding.note.as_ref().filter(|_| finding.level == Level::Suppressed).unwrap_or(&finding.message);
            heading(&mut page, finding).line(format_args!(": {}:{}: {reason}", finding.path, finding.line));
        }
    }
    // Old trouble in files that the change leaves alone gets one line, so that a harmless edit stays short.
    let (old, pressing): (Vec<_>, Vec<_>) =
        report.issues.iter().partition(|issue| issue.is_old && !blocks(report, issue));
    for issue in pressing.iter().take(ISSUES) {
        let (style, label) = if blocks(report, issue) { (Page::BAD, "error") } else { (Page::WARY, "note") };
        page.styled(style, format_args!("{label}[{}]", issue.code))
            .line(format_args!(": {}", issue.message))
            .aside("help", &issue.next_step);
    }
    if report.status != Status::Incomplete {
        observations(&mut page, report);
        gaps(&mut page, report);
    }
    if let Some(first) = old.first() {
        let more = if old.len() > 1 { format!(" ({} more in --json)", old.len() - 1) } else { String::new() };
        page.styled(Page::WARY, "unread").line(format_args!(": {}{more}", first.message));
    }
    let style = match report.status {
        Status::Clean => Page::GOOD,
        Status::Partial if !report.refuses_partial => Page::WARY,
        _ => Page::BAD,
    };
    page.styled(style, report.status).line(format_args!(": {}", verdict(report)));
    timings(&mut page, report);
    page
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
    heading(page, finding).styled(Page::BOLD, format_args!(": {}", finding.message)).end();
    page.styled(Page::FRAME, " --> ").line(format_args!("{}:{}", finding.path, finding.line));
    let first = finding.places.first().filter(|place| !place.excerpt.is_empty());
    match &finding.evidence {
        Evidence::Cycle(cycle) => {
            let hops = &finding.places[..finding.places.len().min(HOPS)];
            table(page, hops, |place| format!("{}:{}", place.path, place.line), |place| &place.excerpt);
            if finding.places.len() > HOPS || cycle.witness_truncated {
                page.styled(Page::FRAME, "  | ")
                    .styled(Page::DIM, format_args!("… and on, back to {}", cycle.trigger.from))
                    .end();
            } else if hops.len() < cycle.member_count {
                page.aside(
                    "note",
                    format_args!(
                        "this is the shortest way round; {} more are caught up in it",
                        cycle.member_count - hops.len()
                    ),
                );
            }
        }
        Evidence::Duplicate(duplicate) => {
            first
                .into_iter()
                .for_each(|place| _ = page.styled(Page::FRAME, "  | ").styled(Page::DIM, &place.excerpt).end());
            let lines = |place: &Place| match duplicate.token_count {
                Some(_) => format!("{}:{}-{}", place.path, place.line, place.last_line),
                None => place.path.to_string(),
            };
            let mut shown: Vec<_> = finding.places.iter().take(COPIES).cloned().collect();
            if let Some(original) = finding
                .places
                .iter()
                .skip(COPIES)
                .find(|place| place.label != shown[COPIES - 1].label && shown[0].label == shown[COPIES - 1].label)
            {
                shown[COPIES - 1] = original.clone();
            }
            table(page, &shown, lines, |place| &place.label);
            if duplicate.after_count > shown.len() {
                page.styled(Page::FRAME, "  | ")
                    .styled(Page::DIM, format_args!("… and {} more", duplicate.after_count - shown.len()))
                    .end();
            }
        }
        _ => first.into_iter().for_each(|place| _ = page.styled(Page::FRAME, "  | ").line(&place.excerpt)),
    }
    finding.note.iter().for_each(|note| _ = page.aside("note", note));
    page.aside("help", &finding.help).end();
}

fn table(page: &mut Page, places: &[Place], left: impl Fn(&Place) -> String, right: impl Fn(&Place) -> &String) {
    let width = places.iter().map(|place| left(place).chars().count()).max().unwrap_or(0).min(70);
    for place in places {
        page.styled(Page::FRAME, "  | ")
            .styled(Page::BOLD, format_args!("{:width$}", left(place)))
            .line(format_args!("  {}", right(place)));
    }
}

fn observations(page: &mut Page, report: &SenseReport) {
    let seen = &report.observations;
    if let Some(widest) = seen
        .impact
        .iter()
        .filter(|it| it.confirmed_direct_dependents > 0)
        .max_by_key(|it| it.confirmed_direct_dependents)
    {
        let is_high = widest.confirmed_direct_dependents >= report.effective_policy.important_fan_in;
        let (direct, all) =
            (counted(widest.confirmed_direct_dependents, "direct dependent"), widest.confirmed_reachable_dependents);
        page.styled(Page::BOLD, if is_high { "high impact" } else { "impact" })
            .put(format_args!(": {} has {direct}, {all} in all", widest.path));
        match seen.high_impact_changes.len() {
            0 | 1 => page.end(),
            count => page.line(format_args!("; {} more changed files are high-impact too", count - 1)),
        };
    }
    if !seen.unmodeled_changes.is_empty() {
        page.styled(Page::BOLD, "review by eye").line(format_args!(": {}", listed(&seen.unmodeled_changes, 3)));
    }
}

pub fn gap_line(gap: &Gap) -> String {
    let specifier =
        if gap.specifier.is_empty() { String::new() } else { format!(" `{}`", abridge(&gap.specifier, 60)) };
    format!("{}:{} {}{specifier}", gap.path, gap.line, gap.kind)
}

fn gaps(page: &mut Page, report: &SenseReport) {
    let (count, nearby) = (report.after.resolution_gap_count, &report.gaps_in_changed_files);
    if count == 0 {
        return;
    }
    let place = if nearby.is_empty() { "none".into() } else { nearby.len().to_string() };
    page.styled(Page::WARY, "gaps").line(format_args!(
        ": {} not followed, {place} in changed files; `opcore graph --gaps` lists them",
        counted(count, "import")
    ));
    let (shown, most) = match (report.refuses_partial, nearby.is_empty()) {
        (true, true) => (&report.after.resolution_gaps, 5),
        (true, false) => (nearby, 5),
        (false, _) => (nearby, 2),
    };
    shown.iter().take(most).for_each(|gap| _ = page.line(format_args!("  {}", gap_line(gap))));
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
    page.styled(Page::DIM, format_args!("ms: {}", stages.join(", "))).end();
    if let Some(cache) = &report.cache {
        page.styled(
            Page::DIM,
            format_args!("cache: {} hits, {} misses; {} bytes parsed", cache.hits, cache.misses, timing.bytes_analysed),
        )
        .end();
    }
}
