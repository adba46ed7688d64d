//! `go.mod` and `go.work`.

use crate::base::json::Malformed;
use crate::languages::Declared;
use crate::model::view::{FileId, View};

#[derive(Clone, Default)]
pub struct Manifest {
    pub module: String,
    pub requires: Vec<String>,
    /// A module path, and the folder that replaces it as written; `None` when another module does.
    pub replacements: Vec<(String, Option<String>)>,
    pub uses: Vec<String>,
    pub ignores: Vec<String>,
}

fn words(line: &str) -> Option<Vec<&str>> {
    let (mut words, mut rest) = (Vec::new(), line.trim_start());
    while !rest.is_empty() && !rest.starts_with("//") {
        let word;
        (word, rest) = match rest.chars().next()? {
            quote @ ('"' | '`') => rest[1..].split_once(quote)?,
            '(' | ')' => rest.split_at(1),
            _ => rest.split_at(
                rest.find([' ', '\t', '(', ')'])
                    .into_iter()
                    .chain(rest.find("//"))
                    .min()
                    .unwrap_or(rest.len()),
            ),
        };
        words.push(word);
        rest = rest.trim_start();
    }
    Some(words)
}

pub fn of(
    view: &View,
    file: FileId,
) -> crate::base::error::Result<std::sync::Arc<Result<Manifest, Malformed>>> {
    view.parsed(file, |text| parse(text, view.path(file).ends_with(".work")))
}

pub fn parse(text: &str, is_workspace: bool) -> Result<Manifest, Malformed> {
    let mut manifest = Manifest::default();
    let mut block = None;
    for (number, line) in (1..).zip(text.lines()) {
        let malformed = || {
            Malformed::new(
                number,
                format!(
                    "line {number} is not a well-formed directive: `{}`",
                    line.trim()
                ),
            )
        };
        let words = words(line).ok_or_else(malformed)?;
        let (verb, arguments) = match (block, &words[..]) {
            (_, []) | (None, [_, "(", ")"]) => continue,
            (Some(_), [")"]) | (None, [_, "("]) => {
                block = block.xor(Some(words[0]));
                continue;
            }
            (Some(verb), arguments) => (verb, arguments),
            (None, [verb, arguments @ ..]) => (*verb, arguments),
        };
        match (verb, arguments) {
            ("module", [name]) if manifest.module.is_empty() => manifest.module = (*name).into(),
            ("require", [name, _]) => manifest.requires.push((*name).into()),
            ("ignore", [folder]) => manifest.ignores.push((*folder).into()),
            ("use", [folder]) => manifest.uses.push((*folder).into()),
            ("replace", [name, "=>", target, ..] | [name, _, "=>", target, ..]) => {
                manifest.replacements.push((
                    (*name).into(),
                    target.starts_with('.').then(|| (*target).into()),
                ));
            }
            ("module" | "require" | "use" | "replace", _) => return Err(malformed()),
            // Later versions of Go add directives.
            _ => {}
        }
    }
    match block {
        Some(verb) => Err(Malformed::new(
            text.lines().count(),
            format!("the `{verb} (` block is never closed"),
        )),
        None if manifest.module.is_empty() && !is_workspace => {
            Err(Malformed::new(1, "it has no `module` line"))
        }
        None => Ok(manifest),
    }
}

pub fn declared_by(view: &View, file: FileId) -> Declared {
    let parsed = of(view, file).ok();
    let manifest = parsed.as_deref().and_then(|parsed| parsed.as_ref().ok());
    manifest.map_or(Declared::default(), |own| Declared {
        name: Some(own.module.clone()),
        needs: own.requires.clone(),
        ..Declared::default()
    })
}
