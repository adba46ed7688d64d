//! The top-level modules of Python's standard library, in any version that is still in use.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

const MODULES: &str = include_str!("../standard_modules.txt");

static SET: LazyLock<FxHashSet<&str>> =
    LazyLock::new(|| MODULES.split_ascii_whitespace().collect());

pub fn contains(name: &str) -> bool {
    SET.contains(name)
}

/// Compiled into the interpreter or loaded as it starts, so that no file can take the name.
pub fn is_built_in(name: &str) -> bool {
    matches!(
        name,
        "sys"
            | "builtins"
            | "time"
            | "itertools"
            | "errno"
            | "gc"
            | "marshal"
            | "atexit"
            | "posix"
            | "os"
            | "io"
            | "abc"
            | "codecs"
            | "stat"
            | "site"
    )
}
