//! What a file shows to other files, as a set of entries, so that the difference of two sets names what was altered.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::analysis::State;
use crate::languages::{Conventions, name_rules};
use crate::model::facts::{FileFacts, Selector};
use crate::model::index::scopes::ScopeId;
use crate::model::index::types::Modifiers;
use crate::model::index::uses::Marks;
use crate::model::index::{Definition, DefinitionId, Expression, ExpressionId, Kind, Symbols};
use crate::model::view::FileId;
use crate::resolve::Outcome;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Part<'a> {
    /// A name of the file's module. Others get it only through imports.
    Name(&'a str),
    /// A name that the module offers, or did, whether or not it binds it.
    Export(&'a str),
    /// A member or a global, which any file may use.
    Word(&'a str),
    /// All the names of another module, or with `None` names that cannot be seen.
    Star(Option<FileId>),
}

pub type Outline<'a> = FxHashSet<(Part<'a>, u64)>;

fn digest(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// The expressions by which a definition's users learn of other definitions.
pub fn written_in(definition: &Definition) -> impl Iterator<Item = ExpressionId> {
    let results = definition.results.iter().flatten();
    definition
        .bases
        .iter()
        .chain(&definition.receiver)
        .chain(&definition.value)
        .chain(results)
        .chain(&definition.parameter_values)
        .copied()
}

/// How others come to a definition.
pub fn part_of(symbols: &Symbols, id: DefinitionId) -> Part<'_> {
    let definition = symbols.definition(id);
    let is_in_module = definition.parent.is_none_or(|it| {
        symbols.definition(it).kind == Kind::Namespace && definition.scope != ScopeId::FILE
    });
    let name = symbols.text(definition.name);
    if is_in_module && definition.receiver.is_none() && definition.kind != Kind::Macro {
        Part::Name(name)
    } else {
        Part::Word(name)
    }
}

/// A digest of each expression that does not depend on where in the file it stands.
fn digests(symbols: &Symbols) -> Vec<u64> {
    let mut all: Vec<u64> = Vec::with_capacity(symbols.expressions.len());
    for expression in &symbols.expressions {
        let own = match *expression {
            Expression::Local(id) | Expression::Super(id) => {
                let definition = symbols.definition(id);
                digest((
                    symbols.text(definition.qualified),
                    (definition.kind == Kind::Shape).then_some(definition.digest),
                ))
            }
            Expression::Name(text, _)
            | Expression::Path(text, _)
            | Expression::Member(_, text, _) => digest(symbols.text(text)),
            Expression::Wrapped(_, wrapper) => digest(wrapper),
            Expression::Opened(_, opening) => digest(opening),
            Expression::Result(_, position) | Expression::Parameter(_, position) => position.into(),
            _ => 0,
        };
        all.push(digest((
            std::mem::discriminant(expression),
            own,
            expression.base().map(|it| all[it as usize]),
        )));
    }
    all
}

pub fn of<'a>(state: &'a State<'_>, file: FileId) -> Outline<'a> {
    let mut outline = Outline::default();
    if let Some((facts, symbols)) = state.facts.get(file).zip(state.symbols(file)) {
        add_names(state, file, facts, &mut outline);
        add_definitions(state, file, symbols, &mut outline);
        let has_globals = Conventions::OPEN_GLOBALS.hold_in(state.language(file));
        for binding in symbols.bindings.iter().filter(|_| has_globals) {
            if binding.marks.contains(Marks::GLOBAL)
                || (binding.scope == ScopeId::FILE && facts.surface().has_dynamic_names)
            {
                outline.insert((Part::Word(&binding.name), 0));
            }
        }
        // An assignment may be all that supplies a member.
        let written = symbols
            .uses()
            .iter()
            .filter(|it| it.marks.contains(Marks::WRITTEN));
        outline.extend(
            written
                .filter_map(|it| symbols.last_name_of(it.expression))
                .map(|name| (Part::Word(name), 1)),
        );
    }
    outline
}

fn add_names<'a>(
    state: &'a State<'_>,
    file: FileId,
    facts: &'a FileFacts,
    outline: &mut Outline<'a>,
) {
    let (surface, module) = (facts.surface(), &facts.module);
    // Go's build constraints and Python's `__all__` bear on every name.
    let standing = digest((surface.is_authoritative, module.context.build()));
    outline.extend(
        surface
            .exports
            .iter()
            .map(|it| (Part::Export(&it.name), digest((&it.local, it.is_type)))),
    );
    for it in &surface.bindings {
        let is_for_tests = surface
            .test_lines
            .iter()
            .any(|(first, last)| (*first..=*last).contains(&it.at.line));
        let marks = it.marks & (Marks::ERASED | Marks::PRIVATE | Marks::ALTERNATIVE);
        outline.insert((
            Part::Name(&it.name),
            digest((
                standing,
                it.is_import(),
                marks,
                is_for_tests,
                facts.bindings_in(it.scope, &it.name).len(),
            )),
        ));
    }
    let modules = module.context.rust().into_iter().flat_map(|it| &it.modules);
    outline.extend(modules.map(|it| (Part::Name(&it.name), 0)));
    let has_hook = !facts.bindings("__getattr__").is_empty();
    if (surface.has_dynamic_names && !surface.has_literal_exports)
        || has_hook
        || module
            .context
            .rust()
            .is_some_and(|it| !it.macro_scopes.is_empty())
    {
        outline.insert((Part::Star(None), 0));
    }
    for (index, import) in (0..).zip(module.imports.iter()) {
        let references = state.resolution.references_of(file, index).iter();
        let targets: Vec<_> = references
            .map(|it| {
                if let Outcome::Edge(target, _) = it.outcome {
                    Some(target)
                } else {
                    None
                }
            })
            .collect();
        for selector in &import.selectors {
            if selector.local() == Selector::ALL {
                outline.extend(
                    targets
                        .iter()
                        .map(|it| (Part::Star(*it), digest(&import.specifier))),
                );
            } else {
                outline.insert((
                    Part::Name(selector.local()),
                    digest((
                        &import.specifier,
                        &selector.name,
                        &targets,
                        import.form,
                        import.scope == ScopeId::FILE,
                    )),
                ));
            }
        }
    }
}

