//! Finds definitions, and gives every node and token its definition.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::nesting::innermost;
use super::spelling::{self, spelled};
use super::symbols::WrittenParameter;
use super::symbols::{Builder, Declaration, Step};
use crate::model::index::ExpressionId;
use crate::model::index::types::{Modifiers, Wrapper};
use crate::model::index::uses::{Parameter, Signature};
use crate::model::index::{Definition, DefinitionId, Expression, Kind, TextId};
use crate::syntax::grammar::Role;
use crate::syntax::tree::{Node, Syntax};

/// What is nested deeper counts as part of the definition around it.
const DEEPEST: usize = 16;
const LONGEST_DECORATOR: usize = 200;

pub struct Declared<'a> {
    id: DefinitionId,
    span: Range<usize>,
    declaration: Declaration<'a>,
}

/// The attributes, decorators and comments that stand before a node, nearest first. They are its siblings.
pub fn leading(whole: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let previous = move |node: &Node<'_>| {
        let earlier = whole.syntax.node(node.index.checked_sub(1)?);
        earlier.lineage().find(|it| {
            it.parent() == whole.parent() && it.index != 0 && it.index != whole.parent().index
        })
    };
    std::iter::successors(previous(&whole), previous)
        .take_while(|node| matches!(node.role(), Role::Attribute | Role::Comment))
}

/// What is written around a declaration that may change its meaning.
fn decorators<'a>(node: Node<'a>, declaration: &Declaration<'a>) -> Vec<&'a str> {
    let whole = declaration.whole;
    let around = leading(whole)
        .chain(whole.children())
        .chain(node.children().filter(|_| node != whole));
    let texts = around
        .filter(|it| it.role() == Role::Attribute)
        .filter_map(Node::first_part)
        .map(Node::text);
    texts
        .chain(declaration.option)
        .map(|text| &text[..text.floor_char_boundary(LONGEST_DECORATOR)])
        .collect()
}

