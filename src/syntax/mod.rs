//! Turns the bytes of one file into facts.
//!
//! Invariant: nothing here sees a path or a setting. Facts are cached by content, so a renamed file must yield
//! the same ones. Locating targets is `resolve`'s job. Only this module names tree-sitter.

mod comments;
mod damage;
mod effort;
pub mod grammar;
mod parse;
pub mod shape;
pub mod symbols;
mod tokens;
pub mod tree;

use std::borrow::Cow;
use std::ops::Range;

use bytes::Bytes;

use self::grammar::Grammar;
use self::tree::Syntax;
use crate::base::{limits, text};
use crate::languages::node::extract::component::Component;
use crate::languages::node::extract::{global_style, stylesheet};
use crate::languages::{go::extract as go, node::extract as node, python::extract as python, rust::extract as rust};
use crate::model::facts::symbols::Symbols;
use crate::model::facts::{Context, Fault, FileFacts, Fingerprints, Import, Module, Surface, Tokens, winnow};
use crate::model::language::{Dialect, Language};

/// The gate's facts of one file, encoded as the cache keeps them.
pub struct Records {
    pub module: Bytes,
    pub prints: Bytes,
    pub tokens: Bytes,
}

/// What a language reads from a tree.
#[derive(Default)]
pub struct Declarations {
    pub imports: Vec<Import>,
    /// Imports and re-exports, which are not tokens.
    pub spans: Vec<Range<usize>>,
    /// Code that its author has no choice in.
    pub dictated: Vec<Range<usize>>,
    pub context: Context,
    pub surface: Surface,
}

/// `bytes` is `None` for a file over the size limit.
pub fn facts(bytes: Option<&[u8]>, dialect: Dialect) -> Records {
    let Some(text) = bytes.map(text::decode) else { return unread(Fault::TooLarge) };
    if text::is_binary(&text) {
        return unread(Fault::Binary);
    }
    let Some(language) = dialect.language() else {
        let has_global_style = stylesheet::leaks_from_module(&text);
        let module = Module { imports: stylesheet::imports(&text, 1), has_global_style, ..Module::default() };
        let suppressions = comments::suppressions(&text, &text::Lines::new(&text), &Tokens::default());
        return without_tokens(module, &Surface { suppressions, ..Surface::default() });
    };
    let component = dialect.is_component().then(|| Component::split(&text, dialect));
    with_syntax(&text, dialect, language, component.as_ref(), |syntax| read(&text, syntax, dialect, component.as_ref()))
        .unwrap_or_else(unread)
}

/// Definitions and uses, which only the queries need. They get a parse of their own so that the gate never pays.
pub fn symbols(bytes: Option<&[u8]>, dialect: Dialect) -> Bytes {
    let read = || {
        let text = bytes.map(text::decode).filter(|text| !text::is_binary(text))?;
        let component = dialect.is_component().then(|| Component::split(&text, dialect));
        with_syntax(&text, dialect, dialect.language()?, component.as_ref(), symbols::read).ok()
    };
    crate::model::facts::encode(&read().unwrap_or_else(Symbols::default))
}

fn with_syntax<T>(
    text: &str,
    dialect: Dialect,
    language: Language,
    component: Option<&Component>,
    work: impl FnOnce(&Syntax<'_>) -> T,
) -> Result<T, Fault> {
    let code = match component {
        Some(component) => Cow::from(&component.code),
        None if language == Language::Python => python::without_long_comment_blocks(text),
        None => text.into(),
    };
    let grammar = Grammar::of(language, component.map_or(dialect == Dialect::Tsx, |component| component.has_jsx));
    parse::parse(&code, grammar).map(|syntax| work(&syntax))
}

fn unread(fault: Fault) -> Records {
    without_tokens(Module { fault: Some(fault), ..Module::default() }, &Surface::default())
}

fn without_tokens(mut module: Module, surface: &Surface) -> Records {
    bound_imports(&mut module);
    Records {
        module: FileFacts::encode(&module, surface),
        prints: Fingerprints::encode(None, &[], std::iter::empty()),
        tokens: Tokens::default().encode(),
    }
}

fn bound_imports(module: &mut Module) {
    let count = module.imports.len();
    module.imports.retain(|import| import.specifier.len() <= limits::SPECIFIER_BYTES);
    if module.imports.len() < count {
        module.fault = Some(Fault::SpecifierTooLong);
    }
    if module.imports.len() > limits::FILE_IMPORTS {
        module.imports.truncate(limits::FILE_IMPORTS);
        module.fault = Some(Fault::TooManyImports);
    }
}

fn read(text: &str, syntax: &Syntax<'_>, dialect: Dialect, component: Option<&Component>) -> Records {
    let Declarations { mut imports, mut spans, dictated, context, mut surface } = match syntax.grammar.language {
        Language::Node => node::read(syntax),
        Language::Python => python::read(syntax),
        Language::Rust => rust::read(syntax),
        Language::Go => go::read(syntax),
    };
    if let Some(component) = component {
        component.amend(&mut imports, &mut surface);
    }
    spans.sort_by_key(|span| span.start);
    let mut tokens = tokens::tokenise(syntax, &spans);
    for span in dictated {
        let span = tokens.within(span);
        tokens.0[span].iter_mut().for_each(|token| token.is_dictated = true);
    }
    let first_code = syntax.root().leaves().next().map_or(text.len(), |leaf| leaf.span().start);
    let damage = damage::hiding_line(syntax).or(component.and_then(|component| component.unclosed_line));
    let mut module = Module {
        has_global_style: global_style::is_in(text, dialect, &imports),
        imports,
        context,
        fault: damage.map(Fault::Damaged),
        syntax_errors: damage::error_lines(syntax),
        has_authoritative_surface: false,
        is_generated: comments::is_generated(text, &tokens, first_code),
    };
    bound_imports(&mut module);
    module.has_authoritative_surface = surface.is_authoritative && module.fault.is_none();
    surface.suppressions = comments::suppressions(text, &syntax.lines, &tokens);
    surface.tokens = (!tokens.0.is_empty()).then(|| Tokens::fingerprint(&tokens.0, text));

    let (mut bodies, mut anchors) = (tokens::bodies(syntax, &tokens), winnow::anchors(&tokens.0, text));
    // Half the evidence would pass for all of it, so a file over a limit keeps none.
    if bodies.len() > limits::FILE_BODIES {
        module.fault.get_or_insert(Fault::TooManyBodies);
        bodies.clear();
    }
    if anchors.len() > limits::FILE_ANCHORS {
        module.fault.get_or_insert(Fault::TooManyAnchors);
        anchors.clear();
    }
    let has_code = surface.tokens.is_some() || component.is_some();
    Records {
        module: FileFacts::encode(&module, &surface),
        prints: Fingerprints::encode(has_code.then_some(text), &bodies, anchors.iter().map(|anchor| anchor.hash)),
        tokens: tokens.encode(),
    }
}
