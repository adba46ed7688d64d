//! pytest and unittest: which files they run, and what they load first.

mod fixtures;
mod runtime;
mod settings;
mod triggers;
mod views;
mod written;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::settings::Project;
use crate::base::error::Result;
use crate::base::path;
use crate::base::text::fits;
use crate::languages::testing::{
    Choice, Commands, Launch, Suite, Test, TestedView, Testing, Unlisted, whole_file,
};
use crate::model::index::uses::Marks;
use crate::model::language::is_auxiliary;
use crate::model::language::{Language, is_named_as_test, is_test};
use crate::model::view::FileId;
use crate::report::tests::Runner;
use crate::resolve::Outcome;
use crate::semantic::Value;

pub static TESTING: Testing = Testing {
    discover,
    is_configuration: |file| {
        matches!(
            path::file_name(file).trim_start_matches('.'),
            "pytest.ini" | "pytest.toml" | "tox.ini" | "noxfile.py"
        )
    },
    cases: whole_file,
    may_have_tests: |facts, file| {
        is_auxiliary(facts.view.path(file))
            || path::file_name(facts.view.path(file)).starts_with("test")
    },
    written: written::tests,
    is_built: |_, _, _| true,
    commands,
    trigger: triggers::trigger,
    is_passive_base: triggers::is_passive_base,
    runtime: &runtime::Interpreter,
    fixtures: Some(fixtures::FIXTURES),
    is_wholly_test: |_| true,
    tools: &["pytest", "pluggy", "playwright"],
    main_file: Some("__main__.py"),
};

fn discover(ground: &TestedView<'_, '_>, suite: &mut Suite) -> Result<()> {
    let projects = settings::read(ground)?;
    let undeclared = Project::default();
    for file in ground.sources(Language::Python) {
        let (place, folder) = (ground.path(file), path::parent(ground.path(file)));
        // Importing a module runs the packages above it.
        let package = ground
            .above(folder, "__init__.py")
            .find(|found| *found != file);
        suite.loads.extend(package.map(|package| (file, package)));

        suite
            .loads
            .extend(packages_above_namespaces(ground, file).map(|package| (file, package)));
        let nearest_first = || path::ancestors(folder).filter_map(|above| projects.get(above));
        let project = nearest_first()
            .find(|it| it.is_configured)
            .or(nearest_first().next())
            .unwrap_or(&undeclared);
        let launch = match ((ground.declared)(place), launch_of(ground, project, file)) {
            (Some(false), _) | (None, None) => continue,
            (_, launch) => launch.unwrap_or_else(|| pytest(project)),
        };
        suite.tests.push(Test {
            file,
            launch: Some(launch),
        });
        suite.loads.extend(
            ground
                .above(folder, "conftest.py")
                .map(|fixtures| (file, fixtures)),
        );
        for project in nearest_first() {
            suite
                .loads
                .extend(project.plugins.iter().map(|plugin| (file, *plugin)));
            suite.runs.extend(
                project
                    .django_settings
                    .iter()
                    .map(|settings| (file, *settings)),
            );
        }
    }
    let mut in_order: Vec<_> = projects.into_iter().collect();
    in_order.sort_by_key(|(folder, _)| *folder);
    add_namesakes(ground, suite);
    for (_, project) in in_order {
        if project.is_configured
            && let Some(reason) = why_unlisted(ground, &project, suite)
        {
            suite.unlisted.push(Unlisted {
                language: Language::Python,
                launch: pytest(&project),
                reason,
            });
        }
        suite.programs.extend(project.programs);
        suite.entry_points.extend(project.entry_points);
    }
    Ok(())
}

/// A folder with no `__init__.py` has no file to be imported, but the packages above it still run.
fn packages_above_namespaces(
    ground: &TestedView<'_, '_>,
    file: FileId,
) -> impl Iterator<Item = FileId> {
    let namespaces = ground
        .resolution
        .references(file)
        .iter()
        .filter(|it| it.outcome == Outcome::Local);
    let imports =
        namespaces.filter_map(move |it| ground.facts.imports(file).get(it.import? as usize));
    imports.filter_map(move |import| module_named(ground, file, &import.specifier))
}

