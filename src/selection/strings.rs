//! The files and definitions that strings name: dotted paths, paths of scripts, folders of plug-ins, commands.

use rustc_hash::FxBuildHasher;
use rustc_hash::{FxHashMap, FxHashSet};
use std::hash::BuildHasher;

use crate::base::glob::fixed_folder;
use crate::base::path;
use crate::graph::workbook::{Topic, Workbook};
use crate::languages::checker::is_among;
use crate::languages::support;
use crate::languages::testing::{Suite, TestedView};
use crate::model::facts::Form;
use crate::model::index::uses::{Marks, Use};
use crate::model::index::{Expression, Symbols};
use crate::model::language::{FileClass, is_test};
use crate::model::view::FileId;
use crate::semantic::Symbol;
use crate::semantic::Value;

/// The modules with which code starts a process.
const STARTERS: [&str; 13] = [
    "worker_threads",
    "node:worker_threads",
    "subprocess",
    "pexpect",
    "runpy",
    "child_process",
    "node:child_process",
    "execa",
    "cross-spawn",
    "tinyexec",
    "zx",
    "os/exec",
    "std::process::Command",
];

/// What Django and its common companions look for in each installed application.
const PARTS_OF_AN_APP: &str = "admin apps checks management migrations models receivers rules search_indexes signals tasks templatetags translation wagtail_hooks";

/// An application may override these commands, which run before any test.
const RUN_BY_TEST_RUNNERS: &str = "check createcachetable flush loaddata migrate test";

#[derive(Clone, Copy, Hash, serde::Serialize, serde::Deserialize)]
pub enum Named {
    Loaded(FileId),
    /// It is started as a program, or handed over whole.
    Started(FileId),
    Definition(Symbol),
    /// It is started only by a test that sends a request or runs a command.
    OnRequest(FileId),
}

impl Named {
    pub fn file(self) -> FileId {
        match self {
            Self::Loaded(file)
            | Self::Started(file)
            | Self::OnRequest(file)
            | Self::Definition(Symbol { file, .. }) => file,
        }
    }
}

pub struct Strings<'g, 'a> {
    ground: &'g TestedView<'g, 'a>,
    suite: &'g Suite,
    tests: FxHashSet<FileId>,
    /// The source files that nothing imports, by file name.
    scripts: FxHashMap<&'a str, Vec<FileId>>,
}

/// The file that holds the strings.
struct Writer<'a> {
    file: FileId,
    symbols: &'a Symbols,
    /// It starts processes or imports by computed names, so a bare word or a folder may be something to run.
    can_start: bool,
    /// It may run whatever it finds in a folder.
    can_list: bool,
}

impl<'g, 'a> Strings<'g, 'a> {
    pub fn new(ground: &'g TestedView<'g, 'a>, suite: &'g Suite) -> Self {
        let tests: FxHashSet<_> = suite.tests.iter().map(|test| test.file).collect();
        let mut scripts: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for file in ground
            .facts
            .files()
            .filter(|file| !(ground.is_imported)(*file) && !tests.contains(file))
        {
            scripts
                .entry(path::file_name(ground.path(file)))
                .or_default()
                .push(file);
        }
        Self {
            ground,
            suite,
            tests,
            scripts,
        }
    }

    /// What the strings of each source file name.
    pub fn of_all(&self, workbook: &Workbook) -> Vec<(FileId, Vec<(u32, Named)>)> {
        let tests = Vec::from_iter(self.suite.tests.iter().map(|test| test.file));
        let given = FxBuildHasher.hash_one((&tests, &self.suite.programs));
        let sources =
            self.ground.facts.files().filter(|file| {
                !tests.is_empty() && self.ground.view.class(*file).language().is_some()
            });
        let sources = Vec::from_iter(sources.map(|file| (file, given)));
        workbook.by_file(Topic::Strings, self.ground.facts, &sources, |index| {
            (sources[index].0, self.named_in(sources[index].0))
        })
    }

    /// What each of a file's strings names, with the index of its use.
    fn named_in(&self, file: FileId) -> Vec<(u32, Named)> {
        let (ground, mut found) = (self.ground, Vec::new());
        let Some((symbols, language)) = ground
            .semantics
            .symbols(file)
            .zip(ground.view.class(file).language())
        else {
            return found;
        };
        // A configuration lists files in order to bundle or cover them.
        if (support(language).testing.is_configuration)(ground.path(file)) {
            return found;
        }
        let imports = ground.facts.imports(file);
        let computes_imports = imports.iter().any(|import| import.form == Form::Computed);
        let has_module_option = || symbols.strings().any(|(_, text)| text == "-m");
        let is_test_code = is_test(ground.path(file));
        let can_start = computes_imports
            || ground.imports_any(file, &STARTERS)
            || (is_test_code && has_module_option());
        let can_list = computes_imports || (can_start && is_test_code);
        let specifiers: FxHashSet<_> = imports
            .iter()
            .filter(|it| it.form != Form::Implicit)
            .map(|it| it.specifier.as_str())
            .collect();
        let (writer, mut named) = (
            Writer {
                file,
                symbols,
                can_start,
                can_list,
            },
            Vec::new(),
        );
        for (index, used) in (0..).zip(symbols.uses()) {
            let Expression::Text(text) = symbols.expression(used.expression) else {
                continue;
            };
            let text = symbols.text(text);
            if used
                .marks
                .intersects(Marks::IN_EXPORT_LIST | Marks::IN_TYPE)
                || (text.contains('/') && specifiers.contains(text))
            {
                continue;
            }
            self.add_dotted(&writer, used, text, &mut named);
            self.add_path(&writer, text, &mut named);
            if can_start {
                let programs = self
                    .suite
                    .programs
                    .iter()
                    .filter(|(name, _)| name == path::file_name(text));
                named.extend(programs.map(|(_, program)| Named::Started(*program)));
            }
            found.extend(named.drain(..).map(|it| (index, it)));
        }
        found
    }

