//! Gives each finding its level, from the settings and from suppression comments.

use super::inputs::{Standing, standing_of};
use crate::base::error::{Error, IssueCode};
use crate::base::named::nearest;
use crate::change::Change;
use crate::model::code::{Level, RuleCode, RuleLevel};
use crate::model::facts::{Suppression, Surface};
use crate::model::language::installed_folder;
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
        match standing_of(change, finding) {
            Standing::Code => {}
            Standing::LikelyInput => {
                let note = "nothing loads this file, so it may be an input or a template";
                *finding = finding.clone().lowered(note);
            }
            Standing::Declarations => {
                *finding = finding
                    .clone()
                    .lowered("a compiler may skip a file of declarations")
            }
            Standing::Input => return false,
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
