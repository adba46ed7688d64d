//! What the scripts of a `package.json` say of how its runner is started. Options are never read, only kept.

use std::sync::Arc;

use crate::base::path;
use crate::base::text::quoted;
use crate::languages::node::manifest::Manifest;
use crate::languages::testing::{Launch, TestedView};
use crate::report::tests::Runner;

/// One command of a script that starts a runner.
#[derive(Clone)]
pub struct Invocation {
    pub runner: Runner,
    script: String,
    /// Arguments that the script is given come to this command.
    takes_arguments: bool,
    /// Its words, if it is the whole script and the shell has nothing to do in it.
    plain_words: Option<Vec<String>>,
    words: Vec<String>,
    /// Where the runner's own arguments start.
    first_argument: usize,
}

/// The runners that a manifest's scripts start. The `test` script comes first, and then the shortest names.
pub fn invocations(manifest: &Manifest) -> Vec<Invocation> {
    let is_for_tests = |name: &str| {
        (name.contains("test") || name.contains("e2e"))
            && !name.starts_with("pre")
            && !name.starts_with("post")
    };
    let mut scripts: Vec<_> = manifest
        .scripts
        .iter()
        .filter(|(name, _)| is_for_tests(name))
        .collect();
    scripts.sort_by_key(|(name, _)| (name != "test", name.len()));
    let mut found = Vec::new();
    for (name, script) in scripts {
        let words = shlex::split(script).unwrap_or_default();
        let commands: Vec<_> = words
            .split(|it| matches!(it.as_str(), "&&" | "||" | ";" | "|"))
            .collect();
        let has_hook = manifest
            .scripts
            .iter()
            .any(|(other, _)| *other == format!("pre{name}"));
        let is_plain = commands.len() == 1 && !has_hook && !script.contains(['$', '>', '`']);
        let has = |signs: &[&str]| signs.iter().any(|it| script.contains(it));
        // Mocha's `--ui` and `-u` name a style of tests.
        let waits = has(&["watch", "inspect", "--debug", "--update", " open", " dev"])
            || (has(&["--ui", " -u"]) && !has(&["mocha"]));
        if waits && !script.contains("=false") {
            continue;
        }
        for (index, words) in commands.iter().enumerate() {
            if let Some((runner, first_argument)) = runner_in(words) {
                found.push(Invocation {
                    runner,
                    script: name.clone(),
                    takes_arguments: index + 1 == commands.len(),
                    plain_words: is_plain.then(|| words.to_vec()),
                    words: words.to_vec(),
                    first_argument,
                });
            }
        }
    }
    found
}

fn runner_in(words: &[String]) -> Option<(Runner, usize)> {
    words.iter().enumerate().find_map(|(index, word)| {
        let next = words.get(index + 1).map_or("", String::as_str);
        let (runner, length) = match (path::without_extension(path::file_name(word)), next) {
            ("vitest", "run") => (Runner::Vitest, 2),
            ("vitest", _) => (Runner::Vitest, 1),
            ("jest", _) => (Runner::Jest, 1),
            ("mocha" | "_mocha", _) => (Runner::Mocha, 1),
            ("playwright", "test") => (Runner::Playwright, 2),
            ("cypress", "run") => (Runner::Cypress, 2),
            ("bun", "test") => (Runner::Bun, 2),
            ("node" | "tsx", _) if words.iter().any(|it| it == "--test") => (Runner::Node, 1),
            _ => return None,
        };
        Some((runner, index + length))
    })
}

impl Invocation {
    pub fn has(&self, sign: &str) -> bool {
        self.words.iter().any(|it| it.contains(sign))
    }

    pub fn configuration(&self) -> Option<&str> {
        let is_option = |it: &&str| matches!(*it, "--config" | "-c" | "--config-file");
        self.values().skip_while(|it| !is_option(it)).nth(1)
    }

    /// Every word, and every value after a `=`. Any may name a module that is loaded first.
    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.words.iter().flat_map(|it| it.split(['=', ' ']))
    }

    /// The arguments that may choose files, each with whether it surely does: it may be an option's value.
    pub fn patterns(&self) -> impl Iterator<Item = (&str, bool)> {
        let pairs = self.words[self.first_argument - 1..].windows(2);
        pairs.filter(|it| !it[1].starts_with('-')).map(|it| {
            let is_value = it[0].starts_with('-')
                && !it[0].contains('=')
                && !matches!(&*it[0], "--test" | "--recursive");
            (it[1].as_str(), !is_value)
        })
    }

    /// The command without the patterns to which files would only add. `None` when it has none, or cannot be rewritten.
    fn without_patterns(&self, exec: &str) -> Option<String> {
        // The other runners take such an argument for a filter, which tells which tests are the project's.
        let adds = matches!(self.runner, Runner::Mocha | Runner::Node);
        let patterns: Vec<_> = self
            .patterns()
            .filter(|it| adds && it.1)
            .map(|it| it.0)
            .collect();
        let words = self.plain_words.as_ref().filter(|_| !patterns.is_empty())?;
        let variables = words.iter().map_while(|it| it.split_once('='));
        let mut line: Vec<_> = variables
            .map(|(name, value)| format!("{name}={}", quoted(value)))
            .collect();
        let rest = &words[line.len()..];
        line.extend((!matches!(&*rest[0], "node" | "bun" | "npx")).then(|| exec.to_owned()));
        line.extend(
            rest.iter()
                .filter(|it| !patterns.contains(&it.as_str()))
                .map(|it| quoted(it)),
        );
        Some(line.join(" "))
    }
}

