//! Which Go module each folder is in, and which module paths it can import from where.

use rustc_hash::FxHashMap;

use super::build::is_skipped_by_go;
use super::manifests::{self, Manifest};
use crate::base::error::Result;
use crate::base::path;
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::resolve::Project;

/// For each module path, the folders that provide it. `None` stands for a module from elsewhere.
type Providers = FxHashMap<String, Vec<Option<String>>>;

pub struct Module {
    pub manifest: FileId,
    /// The folder of the `go.work` that uses it.
    pub workspace: Option<String>,
    path: String,
    ignores: Vec<String>,
    providers: Providers,
}

#[derive(Default)]
pub struct Modules {
    by_folder: FxHashMap<String, Module>,
    /// What all the members of a workspace can import, by its folder.
    workspaces: FxHashMap<String, Providers>,
    /// The paths of all local modules.
    paths: Providers,
}

fn add_replacements(providers: &mut Providers, folder: &str, manifest: &Manifest) {
    for (name, target) in &manifest.replacements {
        providers.entry(name.clone()).or_default().push(
            target
                .as_ref()
                .and_then(|target| path::join(folder, target)),
        );
    }
}

fn parse(
    project: &Project<'_>,
    file: FileId,
    parsed: &std::result::Result<Manifest, crate::base::json::Malformed>,
) -> Manifest {
    let folder = project.folder(file);
    parsed.clone().unwrap_or_else(|reason| {
        let text = project.view.read(file).unwrap_or_default();
        // An empty `go.mod` is how a folder is kept out of a module.
        let is_marker = !folder.is_empty()
            && text
                .lines()
                .all(|line| line.trim().is_empty() || line.starts_with("//"));
        let has_source = project
            .view
            .within(folder)
            .any(|it| project.view.class(it).language() == Some(Language::Go));
        if has_source && !is_marker && !is_skipped_by_go(project.path(file)) {
            project.report(file, Language::Go, &reason);
        }
        Manifest::default()
    })
}

impl Modules {
    pub fn read(project: &Project<'_>) -> Result<Self> {
        let (mut modules, mut manifests, mut workspaces) =
            (Self::default(), FxHashMap::default(), Vec::new());
        for (file, parsed) in project.read_manifests(
            |name| name == "go.mod" || name == "go.work",
            |file| manifests::of(project.view, file),
        )? {
            let (folder, manifest) = (project.folder(file), parse(project, file, &parsed));
            if project.path(file).ends_with(".work") {
                workspaces.push((folder, manifest));
                continue;
            }
            let mut providers = Providers::default();
            add_replacements(&mut providers, folder, &manifest);
            for name in &manifest.requires {
                providers.entry(name.clone()).or_default().push(None);
            }
            modules.paths.entry(manifest.module.clone()).or_default();
            let module = Module {
                manifest: file,
                workspace: None,
                path: manifest.module.clone(),
                ignores: manifest.ignores.clone(),
                providers,
            };
            modules.by_folder.insert(folder.into(), module);
            manifests.insert(folder, manifest);
        }
        // The nearest workspace has the last word.
        workspaces.sort_by_key(|(root, _)| root.len());
        for (root, workspace) in workspaces {
            modules.add_workspace(root, &workspace, &manifests);
        }
        Ok(modules)
    }

    fn add_workspace(
        &mut self,
        root: &str,
        workspace: &Manifest,
        manifests: &FxHashMap<&str, Manifest>,
    ) {
        let folders = workspace
            .uses
            .iter()
            .filter_map(|used| path::join(root, used));
        let members: Vec<_> = folders
            .filter_map(|folder| manifests.get_key_value(folder.as_str()))
            .collect();
        let mut providers = Providers::default();
        for (folder, manifest) in &members {
            providers
                .entry(manifest.module.clone())
                .or_default()
                .push(Some(folder.to_string()));
            if let Some(module) = self.by_folder.get_mut(**folder)
                && path::is_within(folder, root)
            {
                module.workspace = Some(root.into());
            }
        }
        add_replacements(&mut providers, root, workspace);
        for (folder, manifest) in &members {
            add_replacements(&mut providers, folder, manifest);
        }
        self.workspaces.insert(root.into(), providers);
    }

    /// The module that a folder is in, with the module's own folder.
    pub fn of(&self, folder: &str) -> Option<(&str, &Module)> {
        let (root, module) =
            path::ancestors(folder).find_map(|above| self.by_folder.get_key_value(above))?;
        Some((root, module))
    }

    /// Whether `ignore` keeps `./...` out of a folder. A name without `./` stands for that folder at any depth.
    pub fn ignores(&self, folder: &str) -> bool {
        let covers = |(root, module): (&str, &Module)| {
            let inner = format!("./{}/", path::below(folder, root).unwrap_or(""));
            module
                .ignores
                .iter()
                .map(|it| it.trim_end_matches('/'))
                .any(|it| match it.starts_with("./") {
                    true => inner.starts_with(&format!("{it}/")),
                    false => inner.contains(&format!("/{it}/")),
                })
        };
        self.of(folder)
            .filter(|(_, it)| !it.ignores.is_empty())
            .is_some_and(covers)
    }

    /// Where a module finds a module path, best first.
    pub fn providers<'m>(
        &'m self,
        (root, module): (&'m str, &'m Module),
        name: &str,
    ) -> Vec<Option<&'m str>> {
        let mut found = Vec::new();
        if module.path == name {
            found.push(Some(root));
        }
        let workspace = module
            .workspace
            .as_ref()
            .and_then(|folder| self.workspaces.get(folder));
        for providers in workspace.into_iter().chain([&module.providers]) {
            found.extend(
                providers
                    .get(name)
                    .into_iter()
                    .flatten()
                    .map(Option::as_deref),
            );
        }
        found
    }

    pub fn has_path(&self, name: &str) -> bool {
        self.paths.contains_key(name)
    }
}
