//! Turns the bytes of one file into facts, in a single parse. Each language's `Extractor` says what its nodes mean.
//!
//! Invariant: nothing here sees a path or a setting. Facts are cached by content, so a renamed file must yield
//! the same ones. Locating targets is the job of `resolve`.

pub mod binder;
mod bodies;
pub mod definitions;
mod digests;
mod expressions;
pub mod flow;
mod namespaces;
mod nesting;
mod outline;
pub mod results;
mod spelling;
pub mod symbols;
mod types;
mod uses;

use std::ops::Range;

use bytes::Bytes;

use crate::base::{limits, stored, text};
use crate::model::facts::{Body, Fault, FileFacts, Fingerprints, Module, Surface, Tokens, winnow};
use crate::model::index::Kind;
use crate::model::index::Symbols;
use crate::model::language::Dialect;
use crate::syntax::tree::Syntax;
use crate::syntax::{comments, damage, flaws, tokens};

/// Reads the decoded text of a file, and ends with `of_parsed` or `of_scanned`.
pub type Extractor = fn(&str, Dialect) -> Result<Records, Fault>;

/// The facts of one file, encoded as the cache keeps them.
pub struct Records {
    pub module: Bytes,
    pub prints: Bytes,
    pub tokens: Bytes,
    pub symbols: Bytes,
    pub texts: Bytes,
}

/// What a language reads from a tree.
#[derive(Default)]
pub struct Declarations {
    pub module: Module,
    pub surface: Surface,
    /// Imports and re-exports, which are not tokens.
    pub spans: Vec<Range<usize>>,
    /// Code that its author has no choice in, such as a signature.
    pub dictated: Vec<Range<usize>>,
    /// Markup counts as code, though it has no tokens.
    pub has_markup: bool,
    pub addition: Option<Addition>,
}

/// Adds to the index what the tree alone does not show.
pub type Addition = Box<dyn Fn(&mut symbols::Builder<'_>)>;

/// `bytes` is `None` for a file over the size limit.
pub fn extract(bytes: Option<&[u8]>, dialect: Dialect, extractor: Extractor) -> Records {
    let records = match bytes.map(text::decode) {
        None => Err(Fault::TooLarge),
        Some(text) if text::is_binary(&text) => Err(Fault::Binary),
        Some(text) => extractor(&text, dialect),
    };
    records.unwrap_or_else(|fault| {
        of_scanned(
            "",
            Module {
                fault: Some(fault),
                ..Module::default()
            },
        )
    })
}

/// The records of a file that has no grammar, such as a stylesheet.
pub fn of_scanned(text: &str, mut module: Module) -> Records {
    finish_imports(&mut module);
    let suppressions = comments::suppressions(text, &text::Lines::new(text), &Tokens::default());
    Records {
        module: FileFacts::encode(
            &module,
            &Surface {
                suppressions,
                ..Surface::default()
            },
        ),
        prints: Fingerprints::encode(None, &[], std::iter::empty()),
        tokens: Tokens::default().encode(),
        symbols: stored::to_vec(&Symbols::default()).into(),
        texts: Bytes::new(),
    }
}

/// The binder's tree is the one that definitions are read from. It differs from `syntax` only where macros wrap Rust items.
pub fn of_parsed(
    text: &str,
    syntax: &Syntax<'_>,
    binder: binder::Binder<'_>,
    mut declared: Declarations,
) -> Records {
    declared.spans.sort_by_key(|span| span.start);
    let mut tokens = tokens::tokenise(syntax, &declared.spans);
    for span in &declared.dictated {
        let span = tokens.within(span.clone());
        for token in &mut tokens.0[span] {
            token.is_dictated = true;
        }
    }
    let words = Tokens::words(&tokens.0, text);
    let bodies = bodies::bodies(syntax, &binder, &tokens, &words);
    let stray_await = binder.rules.flow.stray_await(&binder);
    let (symbols, extended_types) = symbols::read(binder, &tokens, &words, &declared);

    let Declarations {
        mut module,
        mut surface,
        has_markup,
        ..
    } = declared;
    let first_code = syntax
        .root()
        .leaves()
        .next()
        .map_or(text.len(), |leaf| leaf.span().start);
    module.fault = damage::hiding_line(syntax)
        .map(Fault::Damaged)
        .or(module.fault);
    module.syntax_errors = damage::error_lines(syntax);
    module.flaw = flaws::find(text, syntax).or(stray_await);
    module.is_generated = comments::is_generated(text, &syntax.lines, &tokens, first_code);
    module.extended_types = extended_types;
    module.definition_count = symbols.definitions.len() as u32;
    let macros = symbols
        .definitions
        .iter()
        .filter(|definition| definition.kind == Kind::Macro);
    module.macros = macros
        .map(|definition| symbols.text(definition.name).into())
        .collect();
    module.has_inlined_exports = surface.exports.iter().any(|export| export.is_const_enum);
    finish_imports(&mut module);
    module.has_authoritative_surface = surface.is_authoritative && module.fault.is_none();

    surface.sort_bindings();
    surface.suppressions = comments::suppressions(text, &syntax.lines, &tokens);
    if !tokens.0.is_empty() {
        surface.tokens = Some(tokens.summary(&words));
    }

    module.outline = outline::digest(text, &module, &surface, &symbols);
    let has_code = surface.tokens.is_some() || has_markup;
    let prints = fingerprints(
        has_code.then_some(text),
        bodies,
        &tokens,
        &words,
        &mut module,
    );
    Records {
        module: FileFacts::encode(&module, &surface),
        prints,
        tokens: tokens.encode(),
        symbols: stored::to_vec(&symbols).into(),
        texts: symbols.encode_texts(),
    }
}

/// Half the evidence would pass for all of it, so a file over a limit keeps none.
fn fingerprints(
    code: Option<&str>,
    mut bodies: Vec<Body>,
    tokens: &Tokens,
    words: &[u64],
    module: &mut Module,
) -> Bytes {
    if bodies.len() > limits::FILE_BODIES {
        module.fault.get_or_insert(Fault::TooManyBodies);
        bodies.clear();
    }
    let mut anchors = winnow::anchors(&tokens.0, words);
    if anchors.len() > limits::FILE_ANCHORS {
        module.fault.get_or_insert(Fault::TooManyAnchors);
        anchors.clear();
    }
    Fingerprints::encode(code, &bodies, anchors.iter().map(|anchor| anchor.hash))
}

fn finish_imports(module: &mut Module) {
    let count = module.imports.len();
    module
        .imports
        .retain(|import| import.specifier.len() <= limits::SPECIFIER_BYTES);
    if module.imports.len() < count {
        module.fault = Some(Fault::SpecifierTooLong);
    }
    if module.imports.len() > limits::FILE_IMPORTS {
        module.imports.truncate(limits::FILE_IMPORTS);
        module.fault = Some(Fault::TooManyImports);
    }
}
