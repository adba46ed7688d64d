//! Tells which imports can reach the files that came or went.

use super::frameworks::is_configuration;
use crate::base::path;
use crate::model::facts::FactTable;
use crate::model::view::FileId;
use crate::resolve::Difference;

/// An import reaches a file by its name, unless it is an index. So the name is in the import, or in a manifest.
pub struct TellingWords<'a>(Vec<&'a str>);

impl<'a> TellingWords<'a> {
    /// `None` when an import may reach a newcomer without holding any of the words.
    pub fn of(difference: &Difference<'a>) -> Option<Self> {
        let (words, view) = (Self(first_words(difference)?), difference.now.view);
        let may_name_one = |file| match view.text(file) {
            Ok(text) => text.is_some_and(|text| words.are_in(&text) || splices_names(&text)),
            Err(_) => true,
        };
        let mut settings = view.files().filter(|file| is_setting(difference, *file));
        (!settings.any(may_name_one)).then_some(words)
    }

    fn are_in(&self, text: &str) -> bool {
        parts(text).any(|part| self.0.contains(&part))
    }

    /// An escape may hide a name.
    pub fn may_be_in(&self, specifier: &str) -> bool {
        self.are_in(specifier) || specifier.contains('%')
    }

    /// At least the files with an import for which `may_be_in` holds.
    pub fn candidates(&self, facts: &FactTable<'_>) -> Vec<FileId> {
        let has_escapes =
            |file: &FileId| facts.module(*file).is_some_and(|it| it.has_escaped_import);
        let mut files = facts.importing_any(&self.0);
        files.extend(facts.files().filter(has_escapes));
        files
    }
}

/// What any way of spelling a name must hold, whatever its extension, platform, prefix or escapes.
fn parts(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_ascii_alphanumeric())
        .filter(|part| !part.is_empty())
}

/// Whether a pattern such as `icons/Icon*` can put a name together from pieces.
fn splices_names(text: &str) -> bool {
    let is_splice =
        |pair: &[u8]| pair.contains(&b'*') && pair.iter().any(u8::is_ascii_alphanumeric);
    text.as_bytes().windows(2).any(is_splice)
}

/// A word that every way to each newcomer holds. `None` when one can matter without being named.
fn first_words<'a>(difference: &Difference<'a>) -> Option<Vec<&'a str>> {
    let Difference { now, then, .. } = *difference;
    let mut words = Vec::new();
    for file in difference.newcomers.iter().copied() {
        let (own, without) = if now.view.has(file) {
            (now, then)
        } else {
            (then, now)
        };
        let place: &str = own.view.path(file);
        let concerns_all = own
            .module(file)
            .is_some_and(|it| !it.ambient_modules.is_empty() || it.has_inlined_exports);
        if concerns_all || is_configuration(place) {
            return None;
        }
        let is_new = |folder: &&str| without.view.within(folder).next().is_none();
        let new_folders = path::ancestors(path::parent(place)).take_while(is_new);
        for name in new_folders.chain([place]).map(path::file_name) {
            // Every way of spelling a name holds its first part, whatever its extension, platform or prefix.
            let word = parts(name).next()?;
            if word.starts_with("index") {
                return None;
            }
            words.push(word);
        }
    }
    Some(words)
}

fn is_setting(difference: &Difference<'_>, file: FileId) -> bool {
    let view = difference.now.view;
    let name = path::file_name(view.path(file));
    (view.class(file).is_manifest && name.ends_with(".json"))
        || is_configuration(name)
        || difference.earlier.consulted.contains(&file)
}
