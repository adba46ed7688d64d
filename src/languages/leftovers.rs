//! What a change took away that only text can still name, and the lines that may do so.

use rustc_hash::FxHashMap;

use crate::base::memo::Memo;
use crate::base::named::Named;
use crate::model::facts::Name;
use crate::model::index::scopes::ScopeId;
use crate::model::index::uses::Marks;
use crate::model::index::{Expression, Symbols};
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::resolve::Resolution;
use crate::semantic::{Semantics, Symbol};

/// Asks a change what it lost of one kind. That reads only the files that it changed.
pub type Reader = fn(&Sides<'_, '_>) -> Option<Box<dyn Losses>>;

/// The lost things of one kind.
pub trait Losses: Sync {
    /// A line that names one of them has one of these.
    fn words(&self) -> Vec<&str>;

    fn reading(&self, file: FileId, path: &str, kind: TextKind) -> Reading;

    fn reads_comments(&self) -> bool {
        false
    }

    fn stale_on(&self, sides: &Sides<'_, '_>, line: &Line<'_>) -> Vec<Stale>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TextKind {
    Source(Language),
    Template,
    /// A tool's settings, a workflow or a script of the shell.
    Settings,
    Document,
}

/// How much it takes to know that a file has none of the words, from the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reading {
    Nothing,
    /// Its names and strings, which are cached.
    Index,
    /// Those of its strings that are no specifiers of imports.
    Strings,
    Text,
}

impl Reading {
    pub fn only_if(self, is_concerned: bool) -> Self {
        if is_concerned { self } else { Self::Nothing }
    }
}

pub struct Sides<'s, 'a> {
    pub before: &'s Semantics<'a>,
    pub after: &'s Semantics<'a>,
    /// Of the after view.
    pub resolution: &'s Resolution,
    /// Those that differ.
    pub files: &'s [FileId],
    pub names: &'s LostNames,
    pub is_renamed: &'s (dyn Fn(&str) -> bool + Sync),
}

/// The definitions and fields that a change removed from the product's code, by their last names.
#[derive(Default)]
pub struct LostNames {
    pub all: FxHashMap<Name, LostName>,
    /// By name, and by whether mere spelling counts.
    borne: Memo<(Name, bool), bool>,
}

#[derive(Clone, Copy)]
pub struct LostName {
    /// The definition, or the holder of the field, in the before view.
    pub symbol: Symbol,
    pub line: u32,
    pub is_field: bool,
    pub is_member: bool,
    /// A base from elsewhere has it too, or may have it now.
    pub is_inherited: bool,
}

impl LostNames {
    /// What had a name, if nothing declares it any more.
    pub fn undeclared(&self, after: &Semantics<'_>, name: &str) -> Option<LostName> {
        self.unless_borne(after, name, false)
    }

    /// The same if no key or keyword spells it either, by which a template could be given it.
    pub fn unspelled(&self, after: &Semantics<'_>, name: &str) -> Option<LostName> {
        self.unless_borne(after, name, true)
    }

    fn unless_borne(
        &self,
        after: &Semantics<'_>,
        name: &str,
        counts_spelling: bool,
    ) -> Option<LostName> {
        let (lost, key) = (
            *self.all.get(name).filter(|lost| !lost.is_inherited)?,
            (name.into(), counts_spelling),
        );
        let is_borne = || {
            let files = Language::ALL
                .iter()
                .flat_map(|language| after.names.facts.mentioning(*language, name));
            files.filter_map(|file| after.symbols(file)).any(|symbols| {
                declares(symbols, name) || (counts_spelling && spells(symbols, name))
            })
        };
        (!self
            .borne
            .get(&key)
            .unwrap_or_else(|| self.borne.keep(key, is_borne())))
        .then_some(lost)
    }
}

fn declares(symbols: &Symbols, name: &str) -> bool {
    let mut names = symbols
        .definitions
        .iter()
        .map(|definition| definition.name)
        .chain(symbols.fields.iter().map(|field| field.name));
    names.any(|own| symbols.text(own) == name)
        || symbols.bindings.iter().any(|binding| {
            binding.name == name && binding.scope == ScopeId::FILE && !binding.is_import()
        })
        || symbols.uses().iter().any(|used| {
            used.marks.contains(Marks::WRITTEN)
                && symbols.last_name_of(used.expression) == Some(name)
        })
}

