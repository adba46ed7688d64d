//! Sets the faults of each suspect file against those that it had, and weighs the new ones.

mod fault;
mod file;
mod makers;

pub use self::makers::{has_new_maker, makes_more};
use crate::base::error::IssueCode;
use crate::change::definitions::{Declared, Difference};
use crate::model::index::types::Modifiers;
use crate::report::Effect;
use crate::rules::Issue;
use crate::semantic::Member;
pub use fault::{Description, Fault};
pub use file::Examined;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::excuses::{Excuse, Source};
use super::{Check, Needs, Output, finding, missing_name};
use crate::base::error::Error;
use crate::base::text::listed;
use crate::change::Change;
use crate::languages::checker::Absence;
use crate::model::code::{Level, RuleCode};
use crate::model::index::uses::Failures;
use crate::model::view::FileId;
use crate::report::{Finding, Ground, Place};
use crate::semantic::{Semantics, Symbol};

pub(super) static CHECK: Check = Check {
    needs: Needs::Uses,
    run: check,
};

/// Both views, each with what has been looked up in it.
pub struct Views<'v, 'a> {
    pub change: &'v Change<'v>,
    pub before: &'v Semantics<'a>,
    pub after: &'v Semantics<'a>,
    /// Whether the change wrote a macro or a hook that can make names.
    pub has_new_maker: OnceLock<bool>,
}

/// What comes of the faults of one file.
#[derive(Default)]
struct Verdicts {
    findings: Vec<Finding>,
    /// The removed names whose uses could not be judged, each with the file that may supply it.
    doubted: Vec<(FileId, String)>,
}

impl<'a> Views<'_, 'a> {
    /// Whether a member was of another kind before, or differed in its receiver or in some modifiers.
    pub fn was_otherwise(&self, member: &Member<'_>, telling: Modifiers) -> bool {
        let declared = |semantics: &Semantics<'a>, holder: Symbol| {
            Declared::of_member(semantics, &holder.member(semantics, member.name)?)
        };
        let versions = self.change.former(member.holder).and_then(|former| {
            declared(self.before, former).zip(declared(self.after, member.holder))
        });
        versions
            .into_iter()
            .flat_map(|(old, new)| old.differences(new))
            .any(|difference| match difference {
                Difference::Modifiers { gained, lost } => telling.intersects(gained | lost),
                other => matches!(other, Difference::Kind(..) | Difference::Receiver),
            })
    }
}

fn check(change: &Change<'_>, output: &mut Output) {
    let (before, after) = (change.before.semantics(), change.after.semantics());
    let views = Views {
        change,
        before: &before,
        after: &after,
        has_new_maker: OnceLock::new(),
    };
    let files = change.suspects().files();
    let mut doubted = BTreeMap::<_, BTreeSet<_>>::new();
    for verdicts in files
        .par_iter()
        .filter_map(|file| introduced_in(&views, *file))
        .collect::<Vec<_>>()
    {
        output.findings.extend(verdicts.findings);
        for (supplier, name) in verdicts.doubted {
            doubted
                .entry(supplier)
                .or_default()
                .insert(format!("`{name}`"));
        }
    }
    output.issues.extend(doubted.into_iter().map(|(supplier, names)| {
let path = change.after.path(supplier);
let message = format!("the uses of the removed {} were not judged, since {path} may have names that cannot be seen", listed(&Vec::from_iter(names), 3));
Issue::new(Error::new(IssueCode::NameInDoubt, message, "check those uses yourself").with_paths([path.clone()]), Effect::Partial)
}));
    missing_name::find_fixtures(&views, output);
    super::missing_member::find_untyped(change, output);
    super::split_package::check(change, output);
}

