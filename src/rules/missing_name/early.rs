//! A variable that is read before any of its bindings can have run.

use crate::languages::checker::Absence;
use crate::model::code::RuleCode;
use crate::model::index::scopes::{Referent, ScopeId};
use crate::model::index::uses::{Failures, Marks};
use crate::report::Place;
use crate::rules::examination::Views;
use crate::rules::examination::{Description, Examined, Fault};

pub fn find<'f>(file: &'f Examined<'_, '_>, faults: &mut Vec<Fault<'f>>) {
    // A component's compiler puts its statements in another order.
    if !file.is_whole()
        || !file.checks.bare_names
        || file
            .state
            .view
            .class(file.file)
            .dialect
            .is_some_and(|dialect| dialect.is_component())
    {
        return;
    }
    for reference in file
        .symbols
        .references
        .iter()
        .filter(|reference| reference.marks.contains(Marks::TOO_EARLY))
    {
        let Referent::Bound(id) = reference.referent else {
            continue;
        };
        let (name, home) = (
            file.symbols.bindings[id.0 as usize].name.as_str(),
            file.symbols.bindings[id.0 as usize].scope,
        );
        let user = file.user(reference.at.line, reference.marks);
        let describe = move |_: &Views<'_, '_>| {
            let first = file
                .symbols
                .bindings
                .iter()
                .find(|binding| binding.scope == home && binding.name == name)?
                .at
                .line;
            let help = if first < user.line {
                format!("line {first} can never run: move it above the statement that leaves")
            } else {
                format!(
                    "move the use below line {first}, or give the variable that is bound there another name"
                )
            };
            Some(Description {
                cause: Some(Place::new(
                    file.state.path(file.file),
                    first,
                    first,
                    "bound only here",
                )),
                ..Description::new(format!("`{name}` is read before it is bound"), help)
            })
        };
        faults.push(Fault {
            failure: Failures::UNBOUND,
            absence: Box::new(move || {
                if home == ScopeId::FILE {
                    file.checker.before_its_binding(user, name)
                } else {
                    Absence::Closed
                }
            }),
            describe: Box::new(describe),
            ..Fault::plain(
                RuleCode::MissingName,
                user.line,
                name,
                format!("early in {}", home == ScopeId::FILE),
                String::new(),
            )
        });
    }
}
