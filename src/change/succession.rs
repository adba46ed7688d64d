//! What the change certainly renamed, and which definitions it moved. Whatever has two candidates is neither.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

use super::Change;
use super::likeness::{Body, Version};
use crate::base::limits;
use crate::model::index::types::Modifiers;
use crate::model::index::{Definition, DefinitionId, Holder, Kind, Symbols};
use crate::model::view::FileId;
use crate::semantic::Symbol;

#[derive(Clone, Copy)]
pub struct Rename<'a> {
    pub old: &'a str,
    pub new: &'a str,
    pub subject: Subject,
}

/// What has the new name, in the after view.
#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Definition(Symbol),
    FieldOf(Symbol),
    ParameterOf(Symbol),
}

/// Each list is under the name that its members had.
#[derive(Default)]
pub struct Succession<'a> {
    pub renames: FxHashMap<&'a str, Vec<Rename<'a>>>,
    /// From a top-level definition of the before view to the same in another file.
    pub moves: FxHashMap<&'a str, Vec<(Symbol, Symbol)>>,
}

/// What became of one file's definitions.
#[derive(Default)]
struct Outcome<'a> {
    renames: Vec<Rename<'a>>,
    /// The top-level ones that nothing in the file accounts for.
    gone: Vec<(&'a str, Symbol)>,
    come: Vec<(&'a str, Symbol)>,
}

/// A name that one version has and the other lacks, with the last shared name before it.
#[derive(Clone, Copy)]
struct Stranger<'a> {
    name: &'a str,
    /// A definition's id, or the byte at which a field starts.
    id: u32,
    follows: &'a str,
}

impl<'a> Succession<'a> {
    pub fn of(change: &Change<'a>) -> Self {
        let pairs = change
            .sources()
            .filter_map(|file| match change.after.view.has(file) {
                true => Some((change.old_file(file), Some(file))),
                false => change
                    .new_file(file)
                    .is_none()
                    .then_some((Some(file), None)),
            });
        let outcomes: Vec<_> = Vec::from_iter(pairs)
            .into_par_iter()
            .map(|(old, new)| compare(change, old, new))
            .collect();
        let (mut all, mut arrivals) = (Self::default(), FxHashMap::<_, Vec<_>>::default());
        for (name, new) in outcomes.iter().flat_map(|it| &it.come) {
            arrivals
                .entry((*name, change.after.language(new.file)))
                .or_default()
                .push(*new);
        }
        let (mut olds, mut news) = (FxHashMap::default(), FxHashMap::default());
        let store = &*change.analysis.store;
        for outcome in outcomes {
            for rename in outcome.renames {
                all.renames.entry(rename.old).or_default().push(rename);
            }
            for (name, old) in outcome.gone {
                let Some([new]) = arrivals
                    .get(&(name, change.before.language(old.file)))
                    .map(Vec::as_slice)
                else {
                    continue;
                };
                let then = olds
                    .entry(old.file)
                    .or_insert_with(|| Version::of(change.before, store, old.file));
                let now = news
                    .entry(new.file)
                    .or_insert_with(|| Version::of(change.after, store, new.file));
                if let (Some(then), Some(now)) = (then, now)
                    && then
                        .body(then.symbols.definition(old.id))
                        .is_like(&now.body(now.symbols.definition(new.id)))
                {
                    all.moves.entry(name).or_default().push((old, *new));
                }
            }
        }
        all
    }

    pub fn renames_of(&self, old: &str) -> &[Rename<'a>] {
        self.renames.get(old).map_or(&[], Vec::as_slice)
    }

    pub fn destination(&self, name: &str, from: FileId) -> Option<Symbol> {
        let moves = self.moves.get(name)?;
        moves
            .iter()
            .find(|(old, _)| old.file == from)
            .map(|(_, new)| *new)
    }

    pub fn has(&self, old: &str) -> bool {
        self.renames.contains_key(old) || self.moves.contains_key(old)
    }
}

