//! Removes an import whose last use the change removed.

use super::draft::Draft;
use crate::languages::rewriting::{Item, Statement, unquoted};
use crate::languages::support;
use crate::model::code::RuleCode;
use crate::model::index::scopes::Referent;
use crate::model::view::FileId;
use crate::report::Finding;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::LazyCell;

pub fn repair(draft: &Draft<'_, '_>, findings: &[&Finding]) {
    let unused: FxHashSet<_> = findings
        .iter()
        .map(|finding| (finding.subject.as_str(), finding.line))
        .collect();
    let used_before = used_before(draft);
    let is_gone = |statement: &Statement<'_>, item: &Item<'_>| {
        let (name, mut lines) = (
            local_of(item),
            statement.node.line()..=statement.node.last_line(),
        );
        lines.any(|line| unused.contains(&(name, line)))
            && used_before.contains(name)
            && !is_a_fixture(draft, draft.file, name)
    };
    let stops_loading = |statement: &Statement<'_>| {
        let mut gone = statement.items.iter().map(|item| is_gone(statement, item));
        if statement.module.is_some() {
            !statement.items.is_empty() && gone.all(|is_gone| is_gone)
        } else {
            gone.any(|is_gone| is_gone)
        }
    };
    let mut imports = FxHashMap::<_, Vec<_>>::default();
    (0..)
        .zip(draft.imports)
        .for_each(|(index, import)| imports.entry(import.line).or_default().push(index));
    let leaving: FxHashSet<_> = draft
        .statements
        .iter()
        .filter(|statement| stops_loading(statement))
        .map(|statement| statement.node.line())
        .collect();
    let anyway = LazyCell::new(|| {
        draft.bench.loaded_anyway(draft.file, |index| {
            !leaving.contains(&draft.imports[index as usize].line)
        })
    });
    let may_be_loaded_on_purpose = |line: u32| {
        let (files, leads_nowhere) = draft.bench.loaded_by(
            draft.file,
            imports.get(&line).into_iter().flatten().copied(),
        );
        leads_nowhere || (!files.is_empty() && !draft.bench.is_quiet(files, &anyway))
    };
    // Go's compiler has no other way to be content, and Rust runs nothing.
    let runs_modules = support(draft.language).loading.is_some();
    for statement in draft.statements {
        let line = statement.node.line();
        if let Some(first) = statement.items.iter().find(|item| is_gone(statement, item))
            && !(runs_modules && leaving.contains(&line) && may_be_loaded_on_purpose(line))
        {
            draft.add(
                RuleCode::UnusedName,
                local_of(first),
                statement
                    .without(|item| is_gone(statement, item))
                    .unwrap_or_default(),
            );
        }
    }
}

/// `import os.path` binds `os`. A Go import goes by its path.
fn local_of<'s>(item: &Item<'s>) -> &'s str {
    let is_quoted = unquoted(item.name) != item.name.text();
    if is_quoted {
        item.local()
    } else {
        item.local().split('.').next().unwrap_or("")
    }
}

/// An import that the change adds is work that has begun, and stays.
fn used_before<'a>(draft: &Draft<'_, 'a>) -> FxHashSet<&'a str> {
    let change = draft.bench.change;
    let Some((old, symbols)) = change
        .old_file(draft.file)
        .and_then(|old| Some((old, change.before.symbols(old)?)))
    else {
        return FxHashSet::default();
    };
    let bound = symbols
        .references
        .iter()
        .filter_map(|reference| match reference.referent {
            Referent::Bound(id) => Some(symbols.bindings[id.0 as usize].name.as_str()),
            Referent::Free(..) => None,
        });
    // An import that goes by its path binds a name that only resolution knows.
    let goes_by_path = draft
        .statements
        .iter()
        .flat_map(|statement| &statement.items)
        .any(|item| unquoted(item.name) != item.name.text());
    let paths = change
        .before
        .facts
        .imports(old)
        .iter()
        .filter(|_| goes_by_path)
        .map(|import| import.specifier.as_str());
    bound.chain(paths).collect()
}

pub fn is_a_fixture(draft: &Draft<'_, '_>, file: FileId, name: &str) -> bool {
    let semantics = &draft.bench.after;
    let value = semantics.value_of_lookup(semantics.names.lookup_inside(file.into(), name));
    value
        .definition()
        .map(|it| semantics.definition(it))
        .is_some_and(|(symbols, it)| symbols.decorators(it).any(|it| it.contains("fixture")))
}
