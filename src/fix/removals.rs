//! Removes an import whose last use the change removed.

use super::draft::Draft;
use crate::languages::rewriting::{Item, Statement, unquoted};
use crate::languages::support;
use crate::model::code::RuleCode;
use crate::model::facts::Form;
use crate::model::index::Expression;
use crate::model::index::scopes::Referent;
use crate::model::index::uses::Marks;
use crate::model::view::FileId;
use crate::report::Finding;
use crate::resolve::Outcome;
use crate::semantic::Symbol;

pub fn repair(draft: &Draft<'_, '_>, findings: &[&Finding]) {
    for statement in draft.statements {
        let is_gone = |item: &Item<'_>| {
            let is_it = |it: &&Finding| {
                it.subject == local_of(item)
                    && (statement.node.line()..=statement.node.last_line()).contains(&it.line)
            };
            findings.iter().any(is_it)
                && was_used(draft, item)
                && !is_a_fixture(draft, local_of(item))
        };
        let gone: Vec<_> = statement.items.iter().filter(|it| is_gone(it)).collect();
        let still_loads = gone.len() < statement.items.len() && statement.module.is_some();
        if let Some(first) = gone
            .first()
            .filter(|_| still_loads || !may_be_loaded_on_purpose(draft, statement))
        {
            draft.add(
                RuleCode::UnusedName,
                local_of(first),
                statement.without(is_gone).unwrap_or_default(),
            );
        }
    }
}

/// `import os.path` binds `os`. A Go import goes by its path.
fn local_of<'s>(item: &Item<'s>) -> &'s str {
    let is_quoted = unquoted(item.name) != item.name.text();
    if is_quoted {
        item.local()
    } else {
        item.local().split('.').next().unwrap_or("")
    }
}

/// An import that the change adds is work that has begun, and stays.
fn was_used(draft: &Draft<'_, '_>, item: &Item<'_>) -> bool {
    let (change, name) = (draft.bench.change, local_of(item));
    let Some((old, symbols)) = change
        .old_file(draft.file)
        .and_then(|it| Some((it, change.before.symbols(it)?)))
    else {
        return false;
    };
    let is_of_name = |it: &Referent| matches!(it, Referent::Bound(id) if symbols.bindings[id.0 as usize].name == name);
    // An import that goes by its path binds a name that only resolution knows.
    match unquoted(item.name) != item.name.text() {
        true => change
            .before
            .facts
            .imports(old)
            .iter()
            .any(|it| it.specifier == name),
        false => symbols.references.iter().any(|it| is_of_name(&it.referent)),
    }
}

fn is_a_fixture(draft: &Draft<'_, '_>, name: &str) -> bool {
    let semantics = &draft.bench.after;
    let value = semantics.value_of_lookup(semantics.names.lookup_inside(draft.file.into(), name));
    value
        .definition()
        .map(|it| semantics.definition(it))
        .is_some_and(|(symbols, it)| symbols.decorators(it).any(|it| it.contains("fixture")))
}

/// Whether a statement loads a module of the view that does something as it is loaded.
fn may_be_loaded_on_purpose(draft: &Draft<'_, '_>, statement: &Statement<'_>) -> bool {
    let after = draft.bench.change.after;
    // Go's compiler has no other way to be content, and Rust runs nothing.
    if support(draft.language).loading.is_none() {
        return false;
    }
    let mut own = (0..)
        .zip(draft.imports)
        .filter(|(_, it)| it.line == statement.node.line() && !it.is_for_types());
    own.any(|(index, _)| {
        after
            .resolution
            .references_of(draft.file, index)
            .iter()
            .any(|it| match it.outcome {
                Outcome::Edge(target, _) => has_effects(draft, target),
                outcome => outcome.gap().is_some(),
            })
    })
}

/// A call outside every definition, a write to another's object, or a decorator, which may register what it wraps.
fn has_effects(draft: &Draft<'_, '_>, file: FileId) -> bool {
    let after = draft.bench.change.after;
    let Some(symbols) = after.symbols(file) else {
        return true;
    };
    let idle = Marks::DEFERRED | Marks::IN_MAIN | Marks::IN_TYPE | Marks::ERASED;
    let mut at_load = symbols
        .uses()
        .iter()
        .filter(|it| !it.marks.intersects(idle));
    let is_plain = |(name, _): (Option<String>, &str)| {
        name.is_some_and(|name| super::repairs(draft.language).is_plain_decorator(&name))
    };
    let is_registered = symbols.nodes().any(|(id, _)| {
        !draft
            .bench
            .after
            .foreign_decorators(Symbol { file, id })
            .into_iter()
            .all(is_plain)
    });
    let loads_for_effect = after
        .facts
        .imports(file)
        .iter()
        .any(|it| it.form == Form::SideEffect);
    is_registered
        || loads_for_effect
        || at_load.any(|it| {
            (it.call.is_some() && it.owner.is_none())
                || (it.marks.contains(Marks::WRITTEN)
                    && matches!(symbols.expression(it.expression), Expression::Member(..)))
        })
}
