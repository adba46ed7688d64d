//! Derives the facts of a file that only follows a rename from those that it had, with no parse.
//!
//! Invariant: they are what extraction would give, but for the digests of tokens. Those stay, since the code is the same.
//! Where extraction takes one of the two spellings for a library's name, the file is read as it was before the rename.

use std::sync::OnceLock;

use super::{Extracted, FactTable, FileFacts, Name, RustFile, Surface, name_hash};
use crate::base::respelling::Respelling;
use crate::model::language::Dialect;
use crate::model::view::FileId;

pub fn respell_name(name: &mut Name, edit: &Respelling<'_>) {
    if let Some(new) = edit.of_part(name) {
        *name = new.into();
    }
}

impl FactTable<'_> {
    /// Whether a file is all code, and neither declares nor offers any word of an edit.
    pub fn only_uses(&self, file: FileId, edit: &Respelling<'_>) -> bool {
        let (Some(facts), Some(symbols)) = (self.get(file), self.symbols(file)) else {
            return false;
        };
        !self
            .view
            .class(file)
            .dialect
            .is_some_and(Dialect::is_component)
            && !facts.module.is_damaged()
            && facts.surface().settings.is_none()
            && !edit
                .words
                .keys()
                .any(|word| symbols.declares(word) || facts.offers(word))
    }

    /// `None` where some of the words stay, and only a parse can tell which facts have those.
    pub fn respelled(&self, file: FileId, edit: &Respelling<'_>) -> Option<Extracted> {
        let known = self.get(file).filter(|_| edit.is_throughout)?;
        let mut symbols = self.decode_symbols(file);
        symbols.respell(edit);
        Some(Extracted {
            facts: known.respelled(edit)?,
            prints: self.prints(file)?.clone(),
            symbols: OnceLock::from(Box::new(symbols)),
            is_respelled: true,
        })
    }

    pub fn is_respelled(&self, file: FileId) -> bool {
        let extracted = self.extracted[file.index()].as_ref();
        extracted.is_some_and(|own| own.is_respelled)
    }
}

impl FileFacts {
    fn offers(&self, name: &str) -> bool {
        let is_shared = |file: &RustFile| file.shared_uses.iter().any(|own| own == name);
        let mut exports = self.surface().exports.iter();
        exports.any(|export| export.name == name || export.local.as_deref() == Some(name))
            || self.module.ambient_exports.iter().any(|own| own == name)
            || self.module.context.rust().is_some_and(is_shared)
    }

    fn respelled(&self, edit: &Respelling<'_>) -> Option<Self> {
        let mut module = Self::decode(Self::encode(&self.module, &Surface::default()))?.module;
        let mut surface: Surface = postcard::from_bytes(&self.encoded_surface).ok()?;
        for import in module.imports.iter_mut() {
            respell_name(&mut import.specifier, edit);
            for selector in &mut import.selectors {
                respell_name(&mut selector.name, edit);
                selector
                    .alias
                    .iter_mut()
                    .for_each(|alias| respell_name(alias, edit));
            }
        }
        for hash in &mut module.extended_types {
            let word = edit.words.iter().find(|(old, _)| name_hash(old) == *hash);
            *hash = word.map_or(*hash, |(_, new)| name_hash(new));
        }
        module.extended_types.sort_unstable();
        surface
            .bindings
            .iter_mut()
            .for_each(|binding| binding.respell(edit));
        surface.sort_bindings();
        Self::decode(Self::encode(&module, &surface))
    }
}
