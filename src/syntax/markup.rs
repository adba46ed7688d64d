//! Parses markup with HTML's grammar, under the same bound on work as code.

use std::ops::ControlFlow;

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use super::effort::Effort;

/// `None` past the bound.
pub fn parse(markup: &[u8]) -> Option<Tree> {
    let (effort, mut parser) = (Effort::begin(), Parser::new());
    parser
        .set_language(&tree_sitter_html::LANGUAGE.into())
        .ok()?;
    let mut watch = |state: &ParseState| {
        if effort.is_excessive_at(state.current_byte_offset()) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    parser.parse_with_options(
        &mut |offset, _| markup.get(offset..).unwrap_or_default(),
        None,
        Some(ParseOptions::new().progress_callback(&mut watch)),
    )
}
