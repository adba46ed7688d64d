//! `opcore api` for a person.

use super::Page;
use crate::base::text::counted;
use crate::report::api::{ApiReport, Bump, Difference};

pub fn page(report: &ApiReport) -> Page {
    let mut page = Page::default();
    let (untouched, touched): (Vec<_>, Vec<_>) =
        report.packages.iter().partition(|it| it.bump == Bump::None);
    for package in &touched {
        page.styled(Page::BOLD, &package.name)
            .put(format_args!(": {}", package.bump));
        page.line(if package.is_complete {
            ""
        } else {
            ", as far as its names can be read"
        });
        for it in &package.changes {
            let style = match it.change {
                Difference::Breaking => Page::BAD,
                Difference::Changed => Page::WARY,
                Difference::Added => Page::GOOD,
            };
            page.put("  ")
                .styled(style, it.change)
                .put(format_args!(" {}: {} ", it.name, it.detail));
            page.styled(Page::DIM, format_args!("({}:{})", it.path, it.line))
                .end();
        }
    }
    match report.packages.len() {
        0 => page.put("no package is published"),
        all => page.put(format_args!(
            "the change touches {} of {}",
            all - untouched.len(),
            counted(all, "published package")
        )),
    };
    page.line(if report.truncated {
        "; more is left out"
    } else {
        ""
    });
    page
}
