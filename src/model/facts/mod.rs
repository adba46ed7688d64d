//! What one file says, as it was written. Facts depend on neither the file's path nor any setting.

mod fingerprints;
mod module;
mod name_index;
mod surface;
pub mod symbols;
mod tokens;
pub mod winnow;

use std::sync::{Arc, OnceLock};

use bytes::Bytes;
pub use fingerprints::{Body, Fingerprints};
pub use module::{Build, Context, Fault, Form, Import, Module, RustFile, Scope, ScopeKind, Selector, Timing, Usage};
pub use surface::{Export, Shape, Suppression, Surface};
pub use tokens::{Lead, Token, Tokens};

use self::name_index::NameIndex;
use super::view::FileId;

/// Part of every cache key. Raise it whenever any fact of any input changes.
pub const VERSION: u8 = 7;

pub type Name = compact_str::CompactString;

pub fn encode(value: &impl serde::Serialize) -> Bytes {
    postcard::to_stdvec(value).expect("facts have no unsized maps or sequences").into()
}

/// The facts that every run needs of a file. The surface is decoded only for the few files that are asked.
pub struct FileFacts {
    pub module: Module,
    encoded_surface: Bytes,
    surface: OnceLock<Surface>,
    names: OnceLock<Box<NameIndex>>,
}

impl FileFacts {
    pub fn encode(module: &Module, surface: &Surface) -> Bytes {
        encode(&(module, surface))
    }

    pub fn decode(bytes: &Bytes) -> Option<Self> {
        let (module, rest) = postcard::take_from_bytes(bytes).ok()?;
        let encoded_surface = bytes.slice(bytes.len() - rest.len()..);
        Some(Self { module, encoded_surface, surface: OnceLock::new(), names: OnceLock::new() })
    }

    pub fn surface(&self) -> &Surface {
        self.surface.get_or_init(|| postcard::from_bytes(&self.encoded_surface).unwrap_or_default())
    }

    fn names(&self) -> &NameIndex {
        self.names.get_or_init(|| Box::new(NameIndex::new(&self.surface().exports, &self.module.imports)))
    }

    pub fn export(&self, name: &str) -> Option<&Export> {
        self.names().export(&self.surface().exports, name)
    }

    pub fn has_star_import(&self) -> bool {
        self.imports_binding(Selector::ALL).next().is_some()
    }

    /// The imports that bind a name in this file, in order. Star imports bind `Selector::ALL`.
    pub fn imports_binding<'a>(&'a self, local: &'a str) -> impl Iterator<Item = (&'a Import, &'a Selector)> {
        self.names().bindings(&self.module.imports, local)
    }
}

/// A file's facts with its prints for duplicate search.
pub struct Extracted {
    pub facts: FileFacts,
    pub prints: Fingerprints,
}

/// The facts of each readable file of one view.
pub struct FactTable(pub Vec<Option<Arc<Extracted>>>);

impl FactTable {
    pub fn get(&self, file: FileId) -> Option<&FileFacts> {
        self.0[file.index()].as_deref().map(|extracted| &extracted.facts)
    }

    pub fn module(&self, file: FileId) -> Option<&Module> {
        self.get(file).map(|facts| &facts.module)
    }

    pub fn surface(&self, file: FileId) -> Option<&Surface> {
        self.get(file).map(FileFacts::surface)
    }

    pub fn prints(&self, file: FileId) -> Option<&Fingerprints> {
        self.0[file.index()].as_deref().map(|extracted| &extracted.prints)
    }

    pub fn imports(&self, file: FileId) -> &[Import] {
        self.module(file).map_or(&[], |module| &module.imports)
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> {
        (0..).zip(&self.0).filter(|(_, facts)| facts.is_some()).map(|(index, _)| FileId(index))
    }
}