fn add_definitions<'a>(
    state: &State<'_>,
    file: FileId,
    symbols: &'a Symbols,
    outline: &mut Outline<'a>,
) {
    let (digests, constructor) = (
        digests(symbols),
        state.language(file).map(|it| name_rules(it).constructor()),
    );
    for (id, definition) in (0..)
        .zip(&symbols.definitions)
        .filter(|(_, it)| !it.is_local)
    {
        let name = symbols.text(definition.name);
        let signature = definition.signature.as_ref().map(|it| {
            (
                it.receiver,
                Vec::from_iter(
                    it.parameters
                        .iter()
                        .map(|it| (symbols.text(it.name), it.passing, it.is_optional)),
                ),
            )
        });
        let written: Vec<_> = written_in(definition)
            .map(|it| digests[it as usize])
            .collect();
        let standing = (
            definition.kind,
            definition.is_repeated,
            definition.modifiers,
            definition.type_parameters,
        );
        let own = digest((
            symbols.text(definition.qualified),
            standing,
            signature,
            written,
            Vec::from_iter(symbols.decorators(definition)),
        ));
        // Every class has a constructor and hooks of the same names. Their users name the class.
        let is_special = definition.parent.is_some()
            && (Some(name) == constructor || (name.starts_with("__") && name.ends_with("__")));
        if !is_special {
            outline.insert((part_of(symbols, id), own));
        }
        match (
            definition.parent,
            definition.receiver.and_then(|it| symbols.last_name_of(it)),
        ) {
            (Some(holder), _)
                if is_special
                    || symbols.definition(holder).kind == Kind::Interface
                    || definition.modifiers.contains(Modifiers::ABSTRACT) =>
            {
                outline.insert((part_of(symbols, holder), own));
            }
            // In a package, having a method is what meets an interface.
            (_, Some(holder)) if state.resolution.units.is_member(file) => {
                _ = outline.insert((Part::Name(holder), digest(name)))
            }
            _ => {}
        }
    }
    for field in symbols
        .fields
        .iter()
        .filter(|it| !symbols.definition(it.class).is_local)
    {
        let (holder, name) = (symbols.definition(field.class), symbols.text(field.name));
        outline.insert((
            Part::Word(name),
            digest((
                symbols.text(holder.qualified),
                field.modifiers,
                digests[field.value as usize],
            )),
        ));
        // A literal or a `match` must keep up with these, though it does not name them.
        if holder.kind != Kind::Class
            || field
                .modifiers
                .intersects(Modifiers::PARAMETER | Modifiers::ABSTRACT)
        {
            let position = (holder.kind == Kind::Class).then(|| {
                symbols
                    .fields_of(field.class)
                    .iter()
                    .filter(|it| it.start < field.start)
                    .count()
            });
            outline.insert((
                part_of(symbols, field.class),
                digest((name, field.modifiers, position)),
            ));
        }
    }
    for (subject, base) in &symbols.implementations {
        outline.extend(
            symbols
                .last_name_of(*subject)
                .map(|name| (Part::Word(name), digests[*base as usize])),
        );
    }
}
