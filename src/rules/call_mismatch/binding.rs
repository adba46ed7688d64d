//! Binds the arguments of a call to the parameters of a function. Types are never compared.

use crate::base::text::{abridge, counted};
use crate::model::index::uses::Passing;
use crate::semantic::Slot;

/// Why the arguments do not fit, completing the sentence "this call ...". `None` when they do.
pub fn problem(parameters: &[Slot<'_>], positional: usize, keywords: &[&str]) -> Option<String> {
    let has = |passing| parameters.iter().any(|it| it.passing == passing);
    let slots: Vec<_> = parameters
        .iter()
        .filter(|it| matches!(it.passing, Passing::ByPosition | Passing::Either))
        .collect();
    if positional > slots.len() && !has(Passing::OtherPositions) {
        let manner = if has(Passing::ByKeyword) {
            " by position"
        } else {
            ""
        };
        return Some(format!(
            "passes {}{manner}, {} too many",
            counted(positional, "argument"),
            positional - slots.len()
        ));
    }

    let (filled, open) = slots.split_at(positional.min(slots.len()));
    let is_called = |parameter: &Slot<'_>, keyword: &str| {
        matches!(parameter.passing, Passing::Either | Passing::ByKeyword)
            && parameter.name == keyword
    };
    for keyword in keywords {
        if filled.iter().any(|it| is_called(it, keyword)) {
            return Some(format!("passes `{keyword}` twice"));
        } else if !has(Passing::OtherKeywords)
            && !parameters.iter().any(|it| is_called(it, keyword))
        {
            return Some(format!(
                "passes `{keyword}=`, which is not taken by that name"
            ));
        }
    }

    let rest = open.iter().copied().chain(
        parameters
            .iter()
            .filter(|it| it.passing == Passing::ByKeyword),
    );
    let mut missing =
        rest.filter(|it| !it.is_optional && !keywords.iter().any(|keyword| is_called(it, keyword)));
    missing
        .next()
        .map(|first| format!("does not pass `{}`", first.name))
}

/// Stands for any keyword that a function does not list.
const OTHER_KEYWORD: &str = "…";

/// The calls at the edges of what a function takes: each count of positions, with the fewest and with the most keywords.
pub fn edge_calls<'a>(slots: &[Slot<'a>]) -> Vec<(usize, Vec<&'a str>)> {
    let has = |passing| slots.iter().any(|it| it.passing == passing);
    let positions = slots
        .iter()
        .filter(|it| matches!(it.passing, Passing::ByPosition | Passing::Either))
        .count();
    let mut calls = Vec::new();
    for count in (0..=positions).chain(has(Passing::OtherPositions).then_some(positions + 64)) {
        let named = slots
            .iter()
            .skip(count.min(positions))
            .filter(|it| matches!(it.passing, Passing::Either | Passing::ByKeyword));
        calls.push((
            count,
            named
                .clone()
                .filter(|it| !it.is_optional)
                .map(|it| it.name)
                .collect(),
        ));
        calls.push((
            count,
            named
                .map(|it| it.name)
                .chain(has(Passing::OtherKeywords).then_some(OTHER_KEYWORD))
                .collect(),
        ));
    }
    calls.retain(|(count, keywords): &(usize, Vec<_>)| problem(slots, *count, keywords).is_none());
    calls
}

/// The parameter list in short: `zone, day?, ...rest`.
pub fn written(parameters: &[Slot<'_>]) -> String {
    let mut words = Vec::new();
    let mut takes_positions = true;
    for parameter in parameters {
        let name = abridge(parameter.name.trim_start_matches('.'), 24);
        if parameter.passing == Passing::ByKeyword && takes_positions {
            words.push("*".to_owned());
        }
        takes_positions &= matches!(parameter.passing, Passing::ByPosition | Passing::Either);
        words.push(match parameter.passing {
            Passing::OtherPositions => format!("…{name}"),
            Passing::OtherKeywords => format!("**{name}"),
            _ if parameter.is_optional => format!("{name}?"),
            _ => name,
        });
    }
    words.join(", ")
}
