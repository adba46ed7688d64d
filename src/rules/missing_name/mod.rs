//! A use of a name that its local module does not offer: the name was removed, or never was.

mod advice;
mod wants;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::wants::{Form, Want, wants};
use super::{Check, Needs, Output, Rule, finding};
use crate::change::Change;
use crate::model::code::RuleCode;
use crate::model::index::uses::Failures;
use crate::model::index::{Holder, Kind, Symbols};
use crate::model::view::FileId;
use crate::names::definitions::Definitions;
use crate::names::{Doubt, DoubtReason, Lookup, ModuleId, Target};
use crate::report::{Finding, Place};
use crate::resolve::Outcome;
use crate::rules::excuses::Source;

pub static RULE: Rule = Rule {
    summary: "Code uses a name that its local module does not offer. It fires only when that is certain.",
    example: "// tax.ts renames its export `rate` to `levy`, and cart.ts still has\nimport { rate } from './tax';",
    cure: "use a name that the module offers, or add this one to it",
    setting: None,
    check: &Check {
        needs: Needs::Uses,
        run: check,
    },
};

struct Judge<'c, 'a> {
    change: &'c Change<'c>,
    before: Definitions<'a>,
    after: Definitions<'a>,
}

/// Where a name was declared before the change, and under which name.
type Former<'a> = (ModuleId, &'a str);

fn check(change: &Change<'_>, output: &mut Output) {
    let judge = Judge {
        change,
        before: change.before.definitions(),
        after: change.after.definitions(),
    };
    let files = change.suspects().files();
    let faults: Vec<_> = files
        .par_iter()
        .flat_map_iter(|file| judge.faults_in(*file))
        .collect();

    // Many users share one cause, and asking who else could supply a name may search the whole view.
    let mut supplied = FxHashMap::default();
    let mut advisor = advice::Advisor::new(change, &judge.after);
    for (file, want, former) in faults {
        let names = &judge.after.names;
        let has_mocks = change
            .after
            .references(file)
            .iter()
            .any(|it| matches!(it.outcome, Outcome::Implicit(_)));
        let is_supplied = || {
            names
                .rules(file)
                .may_be_supplied(names, file, want.module, want.name)
        };
        if !*supplied
            .entry((want.module, want.name, has_mocks.then_some(file)))
            .or_insert_with(is_supplied)
        {
            output
                .findings
                .push(describe(change, &mut advisor, file, &want, former));
        }
    }
}

