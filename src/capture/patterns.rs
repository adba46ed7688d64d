//! A view's own `.gitignore` and `.gitattributes` files, so that an answer never depends on the machine.

use gix::attrs::StateRef;
use gix::bstr::ByteSlice;
use gix::glob::pattern::Case;
use gix::glob::{Pattern, wildmatch};
use rustc_hash::FxHashMap;

use crate::base::error::Result;
use crate::base::path;
use crate::model::view::View;

/// Patterns by the folder of the file that holds them, each with the answer that it gives.
#[derive(Default)]
struct Rules(FxHashMap<String, Vec<(Pattern, bool)>>);

impl Rules {
    /// The last pattern of the deepest file wins.
    fn answer(&self, path: &str, is_folder: bool) -> bool {
        let in_folder = |folder| {
            let rules = self.0.get(folder)?;
            let relative = path::below(path, folder)?;
            let name = relative.rfind('/').map(|slash| slash + 1);
            let flags = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
            let matches = |pattern: &Pattern| {
                pattern.matches_repo_relative_path(
                    relative.as_bytes().as_bstr(),
                    name,
                    Some(is_folder),
                    Case::Sensitive,
                    flags,
                )
            };
            rules
                .iter()
                .rev()
                .find(|(pattern, _)| matches(pattern))
                .map(|(_, answer)| *answer)
        };
        !self.0.is_empty()
            && path::ancestors(path::parent(path))
                .find_map(in_folder)
                .unwrap_or(false)
    }
}

/// The folder and text of each file called `name`.
fn files_named<'a>(
    view: &'a View,
    name: &'a str,
) -> impl Iterator<Item = Result<(&'a str, String)>> {
    let named = view.files().filter(move |file| {
        view.class(*file).is_manifest && path::file_name(view.path(*file)) == name
    });
    named.map(|file| {
        Ok((
            path::parent(view.path(file)),
            view.text(file)?.unwrap_or_default(),
        ))
    })
}

pub struct IgnoreRules(Rules);

impl IgnoreRules {
    pub fn of(view: &View) -> Result<Self> {
        let mut rules = Rules::default();
        for file in files_named(view, ".gitignore") {
            let (folder, text) = file?;
            let patterns = gix::ignore::parse(text.as_bytes(), false).map(|(pattern, ..)| {
                let ignores = !pattern.is_negative();
                (pattern, ignores)
            });
            rules.0.insert(folder.to_owned(), patterns.collect());
        }
        Ok(Self(rules))
    }

    pub fn covers(&self, file: &str) -> bool {
        let mut folders = path::ancestors(path::parent(file)).filter(|folder| !folder.is_empty());
        self.0.answer(file, false) || folders.any(|folder| self.0.answer(folder, true))
    }
}

/// `linguist-generated` and `linguist-vendored`.
pub struct GeneratedAttributes([Rules; 2]);

impl GeneratedAttributes {
    pub fn of(view: &View) -> Result<Self> {
        let mut rules = [Rules::default(), Rules::default()];
        for file in files_named(view, ".gitattributes") {
            let (folder, text) = file?;
            for (kind, assignments, _) in gix::attrs::parse(text.as_bytes()).flatten() {
                let gix::attrs::parse::Kind::Pattern(pattern) = kind else {
                    continue;
                };
                for assignment in assignments.flatten() {
                    let names = ["linguist-generated", "linguist-vendored"];
                    let Some(which) = names
                        .iter()
                        .position(|name| *name == assignment.name.as_str())
                    else {
                        continue;
                    };
                    let is_set = match assignment.state {
                        StateRef::Set => true,
                        StateRef::Value(value) => value.as_bstr() != "false",
                        StateRef::Unset | StateRef::Unspecified => false,
                    };
                    rules[which]
                        .0
                        .entry(folder.to_owned())
                        .or_default()
                        .push((pattern.clone(), is_set));
                }
            }
        }
        Ok(Self(rules))
    }

    pub fn covers(&self, file: &str) -> bool {
        self.0.iter().any(|rules| rules.answer(file, false))
    }
}