    fn add_dotted(&self, writer: &Writer<'_>, used: &Use, text: &str, named: &mut Vec<Named>) {
        let ground = self.ground;
        let owner = used.owner.map_or("", |id| {
            writer.symbols.text(writer.symbols.definition(id).name)
        });
        let (is_app, is_code) = (owner.ends_with("APPS"), used.marks.contains(Marks::UNSURE));
        let is_dotted = text.contains(['.', ':']);
        if !(is_dotted || is_app || is_code || writer.can_start || owner.ends_with("URLCONF")) {
            return;
        }
        // A computed end stands for anything in the package before it.
        let text = text.strip_suffix('*').map_or(text, |start| {
            start.rsplit_once('.').map_or("", |(package, _)| package)
        });
        let rules = ground.semantics.names.rules(writer.file);
        let Some(spelled) = rules
            .string_reader()
            .and_then(|follow| follow(ground.semantics, ground.resolution, writer.file, text))
        else {
            return;
        };
        for step in &spelled.steps {
            match *step {
                Value::Module(module) => {
                    named.push(Named::Loaded(module.file));
                    // Django finds the parts of an application beside the module that describes it.
                    if is_app && path::file_name(ground.path(module.file)).starts_with("apps.") {
                        let app = path::parent(ground.path(module.file));
                        self.add_app(app, named);
                    }
                }
                Value::Definition(symbol) | Value::Instance(symbol) => {
                    named.push(Named::Definition(symbol))
                }
                _ => {}
            }
        }
        if !spelled.is_whole {
            return;
        }
        let Some(language) = ground.view.class(writer.file).language().map(support) else {
            return;
        };
        let package = match spelled.steps.last() {
            Some(Value::Module(module)) => {
                named.push(Named::Started(module.file));
                Some(language.spelling.location(ground.path(module.file)))
                    .filter(|place| *place == path::parent(ground.path(module.file)))
            }
            Some(Value::Folder(package)) => Some(package.folder(ground.view)),
            _ => None,
        };
        if let Some(package) = package {
            if is_app {
                self.add_app(package, named);
            }
            let lists = is_dotted && !is_code && !is_app;
            let is_main = |file| {
                writer.can_start
                    && path::below(ground.path(file), package) == language.testing.main_file
            };
            self.add_folder(package, |file| lists || is_main(file), named);
        }
    }

    /// What a framework finds in an installed application. A module of it that nothing imports can be there for no other reason.
    fn add_app(&self, app: &str, named: &mut Vec<Named>) {
        let inner = |file: FileId| path::below(self.ground.path(file), app).unwrap_or("");
        let is_found = |file: FileId| {
            let language = self.ground.view.class(file).language();
            let is_own_module = language.is_some_and(|language| {
                path::parent(support(language).spelling.location(self.ground.path(file))) == app
            });
            (is_own_module && !(self.ground.is_imported)(file))
                || inner(file)
                    .split(['/', '.'])
                    .next()
                    .is_some_and(|part| is_among(PARTS_OF_AN_APP, part))
        };
        let first = named.len();
        self.add_folder(app, is_found, named);
        for found in &mut named[first..] {
            let command = inner(found.file())
                .strip_prefix("management/commands/")
                .map(path::without_extension);
            if command.is_some_and(|name| !is_among(RUN_BY_TEST_RUNNERS, name)) {
                *found = Named::OnRequest(found.file());
            }
        }
    }

    fn add_path(&self, writer: &Writer<'_>, text: &str, named: &mut Vec<Named>) {
        let ground = self.ground;
        let is_source = text.contains('.') && FileClass::of(text).language().is_some();
        if !writer.can_list && (!is_source || text.contains('*')) {
            return;
        }
        let own = ground.path(writer.file);
        let relative = if text.contains('*') {
            fixed_folder(text)
        } else {
            text
        }
        .trim_start_matches('/');
        let mut places =
            path::ancestors(path::parent(own)).filter_map(|above| path::join(above, relative));
        if is_source && !text.contains('*') {
            if let Some(file) = places.find_map(|place| ground.view.find(&place)) {
                if file != writer.file && !self.tests.contains(&file) {
                    let may_be_run = writer.can_start || !(ground.is_imported)(file);
                    named.push(if may_be_run {
                        Named::Started(file)
                    } else {
                        Named::Loaded(file)
                    });
                }
                return;
            }
            let ending = relative.trim_start_matches(['.', '/']);
            let namesakes = self
                .scripts
                .get(path::file_name(text))
                .into_iter()
                .flatten();
            named.extend(
                namesakes
                    .filter(|it| ground.path(**it).ends_with(ending))
                    .map(|it| Named::Started(*it)),
            );
        } else if !relative.trim_matches(['.', '/']).is_empty()
            && let Some(folder) =
                places.find(|place| !place.is_empty() && ground.view.within(place).next().is_some())
        {
            let is_listed =
                |file| !(ground.is_imported)(file) || (!is_test(own) && text.contains('*'));
            self.add_folder(&folder, is_listed, named);
        }
    }

    fn add_folder(&self, folder: &str, is_wanted: impl Fn(FileId) -> bool, named: &mut Vec<Named>) {
        for file in self.ground.view.within(folder) {
            if self.ground.view.class(file).language().is_some()
                && !self.tests.contains(&file)
                && is_wanted(file)
            {
                named.push(Named::Started(file));
            }
        }
    }
}
