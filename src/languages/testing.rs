//! What a language says of its tests: which files they are, what runs with them, and how to start them.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::base::error::Result;
use crate::base::text::quoted;
use crate::base::{limits, path};
use crate::model::facts::FactTable;
use crate::model::index::{Definition, DefinitionId, Symbols};
use crate::model::language::Language;
use crate::model::view::{FileId, View};
use crate::report::tests::Runner;
use crate::resolve::Resolution;
use crate::semantic::Semantics;

pub struct Testing {
    pub discover: fn(&TestedView<'_, '_>, &mut Suite) -> Result<()>,
    /// Whether a file's name says that it configures a runner.
    pub is_configuration: fn(&str) -> bool,
    /// The parts of a test file that the runner can start one by one.
    pub cases: fn(&FactTable<'_>, FileId) -> Vec<Case>,
    /// Whether a file is worth asking for its `written` tests.
    pub may_have_tests: fn(&FactTable<'_>, FileId) -> bool,
    /// The single tests in a file's text.
    pub written: fn(&FactTable<'_>, FileId, &str) -> Vec<WrittenTest>,
    /// Whether some build takes a file in, where one must.
    pub is_built: fn(&FactTable<'_>, &Resolution, FileId) -> bool,
    pub commands: fn(&TestedView<'_, '_>, &Choice<'_>, &mut Commands),
    pub trigger: for<'a> fn(&'a Symbols, &'a Definition) -> Trigger<'a>,
    /// Whether a base class from another package is known to call none of the methods that it is given.
    pub is_passive_base: fn(&str) -> bool,
    pub runtime: &'static dyn super::runtime::Runtime,
    /// `None` where the runner gives tests nothing by name.
    pub fixtures: Option<Fixtures>,
    /// Whether a file that has tests holds nothing of the product. Even its comments may then be run, as expected output or as directives.
    pub is_wholly_test: fn(&str) -> bool,
    /// A change to a package whose name holds one of these can alter any test.
    pub tools: &'static [&'static str],
    /// The file that runs when a package is started as a program.
    pub main_file: Option<&'static str>,
}

pub struct Fixtures {
    /// Whether a function of some name asks for fixtures by its parameters.
    pub is_test: fn(&str) -> bool,
    /// Whether the runner or a common plug-in has a fixture of some name.
    pub is_provided: fn(&str) -> bool,
    /// How near a fixture's file is to a file that asks for it, if it is in reach. Zero for a plug-in, which may not be loaded.
    pub nearness: fn(&str, &str) -> Option<usize>,
}

pub fn fixture_rules(view: &View, file: FileId) -> Option<&'static Fixtures> {
    super::support(view.class(file).language()?)
        .testing
        .fixtures
        .as_ref()
}

/// One view, as much of it as finding tests needs.
pub struct TestedView<'g, 'a> {
    pub view: &'a View,
    pub facts: &'a FactTable<'a>,
    pub resolution: &'a Resolution,
    pub semantics: &'g Semantics<'a>,
    pub is_imported: &'g (dyn Fn(FileId) -> bool + Sync),
    /// What `.opcore.json` says of whether a path is a test. It overrules the conventions.
    pub declared: &'g (dyn Fn(&str) -> Option<bool> + Sync),
}

impl<'a> TestedView<'_, 'a> {
    pub fn path(&self, file: FileId) -> &'a str {
        self.view.path(file)
    }

    pub fn sources(&self, language: Language) -> impl Iterator<Item = FileId> {
        self.facts
            .files()
            .filter(move |file| self.view.class(*file).language() == Some(language))
    }

    pub fn text(&self, file: FileId) -> Result<String> {
        Ok(self.view.text(file)?.unwrap_or_default())
    }

    /// The files with a name in a folder and in those above it, nearest first.
    pub fn above(&self, folder: &str, name: &str) -> impl Iterator<Item = FileId> {
        path::ancestors(folder).filter_map(move |above| self.view.find(&path::child(above, name)))
    }

    pub fn imports_any(&self, file: FileId, specifiers: &[&str]) -> bool {
        self.facts
            .imports(file)
            .iter()
            .any(|import| specifiers.contains(&import.specifier.as_str()))
    }
}

#[derive(Default)]
pub struct Suite {
    pub tests: Vec<Test>,
    /// Loading the first file loads the second, though no import says so.
    pub loads: Vec<(FileId, FileId)>,
    /// Loading the first file can run anything in the second: set-up, a mock, a build script.
    pub runs: Vec<(FileId, FileId)>,
    /// The commands that the manifests install, and the file that each starts.
    pub programs: Vec<(String, FileId)>,
    /// The files that the manifests offer to plug-in loaders.
    pub entry_points: Vec<FileId>,
    /// The projects whose tests cannot be listed for certain. Each is run whole.
    pub unlisted: Vec<Unlisted>,
    /// The roots of the libraries that programs in other languages load.
    pub native_roots: Vec<FileId>,
}

pub struct Unlisted {
    pub language: Language,
    pub launch: Arc<Launch>,
    pub reason: String,
}

pub struct Test {
    pub file: FileId,
    /// `None` for a file that `.opcore.json` calls a test, in no language that opcore reads.
    pub launch: Option<Arc<Launch>>,
}

/// How one project's runner is started.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Launch {
    pub runner: Runner,
    pub folder: String,
    /// The project's own test command, already quoted.
    pub whole: String,
    /// The start of a line that runs only the files after it. `None` when the command cannot be given files.
    pub for_files: Option<String>,
}

