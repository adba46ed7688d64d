//! Path patterns in which `*` stays inside one folder and `**` crosses folders.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::base::path::parent;

#[derive(Debug, Clone, Default)]
pub struct Globs(GlobSet);

impl Globs {
    pub fn new(
        patterns: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, globset::Error> {
        let mut set = GlobSetBuilder::new();
        for pattern in patterns {
            set.add(
                GlobBuilder::new(pattern.as_ref())
                    .literal_separator(true)
                    .empty_alternates(true)
                    .build()?,
            );
        }
        set.build().map(Self)
    }

    /// For patterns that come from other tools' files: a malformed one matches nothing.
    pub fn lenient(patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let valid = patterns
            .into_iter()
            .filter(|pattern| globset::Glob::new(pattern.as_ref()).is_ok());
        Self::new(valid).unwrap_or_default()
    }

    pub fn matches(&self, path: &str) -> bool {
        !self.0.is_empty() && self.0.is_match(path)
    }
}

pub use globset::escape;

/// The folders at the start of a pattern that hold no wildcard.
pub fn fixed_folder(pattern: &str) -> &str {
    parent(&pattern[..pattern.find(['*', '?', '[', '{']).unwrap_or(pattern.len())])
}
