//! The names that code takes from another local module: the name was removed, or never was.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::advice;
use super::requests::{Form, Request, requests};
use crate::analysis::State;
use crate::base::error::{Error, IssueCode};
use crate::base::text::listed;
use crate::change::Change;
use crate::languages::checker::Absence;
use crate::model::code::RuleCode;
use crate::model::index::scopes::{BindingKind, ScopeId};
use crate::model::index::uses::Failures;
use crate::model::index::{Holder, Kind, Symbols};
use crate::model::view::FileId;
use crate::report::{Effect, Finding, Ground, Issue, Place};
use crate::resolve::Outcome;
use crate::rules::examination::Views;
use crate::rules::excuses::{Excuse, Source};
use crate::rules::{Output, finding};
use crate::semantic::Semantics;
use crate::semantic::{Doubt, DoubtReason, Lookup, ModuleId, Target};

struct Comparison<'c, 'a> {
    change: &'c Change<'c>,
    before: &'c Semantics<'a>,
    after: &'c Semantics<'a>,
}

/// Where a name was declared before the change, and under which name.
pub type Former<'a> = (ModuleId, &'a str);

struct Unmet<'a> {
    file: FileId,
    request: Request<'a>,
    verdict: Verdict<'a>,
    excuse: Excuse,
}

#[derive(Clone, Copy)]
enum Verdict<'a> {
    /// The change is certainly at fault. With the declaration that it removed, if there was one.
    Broken(Option<Former<'a>>),
    /// The change removed the declaration, but this file may have the name where it cannot be seen.
    Doubted(FileId),
}

pub fn find(views: &Views<'_, '_>, files: &[FileId], output: &mut Output) {
    let Views {
        change,
        before,
        after,
    } = *views;
    let comparison = Comparison {
        change,
        before,
        after,
    };
    let faults: Vec<_> = files
        .par_iter()
        .flat_map_iter(|file| comparison.faults_in(*file))
        .collect();

    if faults.is_empty() {
        return;
    }
    // Many users share one cause, and asking who else could supply a name may search the whole view.
    let (mut supplied, mut peculiar) = (FxHashMap::default(), FxHashMap::default());
    change
        .after
        .facts
        .learn_mentions(faults.iter().map(|it| it.request.name).collect());
    let mut advisor = advice::Advisor::new(change, comparison.after);
    let mut doubted = BTreeMap::<_, BTreeSet<_>>::new();
    for Unmet {
        file,
        request,
        verdict,
        excuse,
    } in faults
    {
        let former = match verdict {
            Verdict::Broken(former) => former,
            Verdict::Doubted(supplier) => {
                doubted.entry(supplier).or_default().insert(request.name);
                continue;
            }
        };
        let names = &comparison.after.names;
        let user = *peculiar
            .entry(file)
            .or_insert_with(|| is_peculiar(change.after, file).then_some(file));
        let is_supplied = || {
            names
                .rules(file)
                .may_be_supplied(names, user, request.module, request.name)
        };
        let is_made = || {
            former.is_none()
                && names
                    .rules(file)
                    .may_be_made(names, file, request.module, request.name)
        };
        let key = (request.module, request.name, user);
        if !*supplied.entry(key).or_insert_with(is_supplied) && !is_made() {
            let found = describe(change, &mut advisor, file, &request, former);
            output.findings.extend(excuse.applied_to(found));
        }
    }
    output.issues.extend(doubted.into_iter().map(|(supplier, names)| {
        let (path, names) = (change.after.path(supplier), Vec::from_iter(names.iter().map(|it| format!("`{it}`"))));
        let message = format!("the uses of the removed {} were not judged, since {path} may have names that cannot be seen", listed(&names, 3));
        let error = Error::new(IssueCode::NameInDoubt, message, "check those uses yourself");
        Issue::new(error.with_paths([path.clone()]), Effect::Partial)
    }));
}

/// Whether a file may see a module otherwise than its other users do: through a mock, or an import inside a block.
fn is_peculiar(state: &State<'_>, file: FileId) -> bool {
    let mut bindings = state
        .symbols(file)
        .into_iter()
        .flat_map(|it| it.bindings.iter());
    state
        .references(file)
        .iter()
        .any(|it| matches!(it.outcome, Outcome::Implicit(_)))
        || bindings.any(|it| it.kind == BindingKind::Import && it.scope != ScopeId::FILE)
}

