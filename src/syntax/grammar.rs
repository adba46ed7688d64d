//! The tree-sitter grammars, with what the shared passes need to know of each.

use rustc_hash::FxHashMap;
use std::borrow::Cow;

use super::tree::Syntax;

/// What a kind of node means to the tokeniser.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Plain,
    Comment,
    /// One token, whatever is inside. Leaves do not cover all of a string's text.
    Atom,
    /// Text between markup, whose indentation means nothing.
    Prose,
    /// A decorator or an attribute, which belongs to the declaration after it.
    Attribute,
    /// A collection literal.
    Table,
    /// Its `body` field is a callable body.
    Callable,
}

/// What line breaks mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LineBreaks {
    Nothing,
    /// Any may end a statement.
    Statements,
    /// One ends a statement after a word or a closing bracket.
    Semicolons,
    /// Outside brackets they end statements, and indentation makes blocks.
    Blocks,
}

/// What a language tells the passes that all languages share.
pub struct TokenRules {
    pub role: fn(&str) -> Role,
    pub line_breaks: LineBreaks,
    /// Whether an atom of this kind, with so many nodes in it, is read from its text alone. Its parts are then left out.
    pub is_plain_atom: fn(&str, usize) -> bool,
    /// Rewrites valid code that the grammar does not know into code of the same length that it does.
    pub mask: fn(&Syntax<'_>, &mut [u8]),
    /// The same for what the text alone shows. It spares the parser a recovery, which is slow.
    pub mask_ahead: fn(&str) -> Cow<'_, [u8]>,
    /// The characters that open and close a string.
    pub quotes: &'static [u8],
    /// Words that start an import or an export.
    pub declaring_words: &'static [&'static str],
    /// Those of them that are plain names, and no keywords.
    pub declaring_names: &'static [&'static str],
}

pub struct Grammar {
    pub tree_sitter: tree_sitter::Language,
    pub traits: &'static TokenRules,
    kinds: Vec<(&'static str, Role)>,
    /// For each kind, whether it is a bracket or a separator. These are half of all tokens, and never a field's value.
    is_punctuation: Vec<bool>,
    fields: Vec<&'static str>,
    /// Aliases give one kind several ids.
    ids_of_kinds: FxHashMap<&'static str, Vec<u16>>,
}

impl Grammar {
    /// Each language makes its grammars once, and keeps them for the life of the process.
    pub fn new(source: impl Into<tree_sitter::Language>, traits: &'static TokenRules) -> Self {
        let named: &'static tree_sitter::Language = Box::leak(Box::new(source.into()));
        let (mut kinds, mut is_punctuation) = (Vec::new(), Vec::new());
        let mut ids_of_kinds: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for id in 0..named.node_kind_count() as u16 {
            let name = named.node_kind_for_id(id).unwrap_or("");
            let kind = if named.node_kind_is_named(id) {
                name
            } else {
                ""
            };
            is_punctuation.push(matches!(
                name,
                "(" | ")" | "[" | "]" | "{" | "}" | "," | ":"
            ));
            kinds.push((kind, (traits.role)(kind)));
            ids_of_kinds.entry(kind).or_default().push(id);
        }
        let fields = (0..=named.field_count() as u16)
            .map(|id| named.field_name_for_id(id).unwrap_or(""))
            .collect();
        Self {
            tree_sitter: named.clone(),
            traits,
            kinds,
            is_punctuation,
            fields,
            ids_of_kinds,
        }
    }

    #[inline]
    pub fn kind(&self, id: u16) -> (&'static str, Role) {
        self.kinds
            .get(usize::from(id))
            .copied()
            .unwrap_or(("ERROR", Role::Plain))
    }

    #[inline]
    pub fn is_punctuation(&self, id: u16) -> bool {
        self.is_punctuation.get(usize::from(id)) == Some(&true)
    }

    /// For each id, whether it has one of some kinds.
    pub fn mask_of(&self, kinds: &[&str]) -> Vec<bool> {
        let mut is_wanted = vec![false; self.kinds.len()];
        for id in kinds
            .iter()
            .filter_map(|kind| self.ids_of_kinds.get(kind))
            .flatten()
        {
            is_wanted[usize::from(*id)] = true;
        }
        is_wanted
    }

    #[inline]
    pub fn field(&self, id: u16) -> &'static str {
        self.fields[usize::from(id)]
    }
}

/// Overwrites a span with `filler`, keeping its line breaks.
pub fn fill(masked: &mut [u8], span: std::ops::Range<usize>, filler: u8) {
    for byte in masked[span].iter_mut().filter(|byte| **byte != b'\n') {
        *byte = filler;
    }
}
