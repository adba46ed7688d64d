//! The definitions of a view, found on demand: nothing is decoded or indexed until a question needs it.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::values::{Evaluated, Evaluator, Value};
use super::{ModuleId, Names};
use crate::base::memo::Memo;
use crate::base::path;
use crate::model::facts::{Context, Form, name_hash};
use crate::model::index::{Definition, DefinitionId, ExpressionId, Holder, Kind, Symbols};
use crate::model::view::FileId;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol {
    pub file: FileId,
    pub id: DefinitionId,
}

/// What other places add to a type, as Go's methods and Rust's `impl` blocks do.
#[derive(Default)]
pub struct Extensions<'a> {
    pub members: FxHashMap<&'a str, Vec<Symbol>>,
    /// `None` for a trait from outside the view.
    pub traits: Vec<Option<Symbol>>,
    /// The name of each of those traits.
    pub trait_names: Vec<&'a str>,
}

type PathImports<'a> = FxHashMap<(u32, &'a str), u32>;

pub struct Definitions<'a> {
    pub names: Names<'a>,
    /// The files that extend a type, by the hash of its name and, in Go, its folder.
    extenders: OnceLock<FxHashMap<(u32, &'a str), Vec<FileId>>>,
    extensions: Memo<Symbol, Arc<Extensions<'a>>>,
    path_imports: Memo<FileId, Arc<PathImports<'a>>>,
    pub(super) evaluated: Memo<(FileId, ExpressionId), Evaluated<'a>>,
    pub(super) descendants: Memo<Symbol, Vec<Symbol>>,
    macros: OnceLock<FxHashMap<&'a str, Vec<Symbol>>>,
}

impl<'a> Definitions<'a> {
    pub fn new(names: Names<'a>) -> Self {
        let (extenders, extensions, path_imports, evaluated, descendants, macros) =
            Default::default();
        Self {
            names,
            extenders,
            extensions,
            path_imports,
            evaluated,
            descendants,
            macros,
        }
    }

    pub fn symbols(&self, file: FileId) -> Option<&'a Symbols> {
        self.names.view.class(file).language()?;
        self.names.facts.symbols(file)
    }

    /// A symbol is only ever made from its file's symbols.
    pub fn definition(&self, symbol: Symbol) -> (&'a Symbols, &'a Definition) {
        let symbols = self
            .symbols(symbol.file)
            .expect("a symbol's file has symbols");
        (symbols, symbols.definition(symbol.id))
    }

    pub fn kind(&self, symbol: Symbol) -> Kind {
        self.definition(symbol).1.kind
    }

    pub fn name(&self, symbol: Symbol) -> &'a str {
        let (symbols, definition) = self.definition(symbol);
        symbols.text(definition.name)
    }

    pub fn declared(&self, module: ModuleId, name: &str) -> Option<Symbol> {
        let id = self
            .symbols(module.file)?
            .declared_in(Holder::Module(module.scope), name)?;
        Some(Symbol {
            file: module.file,
            id,
        })
    }

    /// The import that stands for a qualified path in Rust code.
    pub fn path_import(&self, module: ModuleId, path: &str) -> Option<u32> {
        let imports = self.path_imports.get(&module.file).unwrap_or_else(|| {
            let paths = (0..)
                .zip(self.names.facts.imports(module.file))
                .filter(|(_, it)| it.form == Form::Path);
            let by_text =
                paths.map(|(index, it)| ((it.scope, it.specifier.trim_start_matches("::")), index));
            self.path_imports
                .keep(module.file, Arc::new(by_text.collect()))
        });
        imports.get(&(module.scope, path)).copied()
    }

    pub fn macros(&self, name: &str) -> &[Symbol] {
        let all = self.macros.get_or_init(|| {
            let mut all: FxHashMap<_, Vec<_>> = FxHashMap::default();
            let facts = self.names.facts;
            for file in facts.files().filter(|file| {
                matches!(
                    facts.module(*file).map(|it| &it.context),
                    Some(Context::Rust(_))
                )
            }) {
                let Some(symbols) = self.symbols(file) else {
                    continue;
                };
                for (id, definition) in (0..)
                    .zip(&symbols.definitions)
                    .filter(|(_, it)| it.kind == Kind::Macro)
                {
                    all.entry(symbols.text(definition.name))
                        .or_default()
                        .push(Symbol { file, id });
                }
            }
            all
        });
        all.get(name).map_or(&[], Vec::as_slice)
    }

    /// Only a type's own package may extend it, where there are packages.
    fn extension_key(&self, file: FileId, hash: u32) -> (u32, &'a str) {
        match self.names.facts.module(file).map(|module| &module.context) {
            Some(Context::Go { .. }) => (hash, path::parent(self.names.view.path(file))),
            _ => (hash, ""),
        }
    }

    pub fn extensions(&self, subject: Symbol) -> Option<Arc<Extensions<'a>>> {
        let extenders = self.extenders.get_or_init(|| {
            let mut extenders: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for file in self.names.facts.files() {
                for hash in self
                    .names
                    .facts
                    .module(file)
                    .iter()
                    .flat_map(|module| &module.extended_types)
                {
                    extenders
                        .entry(self.extension_key(file, *hash))
                        .or_default()
                        .push(file);
                }
            }
            extenders
        });
        let files =
            extenders.get(&self.extension_key(subject.file, name_hash(self.name(subject))))?;
        self.extensions.get(&subject).or_else(|| {
            let mut extensions = Extensions::default();
            for file in files {
                self.add_extensions(*file, subject, &mut extensions);
            }
            Some(self.extensions.keep(subject, Arc::new(extensions)))
        })
    }

    fn means(&self, file: FileId, expression: ExpressionId, subject: Symbol) -> bool {
        if self
            .symbols(file)
            .and_then(|symbols| symbols.last_name_of(expression))
            != Some(self.name(subject))
        {
            return false;
        }
        let mut evaluator = Evaluator::without_extensions(self);
        evaluator.evaluate(file, expression) == Value::Definition(subject)
            || evaluator.has_rival(subject)
    }

    fn add_extensions(&self, file: FileId, subject: Symbol, extensions: &mut Extensions<'a>) {
        let Some(symbols) = self.symbols(file) else {
            return;
        };
        // The methods of one type share their receiver's expression.
        let mut answers = FxHashMap::default();
        let mut is_subject = |expression| {
            *answers
                .entry(expression)
                .or_insert_with(|| self.means(file, expression, subject))
        };
        for (id, definition) in (0..).zip(&symbols.definitions) {
            if definition.receiver.is_some_and(&mut is_subject) {
                extensions
                    .members
                    .entry(symbols.text(definition.name))
                    .or_default()
                    .push(Symbol { file, id });
            }
        }
        for (_, base) in symbols
            .implementations
            .iter()
            .filter(|(own, _)| is_subject(*own))
        {
            extensions
                .trait_names
                .push(symbols.last_name_of(*base).unwrap_or(""));
            extensions.traits.push(
                Evaluator::without_extensions(self)
                    .evaluate(file, *base)
                    .definition(),
            );
        }
    }
}
