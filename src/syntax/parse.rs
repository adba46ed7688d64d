//! Runs tree-sitter within a bound on its work, and gets the most out of text that it trips on.

use std::cell::Cell;
use std::ops::{ControlFlow, Range};

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use super::damage;
use super::effort::Effort;
use super::grammar::{Grammar, Role};
use super::tree::Node;
use super::tree::{Raw, Syntax};
use crate::base::limits;
use crate::base::text::{Lines, is_word_byte};
use crate::model::facts::Fault;

/// The lexer reports its work only by asking for more text, so it gets little at a time.
const CHUNK: usize = 1024;
/// Lets a small file have a long comment block, which some lexers read once for each line.
const SPARE_CHUNKS: usize = 4096;

/// Fails when the text takes too much work. Text without errors is parsed once.
pub fn parse<'a>(text: &'a str, grammar: &'static Grammar) -> Result<Syntax<'a>, Fault> {
    FileParser::with(text, grammar, parse_and_mend)
}

fn parse_and_mend<'a>(reader: &mut FileParser<'a>) -> Result<Syntax<'a>, Fault> {
    let FileParser { text, grammar, .. } = *reader;
    let whole = std::slice::from_ref(&(0..text.len())).to_vec();
    let input = (grammar.traits.mask_ahead)(text);
    let mut syntax = reader.parse_pieces(&input, &whole)?;
    if syntax.errors.is_empty() {
        return Ok(syntax);
    }
    let mut masked = input.to_vec();
    (grammar.traits.mask)(&syntax, &mut masked);
    if masked != *input {
        match reader.parse_pieces(&masked, &whole) {
            Ok(mended) if damage::extent(&mended) < damage::extent(&syntax) => syntax = mended,
            _ => masked.copy_from_slice(&input),
        }
    }
    // An error can swallow the declarations after it. Parsed apart, they are out of its reach.
    if damage::hiding_line(&syntax).is_some() {
        let starts = damage::declaration_starts(&syntax);
        let ends = starts.iter().copied().chain([text.len()]);
        let pieces: Vec<_> = [0]
            .into_iter()
            .chain(starts.iter().copied())
            .zip(ends)
            .map(|(start, end)| start..end)
            .collect();
        if pieces.len() > 1 {
            syntax = reader.parse_pieces(&masked, &pieces).unwrap_or(syntax);
        }
    }
    syntax.hidden_words = blanked_words(text.as_bytes(), &masked);
    syntax.fillers = syntax
        .named_nodes()
        .filter(|node| is_filler(*node, &masked))
        .map(|node| node.index)
        .collect();
    Ok(syntax)
}

/// Whether the grammar saw a name at a node, where the text has none or only a part of one.
fn is_filler(node: Node<'_>, masked: &[u8]) -> bool {
    let (span, text) = (node.span(), node.syntax.text.as_bytes());
    let is_word = |at: usize| text.get(at).is_some_and(|byte| is_word_byte(*byte));
    let is_whole_word =
        || span.clone().all(is_word) && !is_word(span.start.wrapping_sub(1)) && !is_word(span.end);
    node.kind().ends_with("identifier")
        && masked[span.clone()] != text[span.clone()]
        && !is_whole_word()
}

fn blanked_words(text: &[u8], masked: &[u8]) -> Vec<Range<usize>> {
    let mut words: Vec<Range<usize>> = Vec::new();
    for at in (0..text.len()).filter(|at| masked[*at] == b' ' && is_word_byte(text[*at])) {
        match words.last_mut() {
            Some(word) if word.end == at => word.end += 1,
            _ => words.push(at..at + 1),
        }
    }
    words
}

/// Parses `masked` in place of the text, which has the same length.
pub fn parse_masked<'a>(
    text: &'a str,
    masked: &[u8],
    grammar: &'static Grammar,
) -> Result<Syntax<'a>, Fault> {
    FileParser::with(text, grammar, |reader| {
        reader.parse_pieces(masked, std::slice::from_ref(&(0..text.len())))
    })
}

