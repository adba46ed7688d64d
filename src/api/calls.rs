//! Tells whether every call that fitted a function still does.

use super::Verdict;
use crate::base::text::listed;
use crate::model::index::uses::Passing;
use crate::report::api::Difference;
use crate::rules::call_mismatch::binding::{edge_calls, problem, written};
use crate::semantic::{Semantics, Slot, Symbol};

/// `None` for anything but a function with one list of parameters.
pub fn slots<'a>(semantics: &Semantics<'a>, function: Symbol) -> Option<Vec<Slot<'a>>> {
    let shape = function.shape(semantics);
    let is_known = shape.receiver.is_some() || !shape.parameters.is_empty();
    (is_known && shape.kind.is_function() && !shape.is_repeated).then_some(shape.parameters)
}

/// `None` when the same calls fit both lists, and mean the same.
pub fn compare(then: &[Slot<'_>], now: &[Slot<'_>]) -> Option<Verdict> {
    let misfit = |calls_of, slots| {
        edge_calls(calls_of)
            .into_iter()
            .any(|(count, keywords)| problem(slots, count, &keywords).is_some())
    };
    // An argument that was passed by position would now be taken for another.
    let has_moved = |(index, old): (usize, &Slot<'_>)| {
        old.passing == Passing::Either
            && now
                .iter()
                .position(|new| new.name == old.name && new.passing == Passing::Either)
                .is_some_and(|position| position != index)
    };
    if misfit(then, now) || then.iter().enumerate().any(has_moved) {
        Some((Difference::Breaking, difference(then, now)))
    } else {
        (misfit(now, then) || now.len() > then.len())
            .then(|| (Difference::Added, difference(then, now)))
    }
}

/// Which parameters came, went, moved or are passed otherwise.
pub fn difference(then: &[Slot<'_>], now: &[Slot<'_>]) -> String {
    let named = |one: &[Slot<'_>], test: &dyn Fn(&Slot<'_>) -> bool| {
        Vec::from_iter(
            one.iter()
                .filter(|slot| test(slot))
                .map(|slot| format!("`{}`", slot.name)),
        )
    };
    // What is passed by position alone may have got another name.
    let is_same = |old: &Slot<'_>, new: &Slot<'_>| {
        let place =
            |all: &[Slot<'_>], own: &Slot<'_>| all.iter().position(|other| other.name == own.name);
        old.name == new.name
            || (old.passing == Passing::ByPosition
                && place(now, old).or(place(then, new)).is_none()
                && place(then, old) == place(now, new))
    };
    let earlier = |new: &Slot<'_>| then.iter().find(|old| is_same(old, new));
    let kinds = [
        (
            "no longer takes",
            named(then, &|old| !now.iter().any(|new| is_same(old, new))),
        ),
        (
            "now needs",
            named(now, &|new| {
                !new.is_optional && earlier(new).is_none_or(|old| old.is_optional) && is_single(new)
            }),
        ),
        (
            "may now be given",
            named(now, &|new| {
                earlier(new).is_none() && (new.is_optional || !is_single(new))
            }),
        ),
        (
            "no longer needs",
            named(now, &|new| {
                new.is_optional && earlier(new).is_some_and(|old| !old.is_optional)
            }),
        ),
    ];
    let sentences = Vec::from_iter(
        kinds
            .iter()
            .filter(|(_, names)| !names.is_empty())
            .map(|(verb, names)| format!("{verb} {}", listed(names, 4))),
    );
    let is_shifted = then.iter().zip(now).any(|(old, new)| {
        old.name != new.name
            && old.passing == Passing::Either
            && now.iter().any(|later| later.name == old.name)
    });
    if sentences.is_empty() || is_shifted {
        format!(
            "it took `({})` and now takes `({})`",
            written(then),
            written(now)
        )
    } else {
        format!("it {}", sentences.join(", and "))
    }
}

fn is_single(slot: &Slot<'_>) -> bool {
    !matches!(
        slot.passing,
        Passing::OtherPositions | Passing::OtherKeywords
    )
}
