//! Hides valid Go that the grammar does not know.

use crate::base::text::word_offsets;
use crate::syntax::grammar::fill;
use crate::syntax::tree::Syntax;
use std::borrow::Cow;

/// Makes a plain call of each `new` that is given a literal or a call, as Go 1.26 allows.
pub fn ahead(text: &str) -> Cow<'_, [u8]> {
    let is_value = |argument: &str| {
        let rest =
            argument.trim_start_matches(|it: char| it.is_alphanumeric() || matches!(it, '_' | '.'));
        argument.starts_with(|it: char| it.is_ascii_digit() || "\"`'&-!".contains(it))
            || (rest.starts_with('(') && rest != argument && !argument.starts_with("func("))
    };
    let mut masked = Cow::from(text.as_bytes());
    for start in word_offsets(text, "new")
        .filter(|start| text[start + 3..].strip_prefix('(').is_some_and(is_value))
    {
        masked.to_mut()[start + 2].make_ascii_uppercase();
    }
    masked
}

pub fn apply(syntax: &Syntax<'_>, masked: &mut [u8]) {
    let text = syntax.text;
    // The grammar wants a type after `new(`, but Go 1.26 takes any expression. A variable may be called `make`.
    let starts = ["new", "make"].into_iter().flat_map(|name| {
        word_offsets(text, name).filter(move |start| text[start + name.len()..].starts_with('('))
    });
    for start in starts {
        let call = syntax.node_at(start).parent();
        if call.has_error() || call.kind() != "call_expression" {
            masked[start + 2].make_ascii_uppercase();
        }
    }
    for (start, _) in text.match_indices("\nfunc (") {
        if let Some(list) = type_parameters_of_method(&text[start..]) {
            fill(masked, start + list.start..start + list.end, b' ');
        }
    }
}

/// The `[T any]` of `func (b Box) Map[T any](…)`, from Go 1.27.
fn type_parameters_of_method(method: &str) -> Option<std::ops::Range<usize>> {
    let name = method.split_once(')')?.1.trim_start();
    let list = name.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_');
    if !list.starts_with('[') || list.len() == name.len() {
        return None;
    }
    let mut depth = 0;
    let length = list.find(|it| {
        depth += i32::from(it == '[') - i32::from(it == ']');
        depth == 0
    })?;
    let start = method.len() - list.len();
    Some(start..start + length + 1)
}
