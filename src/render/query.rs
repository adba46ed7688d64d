//! The queries' answers as text. Each fits in 40 lines; `--json` has the rest.

use std::collections::BTreeMap;

use super::Page;
use crate::base::text::{counted, listed};
use crate::config::SelectBy;
use crate::model::language;
use crate::report::Side;
use crate::report::callers::CallersReport;
use crate::report::query::*;
use crate::report::tests::{TestCertainty, TestsReport};

fn section(
    page: &mut Page,
    title: &str,
    count: usize,
    lines: impl Iterator<Item = String>,
    most: usize,
) {
    if count == 0 {
        return;
    }
    page.styled(Page::BOLD, format_args!("{title}:"))
        .line(format_args!(" {count}"));
    let mut left = count;
    for line in lines.take(most) {
        page.line(format_args!("  {line}"));
        left -= 1;
    }
    if left > 0 {
        page.styled(Page::DIM, format_args!("  … and {left} more; see --json"))
            .end();
    }
}

fn unknown(page: &mut Page, sites: &[UnknownSite], count: usize, most: usize) {
    let line = |site: &UnknownSite| {
        let linked = if site.linked.is_empty() {
            String::new()
        } else {
            format!("; linked to {}", listed(&site.linked, 2))
        };
        let text = if site.text.is_empty() {
            String::new()
        } else {
            format!(" {}", site.text)
        };
        format!(
            "{}:{}{text} ({}{linked})",
            site.path,
            site.line,
            listed(&site.reasons, 3)
        )
    };
    // A computed call could land anywhere, so its line tells the reader nothing about this answer.
    let is_telling = |site: &&UnknownSite| {
        count <= most || !site.reasons.iter().all(|reason| reason.is_unbounded())
    };
    section(
        page,
        "unknown",
        count,
        sites.iter().filter(is_telling).map(line),
        most,
    );
}

fn link_line(link: &LinkStatus) -> String {
    let state = link.reason.as_ref().map_or("asserted".into(), |reason| {
        format!("{}: {reason}", link.state)
    });
    format!("{}:{} -> {} [{state}]", link.path, link.line, link.target)
}

fn broken_links(page: &mut Page, links: &[LinkStatus]) {
    let broken: Vec<_> = links
        .iter()
        .filter(|link| link.state != LinkState::Applied)
        .collect();
    section(
        page,
        "links not applied (`opcore link --prune` drops them)",
        broken.len(),
        broken.iter().map(|link| link_line(link)),
        2,
    );
}

pub fn callers(report: &CallersReport) -> Page {
    let mut page = Page::default();
    let place = |path: &str, line: u32, id: &str| match id.split_once('#') {
        Some((_, definition)) => format!("{path}:{line} in {definition}"),
        None => format!("{path}:{line}"),
    };
    let mut sure = Vec::new();
    for caller in &report.callers {
        let depth = if caller.depth > 1 {
            format!(" [depth {}]", caller.depth)
        } else {
            String::new()
        };
        let mark = if caller.certainty == Certainty::Asserted {
            " [asserted]"
        } else {
            ""
        };
        sure.push(format!(
            "{}{depth}{mark}: {}",
            place(&caller.path, caller.line, &caller.id),
            caller.text
        ));
    }
    let possible = report.possible.iter().map(|it| {
        format!(
            "{} [{}]: {}",
            place(&it.path, it.line, &it.id),
            it.reason,
            it.text
        )
    });
    let lists = [
        ("callers", report.caller_count, sure),
        ("possible", report.possible_count, possible.collect()),
    ];
    for (title, count, lines) in lists.into_iter().filter(|(_, count, _)| *count > 0) {
        page.styled(Page::BOLD, format_args!("{title}:"))
            .line(format_args!(" {count}"))
            .list(lines.iter(), usize::MAX);
        if lines.len() < count {
            page.styled(
                Page::DIM,
                format_args!("  … and {} more; raise --limit", count - lines.len()),
            )
            .end();
        }
    }
    let (sure, possible) = (counted(report.caller_count, "use"), report.possible_count);
    page.line(format_args!(
        "{} has {sure}, and {possible} possible",
        report.node
    ));
    page
}

