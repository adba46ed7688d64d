//! The two states that every rule compares, and which file or node of one is which of the other.

mod alterations;
mod continuity;
pub mod definitions;
mod exposure;
mod lost_names;
pub mod surface;
mod suspects;
mod tests;

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use self::continuity::Continuity;
use self::definitions::{DefinitionDiff, Succession};
use self::surface::PublicSurface;
use self::suspects::Suspects;
use self::tests::TestDiff;
use crate::analysis::{Analysis, State};
use crate::base::error::Result;
use crate::base::path;
use crate::capture::GeneratedAttributes;
use crate::config::Settings;
use crate::languages::leftovers::LostNames;
use crate::model::facts::Import;
use crate::model::language::{is_minified, is_shared_manifest};
use crate::model::view::FileId;
use crate::report::Gap;
use crate::semantic::Symbol;

pub struct Change<'a> {
    pub analysis: &'a Analysis<'a>,
    pub before: &'a State<'a>,
    pub after: &'a State<'a>,
    pub settings: &'a Settings,
    /// Every file whose content, mode or presence differs. One that a repair has only respelled counts as it was.
    pub files: Vec<FileId>,
    /// The changed nodes of source, each in the states that have it.
    pub nodes: Vec<NodeChange>,
    continuity: Continuity,
    attributes: GeneratedAttributes,
    touched: OnceLock<Vec<FileId>>,
    suspects: OnceLock<Suspects>,
    definitions: OnceLock<DefinitionDiff>,
    succession: OnceLock<Succession>,
    lost_names: OnceLock<LostNames>,
    tests: OnceLock<TestDiff>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct NodeChange {
    /// The after node, or the before node if it is deleted.
    pub id: FileId,
    pub before: Option<FileId>,
    pub after: Option<FileId>,
}

impl<'a> Change<'a> {
    /// The same after view against another base.
    pub fn against(&self, before: &'a State<'a>) -> Result<Self> {
        Self::between(self.analysis, before, self.after, self.settings)
    }

    pub fn between(
        analysis: &'a Analysis<'a>,
        before: &'a State<'a>,
        after: &'a State<'a>,
        settings: &'a Settings,
    ) -> Result<Self> {
        Self::paired_as(after, analysis, before, after, settings)
    }

    /// With the moves of the after view as it was captured, which an amendment of a small file could hide.
    pub fn amended(
        analysis: &'a Analysis<'a>,
        before: &'a State<'a>,
        after: &'a State<'a>,
    ) -> Result<Self> {
        Self::paired_as(&analysis.after, analysis, before, after, &analysis.settings)
    }

    fn paired_as(
        paired: &State<'_>,
        analysis: &'a Analysis<'a>,
        before: &'a State<'a>,
        after: &'a State<'a>,
        settings: &'a Settings,
    ) -> Result<Self> {
        let mut files = after.view.differences(before.view);
        files.retain(|file| !after.facts.is_respelled(*file));
        let continuity = Continuity::new(before, paired, &files, settings.is_strict());
        let attributes = GeneratedAttributes::of(after.view)?;
        let mut change = Self {
            analysis,
            before,
            after,
            settings,
            files,
            nodes: Vec::new(),
            continuity,
            attributes,
            touched: OnceLock::new(),
            suspects: OnceLock::new(),
            definitions: OnceLock::new(),
            succession: OnceLock::new(),
            lost_names: OnceLock::new(),
            tests: OnceLock::new(),
        };

        let mut nodes = BTreeSet::new();
        let mut note = |before: Option<FileId>, after: Option<FileId>| {
            nodes.extend(after.or(before).map(|id| NodeChange { id, before, after }))
        };
        for file in change.sources() {
            if after.language(file).is_some() {
                note(
                    change.old_node(after.node_of(file)),
                    Some(after.node_of(file)),
                );
            }
            if before.language(file).is_some() {
                let new = change.new_node(before.node_of(file));
                note(
                    new.and_then(|new| change.old_node(new))
                        .or(Some(before.node_of(file))),
                    new,
                );
            }
        }
        change.nodes = nodes.into_iter().collect();
        Ok(change)
    }

    /// The files of the after view that were edited, or whose imports now lead elsewhere.
    pub fn touched(&self) -> &[FileId] {
        self.touched.get_or_init(|| {
            let (before, after) = (self.before, self.after);
            if Arc::ptr_eq(&before.resolution, &after.resolution) {
                return self
                    .files
                    .iter()
                    .copied()
                    .filter(|file| after.facts.get(*file).is_some())
                    .collect();
            }
            let is_touched = |file: &FileId| {
                self.is_edited(*file) || after.references(*file) != before.references(*file)
            };
            after.facts.files().filter(is_touched).collect()
        })
    }

