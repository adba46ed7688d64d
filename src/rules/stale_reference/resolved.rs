//! The strings that resolution or a language's reader followed before the change, and that lead nowhere now.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::stale;
use crate::base::named::Named;
use crate::base::path;
use crate::capture::IgnoreRules;
use crate::change::Change;
use crate::rules::Output;

use crate::languages::{Entry, name_rules, support};
use crate::model::facts::Form;
use crate::model::index::uses::{Failures, Marks};
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::resolve::Outcome;
use crate::rules::excuses::Source;
use crate::semantic::Lookup;
use crate::semantic::Semantics;
use crate::semantic::Value;

pub fn check(change: &Change<'_>, output: &mut Output) {
    for language in Language::ALL
        .iter()
        .filter(|it| name_rules(**it).string_reader().is_some())
    {
        dotted_names(change, *language, output);
    }
    if change
        .files
        .iter()
        .any(|file| !change.after.view.has(*file))
    {
        mocks(change, output);
        entry_files(change, output);
    }
}

/// The last names of the modules, bindings and definitions that the change removed.
fn removed_names<'c>(change: &'c Change<'_>, language: Language) -> FxHashSet<&'c str> {
    let (before, after) = (change.before, change.after);
    let mut removed = FxHashSet::default();
    for file in change
        .sources()
        .filter(|file| before.language(*file) == Some(language))
    {
        let Some(facts) = after.facts.get(file) else {
            removed.insert(path::file_name(
                support(language).spelling.location(before.path(file)),
            ));
            continue;
        };
        let bindings = before
            .facts
            .surface(file)
            .into_iter()
            .flat_map(|surface| &surface.bindings);
        removed.extend(
            bindings
                .map(|it| it.name.as_str())
                .filter(|name| facts.bindings(name).is_empty()),
        );
        let gone = change
            .definitions()
            .at_path
            .get(&file)
            .into_iter()
            .flat_map(|diff| diff.removed());
        removed.extend(gone.map(|symbol| symbol.name(&before.semantics())));
    }
    removed
}

fn dotted_names(change: &Change<'_>, language: Language, output: &mut Output) {
    let (after, removed) = (change.after, removed_names(change, language));
    if removed.is_empty() {
        return;
    }
    let (old, new) = (change.before.semantics(), after.semantics());
    let Some(follow) = name_rules(language).string_reader() else {
        return;
    };
    let former = |file, text: &str| {
        let mentions_removed =
            text.contains(['.', ':']) && text.split(['.', ':']).any(|part| removed.contains(part));
        let earlier =
            mentions_removed.then(|| follow(&old, &change.before.resolution, file, text))??;
        let now = follow(&new, &after.resolution, file, text);
        (earlier.is_whole && now.is_none_or(|it| it.is_absent)).then(|| home_of(&earlier.steps))?
    };

    for file in after.facts.mentioning_any(language, &removed) {
        let is_import = |line| {
            after
                .facts
                .imports(file)
                .iter()
                .any(|it| it.form == Form::Call && it.line == line)
        };
        for (used, text) in after
            .symbols(file)
            .into_iter()
            .flat_map(|symbols| symbols.strings())
        {
            // A word of a command line or of a doctest is no reference of its own.
            if used.marks.contains(Marks::UNSURE) {
                continue;
            }
            if let Some(former) = former(file, text).or_else(|| {
                removed
                    .contains(text)
                    .then(|| patched(change, (&old, &new), (file, used.line), text))?
            }) && !is_import(used.line)
                && !Source::of(change, file).expects(Failures::IMPORT, used.line)
            {
                output
                    .findings
                    .push(stale(change, (file, used.line), text, former));
            }
        }
    }
    for file in after.view.files().filter(|it| {
        after.language(*it).is_none()
            && support(language)
                .packages
                .manifests
                .contains(&path::file_name(after.path(*it)))
    }) {
        let text = after.view.read(file).unwrap_or_default();
        for (line, content) in (1..).zip(text.lines()) {
            let value = content
                .rsplit('=')
                .next()
                .unwrap_or("")
                .trim()
                .trim_matches(['"', '\'', ',']);
            if content.contains('=')
                && let Some(former) = former(file, value)
            {
                output
                    .findings
                    .push(stale(change, (file, line), value, former));
            }
        }
    }
}

