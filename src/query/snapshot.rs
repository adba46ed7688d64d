//! `opcore snapshot`: every file of one view, and an identity that depends on content alone.

use rayon::prelude::*;

use crate::base::digest::Digest;
use crate::base::error::Result;
use crate::capture::{self, Capture, Selection};
use crate::config::{Choices, Config};
use crate::model::language::is_project_file;
use crate::model::view::FileId;
use crate::report::query::{Category, Provider, SnapshotEntry, SnapshotReport, SnapshotSchema};

pub fn run(selection: &Selection, choices: &Choices) -> Result<SnapshotReport> {
    capture::stable(selection, None, |capture| {
        let report = inventory(capture, choices)?;
        let files = report
            .entries
            .iter()
            .map(|entry| entry.path.clone())
            .collect();
        Ok((
            report,
            capture::Reliance {
                documents: files,
                settings: None,
            },
        ))
    })
}

fn inventory(capture: &Capture, choices: &Choices) -> Result<SnapshotReport> {
    let view = &capture.after;
    let settings = Config::of(view)?.settings(choices)?;
    let describe = |file: FileId| {
        let (path, class, mode) = (
            view.path(file).clone(),
            view.class(file),
            view.entry(file)?.mode,
        );
        let category = match class.language() {
            _ if mode.is_opaque() => Category::Opaque,
            _ if settings.excludes(&path) => Category::Excluded,
            Some(_) => Category::Source,
            None if class.is_manifest || is_project_file(&path) => Category::Configuration,
            None => Category::Unmodeled,
        };
        let measured = view.measure(file).transpose()?;
        Some(measured.map(|(digest, size)| SnapshotEntry {
            path,
            digest,
            size,
            mode: mode.octal(),
            category,
        }))
    };
    let entries: Vec<_> = view
        .files()
        .collect::<Vec<_>>()
        .into_par_iter()
        .filter_map(describe)
        .collect();
    let entries: Vec<_> = entries.into_iter().collect::<Result<_>>()?;
    Ok(SnapshotReport {
        schema: SnapshotSchema::V1,
        id: Digest::of(
            entries
                .iter()
                .flat_map(|entry| [&entry.path, entry.mode, &entry.digest]),
        )
        .hex(),
        revision: capture.comparison.target.resolved.clone(),
        provider: Provider {
            name: env!("CARGO_PKG_NAME"),
            version: env!("CARGO_PKG_VERSION"),
        },
        omitted: capture.comparison.omitted.clone(),
        entries,
    })
}
