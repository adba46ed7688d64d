//! Flattens a `use` tree, read from tokens so that one inside a macro works too.

use super::is_name;
use crate::base::text::unraw;
use crate::model::facts::Selector;
use crate::syntax::tree::Node;

/// No real path has this many segments.
pub const LONGEST_PATH: usize = 64;

pub struct Leaf<'a> {
    /// With "" first for a leading `::`.
    pub path: Vec<&'a str>,
    pub selector: Selector,
    pub line: u32,
}

/// Reads the tokens after `use`. Gives the leaves and how many tokens, with the `;`, the tree took.
pub fn read<'a>(tokens: &[Node<'a>]) -> Option<(Vec<Leaf<'a>>, usize)> {
    let (mut leaves, mut path, mut starts) = (Vec::new(), Vec::new(), vec![0]);
    let (mut alias, mut is_glob, mut line) = (None, false, 0);
    let mut rest = tokens.iter().enumerate();
    loop {
        if path.len() >= LONGEST_PATH {
            return None;
        }
        let (index, token) = rest.next()?;
        match token.text() {
            "::" if path.is_empty() => path.push(""),
            "::" | "$" => {}
            "{" => starts.push(path.len()),
            "as" => alias = Some(rest.next()?.1.text()),
            "*" => (is_glob, line) = (true, token.line()),
            end @ ("," | "}" | ";") => {
                let start = *starts.last()?;
                if path.len() > start || is_glob {
                    let mut whole = path.clone();
                    whole.pop_if(|last| *last == "self" && path.len() > 1);
                    let name = if std::mem::take(&mut is_glob) {
                        Selector::ALL
                    } else {
                        whole.last()?
                    };
                    leaves.push(Leaf {
                        selector: Selector::new(name, alias.take()),
                        path: whole,
                        line,
                    });
                }
                match end {
                    ";" => return (starts.len() == 1).then_some((leaves, index + 1)),
                    "}" => _ = starts.pop(),
                    _ => {}
                }
                path.truncate(*starts.last()?);
            }
            name if is_name(name) || name == "$crate" => {
                path.push(unraw(name.trim_start_matches('$')));
                line = token.line();
            }
            _ => return None,
        }
    }
}
