//! Finds the unchanged files whose references a change can alter.
//!
//! An import depends on other files in two ways: which of them exist, and whether the names that it takes are erased.

use rustc_hash::FxHashSet;

use super::frameworks::is_configuration;
use super::newcomers::TellingWords;
use crate::model::facts::{Export, FileFacts, Form, Import, Selector};
use crate::model::view::FileId;
use crate::resolve::Difference;

/// Whether two versions of a file give other files' imports the same answers.
pub fn looks_the_same(file: &str, one: &FileFacts, other: &FileFacts) -> bool {
    altered_exports(file, one, other).is_some_and(|names| names.is_empty())
}

pub fn goes_unnoticed(difference: &Difference<'_>) -> bool {
    files(difference).is_some_and(|affected| affected.is_empty())
}

/// `None` when any file may be affected.
pub(super) fn files(difference: &Difference<'_>) -> Option<FxHashSet<FileId>> {
    let Difference { now, then, .. } = *difference;
    let edited = now.view.differences(then.view);
    let versions = |file: FileId| now.get(file).into_iter().chain(then.get(file));
    let (mut affected, mut names) = (FxHashSet::default(), Vec::new());

    for file in difference.altered.iter().copied() {
        names.extend(altered_exports(
            now.view.path(file),
            now.get(file)?,
            then.get(file)?,
        )?);
    }
    if !difference.newcomers.is_empty() {
        let words = TellingWords::of(difference)?;
        let may_reach = |import: &Import| words.may_be_in(&import.specifier);
        for file in words.candidates(now).iter().chain(&edited) {
            // A lookup that passes through a newcomer has come to it from one of the others.
            if difference.newcomers.contains(file) {
                continue;
            }
            for facts in versions(*file).filter(|it| it.module.imports.iter().any(may_reach)) {
                affected.insert(*file);
                if stars(facts).any(may_reach) {
                    return None;
                }
                names.extend(passed_on(facts, |import, _| may_reach(import)));
            }
        }
    }

    // A file that passes one of the names on may give it another.
    let mut seen = FxHashSet::default();
    loop {
        let fresh: FxHashSet<_> = names.drain(..).filter(|name| seen.insert(*name)).collect();
        if fresh.is_empty() {
            return Some(affected);
        }
        let is_fresh = |selector: &Selector| fresh.contains(selector.name.as_str());
        let takes_one = |import: &Import| import.selectors.iter().any(is_fresh);
        for file in now.taking_any(fresh.iter().copied()).iter().chain(&edited) {
            for facts in versions(*file).filter(|it| it.module.imports.iter().any(takes_one)) {
                affected.insert(*file);
                names.extend(passed_on(facts, |_, selector| is_fresh(selector)));
            }
        }
    }
}

fn stars(facts: &FileFacts) -> impl Iterator<Item = &Import> {
    facts.imports_binding(Selector::ALL).map(|it| it.import)
}

/// The imports that an export may stand for.
fn sources<'a>(facts: &'a FileFacts, export: &'a Export) -> Vec<(&'a Import, &'a Selector)> {
    let mut all: Vec<_> = facts.imports_binding(&export.name).collect();
    if let Some(local) = &export.local {
        all.retain(|it| it.import.form == Form::ReExport);
        all.extend(facts.imports_binding(local));
    }
    all.iter().map(|it| (it.import, it.selector)).collect()
}

/// The names under which a file exports some of what it imports.
fn passed_on(facts: &FileFacts, is_meant: impl Fn(&Import, &Selector) -> bool) -> Vec<&str> {
    let mut names = Vec::new();
    for export in &facts.surface().exports {
        if sources(facts, export)
            .iter()
            .any(|(import, it)| is_meant(import, it))
        {
            names.push(export.name.as_str());
        }
    }
    names
}

/// All that a lookup of an export learns from its own file.
fn meaning<'a>(facts: &'a FileFacts, name: &str) -> Option<impl PartialEq + 'a> {
    let export = facts.export(name)?;
    let source = |(import, selector): (&'a Import, &'a Selector)| {
        (&import.specifier, import.form, import.timing, selector)
    };
    let sources: Vec<_> = sources(facts, export).into_iter().map(source).collect();
    Some((export.is_type, export.is_const_enum, &export.local, sources))
}

/// The names that two versions of a file export differently. `None` when they differ in more than some names.
fn altered_exports<'a>(
    file: &str,
    one: &'a FileFacts,
    other: &'a FileFacts,
) -> Option<Vec<&'a str>> {
    let standing = |facts: &'a FileFacts| {
        let stars: Vec<_> = stars(facts).map(|it| (&it.specifier, it.timing)).collect();
        let settings = is_configuration(file).then(|| &facts.surface().settings);
        let module = &facts.module;
        (
            stars,
            settings,
            &module.ambient_modules,
            module.has_inlined_exports,
        )
    };
    if standing(one) != standing(other) {
        return None;
    }
    let exports = one.surface().exports.iter().chain(&other.surface().exports);
    let names = exports.map(|export| export.name.as_str());
    Some(
        names
            .filter(|name| meaning(one, name) != meaning(other, name))
            .collect(),
    )
}
