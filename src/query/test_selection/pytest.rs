//! What pytest's settings say of which files are tests, and what runs with a Python test though no import says so.

use crate::analysis::State;
use crate::base::error::Result;
use crate::base::glob::Globs;
use crate::base::path;
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::query::selection::Pair;

const FILES: [&str; 6] = ["pyproject.toml", "pytest.ini", "pytest.toml", "tox.ini", "setup.cfg", "setup.py"];

/// One file's settings. They come in TOML, INI and Python, so they are scanned and not parsed.
struct Settings<'a> {
    folder: &'a str,
    python_files: Globs,
    plugins: Vec<String>,
}

pub struct Pytest<'a>(Vec<Settings<'a>>);

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || "=,[]{}()\"'".contains(c)).filter(|word| !word.is_empty())
}

fn python_files(text: &str) -> Globs {
    let mut lines = text.lines().skip_while(|line| !line.starts_with("python_files"));
    let setting = lines.next().into_iter().chain(lines.take_while(|line| line.starts_with([' ', '\t'])));
    Globs::lenient(setting.flat_map(words).filter(|word| word.ends_with(".py")).map(|word| format!("**/{word}")))
}

/// The modules named by `-p` and by `pytest11` entry points.
fn plugins(text: &str) -> Vec<String> {
    let by_flag = words(text).zip(words(text).skip(1)).filter(|(flag, _)| *flag == "-p").map(|(_, name)| name);
    let entries = text.split_once("pytest11").map_or("", |(_, rest)| rest).lines();
    let entries = entries.take_while(|line| !line.is_empty() && !line.starts_with('['));
    let by_entry = entries.filter_map(|line| words(line.rsplit_once('=')?.1).next()?.split(':').next());
    by_flag.chain(by_entry).map(String::from).collect()
}

impl<'a> Pytest<'a> {
    pub fn read(state: &State<'a>) -> Result<Self> {
        let read = |file: FileId| {
            let text = state.view.text(file)?.unwrap_or_default();
            let folder = path::parent(state.path(file));
            Ok(Settings { folder, python_files: python_files(&text), plugins: plugins(&text) })
        };
        let files = state.view.files().filter(|file| FILES.contains(&path::file_name(state.path(*file))));
        files.map(read).collect::<Result<_>>().map(Self)
    }

    pub fn names_as_test(&self, file: &str) -> bool {
        self.0.iter().any(|settings| path::is_within(file, settings.folder) && settings.python_files.matches(file))
    }

    /// Importing a module runs the packages above it, and pytest loads its plugins and each `conftest.py` above a test.
    pub fn add_pairs(&self, state: &State<'_>, tests: &[FileId], pairs: &mut Vec<Pair>) {
        let above = |file: FileId, name: &'static str| {
            path::ancestors(path::parent(state.path(file)))
                .filter_map(move |folder| state.view.find(&path::child(folder, name)))
                .filter(move |found| *found != file)
        };
        let sources: Vec<_> = state.sources().filter(|file| state.language(*file) == Some(Language::Python)).collect();
        for file in &sources {
            pairs.extend(above(*file, "__init__.py").take(1).map(|package| (*file, package)));
        }
        for test in tests {
            pairs.extend(above(*test, "conftest.py").map(|fixtures| (*test, fixtures)));
        }
        for Settings { folder, plugins, .. } in &self.0 {
            let served = || tests.iter().filter(|test| path::is_within(state.path(**test), folder));
            for plugin in plugins.iter().map(|name| name.replace('.', "/")) {
                let modules = sources.iter().filter(|file| may_be_module(state.path(**file), &plugin));
                pairs.extend(modules.flat_map(|module| served().map(|test| (*test, *module))));
            }
        }
    }
}

/// Under some root or other.
fn may_be_module(file: &str, module: &str) -> bool {
    let stem = path::without_extension(file);
    let root = stem.strip_suffix("/__init__").unwrap_or(stem).strip_suffix(module);
    root.is_some_and(|root| root.is_empty() || root.ends_with('/'))
}
