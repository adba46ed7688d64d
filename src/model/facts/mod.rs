//! What one file says, as it was written. Facts depend on neither the file's path nor any setting.

mod fingerprints;
mod lazy_list;
mod mentions;
mod module;
mod name_index;
mod respelled;
mod surface;
mod tokens;
pub mod winnow;

use std::sync::{Arc, OnceLock};

use bytes::{Buf, Bytes};
pub use fingerprints::{Body, Fingerprints};
pub use lazy_list::LazyList;
pub use module::{
    Build, Context, Fault, Flaw, FlawKind, Form, Import, Module, ModuleItem, ModuleMacro, RustFile,
    Selector, Timing, Usage, name_hash,
};
pub use name_index::Imported;
pub use respelled::respell_name;
pub use surface::{Export, Members, Suppression, Surface};
pub use tokens::{Lead, Token, Tokens};

use self::name_index::NameIndex;
use super::index::Symbols;
use super::view::FileId;
use crate::base::stored;
use crate::model::index::scopes::{Binding, ScopeId};
use crate::model::view::View;

/// Part of every cache key. The build derives it from the extraction source and the grammar versions.
pub const VERSION: u64 = include!(concat!(env!("OUT_DIR"), "/facts_version.rs"));

pub type Name = compact_str::CompactString;

/// The facts that every run needs of a file. The surface is decoded only for the few files that are asked.
pub struct FileFacts {
    pub module: Module,
    encoded_surface: Bytes,
    surface: OnceLock<Box<Surface>>,
    names: OnceLock<Box<NameIndex>>,
}

impl FileFacts {
    pub fn encode(module: &Module, surface: &Surface) -> Bytes {
        stored::to_vec(&(module, &module.imports, surface)).into()
    }

    pub fn decode(mut bytes: Bytes) -> Option<Self> {
        let ((mut module, imports), rest) =
            postcard::take_from_bytes::<(Module, &[u8])>(&bytes).ok()?;
        module.imports = LazyList::stored(bytes.slice_ref(imports));
        bytes.advance(bytes.len() - rest.len());
        Some(Self {
            module,
            encoded_surface: bytes,
            surface: OnceLock::new(),
            names: OnceLock::new(),
        })
    }

    pub fn surface(&self) -> &Surface {
        self.surface
            .get_or_init(|| postcard::from_bytes(&self.encoded_surface).unwrap_or_default())
    }

    fn names(&self) -> &NameIndex {
        self.names.get_or_init(|| {
            Box::new(NameIndex::new(
                &self.surface().exports,
                &self.module.imports,
            ))
        })
    }

    pub fn export(&self, name: &str) -> Option<&Export> {
        self.names().export(&self.surface().exports, name)
    }

    /// The bindings of a name at the top of the file.
    pub fn bindings(&self, name: &str) -> &[Binding] {
        self.bindings_in(ScopeId::FILE, name)
    }

    /// The same for any of the file's modules.
    pub fn bindings_in(&self, scope: ScopeId, name: &str) -> &[Binding] {
        let all = &self.surface().bindings;
        let start = all.partition_point(|it| (it.scope, it.name.as_str()) < (scope, name));
        let count = all[start..].partition_point(|it| it.scope == scope && it.name == name);
        &all[start..start + count]
    }

    pub fn has_star_import(&self) -> bool {
        self.imports_binding(Selector::ALL).next().is_some()
    }

    /// The imports that bind a name in this file, in order. Star imports bind `Selector::ALL`.
    pub fn imports_binding<'a>(&'a self, local: &str) -> impl Iterator<Item = Imported<'a>> {
        self.names().bindings(&self.module.imports, local)
    }
}

/// All that is known of one content. Every view that has the content shares it.
pub struct Extracted {
    pub facts: FileFacts,
    pub prints: Fingerprints,
    /// Boxed, like the surface, since a run has this record for every file and decodes few.
    pub symbols: OnceLock<Box<Symbols>>,
    /// A repair has made it, from a text that differs only by using old names for new ones.
    pub is_respelled: bool,
}

/// Where the encoded symbols of a file are kept until somebody asks for them.
pub trait SymbolSource: Send + Sync {
    fn symbols(&self, view: &View, file: FileId) -> Bytes;
    fn texts(&self, view: &View, file: FileId) -> Bytes;
}

/// The facts of each readable file of one view.
pub struct FactTable<'a> {
    pub view: &'a View,
    pub extracted: Vec<Option<Arc<Extracted>>>,
    pub symbol_source: Arc<dyn SymbolSource>,
    /// Each search reads every file's texts, and many findings ask about one word.
    pub mentions: mentions::Mentions,
}

impl FactTable<'_> {
    /// A file's definitions and uses, which are decoded on the first call.
    pub fn symbols(&self, file: FileId) -> Option<&Symbols> {
        let symbols = &self.extracted[file.index()].as_ref()?.symbols;
        Some(symbols.get_or_init(|| Box::new(self.decode_symbols(file))))
    }

    fn decode_symbols(&self, file: FileId) -> Symbols {
        let (source, view) = (&self.symbol_source, self.view);
        Symbols::decode(&source.symbols(view, file), &source.texts(view, file)).unwrap_or_default()
    }

    /// The names and strings of a file. The source would have to parse a respelled one for them.
    fn texts(&self, file: FileId) -> Bytes {
        match self
            .is_respelled(file)
            .then(|| self.symbols(file))
            .flatten()
        {
            Some(symbols) => symbols.encode_texts(),
            None => self.symbol_source.texts(self.view, file),
        }
    }

    pub fn get(&self, file: FileId) -> Option<&FileFacts> {
        self.extracted[file.index()]
            .as_deref()
            .map(|extracted| &extracted.facts)
    }

    pub fn module(&self, file: FileId) -> Option<&Module> {
        self.get(file).map(|facts| &facts.module)
    }

    pub fn surface(&self, file: FileId) -> Option<&Surface> {
        self.get(file).map(FileFacts::surface)
    }

    pub fn prints(&self, file: FileId) -> Option<&Fingerprints> {
        self.extracted[file.index()]
            .as_deref()
            .map(|extracted| &extracted.prints)
    }

    pub fn imports(&self, file: FileId) -> &[Import] {
        self.module(file).map_or(&[], |module| &module.imports)
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> {
        (0..)
            .zip(&self.extracted)
            .filter(|(_, facts)| facts.is_some())
            .map(|(index, _)| FileId(index))
    }
}
