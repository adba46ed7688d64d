//! The names that no import takes: those that nothing in the file binds, and those that it binds out of reach.

use rustc_hash::FxHashMap;

use crate::base::named::nearest;
use crate::base::path;
use crate::base::text::has_word;
use crate::base::text::unraw;
use crate::change::Change;
use crate::change::definitions::Subject;
use crate::change::definitions::{Certainty, Rename};
use crate::languages::checker::is_free_in;
use crate::languages::support;
use crate::model::index::Kind;
use crate::model::language::Language;
use crate::semantic::Symbol;

use crate::languages::checker::Absence;
use crate::languages::checker::{Bar, User};
use crate::model::code::RuleCode;
use crate::model::index::Expression;
use crate::model::index::scopes::{BindingKind, Referent, ScopeId};
use crate::model::index::uses::{Failures, Marks, Use};
use crate::model::index::{Holder, Symbols};
use crate::model::view::{FileId, Mode};
use crate::report::Place;
use crate::rules::examination::{Description, Examined, Fault, Views, makes_more};
use crate::rules::successor;
use crate::semantic::Semantics;
use crate::semantic::{DoubtReason, ModuleId};
use crate::semantic::{Lookup, Target};

pub fn find<'f>(file: &'f Examined<'_, '_>, change: &Change<'_>, faults: &mut Vec<Fault<'f>>) {
    let (symbols, names) = (file.symbols, &file.semantics.names);
    let Some(language) = file
        .state
        .language(file.file)
        .filter(|_| file.checks.bare_names)
    else {
        return;
    };
    let is_asked = |name: &str| file.is_asked(change, name);
    let mut lookups = FxHashMap::default();
    for reference in symbols
        .references
        .iter()
        .filter(|it| file.is_code(it.at.line, it.marks))
    {
        let (name, scope) = match &reference.referent {
            Referent::Free(name, scope) => (unraw(name), *scope),
            Referent::Bound(id) => match &symbols.bindings[id.0 as usize] {
                binding
                    if binding.scope == ScopeId::FILE
                        && (binding.marks.contains(Marks::ERASED)
                            || (binding.is_import()
                                && change.suspects().is_altered(language, &binding.name))) =>
                {
                    (binding.name.as_str(), ScopeId::FILE)
                }
                _ => continue,
            },
        };
        if !name.starts_with(|it: char| it.is_alphabetic() || "_$#".contains(it)) || !is_asked(name)
        {
            continue;
        }
        let look_up = || {
            (!file.checker.is_built_in(name)).then(|| {
                names.lookup_inside(
                    ModuleId {
                        file: file.file,
                        scope,
                    },
                    name,
                )
            })
        };
        let (line, user) = (
            reference.at.line,
            file.user(reference.at.line, reference.marks),
        );
        match lookups.entry((name, scope)).or_insert_with(look_up) {
            Some(Lookup::Found(found)) => faults.extend(
                file.checker
                    .bar(user, file.file, name, &found.targets)
                    .map(|bar| barred(file, line, name, bar)),
            ),
            Some(lookup) if matches!(reference.referent, Referent::Free(..)) => {
                faults.push(unbound(file, (line, reference.marks), name, lookup.clone()))
            }
            _ => {}
        }
    }
    faults.extend(calls_of_lost_macros(file, change, language));
    // Each entry of a list of exports is a use.
    let surface = file
        .state
        .facts
        .surface(file.file)
        .filter(|it| it.is_authoritative && support(language).spelling.export_list.is_some());
    for export in surface
        .into_iter()
        .flat_map(|it| &it.exports)
        .filter(|it| is_asked(&it.name))
    {
        if let Lookup::Absent = names.lookup(file.file.into(), &export.name) {
            let absence =
                || match file
                    .semantics
                    .may_be_supplied(None, file.file.into(), &export.name)
                {
                    true => Absence::Supplied,
                    false => Absence::Closed,
                };
            faults.push(Fault {
                absence: Box::new(absence),
                ..unbound(
                    file,
                    (export.line, Marks::empty()),
                    &export.name,
                    Lookup::Absent,
                )
            });
        }
    }
}

