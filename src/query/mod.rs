//! The queries: what a change touches. No edge is guessed, and no unknown is silent.

pub mod affected;
pub mod api;
mod argument;
pub mod callers;
mod calls;
mod cycles;
pub mod graph;
pub mod impact;
pub mod links;
mod packages;
pub mod path;
mod selection;
pub mod snapshot;
pub mod test_selection;
mod unknown;

#[cfg(test)]
mod tests;

use crate::analysis::{Analysis, Options, Purpose};
use crate::base::error::Result;
use crate::capture::{self, Selection};

/// Answers a question from a capture that still holds afterwards.
fn answer<T>(
    selection: &Selection,
    options: &Options<'_>,
    ask: impl Fn(&Analysis<'_>) -> Result<T>,
) -> Result<T> {
    capture::stable(selection, options.cache_root.as_deref(), |capture| {
        let analysis = Analysis::of(capture, options, Purpose::Query)?;
        let answer = ask(&analysis);
        let documents = analysis.finish()?;
        Ok((answer?, documents))
    })
}
