//! What a function gives where no type is written, and what code does with the result of a call.

use rustc_hash::{FxHashMap, FxHashSet};

use super::symbols::{Builder, Declaration, Step};
use crate::model::index::scopes::BindingKind;
use crate::model::index::types::{Form, Modifiers, Opening, Taking, Wrapper};
use crate::model::index::{DefinitionId, Expression, ExpressionId, Field, Kind};
use crate::syntax::grammar::Role;
use crate::syntax::tree::Node;

/// What one language says of results.
pub struct Results {
    /// The kinds of node that `given` is given.
    pub giving_kinds: &'static [&'static str],
    pub given: for<'a> fn(Node<'a>) -> Option<Given<'a>>,
    /// What a value is, if all its parts are written out.
    pub display: for<'a> fn(Node<'a>) -> Option<Display<'a>>,
    /// What the code around a value does with it.
    pub taking: fn(Node<'_>) -> Option<Taking>,
    /// What a call gives, where its callee is known to pass on what it is given.
    pub passed_through: for<'a> fn(&mut Builder<'a>, Node<'a>, usize) -> Option<ExpressionId>,
}

impl Results {
    /// For a language in which every result's type is written.
    pub const WRITTEN: Self = Self {
        giving_kinds: &[],
        given: |_| None,
        display: |_| None,
        taking: |_| None,
        passed_through: |_, _, _| None,
    };
}

