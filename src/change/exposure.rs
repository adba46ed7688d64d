//! The words by which other files can come upon what a change altered in one file.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::definitions::{Extent, FileDiff};
use crate::analysis::State;
use crate::languages::name_rules;
use crate::model::facts::{FileFacts, Selector};
use crate::model::index::scopes::ScopeId;
use crate::model::index::types::Modifiers;
use crate::model::index::uses::Marks;
use crate::model::index::{Definition, DefinitionId, ExpressionId, Kind, Symbols};
use crate::model::view::FileId;
use crate::resolve::Outcome;
use crate::semantic::{ANY_NAME, DoubtReason};
use crate::semantic::{Hook, WrittenType};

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

/// The names that a file binds, offers or assigns, each with a digest of how.
pub type Bindings<'a> = FxHashSet<(Part<'a>, u64)>;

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
    if is_in_module
        && definition.receiver.is_none()
        && definition.kind != Kind::Macro
        && !definition.modifiers.contains(Modifiers::REQUESTED)
    {
        Part::Name(name)
    } else {
        Part::Word(name)
    }
}

/// `place` gives the file by which the target of an import is to be known.
pub fn bindings<'a>(
    state: &'a State<'_>,
    file: FileId,
    place: impl Fn(FileId) -> FileId,
) -> Bindings<'a> {
    let mut outline = Bindings::default();
    if let Some((facts, symbols)) = state.facts.get(file).zip(state.symbols(file)) {
        add_names(state, file, facts, place, &mut outline);
        for (subject, base) in &symbols.implementations {
            outline.extend(
                symbols
                    .last_name_of(*subject)
                    .map(|name| (Part::Word(name), digest(WrittenType::of(symbols, *base)))),
            );
        }
        let globals = state.semantics().names.rules(file).globals(facts, symbols);
        outline.extend(globals.into_iter().map(|name| (Part::Word(name), 0)));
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
    place: impl Fn(FileId) -> FileId,
    outline: &mut Bindings<'a>,
) {
    let (surface, module) = (facts.surface(), &facts.module);
    // A list of exports, and the builds that a file is in, bear on every name.
    let standing = digest((surface.is_authoritative, module.context.build()));
    outline.extend(
        surface
            .exports
            .iter()
            .map(|it| (Part::Export(&it.name), digest((&it.local, it.is_type)))),
    );
    for it in &surface.bindings {
        let is_for_tests = surface.is_for_tests(it.at.line);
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
    let names = state.semantics().names;
    outline.extend(
        names
            .rules(file)
            .submodules(facts)
            .into_iter()
            .map(|name| (Part::Name(name), 0)),
    );
    if names.rules(file).doubt(&names, file.into(), ANY_NAME) == Some(DoubtReason::DynamicNames) {
        outline.insert((Part::Star(None), 0));
    }
    for (index, import) in (0..).zip(module.imports.iter()) {
        let references = state.resolution.references_of(file, index).iter();
        let targets: Vec<_> = references
            .map(|it| {
                if let Outcome::Edge(target, _) = it.outcome {
                    Some(place(target))
                } else {
                    None
                }
            })
            .collect();
        // How a local file is spelled changes nothing that it offers.
        let specifier = targets.contains(&None).then_some(&import.specifier);
        let is_star = |selector: &Selector| selector.local() == Selector::ALL;
        if import.selectors.iter().any(is_star) || state.resolution.is_opened(file, index) {
            let stars = targets.iter().map(|it| Part::Star(*it));
            outline.extend(stars.map(|star| (star, digest(specifier))));
        }
        for selector in import.selectors.iter().filter(|it| !is_star(it)) {
            outline.insert((
                Part::Name(selector.local()),
                digest((
                    specifier,
                    &selector.name,
                    &targets,
                    import.form,
                    import.scope == ScopeId::FILE,
                )),
            ));
        }
    }
}

/// The parts by which others come to the definitions and fields that have another shape.
pub fn reshaped<'a>(before: &'a State<'_>, after: &'a State<'_>, diff: &FileDiff) -> Vec<Part<'a>> {
    let mut parts = Vec::new();
    for changed in diff
        .definitions
        .iter()
        .filter(|changed| changed.extent == Extent::Shape)
    {
        for (state, symbol) in [(before, changed.old), (after, changed.new)]
            .into_iter()
            .filter_map(|(state, symbol)| Some((state, symbol?)))
        {
            let (Some(symbols), Some(rules)) = (
                state.symbols(symbol.file),
                state.language(symbol.file).map(name_rules),
            ) else {
                continue;
            };
            let definition = symbols.definition(symbol.id);
            if definition.is_local {
                continue;
            }
            // Every class has a constructor and hooks of the same names. Their users name the class.
            let is_special = definition.parent.is_some()
                && rules.hook(symbols.text(definition.name)) == Some(Hook::Special);
            parts.extend((!is_special).then(|| part_of(symbols, symbol.id)));
            match (
                definition.parent,
                definition
                    .receiver
                    .and_then(|written| symbols.last_name_of(written)),
            ) {
                (Some(holder), _)
                    if is_special
                        || symbols.definition(holder).kind == Kind::Interface
                        || definition.modifiers.contains(Modifiers::ABSTRACT) =>
                {
                    parts.push(part_of(symbols, holder))
                }
                // In a package, having a method of some shape is what meets an interface.
                (_, Some(holder)) if state.resolution.units.is_member(symbol.file) => {
                    parts.push(Part::Name(holder))
                }
                _ => {}
            }
        }
    }
    let versions = [
        diff.old.and_then(|file| before.symbols(file)),
        diff.new.and_then(|file| after.symbols(file)),
    ];
    for (symbols, index) in diff
        .fields
        .iter()
        .flat_map(|changed| [versions[0].zip(changed.old), versions[1].zip(changed.new)])
        .flatten()
    {
        let field = &symbols.fields[index];
        parts.push(Part::Word(symbols.text(field.name)));
        // A literal or a `match` must keep up with these, though it does not name them.
        if symbols.definition(field.class).kind != Kind::Class
            || field
                .modifiers
                .intersects(Modifiers::PARAMETER | Modifiers::ABSTRACT)
        {
            parts.push(part_of(symbols, field.class));
        }
    }
    parts
}

/// A file's fixtures. Who gets them depends on where it lies.
pub fn requested<'a>(state: &'a State<'_>, file: FileId) -> impl Iterator<Item = Part<'a>> {
    state.facts.symbols(file).into_iter().flat_map(|symbols| {
        let fixtures = symbols
            .definitions
            .iter()
            .filter(|definition| definition.modifiers.contains(Modifiers::REQUESTED));
        fixtures.map(|fixture| Part::Word(symbols.text(fixture.name)))
    })
}