impl Launch {
    /// Whether running this one whole runs all of another.
    pub fn covers(&self, other: &Self) -> bool {
        (&self.folder, &self.whole) == (&other.folder, &other.whole)
    }
    pub fn new(runner: Runner, folder: &str, whole: &str) -> Arc<Self> {
        let (folder, for_files) = (folder.into(), Some(whole.into()));
        Arc::new(Self {
            runner,
            folder,
            whole: whole.into(),
            for_files,
        })
    }

    /// The lines that run some files, each short enough to be handed on as one argument. With none, all is run.
    pub fn lines(&self, arguments: impl IntoIterator<Item = String>) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for (start, argument) in self.for_files.iter().cycle().zip(arguments) {
            let argument = quoted(&argument);
            match lines
                .last_mut()
                .filter(|it| it.len() + argument.len() < limits::LINE_BYTES)
            {
                Some(line) => line.extend([" ", &argument]),
                None => lines.push(format!("{start} {argument}")),
            }
        }
        if lines.is_empty() {
            lines.push(self.whole.clone());
        }
        // pytest's status 5 means that the files held no test.
        let ending = if self.runner == Runner::Pytest {
            " || [ $? -eq 5 ]"
        } else {
            ""
        };
        lines
            .iter()
            .map(|it| in_folder(&self.folder, it) + ending)
            .collect()
    }

    /// A test's path from the project's folder, in a form that cannot be taken for an option.
    pub fn argument(&self, test: &str) -> String {
        let shared =
            path::ancestors(&self.folder).take_while(|above| !path::is_within(test, above));
        let steps_up = shared.count();
        let common = path::ancestors(&self.folder).nth(steps_up).unwrap_or("");
        let relative = "../".repeat(steps_up) + path::below(test, common).unwrap_or(test);
        if relative.starts_with(['-', '@', '+']) {
            format!("./{relative}")
        } else {
            relative
        }
    }
}

/// A command that runs in a folder, and leaves the shell where it was.
pub fn in_folder(folder: &str, command: &str) -> String {
    match folder {
        "" => command.into(),
        _ => format!("(cd {} && {command})", quoted(&format!("./{folder}"))),
    }
}

/// One test function, or with `None` a whole file.
pub type Case = Option<DefinitionId>;

pub fn whole_file(_: &FactTable<'_>, _: FileId) -> Vec<Case> {
    vec![None]
}

#[derive(Clone)]
pub struct WrittenTest {
    /// With those of the groups or classes around it.
    pub name: String,
    pub line: u32,
    /// Without its name.
    pub code: String,
    pub silence: Option<Silence>,
}

/// Why a test does not run, with the line that stops it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Silence {
    Skipped(u32),
    /// Another is marked as the only one to run.
    Unfocused(u32),
    /// A later one has its name.
    Hidden(u32),
    Uncollected,
    Unbuilt,
}

