//! The repairs that only Go needs: an import binds a package, whose name stands before each use.

use crate::base::path;
use crate::base::splice::Splice;
use crate::fix::Repairs;
use crate::fix::additions::is_in_doubt;
use crate::fix::draft::Draft;
use crate::fix::renames::Successor;
use crate::fix::renames::{agreed, sense_of};
use crate::languages::rewriting::{NewImport, Taking};
use crate::model::code::RuleCode;
use crate::model::facts::Import;
use crate::model::index::Expression;
use crate::model::index::scopes::Referent;
use crate::model::index::uses::Marks;
use crate::model::view::FileId;
use crate::semantic::{Lookup, Value, Viewpoint};
use std::collections::BTreeMap;

pub struct Mender;

impl Repairs for Mender {
    fn beside_specifier(
        &self,
        draft: &Draft<'_, '_>,
        import: &Import,
        _: &str,
        (old, new): (FileId, FileId),
    ) -> Option<Vec<Splice>> {
        Some(qualifiers(draft, import, old, new).unwrap_or_default())
    }

    fn follow_definitions(&self, draft: &Draft<'_, '_>) {
        qualified_names(draft);
    }

    /// A package's name stands free in the code that moved, and is imported as any such name is.
    fn bring_imports(&self, _: &Draft<'_, '_>) {}

    fn has_overrides(&self) -> bool {
        false
    }

    fn is_called_by_language(&self, name: &str) -> bool {
        matches!(name, "init" | "main")
    }

    /// A name in lower case is for its own package.
    fn can_reach(&self, draft: &Draft<'_, '_>, _: u32, successor: Successor<'_>) -> bool {
        let after = draft.bench.change.after;
        successor.name.starts_with(char::is_uppercase)
            || path::parent(draft.path()) == path::parent(after.path(successor.home.file))
    }

    fn import_names(&self, draft: &Draft<'_, '_>, names: &[&str]) {
        names.iter().for_each(|name| _ = package(draft, name));
    }
}

/// A package that changed its name as it moved is called by the new one.
fn qualifiers(
    draft: &Draft<'_, '_>,
    import: &Import,
    old: FileId,
    new: FileId,
) -> Option<Vec<Splice>> {
    let change = draft.bench.change;
    let (old, _) = change.before.facts.module(old)?.context.build()?;
    let (new, _) = change
        .after
        .facts
        .module(new)?
        .context
        .build()
        .filter(|(it, _)| *it != old && import.selectors.is_empty())?;
    if draft.named(new).is_some() {
        return Some(vec![Splice::insert(
            draft.specifier_at(import)? - 1,
            format!("{old} "),
        )]);
    }
    let users = draft
        .named(old)?
        .references
        .iter()
        .filter(|it| matches!(it.referent, Referent::Free(..)));
    Some(
        users
            .filter_map(|it| draft.rename(draft.offset(it.at), old, new, sense_of(it.marks)))
            .collect(),
    )
}

/// A package's names are written after its own, so the uses change and not only the import.
fn qualified_names(draft: &Draft<'_, '_>) {
    let (bench, symbols, after) = (draft.bench, draft.symbols, draft.bench.change.after);
    let mut uses = BTreeMap::<_, Vec<_>>::new();
    for used in symbols.uses() {
        if let Expression::Member(base, name, _) = symbols.expression(used.expression)
            && let (name, Some(qualifier)) = (symbols.text(name), symbols.last_name_of(base))
            && bench.succession.has(name)
            && let Value::Module(package) = bench.after.value_of(draft.file, base)
            && let Some(file) = bench.destination(package, name, Viewpoint::Outside)
            && let Some(start) = (draft.syntax.lines.start(used.line) + used.end as usize)
                .checked_sub(qualifier.len() + 1 + name.len())
            && draft.has_at(start, &format!("{qualifier}.{name}"))
        {
            uses.entry(after.node_of(file))
                .or_default()
                .push((name, start..start + qualifier.len() + 1));
        }
    }
    for reference in symbols
        .references
        .iter()
        .filter(|it| !it.marks.intersects(Marks::UNSURE | Marks::MAY_DECLARE))
    {
        if let Referent::Free(name, _) = &reference.referent
            && let Some(file) = bench.destination(draft.file.into(), name, Viewpoint::Inside)
        {
            uses.entry(after.node_of(file))
                .or_default()
                .push((name, draft.offset(reference.at)..draft.offset(reference.at)));
        }
    }
    for (node, own) in uses {
        let way = match node == after.node_of(draft.file) {
            true => Some((String::new(), None)),
            false => qualifier_of(draft, node).map(|(name, import)| (name + ".", import)),
        };
        if let Some((qualifier, import)) = way {
            let splices = own
                .iter()
                .map(|(_, span)| Splice::new(span.clone(), &qualifier));
            draft.add_aimed(
                RuleCode::MissingName,
                own[0].0,
                splices.chain(import),
                draft.specifier_of(node).map(|it| (it, node)),
            );
        }
    }
}

