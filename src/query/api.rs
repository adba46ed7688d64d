//! `opcore api`: what a change does to each published package.

use crate::analysis::{Analysis, Options};
use crate::api;
use crate::base::error::Result;
use crate::capture::Selection;
use crate::change::Change;
use crate::report::api::{ApiReport, ApiSchema};

pub fn run(selection: &Selection, options: &Options<'_>) -> Result<ApiReport> {
    super::answer(selection, options, report)
}

pub fn report(analysis: &Analysis<'_>) -> Result<ApiReport> {
    let change = Change::between(
        analysis,
        &analysis.befores[0],
        &analysis.after,
        &analysis.settings,
    )?;
    Ok(ApiReport {
        schema: ApiSchema::V1,
        comparison: analysis.capture.comparison.clone(),
        packages: api::compare(&change),
        truncated: false,
    })
}
