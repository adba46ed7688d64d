//! How a language writes its names and imports, and the edits of import statements that all of them share.

use std::borrow::Cow;
use std::ops::Range;

use crate::base::splice::Splice;
use crate::model::language::Dialect;
use crate::model::view::View;
use crate::semantic::index::definitions::leading;
use crate::syntax::grammar::{Grammar, Role};
use crate::syntax::tree::{Node, Syntax};

pub struct Rewriting {
    /// What to parse, at the offsets of the text.
    pub code: fn(&str, Dialect) -> (Cow<'_, str>, &'static Grammar),
    /// Gives a word another name. `None` where it may not be what it is taken for.
    pub rename: fn(Node<'_>, Sense, &str) -> Option<Splice>,
    /// The place that must repeat a word, as a closing tag does.
    pub echo: fn(Node<'_>) -> Option<Node<'_>>,
    pub statements: for<'s> fn(&'s Syntax<'s>) -> Vec<Statement<'s>>,
    /// The segments of each qualified path, where those are imports too. One that is an item of a statement comes with that item's node.
    pub paths: for<'s> fn(&'s Syntax<'s>, &[Statement<'s>]) -> Vec<Segments<'s>>,
    /// How one file names another when nothing shows a style.
    pub plain_specifier: fn(&View, &str, &str) -> Option<String>,
    /// The specifier, from an importer to a target, in a form that the language can load. `None` where there is none.
    pub loadable: fn(&View, &str, String, &str) -> Option<String>,
    /// Whether a node at the head of a file must stay above its imports.
    pub is_header: fn(Node<'_>) -> bool,
    pub add: fn(&Syntax<'_>, &NewImport<'_>) -> Splice,
    /// Whether the standard library has something of a name.
    pub is_standard: fn(&str) -> bool,
}

pub type Segments<'s> = (Vec<Node<'s>>, Option<Node<'s>>);

/// What a word is renamed as. A shorthand such as `{ size }` is a member and a name, and keeps the other.
#[derive(Clone, Copy, PartialEq)]
pub enum Sense {
    Member,
    Name,
    /// A name by the look of it, in a place where a word may be something else.
    LikelyName,
}

pub struct Statement<'s> {
    pub node: Node<'s>,
    /// Where all its items come from, if it names one place.
    pub module: Option<Node<'s>>,
    pub items: Vec<Item<'s>>,
}

#[derive(Clone, Copy)]
pub struct Item<'s> {
    /// With its alias and its keywords.
    pub node: Node<'s>,
    /// The name that it takes.
    pub name: Node<'s>,
    pub alias: Option<Node<'s>>,
    /// It takes one name of the module, and others like it may follow.
    pub is_named: bool,
}

pub struct NewImport<'n> {
    pub module: &'n str,
    /// Each as it is written in a list.
    pub items: Vec<String>,
    pub taking: Taking<'n>,
    /// A neighbour's import, whose manner a file with none can follow.
    pub sample: Option<String>,
}

#[derive(Clone, Copy)]
pub enum Taking<'n> {
    Values,
    Types,
    DefaultExport,
    /// They are split from this statement, and stand beside it.
    Like(&'n Statement<'n>),
}

pub fn unquoted(string: Node<'_>) -> &str {
    string.text().trim_matches(['"', '\'', '`'])
}

impl<'s> Item<'s> {
    /// One whose node has the fields `name` and `alias`, or is the name itself.
    pub fn of(node: Node<'s>, is_named: bool) -> Self {
        Self {
            node,
            name: node.field("name").unwrap_or(node),
            alias: node.field("alias"),
            is_named,
        }
    }

    pub fn local(&self) -> &'s str {
        self.alias.map_or(unquoted(self.name), Node::text)
    }
}

fn contains(outer: Node<'_>, inner: Node<'_>) -> bool {
    (outer.index..outer.raw().after).contains(&inner.index)
}

fn indentation(node: Node<'_>) -> &str {
    let line = node.syntax.lines.text(node.syntax.text, node.line());
    &line[..line.len() - line.trim_start().len()]
}

/// The lines of a node with their last line break, if they hold nothing else but a comma and a comment.
fn own_lines(node: Node<'_>) -> Option<Range<usize>> {
    let text = node.syntax.text;
    let lines = node.syntax.lines.span(text, node.line(), node.last_line());
    let rest = text
        .get(node.span().end..lines.end)?
        .trim_start_matches([',', ' ', '\t']);
    let is_alone = text[lines.start..node.span().start].trim().is_empty()
        && (rest.is_empty() || rest.starts_with('#') || rest.starts_with("//"));
    is_alone.then(|| lines.start..text.len().min(lines.end + 1))
}

/// The same with the attributes and the documentation above it.
pub fn lines_with_leading(node: Node<'_>) -> Option<Range<usize>> {
    let belongs = |it: &Node<'_>| it.role() == Role::Attribute || it.text().starts_with("///");
    let first = leading(node).take_while(belongs).last().unwrap_or(node);
    Some(node.syntax.lines.start(first.line())..own_lines(node)?.end)
}

/// A line of its own after a node, indented like it.
pub fn line_after(node: Node<'_>, line: &str) -> Splice {
    let end = node
        .syntax
        .lines
        .span(node.syntax.text, node.line(), node.last_line())
        .end;
    Splice::insert(end, format!("\n{}{line}", indentation(node)))
}

