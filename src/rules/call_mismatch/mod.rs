//! A call whose arguments cannot bind to the one local function that it runs.

mod binding;
mod callee;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::callee::Callee;
use super::{Check, Needs, Output, Rule, finding};
use crate::change::Change;
use crate::model::code::RuleCode;
use crate::model::index::uses::{Failures, Marks, Receiver};
use crate::model::view::FileId;
use crate::names::definitions::Definitions;
use crate::report::{Finding, Place};
use crate::rules::excuses::Source;

pub static RULE: Rule = Rule {
    summary: "A call passes arguments that its function does not take, or leaves out one that it needs.",
    example: "// tax.ts changes `rate(zone)` to `rate(zone, day)`, and cart.ts still has\nrate('eu');",
    cure: "pass what the function takes, or give the new parameter a default",
    setting: None,
    check: &Check {
        needs: Needs::Uses,
        run: check,
    },
};

struct Mismatch<'a> {
    file: FileId,
    line: u32,
    callee: Callee,
    written: &'a str,
    problem: String,
}

fn check(change: &Change<'_>, output: &mut Output) {
    let (before, after, suspects) = (
        change.before.definitions(),
        change.after.definitions(),
        change.suspects(),
    );
    let introduced_in = |file: &FileId| {
        let mut new = mismatches(&after, *file, |name| suspects.concerns(*file, name));
        if new.is_empty() {
            return new;
        }
        for old in change
            .old_file(*file)
            .map(|old| mismatches(&before, old, |_| true))
            .unwrap_or_default()
        {
            let is_same = |it: &Mismatch<'_>| {
                after.name(it.callee.function) == before.name(old.callee.function)
                    && it.problem == old.problem
            };
            if let Some(index) = new.iter().position(is_same) {
                new.remove(index);
            }
        }
        let source = Source::of(change.after, *file);
        new.retain(|it| {
            !source
                .call_lines(it.line)
                .any(|line| source.expects(Failures::CALL, line))
        });
        new
    };
    let files = suspects.files();
    let found: Vec<_> = files.par_iter().flat_map_iter(introduced_in).collect();

    let mut is_virtual = FxHashMap::default();
    for mismatch in found {
        let Callee {
            function,
            is_on_instance,
            ..
        } = mismatch.callee;
        let is_on_self = mismatch
            .written
            .strip_prefix("self.")
            .is_some_and(|rest| !rest.contains('.'));
        let may_run_another = || {
            let rules = after.names.rules(function.file);
            callee::is_overridden(&after, function)
                || (!is_on_self && rules.may_be_intercepted(&after.names, after.name(function)))
        };
        if !is_on_instance
            || !*is_virtual
                .entry((function, is_on_self))
                .or_insert_with(may_run_another)
        {
            output.findings.extend(describe(change, &after, &mismatch));
        }
    }
}

fn mismatches<'a>(
    definitions: &Definitions<'a>,
    file: FileId,
    is_asked: impl Fn(&str) -> bool,
) -> Vec<Mismatch<'a>> {
    let names = &definitions.names;
    if !names.rules(file).checks(names, file).calls {
        return Vec::new();
    }
    let Some(symbols) = definitions.symbols(file) else {
        return Vec::new();
    };
    let (mut found, mut callees) = (Vec::new(), FxHashMap::default());
    for used in symbols
        .uses()
        .iter()
        .filter(|used| !used.marks.contains(Marks::UNSURE))
    {
        let Some((call, arguments)) = used
            .call
            .as_ref()
            .and_then(|call| Some((call, call.arguments.as_ref()?)))
        else {
            continue;
        };
        // A constructor is asked for under its class's name, which `super` does not have.
        let is_wanted = symbols
            .last_name_of(used.expression)
            .is_none_or(|name| name == "__init__" || is_asked(name));
        if !is_wanted {
            continue;
        }
        let Some(callee) = *callees
            .entry((used.expression, call.callee))
            .or_insert_with(|| callee::of(definitions, file, symbols, used))
        else {
            continue;
        };
        let (own_symbols, definition) = definitions.definition(callee.function);
        let Some(signature) = &definition.signature else {
            continue;
        };

        let receivers = u32::from(signature.receiver == Receiver::Instance && !callee.is_bound);
        let Some(positional) = arguments.positional.checked_sub(receivers) else {
            continue;
        };
        let keywords: Vec<_> = arguments
            .keywords
            .iter()
            .map(|keyword| symbols.text(*keyword))
            .collect();
        if let Some(problem) = binding::problem(
            own_symbols,
            &signature.parameters,
            positional as usize,
            &keywords,
        ) {
            found.push(Mismatch {
                file,
                line: used.line,
                callee,
                written: symbols.text(call.callee),
                problem,
            });
        }
    }
    found
}

fn describe(
    change: &Change<'_>,
    definitions: &Definitions<'_>,
    mismatch: &Mismatch<'_>,
) -> Option<Finding> {
    let Mismatch {
        file,
        line,
        callee,
        problem,
        ..
    } = mismatch;
    let (symbols, definition) = definitions.definition(callee.function);
    let (path, home, name) = (
        change.after.path(*file),
        change.after.path(callee.function.file),
        symbols.text(definition.qualified),
    );
    let signature = format!(
        "{name}({})",
        binding::written(symbols, &definition.signature.as_ref()?.parameters)
    );
    let message = format!("a call of `{signature}` {problem}");
    let found = finding(
        RuleCode::CallMismatch,
        Place::new(path, *line, *line, ""),
        message,
        format!("{path}\0{home}\0{name}\0{problem}"),
    );
    let help = format!("call it as `{signature}`, or change its parameters in {home}");
    let is_repair = change.was_damaged(*file) || change.was_damaged(callee.function.file);
    Some(
        Finding { help, ..found }
            .caused_by(Place::new(
                home,
                definition.line,
                definition.line,
                "declared here",
            ))
            .excused_if(is_repair),
    )
}
