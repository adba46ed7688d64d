//! Reads which files a runner takes for tests, from its globs and regular expressions.

use super::scripts::Invocation;
use crate::base::glob::{Globs, escape};
use crate::base::json::strings;
use crate::base::path;
use crate::model::language::is_named_as_test;
use crate::report::tests::Runner;
use regex::Regex;
use serde_json::Value;
use std::sync::LazyLock;

pub const DEFAULT_NAMES: &str = "**/*.{test,spec}.*";

#[derive(Default)]
pub struct Matcher {
    globs: Globs,
    regexes: Vec<Regex>,
}

impl Matcher {
    pub fn matches(&self, place: &str) -> bool {
        self.globs.matches(place)
            || self
                .regexes
                .iter()
                .any(|regex| regex.is_match(&format!("/{place}")))
    }
}

/// A shell pattern with `?(a|b)` and its like, as a glob from the root. `!(…)` is taken to match anything.
pub fn glob(root: &str, pattern: &str) -> String {
    static GROUP: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"([?*+@!]?)\(([^()]*)\)").expect("a valid regex"));
    let plain = GROUP.replace_all(pattern, |found: &regex::Captures<'_>| {
        match (&found[1], found[2].replace('|', ",")) {
            ("!", _) => "*".to_owned(),
            ("?" | "*", choices) => format!("{{{choices},}}"),
            ("", choices) if !choices.contains(',') => found[0].to_owned(),
            (_, choices) => format!("{{{choices}}}"),
        }
    });
    path::join(&escape(root), inner_path(&plain)).unwrap_or_default()
}

pub fn inner_path(written: &str) -> &str {
    written
        .trim_start_matches("<rootDir>")
        .trim_start_matches('/')
}

/// The items of a list, or a single value as a list of one.
fn listed(setting: &Value) -> &[Value] {
    match setting {
        Value::Null => &[],
        Value::Array(items) => items,
        single => std::slice::from_ref(single),
    }
}

fn regexes(setting: &Value, root: &str, strings_count: bool) -> Vec<Regex> {
    let sources = listed(setting).iter().filter_map(|it| match it.as_str() {
        Some(text) => strings_count.then_some(text),
        None => it["$regex"].as_str(),
    });
    let from_root = regex::escape(format!("/{root}").trim_end_matches('/'));
    sources
        .filter_map(|source| {
            Regex::new(&source.replace("<rootDir>", &format!("^{from_root}"))).ok()
        })
        .collect()
}

/// A runner's keys for what to run and what to leave, and what it runs when the first is not given.
fn conventions(
    runner: Runner,
) -> (
    &'static str,
    &'static [&'static str],
    &'static [&'static str],
) {
    match runner {
        Runner::Vitest => ("include", &["exclude"], &[DEFAULT_NAMES]),
        Runner::Jest => (
            "testMatch",
            &[],
            &["**/__tests__/**/*.*", "**/{*.,}{test,spec}.*"],
        ),
        Runner::Playwright => ("testMatch", &["testIgnore"], &[DEFAULT_NAMES]),
        Runner::Mocha => ("spec", &["ignore", "exclude"], &["test/*.*"]),
        Runner::Cypress => ("specPattern", &["excludeSpecPattern"], &["**/*.cy.*"]),
        Runner::Bun => ("", &[], &["**/*{.,_}{test,spec}.*"]),
        _ => (
            "",
            &[],
            &["**/test/**/*.*", "**/{test,test-*,*.test,*-test,*_test}.*"],
        ),
    }
}

/// Reads which files one project's runner takes for tests.
pub struct PatternReader<'s> {
    pub runner: Runner,
    pub settings: &'s Value,
    pub started: &'s [Invocation],
    pub root: &'s str,
    pub searched: &'s str,
}

impl PatternReader<'_> {
    /// What is included, what is excluded, and whether some pattern is computed and so could not be read.
    pub fn matchers(&self) -> (Matcher, Matcher, bool) {
        let (settings, (include_key, exclude_keys, defaults)) =
            (self.settings, conventions(self.runner));
        let mut patterns: Vec<&str> = strings(&settings[include_key]);
        let takes_paths = matches!(self.runner, Runner::Mocha | Runner::Node);
        let given = self
            .started
            .iter()
            .filter(|_| takes_paths)
            .flat_map(|it| it.patterns());
        let (sure, unsure): (Vec<_>, Vec<_>) = given.partition(|it| it.1);
        patterns.extend(sure.iter().map(|it| it.0));
        let mut included = regexes(&settings["testRegex"], self.root, true);
        included.extend(regexes(&settings[include_key], self.root, false));
        let written = listed(&settings[include_key]).len() + listed(&settings["testRegex"]).len();
        let is_given = settings.get(include_key).is_some() || settings.get("testRegex").is_some();
        let is_unread =
            (is_given && written == 0) || patterns.len() - sure.len() + included.len() < written;
        if is_unread || (patterns.is_empty() && included.is_empty()) {
            patterns.extend(defaults);
        }
        // What may be an option's value adds to the usual names, and does not replace them.
        let may_hold_tests =
            |it: &&str| it.contains('*') || path::extension(it).is_empty() || is_named_as_test(it);
        patterns.extend(unsure.iter().map(|it| it.0).filter(may_hold_tests));
        if settings["typecheck"].is_object() {
            patterns.push("**/*.{test,spec}-d.*");
        }

        let (negated, wanted): (Vec<&str>, Vec<&str>) =
            patterns.into_iter().partition(|it| it.starts_with('!'));
        let mut left_out: Vec<_> = exclude_keys
            .iter()
            .flat_map(|key| strings(&settings[*key]))
            .collect();
        left_out.extend(negated.iter().map(|it| &it[1..]));
        let included = Matcher {
            globs: Globs::lenient(wanted.into_iter().flat_map(|it| self.globs(it))),
            regexes: included,
        };
        (included, self.excluded(left_out), is_unread)
    }

    fn excluded(&self, patterns: Vec<&str>) -> Matcher {
        let readable = patterns.into_iter().filter(|it| !it.contains("!("));
        let mut globs: Vec<_> = readable.flat_map(|it| self.globs(it)).collect();
        globs.push("**/node_modules/**".to_owned());
        let mut ignored = regexes(&self.settings["testPathIgnorePatterns"], self.root, true);
        ignored.extend(regexes(&self.settings["testIgnore"], self.root, false));
        Matcher {
            globs: Globs::lenient(globs),
            regexes: ignored,
        }
    }

    fn globs(&self, pattern: &str) -> Vec<String> {
        let is_recursive = self.settings["recursive"] == true
            || self.started.iter().any(|it| it.has_option("--recursive"));
        let below = |pattern: &str| glob(self.searched, pattern);
        match self.runner {
            Runner::Playwright => vec![below(&format!("**/{pattern}"))],
            Runner::Mocha if is_recursive && pattern == "test/*.*" => vec![below("test/**")],
            Runner::Mocha | Runner::Node => vec![below(pattern), below(pattern) + "/**"],
            _ => vec![below(pattern)],
        }
    }
}
