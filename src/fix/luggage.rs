//! Gives a definition that moved the very imports that it had.

use std::collections::BTreeMap;

use super::draft::Draft;
use super::obstacles::outer_names;
use super::specifiers::spellings;
use crate::base::splice::{self, Splice};
use crate::languages::rewriting::{Item, NewImport, Statement, Taking, place_import};
use crate::model::code::RuleCode;
use crate::model::facts::Import;
use crate::model::view::FileId;
use crate::semantic::Lookup;
use crate::syntax::parse::parse;

/// The names that the definitions which moved into a file had from their old ones, and lack now.
pub fn lacking<'a>(draft: &Draft<'_, 'a>) -> BTreeMap<FileId, Vec<&'a str>> {
    let (bench, mut lacking) = (draft.bench, BTreeMap::<_, Vec<_>>::new());
    for moved in bench
        .succession
        .moves
        .values()
        .flatten()
        .filter(|moved| moved.new.file == draft.file)
    {
        let is_lacking = |name: &&str| {
            !matches!(
                bench.after.names.lookup_inside(draft.file.into(), name),
                Lookup::Found(_)
            ) && matches!(
                bench
                    .before
                    .names
                    .lookup_inside(moved.old.file.into(), name),
                Lookup::Found(_)
            )
        };
        let names = outer_names(&bench.after, moved.new)
            .into_iter()
            .map(|(name, _)| name);
        lacking
            .entry(moved.old.file)
            .or_default()
            .extend(names.filter(is_lacking));
    }
    lacking.retain(|_, names| !names.is_empty());
    lacking
}

pub fn repair(draft: &Draft<'_, '_>) {
    for (former, names) in lacking(draft) {
        bring(draft, former, &names);
    }
}

fn bring(draft: &Draft<'_, '_>, former: FileId, names: &[&str]) -> Option<()> {
    let before = draft.bench.change.before;
    let text = before.view.read(former)?;
    let (code, grammar) = (draft.rewriting.code)(&text, before.view.class(former).dialect?);
    let syntax = parse(&code, grammar).ok()?;
    for statement in (draft.rewriting.statements)(&syntax)
        .iter()
        .filter(|statement| statement.node.parent().index == 0)
    {
        let lines = statement.node.line()..=statement.node.last_line();
        for item in &statement.items {
            let name = item.local().split('.').next().unwrap_or_default();
            let binds_it = |import: &&Import| {
                lines.contains(&import.line)
                    && (import
                        .selectors
                        .iter()
                        .any(|selector| selector.local() == item.local())
                        || import.specifier == item.name.text())
            };
            let Some(import) = before
                .facts
                .imports(former)
                .iter()
                .find(binds_it)
                .filter(|_| names.contains(&name))
            else {
                continue;
            };
            if let Some((specifier, aim)) = respelled(draft, former, statement, import) {
                draft.add_aimed(
                    RuleCode::MissingName,
                    name,
                    written(draft, statement, item, &specifier),
                    aim.map(|target| (specifier.clone(), target)),
                );
            }
        }
    }
    Some(())
}

/// The specifier that means in this file what an import's meant in its own, with the file that it must lead to.
fn respelled(
    draft: &Draft<'_, '_>,
    former: FileId,
    statement: &Statement<'_>,
    import: &Import,
) -> Option<(String, Option<FileId>)> {
    let (change, specifier) = (draft.bench.change, import.specifier.as_str());
    let Some((_, to_file, old)) = spellings(change.before, former).find(|(own, ..)| *own == import)
    else {
        let is_beside = crate::base::path::parent(change.before.path(former))
            == crate::base::path::parent(draft.path());
        return (is_beside || !specifier.starts_with('.')).then(|| (specifier.into(), None));
    };
    let target = change
        .new_file(old)
        .filter(|target| *target != draft.file)?;
    // Where a statement names no module, its path may start at the module that it stands in.
    let may_be_relative = specifier.starts_with('.')
        || (statement.module.is_none() && statement.items.iter().all(|item| item.is_named));
    if !may_be_relative {
        return Some((specifier.into(), Some(target)));
    }
    let new = draft.specifier_of(target)?;
    match specifier.strip_prefix(&to_file) {
        Some("") => Some((new, Some(target))),
        Some(rest) => Some((new + rest, None)),
        // The import names a package, and takes the module from that.
        None => new.rsplit_once('.').map(|(package, _)| {
            (
                if package.bytes().all(|byte| byte == b'.') {
                    format!("{package}.")
                } else {
                    package.into()
                },
                None,
            )
        }),
    }
}

fn written(
    draft: &Draft<'_, '_>,
    statement: &Statement<'_>,
    item: &Item<'_>,
    specifier: &str,
) -> Option<Splice> {
    let text = statement.node.syntax.text;
    if item.is_named {
        let (module, own) = match statement.module {
            Some(_) => (specifier, item.node.text().to_owned()),
            None => {
                let (module, name) = specifier
                    .rsplit_once(crate::languages::support(draft.language).spelling.separator)?;
                (
                    module,
                    item.alias
                        .map_or(name.into(), |alias| format!("{name} as {}", alias.text())),
                )
            }
        };
        let taking = if statement.head().ends_with(" type") {
            Taking::Types
        } else {
            Taking::Values
        };
        let sample = Some(statement.node.text().into());
        return Some((draft.rewriting.add)(
            draft.syntax,
            &NewImport {
                module,
                items: vec![own],
                taking,
                sample,
            },
        ));
    }
    let mut splices = if statement.items.len() > 1 {
        statement.without(|other| other.node != item.node)?
    } else {
        Vec::new()
    };
    splices.extend(
        statement
            .module
            .map(|module| Splice::new(module.span().start + 1..module.span().end - 1, specifier)),
    );
    let line = splice::apply(text, statement.node.span(), &splices);
    Some(place_import(
        draft.syntax,
        draft.statements,
        draft.rewriting.is_header,
        &line,
    ))
}
