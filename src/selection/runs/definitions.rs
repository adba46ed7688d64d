//! When a definition runs though no use names it: as a method, a fixture, a hook, or a part of another.

use super::uses::Reader;
use crate::graph::calls::NodeId;
use crate::languages::testing::Trigger;
use crate::model::index::ExpressionId;
use crate::model::index::uses::Marks;
use crate::model::index::{Definition, DefinitionId, Expression, Holder, Kind, Symbols};
use crate::model::view::FileId;
use crate::semantic::Symbol;
use crate::semantic::Value;

/// What the bases of a class, and theirs, do with it.
#[derive(Default)]
struct Ancestry {
    /// Another package is among them, and may call any method.
    is_open: bool,
    /// What runs for each new subclass, and whether that may keep a list of them.
    hooks: Vec<Symbol>,
    metaclasses: Vec<Symbol>,
    is_registered: bool,
    local: Vec<Symbol>,
}

impl<'a> Reader<'_, 'a> {
    pub fn add_definitions(&mut self) {
        let mut is_open = vec![false; self.symbols.definitions.len()];
        for used in self.symbols.uses() {
            let Some(owner) = used.owner else { continue };
            let (definition, node) = (self.symbols.definition(owner), self.node(owner));
            let is_foreign = matches!(
                self.references.get(used.expression).value,
                Value::External | Value::Foreign
            );
            if used.marks.contains(Marks::IN_BASE | Marks::IN_TYPE) && is_foreign {
                is_open[owner as usize] = true;
            }
            // Loading hands what is written in such a constant to a function, which may run it or keep it.
            if definition.kind == Kind::Constant
                && used.marks.contains(Marks::IN_LOAD_CALL | Marks::DEFERRED)
            {
                self.add(self.file.0, node);
            }
        }
        for (id, definition) in (0..).zip(&self.symbols.definitions) {
            if definition.kind == Kind::Class {
                is_open[id as usize] |= self.add_class(id, definition);
            }
            if is_open[id as usize] {
                self.add(self.node(id), self.layout.whole(self.node(id)));
            }
            let trigger = (self.testing.trigger)(self.symbols, definition);
            // Validators and injectors read the annotations of what they decorate or are a base of.
            let is_decorated = !definition.decorators.is_empty()
                && matches!(trigger, Trigger::Loading | Trigger::Holder);
            let in_such_a_class = definition
                .parent
                .is_some_and(|class| self.has_live_types[class as usize]);
            let is_constructor = matches!(
                self.symbols.text(definition.name),
                "constructor" | "__init__"
            );
            let is_read =
                is_decorated || is_open[id as usize] || (in_such_a_class && is_constructor);
            self.has_live_types
                .push(self.testing.is_compiled || is_read);
            self.add_definition(id, definition, trigger);
        }
    }

    /// The class or type that a member belongs to, if that is one of the view's own.
    fn holder(&self, definition: &Definition) -> Option<NodeId> {
        let nodes = self.layout.nodes;
        let Some(receiver) = definition.receiver else {
            let parent = definition
                .parent
                .filter(|parent| self.symbols.definition(*parent).kind == Kind::Class);
            return parent.map(|class| self.node(class));
        };
        let holder = self.references.get(receiver).value.definition()?;
        let declared = holder.definition(&nodes.semantics);
        let is_alias =
            declared.value.is_some() || !self.references.get(receiver).alternatives.is_empty();
        (declared.kind == Kind::Type && !is_alias).then(|| nodes.node(holder))
    }

    fn add_definition(
        &mut self,
        id: DefinitionId,
        definition: &'a Definition,
        trigger: Trigger<'a>,
    ) {
        let (node, holder) = (self.node(id), self.holder(definition));
        let parent_kind = definition
            .parent
            .map(|parent| self.symbols.definition(parent).kind);
        let is_member = holder.is_some()
            || definition.receiver.is_some()
            || parent_kind == Some(Kind::Interface);
        self.add_implied(node, definition);
        if is_member
            && let Some(word) = self.layout.words.number(self.symbols.text(definition.name))
        {
            self.add_asked_member(node, holder, word);
        } else if let Some(parent) = definition.parent
            && (parent_kind != Some(Kind::Namespace) || !self.testing.is_compiled)
        {
            self.add(self.node(parent), node);
        }
        if let Some(holder) = holder {
            self.add(self.layout.whole(holder), node);
        }
        if is_member || !definition.is_local {
            self.add_trigger(node, holder.unwrap_or(self.file.0), &trigger);
        }
        let asks_for_fixtures = matches!(trigger, Trigger::Fixture { .. })
            || self.symbols.text(definition.name).starts_with("test");
        if asks_for_fixtures && !self.testing.is_compiled {
            self.add_fixture_requests(node, definition);
        }
    }

    /// A method brings its receiver's type, and a constant what it stands for.
    fn add_implied(&mut self, node: NodeId, definition: &Definition) {
        let mut implied = Vec::new();
        if let Some(receiver) = definition.receiver {
            implied.extend(self.references.get(receiver).named());
        }
        if let Some(value) = definition.value
            && definition.kind == Kind::Constant
        {
            implied.extend(self.references.get(value).names);
        }
        for symbol in implied {
            self.add(node, self.layout.nodes.node(symbol));
        }
    }

    /// A member runs once its holder is reached and some code asks for its name.
    fn add_asked_member(&mut self, node: NodeId, holder: Option<NodeId>, word: u32) {
        let asked = self.layout.member(word);
        self.edges
            .joint
            .push((asked, holder.unwrap_or(self.file.0), node));
        if let Some(holder) = holder
            && !self.testing.is_compiled
        {
            self.edges.unless_asked.push((asked, holder, node));
        }
    }

    /// `context` is the class that holds the definition, or else its file.
    fn add_trigger(&mut self, node: NodeId, context: NodeId, trigger: &Trigger<'a>) {
        let layout = self.layout;
        match *trigger {
            Trigger::Nothing => {}
            Trigger::Loading | Trigger::Holder => self.add(context, node),
            Trigger::Word(name) => {
                if let Some(word) = layout.words.number(name) {
                    self.edges.joint.push((layout.spelled(word), context, node));
                }
            }
            Trigger::Fixture { name, is_automatic } => {
                if let Some(word) = layout.words.number(name) {
                    self.edges.joint.push((layout.spelled(word), context, node));
                    // One that nothing asks for replaces a plug-in's fixture.
                    self.edges
                        .unless_asked
                        .push((layout.member(word), context, node));
                }
                if is_automatic {
                    self.add(context, node);
                }
            }
        }
    }

    fn add_fixture_requests(&mut self, node: NodeId, definition: &Definition) {
        let parameters = definition.signature.iter().flat_map(|it| &it.parameters);
        for name in parameters
            .map(|it| &it.name)
            .chain(definition.written_parameters.iter().map(|it| &it.name))
        {
            if let Some(word) = self.layout.words.number(self.symbols.text(*name)) {
                self.add(node, self.layout.spelled(word));
            }
        }
    }

    /// Whether another package may call any of the class's methods.
    fn add_class(&mut self, id: DefinitionId, class: &Definition) -> bool {
        let (layout, node) = (self.layout, self.node(id));
        let ancestry = self.ancestry(Symbol {
            file: self.file,
            id,
        });
        let declarer = match class.parent {
            Some(parent) if class.is_local => self.node(parent),
            _ => self.file.0,
        };
        for hook in ancestry.hooks.iter().chain(&ancestry.metaclasses) {
            self.add(declarer, layout.nodes.node(*hook));
        }
        if ancestry.is_registered {
            self.add(declarer, node);
        }
        for base in ancestry.local.iter().map(|base| layout.nodes.node(*base)) {
            self.edges
                .plain
                .extend([(node, base), (layout.whole(node), layout.whole(base))]);
            self.edges
                .joint
                .push((layout.whole(base), node, layout.whole(node)));
        }
        if !ancestry.local.is_empty() {
            self.edges.joint.push((layout.subclasses(), declarer, node));
        }
        ancestry.is_open
    }

    fn metaclass_of(&self, class: Symbol) -> Option<Value> {
        let semantics = &self.layout.nodes.semantics;
        let (symbols, definition) = semantics.definition(class);
        let written = symbols
            .decorators(definition)
            .find_map(|it| it.strip_prefix("metaclass"))?;
        let name = written.trim_start_matches([' ', '=']);
        let lookup = semantics.names.lookup_inside(class.file.into(), name);
        (!name.ends_with("ABCMeta")).then(|| semantics.value_of_lookup(lookup))
    }

    fn ancestry(&self, class: Symbol) -> Ancestry {
        let semantics = &self.layout.nodes.semantics;
        let lineage = semantics.lineage(class);
        // Built-in collections are read as literals, and call nothing.
        let is_passive = |(file, base): (FileId, ExpressionId)| {
            semantics
                .symbols(file)
                .is_some_and(|symbols| is_literal(symbols, base))
                || semantics
                    .base_name(file, base)
                    .is_some_and(self.testing.is_passive_base)
        };
        let mut ancestry = Ancestry {
            is_open: !lineage
                .foreign_places
                .iter()
                .all(|written| written.is_some_and(is_passive)),
            local: lineage.types[1..].to_vec(),
            ..Ancestry::default()
        };
        for next in lineage.types {
            let symbols = next.symbols(semantics);
            if let Some(metaclass) = self.metaclass_of(next) {
                ancestry.metaclasses.extend(metaclass.definition());
                let registers = |meta: Symbol| {
                    ["__new__", "__init__"]
                        .iter()
                        .any(|name| semantics.inherited(Value::Definition(meta), name).is_ok())
                };
                ancestry.is_registered |= metaclass.definition().is_none_or(registers);
            }
            if next != class
                && let Some(id) =
                    symbols.declared_in(Holder::Definition(next.id), "__init_subclass__")
            {
                ancestry.hooks.push(Symbol { id, ..next });
                ancestry.is_registered = true;
            }
        }
        ancestry
    }
}

fn is_literal(symbols: &Symbols, base: ExpressionId) -> bool {
    match symbols.expression(base) {
        Expression::Index(generic) => is_literal(symbols, generic),
        other => other == Expression::Literal,
    }
}
