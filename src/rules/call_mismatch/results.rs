//! The result of an async function that is used as if it had been waited for.

use crate::languages::checker::Absence;
use crate::model::code::RuleCode;
use crate::model::index::types::{Form, Modifiers, Taking};
use crate::model::index::uses::Marks;
use crate::model::index::{Expression, ExpressionId, Kind};
use crate::rules::examination::{Examined, Fault};
use crate::rules::receivers::is_overridden;
use crate::semantic::Symbol;

#[derive(Clone, Copy)]
enum Taken<'f> {
    Whole(Taking),
    Member(&'f str),
}

pub fn find<'f>(file: &'f Examined<'_, '_>, faults: &mut Vec<Fault<'f>>) {
    let symbols = file.symbols;
    for application in symbols.applications.iter() {
        if let Form::Taken(taking) = application.form
            && let Some(function) = async_function(file, application.subject)
        {
            let what = match taking {
                Taking::Tested => "tested, so the test always holds",
                Taking::Read => "used",
                Taking::Iterated => "iterated",
                Taking::Unpacked { .. } => "unpacked",
                Taking::Dropped => "dropped, so it never runs",
            };
            faults.push(unawaited(
                file,
                (application.subject, function),
                application.line,
                what.into(),
                Taken::Whole(taking),
            ));
        }
    }
    for used in file
        .uses()
        .filter(|used| !used.marks.contains(Marks::WRITTEN))
    {
        if let Expression::Member(result, name, _) = symbols.expression(used.expression)
            && let Expression::Call(callee) = symbols.expression(result)
            && let Some(function) = async_function(file, callee)
        {
            let name = symbols.text(name);
            faults.push(unawaited(
                file,
                (callee, function),
                used.line,
                format!("asked for `{name}`"),
                Taken::Member(name),
            ));
        }
    }
}

fn async_function(file: &Examined<'_, '_>, callee: ExpressionId) -> Option<Symbol> {
    let meaning = file.references.get(callee);
    let function = meaning
        .value
        .definition()
        .filter(|function| meaning.is_sure && meaning.names == Some(*function))?;
    let definition = function.definition(file.semantics);
    (definition.modifiers.gives_future()
        && definition.signature.is_some()
        && !definition.is_repeated)
        .then_some(function)
}

fn unawaited<'f>(
    file: &'f Examined<'_, '_>,
    (callee, function): (ExpressionId, Symbol),
    line: u32,
    what: String,
    taken: Taken<'f>,
) -> Fault<'f> {
    let (semantics, name) = (file.semantics, function.name(file.semantics));
    let absence = move || {
        let user = file.user(line, Marks::empty());
        let call = file
            .symbols
            .uses()
            .iter()
            .find(|used| used.expression == callee && used.call.is_some());
        let is_declared_only = function.modifiers(semantics).contains(Modifiers::ABSTRACT)
            || function
                .holder(semantics)
                .is_some_and(|holder| holder.kind(semantics) == Kind::Interface);
        let may_be_plain = |heir: Symbol| {
            heir.member(semantics, name)
                .is_some_and(|own| !own.modifiers.gives_future())
        };
        let has_plain_override = is_overridden(semantics, function)
            && function
                .holder(semantics)
                .into_iter()
                .flat_map(|holder| semantics.descendants(holder))
                .any(may_be_plain);
        let at_most = match taken {
            Taken::Member(member) => file.checker.member_of_future(user, member),
            // The test runs, and no compiler refuses all its forms.
            Taken::Whole(Taking::Tested) => Absence::Likely,
            Taken::Whole(_) => Absence::Closed,
        };
        match at_most {
            _ if has_plain_override
                || call
                    .is_some_and(|call| file.checker.may_take_otherwise(user, call, function)) =>
            {
                Absence::Supplied
            }
            absence if is_declared_only => absence.min(Absence::Open),
            absence => absence,
        }
    };
    let message = format!("`{name}` is async, but with no `await` its result is {what}");
    Fault::plain(
        RuleCode::CallMismatch,
        line,
        name,
        message,
        format!("wait for the result of `{name}` here"),
    )
    .against(function, absence)
    .lost_if(move |views| {
        views
            .change
            .former(function)
            .is_some_and(|former| !former.modifiers(views.before).gives_future())
    })
}
