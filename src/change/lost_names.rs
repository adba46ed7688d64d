//! The names of the definitions and fields that a change removed from the product's code.

use super::Change;
use crate::languages::leftovers::{LostName, LostNames};
use crate::model::index::types::Modifiers;
use crate::model::index::{Expression, Kind};
use crate::model::language::is_auxiliary;
use crate::semantic::Symbol;

pub fn of(change: &Change<'_>) -> LostNames {
    let (before, after, mut names) = (change.before, change.after, LostNames::default());
    for diff in change.definitions().files() {
        let is_read = diff
            .new
            .and_then(|new| after.facts.module(new))
            .is_none_or(|module| module.fault.is_none());
        let Some((file, then)) = diff
            .old
            .filter(|old| is_read && !is_auxiliary(before.path(*old)))
            .and_then(|old| Some((old, before.symbols(old)?)))
        else {
            continue;
        };
        let is_asked_of_base = |name: &str| {
            then.expressions.iter().any(|expression| matches!(*expression, Expression::Member(object, member, _) if then.text(member) == name && matches!(then.expression(object), Expression::Super(_))))
        };
        for symbol in diff.removed() {
            let definition = then.definition(symbol.id);
            let (name, is_member) = (
                then.text(definition.name),
                matches!(definition.kind, Kind::Method | Kind::Property),
            );
            let is_override = || {
                definition.modifiers.contains(Modifiers::OVERRIDE)
                    || !definition.bases.is_empty()
                    || is_asked_of_base(name)
            };
            if !definition.is_local {
                let is_inherited = is_member
                    && (is_override()
                        || definition
                            .parent
                            .is_some_and(|id| has_new_foreign_base(change, Symbol { file, id })));
                names.all.insert(
                    name.into(),
                    LostName {
                        symbol,
                        line: definition.line,
                        is_field: false,
                        is_member,
                        is_inherited,
                    },
                );
            }
        }
        for field in diff.removed_fields(then) {
            let symbol = Symbol {
                file,
                id: field.class,
            };
            names.all.insert(
                then.text(field.name).into(),
                LostName {
                    symbol,
                    line: field.line,
                    is_field: true,
                    is_member: true,
                    is_inherited: has_new_foreign_base(change, symbol),
                },
            );
        }
    }
    names
}

fn has_new_foreign_base(change: &Change<'_>, class: Symbol) -> bool {
    let (before, after) = (change.before.semantics(), change.after.semantics());
    let now = change.new_file(class.file).and_then(|file| {
        Some(Symbol {
            file,
            id: after
                .symbols(file)?
                .node_named(class.qualified_name(&before))?,
        })
    });
    now.is_some_and(|now| {
        let earlier = before.lineage(class).foreign;
        after
            .lineage(now)
            .foreign
            .iter()
            .any(|base| !earlier.contains(base))
    })
}
