//! Points the imports of a moved file, and those in it, at where their targets are now.

use rustc_hash::FxHashMap;

use super::draft::Draft;
use super::renames::{agreed, sense_of};
use super::specifiers::spellings;
use crate::analysis::State;
use crate::base::path;
use crate::base::splice::Splice;
use crate::change::Change;
use crate::languages::{Conventions, support};
use crate::model::code::RuleCode;
use crate::model::facts::{Form, Import};
use crate::model::index::Expression;
use crate::model::index::scopes::{Position, Referent};
use crate::model::view::FileId;
use crate::resolve::{Outcome, Part};
use crate::semantic::Value;
use crate::semantic::{Lookup, Route, Target};

/// The files that moved.
pub struct Moves<'a> {
    /// From each old file to the new one.
    pub all: FxHashMap<FileId, FileId>,
    /// The old files by their places as modules, and by the specifiers that named them from anywhere.
    by_place: FxHashMap<&'a str, Vec<FileId>>,
    by_specifier: FxHashMap<String, Vec<FileId>>,
}

impl<'a> Moves<'a> {
    pub fn of(change: &Change<'a>) -> Self {
        let before = change.before;
        let gone = change.files.iter().copied().filter(|it| {
            !change.after.view.has(*it) && !change.succession().likely_files.contains(it)
        });
        let all: FxHashMap<_, _> = gone
            .filter_map(|old| Some((old, change.new_file(old)?)))
            .collect();
        let (mut by_place, mut by_specifier) = (
            FxHashMap::<_, Vec<_>>::default(),
            FxHashMap::<_, Vec<_>>::default(),
        );
        let mut users = Vec::new();
        for (old, language) in all
            .keys()
            .filter_map(|it| Some((*it, before.language(*it)?)))
        {
            by_place
                .entry(support(language).spelling.location(before.path(old)))
                .or_default()
                .push(before.node_of(old));
            users.extend(
                before
                    .graph
                    .edges_into(before.node_of(old))
                    .flat_map(|it| before.members(it.from)),
            );
        }
        users.sort_unstable();
        users.dedup();
        for (_, specifier, target) in users.into_iter().flat_map(|it| spellings(before, it)) {
            if all.contains_key(&target) && !specifier.starts_with('.') {
                by_specifier.entry(specifier).or_default().push(target);
            }
        }
        Self {
            all,
            by_place,
            by_specifier,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// The files that may have to follow.
    pub fn concerned(&self, change: &Change<'_>) -> Vec<FileId> {
        let (before, after) = (change.before, change.after);
        if self.is_empty() {
            return Vec::new();
        }
        let is_astray = |file: &FileId| {
            let is_mock = |(index, it): (u32, &Import)| {
                it.form == Form::Implicit && after.resolution.references_of(*file, index).is_empty()
            };
            let has_moved = change.old_file(*file) != Some(*file) && !change.is_written(*file);
            has_moved
                || Conventions::MODULE_TREE.hold_in(after.language(*file))
                || Conventions::KEEPS_IMPORTED_MODULES.hold_in(after.language(*file))
                || after.references(*file).iter().any(|it| is_lost(it.outcome))
                || (0..).zip(after.facts.imports(*file)).any(is_mock)
        };
        let mut files: Vec<_> = change.touched().iter().copied().filter(is_astray).collect();
        for (old, new) in &self.all {
            let Some(language) = before.language(*old) else {
                continue;
            };
            let place = |file| support(language).spelling.location(before.path(file));
            if Conventions::MODULE_TREE.hold_in(language) {
                files.extend(super::module_tree::parent_of(after, *new));
            }
            if Conventions::DOTTED_STRINGS.hold_in(language) {
                files.extend(
                    after
                        .facts
                        .mentioning(language, path::file_name(place(*old))),
                );
            }
        }
        files
    }
}

fn is_lost(outcome: Outcome) -> bool {
    outcome.gap().is_some() || matches!(outcome, Outcome::Presumed(_))
}

/// Where the whole of a specifier, or one name that is taken from it, leads a file.
fn target_of(state: &State<'_>, file: FileId, specifier: &str) -> Option<FileId> {
    let own = state.references(file).iter().filter(|it| match it.part {
        Part::Submodule(_) => state.specifier(file, it) == specifier,
        _ => state.site(file, it.import).specifier == specifier,
    });
    agreed(own.filter_map(|it| match (it.outcome, it.part) {
        (_, Part::Name(_, package)) => Some(package),
        (Outcome::Edge(target, _) | Outcome::Implicit(target), _) => Some(target),
        _ => None,
    }))
}

impl Draft<'_, '_> {
    /// The file that a specifier meant before the change, though this file may not have had it then.
    fn former(&self, specifier: &str) -> Option<FileId> {
        let (change, moves, spelling) = (
            self.bench.change,
            &self.bench.moves,
            &support(self.language).spelling,
        );
        let old = change.old_file(self.file);
        if old.is_some_and(|it| {
            change
                .before
                .facts
                .imports(it)
                .iter()
                .any(|it| it.specifier == specifier)
        }) || !specifier.starts_with('.')
        {
            let by_others = || agreed(moves.by_specifier.get(specifier)?.iter().copied());
            return old
                .and_then(|it| target_of(change.before, it, specifier))
                .or_else(by_others);
        }
        let by_place = || {
            let place = spelling.place(self.path(), specifier)?;
            let found = moves
                .by_place
                .get(place.as_str())
                .or_else(|| moves.by_place.get(spelling.location(&place)))?;
            agreed(found.iter().copied())
        };
        old.and_then(|it| target_of(change.before, it, specifier))
            .or_else(by_place)
    }

    /// The specifier that leads to the same module now, and that module's old and new file.
    fn followed(&self, specifier: &str) -> Option<(String, FileId, FileId)> {
        let (change, old) = (self.bench.change, self.former(specifier)?);
        let new = change
            .new_node(change.before.node_of(old))
            .filter(|_| !self.bench.succession.likely_files.contains(&old))?;
        let has_moved =
            !change.after.view.has(old) || change.old_file(self.file) != Some(self.file);
        let (written, query) = specifier.split_at(specifier.find('?').unwrap_or(specifier.len()));
        let respelled = support(self.language).spelling.respell(
            self.path(),
            written,
            change.before.path(old),
            change.after.path(new),
        )?;
        // Another package's inner files are not for its users to import.
        let breaks_in = respelled.starts_with('.')
            && !written.starts_with('.')
            && change.after.is_fenced_off(self.file, new);
        (has_moved && !breaks_in && respelled != written).then(|| (respelled + query, old, new))
    }

    /// Whether an import leads nowhere, or, since its file moved, to something that lacks what it takes.
    fn is_astray(&self, index: u32, import: &Import) -> bool {
        let (change, names) = (self.bench.change, &self.bench.after.names);
        let references = change.after.resolution.references_of(self.file, index);
        let is_whole_lost = references
            .iter()
            .all(|it| is_lost(it.outcome) && !matches!(it.part, Part::Name(..)));
        let is_absent = |route: &Route<'_>| matches!((&route.start, &route.path[..]), (&Target::Module(module), [name]) if matches!(names.lookup(module, name), Lookup::Absent));
        let lacks = |at: u32| {
            names
                .rules(self.file)
                .route(names, self.file, index, Some(at))
                .iter()
                .any(is_absent)
        };
        let has_moved = change.old_file(self.file) != Some(self.file);
        is_whole_lost || (has_moved && (0..import.selectors.len() as u32).any(lacks))
    }
}

pub fn repair(draft: &Draft<'_, '_>) {
    if draft.bench.moves.is_empty() {
        return;
    }
    for (index, import) in (0..).zip(draft.imports) {
        if !matches!(import.form, Form::Pattern | Form::Glob | Form::Computed)
            && draft.is_astray(index, import)
        {
            specifier(draft, import);
        }
    }
    if Conventions::KEEPS_IMPORTED_MODULES.hold_in(draft.language) {
        submodules(draft);
        attributes(draft);
    }
}

fn specifier(draft: &Draft<'_, '_>, import: &Import) -> Option<()> {
    let written = import.specifier.as_str();
    let (specifier, old, new) = draft.followed(written)?;
    let at = draft.specifier_at(import)?;
    let mut splices = vec![Splice::new(at..at + written.len(), &specifier)];
    let is_bare = !draft.text[..at].ends_with(['"', '\'', '`']);
    let binder = draft
        .statements
        .iter()
        .flat_map(|it| &it.items)
        .find(|it| it.name.span().start == at && it.alias.is_none());
    if let Some(item) = binder.filter(|_| is_bare) {
        // `import shop.tax` binds `shop`, and is used by its whole path.
        let [root, new_root] = [written, &specifier].map(|it| it.split('.').next().unwrap_or(it));
        let is_taken = root != new_root
            && draft
                .named(new_root)
                .is_some_and(|it| it.bindings.iter().any(|it| !draft.is_module_import(it.at)));
        let users = draft
            .named(root)
            .into_iter()
            .flat_map(|it| &it.references)
            .filter(|it| match it.referent {
                Referent::Bound(id) => {
                    draft.is_module_import(draft.symbols.bindings[id.0 as usize].at)
                }
                Referent::Free(..) => false,
            });
        let uses = users
            .map(|it| draft.offset(it.at))
            .filter(|it| draft.has_at(*it, written));
        match is_taken {
            true if root == written => {
                splices.push(Splice::insert(item.name.span().end, format!(" as {root}")))
            }
            true => return None,
            false => splices.extend(uses.map(|at| Splice::new(at..at + written.len(), &specifier))),
        }
    }
    splices.extend(qualifiers(draft, import, old, new).unwrap_or_default());
    let code = if import.form == Form::Implicit {
        RuleCode::StaleReference
    } else {
        RuleCode::BrokenImport
    };
    draft.add_aimed(code, written, splices, Some((specifier, new)));
    Some(())
}

impl Draft<'_, '_> {
    fn is_module_import(&self, at: Position) -> bool {
        let mut items = self.statements.iter().flat_map(|it| &it.items);
        items
            .any(|it| !it.is_named && it.alias.is_none() && it.name.span().start == self.offset(at))
    }
}

/// A Go package that changed its name as it moved is called by the new one.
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

/// `from shop import tax`, where `tax` is a module.
fn submodules(draft: &Draft<'_, '_>) {
    let after = draft.bench.change.after;
    for taken in draft.taken() {
        let (import, old) = (
            &draft.imports[taken.import as usize],
            taken.item.name.text(),
        );
        let references = after.resolution.references_of(draft.file, taken.import);
        let is_found = references.iter().any(|it| {
            it.part == Part::Submodule(taken.selector)
                || (matches!(it.part, Part::Name(at, _) if at == taken.selector)
                    && !is_lost(it.outcome))
        });
        let dot = if import.specifier.ends_with('.') {
            ""
        } else {
            "."
        };
        let Some((specifier, ..)) = (!is_found)
            .then(|| draft.followed(&format!("{}{dot}{old}", import.specifier)))
            .flatten()
        else {
            continue;
        };
        let Some((package, new)) = specifier.rfind('.').map(|at| specifier.split_at(at + 1)) else {
            continue;
        };
        let package = Some(package.trim_end_matches('.'))
            .filter(|it| !it.is_empty())
            .unwrap_or(package);
        let splices = if package == import.specifier {
            Some(draft.retake(taken, new))
        } else {
            let text = if new == taken.item.local() {
                new.to_owned()
            } else {
                format!("{new} as {}", taken.item.local())
            };
            draft.relocate(taken.statement, &[(taken.item, text)], Some(package))
        };
        draft.add(RuleCode::BrokenImport, old, splices.unwrap_or_default());
    }
}

/// `shop.tax.rate`, where `tax` is a module that has another name in the same package.
fn attributes(draft: &Draft<'_, '_>) {
    let (bench, spelling) = (draft.bench, &support(draft.language).spelling);
    let after = bench.change.after;
    for used in draft.symbols.uses() {
        let renamed = || {
            let Expression::Member(base, old, _) = draft.symbols.expression(used.expression) else {
                return None;
            };
            let (old, holder) = (
                draft.symbols.text(old),
                bench.after.resolve(draft.file, base),
            );
            let Value::Module(package) = holder.value else {
                return None;
            };
            let folder = spelling.location(after.path(package.file));
            let former = agreed(
                bench
                    .moves
                    .by_place
                    .get(path::child(folder, old).as_str())?
                    .iter()
                    .copied(),
            )?;
            let new = path::below(
                spelling.location(after.path(*bench.moves.all.get(&former)?)),
                folder,
            )
            .filter(|it| !it.contains('/'))?;
            let end = draft.syntax.lines.start(used.line) + used.end as usize;
            let is_gone = holder.is_sure
                && !matches!(bench.after.names.lookup(package, old), Lookup::Found(_));
            let start = end
                .checked_sub(old.len())
                .filter(|it| is_gone && draft.has_at(*it, old))?;
            Some((old, Splice::new(start..end, new)))
        };
        if let Some((old, splice)) = renamed() {
            draft.add(RuleCode::MissingName, old, [splice]);
        }
    }
}
