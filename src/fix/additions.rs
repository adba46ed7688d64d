//! Imports a name that a file uses, when exactly one module can be meant.

use crate::base::limits;
use crate::model::index::Expression;
use crate::model::index::scopes::ScopeId;
use crate::semantic::Symbol;
use std::collections::{BTreeMap, BTreeSet};

use super::draft::Draft;
use super::renames::agreed;
use super::specifiers::spellings;
use crate::base::path;
use crate::base::text::Lines;
use crate::languages::rewriting::{NewImport, Taking};
use crate::languages::support;
use crate::model::code::RuleCode;
use crate::model::index::Holder;
use crate::model::index::scopes::Referent;
use crate::model::index::uses::Marks;
use crate::model::language::is_test;
use crate::model::view::FileId;
use crate::report::Finding;
use crate::semantic::{Lookup, Target, Viewpoint};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Offer {
    Value,
    Type,
    Default,
}

pub fn repair(draft: &Draft<'_, '_>, findings: &[&Finding]) {
    let is_free = |name: &&str| {
        let mut references = draft.named(name).into_iter().flat_map(|it| &it.references);
        references.any(|it| {
            matches!(it.referent, Referent::Free(_, ScopeId::FILE))
                && !it.marks.contains(Marks::WRITTEN)
        })
    };
    let names: BTreeSet<_> = findings
        .iter()
        .map(|it| it.subject.as_str())
        .filter(is_free)
        .collect();
    super::repairs(draft.language).import_names(draft, &Vec::from_iter(names));
}

pub fn import_names(draft: &Draft<'_, '_>, names: &[&str]) {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for name in names.iter().copied() {
        if let Some(source) = source_of(draft, name) {
            groups.entry(source).or_default().push(name.to_owned());
        }
    }
    for ((file, offer), items) in groups {
        let Some(module) = draft.specifier_of(file) else {
            continue;
        };
        let uses_type_imports = draft.statements.iter().any(|it| it.head() == "import type");
        let taking = match offer {
            Offer::Type if uses_type_imports || draft.statements.is_empty() => Taking::Types,
            Offer::Default => Taking::DefaultExport,
            Offer::Value | Offer::Type => Taking::Values,
        };
        let subject = items[0].clone();
        let splice = (draft.rewriting.add)(
            draft.syntax,
            &NewImport {
                module: &module,
                items,
                taking,
                sample: sample(draft),
            },
        );
        draft.add_aimed(
            RuleCode::MissingName,
            &subject,
            [splice],
            Some((module, file)),
        );
    }
}

fn sample(draft: &Draft<'_, '_>) -> Option<String> {
    let after = draft.bench.change.after;
    let mut beside = after.view.children(path::parent(draft.path()));
    let (file, import) = beside.find_map(|it| {
        Some((
            it,
            spellings(after, it)
                .next()
                .filter(|_| after.language(it) == Some(draft.language))?
                .0,
        ))
    })?;
    let text = after.view.read(file)?;
    Some(text[Lines::new(&text).span(&text, import.line, import.last_line)].into())
}

/// Whether something other than a module of the view may be meant.
pub fn is_in_doubt(draft: &Draft<'_, '_>, name: &str) -> bool {
    let (change, names) = (draft.bench.change, &draft.bench.after.names);
    let old = change
        .old_file(draft.file)
        .and_then(|it| change.before.symbols(it));
    let is_foreign_in = |file: &FileId| {
        let mut taken = names
            .facts
            .get(*file)
            .into_iter()
            .flat_map(|it| it.imports_binding(name));
        taken.any(|it| {
            names
                .imports
                .references(*file, it.import_index)
                .iter()
                .all(|it| it.outcome.is_external() || it.outcome.gap().is_some())
        })
    };
    (draft.rewriting.is_standard)(name)
        || change.old_file(draft.file).is_some_and(|old| {
            matches!(
                draft.bench.before.names.lookup_inside(old.into(), name),
                Lookup::Found(_)
            )
        })
        || old.is_some_and(|it| it.bindings.iter().any(|it| it.name == name))
        || !matches!(
            names.lookup_inside(draft.file.into(), name),
            Lookup::Absent | Lookup::Unknown(_)
        )
        || names
            .facts
            .mentioning(draft.language, name)
            .iter()
            .any(is_foreign_in)
        || is_a_dependency(draft, name)
}

fn is_a_dependency(draft: &Draft<'_, '_>, name: &str) -> bool {
    let (view, rules) = (
        draft.bench.change.after.view,
        &support(draft.language).packages,
    );
    let manifests = path::ancestors(path::parent(draft.path())).flat_map(|folder| {
        rules
            .manifests
            .iter()
            .filter_map(move |it| view.find(&path::child(folder, it)))
    });
    let mut needs = manifests.flat_map(|it| (rules.declared_by)(view, it).needs);
    needs.any(|it| {
        path::file_name(&it)
            .replace('-', "_")
            .eq_ignore_ascii_case(name)
    })
}

