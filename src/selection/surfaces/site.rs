//! One view, as surfaces see it.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::bundle::{self, Part, Parts};
use super::{adapters, global};
use crate::analysis::State;
use crate::base::glob::Globs;
use crate::base::path::RepoPath;
use crate::config::{Settings, globs};
use crate::graph::files::bundles;
use crate::graph::walk::{Adjacency, Bundles, Search, components};
use crate::model::edge::GapKind;
use crate::model::language::is_test;
use crate::model::language::{Language, is_auxiliary, is_declaration, is_settings_file};
use crate::model::view::FileId;
use crate::query::calls::{Walk, Walker};
use crate::query::links::Links;
use crate::selection::walks::implicit_pairs;
use crate::selection::walks::link_pairs;
use crate::workspace::{Scope, Workspace};

pub struct Site<'s, 'a> {
    pub state: &'s State<'a>,
    pub packages: Workspace<'s>,
    pub surfaces: BTreeMap<String, Surface>,
    pub globals: FxHashSet<FileId>,
    pub shell: Vec<FileId>,
    /// The source that nothing imports and a known framework may load all the same, under a surface that it shows.
    pub unlisted: Vec<(FileId, Vec<FileId>)>,
    /// The entries, and what frameworks load around them.
    pub shown: FxHashSet<FileId>,
    parts: Parts,
    dependencies: Adjacency,
    dependents: Walker,
    bundles: Bundles,
}

pub struct Surface {
    pub entries: Vec<FileId>,
    /// What its framework loads with it.
    pub around: Vec<FileId>,
}

impl<'s, 'a> Site<'s, 'a> {
    pub fn new(state: &'s State<'a>, settings: &Settings, links: &Links) -> Self {
        let (written, parts, packages) = (
            &settings.values.surfaces,
            Parts::of(state),
            state.workspace(),
        );
        let named = written
            .entries
            .iter()
            .map(|(name, patterns)| (name.clone(), matching(state, patterns)));
        let each = matching(state, &written.each)
            .into_iter()
            .map(|it| (state.path(it).to_string(), vec![it]));
        let (mut surfaces, mut unframed, mut frames) =
            (BTreeMap::new(), Vec::new(), BTreeMap::new());
        for (name, entries) in each.chain(named) {
            let mut around = Vec::new();
            for entry in &entries {
                let own = packages.package_of(*entry);
                let needs: Vec<_> = own
                    .iter()
                    .flat_map(|it| &it.declared.needs)
                    .map(String::as_str)
                    .collect();
                match adapters::around(state, *entry, own.map_or("", |it| &it.folder), &needs) {
                    Some((frame, files)) => {
                        frames.entry(frame).or_insert(*entry);
                        around.extend(files);
                    }
                    None => unframed.push(*entry),
                }
            }
            surfaces.insert(name, Surface { entries, around });
        }
        let shown = surfaces
            .values()
            .flat_map(|it| it.entries.iter().chain(&it.around))
            .copied()
            .collect();
        let (declared, ignored) = (globs(&written.global), globs(&written.ignore));
        let mut holders = Scope::default();
        for entry in unframed {
            // What shows a package's surface may be in any package that depends on it.
            holders.extend(packages.users_of(entry));
        }
        let mut shell = tops(state, &shown, &ignored);
        let mut pairs = bundle::pairs(state);
        // Generated code, such as a table of routes, may gather the files that nothing else imports.
        for user in state
            .sources()
            .filter(|it| generated_imports(state, *it).next().is_some())
        {
            let is_gathered = |it: &&FileId| state.language(**it) == state.language(user);
            pairs.extend(shell.iter().filter(is_gathered).map(|it| (user.0, it.0)));
        }
        let implicit: FxHashSet<_> = implicit_pairs(state).map(|(_, target)| target).collect();
        let is_unaccounted = |file: &FileId| {
            let place = state.path(*file);
            state.language(*file) == Some(Language::Node)
                && !implicit.contains(file)
                && !is_declaration(place)
                && !is_auxiliary(place)
                && !is_settings_file(place)
                && state
                    .facts
                    .module(*file)
                    .is_some_and(|module| !module.is_script)
        };
        let unlisted = frames
            .into_iter()
            .map(|(frame, entry)| {
                (
                    entry,
                    shell
                        .iter()
                        .copied()
                        .filter(|file| is_unaccounted(file) && frame.may_load(state, *file))
                        .collect(),
                )
            })
            .collect();
        shell.retain(|it| packages.is_in(&holders, *it));

        let linked = link_pairs(links).map(|(from, to)| (from.0, to.0));
        let reversed = |(from, to)| (to, from);
        Self {
            globals: state
                .view
                .files()
                .filter(|it| global::is_global(state, &declared, *it))
                .collect(),
            dependencies: Adjacency::new(
                parts.count(),
                pairs.iter().copied().chain(linked.clone()),
            ),
            dependents: Walker::new(
                parts.count(),
                pairs.iter().copied().map(reversed),
                linked.map(reversed),
                bundles(&state.resolution, false),
            ),
            bundles: bundles(&state.resolution, true),
            state,
            packages,
            surfaces,
            shell,
            unlisted,
            shown,
            parts,
        }
    }

