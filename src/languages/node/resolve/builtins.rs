//! Node's public built-in modules. The list is pinned: the `node:` prefix alone proves nothing.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

/// Those that need the prefix are listed with it.
static MODULES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    include_str!("../builtin_modules.txt")
        .split_ascii_whitespace()
        .collect()
});

pub fn contains(specifier: &str) -> bool {
    MODULES.contains(specifier)
        || specifier
            .strip_prefix("node:")
            .is_some_and(|name| MODULES.contains(name))
        || specifier == "bun"
        || specifier.starts_with("bun:")
}
