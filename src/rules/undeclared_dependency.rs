//! An import of a package that no manifest declares, which is new to its project or has just lost its declaration.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Check, Needs, Output, Rule, finding};
use crate::analysis::State;
use crate::base::path;
use crate::change::Change;
use crate::languages::{Need, Supply, support};
use crate::model::code::RuleCode;
use crate::model::facts::{Form, Import};
use crate::model::index::uses::Failures;
use crate::model::view::FileId;
use crate::report::{Finding, Place};
use crate::resolve::{Outcome, Reference};
use crate::rules::excuses::Source;

pub static RULE: Rule = Rule {
    summary: "A project imports a package that none of its manifests declares, so a fresh install will lack it.",
    example: "// package.json does not list dayjs, and the change adds\nimport dayjs from 'dayjs';",
    cure: "declare the package, or remove the import",
    setting: None,
    check: &Check {
        needs: Needs::Names,
        run: check,
    },
};

/// Each import of a package that nothing declares, with the package and the manifest that could.
fn undeclared<'s>(
    state: &'s State<'_>,
    file: FileId,
) -> impl Iterator<Item = (&'s Import, &'s str, Option<FileId>)> {
    state.references(file).iter().filter_map(move |reference| {
        let (Outcome::Presumed(manifest)
        | Outcome::Undeclared(manifest)
        | Outcome::Unlisted(manifest)) = reference.outcome
        else {
            return None;
        };
        let import = state.import(file, reference.import)?;
        Some((
            import,
            (support(state.language(file)?).packages.name_of)(&import.specifier),
            manifest,
        ))
    })
}

fn check(change: &Change<'_>, output: &mut Output) {
    let (before, after) = (change.before, change.after);
    let broken: FxHashSet<_> = output
        .findings
        .iter()
        .filter(|it| matches!(it.code, RuleCode::BrokenImport | RuleCode::MissingName))
        .map(|it| (it.path.clone(), it.line))
        .collect();
    let mut old_debts: FxHashMap<FileId, FxHashSet<&str>> = FxHashMap::default();
    for file in change.touched().iter().copied() {
        let own_debt: FxHashSet<_> = change
            .old_file(file)
            .into_iter()
            .flat_map(|old| undeclared(before, old))
            .map(|it| it.1)
            .collect();
        let mut seen = FxHashSet::default();
        for (import, package, manifest) in undeclared(after, file) {
            let Some((manifest, language)) = manifest.zip(after.language(file)) else {
                continue;
            };
            // What a malformed manifest declares is unknown.
            if after
                .resolution
                .problems
                .iter()
                .any(|problem| problem.file == manifest)
            {
                continue;
            }
            let is_broken_import = broken.contains(&(after.path(file).clone(), import.line));
            if own_debt.contains(package)
                || is_broken_import
                || import.form == Form::Pattern
                || !seen.insert(package)
            {
                continue;
            }
            let old_debt = old_debts.entry(manifest).or_insert_with(|| {
                let project = before
                    .view
                    .within(project_folder(after.path(manifest)))
                    .filter(|it| before.language(*it) == Some(language));
                project
                    .flat_map(|old| undeclared(before, old))
                    .map(|(_, package, _)| package)
                    .collect()
            });
            if old_debt.contains(package) {
                continue;
            }
            let was_declared = change.old_file(file).is_some_and(|old| {
                let is_same =
                    |it: &&Reference| before.site(old, it.import).specifier == import.specifier;
                before
                    .references(old)
                    .iter()
                    .filter(is_same)
                    .any(|it| it.outcome == Outcome::External)
            });
            let need = Need {
                facts: &after.facts,
                importer: file,
                manifest,
                import,
                name: package,
                was_declared,
            };
            let found = || describe(change, file, import, package, manifest);
            let found = match (support(language).packages.supply)(&need) {
                Supply::Sure => continue,
                Supply::Hoisted => found().lowered(
                    "it is found only because another package needs it, and the package manager hoists it",
                ),
                Supply::Served => found().lowered("a plug-in of the bundler may supply it"), Supply::Lacking => found(),
            };
            let excuse = Source::of(change, file).excuse(Failures::IMPORT, [import.line]);
            output.findings.extend(excuse.applied_to(found));
        }
    }
}

fn project_folder(manifest: &str) -> &str {
    let folder = path::parent(manifest);
    if path::file_name(folder) == "requirements" {
        path::parent(folder)
    } else {
        folder
    }
}

fn describe(
    change: &Change<'_>,
    file: FileId,
    import: &Import,
    package: &str,
    manifest: FileId,
) -> Finding {
    let (path, manifest) = (change.after.path(file), change.after.path(manifest));
    let message = format!("`{package}` is imported, but {manifest} does not declare it");
    let place = Place::new(path, import.line, import.last_line, "");
    let found = finding(
        RuleCode::UndeclaredDependency,
        place,
        message,
        format!("{path}\0{package}"),
    );
    Finding {
        help: format!("add the package to {manifest}, or remove the import"),
        ..found
    }
    .caused_by(Place::new(manifest, 1, 1, "not declared here"))
    .excused_if(change.was_hidden(file, Some(import)))
}
