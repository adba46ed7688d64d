//! Follows a definition that moved to another module.

use std::collections::BTreeMap;

use super::Bench;
use super::draft::{Draft, Taken};
use super::renames::agreed;
use crate::base::splice::Splice;
use crate::languages::rewriting::{NewImport, Taking};
use crate::languages::support;
use crate::model::code::RuleCode;
use crate::model::index::Expression;
use crate::model::index::scopes::Referent;
use crate::model::index::uses::Marks;
use crate::model::view::FileId;
use crate::semantic::Value;
use crate::semantic::{Lookup, ModuleId, Target, Viewpoint};

impl Bench<'_> {
    /// The file that now offers what a module offered under a name.
    pub(super) fn destination(
        &self,
        module: ModuleId,
        name: &str,
        from: Viewpoint,
    ) -> Option<FileId> {
        self.succession.moves.get(name)?;
        let (names, change) = (&self.after.names, self.change);
        // A module that passes the name on by itself is repaired first, and then has it again.
        if matches!(names.lookup(module, name), Lookup::Found(_))
            || !names
                .rules(module.file)
                .bindings(names, module, name, from)
                .is_empty()
        {
            return None;
        }
        let old = ModuleId {
            file: change
                .old_file(module.file)
                .or(change.old_node(change.after.node_of(module.file)))?,
            ..module
        };
        let earlier = if from == Viewpoint::Inside {
            self.before.names.lookup_inside(old, name)
        } else {
            self.before.names.lookup(old, name)
        };
        let Lookup::Found(found) = earlier else {
            return None;
        };
        let [Target::Declared(home, ref own)] = found.targets[..] else {
            return None;
        };
        let file = self
            .succession
            .move_of(own, home.file)
            .filter(|_| own == name)?
            .new
            .file;
        matches!(names.lookup(file.into(), name), Lookup::Found(_)).then_some(file)
    }

    /// The same for the first name that an import takes from a module, with how many names follow it.
    fn destination_along(
        &self,
        file: FileId,
        import: u32,
        selector: Option<u32>,
    ) -> Option<(FileId, usize)> {
        let names = &self.after.names;
        agreed(
            names
                .rules(file)
                .route(names, file, import, selector)
                .iter()
                .filter_map(|route| {
                    let Target::Module(module) = route.start else {
                        return None;
                    };
                    Some((
                        self.destination(module, route.path.first()?, Viewpoint::Outside)?,
                        route.path.len() - 1,
                    ))
                }),
        )
    }
}

pub fn repair(draft: &Draft<'_, '_>) {
    if draft.bench.succession.moves.is_empty() {
        return;
    }
    items(draft);
    paths(draft);
    if support(draft.language).spelling.names_folders {
        qualified_names(draft);
    }
}

fn items(draft: &Draft<'_, '_>) {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for taken in draft
        .taken()
        .into_iter()
        .filter(|it| draft.bench.succession.has(it.item.name.text()))
    {
        if let Some((file, 0)) =
            draft
                .bench
                .destination_along(draft.file, taken.import, Some(taken.selector))
        {
            groups
                .entry((taken.statement.node.index, file))
                .or_default()
                .push(taken);
        }
    }
    for ((_, file), group) in groups {
        let own = |it: &Taken<'_>| match it.statement.module {
            Some(_) => it.item.node.text().to_owned(),
            None => draft.text[it.item.name.span().start..it.item.node.span().end].to_owned(),
        };
        let items: Vec<_> = group.iter().map(|it| (it.item, own(it))).collect();
        let (statement, subject) = (group[0].statement, group[0].item.name.text());
        if file == draft.file && group.iter().all(|it| it.item.alias.is_none()) {
            draft.add(
                RuleCode::MissingName,
                subject,
                draft.relocate(statement, &items, None).unwrap_or_default(),
            );
        } else if let Some(specifier) = draft.specifier_of(file).filter(|_| file != draft.file) {
            let splices = draft
                .relocate(statement, &items, Some(&specifier))
                .unwrap_or_default();
            draft.add_aimed(
                RuleCode::MissingName,
                subject,
                splices,
                Some((specifier, file)),
            );
        }
    }
}

/// `tax::rate()`.
fn paths(draft: &Draft<'_, '_>) {
    for path in draft
        .paths(|it| draft.bench.succession.has(it))
        .into_iter()
        .filter(|it| it.item.is_none())
    {
        if let Some((file, later)) = agreed(
            path.imports
                .iter()
                .map(|it| draft.bench.destination_along(draft.file, *it, None)),
        )
        .flatten()
            && let (Some(word), Some(specifier)) = (
                path.segments.iter().rev().nth(later),
                draft.specifier_of(file),
            )
        {
            let start = path.segments[0].span().start
                + usize::from(path.segments[0].text().starts_with('$'));
            draft.add(
                RuleCode::MissingName,
                word.text(),
                [Splice::new(start..word.span().start, specifier + "::")],
            );
        }
    }
}

/// Where a package's names are written after its own, as in Go, the uses change and not only the import.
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
            false => draft
                .qualifier_of(node)
                .map(|(name, import)| (name + ".", import)),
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

impl Draft<'_, '_> {
    /// What this file calls a package, with the import that it needs for that.
    pub fn qualifier_of(&self, node: FileId) -> Option<(String, Option<Splice>)> {
        let (package, _) = self
            .bench
            .change
            .after
            .facts
            .module(node)?
            .context
            .build()?;
        let module = &self.specifier_of(node)?;
        if let Some(import) = self.imports.iter().find(|it| it.specifier == module) {
            return Some((
                import
                    .selectors
                    .first()
                    .map_or(package.as_str(), |it| it.local())
                    .into(),
                None,
            ));
        }
        let is_free = self.named(package).is_none_or(|it| it.bindings.is_empty())
            && !matches!(
                self.bench
                    .after
                    .names
                    .lookup_inside(self.file.into(), package),
                Lookup::Found(_)
            );
        is_free.then(|| {
            (
                package.to_string(),
                Some((self.rewriting.add)(
                    self.syntax,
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
}
