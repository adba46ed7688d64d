//! Turns code into `Expression`s, replacing each local variable with what is written of it.

use std::ops::Range;

use super::symbols::{Builder, Step};
use crate::model::index::scopes::{BindingId, BindingKind, ScopeKind};
use crate::model::index::types::{Access, Opening, Wrapper};
use crate::model::index::uses::Marks;
use crate::model::index::{DefinitionId, Expression, ExpressionId, Kind};
use crate::syntax::tree::Node;

/// Chains of calls and of variables are followed this far, which also bounds the recursion.
const DEEPEST: usize = 24;
impl<'a> Builder<'a> {
    pub fn intern(&mut self, expression: Expression) -> ExpressionId {
        *self.expressions.entry(expression).or_insert_with(|| {
            self.symbols.expressions.push(expression);
            self.symbols.expressions.len() as ExpressionId - 1
        })
    }

    /// The definition that a binding declares, if it declares one.
    fn definition_of(&self, id: BindingId) -> Option<DefinitionId> {
        let binding = self.binder.binding(id);
        let own = [binding.node, binding.node.parent()]
            .into_iter()
            .find_map(|it| self.definitions.get(&it.index));
        own.copied().filter(|own| {
            self.symbols.text(self.symbols.definition(*own).name) == binding.node.text()
        })
    }

    /// Whether the name at a node is no use of anything: it declares, or it means a plain variable.
    pub fn is_variable(&mut self, at: Node<'a>) -> bool {
        match self.binder.reference_at(at).map(|it| it.binding) {
            Some(Some(id)) => self.variable(id, 0).is_some() && self.definition_of(id).is_none(),
            other => other.is_none(),
        }
    }

    pub fn expression(&mut self, node: Node<'a>, depth: usize) -> ExpressionId {
        self.apply((self.rules.step)(node), node, depth)
    }

    /// The expression that names a written type.
    pub fn named_type(&mut self, written: Node<'a>, depth: usize) -> ExpressionId {
        match (self.rules.core_of_type)(written) {
            Step::Through(inner) if depth < DEEPEST => self.named_type(inner, depth + 1),
            Step::Wrap(_, Wrapper::Sequence | Wrapper::Map) => self.intern(Expression::Literal),
            Step::Wrap(inner, wrapper) if depth < DEEPEST => {
                let inner = self.named_type(inner, depth + 1);
                self.wrap(
                    inner,
                    if wrapper == Wrapper::Partial {
                        wrapper
                    } else {
                        Wrapper::Unsure
                    },
                )
            }
            step => self.apply(step, written, depth),
        }
    }

    /// The expression of a value of a written type.
    pub fn value_of_type(&mut self, written: Node<'a>, depth: usize) -> ExpressionId {
        match (self.rules.core_of_type)(written) {
            Step::Through(inner) if depth < DEEPEST => self.value_of_type(inner, depth + 1),
            Step::Wrap(inner, Wrapper::Sequence | Wrapper::Map)
                if self.is_own_container(written, inner) =>
            {
                self.intern(Expression::Opaque)
            }
            Step::Wrap(inner, wrapper) if depth < DEEPEST => {
                let inner = self.value_of_type(inner, depth + 1);
                self.wrap(inner, wrapper)
            }
            step => {
                let class = self.apply(step, written, depth);
                self.intern(Expression::Instance(class))
            }
        }
    }

    /// A `HashMap` or an `Array` that the file declares need not work as the standard one does.
    fn is_own_container(&self, written: Node<'a>, contents: Node<'a>) -> bool {
        let is_head =
            |it: &Range<usize>| it.start == written.span().start && it.end <= contents.span().start;
        let head = self
            .binder
            .reference_at(written)
            .filter(|it| is_head(&it.span));
        head.and_then(|it| it.binding)
            .is_some_and(|it| self.binder.binding(it).kind == BindingKind::Type)
    }

    pub fn apply(&mut self, step: Step<'a>, node: Node<'a>, depth: usize) -> ExpressionId {
        let depth = depth + 1;
        let expression = match step {
            _ if depth > DEEPEST => Expression::Opaque,
            Step::Name(name) => return self.name(name, node, depth),
            Step::Path(read) => return read(self, node, depth),
            Step::Unknown => Expression::Opaque,
            Step::Through(inner) => return self.object(inner, depth),
            Step::Wrap(inner, wrapper) => {
                let inner = self.expression(inner, depth);
                return self.wrap(inner, wrapper);
            }
            Step::Open(inner, opening) => Expression::Opened(self.object(inner, depth), opening),
            Step::Result(callee, position) => {
                Expression::Result(self.expression(callee, depth), position)
            }
            Step::Shape(describe) => Expression::Local(self.shape(node, describe, depth)),
            Step::Select(object, name, access) => {
                Expression::Member(self.object(object, depth), self.text(name), access)
            }
            Step::OwnType => return self.own_type(node),
            Step::Own => Expression::Instance(self.own_type(node)),
            Step::Macro(name) => Expression::Macro(self.text(name)),
            Step::Super => self
                .around(node)
                .find(|id| self.symbols.definition(*id).kind == Kind::Class)
                .map_or(Expression::Opaque, Expression::Super),
            Step::Literal => Expression::Literal,
            Step::Reflective => Expression::Reflective,
            Step::Member(object, name) => {
                Expression::Member(self.object(object, depth), self.text(name), Access::Any)
            }
            Step::Requested(name) => Expression::Requested(self.text(name)),
            Step::Call(_)
                if let Some(inner) = (self.rules.results.passed_through)(self, node, depth) =>
            {
                return inner;
            }
            Step::Call(callee) => Expression::Call(self.expression(callee, depth)),
            Step::Construct(class) => Expression::Instance(self.expression(class, depth)),
            Step::Index(object) => Expression::Index(self.expression(object, depth)),
            Step::Cast(written) => return self.value_of_type(written, depth),
            Step::Tokens(_) | Step::Other => Expression::Computed,
        };
        self.intern(expression)
    }

