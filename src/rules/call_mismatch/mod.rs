//! A call, a constructor, a literal or an element that does not give what its declaration takes.

pub mod binding;
mod callee;
mod choices;
mod literals;
mod members;
mod results;

use rustc_hash::FxHashMap;

use super::receivers::is_overridden;
use crate::change::Change;
use crate::languages::checker::Absence;
use crate::model::code::RuleCode;
use crate::model::index::Kind;
use crate::model::index::uses::Passing;
use crate::rules::Rule;
use crate::rules::examination::{CHECK, Examined, Fault};

pub static RULE: Rule = Rule {
    summary: "A call, a literal or an element does not fit its declaration: it gives too much or too little, a value that a union lacks, or uses a result that it has not waited for.",
    example: "// tax.ts changes `rate(zone)` to `rate(zone, day)`, and cart.ts still has\nrate('eu');",
    cure: "pass what the function takes, or give the new parameter a default",
    setting: None,
    check: &CHECK,
};

pub fn find<'f>(file: &'f Examined<'_, '_>, change: &Change<'_>, faults: &mut Vec<Fault<'f>>) {
    if file.checks.bare_names {
        results::find(file, faults);
    }
    literals::find(file, faults);
    if !file.checks.calls {
        return;
    }
    let (semantics, symbols, mut callees) = (file.semantics, file.symbols, FxHashMap::default());
    for used in file.uses() {
        let Some((call, arguments)) = used
            .call
            .as_ref()
            .and_then(|call| Some((call, call.arguments.as_ref()?)))
        else {
            continue;
        };
        let Some(callee) = callees
            .entry((used.expression, call.callee))
            .or_insert_with(|| callee::of(file, used))
        else {
            continue;
        };
        let keywords: Vec<_> = arguments
            .keywords
            .iter()
            .map(|keyword| symbols.text(*keyword))
            .collect();
        // A `TypedDict` may be given a whole mapping.
        let takes_mapping = callee.function.kind(semantics) == Kind::Class
            && callee
                .slots
                .iter()
                .all(|it| it.passing == Passing::ByKeyword)
            && arguments.positional == 1;
        let positional = arguments
            .positional
            .checked_sub(callee.receivers.into())
            .filter(|_| !takes_mapping);
        let Some(problem) =
            positional.and_then(|it| binding::problem(&callee.slots, it as usize, &keywords))
        else {
            continue;
        };
        let (function, is_on_instance) = (callee.function, callee.is_on_instance);
        let (home, definition) = semantics.definition(function);
        let name = if definition.kind == Kind::Shape {
            symbols.text(call.callee)
        } else {
            home.text(definition.qualified)
        };
        let signature = format!("{name}({})", binding::written(&callee.slots));
        let help = format!(
            "call it as `{signature}`, or change its parameters in {}",
            file.state.path(function.file)
        );
        let absence = move || {
            let may_run_another = is_on_instance && is_overridden(semantics, function);
            match may_run_another
                || file
                    .checker
                    .may_take_otherwise(file.user(used.line, used.marks), used, function)
            {
                true => Absence::Supplied,
                false => file.trust_in_receiver(used),
            }
        };
        let fault = Fault::plain(
            RuleCode::CallMismatch,
            used.line,
            home.text(definition.name),
            format!("a call of `{signature}` {problem}"),
            help,
        );
        faults.push(Fault {
            detail: format!(
                "{}\0{problem}",
                symbols.text(call.callee).rsplit('.').nth(1).unwrap_or("")
            ),
            cause: Some(function),
            absence: Box::new(absence),
            ..fault
        });
    }
    choices::find(file, faults);
    members::find(file, change, faults);
}
