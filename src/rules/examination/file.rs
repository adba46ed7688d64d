//! One version of a suspect file, resolved once for all the rules about names, members and calls.

use super::{Fault, Views};
use crate::model::index::scopes::Reference;
use crate::model::index::scopes::Referent;
use crate::model::index::types::Form;
use crate::model::index::uses::MacroCall;
use crate::rules::receivers::Tests;
use crate::rules::unreachable_code;
use crate::semantic::Hook;
use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use crate::analysis::State;
use crate::change::Change;
use crate::languages::checker::{Checker, User};
use crate::languages::support;
use crate::model::code::{RuleCode, RuleLevel};
use crate::model::facts::Module;
use crate::model::index::types::Application;
use crate::model::index::uses::{Marks, Use};
use crate::model::index::{ExpressionId, Symbols};
use crate::model::view::FileId;
use crate::rules::missing_name::requests::{Request, requests};
use crate::rules::{
    call_mismatch, duplicate_name, missing_member, missing_name, unmet_contract, unused_name,
};
use crate::semantic::Checks;
use crate::semantic::References;
use crate::semantic::{Semantics, Symbol};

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
    pub(super) in_question: Option<Vec<bool>>,
    /// Whether it has gained a star or a macro call, which may bring a name that was lost. Many faults ask.
    pub has_new_supplier: OnceLock<bool>,
    unread_names: OnceLock<FxHashSet<&'a str>>,
    /// The lines of the macros' arguments that may be anything.
    opaque_lines: OnceLock<FxHashSet<u32>>,
    pub tests: OnceLock<Tests<'a>>,
    /// What its earlier version asked of other modules, sorted by name.
    earlier_requests: OnceLock<Vec<Request<'a>>>,
    before: &'e Semantics<'a>,
}

impl<'e, 'a> Examined<'e, 'a> {
    pub(super) fn new(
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

    pub(super) fn faults<'f>(&'f self, change: &'f Change<'_>) -> Vec<Fault<'f>> {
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
