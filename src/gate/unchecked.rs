//! The types that a change alters and untouched code relies on. opcore compares no types, so a pass names them.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::change::Change;
use crate::change::definitions::{Aspect, Declared, Difference, Extent};
use crate::model::index::{Expression, Kind, Symbols};
use crate::model::view::FileId;
use crate::report::Unchecked;
use crate::semantic::{References, Semantics, Symbol, Value};

/// A definition, or with a name one of its fields.
type Retyped<'a> = (Symbol, Option<&'a str>);

pub fn of(change: &Change<'_>) -> Vec<Unchecked> {
    if change.analysis.capture.is_whole_view || change.settings.is_strict() {
        return Vec::new();
    }
    let (before, after) = (change.before.semantics(), change.after.semantics());
    let changed = change
        .definitions()
        .files()
        .flat_map(|diff| &diff.definitions)
        .filter(|changed| changed.extent > Extent::Body);
    let kept = changed
        .filter_map(|changed| changed.old.zip(changed.new))
        .filter(|(_, new)| !new.definition(&after).is_local && !change.is_generated(new.file));
    let retyped =
        Vec::from_iter(kept.flat_map(|(old, new)| retyped_parts((&before, old), (&after, new))));
    let describe = |((symbol, field), users): (Retyped<'_>, BTreeSet<FileId>)| {
        let (symbols, definition) = after.definition(symbol);
        Unchecked {
            name: [symbols.text(definition.qualified)]
                .into_iter()
                .chain(field)
                .collect::<Vec<_>>()
                .join("."),
            path: change.after.path(symbol.file).clone(),
            line: field
                .and_then(|name| symbols.field(symbol.id, name))
                .map_or(definition.line, |field| field.line),
            users: users
                .into_iter()
                .map(|file| change.after.path(file).clone())
                .collect(),
        }
    };
    untouched_users(change, &after, &retyped)
        .into_iter()
        .map(describe)
        .collect()
}

/// The type with no name that an alias stands for has the members.
fn holder_of_members(semantics: &Semantics<'_>, symbol: Symbol) -> Symbol {
    let aliased = symbol
        .definition(semantics)
        .value
        .filter(|_| symbol.kind(semantics) == Kind::Type)
        .map(|value| semantics.value_of(symbol.file, value));
    match aliased {
        Some(Value::Instance(shape))
            if shape.file == symbol.file
                && !shape.symbols(semantics).fields_of(shape.id).is_empty() =>
        {
            shape
        }
        _ => symbol,
    }
}

fn retyped_parts<'a>(
    (before, old): (&Semantics<'a>, Symbol),
    (after, new): (&Semantics<'a>, Symbol),
) -> Vec<Retyped<'a>> {
    let is_retyped = |then: Declared<'a>, now: Declared<'a>| {
        then.differences(now)
            .iter()
            .any(|difference| match difference {
                // A type that is written for the first time, or no longer, alters no value.
                Difference::Written { aspect, old, new } => {
                    !matches!(aspect, Aspect::DefaultOf(_)) && !old.is_empty() && !new.is_empty()
                }
                other => matches!(other, Difference::InferredResult),
            })
    };
    let (then, now) = (
        holder_of_members(before, old),
        holder_of_members(after, new),
    );
    let (olds, news) = (then.symbols(before), now.symbols(after));
    let fields = news.fields_of(now.id).iter().filter(|field| {
        olds.field(then.id, news.text(field.name))
            .is_some_and(|earlier| is_retyped(Declared::Field(earlier), Declared::Field(field)))
    });
    let is_whole = now == new && is_retyped(Declared::of(before, old), Declared::of(after, new));
    fields
        .map(|field| (now, Some(news.text(field.name))))
        .chain(is_whole.then_some((new, None)))
        .collect()
}

fn untouched_users<'a>(
    change: &Change<'_>,
    semantics: &Semantics<'a>,
    retyped: &[Retyped<'a>],
) -> BTreeMap<Retyped<'a>, BTreeSet<FileId>> {
    let wanted = FxHashSet::from_iter(retyped.iter().copied());
    let definitions = FxHashSet::from_iter(
        retyped
            .iter()
            .filter(|(_, field)| field.is_none())
            .map(|(symbol, _)| *symbol),
    );
    let fields = FxHashSet::from_iter(retyped.iter().filter_map(|(_, field)| *field));
    let languages = BTreeSet::from_iter(
        retyped
            .iter()
            .filter(|(_, field)| field.is_some())
            .filter_map(|(holder, _)| change.after.language(holder.file)),
    );

    let mut found = Vec::from_iter(
        semantics
            .uses_of_in(&definitions, |file| !change.is_written(file))
            .into_iter()
            .map(|used| ((used.symbol, None), used.file)),
    );
    let mut files = Vec::from_iter(
        languages
            .into_iter()
            .flat_map(|language| change.after.facts.mentioning_any(language, &fields)),
    );
    files.retain(|file| !change.is_written(*file));
    let fields_used = |(file, symbols): (FileId, &'a Symbols)| {
        let name_of = |expression: &Expression| {
            if let Expression::Member(_, name, _) = expression {
                Some(symbols.text(*name)).filter(|name| fields.contains(name))
            } else {
                None
            }
        };
        let references = References::of_some(
            semantics,
            file,
            symbols,
            symbols
                .expressions
                .iter()
                .map(|expression| name_of(expression).is_some())
                .collect(),
        );
        let read = (0..)
            .zip(&symbols.expressions)
            .filter_map(|(id, expression)| {
                Some((references.get(id).field_of?, Some(name_of(expression)?)))
            });
        Vec::from_iter(
            read.filter(|field| wanted.contains(field))
                .map(|field| (field, file)),
        )
    };
    found.par_extend(
        files
            .into_par_iter()
            .filter_map(|file| Some((file, semantics.symbols(file)?)))
            .flat_map_iter(fields_used),
    );

    let mut users = BTreeMap::<_, BTreeSet<_>>::new();
    for (part, file) in found {
        users.entry(part).or_default().insert(file);
    }
    users
}
