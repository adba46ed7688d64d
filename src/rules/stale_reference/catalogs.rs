//! The lookups of keys that the catalogs of the source language lost.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use crate::base::json::{entries, parse_commented};
use crate::base::path;
use crate::languages::leftovers::{Line, Losses, Reading, Sides, Stale, TextKind, line_with};
use crate::model::view::{FileId, View};

static IN_FOLDER_OF_CATALOGS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)(^|/)_?(locales?|langs?|languages?|i18n|l10n|intl|messages|translations?)/")
        .expect("a valid regex")
});
static IN_SOURCE_LANGUAGE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)(^|[/.])en([-_]US)?[/.]").expect("a valid regex"));
static PLURAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(_ordinal)?_(zero|one|two|few|many|other|plural)$").expect("a valid regex")
});
static LOOKUP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?x) ( \b(t|tc|te|T|_|translate|Translate|gettext|getMessage|instant) \(\s* | \b(i18nKey|keypath|v-t)\s*[=:]\s*[\{"]?\s* | \bformatMessage\(\{\s*id:\s* | <FormattedMessage\s+id= ) .$"#).expect("a valid regex")
});

struct Keys {
    lost: FxHashMap<String, (FileId, u32)>,
    left: FxHashSet<String>,
}

pub fn is_catalog(place: &str) -> bool {
    matches!(path::extension(place), "json" | "yaml" | "yml")
        && IN_FOLDER_OF_CATALOGS.is_match(place)
}

/// Each dotted key, without its plural ending, and whether it holds a text. `None` for a catalog that cannot be read.
fn keys_of(view: &View, file: FileId) -> Option<FxHashMap<String, bool>> {
    let whole: Value = match view.read(file) {
        None => Value::Null,
        Some(text) if path::extension(view.path(file)) == "json" => parse_commented(&text).ok()?,
        Some(text) => serde_norway::from_str(&text).ok()?,
    };
    let (mut keys, mut pending) = (FxHashMap::default(), vec![(String::new(), &whole)]);
    while let Some((start, table)) = pending.pop() {
        for (name, value) in entries(table) {
            keys.insert(
                format!("{start}{}", PLURAL.replace(name, "")),
                !value.is_object(),
            );
            pending.push((format!("{start}{name}."), value));
        }
    }
    Some(keys)
}

pub fn read(sides: &Sides<'_, '_>) -> Option<Box<dyn Losses>> {
    let (before, after, mut lost) = (
        sides.before.names.view,
        sides.after.names.view,
        FxHashMap::default(),
    );
    let is_source = |file: &FileId| {
        is_catalog(after.path(*file)) && IN_SOURCE_LANGUAGE.is_match(after.path(*file))
    };
    for file in sides.files.iter().copied().filter(is_source) {
        let (now, text) = (keys_of(after, file)?, before.read(file).unwrap_or_default());
        let gone = keys_of(before, file)?
            .into_iter()
            .filter(|(key, is_text)| *is_text && !now.contains_key(key));
        lost.extend(gone.map(|(key, _)| (key.clone(), (file, line_with(&text, last_part(&key))))));
    }
    let catalogs = (!lost.is_empty()).then(|| after.files().filter(is_source))?;
    let left: FxHashSet<_> = catalogs
        .filter_map(|file| keys_of(after, file))
        .flat_map(FxHashMap::into_keys)
        .collect();
    lost.retain(|key, _| !left.contains(key));
    (!left.is_empty()).then(|| Box::new(Keys { lost, left }) as _)
}

/// A key may be a sentence, whose dots part nothing.
fn last_part(key: &str) -> &str {
    if key.contains(' ') {
        key
    } else {
        key.rsplit('.')
            .next()
            .filter(|part| !part.is_empty())
            .unwrap_or(key)
    }
}

impl Keys {
    /// What a lookup asks for: the key itself, that behind a namespace, or that below a start which its file gives.
    fn asked_for(&self, line: &Line<'_>, written: &str) -> Option<(FileId, u32)> {
        let key = written
            .split_once(':')
            .filter(|(space, _)| !space.contains(' '))
            .map_or(written, |(_, key)| key);
        let is_below_start = |whole: &str| {
            let start = whole
                .strip_suffix(key)
                .and_then(|start| start.strip_suffix('.'));
            start.is_some_and(|start| {
                ['"', '\''].iter().any(|quote| {
                    ["Translations(", "keyPrefix: "]
                        .iter()
                        .any(|call| line.text.contains(&format!("{call}{quote}{start}{quote}")))
                })
            })
        };
        let scoped = || {
            self.lost
                .iter()
                .filter(|(whole, _)| is_below_start(whole))
                .map(|(_, former)| former)
                .min()
                .filter(|_| !self.left.iter().any(|whole| is_below_start(whole)))
        };
        self.lost
            .get(written)
            .or_else(|| self.lost.get(key))
            .or_else(scoped)
            .copied()
    }
}

impl Losses for Keys {
    fn words(&self) -> Vec<&str> {
        self.lost.keys().map(|key| last_part(key)).collect()
    }

    fn reading(&self, _: FileId, _: &str, kind: TextKind) -> Reading {
        Reading::Text.only_if(matches!(kind, TextKind::Source(_) | TextKind::Template))
    }

    fn stale_on(&self, _: &Sides<'_, '_>, line: &Line<'_>) -> Vec<Stale> {
        let stale = |(column, written): (usize, &str)| {
            // `v-if="user.name"` is code, though it is spelled as a key is.
            let is_distinctive = || {
                written.contains('.')
                    && !written.contains(' ')
                    && self.lost.contains_key(written)
                    && !line.content[..column - 1].ends_with('=')
            };
            let former = (is_distinctive() || LOOKUP.is_match(line.before(column)))
                .then(|| self.asked_for(line, written))??;
            Some(Stale::new(
                written,
                "a key that the catalog no longer has",
                former,
            ))
        };
        line.quoted().filter_map(stale).collect()
    }
}
