//! Builds each crate's module tree by following `mod` declarations from its root.

use rustc_hash::FxHashMap;

use crate::base::error::{Error, IssueCode, Result};
use crate::base::{limits, path};
use crate::model::edge::{EdgeKind, GapKind};
use crate::model::facts::{Form, Import, ModuleItem, ModuleMacro, RustFile, Selector};
use crate::model::index::scopes::ScopeId;
use crate::model::view::FileId;
use crate::resolve::{Basis, Outcome, Project};

pub type ModuleId = usize;

/// Inline modules that nest past this get a folder that no view has, lest their paths fill the memory.
const LONGEST_FOLDER: usize = 1024;
const NO_FOLDER: &str = "\0";

/// How sure it is that a tree's top is a crate root.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RootKind {
    Crate,
    /// A file outside `src` that no target names, such as test data.
    Loose,
    /// A file in `src` that no `mod` reaches, so what is above it is unknown.
    Stray,
}

/// A module, or a block with names of its own. A file that several crates share has one set of these in each.
pub struct Module<'a> {
    pub file: FileId,
    pub scope: ScopeId,
    pub is_block: bool,
    pub parent: Option<ModuleId>,
    pub root: ModuleId,
    /// The module itself, or the one around a block.
    pub enclosing: ModuleId,
    pub root_kind: RootKind,
    pub child_names: Vec<&'a str>,
    /// Where `mod x;` and `#[path]` look.
    folder: String,
    path_base: String,
}

#[derive(Default)]
pub struct Tree<'a> {
    pub modules: Vec<Module<'a>>,
    /// By parent and name. Under different `cfg`s one name can be several modules.
    pub children: FxHashMap<(ModuleId, &'a str), Vec<ModuleId>>,
    /// For each time that a file is in a tree: the module of each of its scopes.
    pub instances: FxHashMap<FileId, Vec<Vec<ModuleId>>>,
    /// What each `mod x;` found, by file and scope.
    pub declarations: FxHashMap<(FileId, ScopeId), Vec<Outcome>>,
    pub roots: FxHashMap<FileId, ModuleId>,
    /// The modules whose names a macro brings into their parent, each after that parent.
    pub opened: Vec<(ModuleId, ModuleId)>,
    makers: FxHashMap<&'a str, &'a ModuleMacro>,
}

pub fn facts_of<'a>(project: &Project<'a>, file: FileId) -> Option<&'a RustFile> {
    project.facts.module(file)?.context.rust()
}

/// Few files have an `include!`, and the imports of the others need not be decoded for this.
fn includes<'a>(project: &Project<'a>, file: FileId) -> Vec<&'a Import> {
    if !facts_of(project, file).is_some_and(|it| it.has_includes) {
        return Vec::new();
    }
    let imports = project.facts.imports(file).iter();
    imports.filter(|it| it.form == Form::Include).collect()
}

impl<'a> Tree<'a> {
    pub fn new(project: &Project<'a>, files: &[FileId]) -> Self {
        let all = files.iter().filter_map(|file| facts_of(project, *file));
        let makers = all.flat_map(|facts| &facts.module_macros);
        Self {
            makers: makers.map(|it| (it.name.as_str(), it)).collect(),
            ..Self::default()
        }
    }