impl<'a> Comparison<'_, 'a> {
    fn faults_in(&self, file: FileId) -> Vec<Unmet<'a>> {
        let (change, suspects) = (self.change, self.change.suspects());
        let Some(language) = change.after.language(file) else {
            return Vec::new();
        };
        let is_whole = suspects.is_whole(file);
        let mut unmet = requests(self.after, file, |name| {
            is_whole || suspects.is_altered(language, name)
        });
        unmet.retain(|request| !matches!(request.lookup, Lookup::Found(_)));
        if unmet.is_empty() {
            return Vec::new();
        }
        let in_question: FxHashSet<_> = unmet.iter().map(|request| request.name).collect();
        let mut earlier = FxHashMap::<_, Vec<_>>::default();
        if let Some(old) = change.old_file(file) {
            for request in requests(self.before, old, |name| in_question.contains(name)) {
                earlier.entry(request.name).or_default().push(request);
            }
        }
        for alike in earlier.values_mut() {
            alike.dedup_by_key(|it| (it.module, it.bar.is_some()));
        }

        let (mut faults, mut seen, mut source) = (Vec::new(), FxHashSet::default(), None);
        for mut request in unmet {
            let mut old_requests: Vec<_> =
                earlier.get(request.name).into_iter().flatten().collect();
            let is_same_module = |old: &&Request<'_>| {
                change.new_node(change.before.node_of(old.module.file))
                    == Some(change.after.node_of(request.module.file))
            };
            if old_requests.iter().any(is_same_module) {
                old_requests.retain(is_same_module);
            }
            let Some(verdict) = self.verdict(&request, &old_requests) else {
                continue;
            };

            let source = source.get_or_insert_with(|| Source::of(change, file));
            let (first_line, failure) = (
                request.line,
                if request.form == Form::Import {
                    Failures::IMPORT
                } else {
                    Failures::MEMBER
                },
            );
            request.line = source.line_with(request.name, request.line, request.last_line);
            let excuse = source.excuse(failure, [request.line, first_line]);
            if excuse != Excuse::Standing && seen.insert((request.name, request.line)) {
                faults.push(Unmet {
                    file,
                    request,
                    verdict,
                    excuse,
                });
            }
        }
        faults
    }

    /// `None` when the change has no part in it.
    fn verdict(&self, request: &Request<'a>, old_requests: &[&Request<'a>]) -> Option<Verdict<'a>> {
        let was_broken = |old: &&Request<'_>| {
            matches!(
                old.lookup,
                Lookup::Absent
                    | Lookup::Unknown(Doubt {
                        reason: DoubtReason::Unread,
                        ..
                    })
            )
        };
        if old_requests.iter().any(was_broken) {
            return None;
        }
        let old_lookup = match old_requests.first() {
            Some(old) => old.lookup.clone(),
            None => self
                .change
                .old_file(request.module.file)
                .map_or(Lookup::Absent, |old| {
                    self.before.names.lookup(
                        ModuleId {
                            file: old,
                            ..request.module
                        },
                        request.name,
                    )
                }),
        };
        let targets = if let Lookup::Found(found) = &old_lookup {
            &found.targets[..]
        } else {
            &[]
        };
        let former = targets.iter().find_map(|target| match target {
            Target::Declared(module, name) => {
                Some((*module, self.before.names.spelling(*module, name)))
            }
            _ => None,
        });
        // A submodule that is gone is a broken import.
        if request.is_submodule_import(targets) {
            return None;
        }
        let is_certain = match request.lookup {
            _ if let Some(bar) = request.bar => bar.absence == Absence::Closed || former.is_some(),
            Lookup::Absent if !request.is_doubted => true,
            Lookup::Absent => former.is_some_and(|former| {
                self.is_plainly_removed(request, former, request.module.file)
            }),
            Lookup::Unknown(Doubt {
                reason: DoubtReason::DynamicNames | DoubtReason::ForeignStar,
                file,
            }) => former.is_some_and(|former| self.is_plainly_removed(request, former, file)),
            _ => false,
        };
        match request.lookup {
            _ if is_certain => Some(Verdict::Broken(former)),
            Lookup::Unknown(doubt) if former.is_some() && !old_requests.is_empty() => {
                Some(Verdict::Doubted(doubt.file))
            }
            _ => None,
        }
    }

    /// Where the names are unknown: whether a plain definition went, and nothing came that could supply its name.
    fn is_plainly_removed(
        &self,
        request: &Request<'a>,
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
                .any(|(_, text)| text == request.name || text == name);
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
        ![doubtful, request.module.file].into_iter().any(may_supply)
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
    request: &Request<'a>,
    former: Option<Former<'a>>,
) -> Finding {
    let path = change.after.path(file);
    let advice = advisor.advise(file, request, former);
    let identity = format!(
        "{path}\0{}\0{}",
        change.after.path(request.module.file),
        request.name
    );
    let found = finding(
        RuleCode::MissingName,
        Place::new(path, request.line, request.line, ""),
        advice.message,
        identity,
    );
    let is_repair =
        former.is_none() && change.was_hidden(file, change.after.import(file, request.import));
    Finding {
        help: advice.help,
        subject: request.name.into(),
        ground: Some(
            if matches!(request.lookup, Lookup::Absent) && !request.is_doubted {
                Ground::Closed
            } else {
                Ground::Lost
            },
        ),
        ..found
    }
    .caused_by(advice.cause)
    .excused_if(is_repair)
}