/// What this file calls a package, with the import that it needs for that.
fn qualifier_of(draft: &Draft<'_, '_>, node: FileId) -> Option<(String, Option<Splice>)> {
    let (package, _) = draft
        .bench
        .change
        .after
        .facts
        .module(node)?
        .context
        .build()?;
    let module = &draft.specifier_of(node)?;
    if let Some(import) = draft.imports.iter().find(|it| it.specifier == module) {
        return Some((
            import
                .selectors
                .first()
                .map_or(package.as_str(), |it| it.local())
                .into(),
            None,
        ));
    }
    let is_free = draft.named(package).is_none_or(|it| it.bindings.is_empty())
        && !matches!(
            draft
                .bench
                .after
                .names
                .lookup_inside(draft.file.into(), package),
            Lookup::Found(_)
        );
    is_free.then(|| {
        (
            package.to_string(),
            Some((draft.rewriting.add)(
                draft.syntax,
                &NewImport {
                    module,
                    items: Vec::new(),
                    taking: Taking::Values,
                    sample: None,
                },
            )),
        )
    })
}

/// The one package that has some name, and all that the file takes from it.
fn package(draft: &Draft<'_, '_>, name: &str) -> Option<()> {
    let (bench, symbols, after) = (draft.bench, draft.symbols, draft.bench.change.after);
    let members: Vec<_> = symbols.expressions.iter().filter_map(|it| match *it {
        Expression::Member(base, member, _) if matches!(symbols.expression(base), Expression::Name(own, _) if symbols.text(own) == name) => Some(symbols.text(member)),
        _ => None,
    }).collect();
    let is_called_so = |it: &FileId| {
        after
            .facts
            .module(*it)
            .and_then(|it| it.context.build())
            .is_some_and(|(own, _)| own == name)
    };
    let has_all = |it: &FileId| {
        members.iter().all(|member| {
            matches!(
                bench.after.names.lookup((*it).into(), member),
                Lookup::Found(_)
            )
        })
    };
    let is_foreign = |file: FileId| {
        let mut imports = (0..)
            .zip(after.facts.imports(file))
            .filter(|(_, it)| path::file_name(&it.specifier) == name);
        imports.any(|(index, _)| {
            after
                .resolution
                .references_of(file, index)
                .iter()
                .any(|it| it.outcome.is_external())
        })
    };
    let homes = after
        .facts
        .mentioning(draft.language, members.first()?)
        .into_iter()
        .filter(is_called_so)
        .filter(has_all);
    let node =
        agreed(homes.map(|it| after.node_of(it))).filter(|it| *it != after.node_of(draft.file))?;
    if is_in_doubt(draft, name)
        || after
            .facts
            .mentioning(draft.language, name)
            .into_iter()
            .any(is_foreign)
    {
        return None;
    }
    draft.add_aimed(
        RuleCode::MissingName,
        name,
        qualifier_of(draft, node)?.1,
        Some((draft.specifier_of(node)?, node)),
    );
    Some(())
}
