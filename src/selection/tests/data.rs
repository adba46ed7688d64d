//! Files that are no source: which ones a test may read, and which code names them.

use super::Origin;
use crate::analysis::State;
use crate::base::glob::fixed_folder;
use crate::base::path;
use crate::base::text::fits;
use crate::model::index::uses::Marks;
use crate::model::language::is_settings_file;
use crate::model::language::{is_test, is_test_data};
use crate::model::view::FileId;

/// CI configuration, container recipes, licences and change logs.
pub fn is_about_the_project(place: &str) -> bool {
    const FOLDERS: [&str; 8] = [
        ".github",
        ".gitlab",
        ".circleci",
        ".buildkite",
        ".woodpecker",
        ".devcontainer",
        ".changeset",
        ".husky",
    ];
    const FILES: [&str; 13] = [
        ".gitlab-ci.yml",
        ".travis.yml",
        "azure-pipelines.yml",
        "appveyor.yml",
        "bitbucket-pipelines.yml",
        ".drone.yml",
        ".pre-commit-config.yaml",
        ".readthedocs.yml",
        ".readthedocs.yaml",
        "codecov.yml",
        ".codecov.yml",
        ".dockerignore",
        "jenkinsfile",
    ];
    const STEMS: [&str; 13] = [
        "dockerfile",
        "containerfile",
        "license",
        "licence",
        "copying",
        "notice",
        "unlicense",
        "changelog",
        "changes",
        "history",
        "news",
        "authors",
        "codeowners",
    ];
    let name = path::file_name(place).to_lowercase();
    let stem = name.split(['.', '-']).next().unwrap_or("");
    let is_prose =
        stem == "dockerfile" || matches!(path::extension(&name), "" | "md" | "txt" | "rst");
    let is_named_so = FILES.contains(&name.as_str()) || (STEMS.contains(&stem) && is_prose);
    !is_test_data(place) && (is_named_so || path::has_folder(place, &FOLDERS))
}

/// The strings of the files that tests load, each with the code that holds it.
pub struct Readers<'s> {
    state: &'s State<'s>,
    strings: Vec<(&'s str, FileId, Option<&'s str>)>,
}

impl<'s> Readers<'s> {
    pub fn new(state: &'s State<'s>, is_tested: impl Fn(FileId) -> bool) -> Self {
        let mut strings = Vec::new();
        for file in state.sources().filter(|file| is_tested(*file)) {
            let Some(symbols) = state.symbols(file) else {
                continue;
            };
            for (used, text) in symbols.strings() {
                let function =
                    if used.marks & (Marks::DEFERRED | Marks::IN_LOAD_CALL) == Marks::DEFERRED {
                        used.owner
                    } else {
                        None
                    };
                strings.push((
                    text,
                    file,
                    function.map(|id| symbols.text(symbols.definition(id).qualified)),
                ));
            }
        }
        Self { state, strings }
    }

    /// The code that names a file or a folder above it. Of a document, only the nearest folder or a path counts.
    pub fn of(&self, file: FileId, is_document: bool) -> Vec<Origin> {
        let place: &str = self.state.path(file);
        let (name, parent) = (path::file_name(place), path::parent(place));
        let is_about_the_project = is_about_the_project(place);
        let is_for_people = is_about_the_project || name.to_lowercase().starts_with("readme");
        let names_it = |text: &str| {
            let last = path::file_name(text.trim_end_matches(['/', '*']));
            let is_near = !is_document
                || last.starts_with('.')
                || text.contains('/')
                || (!is_for_people && last == path::file_name(parent));
            let names_folder =
                !last.is_empty() && parent.split('/').any(|it| it == last) && is_near;
            let is_pattern = text.contains('*')
                && !last.is_empty()
                && fits(path::file_name(text), name)
                && (path::file_name(text).contains(char::is_alphanumeric)
                    || parent.split('/').any(|it| fits(last, it)));
            last == name
                || names_folder
                || (!is_for_people
                    && (is_pattern || (!is_document && last == path::without_extension(name))))
        };
        let mut readers = Vec::new();
        for (text, file, function) in &self.strings {
            // A product may well speak of a `Dockerfile` without reading the project's own.
            if names_it(text)
                && is_in_reach(self.state.path(*file), text, place)
                && (!is_about_the_project || is_test(self.state.path(*file)))
            {
                readers.push((*file, function.map(String::from)));
            }
        }
        let snapshot_of = place
            .strip_suffix(".snap")
            .and_then(|it| self.state.view.find(&it.replace("__snapshots__/", "")));
        readers.extend(snapshot_of.map(|test| (test, None)));
        readers.dedup();
        readers
    }
}

/// A tool's settings speak of the files below them, unless a path in them leads elsewhere.
fn is_in_reach(reader: &str, text: &str, place: &str) -> bool {
    let folder = path::parent(reader);
    let leads_there = || {
        text.contains("../")
            && path::join(folder, fixed_folder(text))
                .is_some_and(|start| path::is_within(place, &start))
    };
    !is_settings_file(reader) || path::is_within(place, folder) || leads_there()
}
