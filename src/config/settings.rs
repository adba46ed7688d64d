//! The merged settings, with their paths checked and their globs compiled.

use super::fence::Fence;
use super::file::{Levels, ResolutionMode, Sections};
use super::validate::fault;
use crate::base::error::Result;
use crate::base::glob::{Globs, escape};
use crate::base::path::{self, RepoPath};
use crate::model::code::{Preset, RuleCode, RuleLevel};
use crate::model::language::{FileClass, Language};

pub struct Settings {
    pub values: Sections,
    pub boundaries: Vec<Fence>,
    /// The codes or prefixes that the run is limited to. Empty for all rules.
    pub only_rules: Vec<String>,
    pub renames: Vec<(String, String)>,
    overrides: Vec<Globs>,
}

impl Settings {
    /// `prefix` is put before the keys that errors name.
    pub(super) fn new(mut values: Sections, prefix: &str) -> Result<Self> {
        let key = |name: &str| format!("{prefix}{name}");
        normalise_paths(&mut values, prefix)?;
        let (tests, surfaces) = (&values.tests, &values.surfaces);
        let unused_by_the_gate = [
            ("tests.include", &tests.include),
            ("tests.exclude", &tests.exclude),
            ("tests.ignore", &tests.ignore),
            ("surfaces.each", &surfaces.each),
            ("surfaces.global", &surfaces.global),
            ("surfaces.ignore", &surfaces.ignore),
        ];
        for (name, patterns) in unused_by_the_gate
            .into_iter()
            .chain(surfaces.entries.values().map(|it| ("surfaces.entries", it)))
        {
            check_patterns(patterns, &key(name))?;
        }
        let compile = |patterns: &[String], name: &str| {
            check_patterns(patterns, &key(name)).map(|()| globs(patterns))
        };
        let mut boundaries = Vec::new();
        for (index, written) in values.boundaries.iter().enumerate() {
            let key = key(&format!("boundaries[{index}]"));
            check_patterns(&written.patterns().cloned().collect::<Vec<_>>(), &key)?;
            let next_step =
                "give `from` with one of `forbid` and `allow`; or give `layers`, or `independent`";
            boundaries.push(
                Fence::new(written.clone()).map_err(|problem| fault(&key, problem, next_step))?,
            );
        }
        let overrides = values
            .overrides
            .iter()
            .map(|it| compile(&it.paths, "overrides.paths"));
        Ok(Self {
            boundaries,
            only_rules: Vec::new(),
            renames: Vec::new(),
            overrides: overrides.collect::<Result<_>>()?,
            values,
        })
    }

    pub fn is_strict(&self) -> bool {
        self.values.sense.resolution == ResolutionMode::Strict
    }

    pub fn excludes(&self, file: &str) -> bool {
        self.values
            .targets
            .exclude
            .iter()
            .any(|excluded| path::is_within(file, excluded))
    }

    pub fn level(&self, code: RuleCode, file: &str) -> RuleLevel {
        if !self.is_asked_for(code) {
            return RuleLevel::Off;
        }
        self.written_level(code, file)
            .unwrap_or_else(|| self.default_level(code, file))
    }

    /// Whether a rule that the team has not set is to block only what is broken.
    pub fn is_lenient(&self, code: RuleCode, file: &str) -> bool {
        self.values.preset == Preset::Recommended && self.written_level(code, file).is_none()
    }

    fn written_level(&self, code: RuleCode, file: &str) -> Option<RuleLevel> {
        let overrides = self
            .values
            .overrides
            .iter()
            .zip(&self.overrides)
            .rev()
            .filter(|(_, paths)| paths.matches(file));
        let mut tables = overrides
            .map(|(matching, _)| &matching.rules)
            .chain([&self.values.rules]);
        tables.find_map(|levels| level_in(levels, code))
    }

    pub fn is_asked_for(&self, code: RuleCode) -> bool {
        self.only_rules.is_empty() || self.only_rules.iter().any(|prefix| code.has_prefix(prefix))
    }

    /// Whether the rule is on for any path.
    pub fn may_report(&self, code: RuleCode) -> bool {
        let default = self.default_level(code, "");
        let overrides = self
            .values
            .overrides
            .iter()
            .filter_map(|it| level_in(&it.rules, code));
        let mut levels = overrides.chain([level_in(&self.values.rules, code).unwrap_or(default)]);
        self.is_asked_for(code) && levels.any(|level| level != RuleLevel::Off)
    }

