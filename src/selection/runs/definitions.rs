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
            let is_constructor = self
                .layout
                .nodes
                .semantics
                .names
                .rules(self.file)
                .constructs(self.symbols.text(definition.name));
            let is_read =
                is_decorated || is_open[id as usize] || (in_such_a_class && is_constructor);
            self.has_live_types
                .push(self.testing.runtime.runs_types(is_read));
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
            self.add_asked_member((node, definition), holder, word);
        } else if let Some(parent) = definition.parent
            && !matches!(self.symbols.holder(id), Some(Holder::Module(_)))
        {
            self.add(self.node(parent), node);
        }
        if let Some(holder) = holder {
            self.add(self.layout.whole(holder), node);
        }
        if is_member || !definition.is_local {
            self.add_trigger(node, holder.unwrap_or(self.file.0), &trigger);
        }
        let is_test = self
            .testing
            .fixtures
            .as_ref()
            .is_some_and(|rules| (rules.is_test)(self.symbols.text(definition.name)));
        if is_test || matches!(trigger, Trigger::Fixture { .. }) {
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
    fn add_asked_member(
        &mut self,
        (node, member): (NodeId, &Definition),
        holder: Option<NodeId>,
        word: u32,
    ) {
        let asked = self.layout.member(word);
        self.edges
            .joint
            .push((asked, holder.unwrap_or(self.file.0), node));
        if let Some(holder) = holder
            && self.testing.runtime.calls_unasked(member)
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
            if self
                .testing
                .runtime
                .is_client_fixture(self.symbols.text(*name))
            {
                self.add(node, self.layout.request());
            }
            if let Some(word) = self.layout.words.number(self.symbols.text(*name)) {
                self.add(node, self.layout.spelled(word));
            }
        }
    }

    /// Whether another package may call any of the class's methods.
    fn add_class(&mut self, id: DefinitionId, class: &Definition) -> bool {
        let (layout, node) = (self.layout, self.node(id));
        let semantics = &layout.nodes.semantics;
        let lineage = semantics.lineage(Symbol {
            file: self.file,
            id,
        });
        let declaring = self.testing.runtime.on_declaring(semantics, &lineage.types);
        let declarer = match class.parent {
            Some(parent) if class.is_local => self.node(parent),
            _ => self.file.0,
        };
        for hook in &declaring.runs {
            self.add(declarer, layout.nodes.node(*hook));
        }
        if declaring.registers {
            self.add(declarer, node);
        }
        for base in lineage.types[1..]
            .iter()
            .map(|base| layout.nodes.node(*base))
        {
            self.edges
                .plain
                .extend([(node, base), (layout.whole(node), layout.whole(base))]);
            self.edges
                .joint
                .push((layout.whole(base), node, layout.whole(node)));
        }
        if lineage.types.len() > 1 {
            self.edges.joint.push((layout.subclasses(), declarer, node));
        }
        // Built-in collections are read as literals, and call nothing.
        let is_passive = |(file, base): (FileId, ExpressionId)| {
            semantics
                .symbols(file)
                .is_some_and(|symbols| is_literal(symbols, base))
                || semantics
                    .base_name(file, base)
                    .is_some_and(self.testing.is_passive_base)
        };
        !lineage
            .foreign_places
            .iter()
            .all(|written| written.is_some_and(is_passive))
    }
}

fn is_literal(symbols: &Symbols, base: ExpressionId) -> bool {
    match symbols.expression(base) {
        Expression::Index(generic) => is_literal(symbols, generic),
        other => other == Expression::Literal,
    }
}
