//! Finds definitions and variables, and gives every node and token its definition.

use std::ops::Range;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Builder, Declaration, Known, Variable};
use crate::base::digest::Digest;
use crate::model::facts::symbols::{Definition, DefinitionId, Kind};
use crate::model::language::Language;
use crate::syntax::grammar::Role;
use crate::syntax::tokens::tokenise;
use crate::syntax::tree::{Node, Syntax};

/// What is nested deeper counts as part of the definition around it.
const DEEPEST: usize = 16;

pub struct Declared<'a> {
    id: DefinitionId,
    span: Range<usize>,
    declaration: Declaration<'a>,
}

/// Attributes and decorators are siblings of what they apply to.
fn with_attributes(whole: Node<'_>) -> Range<usize> {
    let previous = |node: &Node<'_>| {
        let earlier = whole.syntax.node(node.index.checked_sub(1)?);
        earlier.lineage().find(|it| it.parent() == whole.parent() && it.index != 0 && it.index != whole.parent().index)
    };
    let leading = std::iter::successors(previous(&whole), previous);
    let leading = leading
        .take_while(|node| matches!(node.kind(), "attribute_item" | "decorator") || node.role() == Role::Comment);
    leading.last().map_or(whole.span().start, |first| first.span().start)..whole.span().end
}

/// The plain name in a type such as `&mut a::Stack<T>` or `*Stack[T]`.
fn type_name(written: Node<'_>) -> &str {
    let names = written.walk(|node| !matches!(node.kind(), "type_arguments" | "lifetime"));
    names.filter(|node| matches!(node.kind(), "type_identifier" | "primitive_type")).last().map_or("_", Node::text)
}

/// For each of the ascending offsets, the innermost definition around it.
fn sweep(declared: &[Declared<'_>], offsets: impl Iterator<Item = usize>) -> Vec<Option<DefinitionId>> {
    let (mut rest, mut open) = (declared.iter().peekable(), Vec::<&Declared<'_>>::new());
    let owner = |offset: usize| {
        open.extend(std::iter::from_fn(|| rest.next_if(|next| next.span.start <= offset)));
        while open.pop_if(|inner| inner.span.end <= offset).is_some() {}
        open.last().map(|inner| inner.id)
    };
    offsets.map(owner).collect()
}

impl<'a> Builder<'a> {
    pub(super) fn declare(&mut self, syntax: &'a Syntax<'_>) -> Vec<Declared<'a>> {
        let (mut declared, mut open, mut ids) = (Vec::new(), Vec::<(usize, DefinitionId)>::new(), FxHashMap::default());
        for node in syntax.nodes().filter(|node| !node.kind().is_empty()) {
            while open.pop_if(|(end, _)| *end <= node.span().start).is_some() {}
            let Some(declaration) =
                (self.rules.declaration)(node).filter(|it| open.len() < DEEPEST && it.name.len() < 256)
            else {
                (self.rules.variables)(node)
                    .into_iter()
                    .for_each(|variable| self.variables.entry(variable.name).or_default().push(variable));
                continue;
            };
            let parent = open.last().map(|(_, id)| *id);
            let above = parent.map(|parent| self.symbols.text(self.symbols.definition(parent).qualified).to_owned());
            let implemented =
                declaration.receiver.and(declaration.bases.first()).map(|base| format!("<{}>", type_name(*base)));
            let parts =
                [above.as_deref(), declaration.receiver.map(type_name), implemented.as_deref(), Some(declaration.name)];
            let qualified = self.text(&parts.into_iter().flatten().collect::<Vec<_>>().join("."));
            let function = declaration.whole.lineage().skip(1).find(|above| above.role() == Role::Callable);
            let id = *ids.entry(qualified).or_insert(self.symbols.definitions.len() as DefinitionId);
            if id as usize == self.symbols.definitions.len() {
                let (name, kind, line, is_local) =
                    (self.text(declaration.name), declaration.kind, node.line(), function.is_some());
                let definition = Definition {
                    name,
                    qualified,
                    kind,
                    line,
                    digest: 0,
                    parent,
                    is_local,
                    receiver: None,
                    bases: Vec::new(),
                    value: None,
                };
                self.symbols.definitions.push(definition);
            }

            // Inside a function or an inline module, a definition is found by scope like a variable.
            let is_in_namespace = parent.is_some_and(|parent| self.symbols.definition(parent).kind == Kind::Namespace);
            let scope = if is_in_namespace { Some(declaration.whole.parent()) } else { function };
            if let Some(scope) = scope.filter(|_| !matches!(declaration.kind, Kind::Method | Kind::Property)) {
                let variable = Variable { name: declaration.name, scope: scope.span(), known: Known::Definition(id) };
                self.variables.entry(declaration.name).or_default().push(variable);
            }
            open.push((declaration.whole.span().end, id));
            declared.push(Declared { id, span: with_attributes(declaration.whole), declaration });
        }
        self.variables.values_mut().for_each(|same_name| same_name.sort_by_key(|variable| variable.scope.start));
        declared.sort_by_key(|it| it.span.start);
        self.owners = sweep(&declared, syntax.raw.iter().map(|raw| raw.start as usize));
        declared
    }

    /// Fills in what needs every scope to be known: types, bases and digests.
    pub(super) fn describe(&mut self, syntax: &'a Syntax<'_>, declared: Vec<Declared<'a>>) {
        self.digest(syntax, &declared);
        for Declared { id, declaration, .. } in declared {
            self.symbols.definitions[id as usize].receiver =
                declaration.receiver.map(|receiver| self.named_type(receiver, 0));
            let bases: Vec<_> = declaration.bases.iter().map(|base| self.named_type(*base, 0)).collect();
            let value = (!matches!(declaration.value, Known::Nothing)).then(|| self.agreed(&[declaration.value], 0));
            let opaque = self.intern(crate::model::facts::symbols::Expression::Opaque);
            let definition = &mut self.symbols.definitions[id as usize];
            definition.bases.extend(bases);
            definition.value = match (definition.value, value) {
                (Some(first), Some(other)) if first != other && definition.kind == Kind::Constant => Some(opaque),
                (first, other) => first.or(other),
            };
        }
        for block in syntax.nodes().filter(|node| node.kind() == "impl_item") {
            if let Some((subject, base)) = block.field("type").zip(block.field("trait")) {
                let implementation = (self.named_type(subject, 0), self.named_type(base, 0));
                self.symbols.implementations.push(implementation);
            }
        }
    }

    fn digest(&mut self, syntax: &Syntax<'_>, declared: &[Declared<'_>]) {
        let tokens = tokenise(syntax, &[]).0;
        let (mut outside, mut previous) = (Digest::default(), None);
        for (token, owner) in tokens.iter().zip(sweep(declared, tokens.iter().map(|token| token.start as usize))) {
            // Only Python's layout has meaning of its own, and not where it leads in from another definition.
            let has_layout = syntax.grammar.language == Language::Python && previous.replace(owner) == Some(owner);
            let (text, lead) = (&syntax.text.as_bytes()[token.span()], if has_layout { token.lead.0 } else { 1 });
            match owner.map(|id| &mut self.symbols.definitions[id as usize]).filter(|it| it.kind != Kind::Namespace) {
                Some(definition)
                    if matches!(text, b";" | b",") && matches!(definition.kind, Kind::Class | Kind::Interface) => {}
                Some(definition) => {
                    definition.digest = xxh3_64_with_seed(text, definition.digest.wrapping_add(lead.into()))
                }
                None => [text, &[lead]].into_iter().for_each(|part| outside.add(part)),
            }
        }
        self.symbols.outside = outside.fingerprint();
    }
}