/// The names of each holder in order, under the holder's qualified name. `current` gives a holder's name in the after view.
fn by_holder<'a>(
    symbols: &'a Symbols,
    current: impl Fn(&'a str) -> &'a str,
) -> FxHashMap<Vec<&'a str>, Vec<(&'a str, DefinitionId)>> {
    let mut groups = FxHashMap::<_, Vec<_>>::default();
    for (id, qualified) in symbols.nodes() {
        let name = symbols.text(symbols.definition(id).name);
        let holder = qualified
            .strip_suffix(name)
            .unwrap_or("")
            .split(['.', '<', '>']);
        groups
            .entry(holder.filter(|it| !it.is_empty()).map(&current).collect())
            .or_default()
            .push((name, id));
    }
    groups
}

fn strangers<'a>(own: &[(&'a str, u32)], other: &[(&'a str, u32)]) -> Vec<Stranger<'a>> {
    let shared: FxHashSet<_> = other.iter().map(|(name, _)| *name).collect();
    let (mut follows, mut strangers) = ("", Vec::new());
    for (name, id) in own.iter().copied() {
        match shared.contains(name) {
            true => follows = name,
            false => strangers.push(Stranger { name, id, follows }),
        }
    }
    strangers
}

fn compare<'a>(change: &Change<'a>, old: Option<FileId>, new: Option<FileId>) -> Outcome<'a> {
    let store = &*change.analysis.store;
    let then = old.and_then(|it| Version::of(change.before, store, it));
    let now = new.and_then(|it| Version::of(change.after, store, it));
    let mut outcome = Outcome::default();
    if let (Some(then), Some(now)) = (&then, &now) {
        outcome.renames = Pair {
            then,
            now,
            renames: Vec::new(),
            current: FxHashMap::default(),
        }
        .renames();
    }
    let renamed: FxHashSet<_> = outcome
        .renames
        .iter()
        .flat_map(|it| [it.old, it.new])
        .collect();
    let only_in = |own: &Option<Version<'a>>, other: &Option<Version<'a>>| {
        let Some(Version { file, symbols, .. }) = own else {
            return Vec::new();
        };
        let top = symbols
            .nodes()
            .filter(|(id, _)| symbols.holder(*id) == Some(Holder::FILE));
        let lone = top.filter(|(_, name)| {
            !renamed.contains(name)
                && other
                    .as_ref()
                    .is_none_or(|it| it.symbols.node_named(name).is_none())
        });
        lone.map(|(id, name)| (name, Symbol { file: *file, id }))
            .collect()
    };
    (outcome.gone, outcome.come) = (only_in(&then, &now), only_in(&now, &then));
    outcome
}

struct Pair<'p, 'a> {
    then: &'p Version<'a>,
    now: &'p Version<'a>,
    renames: Vec<Rename<'a>>,
    /// The new name of each renamed definition.
    current: FxHashMap<&'a str, &'a str>,
}