/// `is_chosen` says that the reader chose how many nodes to see, so all of the report's are shown.
pub fn impact(report: &ImpactReport, is_chosen: bool) -> Page {
    let mut page = Page::default();
    let changed = changed_lines(report);
    section(&mut page, "changed", changed.len(), changed.into_iter(), 5);

    let (definitions, files): (Vec<_>, Vec<_>) =
        report.affected.iter().partition(|node| node.is_definition);
    for (title, nodes, most) in [
        ("affected definitions", definitions, 8),
        ("affected files", files, 5),
    ] {
        let most = if is_chosen { usize::MAX } else { most };
        let lines = nodes.iter().copied().map(affected_line);
        section(&mut page, title, nodes.len(), lines, most);
    }
    if report.affected.len() < report.affected_count {
        page.line(format_args!(
            "these are the nearest {} of {} affected nodes",
            report.affected.len(),
            report.affected_count
        ));
    }
    unknown(&mut page, &report.unknown, report.unknown_count, 6);
    broken_links(&mut page, &report.links);
    match report.completeness {
        Completeness::Complete if report.affected_count == 0 => {
            page.styled(Page::GOOD, "complete").line(": nothing else is affected")
        }
        Completeness::Complete => page.styled(Page::GOOD, "complete").line(": no unknown site could add to this"),
        Completeness::Candidates => page
            .styled(Page::WARY, "candidates")
            .line(": an unknown site may add more; record where one lands with `opcore link FILE:LINE TARGET`"),
    };
    page
}

pub fn path(report: &PathReport, from: &str, to: &str) -> Page {
    let mut page = Page::default();
    match report.hops.first() {
        Some(first) => {
            let line = |hop: &Hop| {
                format!(
                    "-> {}  ({}:{}){}",
                    hop.to,
                    hop.path,
                    hop.line,
                    if hop.certainty == Certainty::Asserted {
                        " [asserted]"
                    } else {
                        ""
                    }
                )
            };
            page.styled(Page::BOLD, &first.from)
                .end()
                .list(report.hops.iter().map(line), 30)
        }
        None if report.found => page.line(format_args!(
            "{from} and {to} are one node, or one holds the other"
        )),
        None => page.line(format_args!("no known chain leads from {from} to {to}")),
    };
    unknown(&mut page, &report.unknown, report.unknown_count, 12);
    broken_links(&mut page, &report.links);
    page
}

pub fn links(report: &LinkReport, is_listing: bool) -> Page {
    let mut page = Page::default();
    for link in report.added.iter() {
        page.line(format_args!("linked {}", link_line(link)));
    }
    for link in report.removed.iter() {
        page.line(format_args!(
            "removed {}:{} -> {}",
            link.path, link.line, link.target
        ));
    }
    if is_listing {
        for link in report.links.iter() {
            page.line(link_line(link));
        }
    }
    page.line(format_args!(
        "{} in {}",
        counted(report.links.len(), "link"),
        language::LINKS_FILE
    ));
    page
}

fn widening(reason: &Widening) -> String {
    let path = &reason.path;
    match reason.code {
        WideningCode::Forced => "--all was given".into(),
        WideningCode::ManifestChanged => format!("{path} is a manifest or lock file"),
        WideningCode::RunnerConfigurationChanged => format!("{path} configures a test runner"),
        WideningCode::UnreachedChange => format!("{path} changed, and nothing is known to read it"),
        WideningCode::GlobalChanged => format!("{path} is global"),
        WideningCode::ImportedByGlobal => format!("{path} is imported by something global"),
        WideningCode::GlobalImportChanged => {
            format!("{path} adds or drops an import of something global")
        }
        WideningCode::ReachesShell => format!("{path} is part of the app shell"),
        WideningCode::MissingEntry => format!("the surface entry {path} matches no file"),
        WideningCode::DynamicImport => format!("{path} has an import that could load anything"),
        WideningCode::UnresolvedImport => {
            format!("{path} has an import that could not be resolved")
        }
        WideningCode::ParseFailure => format!("{path} could not be parsed"),
    }
}

/// The list with its summary, for a reader who has only one stream.
pub fn tests(report: &TestsReport) -> Page {
    let mut page = Page::default();
    for test in &report.tests {
        page.line(&test.path);
    }
    page.append(&tests_summary(report, false, false));
    page
}

/// What goes to standard error, beside the bare list.
pub fn tests_summary(report: &TestsReport, explains: bool, gives_commands: bool) -> Page {
    let mut page = Page::default();
    if explains {
        for test in report.tests.iter() {
            let mark = if test.certainty == TestCertainty::Resolved {
                String::new()
            } else {
                format!(" [{}]", test.certainty)
            };
            page.styled(Page::BOLD, &test.path).put(mark).line(
                test.via
                    .iter()
                    .rev()
                    .skip(1)
                    .map(|file| format!(" <- {file}"))
                    .collect::<String>(),
            );
        }
    }
    let title = if report.selection == Extent::All {
        "reasons to select every test"
    } else {
        "reasons to select possible tests"
    };
    section(
        &mut page,
        title,
        report.reasons.len(),
        report.reasons.iter().map(widening),
        5,
    );
    broken_links(&mut page, &report.links);
    let possible = report
        .tests
        .iter()
        .filter(|test| test.certainty == TestCertainty::Possible)
        .count();
    let doubt = if possible > 0 {
        format!(", {possible} of them only as possible")
    } else {
        String::new()
    };
    let total = report.test_count + report.skipped_count;
    if gives_commands {
        let whole = &report.commands.run_whole;
        section(
            &mut page,
            "run whole by the script",
            whole.len(),
            whole.iter().cloned(),
            5,
        );
        let left_out = &report.commands.left_out;
        section(
            &mut page,
            "left out, as the plain runner does",
            left_out.len(),
            left_out.iter().cloned(),
            5,
        );
    }
    page.line(format_args!(
        "selected {} of {}{doubt}",
        report.test_count,
        counted(total, "test file")
    ));
    if report.tests.len() < report.test_count {
        page.line(format_args!(
            "this is not the whole set: only the {} nearest are given",
            report.tests.len()
        ));
    } else if report.by == SelectBy::File
        && report.selection == Extent::Some
        && report.test_count * 2 > total.max(6)
    {
        page.line(
            "`--by name` may select fewer: it follows what each test can run, not what it loads",
        );
    }
    page
}

