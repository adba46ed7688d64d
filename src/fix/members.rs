//! Follows a rename to the members, keys, keywords and overrides that mean it, and lists those that only may.

use super::Bench;
use super::draft::Draft;
use super::renames::{Successor, agreed};
use crate::base::splice::Splice;
use crate::change::definitions::Subject;
use crate::languages::rewriting::Sense;
use crate::model::code::RuleCode;
use crate::model::index::types::{Access, Form, Modifiers};
use crate::model::index::uses::Passing;
use crate::model::index::uses::{Marks, Use};
use crate::model::index::{Expression, Kind};
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::semantic::Member;
use crate::semantic::Semantics;
use crate::semantic::Symbol;
use crate::semantic::Value;

impl<'a> Bench<'a> {
    /// The new name of a member that a type has lost.
    pub(super) fn member_successor(
        &self,
        holder: Symbol,
        old: &str,
        access: Access,
    ) -> Option<Successor<'a>> {
        if self.succession.renames_of(old).is_empty() {
            return None;
        }
        let lineage = self.after.lineage(holder);
        Some(Successor {
            is_certain: lineage.foreign.is_empty(),
            ..self.successor_among(&lineage.types, old, access)?
        })
    }

    fn successor_among(
        &self,
        types: &[Symbol],
        old: &str,
        access: Access,
    ) -> Option<Successor<'a>> {
        let is_reached = |it: &Member<'_>| match access {
            Access::Field => it.definition.is_none(),
            Access::Method | Access::Item => {
                it.definition.is_some() || it.modifiers.contains(Modifiers::VARIANT)
            }
            Access::Any | Access::Quoted => true,
        };
        let members = |name: &str| {
            let holders = types.iter().filter(|it| it.declares(&self.after, name));
            Vec::from_iter(
                holders
                    .flat_map(|it| it.members(&self.after))
                    .filter(|it| it.name == name && is_reached(it)),
            )
        };
        let is_assigned = |it: &Member<'_>| it.modifiers.contains(Modifiers::UNDECLARED);
        let rests = members(old);
        // A subclass that assigns the attribute in a method has no member of its own by that.
        let is_writer = |rest: &Member<'_>, new: &Member<'_>| {
            let field = rest.holder.symbols(&self.after).field(rest.holder.id, old);
            field.is_some_and(|field| field.declared_in != field.class)
                && self.after.lineage(rest.holder).types[1..].contains(&new.holder)
        };
        agreed(self.succession.renames_of(old).iter().filter_map(|rename| {
            let is_it = |new: &Member<'_>| {
                rename.subject == Subject::FieldOf(new.holder)
                    || new.definition.map(Subject::Definition) == Some(rename.subject)
            };
            let new = members(&rename.new).into_iter().find(is_it)?;
            let is_gone = rests
                .iter()
                .all(|rest| (is_assigned(rest) && !is_assigned(&new)) || is_writer(rest, &new));
            is_gone.then_some(Successor {
                name: &rename.new,
                home: new.holder,
                is_member: true,
                is_certain: false,
            })
        }))
    }

    /// What a use of a member is to be, and whether its receiver is certain.
    pub(super) fn successor_of_use(
        &self,
        file: FileId,
        used: &Use,
    ) -> Option<(Successor<'a>, bool)> {
        let symbols = self.after.symbols(file)?;
        let Expression::Member(base, old, access) = symbols.expression(used.expression) else {
            return None;
        };
        let old = Some(symbols.text(old)).filter(|it| self.succession.has(it))?;
        let (meaning, receiver) = (
            self.after.resolve(file, used.expression),
            self.after.resolve(file, base),
        );
        let successor = match receiver.value {
            Value::Module(module) => self.successor(old, |it| self.after.names.lookup(module, it)),
            Value::Super(class) => {
                self.successor_among(&self.after.lineage(class).types[1..], old, access)
            }
            _ => self.member_successor(meaning.lacking.or(meaning.field_of)?, old, access),
        };
        Some((successor?, receiver.is_sure))
    }

    /// Whether any type of the view still has a member of some name.
    fn is_still_a_member(&self, language: Language, name: &str) -> bool {
        let mut files = self
            .after
            .names
            .facts
            .mentioning(language, name)
            .into_iter()
            .filter_map(|it| self.after.symbols(it));
        files.any(|symbols| {
            symbols
                .fields
                .iter()
                .any(|it| symbols.text(it.name) == name)
                || symbols.definitions.iter().any(|it| {
                    symbols.text(it.name) == name && (it.parent.is_some() || it.receiver.is_some())
                })
        })
    }
}