pub fn spans_of(declared: &[Declared<'_>]) -> Vec<(Range<usize>, Option<DefinitionId>)> {
    declared
        .iter()
        .map(|it| (it.span.clone(), Some(it.id)))
        .collect()
}

impl<'a> Builder<'a> {
    pub(super) fn declare(
        &mut self,
        syntax: &'a Syntax<'_>,
        declaring: &[Node<'a>],
    ) -> Vec<Declared<'a>> {
        let mut declared = Vec::new();
        let mut open = Vec::<(usize, DefinitionId)>::new();
        let (mut ids, mut first_nodes) = (FxHashMap::default(), FxHashMap::default());
        for node in declaring.iter().copied() {
            while open.pop_if(|(end, _)| *end <= node.span().start).is_some() {}
            let declaration = (self.rules.declaration)(node)
                .filter(|it| open.len() < DEEPEST && it.name.len() < 256);
            let Some(declaration) = declaration else {
                continue;
            };

            let decorators = decorators(node, &declaration);
            let parent = open.last().map(|(_, id)| *id);
            let qualified = self.qualified_name(&declaration, parent);
            let id = *ids
                .entry(qualified)
                .or_insert(self.symbols.definitions.len() as DefinitionId);
            let first = *first_nodes.entry(id).or_insert(node);
            match self.symbols.definitions.get_mut(id as usize) {
                Some(earlier) => {
                    if declaration.function.is_some() {
                        let headers = (!earlier.is_repeated)
                            .then_some(first)
                            .into_iter()
                            .chain([node]);
                        earlier
                            .spellings
                            .overloads
                            .extend(headers.map(spelling::header));
                    }
                    (earlier.is_repeated, earlier.last_line) = (true, node.last_line());
                    earlier.span = node.raw().start..node.raw().end;
                }
                None => self.add_definition(node, &declaration, &decorators, qualified, parent),
            }
            for decorator in decorators {
                let text = self.text(decorator);
                self.symbols.definitions[id as usize].decorators.push(text);
            }
            self.definitions.insert(node.index, id);

            let whole = declaration.whole;
            open.push((whole.span().end, id));
            let start = leading(whole).last().unwrap_or(whole).span().start;
            declared.push(Declared {
                id,
                span: start..whole.span().end,
                declaration,
            });
        }
        declared.sort_by_key(|it| it.span.start);
        self.owners = innermost(&spans_of(&declared), None, &syntax.raw, |raw| raw.start);
        declared
    }

    fn qualified_name(
        &mut self,
        declaration: &Declaration<'a>,
        parent: Option<DefinitionId>,
    ) -> TextId {
        if parent.is_none() && declaration.receiver.is_none() {
            return self.text(declaration.name);
        }
        let mut name = String::new();
        if let Some(parent) = parent {
            name.extend([
                self.symbols.text(self.symbols.definition(parent).qualified),
                ".",
            ]);
        }
        name.extend(
            declaration
                .receiver
                .into_iter()
                .flat_map(|(_, own)| [own, "."]),
        );
        name.extend(
            declaration
                .implemented
                .into_iter()
                .flat_map(|base| ["<", base, ">."]),
        );
        self.text(name + declaration.name)
    }

    pub(super) fn add_definition(
        &mut self,
        node: Node<'a>,
        declaration: &Declaration<'a>,
        decorators: &[&str],
        qualified: TextId,
        parent: Option<DefinitionId>,
    ) {
        let signature = self.signature(declaration, decorators);
        let undecorated = declaration
            .function
            .filter(|_| signature.is_none())
            .and_then(|it| (self.rules.parameters)(it, &[]));
        let written_parameters = undecorated
            .into_iter()
            .flat_map(|it| it.list)
            .map(|written| self.parameter(written))
            .collect();
        let function = declaration.function.filter(|function| *function != node);
        let mut modifiers =
            self.modifiers(node) | function.map(self.rules.modifiers).unwrap_or_default();
        if declaration
            .function
            .is_some_and(|function| self.yields(function))
        {
            modifiers |= Modifiers::GENERATOR;
        }
        let type_parameters = || {
            node.field("type_parameters")
                .into_iter()
                .flat_map(Node::parts)
        };
        let definition = Definition {
            name: self.text(declaration.name),
            qualified,
            kind: declaration.kind,
            line: node.line(),
            last_line: node.last_line(),
            span: node.raw().start..node.raw().end,
            scope: self
                .binder
                .module_around(self.binder.scope_of[node.index as usize]),
            digest: 0,
            declared_digest: 0,
            loaded_digest: 0,
            parent,
            is_local: declaration
                .whole
                .lineage()
                .skip(1)
                .any(|above| above.role() == Role::Callable),
            is_repeated: false,
            is_lexical: declaration.is_lexical,
            decorators: Vec::new(),
            signature,
            written_parameters,
            receiver: None,
            bases: Vec::new(),
            value: None,
            results: None,
            parameter_values: Vec::new(),
            type_parameters: (
                type_parameters()
                    .filter(|it| it.field("value").or(it.field("default_type")).is_none())
                    .count() as u32,
                type_parameters().count() as u32,
            ),
            modifiers,
            choices: declaration
                .choices
                .iter()
                .map(|choice| self.text(*choice))
                .collect(),
            spellings: spelling::of_declaration(node, declaration, modifiers),
        };
        self.symbols.definitions.push(definition);
    }

    fn signature(
        &mut self,
        declaration: &Declaration<'a>,
        decorators: &[&str],
    ) -> Option<Signature> {
        let function = declaration
            .function
            .filter(|it| !it.field("parameters").is_some_and(Node::has_error))?;
        let written = (self.rules.parameters)(function, decorators)?;
        Some(Signature {
            receiver: written.receiver,
            parameters: written
                .list
                .into_iter()
                .map(|written| self.parameter(written))
                .collect(),
        })
    }

    fn parameter(&mut self, written: WrittenParameter<'a>) -> Parameter {
        let WrittenParameter {
            name,
            passing,
            is_optional,
            written_type,
            default,
        } = written;
        Parameter {
            name: self.text(name),
            passing,
            is_optional,
            written_type: written_type.map(spelled),
            default: default.map(spelled),
        }
    }

    /// Fills in what needs every definition to be known: types and bases.
    pub(super) fn describe(&mut self, declared: Vec<Declared<'a>>) {
        for Declared {
            id, declaration, ..
        } in declared
        {
            self.describe_one(id, declaration, 0);
        }
    }

    pub(super) fn describe_one(
        &mut self,
        id: DefinitionId,
        declaration: Declaration<'a>,
        depth: usize,
    ) {
        if let Some((_, name)) = declaration.receiver {
            self.extend_type(name);
        }
        // First, since `Self` in the signature means it.
        self.symbols.definitions[id as usize].receiver = declaration
            .receiver
            .map(|(written, _)| self.named_type(written, depth));
        let bases: Vec<_> = declaration
            .bases
            .iter()
            .map(|base| self.named_type(*base, depth))
            .collect();
        let mut value = (!matches!(declaration.value, Step::Unknown))
            .then(|| self.agreed(&[(declaration.value, declaration.whole)], depth));
        let modifiers = self.symbols.definition(id).modifiers;
        if let Some(function) = declaration.function {
            let values = self.values_of(function, modifiers);
            self.describe_display(id, &values);
            if value.is_none() {
                value = self.inferred(&values, depth);
                self.symbols.definitions[id as usize]
                    .modifiers
                    .set(Modifiers::INFERRED, value.is_some());
            }
        }
        let is_promised = |value: &ExpressionId| {
            matches!(
                self.symbols.expression(*value),
                Expression::Wrapped(_, Wrapper::Future)
            )
        };
        if modifiers.gives_future()
            && let Some(result) = value.filter(|value| !is_promised(value))
        {
            value = Some(self.wrap(result, Wrapper::Future));
        }
        let results = declaration.results.as_ref().map(|all| {
            all.iter()
                .map(|written| self.value_of_type(*written, depth))
                .collect()
        });
        let opaque = self.intern(Expression::Opaque);
        let decorators = Vec::from_iter(
            declaration
                .function
                .into_iter()
                .flat_map(|function| decorators(function, &declaration)),
        );
        let parameters = declaration
            .function
            .and_then(|function| (self.rules.parameters)(function, &decorators))
            .map(|written| written.list)
            .unwrap_or_default();
        let informs = self.rules.informs_arguments;
        let types = parameters
            .into_iter()
            .map(|parameter| parameter.written_type.filter(|written| informs(*written)));
        let parameter_values = types
            .map(|written| written.map_or(opaque, |written| self.value_of_type(written, depth)))
            .collect();

        let definition = &mut self.symbols.definitions[id as usize];
        (definition.results, definition.parameter_values) =
            (results.or(definition.results.take()), parameter_values);
        definition.bases.extend(bases);
        definition.value = match (definition.value, value) {
            (Some(first), Some(other)) if first != other && definition.kind == Kind::Constant => {
                Some(opaque)
            }
            (first, other) => first.or(other),
        };
    }
}
