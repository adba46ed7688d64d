//! A call of a member that is no method, or that is not called on such a receiver.

use crate::change::Change;
use crate::languages::checker::{Absence, Bar};
use crate::model::code::RuleCode;
use crate::model::index::Kind;
use crate::model::index::types::Modifiers;
use crate::model::index::uses::Use;
use crate::rules::examination::{Examined, Fault};
use crate::semantic::{Member, Value};

pub fn find<'f>(file: &'f Examined<'_, '_>, change: &Change<'_>, faults: &mut Vec<Fault<'f>>) {
    for used in file.uses().filter(|used| used.call.is_some()) {
        let Some(member) = file
            .member_of(used)
            .filter(|member| !member.modifiers.contains(Modifiers::VARIANT))
        else {
            continue;
        };
        let is_method = member
            .definition
            .is_some_and(|own| own.kind(file.semantics) == Kind::Method);
        let bar = match is_method {
            true => file
                .checker
                .wrong_receiver(file.user(used.line, used.marks), used, &member),
            false => not_callable(file, change, used, &member),
        };
        faults.extend(bar.map(|bar| {
            let fault = Fault::plain(
                RuleCode::CallMismatch,
                used.line,
                member.name,
                format!("`{}` {}", member.name, bar.reason),
                bar.cure.into(),
            );
            let absence = move || bar.absence.min(file.trust_in_receiver(used));
            fault
                .against(member.definition.unwrap_or(member.holder), absence)
                .lost_if(move |views| views.was_otherwise(&member, Modifiers::STATIC))
        }));
    }
}

fn not_callable(
    file: &Examined<'_, '_>,
    change: &Change<'_>,
    used: &Use,
    member: &Member<'_>,
) -> Option<Bar> {
    let semantics = file.semantics;
    let is_altered = || {
        file.state
            .language(file.file)
            .is_some_and(|language| change.suspects().is_altered(language, member.name))
    };
    let meaning = file.references.get(used.expression);
    let absence = match semantics.settled(meaning.value) {
        // The class may have a method of its own under the name of its objects' field.
        _ if !meaning.is_on_instance && !member.modifiers.contains(Modifiers::STATIC) => {
            return None;
        }
        Value::Definition(_) | Value::Instance(_) | Value::Module(_) => return None,
        Value::Foreign if semantics.is_plain_data(file.file, used.expression) => file
            .checker
            .strength_of_types(file.user(used.line, used.marks)),
        _ if !is_altered() => return None,
        // A field that took a method's place most often holds a function.
        _ if member.definition.is_none() => Absence::Shared,
        _ => Absence::Open,
    };
    let reason = if member.definition.is_some() {
        "is a property, but is called"
    } else {
        "is a field, but is called"
    };
    Some(Bar {
        reason,
        cure: "read it with no call, or make it a method again",
        absence,
    })
}
