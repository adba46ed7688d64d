//! What a change alters in one file for its users, from which the search for suspects starts.

use super::Change;
use super::exposure::{self, Part};
use crate::analysis::State;
use crate::base::path;
use crate::languages::support;
use crate::model::facts::{Import, Selector};
use crate::model::view::FileId;
use crate::resolve::{self, Outcome, Reference};
use crate::semantic::Semantics;
use rustc_hash::FxHashSet;

fn is_placeless(state: &State<'_>, file: FileId) -> bool {
    state
        .view
        .class(file)
        .language()
        .is_some_and(|language| support(language).names.has_placeless_modules())
}

/// Whether an import of names has no file. That is a finding of its own, and what it binds is unknown, which proves nothing.
fn is_stranded(state: &State<'_>, file: FileId, reference: &Reference) -> bool {
    let has_star = |import: &Import| {
        import
            .selectors
            .iter()
            .any(|selector| selector.local() == Selector::ALL)
    };
    reference.outcome == Outcome::Missing
        && reference.part == resolve::Part::Whole
        && is_placeless(state, file)
        && !state.import(file, reference.import).is_some_and(has_star)
}

/// Whether all that happened to a file is that some of its imports lost their files.
pub fn is_only_stranded(change: &Change<'_>, file: FileId) -> bool {
    let (then, now) = (
        change.before.references(file),
        change.after.references(file),
    );
    !change.is_edited(file)
        && then.len() == now.len()
        && then
            .iter()
            .zip(now)
            .all(|(old, new)| old == new || is_stranded(change.after, file, new))
}

/// What differs between the two versions of a file. Where a move alters nothing, one that moved is set against what it was.
pub fn altered_parts<'c>(
    change: &'c Change<'_>,
    (old, new): (&Semantics<'c>, &Semantics<'c>),
    file: FileId,
) -> Vec<Part<'c>> {
    let (before, after, definitions) = (change.before, change.after, change.definitions());
    let place = after.path(file);
    let can_move = is_placeless(after, file);
    // A module that comes or goes is a name of the package above it.
    let has_package = |state: &State<'_>| {
        state
            .language(file)
            .and_then(|language| support(language).loading)
            .is_some_and(|loading| !(loading.prelude)(state.view, file).is_empty())
    };
    let is_a_name = before.view.has(file) != after.view.has(file)
        && (!can_move || has_package(before) || has_package(after));
    let mut parts = Vec::from_iter(
        [path::without_extension(place), path::parent(place)]
            .into_iter()
            .filter(|_| is_a_name)
            .map(|it| Part::Name(path::file_name(it))),
    );
    let present = |file| change.new_file(file).filter(|_| can_move).unwrap_or(file);
    if present(file) != file {
        parts.extend(exposure::requested(before, file));
        return parts;
    }
    let moved = definitions.moved.get(&file).filter(|_| can_move);
    let (then, now) = (
        exposure::bindings(
            before,
            moved.and_then(|diff| diff.old).unwrap_or(file),
            present,
        ),
        exposure::bindings(after, file, |target| target),
    );
    parts.extend(
        moved
            .or(definitions.at_path.get(&file))
            .into_iter()
            .flat_map(|diff| exposure::reshaped(before, after, diff)),
    );
    let lost_imports = after
        .references(file)
        .iter()
        .filter(|reference| !change.is_written(file) && is_stranded(after, file, reference));
    let stranded: FxHashSet<_> = lost_imports
        .filter_map(|reference| after.import(file, reference.import))
        .flat_map(|import| &import.selectors)
        .map(Selector::local)
        .collect();
    for (only, semantics, is_lost) in [
        (then.difference(&now), old, true),
        (now.difference(&then), new, false),
    ] {
        for (part, _) in only {
            match *part {
                Part::Star(Some(source)) => {
                    parts.extend(
                        semantics
                            .names
                            .offered_names(source.into())
                            .into_iter()
                            .map(Part::Export),
                    );
                    let is_open = semantics.names.has_unlisted_names(source.into());
                    parts.extend((is_lost && is_open).then_some(Part::Star(None)));
                }
                Part::Star(None) if !is_lost => {}
                Part::Name(name) if stranded.contains(name) => {}
                _ => parts.push(*part),
            }
        }
    }
    parts
}