fn pytest(project: &Project<'_>) -> Arc<Launch> {
    let folder = if project.is_configured {
        project.folder
    } else {
        ""
    };
    let for_files = if project.measures_coverage {
        "pytest --no-cov"
    } else {
        "pytest"
    };
    let (folder, whole, for_files) = (folder.into(), "pytest".into(), Some(for_files.into()));
    Arc::new(Launch {
        runner: Runner::Pytest,
        folder,
        whole,
        for_files,
    })
}

/// Why a project's tests cannot be listed for certain, if they cannot.
fn why_unlisted(
    ground: &TestedView<'_, '_>,
    project: &Project<'_>,
    suite: &Suite,
) -> Option<String> {
    let collects_otherwise = |file: &FileId| match path::file_name(ground.path(*file)) {
        "conftest.py" => ground
            .facts
            .get(*file)
            .is_some_and(|it| !it.bindings("pytest_collect_file").is_empty()),
        name => {
            fits("test*.txt", name)
                && project.collects(ground.path(*file))
                && ground.text(*file).is_ok_and(|it| it.contains(">>> "))
        }
    };
    let is_own = |it: &Test| {
        ground.view.class(it.file).language() == Some(Language::Python)
            && path::is_within(ground.path(it.file), project.folder)
    };
    match (
        &project.unread_option,
        ground.view.within(project.folder).find(collects_otherwise),
    ) {
        (Some(option), _) => Some(format!("`{option}` makes tests of other files")),
        (None, Some(file)) => Some(format!(
            "{} makes tests that are no Python files",
            ground.path(file)
        )),
        _ => (!suite.tests.iter().any(is_own)).then(|| "none of its tests was found".into()),
    }
}

/// The local modules that bear the name of a package which nothing declares. Some code may have put their folder on the path.
fn add_namesakes(ground: &TestedView<'_, '_>, suite: &mut Suite) {
    let mut by_name = FxHashMap::<_, Vec<_>>::default();
    for file in ground.sources(Language::Python) {
        let location = path::without_extension(ground.path(file)).trim_end_matches("/__init__");
        by_name
            .entry(path::file_name(location))
            .or_default()
            .push((file, location));
    }
    for file in ground.sources(Language::Python) {
        let presumed = ground
            .resolution
            .references(file)
            .iter()
            .filter(|it| matches!(it.outcome, Outcome::Presumed(_)));
        for import in presumed.filter_map(|it| ground.facts.imports(file).get(it.import? as usize))
        {
            let top = import.specifier.split('.').next().unwrap_or("");
            for (module, location) in by_name.get(top).into_iter().flatten() {
                // A module of a package is not found by its last name.
                if ground
                    .view
                    .find(&path::child(path::parent(location), "__init__.py"))
                    .is_none()
                    || is_test(ground.path(file))
                {
                    let inner = ground
                        .view
                        .within(location)
                        .filter(|it| ground.facts.get(*it).is_some());
                    suite
                        .runs
                        .extend(inner.chain([*module]).map(|it| (file, it)));
                }
            }
        }
    }
}

/// The runner that would run a file, if any.
fn launch_of(
    ground: &TestedView<'_, '_>,
    project: &Project<'_>,
    file: FileId,
) -> Option<Arc<Launch>> {
    let (place, name) = (ground.path(file), path::file_name(ground.path(file)));
    let is_unittest_name = (name.starts_with("test") && name.ends_with(".py"))
        || (name == "__init__.py" && is_test(place));
    let is_named = project.names(place)
        || match &project.python_files {
            Some(patterns) => patterns.matches(place) && !is_package_marker(ground, file),
            None => is_named_as_test(place) && name.ends_with(".py"),
        };
    let has_doctests = project.runs_doctests && name != "conftest.py" && has_examples(ground, file);
    if !is_named && !is_unittest_name && !has_doctests {
        return None;
    }
    let folder = path::parent(place);
    let uses_pytest = project.is_configured
        || project.depends_on_pytest
        || ground.imports_any(file, &["pytest"])
        || ground.above(folder, "conftest.py").next().is_some();
    if uses_pytest && (is_named || has_doctests) {
        return (project.collects(place) && !is_ignored_by_conftest(ground, place))
            .then(|| pytest(project));
    }
    let has_cases = is_unittest_name && (name == "tests.py" || has_test_case(ground, file));
    match ground.above(folder, "manage.py").next() {
        Some(manager) if has_cases => Some(Launch::new(
            Runner::Unittest,
            path::parent(ground.path(manager)),
            "python3 manage.py test",
        )),
        _ if has_cases && !project.is_configured => Some(Launch::new(
            Runner::Unittest,
            project.folder,
            "python3 -m unittest",
        )),
        _ => is_named.then(|| pytest(project)),
    }
}

