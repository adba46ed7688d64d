//! Markdown for a step summary or a pull request comment.

use std::fmt::Write;

use super::graph::mermaid_label;
use super::text::gap_line;
use super::{PRESET_HINT, blocks, grouped, issue_message, verdict};
use crate::base::text::abridge;
use crate::base::text::{counted, inert};
use crate::model::code::Level;
use crate::report::api::Difference;
use crate::report::review::{Fate, Review};
use crate::report::{Cycle, Evidence, Finding, SenseReport};

const FULL_FINDINGS: usize = 5;
const LISTED_PLACES: usize = 6;
const FOLDED_LINES: usize = 60;
const ADDED_DEFINITIONS: usize = 10;
/// GitHub refuses a longer comment. The rest of its 65,536 characters are for whoever posts this one.
const LONGEST: usize = 60_000;
const PLACES: usize = 20;

/// Entities are inert in every flavour of Markdown, and stop `@name` and `#1` from linking.
fn prose(text: &str) -> String {
    inert(text)
        .chars()
        .fold(String::new(), |mut safe, c| {
            let _ = if "\\`*[]<>&|~!@#$".contains(c) {
                write!(safe, "&#{};", u32::from(c))
            } else {
                write!(safe, "{c}")
            };
            safe
        })
        .replace(" _", " &#95;")
        .replace("/_", "/&#95;")
        .replace("://", "&#58;//")
}

/// A code span. Text that could end one, or that a lax renderer could take for HTML, goes in a `code` element.
fn code(text: &str) -> String {
    if text.contains(['`', '<', '>']) {
        format!("<code>{}</code>", prose(text))
    } else {
        format!("`{}`", inert(text))
    }
}

/// First what a reviewer must decide, then what the change connects, and the rest folded away.
pub fn sense(report: &SenseReport) -> String {
    let (word, detail) = verdict(report);
    let (mut text, mut left_out) = (String::new(), 0);
    for section in sections(report)
        .into_iter()
        .filter(|section| !section.is_empty())
    {
        if text.len() + section.len() < LONGEST {
            text.extend([&section, "\n\n"]);
        } else {
            left_out += 1;
        }
    }
    if left_out > 0 {
        text += &format!(
            "For lack of room, this leaves out {}. `--json` has all.\n\n",
            counted(left_out, "section")
        );
    }
    format!("{text}{word}: {}\n", with_code(&detail))
}

fn sections(report: &SenseReport) -> Vec<String> {
    let mut sections = vec![format!("## opcore: {}", verdict(report).0)];
    for issue in report.issues.iter().filter(|issue| blocks(report, issue)) {
        sections.push(format!(
            "> **Error** `{}`: {}",
            issue.code,
            prose(&issue_message(issue))
        ));
    }
    let (errors, others): (Vec<_>, Vec<_>) = grouped(&report.findings)
        .into_iter()
        .partition(|it| it[0].level == Level::Error);
    sections.extend(
        errors
            .iter()
            .take(FULL_FINDINGS)
            .map(|group| finding(group)),
    );
    sections.push(folded(
        "more errors",
        errors
            .iter()
            .skip(FULL_FINDINGS)
            .map(|group| finding_line(group)),
    ));

    sections.push(open_list(
        "Breaks in the published API",
        api(&report.review, true),
    ));
    let removed = report.removed_tests.iter().map(|test| {
        format!(
            "{} from {}",
            code(&abridge(&test.name, 100)),
            code(&test.path)
        )
    });
    sections.push(open_list("Removed tests", removed));
    sections.extend(
        super::unchecked(report)
            .map(|sentence| format!("**Not checked:** {}.", with_code(&sentence))),
    );
    let mended = report
        .mended
        .iter()
        .map(|it| format!("{}: {}", code(&it.path), prose(&it.message)));
    sections.push(short_list("Mended", mended));
    let folder = |name: &str| code(&format!("{}/", if name.is_empty() { "." } else { name }));
    let dependencies = report.observations.new_folder_dependencies.iter();
    sections.push(short_list(
        "New dependencies between folders",
        dependencies.map(|(from, to)| format!("{} → {}", folder(from), folder(to))),
    ));
    if let Some(reach) = report
        .observations
        .widest_reach
        .as_ref()
        .filter(|reach| reach.direct >= report.effective_policy.important_fan_in)
    {
        sections.push(format!(
            "**Reach:** {} is loaded by {} directly, and by {} in all.",
            code(&reach.path),
            counted(reach.direct, "file"),
            reach.all
        ));
    }

    sections.push(folded("definitions", definitions(&report.review)));
    sections.push(folded(
        "other changes to the published API",
        api(&report.review, false),
    ));
    sections.push(folded(
        "warnings and accepted findings",
        others.iter().map(|group| finding_line(group)),
    ));
    let gaps = if report.refuses_partial && report.introduced_gaps.is_empty() {
        &report.after.resolution_gaps
    } else {
        &report.introduced_gaps
    };
    sections.push(folded(
        "imports that could not be followed",
        gaps.iter().map(|gap| prose(&gap_line(gap))),
    ));
    let notes = report
        .issues
        .iter()
        .filter(|issue| !blocks(report, issue) && !issue.is_old);
    sections.push(folded(
        "notes",
        notes.map(|issue| format!("`{}`: {}", issue.code, prose(&issue_message(issue)))),
    ));
    if report.passes_if_recommended {
        sections.push(format!("Note: {PRESET_HINT}."));
    }
    sections
}

/// A message whose names stand between backticks. One that has an odd number of them is plain prose.
fn with_code(text: &str) -> String {
    if text.matches('`').count() % 2 == 1 {
        return prose(text);
    }
    let parts = text.split('`').enumerate().filter(|(_, it)| !it.is_empty());
    parts
        .map(|(index, it)| if index % 2 == 1 { code(it) } else { prose(it) })
        .collect()
}

