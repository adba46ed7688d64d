//! Decides which proposed pairings are sure, which are only likely, and which are nothing.
//!
//! One is sure when the two are equal token for token apart from what was itself renamed, or when the change has sent a
//! use from the one to the other. Either way, a use that the change rewrote must differ in the name alone.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::likeness::{Text, Version};
use super::pairing::{self, Likeness, Named, Proposal, Versions};
use super::rewrites::{Rewrites, Site};
use super::{Certainty, FileDiff, Move, Rename, Subject, Succession};
use crate::base::limits;
use crate::base::text::Lines;
use crate::change::Change;
use crate::model::index::types::Modifiers;
use crate::model::view::FileId;
use crate::semantic::{Semantics, Symbol};

/// Why a proposal is sure, from the strongest.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Proof<'t> {
    Confirmed,
    Sent,
    /// The two are equal, given that these names were renamed.
    Equal(Vec<(&'t str, &'t str)>),
}

struct Judge<'j, 'a> {
    change: &'j Change<'a>,
    versions: &'j Versions<'a>,
    rewrites: Rewrites<'a>,
}

impl Succession {
    pub fn of(change: &Change<'_>) -> Self {
        let (diffs, store) = (
            Vec::from_iter(change.definitions().files()),
            &*change.analysis.store,
        );
        let versions = Versions {
            old: diffs
                .iter()
                .filter_map(|diff| Some((diff.old?, Version::of(change.before, store, diff.old?)?)))
                .collect(),
            new: diffs
                .iter()
                .filter_map(|diff| Some((diff.new?, Version::of(change.after, store, diff.new?)?)))
                .collect(),
        };
        let proposals = pairing::propose(&diffs, &versions);
        let mut judge = Judge {
            change,
            versions: &versions,
            rewrites: Rewrites::default(),
        };
        let names: FxHashSet<_> = proposals
            .iter()
            .filter(|pair| !pair.is_move())
            .flat_map(|pair| [pair.old.name, pair.new.name])
            .collect();
        for (old, new) in diffs
            .iter()
            .filter_map(|diff| diff.old.zip(diff.new))
            .filter(|_| !names.is_empty())
        {
            judge
                .rewrites
                .add(&versions.old[&old], &versions.new[&new], &names);
        }
        let mut proofs: Vec<_> = proposals.iter().map(|pair| judge.proof(pair)).collect();
        drop_contested(&proposals, &mut proofs);
        let renamed = drop_unfounded(&proposals, &mut proofs);

        let sure = || {
            proposals
                .iter()
                .zip(&proofs)
                .filter(|(_, proof)| proof.is_some())
                .map(|(pair, _)| pair)
        };
        let (olds, news): (FxHashSet<_>, FxHashSet<_>) =
            sure().map(|pair| (pair.old.key(), pair.new.key())).unzip();
        let mut all = Self::default();
        for (pair, proof) in proposals.iter().zip(&proofs) {
            let is_likely = pair.likeness != Likeness::None
                && !olds.contains(&pair.old.key())
                && !news.contains(&pair.new.key());
            if proof.is_some() || is_likely {
                all.add(
                    &versions,
                    pair,
                    if proof.is_some() {
                        Certainty::Sure
                    } else {
                        Certainty::Likely
                    },
                );
            }
        }
        all.likely_files = diffs
            .iter()
            .filter(|diff| diff.old != diff.new && !judge.is_sure_move(diff, &renamed))
            .filter_map(|diff| diff.old)
            .collect();
        all
    }

