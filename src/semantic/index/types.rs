//! Reads fields, the types that have no name, and the places where code must fit a type.

use std::collections::BTreeMap;

use super::symbols::{Builder, Declaration, Step};
use crate::model::index::types::{Application, Form, Modifiers, Wrapper};
use crate::model::index::uses::Marks;
use crate::model::index::{DefinitionId, Expression, ExpressionId, Field};
use crate::syntax::grammar::Role;
use crate::syntax::tree::Node;

/// The outermost function around a node, or else the file.
fn outermost_function(node: Node<'_>) -> u32 {
    node.lineage()
        .filter(|it| it.role() == Role::Callable)
        .last()
        .map_or(0, |it| it.index)
}

impl<'a> Builder<'a> {
    pub(super) fn find_narrowed(&mut self) {
        for node in self.binder.syntax.nodes_of(self.rules.narrowing_kinds) {
            for tested in (self.rules.narrowed)(node) {
                for place in [0, outermost_function(node) + 1] {
                    self.narrowed
                        .entry((tested.text(), place))
                        .or_insert(tested.index);
                }
            }
        }
    }

    /// The expression of a value whose members are asked for, or that a variable takes over.
    pub fn object(&mut self, node: Node<'a>, depth: usize) -> ExpressionId {
        const LONGEST_TESTED: usize = 200;
        let (value, text) = (self.expression(node, depth), node.text());
        let is_narrowed = text.len() <= LONGEST_TESTED
            && self.narrowed.contains_key(&(text, 0))
            && [1, outermost_function(node) + 1].iter().any(|it| {
                self.narrowed
                    .get(&(text, *it))
                    .is_some_and(|first| *first != node.index)
            });
        if is_narrowed {
            self.wrap(value, Wrapper::Unsure)
        } else {
            value
        }
    }

    pub fn wrap(&mut self, inner: ExpressionId, wrapper: Wrapper) -> ExpressionId {
        match (self.symbols.expression(inner), wrapper) {
            (Expression::Opaque | Expression::Literal, Wrapper::Unsure) => inner,
            _ => self.intern(Expression::Wrapped(inner, wrapper)),
        }
    }

    /// What the text says of a member or a type. One that a macro wraps may be anything.
    pub(super) fn modifiers(&self, node: Node<'_>) -> Modifiers {
        let is_unsure = self.binder.marks[node.index as usize]
            .intersects(Marks::MAY_BE_SUPPLIED | Marks::MAY_DECLARE);
        (self.rules.modifiers)(node)
            | if is_unsure {
                Modifiers::OPEN | Modifiers::OPTIONAL
            } else {
                Modifiers::empty()
            }
    }

    pub fn shape(
        &mut self,
        node: Node<'a>,
        describe: fn(Node<'a>) -> Declaration<'a>,
        depth: usize,
    ) -> DefinitionId {
        if let Some(known) = self.shapes.get(&node.index) {
            return *known;
        }
        let (id, declaration) = (
            self.symbols.definitions.len() as DefinitionId,
            describe(node),
        );
        self.shapes.insert(node.index, id);
        let name = self.text(declaration.name);
        self.add_definition(node, &declaration, &[], name, None);
        let shape = &mut self.symbols.definitions[id as usize];
        shape.is_local = true;
        shape
            .modifiers
            .set(Modifiers::CALLABLE, declaration.function.is_some());
        let end = declaration
            .function
            .and_then(|function| function.field("body"))
            .map_or(node.span().end, |body| body.span().start);
        shape.digest =
            xxhash_rust::xxh3::xxh3_64(&node.syntax.text.as_bytes()[node.span().start..end]);
        self.describe_one(id, declaration, depth);
        id
    }

    /// The class or shape that a field belongs to, and the definition that it is written in.
    fn holder_of_field(&mut self, node: Node<'a>) -> Option<(DefinitionId, DefinitionId)> {
        let inner = self.around(node).next();
        if let Some(shape) = (self.rules.shape_around)(node) {
            let Step::Shape(describe) = (self.rules.core_of_type)(shape) else {
                return None;
            };
            let shape = self.shape(shape, describe, 0);
            return Some((shape, inner.unwrap_or(shape)));
        }
        self.around(node)
            .find(|id| !self.symbols.definition(*id).kind.is_function())
            .zip(inner)
    }

    pub(super) fn read_fields(&mut self, declaring: &[Node<'a>]) {
        let mut found: BTreeMap<_, (DefinitionId, Vec<(Step<'a>, Node<'a>)>)> = BTreeMap::new();
        // One node may declare all the variants of an enum.
        let mut modifiers = BTreeMap::new();
        for node in declaring.iter().copied() {
            for (name, step) in (self.rules.fields)(node) {
                if let Some((class, inner)) = self.holder_of_field(node) {
                    modifiers
                        .entry(node.index)
                        .or_insert_with(|| self.modifiers(node));
                    found
                        .entry((class, name))
                        .or_insert((inner, Vec::new()))
                        .1
                        .push((step, node));
                }
            }
        }
        for ((class, name), (declared_in, written)) in found {
            let is_declaration =
                |it: &Node<'_>| !modifiers[&it.index].contains(Modifiers::UNDECLARED);
            let first = written
                .iter()
                .map(|it| it.1)
                .find(is_declaration)
                .unwrap_or(written[0].1);
            let value = self.agreed(&written, 0);
            let is_overloaded = written.len() > 1
                && matches!(written[0], (Step::Cast(signature), node) if signature == node);
            let field = Field {
                class,
                name: self.text(name),
                value: if is_overloaded {
                    self.wrap(value, Wrapper::Unsure)
                } else {
                    value
                },
                declared_in,
                line: first.line(),
                start: first.raw().start,
                modifiers: modifiers[&first.index],
                written_type: written.iter().find_map(|(step, _)| {
                    if let Step::Cast(written) = step {
                        Some(super::spelling::spelled(*written))
                    } else {
                        None
                    }
                }),
            };
            self.symbols.fields.push(field);
        }
    }

    /// Records an application at a node, unless its subject is certainly not a local type. The caller adds its parts.
    pub fn apply_to(
        &mut self,
        subject: ExpressionId,
        form: Form,
        at: Node<'a>,
        named: &[Node<'a>],
    ) -> Option<&mut Application> {
        let root = self.symbols.steps(subject).last()?;
        let is_named = matches!(
            self.symbols.expression(root),
            Expression::Name(..)
                | Expression::Path(..)
                | Expression::Local(_)
                | Expression::Super(_)
                | Expression::Requested(_)
        );
        if !is_named
            || at.has_error()
            || self.binder.marks[at.index as usize]
                .intersects(Marks::UNSURE | Marks::MAY_BE_SUPPLIED)
        {
            return None;
        }
        let plain = |it: &Node<'a>| it.text().trim_matches(['"', '\'']);
        let named = named
            .iter()
            .map(|it| (self.text(plain(it)), it.position()))
            .collect();
        let owner = self.around(at).next();
        Some(self.applications.push_mut(Application {
            form,
            subject,
            owner,
            line: at.line(),
            positional: 0,
            named,
            has_spread: false,
            is_by_value: false,
        }))
    }

    /// The definition that a node declares.
    pub fn declared_by(&self, node: Node<'_>) -> Option<DefinitionId> {
        self.definitions.get(&node.index).copied()
    }
}
