//! What selecting tests and selecting surfaces share: walks from files to the files that depend on them.

use crate::analysis::{Analysis, State};
use crate::graph::calls::UnknownCall;
use crate::graph::files::bundles;
use crate::model::language::LINKS_FILE;
use crate::model::view::FileId;
use crate::query::calls::{Walk, Walker};
use crate::query::links::Links;
use crate::report::query::{UnknownReason, Widening, WideningCode};
use crate::resolve::Outcome;

/// The first depends on the second.
pub type Pair = (FileId, FileId);

/// Links never narrow a selection, and changing them widens none.
pub fn changed_files(analysis: &Analysis<'_>) -> Vec<FileId> {
    let view = analysis.after.view;
    let changed = analysis
        .befores
        .first()
        .map(|before| view.differences(before.view))
        .unwrap_or_default();
    changed
        .into_iter()
        .filter(|file| &**view.path(*file) != LINKS_FILE)
        .collect()
}

/// A Go package's node depends on each of its files.
pub fn package_pairs<'a>(state: &'a State<'_>) -> impl Iterator<Item = Pair> + 'a {
    state
        .sources()
        .map(|file| (state.node_of(file), file))
        .filter(|(node, file)| node != file)
}

/// What a test runner or a compiler loads on a file's behalf.
pub fn implicit_pairs<'a>(state: &'a State<'_>) -> impl Iterator<Item = Pair> + 'a {
    state.sources().flat_map(|file| {
        state
            .references(file)
            .iter()
            .filter_map(move |reference| match reference.outcome {
                Outcome::Implicit(target) => Some((file, target)),
                _ => None,
            })
    })
}

pub fn link_pairs<'a>(links: &'a Links) -> impl Iterator<Item = Pair> + Clone + 'a {
    links
        .applied
        .iter()
        .map(|link| (link.file, link.target_file))
}

pub fn toward_dependents(state: &State<'_>, pairs: &[Pair], links: &Links) -> Walker {
    let reversed = |(from, to): Pair| (to.0, from.0);
    Walker::new(
        state.view.id_count(),
        pairs.iter().copied().map(reversed),
        link_pairs(links).map(reversed),
        bundles(&state.resolution, false),
    )
}

pub fn walk(walker: &Walker, starts: impl IntoIterator<Item = FileId>) -> Walk {
    walker.walk(&starts.into_iter().map(|file| file.0).collect::<Vec<_>>())
}

pub fn widening(state: &State<'_>, site: &UnknownCall<'_>) -> Widening {
    let code = match site.reason {
        UnknownReason::DynamicImport => WideningCode::DynamicImport,
        UnknownReason::ParseFailure => WideningCode::ParseFailure,
        _ => WideningCode::UnresolvedImport,
    };
    Widening {
        code,
        path: state.path(site.file).clone(),
    }
}
