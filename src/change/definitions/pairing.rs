//! Proposes, for each name that the change removed, what may have taken its place. `certainty` weighs the proposals.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::likeness::{Text, Version};
use super::{FileDiff, Subject};
use crate::base::limits;
use crate::model::index::types::Modifiers;
use crate::model::index::{DefinitionId, Holder, Kind, Symbols};
use crate::model::view::FileId;
use crate::semantic::Symbol;

/// The changed sources, each under its id in its own view.
pub struct Versions<'a> {
    pub old: FxHashMap<FileId, Version<'a>>,
    pub new: FxHashMap<FileId, Version<'a>>,
}

/// One side of a proposal.
#[derive(Clone, Copy)]
pub struct Named<'a> {
    pub name: &'a str,
    pub subject: Subject,
    /// For a field or a parameter, the index of the token that declares it.
    pub token: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Proposal<'a> {
    pub old: Named<'a>,
    pub new: Named<'a>,
    pub likeness: Likeness,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Likeness {
    /// Each is like the other, and like nothing else.
    Unique,
    /// One of several that are alike, told apart only by their order.
    ByOrder,
    /// Only the uses, or the author, can say that the two are one.
    None,
}

/// A name that one version has and the other lacks, with the last shared name before it.
#[derive(Clone, Copy)]
struct Unmatched<'a> {
    name: &'a str,
    /// A definition's id, or the byte at which a field starts.
    id: u32,
    follows: &'a str,
}

/// An exact move comes first, then a rename, then a move with an edit.
pub fn propose<'a>(diffs: &[&FileDiff], versions: &Versions<'a>) -> Vec<Proposal<'a>> {
    let moves = moves(diffs, versions);
    let body_of = |versions: &'_ FxHashMap<FileId, Version<'a>>, named: Named<'_>| {
        let (symbol, version) = (
            named.subject.symbol(),
            &versions[&named.subject.symbol().file],
        );
        version
            .body(version.symbols.definition(symbol.id))
            .0
            .concat()
    };
    let (mut proposals, edited): (Vec<_>, Vec<_>) = moves.into_iter().partition(|moved| {
        moved.likeness == Likeness::Unique
            && body_of(&versions.old, moved.old) == body_of(&versions.new, moved.new)
    });
    let mut taken = Taken::default();
    taken.add(&proposals);
    let names_of =
        |symbols: &'a Symbols, symbol: Symbol| symbols.text(symbols.definition(symbol.id).name);
    let gone = diffs
        .iter()
        .flat_map(|diff| diff.removed())
        .map(|old| names_of(versions.old[&old.file].symbols, old));
    let come = diffs
        .iter()
        .flat_map(|diff| diff.added())
        .map(|new| names_of(versions.new[&new.file].symbols, new));
    let unsettled: FxHashSet<_> = gone.chain(come).collect();
    for (old, new) in diffs.iter().filter_map(|diff| diff.old.zip(diff.new)) {
        let mut pair = FilePair {
            then: &versions.old[&old],
            now: &versions.new[&new],
            taken: &taken,
            unsettled: &unsettled,
            proposals: Vec::new(),
            current: FxHashMap::default(),
        };
        pair.propose();
        proposals.extend(pair.proposals);
    }
    taken.add(&proposals);
    let is_free = |moved: &Proposal<'_>| {
        !taken.old.contains(&moved.old.subject) && !taken.new.contains(&moved.new.subject)
    };
    proposals.extend(edited.into_iter().map(|moved| {
        if is_free(&moved) {
            moved
        } else {
            Proposal {
                likeness: Likeness::None,
                ..moved
            }
        }
    }));
    proposals
}

#[derive(Default)]
struct Taken {
    old: FxHashSet<Subject>,
    new: FxHashSet<Subject>,
}

