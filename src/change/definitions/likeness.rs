//! Reads the tokens of declarations and of uses, to tell whether two are one under two names.

use std::cell::OnceCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::analysis::{FactStore, State};
use crate::base::text::is_word_byte;
use crate::languages::support;
use crate::model::facts::{Lead, Token, Tokens};
use crate::model::index::{Definition, Symbols};
use crate::model::view::FileId;

/// Stands for a name that may have been changed. No token is empty.
pub const ANY: &str = "";
/// With fewer words, only an equal body says anything.
const FEWEST_WORDS: usize = 6;
/// With so many, a body speaks for itself, wherever it stands.
const TELLING_WORDS: usize = 20;
/// The most tokens on either side of a name that count as its surroundings.
const WIDEST: usize = 200;

/// One version of a file. Its tokens are read only if something in it is compared.
pub struct Version<'a> {
    pub file: FileId,
    pub symbols: &'a Symbols,
    pub state: &'a State<'a>,
    store: &'a FactStore,
    source: OnceCell<(String, Tokens)>,
}

/// Some tokens, with the layout that has meaning and without what formatters add.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Text<'t>(pub Vec<&'t str>);

/// How far the surroundings of a name reach.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// Up to a block.
    Expression,
    /// With all that it has in braces.
    Declaration,
}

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

    pub fn source(&self) -> (&str, &[Token]) {
        let (text, tokens) = self.source.get_or_init(|| {
            self.store
                .tokens(self.state.view, self.file)
                .unwrap_or_default()
        });
        (text, &tokens.0)
    }

    pub fn word(&self, index: usize) -> &str {
        let (text, tokens) = self.source();
        tokens.get(index).map_or(ANY, |token| &text[token.span()])
    }

    /// The indices of the tokens in some bytes.
    pub fn within(&self, span: &Range<u32>) -> Range<usize> {
        let first = |offset: u32| {
            self.source()
                .1
                .partition_point(|token| token.start < offset)
        };
        first(span.start)..first(span.end)
    }

    /// The first token in some bytes that spells a name.
    pub fn find(&self, name: &str, span: &Range<u32>) -> Option<usize> {
        self.within(span)
            .find(|index| self.word(*index).trim_matches(['"', '\'']) == name)
    }

    fn starts_line(&self, index: usize) -> bool {
        let (text, tokens) = self.source();
        index == 0
            || index >= tokens.len()
            || text[tokens[index - 1].end as usize..tokens[index].start as usize].contains('\n')
    }

    pub fn text(&self, indices: Range<usize>) -> Text<'_> {
        let mut words = Vec::new();
        for index in indices.clone() {
            let lead = self.source().1[index].lead;
            if index > indices.start && lead.0 >= Lead::INDENT.0 {
                words.extend(std::iter::repeat_n("\t", (lead.0 - Lead::LINE.0).into()));
            }
            let is_trailing = self.word(index) == ","
                && matches!(self.word(index + 1), ")" | "]" | "}" | ">")
                && self.starts_line(index + 1);
            words.extend(Some(self.word(index)).filter(|word| *word != ";" && !is_trailing));
        }
        Text(words)
    }

    /// The tokens of a declaration whose name is at an index. Who may see it is no part of what it means.
    fn declared(&self, indices: Range<usize>, name: usize) -> Text<'_> {
        let visibility = self
            .state
            .language(self.file)
            .map_or(&[][..], |language| support(language).spelling.visibility);
        let mut words = self.text(indices.start..name).0;
        words.retain(|word| !visibility.contains(word));
        words.extend(self.text(name..indices.end).0);
        Text(words)
    }

    pub fn definition(&self, definition: &Definition) -> Text<'_> {
        let indices = self.within(&definition.span);
        let name = self.find(self.symbols.text(definition.name), &definition.span);
        self.declared(indices.clone(), name.unwrap_or(indices.start))
    }

    /// The tokens after a definition's name, with its own name left open.
    pub fn body(&self, definition: &Definition) -> Text<'_> {
        let (name, end) = (
            self.symbols.text(definition.name),
            self.within(&definition.span).end,
        );
        let start = self
            .find(name, &definition.span)
            .map_or(end, |index| index + 1);
        self.text(start..end).without(|word| word == name)
    }

    /// A field or a parameter whose name is at an index, with its type and its default.
    pub fn member(&self, name: usize) -> Text<'_> {
        self.declared(self.around(name, Reach::Declaration), name)
    }

    /// The expression or the declaration that a token is a part of.
    pub fn around(&self, index: usize, reach: Reach) -> Range<usize> {
        let is_break = |at: usize| self.starts_line(at) && !matches!(self.word(at), "." | "?.");
        let extent = |steps: &mut dyn Iterator<Item = (usize, usize)>,
                      inward: [&str; 3],
                      outward: [&str; 3]| {
            let mut depth = 0;
            let is_inside = |(at, gap): &(usize, usize)| {
                let word = self.word(*at);
                let ends = is_break(*gap)
                    || matches!(word, "," | ";")
                    || outward.contains(&word)
                    || (reach == Reach::Expression && word == inward[2]);
                let goes_on = depth > 0 || !ends;
                depth += i32::from(inward.contains(&word)) - i32::from(outward.contains(&word));
                goes_on
            };
            steps.take(WIDEST).take_while(is_inside).count()
        };
        let (opening, closing) = (["(", "[", "{"], [")", "]", "}"]);
        let earlier = extent(
            &mut (0..index).rev().map(|at| (at, at + 1)),
            closing,
            opening,
        );
        let later = extent(
            &mut (index + 1..self.source().1.len()).map(|at| (at, at)),
            opening,
            closing,
        );
        index - earlier..index + 1 + later
    }
}

impl<'t> Text<'t> {
    /// With some tokens left open.
    pub fn without(&self, is_open: impl Fn(&str) -> bool) -> Self {
        Self(
            self.0
                .iter()
                .map(|word| if is_open(word) { ANY } else { word })
                .collect(),
        )
    }

    /// With each spelling of some names left open, in a string too.
    pub fn without_names(&self, names: [&str; 2]) -> Self {
        self.without(|word| {
            names
                .iter()
                .any(|name| name.eq_ignore_ascii_case(word.trim_matches(['"', '\''])))
        })
    }

    /// The tokens that stand in place of others. `None` when the two differ in length.
    pub fn replacements(&self, new: &Self) -> Option<Vec<(&'t str, &'t str)>> {
        let pairs = self.0.iter().copied().zip(new.0.iter().copied());
        (self.0.len() == new.0.len()).then(|| pairs.filter(|(old, new)| old != new).collect())
    }

    /// Names and literals, since punctuation is alike everywhere.
    fn words(&self) -> impl Iterator<Item = &'t str> {
        self.0
            .iter()
            .copied()
            .filter(|word| word.bytes().any(is_word_byte))
    }

    pub fn is_telling(&self) -> bool {
        self.words().count() >= TELLING_WORDS
    }

    /// Equal, or with three words in four in common.
    pub fn is_like(&self, other: &Self) -> bool {
        let mut unmatched = FxHashMap::<_, isize>::default();
        self.words()
            .for_each(|word| *unmatched.entry(word).or_default() += 1);
        other
            .words()
            .for_each(|word| *unmatched.entry(word).or_default() -= 1);
        let (own, others) = (self.words().count(), other.words().count());
        let differing: usize = unmatched.values().map(|count| count.unsigned_abs()).sum();
        self == other || (own.min(others) >= FEWEST_WORDS && differing * 4 <= own + others)
    }
}
