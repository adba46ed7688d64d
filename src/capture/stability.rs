//! Makes sure that a result is of files that did not change while they were read.

use std::path::Path;

use super::{Capture, Selection};
use crate::base::error::{Error, IssueCode, Result};
use crate::base::path::RepoPath;
use crate::config::Settings;
use crate::model::view::{FileId, View};

/// What a result rests on, where the names of the files do not say.
#[derive(Default)]
pub struct Reliance {
    /// The files that were read, though they are neither source nor manifests.
    pub documents: Vec<RepoPath>,
    /// The source that they exclude was not read.
    pub settings: Option<Settings>,
}

impl Reliance {
    fn covers(&self, view: &View, file: FileId) -> bool {
        let is_excluded = self
            .settings
            .as_ref()
            .is_some_and(|settings| settings.excludes(view.path(file)));
        (view.class(file).is_read() && !is_excluded)
            || self.documents.binary_search(view.path(file)).is_ok()
    }

    /// The first file that matters and differs between two captures of one view.
    fn first_difference(&self, one: &View, other: &View) -> Option<RepoPath> {
        let differing = |view: &View, other: &View| {
            let entry_there = |file: FileId| {
                other
                    .id_of(view.path(file))
                    .and_then(|twin| other.entry(twin))
            };
            let file = view
                .files()
                .find(|file| self.covers(view, *file) && view.entry(*file) != entry_there(*file))?;
            Some(view.path(file).clone())
        };
        differing(one, other).or_else(|| differing(other, one))
    }
}

/// Runs `work` on a capture that is still true afterwards, trying twice.
pub fn stable<T>(
    selection: &Selection,
    cache_root: Option<&Path>,
    mut work: impl FnMut(&Capture) -> Result<(T, Reliance)>,
) -> Result<T> {
    let mut attempt = || -> Result<T> {
        let capture = Capture::take(selection, cache_root)?;
        let (result, mut reliance) = work(&capture)?;
        reliance.documents.sort_unstable();
        capture.check(selection, &reliance)?;
        Ok(result)
    };
    match attempt() {
        Err(error) if error.code == IssueCode::ViewMoved => attempt(),
        outcome => outcome,
    }
}

fn moved(what: &str) -> Error {
    let message = format!("{what} changed during the run, and the view had already moved once");
    Error::new(
        IssueCode::ViewMoved,
        message,
        "wait for whatever is writing to finish, then run again",
    )
}

pub fn file_moved(path: &RepoPath) -> Error {
    let next_step =
        "wait for whatever is writing it, or add it to .gitignore or targets.exclude".into();
    Error {
        next_step,
        ..moved(&format!("`{path}`"))
    }
    .with_paths([path.clone()])
}

impl Capture {
    /// Fails if something that the result rests on is no longer as it was captured.
    fn check(&self, selection: &Selection, reliance: &Reliance) -> Result<()> {
        if let Some(head) = &self.head
            && !head.is_current()?
        {
            return Err(moved("HEAD"));
        }
        if self
            .witnesses
            .hold(self.root.as_deref(), &reliance.documents)
        {
            return Ok(());
        }
        // A touched file, a refreshed index or a new ignored file moves no view, so look before blaming it.
        let again = Self::take(selection, None)?;
        if self.befores.len() != again.befores.len() {
            return Err(moved("HEAD"));
        }
        let mut pairs = self
            .befores
            .iter()
            .zip(&again.befores)
            .chain([(&self.after, &again.after)]);
        match pairs.find_map(|(one, other)| reliance.first_difference(one, other)) {
            Some(path) => Err(file_moved(&path)),
            None => Ok(()),
        }
    }
}
