//! Lists what `fix` has left undone, each with the reason.

use rustc_hash::FxHashMap;
use rustc_hash::FxHashSet;

use super::obstacles::Obstacle;
use super::{Bench, Refusals};
use crate::base::named::Named;
use crate::change::definitions::Certainty;
use crate::change::definitions::{Rename, Subject};
use crate::model::code::{Level, RuleCode, RuleLevel};
use crate::model::index::{Expression, Kind};
use crate::model::language::Language;
use crate::model::language::installed_folder;
use crate::report::{Finding, Ground, Place};
use crate::rules::finding;
use crate::rules::missing_member::untyped::{likely_use, possible_use};
use crate::semantic::{Symbol, Value};

/// Whether a finding is an error, or a possible use of a name that is gone.
pub fn is_unfinished(finding: &Finding) -> bool {
    use RuleCode::*;
    let is_use = matches!(
        finding.code,
        BrokenImport | MissingName | MissingMember | UnmetContract | CallMismatch | StaleReference
    );
    finding.level == Level::Error || (finding.level == Level::Warn && is_use)
}

impl Obstacle {
    fn sentence(&self) -> String {
        let Self {
            old, new, reason, ..
        } = self;
        match old == new {
            true => format!("`{old}` has moved, and {reason}"),
            false => format!("`{old}` was renamed to `{new}`, and {reason}"),
        }
    }
}

