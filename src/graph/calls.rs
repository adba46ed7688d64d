//! The graph of files and definitions, and the calls whose targets are not known.

use std::sync::Arc;

use rayon::prelude::*;

use super::files::FileGraph;
use crate::model::facts::FactTable;
use crate::model::facts::symbols::{Definition, Kind, Symbols, Use, last_name};
use crate::model::language::Language;
use crate::model::view::{FileId, View};
use crate::names::definitions::Index;
pub use crate::names::definitions::Symbol;
use crate::names::values::{Evaluator, Meaning, Value};
use crate::report::query::UnknownReason;
use crate::resolve::Resolution;

/// A file's node is its id; definitions follow the files.
pub type NodeId = u32;

/// `from` depends on `to`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Dependency {
    pub from: NodeId,
    pub to: NodeId,
    pub line: u32,
}

#[derive(Clone, Copy)]
pub struct UnknownCall<'a> {
    pub file: FileId,
    pub enclosing: NodeId,
    pub line: u32,
    pub callee: &'a str,
    pub reason: UnknownReason,
    /// One target is known, but a method of another type may run in its place.
    pub is_virtual: bool,
}

pub struct CallGraph<'a> {
    index: Index<'a>,
    /// Sorted within each file.
    pub dependencies: Vec<Dependency>,
    pub unknown: Vec<UnknownCall<'a>>,
}

/// A node's public name: `path` or `path#Qualified.name`.
pub fn node_name(path: &str, qualified: Option<&str>) -> String {
    let path = if path.contains('#') { path.replace('#', "%23") } else { path.to_owned() };
    qualified.map(|name| [&path, "#", name].concat()).unwrap_or(path)
}

impl<'a> CallGraph<'a> {
    pub fn new(
        view: &'a View,
        facts: &'a FactTable,
        resolution: &'a Resolution,
        files: &FileGraph,
        symbols: &'a [Option<Arc<Symbols>>],
    ) -> Self {
        let mut index = Index::new(view, facts, resolution, symbols);
        attach_methods(&mut index);
        let sources: Vec<_> = index.files().collect();
        let overridden = sources
            .par_iter()
            .with_min_len(64)
            .flat_map_iter(|(file, symbols, _)| overridden_by(&index, *file, symbols));
        index.overridden = overridden.collect::<Vec<_>>().into_iter().collect();

        let read = |(file, symbols, language): &(FileId, &'a Symbols, Language)| {
            FileCalls::read(&index, *file, symbols, *language)
        };
        let (calls, unknown): (Vec<_>, Vec<_>) = sources.par_iter().with_min_len(16).map(read).unzip();
        let line = |edge: &super::files::Edge| {
            edge.import.map_or(1, |import| facts.imports(edge.holder)[import as usize].line)
        };
        let imports = files.edges.iter().map(|edge| Dependency { from: edge.from.0, to: edge.to.0, line: line(edge) });
        let members =
            facts.files().map(|file| Dependency { from: resolution.packages.node_of(file).0, to: file.0, line: 1 });
        let mut dependencies: Vec<_> = imports.chain(members).filter(|it| it.from != it.to).collect();
        dependencies.reserve(calls.iter().map(Vec::len).sum());
        calls.iter().for_each(|calls| dependencies.extend_from_slice(calls));
        Self { dependencies, unknown: unknown.concat(), index }
    }

    pub fn node_count(&self) -> usize {
        self.index.node_count()
    }

    pub fn file(&self, node: NodeId) -> FileId {
        self.index.symbol(node).map_or(FileId(node), |symbol| symbol.file)
    }

    pub fn definition(&self, node: NodeId) -> Option<(&'a Symbols, &'a Definition)> {
        self.index.symbol(node).map(|symbol| self.index.definition(symbol))
    }

    pub fn symbols(&self, file: FileId) -> Option<&'a Symbols> {
        self.index.symbols(file)
    }

    pub fn name(&self, node: NodeId) -> String {
        node_name(
            self.index.view.path(self.file(node)),
            self.definition(node).map(|(symbols, it)| symbols.text(it.qualified)),
        )
    }

    /// A file's definitions, with their qualified names.
    pub fn definitions_in(&self, file: FileId) -> impl Iterator<Item = (NodeId, &'a str)> {
        self.symbols(file)
            .into_iter()
            .flat_map(Symbols::nodes)
            .map(move |(id, name)| (self.index.node(Symbol { file, id }), name))
    }

    /// The node of a file, or of a definition in it.
    pub fn find(&self, file: FileId, qualified: Option<&str>) -> Option<NodeId> {
        match qualified {
            None => self.index.view.has(file).then_some(file.0),
            Some(wanted) => Some(self.index.node(Symbol { file, id: self.symbols(file)?.node_named(wanted)? })),
        }
    }
}

