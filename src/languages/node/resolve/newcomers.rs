//! Tells when files can come or go without altering where any other file's imports lead.

use super::frameworks::is_configuration;
use crate::base::path;
use crate::model::facts::FactTable;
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
    let Newcomers {
        one, other, files, ..
    } = *newcomers;
    let mut words = Vec::new();
    for file in files.iter().copied() {
        let (own, without) = if one.view.has(file) {
            (one, other)
        } else {
            (other, one)
        };
        let place = own.view.path(file);
        let has_wide_effect = own
            .module(file)
            .is_some_and(|it| !it.ambient_modules.is_empty())
            || is_configuration(place);
        let new_folders = path::ancestors(path::parent(place))
            .take_while(|it| without.view.within(it).next().is_none());
        for name in new_folders.chain([&**place]).map(path::file_name) {
            // Every way of spelling a name holds its first part, whatever its extension, platform or prefix.
            match parts(name).next() {
                Some(word) if !word.starts_with("index") && !has_wide_effect => words.push(word),
                _ => return false,
            }
        }
    }
    let is_unchanged = |file: &FileId| one.view.entry(*file) == other.view.entry(*file);
    let is_named_in = |text: &str| parts(text).any(|part| words.contains(&part));
    // A changed file is resolved anew, but others may look up names through what it passes on.
    let passes_on = |facts: &FactTable<'_>, file: FileId| {
        let Some(facts) = facts.get(file) else {
            return false;
        };
        let exported: Vec<_> = facts
            .surface()
            .exports
            .iter()
            .map(|it| it.local.as_ref().unwrap_or(&it.name))
            .collect();
        let mut named = facts
            .module
            .imports
            .iter()
            .filter(|import| is_named_in(&import.specifier));
        named.any(|import| {
            import
                .selectors
                .iter()
                .any(|it| it.local() == "*" || exported.iter().any(|name| *name == it.local()))
        })
    };
    let is_harmless = |file: &FileId| match is_unchanged(file) {
        true => !one
            .imports(*file)
            .iter()
            .any(|import| is_named_in(&import.specifier) || import.specifier.contains('%')),
        false => files.contains(file) || !(passes_on(one, *file) || passes_on(other, *file)),
    };
    let searched = words.iter().copied().chain(["%"]);
    if !one.importing_any(searched).iter().all(is_harmless) {
        return false;
    }
    let is_setting = |file: &FileId| {
        let name = path::file_name(one.view.path(*file));
        (one.view.class(*file).is_manifest && name.ends_with(".json"))
            || is_configuration(name)
            || newcomers.consulted.contains(file)
    };
    let names_one = |file| {
        one.view.text(file).map_or(true, |text| {
            text.is_some_and(|text| is_named_in(&text) || splices_names(&text))
        })
    };
    !one.view.files().filter(is_setting).any(names_one)
}
