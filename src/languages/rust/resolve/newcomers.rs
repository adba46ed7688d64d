//! Tells whether the files that came or went leave every other file's place in the module trees as it was.

use rustc_hash::FxHashSet;

use super::cargo::Cargo;
use crate::base::path;
use crate::model::facts::{FactTable, RustFile, Scope, ScopeKind};
use crate::model::view::FileId;
use crate::resolve::Difference;

/// These are reached without being named.
const CONVENTIONAL: [&str; 4] = ["lib.rs", "main.rs", "mod.rs", "build.rs"];

/// The files that may embed a newcomer. `None` when one may be a part of some tree other than its own.
pub fn embedders(cargo: &Cargo<'_>, difference: &Difference<'_>) -> Option<Vec<FileId>> {
    let Difference { now, then, .. } = *difference;
    let mut names = FxHashSet::default();
    for file in difference.newcomers.iter().copied() {
        let place: &str = now.view.path(file);
        let name = path::file_name(place);
        let has_children = rust(now, file).or(rust(then, file)).is_some_and(|own| {
            own.has_includes || own.scopes.iter().any(|it| it.kind == ScopeKind::Declared)
        });
        // `tests/x.rs` takes its name from a target at `tests/x/main.rs`.
        let rival = format!("{}/main.rs", path::without_extension(place));
        if has_children
            || CONVENTIONAL.contains(&name)
            || cargo.named_files.contains(name)
            || now.view.id_of(&rival).is_some()
        {
            return None;
        }
        names.insert(name);
    }

    let stems: FxHashSet<_> = names
        .iter()
        .filter_map(|it| it.strip_suffix(".rs"))
        .collect();
    let declares_one = |scope: &Scope| {
        let names_one = |written: &str| written.split('/').any(|part| names.contains(part));
        (scope.kind == ScopeKind::Declared && stems.contains(scope.name.as_str()))
            || scope.paths.iter().any(|written| names_one(written))
    };
    let mut scopes = now
        .files()
        .filter_map(|file| rust(now, file))
        .flat_map(|it| &it.scopes);
    let embedders = now.importing_any(&names);
    let may_include = |file: &FileId| rust(now, *file).is_some_and(|it| it.has_includes);
    (!scopes.any(declares_one) && !embedders.iter().any(may_include)).then_some(embedders)
}

fn rust<'a>(facts: &'a FactTable<'_>, file: FileId) -> Option<&'a RustFile> {
    facts.module(file)?.context.rust()
}
