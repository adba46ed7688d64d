//! Tells whether two declarations are one under two names, by their tokens.

use std::cell::OnceCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::analysis::{FactStore, State};
use crate::base::text::is_word_byte;
use crate::model::facts::Tokens;
use crate::model::index::{Definition, Symbols};
use crate::model::view::FileId;

/// Stands for the declaration's own name. No token is empty.
const OWN: &str = "";
/// With fewer words, only an equal body says anything.
const FEWEST_WORDS: usize = 6;
/// With so many, a body speaks for itself, wherever it stands.
const TELLING_WORDS: usize = 20;

/// One version of a file. Its tokens are read only if something in it is compared.
pub struct Version<'a> {
    pub file: FileId,
    pub symbols: &'a Symbols,
    state: &'a State<'a>,
    store: &'a FactStore,
    source: OnceCell<(String, Tokens)>,
}

/// The tokens of a declaration after its name.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Body<'t>(Vec<&'t str>);

impl<'a> Version<'a> {
    pub fn of(state: &'a State<'a>, store: &'a FactStore, file: FileId) -> Option<Self> {
        Some(Self {
            file,
            symbols: state.symbols(file)?,
            state,
            store,
            source: OnceCell::new(),
        })
    }

    fn source(&self) -> &(String, Tokens) {
        self.source.get_or_init(|| {
            self.store
                .tokens(self.state.view, self.file)
                .unwrap_or_default()
        })
    }

    fn after_name(&self, name: &str, span: Range<u32>) -> impl Iterator<Item = &str> {
        let (text, tokens) = self.source();
        let own = tokens
            .0
            .get(tokens.within(span.start as usize..span.end as usize))
            .unwrap_or_default();
        let words = own.iter().map(|it| &text[it.span()]);
        words.skip_while(move |it| *it != name).skip(1)
    }

    pub fn body(&self, definition: &Definition) -> Body<'_> {
        let name = self.symbols.text(definition.name);
        Body(self.after_name(name, definition.span.clone()).collect())
            .with(|it| (it == name).then_some(OWN))
    }

    /// The written type of a field or a parameter, or its value where it has no type.
    pub fn declaration(&self, name: &str, span: Range<u32>) -> Body<'_> {
        let (mut tokens, mut depth) = (Vec::new(), 0);
        let text = &self.source().0;
        let rest = text.get(span.start as usize..).unwrap_or("");
        // A field has no end of its own, so it ends with its line.
        let end = if span.end == u32::MAX {
            span.start + rest.find('\n').unwrap_or(rest.len()) as u32
        } else {
            span.end
        };
        for token in self.after_name(name, span.start..end) {
            match token {
                "," | ";" | ")" | "}" | "]" if depth == 0 => break,
                "=" if depth == 0 && !tokens.is_empty() => break,
                // Go's tags repeat the name.
                _ if token.starts_with('`') => break,
                "(" | "{" | "[" | "<" => depth += 1,
                ")" | "}" | "]" | ">" if depth > 0 => depth -= 1,
                _ => {}
            }
            tokens.push(token);
        }
        Body(tokens)
    }
}

impl<'t> Body<'t> {
    /// With some tokens read as others.
    pub fn with(&self, other: impl Fn(&str) -> Option<&'t str>) -> Self {
        Self(self.0.iter().map(|it| other(it).unwrap_or(it)).collect())
    }

    /// With each spelling of some names, in a string too, read as the declaration's own.
    pub fn naming(&self, names: [&str; 2]) -> Self {
        let is_own = |token: &str| {
            names
                .iter()
                .any(|it| it.eq_ignore_ascii_case(token.trim_matches(['"', '\''])))
        };
        self.with(|it| is_own(it).then_some(OWN))
    }

    /// Names and literals, since punctuation is alike everywhere.
    fn words(&self) -> impl Iterator<Item = &'t str> {
        self.0
            .iter()
            .copied()
            .filter(|it| it.bytes().any(is_word_byte))
    }

    pub fn is_telling(&self) -> bool {
        self.words().count() >= TELLING_WORDS
    }

    /// Equal, or with three words in four in common.
    pub fn is_like(&self, other: &Self) -> bool {
        let mut unmatched = FxHashMap::<_, isize>::default();
        self.words()
            .for_each(|it| *unmatched.entry(it).or_default() += 1);
        other
            .words()
            .for_each(|it| *unmatched.entry(it).or_default() -= 1);
        let (own, others) = (self.words().count(), other.words().count());
        let differing: usize = unmatched.values().map(|it| it.unsigned_abs()).sum();
        self == other || (own.min(others) >= FEWEST_WORDS && differing * 4 <= own + others)
    }
}
