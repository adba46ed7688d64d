//! Follows a rename to the imports and the bare names that mean it.

use super::Drift;
use super::occurrences::Role;
use crate::model::index::scopes::Reference;
use crate::model::index::scopes::ScopeId;
use crate::semantic::Symbol;
use rustc_hash::FxHashMap;

use super::Bench;
use super::draft::{Draft, Taken};
use crate::base::splice::Splice;
use crate::change::definitions::Subject;
use crate::languages::rewriting::Sense;
use crate::languages::support;
use crate::model::code::RuleCode;
use crate::model::facts::Form;
use crate::model::index::scopes::Referent;
use crate::model::index::types::Access;
use crate::model::index::uses::Marks;
use crate::model::index::{DefinitionId, Symbols};
use crate::model::view::FileId;
use crate::semantic::Value;
use crate::semantic::{Lookup, ModuleId, Target};
use crate::syntax::tree::Node;

/// The new name of something, and whether the old one is certainly gone.
#[derive(Clone, Copy)]
pub struct Successor<'a> {
    pub name: &'a str,
    /// The type that has it, or for a name of a module the definition itself.
    pub home: Symbol,
    pub is_member: bool,
    pub is_certain: bool,
}

/// Several overrides of one member are one successor.
impl PartialEq for Successor<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.name, self.is_certain) == (other.name, other.is_certain)
    }
}

impl<'a> Bench<'a> {
    /// `look_up` asks one module for a name.
    pub(super) fn successor(
        &self,
        old: &str,
        look_up: impl Fn(&str) -> Lookup,
    ) -> Option<Successor<'a>> {
        let renames = self.succession.renames_of(old);
        let lookup = (!renames.is_empty())
            .then(|| look_up(old))
            .filter(|it| !matches!(it, Lookup::Found(_)))?;
        let leads_to = |new: &str, subject: Subject| {
            let is_it = |it: &Target| matches!(it, Target::Declared(home, own) if self.after.declared(*home, own).map(Subject::Definition) == Some(subject));
            matches!(look_up(new), Lookup::Found(found) if found.targets.iter().any(is_it))
        };
        agreed(
            renames
                .iter()
                .filter(|rename| leads_to(&rename.new, rename.subject))
                .map(|rename| Successor {
                    name: &rename.new,
                    home: rename.subject.symbol(),
                    is_member: false,
                    is_certain: matches!(lookup, Lookup::Absent),
                }),
        )
    }

    /// The first name along an import that was renamed, with how many names follow it.
    fn successor_along(
        &self,
        file: FileId,
        import: u32,
        selector: Option<u32>,
    ) -> Option<(usize, Successor<'a>)> {
        let names = &self.after.names;
        let routes = names.rules(file).route(names, file, import, selector);
        agreed(routes.iter().filter_map(|route| {
            let mut holder = self.after.value_of_target(&route.start);
            for (index, name) in route.path.iter().enumerate() {
                let meaning = self.after.member(holder, name);
                let successor = match holder {
                    Value::Module(module) => self.successor(name, |it| names.lookup(module, it)),
                    _ => meaning
                        .lacking
                        .and_then(|it| self.member_successor(it, name, Access::Any)),
                };
                if let Some(successor) = successor {
                    return Some((route.path.len() - 1 - index, successor));
                }
                holder = meaning.value;
            }
            None
        }))
    }
}

/// The one answer that all give.
pub fn agreed<T: PartialEq>(answers: impl IntoIterator<Item = T>) -> Option<T> {
    let mut answers = answers.into_iter();
    let first = answers.next()?;
    answers.all(|it| it == first).then_some(first)
}

