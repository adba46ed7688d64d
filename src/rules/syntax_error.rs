//! A file that has more syntax errors than it had.

use super::{Check, Needs, Output, Rule, finding};
use crate::change::Change;
use crate::model::code::RuleCode;
use crate::model::language::is_fixture;
use crate::report::Place;

pub static RULE: Rule = Rule {
    summary: "A file has a new syntax error. It is a warning, since opcore's grammar may lag behind the compiler's.",
    example: "export const total = (1;",
    cure: "mend the syntax, unless your compiler accepts it",
    setting: None,
    check: &Check {
        needs: Needs::Names,
        run: check,
    },
};

fn check(change: &Change<'_>, output: &mut Output) {
    for file in change.sources() {
        let Some(new) = change
            .after
            .facts
            .module(file)
            .map(|module| &module.syntax_errors)
        else {
            continue;
        };
        let old = change
            .old_file(file)
            .and_then(|old| change.before.facts.module(old))
            .map_or(&[][..], |it| &it.syntax_errors);
        let path = change.after.path(file);
        if new.len() > old.len()
            && !is_fixture(path)
            && let Some(line) = new.iter().find(|line| !old.contains(line))
        {
            let place = Place::new(path, *line, *line, "");
            output.findings.push(finding(
                RuleCode::SyntaxError,
                place,
                "this could not be parsed".into(),
                path.to_string(),
            ));
        }
    }
}