fn definitions(review: &Review) -> impl Iterator<Item = String> {
    let moves = review.moves.iter().map(|it| {
        format!(
            "moved {} from {} to {}",
            counted(it.count, it.noun),
            code(&it.from),
            code(&it.to)
        )
    });
    // The added ones come last.
    let added = review
        .definitions
        .iter()
        .filter(|own| own.fate == Fate::Added)
        .count();
    let hidden = added.saturating_sub(ADDED_DEFINITIONS);
    let rest = (hidden > 0).then(|| format!("added {hidden} more"));
    moves
        .chain(
            review.definitions[..review.definitions.len() - hidden]
                .iter()
                .map(|it| {
                    let (name, place, uses) =
                        (code(&it.name), code(&it.path), counted(it.uses, "use"));
                    match &it.fate {
                        Fate::Removed => format!("removed {name} from {place}, which had {uses}"),
                        Fate::Renamed(old) => {
                            format!("renamed {} to {name} in {place}, with {uses}", code(old))
                        }
                        Fate::Retyped(difference) => {
                            format!("{name} in {place}, with {uses}: {}", with_code(difference))
                        }
                        Fate::Added => format!("added {name} to {place}, with {uses}"),
                    }
                }),
        )
        .chain(rest)
}

fn api(review: &Review, are_breaking: bool) -> impl Iterator<Item = String> {
    let mut changes: Vec<_> = review
        .packages
        .iter()
        .flat_map(|it| &it.changes)
        .filter(|own| (own.change == Difference::Breaking) == are_breaking)
        .collect();
    changes.sort_by_key(|it| it.change);
    changes.into_iter().map(|it| {
        format!(
            "**{}** {}: {}",
            it.change,
            code(&it.name),
            with_code(&it.detail)
        )
    })
}

fn bullets(lines: &[String], most: usize) -> String {
    let mut shown: Vec<_> = lines
        .iter()
        .take(most)
        .map(|line| format!("- {line}"))
        .collect();
    if lines.len() > most {
        shown.push(format!("- and {} more", lines.len() - most));
    }
    shown.join("\n")
}

fn short_list(title: &str, lines: impl Iterator<Item = String>) -> String {
    titled(title, &Vec::from_iter(lines), 5)
}

/// What a reviewer must see is not folded away.
fn open_list(title: &str, lines: impl Iterator<Item = String>) -> String {
    titled(title, &Vec::from_iter(lines), PLACES)
}

fn titled(title: &str, lines: &[String], most: usize) -> String {
    if lines.is_empty() {
        String::new()
    } else {
        format!("**{title}**\n\n{}", bullets(lines, most))
    }
}

fn folded(title: &str, lines: impl Iterator<Item = String>) -> String {
    let lines: Vec<_> = lines.collect();
    if lines.is_empty() {
        return String::new();
    }
    format!(
        "<details><summary>{title}: {}</summary>\n\n{}\n\n</details>",
        lines.len(),
        bullets(&lines, FOLDED_LINES)
    )
}

fn finding_line(group: &[&Finding]) -> String {
    let first = group[0];
    let others = if group.len() > 1 {
        format!(" and {}", counted(group.len() - 1, "other place"))
    } else {
        String::new()
    };
    let reason = first.reason();
    format!(
        "{} `{}` at {}{others}: {}",
        first.level,
        first.code,
        code(&format!("{}:{}", first.path, first.line)),
        with_code(reason)
    )
}

fn finding(group: &[&Finding]) -> String {
    let first = group[0];
    let place = code(&format!("{}:{}", first.path, first.line));
    let mut text = format!(
        "### {} `{}`\n\n{place}: {}\n\n",
        first.level,
        first.code,
        with_code(&first.message)
    );
    if let Evidence::Cycle(cycle) = &first.evidence {
        text += &picture(cycle);
    }
    let users = group
        .iter()
        .map(|finding| &finding.places[0])
        .chain(first.places.get(1));
    let places: Vec<_> = if first.cause.is_some() {
        users.collect()
    } else {
        first.places.iter().collect()
    };
    let is_copy = matches!(first.evidence, Evidence::Duplicate(_));
    let mut lines = Vec::new();
    for place in places
        .into_iter()
        .filter(|place| !place.label.is_empty() || !place.excerpt.is_empty())
    {
        let what = if is_copy || place.excerpt.is_empty() {
            prose(&place.label)
        } else {
            code(&place.excerpt)
        };
        lines.push(format!(
            "{} {what}",
            code(&format!("{}:{}", place.path, place.line))
        ));
    }
    text += &bullets(&lines, LISTED_PLACES);
    let note = first
        .note
        .as_ref()
        .map(|note| format!("Note: {}. ", prose(note)))
        .unwrap_or_default();
    format!(
        "{}\n\n{note}Help: {}",
        text.trim_end(),
        with_code(&first.help)
    )
}

/// The thick arrow is the import that closed the cycle.
fn picture(cycle: &Cycle) -> String {
    let is_cut = cycle.witness_truncated || cycle.witness.len() > PLACES + 1;
    let files = cycle
        .witness
        .iter()
        .take(PLACES.min(cycle.witness.len() - 1))
        .map(|path| &**path);
    let nodes: Vec<_> = files.chain(is_cut.then_some("…")).collect();
    let mut text = "```mermaid\nflowchart LR\n".to_owned();
    for (index, node) in nodes.iter().enumerate() {
        let arrow = if index == 0 { "==>" } else { "-->" };
        text += &format!(
            "  n{index}[\"{}\"] {arrow} n{}\n",
            mermaid_label(node),
            (index + 1) % nodes.len()
        );
    }
    text + "```\n\n"
}
