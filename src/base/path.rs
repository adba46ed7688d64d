//! Paths inside a view: relative to its root, `/`-separated, with no `.` or `..`. The root is "".

use std::borrow::Borrow;
use std::fmt::{self, Write};
use std::ops::Deref;
use std::sync::Arc;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, schemars::JsonSchema)]
#[schemars(inline)]
pub struct RepoPath(Arc<str>);

impl RepoPath {
    /// Takes a path as Git or the file system gives it. Bytes that are not UTF-8 become `\xNN`.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        if let Ok(text) = str::from_utf8(bytes) {
            return text.into();
        }
        let mut text = String::new();
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            for byte in chunk.invalid() {
                let _ = write!(text, "\\x{byte:02x}");
            }
        }
        text.as_str().into()
    }

    /// Checks a path that a user wrote. The error completes the sentence "the path ...".
    pub fn checked(text: &str) -> Result<Self, &'static str> {
        let has_drive = matches!(text.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic());
        let has_part = |test: fn(&str) -> bool| text.split('/').any(test);
        if text.is_empty() {
            Err("is empty")
        } else if text.starts_with('/') || has_drive {
            Err("is absolute")
        } else if text.contains('\\') {
            Err("has a backslash")
        } else if text.contains('\0') {
            Err("has a NUL character")
        } else if has_part(|part| part == "..") {
            Err("has a `..` part, which may leave the repository")
        } else if has_part(|part| part.eq_ignore_ascii_case(".git")) {
            Err("is inside a Git directory")
        } else if has_part(|part| part.is_empty() || part == ".") {
            Err("has an empty or `.` part")
        } else {
            Ok(text.into())
        }
    }
}

impl From<&str> for RepoPath {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl Deref for RepoPath {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for RepoPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

impl serde::Serialize for RepoPath {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.0)
    }
}

fn last(byte: u8, text: &str) -> Option<usize> {
    text.bytes().rposition(|candidate| candidate == byte)
}

pub fn parent(path: &str) -> &str {
    &path[..last(b'/', path).unwrap_or(0)]
}

pub fn file_name(path: &str) -> &str {
    &path[last(b'/', path).map_or(0, |slash| slash + 1)..]
}

/// What follows the last dot of the file name, or "".
pub fn extension(path: &str) -> &str {
    let name = file_name(path);
    last(b'.', name).map_or("", |dot| &name[dot + 1..])
}

pub fn without_extension(path: &str) -> &str {
    match extension(path) {
        "" => path,
        extension => &path[..path.len() - extension.len() - 1],
    }
}

/// `folder` itself, then each folder above it, ending with the root.
pub fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| {
        (!folder.is_empty()).then(|| parent(folder))
    })
}

pub fn child(folder: &str, name: &str) -> String {
    if folder.is_empty() || name.is_empty() {
        [folder, name].concat()
    } else {
        [folder, "/", name].concat()
    }
}

/// Applies a relative path that may hold `.` and `..`. `None` when it is absolute or leaves the root.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    if relative.starts_with('/') {
        return None;
    }
    let mut joined = String::with_capacity(folder.len() + relative.len() + 16);
    joined.push_str(folder);
    for part in relative.split('/') {
        match part {
            "" | "." => {}
            ".." if joined.is_empty() => return None,
            ".." => joined.truncate(parent(&joined).len()),
            _ => {
                if !joined.is_empty() {
                    joined.push('/');
                }
                joined.push_str(part);
            }
        }
    }
    Some(joined)
}

/// The way from a folder to a path, by `..` where it must. It is "" when they are the same.
pub fn relative(folder: &str, path: &str) -> String {
    let mut above = ancestors(folder).enumerate();
    let (levels, inner) = above
        .find_map(|(levels, above)| Some((levels, below(path, above)?)))
        .unwrap_or((0, path));
    child(&vec![".."; levels].join("/"), inner)
}

/// The rest of `path` below `folder`; "" when they are the same.
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    match path.strip_prefix(folder)? {
        rest if folder.is_empty() || rest.is_empty() => Some(rest),
        rest => rest.strip_prefix('/'),
    }
}

pub fn is_within(path: &str, folder: &str) -> bool {
    below(path, folder).is_some()
}

/// Whether any folder above the file has one of these names.
pub fn has_folder(path: &str, names: &[&str]) -> bool {
    parent(path)
        .split('/')
        .any(|folder| names.contains(&folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn join_stays_inside_the_root() {
        assert_eq!(join("a/b", "../c/./d").as_deref(), Some("a/c/d"));
        assert_eq!(join("a", "..").as_deref(), Some(""));
        assert_eq!(join("a", "../../x"), None);
        assert_eq!(join("a", "/x"), None);
    }

    #[test]
    fn a_subtree_is_not_a_name_prefix() {
        assert!(is_within("vendor/x.ts", "vendor"));
        assert!(!is_within("vendor-utils/x.ts", "vendor"));
    }

    #[test]
    fn bytes_that_are_not_utf8_are_escaped() {
        assert_eq!(
            &*RepoPath::from_bytes(b"d\xc3\xa9/bad\xff.ts"),
            "dé/bad\\xff.ts"
        );
    }

    #[test]
    fn unsafe_paths_are_refused() {
        for path in [
            "",
            "/x",
            "C:/x",
            "a\\b",
            "a/../b",
            ".GIT/config",
            "a//b",
            "./a",
            "a/",
            "a\0",
        ] {
            assert!(RepoPath::checked(path).is_err(), "{path:?}");
        }
        assert!(RepoPath::checked("a/.github/b..c").is_ok());
    }
}