impl WrittenTest {
    /// The part of its name that stands where it is declared.
    pub fn title(&self) -> &str {
        self.name
            .rsplit(['.', '>', ':'])
            .next()
            .unwrap_or("")
            .trim()
    }

    /// The cases that are functions. `skip` finds the line that skips one whatever happens.
    pub fn of_cases(
        cases: Vec<Case>,
        symbols: Option<&Symbols>,
        text: &str,
        skip: impl Fn(&Symbols, DefinitionId) -> Option<u32>,
    ) -> Vec<Self> {
        let test = |(id, symbols): (DefinitionId, &Symbols)| {
            let own = symbols.definition(id);
            let whole = text.get(own.span.start as usize..own.span.end as usize)?;
            Some(Self {
                name: symbols.text(own.qualified).into(),
                line: own.line,
                code: whole.split_once('{')?.1.into(),
                silence: skip(symbols, id).map(Silence::Skipped),
            })
        };
        cases
            .into_iter()
            .filter_map(|case| case.zip(symbols))
            .filter_map(test)
            .collect()
    }
}

/// What can start a definition though no code names it.
pub enum Trigger<'a> {
    Nothing,
    /// Loading its file may run it, or register it to be run.
    Loading,
    /// Having its class is enough, as with a constructor or a method of a protocol.
    Holder,
    /// A string can ask for it by this name.
    Word(&'a str),
    /// A pytest fixture. Parameters ask for it by name, and its own ask for others.
    Fixture {
        name: &'a str,
        is_automatic: bool,
    },
}

/// The selected tests of one language.
pub struct Choice<'c> {
    pub tests: Vec<Chosen<'c>>,
    /// Whether the change can affect a file, be it a test or not.
    pub is_affected: &'c dyn Fn(FileId) -> bool,
}

pub struct Chosen<'c> {
    pub file: FileId,
    pub launch: &'c Launch,
    /// The test functions to run. `None` for all that the file has.
    pub functions: Option<Vec<&'c str>>,
}

impl<'c> Choice<'c> {
    pub fn by_launch(&self) -> BTreeMap<&'c Launch, Vec<&Chosen<'c>>> {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for test in &self.tests {
            groups.entry(test.launch).or_default().push(test);
        }
        groups
    }
}

pub use crate::report::tests::Commands;

/// The fixtures that a file defines, each under the name by which it is asked for.
pub fn fixtures<'a>(semantics: &Semantics<'a>, file: FileId) -> Vec<(&'a str, &'a Definition)> {
    let Some((symbols, language)) = semantics
        .symbols(file)
        .zip(semantics.names.view.class(file).language())
    else {
        return Vec::new();
    };
    let fixture = |it: &'a Definition| match (super::support(language).testing.trigger)(symbols, it)
    {
        Trigger::Fixture { name, .. } => Some((name, it)),
        _ => None,
    };
    symbols
        .definitions
        .iter()
        .filter(|it| !it.decorators.is_empty())
        .filter_map(fixture)
        .collect()
}

/// The tests and fixtures of a file that ask for a fixture. One whose decorator may pass arguments is left out.
pub fn askers<'a>(
    semantics: &Semantics<'a>,
    file: FileId,
    name: &str,
) -> impl Iterator<Item = &'a Definition> {
    let (fixtures, rules) = (
        fixtures(semantics, file),
        fixture_rules(semantics.names.view, file),
    );
    let all = semantics
        .symbols(file)
        .into_iter()
        .flat_map(|symbols| symbols.definitions.iter().map(move |it| (symbols, it)));
    let asks = move |(symbols, it): &(&Symbols, &Definition)| {
        let is_test = rules.is_some_and(|rules| (rules.is_test)(symbols.text(it.name)))
            && !it.is_local
            && symbols.decorators(it).all(|it| it.contains("mark"));
        (is_test || fixtures.iter().any(|(_, own)| std::ptr::eq(*own, *it)))
            && symbols.parameter_names(it).any(|own| own == name)
    };
    all.filter(asks).map(|(_, it)| it)
}