/// One surface or package on each line, for another program to read.
pub fn affected(report: &AffectedReport) -> Page {
    let mut page = Page::default();
    for name in report
        .affected
        .iter()
        .map(|it| &it.surface)
        .chain(report.packages.iter().flatten())
    {
        page.line(name);
    }
    page
}

/// Why each surface is affected or skipped.
pub fn affected_summary(report: &AffectedReport) -> Page {
    let mut page = Page::default();
    section(
        &mut page,
        if report.selection == Extent::All {
            "reasons to select every surface"
        } else {
            "reasons to select whole packages"
        },
        report.reasons.len(),
        report.reasons.iter().map(widening),
        6,
    );
    let line = |it: &AffectedSurface| {
        it.via
            .iter()
            .rev()
            .fold(it.surface.clone(), |line, file| format!("{line} <- {file}"))
    };
    section(
        &mut page,
        "affected",
        report.affected_count,
        report.affected.iter().map(line),
        15,
    );
    section(
        &mut page,
        "skipped",
        report.skipped_count,
        report
            .skipped
            .iter()
            .map(|it| format!("{}: {}", it.surface, it.why)),
        15,
    );
    broken_links(&mut page, &report.links);
    let total = counted(report.affected_count + report.skipped_count, "surface");
    page.styled(Page::BOLD, report.selection).line(format_args!(
        ": {} of {total} can be altered",
        report.affected_count
    ));
    page
}

pub fn snapshot(report: &SnapshotReport) -> Page {
    let mut page = Page::default();
    let mut totals: BTreeMap<Category, (usize, u64)> = BTreeMap::new();
    for entry in &report.entries {
        let (files, bytes) = totals.entry(entry.category).or_default();
        (*files, *bytes) = (*files + 1, *bytes + entry.size);
    }
    page.styled(Page::BOLD, "id")
        .line(format_args!(": {}", report.id));
    if let Some(revision) = &report.revision {
        page.styled(Page::BOLD, "revision")
            .line(format_args!(": {revision}"));
    }
    for (category, (files, bytes)) in totals {
        _ = page
            .styled(Page::BOLD, category)
            .line(format_args!(": {}, {bytes} bytes", counted(files, "file")))
    }
    if !report.omitted.is_empty() {
        page.styled(Page::BOLD, "omitted")
            .line(format_args!(": {}", report.omitted.join(", ")));
    }
    let line =
        |entry: &SnapshotEntry| format!("{} {} {}", entry.mode, &entry.digest[..12], entry.path);
    section(
        &mut page,
        "files",
        report.entries.len(),
        report.entries.iter().map(line),
        28,
    );
    page
}

/// Each changed definition, and then each changed file that has none.
fn changed_lines(report: &ImpactReport) -> Vec<String> {
    let definitions = &report.changed_definitions;
    let mut lines = Vec::new();
    for definition in definitions {
        lines.push(format!(
            "{} ({} {})",
            definition.id, definition.change, definition.kind
        ));
    }
    for file in &report.changed_files {
        let prefix = format!("{}#", file.path);
        if !definitions.iter().any(|it| it.id.starts_with(&prefix)) {
            lines.push(format!("{} ({})", file.path, file.change));
        }
    }
    lines
}

fn affected_line(node: &Affected) -> String {
    let chain = node.reasons.first().map_or(&[][..], |reason| &reason.path);
    let next = chain.len().checked_sub(2).map_or("", |index| &chain[index]);
    let mut line = format!("{}:{} <- {next}", node.id, node.line);
    if node.certainty == Certainty::Asserted {
        line += " [asserted]";
    }
    if node.view == Side::Before {
        line += " [before the change]";
    }
    if node.is_type_only {
        line += " [type only]";
    }
    line
}
