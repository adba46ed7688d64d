//! A method that no longer fits the one that it replaces or implements, or that a rename in its base left behind.

use super::unmet;
use crate::change::Change;
use crate::change::definitions::Certainty;
use crate::change::definitions::{Declared, Difference, Subject};
use crate::languages::checker::{Absence, Overriding, is_own};
use crate::model::index::types::Modifiers;
use crate::model::index::uses::Passing;
use crate::model::index::{Expression, Kind};
use crate::rules::call_mismatch::binding::{edge_calls, problem, written};
use crate::rules::examination::{Description, Examined, Fault, Views};
use crate::rules::missing_member::type_name;
use crate::rules::successor;
use crate::semantic::{Hook, Semantics, Shape, Slot, Symbol, Value};

pub fn find<'f>(
    file: &'f Examined<'_, '_>,
    change: &Change<'_>,
    class: Symbol,
    faults: &mut Vec<Fault<'f>>,
) {
    let (semantics, rules) = (file.semantics, file.semantics.names.rules(file.file));
    for (id, definition) in file
        .symbols
        .members_of(class.id)
        .filter(|(_, own)| own.kind.is_function())
    {
        let (own, name) = (Symbol { id, ..class }, file.symbols.text(definition.name));
        if rules.hook(name) == Some(Hook::Special) || !file.is_asked(change, name) {
            continue;
        }
        faults.extend(match semantics.inherited(Value::Super(class), name) {
            Ok(base) => base
                .names
                .filter(|_| base.is_sure)
                .and_then(|base| misfit(file, definition.line, own, base)),
            Err(_) if definition.modifiers.contains(Modifiers::OVERRIDE) => None,
            Err(_) => file
                .state
                .language(file.file)
                .is_some_and(|language| change.suspects().is_altered(language, name))
                .then(|| left_behind(file, class, own)),
        });
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Proof {
    /// The compiler refuses it, or a call that is written down fails on it.
    Refused,
    /// Only a call that the base allows would fail.
    Possible,
}

fn comparable<'a>(semantics: &Semantics<'a>, method: Symbol) -> Option<Shape<'a>> {
    let names = &semantics.names;
    Some(method.shape(semantics)).filter(|shape| {
        shape.kind == Kind::Method
            && shape.receiver.is_some()
            && !shape.is_repeated
            && names.rules(method.file).checks(names, method.file).calls
    })
}

/// `line` is where the one is taken for the other.
pub fn misfit<'f>(
    file: &'f Examined<'_, '_>,
    line: u32,
    own: Symbol,
    base: Symbol,
) -> Option<Fault<'f>> {
    let semantics = file.semantics;
    let (ours, theirs) = (comparable(semantics, own)?, comparable(semantics, base)?);
    let results = |method: Symbol| method.definition(semantics).results.as_ref().map(Vec::len);
    let is_static = |shape: &Shape<'_>| shape.modifiers.contains(Modifiers::STATIC);
    let (absence, proof) = match file.checker.overriding() {
        Overriding::Exact
            if ours.parameters.len() != theirs.parameters.len()
                || results(own) != results(base) =>
        {
            (Absence::Closed, Proof::Refused)
        }
        Overriding::MayTakeFewer
            if !is_static(&ours)
                && !is_static(&theirs)
                && needs_more(&ours.parameters, &theirs.parameters) =>
        {
            (
                file.checker
                    .strength_of_types(file.user(line, Default::default())),
                Proof::Refused,
            )
        }
        Overriding::ByCalls if ours.parameters != theirs.parameters => {
            unfit_call(semantics, (own, &ours.parameters), &theirs.parameters)?
        }
        _ => return None,
    };
    let (name, holder) = (
        own.name(semantics),
        type_name(semantics, base.holder(semantics)?),
    );
    let message =
        match ours.parameters.len() == theirs.parameters.len() && results(own) != results(base) {
            true => format!(
                "`{}` gives another number of results than `{name}` of {holder}",
                own.qualified_name(semantics)
            ),
            false => format!(
                "`{}({})` does not fit `{name}({})` of {holder}",
                own.qualified_name(semantics),
                written(&ours.parameters),
                written(&theirs.parameters)
            ),
        };
    let describe = move |views: &Views<'_, '_>| {
        let has_changed = |method: Symbol| {
            let earlier = views
                .change
                .former(method)
                .map(|former| Declared::of(views.before, former));
            earlier.is_some_and(|earlier| {
                earlier
                    .differences(Declared::of(views.after, method))
                    .iter()
                    .any(|difference| matches!(difference, Difference::Parameters))
            })
        };
        // Where nothing enforces it, a new method may well mean to differ.
        let is_telling = proof == Proof::Refused
            || has_changed(base)
            || has_changed(own)
            || base.modifiers(views.after).contains(Modifiers::ABSTRACT);
        is_telling.then(|| Description {
            is_lost: has_changed(base) || (proof == Proof::Refused && has_changed(own)),
            ..Description::new(
                message.clone(),
                "give the two the same parameters and results".into(),
            )
        })
    };
    let fault =
        unmet(line, name, base, String::new(), String::new()).against(base, move || absence);
    Some(Fault {
        detail: own.qualified_name(semantics).into(),
        describe: Box::new(describe),
        ..fault
    })
}

