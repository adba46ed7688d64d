//! Gives each finding its level, from the settings and from suppression comments.

use crate::base::error::{Error, IssueCode};
use crate::base::named::nearest;
use crate::base::path;
use crate::change::Change;
use crate::graph::walk::Search;
use crate::model::code::{Level, RuleCode, RuleLevel};
use crate::model::facts::{Suppression, Surface};
use crate::model::language::{input_folder, installed_folder, is_named_as_test};
use crate::model::view::FileId;
use crate::report::{Effect, Finding, Issue};

/// Drops the findings of rules that are off. Says why a comment that seems meant for a finding did nothing.
pub fn apply_levels(change: &Change<'_>, findings: &mut Vec<Finding>) -> Vec<Issue> {
    let mut issues = Vec::new();
    findings.retain_mut(|finding| {
        // What is wrong inside newly installed packages is not the author's work. An issue points at .gitignore.
        if installed_folder(&finding.path)
            .is_some_and(|folder| change.before.view.within(folder).next().is_none())
        {
            return false;
        }
        if is_in_test_input(change, finding) {
            return false;
        }
        match change.settings.level(finding.code, &finding.path) {
            RuleLevel::Off => return false,
            RuleLevel::Warn => finding.level = finding.level.max(Level::Warn),
            RuleLevel::Error => {}
        }
        let file = change.after.view.find(&finding.path);
        let surface = file.and_then(|file| change.after.facts.surface(file));
        let (code, line) = (finding.code, finding.line);
        let covers = |comment: &&Suppression| {
            comment
                .through
                .is_none_or(|last| (comment.line..=last).contains(&line))
        };
        let comments = surface
            .into_iter()
            .flat_map(|surface| &surface.suppressions)
            .filter(covers);
        match comments
            .clone()
            .filter(|comment| code.has_prefix(&comment.code))
            .find(|comment| comment.reason.is_some())
        {
            Some(comment) => {
                let old = file.and_then(|it| change.before.facts.surface(change.old_file(it)?));
                let alike = |surface: Option<&Surface>| {
                    let all = surface.into_iter().flat_map(|it| &it.suppressions);
                    all.filter(|it| it.code == comment.code && it.reason == comment.reason)
                        .count()
                };
                finding.has_new_excuse = alike(surface) > alike(old);
                (finding.level, finding.note) = (Level::Suppressed, comment.reason.clone());
            }
            None => issues.extend(comments.filter_map(|comment| complaint(comment, finding))),
        }
        true
    });
    issues.sort_by(|one, other| one.message.cmp(&other.message));
    issues.dedup_by(|one, other| one.message == other.message);
    issues
}

/// Whether the change wrote the faulty code into a file that tests only read, where it may be wrong on purpose.
fn is_in_test_input(change: &Change<'_>, finding: &Finding) -> bool {
    use RuleCode::*;
    let is_about_code = matches!(
        finding.code,
        BrokenImport
            | MissingName
            | MissingMember
            | CallMismatch
            | UnmetContract
            | DuplicateName
            | UnusedName
            | UndeclaredDependency
            | SyntaxError
    );
    let (after, folder) = (change.after, input_folder(&finding.path));
    let Some((file, folder)) = after
        .view
        .find(&finding.path)
        .zip(folder)
        .filter(|_| is_about_code)
    else {
        return false;
    };
    let importers = |node| after.graph.importers().of(node).iter().copied();
    let is_outside = |node: &u32| {
        let place = after.path(FileId(*node));
        !path::is_within(place, folder) || is_named_as_test(place)
    };
    change.is_written(file)
        && !Search::new([after.node_of(file).0], importers)
            .order
            .iter()
            .any(is_outside)
}

/// Whether a finding will end as an error, given the settings and the comments around it.
pub fn will_block(change: &Change<'_>, finding: &Finding) -> bool {
    let mut alone = vec![finding.clone()];
    apply_levels(change, &mut alone);
    alone.first().is_some_and(|it| it.level == Level::Error)
}

fn complaint(comment: &Suppression, finding: &Finding) -> Option<Issue> {
    let known = RuleCode::all_prefixes();
    let (fault, next_step) = if finding.code.has_prefix(&comment.code) {
        (
            "gives no reason".to_owned(),
            format!("write `opcore-ignore {}: why this is right`", comment.code),
        )
    } else if !known.contains(&comment.code.as_str()) {
        let near = nearest(&comment.code, known);
        (
            format!("names no rule (`{}`)", comment.code),
            near.map_or("see `opcore rules`".into(), |near| {
                format!("did you mean `{near}`?")
            }),
        )
    } else {
        return None;
    };
    let message = format!(
        "the comment at {}:{} {fault}, so it suppresses nothing",
        finding.path, comment.line
    );
    Some(Issue::new(
        Error::new(IssueCode::BadSuppression, message, next_step)
            .with_paths([finding.path.clone()]),
        Effect::None,
    ))
}
