//! A literal string or number that the union which it must fit lacks.

use crate::base::text::listed;
use crate::model::code::RuleCode;
use crate::model::index::types::{Application, Form};
use crate::model::index::uses::{Failures, Marks};
use crate::rules::examination::Views;
use crate::rules::examination::{Examined, Fault};
use crate::semantic::{Semantics, Symbol};

pub fn find<'f>(file: &'f Examined<'_, '_>, faults: &mut Vec<Fault<'f>>) {
    let chosen = file
        .applications()
        .filter(|(application, _)| application.form == Form::Choice);
    faults.extend(chosen.filter_map(|(application, union)| misfit(file, application, union)));
}

/// The literals of a union and of those that it takes in. `None` if any other type is among them.
fn allowed<'a>(semantics: &Semantics<'a>, union: Symbol) -> Option<Vec<&'a str>> {
    if union.definition(semantics).choices.is_empty() {
        return None;
    }
    let lineage = semantics.lineage(union);
    let is_listed = |part: &Symbol| {
        let definition = part.definition(semantics);
        !definition.is_repeated
            && (!definition.choices.is_empty()
                || (definition.value.is_some() && definition.signature.is_none()))
    };
    let choices = lineage
        .types
        .iter()
        .flat_map(|part| part.symbols(semantics).choices(part.definition(semantics)));
    (lineage.foreign.is_empty() && lineage.types.iter().all(is_listed)).then(|| choices.collect())
}

fn misfit<'f>(
    file: &'f Examined<'_, '_>,
    application: &Application,
    union: Symbol,
) -> Option<Fault<'f>> {
    let (semantics, line) = (file.semantics, application.line);
    let literal = file.symbols.text(application.named.first()?.0);
    let choices = allowed(semantics, union).filter(|choices| !choices.contains(&literal))?;
    let help = format!(
        "write one of {}, or add `{literal}` to the type",
        listed(
            &Vec::from_iter(choices.iter().map(|choice| format!("`{choice}`"))),
            6
        )
    );
    let fault = Fault::plain(
        RuleCode::CallMismatch,
        line,
        literal,
        format!("`{literal}` is not among the values that are allowed here"),
        help,
    );
    let was_allowed = move |views: &Views<'_, '_>| {
        let mut formers = semantics
            .lineage(union)
            .types
            .into_iter()
            .filter_map(|part| views.change.former(part));
        formers.any(|former| {
            allowed(views.before, former).is_some_and(|choices| choices.contains(&literal))
        })
    };
    Some(
        Fault {
            failure: Failures::VALUE,
            ..fault
        }
        .against(union, move || {
            file.checker
                .strength_of_types(file.user(line, Marks::empty()))
        })
        .lost_if(was_allowed),
    )
}
