//! A member that its type has, and keeps from the code that uses it; or that plain data cannot have.

use crate::model::code::RuleCode;
use crate::model::index::Expression;
use crate::model::index::types::{Access, Modifiers};
use crate::model::index::uses::{Failures, Use};
use crate::rules::examination::{Examined, Fault};
use crate::semantic::{Member, Value};

const HIDING: Modifiers = Modifiers::ENCLOSED.union(Modifiers::PROTECTED);

pub fn find<'f>(file: &'f Examined<'_, '_>, faults: &mut Vec<Fault<'f>>) {
    for used in file.uses().filter(|_| file.checks.calls) {
        faults.extend(hidden(file, used).or_else(|| of_plain_data(file, used)));
    }
}

fn constructor<'a>(file: &Examined<'_, 'a>, used: &Use) -> Option<Member<'a>> {
    let (semantics, meaning) = (file.semantics, file.references.get(used.expression));
    let class = meaning
        .value
        .definition()
        .filter(|_| used.call.is_some() && meaning.is_sure)?;
    let own = semantics
        .constructor(Value::Definition(class))?
        .names
        .filter(|own| own.modifiers(semantics).intersects(HIDING))?;
    own.holder(semantics)?
        .member(semantics, own.name(semantics))
}

fn hidden<'f>(file: &'f Examined<'_, '_>, used: &'f Use) -> Option<Fault<'f>> {
    let is_quoted = matches!(
        file.symbols.expression(used.expression),
        Expression::Member(.., Access::Quoted)
    );
    let member = file
        .member_of(used)
        .or_else(|| constructor(file, used))
        .filter(|member| member.modifiers.intersects(HIDING) && !is_quoted)?;
    let bar = file
        .checker
        .hides(file.user(used.line, used.marks), &member)?;
    let message = format!(
        "`{}` of {} {}",
        member.name,
        super::type_name(file.semantics, member.holder),
        bar.reason
    );
    let fault = Fault {
        failure: Failures::MEMBER,
        ..Fault::plain(
            RuleCode::MissingMember,
            used.line,
            member.name,
            message,
            bar.cure.into(),
        )
    };
    Some(
        fault
            .against(member.definition.unwrap_or(member.holder), move || {
                bar.absence.min(file.trust_in_receiver(used))
            })
            .lost_if(move |views| views.was_otherwise(&member, HIDING)),
    )
}

fn of_plain_data<'f>(file: &'f Examined<'_, '_>, used: &Use) -> Option<Fault<'f>> {
    let Expression::Member(object, name, _) = file.symbols.expression(used.expression) else {
        return None;
    };
    let is_plain = !file.checker.has_members_on_plain_data()
        && file.references.get(object).value == Value::Foreign
        && file.semantics.is_plain_data(file.file, object);
    let name = file.symbols.text(name);
    is_plain.then(|| {
        Fault::plain(
            RuleCode::MissingMember,
            used.line,
            name,
            format!("`{name}` is asked of a value of a basic type, which has no members"),
            "use the value as it is, or give it the type that has this member".into(),
        )
    })
}
