//! The fixture that a parameter of a test asks pytest for.

use crate::base::path;
use crate::base::text::has_word;
use crate::model::index::types::Modifiers;
use crate::model::view::FileId;
use crate::semantic::{Lookup, Semantics, Symbol};

/// That of the asker's own file, or else of the nearest `conftest.py`. `None` where a class or a mark may give another value.
pub fn fixture(semantics: &Semantics<'_>, asker: FileId, name: &str) -> Option<Symbol> {
    let (names, symbols) = (&semantics.names, semantics.symbols(asker)?);
    let is_given_otherwise = symbols
        .strings()
        .any(|(_, text)| text.split(',').any(|word| word == name))
        || symbols.definitions.iter().any(|own| {
            (own.parent.is_some()
                && symbols.text(own.name) == name
                && own.modifiers.contains(Modifiers::REQUESTED))
                || symbols
                    .decorators(own)
                    .any(|decorator| has_word(decorator, name))
        });
    let conftests = path::ancestors(path::parent(names.view.path(asker)))
        .filter_map(|folder| names.view.find(&path::child(folder, "conftest.py")));
    let binds_it = |file: &FileId| {
        names
            .facts
            .get(*file)
            .is_some_and(|facts| !facts.bindings(name).is_empty() || facts.has_star_import())
    };
    let lookups = [asker]
        .into_iter()
        .chain(conftests)
        .filter(binds_it)
        .map(|file| names.lookup(file.into(), name));
    let nearest = lookups
        .filter(|_| !is_given_otherwise)
        .find(|lookup| !matches!(lookup, Lookup::Absent))?;
    let fixture = semantics.value_of_lookup(nearest).definition()?;
    let is_renamed = fixture
        .decorators(semantics)
        .any(|decorator| has_word(decorator, "name"));
    (fixture.modifiers(semantics).contains(Modifiers::REQUESTED) && !is_renamed).then_some(fixture)
}
