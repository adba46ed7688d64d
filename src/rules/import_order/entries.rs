//! Chooses the files from which a cycle is replayed: those for which the change may alter how it loads.

use rustc_hash::{FxHashMap, FxHashSet};

use super::replay::Replay;
use crate::analysis::State;
use crate::change::Change;
use crate::languages::loading::{Action, Loading};
use crate::model::language::is_named_as_test;
use crate::model::view::FileId;

/// `reordered` has the files that load or read other things than they did.
pub fn of(
    change: &Change<'_>,
    loading: &Loading,
    replay: &Replay<'_>,
    members: &[FileId],
    reordered: &FxHashSet<FileId>,
) -> Vec<FileId> {
    let after = change.after;
    let is_root =
        |it: &FileId| after.graph.importers().of(it.0).is_empty() && after.language(*it).is_some();
    let is_old = |it: &FileId| change.old_file(*it).is_some();
    let mut entries = Vec::new();
    if members.iter().any(|it| reordered.contains(it)) {
        match loading.starts_anywhere {
            true => entries.extend(members.iter().copied().filter(is_old)),
            false => entries.extend(
                replay
                    .leading
                    .order
                    .iter()
                    .map(|it| FileId(*it))
                    .filter(is_root)
                    .filter(is_old),
            ),
        }
    }

    // The first import that leads into a cycle loads all of it, so the later ones do not matter.
    let first_step_in = |state: &State<'_>, file: FileId| {
        let mut steps = (loading.steps)(&state.semantics(), file, false).into_iter();
        steps.find_map(|step| match step.action {
            Action::Load(target) => replay
                .next_for(target, &FxHashMap::default())
                .and(Some(target)),
            _ => None,
        })
    };
    let enters_otherwise = |file: &FileId| {
        members.binary_search(file).is_err()
            && first_step_in(after, *file)
                != change
                    .old_file(*file)
                    .and_then(|it| first_step_in(change.before, it))
    };
    let doors: Vec<_> = reordered.iter().copied().filter(enters_otherwise).collect();
    let is_run_by_itself = |file: &FileId| {
        if is_named_as_test(after.path(*file)) {
            return !(loading.is_preloaded)(after.view, *file, &|it| replay.leading.reaches(it.0));
        }
        // Any other new file is most likely not wired in yet, and a module of a package is loaded by some framework.
        let is_script = after.facts.module(*file).is_some_and(|it| it.is_script);
        is_script || (is_old(file) && (loading.prelude)(after.view, *file).is_empty())
    };
    let above = after
        .loads()
        .loaders_of(&doors)
        .order
        .into_iter()
        .map(FileId);
    entries.extend(
        above
            .filter(|it| loading.starts_anywhere || is_root(it))
            .filter(is_run_by_itself),
    );
    // Its application loads a component, after much else.
    entries.retain(|file| {
        !after
            .view
            .class(*file)
            .dialect
            .is_some_and(|dialect| dialect.is_component())
    });
    entries.sort_unstable();
    entries.dedup();
    entries
}