/// A copy of a tree without errors, in which some nodes are replaced by what `masked` has in their spans.
/// Their indices are sorted, and none lies in another.
pub fn parse_parts<'a>(
    whole: &Syntax<'a>,
    masked: &[u8],
    replaced: &[u32],
) -> Result<Syntax<'a>, Fault> {
    FileParser::with(whole.text, whole.grammar, |reader| {
        let mut syntax = reader.empty_syntax();
        let chunks_left = reader.chunks_for(replaced.len());
        // The new index of each node, and of the place after the last.
        let mut places = vec![0; whole.raw.len() + 1];
        let (mut copied, mut index) = (Vec::new(), 1);
        while let Some(raw) = whole.raw.get(index) {
            places[index] = syntax.raw.len() as u32;
            let parent = places[raw.parent as usize];
            if replaced.binary_search(&(index as u32)).is_ok() {
                let tree = reader
                    .run_parser(&masked[raw.start as usize..raw.end as usize], &chunks_left)?;
                append(&tree, raw.start, parent, &mut syntax);
                index = raw.after as usize;
            } else {
                copied.push(syntax.raw.len());
                syntax.raw.push(Raw { parent, ..*raw });
                index += 1;
            }
        }
        places[whole.raw.len()] = syntax.raw.len() as u32;
        for index in copied {
            syntax.raw[index].after = places[syntax.raw[index].after as usize];
        }
        Ok(finish(syntax))
    })
}

fn finish(mut syntax: Syntax<'_>) -> Syntax<'_> {
    syntax.raw[0].after = syntax.raw.len() as u32;
    syntax.named = syntax.indices_where(|_, raw| raw.is_named);
    syntax.named_kinds = syntax.named_nodes().map(|node| node.raw().kind).collect();
    syntax
}

/// Parses one file, as often as it takes.
struct FileParser<'a> {
    text: &'a str,
    grammar: &'static Grammar,
    parser: Parser,
    effort: Effort,
}

