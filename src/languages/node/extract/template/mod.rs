//! Turns the markup of a Vue or Svelte component into statements, each at the very bytes where it is written.
//!
//! `<Tag :size="n">{{ a.b }}</Tag>` becomes `;Tag ;size:(n) ;( a.b ) ;Tag`. So the script's grammar, scopes and repairs serve for the template too.

mod svelte;
mod vue;

use std::collections::BTreeSet;
use std::ops::Range;

use tree_sitter::Node;

use crate::base::text::{is_word_byte, pascal_case, word_offsets, words_of};
use crate::languages::checker::is_among;
use crate::model::facts::Name;
use crate::model::language::Dialect;
use crate::syntax::grammar::fill;

/// These cannot be labels.
const KEYWORDS: &str = "abstract async await break case catch class const continue debugger declare default delete do else enum export extends false finally for function if \
    import in instanceof interface let module namespace new null return super switch this throw true try type typeof undefined using var void while with yield";

/// A use of a component.
#[derive(Clone)]
pub struct Element {
    /// Of its name in the code.
    pub offset: usize,
    /// Each prop that it is given, with the offset of its attribute.
    pub props: Vec<(String, usize)>,
    pub has_spread: bool,
}

pub struct Template<'t> {
    text: &'t str,
    /// Blank, but for the statements.
    pub code: Vec<u8>,
    pub elements: Vec<Element>,
    /// The names that the markup uses in a form which no repair can rewrite, or declares for itself.
    pub fixed_names: BTreeSet<Name>,
    /// Whether expressions see the script's names. Without `<script setup>` they see an instance's.
    reads_expressions: bool,
    expressions: Vec<Range<usize>>,
    /// Each variable of a loop or a slot, with the text that sees it.
    locals: Vec<(&'t str, Range<usize>)>,
}

struct Attribute<'t> {
    name: &'t str,
    start: usize,
    /// Inside its quotes or braces.
    value: Option<Range<usize>>,
}

/// One start tag, with the extent of its element.
struct Tag<'t> {
    name: &'t str,
    start: usize,
    attributes: Vec<Attribute<'t>>,
    whole: Range<usize>,
    end_tag: Option<usize>,
}

impl<'t> Template<'t> {
    /// `blocks` are the contents of scripts and styles. `None` for markup that cannot be read.
    pub fn read(
        text: &'t str,
        dialect: Dialect,
        blocks: &[Range<usize>],
        reads_expressions: bool,
    ) -> Option<Self> {
        let (mut markup, mut code) = (text.as_bytes().to_vec(), text.as_bytes().to_vec());
        fill(&mut code, 0..text.len(), b' ');
        let comments = text
            .match_indices("<!--")
            .filter(|(start, _)| blocks.iter().all(|block| !block.contains(start)))
            .filter_map(|(start, _)| Some(start..start + text[start..].find("-->")? + 3));
        blocks
            .iter()
            .cloned()
            .chain(comments)
            .for_each(|span| fill(&mut markup, span, b' '));
        let mut template = Self {
            text,
            code,
            elements: Vec::new(),
            fixed_names: BTreeSet::new(),
            reads_expressions,
            expressions: Vec::new(),
            locals: Vec::new(),
        };
        match dialect {
            Dialect::Vue => vue::read(&mut template, &mut markup)?,
            Dialect::Svelte => svelte::read(&mut template, &mut markup)?,
            _ => return None,
        }
        template.hide_locals();
        Some(template)
    }