    fn add(&mut self, versions: &Versions<'_>, pair: &Proposal<'_>, certainty: Certainty) {
        let (old, new) = (pair.old.subject.symbol(), pair.new.subject.symbol());
        if pair.is_move() {
            return self
                .moves
                .entry(pair.old.name.into())
                .or_default()
                .push(Move {
                    old,
                    new,
                    certainty,
                });
        }
        let version = &versions.new[&new.file];
        let line = match pair.new.subject {
            Subject::FieldOf(holder) => version
                .symbols
                .field(holder.id, pair.new.name)
                .map(|field| field.line),
            Subject::ParameterOf(_) => pair.new.token.map(|token| {
                Lines::new(version.source().0).line_of(version.source().1[token].start as usize)
            }),
            Subject::Definition(_) => None,
        };
        let line = line.unwrap_or(version.symbols.definition(new.id).line);
        let rename = Rename {
            old: pair.old.name.into(),
            new: pair.new.name.into(),
            former: pair.old.subject,
            subject: pair.new.subject,
            line,
            certainty,
        };
        self.renames
            .entry(rename.old.clone())
            .or_default()
            .push(rename);
    }
}

impl Proposal<'_> {
    fn is_move(&self) -> bool {
        self.old.name == self.new.name
    }
}

impl<'a> Named<'a> {
    fn key(&self) -> (&'a str, Subject) {
        (self.name, self.subject)
    }

    /// The bytes that declare it, in which its name is no use.
    fn span(&self, version: &Version<'_>) -> Range<u32> {
        match self.token {
            Some(token) => version.source().1[token].start..version.source().1[token].end,
            None => version
                .symbols
                .definition(self.subject.symbol().id)
                .span
                .clone(),
        }
    }

    fn text<'v>(&self, version: &'v Version<'_>) -> Text<'v> {
        self.token.map_or_else(
            || version.definition(version.symbols.definition(self.subject.symbol().id)),
            |token| version.member(token),
        )
    }
}

/// What has two successors with the same proof has none. Copies may be merged into one, but two names may not.
fn drop_contested(proposals: &[Proposal<'_>], proofs: &mut [Option<Proof<'_>>]) {
    let mut claims = FxHashMap::<_, Vec<_>>::default();
    for (index, pair) in proposals
        .iter()
        .enumerate()
        .filter(|(index, _)| proofs[*index].is_some())
    {
        claims
            .entry((true, pair.old.key()))
            .or_default()
            .push(index);
        claims
            .entry((false, pair.new.key()))
            .or_default()
            .extend((!pair.is_move()).then_some(index));
    }
    let rank = |index: &usize| {
        proofs[*index].as_ref().map(|proof| {
            if let Proof::Equal(_) = proof {
                Proof::Equal(Vec::new())
            } else {
                proof.clone()
            }
        })
    };
    let mut losers = Vec::new();
    for claimants in claims.values_mut().filter(|claimants| claimants.len() > 1) {
        claimants.sort_by_key(rank);
        losers.extend_from_slice(
            &claimants[usize::from(rank(&claimants[0]) != rank(&claimants[1]))..],
        );
    }
    losers.into_iter().for_each(|index| proofs[index] = None);
}

