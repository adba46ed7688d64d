//! Rust.

mod cargo;
mod paths;
mod tree;

pub use cargo::{CargoTarget, TargetKind};
use rustc_hash::FxHashMap;

use self::cargo::Cargo;
use self::paths::PathWalk;
use self::tree::{RootKind, Tree};
use crate::base::error::Result;
use crate::base::path;
use crate::model::edge::{EdgeKind, GapKind};
use crate::model::facts::{FileFacts, Form, Import, Timing};
use crate::model::view::FileId;
use crate::resolve::{Outcome, Part, Project, Reference, References, each_import};

/// A helper that many test crates share means much the same in each.
const INSTANCES: usize = 4;

pub struct Resolver<'p, 'a> {
    project: &'p Project<'a>,
    cargo: Cargo<'a>,
    tree: Tree<'a>,
    /// The `use` declarations that bind a name, by file and scope.
    bindings: FxHashMap<(FileId, u32, &'a str), Vec<&'a Import>>,
}

fn is_conventional_root(file: &str) -> bool {
    let folder = if path::file_name(file) == "main.rs" && !path::parent(file).ends_with("bin") {
        path::parent(path::parent(file))
    } else {
        path::parent(file)
    };
    let ends_with =
        |path: &str, ending: &str| path.strip_suffix(ending).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'));
    ends_with(file, "src/lib.rs") || ends_with(file, "src/main.rs") || ends_with(folder, "src/bin")
}

impl<'p, 'a> Resolver<'p, 'a> {
    pub fn new(project: &'p Project<'a>, files: &[FileId]) -> Result<Self> {
        let mut cargo = Cargo::read(project)?;
        let mut tree = Tree::default();
        cargo.targets.sort_by_key(|target| target.kind);
        for target in &mut cargo.targets {
            target.files = tree.grow(project, target.root, RootKind::Crate)?;
        }
        // What no manifest reaches: first the likely roots, so that their trees take in the rest.
        let mut rest = files.to_vec();
        rest.sort_by_key(|file| {
            let place = project.path(*file);
            (
                !is_conventional_root(place),
                !matches!(path::file_name(place), "lib.rs" | "main.rs" | "mod.rs"),
                place.matches('/').count(),
            )
        });
        for file in rest {
            let (place, is_strict) = (project.path(file), project.settings.is_strict());
            let is_root =
                is_conventional_root(place) || (!is_strict && matches!(path::file_name(place), "lib.rs" | "main.rs"));
            if !tree.instances.contains_key(&file) && (is_root || !is_strict) {
                let unsure = if path::has_folder(place, &["src"]) { RootKind::Stray } else { RootKind::Loose };
                tree.grow(project, file, if is_root { RootKind::Crate } else { unsure })?;
            }
        }

        let mut bindings: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for file in files {
            for (import, selector) in
                project.facts.imports(*file).iter().filter_map(|import| Some((import, import.selectors.first()?)))
            {
                bindings.entry((*file, import.scope, selector.local())).or_default().push(import);
            }
        }
        Ok(Self { project, cargo, tree, bindings })
    }

    pub fn into_targets(self) -> Vec<CargoTarget> {
        self.cargo.targets
    }

    pub fn resolve(&self, file: FileId) -> Vec<Reference> {
        let Some(instances) = self.tree.instances.get(&file) else {
            return vec![Reference { import: None, part: Part::Whole, outcome: Outcome::Gap(GapKind::Unresolved) }];
        };
        let is_strict = self.project.settings.is_strict();
        let mut references = each_import(self.project, file, |import, references| match import.form {
            Form::Module => self
                .tree
                .declarations
                .get(&(file, import.scope))
                .into_iter()
                .flatten()
                .for_each(|outcome| references.add(*outcome)),
            Form::Path | Form::Embed if is_strict => {}
            _ if is_strict && import.timing == Timing::Later => references.add(Outcome::Gap(GapKind::Conditional)),
            Form::Embed | Form::Include => references.add(self.embedded(file, &import.specifier)),
            _ => self.path(&instances[..instances.len().min(INSTANCES)], import, references),
        });
        // A stray file has one fault, not one for each of its paths.
        if self.tree.modules[instances[0][0]].root_kind == RootKind::Stray {
            let mut is_first = true;
            references.retain(|reference| reference.outcome.gap().is_none() || std::mem::take(&mut is_first));
        }
        references
    }

    fn path(&self, instances: &[Vec<usize>], import: &'a Import, references: &mut References<'_>) {
        let (mut edges, mut other) = (Vec::new(), None);
        for from in instances.iter().filter_map(|modules| modules.get(import.scope as usize)) {
            match PathWalk::new(self).follow(*from, import) {
                Ok(ends) => {
                    edges.extend(ends.iter().map(|end| (self.tree.modules[end.module].file, end.to_file as u32)))
                }
                Err(outcome) => other = other.or(Some(outcome)),
            }
        }
        edges.sort_unstable();
        edges.dedup_by_key(|(target, _)| *target);
        match other.filter(|_| edges.is_empty()) {
            Some(Outcome::External) if self.project.settings.is_strict() => {
                references.add(Outcome::Gap(GapKind::External))
            }
            Some(outcome) => references.add(outcome),
            None => edges.into_iter().for_each(|(target, segments)| {
                references.add_part(Part::Segments(segments), self.project.edge(target, EdgeKind::Structural))
            }),
        }
    }

    fn embedded(&self, file: FileId, specifier: &str) -> Outcome {
        let place = match specifier.strip_prefix('/') {
            Some(in_package) => {
                self.cargo.package_of(self.project.path(file)).and_then(|(folder, _)| path::join(folder, in_package))
            }
            None => path::join(self.project.folder(file), specifier),
        };
        let Some(place) = place else { return Outcome::Gap(GapKind::Unresolved) };
        match self.project.view.find(&place) {
            Some(target) => self.project.edge(target, EdgeKind::Asset),
            None if specifier.starts_with('/') => self.project.absent([place]).uncertain(),
            None => self.project.absent([place]),
        }
    }
}

/// Whether two versions of a file give other files' paths the same answers.
pub fn looks_the_same(one: &FileFacts, other: &FileFacts) -> bool {
    fn names(facts: &FileFacts) -> impl Iterator<Item = impl PartialEq + '_> {
        let declarations = facts.module.imports.iter().filter(|import| import.form != Form::Path);
        declarations.map(|import| (&import.specifier, import.form, import.scope, &import.selectors))
    }
    one.module.context == other.module.context && one.module.fault == other.module.fault && names(one).eq(names(other))
}
