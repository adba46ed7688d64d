//! What compiles and passes, and is lost all the same: a test that no longer runs, and work that a merge dropped.

mod dropped;

use std::collections::BTreeMap;

use super::{Check, Needs, Output, Rule, finding};
use crate::base::text::{abridge, counted};
use crate::change::Change;
use crate::languages::testing::Silence;
use crate::model::code::RuleCode;
use crate::report::{Finding, Place};

static CHECK: Check = Check {
    needs: Needs::Names,
    run: check,
};

pub static LOST_TEST: Rule = Rule {
    summary: "A test is still written and no longer runs, or a merge dropped it. Tests that are simply deleted are listed, and not reported.",
    example: "// tax.test.js has two groups, and one becomes\ndescribe.only(\"gross\", () => {})",
    cure: "let the test run again, or delete it",
    setting: None,
    check: &CHECK,
};

pub static UNDONE_COMMIT: Rule = Rule {
    summary: "Under --merge-into or --merge-base: the branch merged its base in, and dropped what one of the base's commits added.",
    example: "main adds `postage` to lib.rs, and the branch settles the conflict with `git merge -X ours main`",
    cure: "bring the lines back, or remove them in a commit of their own",
    setting: None,
    check: &CHECK,
};

fn check(change: &Change<'_>, output: &mut Output) {
    let mut by_cause = BTreeMap::<_, Vec<_>>::new();
    for (file, test) in &change.tests().silenced {
        by_cause
            .entry((*file, test.silence))
            .or_default()
            .push(test);
    }
    for ((file, silence), tests) in by_cause {
        let (line, reason, help) = match silence {
            Some(Silence::Skipped(line)) => (
                line,
                "this skip has no condition",
                "remove the skip, give it a condition, or delete the test",
            ),
            Some(Silence::Unfocused(line)) => (
                line,
                "this is marked as the only one to run",
                "take the mark away",
            ),
            Some(Silence::Hidden(line)) => (
                line,
                "this later test has the same name",
                "rename one of the two",
            ),
            Some(Silence::Uncollected) => (
                tests[0].line,
                "the runner does not take a file of this name",
                "give the file a name that the runner looks for",
            ),
            Some(Silence::Unbuilt) | None => (
                tests[0].line,
                "no build takes this file in",
                "declare the file again, or delete it",
            ),
        };
        let subject = if tests.len() == 1 {
            format!("the test `{}` no longer runs", abridge(&tests[0].name, 100))
        } else {
            format!("{} no longer run", counted(tests.len(), "test"))
        };
        let place = change.after.path(file);
        let plain = finding(
            RuleCode::LostTest,
            Place::new(place, line, line, ""),
            format!("{subject}: {reason}"),
            format!("{place}\0{}", tests[0].name),
        );
        output.findings.push(Finding {
            help: help.into(),
            ..plain
        });
    }
    dropped::check(change, output);
}
