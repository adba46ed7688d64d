//! Rust.

mod cargo;
mod globs;
mod paths;
mod precedent;
mod tree;

use crate::model::index::scopes::ScopeId;
use std::sync::OnceLock;

pub use cargo::{CargoTarget, TargetKind};
pub use precedent::look_the_same;
use rustc_hash::FxHashMap;

use self::cargo::Cargo;
use self::globs::Globs;
use self::paths::PathWalk;
use self::tree::{ModuleId, RootKind, Tree};
use crate::base::error::Result;
use crate::base::path;
use crate::model::edge::{EdgeKind, GapKind};
use crate::model::facts::{Form, Import, Selector, Timing};
use crate::model::view::FileId;
use crate::resolve::{Basis, Batch, Outcome, Part, Project, Reference, References, each_import};

/// A helper that many test crates share means much the same in each.
const INSTANCES: usize = 4;

/// The Cargo targets of a view.
pub struct Targets(pub Vec<CargoTarget>);

pub fn resolve(project: &Project<'_>, batch: &mut Batch<'_>) -> Result<()> {
    let (resolver, ()) = rayon::join(
        || Resolver::new(project, batch.files),
        || globs::decode_imports(project, batch.files),
    );
    let resolver = resolver?;
    let globs = Globs::new(&resolver);
    batch.resolve_each(|file| resolver.resolve(&globs, file));
    let is_in_crate = |file: &FileId| {
        let instances = resolver.tree.instances.get(file).into_iter().flatten();
        instances
            .into_iter()
            .any(|modules| resolver.tree.modules[modules[0]].root_kind == RootKind::Crate)
    };
    batch.keep_unbuilt(
        batch
            .files
            .iter()
            .copied()
            .filter(|file| !is_in_crate(file)),
    );
    batch.keep_layout(Targets(resolver.cargo.targets));
    Ok(())
}

struct Resolver<'p, 'a> {
    project: &'p Project<'a>,
    cargo: Cargo<'a>,
    tree: Tree<'a>,
    /// For the top of each module tree that is in a package, that package's folder.
    package_folders: FxHashMap<ModuleId, &'a str>,
    /// For each file, sorted by scope and name when a path first leads through it.
    uses: Vec<OnceLock<Vec<Use<'a>>>>,
}

/// A name that a `use` declaration binds.
#[derive(Clone)]
struct Use<'a> {
    scope: ScopeId,
    name: &'a str,
    import: &'a Import,
}

fn is_conventional_root(file: &str) -> bool {
    let folder = if path::file_name(file) == "main.rs" && !path::parent(file).ends_with("bin") {
        path::parent(path::parent(file))
    } else {
        path::parent(file)
    };
    let ends_with = |path: &str, ending: &str| {
        path.strip_suffix(ending)
            .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
    };
    ends_with(file, "src/lib.rs") || ends_with(file, "src/main.rs") || ends_with(folder, "src/bin")
}

impl<'p, 'a> Resolver<'p, 'a> {
    pub fn new(project: &'p Project<'a>, files: &[FileId]) -> Result<Self> {
        let mut cargo = Cargo::read(project)?;
        let mut tree = Tree::new(project, files);
        cargo.targets.sort_by_key(|target| target.kind);
        for target in &mut cargo.targets {
            target.files = tree.grow(project, target.root, RootKind::Crate)?;
        }
        // What no manifest reaches: first the likely roots, so that their trees take in the rest.
        let mut rest = files.to_vec();
        rest.retain(|file| !tree.instances.contains_key(file));
        rest.sort_by_key(|file| {
            let place = project.path(*file);
            (
                !is_conventional_root(place),
                !matches!(path::file_name(place), "lib.rs" | "main.rs" | "mod.rs"),
                place.matches('/').count(),
            )
        });
        for file in rest {
            let place = project.path(file);
            let (kind, basis) = if is_conventional_root(place) {
                (RootKind::Crate, Basis::Text)
            } else if matches!(path::file_name(place), "lib.rs" | "main.rs") {
                (RootKind::Crate, Basis::Choice)
            } else if path::has_folder(place, &["src"]) {
                (RootKind::Stray, Basis::Choice)
            } else {
                (RootKind::Loose, Basis::Choice)
            };
            if project.refusal(basis).is_none() && !tree.instances.contains_key(&file) {
                tree.grow(project, file, kind)?;
            }
        }

        let mut package_folders = FxHashMap::default();
        for (id, module) in tree.modules.iter().enumerate() {
            if module.root == id
                && let Some((folder, _)) = cargo.package_of(project.path(module.file))
            {
                package_folders.insert(id, folder);
            }
        }
        Ok(Self {
            project,
            package_folders,
            cargo,
            tree,
            uses: vec![OnceLock::new(); project.view.id_count()],
        })
    }

    fn uses(&self, file: FileId, scope: ScopeId) -> &[Use<'a>] {
        let all = self.uses[file.index()].get_or_init(|| {
            let mut all = Vec::new();
            for import in self.project.facts.imports(file) {
                if let Some(selector) = import.selectors.first() {
                    let (scope, name) = (import.scope, selector.local());
                    all.push(Use {
                        scope,
                        name,
                        import,
                    });
                }
            }
            all.sort_by_key(|it| (it.scope, it.name));
            all
        });
        &all[all.partition_point(|it| it.scope < scope)
            ..all.partition_point(|it| it.scope <= scope)]
    }

