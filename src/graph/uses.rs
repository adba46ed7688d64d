//! Turns the uses in one file into dependencies between definitions, and into unknown sites.

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::calls::{Dependency, NodeId, Nodes, UnknownCall};
use super::fixtures::FixtureIndex;

use crate::model::index::uses::{Marks, Use};
use crate::model::index::{Definition, Expression, Kind, Symbols, last_name};
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::report::query::UnknownReason;
use crate::semantic::Hook;
use crate::semantic::References;
use crate::semantic::{Meaning, Value};
use crate::semantic::{Semantics, Symbol};

/// What the whole view says of members.
#[derive(Serialize, Deserialize)]
pub struct Members<'a> {
    /// The names of all methods and fields. An object from another package has no others that lead back here.
    #[serde(borrow)]
    names: FxHashSet<(Option<Language>, &'a str)>,
    properties: FxHashSet<(Option<Language>, &'a str)>,
    /// Methods that a subclass replaces.
    overridden: FxHashSet<Symbol>,
    fixtures: FixtureIndex<'a>,
}

/// The method of a base class that this one replaces.
pub fn replaced_by(semantics: &Semantics<'_>, method: Symbol) -> Option<Symbol> {
    let (symbols, definition) = semantics.definition(method);
    let class = definition.parent?;
    if symbols.definition(class).kind != Kind::Class || symbols.definition(class).bases.is_empty() {
        return None;
    }
    let name = symbols.text(definition.name);
    semantics
        .inherited(
            Value::Super(Symbol {
                id: class,
                ..method
            }),
            name,
        )
        .ok()?
        .names
}

impl<'a> Members<'a> {
    pub fn of(nodes: &Nodes<'a>) -> Self {
        let sources = &nodes.sources();
        let replaced = |(file, symbols): &(FileId, &Symbols)| {
            let (file, count) = (*file, symbols.definitions.len() as u32);
            (0..count).filter_map(move |id| replaced_by(&nodes.semantics, Symbol { file, id }))
        };
        let overridden: Vec<_> = sources
            .par_iter()
            .with_min_len(64)
            .flat_map_iter(replaced)
            .collect();
        let (mut names, mut properties) = (FxHashSet::default(), FxHashSet::default());
        for (file, symbols) in sources {
            let language = nodes.semantics.names.view.class(*file).language();
            names.extend(
                symbols
                    .fields
                    .iter()
                    .map(|field| (language, symbols.text(field.name))),
            );
            for member in symbols
                .definitions
                .iter()
                .filter(|it| it.parent.is_some() || it.receiver.is_some())
            {
                names.insert((language, symbols.text(member.name)));
                if member.kind == Kind::Property {
                    properties.insert((language, symbols.text(member.name)));
                }
            }
        }
        Self {
            names,
            properties,
            overridden: overridden.into_iter().collect(),
            fixtures: FixtureIndex::of(nodes, sources),
        }
    }
}

pub struct FileUses<'n, 'a> {
    nodes: &'n Nodes<'a>,
    members: &'n Members<'a>,
    file: FileId,
    language: Option<Language>,
    symbols: &'a Symbols,
    references: References<'a>,
    dependencies: Vec<Dependency>,
    unknown: Vec<UnknownCall<'a>>,
}

impl<'n, 'a> FileUses<'n, 'a> {
    pub fn read(
        nodes: &'n Nodes<'a>,
        members: &'n Members<'a>,
        file: FileId,
    ) -> (Vec<Dependency>, Vec<UnknownCall<'a>>) {
        let Some(symbols) = nodes.symbols(file) else {
            return Default::default();
        };
        let references = References::of(&nodes.semantics, file, symbols);
        let language = nodes.semantics.names.view.class(file).language();
        let (dependencies, unknown) = Default::default();
        let mut uses = Self {
            nodes,
            members,
            file,
            language,
            symbols,
            references,
            dependencies,
            unknown,
        };
        for used in symbols.uses() {
            uses.add_use(used);
        }
        for (id, definition) in (0..).zip(&symbols.definitions) {
            uses.add_implied(Symbol { file, id }, definition);
        }
        uses.dependencies.sort_unstable();
        uses.dependencies
            .dedup_by_key(|it| (it.from, it.to, it.line));
        uses.dependencies
            .extend(members.fixtures.requests(nodes, file, symbols));
        (uses.dependencies, uses.unknown)
    }

    fn depend(&mut self, from: NodeId, target: Symbol, line: u32, is_type_only: bool) {
        let to = self.nodes.node(target);
        if to != from && target.kind(&self.nodes.semantics).is_node() {
            self.dependencies.push(Dependency {
                from,
                to,
                line,
                is_type_only,
            });
        }
    }

    fn add_use(&mut self, used: &Use) {
        let enclosing = used.owner.map_or(self.file.0, |id| {
            self.nodes.node(Symbol {
                file: self.file,
                id,
            })
        });
        let is_type_only = used.marks.contains(Marks::IN_TYPE);
        for target in self
            .references
            .get(used.expression)
            .named()
            .collect::<Vec<_>>()
        {
            self.depend(enclosing, target, used.line, is_type_only);
        }
        let meaning = &self.references.get(used.expression).clone();
        let (text, reason) = match &used.call {
            Some(call) => {
                let callee = self.symbols.text(call.callee);
                let (target, reason) = self.called(meaning, callee);
                if let Some(target) = target {
                    self.depend(enclosing, target, used.line, false);
                }
                (callee, reason)
            }
            None => {
                let name = self.symbols.last_name_of(used.expression).unwrap_or("");
                (name, self.doubt_of_read(used, meaning, name))
            }
        };
        let is_virtual = reason.is_none() && used.call.is_some() && self.is_virtual(used, meaning);
        if is_virtual || reason.is_some() {
            let reason = reason.unwrap_or(UnknownReason::UnknownReceiver);
            let (file, line, is_read) = (self.file, used.line, used.call.is_none());
            self.unknown.push(UnknownCall {
                file,
                enclosing,
                line,
                callee: text,
                reason,
                is_virtual,
                is_read,
            });
        }
    }

    fn is_virtual(&self, used: &Use, meaning: &Meaning) -> bool {
        let Some(method) = meaning.names else {
            return false;
        };
        let is_on_bases = matches!(self.symbols.expression(used.expression), Expression::Member(base, _, _)
            if matches!(self.references.get(base).value, Value::Super(_)));
        let (symbols, definition) = self.nodes.semantics.definition(method);
        let is_abstract = definition
            .parent
            .is_some_and(|holder| symbols.definition(holder).kind == Kind::Interface);
        let is_overridden = meaning.is_on_instance && self.members.overridden.contains(&method);
        !is_on_bases && definition.kind.is_function() && (is_abstract || is_overridden)
    }

    /// Reading `x.name` runs code if `x` has a property of that name.
    fn doubt_of_read(&self, used: &Use, meaning: &Meaning, name: &'a str) -> Option<UnknownReason> {
        let is_member = matches!(
            self.symbols.expression(used.expression),
            Expression::Member(..)
        );
        match meaning.value {
            Value::Unknown(UnknownReason::LookupLimit) => Some(UnknownReason::LookupLimit),
            Value::Unknown(_) | Value::Foreign
                if is_member
                    && meaning.names.is_none()
                    && self.members.properties.contains(&(self.language, name)) =>
            {
                Some(UnknownReason::UnknownReceiver)
            }
            _ => None,
        }
    }

    /// What a call runs besides what its callee names, or why that is not known.
    fn called(
        &self,
        meaning: &Meaning,
        callee: &'a str,
    ) -> (Option<Symbol>, Option<UnknownReason>) {
        let semantics = &self.nodes.semantics;
        let is_named = meaning.value.definition().is_some();
        let value = semantics.settled(meaning.value);
        let constructor = semantics.constructor(value).and_then(|it| it.names);
        let target = match value {
            Value::Definition(class) if class.kind(semantics) == Kind::Class => {
                return (constructor, None);
            }
            Value::Super(_) => return (constructor, None),
            Value::Definition(function) => Some(function),
            Value::Instance(_) | Value::Module(_) => semantics
                .names
                .rules(self.file)
                .call_member()
                .and_then(|member| semantics.member(value, member).names),
            Value::External => return (None, None),
            // A constant made by external code names whatever of ours went into it.
            Value::Foreign if is_named => return (None, None),
            Value::Foreign => return (None, self.doubt_of_foreign(meaning, callee)),
            Value::Unknown(reason) if !is_named => return (None, Some(reason)),
            Value::Unknown(_) | Value::Folder(..) | Value::Wrapped(..) => None,
        };
        (
            target,
            if target.is_some() {
                None
            } else {
                Some(UnknownReason::CallableValue)
            },
        )
    }

    fn doubt_of_foreign(&self, meaning: &Meaning, callee: &'a str) -> Option<UnknownReason> {
        match last_name(callee) {
            Some((name, true)) if meaning.names.is_none() => self
                .members
                .names
                .contains(&(self.language, name))
                .then_some(UnknownReason::UnknownReceiver),
            Some((name, _))
                if self
                    .nodes
                    .semantics
                    .names
                    .rules(self.file)
                    .only_builds(name) =>
            {
                None
            }
            _ => Some(UnknownReason::CallableValue),
        }
    }

    /// What a definition depends on though no call says so.
    fn add_implied(&mut self, symbol: Symbol, definition: &Definition) {
        let (node, name, line) = (
            self.nodes.node(symbol),
            self.symbols.text(definition.name),
            definition.line,
        );
        let bases: Vec<_> = definition
            .bases
            .iter()
            .map(|base| self.references.get(*base).clone())
            .collect();
        let mut named: Vec<_> = bases.iter().filter_map(|base| base.names).collect();
        if definition.kind == Kind::Constant {
            named.extend(
                definition
                    .value
                    .and_then(|value| self.references.get(value).names),
            );
        }
        for target in named {
            self.depend(node, target, line, false);
        }
        if definition.receiver.is_none()
            && bases
                .iter()
                .any(|base| matches!(base.value, Value::Unknown(_)))
        {
            let (file, reason) = (self.file, UnknownReason::UnresolvedBase);
            self.unknown.push(UnknownCall {
                file,
                enclosing: node,
                line,
                callee: name,
                reason,
                is_virtual: false,
                is_read: false,
            });
        }

        // The language itself runs special methods, and other crates' code runs the methods of their traits.
        let is_special =
            self.nodes.semantics.names.rules(self.file).hook(name) == Some(Hook::Special);
        let receiver = definition
            .receiver
            .and_then(|receiver| self.references.get(receiver).names);
        let holder = match (definition.parent, receiver) {
            (_, Some(holder)) if bases.first().is_some_and(|base| base.names.is_none()) => holder,
            (Some(id), None)
                if is_special || self.symbols.definition(id).kind == Kind::Constant =>
            {
                Symbol { id, ..symbol }
            }
            _ => return,
        };
        self.depend(self.nodes.node(holder), symbol, line, false);
    }
}