/// Drops the proofs that rest on a rename which has none. Gives the renames that stand.
fn drop_unfounded<'a>(
    proposals: &[Proposal<'a>],
    proofs: &mut [Option<Proof<'_>>],
) -> FxHashSet<(&'a str, &'a str)> {
    for round in 0.. {
        let sure = proposals
            .iter()
            .zip(&*proofs)
            .filter(|(_, proof)| proof.is_some());
        let renamed: FxHashSet<_> = sure
            .map(|(pair, _)| (pair.old.name, pair.new.name))
            .collect();
        let is_unfounded = |proof: &mut Proof<'_>| matches!(proof, Proof::Equal(needs) if round > limits::NAME_CHAIN || !needs.iter().all(|need| renamed.contains(need)));
        if proofs
            .iter_mut()
            .filter_map(|proof| proof.take_if(is_unfounded))
            .count()
            == 0
        {
            return renamed;
        }
    }
    FxHashSet::default()
}

impl<'j> Judge<'j, '_> {
    fn proof(&self, pair: &Proposal<'_>) -> Option<Proof<'j>> {
        let (old, new) = (pair.old.subject.symbol(), pair.new.subject.symbol());
        let (then, now) = (&self.versions.old[&old.file], &self.versions.new[&new.file]);
        if self.is_confirmed(pair, then, now) {
            return Some(Proof::Confirmed);
        }
        let (before, after) = (
            self.change.before.semantics(),
            self.change.after.semantics(),
        );
        let is_sent_in = |file: &FileId| {
            self.change
                .old_file(*file)
                .is_some_and(|earlier| refers(&before, earlier, &pair.old))
                && refers(&after, *file, &pair.new)
        };
        let equal = || {
            (pair.likeness == Likeness::Unique)
                .then(|| equality(pair, then, now))
                .flatten()
                .map(Proof::Equal)
        };
        if pair.is_move() {
            return equal()
                .filter(|proof| *proof == Proof::Equal(Vec::new()))
                .or_else(|| {
                    self.versions
                        .new
                        .keys()
                        .any(is_sent_in)
                        .then_some(Proof::Sent)
                })
                .or_else(equal);
        }
        let is_use = |site: &Site, named: &Named<'_>, version: &Version<'_>| {
            let lies_in = |span: &Range<u32>| {
                site.file == new.file && site.offset.is_some_and(|offset| span.contains(&offset))
            };
            let is_in_reach = match named.subject {
                Subject::ParameterOf(function) => {
                    site.file != new.file || lies_in(&version.symbols.definition(function.id).span)
                }
                _ => true,
            };
            is_in_reach && !lies_in(&named.span(version))
        };
        let evidence = self.rewrites.evidence(
            (pair.old.name, &|site| is_use(site, &pair.old, then)),
            (pair.new.name, &|site| is_use(site, &pair.new, now)),
        );
        let needs_no_other =
            |proof: &Proof<'_>| *proof == Proof::Equal(vec![(pair.old.name, pair.new.name)]);
        match equal() {
            _ if evidence.is_contradicted => None,
            Some(proof) if needs_no_other(&proof) => Some(proof),
            _ if evidence.sent_in.iter().any(is_sent_in) => Some(Proof::Sent),
            equal => equal,
        }
    }

    /// Whether the author has named the pair: by its names, by as much of its holders as they like, or by its files.
    fn is_confirmed(&self, pair: &Proposal<'_>, then: &Version<'_>, now: &Version<'_>) -> bool {
        let is_called = |written: &str, named: &Named<'_>, version: &Version<'_>| {
            let (path, name) = written
                .rsplit_once('#')
                .unwrap_or((version.state.path(version.file), written));
            let holder = version.symbols.text(
                version
                    .symbols
                    .definition(named.subject.symbol().id)
                    .qualified,
            );
            let whole = if named.token.is_some() {
                format!(".{holder}.{}", named.name)
            } else {
                format!(".{holder}")
            };
            path == &**version.state.path(version.file)
                && whole.ends_with(&format!(".{}", name.replace("::", ".")))
        };
        self.change
            .settings
            .renames
            .iter()
            .any(|(old, new)| is_called(old, &pair.old, then) && is_called(new, &pair.new, now))
    }

    fn is_sure_move(&self, diff: &FileDiff, renamed: &FxHashSet<(&str, &str)>) -> bool {
        let (change, before, after) = (self.change, self.change.before, self.change.after);
        let Some((old, new)) = diff.old.zip(diff.new) else {
            return true;
        };
        let tokens = (
            before.facts.surface(old).map(|surface| surface.tokens),
            after.facts.surface(new).map(|surface| surface.tokens),
        );
        let is_confirmed = |(from, to): &(String, String)| {
            let inner = crate::base::path::below(before.path(old), from.trim_end_matches('/'));
            inner.is_some()
                && inner == crate::base::path::below(after.path(new), to.trim_end_matches('/'))
        };
        let is_equal = || {
            let [then, now] = [&self.versions.old[&old], &self.versions.new[&new]]
                .map(|version| version.text(0..version.source().1.len()));
            then.replacements(&now)
                .is_some_and(|needs| needs.iter().all(|need| renamed.contains(need)))
        };
        let is_sent = || {
            let earlier: FxHashSet<_> = before
                .imports_of(before.node_of(old))
                .filter_map(|edge| change.new_file(edge.holder))
                .collect();
            after
                .imports_of(after.node_of(new))
                .any(|edge| earlier.contains(&edge.holder))
        };
        tokens.0 == tokens.1
            || change.settings.renames.iter().any(is_confirmed)
            || is_sent()
            || is_equal()
    }
}

/// The names that must have been renamed for the two to be equal. `None` when they differ in more than that.
fn equality<'v>(
    pair: &Proposal<'_>,
    then: &'v Version<'_>,
    now: &'v Version<'_>,
) -> Option<Vec<(&'v str, &'v str)>> {
    if let (Subject::Definition(old), Subject::Definition(new)) =
        (pair.old.subject, pair.new.subject)
    {
        let outline = |version: &Version<'_>, symbol: Symbol, name: &str| {
            let definition = version.symbols.definition(symbol.id);
            let words = version.symbols.decorators(definition).flat_map(|text| {
                text.split_inclusive(|letter: char| !letter.is_alphanumeric() && letter != '_')
            });
            let decorators: String = words
                .map(|word| word.strip_prefix(name).unwrap_or(word).trim())
                .collect();
            (
                definition.kind,
                definition.modifiers - Modifiers::PRIVATE,
                decorators,
            )
        };
        if outline(then, old, pair.old.name) != outline(now, new, pair.new.name) {
            return None;
        }
    }
    let unquoted = |word: &'v str, name: &str| {
        Some(word.trim_matches(['"', '\'']))
            .filter(|bare| *bare == name && pair.old.token.is_some())
            .unwrap_or(word)
    };
    let mut needs = pair.old.text(then).replacements(&pair.new.text(now))?;
    // A key may be declared in quotes.
    if let Some((old, new)) = needs.first_mut() {
        (*old, *new) = (unquoted(old, pair.old.name), unquoted(new, pair.new.name));
    }
    Some(needs)
}