fn is_package_marker(ground: &TestedView<'_, '_>, file: FileId) -> bool {
    let place = ground.path(file);
    path::file_name(place) == "__init__.py"
        && (!is_test(place)
            || ground
                .facts
                .surface(file)
                .is_none_or(|it| it.tokens.is_none()))
}

fn has_examples(ground: &TestedView<'_, '_>, file: FileId) -> bool {
    ground
        .facts
        .symbols(file)
        .is_some_and(|symbols| symbols.strings().any(|(_, text)| text == ">>>"))
}

/// Whether a file has a class that unittest could load: one with a base, and a name or a method that says `test`.
fn has_test_case(ground: &TestedView<'_, '_>, file: FileId) -> bool {
    let Some(symbols) = ground.facts.symbols(file) else {
        return false;
    };
    symbols.definitions.iter().any(|definition| {
        let class = definition
            .parent
            .map_or(definition, |parent| symbols.definition(parent));
        let name = symbols.text(definition.name);
        !class.bases.is_empty() && (name.starts_with("test") || name.contains("Test"))
    })
}

fn is_ignored_by_conftest(ground: &TestedView<'_, '_>, place: &str) -> bool {
    ground
        .above(path::parent(place), "conftest.py")
        .any(|conftest| {
            let Some(symbols) = ground.facts.symbols(conftest) else {
                return false;
            };
            let lists = ["collect_ignore", "collect_ignore_glob"].map(|it| symbols.node_named(it));
            let is_certain =
                |marks: Marks| !marks.intersects(Marks::CONDITIONAL | Marks::IN_LOAD_CALL);
            let listed = symbols.strings().filter(|(used, _)| {
                used.owner.is_some() && lists.contains(&used.owner) && is_certain(used.marks)
            });
            let mut ignored = listed
                .filter_map(|(_, text)| path::join(path::parent(ground.path(conftest)), text));
            ignored.any(|ignored| path::ancestors(place).any(|it| fits(&ignored, it)))
        })
}

/// The module that a dotted name in a manifest or a script leads to.
fn module_named(ground: &TestedView<'_, '_>, written_in: FileId, name: &str) -> Option<FileId> {
    let spelled = super::strings::follow(ground.semantics, ground.resolution, written_in, name)?;
    spelled.steps.iter().rev().find_map(|step| match step {
        Value::Module(module) => Some(module.file),
        _ => None,
    })
}

type Projects<'a> = FxHashMap<&'a str, Project<'a>>;

fn commands(ground: &TestedView<'_, '_>, choice: &Choice<'_>, commands: &mut Commands) {
    for (launch, tests) in choice.by_launch() {
        let mut arguments: Vec<_> = tests
            .iter()
            .map(|test| launch.argument(ground.path(test.file)))
            .collect();
        if launch.runner == Runner::Unittest {
            for file in &mut arguments {
                let location = path::without_extension(file.trim_start_matches("./"));
                *file = location.trim_end_matches("/__init__").replace('/', ".");
            }
        } else if arguments
            .iter()
            .any(|it| it.contains('[') || it.contains("::"))
        {
            // pytest reads these as the name of one case, and has no way to escape them.
            arguments.clear();
        }
        commands.script.extend(launch.lines(arguments));
    }
}