    pub fn maker_of(&self, item: &ModuleItem) -> Option<&'a ModuleMacro> {
        self.makers.get(item.maker.as_deref()?).copied()
    }

    /// Adds the tree below a root, and gives its files.
    pub fn grow(
        &mut self,
        project: &Project<'a>,
        root: FileId,
        root_kind: RootKind,
    ) -> Result<Vec<FileId>> {
        let top = self.modules.len();
        self.roots.entry(root).or_insert(top);
        let folder = project.folder(root).to_owned();
        self.modules.push(Module {
            file: root,
            scope: ScopeId::FILE,
            is_block: false,
            parent: None,
            root: top,
            enclosing: top,
            root_kind,
            child_names: Vec::new(),
            path_base: folder.clone(),
            folder,
        });
        let (mut files, mut pending) = (Vec::new(), vec![top]);
        while let Some(module) = pending.pop() {
            if self.modules.len() > limits::RUST_MODULES {
                let message = format!(
                    "the Rust module trees have more than {} modules",
                    limits::RUST_MODULES
                );
                let error = Error::new(
                    IssueCode::RustModuleLimit,
                    message,
                    "add the crate that repeats its files to targets.exclude",
                );
                return Err(error
                    .with_limit(limits::RUST_MODULES)
                    .with_paths([project.view.path(root).clone()]));
            }
            files.push(self.modules[module].file);
            self.expand(project, module, &mut pending);
        }
        files.sort_unstable();
        files.dedup();
        Ok(files)
    }

    /// A block has no name.
    fn add(
        &mut self,
        parent: ModuleId,
        name: &'a str,
        (file, scope): (FileId, ScopeId),
        folder: String,
        path_base: String,
    ) -> ModuleId {
        let (
            id,
            Module {
                root,
                root_kind,
                enclosing,
                ..
            },
        ) = (self.modules.len(), &self.modules[parent]);
        self.modules.push(Module {
            file,
            scope,
            is_block: name.is_empty(),
            parent: Some(parent),
            root: *root,
            enclosing: if name.is_empty() { *enclosing } else { id },
            root_kind: *root_kind,
            child_names: Vec::new(),
            folder,
            path_base,
        });
        if !name.is_empty() {
            self.modules[parent].child_names.push(name);
            self.children.entry((parent, name)).or_default().push(id);
        }
        id
    }

    fn expand(&mut self, project: &Project<'a>, top: ModuleId, pending: &mut Vec<ModuleId>) {
        let file = self.modules[top].file;
        let mut modules = vec![top];
        let facts = facts_of(project, file);
        for (id, scope) in ScopeId::all()
            .zip(facts.into_iter().flat_map(|facts| &facts.scopes))
            .skip(1)
        {
            let parent = modules.get(scope.parent.index()).copied().unwrap_or(top);
            let above = &self.modules[parent];
            modules.push(match facts.and_then(|facts| facts.module(id)) {
                None => self.add(
                    parent,
                    "",
                    (file, id),
                    above.folder.clone(),
                    above.path_base.clone(),
                ),
                Some(item) if item.is_inline => {
                    let folder = match item.paths.first() {
                        _ if above.folder.len() > LONGEST_FOLDER || above.folder == NO_FOLDER => {
                            NO_FOLDER.into()
                        }
                        Some(relative) => {
                            path::join(&above.path_base, relative).unwrap_or_default()
                        }
                        None => path::child(&above.folder, &item.name),
                    };
                    self.add(parent, &item.name, (file, id), folder.clone(), folder)
                }
                Some(item) if item.name == Selector::ALL => {
                    let outcomes = self.declare_folder(project, parent, pending);
                    self.declarations.entry((file, id)).or_insert(outcomes);
                    parent
                }
                Some(item) if item.maker.is_some() && self.maker_of(item).is_none() => parent,
                Some(item) => {
                    let outcomes = self.declare(project, parent, item, pending);
                    self.declarations.entry((file, id)).or_insert(outcomes);
                    parent
                }
            });
        }
        for import in includes(project, file) {
            let included = path::join(project.folder(file), &import.specifier)
                .and_then(|place| project.view.find(&place));
            let parent = modules.get(import.scope.index()).copied().unwrap_or(top);
            if let Some(included) = included.filter(|included| !self.is_above(parent, *included)) {
                let folder = project.folder(included).to_owned();
                pending.push(self.add(
                    parent,
                    "",
                    (included, ScopeId::FILE),
                    folder.clone(),
                    folder,
                ));
            }
        }
        self.instances.entry(file).or_default().push(modules);
    }

    fn is_above(&self, module: ModuleId, file: FileId) -> bool {
        std::iter::successors(Some(module), |module| self.modules[*module].parent)
            .any(|above| self.modules[above].file == file)
    }

    fn declare(
        &mut self,
        project: &Project<'a>,
        mut parent: ModuleId,
        scope: &'a ModuleItem,
        pending: &mut Vec<ModuleId>,
    ) -> Vec<Outcome> {
        let is_plain = !scope.is_conditional && !scope.is_template && scope.paths.is_empty();
        let basis = if is_plain {
            Basis::Text
        } else {
            Basis::Condition
        };
        if let Some(gap) = project.refusal(basis) {
            return vec![Outcome::Gap(gap)];
        }
        let conventional = |module: &Module<'_>| {
            [".rs", "/mod.rs"]
                .map(|ending| path::child(&module.folder, &format!("{}{ending}", scope.name)))
        };
        let exists = |place: &String| project.view.find(place).is_some();
        // A macro that declares modules is usually called by the module above its own.
        if scope.is_template && !conventional(&self.modules[parent]).iter().any(exists) {
            parent = self.modules[parent].parent.unwrap_or(parent);
        }
        let usual = conventional(&self.modules[parent]);
        let mut places: Vec<_> = scope
            .paths
            .iter()
            .map(|relative| (path::join(&self.modules[parent].path_base, relative), true))
            .collect();
        match usual
            .iter()
            .filter(|place| exists(place))
            .collect::<Vec<_>>()[..]
        {
            _ if !scope.paths.is_empty() && !scope.paths_are_conditional => {}
            [only] => places.push((Some(only.clone()), false)),
            [_, _] => return vec![Outcome::Gap(GapKind::Ambiguous)],
            _ if scope.is_template => return vec![Outcome::Gap(GapKind::Conditional)],
            _ if places.is_empty() && self.modules[parent].root_kind != RootKind::Crate => {
                return vec![project.absent(usual).uncertain()];
            }
            _ if places.is_empty() => return vec![project.absent(usual)],
            _ => {}
        }
        let may_be_absent =
            scope.paths_are_conditional || self.modules[parent].root_kind != RootKind::Crate;
        let mut outcomes = Vec::new();
        for (place, has_path) in places {
            if let Some(file) = place.as_ref().and_then(|place| project.view.find(place)) {
                outcomes.push(project.edge(file, EdgeKind::Structural));
                let module = self.add_file(project, parent, &scope.name, file, has_path);
                if self.maker_of(scope).is_some_and(|maker| maker.opens) {
                    self.opened.extend(module.map(|module| (parent, module)));
                }
                pending.extend(module);
                continue;
            }
            let absent = match place {
                Some(place) => project.absent([place]),
                None => Outcome::Gap(GapKind::Unresolved),
            };
            // A conditional path in a macro may be meant for another caller, so it gives nothing.
            if !may_be_absent {
                outcomes.push(absent);
            } else if !scope.is_template {
                outcomes.push(absent.uncertain());
            }
        }
        outcomes
    }

    /// Declares every file of a module's folder, as the crate `automod` does.
    fn declare_folder(
        &mut self,
        project: &Project<'a>,
        parent: ModuleId,
        pending: &mut Vec<ModuleId>,
    ) -> Vec<Outcome> {
        if let Some(gap) = project.refusal(Basis::Condition) {
            return vec![Outcome::Gap(gap)];
        }
        let (folder, mut outcomes) = (self.modules[parent].folder.clone(), Vec::new());
        for file in project.view.within(&folder) {
            if let Some(name) = path::file_name(project.path(file)).strip_suffix(".rs")
                && project.folder(file) == folder
                && !matches!(name, "mod" | "lib" | "main")
                && let Some(module) = self.add_file(project, parent, name, file, false)
            {
                pending.push(module);
                outcomes.push(project.edge(file, EdgeKind::Structural));
            }
        }
        outcomes
    }

    /// `None` for a file that would come to be inside itself.
    fn add_file(
        &mut self,
        project: &Project<'a>,
        parent: ModuleId,
        name: &'a str,
        file: FileId,
        has_path: bool,
    ) -> Option<ModuleId> {
        if self.is_above(parent, file) {
            return None;
        }
        let (place, beside) = (project.path(file), project.folder(file));
        let owns_folder = has_path || path::file_name(place) == "mod.rs";
        let folder = if owns_folder {
            beside
        } else {
            path::without_extension(place)
        };
        Some(self.add(
            parent,
            name,
            (file, ScopeId::FILE),
            folder.into(),
            beside.into(),
        ))
    }
}
