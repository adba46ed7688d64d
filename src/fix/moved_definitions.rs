//! Follows a definition that moved to another module.

use std::collections::BTreeMap;

use super::Bench;
use super::draft::{Draft, Taken};
use super::effects::Effect;
use super::renames::agreed;
use crate::base::splice::Splice;
use crate::languages::rewriting::Statement;
use crate::model::code::RuleCode;
use crate::model::view::FileId;
use crate::semantic::{Lookup, ModuleId, Target, Viewpoint};

impl Bench<'_> {
    /// The file that now offers what a module offered under a name.
    pub fn destination(&self, module: ModuleId, name: &str, from: Viewpoint) -> Option<FileId> {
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
    super::repairs(draft.language).follow_definitions(draft);
    super::repairs(draft.language).bring_imports(draft);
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
        if items.len() == statement.items.len() && is_loaded_for_effect(draft, &group, file) {
            draft.add(
                RuleCode::MissingName,
                subject,
                kept_loaded(draft, statement, file).unwrap_or_default(),
            );
        } else if file == draft.file && group.iter().all(|it| it.item.alias.is_none()) {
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

/// Whether a module that acts as it loads would no longer be loaded, if some items came from their new home.
fn is_loaded_for_effect(draft: &Draft<'_, '_>, group: &[Taken<'_>], home: FileId) -> bool {
    let (bench, imports) = (
        draft.bench,
        Vec::from_iter(group.iter().map(|taken| taken.import)),
    );
    let (mut acting, _) = bench.loaded_by(draft.file, imports.iter().copied());
    acting.retain(|file| bench.effect_of(*file) == Effect::Certain);
    if acting.is_empty() {
        return false;
    }
    let mut anyway = bench.loaded_anyway(draft.file, |index| !imports.contains(&index));
    anyway.extend(Vec::from_iter(bench.closure(vec![home], &anyway)));
    acting.iter().any(|file| !anyway.contains(file))
}

/// Puts a bare import above a statement. Its items follow in the next round.
fn kept_loaded(
    draft: &Draft<'_, '_>,
    statement: &Statement<'_>,
    home: FileId,
) -> Option<Vec<Splice>> {
    let line = super::repairs(draft.language)
        .bare_import(draft, statement)
        .filter(|_| statement.node.parent().index == 0 && home != draft.file)?;
    Some(vec![Splice::insert(
        statement.node.span().start,
        line + "\n",
    )])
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
