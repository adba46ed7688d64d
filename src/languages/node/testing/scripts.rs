//! What the scripts of a `package.json` say of how its runner is started.

use std::sync::Arc;

use crate::base::error::Result;
use crate::base::path;
use crate::base::text::quoted;
use crate::languages::node::manifest::Manifest;
use crate::languages::testing::{Launch, TestedView};
use crate::report::tests::Runner;

/// Options whose value is a module that is loaded before the tests.
const PRELOADING: [&str; 7] = [
    "--require",
    "-r",
    "--import",
    "--loader",
    "--file",
    "--preload",
    "--setupFilesAfterEnv",
];

/// One command of a script that starts a runner.
#[derive(Default, Clone)]
pub struct Invocation {
    /// Variables, as `NAME=value`.
    environment: Vec<String>,
    /// The options without which the tests would not load.
    options: Vec<String>,
    pub preloaded: Vec<String>,
    pub configuration: Option<String>,
    /// The arguments that choose files.
    pub patterns: Vec<String>,
    pub is_recursive: bool,
}

/// The runners that a manifest's scripts start. The `test` script comes first.
pub fn invocations(manifest: &Manifest) -> Vec<(Runner, Invocation)> {
    let mut scripts: Vec<_> = manifest
        .scripts
        .iter()
        .filter(|(name, _)| name.contains("test"))
        .collect();
    scripts.sort_by_key(|(name, _)| *name != "test");
    let mut found = Vec::new();
    for (_, script) in scripts {
        let words = shlex::split(script).unwrap_or_default();
        found.extend(
            words
                .split(|word| matches!(word.as_str(), "&&" | "||" | ";" | "|"))
                .filter_map(invocation),
        );
    }
    found
}

fn invocation(words: &[String]) -> Option<(Runner, Invocation)> {
    let has = |wanted: &str| words.iter().any(|word| word == wanted);
    let (start, runner) = words.iter().enumerate().find_map(|(index, word)| {
        let runner = match path::without_extension(path::file_name(word)) {
            "vitest" => Runner::Vitest,
            "jest" => Runner::Jest,
            "mocha" | "_mocha" => Runner::Mocha,
            "playwright" if has("test") => Runner::Playwright,
            "node" | "tsx" if has("--test") => Runner::Node,
            "bun" if words.get(index + 1).is_some_and(|next| next == "test") => Runner::Bun,
            _ => return None,
        };
        Some((index, runner))
    })?;
    let mut found = Invocation {
        is_recursive: has("--recursive"),
        ..Invocation::default()
    };
    let variables = words[..start]
        .iter()
        .filter_map(|word| word.split_once('='));
    for (name, value) in
        variables.filter(|(name, _)| name.bytes().all(|it| it.is_ascii_uppercase() || it == b'_'))
    {
        found.environment.push(format!("{name}={}", quoted(value)));
    }
    if words[start] == "tsx" {
        found.options.push("--import tsx".into());
    }
    let mut rest = words[start + 1..].iter().map(String::as_str);
    while let Some(word) = rest.next() {
        let (option, attached) = word
            .split_once('=')
            .map_or((word, None), |(option, value)| (option, Some(value)));
        if PRELOADING.contains(&option) {
            let module = attached.or_else(|| rest.next())?;
            found.options.push(format!("{option} {}", quoted(module)));
            found.preloaded.push(module.into());
        } else if matches!(option, "--config" | "-c") {
            found.configuration = attached.or_else(|| rest.next()).map(String::from);
        } else if option.starts_with("--experimental-") && !option.contains("coverage") {
            found.options.push(quoted(word));
        } else if !word.starts_with('-') && word.contains(['/', '.', '*']) {
            found.patterns.push(word.into());
        }
    }
    Some((runner, found))
}

/// The command that runs an installed program, by the lock file that the project keeps.
fn package_manager(ground: &TestedView<'_, '_>, folder: &str) -> &'static str {
    let managers = [
        ("pnpm-lock.yaml", "pnpm exec"),
        ("yarn.lock", "yarn"),
        ("bun.lock", "bunx"),
        ("bun.lockb", "bunx"),
    ];
    let found = managers
        .into_iter()
        .find(|(lock, _)| ground.above(folder, lock).next().is_some());
    found.map_or("npx", |(_, manager)| manager)
}

/// `configuration` is a path from `folder`, for a file that the runner would not find by itself.
pub fn launch(
    ground: &TestedView<'_, '_>,
    runner: Runner,
    folder: &str,
    invocation: &Invocation,
    configuration: Option<&str>,
) -> Arc<Launch> {
    let manager = package_manager(ground, folder);
    let (program, ending) = match runner {
        Runner::Vitest => (format!("{manager} vitest run"), "--passWithNoTests"),
        Runner::Jest => (
            format!("{manager} jest"),
            "--passWithNoTests --runTestsByPath",
        ),
        Runner::Playwright => (format!("{manager} playwright test"), ""),
        Runner::Mocha => (format!("{manager} mocha"), ""),
        Runner::Bun => ("bun test".into(), ""),
        _ => ("node".into(), "--test"),
    };
    let mut words = invocation.environment.clone();
    words.push(program);
    words.extend(configuration.map(|file| format!("--config {}", quoted(file))));
    words.extend(invocation.options.iter().cloned());
    words.push(ending.into());
    Launch::new(runner, folder, words.join(" ").trim_end())
}

/// For a test that no known runner is set up for. A `test` script that opcore cannot read is run whole.
pub fn undeclared_launch(
    ground: &TestedView<'_, '_>,
    test: &str,
    imported: Option<Runner>,
) -> Result<Arc<Launch>> {
    let manifest = Manifest::above(ground.view, path::parent(test));
    let folder = manifest.map_or("", |file| path::parent(ground.path(file)));
    let manifest = manifest
        .map(|file| Manifest::of(ground.view, file))
        .transpose()?;
    let has_script = manifest.is_some_and(|it| it.scripts.iter().any(|(name, _)| name == "test"));
    if imported.is_none() && has_script {
        let (folder, program) = (folder.into(), "npm test".into());
        return Ok(Arc::new(Launch {
            runner: Runner::Node,
            folder,
            program,
            takes_files: false,
        }));
    }
    Ok(launch(
        ground,
        imported.unwrap_or(Runner::Node),
        folder,
        &Invocation::default(),
        None,
    ))
}
