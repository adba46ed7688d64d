//! The tree-sitter grammars, with what the shared passes need to know of each.

use std::sync::OnceLock;

use super::tree::Syntax;
use crate::languages::go::extract as go;
use crate::languages::node::extract as node;
use crate::languages::python::extract as python;
use crate::languages::rust::extract as rust;
use crate::model::language::Language;

/// What a kind of node means to the tokeniser.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Plain,
    Comment,
    /// One token, whatever is inside. Leaves do not cover all of a string's text.
    Atom,
    /// Text between markup, whose indentation means nothing.
    Prose,
    /// A collection literal.
    Table,
    /// Its `body` field is a callable body.
    Callable,
}

/// What a language tells the passes that all languages share.
pub struct TokenRules {
    pub role: fn(&str) -> Role,
    /// Rewrites valid code that the grammar does not know into code of the same length that it does.
    pub mask: fn(&Syntax<'_>, &mut [u8]),
    /// Words that start an import or an export.
    pub declaring_words: &'static [&'static str],
}

pub struct Grammar {
    pub language: Language,
    pub tree_sitter: tree_sitter::Language,
    pub traits: &'static TokenRules,
    kinds: Vec<(&'static str, Role)>,
    fields: Vec<&'static str>,
}

impl Grammar {
    pub fn of(language: Language, has_jsx: bool) -> &'static Self {
        static GRAMMARS: [OnceLock<Grammar>; 5] = [const { OnceLock::new() }; 5];
        let (slot, source, traits) = match language {
            Language::Node if has_jsx => (0, tree_sitter_typescript::LANGUAGE_TSX, &node::TOKEN_RULES),
            Language::Node => (1, tree_sitter_typescript::LANGUAGE_TYPESCRIPT, &node::TOKEN_RULES),
            Language::Python => (2, tree_sitter_python::LANGUAGE, &python::TOKEN_RULES),
            Language::Rust => (3, tree_sitter_rust::LANGUAGE, &rust::TOKEN_RULES),
            Language::Go => (4, tree_sitter_go::LANGUAGE, &go::TOKEN_RULES),
        };
        GRAMMARS[slot].get_or_init(|| {
            let named: &'static tree_sitter::Language = Box::leak(Box::new(source.into()));
            let kind = |id| named.node_kind_for_id(id).filter(|_| named.node_kind_is_named(id)).unwrap_or("");
            let kinds = (0..named.node_kind_count() as u16).map(kind).map(|kind| (kind, (traits.role)(kind))).collect();
            let fields = (0..=named.field_count() as u16).map(|id| named.field_name_for_id(id).unwrap_or("")).collect();
            Self { language, tree_sitter: named.clone(), traits, kinds, fields }
        })
    }

    pub fn kind(&self, id: u16) -> (&'static str, Role) {
        self.kinds.get(usize::from(id)).copied().unwrap_or(("ERROR", Role::Plain))
    }

    pub fn field(&self, id: u16) -> &'static str {
        self.fields[usize::from(id)]
    }
}

/// Overwrites a span with `filler`, keeping its line breaks.
pub fn fill(masked: &mut [u8], span: std::ops::Range<usize>, filler: u8) {
    masked[span].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = filler);
}