    pub fn suspects(&self) -> &Suspects {
        once(&self.suspects, || Suspects::of(self))
    }

    pub fn definitions(&self) -> &DefinitionDiff {
        once(&self.definitions, || DefinitionDiff::of(self))
    }

    pub fn succession(&self) -> &Succession {
        // The pairing runs on one thread, so the many findings that ask for it can wait.
        self.definitions();
        self.succession.get_or_init(|| Succession::of(self))
    }

    pub fn tests(&self) -> &TestDiff {
        once(&self.tests, || TestDiff::of(self))
    }

    pub fn lost_names(&self) -> &LostNames {
        once(&self.lost_names, || lost_names::of(self))
    }

    /// The gaps of the after view that the same file did not have before.
    pub fn introduced_gaps(&self) -> Vec<Gap> {
        let mut introduced = Vec::new();
        // A manifest that the change breaks is one finding, and not a gap for each import that it governs.
        for file in self
            .touched()
            .iter()
            .copied()
            .filter(|file| !self.breaks_manifest(*file))
        {
            let mut earlier = FxHashMap::<_, usize>::default();
            // A file that moves rewrites its relative paths, so there only their last names are compared.
            let is_moved = self.old_file(file) != Some(file);
            let key = |gap: &Gap| {
                (
                    gap.kind,
                    if is_moved {
                        path::file_name(&gap.specifier)
                    } else {
                        &gap.specifier
                    }
                    .to_owned(),
                )
            };
            for gap in self
                .old_file(file)
                .into_iter()
                .flat_map(|old| self.before.gaps_in(old))
            {
                *earlier.entry(key(&gap)).or_default() += 1;
            }
            for gap in self.after.gaps_in(file) {
                match earlier.get_mut(&key(&gap)) {
                    Some(count) if *count > 0 => *count -= 1,
                    _ => introduced.push(gap),
                }
            }
        }
        introduced
    }

