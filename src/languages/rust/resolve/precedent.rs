//! Tells whether an edit to some Rust files leaves the paths of the others leading where they did.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::facts::{FactTable, FileFacts, Form, Import, Selector};
use crate::model::language::Language;
use crate::resolve::Versions;

/// A `use` that comes or goes can alter only the paths that lead through its name.
pub fn look_the_same(all: &FactTable<'_>, files: &[Versions<'_>]) -> bool {
    let mut names = FxHashSet::default();
    for (_, one, other) in files {
        let (ours, theirs) = (declarations(one), declarations(other));
        let bound = ours.keys().chain(theirs.keys()).copied();
        names.extend(bound.filter(|name| ours.get(name) != theirs.get(name)));
        let is_tree_the_same =
            one.module.context == other.module.context && one.module.fault == other.module.fault;
        if !is_tree_the_same || names.contains(Selector::ALL) {
            return false;
        }
    }
    let leads_through = |import: &Import| {
        let segments = || import.segments().skip_while(|segment| segment.is_empty());
        let steps = segments().count().max(2) - 1;
        segments()
            .take(steps)
            .any(|segment| names.contains(segment))
    };
    let users = all.mentioning_any(Language::Rust, &names);
    !users
        .into_iter()
        .flat_map(|file| all.imports(file))
        .any(leads_through)
}

/// By the name that each `use` binds. Globs, modules and all else stand under `Selector::ALL`.
fn declarations(facts: &FileFacts) -> FxHashMap<&str, Vec<impl PartialEq>> {
    let mut by_name = FxHashMap::<_, Vec<_>>::default();
    for import in facts.module.imports.iter() {
        let name = match (import.form, &import.selectors[..]) {
            (Form::Path, _) => continue,
            (Form::Declaration | Form::ReExport, [only]) => only.local(),
            _ => Selector::ALL,
        };
        let meaning = (
            &import.specifier,
            import.form,
            import.scope,
            &import.selectors,
        );
        by_name.entry(name).or_default().push(meaning);
    }
    by_name
}
