//! Finds definitions and variables, and gives every node and token its definition.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::nesting::innermost;
use super::symbols::{Builder, Declaration, Known, Variable};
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
fn leading(whole: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let previous = move |node: &Node<'_>| {
        let earlier = whole.syntax.node(node.index.checked_sub(1)?);
        earlier.lineage().find(|it| {
            it.parent() == whole.parent() && it.index != 0 && it.index != whole.parent().index
        })
    };
    std::iter::successors(previous(&whole), previous).take_while(|node| {
        matches!(node.kind(), "attribute_item" | "decorator") || node.role() == Role::Comment
    })
}

/// What is written around a declaration that may change its meaning.
fn decorators<'a>(node: Node<'a>, whole: Node<'a>) -> Vec<&'a str> {
    let mut found: Vec<_> = leading(whole).chain(whole.children()).collect();
    if node != whole {
        found.extend(node.children());
    }
    found.retain(|it| matches!(it.kind(), "attribute_item" | "decorator"));
    let mut texts: Vec<_> = found
        .iter()
        .filter_map(|it| it.first_part())
        .map(Node::text)
        .collect();
    let options = node.field("superclasses").into_iter().flat_map(Node::parts);
    texts.extend(
        options
            .filter(|it| it.field_text("name") == Some("metaclass"))
            .map(Node::text),
    );
    texts
        .iter()
        .map(|text| &text[..text.floor_char_boundary(LONGEST_DECORATOR)])
        .collect()
}