impl<'s> Statement<'s> {
    /// `None` where that would take more than the items: an attribute, a neighbour on the line, a block's only statement.
    pub fn without(&self, is_gone: impl Fn(&Item<'s>) -> bool) -> Option<Vec<Splice>> {
        let (gone, kept): (Vec<&Item<'s>>, Vec<_>) = self.items.iter().partition(|it| is_gone(it));
        let holds_kept = |node: Node<'_>| {
            let next = kept.partition_point(|it| it.node.index < node.index);
            kept.get(next).is_some_and(|it| contains(node, it.node))
        };
        if kept.is_empty() {
            let is_needed =
                self.node.parent().index != 0 && self.node.parent().parts().nth(1).is_none();
            return (!is_needed && !self.has_attribute())
                .then(|| own_lines(self.node))?
                .map(|it| vec![Splice::new(it, "")]);
        }
        // A group goes with its last item.
        let widest = |it: &&Item<'s>| it.node.lineage().take_while(|it| !holds_kept(*it)).last();
        let mut elements: Vec<_> = gone.iter().filter_map(widest).collect();
        elements.dedup();
        let spans = elements.into_iter().map(|element| {
            let list = element.parent();
            let mut rest = list.parts().filter(|it| holds_kept(*it));
            // Formatters take the braces off a single path.
            if let ("use_list", Some(only), None) = (list.kind(), rest.next(), rest.next())
                && only.text() != "self"
            {
                return Some(Splice::new(list.span(), only.text()));
            }
            let is_bracketed = list.has_keyword("(") || list.has_keyword("{");
            let earlier = || list.parts().take_while(|it| *it != element).last();
            let mut later = list.parts().filter(|it| it.index > element.index);
            let span = match own_lines(element).filter(|_| is_bracketed) {
                Some(lines) => Some(lines),
                None if list
                    .parts()
                    .any(|it| it.index > element.index && holds_kept(it)) =>
                {
                    Some(element.span().start..later.next()?.span().start)
                }
                None => Some(earlier()?.span().end..element.span().end),
            };
            Some(Splice::new(span?, ""))
        });
        spans.collect()
    }

    pub fn has_attribute(&self) -> bool {
        leading(self.node).any(|it| it.role() == Role::Attribute)
    }

    /// What stands before its items and its module, such as `import type` or `pub use`.
    pub fn head(&self) -> &'s str {
        let first = self
            .node
            .parts()
            .find(|it| it.kind() != "visibility_modifier");
        self.node.syntax.text[self.node.span().start..first.unwrap_or(self.node).span().start]
            .trim_end()
    }
}

impl NewImport<'_> {
    /// Adds its items to a statement of the same kind and block that already takes names from the module.
    pub fn joining(&self, statements: &[Statement<'_>], head: &str) -> Option<Splice> {
        let block = match self.taking {
            Taking::Like(model) => model.node.parent().index,
            Taking::DefaultExport => return None,
            _ => 0,
        };
        let fits = |it: &&Statement<'_>| {
            let is_early = !matches!(self.taking, Taking::Like(model) if model.node.line() < it.node.line() && !are_only_imports_between(model, it, statements));
            it.module.map(unquoted) == Some(self.module)
                && it.head() == head
                && it.node.parent().index == block
                && is_early
        };
        let last = statements
            .iter()
            .filter(fits)
            .find_map(|it| it.items.last().filter(|it| it.is_named))?
            .node;
        let gap = match own_lines(last) {
            Some(_) => format!(",\n{}", indentation(last)),
            None => ", ".into(),
        };
        Some(Splice::insert(
            last.span().end,
            self.items
                .iter()
                .map(|it| gap.clone() + it)
                .collect::<String>(),
        ))
    }

    /// Places a statement beside its model, else after the imports at the head of the file. `is_header` tells what must stay above them.
    pub fn placing(
        &self,
        syntax: &Syntax<'_>,
        statements: &[Statement<'_>],
        is_header: fn(Node<'_>) -> bool,
        line: &str,
    ) -> Splice {
        match self.taking {
            Taking::Like(model) => line_after(model.node, line),
            _ => place_import(syntax, statements, is_header, line),
        }
    }
}

/// Places a statement after the imports at the head of the file.
pub fn place_import(
    syntax: &Syntax<'_>,
    statements: &[Statement<'_>],
    is_header: fn(Node<'_>) -> bool,
    line: &str,
) -> Splice {
    let is_import = |node: &Node<'_>| statements.iter().any(|it| it.node == *node);
    let is_aside = |node: &Node<'_>| matches!(node.role(), Role::Comment | Role::Attribute);
    let head: Vec<_> = syntax
        .statements()
        .take_while(|it| is_import(it) || is_header(*it) || is_aside(it))
        .collect();
    // Any other comment belongs to the code below it.
    let stands_apart = |node: &Node<'_>| {
        node.role() == Role::Comment
            && syntax
                .lines
                .text(syntax.text, node.last_line() + 1)
                .trim()
                .is_empty()
    };
    let header = head.iter().rfind(|it| is_header(**it) || stands_apart(it));
    match (head.iter().copied().rfind(is_import), header) {
        (Some(last), _) => line_after(last, line),
        (None, Some(header)) => line_after(*header, &format!("\n{line}")),
        (None, None) => {
            let first = syntax.statements().next().unwrap_or(syntax.root());
            Splice::insert(
                first.span().start,
                format!("{line}\n\n{}", indentation(first)),
            )
        }
    }
}

fn are_only_imports_between(
    first: &Statement<'_>,
    last: &Statement<'_>,
    statements: &[Statement<'_>],
) -> bool {
    let between = first
        .node
        .parent()
        .parts()
        .filter(|it| (first.node.index..last.node.index).contains(&it.index));
    between
        .into_iter()
        .all(|node| statements.iter().any(|it| it.node == node))
}
