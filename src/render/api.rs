//! `opcore api` for a person.

use super::Page;
use crate::base::text::counted;
use crate::report::api::ApiChange;
use crate::report::api::{ApiReport, Bump, Difference};

const NAMES_IN_A_LINE: usize = 8;

/// The start of a public path that its siblings share, with its separator. A path that has none shares nothing.
fn holder(change: &ApiChange) -> &str {
    change
        .name
        .rfind(['.', ':'])
        .filter(|_| !change.name.ends_with(')'))
        .map_or(&change.name, |end| &change.name[..=end])
}

/// Siblings to which the same happened share a line.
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
        for group in package
            .changes
            .chunk_by(|one, next| {
                (one.change, holder(one), &one.detail) == (next.change, holder(next), &next.detail)
            })
            .flat_map(|alike| alike.chunks(NAMES_IN_A_LINE))
        {
            let (it, start) = (&group[0], holder(&group[0]));
            let names = Vec::from_iter(group.iter().map(|own| &own.name[start.len()..]));
            let name = if group.len() == 1 {
                it.name.clone()
            } else {
                format!("{start}{{{}}}", names.join(", "))
            };
            let style = match it.change {
                Difference::Breaking => Page::BAD,
                Difference::Changed => Page::WARY,
                Difference::Added => Page::GOOD,
            };
            page.put("  ")
                .styled(style, it.change)
                .put(format_args!(" {name}: {} ", it.detail));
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
