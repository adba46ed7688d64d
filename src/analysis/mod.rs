//! From a capture to facts, resolved imports and graphs: the part of a run that the gate and the queries share.

#[cfg(test)]
pub mod fixture;
mod state;
mod store;

use std::path::PathBuf;
use std::time::{Duration, Instant};

pub use state::State;
pub use store::{FactStore, Progress, Silent};

use crate::base::error::Result;
use crate::base::path::RepoPath;
use crate::base::process::discard;
use crate::cache::Cache;
use crate::capture::{Capture, Reliance};
use crate::config::{Choices, Config, Settings};
use crate::model::view::View;
use std::sync::Arc;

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
}

fn views(capture: &Capture) -> Vec<&View> {
    [&capture.after].into_iter().chain(&capture.befores).collect()
}

impl<'a> Analysis<'a> {
    pub fn of(capture: &'a Capture, options: &Options<'a>, purpose: Purpose) -> Result<Self> {
        let started = Instant::now();
        let config = options.choices.earlier_settings.clone().map_or_else(|| Config::of(&capture.after), Ok)?;
        let settings = config.settings(&options.choices)?;
        let cache = options.cache_root.as_ref().map(|root| Cache::open(root, &capture.home));
        let store = FactStore::new(cache.unwrap_or_default());
        let tables = store.load(&views(capture), &settings, options.progress)?;
        let time_for_facts = started.elapsed();

        let mut states: Vec<State<'a>> = Vec::new();
        for (view, facts) in views(capture).into_iter().zip(tables) {
            states.push(State::new(view, facts, &settings, purpose == Purpose::Query, states.first())?);
        }
        let after = states.remove(0);
        let time_for_resolution = started.elapsed() - time_for_facts;
        Ok(Self { capture, config, settings, store, befores: states, after, time_for_facts, time_for_resolution })
    }

    /// Saves new facts, and names the files that were read though their names do not say that they would be.
    pub fn finish(self) -> Result<Reliance> {
        self.store.save(&views(self.capture))?;
        let documents =
            self.settings.values.documentation.bindings.iter().map(|binding| RepoPath::from(binding.document.as_str()));
        let documents = documents
            .chain(self.after.resolution.consulted.iter().map(|file| self.after.path(*file).clone()))
            .collect();
        discard((self.befores, self.after, self.store));
        Ok(Reliance { documents, settings: Some(self.settings) })
    }
}
