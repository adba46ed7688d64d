//! Finds the unchanged files whose paths an edit to other files' `use` declarations can redirect.
//!
//! Past its first name a path follows only `mod` declarations. So another file's `use` matters in two ways: a glob
//! can bring it to the start of a path, and it can excuse a middle name that is no module.

use rustc_hash::{FxHashMap, FxHashSet};

use super::globs::Globs;
use super::{Resolver, newcomers};
use crate::model::facts::{FileFacts, Form, Import, RustFile, ScopeKind, Selector};
use crate::model::view::FileId;
use crate::resolve::{Difference, Outcome, Part};

/// Whether two versions of a file give other files' paths the same answers.
pub fn looks_the_same(_: &str, one: &FileFacts, other: &FileFacts) -> bool {
    fn names(facts: &FileFacts) -> impl Iterator<Item = impl PartialEq + '_> {
        let declarations = facts
            .module
            .imports
            .iter()
            .filter(|import| import.form != Form::Path);
        declarations.map(|import| {
            (
                &import.specifier,
                import.form,
                import.scope,
                &import.selectors,
            )
        })
    }
    one.module.context == other.module.context
        && one.module.fault == other.module.fault
        && names(one).eq(names(other))
}

/// `None` when any file may be affected.
pub(super) fn files(
    resolver: &Resolver<'_, '_>,
    globs: &Globs<'_, '_, '_>,
    difference: &Difference<'_>,
) -> Option<FxHashSet<FileId>> {
    if globs.ran_out {
        return None;
    }
    let (mut middle_names, mut renumbered) = (Vec::new(), FxHashSet::default());
    for file in difference.altered.iter().copied() {
        let (one, other) = (difference.now.get(file)?, difference.then.get(file)?);
        if outline(one)? != outline(other)? {
            return None;
        }
        for (_, name) in bound_names(one)?.symmetric_difference(&bound_names(other)?) {
            if name.starts_with(char::is_lowercase) {
                middle_names.push(format!("::{name}::"));
            }
        }
        if one.module.context != other.module.context {
            renumbered.insert(file);
        }
    }
    let mut edited = difference.altered.clone();
    if !middle_names.is_empty() {
        edited.extend(difference.now.importing_any(&middle_names));
    }
    let mut affected = with_those_that_see(resolver, globs, edited);

    // In the 2015 edition every `use` starts at the crate's root.
    let is_seen_by_all = |file: &FileId| {
        let package = resolver.cargo.package_of(resolver.project.path(*file));
        resolver.tree.roots.contains_key(file) && package.is_some_and(|(_, it)| it.is_2015)
    };
    if affected.iter().any(is_seen_by_all) {
        return None;
    }
    if !renumbered.is_empty() {
        let files = difference.then.files();
        affected.extend(files.filter(|file| leads_into(difference, *file, &renumbered)));
    }
    if !difference.newcomers.is_empty() {
        affected.extend(newcomers::embedders(&resolver.cargo, difference)?);
    }
    Some(affected)
}

/// For each scope, how many modules come before it in its file. Unlike its index, that stays when a block is added.
fn module_numbers(file: &RustFile) -> Vec<Option<usize>> {
    let mut numbers = 0..;
    let number = |kind| (kind != ScopeKind::Block).then(|| numbers.next()).flatten();
    file.scopes.iter().map(|it| it.kind).map(number).collect()
}

/// What a file adds to the module tree, and shows to its whole crate. `None` when blocks are a part of that.
fn outline(facts: &FileFacts) -> Option<impl PartialEq + '_> {
    let file = facts.module.context.rust().filter(|it| !it.has_includes)?;
    let numbers = module_numbers(file);
    let mut modules = Vec::new();
    for (index, scope) in (0..).zip(&file.scopes) {
        if scope.kind == ScopeKind::Block {
            continue;
        }
        let is_open = scope.has_item_macros
            || facts
                .imports_binding(Selector::ALL)
                .any(|it| it.import.scope == index);
        let place = (
            numbers[scope.parent as usize]?,
            scope.kind,
            &scope.name,
            &scope.paths,
        );
        let conditions = (
            scope.paths_are_conditional,
            scope.is_conditional,
            scope.is_template,
        );
        modules.push((place, conditions, is_open));
    }
    let is_crate = |import: &&Import| import.form == Form::ExternCrate && import.scope == 0;
    let crates = facts.module.imports.iter().filter(is_crate);
    let crates: Vec<_> = crates.map(|it| &it.selectors).collect();
    Some((modules, crates, facts.module.fault))
}

/// The names that `use` declarations bind in each module of a file.
fn bound_names(facts: &FileFacts) -> Option<FxHashSet<(usize, &str)>> {
    let numbers = module_numbers(facts.module.context.rust()?);
    let mut names = FxHashSet::default();
    for import in facts.module.imports.iter() {
        let local = import.selectors.first().map(Selector::local);
        names.extend(numbers[import.scope as usize].zip(local));
    }
    Some(names)
}

/// Adds the files to which the names of some files show, through globs or an `include!`.
fn with_those_that_see(
    resolver: &Resolver<'_, '_>,
    globs: &Globs<'_, '_, '_>,
    mut pending: Vec<FileId>,
) -> FxHashSet<FileId> {
    let modules = &resolver.tree.modules;
    let mut viewers: FxHashMap<FileId, Vec<FileId>> = FxHashMap::default();
    let mut add = |seen: usize, viewer: usize| {
        let (seen, viewer) = (modules[seen].file, modules[viewer].file);
        if seen != viewer {
            viewers.entry(seen).or_default().push(viewer);
        }
    };
    for (viewer, module) in modules.iter().enumerate() {
        for source in globs.sources.get(&viewer).into_iter().flatten() {
            add(*source, viewer);
        }
        if let Some(around) = module.parent.filter(|_| module.kind == ScopeKind::Block) {
            add(around, viewer);
        }
    }
    let mut found = FxHashSet::default();
    while let Some(file) = pending.pop() {
        if found.insert(file) {
            pending.extend(viewers.get(&file).into_iter().flatten());
        }
    }
    found
}

/// Whether a path in a file ends in an inline module of one of some files. Its reference holds that module's index.
fn leads_into(difference: &Difference<'_>, file: FileId, targets: &FxHashSet<FileId>) -> bool {
    let mut references = difference.earlier.references(file).iter();
    references.any(|reference| match (reference.outcome, reference.part) {
        (Outcome::Edge(target, _) | Outcome::Implicit(target), Part::Segments { scope, .. }) => {
            scope != 0 && targets.contains(&target)
        }
        _ => false,
    })
}