pub fn repair(draft: &Draft<'_, '_>) {
    let mut arguments = draft.syntax.nodes_of(&["keyword_argument"]);
    let has_old_keyword = arguments.any(|argument| {
        argument
            .field_text("name")
            .is_some_and(|name| draft.bench.succession.has(name))
    });
    for used in draft
        .symbols
        .uses()
        .iter()
        .filter(|it| !it.marks.contains(Marks::MAY_DECLARE))
    {
        member(draft, used);
        if has_old_keyword {
            keywords(draft, used);
        }
    }
    keys(draft);
    overrides(draft);
}

fn member(draft: &Draft<'_, '_>, used: &Use) -> Option<()> {
    let (successor, is_sure) = draft.bench.successor_of_use(draft.file, used)?;
    let old = draft.symbols.last_name_of(used.expression)?;
    // Whatever the likeliest type was narrowed to cannot have a member that no type has.
    if !is_sure
        && (!draft.predates(used.line) || draft.bench.is_still_a_member(draft.language, old))
    {
        return None;
    }
    let end = draft.syntax.lines.start(used.line) + used.end as usize;
    let is_quoted = matches!(
        draft.symbols.expression(used.expression),
        Expression::Member(.., Access::Quoted)
    );
    let start = draft
        .text
        .get(..end)?
        .rfind(old)
        .filter(|it| is_quoted || it + old.len() == end)
        .or_else(|| keyword_of_pattern(draft, end, old))?;
    let code = match draft.bench.after.value_of(
        draft.file,
        draft.symbols.expression(used.expression).base()?,
    ) {
        Value::Module(_) => RuleCode::MissingName,
        _ => RuleCode::MissingMember,
    };
    draft.add(
        code,
        old,
        draft.rename(
            start,
            old,
            draft.accept(successor, used.line)?,
            Sense::Member,
        ),
    );
    Some(())
}

/// The use that `case Point(x=0)` makes of `x` ends with the pattern that follows the name.
fn keyword_of_pattern(draft: &Draft<'_, '_>, end: usize, name: &str) -> Option<usize> {
    let ending_there = draft
        .syntax
        .node_at(end.checked_sub(1)?)
        .lineage()
        .take_while(|node| node.span().end == end);
    ending_there
        .filter_map(|node| node.first_part())
        .find(|word| word.text() == name)
        .map(|word| word.span().start)
}

/// The keyword arguments of a function, or of a class whose constructor is made from its fields.
fn keywords(draft: &Draft<'_, '_>, used: &Use) -> Option<()> {
    let (bench, end) = (
        draft.bench,
        draft.syntax.lines.start(used.line) + used.end as usize,
    );
    used.call.as_ref()?;
    let list = draft
        .syntax
        .node_at(end.checked_sub(1)?)
        .lineage()
        .find_map(|it| it.field("arguments").filter(|it| it.span().start >= end))?;
    let names = list
        .parts()
        .filter(|it| it.kind() == "keyword_argument")
        .filter_map(|it| it.field("name"));
    for word in names.filter(|it| bench.succession.has(it.text())) {
        let callee = bench.after.resolve(draft.file, used.expression);
        let called = bench
            .after
            .constructor(callee.value)
            .map_or(callee.value, |constructor| constructor.value);
        let function = called.definition().filter(|_| callee.is_sure)?;
        let renames = bench.succession.renames_of(word.text()).iter();
        let new = match function.kind(&bench.after) {
            Kind::Class => bench
                .member_successor(function, word.text(), Access::Field)
                .and_then(|it| draft.accept(it, word.line())),
            _ => agreed(
                renames
                    .filter(|rename| {
                        rename.subject == Subject::ParameterOf(function)
                            && takes_keyword(&bench.before, rename.former.symbol(), &rename.old)
                    })
                    .map(|rename| rename.new.as_str()),
            ),
        };
        draft.add(
            RuleCode::CallMismatch,
            word.text(),
            new.map(|it| Splice::new(word.span(), it)),
        );
    }
    Some(())
}

