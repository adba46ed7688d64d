//! `opcore affected`: the declared surfaces that a change can alter. A wrong "unaffected" ships a regression, so
//! any doubt answers `all`.

mod global;

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::calls::Walk;
use super::links::Links;
use super::selection::{
    Pair, changed_files, implicit_pairs, link_pairs, package_pairs, toward_dependents, via, walk,
    widening,
};
use super::unknown::open_imports;
use crate::analysis::{Analysis, Options, State};
use crate::base::error::{Error, IssueCode, Result};
use crate::base::limits;
use crate::base::text::{counted, listed};
use crate::capture::Selection;
use crate::config::{Settings, globs};
use crate::graph::files::bundles;
use crate::graph::walk::{Adjacency, Bundles, Search, components};
use crate::model::edge::EdgeKind;
use crate::model::language::{Dialect, is_test};
use crate::model::view::FileId;
use crate::report::query::{
    AffectedReport, AffectedSchema, AffectedSurface, Extent, SkippedSurface, Widening, WideningCode,
};

pub fn run(
    selection: &Selection,
    options: &Options<'_>,
    force_all: bool,
) -> Result<AffectedReport> {
    super::answer(selection, options, |analysis| ask(analysis, force_all))
}

/// One view, as surfaces see it.
struct SurfaceView<'s, 'a> {
    state: &'s State<'a>,
    /// The entry files of each surface, in the order of the configuration.
    entries: Vec<Vec<FileId>>,
    is_entry: FxHashSet<FileId>,
    globals: FxHashSet<FileId>,
    shell: FxHashSet<FileId>,
    dependencies: Adjacency,
    bundles: Bundles,
    from_change: Walk,
}

impl<'s, 'a> SurfaceView<'s, 'a> {
    fn new(state: &'s State<'a>, settings: &Settings, links: &Links, changed: &[FileId]) -> Self {
        let (view, surfaces) = (state.view, &settings.values.surfaces);
        let entries = surfaces.entries.values();
        let entries: Vec<_> = entries.map(|patterns| matching(state, patterns)).collect();
        let is_entry: FxHashSet<_> = entries.iter().flatten().copied().collect();
        let pairs = bundled_pairs(state);
        let declared = globs(&surfaces.global);
        let numbered = pairs
            .iter()
            .copied()
            .chain(link_pairs(links))
            .map(|(from, to)| (from.0, to.0));
        Self {
            shell: shell(state, &is_entry),
            bundles: bundles(&state.resolution, true),
            globals: view
                .files()
                .filter(|file| global::is_global(state, &declared, *file))
                .collect(),
            dependencies: Adjacency::new(view.id_count(), numbered),
            from_change: walk(
                &toward_dependents(state, &pairs, links),
                changed.iter().copied().filter(|file| view.has(*file)),
            ),
            state,
            entries,
            is_entry,
        }
    }

    fn reached_from(&self, files: impl IntoIterator<Item = FileId>) -> Search {
        let mut bundled = self.bundles.once();
        Search::new(files.into_iter().map(|file| file.0), |node| {
            self.dependencies
                .of(node)
                .iter()
                .copied()
                .chain(bundled(node))
        })
    }

    /// The global files that one loads, and the stylesheets of other packages, by name.
    fn globals_below(&self, file: FileId) -> BTreeSet<&str> {
        let loaded = self.reached_from([file]).order.into_iter().map(FileId);
        let own = loaded
            .clone()
            .filter(|other| *other != file && self.globals.contains(other));
        let external = loaded.flat_map(|other| global::external_stylesheets(self.state, other));
        own.map(|global| &**self.state.path(global))
            .chain(external)
            .collect()
    }

    fn has_same_imports(&self, other: &Self, file: FileId) -> bool {
        self.dependencies.of(file.0) == other.dependencies.of(file.0)
            && global::external_stylesheets(self.state, file)
                .eq(global::external_stylesheets(other.state, file))
    }