impl<'a> FileParser<'a> {
    fn with(
        text: &'a str,
        grammar: &'static Grammar,
        read: impl FnOnce(&mut Self) -> Result<Syntax<'a>, Fault>,
    ) -> Result<Syntax<'a>, Fault> {
        let effort = Effort::begin();
        let mut parser = Parser::new();
        parser
            .set_language(&grammar.tree_sitter)
            .expect("the grammars are built for this tree-sitter");
        read(&mut Self {
            text,
            grammar,
            parser,
            effort,
        })
    }

    fn empty_syntax(&self) -> Syntax<'a> {
        let Self { text, grammar, .. } = *self;
        let root = Raw {
            kind: 0,
            field: 0,
            start: 0,
            end: text.len() as u32,
            parent: 0,
            after: 1,
            role: Role::Plain,
            is_named: false,
            is_missing: false,
        };
        Syntax {
            text,
            lines: Lines::new(text),
            grammar,
            raw: vec![root],
            named: Vec::new(),
            named_kinds: Vec::new(),
            errors: Vec::new(),
            hidden_words: Vec::new(),
            fillers: Vec::new(),
        }
    }

    /// How many chunks of text the lexer may ask for.
    fn chunks_for(&self, pieces: usize) -> Cell<usize> {
        Cell::new(limits::LEXER_PASSES * (self.text.len() / CHUNK + pieces) + SPARE_CHUNKS)
    }

    /// `input` is the text, masked or not.
    fn parse_pieces(&mut self, input: &[u8], pieces: &[Range<usize>]) -> Result<Syntax<'a>, Fault> {
        let (mut syntax, chunks_left) = (self.empty_syntax(), self.chunks_for(pieces.len()));
        for piece in pieces {
            let tree = self.run_parser(&input[piece.clone()], &chunks_left)?;
            append(&tree, piece.start as u32, 0, &mut syntax);
        }
        Ok(finish(syntax))
    }

    fn run_parser(&mut self, input: &[u8], chunks_left: &Cell<usize>) -> Result<Tree, Fault> {
        let mut read = |offset: usize, _| {
            chunks_left.set(chunks_left.get().saturating_sub(1));
            let rest = match input.get(offset..) {
                Some(rest) if chunks_left.get() > 0 => rest,
                _ => &[],
            };
            &rest[..rest.len().min(CHUNK)]
        };
        // Called once in a hundred parser steps. Error recovery can take many steps over little text.
        let mut checks_left = input.len() / 8 + 1000;
        let mut progress = |state: &ParseState| {
            checks_left = checks_left.saturating_sub(1);
            let is_spent = checks_left == 0
                || chunks_left.get() == 0
                || self.effort.is_excessive_at(state.current_byte_offset());
            if is_spent {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let options = ParseOptions::new().progress_callback(&mut progress);
        let tree = self
            .parser
            .parse_with_options(&mut read, None, Some(options));
        self.parser.reset();
        if chunks_left.get() == 0 {
            return Err(Fault::TooMuchLexing);
        }
        // A short piece can end before the first call to `progress`.
        match tree {
            Some(tree) if !self.effort.is_excessive_at(input.len()) => Ok(tree),
            _ => Err(Fault::TooMuchParsing),
        }
    }
}

/// Adds a tree's nodes below a parent, in the one cursor walk that it gets.
fn append(tree: &Tree, offset: u32, mut parent: u32, syntax: &mut Syntax<'_>) {
    let top = tree.root_node();
    let has_error = top.has_error();
    let mut cursor = top.walk();
    if !top.is_error() && !cursor.goto_first_child() {
        return;
    }
    let (raw, errors) = (&mut syntax.raw, &mut syntax.errors);
    let is_plain_atom = syntax.grammar.traits.is_plain_atom;
    let errors_before = errors.len();
    raw.reserve(top.descendant_count());
    // Counting siblings down spares the cursor a search for one that is not there.
    let mut siblings_left = if top.is_error() {
        0
    } else {
        top.child_count().saturating_sub(1)
    };
    let mut siblings_left_above = Vec::new();
    'nodes: loop {
        let (node, index) = (cursor.node(), raw.len() as u32);
        let is_missing = has_error && node.is_missing();
        let kind = node.kind_id();
        let is_punctuation = syntax.grammar.is_punctuation(kind);
        let field = if is_punctuation {
            0
        } else {
            cursor.field_id().map_or(0, u16::from)
        };
        let (start, end) = (
            offset + node.start_byte() as u32,
            offset + node.end_byte() as u32,
        );
        let (name, role) = syntax.grammar.kind(kind);
        raw.push(Raw {
            kind,
            field,
            start,
            end,
            parent,
            after: index + 1,
            role,
            is_named: !name.is_empty(),
            is_missing,
        });
        if is_missing || kind == u16::MAX {
            errors.push(index);
        }
        let is_whole = match role {
            // Rust's grammar gives a comment parts, which nothing reads.
            Role::Comment => true,
            Role::Atom => !node.has_error() && is_plain_atom(name, node.descendant_count() - 1),
            _ => is_punctuation,
        };
        let children = if is_whole { 0 } else { node.child_count() };
        if children > 0 && cursor.goto_first_child() {
            siblings_left_above.push(siblings_left);
            (parent, siblings_left) = (index, children - 1);
            continue;
        }
        while siblings_left == 0 || !cursor.goto_next_sibling() {
            let Some(left) = siblings_left_above.pop() else {
                break 'nodes;
            };
            cursor.goto_parent();
            raw[parent as usize].after = raw.len() as u32;
            (parent, siblings_left) = (raw[parent as usize].parent, left);
        }
        siblings_left -= 1;
    }
    // A missing token that the grammar hides has no node; stand one in, where the error is.
    if has_error && errors.len() == errors_before {
        let at = offset + deepest_error(top).end_byte() as u32;
        let index = raw
            .partition_point(|node| node.start < at)
            .saturating_sub(1);
        raw[index].is_missing = true;
        errors.push(index as u32);
    }
}

fn deepest_error(top: tree_sitter::Node<'_>) -> tree_sitter::Node<'_> {
    let inner = |node: &tree_sitter::Node<'_>| {
        node.children(&mut node.walk())
            .position(|child| child.has_error())
    };
    std::iter::successors(Some(top), |node| node.child(inner(node)? as u32))
        .last()
        .unwrap_or(top)
}