impl Bench<'_> {
    /// A warning for each obstacle and each possible use that no finding speaks of.
    pub fn unlisted(&self, obstacles: &[Obstacle], known: &[Finding]) -> Vec<Finding> {
        let after = self.change.after;
        let spoken_of: FxHashSet<_> = known
            .iter()
            .filter(|finding| finding.level == Level::Suppressed || is_unfinished(finding))
            .map(|finding| (&finding.path, finding.subject.as_str()))
            .collect();
        let warning = |obstacle: &Obstacle| {
            let (path, line) = (after.path(obstacle.file), obstacle.line);
            let plain = finding(
                RuleCode::MissingName,
                Place::new(path, line, line, ""),
                obstacle.sentence(),
                format!("{path}\0{}", obstacle.old),
            );
            let help = "make this mean what it should, and run `opcore fix` again".into();
            Finding {
                level: Level::Warn,
                help,
                ground: Some(Ground::Likely),
                subject: obstacle.old.clone(),
                ..plain
            }
        };
        let mut found = self.possible_uses(known);
        let mut places: FxHashSet<_> = known
            .iter()
            .filter(|finding| is_unfinished(finding))
            .chain(&found)
            .map(|finding| (finding.path.clone(), finding.line))
            .collect();
        let mut open = Vec::from_iter(obstacles.iter().filter(|obstacle| {
            let path = after.path(obstacle.file);
            let is_ours = self.change.settings.level(RuleCode::MissingName, path) != RuleLevel::Off
                && !self.change.settings.excludes(path);
            is_ours
                && installed_folder(path).is_none()
                && !spoken_of.contains(&(path, obstacle.old.as_str()))
        }));
        open.sort_by_key(|obstacle| (obstacle.file, obstacle.line, &obstacle.old));
        found.extend(
            open.into_iter()
                .filter(|obstacle| {
                    places.insert((after.path(obstacle.file).clone(), obstacle.line))
                })
                .map(warning),
        );
        found
    }

    /// A warning for each use of a lost member's name on something of which too little is known, or that may now lack it.
    fn possible_uses(&self, known: &[Finding]) -> Vec<Finding> {
        let (after, mut found) = (self.change.after, Vec::new());
        let known: FxHashSet<_> = known
            .iter()
            .map(|finding| (&finding.path, finding.line, finding.subject.as_str()))
            .collect();
        for language in Language::ALL.iter().copied() {
            let lost = self.lost_members(language);
            for (file, symbols) in after
                .facts
                .mentioning_any(language, lost.keys())
                .into_iter()
                .filter_map(|file| Some((file, after.symbols(file)?)))
            {
                let path = after.path(file);
                for used in symbols.uses() {
                    let Expression::Member(_, name, _) = symbols.expression(used.expression) else {
                        continue;
                    };
                    let Some((old, rename)) = lost
                        .get_key_value(symbols.text(name))
                        .filter(|(old, _)| !known.contains(&(path, used.line, old)))
                    else {
                        continue;
                    };
                    let meaning = self.after.resolve(file, used.expression);
                    let is_unknown = matches!(meaning.value, Value::Unknown(_) | Value::Foreign)
                        && meaning.names.is_none()
                        && meaning.field_of.is_none();
                    let has_lost_it = |holder: Symbol| {
                        self.after.lineage(holder).foreign.is_empty()
                            && self.change.former(holder).is_some_and(|former| {
                                self.before.lineage(former).declares(&self.before, old)
                            })
                    };
                    let place = (file, used.line);
                    match rename {
                        Some(rename)
                            if is_unknown || self.successor_of_use(file, used).is_some() =>
                        {
                            found.push(possible_use(self.change, place, rename))
                        }
                        _ if meaning.lacking.is_some_and(has_lost_it) => {
                            let message = format!("`{old}` was removed, and this was a use of it");
                            found.push(likely_use(
                                self.change,
                                place,
                                old,
                                message,
                                "restore it, or stop using it".into(),
                            ));
                        }
                        _ => {}
                    }
                }
            }
        }
        found.dedup_by(|one, other| (one.line, &one.identity) == (other.line, &other.identity));
        found
    }

    /// The names of the members that the change took away, each with its rename if it has one.
    fn lost_members(&self, language: Language) -> FxHashMap<&str, Option<&Rename>> {
        let (before, diffs) = (&self.before, self.change.definitions());
        let is_of_language =
            |symbol: &Symbol| self.change.before.language(symbol.file) == Some(language);
        let is_member = |symbol: &Symbol| {
            is_of_language(symbol) && matches!(symbol.kind(before), Kind::Method | Kind::Property)
        };
        let removed = diffs
            .files()
            .flat_map(|diff| diff.removed())
            .filter(is_member)
            .map(|method| (method.name(before), None));
        let fields = diffs.files().filter_map(|diff| {
            Some((
                diff,
                before.symbols(
                    diff.old
                        .filter(|old| self.change.before.language(*old) == Some(language))?,
                )?,
            ))
        });
        let fields = fields.flat_map(|(diff, then)| {
            diff.removed_fields(then)
                .map(|field| (then.text(field.name), None))
        });
        let renamed =
            self.succession
                .renames
                .values()
                .flatten()
                .filter(|rename| match rename.former {
                    Subject::FieldOf(holder) => is_of_language(&holder),
                    Subject::Definition(own) => is_member(&own),
                    Subject::ParameterOf(_) => false,
                });
        removed
            .chain(fields)
            .chain(renamed.map(|rename| (rename.old.as_str(), Some(rename))))
            .collect()
    }

    pub fn why_left(&self, finding: &Finding, refusals: &Refusals) -> String {
        let (after, subject) = (self.change.after, finding.subject.as_str());
        let file = after.view.find(&finding.path);
        let certainties = self
            .succession
            .renames_of(subject)
            .iter()
            .map(|rename| rename.certainty);
        let mut certainties = certainties.chain(
            self.succession
                .moves
                .get(subject)
                .into_iter()
                .flatten()
                .map(|moved| moved.certainty),
        );
        let reason = if !super::may_repair(finding.code) {
            "this rule has no repair"
        } else if let Some(reason) = file.and_then(|file| self.why_unwritable(file, finding.code)) {
            reason
        } else if let Some(obstacle) = refusals
            .withdrawn
            .iter()
            .find(|obstacle| obstacle.old == subject)
        {
            return format!(
                "left, as are all its uses: at {}:{}, {}",
                after.path(obstacle.file),
                obstacle.line,
                obstacle.reason
            );
        } else if refusals.is_exhausted {
            "the repairs kept bringing new faults, up to the limit of attempts"
        } else if file.is_some_and(|file| refusals.has(file, subject)) {
            "its repair would bring a new fault, or the file cannot be written as it is saved"
        } else if certainties.any(|certainty| certainty == Certainty::Likely) {
            "its successor is only likely"
        } else if finding.level == Level::Warn {
            "it is not known to be a use"
        } else {
            "no repair is sure to keep the meaning"
        };
        format!("left: {reason}")
    }
}
