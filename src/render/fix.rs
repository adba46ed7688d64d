//! `opcore fix` for a person.

use super::{Page, text};
use crate::base::text::{abridge, counted};
use crate::model::code::Level;
use crate::report::fix::Ending;
use crate::report::fix::FixReport;
use crate::report::{Effect, Status};

const FILES: usize = 50;
const WIDEST_TEXT: usize = 60;

pub fn page(report: &FixReport) -> Page {
    let mut page = Page::default();
    let files: Vec<_> = report
        .edits
        .chunk_by(|one, next| one.path == next.path)
        .collect();
    for edits in files.iter().take(FILES) {
        let first = &edits[0];
        // Two long paths differ at their ends.
        let shared = first
            .old
            .bytes()
            .zip(first.new.bytes())
            .take_while(|(old, new)| old == new)
            .count();
        let start = first.old[..first.old.floor_char_boundary(shared)]
            .rfind('/')
            .filter(|_| first.new.len() > WIDEST_TEXT);
        let [old, new] = [&first.old, &first.new].map(|it| {
            abridge(
                &start.map_or(it.clone(), |at| format!("…{}", &it[at..])),
                WIDEST_TEXT,
            )
        });
        page.styled(Page::BOLD, format_args!("{}:{}", first.path, first.line));
        match (old.is_empty(), new.is_empty()) {
            (true, _) => page.put(format_args!("  + {new}")),
            (_, true) => page.put(format_args!("  - {old}")),
            _ => page.put(format_args!("  {old} → {new}")),
        };
        if edits.len() > 1 {
            page.styled(Page::DIM, format_args!("  and {} more", edits.len() - 1));
        }
        page.end();
    }
    if files.len() > FILES {
        page.styled(
            Page::DIM,
            format_args!("… and {}", counted(files.len() - FILES, "more file")),
        )
        .end();
    }
    if !files.is_empty() && !report.left.is_empty() {
        page.end();
    }
    text::findings(&mut page, &report.left);
    for issue in report.issues.iter().filter(|it| it.effect != Effect::None) {
        page.aside("note", &issue.message)
            .aside("help", &issue.next_step);
    }
    let (style, word) = match report.outcome {
        Ending::Finished => (Page::GOOD, "finished"),
        Ending::Unfinished => (Page::BAD, "unfinished"),
        Ending::NothingToDo => (Page::GOOD, "nothing to do"),
    };
    page.styled(style, word)
        .line(format_args!(": {}", outcome(report, files.len())));
    page
}

/// The edited paths, one on a line.
pub fn files(report: &FixReport) -> String {
    report
        .edits
        .chunk_by(|one, next| one.path == next.path)
        .map(|edits| format!("{}\n", edits[0].path))
        .collect()
}

fn outcome(report: &FixReport, files: usize) -> String {
    let verb = if report.written { "made" } else { "would make" };
    let mut outcome = match report.edits.len() {
        0 if report.status == Status::Incomplete => "the change could not be judged".to_owned(),
        0 if report.outcome == Ending::NothingToDo => {
            "the change leaves nothing to repair".to_owned()
        }
        0 => "nothing could be repaired".to_owned(),
        edits => format!(
            "{verb} {} in {}",
            counted(edits, "edit"),
            counted(files, "file")
        ),
    };
    let left = [(Level::Error, "error"), (Level::Warn, "warning")].map(|(level, noun)| {
        (
            report.left.iter().filter(|it| it.level == level).count(),
            noun,
        )
    });
    let left: Vec<_> = left
        .iter()
        .filter(|it| it.0 > 0)
        .map(|(count, noun)| counted(*count, noun))
        .collect();
    if !left.is_empty() {
        outcome += &format!("; {} left", left.join(" and "));
    }
    outcome
        + if report.truncated {
            "; these lists and counts are cut short"
        } else {
            ""
        }
}
