//! The queries: what a change touches. No edge is guessed, and no unknown is silent.

pub mod api;
pub mod argument;
pub mod callers;
pub mod calls;
mod cycles;
pub mod graph;
pub mod impact;
pub mod links;
pub mod path;
pub mod snapshot;
pub mod unknown;

#[cfg(test)]
mod tests;

use crate::analysis::{Analysis, Options, Purpose};
use crate::base::error::Result;
use crate::capture::{self, Selection};

/// Answers a question from a capture that still holds afterwards.
pub fn answer<T>(
    selection: &Selection,
    options: &Options<'_>,
    ask: impl Fn(&Analysis<'_>) -> Result<T>,
) -> Result<T> {
    answer_for(Purpose::Query, selection, options, ask)
}

pub fn answer_for<T>(
    purpose: Purpose,
    selection: &Selection,
    options: &Options<'_>,
    ask: impl Fn(&Analysis<'_>) -> Result<T>,
) -> Result<T> {
    capture::stable(selection, options.cache_root.as_deref(), |capture| {
        let analysis = Analysis::of(capture, options, purpose)?;
        let answer = ask(&analysis);
        analysis.keep_for_later_runs();
        let documents = analysis.finish()?;
        Ok((answer?, documents))
    })
}