/// Another crate may give a macro to every file unseen, so only one that the change took away is known to be gone.
fn calls_of_lost_macros<'f>(
    file: &'f Examined<'_, '_>,
    change: &Change<'_>,
    language: Language,
) -> Vec<Fault<'f>> {
    let fault = |used: &Use| {
        let Expression::Macro(name) = file.symbols.expression(used.expression) else {
            return None;
        };
        let name = Some(file.symbols.text(name))
            .filter(|name| change.suspects().is_altered(language, name))?;
        let is_unknown = file
            .semantics
            .resolve(file.file, used.expression)
            .named()
            .next()
            .is_none()
            && !matches!(
                file.semantics.names.lookup_inside(file.file.into(), name),
                Lookup::Found(_)
            );
        let describe = move |views: &Views<'_, '_>| {
            let is_it = |former: &Symbol| {
                former.kind(views.before) == Kind::Macro && former.name(views.before) == name
            };
            let former = views
                .change
                .definitions()
                .files()
                .flat_map(|diff| diff.removed())
                .find(is_it)?;
            let rename = views
                .change
                .succession()
                .rename_of(name, Subject::Definition(former));
            let sure = rename.filter(|rename| rename.certainty == Certainty::Sure);
            let fate = sure.map_or("removed".into(), |rename| {
                format!("renamed to `{}`", rename.new)
            });
            let line = former.definition(views.before).line;
            let cause = sure.map_or_else(
                || {
                    Place::new(
                        views.change.before.path(former.file),
                        line,
                        line,
                        "it was here",
                    )
                },
                |rename| successor::place(views.change, rename),
            );
            let help =
                rename.map_or_else(|| "restore it, or stop using it".into(), successor::help);
            Some(Description {
                is_lost: true,
                is_renamed: sure.is_some(),
                cause: Some(cause),
                ..Description::new(
                    format!("the macro `{name}` was {fate}, but is still used"),
                    help,
                )
            })
        };
        let (line, marks) = (used.line, used.marks);
        is_unknown.then(|| Fault {
            absence: Box::new(move || file.checker.free_macro(file.user(line, marks), name)),
            describe: Box::new(describe),
            ..Fault::plain(
                RuleCode::MissingName,
                used.line,
                name,
                String::new(),
                String::new(),
            )
        })
    };
    file.symbols.uses().iter().filter_map(fault).collect()
}

fn barred<'f>(file: &'f Examined<'_, '_>, line: u32, name: &'f str, bar: Bar) -> Fault<'f> {
    let describe = move |views: &Views<'_, '_>| {
        let is_lost = views.change.old_file(file.file).is_some_and(|old| {
            matches!(
                views.before.names.lookup_inside(old.into(), name),
                Lookup::Found(_)
            )
        });
        Some(Description {
            is_lost,
            ..Description::new(format!("`{name}` {}", bar.reason), bar.cure.into())
        })
    };
    Fault {
        failure: Failures::UNBOUND,
        absence: Box::new(move || bar.absence),
        describe: Box::new(describe),
        ..Fault::plain(
            RuleCode::MissingName,
            line,
            name,
            bar.reason.into(),
            String::new(),
        )
    }
}

