//! What a change does to definitions and to published packages, for its reviewer.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::api;
use crate::base::path;
use crate::change::Change;
use crate::change::definitions::{ChangedDefinition, Extent, Move as Moved};
use crate::change::definitions::{Subject, Succession};
use crate::model::language::is_test;
use crate::report::review::{DefinitionChange, Fate, Move, Review};
use crate::semantic::{Semantics, Symbol};

pub fn of(change: &Change<'_>) -> Review {
    let succession = change.succession();
    let mut packages = api::compare(change);
    packages.retain(|it| !it.changes.is_empty());
    Review {
        moves: moves(change, succession),
        definitions: definitions(change, succession),
        packages,
    }
}

fn moves(change: &Change<'_>, succession: &Succession) -> Vec<Move> {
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
    for Moved { old, new, .. } in succession.moves.values().flatten() {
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

fn definitions(change: &Change<'_>, succession: &Succession) -> Vec<DefinitionChange> {
    let (before, after) = (change.before.semantics(), change.after.semantics());
    let (renames, moves) = (
        succession.renames.values().flatten(),
        succession.moves.values().flatten(),
    );
    let old_names: FxHashMap<_, _> = renames
        .clone()
        .map(|rename| (rename.subject, &rename.old))
        .collect();
    let continued: FxHashSet<_> = renames
        .map(|rename| rename.former)
        .chain(moves.clone().map(|moved| Subject::Definition(moved.old)))
        .collect();
    let arrivals: FxHashSet<_> = moves.map(|moved| moved.new).collect();
    let mut found = Vec::new();
    for diff in change.definitions().files() {
        let is_lone = |changed: &&ChangedDefinition| changed.old.is_none() || changed.new.is_none();
        let name_of = |changed: &ChangedDefinition| {
            let (semantics, symbol) = changed.latest(change.before, change.after);
            symbol.qualified_name(&semantics)
        };
        let lone: FxHashSet<_> = diff
            .definitions
            .iter()
            .filter(is_lone)
            .map(name_of)
            .collect();
        for changed in diff
            .definitions
            .iter()
            .filter(|changed| changed.extent == Extent::Shape)
        {
            let (semantics, symbol) = changed.latest(change.before, change.after);
            let (definition, path) = (
                symbol.definition(&semantics),
                semantics.names.view.path(symbol.file),
            );
            let is_for_tests = is_test(path)
                || semantics
                    .names
                    .facts
                    .surface(symbol.file)
                    .is_some_and(|surface| surface.is_for_tests(definition.line));
            // The members of what came or went go with it.
            let has_lone_holder = name_of(changed).split_once('.').is_some_and(|(holder, _)| {
                lone.contains(holder) && symbol.symbols(&semantics).node_named(holder).is_some()
            });
            if is_for_tests
                || has_lone_holder
                || definition.is_local
                || !definition.kind.is_node()
                || change.is_generated(symbol.file)
            {
                continue;
            }
            let fate = match (changed.old, changed.new) {
                (Some(old), Some(new)) => api::slots(&before, old)
                    .zip(api::slots(&after, new))
                    .filter(|(old, new)| old != new)
                    .map(|(old, new)| Fate::Retyped(api::difference(&old, &new))),
                (Some(old), None) => {
                    (!continued.contains(&Subject::Definition(old))).then_some(Fate::Removed)
                }
                _ if let Some(name) = old_names.get(&Subject::Definition(symbol)) => {
                    Some(Fate::Renamed(name.to_string()))
                }
                _ => (!arrivals.contains(&symbol)).then_some(Fate::Added),
            };
            found.extend(fate.map(|fate| (fate, symbol)));
        }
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