    /// The files that the shell reaches without passing through a surface.
    fn below_shell(&self) -> Search {
        let is_open = |node: &u32| !self.is_entry.contains(&FileId(*node));
        let mut bundled = self.bundles.once();
        Search::new(self.shell.iter().map(|file| file.0), |node| {
            self.dependencies
                .of(node)
                .iter()
                .copied()
                .chain(bundled(node))
                .filter(is_open)
        })
    }

    fn is_read(&self, file: FileId) -> bool {
        self.is_entry.contains(&file)
            || !self
                .state
                .graph
                .importers()
                .of(self.state.node_of(file).0)
                .is_empty()
    }
}

/// The strongly connected components of source that nothing imports, other than surfaces and tests.
fn shell(state: &State<'_>, is_entry: &FxHashSet<FileId>) -> FxHashSet<FileId> {
    let nodes = state
        .sources()
        .filter(|file| state.node_of(*file) == *file)
        .map(|file| (file.0, file.0));
    let is_top = |members: &Vec<u32>| {
        members
            .iter()
            .flat_map(|node| state.graph.importers().of(*node))
            .all(|importer| members.binary_search(importer).is_ok())
    };
    let is_exempt =
        |node: &u32| is_entry.contains(&FileId(*node)) || is_test(state.path(FileId(*node)));
    let all = components(
        state
            .graph
            .edges
            .iter()
            .map(|edge| (edge.from.0, edge.to.0))
            .chain(nodes),
    );
    all.into_iter()
        .filter(is_top)
        .flatten()
        .filter(|node| !is_exempt(node))
        .map(FileId)
        .collect()
}

pub fn ask(analysis: &Analysis<'_>, force_all: bool) -> Result<AffectedReport> {
    let (after, settings, changed) = (&analysis.after, &analysis.settings, changed_files(analysis));
    if settings.values.surfaces.entries.is_empty() {
        let next_step = r#"declare them in .opcore.json: "surfaces": { "entries": { "home": ["src/pages/Home.tsx"] } }"#;
        return Err(Error::new(
            IssueCode::BadConfiguration,
            "no surfaces are declared, so there is nothing to select from",
            next_step,
        ));
    }
    let links = Links::of(after)?;
    let mut sites = vec![SurfaceView::new(after, settings, &links, &changed)];
    sites.extend(analysis.befores.first().map(|before| {
        SurfaceView::new(
            before,
            settings,
            &Links::of(before).unwrap_or_default(),
            &changed,
        )
    }));
    let mut reasons = doubts(&sites, settings, &changed);
    if force_all {
        reasons.insert(Widening {
            code: WideningCode::Forced,
            path: "".into(),
        });
    }

    let (mut affected, mut skipped, mut steps) = (Vec::new(), Vec::new(), 0);
    for (index, (name, patterns)) in settings.values.surfaces.entries.iter().enumerate() {
        let chains = sites.iter().flat_map(|site| {
            site.entries[index]
                .iter()
                .filter_map(|entry| via(after, &site.from_change, *entry))
        });
        match chains.min_by_key(Vec::len) {
            None if reasons.is_empty() => {
                let why = why_skipped(&sites[0], index, patterns, &mut steps);
                skipped.push(SkippedSurface {
                    surface: name.clone(),
                    why,
                });
            }
            chain => affected.push(AffectedSurface {
                surface: name.clone(),
                via: chain.unwrap_or_default(),
            }),
        }
    }
    let selection = if reasons.is_empty() {
        Extent::Some
    } else {
        Extent::All
    };
    Ok(AffectedReport {
        schema: AffectedSchema::V1,
        selection,
        affected_count: affected.len(),
        skipped_count: skipped.len(),
        truncated: false,
        reasons: reasons.into_iter().collect(),
        affected,
        skipped,
        links: links.statuses.clone(),
    })
}

