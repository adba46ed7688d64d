//! Finds what a user's argument names.

use std::path::Path;

use crate::analysis::Analysis;
use crate::base::error::{Error, IssueCode, Result};
use crate::base::named::nearest;
use crate::base::path;
use crate::base::text::is_word_byte;
use crate::base::text::listed;
use crate::capture::Selection;
use crate::graph::calls::{NodeId, Nodes, node_name};
use crate::model::index::last_name;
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

/// What an argument names.
pub enum Named {
    /// A definition, a file, or the files of a folder.
    Nodes(Vec<NodeId>),
    /// A field or a variant, with the node of its type.
    Field(NodeId, String),
}

/// The nodes that an argument names. A field stands for its type.
pub fn nodes(
    graph: &Nodes<'_>,
    analysis: &Analysis<'_>,
    selection: &Selection,
    argument: &str,
) -> Result<Vec<NodeId>> {
    Ok(match named(graph, analysis, selection, argument)? {
        Named::Nodes(nodes) => nodes,
        Named::Field(holder, _) => vec![holder],
    })
}

pub fn named(
    graph: &Nodes<'_>,
    analysis: &Analysis<'_>,
    selection: &Selection,
    argument: &str,
) -> Result<Named> {
    let file_nodes = || {
        Ok(Named::Nodes(
            files(analysis, selection, argument)?
                .into_iter()
                .map(|FileId(node)| node)
                .collect(),
        ))
    };
    let place = argument
        .rsplit_once(':')
        .and_then(|(path, line)| Some((path, line.parse().ok()?)));
    let (holders, wanted) = match argument.split_once('#') {
        _ if !files_at(analysis, selection, argument).is_empty() => return file_nodes(),
        Some((path, name)) => (files(analysis, selection, path)?, name),
        None if let Some((path, line)) = place => {
            let files = files(analysis, selection, path)?.into_iter();
            return Ok(Named::Nodes(
                files.map(|file| node_at(graph, file, line)).collect(),
            ));
        }
        None if argument.contains('/') || !files_ending_with(analysis, argument).is_empty() => {
            return file_nodes();
        }
        None => (graph.semantics.names.facts.files().collect(), argument),
    };
    let wanted = wanted.trim_start_matches("crate::").replace("::", ".");
    let mut found: Vec<_> = definitions_named(graph, &holders, &wanted, argument.contains('#'))
        .into_iter()
        .map(|it| (it, None))
        .collect();
    if found.is_empty() {
        let (holder, name) = wanted.rsplit_once('.').unwrap_or(("", &wanted));
        let has_it = |node: &NodeId| {
            graph
                .symbol(*node)
                .is_some_and(|it| graph.semantics.lineage(it).declares(&graph.semantics, name))
        };
        found.extend(
            definitions_named(graph, &holders, holder, false)
                .into_iter()
                .filter(has_it)
                .map(|it| (it, Some(name))),
        );
    }
    match found[..] {
        [(only, None)] => Ok(Named::Nodes(vec![only])),
        [(holder, Some(name))] => Ok(Named::Field(holder, name.into())),
        [] => Err(unknown(graph, &holders, argument, &wanted)),
        _ => {
            let in_full = |(node, field): &(NodeId, Option<&str>)| {
                graph.name(*node) + &field.map_or(String::new(), |it| format!(".{it}"))
            };
            Err(ambiguous(argument, found.iter().map(in_full).collect()))
        }
    }
}

/// The innermost definition around a line, or else the file.
fn node_at(graph: &Nodes<'_>, file: FileId, line: u32) -> NodeId {
    let around = graph.definitions_in(file).filter_map(|(node, _)| {
        let definition = graph.definition(node)?.1;
        (definition.line..=definition.last_line)
            .contains(&line)
            .then_some((definition.line, node))
    });
    around.max().map_or(file.0, |(_, node)| node)
}

/// The definitions whose names end with `wanted`, which may start with their modules. An empty one matches all.
fn definitions_named(
    graph: &Nodes<'_>,
    files: &[FileId],
    wanted: &str,
    prefers_whole: bool,
) -> Vec<NodeId> {
    let ends_with = |whole: &str, end: &str| {
        whole
            .strip_suffix(end)
            .is_some_and(|it| it.is_empty() || it.ends_with('.'))
    };
    let is_in_module = |node: NodeId, name: &str| {
        let place = graph.semantics.names.view.path(graph.file(node));
        // A package goes by its folder.
        let modules = [path::without_extension(place), path::parent(place)];
        let module = wanted
            .strip_suffix(name)
            .and_then(|it| it.strip_suffix('.'));
        module.is_some_and(|module| {
            modules
                .iter()
                .any(|it| ends_with(&it.replace("/src", "").replace('/', "."), module))
        })
    };
    let last_name = last_name(wanted)
        .map(|(name, _)| name)
        .filter(|name| name.bytes().all(is_word_byte));
    let files = last_name.map_or(files.to_vec(), |name| {
        graph
            .semantics
            .names
            .facts
            .mentioning_among(files.to_vec(), [name])
    });
    let all = || files.iter().flat_map(|file| graph.definitions_in(*file));
    let mut found: Vec<_> = all()
        .filter(|(_, name)| wanted.is_empty() || ends_with(name, wanted))
        .collect();
    if found.is_empty() {
        found.extend(all().filter(|(node, name)| is_in_module(*node, name)));
    } else if prefers_whole && found.iter().any(|(_, name)| *name == wanted) {
        found.retain(|(_, name)| *name == wanted);
    }
    found.into_iter().map(|(node, _)| node).collect()
}

fn unknown(graph: &Nodes<'_>, files: &[FileId], argument: &str, wanted: &str) -> Error {
    let all = || files.iter().flat_map(|file| graph.definitions_in(*file));
    let near = nearest(
        wanted,
        all()
            .map(|(_, name)| name)
            .filter(|name| name.len().abs_diff(wanted.len()) < 4),
    );
    let next_step = match all().find(|(_, name)| Some(*name) == near) {
        Some((node, _)) => format!("did you mean `{}`?", graph.name(node)),
        None => format!(
            "write a node as `{}`",
            node_name("path", Some("Class.method"))
        ),
    };
    bad(
        format!("`{argument}` names no file or definition"),
        next_step,
    )
}

pub fn ambiguous(argument: &str, candidates: Vec<String>) -> Error {
    Error::new(
        IssueCode::AmbiguousName,
        format!("`{argument}` could be {}", listed(&candidates, 10)),
        "name one of them in full",
    )
}
