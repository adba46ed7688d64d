//! The components and composables that Nuxt and the unplugin tools import for a file, by name.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::frameworks::Frameworks;
use crate::base::glob::{Globs, escape, fixed_folder};
use crate::base::path;
use crate::base::text::pascal_case;
use crate::model::index::{Expression, Holder};
use crate::model::view::FileId;
use crate::resolve::Project;

type Providers = FxHashMap<String, FileId>;

#[derive(Default)]
struct Sides {
    app: Providers,
    server: Providers,
}

/// By the folder of the configuration that turns them on.
#[derive(Default)]
pub struct AutoImports(FxHashMap<String, Sides>);

/// `base/foo/FooButton.vue` is `BaseFooButton`: a word that the folder ends with is not said twice.
fn component_name(inner: &str) -> String {
    let stem = path::file_name(inner).split('.').next().unwrap_or("");
    let own = if stem == "index" {
        String::new()
    } else {
        pascal_case(stem)
    };
    let folders: Vec<_> = path::parent(inner).split('/').map(pascal_case).collect();
    let kept = (0..folders.len())
        .find(|first| own.starts_with(&folders[*first..].concat()))
        .unwrap_or(folders.len());
    folders[..kept].concat() + &own
}

fn add_exports(project: &Project<'_>, folders: &[String], providers: &mut Providers) {
    for folder in folders {
        let is_glob = folder.contains('*');
        let patterns = if is_glob {
            vec![folder.clone()]
        } else {
            ["*", "*/index.*"]
                .map(|it| path::child(&escape(folder), it))
                .into()
        };
        let glob = Globs::lenient(patterns);
        for file in project.view.within(if is_glob {
            fixed_folder(folder)
        } else {
            folder
        }) {
            let place = project.path(file);
            if !glob.matches(place) {
                continue;
            }
            for export in project
                .facts
                .surface(file)
                .into_iter()
                .flat_map(|it| &it.exports)
            {
                let stem = pascal_case(path::without_extension(path::file_name(place)));
                let name = match stem.split_at_checked(1) {
                    Some((first, rest)) if export.name == "default" => first.to_lowercase() + rest,
                    _ => export.name.to_string(),
                };
                providers.entry(name).or_insert(file);
            }
        }
    }
}

impl AutoImports {
    pub fn read(project: &Project<'_>, frameworks: &Frameworks<'_>) -> Self {
        let mut all = Self::default();
        for (root, framework) in &frameworks.0 {
            let mut scope = Sides::default();
            add_exports(project, &framework.auto_imports, &mut scope.app);
            add_exports(project, &framework.server_imports, &mut scope.server);
            let components = framework.auto_components.iter().flat_map(|folder| {
                let files = project
                    .view
                    .within(folder)
                    .filter(|file| project.view.class(*file).language().is_some());
                files.filter_map(move |file| Some((file, path::below(project.path(file), folder)?)))
            });
            let components: Vec<_> = components.collect();
            // A name with its folders comes first. Without them is how unplugin, and `pathPrefix: false`, name it.
            let by_path = components
                .iter()
                .map(|(file, inner)| (component_name(inner), *file));
            for (name, file) in by_path.chain(
                components
                    .iter()
                    .map(|(file, inner)| (component_name(path::file_name(inner)), *file)),
            ) {
                scope.app.entry(format!("Lazy{name}")).or_insert(file);
                scope.app.entry(name).or_insert(file);
            }
            if !scope.app.is_empty() || !scope.server.is_empty() {
                all.0.insert((*root).to_owned(), scope);
            }
        }
        all
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The files that provide the names which a file uses but neither declares nor imports.
    pub fn targets(&self, project: &Project<'_>, file: FileId) -> BTreeSet<FileId> {
        let nearest =
            path::ancestors(project.folder(file)).find_map(|folder| self.0.get_key_value(folder));
        let Some(((root, scope), facts)) = nearest.zip(project.facts.get(file)) else {
            return BTreeSet::new();
        };
        let Some(symbols) = project.facts.symbols(file) else {
            return BTreeSet::new();
        };
        let is_on_server = !scope.server.is_empty()
            && path::is_within(project.path(file), &path::child(root, "server"));
        let providers = if is_on_server {
            &scope.server
        } else {
            &scope.app
        };

        let in_code = symbols.expressions.iter().filter_map(|it| {
            if let Expression::Name(name, _) = it {
                Some(symbols.text(*name))
            } else {
                None
            }
        });
        let used = in_code.chain(
            facts
                .surface()
                .markup_names
                .iter()
                .map(|name| name.as_str()),
        );
        let is_free = |name: &&str| {
            symbols.declared_in(Holder::FILE, name).is_none()
                && facts.imports_binding(name).next().is_none()
        };
        used.filter(is_free)
            .filter_map(|name| providers.get(name).copied())
            .filter(|target| *target != file)
            .collect()
    }
}
