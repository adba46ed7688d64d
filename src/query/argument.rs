//! Finds what a user's argument names.

use std::path::Path;

use crate::analysis::Analysis;
use crate::base::error::{Error, IssueCode, Result};
use crate::base::named::nearest;
use crate::base::path;
use crate::base::text::listed;
use crate::capture::Selection;
use crate::graph::calls::{NodeId, Nodes, node_name};
use crate::model::view::{FileId, View};

pub fn bad(message: String, next_step: impl Into<String>) -> Error {
    Error::new(IssueCode::BadArgument, message, next_step)
}

/// The paths from the root that an argument may mean: as reports print paths, then as the shell completes them.
fn spellings(analysis: &Analysis<'_>, selection: &Selection, argument: &str) -> Vec<String> {
    let from_root = |location: &Path| {
        let inner = location
            .strip_prefix(analysis.capture.root.as_ref()?)
            .ok()?;
        Some(inner.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
    };
    let here = dunce::canonicalize(&selection.repository)
        .ok()
        .and_then(|folder| from_root(&folder));
    let decoded = argument.replace("%23", "#");
    let mut places: Vec<_> = [
        path::join("", &decoded),
        path::join("", argument),
        here.and_then(|here| path::join(&here, &decoded)),
    ]
    .into_iter()
    .flatten()
    .collect();
    if argument.starts_with('.') {
        places.reverse();
    }
    if Path::new(argument).is_absolute()
        && let Ok(real) = dunce::canonicalize(argument)
    {
        places.extend(from_root(&real));
    }
    places
}

fn views<'a>(analysis: &'a Analysis<'_>) -> impl Iterator<Item = &'a View> {
    [analysis.after.view]
        .into_iter()
        .chain(analysis.befores.first().map(|before| before.view))
}

/// The file, or the files below the folder, at a path. Empty when there is none.
pub fn files_at(analysis: &Analysis<'_>, selection: &Selection, argument: &str) -> Vec<FileId> {
    let places = spellings(analysis, selection, argument);
    let at = |view: &View, place: &str| {
        view.find(place)
            .map_or_else(|| view.within(place).collect(), |file| vec![file])
    };
    views(analysis)
        .flat_map(|view| places.iter().map(move |place| at(view, place)))
        .find(|files| !files.is_empty())
        .unwrap_or_default()
}

/// The files whose path ends with the argument.
pub fn files_ending_with(analysis: &Analysis<'_>, argument: &str) -> Vec<FileId> {
    let (view, ending) = (analysis.after.view, format!("/{argument}"));
    view.files()
        .filter(|file| view.path(*file).ends_with(&ending))
        .collect()
}

pub fn files(
    analysis: &Analysis<'_>,
    selection: &Selection,
    argument: &str,
) -> Result<Vec<FileId>> {
    let (exact, view) = (files_at(analysis, selection, argument), analysis.after.view);
    if !exact.is_empty() {
        return Ok(exact);
    }
    match files_ending_with(analysis, argument)[..] {
        [only] => Ok(vec![only]),
        [] => {
            let near = nearest(
                argument,
                view.files()
                    .map(|file| &**view.path(file))
                    .filter(|path| path.len().abs_diff(argument.len()) < 4),
            );
            let next_step = near.map_or("give the path from the repository root".into(), |near| {
                format!("did you mean `{near}`?")
            });
            Err(bad(
                format!("`{argument}` is not a file or folder of this view"),
                next_step,
            ))
        }
        ref several => Err(ambiguous(
            argument,
            several
                .iter()
                .map(|file| view.path(*file).to_string())
                .collect(),
        )),
    }
}

/// The nodes that an argument names: a definition, a file, or the files of a folder.
pub fn nodes(
    graph: &Nodes<'_>,
    analysis: &Analysis<'_>,
    selection: &Selection,
    argument: &str,
) -> Result<Vec<NodeId>> {
    let file_nodes = || {
        Ok(files(analysis, selection, argument)?
            .into_iter()
            .map(|FileId(node)| node)
            .collect())
    };
    let (holders, wanted) = match argument.split_once('#') {
        _ if !files_at(analysis, selection, argument).is_empty() => return file_nodes(),
        Some((path, name)) => (files(analysis, selection, path)?, name),
        None if argument.contains('/') || !files_ending_with(analysis, argument).is_empty() => {
            return file_nodes();
        }
        None => (graph.definitions.names.facts.files().collect(), argument),
    };
    let definitions = || holders.iter().flat_map(|file| graph.definitions_in(*file));
    let ending = format!(".{wanted}");
    let mut found: Vec<_> = definitions()
        .filter(|(_, name)| *name == wanted || name.ends_with(&ending))
        .collect();
    if argument.contains('#') && found.iter().any(|(_, name)| *name == wanted) {
        found.retain(|(_, name)| *name == wanted);
    }
    match found[..] {
        [(only, _)] => Ok(vec![only]),
        [] => {
            let near = nearest(
                wanted,
                definitions()
                    .map(|(_, name)| name)
                    .filter(|name| name.len().abs_diff(wanted.len()) < 4),
            );
            let next_step = match definitions().find(|(_, name)| Some(*name) == near) {
                Some((node, _)) => format!("did you mean `{}`?", graph.name(node)),
                None => format!(
                    "write a node as `{}`",
                    node_name("path", Some("Class.method"))
                ),
            };
            Err(bad(
                format!("`{argument}` names no file or definition"),
                next_step,
            ))
        }
        _ => Err(ambiguous(
            argument,
            found.iter().map(|(node, _)| graph.name(*node)).collect(),
        )),
    }
}

pub fn ambiguous(argument: &str, candidates: Vec<String>) -> Error {
    Error::new(
        IssueCode::AmbiguousName,
        format!("`{argument}` could be {}", listed(&candidates, 10)),
        "name one of them in full",
    )
}
