//! What one worktree's change could break in another's, or have broken by it. Two that share none of it need no merge.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::analysis::State;
use crate::base::path::{self, RepoPath};
use crate::base::text::{lines_only_in, words_of};
use crate::change::Change;
use crate::change::definitions::{Extent, FileDiff};
use crate::graph::walk::Search;
use crate::model::language::holds_migrations;
use crate::model::view::FileId;
use crate::semantic::Symbol;

/// So many equal lines, each this long, may be part of a copy.
const COPIED_LINES: usize = 3;
const TELLING_LINE: usize = 12;

#[derive(Default)]
pub struct Footprint {
    /// The changed files, the folders that it empties or adds migrations to, and the packages that it adds names to.
    places: FxHashSet<String>,
    /// The files that now offer less, or something else.
    reshaped: FxHashSet<RepoPath>,
    /// The files that have a new import.
    rewired: FxHashSet<RepoPath>,
    /// All that the changed files load.
    loaded: FxHashSet<RepoPath>,
    /// The words that left a file, and the names of deleted files.
    lost: FxHashSet<String>,
    written: FxHashSet<String>,
    lines: FxHashSet<String>,
    /// Hashes of the contents of its new files.
    contents: FxHashSet<[u8; 32]>,
    alters_manifest: bool,
}

impl Footprint {
    pub fn of(change: &Change<'_>) -> Self {
        let (before, after, mut own) = (change.before, change.after, Self::default());
        for file in change.files.iter().copied() {
            let (place, [then, now]) = (
                after.path(file),
                [before, after].map(|state| state.view.read(file).unwrap_or_default()),
            );
            let (kept, added) = (
                FxHashSet::from_iter(words_of(&now)),
                lines_only_in(&now, &then),
            );
            own.lost.extend(
                words_of(&then)
                    .filter(|word| !kept.contains(word))
                    .map(String::from),
            );
            own.written
                .extend(added.iter().copied().flat_map(words_of).map(String::from));
            own.lines.extend(
                added
                    .into_iter()
                    .filter(|line| line.len() >= TELLING_LINE)
                    .map(String::from),
            );
            own.places.insert(place.to_string());
            own.places.extend(
                path::ancestors(path::parent(place))
                    .filter(|folder| holds_migrations(folder))
                    .map(String::from),
            );
            own.contents.extend(
                after
                    .view
                    .content(file)
                    .filter(|_| !before.view.has(file))
                    .map(|content| content.0),
            );
            own.alters_manifest |= after.view.class(file).is_manifest;
            if !after.view.has(file) {
                own.lost.extend(words_of(place).map(String::from));
                own.reshaped.insert(place.clone());
            }
        }
        for (file, diff) in &change.definitions().at_path {
            let (node, place) = (after.node_of(*file), after.path(*file));
            let targets = |state: &State<'_>| {
                BTreeSet::from_iter(state.imports_of(state.node_of(*file)).map(|edge| edge.to))
            };
            own.rewired.extend(
                (!targets(after).is_subset(&targets(before))).then(|| after.path(node).clone()),
            );
            own.reshaped.extend(
                offers_otherwise(change, diff)
                    .then(|| [place.clone(), after.path(node).clone()])
                    .into_iter()
                    .flatten(),
            );
            own.places.extend(diff.added().map(|symbol| {
                format!(
                    "{}\0{}",
                    path::parent(place),
                    symbol.qualified_name(&after.semantics())
                )
            }));
        }
        let starts = change
            .sources()
            .filter(|file| after.view.has(*file))
            .map(|file| after.node_of(file).0);
        let loaded = Search::new(starts, |node| {
            after
                .graph
                .edges_from(FileId(node))
                .iter()
                .map(|edge| edge.to.0)
        })
        .order;
        own.loaded = loaded
            .into_iter()
            .flat_map(|node| after.members(FileId(node)))
            .map(|file| after.path(file).clone())
            .collect();
        own
    }

    pub fn may_meet(&self, other: &Self) -> bool {
        let may_upset = |one: &Self, other: &Self| {
            one.alters_manifest
                || !one.reshaped.is_disjoint(&other.loaded)
                || !one.lost.is_disjoint(&other.written)
        };
        let may_close_cycle =
            !(self.rewired.is_disjoint(&other.loaded) || other.rewired.is_disjoint(&self.loaded));
        let may_be_copies = self.lines.intersection(&other.lines).count() >= COPIED_LINES
            || !self.contents.is_disjoint(&other.contents);
        !self.places.is_empty()
            && !other.places.is_empty()
            && (!self.places.is_disjoint(&other.places)
                || !self.lost.is_disjoint(&other.lost)
                || may_upset(self, other)
                || may_upset(other, self)
                || may_close_cycle
                || may_be_copies)
    }
}

/// A new top-level definition breaks no user, but a new member may be one that others must supply.
fn offers_otherwise(change: &Change<'_>, diff: &FileDiff) -> bool {
    let (Some(old), Some(new)) = (diff.old, diff.new) else {
        return diff.new.is_none();
    };
    let after = change.after.semantics();
    let is_of_old_holder = |symbol| {
        Symbol::holder(symbol, &after).is_some_and(|holder| change.former(holder).is_some())
    };
    let has_lost_binding = change
        .before
        .facts
        .surface(old)
        .zip(change.after.facts.get(new))
        .is_none_or(|(then, now)| {
            then.exports
                .iter()
                .any(|export| now.export(&export.name).is_none())
        });
    let has_lost_import = change.before.facts.imports(old).iter().any(|import| {
        change
            .after
            .facts
            .imports(new)
            .iter()
            .all(|own| own.specifier != import.specifier)
    });
    has_lost_binding
        || has_lost_import
        || diff.fields.iter().any(|field| {
            field.old.is_some()
                || field
                    .new
                    .zip(after.symbols(new))
                    .is_some_and(|(index, now)| {
                        change
                            .former(Symbol {
                                file: new,
                                id: now.fields[index].class,
                            })
                            .is_some()
                    })
        })
        || diff.definitions.iter().any(|changed| {
            changed.extent > Extent::Body
                && (changed.old.is_some() || changed.new.is_some_and(is_of_old_holder))
        })
}