/// Whether a file has a use or an import that leads to something.
fn refers(semantics: &Semantics<'_>, file: FileId, named: &Named<'_>) -> bool {
    let (Some(symbols), names, symbol) = (
        semantics.symbols(file),
        &semantics.names,
        named.subject.symbol(),
    ) else {
        return false;
    };
    let meanings = |name| {
        symbols
            .uses()
            .iter()
            .filter(move |used| symbols.last_name_of(used.expression) == Some(name))
            .map(|used| semantics.resolve(file, used.expression))
    };
    match named.subject {
        Subject::Definition(_) => {
            let mut imports = (0..)
                .zip(names.facts.imports(file))
                .flat_map(|(index, import)| {
                    let taken = (0..)
                        .zip(&import.selectors)
                        .filter(|(_, selector)| selector.name == named.name);
                    taken.map(move |(at, _)| {
                        semantics.value_of_lookup(names.imported(file, index, Some(at)))
                    })
                });
            imports.any(|value| value.definition() == Some(symbol))
                || meanings(named.name).any(|meaning| meaning.named().any(|own| own == symbol))
        }
        Subject::FieldOf(_) => {
            let mut literals = symbols.applications.iter().filter(|literal| {
                literal
                    .named
                    .iter()
                    .any(|(key, _)| symbols.text(*key) == named.name)
            });
            meanings(named.name).any(|meaning| meaning.field_of == Some(symbol))
                || literals.any(|literal| {
                    semantics.resolve(file, literal.subject).certain_symbol() == Some(symbol)
                })
                || meanings(symbol.name(semantics)).any(|meaning| meaning.names == Some(symbol))
        }
        Subject::ParameterOf(_) => {
            file == symbol.file
                || meanings(symbol.name(semantics)).any(|meaning| meaning.names == Some(symbol))
        }
    }
}
