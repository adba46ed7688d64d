//! Writes the specifier of a module as one importer would, given how it wrote another's.

use crate::base::path;

/// How a language writes the names of modules, and what it leaves to a formatter.
pub struct Spelling {
    pub separator: &'static str,
    /// The place that a specifier names a file by: its path without an extension, or a folder that it stands for.
    pub location: fn(&str) -> &str,
    /// The place that a relative specifier names, from its importer.
    pub place: fn(&str, &str) -> Option<String>,
    /// A specifier that starts at its importer's folder. It is given how many levels to climb, and the path from there.
    pub relative: fn(Climb<'_>) -> Option<String>,
    /// The extension to write for a new file, given the specifier that was written for an old one.
    pub extension: for<'t> fn(&'t str, &str, &'t str) -> Option<&'t str>,
    /// The tokens before a declaration's name that say who may see it.
    pub visibility: &'static [&'static str],
    /// The variable in which a module may list what it offers, as strings.
    pub export_list: Option<&'static str>,
}

/// The way from a folder to a place.
pub struct Climb<'c> {
    pub levels: usize,
    /// The folder that holds both, and the place from there.
    pub common: &'c str,
    pub inner: &'c str,
}

/// A file's path without its extension, or its folder if it has one of some stems.
pub fn location_among<'f>(file: &'f str, entry_stems: &[&str]) -> &'f str {
    let stem = path::without_extension(file);
    if entry_stems.contains(&path::file_name(stem)) {
        path::parent(file)
    } else {
        stem
    }
}

impl Spelling {
    pub fn location<'f>(&self, file: &'f str) -> &'f str {
        (self.location)(file)
    }

    /// `written` leads from `importer` to `old`. Gives what would lead to `new`, if that can be told.
    pub fn respell(&self, importer: &str, written: &str, old: &str, new: &str) -> Option<String> {
        let extension = (self.extension)(written, old, new);
        let stem = |file| path::without_extension(file).trim_end_matches(".d");
        let (written, old_place, new_place) = match extension {
            Some(_) => (path::without_extension(written), stem(old), stem(new)),
            None => (written, self.location(old), self.location(new)),
        };
        let by_name = if written.starts_with('.') {
            None
        } else {
            self.by_same_root(written, old_place, new_place)
        };
        let specifier = by_name.or_else(|| {
            // `a.ts` is not the folder `a` beside it.
            let holder = if new_place == path::parent(new) {
                new_place
            } else {
                path::parent(new_place)
            };
            let (levels, common) = path::ancestors(path::parent(importer))
                .enumerate()
                .find(|(_, above)| path::is_within(holder, above))?;
            (self.relative)(Climb {
                levels,
                common,
                inner: path::below(new_place, common)?,
            })
        })?;
        Some(extension.map_or(specifier.clone(), |extension| {
            format!("{specifier}.{extension}")
        }))
    }

    /// Drops the parts that the specifier and the old path end with, which leaves an alias and the folder that it means.
    fn by_same_root(&self, written: &str, old: &str, new: &str) -> Option<String> {
        let (mut root, mut folder) = (written, old);
        while !path::is_within(new, folder)
            || (folder == old
                && new != old
                && !root.is_empty()
                && root.ends_with(path::file_name(old)))
        {
            let (rest, last) = root.rsplit_once(self.separator).unwrap_or(("", root));
            if last != path::file_name(folder) || folder.is_empty() {
                return None;
            }
            (root, folder) = (rest, path::parent(folder));
        }
        let inner = path::below(new, folder)?.split('/');
        Some(
            [root]
                .into_iter()
                .chain(inner)
                .filter(|part| !part.is_empty())
                .collect::<Vec<_>>()
                .join(self.separator),
        )
    }
}
