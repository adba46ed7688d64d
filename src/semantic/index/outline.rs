//! Digests all that other files can see of one. Most edits inside a function leave it as it is.

use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::Xxh3Default;

use crate::base::stored;
use crate::model::facts::{Module, Surface};
use crate::model::index::Symbols;
use crate::semantic::shape::{Shape, WrittenType};

pub fn digest(text: &str, module: &Module, surface: &Surface, symbols: &Symbols) -> u64 {
    let mut hasher = Xxh3Default::new();
    let written = |id| WrittenType::of(symbols, id);
    for own in &symbols.definitions {
        (
            symbols.text(own.qualified),
            own.declared_digest,
            Shape::of(symbols, own),
        )
            .hash(&mut hasher);
        (own.parent, own.is_local, own.scope).hash(&mut hasher);
    }
    for field in &symbols.fields {
        (
            field.class,
            symbols.text(field.name),
            written(field.value),
            field.declared_in,
            field.modifiers,
        )
            .hash(&mut hasher);
    }
    for (subject, base) in &symbols.implementations {
        (written(*subject), written(*base)).hash(&mut hasher);
    }
    for import in module.imports.iter() {
        stored::to_vec(&(
            &import.specifier,
            import.form,
            import.timing,
            import.scope,
            &import.selectors,
        ))
        .hash(&mut hasher);
    }
    for binding in &surface.bindings {
        (&binding.name, binding.scope, binding.kind, binding.marks).hash(&mut hasher);
    }
    (
        symbols.outside,
        surface.has_dynamic_names,
        stored::to_vec(&module.context),
    )
        .hash(&mut hasher);
    // Any word of a damaged file may be a name of it.
    module.is_damaged().then_some(text).hash(&mut hasher);
    hasher.finish()
}