    /// The tags of a markup whose expressions have been blanked.
    fn tags(&self, markup: &mut [u8]) -> Option<Vec<Tag<'t>>> {
        // HTML takes `<Input>` for its own `input`, which has no content.
        for at in 1..markup.len() {
            if markup[at].is_ascii_uppercase()
                && (markup[at - 1] == b'<' || markup[..at].ends_with(b"</"))
            {
                markup[at] = b'x';
            }
        }
        let (tree, mut tags) = (crate::syntax::markup::parse(markup)?, Vec::new());
        let mut pending = vec![tree.root_node()];
        while let Some(node) = pending.pop() {
            if matches!(node.kind(), "start_tag" | "self_closing_tag") {
                tags.push(self.tag(node)?);
            } else if node.is_error() && markup[node.byte_range()].contains(&b'<') {
                return None;
            }
            pending.extend(node.named_children(&mut node.walk()));
        }
        tags.reverse();
        Some(tags)
    }

    fn tag(&self, node: Node<'_>) -> Option<Tag<'t>> {
        let attribute = |node: Node<'_>| {
            let (name, value) = (
                node.named_child(0)?,
                node.named_child(1).map(|value| value.byte_range()),
            );
            let is_enclosed = |value: &Range<usize>| {
                self.text[value.start..].starts_with(['"', '\'', '{']) && value.len() > 1
            };
            Some(Attribute {
                name: self.text.get(name.byte_range())?,
                start: name.start_byte(),
                value: value
                    .filter(is_enclosed)
                    .map(|value| value.start + 1..value.end - 1),
            })
        };
        let (name, element) = (node.named_child(0)?, node.parent()?);
        let attributes = node
            .named_children(&mut node.walk())
            .filter(|child| child.kind() == "attribute")
            .filter_map(attribute)
            .collect();
        let end_tag = element
            .named_children(&mut element.walk())
            .last()
            .filter(|last| last.kind() == "end_tag")
            .and_then(|end| end.named_child(0));
        Some(Tag {
            name: self.text.get(name.byte_range())?,
            start: name.start_byte(),
            attributes,
            whole: element.byte_range(),
            end_tag: end_tag.map(|name| name.start_byte()),
        })
    }

    /// Writes over a blank. A line break stays, and parts two statements as well.
    fn put(&mut self, at: usize, byte: u8) {
        if self.code.get(at) == Some(&b' ') {
            self.code[at] = byte;
        }
    }

    fn copy(&mut self, span: Range<usize>) {
        self.code[span.clone()].copy_from_slice(&self.text.as_bytes()[span.clone()]);
        self.expressions.push(span);
    }

    /// An expression, with a bracket on the byte at each side and a separator before those.
    fn enclose(&mut self, span: Range<usize>, [open, close]: [u8; 2]) {
        if self.reads_expressions && !self.text[span.clone()].trim().is_empty() {
            self.put(span.start - 2, b';');
            self.put(span.start - 1, open);
            self.put(span.end, close);
            self.copy(span);
        }
    }

    /// A use of a name that ends at an offset, and is written in another form. The `~` keeps repairs from it.
    fn allude(&mut self, name: &str, end: usize) {
        let start = end - name.len();
        if is_identifier(name) && self.code[start - 1..end].iter().all(|byte| *byte == b' ') {
            self.put(start - 2, b';');
            self.code[start - 1] = b'~';
            self.code[start..end].copy_from_slice(name.as_bytes());
            self.expressions.push(start..end);
        }
        self.fixed_names.insert(name.into());
    }

    /// Uses a tag's name, if it is that of a component.
    fn component(&mut self, tag: &Tag<'_>) -> Option<Element> {
        let offset = if tag.name.contains('-') {
            let name = pascal_case(tag.name);
            self.allude(&name, tag.start + tag.name.len());
            tag.start + tag.name.len() - name.len()
        } else if (tag.name.starts_with(char::is_uppercase) || tag.name.contains('.'))
            && tag.name.split('.').all(is_identifier)
        {
            for start in [tag.start]
                .into_iter()
                .chain(tag.end_tag)
                .filter(|start| self.text[*start..].starts_with(tag.name))
            {
                self.code[start - 1] = b';';
                self.copy(start..start + tag.name.len());
            }
            tag.start
        } else {
            return None;
        };
        Some(Element {
            offset,
            props: Vec::new(),
            has_spread: false,
        })
    }

    /// Gives a prop. Its name becomes a label, which is a word that a repair can rename and no use of anything.
    fn give(&mut self, element: &mut Element, written: &str, start: usize) {
        let end = start + written.len();
        if is_identifier(written)
            && self
                .code
                .get(start..=end)
                .is_some_and(|bytes| bytes.iter().all(|byte| *byte == b' '))
        {
            self.put(start - 1, b';');
            self.code[start..end].copy_from_slice(written.as_bytes());
            self.code[end] = b':';
        }
        element.props.push((camel_case(written), start));
    }

    /// Ends a tag's statements, and so gives the last label a body.
    fn close(&mut self, tag: &Tag<'_>, element: Option<Element>) {
        let last = tag.attributes.last().map(|own| {
            own.value
                .as_ref()
                .map_or(own.start + own.name.len(), |value| value.end)
                + 1
        });
        if let Some(at) = last.and_then(|last| {
            Some(
                last + self
                    .code
                    .get(last..)?
                    .iter()
                    .position(|byte| *byte != b'\n')?,
            )
        }) {
            self.put(at, b';');
        }
        self.elements.extend(element);
    }

    /// The names that a pattern binds, and perhaps the keys that it renames.
    fn declare(&mut self, pattern: &'t str, seen_by: Range<usize>) {
        for name in words_of(pattern).filter(|word| is_identifier(word)) {
            self.locals.push((name, seen_by.clone()));
            self.fixed_names.insert(name.into());
        }
    }

    /// A local is no name of the script, so it gets one of `$` signs alone, which every component is taken to have.
    fn hide_locals(&mut self) {
        self.expressions.sort_by_key(|span| span.start);
        for (name, seen_by) in &self.locals {
            let first = self
                .expressions
                .partition_point(|span| span.start < seen_by.start);
            for span in self.expressions[first..]
                .iter()
                .take_while(|span| span.start < seen_by.end)
            {
                let written = String::from_utf8_lossy(&self.code[span.clone()]).into_owned();
                let is_variable = |at: &usize| {
                    let before = &written[..*at];
                    (!before.ends_with('.') || before.ends_with("..."))
                        && ['"', '\'']
                            .iter()
                            .all(|quote| before.matches(*quote).count().is_multiple_of(2))
                };
                for at in word_offsets(&written, name).filter(is_variable) {
                    self.code[span.start + at..][..name.len()].fill(b'$');
                }
            }
        }
    }
}

/// Whether a word stands for a variable of a loop or a slot, whose own name is not in the code.
pub fn is_hidden_local(word: &str) -> bool {
    word.bytes().all(|byte| byte == b'$')
}

fn is_identifier(word: &str) -> bool {
    word.starts_with(|first: char| !first.is_ascii_digit())
        && word.bytes().all(is_word_byte)
        && !is_among(KEYWORDS, word)
}

fn camel_case(name: &str) -> String {
    name.split_once('-').map_or(name.into(), |(first, rest)| {
        format!("{first}{}", pascal_case(rest))
    })
}