impl<'p, 'a> Pair<'p, 'a> {
    fn renames(mut self) -> Vec<Rename<'a>> {
        let mut kept = Vec::new();
        // The members of a renamed type are paired once its new name is known.
        for is_inner in [false, true] {
            let current = |it: &'a str| self.current.get(it).copied().unwrap_or(it);
            let (olds, news) = (
                by_holder(self.then.symbols, current),
                by_holder(self.now.symbols, current),
            );
            let mut holders: Vec<_> = olds
                .iter()
                .filter(|(holder, _)| holder.is_empty() != is_inner)
                .collect();
            holders.sort_unstable();
            for (holder, old) in holders {
                let new = news.get(holder).map_or(&[][..], Vec::as_slice);
                let ids: FxHashMap<_, _> = new.iter().copied().collect();
                kept.extend(
                    old.iter()
                        .filter_map(|(name, id)| Some((*id, *ids.get(name)?))),
                );
                for (old, new) in self.match_bodies(strangers(old, new), strangers(new, old)) {
                    self.add(old.name, new.name, Subject::Definition(self.symbol(new.id)));
                    self.current.insert(old.name, new.name);
                    kept.push((old.id, new.id));
                }
            }
        }
        let mut shapes: FxHashMap<_, _> = shapes(self.now.symbols).into_iter().collect();
        for (key, olds) in self::shapes(self.then.symbols) {
            let news = shapes.remove(&key).filter(|it| it.len() == olds.len());
            kept.extend(olds.into_iter().zip(news.unwrap_or_default()));
        }
        for (old, new) in kept {
            self.match_fields(old, new);
            self.match_parameters(old, new);
        }
        self.renames
    }

    fn symbol(&self, id: DefinitionId) -> Symbol {
        Symbol {
            file: self.now.file,
            id,
        }
    }

    fn add(&mut self, old: &'a str, new: &'a str, subject: Subject) {
        self.renames.push(Rename { old, new, subject });
    }

    fn match_bodies(
        &self,
        gone: Vec<Stranger<'a>>,
        come: Vec<Stranger<'a>>,
    ) -> Vec<(Stranger<'a>, Stranger<'a>)> {
        if gone.is_empty() || come.is_empty() {
            return Vec::new();
        }
        let with_bodies = |version: &'p Version<'a>,
                           all: Vec<Stranger<'a>>|
         -> Vec<(Stranger<'a>, Kind, Body<'p>)> {
            let with_body = |it: Stranger<'a>| {
                let definition = version.symbols.definition(it.id);
                (it, definition.kind, version.body(definition))
            };
            all.into_iter().map(with_body).collect()
        };
        let (gone, come) = (with_bodies(self.then, gone), with_bodies(self.now, come));
        let mut equals = FxHashMap::<_, [Vec<usize>; 2]>::default();
        for (side, all) in [&gone, &come].into_iter().enumerate() {
            for (index, (_, kind, body)) in all.iter().enumerate() {
                equals.entry((kind, body)).or_default()[side].push(index);
            }
        }
        let (mut pairs, mut rests) = (Vec::new(), [Vec::new(), Vec::new()]);
        for [olds, news] in equals.into_values() {
            match (&olds[..], &news[..]) {
                ([old], [new]) => pairs.push((*old, *new)),
                (_, []) => rests[0].extend(olds),
                ([], _) => rests[1].extend(news),
                _ => {}
            }
        }
        // A body may differ by no more than the other names that changed, or by an edit.
        if rests[0].len() * rests[1].len() <= limits::RENAME_PAIRS {
            let known: FxHashMap<_, _> = pairs
                .iter()
                .map(|(old, new)| (gone[*old].0.name, come[*new].0.name))
                .collect();
            let are_alike = |(old, new): &(usize, usize)| {
                let ((old, kind, then), (new, other, now)) = (&gone[*old], &come[*new]);
                let plain = |body: &Body<'p>| {
                    body.naming([old.name, new.name])
                        .with(|it| known.get(it).or(self.current.get(it)).copied())
                };
                kind == other && plain(then).is_like(&plain(now))
            };
            let all = rests[0]
                .iter()
                .flat_map(|old| rests[1].iter().map(|new| (*old, *new)));
            let alike: Vec<_> = all.filter(are_alike).collect();
            pairs.extend(alike.iter().filter(|(old, new)| {
                alike
                    .iter()
                    .filter(|it| it.0 == *old || it.1 == *new)
                    .count()
                    == 1
            }));
        }
        pairs.retain(|(old, new)| {
            gone[*old].0.follows == come[*new].0.follows || gone[*old].2.is_telling()
        });
        pairs.sort_unstable();
        pairs
            .into_iter()
            .map(|(old, new)| (gone[old].0, come[new].0))
            .collect()
    }

    fn match_fields(&mut self, old: DefinitionId, new: DefinitionId) {
        let fields = |symbols: &'a Symbols, holder| {
            let mut fields: Vec<_> = symbols.fields_of(holder).iter().collect();
            fields.sort_by_key(|it| it.start);
            Vec::from_iter(
                fields
                    .into_iter()
                    .map(|it| (symbols.text(it.name), it.start)),
            )
        };
        let (olds, mut news) = (
            fields(self.then.symbols, old),
            fields(self.now.symbols, new),
        );
        // A field whose declaration is renamed may still be assigned under its old name.
        let is_declared = |symbols: &Symbols, holder, name| {
            symbols
                .field(holder, name)
                .is_some_and(|it| !it.modifiers.contains(Modifiers::UNDECLARED))
        };
        news.retain(|(name, _)| {
            is_declared(self.now.symbols, new, name) || !is_declared(self.then.symbols, old, name)
        });
        let (gone, come) = (strangers(&olds, &news), strangers(&news, &olds));
        let alone = |all: &[Stranger<'a>]| -> FxHashMap<&'a str, Stranger<'a>> {
            let places = all.chunk_by(|one, next| one.follows == next.follows);
            places
                .filter(|it| it.len() == 1)
                .map(|it| (it[0].follows, it[0]))
                .collect()
        };
        let (places, come) = (alone(&gone), alone(&come));
        for lost in gone.iter().filter(|it| places.contains_key(it.follows)) {
            if let Some(found) = come.get(lost.follows)
                && self.are_declared_alike(
                    (lost.name, lost.id..u32::MAX),
                    (found.name, found.id..u32::MAX),
                )
            {
                self.add(lost.name, found.name, Subject::FieldOf(self.symbol(new)));
            }
        }
    }

    fn match_parameters(&mut self, old: DefinitionId, new: DefinitionId) {
        let (then, now) = (
            self.then.symbols.definition(old),
            self.now.symbols.definition(new),
        );
        let olds: Vec<_> = self.then.symbols.parameter_names(then).collect();
        let news: Vec<_> = self.now.symbols.parameter_names(now).collect();
        let differing: Vec<_> = olds
            .iter()
            .zip(&news)
            .filter(|(old, new)| old != new)
            .collect();
        let place = |name, it: &Definition| (name, it.span.clone());
        if let [(lost, found)] = differing[..]
            && olds.len() == news.len()
            && !now.is_repeated
            && self.are_declared_alike(place(*lost, then), place(*found, now))
        {
            self.add(lost, found, Subject::ParameterOf(self.symbol(new)));
        }
    }

    /// Each is a name, with the bytes in which it is declared.
    fn are_declared_alike(&self, old: (&str, Range<u32>), new: (&str, Range<u32>)) -> bool {
        let plain = |body: Body<'p>| {
            body.naming([old.0, new.0])
                .with(|it| self.current.get(it).copied())
        };
        plain(self.then.declaration(old.0, old.1.clone()))
            == plain(self.now.declaration(new.0, new.1.clone()))
    }
}

/// The types that have no name of their own, in order, under the definition that they follow.
fn shapes(symbols: &Symbols) -> Vec<((&str, &str), Vec<DefinitionId>)> {
    let nodes: Vec<_> = symbols.nodes().collect();
    let mut groups = std::collections::BTreeMap::<_, Vec<_>>::new();
    for (id, shape) in (0..)
        .zip(&symbols.definitions)
        .filter(|(_, it)| it.kind == Kind::Shape)
    {
        let earlier =
            &nodes[..nodes.partition_point(|(it, _)| symbols.definition(*it).line <= shape.line)];
        groups
            .entry((
                earlier.last().map_or("", |it| it.1),
                symbols.text(shape.name),
            ))
            .or_default()
            .push(id);
    }
    groups
        .values_mut()
        .for_each(|it| it.sort_by_key(|id| symbols.definition(*id).line));
    groups.into_iter().collect()
}
