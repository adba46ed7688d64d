//! What a Python class takes and requires, where a decorator, a metaclass or a base of the standard library decides that.

use super::plain::foreign_bases;
use crate::languages::checker::{Construction, slots_of_fields};
use crate::model::index::uses::Passing;
use crate::model::language::Language;
use crate::semantic::{Lineage, Semantics, Symbol};

/// These write a constructor that takes the fields in order.
const GENERATORS: [&str; 5] = [
    "dataclasses.dataclass",
    "attr.define",
    "attr.frozen",
    "attrs.define",
    "attrs.frozen",
];
/// These give back the class as it is.
const HARMLESS: [&str; 4] = [
    "typing.final",
    "typing_extensions.final",
    "functools.total_ordering",
    "abc.ABCMeta",
];

/// A base that adds nothing to a class's objects.
pub fn is_marker(base: &str) -> bool {
    matches!(base, "object" | "abc.ABC" | "typing.Generic")
}

pub fn construction<'a>(semantics: &Semantics<'a>, class: Symbol) -> Construction<'a> {
    let lineage = semantics.lineage(class);
    let bases = foreign_bases(semantics, &lineage);
    let decorators: Vec<_> = lineage
        .types
        .iter()
        .map(|own| semantics.foreign_decorators(*own))
        .collect();
    let is_generating = |own: &Vec<(Option<String>, &str)>| match &own[..] {
        [(Some(name), options)] => {
            GENERATORS.contains(&name.as_str())
                && !["init", "kw_only", "auto_attribs"]
                    .iter()
                    .any(|option| crate::base::text::has_word(options, option))
        }
        _ => false,
    };
    let is_harmless = |(name, _): &(Option<String>, &str)| {
        name.as_deref().is_some_and(|name| HARMLESS.contains(&name))
    };
    let is_one_line = lineage.is_whole
        && lineage
            .types
            .iter()
            .all(|own| own.definition(semantics).bases.len() <= 1);
    let from_fields = |types, passing| {
        slots_of_fields(semantics, types, passing)
            .filter(|_| is_one_line)
            .map_or(Construction::Unknown, Construction::Generated)
    };
    let (is_undecorated, is_generated) = (
        decorators.iter().all(Vec::is_empty),
        !lineage.declares(semantics, "__init__"),
    );
    match &Vec::from_iter(bases.iter().map(String::as_str))[..] {
        _ if lineage.declares(semantics, "__new__") => Construction::Unknown,
        ["typing.NamedTuple"] if is_undecorated && is_generated => {
            from_fields(&lineage.types[lineage.types.len() - 1..], Passing::Either)
        }
        ["typing.TypedDict"] if is_undecorated && is_generated => {
            from_fields(&lineage.types, Passing::ByKeyword)
        }
        bases
            if is_generated
                && bases.iter().all(|base| is_marker(base))
                && decorators.iter().all(is_generating) =>
        {
            from_fields(&lineage.types, Passing::Either)
        }
        bases
            if bases.iter().any(|base| is_built_by_metaclass(base))
                || !decorators.iter().flatten().all(is_harmless) =>
        {
            Construction::Unknown
        }
        _ => Construction::Declared,
    }
}

/// Calling an enum looks a member up.
fn is_built_by_metaclass(base: &str) -> bool {
    base.starts_with("enum.")
        || base == "typing.NamedTuple"
        || matches!(
            base.strip_prefix("django.db.models."),
            Some("Choices" | "TextChoices" | "IntegerChoices")
        )
}

/// Whether a class is a pydantic model that takes its fields as keywords, and no others.
pub fn takes_only_fields(semantics: &Semantics<'_>, lineage: &Lineage<'_>) -> bool {
    let takes_others = |own: &Symbol| {
        own.symbols(semantics)
            .strings()
            .any(|(_, text)| matches!(text, "allow" | "before" | "wrap"))
    };
    lineage.foreign.len() == 1
        && foreign_bases(semantics, lineage) == ["pydantic.BaseModel"]
        && !lineage.declares(semantics, "__init__")
        && !lineage.types.iter().any(takes_others)
}

/// Whether making an object fails while a member is abstract.
pub fn refuses_abstract_members(semantics: &Semantics<'_>, lineage: &Lineage<'_>) -> bool {
    let bases = foreign_bases(semantics, lineage);
    let is_patched = || {
        let files = |word| semantics.names.facts.mentioning(Language::Python, word);
        files("__abstractmethods__")
            .iter()
            .any(|file| files(lineage.types[0].name(semantics)).contains(file))
    };
    let has_metaclass = |own: &Symbol| {
        semantics
            .foreign_decorators(*own)
            .iter()
            .any(|(name, _)| name.as_deref() == Some("abc.ABCMeta"))
    };
    (bases.iter().any(|base| base == "abc.ABC") || lineage.types.iter().any(has_metaclass))
        && bases.iter().all(|base| is_marker(base))
        && !lineage.declares(semantics, "__new__")
        && !is_patched()
}

/// Whether users make its objects by giving its fields.
pub fn is_built_from_fields(semantics: &Semantics<'_>, class: Symbol) -> bool {
    let is_generator = |name: &str| {
        GENERATORS.contains(&name)
            || matches!(
                name,
                "attr.s" | "attr.mutable" | "attrs.mutable" | "pydantic.dataclasses.dataclass"
            )
    };
    let is_total = !class
        .modifiers(semantics)
        .contains(crate::model::index::types::Modifiers::OPTIONAL);
    let is_record = |base: &String| {
        matches!(
            base.as_str(),
            "typing.NamedTuple" | "typing.TypedDict" | "pydantic.BaseModel"
        )
    };
    semantics
        .foreign_decorators(class)
        .iter()
        .any(|(name, _)| name.as_deref().is_some_and(is_generator))
        || (is_total
            && foreign_bases(semantics, &semantics.lineage(class))
                .iter()
                .any(is_record))
}
