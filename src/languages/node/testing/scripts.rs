//! Which runners the scripts of a `package.json` start. This tells which files are tests; a script is never rewritten.

use rustc_hash::FxHashSet;

use crate::base::path;
use crate::base::text::fits;
use crate::languages::node::manifest::Manifest;
use crate::report::tests::Runner;

pub const MAIN_SCRIPT: &str = "test";

/// One command of a script that starts a runner.
#[derive(Clone)]
pub struct Invocation {
    pub runner: Runner,
    pub script: String,
    /// The script is this one call and nothing else, so arguments that it is given come to the runner.
    pub is_plain: bool,
    /// The `test` script is this script, or runs it.
    pub is_in_suite: bool,
    words: Vec<String>,
    /// Where the runner's own arguments start.
    first_argument: usize,
}

/// The runners that a manifest's scripts start and that end by themselves. The `test` script comes first, and then the shortest names.
pub fn invocations(manifest: &Manifest) -> Vec<Invocation> {
    let mut found = all_invocations(manifest);
    found.retain(|invocation| !invocation.waits());
    found
}

/// Whether the `test` script starts a runner that never ends by itself.
pub fn only_waits(manifest: &Manifest) -> bool {
    all_invocations(manifest)
        .iter()
        .any(|invocation| invocation.is_in_suite && invocation.waits())
}

fn all_invocations(manifest: &Manifest) -> Vec<Invocation> {
    let suite = scripts_of_suite(manifest);
    let is_for_tests = |name: &str| {
        suite.contains(name)
            || ((name.contains("test") || name.contains("e2e"))
                && !name.starts_with("pre")
                && !name.starts_with("post"))
    };
    let mut scripts: Vec<_> = manifest
        .scripts
        .iter()
        .filter(|(name, _)| is_for_tests(name))
        .collect();
    scripts.sort_by_key(|(name, _)| (name != MAIN_SCRIPT, name.len()));
    let mut found = Vec::new();
    for (name, script) in scripts {
        let words = shlex::split(script).unwrap_or_default();
        let needs_shell = script.contains(['&', '|', ';', '<', '>', '$', '`', '#', '\n']);
        for words in words.split(|word| matches!(word.as_str(), "&&" | "||" | ";" | "|")) {
            let Some((runner, program, first_argument)) = runner_in(words) else {
                continue;
            };
            found.push(Invocation {
                runner,
                script: name.clone(),
                is_plain: !needs_shell && only_starts_program(&words[..program]),
                is_in_suite: suite.contains(name.as_str()),
                words: words.to_vec(),
                first_argument,
            });
        }
    }
    found
}

/// The `test` script, and those that it names at any depth.
fn scripts_of_suite(manifest: &Manifest) -> FxHashSet<&str> {
    let (mut reached, mut pending) = (FxHashSet::default(), vec![MAIN_SCRIPT.to_owned()]);
    while let Some(pattern) = pending.pop() {
        for (name, script) in manifest
            .scripts
            .iter()
            .filter(|(name, _)| fits(&pattern, name))
        {
            if reached.insert(name.as_str()) {
                let words = shlex::split(script).unwrap_or_default().into_iter().skip(1);
                let names = words.map(|word| {
                    word.trim_start_matches("npm:")
                        .trim_end_matches(';')
                        .to_owned()
                });
                pending.extend(names.filter(|word| word.starts_with(char::is_alphabetic)));
            }
        }
    }
    reached
}

/// Whether the words before a runner only set variables, or start it as it is.
fn only_starts_program(words: &[String]) -> bool {
    let is_setting = |word: &&String| {
        matches!(word.as_str(), "env" | "cross-env")
            || (word.contains('=') && !word.starts_with('-'))
    };
    let mut rest = words.iter().skip_while(is_setting);
    rest.next().is_none_or(|starter| {
        matches!(starter.as_str(), "node" | "npx") && rest.all(|option| option.starts_with('-'))
    })
}

/// The runner, the place of its program, and that of its first argument.
fn runner_in(words: &[String]) -> Option<(Runner, usize, usize)> {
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
        Some((runner, index, index + length))
    })
}

/// An option's name, in one form for `--passWithNoTests`, `--no-pass-with-no-tests=true` and `--coverage.enabled`.
fn option_name(word: &str) -> Option<String> {
    let written = word.strip_prefix('-')?.split(['=', '.']).next()?;
    Some(
        written
            .trim_start_matches("-no-")
            .replace('-', "")
            .to_lowercase(),
    )
}

impl Invocation {
    fn arguments(&self) -> &[String] {
        &self.words[self.first_argument..]
    }

    /// Whether it is given an option, in any spelling and with any value.
    pub fn has_option(&self, option: &str) -> bool {
        let wanted = option_name(option);
        self.arguments()
            .iter()
            .any(|word| option_name(word) == wanted)
    }

    /// Whether it sets a coverage that the whole suite must reach.
    pub fn has_thresholds(&self) -> bool {
        self.arguments().iter().any(|word| {
            word.starts_with("--")
                && (word.to_lowercase().contains("threshold")
                    || word.starts_with("--test-coverage-"))
        })
    }

    /// Whether its last option may take a following file for its value.
    pub fn may_swallow_files(&self) -> bool {
        self.arguments()
            .iter()
            .rfind(|word| word.starts_with('-'))
            .is_some_and(|option| !option.contains('='))
    }

    /// Whether it stays open for a person, or rewrites snapshots.
    fn waits(&self) -> bool {
        let is_on = |word: &&String| !word.starts_with("--no-") && !word.ends_with("=false");
        let is_waiting = |name: String| match name.as_str() {
            "watch" | "watchall" | "inspect" | "inspectbrk" | "debug" | "update"
            | "updatesnapshot" | "updatesnapshots" => true,
            // To Mocha these name a style of tests, and to Jest this is a number of workers.
            "ui" | "u" => self.runner != Runner::Mocha,
            "w" => self.runner != Runner::Jest,
            _ => false,
        };
        let has_mode = self.runner == Runner::Vitest
            && self
                .arguments()
                .first()
                .is_some_and(|mode| matches!(mode.as_str(), "watch" | "dev" | "bench"));
        has_mode
            || self
                .words
                .iter()
                .filter(is_on)
                .filter_map(|word| option_name(word))
                .any(is_waiting)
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
}