/// Go and Rust write methods apart from their types, perhaps in other files.
fn attach_methods(index: &mut Index<'_>) {
    let (mut attached, mut traits) = (Vec::new(), Vec::new());
    for (file, symbols, _) in index.files().filter(|(.., language)| matches!(language, Language::Go | Language::Rust)) {
        let local = |expression| {
            if let Value::Definition(symbol) = Evaluator::new(index).evaluate(file, expression) {
                Some(symbol)
            } else {
                None
            }
        };
        for (id, definition) in (0..).zip(&symbols.definitions) {
            attached.extend(
                definition
                    .receiver
                    .and_then(local)
                    .map(|holder| ((holder, symbols.text(definition.name)), Symbol { file, id })),
            );
        }
        traits.extend(
            symbols.implementations.iter().filter_map(|(subject, base)| Some((local(*subject)?, local(*base)))),
        );
    }
    attached.into_iter().for_each(|(key, method)| index.attached.entry(key).or_default().push(method));
    traits.into_iter().for_each(|(subject, base)| index.traits.entry(subject).or_default().push(base));
}

fn overridden_by(index: &Index<'_>, file: FileId, symbols: &Symbols) -> Vec<Symbol> {
    let replaced = |method: &Definition| {
        let class = method.parent.filter(|class| {
            symbols.definition(*class).kind == Kind::Class && !symbols.definition(*class).bases.is_empty()
        })?;
        Evaluator::new(index).inherited(Symbol { file, id: class }, symbols.text(method.name), true).ok()?.names
    };
    symbols.definitions.iter().filter_map(replaced).collect()
}

struct FileCalls<'i, 'a> {
    index: &'i Index<'a>,
    file: FileId,
    symbols: &'a Symbols,
    language: Language,
    meanings: Vec<Meaning<'a>>,
    dependencies: Vec<Dependency>,
    unknown: Vec<UnknownCall<'a>>,
}

impl<'i, 'a> FileCalls<'i, 'a> {
    fn read(
        index: &'i Index<'a>,
        file: FileId,
        symbols: &'a Symbols,
        language: Language,
    ) -> (Vec<Dependency>, Vec<UnknownCall<'a>>) {
        let mut meanings: Vec<Meaning<'a>> = Vec::with_capacity(symbols.expressions.len());
        for expression in &symbols.expressions {
            meanings.push(Evaluator::new(index).step(file, *expression, |_, base| meanings[base as usize].value));
        }
        let mut calls =
            Self { index, file, symbols, language, meanings, dependencies: Vec::new(), unknown: Vec::new() };
        symbols.uses.iter().for_each(|used| calls.add_use(used));
        (0..).zip(&symbols.definitions).for_each(|(id, definition)| calls.add_implied(Symbol { file, id }, definition));
        calls.dependencies.sort_unstable();
        calls.dependencies.dedup_by_key(|it| (it.from, it.to));
        (calls.dependencies, calls.unknown)
    }

    fn depend(&mut self, from: NodeId, target: Symbol, line: u32) {
        let (symbols, definition) = self.index.definition(target);
        // In Go, each platform's file may have its own version of a name.
        let name = symbols.text(definition.name);
        let twins = self
            .index
            .go_package(target.file)
            .and_then(|(folder, package)| self.index.package_names.get(&(folder, package, name)));
        let targets =
            twins.filter(|twins| twins.contains(&target)).map_or(std::slice::from_ref(&target), Vec::as_slice);
        let nodes = targets
            .iter()
            .map(|target| self.index.node(*target))
            .filter(|to| *to != from && definition.kind != Kind::Namespace);
        self.dependencies.extend(nodes.map(|to| Dependency { from, to, line }));
    }