    fn bindings(&self, file: FileId, scope: ScopeId, name: &str) -> Vec<&'a Import> {
        let uses = self.uses(file, scope);
        let later = uses[uses.partition_point(|it| it.name < name)..].iter();
        later
            .take_while(|it| it.name == name)
            .map(|it| it.import)
            .collect()
    }

    fn resolve(&self, globs: &Globs<'_, 'p, 'a>, file: FileId) -> Vec<Reference> {
        let Some(instances) = self.tree.instances.get(&file) else {
            return vec![Reference {
                import: None,
                part: Part::Whole,
                outcome: Outcome::Gap(GapKind::Unresolved),
            }];
        };
        let mut references = each_import(self.project, file, |import, references| {
            if import.timing == Timing::Later {
                references.rest_on(Basis::Condition);
            }
            match import.form {
                Form::Module => self.declared_module(file, import, references),
                Form::Embed | Form::Include => {
                    // The file for a build that is not turned on need not exist.
                    let outcome = self.embedded(file, &import.specifier);
                    references.add(if import.timing == Timing::Later {
                        outcome.unless_new()
                    } else {
                        outcome
                    })
                }
                _ => self.path(
                    globs,
                    &instances[..instances.len().min(INSTANCES)],
                    import,
                    references,
                ),
            }
        });
        // A stray file has one fault, not one for each of its paths.
        if self.tree.modules[instances[0][0]].root_kind == RootKind::Stray {
            let mut is_first = true;
            references.retain(|reference| {
                reference.outcome.gap().is_none() || std::mem::take(&mut is_first)
            });
        }
        references
    }

    fn declared_module(&self, file: FileId, import: &Import, references: &mut References<'_>) {
        let item = tree::facts_of(self.project, file).and_then(|facts| facts.module(import.scope));
        let maker = item.and_then(|item| self.tree.maker_of(item));
        let is_conditional =
            item.is_some_and(|it| it.is_conditional) || maker.is_some_and(|it| it.is_conditional);
        let part = match maker {
            Some(maker) if maker.opens => Part::Opened,
            _ => Part::Whole,
        };
        for outcome in self
            .tree
            .declarations
            .get(&(file, import.scope))
            .into_iter()
            .flatten()
        {
            // The file of a module that no build turns on need not exist.
            references.add_part(
                part,
                if is_conditional {
                    outcome.uncertain()
                } else {
                    *outcome
                },
            );
        }
    }

    fn path(
        &self,
        globs: &Globs<'_, 'p, 'a>,
        instances: &[Vec<usize>],
        import: &'a Import,
        references: &mut References<'_>,
    ) {
        let (mut ends, mut other) = (Vec::new(), None);
        let mut basis = Basis::Text;
        for from in instances
            .iter()
            .filter_map(|modules| modules.get(import.scope.index()))
        {
            let mut walk = PathWalk::new(self, globs);
            match walk.follow(*from, import) {
                _ if walk.ran_out() => other = Some(Outcome::Gap(GapKind::Unresolved)),
                Ok(found) => ends.extend(found),
                Err(outcome) if other.is_none() => (other, basis) = (Some(outcome), walk.basis),
                Err(_) => {}
            }
        }
        let module = |end: &paths::End| {
            (
                self.tree.modules[end.module].file,
                self.tree.modules[end.module].scope,
            )
        };
        ends.sort_unstable_by_key(|end| (module(end), end.to_file));
        ends.dedup_by_key(|end| module(end));
        if ends.is_empty()
            && let Some(outcome) = other
        {
            references.rest_on(basis);
            references.add(if import.is_conditional {
                outcome.unless_new()
            } else {
                outcome
            });
        }
        let narrow = |count| u8::try_from(count).unwrap_or(u8::MAX);
        // `use task::spawn` takes a function `spawn` as well as the module of that name.
        let takes_namesakes = |end: &&paths::End| {
            end.named == import.segments().count()
                && import.selectors.iter().all(Selector::is_named)
        };
        for end in ends.iter().filter(takes_namesakes) {
            if let Some(outer) = end.found_in.map(|id| &self.tree.modules[id]) {
                let named = narrow(end.named - 1);
                references.add_part(
                    Part::Segments {
                        to_file: named,
                        named,
                        scope: outer.scope,
                    },
                    Outcome::Implicit(outer.file),
                );
            }
        }
        for end in ends {
            let (target, scope) = module(&end);
            let part = Part::Segments {
                to_file: narrow(end.to_file),
                named: narrow(end.named),
                scope,
            };
            references.add_part(part, self.project.edge(target, EdgeKind::Structural));
        }
    }

    fn embedded(&self, file: FileId, specifier: &str) -> Outcome {
        let place = match specifier.strip_prefix('/') {
            Some(in_package) => self
                .cargo
                .package_of(self.project.path(file))
                .and_then(|(folder, _)| path::join(folder, in_package)),
            None => path::join(self.project.folder(file), specifier),
        };
        let Some(place) = place else {
            return Outcome::Gap(GapKind::Unresolved);
        };
        match self.project.view.find(&place) {
            Some(target) => self.project.edge(target, EdgeKind::Asset),
            None if specifier.starts_with('/') => self.project.absent([place]).uncertain(),
            None => self.project.absent([place]),
        }
    }
}