impl<'d, 'a> Draft<'d, 'a> {
    /// What was written after the rename may mean something that cannot be seen.
    pub fn accept(&self, successor: Successor<'a>, line: u32) -> Option<&'a str> {
        ((successor.is_certain || self.predates(line))
            && super::repairs(self.language).can_reach(self, line, successor))
        .then_some(successor.name)
    }

    /// Renames what an import binds, and its uses. `None` where the file must keep the old name for it.
    pub fn rebind(&self, binder: Node<'_>, new: &str) -> Option<Vec<Splice>> {
        let old = binder.text();
        let users = self.users_of(binder, old)?;
        let is_bound = self.named(old).is_some_and(|it| {
            it.bindings
                .iter()
                .any(|it| binder.span().contains(&self.offset(it.at)))
        });
        // A use of the new name that the change wrote is meant for the successor.
        let is_built_in = || {
            support(self.language).checker.is_built_in(new)
                && self.named(new).is_some_and(|named| {
                    named
                        .references
                        .iter()
                        .any(|user| self.predates(user.at.line))
                })
        };
        let can_spell = |user: &&Reference| {
            super::repairs(self.language).can_spell(
                self,
                self.syntax.node_at(self.offset(user.at)),
                new,
            )
        };
        let is_taken = is_bound
            && (self.named(new).is_some_and(|it| !it.bindings.is_empty()) || is_built_in());
        if is_taken
            || self.would_hide(old, new)
            || !users.iter().all(can_spell)
            || self.must_keep_offering(old, new)
        {
            return None;
        }
        let uses = users
            .iter()
            .filter_map(|it| self.rename(self.offset(it.at), old, new, sense_of(it.marks)));
        let listings = self
            .listings(old)
            .into_iter()
            .map(|at| Splice::new(at..at + old.len(), new));
        Some(
            uses.chain(listings)
                .chain([Splice::new(binder.span(), new)])
                .collect(),
        )
    }

    /// Makes an item take another name, under its old one where that must stay.
    pub fn retake(&self, Taken { item, .. }: Taken<'d>, new: &str) -> Vec<Splice> {
        match item.alias {
            Some(alias) if alias.text() == new => {
                vec![Splice::new(item.name.span().start..alias.span().end, new)]
            }
            Some(_) => vec![Splice::new(item.name.span(), new)],
            None => self.rebind(item.name, new).unwrap_or_else(|| {
                vec![Splice::insert(item.name.span().start, format!("{new} as "))]
            }),
        }
    }

    /// Whether a star gives the file, or its importers, something else under the new name.
    fn would_hide(&self, old: &str, new: &str) -> bool {
        let (semantics, renames) = (&self.bench.after, self.bench.succession.renames_of(old));
        let lookups = [
            semantics.names.lookup(self.file.into(), new),
            semantics.names.lookup_inside(self.file.into(), new),
        ];
        let mut others = lookups
            .into_iter()
            .filter_map(|lookup| semantics.value_of_lookup(lookup).definition());
        others.any(|other| {
            renames
                .iter()
                .all(|rename| rename.subject != Subject::Definition(other))
        })
    }
}

fn spans(symbols: &Symbols, id: DefinitionId, line: u32) -> bool {
    let definition = symbols.definition(id);
    (definition.line..=definition.last_line).contains(&line)
}

pub fn sense_of(marks: Marks) -> Sense {
    if marks.contains(Marks::UNSURE) {
        Sense::LikelyName
    } else {
        Sense::Name
    }
}

pub fn repair(draft: &Draft<'_, '_>) {
    items(draft);
    patterns(draft);
    paths(draft);
    bare_names(draft);
}

fn items(draft: &Draft<'_, '_>) {
    let (bench, all) = (draft.bench, draft.taken());
    let successor =
        |it: &Taken<'_>| match bench.successor_along(draft.file, it.import, Some(it.selector))? {
            (0, successor) => draft.accept(successor, it.item.name.line()),
            _ => None,
        };
    let plain: FxHashMap<_, _> = all
        .iter()
        .filter(|it| it.item.alias.is_none())
        .map(|it| (it.item.local(), it))
        .collect();
    for taken in all
        .iter()
        .filter(|it| bench.succession.has(it.item.name.text()))
    {
        let Some(new) = successor(taken) else {
            continue;
        };
        let is_twin = |it: &&&Taken<'_>| {
            it.statement.head() == taken.statement.head()
                && it.statement.node.parent() == taken.statement.node.parent()
                && taken.item.alias.is_none()
        };
        let is_same = |it: &&Taken<'_>| {
            let source = |it: &Taken<'_>| {
                draft.imports[it.import as usize]
                    .specifier
                    .trim_end_matches(it.item.name.text())
            };
            source(it) == source(taken)
        };
        // Where the file has the new name already, the old one only has to go. Its uses follow in the next round.
        let removal = plain
            .get(new)
            .filter(is_twin)
            .copied()
            .filter(is_same)
            .and_then(|_| taken.statement.without(|it| it.node == taken.item.node));
        draft.add(
            RuleCode::MissingName,
            taken.item.name.text(),
            removal.unwrap_or_else(|| draft.retake(*taken, new)),
        );
    }
}

/// `const { old } = require("./tax")`.
fn patterns(draft: &Draft<'_, '_>) {
    for (index, import) in (0..)
        .zip(draft.imports)
        .filter(|(_, it)| matches!(it.form, Form::Require | Form::Call))
    {
        for (selector, old) in (0..)
            .zip(&import.selectors)
            .filter(|(_, it)| draft.bench.succession.has(&it.name))
        {
            let found = draft
                .bench
                .successor_along(draft.file, index, Some(selector));
            let Some(new) = found.and_then(|(_, it)| draft.accept(it, import.line)) else {
                continue;
            };
            let is_key = |it: &Node<'_>| {
                it.text() == old.name
                    && (it.kind().ends_with("identifier_pattern") || it.field_name() == "key")
            };
            let call = draft
                .specifier_at(import)
                .map(|it| draft.syntax.node_at(it));
            let pattern = call.and_then(|it| {
                it.lineage()
                    .find(|it| it.kind() == "variable_declarator")?
                    .field("name")
            });
            let Some(key) = pattern.and_then(|it| it.descendants().find(is_key)) else {
                continue;
            };
            let rebound = old
                .alias
                .is_none()
                .then(|| draft.rebind(key, new))
                .flatten();
            draft.add(
                RuleCode::MissingName,
                &old.name,
                rebound.unwrap_or_else(|| {
                    Vec::from_iter((draft.rewriting.rename)(key, Sense::Member, new))
                }),
            );
        }
    }
}