impl Taken {
    fn add(&mut self, proposals: &[Proposal<'_>]) {
        for proposal in proposals
            .iter()
            .filter(|proposal| proposal.likeness != Likeness::None)
        {
            self.old.insert(proposal.old.subject);
            self.new.insert(proposal.new.subject);
        }
    }
}

/// Each top-level definition that went, with each namesake that came in another file.
fn moves<'a>(diffs: &[&FileDiff], versions: &Versions<'a>) -> Vec<Proposal<'a>> {
    let mut namesakes = BTreeMap::<_, [Vec<Symbol>; 2]>::new();
    let gone = diffs
        .iter()
        .flat_map(|diff| diff.removed())
        .map(|old| (0, &versions.old[&old.file], old));
    let come = diffs
        .iter()
        .flat_map(|diff| diff.added())
        .map(|new| (1, &versions.new[&new.file], new));
    for (side, version, symbol) in gone
        .chain(come)
        .filter(|(_, version, symbol)| version.symbols.holder(symbol.id) == Some(Holder::FILE))
    {
        let name = version
            .symbols
            .text(version.symbols.definition(symbol.id).name);
        namesakes
            .entry((name, version.state.language(symbol.file)))
            .or_default()[side]
            .push(symbol);
    }
    let mut proposals = Vec::new();
    for ((name, _), [olds, news]) in namesakes
        .into_iter()
        .filter(|(_, [olds, news])| olds.len() * news.len() <= limits::RENAME_PAIRS)
    {
        for (old, new) in olds
            .iter()
            .flat_map(|old| news.iter().map(move |new| (*old, *new)))
        {
            let (then, now) = (&versions.old[&old.file], &versions.new[&new.file]);
            let is_alike = news.len() == 1
                && then
                    .body(then.symbols.definition(old.id))
                    .is_like(&now.body(now.symbols.definition(new.id)));
            let named = |symbol| Named {
                name,
                subject: Subject::Definition(symbol),
                token: None,
            };
            proposals.push(Proposal {
                old: named(old),
                new: named(new),
                likeness: if is_alike {
                    Likeness::Unique
                } else {
                    Likeness::None
                },
            });
        }
    }
    proposals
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
            .entry(
                holder
                    .filter(|part| !part.is_empty())
                    .map(&current)
                    .collect(),
            )
            .or_default()
            .push((name, id));
    }
    groups
}