/// How the project's package manager runs a script, what it wants before the script's arguments, and how it runs a program.
fn package_manager(ground: &TestedView<'_, '_>, folder: &str) -> [&'static str; 3] {
    let has = |lock| ground.above(folder, lock).next().is_some();
    match () {
        () if has("pnpm-lock.yaml") || has("pnpm-workspace.yaml") => ["pnpm run", "", "pnpm exec"],
        () if has("yarn.lock") => ["yarn run", "", "yarn"],
        () if has("bun.lock") || has("bun.lockb") => ["bun run", "", "bunx"],
        () => ["npm run", " --", "npx"],
    }
}

/// What a runner needs to take a part of a suite. `has_thresholds` says that its coverage is held to the whole.
fn options_for_part(runner: Runner, has_thresholds: bool) -> &'static str {
    match (runner, has_thresholds) {
        (Runner::Vitest, false) => " --run --passWithNoTests",
        (Runner::Vitest, true) => " --run --passWithNoTests --coverage.enabled=false",
        (Runner::Jest, false) => " --passWithNoTests --runTestsByPath",
        (Runner::Jest, true) => " --passWithNoTests '--coverageThreshold={}' --runTestsByPath",
        (Runner::Cypress, _) => " --spec",
        _ => "",
    }
}

/// Hands files to the script that starts the runner, so that its options stay.
pub fn by_script(
    ground: &TestedView<'_, '_>,
    folder: &str,
    invocation: &Invocation,
    has_thresholds: bool,
) -> Arc<Launch> {
    let ([run, separator, exec], runner) = (package_manager(ground, folder), invocation.runner);
    let whole = format!("{run} {}", quoted(&invocation.script));
    // Beside a filter, a file would be one more filter and might run a test that the script leaves out.
    let has_filter =
        !matches!(runner, Runner::Mocha | Runner::Node) && invocation.patterns().any(|it| it.1);
    let handed =
        || (invocation.takes_arguments && !has_filter).then(|| format!("{whole}{separator}"));
    // Only Jest and Vitest can be told to overlook their thresholds.
    let is_held = has_thresholds && !matches!(runner, Runner::Jest | Runner::Vitest);
    let start = invocation
        .without_patterns(exec)
        .or_else(handed)
        .filter(|_| !is_held);
    let for_files = start.map(|it| it + options_for_part(runner, has_thresholds));
    Arc::new(Launch {
        runner,
        folder: folder.into(),
        whole,
        for_files,
    })
}

/// For a runner that no script starts. `configuration` is a file in `folder` that it would not find by itself.
pub fn directly(
    ground: &TestedView<'_, '_>,
    runner: Runner,
    folder: &str,
    configuration: Option<&str>,
    has_thresholds: bool,
) -> Arc<Launch> {
    let [.., exec] = package_manager(ground, folder);
    let mut whole = match runner {
        Runner::Vitest => format!("{exec} vitest run"),
        Runner::Playwright => format!("{exec} playwright test"),
        Runner::Cypress => format!("{exec} cypress run"),
        Runner::Bun => "bun test".into(),
        Runner::Node => "node --test".into(),
        other => format!("{exec} {other}"),
    };
    whole.extend(configuration.map(|it| format!(" --config {}", quoted(it))));
    let for_files = Some(whole.clone() + options_for_part(runner, has_thresholds));
    Arc::new(Launch {
        runner,
        folder: folder.into(),
        whole,
        for_files,
    })
}

/// A package's `test` script, unless it is npm's placeholder.
pub fn test_script(
    ground: &TestedView<'_, '_>,
    folder: &str,
    manifest: &Manifest,
) -> Option<Arc<Launch>> {
    let (_, script) = manifest.scripts.iter().find(|(name, _)| name == "test")?;
    let whole = format!("{} test", package_manager(ground, folder)[0]);
    let launch = Launch {
        runner: Runner::Node,
        folder: folder.into(),
        whole,
        for_files: None,
    };
    (!script.contains("no test specified")).then(|| Arc::new(launch))
}