fn needs_more(own: &[Slot<'_>], base: &[Slot<'_>]) -> bool {
    base.iter()
        .all(|slot| slot.passing != Passing::OtherPositions)
        && own.iter().filter(|slot| !slot.is_optional).count() > base.len()
}

/// How sure it is that some call of the base fails on the override: its class makes one, every call does, or only some may.
/// Even the first may lie on a path that the heir never takes.
fn unfit_call(
    semantics: &Semantics<'_>,
    (own, ours): (Symbol, &[Slot<'_>]),
    theirs: &[Slot<'_>],
) -> Option<(Absence, Proof)> {
    let (class, name) = (own.holder(semantics)?, own.name(semantics));
    let fails = |positional: usize, keywords: &[&str]| {
        problem(theirs, positional, keywords).is_none()
            && problem(ours, positional, keywords).is_some()
    };
    let makes_one = |ancestor: &Symbol| {
        let symbols = ancestor.symbols(semantics);
        symbols.uses().iter().any(|used| {
            let is_inherited = |id| symbols.definition(id).parent == Some(ancestor.id) && semantics.member(Value::Instance(class), symbols.text(symbols.definition(id).name)).names == Some(Symbol { id, ..*ancestor });
            let arguments = used.call.as_ref().and_then(|call| call.arguments.as_ref());
            matches!(symbols.expression(used.expression), Expression::Member(object, member, _) if symbols.text(member) == name && is_own(symbols, object))
                && arguments.is_some_and(|arguments| fails(arguments.positional as usize, &Vec::from_iter(arguments.keywords.iter().map(|keyword| symbols.text(*keyword)))))
                && used.owner.is_some_and(is_inherited)
        })
    };
    let required = |is_keyword: bool| {
        theirs.iter().filter(move |slot| {
            !slot.is_optional && (slot.passing == Passing::ByKeyword) == is_keyword
        })
    };
    let has_all_names = |keywords: &[&str]| {
        keywords.iter().all(|keyword| {
            theirs
                .iter()
                .any(|slot| slot.passing == Passing::ByKeyword && slot.name == *keyword)
        })
    };
    if semantics.lineage(class).types[1..].iter().any(makes_one) {
        Some((Absence::Likely, Proof::Refused))
    } else if theirs
        .iter()
        .any(|slot| slot.passing == Passing::OtherPositions)
    {
        // Such a base leaves it to each heir what it takes.
        None
    } else if fails(
        required(false).count(),
        &Vec::from_iter(required(true).map(|slot| slot.name)),
    ) {
        theirs
            .iter()
            .all(|slot| {
                !matches!(
                    slot.passing,
                    Passing::OtherPositions | Passing::OtherKeywords
                )
            })
            .then_some((Absence::Likely, Proof::Possible))
    } else {
        edge_calls(theirs)
            .iter()
            .any(|(positional, keywords)| has_all_names(keywords) && fails(*positional, keywords))
            .then_some((Absence::Shared, Proof::Possible))
    }
}

fn left_behind<'f>(file: &'f Examined<'_, '_>, class: Symbol, own: Symbol) -> Fault<'f> {
    let (semantics, name) = (file.semantics, own.name(file.semantics));
    let describe = move |views: &Views<'_, '_>| {
        let bases = semantics.lineage(class).types.split_off(1);
        let base_of = |subject: Subject| {
            if let Subject::Definition(method) = subject {
                method.holder(semantics).filter(|base| bases.contains(base))
            } else {
                None
            }
        };
        let (rename, base) = views
            .change
            .succession()
            .renames_of(name)
            .iter()
            .find_map(|rename| Some((rename, base_of(rename.subject)?)))?;
        let what = if rename.certainty == Certainty::Sure {
            format!("renamed it to `{}`", rename.new)
        } else {
            "no longer has it".into()
        };
        let message = format!(
            "`{name}` overrides nothing now, since {} {what}",
            type_name(semantics, base)
        );
        (!class.declares(semantics, &rename.new)).then(|| Description {
            cause: Some(successor::place(views.change, rename)),
            ..Description::new(message, successor::help(rename))
        })
    };
    let fault = unmet(
        own.definition(semantics).line,
        name,
        class,
        String::new(),
        String::new(),
    )
    .against(class, || Absence::Likely);
    Fault {
        detail: format!("{} is left", own.qualified_name(semantics)),
        describe: Box::new(describe),
        ..fault
    }
}
