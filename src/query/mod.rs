//! The queries: what a change touches. No edge is guessed, and no unknown is silent.

mod argument;
pub mod graph;

use crate::analysis::{Analysis, Options, Purpose};
use crate::capture::{self, Selection};
use crate::error::Result;

/// Answers a question from a capture that still holds afterwards.
fn answer<T>(selection: &Selection, options: &Options<'_>, ask: impl Fn(&Analysis<'_>) -> Result<T>) -> Result<T> {
    capture::stable(selection, |capture| {
        let analysis = Analysis::of(capture, options, Purpose::Query)?;
        let answer = ask(&analysis);
        let documents = analysis.finish();
        Ok((answer?, documents))
    })
}
