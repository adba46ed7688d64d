//! The gate's rules. Each compares two states and reports only what the change introduced.
//!
//! `model/code.rs` has the table that names them. A rule's file holds its guide and its check.

mod api_break;
mod boundary;
mod broken_import;
pub mod call_mismatch;
mod documentation;
mod duplicate_name;
mod duplication;
mod examination;
pub mod excuses;
mod forked_migrations;
mod import_order;
mod inputs;
mod interface;
pub mod level;
mod lost_work;
mod merge_conflict;
pub mod missing_member;
mod missing_name;
mod new_gap;
mod orphan;
mod receivers;
mod runtime_cycle;
mod split_package;
mod stale_reference;
mod successor;
mod syntax_error;
mod undeclared_dependency;
mod unmet_contract;
mod unreachable_code;
mod unused_name;

#[cfg(test)]
mod tests;

use std::time::Instant;

use crate::base::limits::EVIDENCE_ITEMS;
use crate::base::named::Named;
use crate::base::path::RepoPath;
use crate::change::Change;
use crate::model::code::{Level, RuleCode, rule_table};
use crate::report::{
    Evidence, Finding, ImportOrderFailure, ImportantNode, Issue, Mended, Place, Timing,
};

pub struct Rule {
    pub summary: &'static str,
    pub example: &'static str,
    pub cure: &'static str,
    pub setting: Option<&'static str>,
    /// Rules that share their work share one check, which runs once.
    check: &'static Check,
}

struct Check {
    needs: Needs,
    run: fn(&Change<'_>, &mut Output),
}

/// The facts that a check reads.
#[derive(Clone, Copy, PartialEq)]
enum Needs {
    /// The graph of files.
    Edges,
    /// Names, calls and manifests. Strict resolution has none of them, so the check is off there.
    Names,
    /// The same, and every use in the files that are suspect.
    Uses,
    Tokens,
    /// Public surfaces, which the report describes even when the rules are off.
    Surfaces,
    /// How the merge went, which matters even if it changes no file.
    Merge,
}

/// What the checks give.
#[derive(Default)]
pub struct Output {
    pub findings: Vec<Finding>,
    pub issues: Vec<Issue>,
    pub mended: Vec<Mended>,
    pub import_order_failures: Vec<ImportOrderFailure>,
    pub important_nodes: Vec<ImportantNode>,
    /// Some changed module called for a look at the document bindings.
    pub has_read_bindings: bool,
}

macro_rules! define_dispatch {
    ($($name:ident $code:literal $standard:ident $recommended:ident $rule:path,)+) => {
        pub fn rule(code: RuleCode) -> &'static Rule {
            match code {
                $(RuleCode::$name => &$rule,)+
            }
        }
    };
}
rule_table!(define_dispatch);

/// Runs the check of every rule that is on.
pub fn apply(change: &Change<'_>, timing: &mut Timing) -> Output {
    apply_some(change, timing, |_| true)
}

/// Skips the checks that no wanted rule depends on.
pub fn apply_some(
    change: &Change<'_>,
    timing: &mut Timing,
    is_wanted: impl Fn(RuleCode) -> bool,
) -> Output {
    let is_needed = |code| is_wanted(code) || matches!(rule(code).check.needs, Needs::Surfaces);
    let mut checks: Vec<&Check> = Vec::new();
    for code in RuleCode::ALL
        .iter()
        .copied()
        .filter(|code| is_on(change, *code) && is_needed(*code))
    {
        let check = rule(code).check;
        if !checks.iter().any(|earlier| std::ptr::eq(*earlier, check)) {
            checks.push(check);
        }
    }
    let (mut of_tokens, mut of_uses, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for check in checks {
        match check.needs {
            Needs::Tokens => of_tokens.push(check),
            Needs::Uses => of_uses.push(check),
            _ => others.push(check),
        }
    }
    // The checks of tokens and of uses are the costly ones, and read no findings, so they run side by side.
    // Any other may read the findings about uses, and those of the checks before it in the table.
    let (mut output, mut copies) = (Output::default(), Output::default());
    rayon::join(
        || {
            run(change, &of_uses, &mut output, &mut 0);
            run(change, &others, &mut output, &mut timing.cycles);
        },
        || run(change, &of_tokens, &mut copies, &mut timing.duplication),
    );
    output.take_findings(copies);
    output
}

impl Output {
    fn take_findings(&mut self, other: Self) {
        self.findings.extend(other.findings);
        self.issues.extend(other.issues);
    }
}

fn is_on(change: &Change<'_>, code: RuleCode) -> bool {
    match rule(code).check.needs {
        Needs::Merge => change.settings.may_report(code),
        _ if change.files.is_empty() => false,
        Needs::Surfaces => true,
        Needs::Names | Needs::Uses if change.settings.is_strict() => false,
        _ => change.settings.may_report(code),
    }
}

/// `microseconds` gains the time of the checks that the report times apart.
fn run(change: &Change<'_>, checks: &[&Check], output: &mut Output, microseconds: &mut u128) {
    for check in checks {
        let started = Instant::now();
        (check.run)(change, output);
        if matches!(check.needs, Needs::Edges | Needs::Tokens) {
            *microseconds += started.elapsed().as_micros();
        }
    }
}

/// An error at `place`, with the rule's general cure as its help.
pub fn finding(code: RuleCode, place: Place, message: String, identity: String) -> Finding {
    Finding {
        code,
        level: Level::Error,
        path: place.path.clone(),
        line: place.line,
        message,
        help: rule(code).cure.to_owned(),
        note: None,
        cause: None,
        ground: None,
        only_when_merged: false,
        fixable: false,
        edits: Vec::new(),
        subject: String::new(),
        offsets: Vec::new(),
        has_new_excuse: false,
        is_lost: false,
        identity,
        places: vec![place],
        evidence: Evidence::None,
    }
}

impl Finding {
    /// A repair is not blamed for what it brings to light.
    fn excused_if(self, was_hidden: bool) -> Self {
        let note = "a parse failure or a broken manifest hid this before the change";
        if was_hidden { self.lowered(note) } else { self }
    }

    /// A warning at most, and why.
    fn lowered(self, note: &str) -> Self {
        Self {
            level: self.level.max(Level::Warn),
            note: Some(note.into()),
            ground: self.ground.map(|_| crate::report::Ground::Likely),
            ..self
        }
    }

    /// Adds the place that the fault comes from. Findings with one cause and one message are shown together.
    pub fn caused_by(mut self, cause: Place) -> Self {
        self.cause = Some(crate::report::Cause {
            path: cause.path.clone(),
            line: cause.line,
        });
        self.places.push(cause);
        self
    }
}

/// The first paths of a list, and whether any were left out.
fn sample<'a>(paths: impl ExactSizeIterator<Item = &'a RepoPath>) -> (Vec<RepoPath>, bool) {
    let is_cut = paths.len() > EVIDENCE_ITEMS;
    (paths.take(EVIDENCE_ITEMS).cloned().collect(), is_cut)
}
