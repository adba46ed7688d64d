//! A new import that opcore cannot follow, and that no other rule reports.

use rustc_hash::FxHashSet;

use super::{Check, Needs, Output, Rule, finding};
use crate::change::Change;
use crate::model::code::RuleCode;
use crate::model::edge::GapKind;
use crate::report::Place;

pub static RULE: Rule = Rule {
    summary: "The change adds an import that opcore cannot follow. It is off unless you turn it on by its own code.",
    example: "export const load = (name: string) => import(name);",
    cure: "write the specifier out, or give it a fixed start such as `./pages/${name}`",
    setting: None,
    check: &Check {
        needs: Needs::Names,
        run: check,
    },
};

fn check(change: &Change<'_>, output: &mut Output) {
    let explains = |code| {
        matches!(
            code,
            RuleCode::BrokenImport | RuleCode::MissingName | RuleCode::UndeclaredDependency
        )
    };
    let reported: FxHashSet<_> = output
        .findings
        .iter()
        .filter(|it| explains(it.code))
        .map(|it| (it.path.clone(), it.line))
        .collect();
    for gap in change.introduced_gaps() {
        if gap.kind != GapKind::ParserFailed && !reported.contains(&(gap.path.clone(), gap.line)) {
            let message = format!("`{}` {}", gap.specifier, gap.kind.explanation());
            let identity = format!("{}\0{}", gap.path, gap.specifier);
            output.findings.push(finding(
                RuleCode::NewGap,
                Place::new(&gap.path, gap.line, gap.line, ""),
                message,
                identity,
            ));
        }
    }
}
