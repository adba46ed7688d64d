//! The names that code takes from another local module: the name was removed, or never was.

use super::advice::Advice;
use super::requests::{Form, Request, requests};
use crate::analysis::State;
use crate::change::Change;
use crate::languages::checker::Absence;
use crate::model::code::RuleCode;
use crate::model::index::scopes::ScopeId;
use crate::model::index::uses::Failures;
use crate::model::index::uses::Marks;
use crate::model::index::{Kind, Symbols};
use crate::model::view::FileId;
use crate::resolve::Outcome;
use crate::rules::examination::{Description, Examined, Fault, Views};
use crate::semantic::{Doubt, DoubtReason, Hook, Lookup, ModuleId, Target};

pub fn find<'f>(file: &'f Examined<'_, '_>, change: &Change<'_>, faults: &mut Vec<Fault<'f>>) {
    let unmet = requests(file.semantics, file.file, |name| {
        file.is_asked(change, name)
    });
    for request in unmet
        .into_iter()
        .filter(|request| !matches!(request.lookup, Lookup::Found(_)))
    {
        let node = file.state.node_of(request.module.file);
        let node = if std::ptr::eq(file.state.view, change.after.view) {
            Some(node)
        } else {
            change.new_node(node)
        };
        let (is_absent, asked) = (
            matches!(request.lookup, Lookup::Absent) && !request.is_doubted,
            request.clone(),
        );
        let absence = move || {
            match asked.bar {
                // Asking who could supply a name may search the whole view, so a doubted one waits until it is known to be lost.
                _ if !is_absent => Absence::Open,
                _ if is_supplied(file, &asked) => Absence::Supplied,
                Some(bar) => bar.absence,
                None => file.checker.absence_from(
                    file.user(asked.line, Marks::empty()),
                    asked.module,
                    asked.name,
                ),
            }
        };
        faults.push(Fault {
            code: RuleCode::MissingName,
            line: request.line,
            last_line: request.last_line,
            name: request.name,
            detail: node.map_or(String::new(), |node| change.after.label(node)),
            failure: if request.form == Form::Import {
                Failures::IMPORT
            } else {
                Failures::MEMBER
            },
            cause: None,
            absence: Box::new(absence),
            describe: Box::new(move |views| describe(views, file, &request, is_absent)),
        });
    }
}

fn is_supplied(file: &Examined<'_, '_>, request: &Request<'_>) -> bool {
    let user = is_peculiar(file.state, file.file).then_some(file.file);
    file.semantics
        .may_be_supplied(user, request.module, request.name)
}

/// Whether a file may see a module otherwise than its other users do: through a mock, or an import inside a block.
fn is_peculiar(state: &State<'_>, file: FileId) -> bool {
    state
        .references(file)
        .iter()
        .any(|reference| matches!(reference.outcome, Outcome::Implicit(_)))
        || state
            .facts
            .imports(file)
            .iter()
            .any(|import| import.scope != ScopeId::FILE)
}

/// `None` when the change has no part in it.
fn describe(
    views: &Views<'_, '_>,
    file: &Examined<'_, '_>,
    request: &Request<'_>,
    is_absent: bool,
) -> Option<Description> {
    let change = views.change;
    let mut earlier = file.earlier_requests(views, request.name);
    let is_same_module = |old: &&Request<'_>| {
        change.new_node(change.before.node_of(old.module.file))
            == Some(change.after.node_of(request.module.file))
    };
    let was_asked = earlier
        .clone()
        .find(is_same_module)
        .or_else(|| earlier.next());
    let old_lookup = match was_asked {
        Some(old) => old.lookup.clone(),
        None => change
            .old_file(request.module.file)
            .map_or(Lookup::Absent, |old| {
                views.before.names.lookup(
                    ModuleId {
                        file: old,
                        ..request.module
                    },
                    request.name,
                )
            }),
    };
    let targets = match &old_lookup {
        Lookup::Found(found) => &found.targets[..],
        Lookup::Unknown(Doubt {
            reason: DoubtReason::Unread,
            ..
        }) if was_asked.is_some() => return None,
        _ => &[],
    };
    let former = targets.iter().find_map(|target| {
        if let Target::Declared(module, name) = target {
            Some((*module, name.as_str()))
        } else {
            None
        }
    });
    // A submodule that is gone is a broken import.
    if request.is_submodule_import(targets) || (!is_absent && former.is_none()) {
        return None;
    }
    let doubt = match request.lookup {
        Lookup::Unknown(doubt) => Some(doubt),
        _ => None,
    };
    let supplier = doubt.map_or(request.module.file, |doubt| doubt.file);
    let is_readable = doubt.is_none_or(|doubt| {
        matches!(
            doubt.reason,
            DoubtReason::DynamicNames | DoubtReason::ForeignStar
        )
    });
    let is_lost = former.is_some_and(|former| {
        is_absent || (is_readable && is_plainly_removed(views, request, former, supplier))
    });
    if is_lost && !is_absent && is_supplied(file, request) {
        return None;
    }
    // An import that the change pointed at the wrong module says nothing of an untouched definition.
    let was_offered = was_asked.is_none_or(|old| is_same_module(&old))
        || former.is_some_and(|(home, _)| change.is_edited(home.file));
    Some(Description {
        is_lost,
        was_hidden: change.was_hidden(file.file, change.after.import(file.file, request.import)),
        unread_supplier: doubt
            .filter(|_| was_asked.is_some())
            .map(|doubt| doubt.file),
        ..Advice {
            views,
            user: file.file,
            request,
        }
        .describe(former.filter(|_| was_offered))
    })
}

/// Where the names are unknown: whether a plain definition went, and nothing came that could supply its name.
fn is_plainly_removed(
    views: &Views<'_, '_>,
    request: &Request<'_>,
    (module, name): (ModuleId, &str),
    doubtful: FileId,
) -> bool {
    let (change, diffs) = (views.change, &views.change.definitions().at_path);
    let is_still_declared = change.new_file(module.file).is_some_and(|file| {
        views
            .after
            .declared(ModuleId { file, ..module }, name)
            .is_some()
    });
    if views.before.declared(module, name).is_none() || is_still_declared {
        return false;
    }
    let may_supply = |file: FileId| {
        let is_named = |symbols: &Symbols| {
            symbols
                .strings()
                .any(|(_, text)| text == request.name || text == name)
        };
        let is_edited = diffs
            .get(&file)
            .is_some_and(|diff| diff.old.is_none() || diff.is_edited_outside);
        is_edited || change.after.symbols(file).is_none_or(is_named)
    };
    // A macro, or a hook of a module, can make names.
    let is_maker = |symbol: crate::semantic::Symbol| {
        let hook = views
            .after
            .names
            .rules(symbol.file)
            .hook(symbol.name(views.after));
        symbol.kind(views.after) == Kind::Macro
            || (symbol.definition(views.after).parent.is_none()
                && symbol.kind(views.after).is_function()
                && hook == Some(Hook::Special))
    };
    let mut written = change
        .definitions()
        .files()
        .flat_map(|diff| &diff.definitions)
        .filter_map(|changed| changed.new);
    ![doubtful, request.module.file].into_iter().any(may_supply)
        && !*views.has_new_maker.get_or_init(|| written.any(is_maker))
}