    fn default_level(&self, code: RuleCode, file: &str) -> RuleLevel {
        // A repository that has never bound a document has not agreed to the practice.
        let is_new_to_bindings = self.values.documentation.bindings.is_empty() && !self.is_strict();
        match (code, self.values.preset) {
            (RuleCode::MissingBinding, Preset::Standard) if is_new_to_bindings => RuleLevel::Warn,
            (RuleCode::MissingBinding, Preset::Recommended) if is_new_to_bindings => RuleLevel::Off,
            (RuleCode::UndeclaredDependency, _)
                if FileClass::of(file)
                    .language()
                    .is_some_and(Language::installs_under_any_name) =>
            {
                RuleLevel::Warn
            }
            (RuleCode::UnusedName, _)
                if FileClass::of(file)
                    .language()
                    .is_some_and(Language::refuses_unused_names) =>
            {
                RuleLevel::Error
            }
            (_, preset) => code.default_level(preset),
        }
    }
}

fn level_in(levels: &Levels, code: RuleCode) -> Option<RuleLevel> {
    code.prefixes()
        .find_map(|prefix| levels.get(prefix).copied())
}

/// Compiles checked patterns. Each also matches itself literally, for names like `[id].tsx`, and what is below it.
pub fn globs(patterns: &[String]) -> Globs {
    let forms = patterns
        .iter()
        .map(|pattern| trimmed(pattern))
        .flat_map(|pattern| {
            let literal = (!pattern.contains('*')).then(|| escape(pattern));
            let below = literal.as_ref().map(|literal| format!("{literal}/**"));
            [Some(pattern.to_owned()), literal, below]
        });
    Globs::lenient(forms.flatten())
}

fn trimmed(text: &str) -> &str {
    let text = text.strip_prefix("./").unwrap_or(text);
    text.strip_suffix('/')
        .filter(|rest| !rest.is_empty())
        .unwrap_or(text)
}

/// Writes each literal path in the one form that views use.
fn normalise_paths(values: &mut Sections, prefix: &str) -> Result<()> {
    let key = |name: &str| format!("{prefix}{name}");
    for excluded in &mut values.targets.exclude {
        if excluded.contains(['*', '?']) {
            let next_step =
                "name a file or folder literally; to turn rules off by glob, use `overrides`";
            return Err(fault(
                &key("targets.exclude"),
                format!("has the glob \"{excluded}\""),
                next_step,
            ));
        }
        *excluded = literal_path(excluded, &key("targets.exclude"))?;
    }
    for binding in &mut values.documentation.bindings {
        binding.source = literal_path(&binding.source, &key("documentation.bindings.source"))?;
        binding.document =
            literal_path(&binding.document, &key("documentation.bindings.document"))?;
    }
    for root in &mut values.resolve.python_roots {
        *root = folder_path(root, &key("resolve.pythonRoots"))?;
    }
    for (alias, target) in &mut values.resolve.aliases {
        if alias.is_empty() || alias.starts_with('.') || alias.contains('*') || target.contains('*')
        {
            let next_step =
                "map a prefix that is not relative to a path, without `*`: {\"@/\": \"src/\"}";
            return Err(fault(
                &key("resolve.aliases"),
                format!("maps \"{alias}\" to \"{target}\""),
                next_step,
            ));
        }
        *target = folder_path(target, &key(&format!("resolve.aliases.{alias}")))?;
    }
    Ok(())
}

fn literal_path(text: &str, key: &str) -> Result<String> {
    RepoPath::checked(trimmed(text))
        .map(|path| path.to_string())
        .map_err(|problem| {
            let next_step = "give the path from the repository root, with `/` and without `..`";
            fault(
                key,
                format!("has the path \"{text}\", which {problem}"),
                next_step,
            )
        })
}

fn folder_path(text: &str, key: &str) -> Result<String> {
    if matches!(text, "" | "." | "./") {
        Ok(String::new())
    } else {
        literal_path(text, key)
    }
}

fn check_patterns(patterns: &[String], key: &str) -> Result<()> {
    for pattern in patterns {
        literal_path(pattern, key)?;
        if let Err(cause) = globset::Glob::new(pattern) {
            let next_step = "use `*` within a folder, `**` across folders and `{a,b}` for a choice";
            return Err(fault(
                key,
                format!("has the bad glob \"{pattern}\": {}", cause.kind()),
                next_step,
            ));
        }
    }
    Ok(())
}
