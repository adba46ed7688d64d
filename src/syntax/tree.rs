//! A syntax tree as a flat list in document order, so that no pass needs recursion or a second cursor walk.

use crate::model::index::scopes::ScopeId;
use std::ops::Range;

use super::grammar::{Grammar, Role};
use crate::base::text::Lines;
use crate::model::facts::{Form, Import, Timing};
use crate::model::index::scopes::Position;

/// Hostile nesting must not make a walk up from every node quadratic. The binder takes what lies deeper for unknown.
pub const DEEPEST_LOOKUP: usize = 256;

#[derive(Clone, Copy)]
pub struct Raw {
    pub kind: u16,
    pub field: u16,
    pub start: u32,
    pub end: u32,
    pub parent: u32,
    /// The index just past the last descendant.
    pub after: u32,
    pub role: Role,
    pub is_named: bool,
    pub is_missing: bool,
}

pub struct Syntax<'a> {
    pub text: &'a str,
    pub lines: Lines,
    pub grammar: &'static Grammar,
    pub raw: Vec<Raw>,
    /// The nodes below the root that are more than keywords or punctuation. Most passes want no others.
    pub named: Vec<u32>,
    /// The kind of each of those, packed for quick searches.
    pub named_kinds: Vec<u16>,
    /// The error nodes and the tokens that the parser made up, in order.
    pub errors: Vec<u32>,
    /// The words that a mask kept from the grammar. Each may declare a name, or use one.
    pub hidden_words: Vec<Range<usize>>,
    /// The nodes that a mask made up, to stand where the grammar wants a name.
    pub fillers: Vec<u32>,
}

