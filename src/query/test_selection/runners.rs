//! A selection as arguments for the runners that take no file names.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::State;
use crate::base::path;
use crate::languages::rust::resolve::TargetKind;
use crate::model::view::FileId;

pub fn go_packages(state: &State<'_>, selected: &[FileId]) -> Vec<String> {
    let tests = selected.iter().map(|test| state.path(*test)).filter(|test| test.ends_with("_test.go"));
    tests.map(|test| path::child(".", path::parent(test))).collect::<BTreeSet<_>>().into_iter().collect()
}

/// One line for each run of `cargo test`. Cargo takes `--doc` only on its own, so doctests get a run of theirs.
pub fn cargo_runs(state: &State<'_>, selected: &[FileId], is_reached: impl Fn(FileId) -> bool) -> Vec<String> {
    let mut runs: BTreeMap<(&str, bool), Vec<String>> = BTreeMap::new();
    for target in state.resolution.layout::<crate::languages::rust::resolve::Targets>().map_or(&[][..], |it| &it.0) {
        let flag = match target.kind {
            TargetKind::Library => "--lib".to_owned(),
            TargetKind::Binary => format!("--bin {}", target.name),
            TargetKind::Test => format!("--test {}", target.name),
            TargetKind::Example => format!("--example {}", target.name),
            TargetKind::Bench => format!("--bench {}", target.name),
            TargetKind::BuildScript => continue,
        };
        if target.files.iter().any(|file| selected.binary_search(file).is_ok()) {
            runs.entry((&target.package, false)).or_default().push(flag);
        }
        if target.has_doctests && is_reached(target.root) {
            runs.insert((&target.package, true), vec!["--doc".into()]);
        }
    }
    runs.into_iter().map(|((package, _), flags)| format!("-p {package} {}", flags.join(" "))).collect()
}