fn unbound<'f>(
    file: &'f Examined<'_, '_>,
    (line, marks): (u32, Marks),
    name: &'f str,
    lookup: Lookup,
) -> Fault<'f> {
    let doubt = if let Lookup::Unknown(doubt) = lookup {
        Some(doubt)
    } else {
        None
    };
    let absence = move || {
        let stands_in = |it: FileId| {
            file.state
                .view
                .read(it)
                .is_none_or(|text| has_word(&text, name))
        };
        let at_most = match doubt.map(|it| (it.reason, it.file)) {
            _ if file.may_declare(name) => return Absence::Supplied,
            // What cannot be read puts in doubt only the names that stand in its text.
            Some((DoubtReason::Unread, _))
                if file
                    .state
                    .members(file.state.node_of(file.file))
                    .chain(doubt.map(|it| it.file))
                    .chain(unmerged_beside(file))
                    .any(|it| is_unread(file, it) && stands_in(it)) =>
            {
                return Absence::Supplied;
            }
            Some((DoubtReason::Limit, _)) => return Absence::Supplied,
            Some((DoubtReason::DynamicNames | DoubtReason::ForeignStar, _))
                if !marks.contains(Marks::MAY_BE_SUPPLIED) =>
            {
                let is_its_own = doubt.is_some_and(|doubt| {
                    (doubt.reason, doubt.file) == (DoubtReason::DynamicNames, file.file)
                });
                file.checker
                    .beside_unseen_names(file.user(line, marks), is_its_own.then_some(name))
            }
            _ if marks.contains(Marks::MAY_BE_SUPPLIED) || file.tests_for(name) => Absence::Open,
            _ => Absence::Closed,
        };
        if name.starts_with('#') {
            at_most
        } else {
            file.checker
                .free_name(file.user(line, marks), name)
                .min(at_most)
        }
    };
    let has_foreign_star = doubt.is_some_and(|it| it.reason == DoubtReason::ForeignStar);
    Fault {
        code: if name.starts_with('#') {
            RuleCode::MissingMember
        } else {
            RuleCode::MissingName
        },
        line,
        last_line: line,
        name,
        detail: format!(
            "{:x}",
            (marks & (Marks::QUOTED | Marks::RECEIVER | Marks::MAY_BE_SUPPLIED)).bits()
        ),
        failure: Failures::UNBOUND,
        cause: None,
        absence: Box::new(absence),
        describe: Box::new(move |views| describe(views, file, (line, name), has_foreign_star)),
    }
}

/// Whether another file has a part that could not be read. The user's own such parts are marked.
fn is_unread(user: &Examined<'_, '_>, file: FileId) -> bool {
    let module = user.state.facts.module(file);
    module
        .is_none_or(|it| it.fault.is_some() || (!it.syntax_errors.is_empty() && file != user.file))
}

fn unmerged_beside<'a>(user: &Examined<'_, 'a>) -> impl Iterator<Item = FileId> + use<'a> {
    let view = user.state.view;
    view.children(path::parent(view.path(user.file)))
        .filter(|it| view.entry(*it).is_some_and(|it| it.mode == Mode::Unmerged))
}

fn describe(
    views: &Views<'_, '_>,
    file: &Examined<'_, '_>,
    (line, name): (u32, &str),
    has_foreign_star: bool,
) -> Option<Description> {
    let change = views.change;
    let old = change
        .old_file(file.file)
        .and_then(|it| Some((it, views.before.symbols(it)?)));
    let mut former_imports = old
        .and_then(|(old, _)| change.before.facts.get(old))
        .into_iter()
        .flat_map(|facts| facts.imports_binding(name));
    if former_imports.any(|taken| {
        taken.selector.alias.is_none()
            && file
                .checker
                .is_injected(file.user(line, Marks::empty()), &taken.import.specifier)
    }) {
        return None;
    }
    let count = |symbols: &Symbols| symbols.bindings.iter().filter(|it| it.name == name).count();
    // A star from outside may bring the very name that an import did.
    let lost_binding =
        old.filter(|(_, then)| count(then) > count(file.symbols))
            .and_then(|(old, then)| {
                let binding = then.bindings.iter().rfind(|it| {
                    it.name == name && (it.scope == ScopeId::FILE || it.at.line <= line)
                })?;
                (binding.kind != BindingKind::Import || !has_foreign_star)
                    .then_some((old, binding.at.line))
            });
    let lost_elsewhere =
        old.and_then(
            |(old, _)| match views.before.names.lookup_inside(old.into(), name) {
                Lookup::Found(ref found)
                    if let Target::Declared(home, ref own) = found.targets[0]
                        && home.file != old =>
                {
                    let symbol = views.before.declared(home, own)?;
                    Some((symbol.file, symbol.definition(views.before).line))
                }
                Lookup::Found(ref found)
                    if let Target::Module(module) = found.targets[0]
                        && change.new_file(module.file) != Some(module.file) =>
                {
                    Some((module.file, 1))
                }
                _ => None,
            },
        );
    let lost = lost_binding.or(lost_elsewhere);
    if lost.is_none()
        && !old.is_some_and(|(_, then)| is_free_in(then, name))
        && file.checker.is_known_global(views.before, name)
    {
        return None;
    }
    let has_new_star = || {
        let stars = |semantics: &Semantics<'_>, it: FileId| {
            semantics
                .names
                .facts
                .get(it)
                .map_or(0, |it| it.imports_binding("*").count())
        };
        old.is_some_and(|(old, then)| {
            stars(views.after, file.file) > stars(views.before, old)
                || makes_more(then, file.symbols)
        })
    };
    let rename = lost.and_then(|lost| rename_at(views, name, lost));
    let message = match (lost, rename) {
        (_, Some(rename)) if rename.certainty == Certainty::Sure => format!(
            "`{name}` was renamed to `{}`, but is still used",
            rename.new
        ),
        (Some(_), _) => format!("`{name}` is no longer declared or imported, but is still used"),
        (None, _) => format!("`{name}` is not declared or imported"),
    };
    let help = rename
        .map(successor::help)
        .unwrap_or_else(|| help(views, file, line, name));
    let cause =
        lost.map(|(home, line)| Place::new(change.before.path(home), line, line, "it was here"));
    Some(Description {
        is_lost: lost.is_some() && !file.has_new_supplier.get_or_init(has_new_star),
        is_renamed: rename.is_some_and(|rename| rename.certainty == Certainty::Sure),
        cause,
        ..Description::new(message, help)
    })
}

