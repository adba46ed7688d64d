//! From a capture to facts, resolved imports and graphs: the part of a run that the gate and the queries share.

#[cfg(test)]
pub mod fixture;
mod slots;
mod state;
mod store;
pub mod suite;

use crate::base::respelling::Respelling;
use rustc_hash::FxHashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use state::State;
pub use store::{FactStore, Progress, Silent};

use crate::base::error::Result;
use crate::base::path::RepoPath;
use crate::cache::{Note, NoteKind};
use crate::capture::{Capture, Reliance};
use crate::config::{Choices, Config, Settings};
use crate::graph::files::FileGraph;
use crate::graph::workbook::Home;
use crate::model::facts::FactTable;
use crate::model::view::{FileId, View};
use crate::resolve::Resolution;

/// How a run is carried out. Apart from `choices`, nothing in it can alter an answer.
pub struct Options<'a> {
    pub choices: Choices,
    pub cache_root: Option<PathBuf>,
    pub progress: &'a dyn Progress,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Gate,
    Query,
    /// A query that also needs what the languages learn of their builds as they resolve.
    Tests,
}

pub struct Analysis<'a> {
    pub capture: &'a Capture,
    pub config: Config,
    /// The after view's, by which every view is judged.
    pub settings: Settings,
    pub store: Arc<FactStore>,
    pub befores: Vec<State<'a>>,
    pub after: State<'a>,
    pub time_for_facts: Duration,
    pub time_for_resolution: Duration,
    /// For each view, the after view first: where its resolution belongs, if it is not there yet.
    unwritten_notes: Vec<Option<Note>>,
}

fn views(capture: &Capture) -> Vec<&View> {
    [&capture.after]
        .into_iter()
        .chain(&capture.befores)
        .collect()
}

/// Where a view's resolution is kept between runs, and what was found there.
#[derive(Default)]
struct StoredResolution {
    /// `None` when there is nothing to write: the resolution was found, or is not worth keeping.
    unwritten: Option<Note>,
    found: Option<(Resolution, FileGraph)>,
}

impl StoredResolution {
    fn read(note: Note, view: &View, purpose: Purpose) -> Self {
        match note
            .read()
            .and_then(|bytes| Resolution::decode(bytes, view))
        {
            Some(resolution) if purpose == Purpose::Tests && resolution.lacks_layouts => {
                Self::default()
            }
            Some(resolution) => {
                let graph = FileGraph::new(view, &resolution, None);
                Self {
                    unwritten: None,
                    found: Some((resolution, graph)),
                }
            }
            None => Self {
                unwritten: Some(note),
                found: None,
            },
        }
    }
}

/// The views that were resolved in an earlier run come first, so that the others can take over from them.
fn states<'a>(
    tables: Vec<FactTable<'a>>,
    memos: Vec<StoredResolution>,
    settings: &Settings,
    purpose: Purpose,
    while_resolving: impl Fn() + Sync,
) -> Result<Vec<State<'a>>> {
    let is_for_queries = purpose != Purpose::Gate;
    let mut pending: Vec<_> = tables.into_iter().zip(memos).enumerate().collect();
    pending.sort_by_key(|(_, (_, memo))| memo.found.is_none());
    let mut states: Vec<(usize, State<'a>)> = Vec::new();
    for (index, (facts, memo)) in pending {
        let first = states.first().map(|(_, first)| first);
        let state = if let Some((resolution, graph)) = memo.found {
            State::new(
                facts,
                resolution.into(),
                graph.into(),
                settings,
                is_for_queries,
            )
        } else if let Some(first) = first.filter(|first| first.holds_for(&facts)) {
            let (resolution, graph) = (first.resolution.clone(), first.graph.clone());
            State::new(facts, resolution, graph, settings, is_for_queries)
        } else {
            let resolve = || State::resolve(facts, settings, is_for_queries, first);
            rayon::join(resolve, &while_resolving).0?
        };
        states.push((index, state));
    }
    states.sort_by_key(|(index, _)| *index);
    Ok(states.into_iter().map(|(_, state)| state).collect())
}

