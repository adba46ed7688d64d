//! Compares what two versions of a type offer, and what they ask of their users.

use std::collections::BTreeMap;

use super::Comparison;
use super::shapes::Version;
use crate::change::definitions::Declared;
use crate::model::index::Definition;
use crate::model::index::types::Access;

use crate::model::index::types::Modifiers;
use crate::model::index::{Expression, Kind};
use crate::report::api::Difference;
use crate::semantic::Member;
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

    /// `is_only_read` says that users cannot name the type, so that they neither make nor implement it.
    pub(super) fn members(&mut self, name: &str, old: Symbol, new: Symbol, is_only_read: bool) {
        let (change, separator) = (self.change, self.publishing.separator);
        let has_members = |semantics: &Semantics<'_>, it: Symbol| {
            it.kind(semantics).is_type()
                || matches!(it.kind(semantics), Kind::Shape | Kind::Namespace)
                || it.modifiers(semantics).contains(Modifiers::RECORD)
        };
        if !has_members(self.before, old) || !has_members(self.after, new) {
            return;
        }
        let (olds, news) = (
            self.members_of(self.before, old),
            self.members_of(self.after, new),
        );
        let (is_closed, listed) = (
            is_only_read || self.is_closed(old, &olds),
            self.changes.len(),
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
                Some(now) => self.kept(&path(now), (new, then, now), is_closed),
                None if is_inherited
                    && self.has_base((self.after, new), then.holder.name(self.before)) => {}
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
        let is_extensible = new.modifiers(self.after).contains(Modifiers::EXTENSIBLE);
        for (key, now) in &news {
            let is_inherited = now.holder != new && self.new.symbols.contains(&now.holder);
            let was_there = olds
                .get(key)
                .is_some_and(|it| self.is_public(it) || !self.is_public(now));
            // What a new base requires is new to those who implement this type.
            let is_new_demand = || {
                !self.has_base((self.before, old), now.holder.name(self.after))
                    && new.kind(self.after) == Kind::Interface
                    && !self.after.lineage(new).is_partial
                    && !self.publishing.types.is_nominal(Kind::Interface)
                    && self.is_required(new, now)
            };
            if was_there || (is_inherited && !is_new_demand()) {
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
        if !is_only_read {
            self.constructors(name, old, new);
        }
        self.bases(name, (old, new), is_closed);
        // The signatures by which it is called or indexed have no names to be compared under.
        let (then, now) = (old.definition(self.before), new.definition(self.after));
        let is_open = |own: &Definition| {
            own.modifiers.contains(Modifiers::RECORD | Modifiers::OPEN)
                && own.kind != Kind::Constant
        };
        if self.changes.len() == listed
            && (is_open(then) || is_open(now))
            && then.declared_digest != now.declared_digest
            && !self.publishing.types.is_exact()
        {
            self.add_at(
                name,
                new,
                Some((Difference::Changed, "its unnamed members differ".into())),
            );
        }
    }

    fn kept(
        &mut self,
        path: &str,
        (holder, then, now): (Symbol, &Member<'a>, &Member<'a>),
        is_closed: bool,
    ) {
        let (change, place) = (
            self.change,
            (now.definition.unwrap_or(now.holder).file, now.line),
        );
        let earlier = Member {
            modifiers: then.modifiers,
            ..*now
        };
        let became_required =
            !is_closed && self.is_required(holder, now) && !self.is_required(holder, &earlier);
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
            (Some(old), Some(new)) => self.definitions(
                path,
                old,
                new,
                !is_closed
                    && holder.kind(self.after) == Kind::Interface
                    && self.publishing.types.is_exact(),
            ),
            _ => {
                let version = |semantics: &Semantics<'a>, member: &Member<'a>| {
                    Some(Version {
                        declared: Declared::of_member(semantics, member)?,
                        file: member.definition.unwrap_or(member.holder).file,
                    })
                };
                let Some((old, new)) = version(self.before, then).zip(version(self.after, now))
                else {
                    return;
                };
                if let Some((difference, detail)) = self.judge(old, new, false) {
                    self.add(difference, path, change.after, place, detail);
                }
                if let (Declared::Field(earlier), Declared::Field(field)) =
                    (old.declared, new.declared)
                {
                    self.reached(
                        path,
                        (old.file, Some(earlier.value)),
                        (new.file, Some(field.value)),
                    );
                }
            }
        }
    }

    fn has_base(&self, (semantics, class): (&Semantics<'a>, Symbol), name: &str) -> bool {
        semantics
            .lineage(class)
            .types
            .iter()
            .any(|base| base.name(semantics) == name)
    }

    /// Whether a lost member only stood in for one of a base from elsewhere, or the type's members cannot all be listed.
    fn may_inherit(&self, (old, class): (Symbol, Symbol), lost: &Member<'_>) -> bool {
        let (lineage, symbols) = (self.after.lineage(class), lost.holder.symbols(self.before));
        let calls_base = symbols.asks_base_for(lost.name);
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