fn takes_keyword(semantics: &Semantics<'_>, function: Symbol, name: &str) -> bool {
    function.shape(semantics).parameters.iter().any(|slot| {
        slot.name == name && matches!(slot.passing, Passing::Either | Passing::ByKeyword)
    })
}

/// The keys of literals, the attributes of elements, and the items of an implementation.
fn keys(draft: &Draft<'_, '_>) {
    let (bench, symbols) = (draft.bench, draft.symbols);
    for application in symbols.applications.iter() {
        let code = match application.form {
            Form::Literal | Form::SparseLiteral | Form::Element => RuleCode::MissingMember,
            Form::Implementation => RuleCode::UnmetContract,
            _ => continue,
        };
        let has = |name: &str| {
            application
                .named
                .iter()
                .any(|(it, _)| symbols.text(*it) == name)
        };
        for (old, at) in application
            .named
            .iter()
            .map(|(name, at)| (symbols.text(*name), *at))
            .filter(|(it, _)| bench.succession.has(it))
        {
            let Some(holder) = bench
                .after
                .resolve(draft.file, application.subject)
                .certain_symbol()
            else {
                continue;
            };
            // A struct's key is a field, whatever methods it has.
            let successor = bench
                .member_successor(holder, old, Access::Any)
                .or_else(|| bench.member_successor(holder, old, Access::Field));
            if let Some(new) = successor
                .filter(|it| !has(it.name))
                .and_then(|it| draft.accept(it, at.line))
            {
                draft.add(
                    code,
                    old,
                    draft.rename(draft.offset(at), old, new, Sense::Member),
                );
            }
        }
    }
}

/// What a class declares in place of a member of its bases or interfaces.
fn overrides(draft: &Draft<'_, '_>) {
    let (bench, symbols, file) = (draft.bench, draft.symbols, draft.file);
    for (id, _) in (0..)
        .zip(&symbols.definitions)
        .filter(|(_, it)| matches!(it.kind, Kind::Class | Kind::Interface))
    {
        let class = Symbol { file, id };
        let fields = symbols
            .fields_of(id)
            .iter()
            .filter(|it| it.declared_in == id)
            .map(|it| (it.name, it.line));
        let members = symbols
            .members_of(id)
            .map(|(_, it)| (it.name, it.line))
            .chain(fields);
        for (old, line) in members
            .map(|(name, line)| (symbols.text(name), line))
            .filter(|(it, _)| bench.succession.has(it))
        {
            let implemented = symbols
                .applications
                .iter()
                .filter(|it| it.form == Form::Implements && it.owner == Some(id));
            let interfaces =
                implemented.filter_map(|it| bench.after.resolve(file, it.subject).certain_symbol());
            let mut bases = bench.after.lineage(class).types.split_off(1);
            bases.extend(interfaces.flat_map(|it| bench.after.lineage(it).types));
            let new = bench
                .successor_among(&bases, old, Access::Any)
                .map(|successor| successor.name)
                .filter(|it| !class.declares(&bench.after, it) && draft.predates(line));
            let Some((new, named)) = new.zip(draft.named(old)) else {
                continue;
            };
            // Overloads and accessors declare one member several times.
            let within = |it: u32| {
                (symbols.definition(id).line..=symbols.definition(id).last_line).contains(&it)
            };
            let first = named
                .bindings
                .iter()
                .find(|it| it.at.line >= line && within(it.at.line));
            let all = named
                .bindings
                .iter()
                .filter(|it| Some(it.scope) == first.map(|it| it.scope));
            draft.add(
                RuleCode::UnmetContract,
                old,
                all.filter_map(|it| draft.rename(draft.offset(it.at), old, new, Sense::Member)),
            );
        }
    }
}