/// Every reason to answer `all`. The after view's site comes first.
fn doubts(
    sites: &[SurfaceView<'_, '_>],
    settings: &Settings,
    changed: &[FileId],
) -> BTreeSet<Widening> {
    let (now, mut reasons) = (&sites[0], changes_beyond_surfaces(sites, settings, changed));
    for (index, patterns) in settings.values.surfaces.entries.values().enumerate() {
        if sites.iter().all(|site| site.entries[index].is_empty()) {
            reasons.insert(Widening {
                code: WideningCode::MissingEntry,
                path: patterns.first().map_or("", String::as_str).into(),
            });
        }
    }
    if !changed.is_empty() {
        let starts = now.is_entry.iter().chain(&now.shell).chain(&now.globals);
        for node in now.reached_from(starts.copied()).order {
            for site in open_imports(now.state, FileId(node)) {
                reasons.insert(widening(now.state, &site));
            }
        }
    }
    reasons
}

/// The changed files that may show on any surface.
fn changes_beyond_surfaces(
    sites: &[SurfaceView<'_, '_>],
    settings: &Settings,
    changed: &[FileId],
) -> BTreeSet<Widening> {
    let (now, mut reasons) = (&sites[0], BTreeSet::new());
    let ignored = globs(&settings.values.surfaces.ignore);
    let reach: Vec<_> = sites
        .iter()
        .map(|site| {
            (
                site.reached_from(site.globals.iter().copied()),
                site.below_shell(),
            )
        })
        .collect();
    for file in changed.iter().copied() {
        let path = now.state.path(file);
        let is_read = sites.iter().any(|site| site.is_read(file));
        let imports_differ = || {
            sites.windows(2).any(|pair| {
                !pair[0].has_same_imports(&pair[1], file)
                    && pair[0].globals_below(file) != pair[1].globals_below(file)
            })
        };
        let code = if sites.iter().any(|site| site.globals.contains(&file)) {
            WideningCode::GlobalChanged
        } else if reach.iter().any(|(globals, _)| globals.reaches(file.0)) {
            WideningCode::ImportedByGlobal
        } else if !is_read && is_test(path) && now.state.view.class(file).language().is_some() {
            continue;
        } else if imports_differ() {
            WideningCode::GlobalImportChanged
        } else if !is_read && ignored.matches(path) {
            continue;
        } else if reach.iter().any(|(_, shell)| shell.reaches(file.0)) {
            WideningCode::ReachesShell
        } else if !is_read {
            WideningCode::UnreachedChange
        } else {
            continue;
        };
        reasons.insert(Widening {
            code,
            path: path.clone(),
        });
    }
    reasons
}

/// `steps` counts the work over all surfaces. With very many, counting each one's files would cost more than the answer.
fn why_skipped(
    site: &SurfaceView<'_, '_>,
    index: usize,
    patterns: &[String],
    steps: &mut usize,
) -> String {
    let mut size = "files".to_owned();
    if *steps < limits::SURFACE_STEPS {
        let loaded = site.reached_from(site.entries[index].iter().copied());
        *steps += loaded.order.len();
        size = counted(loaded.order.len(), "file");
    }
    let entries = listed(patterns, 3);
    format!("no change to the {size} that {entries} loads, or to anything global")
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

/// The imports that can change what is shown. Types cannot, but Vue makes props of those that a component imports.
fn bundled_pairs(state: &State<'_>) -> Vec<Pair> {
    let edges = &state.graph.edges;
    let is_vue = |file| state.view.class(file).dialect == Some(Dialect::Vue);
    let of_props = edges
        .iter()
        .filter(|edge| edge.kind == EdgeKind::TypeOnly && is_vue(edge.from));
    let targets = |node| {
        state
            .graph
            .edges_from(FileId(node))
            .iter()
            .map(|it| it.to.0)
    };
    let prop_types = Search::new(of_props.map(|edge| edge.to.0), targets);

    let mut pairs = Vec::new();
    for edge in edges {
        if edge.kind != EdgeKind::TypeOnly || is_vue(edge.from) || prop_types.reaches(edge.from.0) {
            pairs.push((edge.from, edge.to));
        }
    }
    pairs.extend(package_pairs(state));
    pairs.extend(implicit_pairs(state));
    pairs
}
