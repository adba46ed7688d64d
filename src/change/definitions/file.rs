//! The definitions and fields in which two versions of a file differ, matched by their qualified names.

use rustc_hash::FxHashMap;

use crate::analysis::State;
use crate::model::index::types::Modifiers;
use crate::model::index::{Definition, DefinitionId, Field, Kind, Symbols};
use crate::model::view::FileId;
use crate::semantic::Semantics;
use crate::semantic::{Shape, Symbol, WrittenType};

#[derive(Default)]
pub struct FileDiff {
    pub old: Option<FileId>,
    pub new: Option<FileId>,
    /// In the order of their lines.
    pub definitions: Vec<ChangedDefinition>,
    pub fields: Vec<ChangedField>,
    /// Some token differs outside every definition.
    pub is_edited_outside: bool,
}

#[derive(Clone, Copy)]
pub struct ChangedDefinition {
    pub old: Option<Symbol>,
    pub new: Option<Symbol>,
    pub extent: Extent,
    /// Its own tokens differ. One that is reshaped only by what stands around it has the same.
    pub is_edited: bool,
}

/// How much of a definition a change alters, from the least. One that comes or goes has another shape.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    /// Only the bodies of functions.
    Body,
    /// A written type, a default or a value, which no rule compares.
    Declaration,
    Shape,
}

/// A field that came, went or is declared otherwise, by its place in `Symbols::fields`.
#[derive(Clone, Copy)]
pub struct ChangedField {
    pub old: Option<usize>,
    pub new: Option<usize>,
}

impl ChangedDefinition {
    /// The definition as it is now, or as it was if it is gone.
    pub fn latest<'s>(
        &self,
        before: &'s State<'_>,
        after: &'s State<'_>,
    ) -> (Semantics<'s>, Symbol) {
        let (now, then) = (
            self.new.map(|new| (after.semantics(), new)),
            self.old.map(|old| (before.semantics(), old)),
        );
        now.or(then)
            .expect("a changed definition is in one of the two views")
    }
}

impl FileDiff {
    /// Of the file at one path.
    pub fn at(before: &State<'_>, after: &State<'_>, file: FileId) -> Self {
        Self::between((before, file), (after, file))
    }

    pub fn between(
        (before, old): (&State<'_>, FileId),
        (after, new): (&State<'_>, FileId),
    ) -> Self {
        let (then, now, nothing) = (before.symbols(old), after.symbols(new), Symbols::default());
        let is_edited_outside = then
            .zip(now)
            .is_some_and(|(then, now)| then.outside != now.outside);
        let versions = [then.unwrap_or(&nothing), now.unwrap_or(&nothing)];
        Self {
            old: then.map(|_| old),
            new: now.map(|_| new),
            definitions: definitions([old, new], versions),
            fields: fields(versions),
            is_edited_outside,
        }
    }

    pub fn removed(&self) -> impl Iterator<Item = Symbol> {
        self.definitions
            .iter()
            .filter(|changed| changed.new.is_none())
            .filter_map(|changed| changed.old)
    }

    pub fn added(&self) -> impl Iterator<Item = Symbol> {
        self.definitions
            .iter()
            .filter(|changed| changed.old.is_none())
            .filter_map(|changed| changed.new)
    }

    pub fn removed_fields<'s>(&self, then: &'s Symbols) -> impl Iterator<Item = &'s Field> {
        self.fields
            .iter()
            .filter(|changed| changed.new.is_none())
            .filter_map(|changed| then.fields.get(changed.old?))
    }

    /// Whether all that other files can see of it is as it was.
    pub fn is_within_bodies(&self) -> bool {
        self.old.is_some() == self.new.is_some()
            && !self.is_edited_outside
            && self.fields.is_empty()
            && self
                .definitions
                .iter()
                .all(|changed| changed.extent == Extent::Body)
    }
}

/// A definition of one version of a file in another. A type with no name is told by its place in the definition around it.
pub fn counterpart(own: &Symbols, id: DefinitionId, other: &Symbols) -> Option<DefinitionId> {
    let wanted = own.definition(id);
    if wanted.kind != Kind::Shape {
        return other.node_named(own.text(wanted.qualified));
    }
    let (holder, name) = own
        .nodes()
        .filter(|(holder, _)| own.definition(*holder).span.contains(&wanted.span.start))
        .last()?;
    let alike = |symbols: &Symbols, holder: DefinitionId| {
        let is_alike = |shape: &Definition| {
            shape.kind == Kind::Shape
                && symbols.definition(holder).span.contains(&shape.span.start)
                && (
                    shape.choices.is_empty(),
                    shape.bases.is_empty(),
                    shape.signature.is_some(),
                ) == (
                    wanted.choices.is_empty(),
                    wanted.bases.is_empty(),
                    wanted.signature.is_some(),
                )
        };
        let mut shapes = Vec::from_iter(
            (0..)
                .zip(&symbols.definitions)
                .filter(|(_, shape)| is_alike(shape))
                .map(|(id, _)| id),
        );
        shapes.sort_by_key(|id| symbols.definition(*id).span.start);
        shapes
    };
    let (ours, theirs) = (alike(own, holder), alike(other, other.node_named(name)?));
    theirs
        .get(ours.iter().position(|shape| *shape == id)?)
        .copied()
        .filter(|_| ours.len() == theirs.len())
}

