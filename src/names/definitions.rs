//! Numbers the definitions of a view, and indexes what each file and package declares.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::path;
use crate::graph::calls::NodeId;
use crate::model::facts::symbols::{Definition, DefinitionId, Field, Kind, Symbols};
use crate::model::facts::{Context, FactTable, Form, Selector};
use crate::model::language::Language;
use crate::model::view::{FileId, View};
use crate::resolve::{Outcome, Reference, Resolution};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol {
    pub file: FileId,
    pub id: DefinitionId,
}

/// A name that an import binds.
#[derive(Clone, Copy)]
pub struct Imported {
    pub import: u32,
    pub selector: Option<u32>,
}

#[derive(Default)]
pub struct Scope<'a> {
    /// By the definition that they are in.
    pub definitions: FxHashMap<(Option<DefinitionId>, &'a str), DefinitionId>,
    pub fields: FxHashMap<(DefinitionId, &'a str), &'a Field>,
    pub imported: FxHashMap<&'a str, Imported>,
    pub stars: Vec<Imported>,
}

pub struct Index<'a> {
    pub view: &'a View,
    pub facts: &'a FactTable,
    pub resolution: &'a Resolution,
    symbols: &'a [Option<Arc<Symbols>>],
    /// The node of each file's first definition. Files come first among the nodes.
    first_nodes: Vec<NodeId>,
    /// The file of each definition's node.
    files_of_nodes: Vec<FileId>,
    scopes: Vec<Scope<'a>>,
    /// Go's package-level names, by folder and package.
    pub package_names: FxHashMap<(&'a str, &'a str, &'a str), Vec<Symbol>>,
    pub macros: FxHashMap<&'a str, Vec<Symbol>>,
    /// The names of all methods and fields. An object from another package has no others that lead back here.
    pub member_names: FxHashSet<(Language, &'a str)>,
    /// Methods written apart from their type, and the traits that it implements.
    pub attached: FxHashMap<(Symbol, &'a str), Vec<Symbol>>,
    pub traits: FxHashMap<Symbol, Vec<Option<Symbol>>>,
    /// Methods that a subclass replaces.
    pub overridden: FxHashSet<Symbol>,
}

impl<'a> Index<'a> {
    pub fn new(
        view: &'a View,
        facts: &'a FactTable,
        resolution: &'a Resolution,
        symbols: &'a [Option<Arc<Symbols>>],
    ) -> Self {
        let counts = symbols.iter().map(|symbols| symbols.as_ref().map_or(0, |it| it.definitions.len() as NodeId));
        let first_nodes = counts
            .chain([0])
            .scan(symbols.len() as NodeId, |next, count| Some(std::mem::replace(next, *next + count)))
            .collect();
        let mut index = Self {
            view,
            facts,
            resolution,
            symbols,
            first_nodes,
            files_of_nodes: Vec::new(),
            scopes: Vec::new(),
            package_names: FxHashMap::default(),
            macros: FxHashMap::default(),
            member_names: FxHashSet::default(),
            attached: FxHashMap::default(),
            traits: FxHashMap::default(),
            overridden: FxHashSet::default(),
        };
        index.scopes = (0..symbols.len() as u32)
            .into_par_iter()
            .with_min_len(256)
            .map(|file| index.scope_of(FileId(file)))
            .collect();
        for (file, symbols, language) in index.files() {
            index.files_of_nodes.extend(std::iter::repeat_n(file, symbols.definitions.len()));
            index.member_names.extend(symbols.fields.iter().map(|field| (language, symbols.text(field.name))));
            for (id, definition) in (0..).zip(&symbols.definitions) {
                let (symbol, name) = (Symbol { file, id }, symbols.text(definition.name));
                if definition.kind == Kind::Macro {
                    index.macros.entry(name).or_default().push(symbol);
                } else if definition.parent.is_some() || definition.receiver.is_some() {
                    index.member_names.insert((language, name));
                } else if let Some((folder, package)) = index.go_package(file).filter(|_| !definition.is_local) {
                    index.package_names.entry((folder, package, name)).or_default().push(symbol);
                }
            }
        }
        index
    }

    fn scope_of(&self, file: FileId) -> Scope<'a> {
        let mut scope = Scope::default();
        let Some(symbols) = self.symbols[file.index()].as_deref() else { return scope };
        let is_visible =
            |it: &Definition| it.receiver.is_none() && it.kind != Kind::Macro && (it.parent.is_some() || !it.is_local);
        scope.definitions = (0..)
            .zip(&symbols.definitions)
            .filter(|(_, it)| is_visible(it))
            .map(|(id, it)| ((it.parent, symbols.text(it.name)), id))
            .collect();
        scope.fields = symbols.fields.iter().map(|field| ((field.class, symbols.text(field.name)), field)).collect();
        for (index, import) in (0..).zip(self.facts.imports(file)) {
            let target = self
                .references(file, index)
                .iter()
                .find_map(|it| if let Outcome::Edge(target, _) = it.outcome { Some(target) } else { None });
            let whole = match (self.view.class(file).language(), import.form) {
                _ if !import.selectors.is_empty() => None,
                (Some(Language::Python), Form::Declaration) => import.specifier.split('.').next(),
                (Some(Language::Go), Form::Declaration) => target
                    .and_then(|it| self.go_package(it))
                    .map(|(_, name)| name)
                    .or(Some(path::file_name(&import.specifier))),
                (Some(Language::Rust), Form::Module | Form::Path) => Some(import.specifier.as_str()),
                _ => None,
            };
            let selected = (0..).zip(&import.selectors).map(|(selector, it)| (it.local(), Some(selector)));
            for (name, selector) in selected.chain(whole.map(|name| (name, None))) {
                let imported = Imported { import: index, selector };
                if name == Selector::ALL {
                    scope.stars.push(imported);
                } else if target.is_some() || !scope.imported.contains_key(name) {
                    scope.imported.insert(name, imported);
                }
            }
        }
        scope
    }

    pub fn files(&self) -> impl Iterator<Item = (FileId, &'a Symbols, Language)> + use<'a> {
        let (view, symbols) = (self.view, self.symbols);
        view.ids().filter_map(move |file| Some((file, symbols[file.index()].as_deref()?, view.class(file).language()?)))
    }

    pub fn symbols(&self, file: FileId) -> Option<&'a Symbols> {
        self.symbols[file.index()].as_deref()
    }

    pub fn scope(&self, file: FileId) -> &Scope<'a> {
        &self.scopes[file.index()]
    }

    /// A symbol is only ever made from its file's symbols.
    pub fn definition(&self, symbol: Symbol) -> (&'a Symbols, &'a Definition) {
        let symbols = self.symbols(symbol.file).expect("a symbol's file has symbols");
        (symbols, symbols.definition(symbol.id))
    }

    pub fn references(&self, file: FileId, import: u32) -> &'a [Reference] {
        let all = self.resolution.references(file);
        let first = all.partition_point(|it| it.import.is_some_and(|earlier| earlier < import));
        &all[first..first + all[first..].iter().take_while(|it| it.import == Some(import)).count()]
    }

    pub fn go_package(&self, file: FileId) -> Option<(&'a str, &'a str)> {
        match &self.facts.module(file)?.context {
            Context::Go { package, .. } => Some((path::parent(self.view.path(file)), package)),
            _ => None,
        }
    }

    pub fn node_count(&self) -> usize {
        self.first_nodes[self.symbols.len()] as usize
    }

    pub fn node(&self, symbol: Symbol) -> NodeId {
        self.first_nodes[symbol.file.index()] + symbol.id
    }

    /// `None` for the node of a file.
    pub fn symbol(&self, node: NodeId) -> Option<Symbol> {
        let file = self.files_of_nodes[(node as usize).checked_sub(self.symbols.len())?];
        Some(Symbol { file, id: node - self.first_nodes[file.index()] })
    }
}
