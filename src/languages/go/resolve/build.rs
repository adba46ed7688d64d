//! Tells which Go files are built on the platform that cycles are judged for.

use crate::base::path;
use crate::languages::checker::is_among;
use crate::model::facts::{Build, Context, FactTable};
use crate::model::view::FileId;

const SYSTEMS: &str = "aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9 solaris wasip1 windows zos";
const PROCESSORS: &str = "386 amd64 amd64p32 arm armbe arm64 arm64be loong64 mips mipsle mips64 mips64le mips64p32 \
    mips64p32le ppc ppc64 ppc64le riscv riscv64 s390 s390x sparc sparc64 wasm";

/// The `go` tool builds nothing in test data, or under a name that starts with `_` or `.`.
pub fn is_skipped_by_go(file: &str) -> bool {
    file.split('/')
        .any(|name| name.starts_with(['_', '.']) || name == "testdata")
}

/// Whether a file belongs to the package of its folder, on any platform.
pub fn is_in_package(facts: &FactTable<'_>, file: FileId) -> bool {
    written_build(facts, file) != Build::Ignored
}

/// How `go build ./...` treats a file.
pub fn build_of(facts: &FactTable<'_>, file: FileId) -> Build {
    if is_skipped_by_go(facts.view.path(file)) {
        Build::Ignored
    } else {
        written_build(facts, file)
    }
}

/// Whether a file is built once some tags of the project's own are given, which its scripts may always do.
pub fn needs_only_own_tags(facts: &FactTable<'_>, file: FileId) -> bool {
    let is_platform = |tag: &str| is_among(SYSTEMS, tag) || is_among(PROCESSORS, tag);
    matches!(facts.module(file).map(|module| &module.context), Some(Context::Go { tags, .. }) if !tags.is_empty() && !tags.iter().any(|tag| is_platform(tag)))
}

/// The file's constraint, together with the one that its name implies.
pub fn written_build(facts: &FactTable<'_>, file: FileId) -> Build {
    let written = match facts.module(file).map(|module| &module.context) {
        Some(Context::Go { build, .. }) => *build,
        _ => Build::Always,
    };
    let place = facts.view.path(file);
    let name = path::file_name(place);
    let stem = name.split('.').next().unwrap_or(name);
    let parts: Vec<_> = stem
        .strip_suffix("_test")
        .unwrap_or(stem)
        .split('_')
        .skip(1)
        .collect();
    let is_built = match parts[..] {
        [.., system, processor] if is_among(SYSTEMS, system) && is_among(PROCESSORS, processor) => {
            Some((system, processor) == ("linux", "amd64"))
        }
        [.., last] if is_among(SYSTEMS, last) || is_among(PROCESSORS, last) => {
            Some(matches!(last, "linux" | "amd64"))
        }
        _ => None,
    };
    match (written, is_built) {
        _ if name.starts_with(['_', '.']) => Build::Ignored,
        (Build::Always | Build::ByDefault, Some(true)) => Build::ByDefault,
        (Build::Always | Build::ByDefault, Some(false)) => Build::Elsewhere,
        _ => written,
    }
}