/// What became of the name that a line of the before view declared or imported.
fn rename_at<'v>(
    views: &Views<'v, '_>,
    name: &str,
    (old, line): (FileId, u32),
) -> Option<&'v Rename> {
    let imported = views
        .before
        .value_of_lookup(views.before.names.lookup_inside(old.into(), name))
        .definition();
    views
        .change
        .succession()
        .renames_of(name)
        .iter()
        .find(|rename| {
            let (symbol, definition) = (
                rename.former.symbol(),
                rename.former.symbol().definition(views.before),
            );
            Some(symbol) == imported
                || (symbol.file == old && (definition.line..=definition.last_line).contains(&line))
        })
}

fn help(views: &Views<'_, '_>, file: &Examined<'_, '_>, line: u32, name: &str) -> String {
    let (user, own) = (file.user(line, Marks::empty()), file.state.path(file.file));
    let mut neighbours = user.mentioning(name);
    let shared = |other: FileId| {
        path::ancestors(path::parent(own))
            .find(|it| path::is_within(file.state.path(other), it))
            .map_or(0, str::len)
    };
    neighbours.sort_by_key(|(other, _)| std::cmp::Reverse(shared(*other)));
    let earlier_line = views.change.old_file(file.file).and_then(|old| {
        let user = User {
            semantics: views.before,
            file: old,
            symbols: views.before.symbols(old)?,
            line,
            marks: Marks::empty(),
            is_imported: true,
        };
        file.checker.import_line(user, old, name)
    });
    let home = neighbours.iter().find(|(other, it)| {
        it.declared_in(Holder::FILE, name).is_some()
            && !file.state.workspace().is_fenced_off(file.file, *other)
    });
    let imported = || {
        neighbours
            .iter()
            .find_map(|(other, _)| file.checker.import_line(user, *other, name))
    };
    match (
        earlier_line.or_else(imported),
        home,
        nearest(
            name,
            file.symbols
                .bindings
                .iter()
                .map(|it| it.name.as_str())
                .filter(|it| *it != name),
        ),
    ) {
        (Some(line), ..) => format!("add `{line}`"),
        (None, _, Some(near)) => format!("did you mean `{near}`?"),
        (None, Some((home, _)), None) => format!("import it from {}", file.state.label(*home)),
        (None, None, None) => format!("declare or import `{name}`, or stop using it"),
    }
}