/// `tax::old()`, and the names before the last in a `use`.
fn paths(draft: &Draft<'_, '_>) {
    for path in draft.paths(|it| draft.bench.succession.has(it)) {
        let answers = path
            .imports
            .iter()
            .map(|it| draft.bench.successor_along(draft.file, *it, None));
        if let Some((later, successor)) = agreed(answers)
            .flatten()
            .filter(|(later, _)| *later > 0 || path.item.is_none())
            && let Some(word) = path.segments.iter().rev().nth(later)
            && let Some(new) = draft.accept(successor, word.line())
        {
            draft.add(
                RuleCode::MissingName,
                word.text(),
                [Splice::new(word.span(), new)],
            );
        }
    }
}

fn bare_names(draft: &Draft<'_, '_>) {
    let (bench, file) = (draft.bench, draft.file);
    let inside = |old: &str, scope| {
        let successor = bench.successor(old, |it| {
            bench
                .after
                .names
                .lookup_inside(ModuleId { file, scope }, it)
        })?;
        if !support(draft.language).checker.is_built_in(old) {
            return Some(successor);
        }
        let was = bench.before.names.lookup_inside(
            ModuleId {
                file: bench.change.old_file(file)?,
                scope,
            },
            old,
        );
        matches!(was, Lookup::Found(_)).then_some(Successor {
            is_certain: false,
            ..successor
        })
    };
    let mut known = FxHashMap::default();
    for reference in draft
        .symbols
        .references
        .iter()
        .filter(|it| !it.marks.contains(Marks::MAY_DECLARE))
    {
        let Referent::Free(old, scope) = &reference.referent else {
            continue;
        };
        if !bench.succession.has(old) {
            continue;
        }
        let line = reference.at.line;
        let outer = *known
            .entry((old, *scope))
            .or_insert_with(|| inside(old, *scope));
        let member = || {
            bench
                .member_successor(
                    super::repairs(draft.language).unqualified_holder(draft)?,
                    old,
                    Access::Any,
                )
                .filter(|_| draft.predates(line))
        };
        let outer = outer.or_else(member).and_then(|it| draft.accept(it, line));
        if let Some(new) = local_successor(draft, old, line).or(outer) {
            draft.add(
                RuleCode::MissingName,
                old,
                draft.rename(
                    draft.offset(reference.at),
                    old,
                    new,
                    sense_of(reference.marks),
                ),
            );
        }
    }
    let exports = bench
        .change
        .after
        .facts
        .surface(file)
        .into_iter()
        .flat_map(|it| &it.exports);
    for old in exports
        .map(|it| it.name.as_str())
        .filter(|it| bench.succession.has(it))
    {
        if let Some(new) = inside(old, ScopeId::FILE) {
            draft.add(
                RuleCode::MissingName,
                old,
                draft
                    .listings(old)
                    .into_iter()
                    .map(|at| Splice::new(at..at + old.len(), new.name)),
            );
        }
    }
}

pub fn rescue(draft: &Draft<'_, '_>, stranded: &[&Drift<'_>]) {
    for drift in stranded {
        let sense = if let Role::Name(marks) = drift.role {
            sense_of(marks)
        } else {
            Sense::Name
        };
        draft.add(
            RuleCode::MissingName,
            drift.old,
            draft.rename(draft.offset(drift.at), drift.old, drift.new, sense),
        );
    }
}

/// The new name of a parameter or an inner function that a line lies in the reach of.
fn local_successor<'a>(draft: &Draft<'_, 'a>, old: &str, line: u32) -> Option<&'a str> {
    let symbols = draft.symbols;
    let is_in_reach = |subject: Subject| match subject {
        Subject::ParameterOf(function) => {
            function.file == draft.file && spans(symbols, function.id, line)
        }
        Subject::Definition(own) if own.file == draft.file => {
            let parent = symbols.definition(own.id).parent;
            parent.is_some_and(|it| {
                symbols.definition(it).kind.is_function() && spans(symbols, it, line)
            })
        }
        _ => false,
    };
    let new = agreed(
        draft
            .bench
            .succession
            .renames_of(old)
            .iter()
            .filter(|it| is_in_reach(it.subject))
            .map(|it| it.new.as_str()),
    )?;
    let is_other = support(draft.language).checker.is_built_in(old)
        || matches!(
            draft
                .bench
                .after
                .names
                .lookup_inside(draft.file.into(), old),
            Lookup::Found(_)
        );
    (!is_other || draft.predates(line)).then_some(new)
}