/// Whether an import would keep a value that the module goes on to replace.
fn is_rebound(draft: &Draft<'_, '_>, home: FileId, name: &str) -> bool {
    let mut bindings = draft
        .bench
        .after
        .symbols(home)
        .into_iter()
        .flat_map(|symbols| symbols.bindings.iter());
    !super::repairs(draft.language).has_live_imports()
        && bindings.any(|binding| {
            binding.name == name
                && binding.scope == ScopeId::FILE
                && binding.marks.contains(Marks::DEFERRED)
        })
}

/// Whether a use stands in a type that has a member of its name, so that the receiver may be what is missing.
fn is_a_member_in_reach(draft: &Draft<'_, '_>, name: &str) -> bool {
    let (semantics, symbols) = (&draft.bench.after, draft.symbols);
    let uses = symbols.uses().iter().filter(|used| matches!(symbols.expression(used.expression), Expression::Name(own, _) if symbols.text(own) == name));
    let owners = uses.filter_map(|used| used.owner).map(|id| Symbol {
        file: draft.file,
        id,
    });
    let mut around = owners.flat_map(|owner| {
        std::iter::successors(Some(owner), |inner| inner.holder(semantics)).take(limits::NAME_CHAIN)
    });
    around.any(|holder| {
        holder.kind(semantics).is_type() && semantics.lineage(holder).declares(semantics, name)
    })
}

/// The one module that offers a name: where it moved to, where this file's moved code had it from, or its only home.
fn source_of(draft: &Draft<'_, '_>, name: &str) -> Option<(FileId, Offer)> {
    let (bench, after) = (draft.bench, draft.bench.change.after);
    let offer = |file: FileId| {
        let surface = after.facts.surface(file)?;
        let is_default = surface
            .exports
            .iter()
            .any(|it| it.name == "default" && it.local.as_deref() == Some(name));
        match bench.after.names.lookup(file.into(), name) {
            Lookup::Found(found) if matches!(found.targets[0], Target::Declared(..)) => {
                let is_type = after
                    .facts
                    .get(file)?
                    .export(name)
                    .is_some_and(|it| it.is_type);
                Some((file, if is_type { Offer::Type } else { Offer::Value }))
            }
            _ => is_default.then_some((file, Offer::Default)),
        }
    };
    if let Some(file) = bench.destination(draft.file.into(), name, Viewpoint::Inside) {
        return offer(file);
    }
    if !super::repairs(draft.language).takes_imports(draft) {
        return None;
    }
    // Code that moved here gets what it had, or nothing.
    if let Some((former, _)) = super::luggage::lacking(draft)
        .into_iter()
        .find(|(_, names)| names.contains(&name))
    {
        let had = bench
            .before
            .value_of_lookup(bench.before.names.lookup_inside(former.into(), name))
            .definition()?;
        let home = bench
            .succession
            .move_of(name, had.file)
            .map(|moved| moved.new.file)
            .or(bench.change.new_file(had.file))?;
        return offer(home)
            .filter(|_| had.name(&bench.before) == name && !is_rebound(draft, home, name));
    }
    if is_in_doubt(draft, name) || is_a_member_in_reach(draft, name) {
        return None;
    }
    let declares = |it: &FileId| {
        after
            .symbols(*it)
            .is_some_and(|it| it.declared_in(Holder::FILE, name).is_some())
    };
    let homes = after
        .facts
        .mentioning(draft.language, name)
        .into_iter()
        .filter(|it| *it != draft.file)
        .filter(declares);
    let (home, kind) = agreed(homes.filter_map(offer))?;

    let is_for_tests = |it: FileId| is_test(after.path(it));
    let is_in_use = || {
        after
            .graph
            .edges_into(after.node_of(home))
            .any(|edge| edge.from != draft.file && !is_for_tests(edge.from))
    };
    let is_safe_to_load =
        || is_in_use() || bench.is_quiet(vec![home], &bench.loaded_anyway(draft.file, |_| true));
    if (is_for_tests(home) && !is_for_tests(draft.file))
        || super::removals::is_a_fixture(draft, home, name)
        || is_rebound(draft, home, name)
        || !is_safe_to_load()
    {
        return None;
    } else if !after.workspace().is_fenced_off(draft.file, home) {
        return Some((home, kind));
    }
    // Another package is entered where this file enters it already.
    let entries = spellings(after, draft.file)
        .map(|(_, _, it)| it)
        .filter(|it| !after.workspace().is_fenced_off(home, *it));
    agreed(entries.filter_map(offer))
}