    fn add_use(&mut self, used: &Use) {
        let enclosing = used.owner.map_or(self.file.0, |id| self.index.node(Symbol { file: self.file, id }));
        let meaning = self.meanings[used.expression as usize];
        let direct = if let Value::Definition(symbol) = meaning.value { Some(symbol) } else { None };
        meaning.names.into_iter().chain(direct).for_each(|target| self.depend(enclosing, target, used.line));
        let Some(callee) = used.callee.map(|callee| self.symbols.text(callee)) else { return };

        let mut evaluator = Evaluator::new(self.index);
        let constructor = if self.language == Language::Python { "__init__" } else { "constructor" };
        let (target, reason) = match evaluator.settled(meaning.value) {
            Value::Definition(class) if evaluator.kind(class) == Kind::Class => {
                (evaluator.inherited(class, constructor, false).ok().and_then(|it| it.names), None)
            }
            Value::Definition(function) => (Some(function), None),
            Value::Super(class) => (evaluator.inherited(class, constructor, true).ok().and_then(|it| it.names), None),
            Value::Instance(class) => {
                let method = evaluator.inherited(class, "__call__", false).ok().and_then(|it| it.names);
                (method, method.is_none().then_some(UnknownReason::CallableValue))
            }
            Value::Module(file) => match evaluator.offered(file, "default") {
                Some(Value::Definition(symbol)) => (Some(symbol), None),
                _ => (None, Some(UnknownReason::CallableValue)),
            },
            Value::External => (None, None),
            // A constant made by external code names whatever of ours went into it.
            Value::Foreign if direct.is_some() => (None, None),
            Value::Foreign => match last_name(callee) {
                Some((name, true)) if meaning.names.is_none() => (
                    None,
                    self.index.member_names.contains(&(self.language, name)).then_some(UnknownReason::UnknownReceiver),
                ),
                Some((name, _)) if self.language == Language::Rust && name.starts_with(char::is_uppercase) => {
                    (None, None)
                }
                _ => (None, Some(UnknownReason::CallableValue)),
            },
            Value::Unknown(_) if direct.is_some() => (None, Some(UnknownReason::CallableValue)),
            Value::Unknown(reason) => (None, Some(reason)),
            Value::Folder(_) => (None, Some(UnknownReason::CallableValue)),
        };
        target.into_iter().for_each(|target| self.depend(enclosing, target, used.line));
        let is_virtual = reason.is_none() && meaning.is_virtual;
        let reason = reason.or(is_virtual.then_some(UnknownReason::UnknownReceiver));
        self.unknown.extend(reason.map(|reason| UnknownCall {
            file: self.file,
            enclosing,
            line: used.line,
            callee,
            reason,
            is_virtual,
        }));
    }

    /// What a definition depends on though no call says so.
    fn add_implied(&mut self, symbol: Symbol, definition: &Definition) {
        let (node, name, line) = (self.index.node(symbol), self.symbols.text(definition.name), definition.line);
        let named = |expression: &u32| self.meanings[*expression as usize];
        let (receiver, bases): (_, Vec<_>) =
            (definition.receiver.as_ref().map(named), definition.bases.iter().map(named).collect());
        let alias = definition.value.as_ref().map(named).filter(|_| definition.kind == Kind::Constant);
        bases
            .iter()
            .chain(&alias)
            .filter_map(|meaning| meaning.names)
            .for_each(|target| self.depend(node, target, line));
        if definition.receiver.is_none() && bases.iter().any(|base| matches!(base.value, Value::Unknown(_))) {
            let reason = UnknownReason::UnresolvedBase;
            self.unknown.push(UnknownCall {
                file: self.file,
                enclosing: node,
                line,
                callee: name,
                reason,
                is_virtual: false,
            });
        }

        // The language itself runs special methods, and other crates' code runs the methods of their traits.
        let is_special = name == "constructor" || (name.starts_with("__") && name.ends_with("__"));
        let holder = match (definition.parent, receiver.and_then(|receiver| receiver.names)) {
            (_, Some(holder)) if bases.first().is_some_and(|base| base.names.is_none()) => Some(holder),
            (Some(id), None) if is_special || self.symbols.definition(id).kind == Kind::Constant => {
                Some(Symbol { id, ..symbol })
            }
            _ => None,
        };
        holder.into_iter().for_each(|holder| self.depend(self.index.node(holder), symbol, line));
    }
}