/// The entries of two lists, those with one key side by side.
fn matched<Key: std::hash::Hash + Eq, Entry>(
    olds: impl Iterator<Item = (Key, Entry)>,
    news: impl Iterator<Item = (Key, Entry)>,
) -> Vec<(Option<Entry>, Option<Entry>)> {
    let mut olds: FxHashMap<_, _> = olds.collect();
    let mut pairs: Vec<_> = news
        .map(|(key, new)| (olds.remove(&key), Some(new)))
        .collect();
    pairs.extend(olds.into_values().map(|old| (Some(old), None)));
    pairs
}

fn definitions(
    [old_file, new_file]: [FileId; 2],
    [then, now]: [&Symbols; 2],
) -> Vec<ChangedDefinition> {
    fn named(symbols: &Symbols) -> impl Iterator<Item = (&str, DefinitionId)> {
        let all = (0..)
            .zip(&symbols.definitions)
            .filter(|(_, definition)| definition.kind != Kind::Shape);
        all.map(|(id, definition)| (symbols.text(definition.qualified), id))
    }
    let extent = |old: &Definition, new: &Definition| {
        if Shape::of(then, old) != Shape::of(now, new) {
            Some(Extent::Shape)
        } else if old.declared_digest != new.declared_digest {
            Some(Extent::Declaration)
        } else {
            (old.digest != new.digest).then_some(Extent::Body)
        }
    };
    let changed = |(old, new): (Option<DefinitionId>, Option<DefinitionId>)| {
        let both = old
            .map(|id| then.definition(id))
            .zip(new.map(|id| now.definition(id)));
        Some(ChangedDefinition {
            old: old.map(|id| Symbol { file: old_file, id }),
            new: new.map(|id| Symbol { file: new_file, id }),
            extent: both.map_or(Some(Extent::Shape), |(old, new)| extent(old, new))?,
            is_edited: both.is_none_or(|(old, new)| old.digest != new.digest),
        })
    };
    let mut all: Vec<_> = matched(named(then), named(now))
        .into_iter()
        .filter_map(changed)
        .collect();
    all.sort_by_key(|changed| {
        let latest = changed
            .new
            .map(|new| (now, new))
            .or(changed.old.map(|old| (then, old)));
        latest.map(|(symbols, symbol)| {
            (
                symbols.definition(symbol.id).line,
                symbols.text(symbols.definition(symbol.id).qualified),
            )
        })
    });
    all
}

fn fields([then, now]: [&Symbols; 2]) -> Vec<ChangedField> {
    type Declared = (Modifiers, WrittenType, Option<usize>);
    /// The names of its holder and itself.
    type Key<'s> = (&'s str, &'s str);
    fn named(symbols: &Symbols) -> Vec<(Key<'_>, (usize, Declared))> {
        let mut fields: Vec<_> = symbols
            .fields
            .iter()
            .enumerate()
            .filter(|(_, field)| !symbols.definition(field.class).is_local)
            .collect();
        fields.sort_by_key(|(_, field)| (field.class, field.start));
        let in_order = fields
            .chunk_by(|one, next| one.1.class == next.1.class)
            .flat_map(|own| own.iter().enumerate());
        let entries = in_order.map(|(position, (index, field))| {
            // A generated constructor takes its fields in order.
            let position = field
                .modifiers
                .contains(Modifiers::PARAMETER)
                .then_some(position);
            let key = (
                symbols.text(symbols.definition(field.class).qualified),
                symbols.text(field.name),
            );
            (
                key,
                (
                    *index,
                    (
                        field.modifiers,
                        WrittenType::of(symbols, field.value),
                        position,
                    ),
                ),
            )
        });
        entries.collect()
    }
    let pairs = matched(named(then).into_iter(), named(now).into_iter()).into_iter();
    let differing = pairs.filter(|(old, new)| {
        old.map(|(_, declared)| declared) != new.map(|(_, declared)| declared)
    });
    differing
        .map(|(old, new)| ChangedField {
            old: old.map(|(index, _)| index),
            new: new.map(|(index, _)| index),
        })
        .collect()
}
