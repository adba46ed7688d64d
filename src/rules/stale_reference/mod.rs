//! Text that named something before the change, and names nothing now.

mod catalogs;
mod documents;
mod markup;
mod mentions;
mod paths;
mod places;
mod resolved;
mod search;
mod templates;

use rustc_hash::FxHashSet;

use super::{Check, Needs, Output, Rule, finding};
use crate::change::Change;
use crate::model::code::RuleCode;
use crate::model::view::FileId;
use crate::report::{Finding, Place};

pub static RULE: Rule = Rule {
    summary: "Text still names what the change took away: a path in a script, a key of a catalog, a route, a name in a template, a mock or a document.",
    example: "# shop/hook.py is renamed, and settings.py still has\nHOOKS = ['shop.hook.Hook']",
    cure: "update the string, or restore what it named",
    setting: None,
    check: &Check {
        needs: Needs::Names,
        run: check,
    },
};

fn check(change: &Change<'_>, output: &mut Output) {
    resolved::check(change, output);
    let found = search::stale_text(change);
    let is_about_a_path = |finding: &&Finding| {
        matches!(
            finding.code,
            RuleCode::StaleReference | RuleCode::BrokenImport
        )
    };
    let known: FxHashSet<_> = output
        .findings
        .iter()
        .filter(is_about_a_path)
        .map(|finding| (finding.path.clone(), finding.line))
        .collect();
    output.findings.extend(
        found
            .into_iter()
            .filter(|finding| !known.contains(&(finding.path.clone(), finding.line))),
    );
}

fn stale(change: &Change<'_>, (file, line): (FileId, u32), text: &str, former: FileId) -> Finding {
    let (path, old) = (change.after.path(file), change.before.path(former));
    let message = format!("\"{text}\" named something in {old} that is no longer there");
    let help = match change.new_file(former).filter(|new| *new != former) {
        Some(new) => format!(
            "that file is now {}; update the string",
            change.after.path(new)
        ),
        None => RULE.cure.into(),
    };
    let found = finding(
        RuleCode::StaleReference,
        Place::new(path, line, line, ""),
        message,
        format!("{path}\0{text}"),
    );
    Finding {
        help,
        subject: text.into(),
        ..found
    }
    .caused_by(Place::new(old, 1, 1, "it was here"))
}