fn function_around(node: Node<'_>) -> Option<Node<'_>> {
    node.lineage()
        .skip(1)
        .find(|above| above.role() == Role::Callable)
}

/// The plain name in a type such as `&mut a::Stack<T>` or `*Stack[T]`.
fn type_name(written: Node<'_>) -> &str {
    let names = written.walk(|node| !matches!(node.kind(), "type_arguments" | "lifetime"));
    names
        .filter(|node| matches!(node.kind(), "type_identifier" | "primitive_type"))
        .last()
        .map_or("_", Node::text)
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
        let mut ids = FxHashMap::default();
        for node in declaring.iter().copied() {
            while open.pop_if(|(end, _)| *end <= node.span().start).is_some() {}
            let declaration = (self.rules.declaration)(node)
                .filter(|it| open.len() < DEEPEST && it.name.len() < 256);
            let Some(declaration) = declaration else {
                for variable in (self.rules.variables)(node) {
                    self.variables
                        .entry(variable.name)
                        .or_default()
                        .push(variable);
                }
                continue;
            };

            let decorators = decorators(node, declaration.whole);
            let parent = open.last().map(|(_, id)| *id);
            let qualified = self.qualified_name(&declaration, parent);
            let id = *ids
                .entry(qualified)
                .or_insert(self.symbols.definitions.len() as DefinitionId);
            match self.symbols.definitions.get_mut(id as usize) {
                Some(earlier) => {
                    (earlier.is_repeated, earlier.last_line) = (true, node.last_line())
                }
                None => self.add_definition(node, &declaration, &decorators, qualified, parent),
            }
            for decorator in decorators {
                let text = self.text(decorator);
                self.symbols.definitions[id as usize].decorators.push(text);
            }
            self.put_in_scope(id, &declaration, parent);

            let whole = declaration.whole;
            open.push((whole.span().end, id));
            let start = leading(whole).last().unwrap_or(whole).span().start;
            declared.push(Declared {
                id,
                span: start..whole.span().end,
                declaration,
            });
        }
        for same_name in self.variables.values_mut() {
            same_name.sort_by_key(|variable| variable.scope.start);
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
        if let Some(receiver) = declaration.receiver {
            name.extend([type_name(receiver), "."]);
            if let Some(implemented) = declaration.bases.first() {
                name.extend(["<", type_name(*implemented), ">."]);
            }
        }
        self.text(name + declaration.name)
    }

    fn add_definition(
        &mut self,
        node: Node<'a>,
        declaration: &Declaration<'a>,
        decorators: &[&str],
        qualified: TextId,
        parent: Option<DefinitionId>,
    ) {
        let signature = self.signature(declaration, decorators);
        let mut parameter_names = Vec::new();
        if signature.is_none() {
            for parameter in declaration
                .function
                .and_then(|it| it.field("parameters"))
                .into_iter()
                .flat_map(Node::parts)
            {
                let name = parameter.leaves().find(|leaf| leaf.kind() == "identifier");
                parameter_names.extend(name.map(|name| self.text(name.text())));
            }
        }
        let definition = Definition {
            name: self.text(declaration.name),
            qualified,
            kind: declaration.kind,
            line: node.line(),
            last_line: node.last_line(),
            scope: self.scope(node),
            digest: 0,
            nameless_digest: 0,
            header_digest: 0,
            parent,
            is_local: function_around(declaration.whole).is_some(),
            is_repeated: false,
            is_lexical: node.kind().ends_with("class_declaration")
                || node.kind() == "export_statement" && declaration.kind != Kind::Function
                || node.parent().kind() == "lexical_declaration",
            decorators: Vec::new(),
            signature,
            parameter_names,
            receiver: None,
            bases: Vec::new(),
            value: None,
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
        let mut parameters = Vec::new();
        for (name, passing, is_optional) in written.list {
            parameters.push(Parameter {
                name: self.text(name),
                passing,
                is_optional,
            });
        }
        Some(Signature {
            receiver: written.receiver,
            parameters,
        })
    }

    /// Inside a function or a TypeScript namespace, a definition is found by scope, as a variable is.
    fn put_in_scope(
        &mut self,
        id: DefinitionId,
        declaration: &Declaration<'a>,
        parent: Option<DefinitionId>,
    ) {
        let parent_kind = parent.map(|parent| self.symbols.definition(parent).kind);
        let scope = match function_around(declaration.whole) {
            _ if matches!(declaration.kind, Kind::Method | Kind::Property) => None,
            None if parent_kind == Some(Kind::Namespace) && self.scopes.is_empty() => {
                Some(declaration.whole.parent())
            }
            function => function,
        };
        if let Some(scope) = scope {
            let variable = Variable {
                name: declaration.name,
                scope: scope.span(),
                known: Known::Definition(id),
            };
            self.variables
                .entry(declaration.name)
                .or_default()
                .push(variable);
        }
    }

    /// Fills in what needs every scope to be known: types and bases.
    pub(super) fn describe(&mut self, syntax: &'a Syntax<'_>, declared: Vec<Declared<'a>>) {
        for Declared {
            id, declaration, ..
        } in declared
        {
            if let Some(receiver) = declaration.receiver {
                self.extend_type(type_name(receiver));
            }
            self.symbols.definitions[id as usize].receiver = declaration
                .receiver
                .map(|receiver| self.named_type(receiver, 0));
            let bases: Vec<_> = declaration
                .bases
                .iter()
                .map(|base| self.named_type(*base, 0))
                .collect();
            let value = (!matches!(declaration.value, Known::Nothing))
                .then(|| self.agreed(&[declaration.value], 0));
            let opaque = self.intern(Expression::Opaque);
            let definition = &mut self.symbols.definitions[id as usize];
            definition.bases.extend(bases);
            definition.value = match (definition.value, value) {
                (Some(first), Some(other))
                    if first != other && definition.kind == Kind::Constant =>
                {
                    Some(opaque)
                }
                (first, other) => first.or(other),
            };
        }
        for block in syntax.nodes_of(&["impl_item"]) {
            if let Some((subject, base)) = block.field("type").zip(block.field("trait")) {
                self.extend_type(type_name(subject));
                let implementation = (self.named_type(subject, 0), self.named_type(base, 0));
                self.symbols.implementations.push(implementation);
            }
        }
    }
}
