//! The packages that other modules can import.

use super::names::package_name;
use super::rewrite::REWRITING;
use crate::base::path;
use crate::languages::publishing::{Package, Publishing};
use crate::model::facts::Build;
use crate::model::language::is_test_input;
use crate::model::view::FileId;
use crate::semantic::{ModuleId, Names};

pub const PUBLISHING: Publishing = Publishing {
    packages,
    public_names,
    is_public_member: |name| name.starts_with(char::is_uppercase),
    separator: ".",
    leads_into_module: |_, _, _| false,
    folders_of: |view, file| match path::parent(view.path(file)) {
        folder if view.class(file).language().is_some() => vec![folder],
        module => view
            .within(module)
            .map(|inner| path::parent(view.path(inner)))
            .collect(),
    },
    types: &PublishedTypes,
};

struct PublishedTypes;

impl crate::languages::publishing::Types for PublishedTypes {
    fn is_exact(&self) -> bool {
        true
    }

    fn plain_name<'n>(&self, name: &'n str) -> &'n str {
        match name {
            "uint8" => "byte",
            "int32" => "rune",
            other => other,
        }
    }

    fn plain_form(&self, name: &str, arguments: &[String]) -> Option<String> {
        Some(format!(
            "{}any",
            name.strip_suffix("interface")
                .filter(|_| arguments.is_empty())?
        ))
    }
}

fn is_imported(names: &Names<'_>, file: FileId) -> bool {
    let build = names.facts.module(file).and_then(|it| it.context.build());
    build.is_some_and(|(package, build)| package != "main" && build != Build::Ignored)
        && !names.view.path(file).ends_with("_test.go")
}

fn packages(names: &Names<'_>) -> Vec<Package> {
    let view = names.view;
    let is_open = |it: &FileId| {
        is_imported(names, *it)
            && !is_test_input(view.path(*it))
            && !path::has_folder(view.path(*it), &["internal", "vendor"])
    };
    let mut files: Vec<_> = names
        .facts
        .files()
        .filter(is_open)
        .map(|it| (path::parent(view.path(it)), it))
        .collect();
    files.sort_unstable();
    files.dedup_by_key(|(folder, _)| *folder);
    let package = |(folder, file): (&str, FileId)| {
        let name = (REWRITING.plain_specifier)(view, "", view.path(file))?;
        Some(Package {
            entries: vec![(name.clone(), Some(file))],
            name,
            folder: folder.into(),
            promises: Vec::new(),
        })
    };
    files.into_iter().filter_map(package).collect()
}

fn public_names<'a>(names: &Names<'a>, module: ModuleId) -> Vec<&'a str> {
    let files = names
        .view
        .children(path::parent(names.view.path(module.file)));
    let own = files.filter(|it| {
        is_imported(names, *it) && package_name(names, *it) == package_name(names, module.file)
    });
    own.filter_map(|it| names.facts.surface(it))
        .flat_map(|it| &it.exports)
        .map(|it| it.name.as_str())
        .collect()
}
