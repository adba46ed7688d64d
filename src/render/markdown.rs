//! Markdown for a step summary or a pull request comment.

use std::fmt::Write;

use super::graph::mermaid_label;
use super::text::gap_line;
use super::{blocks, verdict};
use crate::base::text::{counted, inert};
use crate::model::code::Level;
use crate::report::{Cycle, Evidence, Finding, SenseReport};

const FULL_FINDINGS: usize = 30;
const PLACES: usize = 20;

/// Entities are inert in every flavour of Markdown, and stop `@name` and `#1` from linking.
fn prose(text: &str) -> String {
    inert(text)
        .chars()
        .fold(String::new(), |mut safe, c| {
            let _ =
                if "\\`*[]<>&|~!@#$".contains(c) { write!(safe, "&#{};", u32::from(c)) } else { write!(safe, "{c}") };
            safe
        })
        .replace(" _", " &#95;")
        .replace("/_", "/&#95;")
        .replace("://", "&#58;//")
}

/// A code span. Text that could end one, or that a lax renderer could take for HTML, goes in a `code` element.
fn code(text: &str) -> String {
    if text.contains(['`', '<', '>']) { format!("<code>{}</code>", prose(text)) } else { format!("`{}`", inert(text)) }
}

pub fn sense(report: &SenseReport) -> String {
    let mut blocks_of_text = vec![format!("## opcore: {}", report.status), format!("Result: {}.", verdict(report))];
    for issue in &report.issues {
        let label = if blocks(report, issue) { "Error" } else { "Note" };
        blocks_of_text.push(format!(
            "> **{label}** `{}`: {}. Next step: {}",
            issue.code,
            prose(&issue.message),
            prose(&issue.next_step)
        ));
    }
    let (full, brief) = report
        .findings
        .split_at(report.findings.iter().take(FULL_FINDINGS).take_while(|it| it.level != Level::Suppressed).count());
    blocks_of_text.extend(full.iter().map(finding));
    let line = |it: &Finding| {
        format!(
            "- {} `{}` at {}: {}",
            it.level,
            it.code,
            code(&format!("{}:{}", it.path, it.line)),
            prose(it.note.as_ref().unwrap_or(&it.message))
        )
    };
    blocks_of_text.push(brief.iter().map(line).collect::<Vec<_>>().join("\n"));
    if report.after.resolution_gap_count > 0 {
        let sample =
            report.after.resolution_gaps.iter().map(|gap| format!("\n- {}", code(&gap_line(gap).replace('`', ""))));
        blocks_of_text.push(format!(
            "{} could not be followed, such as:\n{}",
            counted(report.after.resolution_gap_count, "import"),
            sample.collect::<String>()
        ));
    }
    blocks_of_text.retain(|block| !block.is_empty());
    blocks_of_text.join("\n\n") + "\n"
}

fn finding(finding: &Finding) -> String {
    let place = code(&format!("{}:{}", finding.path, finding.line));
    let mut text = format!("### {} `{}`\n\n{place}: {}\n\n", finding.level, finding.code, prose(&finding.message));
    if let Evidence::Cycle(cycle) = &finding.evidence {
        text += &picture(cycle);
    }
    for place in finding.places.iter().take(PLACES).filter(|place| !place.label.is_empty() || !place.excerpt.is_empty())
    {
        let is_copy = matches!(finding.evidence, Evidence::Duplicate(_));
        let what = if is_copy || place.excerpt.is_empty() { prose(&place.label) } else { code(&place.excerpt) };
        text += &format!("- {} {what}\n", code(&format!("{}:{}", place.path, place.line)));
    }
    let note = finding.note.as_ref().map(|note| format!("Note: {}. ", prose(note))).unwrap_or_default();
    format!("{}\n\n{note}Help: {}", text.trim_end(), prose(&finding.help))
}

/// The thick arrow is the import that closed the cycle.
fn picture(cycle: &Cycle) -> String {
    let is_cut = cycle.witness_truncated || cycle.witness.len() > PLACES + 1;
    let files = cycle.witness.iter().take(PLACES.min(cycle.witness.len() - 1)).map(|path| &**path);
    let nodes: Vec<_> = files.chain(is_cut.then_some("…")).collect();
    let mut text = "```mermaid\nflowchart LR\n".to_owned();
    for (index, node) in nodes.iter().enumerate() {
        let arrow = if index == 0 { "==>" } else { "-->" };
        text += &format!("  n{index}[\"{}\"] {arrow} n{}\n", mermaid_label(node), (index + 1) % nodes.len());
    }
    text + "```\n\n"
}