    pub fn name(&mut self, name: &'a str, at: Node<'a>, depth: usize) -> ExpressionId {
        let binding = self.binder.reference_at(at).and_then(|it| it.binding);
        binding
            .and_then(|id| self.variable(id, depth))
            .unwrap_or_else(|| {
                let (name, home) = (
                    self.text(name),
                    binding.map(|id| self.binder.binding(id).scope),
                );
                self.intern(Expression::Name(
                    name,
                    self.binder
                        .lookup_scope(self.binder.scope_of[at.index as usize], home),
                ))
            })
    }

    /// What is written of a variable. `None` for an import or a module's own definition, which are looked up by name.
    fn variable(&mut self, id: BindingId, depth: usize) -> Option<ExpressionId> {
        if let Some(settled) = self.variables.get(&id) {
            return *settled;
        }
        let same = Vec::from_iter(self.binder.same_variable(id));
        let is_in_module =
            self.binder.scope(self.binder.binding(id).scope).kind == ScopeKind::Module;
        let is_looked_up = |id: &BindingId| {
            let binding = self.binder.binding(*id);
            let is_item = self.definition_of(*id).is_some()
                || binding.kind == BindingKind::Type
                || binding.marks.contains(Marks::ALTERNATIVE);
            binding.kind == BindingKind::Import || (is_in_module && is_item)
        };
        if same.iter().any(is_looked_up) {
            self.variables.extend(same.iter().map(|it| (*it, None)));
            return None;
        }
        // A variable that is defined by itself, as in `node = node.next`, is unknown while it is being worked out.
        let mut settled = self.intern(Expression::Opaque);
        self.variables
            .extend(same.iter().map(|it| (*it, Some(settled))));
        if let Some(definition) = same.iter().find_map(|it| self.definition_of(*it)) {
            settled = self.intern(Expression::Local(definition));
        } else {
            let nodes = same.iter().map(|it| self.binder.binding(*it).node);
            let written: Vec<_> = nodes
                .map(|node| ((self.rules.variable)(node), node))
                .collect();
            let agreed = self.agreed(&written, depth);
            // Calling a variable is calling a value, however that was computed.
            settled = match self.symbols.expression(agreed) {
                Expression::Computed => settled,
                Expression::Index(whole) => self.intern(Expression::Opened(whole, Opening::Item)),
                // Only a type checker knows what a variable is between its assignments.
                _ if written.len() > 1 || self.binder.rebindable.contains(&id) => {
                    self.wrap(agreed, Wrapper::Unsure)
                }
                _ => agreed,
            };
        }
        self.variables
            .extend(same.iter().map(|it| (*it, Some(settled))));
        Some(settled)
    }

    /// The type whose method a node is in.
    pub fn own_type(&mut self, at: Node<'_>) -> ExpressionId {
        let method = self
            .around(at)
            .map(|id| self.symbols.definition(id))
            .find(|it| matches!(it.kind, Kind::Method | Kind::Property));
        let class = self.around(at).find(|id| {
            matches!(
                self.symbols.definition(*id).kind,
                Kind::Class | Kind::Interface | Kind::Type
            )
        });
        match (
            method.and_then(|method| method.receiver),
            method.and_then(|method| method.parent).or(class),
        ) {
            // Methods of two types that are named alike are kept as one definition.
            (Some(receiver), _) if method.is_some_and(|it| it.is_repeated) => {
                self.wrap(receiver, Wrapper::Unsure)
            }
            (Some(receiver), _) => receiver,
            (None, class) => self.intern(class.map_or(Expression::Opaque, Expression::Local)),
        }
    }

    /// A written type settles what a variable is. Without one, every value that it is given must be alike.
    pub fn agreed(&mut self, written: &[(Step<'a>, Node<'a>)], depth: usize) -> ExpressionId {
        let typed = written
            .iter()
            .find(|(step, _)| matches!(step, Step::Cast(_)));
        let mut values = Vec::new();
        for (step, node) in typed.map_or(written, std::slice::from_ref) {
            if !matches!(step, Step::Through(value) if self.rules.placeholders.contains(&value.text()))
            {
                values.push(self.apply(*step, *node, depth));
                values.dedup();
            }
        }
        match values[..] {
            [only] => only,
            _ => self.intern(Expression::Opaque),
        }
    }
}
