//! A selection in the forms that runners take.

use super::{Evidence, Selector};
use crate::base::named::Named;
use crate::base::path;
use crate::languages::support;
use crate::languages::testing::{Choice, Chosen, Launch, Test, Unlisted};
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::report::tests::{Commands, Runner};
use crate::workspace::Scope;

/// `scope` has the packages that the change can alter at all.
pub(super) fn of(
    selector: &Selector<'_, '_>,
    selected: &[(&Test, &Evidence<'_>)],
    scope: &Scope,
    is_affected: &dyn Fn(FileId) -> bool,
) -> Commands {
    let (ground, question, mut commands) =
        (selector.ground, selector.question, Commands::default());
    // Doctests and unlisted tests are no files, so they are left out where only some files were asked for.
    let is_asked =
        |runner| question.nearest.is_none() && question.runner.is_none_or(|it| it == runner);
    let is_due = |it: &&Unlisted| {
        let Launch { runner, folder, .. } = &*it.launch;
        let is_own = |(test, _): &(&Test, _)| {
            test.launch
                .as_ref()
                .is_some_and(|own| it.launch.covers(own))
        };
        let has_member = selector
            .packages
            .within(scope)
            .any(|inner| inner.language == it.language && path::is_within(&inner.folder, folder));
        is_asked(*runner)
            && (has_member
                || selector.packages.has_folder(scope, it.language, folder)
                || selected.iter().any(is_own))
    };
    let mut whole: Vec<&Launch> = Vec::new();
    for Unlisted { launch, reason, .. } in selector.present.suite.unlisted.iter().filter(is_due) {
        if !whole.iter().any(|run| run.covers(launch)) {
            whole.push(launch);
            commands.script.extend(launch.lines([]));
            commands
                .run_whole
                .push(format!("{}: {reason}", path::child(".", &launch.folder)));
        }
    }
    let is_affected = |file| is_asked(Runner::Cargo) && is_affected(file);
    for language in Language::ALL {
        let mut tests = Vec::new();
        for (test, evidence) in selected {
            if let Some(launch) = test
                .launch
                .as_deref()
                .filter(|own| !whole.iter().any(|run| run.covers(own)))
                && ground.view.class(test.file).language() == Some(*language)
            {
                tests.push(Chosen {
                    file: test.file,
                    launch,
                    functions: evidence.functions.clone(),
                });
            }
        }
        let choice = Choice {
            tests,
            is_affected: &is_affected,
        };
        let closed = choice
            .by_launch()
            .into_keys()
            .filter(|it| it.for_files.is_none());
        commands.run_whole.extend(closed.map(|it| {
            format!(
                "{}: `{}` cannot be given files",
                path::child(".", &it.folder),
                it.whole
            )
        }));
        (support(*language).testing.commands)(ground, &choice, &mut commands);
    }
    // In a pipe, a test that reads its input would swallow the lines after its own.
    for line in commands.script.iter_mut().rev().skip(1) {
        match line.rfind(" || [ $?").filter(|_| line.ends_with(" ]")) {
            Some(at) => line.insert_str(at, " </dev/null"),
            None => line.push_str(" </dev/null"),
        }
    }
    commands
}