fn spells(symbols: &Symbols, name: &str) -> bool {
    symbols.uses().iter().any(|used| {
        let mut keywords = used.call.iter().flat_map(|call| &call.arguments).flat_map(|arguments| &arguments.keywords);
        matches!(symbols.expression(used.expression), Expression::Text(text) if symbols.text(text) == name) || keywords.any(|keyword| symbols.text(*keyword) == name)
    })
}

/// `run` or `Cart` may be meant as the plain word.
pub fn is_distinctive(name: &str) -> bool {
    let inner = name.trim_matches('_');
    inner.contains('_')
        || (inner.chars().skip(1).any(char::is_uppercase) && inner.contains(char::is_lowercase))
}

/// A line that the change did not write, and that has a word of some loss.
pub struct Line<'l> {
    pub file: FileId,
    pub kind: TextKind,
    /// The whole file.
    pub text: &'l str,
    pub start: usize,
    pub content: &'l str,
    pub number: u32,
}

/// What stands before a word is read no further back than so many bytes.
const REACH: usize = 4000;

impl<'l> Line<'l> {
    /// The text before a column, with the lines above.
    pub fn before(&self, column: usize) -> &'l str {
        let end = self.start + column;
        &self.text[self.text.ceil_char_boundary(end.saturating_sub(REACH))..end]
    }

    /// For each bracket that is open at a column, the text that ends with it, innermost first.
    pub fn openings(&self, column: usize) -> impl Iterator<Item = &'l str> {
        let (text, mut depth) = (self.before(column), 0_usize);
        text.rmatch_indices(['(', '[', '{', ')', ']', '}'])
            .filter_map(move |(at, bracket)| {
                let (is_opening, was_outside) = ("([{".contains(bracket), depth == 0);
                depth = if is_opening {
                    depth.saturating_sub(1)
                } else {
                    depth + 1
                };
                (is_opening && was_outside).then(|| &text[..=at])
            })
    }

    /// Each text between two like quotes, with its column. Quotes nest in markup, so any may open one.
    pub fn quoted(&self) -> impl Iterator<Item = (usize, &'l str)> {
        let content = self.content;
        content
            .match_indices(['"', '\'', '`'])
            .filter_map(move |(at, quote)| Some((at + 1, content[at + 1..].split_once(quote)?.0)))
    }

    /// Each name, with its column.
    pub fn words(&self) -> impl Iterator<Item = (usize, &'l str)> {
        let mut next = 0;
        self.content
            .split_inclusive(|letter: char| !is_of_name(letter))
            .filter_map(move |piece| {
                let (column, word) = (next, piece.trim_end_matches(|letter| !is_of_name(letter)));
                next += piece.len();
                (!word.is_empty()).then_some((column, word))
            })
    }

    pub fn is_comment(&self) -> bool {
        let content = self.content.trim_start();
        ["#", "//", "/*", "* ", "<!--", "{#"]
            .iter()
            .any(|mark| content.starts_with(mark))
            && self.kind != TextKind::Document
    }
}

fn is_of_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Text that names something lost.
pub struct Stale {
    pub written: String,
    /// Completes the sentence "`written` names ...".
    pub what: String,
    /// Where that was declared, in the before view.
    pub former: (FileId, u32),
    /// Its column, if the successor's name would be right in its place.
    pub column: Option<usize>,
}

impl Stale {
    pub fn new(written: &str, what: impl Into<String>, former: (FileId, u32)) -> Self {
        Self {
            written: written.into(),
            what: what.into(),
            former,
            column: None,
        }
    }

    pub fn of_name(written: &str, what: &str, lost: LostName) -> Self {
        Self::new(
            written,
            format!("{what} that nothing declares any more"),
            (lost.symbol.file, lost.line),
        )
    }

    pub fn repairable_at(self, column: usize) -> Self {
        Self {
            column: Some(column),
            ..self
        }
    }
}

/// The first line on which a text has a word in quotes, or as a key.
pub fn line_with(text: &str, word: &str) -> u32 {
    let forms = [
        format!("\"{word}\""),
        format!("'{word}'"),
        format!("{word}:"),
    ];
    (1..)
        .zip(text.lines())
        .find(|(_, line)| forms.iter().any(|form| line.contains(form)))
        .map_or(1, |(number, _)| number)
}