    /// All that takes some of the files which this view has.
    pub fn takers_of(&self, files: &[FileId]) -> Walk {
        let present = files.iter().filter(|it| self.state.view.has(**it));
        let nodes =
            present.flat_map(|it| [Part::Whole, Part::Text].map(|part| self.parts.node(part, *it)));
        self.dependents.walk(&Vec::from_iter(nodes))
    }

    /// From where a walk started to a file.
    pub fn via(&self, walk: &Walk, file: FileId) -> Option<Vec<RepoPath>> {
        let chain = walk.chain_to(file.0)?.into_iter();
        let mut paths: Vec<_> = chain
            .map(|it| self.state.path(self.parts.file(it)).clone())
            .collect();
        paths.dedup();
        Some(paths)
    }

    /// The files that some files take, without passing through those that `is_open` refuses.
    pub fn taken_by(
        &self,
        files: impl IntoIterator<Item = FileId>,
        is_open: impl Fn(FileId) -> bool,
    ) -> FxHashSet<FileId> {
        let mut bundled = self.bundles.once();
        let search = Search::new(files.into_iter().map(|it| it.0), |node| {
            let next = self
                .dependencies
                .of(node)
                .iter()
                .copied()
                .chain(bundled(node));
            next.filter(|it| is_open(self.parts.file(*it)))
        });
        let is_taken = |node: &u32| *node != self.parts.node(Part::Effects, self.parts.file(*node));
        search
            .order
            .into_iter()
            .filter(is_taken)
            .map(|it| self.parts.file(it))
            .collect()
    }

    /// The global files that one loads, and the stylesheets of other packages, by name.
    pub fn globals_below(&self, file: FileId) -> BTreeSet<&str> {
        let loaded = self.taken_by([file], |_| true);
        let own = loaded
            .iter()
            .filter(|it| **it != file && self.globals.contains(it));
        let external = loaded
            .iter()
            .flat_map(|it| global::external_stylesheets(self.state, *it));
        own.map(|it| &**self.state.path(*it))
            .chain(external)
            .collect()
    }

    pub fn has_same_imports(&self, other: &Self, file: FileId) -> bool {
        self.dependencies.of(file.0) == other.dependencies.of(file.0)
            && global::external_stylesheets(self.state, file)
                .eq(global::external_stylesheets(other.state, file))
    }

    pub fn is_read(&self, file: FileId) -> bool {
        self.shown.contains(&file)
            || !self
                .state
                .graph
                .importers()
                .of(self.state.node_of(file).0)
                .is_empty()
    }
}

/// The lines on which a file imports what Git ignores.
pub fn generated_imports(state: &State<'_>, file: FileId) -> impl Iterator<Item = u32> {
    let references = state.references(file).iter();
    references
        .filter(|it| it.outcome.gap() == Some(GapKind::Ignored))
        .map(move |it| state.site(file, it.import).line)
}

/// The strongly connected components of source that nothing imports, other than surfaces, tests and what is ignored.
fn tops(state: &State<'_>, shown: &FxHashSet<FileId>, ignored: &Globs) -> Vec<FileId> {
    let is_aside = |it: FileId| is_test(state.path(it)) || ignored.matches(state.path(it));
    // A test of the shell does not make it any less so.
    let is_top = |members: &Vec<u32>| {
        let mut importers = members
            .iter()
            .flat_map(|it| state.graph.importers().of(*it));
        importers.all(|it| members.binary_search(it).is_ok() || is_test(state.path(FileId(*it))))
    };
    let nodes = state
        .sources()
        .filter(|it| state.node_of(*it) == *it)
        .map(|it| (it.0, it.0));
    let all = components(
        state
            .graph
            .edges
            .iter()
            .map(|it| (it.from.0, it.to.0))
            .chain(nodes),
    );
    let members = all.into_iter().filter(is_top).flatten().map(FileId);
    members
        .filter(|it| !shown.contains(it) && !is_aside(*it))
        .collect()
}

/// The files that a surface's patterns match, with their nodes.
fn matching(state: &State<'_>, patterns: &[String]) -> Vec<FileId> {
    let mut files = BTreeSet::new();
    for pattern in patterns {
        let glob = globs(std::slice::from_ref(pattern));
        let start = pattern
            .split(['*', '?', '[', '{', '\\'])
            .next()
            .unwrap_or(pattern);
        let start = start.trim_start_matches("./").trim_matches('/');
        for file in state.view.starting_with(start) {
            if glob.matches(state.path(file)) {
                files.extend([file, state.node_of(file)]);
            }
        }
    }
    files.into_iter().collect()
}
