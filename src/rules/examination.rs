//! Resolves each suspect file once, for all the rules about names, members and calls, and weighs what they find.

use super::receivers::Tests;
use super::unreachable_code;
use crate::base::error::IssueCode;
use crate::change::definitions::{Declared, Difference};
use crate::model::index::scopes::Reference;
use crate::model::index::scopes::Referent;
use crate::model::index::types::Form;
use crate::model::index::types::Modifiers;
use crate::model::index::uses::MacroCall;
use crate::report::Effect;
use crate::rules::Issue;
use crate::semantic::Hook;
use crate::semantic::Member;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::excuses::{Excuse, Source};
use super::missing_name::requests::{Request, requests};
use super::{
    Check, Needs, Output, call_mismatch, duplicate_name, finding, missing_member, missing_name,
    unmet_contract, unused_name,
};
use crate::analysis::State;
use crate::base::error::Error;
use crate::base::text::listed;
use crate::change::Change;
use crate::languages::checker::{Absence, Checker, User};
use crate::languages::support;
use crate::model::code::{Level, RuleCode, RuleLevel};
use crate::model::facts::Module;
use crate::model::index::types::Application;
use crate::model::index::uses::{Failures, Marks, Use};
use crate::model::index::{ExpressionId, Symbols};
use crate::model::view::FileId;
use crate::report::{Finding, Ground, Place};
use crate::semantic::Checks;
use crate::semantic::References;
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

/// One version of a file, with its expressions resolved.
pub struct Examined<'e, 'a> {
    pub state: &'a State<'a>,
    pub semantics: &'e Semantics<'a>,
    pub file: FileId,
    pub symbols: &'a Symbols,
    pub references: References<'a>,
    pub checker: &'static dyn Checker,
    pub checks: Checks,
    /// Which expressions are in question. `None` for all.
    in_question: Option<Vec<bool>>,
    /// Whether it has gained a star or a macro call, which may bring a name that was lost. Many faults ask.
    pub has_new_supplier: OnceLock<bool>,
    unread_names: OnceLock<FxHashSet<&'a str>>,
    /// The lines of the macros' arguments that may be anything.
    opaque_lines: OnceLock<FxHashSet<u32>>,
    pub(super) tests: OnceLock<Tests<'a>>,
    /// What its earlier version asked of other modules, sorted by name.
    earlier_requests: OnceLock<Vec<Request<'a>>>,
    before: &'e Semantics<'a>,
}

/// Code that seems broken in one version of a file.
pub struct Fault<'f> {
    pub code: RuleCode,
    pub line: u32,
    /// The name stands somewhere up to here.
    pub last_line: u32,
    /// The name or member that it is about.
    pub name: &'f str,
    /// Tells it from the other faults of its code and name in the file, in both versions alike.
    pub detail: String,
    /// The failure that its author may expect.
    pub failure: Failures,
    /// The declaration that it does not fit.
    pub cause: Option<Symbol>,
    pub absence: Box<dyn Fn() -> Absence + 'f>,
    /// Called only for a fault that is new.
    pub describe: Describer<'f>,
}

type Describer<'f> = Box<dyn Fn(&Views<'_, '_>) -> Option<Description> + 'f>;

pub struct Description {
    pub message: String,
    pub help: String,
    /// The change removed what the code led to.
    pub is_lost: bool,
    /// It was surely renamed, so a base from another package did not have it too.
    pub is_renamed: bool,
    pub cause: Option<Place>,
    /// A parse failure or a broken manifest hid it before.
    pub was_hidden: bool,
    /// The name was removed, but this file may have it where it cannot be seen.
    pub unread_supplier: Option<FileId>,
}

impl Description {
    pub fn new(message: String, help: String) -> Self {
        Self {
            message,
            help,
            is_lost: false,
            is_renamed: false,
            cause: None,
            was_hidden: false,
            unread_supplier: None,
        }
    }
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

impl<'f> Fault<'f> {
    /// Names the declaration that it does not fit, and how sure that is.
    pub fn against(self, cause: Symbol, absence: impl Fn() -> Absence + 'f) -> Self {
        Self {
            cause: Some(cause),
            absence: Box::new(absence),
            ..self
        }
    }