fn introduced_in<'a>(views: &Views<'a, 'a>, file: FileId) -> Option<Verdicts> {
    let (change, language) = (views.change, views.change.after.language(file)?);
    let in_question =
        change
            .suspects()
            .expressions(change.after, file, change.after.symbols(file)?);
    let now = Examined::new(change.after, (views.after, views.before), file, in_question)?;
    let faults = now.faults(change);
    if faults.is_empty() {
        return None;
    }
    // An untouched file has the same expressions in both views.
    let then = change.old_file(file).and_then(|old| {
        let in_question = now.in_question.clone().filter(|_| {
            old == file && change.before.view.entry(file) == change.after.view.entry(file)
        });
        Examined::new(
            change.before,
            (views.before, views.before),
            old,
            in_question,
        )
    });
    let mut debts = FxHashMap::<_, Vec<_>>::default();
    for old in then.iter().flat_map(|it| it.faults(change)) {
        debts
            .entry((old.code, old.name, old.detail.clone()))
            .or_default()
            .push(old);
    }
    let (mut verdicts, mut source, mut absences) =
        (Verdicts::default(), None, FxHashMap::default());
    let mut old_absences = FxHashMap::default();
    for fault in &faults {
        let key = (fault.code, fault.name, fault.detail.clone());
        let was_at_fault = debts.contains_key(&key);
        let debt = debts.get_mut(&key).and_then(Vec::pop);
        // A name that its module never had is one fault, however often it is asked for.
        if was_at_fault
            && debt.is_none()
            && fault.code == RuleCode::MissingName
            && fault.failure != Failures::UNBOUND
        {
            continue;
        }
        // What excused an old fault may be gone, though the fault reads the same.
        let may_have_lost_excuse = change.suspects().is_altered(language, fault.name)
            || change.is_edited(fault.cause.map_or(file, |it| it.file));
        if debt.is_some() && !may_have_lost_excuse {
            continue;
        }
        let absence = *absences
            .entry((key.clone(), fault.cause))
            .or_insert_with(&fault.absence);
        if absence == Absence::Supplied
            || debt.as_ref().is_some_and(|old| {
                absence < Absence::Likely
                    || *old_absences
                        .entry((key, old.cause))
                        .or_insert_with(&old.absence)
                        >= absence
            })
        {
            continue;
        }
        // The program lived with the same fault in this file, so something unseen may well make it none.
        let absence = if was_at_fault && debt.is_none() && fault.failure == Failures::UNBOUND {
            absence.min(Absence::Likely)
        } else {
            absence
        };
        let source = source.get_or_insert_with(|| Source::of(change, file));
        let line = source.line_with(fault.name, fault.line, fault.last_line);
        let excuse = source.excuse(fault.failure, source.call_lines(line).chain([fault.line]));
        let Some(description) = (excuse != Excuse::Standing && !source.probes(fault.name, line))
            .then(|| (fault.describe)(views))
            .flatten()
        else {
            continue;
        };
        let supplier = description.unread_supplier;
        match weigh(views, (file, line), fault, absence, description) {
            Some(finding) => verdicts.findings.extend(excuse.applied_to(finding)),
            None => verdicts
                .doubted
                .extend(supplier.map(|supplier| (supplier, fault.name.into()))),
        }
    }
    let mut seen = FxHashSet::default();
    verdicts
        .findings
        .retain(|finding| seen.insert((finding.line, finding.identity.clone())));
    Some(verdicts)
}

fn weigh(
    views: &Views<'_, '_>,
    (file, line): (FileId, u32),
    fault: &Fault<'_>,
    absence: Absence,
    description: Description,
) -> Option<Finding> {
    let Description {
        message,
        help,
        is_lost,
        is_renamed,
        may_be_made,
        cause,
        was_hidden,
        ..
    } = description;
    let ground = match (absence, is_lost) {
        (Absence::Closed, _) => Ground::Closed,
        (Absence::Likely | Absence::Open, true) if may_be_made => Ground::Likely,
        (Absence::Likely | Absence::Open, true) => Ground::Lost,
        (Absence::Shared, true) if is_renamed => Ground::Lost,
        (Absence::Likely, false) | (Absence::Shared, true) => Ground::Likely,
        _ => return None,
    };
    let (change, path) = (views.change, views.change.after.path(file));
    let place = Place::new(path, line, line, "");
    let mut found = finding(
        fault.code,
        place,
        message,
        format!("{path}\0{}\0{}", fault.name, fault.detail),
    );
    (found.help, found.ground, found.subject, found.is_lost) =
        (help, Some(ground), fault.name.into(), is_lost);
    if ground == Ground::Likely {
        found.level = Level::Warn;
    }
    let declared = fault.cause.map(|it| {
        let line = it.definition(views.after).line;
        Place::new(change.after.path(it.file), line, line, "declared here")
    });
    if let Some(cause) = cause.or(declared) {
        found = found.caused_by(cause);
    }
    let was_hidden = was_hidden
        || change.was_damaged(file)
        || fault.cause.is_some_and(|it| change.was_damaged(it.file));
    Some(found.excused_if(was_hidden && !is_lost))
}
