//! `opcore conflicts` for a person.

use super::{Page, text};
use crate::base::text::counted;
use crate::report::Status;
use crate::report::conflicts::ConflictsReport;

pub fn page(report: &ConflictsReport) -> Page {
    let mut page = Page::default();
    let others = report.others.iter().map(|other| {
        (
            format!(
                "{}{}",
                other.name,
                if other.locked { " (locked)" } else { "" }
            ),
            &other.meeting,
        )
    });
    // Most pairs have nothing to tell, and are only counted.
    let pairs = report.pairs.iter().filter(|pair| {
        !pair.meeting.findings.is_empty() || pair.meeting.status == Status::Incomplete
    });
    for (name, other) in others.chain(pairs.map(|pair| (pair.names.join(" and "), &pair.meeting))) {
        let (style, outcome) = match other.status {
            Status::Incomplete => (Page::WARY, "not judged"),
            Status::Findings => (Page::BAD, "breaks when merged"),
            Status::Partial | Status::Clean => (Page::GOOD, "no error when merged"),
        };
        page.styled(Page::BOLD, format_args!("{name}: "))
            .styled(style, outcome)
            .end();
        for issue in &other.issues {
            page.aside("note", &issue.message)
                .aside("help", &issue.next_step);
        }
        text::findings(&mut page, &other.findings);
        if other.findings_truncated {
            page.aside("note", "more findings are left out");
        }
    }
    let count = |status| report.meetings().filter(|it| it.status == status).count();
    let (style, word) = if report.passes() {
        (Page::GOOD, "passed")
    } else {
        (Page::BAD, "blocked")
    };
    page.styled(style, word);
    match (report.meetings().count(), count(Status::Incomplete)) {
        (0, _) => page.put(": there is no other worktree; name a revision to merge with"),
        (all, 0) => page.put(format_args!(
            ": errors in {} of {}",
            count(Status::Findings),
            counted(all, "merge")
        )),
        (all, unjudged) => page.put(format_args!(
            ": errors in {} of {}; {unjudged} not judged",
            count(Status::Findings),
            counted(all, "merge")
        )),
    };
    page.line(if report.truncated {
        "; more are left out"
    } else {
        ""
    });
    page
}