fn unmatched<'a>(own: &[(&'a str, u32)], other: &[(&'a str, u32)]) -> Vec<Unmatched<'a>> {
    let shared: FxHashSet<_> = other.iter().map(|(name, _)| *name).collect();
    let (mut follows, mut lone) = ("", Vec::new());
    for (name, id) in own.iter().copied() {
        match shared.contains(name) {
            true => follows = name,
            false => lone.push(Unmatched { name, id, follows }),
        }
    }
    lone
}

/// The two versions of one file.
struct FilePair<'p, 'a> {
    then: &'p Version<'a>,
    now: &'p Version<'a>,
    taken: &'p Taken,
    /// The names of all the definitions that came or went, any of which may have been renamed.
    unsettled: &'p FxHashSet<&'a str>,
    proposals: Vec<Proposal<'a>>,
    /// The new name of each renamed definition.
    current: FxHashMap<&'a str, &'a str>,
}

impl<'p, 'a> FilePair<'p, 'a> {
    fn propose(&mut self) {
        let mut kept = Vec::new();
        // The members of a renamed type are paired once its new name is known.
        for is_inner in [false, true] {
            let current = |name: &'a str| self.current.get(name).copied().unwrap_or(name);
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
                let (mut gone, mut come) = (unmatched(old, new), unmatched(new, old));
                gone.retain(|old| {
                    !self
                        .taken
                        .old
                        .contains(&self.subjects(Subject::Definition, old.id, 0).0)
                });
                come.retain(|new| {
                    !self
                        .taken
                        .new
                        .contains(&self.subjects(Subject::Definition, 0, new.id).1)
                });
                for (old, new, likeness) in self.match_bodies(&gone, &come) {
                    let (former, subject) = self.subjects(Subject::Definition, old.id, new.id);
                    self.proposals.push(Proposal {
                        old: Named {
                            name: old.name,
                            subject: former,
                            token: None,
                        },
                        new: Named {
                            name: new.name,
                            subject,
                            token: None,
                        },
                        likeness,
                    });
                    if likeness != Likeness::None {
                        self.current.insert(old.name, new.name);
                        kept.push((old.id, new.id));
                    }
                }
            }
        }
        let mut new_shapes = unnamed_types(self.now.symbols);
        for (key, olds) in unnamed_types(self.then.symbols) {
            let news = new_shapes
                .remove(&key)
                .filter(|news| news.len() == olds.len());
            kept.extend(olds.into_iter().zip(news.unwrap_or_default()));
        }
        for (old, new) in kept {
            self.match_fields(old, new);
            self.match_parameters(old, new);
        }
    }

    fn subjects(
        &self,
        subject: fn(Symbol) -> Subject,
        old: DefinitionId,
        new: DefinitionId,
    ) -> (Subject, Subject) {
        (
            subject(Symbol {
                file: self.then.file,
                id: old,
            }),
            subject(Symbol {
                file: self.now.file,
                id: new,
            }),
        )
    }

    fn match_bodies(
        &self,
        gone: &[Unmatched<'a>],
        come: &[Unmatched<'a>],
    ) -> Vec<(Unmatched<'a>, Unmatched<'a>, Likeness)> {
        if gone.is_empty() || come.is_empty() {
            return Vec::new();
        }
        let bodies = |version: &'p Version<'a>, all: &[Unmatched<'a>]| -> Vec<(Kind, Text<'p>)> {
            let definitions = all.iter().map(|lone| version.symbols.definition(lone.id));
            definitions
                .map(|definition| (definition.kind, version.body(definition)))
                .collect()
        };
        let (mut olds, mut news) = (bodies(self.then, gone), bodies(self.now, come));
        let mut rests = [Vec::from_iter(0..gone.len()), Vec::from_iter(0..come.len())];
        let mut pairs = equal_bodies(&olds, &news, &mut rests);
        // A body may differ by the other names that changed, and then by an edit.
        for (_, body) in olds.iter_mut().chain(&mut news) {
            *body = body.without(|word| self.unsettled.contains(word));
        }
        pairs.extend(equal_bodies(&olds, &news, &mut rests));
        if rests[0].len() * rests[1].len() <= limits::RENAME_PAIRS {
            let are_alike = |(old, new): &(usize, usize)| {
                let names = [gone[*old].name, come[*new].name];
                olds[*old].0 == news[*new].0
                    && olds[*old]
                        .1
                        .without_names(names)
                        .is_like(&news[*new].1.without_names(names))
            };
            let all: Vec<_> = rests[0]
                .iter()
                .flat_map(|old| rests[1].iter().map(|new| (*old, *new)))
                .collect();
            let alike: Vec<_> = all.iter().copied().filter(are_alike).collect();
            let is_unique = |pair: (usize, usize)| {
                alike
                    .iter()
                    .filter(|other| other.0 == pair.0 || other.1 == pair.1)
                    .eq([&pair])
            };
            pairs.extend(all.into_iter().map(|pair| {
                (
                    pair.0,
                    pair.1,
                    if is_unique(pair) {
                        Likeness::Unique
                    } else {
                        Likeness::None
                    },
                )
            }));
        }
        pairs.sort_unstable_by_key(|(old, new, _)| (*old, *new));
        let placed = |(old, new, likeness): (usize, usize, Likeness)| {
            let is_in_place = gone[old].follows == come[new].follows || olds[old].1.is_telling();
            (
                gone[old],
                come[new],
                if is_in_place {
                    likeness
                } else {
                    Likeness::None
                },
            )
        };
        pairs.into_iter().map(placed).collect()
    }

    fn match_fields(&mut self, old: DefinitionId, new: DefinitionId) {
        let fields = |symbols: &'a Symbols, holder| {
            let mut fields: Vec<_> = symbols.fields_of(holder).iter().collect();
            fields.sort_by_key(|field| field.start);
            Vec::from_iter(
                fields
                    .into_iter()
                    .map(|field| (symbols.text(field.name), field.start)),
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
                .is_some_and(|field| !field.modifiers.contains(Modifiers::UNDECLARED))
        };
        news.retain(|(name, _)| {
            is_declared(self.now.symbols, new, name) || !is_declared(self.then.symbols, old, name)
        });
        let (gone, come) = (unmatched(&olds, &news), unmatched(&news, &olds));
        let places = |all: &[Unmatched<'a>]| -> FxHashMap<&'a str, usize> {
            all.chunk_by(|one, next| one.follows == next.follows)
                .map(|run| (run[0].follows, run.len()))
                .collect()
        };
        let (old_places, new_places) = (places(&gone), places(&come));
        let is_bounded = gone.len() * come.len() <= limits::RENAME_PAIRS;
        let by_place: FxHashMap<_, _> = come.iter().map(|found| (found.follows, found)).collect();
        for lost in &gone {
            let in_place = by_place
                .get(lost.follows)
                .copied()
                .filter(|_| old_places[lost.follows] == 1 && new_places[lost.follows] == 1);
            let others = come.iter().take_while(|_| is_bounded && in_place.is_none());
            for found in in_place.into_iter().chain(others) {
                let spans = [lost.id..u32::MAX, found.id..u32::MAX];
                self.add_member(
                    [lost.name, found.name],
                    self.subjects(Subject::FieldOf, old, new),
                    spans,
                    in_place.is_some(),
                );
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
        if olds == news || now.is_repeated {
            return;
        }
        let gone = olds
            .iter()
            .enumerate()
            .filter(|(_, name)| !news.contains(name));
        let come: Vec<_> = news
            .iter()
            .enumerate()
            .filter(|(_, name)| !olds.contains(name))
            .collect();
        for ((from, lost), (to, found)) in gone
            .flat_map(|lost| come.iter().map(move |found| (lost, *found)))
            .take(limits::RENAME_PAIRS)
        {
            let spans = [then.span.clone(), now.span.clone()];
            self.add_member(
                [lost, found],
                self.subjects(Subject::ParameterOf, old, new),
                spans,
                from == to && olds.len() == news.len(),
            );
        }
    }

    /// Proposes a field or a parameter, each declared in some bytes. Two in one place are alike if their types are.
    fn add_member(
        &mut self,
        names: [&'a str; 2],
        (former, subject): (Subject, Subject),
        spans: [std::ops::Range<u32>; 2],
        is_in_place: bool,
    ) {
        let Some((old, new)) = self
            .then
            .find(names[0], &spans[0])
            .zip(self.now.find(names[1], &spans[1]))
        else {
            return;
        };
        let written_type = |version: &'p Version<'a>, token| {
            let text = version
                .member(token)
                .without_names(names)
                .without(|word| self.unsettled.contains(word));
            let after_name = text
                .0
                .iter()
                .skip_while(|word| !word.is_empty())
                .skip(1)
                .enumerate();
            // Without a type, the value stands for it. A tag repeats the name.
            Vec::from_iter(
                after_name
                    .take_while(|(index, word)| {
                        (**word != "=" || *index == 0) && !word.starts_with('`')
                    })
                    .map(|(_, word)| *word),
            )
        };
        let is_alike = is_in_place && written_type(self.then, old) == written_type(self.now, new);
        self.proposals.push(Proposal {
            old: Named {
                name: names[0],
                subject: former,
                token: Some(old),
            },
            new: Named {
                name: names[1],
                subject,
                token: Some(new),
            },
            likeness: if is_alike {
                Likeness::Unique
            } else {
                Likeness::None
            },
        });
    }
}

/// Pairs those of `rests` whose bodies are equal, and leaves the others there.
fn equal_bodies(
    olds: &[(Kind, Text<'_>)],
    news: &[(Kind, Text<'_>)],
    rests: &mut [Vec<usize>; 2],
) -> Vec<(usize, usize, Likeness)> {
    let mut groups = FxHashMap::<_, [Vec<usize>; 2]>::default();
    for (side, bodies) in [olds, news].into_iter().enumerate() {
        for index in rests[side].drain(..) {
            groups.entry(&bodies[index]).or_default()[side].push(index);
        }
    }
    let mut pairs = Vec::new();
    for [gone, come] in groups.into_values() {
        if gone.len() == come.len() {
            let likeness = if gone.len() == 1 {
                Likeness::Unique
            } else {
                Likeness::ByOrder
            };
            pairs.extend(
                gone.into_iter()
                    .zip(come)
                    .map(|(old, new)| (old, new, likeness)),
            );
        } else {
            rests[0].extend(gone);
            rests[1].extend(come);
        }
    }
    rests.iter_mut().for_each(|rest| rest.sort_unstable());
    pairs
}

/// The types that have no name of their own, in order, under the definition that they follow.
fn unnamed_types(symbols: &Symbols) -> BTreeMap<(&str, &str), Vec<DefinitionId>> {
    let nodes: Vec<_> = symbols.nodes().collect();
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (id, shape) in (0..)
        .zip(&symbols.definitions)
        .filter(|(_, definition)| definition.kind == Kind::Shape)
    {
        let earlier = &nodes
            [..nodes.partition_point(|(node, _)| symbols.definition(*node).line <= shape.line)];
        groups
            .entry((
                earlier.last().map_or("", |(_, name)| name),
                symbols.text(shape.name),
            ))
            .or_default()
            .push(id);
    }
    groups
        .values_mut()
        .for_each(|group| group.sort_by_key(|id| symbols.definition(*id).line));
    groups
}
