//! Compares what two versions of a type offer, and what they ask of their users.

use std::collections::{BTreeMap, BTreeSet};

use super::Comparison;
use crate::model::index::types::Access;

use crate::model::index::types::Modifiers;
use crate::model::index::{Expression, Kind};
use crate::report::api::Difference;
use crate::semantic::Member;
use crate::semantic::Value;
use crate::semantic::{Semantics, Symbol};

/// Where a field and a method are apart, one type may have both under one name.
type Members<'a> = BTreeMap<(&'a str, Access), Member<'a>>;

impl<'a> Comparison<'_, 'a> {
    fn members_of(&self, semantics: &Semantics<'a>, holder: Symbol) -> Members<'a> {
        let is_own = |it: &Member<'_>| {
            it.definition
                .map(|it| it.definition(semantics))
                .is_none_or(|it| {
                    (it.receiver.is_none() || it.bases.is_empty()) && it.kind != Kind::Shape
                })
        };
        let mut members = Members::new();
        for (access, member) in self
            .publishing
            .types
            .members(semantics, holder)
            .into_iter()
            .filter(|(_, member)| is_own(member))
        {
            members.entry((member.name, access)).or_insert(member);
        }
        members
    }

    fn is_public(&self, member: &Member<'_>) -> bool {
        (self.publishing.is_public_member)(member.name)
            && !member.modifiers.contains(Modifiers::PRIVATE)
    }

    pub(super) fn members(&mut self, name: &str, old: Symbol, new: Symbol) {
        let (change, separator) = (self.change, self.publishing.separator);
        let has_members = |semantics: &Semantics<'_>, it: Symbol| {
            it.kind(semantics).is_type()
                || it.kind(semantics) == Kind::Shape
                || it.modifiers(semantics).contains(Modifiers::RECORD)
        };
        if !has_members(self.before, old) || !has_members(self.after, new) {
            return;
        }
        let (olds, news) = (
            self.members_of(self.before, old),
            self.members_of(self.after, new),
        );
        let path = |member: &Member<'_>| [name, member.name].join(separator);
        let place = |it: &Member<'_>| (it.definition.unwrap_or(it.holder).file, it.line);
        for (key, then) in olds
            .iter()
            .filter(|(_, it)| self.is_public(it))
            .collect::<Vec<_>>()
        {
            // A base that users can name answers for its own members.
            let is_inherited = then.holder != old && self.old.symbols.contains(&then.holder);
            match news.get(key).filter(|it| self.is_public(it)) {
                Some(now) if is_inherited && now.holder != new => {}
                Some(now) => self.kept(&path(now), (new, then, now)),
                None if is_inherited && self.has_base(new, then.holder.name(self.before)) => {}
                None if self.may_inherit((old, new), then) => self.add(
                    Difference::Changed,
                    &path(then),
                    change.before,
                    place(then),
                    "it is gone, though a base or a macro that cannot be read may have it".into(),
                ),
                None => self.add(
                    Difference::Breaking,
                    &path(then),
                    change.before,
                    place(then),
                    "it is gone".into(),
                ),
            }
        }
        let is_closed = self.is_closed(old, &olds);
        let is_extensible = new.modifiers(self.after).contains(Modifiers::EXTENSIBLE);
        for (key, now) in &news {
            let is_inherited = now.holder != new && self.new.symbols.contains(&now.holder);
            let was_there = olds
                .get(key)
                .is_some_and(|it| self.is_public(it) || !self.is_public(now));
            if is_inherited || was_there {
                continue;
            } else if !is_closed && !is_extensible && self.is_required(new, now) {
                self.add(
                    Difference::Breaking,
                    &path(now),
                    change.after,
                    place(now),
                    "it is new, and users must supply or match it".into(),
                );
            } else if self.is_public(now) {
                self.add(
                    Difference::Added,
                    &path(now),
                    change.after,
                    place(now),
                    "it is new".into(),
                );
            }
        }
        if is_extensible && !is_closed {
            let place = (new.file, new.definition(self.after).line);
            self.add(
                Difference::Breaking,
                name,
                change.after,
                place,
                "users can no longer make or match it in full".into(),
            );
        }
        self.whole(name, old, new);
    }

    fn kept(&mut self, path: &str, (holder, then, now): (Symbol, &Member<'a>, &Member<'a>)) {
        let (change, place) = (
            self.change,
            (now.definition.unwrap_or(now.holder).file, now.line),
        );
        let earlier = Member {
            modifiers: then.modifiers,
            ..*now
        };
        let became_required = self.is_required(holder, now) && !self.is_required(holder, &earlier);
        if became_required {
            return self.add(
                Difference::Breaking,
                path,
                change.after,
                place,
                "users must now supply it".into(),
            );
        }
        match (
            then.definition.or_else(|| variant(self.before, then)),
            now.definition.or_else(|| variant(self.after, now)),
        ) {
            (Some(old), Some(new)) => self.definitions(path, old, new),
            (None, None) => {
                if let Some((difference, detail)) = self.headers.compare(
                    change,
                    (then.holder.file, then.line, then.name),
                    (place.0, now.line, now.name),
                    &[],
                ) {
                    self.add(difference, path, change.after, place, detail);
                }
            }
            _ => {}
        }
    }

    fn has_base(&self, class: Symbol, name: &str) -> bool {
        self.after
            .lineage(class)
            .types
            .iter()
            .any(|it| it.name(self.after) == name)
    }

    /// Whether a lost member only stood in for one of a base from elsewhere, or the type's members cannot all be listed.
    fn may_inherit(&self, (old, class): (Symbol, Symbol), lost: &Member<'_>) -> bool {
        let (lineage, symbols) = (self.after.lineage(class), lost.holder.symbols(self.before));
        let calls_base = symbols.expressions.iter().any(|it| matches!(*it, Expression::Member(base, name, _) if symbols.text(name) == lost.name && matches!(symbols.expression(base), Expression::Super(_))));
        self.publishing.types.may_supply(
            self.after,
            class,
            lost.name,
            &self.before.lineage(old).foreign,
        ) || (!lineage.foreign.is_empty()
            && (calls_base || lost.modifiers.contains(Modifiers::OVERRIDE)))
    }

    /// Whether users could not make, match or implement a type in full even before.
    fn is_closed(&self, holder: Symbol, members: &Members<'a>) -> bool {
        let has_secret = |it: &Member<'_>| {
            !self.is_public(it)
                && (it.definition.is_none() || it.modifiers.contains(Modifiers::ABSTRACT))
        };
        self.publishing.types.is_closed(
            self.before,
            holder,
            members.values().any(has_secret),
            &|base| self.old.symbols.contains(&base),
        )
    }

    fn is_required(&self, holder: Symbol, member: &Member<'_>) -> bool {
        (member.modifiers.contains(Modifiers::ABSTRACT)
            && !member.modifiers.contains(Modifiers::OPTIONAL))
            || self.publishing.types.asks_for(self.after, holder, member)
    }

    /// Its constructor and its bases.
    fn whole(&mut self, name: &str, old: Symbol, new: Symbol) {
        let (after, place) = (
            self.change.after,
            (new.file, new.definition(self.after).line),
        );
        let constructor = |semantics: &Semantics<'a>, class| {
            semantics
                .constructor(Value::Definition(class))?
                .value
                .definition()
        };
        if let (Some(then), Some(now)) =
            (constructor(self.before, old), constructor(self.after, new))
        {
            self.definitions(name, then, now);
        }
        let kept = self.bases(self.after, new, |_| true);
        // A base that is gone altogether is one change, and not one for each heir.
        let is_offered = |it: Symbol| {
            self.old.symbols.contains(&it) && self.new.names.contains(it.name(self.before))
        };
        let lost = self.bases(self.before, old, is_offered);
        for base in lost.difference(&kept) {
            // A type with the same members still fits where an interface is only a shape.
            let is_shape = !self.publishing.types.is_nominal(old.kind(self.before));
            let difference = if is_shape {
                Difference::Changed
            } else {
                Difference::Breaking
            };
            self.add(
                difference,
                name,
                after,
                place,
                format!("it is no longer a `{base}`"),
            );
        }
    }

    /// Where traits are implemented by name, those of other packages count too, derived or written out.
    fn bases(
        &self,
        semantics: &Semantics<'a>,
        holder: Symbol,
        counts: impl Fn(Symbol) -> bool,
    ) -> BTreeSet<&'a str> {
        let lineage = semantics.lineage(holder);
        let local = lineage.types[1..]
            .iter()
            .filter(|it| counts(**it) && it.kind(semantics) != Kind::Shape)
            .map(|it| it.name(semantics));
        local
            .chain(self.publishing.types.foreign_bases(semantics, holder))
            .collect()
    }
}

/// The fields of a variant are those of a type with no name.
fn variant(semantics: &Semantics<'_>, member: &Member<'_>) -> Option<Symbol> {
    let symbols = member.holder.symbols(semantics);
    match symbols.expression(symbols.field(member.holder.id, member.name)?.value) {
        Expression::Local(id)
            if member.modifiers.contains(Modifiers::VARIANT) && id != member.holder.id =>
        {
            Some(Symbol {
                id,
                ..member.holder
            })
        }
        _ => None,
    }
}
