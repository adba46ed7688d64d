//! Tells whether every call that fitted a function still does.

use crate::model::index::uses::{Passing, Receiver};
use crate::report::api::Difference;
use crate::rules::call_mismatch::binding::edge_calls;
use crate::rules::call_mismatch::binding::{problem, written};
use crate::semantic::Slot;
use crate::semantic::{Semantics, Symbol};

/// `None` for anything but a function with one list of parameters.
pub fn slots<'a>(semantics: &Semantics<'a>, function: Symbol) -> Option<Vec<Slot<'a>>> {
    let shape = function.shape(semantics);
    let is_known = shape.receiver.is_some() || !shape.parameters.is_empty();
    (is_known && shape.kind.is_function() && !shape.is_repeated).then_some(shape.parameters)
}

pub fn compare(
    (before, old): (&Semantics<'_>, Symbol),
    (after, new): (&Semantics<'_>, Symbol),
) -> Option<(Difference, String)> {
    let (then, now) = (slots(before, old)?, slots(after, new)?);
    let receivers = [old.definition(before), new.definition(after)]
        .map(|it| it.signature.as_ref().map(|it| it.receiver));
    let misfit = |calls_of, slots| {
        edge_calls(calls_of)
            .into_iter()
            .any(|(count, keywords)| problem(slots, count, &keywords).is_some())
    };
    let (olds, news) = (written(&then), written(&now));
    // An argument that was passed by position would now be taken for another.
    let has_moved = |(index, old): (usize, &Slot<'_>)| {
        old.passing == Passing::Either
            && now
                .iter()
                .position(|it| it.name == old.name && it.passing == Passing::Either)
                .is_some_and(|it| it != index)
    };
    match receivers {
        [Some(Receiver::Instance), Some(Receiver::None)]
            if new.definition(after).receiver.is_some() =>
        {
            Some((
                Difference::Breaking,
                "it is no longer called on a value".into(),
            ))
        }
        [Some(Receiver::None), Some(Receiver::Instance)] => Some((
            Difference::Breaking,
            "it must now be called on a value".into(),
        )),
        _ if misfit(&then, &now) || then.iter().enumerate().any(has_moved) => Some((
            Difference::Breaking,
            format!("it took `({olds})` and now takes `({news})`, which some calls do not fit"),
        )),
        _ if misfit(&now, &then) || now.len() > then.len() => Some((
            Difference::Added,
            format!("it took `({olds})` and now takes `({news})`"),
        )),
        _ => None,
    }
}