    /// Tells whether the code did fit, until the change reshaped that declaration.
    pub fn lost_if(self, is_lost: impl Fn(&Views<'_, '_>) -> bool + 'f) -> Self {
        let describe = self.describe;
        Self {
            describe: Box::new(move |views| {
                Some(Description {
                    is_lost: is_lost(views),
                    ..describe(views)?
                })
            }),
            ..self
        }
    }
    /// A fault that is certain, and that needs nothing of the before view to be described.
    pub fn plain(code: RuleCode, line: u32, name: &'f str, message: String, help: String) -> Self {
        Self {
            code,
            line,
            last_line: line,
            name,
            detail: message.clone(),
            failure: Failures::CALL,
            cause: None,
            absence: Box::new(|| Absence::Closed),
            describe: Box::new(move |_| Some(Description::new(message.clone(), help.clone()))),
        }
    }
}

impl<'e, 'a> Examined<'e, 'a> {
    fn new(
        state: &'a State<'a>,
        (semantics, before): (&'e Semantics<'a>, &'e Semantics<'a>),
        file: FileId,
        in_question: Option<Vec<bool>>,
    ) -> Option<Self> {
        let (symbols, names) = (semantics.symbols(file)?, &semantics.names);
        let mut is_wanted = in_question
            .clone()
            .unwrap_or_else(|| vec![true; symbols.expressions.len()]);
        for application in symbols
            .applications
            .iter()
            .filter(|_| in_question.is_some())
        {
            if application.expressions().any(|it| is_wanted[it as usize]) {
                application
                    .expressions()
                    .for_each(|it| is_wanted[it as usize] = true);
            }
        }
        Some(Self {
            state,
            semantics,
            file,
            symbols,
            references: References::of_some(semantics, file, symbols, is_wanted),
            checker: support(state.language(file)?).checker,
            checks: names.rules(file).checks(names, file),
            in_question,
            has_new_supplier: OnceLock::new(),
            unread_names: OnceLock::new(),
            opaque_lines: OnceLock::new(),
            tests: OnceLock::new(),
            earlier_requests: OnceLock::new(),
            before,
        })
    }

    pub fn is_whole(&self) -> bool {
        self.in_question.is_none()
    }

    /// Whether an expression asks an object for its class, which may be any subclass.
    pub fn names_own_class(&self, expression: ExpressionId) -> bool {
        let hook = self
            .symbols
            .last_name_of(expression)
            .and_then(|name| self.semantics.names.rules(self.file).hook(name));
        hook == Some(Hook::OwnClass)
    }

    /// Whether the uses of a name are in question.
    pub fn is_asked(&self, change: &Change<'_>, name: &str) -> bool {
        self.is_whole()
            || self
                .state
                .language(self.file)
                .is_some_and(|language| change.suspects().is_altered(language, name))
    }

    pub fn earlier_requests(
        &self,
        views: &Views<'_, '_>,
        name: &str,
    ) -> impl Iterator<Item = &Request<'a>> + Clone {
        let all = self.earlier_requests.get_or_init(|| {
            let old = views.change.old_file(self.file);
            let mut all = old
                .map(|old| requests(self.before, old, |name| self.is_asked(views.change, name)))
                .unwrap_or_default();
            all.sort_by_key(|request| request.name);
            all.dedup_by_key(|request| (request.name, request.module));
            all
        });
        all[all.partition_point(|request| request.name < name)
            ..all.partition_point(|request| request.name <= name)]
            .iter()
    }

    fn is_in_question(&self, expression: ExpressionId) -> bool {
        self.in_question
            .as_ref()
            .is_none_or(|it| it[expression as usize])
    }

