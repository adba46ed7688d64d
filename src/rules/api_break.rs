//! A change that breaks the users of a published package.

use super::{Check, Needs, Output, Rule, finding};
use crate::api;
use crate::change::Change;
use crate::model::code::RuleCode;
use crate::report::Place;
use crate::report::api::Difference;

pub static RULE: Rule = Rule {
    summary: "The change breaks code outside the repository that uses a published package. `opcore api` lists all that it does to those.",
    example: "// the entry of a published package loses\nexport { saw } from './tools';",
    cure: "keep the old form beside the new one, or release a major version and accept this finding",
    setting: None,
    check: &Check {
        needs: Needs::Names,
        run: check,
    },
};

fn check(change: &Change<'_>, output: &mut Output) {
    let all = api::compare(change).into_iter().flat_map(|it| it.changes);
    for broken in all.filter(|it| it.change == Difference::Breaking) {
        let message = format!(
            "the published `{}` breaks its users: {}",
            broken.name, broken.detail
        );
        let place = Place::new(&broken.path, broken.line, broken.line, "");
        output
            .findings
            .push(finding(RuleCode::ApiBreak, place, message.clone(), message));
    }
}
