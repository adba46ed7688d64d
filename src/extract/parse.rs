//! Runs tree-sitter within a bound on its work, and gets the most out of text that it trips on.

use std::cell::{Cell, RefCell};
use std::ops::{ControlFlow, Range};
use std::sync::Once;

use tree_sitter::{ParseOptions, Parser, Tree};

use super::damage;
use super::grammar::Grammar;
use super::syntax::{Raw, Syntax};
use crate::limits;
use crate::text::Lines;

/// The lexer reports its work only by asking for more text, so it gets little at a time.
const CHUNK: usize = 1024;
/// Lets a small file have a long comment block, which some lexers read once for each line.
const SPARE_CHUNKS: usize = 4096;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(new_parser());
}

fn new_parser() -> Parser {
    static ALLOCATOR: Once = Once::new();
    ALLOCATOR.call_once(|| {
        use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};
        let allocator =
            tree_sitter::Allocator { malloc: mi_malloc, calloc: mi_calloc, realloc: mi_realloc, free: mi_free };
        // SAFETY: only parsers allocate through tree-sitter, and every thread passes here before it makes one.
        unsafe { tree_sitter::set_allocator(Some(allocator)) };
    });
    Parser::new()
}

/// `None` when the text takes too much work. Text without errors is parsed once.
pub fn parse<'a>(text: &'a str, grammar: &'static Grammar) -> Option<Syntax<'a>> {
    let whole = std::slice::from_ref(&(0..text.len())).to_vec();
    let mut syntax = parse_pieces(text, text.as_bytes(), &whole, grammar)?;
    if syntax.errors.is_empty() {
        return Some(syntax);
    }
    let mut masked = text.as_bytes().to_vec();
    (grammar.traits.mask)(text, &mut masked);
    if masked != text.as_bytes() {
        match parse_pieces(text, &masked, &whole, grammar) {
            Some(mended) if damage::extent(&mended) < damage::extent(&syntax) => syntax = mended,
            _ => masked.copy_from_slice(text.as_bytes()),
        }
    }
    // An error can swallow the declarations after it. Parsed apart, they are out of its reach.
    if damage::hiding_line(&syntax).is_some() {
        let starts = damage::declaration_starts(&syntax);
        let ends = starts.iter().copied().chain([text.len()]);
        let pieces: Vec<_> =
            [0].into_iter().chain(starts.iter().copied()).zip(ends).map(|(start, end)| start..end).collect();
        if pieces.len() > 1 {
            syntax = parse_pieces(text, &masked, &pieces, grammar).unwrap_or(syntax);
        }
    }
    Some(syntax)
}

fn parse_pieces<'a>(
    text: &'a str,
    input: &[u8],
    pieces: &[Range<usize>],
    grammar: &'static Grammar,
) -> Option<Syntax<'a>> {
    let root = Raw { kind: 0, field: 0, start: 0, end: text.len() as u32, parent: 0, after: 1, is_missing: false };
    let mut syntax = Syntax { text, lines: Lines::new(text), grammar, raw: vec![root], errors: Vec::new() };
    let chunks_left = Cell::new(limits::LEXER_PASSES * (text.len() / CHUNK + pieces.len()) + SPARE_CHUNKS);
    for piece in pieces {
        append(&run_parser(&input[piece.clone()], grammar, &chunks_left)?, piece.start as u32, &mut syntax);
    }
    syntax.raw[0].after = syntax.raw.len() as u32;
    Some(syntax)
}

fn run_parser(input: &[u8], grammar: &Grammar, chunks_left: &Cell<usize>) -> Option<Tree> {
    let mut read = |offset: usize, _| {
        chunks_left.set(chunks_left.get().saturating_sub(1));
        let rest = input.get(offset..).filter(|_| chunks_left.get() > 0).unwrap_or_default();
        &rest[..rest.len().min(CHUNK)]
    };
    // Called once in a hundred parser steps. Error recovery can take many steps over little text.
    let mut checks_left = input.len() / 8 + 1000;
    let mut progress = |_: &tree_sitter::ParseState| {
        checks_left = checks_left.saturating_sub(1);
        if checks_left == 0 || chunks_left.get() == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    PARSER.with_borrow_mut(|parser| {
        parser.set_language(&grammar.tree_sitter).ok()?;
        let tree =
            parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut progress)));
        parser.reset();
        tree.filter(|_| chunks_left.get() > 0)
    })
}

/// Adds a tree's nodes below the root, in the one cursor walk that it gets.
fn append(tree: &Tree, offset: u32, syntax: &mut Syntax<'_>) {
    let top = tree.root_node();
    let has_error = top.has_error();
    let mut cursor = top.walk();
    if !top.is_error() && !cursor.goto_first_child() {
        return;
    }
    let (raw, errors) = (&mut syntax.raw, &mut syntax.errors);
    let errors_before = errors.len();
    raw.reserve(top.descendant_count());
    let mut parent = 0;
    'nodes: loop {
        let (node, index) = (cursor.node(), raw.len() as u32);
        let is_missing = has_error && node.is_missing();
        let (kind, field) = (node.kind_id(), cursor.field_id().map_or(0, u16::from));
        let (start, end) = (offset + node.start_byte() as u32, offset + node.end_byte() as u32);
        raw.push(Raw { kind, field, start, end, parent, after: index + 1, is_missing });
        if is_missing || kind == u16::MAX {
            errors.push(index);
        }
        if cursor.goto_first_child() {
            parent = index;
            continue;
        }
        while !cursor.goto_next_sibling() {
            if parent == 0 {
                break 'nodes;
            }
            cursor.goto_parent();
            raw[parent as usize].after = raw.len() as u32;
            parent = raw[parent as usize].parent;
        }
    }
    // A missing token that the grammar hides has no node; stand one in, where the error is.
    if has_error && errors.len() == errors_before {
        let at = offset + deepest_error(top).end_byte() as u32;
        let index = raw.partition_point(|node| node.start < at).saturating_sub(1);
        raw[index].is_missing = true;
        errors.push(index as u32);
    }
}

fn deepest_error(top: tree_sitter::Node<'_>) -> tree_sitter::Node<'_> {
    let inner = |node: &tree_sitter::Node<'_>| node.children(&mut node.walk()).position(|child| child.has_error());
    std::iter::successors(Some(top), |node| node.child(inner(node)? as u32)).take(256).last().unwrap_or(top)
}