impl<'a> Analysis<'a> {
    pub fn of(capture: &'a Capture, options: &Options<'a>, purpose: Purpose) -> Result<Self> {
        let started = Instant::now();
        let config = options
            .choices
            .earlier_settings
            .clone()
            .map_or_else(|| Config::of(&capture.after), Ok)?;
        let settings = config.settings(&options.choices)?;
        let store = FactStore::new(capture.cache.clone());
        let memo_of = |(index, view): (usize, &View)| {
            // A worktree or an index is seldom seen twice, but the commit under it is.
            let is_commit = capture.is_commit(index);
            match &options.cache_root {
                Some(root) if is_commit => {
                    let key = Resolution::memo_key(view, &settings, purpose != Purpose::Gate);
                    StoredResolution::read(
                        Note::new(root, &capture.home, NoteKind::Resolution, &key),
                        view,
                        purpose,
                    )
                }
                _ => StoredResolution::default(),
            }
        };
        let (tables, mut memos): (_, Vec<_>) = rayon::join(
            || store.load(&views(capture), &settings, options.progress),
            || {
                views(capture)
                    .into_iter()
                    .enumerate()
                    .map(memo_of)
                    .collect()
            },
        );
        let unwritten_notes = memos.iter_mut().map(|memo| memo.unwritten.take()).collect();
        let time_for_facts = started.elapsed();

        let save = || store.save(&views(capture));
        let mut states = states(tables?, memos, &settings, purpose, save)?;
        for state in &mut states {
            state.home = options.cache_root.clone().map(|cache_root| Home {
                cache_root,
                repository: capture.home.clone(),
            });
        }
        let after = states.remove(0);
        let time_for_resolution = started.elapsed() - time_for_facts;
        Ok(Self {
            capture,
            config,
            settings,
            store,
            befores: states,
            after,
            time_for_facts,
            time_for_resolution,
            unwritten_notes,
        })
    }

    /// The state of an amendment of the after view.
    pub fn amended<'v>(
        &self,
        view: &'v View,
        respellings: &FxHashMap<FileId, Respelling<'_>>,
    ) -> Result<State<'v>>
    where
        'a: 'v,
    {
        let (after, facts) = (
            &self.after,
            self.store.amend(&self.after.facts, view, respellings)?,
        );
        if after.holds_for(&facts) {
            return Ok(State::new(
                facts,
                after.resolution.clone(),
                after.graph.clone(),
                &self.settings,
                false,
            ));
        }
        State::resolve(facts, &self.settings, false, Some(after))
    }

    /// Writes new facts, and the resolutions of commits. Nothing in this run waits for that.
    pub fn keep_for_later_runs(&self) {
        self.store.save(&views(self.capture));
        let states = [&self.after].into_iter().chain(&self.befores);
        for (state, note) in states.zip(&self.unwritten_notes) {
            if let Some(note) = note
                && let Some(bytes) = state.resolution.encode(state.view)
            {
                note.write(&bytes);
            }
        }
    }

    /// Saves new facts, and names the files that were read though their names do not say that they would be.
    pub fn finish(self) -> Result<Reliance> {
        self.store.save(&views(self.capture));
        self.store.check()?;
        self.after.view.check()?;
        let states = [&self.after].into_iter().chain(&self.befores);
        states
            .filter_map(|state| state.workbook.get())
            .for_each(|workbook| workbook.save());
        let documents = self
            .settings
            .values
            .documentation
            .bindings
            .iter()
            .map(|binding| RepoPath::from(binding.document.as_str()));
        let documents = documents
            .chain(
                self.after
                    .resolution
                    .consulted
                    .iter()
                    .map(|file| self.after.path(*file).clone()),
            )
            .collect();
        Ok(Reliance {
            documents,
            settings: Some(self.settings),
        })
    }
}
