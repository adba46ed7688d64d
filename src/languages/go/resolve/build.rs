//! Groups Go files into packages, and tells which are built on the platform that cycles are judged for.

use rustc_hash::FxHashMap;

use crate::base::path;
use crate::model::facts::{Build, Context};
use crate::model::view::FileId;
use crate::resolve::Project;

const SYSTEMS: &str = "aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9 solaris wasip1 windows zos";
const PROCESSORS: &str = "386 amd64 amd64p32 arm armbe arm64 arm64be loong64 mips mipsle mips64 mips64le mips64p32 \
    mips64p32le ppc ppc64 ppc64le riscv riscv64 s390 s390x sparc sparc64 wasm";

/// A package's production files are one node, named by the first of them. Every other file is its own node.
#[derive(Default)]
pub struct Packages {
    nodes: FxHashMap<FileId, FileId>,
    members: FxHashMap<FileId, Vec<FileId>>,
    by_folder: FxHashMap<String, FileId>,
}

impl Packages {
    pub(super) fn of(project: &Project<'_>, files: &[FileId]) -> Self {
        let mut packages = Self::default();
        for file in files
            .iter()
            .copied()
            .filter(|file| !project.path(*file).ends_with("_test.go") && build(project, *file) != Build::Ignored)
        {
            let node = *packages.by_folder.entry(project.folder(file).into()).or_insert(file);
            packages.nodes.insert(file, node);
            packages.members.entry(node).or_default().push(file);
        }
        packages
    }

    pub fn node_of(&self, file: FileId) -> FileId {
        self.nodes.get(&file).copied().unwrap_or(file)
    }

    pub fn is_member(&self, file: FileId) -> bool {
        self.nodes.contains_key(&file)
    }

    pub fn members(&self, node: FileId) -> impl Iterator<Item = FileId> + Clone {
        let members = self.members.get(&node);
        members.into_iter().flatten().copied().chain(members.is_none().then_some(node))
    }

    pub fn in_folder(&self, folder: &str) -> Option<FileId> {
        self.by_folder.get(folder).copied()
    }
}

/// The file's constraint, together with the one that its name implies.
pub fn build(project: &Project<'_>, file: FileId) -> Build {
    let written = match project.facts.module(file).map(|module| &module.context) {
        Some(Context::Go { build, .. }) => *build,
        _ => Build::Always,
    };
    let name = path::file_name(project.path(file));
    let stem = name.split('.').next().unwrap_or(name);
    let parts: Vec<_> = stem.strip_suffix("_test").unwrap_or(stem).split('_').skip(1).collect();
    let is_in = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    let is_built = match parts[..] {
        [.., system, processor] if is_in(SYSTEMS, system) && is_in(PROCESSORS, processor) => {
            Some((system, processor) == ("linux", "amd64"))
        }
        [.., last] if is_in(SYSTEMS, last) || is_in(PROCESSORS, last) => Some(matches!(last, "linux" | "amd64")),
        _ => None,
    };
    match (written, is_built) {
        _ if name.starts_with(['_', '.']) => Build::Ignored,
        (Build::Always | Build::ByDefault, Some(true)) => Build::ByDefault,
        (Build::Always | Build::ByDefault, Some(false)) => Build::Elsewhere,
        _ => written,
    }
}