impl Syntax<'_> {
    #[inline]
    pub fn node(&self, index: u32) -> Node<'_> {
        Node {
            syntax: self,
            index,
        }
    }

    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.root().descendants()
    }

    pub fn named_nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.named.iter().map(|index| self.node(*index))
    }

    /// The nodes of some kinds, in order. This is several times faster than asking each node for its kind.
    pub fn nodes_of<'s>(&'s self, kinds: &[&str]) -> impl Iterator<Item = Node<'s>> + use<'s> {
        let is_wanted = self.grammar.mask_of(kinds);
        let kinds = self.named_kinds.iter().zip(&self.named);
        kinds
            .filter(move |(kind, _)| is_wanted.get(usize::from(**kind)) == Some(&true))
            .map(|(_, index)| self.node(*index))
    }

    /// The indices of the nodes that pass a quick test. It has no branch, which would be mispredicted at most nodes.
    pub fn indices_where(&self, test: impl Fn(u32, &Raw) -> bool) -> Vec<u32> {
        let mut indices = vec![0; self.raw.len()];
        let mut count = 0;
        for (index, raw) in (0..).zip(&self.raw) {
            indices[count] = index;
            count += usize::from(test(index, raw));
        }
        indices.truncate(count);
        indices
    }

    /// The last node that starts at or before an offset.
    pub fn node_at(&self, offset: usize) -> Node<'_> {
        self.node(
            self.raw
                .partition_point(|raw| raw.start as usize <= offset)
                .saturating_sub(1) as u32,
        )
    }

    /// The top-level statements, those stranded in an error node too.
    pub fn statements(&self) -> impl Iterator<Item = Node<'_>> {
        self.root().children().flat_map(|node| {
            let stranded = node.is_error().then(|| node.children());
            stranded
                .into_iter()
                .flatten()
                .chain((!node.is_error()).then_some(node))
        })
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub syntax: &'a Syntax<'a>,
    pub index: u32,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'a> Node<'a> {
    #[inline]
    pub fn raw(self) -> &'a Raw {
        &self.syntax.raw[self.index as usize]
    }

    /// "" for keywords and punctuation, which are told apart by their text.
    #[inline]
    pub fn kind(self) -> &'static str {
        self.syntax.grammar.kind(self.raw().kind).0
    }

    #[inline]
    pub fn role(self) -> Role {
        self.raw().role
    }

    /// Whether it is more than a keyword or punctuation.
    #[inline]
    pub fn is_named(self) -> bool {
        self.raw().is_named
    }

    /// The name under which the parent holds this node, or "".
    #[inline]
    pub fn field_name(self) -> &'static str {
        self.syntax.grammar.field(self.raw().field)
    }

    pub fn is_error(self) -> bool {
        self.raw().kind == u16::MAX
    }

    #[inline]
    pub fn is_leaf(self) -> bool {
        self.raw().after == self.index + 1
    }

    pub fn has_error(self) -> bool {
        let errors = &self.syntax.errors;
        errors
            .get(errors.partition_point(|error| *error < self.index))
            .is_some_and(|error| *error < self.raw().after)
    }

    #[inline]
    pub fn span(self) -> Range<usize> {
        self.raw().start as usize..self.raw().end as usize
    }

    #[inline]
    pub fn text(self) -> &'a str {
        self.syntax.text.get(self.span()).unwrap_or("")
    }

    pub fn line(self) -> u32 {
        self.syntax.lines.line_of(self.span().start)
    }

    pub fn position(self) -> Position {
        let (line, column) = self.syntax.lines.position_of(self.span().start);
        Position { line, column }
    }

    pub fn last_line(self) -> u32 {
        self.syntax
            .lines
            .line_of(self.span().end.saturating_sub(1).max(self.span().start))
    }

    /// The root is its own parent.
    #[inline]
    pub fn parent(self) -> Self {
        self.syntax.node(self.raw().parent)
    }

    /// This node and those above it, nearest first.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |node| (node.index != 0).then(|| node.parent()))
            .take(DEEPEST_LOOKUP)
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.children_from(self.index + 1)
    }

    fn children_from(self, first: u32) -> impl Iterator<Item = Self> {
        let inside = move |index: u32| (index < self.raw().after).then(|| self.syntax.node(index));
        std::iter::successors(inside(first), move |child| inside(child.raw().after))
    }

    /// The children that are neither punctuation, keywords nor comments.
    pub fn parts(self) -> impl Iterator<Item = Self> {
        self.children().filter(Self::is_part)
    }

    fn is_part(&self) -> bool {
        self.is_named() && self.role() != Role::Comment
    }

    /// The parts of its parent that come after it.
    pub fn later_parts(self) -> impl Iterator<Item = Self> {
        self.parent()
            .children_from(self.raw().after)
            .filter(Self::is_part)
    }

    /// How many of its parent's parts come before it.
    pub fn rank(self) -> usize {
        self.parent()
            .parts()
            .position(|own| own == self)
            .unwrap_or(0)
    }

    pub fn first_part(self) -> Option<Self> {
        self.parts().next()
    }

    pub fn part(self, kind: &str) -> Option<Self> {
        self.children().find(|child| child.kind() == kind)
    }

    #[inline]
    pub fn fields(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.children()
            .filter(move |child| child.field_name() == name)
    }

    #[inline]
    pub fn field(self, name: &'static str) -> Option<Self> {
        self.fields(name).next()
    }

    pub fn field_text(self, name: &'static str) -> Option<&'a str> {
        self.field(name).map(Node::text)
    }

    pub fn has_keyword(self, keyword: &str) -> bool {
        self.children()
            .any(|child| !child.is_named() && child.text() == keyword)
    }

    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index + 1..self.raw().after).map(|index| self.syntax.node(index))
    }

    /// This node and its descendants, leaving out what is inside those that `enter` refuses.
    pub fn walk(self, enter: impl Fn(Self) -> bool) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), move |node| {
            let next = if enter(*node) {
                node.index + 1
            } else {
                node.raw().after
            };
            (next < self.raw().after).then(|| self.syntax.node(next))
        })
    }

    /// The tokens, with each string whole and no comments.
    pub fn leaves(self) -> impl Iterator<Item = Self> {
        let whole = |node: Self| matches!(node.role(), Role::Atom | Role::Comment);
        self.walk(move |node| !whole(node)).filter(move |node| {
            (node.is_leaf() || whole(*node))
                && node.role() != Role::Comment
                && !node.span().is_empty()
        })
    }

    /// An import that loads at once and takes no names, placed at this node.
    pub fn import(self, specifier: &str, form: Form) -> Import {
        Import::new(specifier, form, self.line(), self.last_line())
    }
}

impl Import {
    pub fn new(specifier: &str, form: Form, line: u32, last_line: u32) -> Self {
        let (timing, selectors) = (Timing::Load, Vec::new());
        Self {
            specifier: specifier.into(),
            line,
            last_line,
            form,
            timing,
            is_optional: false,
            is_conditional: false,
            scope: ScopeId::FILE,
            selectors,
        }
    }
}