impl<'a> Judge<'_, 'a> {
    fn faults_in(&self, file: FileId) -> Vec<(FileId, Want<'a>, Option<Former<'a>>)> {
        let (change, suspects) = (self.change, self.change.suspects());
        let mut unmet = wants(&self.after, file, |name| suspects.concerns(file, name));
        unmet.retain(|want| !matches!(want.lookup, Lookup::Found(_)));
        if unmet.is_empty() {
            return Vec::new();
        }
        let in_question: FxHashSet<_> = unmet.iter().map(|want| want.name).collect();
        let earlier = change
            .old_file(file)
            .map(|old| wants(&self.before, old, |name| in_question.contains(name)));

        let (mut faults, mut seen, mut source) = (Vec::new(), FxHashSet::default(), None);
        for mut want in unmet {
            let is_alike = |old: &&Want<'_>| {
                old.name == want.name && (old.form == Form::Bare) == (want.form == Form::Bare)
            };
            let mut old_wants: Vec<_> = earlier.iter().flatten().filter(is_alike).collect();
            let is_same_module = |old: &&Want<'_>| {
                change.new_node(change.before.node_of(old.module.file))
                    == Some(change.after.node_of(want.module.file))
            };
            if old_wants.iter().any(is_same_module) {
                old_wants.retain(is_same_module);
            }
            let Some(former) = self.verdict(&want, &old_wants) else {
                continue;
            };

            let source = source.get_or_insert_with(|| Source::of(change.after, file));
            let (first_line, failure) = (
                want.line,
                if want.form == Form::Import {
                    Failures::IMPORT
                } else {
                    Failures::NAME
                },
            );
            want.line = source.line_with(want.name, want.line, want.last_line);
            let is_expected =
                source.expects(failure, want.line) || source.expects(failure, first_line);
            if !is_expected && seen.insert((want.name, want.line)) {
                faults.push((file, want, former));
            }
        }
        faults
    }

    /// `Some` when the change is certainly at fault, with the declaration that it removed if there was one.
    fn verdict(&self, want: &Want<'a>, old_wants: &[&Want<'a>]) -> Option<Option<Former<'a>>> {
        let was_broken = |old: &&Want<'_>| {
            matches!(
                old.lookup,
                Lookup::Absent
                    | Lookup::Unknown(Doubt {
                        reason: DoubtReason::Unread,
                        ..
                    })
            )
        };
        if old_wants.iter().any(was_broken) {
            return None;
        }
        let old_lookup = match old_wants.first() {
            Some(old) => old.lookup.clone(),
            None if want.form == Form::Bare => return None,
            None => self
                .change
                .old_file(want.module.file)
                .map_or(Lookup::Absent, |old| {
                    self.before.names.lookup(
                        ModuleId {
                            file: old,
                            ..want.module
                        },
                        want.name,
                    )
                }),
        };
        let targets = if let Lookup::Found(found) = &old_lookup {
            &found.targets[..]
        } else {
            &[]
        };
        let former = targets.iter().find_map(|target| match target {
            Target::Declared(module, name) => Some((*module, *name)),
            _ => None,
        });
        // A submodule that is gone is a broken import.
        if want.is_submodule_import(targets) {
            return None;
        }
        let is_certain = match want.lookup {
            _ if want.form == Form::Bare && former.is_none() => false,
            Lookup::Absent if !want.is_doubted => true,
            Lookup::Absent => {
                former.is_some_and(|former| self.is_plainly_removed(want, former, want.module.file))
            }
            Lookup::Unknown(Doubt {
                reason: DoubtReason::DynamicNames | DoubtReason::ForeignStar,
                file,
            }) => former.is_some_and(|former| self.is_plainly_removed(want, former, file)),
            _ => false,
        };
        is_certain.then_some(former)
    }

    /// Where the names are unknown: whether a plain definition went, and nothing came that could supply its name.
    fn is_plainly_removed(
        &self,
        want: &Want<'a>,
        (module, name): Former<'a>,
        doubtful: FileId,
    ) -> bool {
        let change = self.change;
        let home = change.new_file(module.file);
        let is_still_declared = home
            .and_then(|file| change.after.symbols(file))
            .is_some_and(|it| it.declared_in(Holder::Module(module.scope), name).is_some());
        if self.before.declared(module, name).is_none() || is_still_declared {
            return false;
        }
        let may_supply = |file: FileId| {
            let old = change
                .old_file(file)
                .and_then(|old| change.before.symbols(old));
            let Some((old, new)) = old.zip(change.after.symbols(file)) else {
                return true;
            };
            let is_named = new
                .strings()
                .any(|(_, text)| text == want.name || text == name);
            old.outside != new.outside || is_named || makers(old) != makers(new)
        };
        let has_new_macros = |file: FileId| {
            let macros = |symbols: Option<&Symbols>| symbols.map(makers).unwrap_or_default();
            macros(change.after.symbols(file)).iter().any(|new| {
                !macros(
                    change
                        .old_file(file)
                        .and_then(|old| change.before.symbols(old)),
                )
                .contains(new)
            })
        };
        ![doubtful, want.module.file].into_iter().any(may_supply)
            && !change.sources().any(has_new_macros)
    }
}

/// The digests of the definitions that can make names: macros, and a module's `__getattr__`.
fn makers(symbols: &Symbols) -> Vec<u64> {
    let is_hook = |name| symbols.text(name) == "__getattr__";
    let makers = symbols
        .definitions
        .iter()
        .filter(|it| it.kind == Kind::Macro || (it.parent.is_none() && is_hook(it.name)));
    makers.map(|definition| definition.digest).collect()
}

fn describe<'a>(
    change: &Change<'_>,
    advisor: &mut advice::Advisor<'_, 'a>,
    file: FileId,
    want: &Want<'a>,
    former: Option<Former<'a>>,
) -> Finding {
    let path = change.after.path(file);
    let advice = advisor.advise(file, want, former);
    let identity = format!(
        "{path}\0{}\0{}",
        change.after.path(want.module.file),
        want.name
    );
    let found = finding(
        RuleCode::MissingName,
        Place::new(path, want.line, want.line, ""),
        advice.message,
        identity,
    );
    let is_repair =
        former.is_none() && change.was_hidden(file, change.after.import(file, want.import));
    Finding {
        help: advice.help,
        ..found
    }
    .caused_by(advice.cause)
    .excused_if(is_repair)
}