/// The module that lost the name in `patch.object(module, "name")` or `monkeypatch.setattr(module, "name", …)`.
fn patched(
    change: &Change<'_>,
    (old, new): (&Semantics<'_>, &Semantics<'_>),
    (file, line): (FileId, u32),
    name: &str,
) -> Option<FileId> {
    let (symbols, source) = (new.symbols(file)?, Source::of(change, file));
    let near = || {
        symbols
            .uses()
            .iter()
            .filter(|it| (line.saturating_sub(2)..=line).contains(&it.line))
    };
    let is_patch = |callee: &str| {
        [".setattr", "patch.object", ".spy"]
            .iter()
            .any(|it| callee.ends_with(it))
    };
    let call = near().rfind(|it| {
        it.call
            .as_ref()
            .is_some_and(|it| is_patch(symbols.text(it.callee)))
    })?;
    if source.call_lines(call.line).any(|it| {
        ["raising", "create"]
            .iter()
            .any(|word| source.line(it).contains(word))
    }) {
        return None;
    }
    near()
        .filter(|it| it.line >= call.line && !it.marks.contains(Marks::RECEIVER))
        .find_map(|object| {
            let Value::Module(module) = new.value_of(file, object.expression) else {
                return None;
            };
            let former = change.old_file(module.file)?;
            let is_lost = matches!(
                (
                    old.names.lookup(former.into(), name),
                    new.names.lookup(module, name)
                ),
                (Lookup::Found(_), Lookup::Absent)
            );
            is_lost.then_some(former)
        })
}

/// The file that the last local step of a dotted name is in.
pub fn home_of(steps: &[Value]) -> Option<FileId> {
    steps.iter().rev().find_map(|step| match step {
        Value::Module(module) => Some(module.file),
        Value::Definition(symbol) => Some(symbol.file),
        _ => None,
    })
}

/// The paths given to `vi.mock`, `jest.mock` and their kin.
fn mocks(change: &Change<'_>, output: &mut Output) {
    let (before, after) = (change.before, change.after);
    for file in change.touched().iter().copied().filter(|file| {
        after
            .language(*file)
            .is_some_and(|language| name_rules(language).string_reader().is_none())
    }) {
        let Some(old) = change.old_file(file) else {
            continue;
        };
        for (index, import) in (0..).zip(after.facts.imports(file)) {
            if import.form != Form::Implicit
                || import.is_optional
                || !after.resolution.references_of(file, index).is_empty()
            {
                continue;
            }
            let former = before
                .references(old)
                .iter()
                .find_map(|it| match it.outcome {
                    Outcome::Implicit(target)
                        if before.site(old, it.import).specifier == import.specifier =>
                    {
                        Some(target)
                    }
                    _ => None,
                });
            output.findings.extend(
                former.map(|former| stale(change, (file, import.line), &import.specifier, former)),
            );
        }
    }
}

/// `main`, `bin` and the other entries of a manifest.
fn entry_files(change: &Change<'_>, output: &mut Output) {
    let (before, after) = (change.before.view, change.after.view);
    let deleted = change.files.iter().filter(|file| !after.has(**file));
    let folders: FxHashSet<_> = deleted
        .flat_map(|file| path::ancestors(path::parent(before.path(*file))))
        .collect();
    let manifests = |folder| {
        let languages = Language::ALL.iter();
        languages.filter_map(move |it| (support(*it).packages.entries_of)(after, folder))
    };
    for (file, entries) in folders.into_iter().flat_map(manifests) {
        let text = after.read(file).unwrap_or_default();
        let mut seen = BTreeSet::new();
        for Entry {
            written: entry,
            sources,
        } in &entries
        {
            let is_left = sources.iter().any(|it| after.find(it).is_some());
            let former = sources.iter().find_map(|it| before.find(it));
            let Some(former) = former.filter(|it| !is_left && seen.insert(*it)) else {
                continue;
            };
            let is_built_now =
                || IgnoreRules::of(after).is_ok_and(|rules| rules.covers(before.path(former)));
            if !is_built_now() {
                let line = text
                    .lines()
                    .position(|line| line.contains(&format!("\"{entry}\"")))
                    .unwrap_or(0)
                    + 1;
                output
                    .findings
                    .push(stale(change, (file, line as u32), entry, former));
            }
        }
    }
}
