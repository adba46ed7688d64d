//! A file that Git could not merge.

use super::{Check, Needs, Output, Rule, finding};
use crate::capture::Unmerged;
use crate::change::Change;
use crate::model::code::{Level, RuleCode};
use crate::report::{Finding, Place};

pub static RULE: Rule = Rule {
    summary: "Under --merge-into, Git could not merge a file. What it offers is unknown, and all else is still judged. A file with a merge driver of its own only warns.",
    example: "both sides change the same line of tax.py",
    cure: "merge or rebase, and resolve the conflict",
    setting: None,
    check: &Check {
        needs: Needs::Merge,
        run: check,
    },
};

fn check(change: &Change<'_>, output: &mut Output) {
    let Some(merge) = &change.analysis.capture.merge else {
        return;
    };
    for (path, why) in &merge.unmerged {
        let other = &merge.other;
        let found = |message| Finding {
            only_when_merged: true,
            ..finding(
                RuleCode::MergeConflict,
                Place::new(path, 1, 1, ""),
                message,
                path.to_string(),
            )
        };
        output.findings.push(match why {
            Unmerged::Content => found(format!("`{other}` changes the same part of this file")),
            Unmerged::Place => found(format!(
                "`{other}` and this change disagree on whether or where this file exists"
            )),
            Unmerged::Driver(name) => Finding {
                level: Level::Warn,
                help: "merge, and judge the result".into(),
                ..found(format!(
                    "`{other}` changes this file too, and its merge driver `{name}` is never run"
                ))
            },
        });
    }
}
