//! Writes the specifier of a module as one importer would, given how it wrote another's.

use crate::base::path;

/// How a language joins the parts of a module's name.
pub struct Spelling {
    pub separator: &'static str,
    /// The stems of the files that stand for their folder.
    pub entry_stems: &'static [&'static str],
    /// Whether a specifier names a folder, and never a file in it.
    pub names_folders: bool,
    /// The tokens before a declaration's name that say who may see it.
    pub visibility: &'static [&'static str],
}

impl Spelling {
    /// A module's path without its extension, or the folder that it stands for.
    pub fn location<'f>(&self, file: &'f str) -> &'f str {
        let stem = path::without_extension(file).trim_end_matches(".d");
        if self.names_folders || self.entry_stems.contains(&path::file_name(stem)) {
            path::parent(file)
        } else {
            stem
        }
    }

    /// The place that a relative specifier names.
    pub fn place(&self, importer: &str, specifier: &str) -> Option<String> {
        let inner = specifier.trim_start_matches('.');
        match self.separator {
            "." => path::join(
                path::ancestors(path::parent(importer))
                    .nth((specifier.len() - inner.len()).checked_sub(1)?)?,
                &inner.replace('.', "/"),
            ),
            _ => path::join(path::parent(importer), specifier),
        }
    }

    /// `written` leads from `importer` to `old`. Gives what would lead to `new`, if that can be told.
    pub fn respell(&self, importer: &str, written: &str, old: &str, new: &str) -> Option<String> {
        let extension = Some(path::extension(written))
            .filter(|it| self.separator == "/" && !self.names_folders && !it.is_empty());
        let has_extension =
            extension.is_some_and(|it| it == path::extension(old) || it.ends_with("js"));
        let (written, old_place, new_place) = if has_extension {
            (
                path::without_extension(written),
                path::without_extension(old).trim_end_matches(".d"),
                path::without_extension(new).trim_end_matches(".d"),
            )
        } else {
            (written, self.location(old), self.location(new))
        };
        let by_name = if written.starts_with('.') {
            None
        } else {
            self.by_same_root(written, old_place, new_place)
        };
        let is_folder = !has_extension && new_place == path::parent(new);
        let specifier =
            by_name.or_else(|| self.relative(path::parent(importer), new_place, is_folder))?;
        Some(match extension {
            _ if !has_extension => specifier,
            Some(kept) if kept.ends_with("js") => format!("{specifier}.{kept}"),
            Some(_) => format!("{specifier}.{}", path::extension(new)),
            None => specifier,
        })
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

    fn relative(&self, folder: &str, place: &str, is_folder: bool) -> Option<String> {
        // `a.ts` is not the folder `a` beside it.
        let holder = if is_folder {
            place
        } else {
            path::parent(place)
        };
        let (levels, common) = path::ancestors(folder)
            .enumerate()
            .find(|(_, above)| path::is_within(holder, above))?;
        let inner = path::below(place, common)?;
        match self.separator {
            "." => Some(format!(
                "{}{}",
                ".".repeat(levels + 1),
                inner.replace('/', ".")
            )),
            "/" if self.names_folders => None,
            "/" if levels == 0 => Some(path::child(".", inner)),
            "/" => Some(path::child(vec![".."; levels].join("/").as_str(), inner)),
            _ if path::file_name(place) == "src" => Some("crate".into()),
            _ => Some(format!(
                "crate::{}",
                place.rsplit_once("src/")?.1.replace('/', "::")
            )),
        }
    }
}