#[derive(Clone, Copy)]
pub enum Given<'a> {
    Returned(Node<'a>),
    Yielded(Option<Node<'a>>),
}

pub enum Display<'a> {
    /// Its keys are its members.
    Object(Vec<(&'a str, Step<'a>, Node<'a>)>),
    /// Its keys are read by subscript.
    Mapping(Vec<&'a str>),
    Tuple(usize),
}

impl<'a> Display<'a> {
    fn layout(&self) -> (usize, Vec<&'a str>) {
        let (length, mut keys) = match self {
            Self::Object(entries) => (0, entries.iter().map(|(key, ..)| *key).collect()),
            Self::Mapping(keys) => (0, keys.clone()),
            Self::Tuple(length) => (*length, Vec::new()),
        };
        keys.sort_unstable();
        keys.dedup();
        (length, keys)
    }
}

/// What the functions of a file give, and what its code waits for.
#[derive(Default)]
pub(super) struct Exchanges<'a> {
    /// By the index of each function's node.
    given: FxHashMap<u32, Vec<Given<'a>>>,
    awaited: FxHashSet<&'a str>,
}

impl<'a> Builder<'a> {
    pub(super) fn find_exchanges(&mut self) {
        let (syntax, rules) = (self.binder.syntax, self.rules);
        for node in syntax.nodes_of(rules.results.giving_kinds) {
            if let Some(given) = (rules.results.given)(node)
                && let Some(function) = node.lineage().find(|above| above.role() == Role::Callable)
            {
                self.exchanges
                    .given
                    .entry(function.index)
                    .or_default()
                    .push(given);
            }
        }
        let awaited = syntax
            .nodes_of(rules.flow.awaiting_kinds)
            .filter_map(Node::first_part);
        self.exchanges.awaited = awaited
            .filter(|value| value.is_leaf())
            .map(Node::text)
            .collect();
    }

    pub(super) fn yields(&self, function: Node<'_>) -> bool {
        self.exchanges
            .given
            .get(&function.index)
            .into_iter()
            .flatten()
            .any(|given| matches!(given, Given::Yielded(_)))
    }

    /// The values that a function hands to its caller. What a fixture yields is handed to whoever asks for it.
    pub fn values_of(&self, function: Node<'a>, modifiers: Modifiers) -> Vec<Node<'a>> {
        let value = |given: &Given<'a>| match *given {
            Given::Returned(value) if !modifiers.contains(Modifiers::GENERATOR) => Some(value),
            Given::Yielded(value) if modifiers.contains(Modifiers::REQUESTED) => value,
            _ => None,
        };
        let values = self
            .exchanges
            .given
            .get(&function.index)
            .into_iter()
            .flatten()
            .filter_map(value);
        values
            .filter(|value| !self.rules.placeholders.contains(&value.text()))
            .collect()
    }

    /// The one layout that all of some values are written with.
    fn common_display(&self, values: &[Node<'a>]) -> Option<Display<'a>> {
        let mut displays = values
            .iter()
            .map(|value| (self.rules.results.display)(*value));
        let first = displays.next()??;
        let layout = first.layout();
        displays
            .all(|other| other.is_some_and(|other| other.layout() == layout))
            .then_some(first)
    }

    /// Records the length of the tuple, or the keys of the mapping, that every `return` of a function gives.
    pub(super) fn describe_display(&mut self, id: DefinitionId, values: &[Node<'a>]) {
        match self.common_display(values) {
            Some(Display::Tuple(length)) => {
                let opaque = self.intern(Expression::Opaque);
                self.symbols.definitions[id as usize].results = Some(vec![opaque; length]);
            }
            Some(Display::Mapping(keys)) => {
                let keys = keys.into_iter().map(|key| self.text(key)).collect();
                self.symbols.definitions[id as usize].choices = keys;
            }
            _ => {}
        }
    }

    /// What some returned values agree on, if that leads to a type of the view.
    pub fn inferred(&mut self, values: &[Node<'a>], depth: usize) -> Option<ExpressionId> {
        if let Some(Display::Object(entries)) = self.common_display(values) {
            return Some(self.object_shape(values[0], entries, values.len() == 1, depth));
        }
        let agreed = self.agreed(
            &Vec::from_iter(values.iter().map(|value| (Step::Through(*value), *value))),
            depth,
        );
        let root = self.symbols.steps(agreed).last()?;
        // The function may have narrowed what it was given, and its own object may be of a subtype.
        let is_handed_back = |value: &Node<'a>| match (self.rules.step)(*value) {
            Step::Name(_) => self
                .binder
                .reference_at(*value)
                .and_then(|name| name.binding)
                .is_some_and(|id| self.binder.binding(id).kind == BindingKind::Parameter),
            step => matches!(step, Step::Own),
        };
        let is_named = matches!(
            self.symbols.expression(root),
            Expression::Name(..)
                | Expression::Local(_)
                | Expression::Super(_)
                | Expression::Requested(_)
        );
        let is_unsure = values.iter().any(is_handed_back);
        is_named.then(|| {
            if is_unsure {
                self.wrap(agreed, Wrapper::Unsure)
            } else {
                agreed
            }
        })
    }

    /// Literals with the same keys may hold different things under them, so only a lone one says what.
    fn object_shape(
        &mut self,
        literal: Node<'a>,
        entries: Vec<(&'a str, Step<'a>, Node<'a>)>,
        is_alone: bool,
        depth: usize,
    ) -> ExpressionId {
        let count = self.symbols.definitions.len();
        let class = self.shape(
            literal,
            |node| Declaration::new("{…}", Kind::Shape, node),
            depth,
        );
        for (key, step, node) in entries.into_iter().filter(|_| class as usize == count) {
            let (name, value) = (
                self.text(key),
                self.apply(if is_alone { step } else { Step::Unknown }, node, depth),
            );
            self.symbols.fields.push(Field {
                class,
                name,
                value,
                declared_in: class,
                line: node.line(),
                start: node.raw().start,
                modifiers: Modifiers::empty(),
                written_type: None,
            });
        }
        let shape = self.intern(Expression::Local(class));
        self.intern(Expression::Instance(shape))
    }

    /// Records what is done with a call's result, at the call or at a variable that holds it.
    pub(super) fn read_taking(&mut self, value: Node<'a>, step: Step<'a>) -> Option<()> {
        let taking = (self.rules.results.taking)(value)?;
        let (callee, is_awaited) = match step {
            Step::Call(callee) => (self.expression(callee, 0), false),
            Step::Name(name) if self.exchanges.awaited.contains(name) => return None,
            _ => {
                let whole = self.apply(step, value, 0);
                let call = if let Expression::Opened(call, Opening::Await) =
                    self.symbols.expression(whole)
                {
                    call
                } else {
                    whole
                };
                let Expression::Call(callee) = self.symbols.expression(call) else {
                    return None;
                };
                (callee, call != whole)
            }
        };
        if let Taking::Unpacked { count, allows_more } = taking {
            let application = self.apply_to(callee, Form::Results, value, &[])?;
            (application.positional, application.has_spread) = (count, allows_more);
        }
        if !is_awaited {
            self.apply_to(callee, Form::Taken(taking), value, &[]);
        }
        Some(())
    }
}