    /// The uses in question that are certainly code.
    pub fn uses(&self) -> impl Iterator<Item = &'a Use> {
        self.symbols
            .uses()
            .iter()
            .filter(move |it| self.is_in_question(it.expression) && self.is_code(it.line, it.marks))
    }

    /// Whether a name is certainly code. Among a macro's arguments it is, if each macro around it takes expressions.
    pub fn is_code(&self, line: u32, marks: Marks) -> bool {
        let is_opaque = |call: &&MacroCall| {
            !self.checker.takes_expressions(
                self.user(call.first_line, marks),
                self.symbols.text(call.path),
            )
        };
        let opaque_lines = || {
            self.symbols
                .macro_calls
                .iter()
                .filter(is_opaque)
                .flat_map(|call| call.first_line..=call.last_line)
                .collect()
        };
        !marks.intersects(Marks::UNSURE | Marks::MAY_DECLARE)
            || (marks.contains(Marks::IN_MACRO)
                && !self.opaque_lines.get_or_init(opaque_lines).contains(&line))
    }

    /// Those whose subjects are certain. The ones that are not in question were not resolved, so they have none.
    pub fn applications(&self) -> impl Iterator<Item = (&'a Application, Symbol)> {
        let all = self.symbols.applications.iter().filter(|application| {
            self.checks.calls || (self.checks.elements && application.form == Form::Element)
        });
        all.filter_map(|it| Some((it, self.references.get(it.subject).certain_symbol()?)))
    }

    pub fn user(&self, line: u32, marks: Marks) -> User<'e, 'a> {
        let is_imported = !self.state.graph.importers().of(self.file.0).is_empty();
        User {
            semantics: self.semantics,
            file: self.file,
            symbols: self.symbols,
            line,
            marks,
            is_imported,
        }
    }

    /// Whether a name stands free in text that could not be read as code.
    pub fn may_declare(&self, name: &str) -> bool {
        let unread = || {
            let unsure = self.symbols.references.iter().filter(|it| {
                it.marks.contains(Marks::MAY_DECLARE)
                    && !it.marks.contains(Marks::INSPECTED)
                    && !self.is_code(it.at.line, it.marks)
            });
            unsure
                .filter_map(|it| {
                    if let Referent::Free(name, _) = &it.referent {
                        Some(name.as_str())
                    } else {
                        None
                    }
                })
                .collect()
        };
        self.unread_names.get_or_init(unread).contains(name)
    }

    /// Whether the file asks if a free name exists.
    pub fn tests_for(&self, name: &str) -> bool {
        let is_test = |reference: &Reference| {
            reference
                .marks
                .contains(Marks::MAY_DECLARE | Marks::INSPECTED)
                && matches!(&reference.referent, Referent::Free(own, _) if own == name)
        };
        self.symbols.references.iter().any(is_test)
    }

    /// Whether the grammar gave up somewhere in the file.
    pub fn is_damaged(&self) -> bool {
        self.state
            .facts
            .module(self.file)
            .is_none_or(Module::is_damaged)
    }

    fn faults<'f>(&'f self, change: &'f Change<'_>) -> Vec<Fault<'f>> {
        let mut faults = Vec::new();
        let is_on = |code| {
            change.settings.is_asked_for(code)
                && change.settings.level(code, self.state.path(self.file)) != RuleLevel::Off
        };
        missing_name::find(self, change, &mut faults);
        missing_member::find(self, &mut faults);
        call_mismatch::find(self, change, &mut faults);
        unmet_contract::find(self, change, &mut faults);
        if self.checks.bare_names && !self.is_damaged() {
            duplicate_name::find(self, &mut faults);
            if self.is_whole() && !change.is_generated(self.file) {
                unreachable_code::find(self, &mut faults);
                if is_on(RuleCode::UnusedName) {
                    unused_name::find(self, &mut faults);
                }
            }
        }
        faults.retain(|it| is_on(it.code));
        faults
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
        let in_question = now
            .in_question
            .clone()
            .filter(|_| old == file && !change.is_edited(file));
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
        cause,
        was_hidden,
        ..
    } = description;
    let ground = match (absence, is_lost) {
        (Absence::Closed, _) => Ground::Closed,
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
