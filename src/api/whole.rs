//! Compares what a type is as a whole: its constructor and its bases. Also the unnamed types that a public name leads to.

use std::collections::BTreeSet;

use super::{Comparison, calls};
use crate::languages::checker::Construction;
use crate::languages::support;
use crate::model::index::types::Modifiers;
use crate::model::index::{Expression, ExpressionId, Kind};
use crate::model::view::FileId;
use crate::report::api::Difference;
use crate::semantic::{Semantics, Slot, Symbol, Value};

fn constructor(semantics: &Semantics<'_>, class: Symbol) -> Option<Symbol> {
    semantics
        .constructor(Value::Definition(class))?
        .value
        .definition()
}

/// What making an object takes, where that is known.
fn takes<'a>(semantics: &Semantics<'a>, class: Symbol) -> Option<Vec<Slot<'a>>> {
    let language = semantics
        .names
        .view
        .class(class.file)
        .language()
        .filter(|_| class.kind(semantics) == Kind::Class)?;
    match (
        support(language).checker.construction(semantics, class),
        constructor(semantics, class),
    ) {
        (Construction::Generated(slots), _) => Some(slots),
        (_, Some(function)) => calls::slots(semantics, function),
        (Construction::Declared, None) => {
            semantics.lineage(class).foreign.is_empty().then(Vec::new)
        }
        (Construction::Unknown, None) => None,
    }
}

/// The local type that an expression is, or holds.
fn type_in(semantics: &Semantics<'_>, file: FileId, expression: ExpressionId) -> Option<Symbol> {
    let symbols = semantics.symbols(file)?;
    let mut steps = symbols.steps(expression).take_while(|step| {
        *step == expression
            || !matches!(
                symbols.expression(*step),
                Expression::Member(..) | Expression::Name(..)
            )
    });
    steps.find_map(|step| match semantics.value_of(file, step) {
        Value::Instance(own) => Some(own).filter(|own| own.kind(semantics).is_type()),
        _ => None,
    })
}

impl<'a> Comparison<'_, 'a> {
    pub(super) fn constructors(&mut self, name: &str, old: Symbol, new: Symbol) {
        let is_open = |semantics: &Semantics<'_>, function: Option<Symbol>| {
            function.is_none_or(|own| {
                !own.modifiers(semantics)
                    .intersects(Modifiers::PRIVATE | Modifiers::PROTECTED)
            })
        };
        let verdict = match (constructor(self.before, old), constructor(self.after, new)) {
            (then, _) if !is_open(self.before, then) => None,
            (_, now) if !is_open(self.after, now) => Some((
                Difference::Breaking,
                "users can no longer call its constructor".into(),
            )),
            (Some(then), Some(now)) => return self.definitions(name, then, now, false),
            // A field that came or went is listed by itself.
            _ => takes(self.before, old)
                .zip(takes(self.after, new))
                .filter(|(then, now)| {
                    then.len() == now.len() || !self.has_listed_below(name, Difference::Breaking)
                })
                .and_then(|(then, now)| calls::compare(&then, &now))
                .filter(|(difference, _)| {
                    *difference == Difference::Breaking
                        || !self.has_listed_below(name, Difference::Added)
                }),
        };
        self.add_at(name, new, verdict);
    }

    pub(super) fn bases(&mut self, name: &str, (old, new): (Symbol, Symbol), is_closed: bool) {
        let types = self.publishing.types;
        let local = |semantics: &Semantics<'a>, holder: Symbol| {
            Vec::from_iter(
                semantics
                    .lineage(holder)
                    .types
                    .into_iter()
                    .skip(1)
                    .filter(|base| base.kind(semantics) != Kind::Shape),
            )
        };
        let kept = BTreeSet::from_iter(
            local(self.after, new)
                .into_iter()
                .map(|base| base.name(self.after)),
        );
        // A base that is gone altogether is one change, and not one for each heir.
        let offered = local(self.before, old)
            .into_iter()
            .filter(|base| self.old.symbols.contains(base))
            .map(|base| base.name(self.before))
            .filter(|base| self.new.names.contains(base));
        // A type with the same members still fits where an interface is only a shape.
        let gravity = |is_sure: bool| {
            if is_sure {
                Difference::Breaking
            } else {
                Difference::Changed
            }
        };
        let mut verdicts =
            Vec::from_iter(BTreeSet::from_iter(offered).difference(&kept).map(|base| {
                (
                    gravity(types.is_nominal(old.kind(self.before))),
                    format!("it is no longer a `{base}`"),
                )
            }));

        let [then, now] = [(self.before, old), (self.after, new)]
            .map(|(semantics, holder)| BTreeSet::from_iter(types.foreign_bases(semantics, holder)));
        let is_covered = |base: &str| {
            base.split_once('<')
                .is_some_and(|(generic, _)| now.contains(generic))
        };
        verdicts.extend(
            then.difference(&now)
                .filter(|base| !kept.contains(base.as_str()))
                .map(|base| {
                    (
                        gravity(
                            types.is_exact()
                                && new.kind(self.after) != Kind::Interface
                                && !is_covered(base),
                        ),
                        format!("it is no longer a `{base}`"),
                    )
                }),
        );
        if types.is_exact() && new.kind(self.after) == Kind::Interface && !is_closed {
            let earlier = BTreeSet::from_iter(
                local(self.before, old)
                    .into_iter()
                    .map(|base| base.name(self.before)),
            );
            let named = kept
                .difference(&earlier)
                .copied()
                .filter(|_| types.is_nominal(Kind::Interface));
            verdicts.extend(
                now.difference(&then)
                    .map(String::as_str)
                    .chain(named)
                    .map(|base| {
                        (
                            Difference::Breaking,
                            format!("an implementation must now be a `{base}` too"),
                        )
                    }),
            );
        }
        verdicts
            .into_iter()
            .for_each(|verdict| self.add_at(name, new, Some(verdict)));
    }

    /// A type that has no public name is compared under the name that leads to it. Users only read it.
    pub(super) fn reached(
        &mut self,
        name: &str,
        old: (FileId, Option<ExpressionId>),
        new: (FileId, Option<ExpressionId>),
    ) {
        let [then, now] = [(self.before, old), (self.after, new)]
            .map(|(semantics, (file, expression))| type_in(semantics, file, expression?));
        if let Some((then, now)) = then.zip(now)
            && !self.old.symbols.contains(&then)
            && (then.name(self.before) == now.name(self.after))
            && self.compared.insert((then, now))
        {
            self.members(name, then, now, true);
        }
    }
}
