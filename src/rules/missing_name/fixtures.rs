//! A fixture that the change removed while a test still asks for it. A plug-in may supply any other, so only a lost one counts.

use rustc_hash::FxHashSet;

use crate::base::text::has_word;
use crate::languages::testing::{Fixtures, fixture_rules};
use crate::languages::testing::{askers, fixtures};
use crate::model::code::RuleCode;
use crate::model::index::Definition;
use crate::model::index::uses::Failures;
use crate::model::view::FileId;
use crate::report::{Finding, Ground, Place};
use crate::rules::examination::Views;
use crate::rules::excuses::Source;
use crate::rules::{Output, finding};

pub fn find(views: &Views<'_, '_>, output: &mut Output) {
    let change = views.change;
    for (old, rules) in change
        .sources()
        .filter_map(|old| Some((old, fixture_rules(change.before.view, old)?)))
    {
        let kept: FxHashSet<_> = change
            .new_file(old)
            .into_iter()
            .flat_map(|it| fixtures(views.after, it))
            .map(|(name, _)| name)
            .collect();
        for (name, fixture) in fixtures(views.before, old) {
            let replaces_another = views
                .before
                .symbols(old)
                .is_some_and(|it| it.parameter_names(fixture).any(|own| own == name));
            if !kept.contains(name) && !replaces_another && !(rules.is_provided)(name) {
                lost(views, rules, (old, fixture), name, output);
            }
        }
    }
}

fn lost(
    views: &Views<'_, '_>,
    rules: &Fixtures,
    (old, fixture): (FileId, &Definition),
    name: &str,
    output: &mut Output,
) {
    let (before, after) = (views.change.before, views.change.after);
    let (Some(language), home) = (before.language(old), before.path(old)) else {
        return;
    };
    let files = after.facts.mentioning(language, name);
    let was_in_reach = |file: &FileId| {
        Some(*file) == views.change.new_file(old)
            || (rules.nearness)(home, after.path(*file)).is_some_and(|nearness| nearness > 0)
    };
    for file in files.iter().copied().filter(was_in_reach) {
        // Another of its name may be in reach, or come from a plug-in of the project's own.
        let may_reach =
            |other: &FileId| (rules.nearness)(after.path(*other), after.path(file)).is_some();
        let supplies = |other: &FileId| {
            fixtures(views.after, *other)
                .iter()
                .any(|(own, _)| *own == name)
        };
        let Some((symbols, facts)) = after.symbols(file).zip(after.facts.get(file)) else {
            continue;
        };
        // A mark may give the parameter its values.
        let is_given = symbols.strings().any(|(_, text)| has_word(text, name))
            || symbols
                .definitions
                .iter()
                .flat_map(|it| symbols.decorators(it))
                .any(|it| has_word(it, name));
        if is_given
            || !facts.bindings(name).is_empty()
            || facts.has_star_import()
            || files.iter().filter(|it| may_reach(it)).any(supplies)
        {
            continue;
        }
        let source = Source::of(views.change, file);
        for asker in
            askers(views.after, file, name).filter(|it| !source.expects(Failures::UNBOUND, it.line))
        {
            let (path, line) = (
                after.path(file),
                source.line_with(name, asker.line, asker.last_line),
            );
            let message =
                format!("the fixture `{name}` was removed from {home}, but is still asked for");
            let found = finding(
                RuleCode::MissingName,
                Place::new(path, line, line, ""),
                message,
                format!("{path}\0{name}"),
            );
            let help = "ask for the fixture that took its place, or restore it".into();
            output.findings.push(
                Finding {
                    help,
                    ground: Some(Ground::Lost),
                    ..found
                }
                .caused_by(Place::new(
                    home,
                    fixture.line,
                    fixture.line,
                    "removed from here",
                )),
            );
        }
    }
}
