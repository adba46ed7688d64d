//! Tells when files can come or go without altering where any other file's imports lead.

use super::frameworks::is_configuration;
use crate::base::path;
use crate::model::facts::{FileFacts, Import, Selector};
use crate::model::view::FileId;
use crate::resolve::Newcomers;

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

/// An import reaches a file by its name, unless it is an index. So the name is in the import, or in a manifest.
pub fn go_unnoticed(newcomers: &Newcomers<'_>) -> bool {
    let Some(words) = telling_words(newcomers) else {
        return false;
    };
    let is_named_in = |text: &str| parts(text).any(|part| words.contains(&part));
    let Newcomers { one, other, .. } = *newcomers;
    // An escape may hide a name.
    for file in one.importing_any(words.iter().chain(&["%"])) {
        let may_reach =
            |import: &Import| is_named_in(&import.specifier) || import.specifier.contains('%');
        let is_unchanged = one.view.entry(file) == other.view.entry(file);
        if is_unchanged && one.imports(file).iter().any(may_reach) {
            return false;
        }
    }
    // A changed file is resolved anew, but others may look up names through what it passes on.
    for file in one.view.differences(other.view) {
        let mut versions = [one, other].into_iter().filter_map(|it| it.get(file));
        if !newcomers.files.contains(&file) && versions.any(|it| passes_on(it, is_named_in)) {
            return false;
        }
    }
    let may_name_one = |file| match one.view.text(file) {
        Ok(text) => text.is_some_and(|text| is_named_in(&text) || splices_names(&text)),
        Err(_) => true,
    };
    let mut settings = one.view.files().filter(|file| is_setting(newcomers, *file));
    !settings.any(may_name_one)
}

/// A word that every way to each newcomer holds. `None` when one can matter without being named.
fn telling_words<'a>(newcomers: &Newcomers<'a>) -> Option<Vec<&'a str>> {
    let Newcomers { one, other, .. } = *newcomers;
    let mut words = Vec::new();
    for file in newcomers.files.iter().copied() {
        let (own, without) = if one.view.has(file) {
            (one, other)
        } else {
            (other, one)
        };
        let place: &str = own.view.path(file);
        let declares_modules = own
            .module(file)
            .is_some_and(|it| !it.ambient_modules.is_empty());
        if declares_modules || is_configuration(place) {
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

/// Whether a file exports something that it takes from a matching specifier.
fn passes_on(facts: &FileFacts, matches: impl Fn(&str) -> bool) -> bool {
    let is_exported = |local: &str| {
        let mut exports = facts.surface().exports.iter();
        local == Selector::ALL || exports.any(|it| it.local.as_ref().unwrap_or(&it.name) == local)
    };
    let imports = facts.module.imports.iter();
    let mut selectors = imports
        .filter(|it| matches(&it.specifier))
        .flat_map(|it| &it.selectors);
    selectors.any(|selector| is_exported(selector.local()))
}

fn is_setting(newcomers: &Newcomers<'_>, file: FileId) -> bool {
    let view = newcomers.one.view;
    let name = path::file_name(view.path(file));
    (view.class(file).is_manifest && name.ends_with(".json"))
        || is_configuration(name)
        || newcomers.consulted.contains(&file)
}