    pub fn is_edited(&self, file: FileId) -> bool {
        let content = |state: &State<'_>| {
            state
                .view
                .entry(file)
                .map(|entry| (entry.content, entry.mode.is_opaque()))
        };
        content(self.before) != content(self.after) && !self.after.facts.is_respelled(file)
    }

    /// Whether a file of the after view has bytes that it did not have, under this name or its old one.
    pub fn is_written(&self, file: FileId) -> bool {
        self.old_file(file)
            .and_then(|old| self.before.view.content(old))
            != self.after.view.content(file)
            && !self.after.facts.is_respelled(file)
    }

    /// The source files whose content differs.
    pub fn sources(&self) -> impl Iterator<Item = FileId> {
        let is_source = |file: FileId| {
            self.after
                .language(file)
                .or(self.before.language(file))
                .is_some()
        };
        self.files
            .iter()
            .copied()
            .filter(move |file| self.is_edited(*file) && is_source(*file))
    }

    /// What a file of the after view was called before, if it existed.
    pub fn old_file(&self, file: FileId) -> Option<FileId> {
        if self.before.view.has(file) {
            Some(file)
        } else {
            self.continuity.old_name(file)
        }
    }

    pub fn new_file(&self, file: FileId) -> Option<FileId> {
        if self.after.view.has(file) {
            Some(file)
        } else {
            self.continuity.new_name(file)
        }
    }

    /// A definition of the after view as it was before, if it had the same name. One with no name goes by its place.
    pub fn former(&self, symbol: Symbol) -> Option<Symbol> {
        let (file, now) = (
            self.old_file(symbol.file)?,
            self.after.symbols(symbol.file)?,
        );
        Some(Symbol {
            file,
            id: definitions::counterpart(now, symbol.id, self.before.symbols(file)?)?,
        })
    }

    pub fn old_node(&self, node: FileId) -> Option<FileId> {
        counterpart(node, self.after, self.before, |file| self.old_file(file))
    }

    pub fn new_node(&self, node: FileId) -> Option<FileId> {
        counterpart(node, self.before, self.after, |file| self.new_file(file))
    }

    /// Judged by the after view where it has the file, so that dropping a marker does not make old code new.
    pub fn is_generated(&self, file: FileId) -> bool {
        let (state, file) = self
            .new_file(file)
            .map_or((self.before, file), |new| (self.after, new));
        let path = state.path(file);
        state
            .facts
            .module(file)
            .is_some_and(|module| module.is_generated)
            || is_minified(path)
            || is_migration(path)
            || self.attributes.covers(path)
    }

    /// The files of a node that people write.
    pub fn written_members(
        &self,
        state: &'a State<'a>,
        node: Option<FileId>,
    ) -> impl Iterator<Item = FileId> {
        node.into_iter()
            .flat_map(|node| state.members(node))
            .filter(|file| !self.is_generated(*file))
    }

    /// The before and after surfaces of a changed node.
    pub fn surfaces(&self, node: NodeChange) -> [PublicSurface<'a>; 2] {
        [(self.before, node.before), (self.after, node.after)]
            .map(|(state, node)| PublicSurface::of(state, self.written_members(state, node)))
    }

    /// Whether a file's earlier version could not be read in full.
    pub fn was_damaged(&self, file: FileId) -> bool {
        self.old_file(file)
            .and_then(|old| self.before.facts.module(old))
            .is_some_and(|module| module.fault.is_some())
    }

    /// Whether a manifest that governed a file's earlier version was malformed and no longer is.
    pub fn had_broken_manifest(&self, file: FileId) -> bool {
        self.is_manifest_broken_only_in(self.before, self.after, file)
    }

    /// Whether the change makes a manifest of this file's language unreadable.
    pub fn breaks_manifest(&self, file: FileId) -> bool {
        self.is_manifest_broken_only_in(self.after, self.before, file)
    }

    fn is_manifest_broken_only_in(
        &self,
        state: &State<'_>,
        other: &State<'_>,
        file: FileId,
    ) -> bool {
        let is_whole_in_other = |manifest: FileId| {
            other
                .resolution
                .problems
                .iter()
                .all(|it| it.file != manifest)
        };
        let mut problems = state.resolution.problems.iter();
        problems.any(|problem| {
            Some(problem.language) == self.after.language(file)
                && is_whole_in_other(problem.file)
                && self.is_governed_by(problem.file, file)
        })
    }

    /// A manifest governs the files below it, and those whose imports it turns out to decide.
    pub fn is_governed_by(&self, manifest: FileId, file: FileId) -> bool {
        let folder = path::parent(self.after.path(manifest));
        let leads_below = |state: &State<'_>| {
            let mut targets = state.graph.edges_from(state.node_of(file)).iter();
            targets.any(|edge| path::is_within(state.path(edge.to), folder))
        };
        is_shared_manifest(self.after.path(manifest))
            || path::is_within(self.after.path(file), folder)
            || leads_below(self.after)
            || leads_below(self.before)
    }

    /// Whether an import was already written, where a parse failure or a broken manifest hid its target.
    pub fn was_hidden(&self, file: FileId, import: Option<&Import>) -> bool {
        let Some((old, import)) = self.old_file(file).zip(import) else {
            return false;
        };
        let was_seen = self
            .before
            .facts
            .imports(old)
            .iter()
            .any(|it| it.specifier == import.specifier && it.timing == import.timing);
        if was_seen {
            return self.had_broken_manifest(file);
        }
        let last_name = import.specifier.rsplit("::").next().unwrap_or("");
        let was_written = || {
            self.before
                .view
                .read(old)
                .is_none_or(|text| text.contains(last_name))
        };
        self.before.failure_line(old).is_some() && was_written()
    }
}

/// Not `get_or_init` alone: the work is parallel, and a thread that waited here could be the one that it needs.
fn once<T>(cell: &OnceLock<T>, work: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let done = work();
        cell.get_or_init(|| done)
    })
}

/// A database migration repeats others, and may not be changed once it has run.
fn is_migration(file: &str) -> bool {
    let is_numbered = path::file_name(file).starts_with(|first: char| first.is_ascii_digit())
        || path::file_name(path::parent(file)).starts_with(|first: char| first.is_ascii_digit());
    (is_numbered && path::has_folder(file, &["migrations", "migrate", "migration"]))
        || (path::file_name(path::parent(file)) == "versions"
            && path::has_folder(file, &["alembic", "migrations"]))
}

/// A Go package is its folder, whichever file names it. One whose folder is new is followed through its files.
fn counterpart(
    node: FileId,
    own: &State<'_>,
    other: &State<'_>,
    follow: impl Fn(FileId) -> Option<FileId>,
) -> Option<FileId> {
    let (own_packages, other_packages) = (&own.resolution.units, &other.resolution.units);
    if !own_packages.is_member(node) {
        return follow(node).filter(|file| !other_packages.is_member(*file));
    }
    other_packages
        .in_folder(path::parent(own.path(node)))
        .or_else(|| {
            let has_moved = |file: &FileId| {
                other_packages.is_member(*file)
                    && own_packages
                        .in_folder(path::parent(other.path(*file)))
                        .is_none()
            };
            own.members(node)
                .filter_map(follow)
                .find(has_moved)
                .map(|file| other.node_of(file))
        })
}
