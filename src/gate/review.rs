//! What a change does to definitions and to published packages, for its reviewer.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::api;
use crate::base::path;
use crate::change::Change;
use crate::change::succession::{Subject, Succession};
use crate::model::index::{DefinitionId, Symbols};
use crate::model::language::is_test;
use crate::model::view::FileId;
use crate::report::review::{DefinitionChange, Fate, Move, Review};
use crate::rules::call_mismatch::binding::written;
use crate::semantic::{Semantics, Symbol};

pub fn of(change: &Change<'_>) -> Review {
    let succession = Succession::of(change);
    let mut packages = api::compare(change);
    packages.retain(|it| !it.changes.is_empty());
    Review {
        moves: moves(change, &succession),
        definitions: definitions(change, &succession),
        packages,
    }
}

fn moves(change: &Change<'_>, succession: &Succession<'_>) -> Vec<Move> {
    let (before, after) = (change.before, change.after);
    let mut counts = BTreeMap::<_, usize>::new();
    for (old, new) in change
        .sources()
        .filter_map(|it| Some((it, change.new_file(it).filter(|new| *new != it)?)))
    {
        let (mut from, mut to): (&str, &str) = (before.path(old), after.path(new));
        while path::file_name(from) == path::file_name(to)
            && after.view.within(path::parent(from)).next().is_none()
            && !path::parent(to).is_empty()
        {
            (from, to) = (path::parent(from), path::parent(to));
        }
        *counts.entry((from, to, "file")).or_default() += 1;
    }
    for (old, new) in succession.moves.values().flatten() {
        *counts
            .entry((before.path(old.file), after.path(new.file), "definition"))
            .or_default() += 1;
    }
    counts
        .into_iter()
        .map(|((from, to, noun), count)| Move {
            from: from.into(),
            to: to.into(),
            count,
            noun,
        })
        .collect()
}

fn definitions(change: &Change<'_>, succession: &Succession<'_>) -> Vec<DefinitionChange> {
    let (before, after) = (change.before.semantics(), change.after.semantics());
    let renames = succession.renames.values().flatten();
    let old_names: FxHashMap<_, _> = renames
        .filter_map(|it| {
            if let Subject::Definition(new) = it.subject {
                Some((new, it.old))
            } else {
                None
            }
        })
        .collect();
    let arrivals: FxHashSet<_> = succession
        .moves
        .values()
        .flatten()
        .map(|(_, new)| *new)
        .collect();
    let parameters =
        |semantics: &Semantics<'_>, it| api::slots(semantics, it).map(|it| written(&it));
    let (mut found, is_written) = (Vec::new(), |it: &FileId| {
        !change.is_generated(*it) && !is_test(change.after.path(*it))
    });
    for file in change
        .sources()
        .filter(is_written)
        .filter(|it| change.after.view.has(*it) || change.new_file(*it).is_none())
    {
        let old = change.old_file(file).unwrap_or(file);
        let (then, now) = (change.before.symbols(old), change.after.symbols(file));
        let mut renamed = FxHashSet::default();
        for (id, counterpart) in outermost_differences(now, then) {
            let new = Symbol { file, id };
            let fate = match (counterpart, old_names.get(&new)) {
                (Some(id), _) => parameters(&before, Symbol { file: old, id })
                    .zip(parameters(&after, new))
                    .filter(|(old, new)| old != new)
                    .map(|(old, new)| Fate::Retyped(old, new)),
                (None, Some(name)) => {
                    Some(Fate::Renamed(renamed.replace(*name).unwrap_or(name).into()))
                }
                (None, None) => (!arrivals.contains(&new)).then_some(Fate::Added),
            };
            found.extend(fate.map(|it| (it, new)));
        }
        let lost = outermost_differences(then, now)
            .filter(|(_, counterpart)| counterpart.is_none())
            .map(|(id, _)| Symbol { file: old, id });
        found.extend(
            lost.filter(|it| {
                !renamed.contains(it.name(&before))
                    && succession.destination(it.name(&before), old).is_none()
            })
            .map(|it| (Fate::Removed, it)),
        );
    }
    found.sort_by(|one, other| one.0.cmp(&other.0));
    let of_side = |is_old: bool| {
        found
            .iter()
            .filter(move |(fate, _)| (*fate == Fate::Removed) == is_old)
            .map(|(_, it)| *it)
            .collect()
    };
    let counts = [uses(&after, of_side(false)), uses(&before, of_side(true))];
    let describe = |(fate, symbol): (Fate, Symbol)| {
        let is_old = fate == Fate::Removed;
        let (symbols, definition) = if is_old { &before } else { &after }.definition(symbol);
        DefinitionChange {
            path: change.after.path(symbol.file).clone(),
            name: symbols.text(definition.qualified).into(),
            uses: counts[usize::from(is_old)][&symbol],
            fate,
        }
    };
    found.into_iter().map(describe).collect()
}

/// Each definition with its namesake in another version. The members of what has none go with it.
fn outermost_differences<'s>(
    own: Option<&'s Symbols>,
    other: Option<&'s Symbols>,
) -> impl Iterator<Item = (DefinitionId, Option<DefinitionId>)> {
    let namesake = move |name: &str| other?.node_named(name);
    own.into_iter().flat_map(move |symbols| {
        let is_for_tests = |name: &str| name.starts_with("tests.") || name.starts_with("test.");
        let has_lone_holder = move |name: &str| {
            name.split_once('.').is_some_and(|(holder, _)| {
                symbols.node_named(holder).is_some() && namesake(holder).is_none()
            })
        };
        let nodes = symbols.nodes().filter(move |(id, name)| {
            !symbols.definition(*id).is_local && !is_for_tests(name) && !has_lone_holder(name)
        });
        nodes.map(move |(id, name)| (id, namesake(name)))
    })
}

/// A line counts once for each definition that it uses.
fn uses(semantics: &Semantics<'_>, symbols: FxHashSet<Symbol>) -> FxHashMap<Symbol, usize> {
    let lines: FxHashSet<_> = semantics
        .uses_of(&symbols)
        .iter()
        .map(|found| (found.symbol, found.file, found.used.line))
        .collect();
    let mut counts: FxHashMap<_, _> = symbols.into_iter().map(|symbol| (symbol, 0)).collect();
    for (symbol, ..) in lines {
        *counts.entry(symbol).or_default() += 1;
    }
    counts
}
