//! One view as the resolvers of all languages see it.

use std::sync::{Mutex, OnceLock, PoisonError};

use rayon::prelude::*;

use super::{Basis, Outcome, strict};
use crate::base::error::Result;
use crate::base::json::Malformed;
use crate::base::path;
use crate::capture::IgnoreRules;
use crate::config::Settings;
use crate::model::edge::{EdgeKind, GapKind};
use crate::model::facts::FactTable;
use crate::model::language::Language;
use crate::model::language::{holds_installed_packages, language_of_project_file};
use crate::model::view::{FileId, View};

#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct Problem {
    pub file: FileId,
    pub language: Language,
    pub fault: Malformed,
}

pub struct Project<'a> {
    pub view: &'a View,
    pub facts: &'a FactTable<'a>,
    pub settings: &'a Settings,
    /// Whether to list what computed names and test runners may load.
    pub is_for_queries: bool,
    pub(super) rules_of: super::RulesOf,
    pub(super) patterns: super::patterns::Patterns,
    ignore_rules: OnceLock<Result<IgnoreRules>>,
    notes: Mutex<(Vec<Problem>, Vec<FileId>)>,
}

impl<'a> Project<'a> {
    pub fn new(
        view: &'a View,
        facts: &'a FactTable<'a>,
        settings: &'a Settings,
        is_for_queries: bool,
        rules_of: super::RulesOf,
    ) -> Self {
        Self {
            rules_of,
            view,
            facts,
            settings,
            is_for_queries,
            patterns: Default::default(),
            ignore_rules: OnceLock::new(),
            notes: Mutex::default(),
        }
    }

    pub fn finish(self) -> Result<(Vec<Problem>, Vec<FileId>)> {
        self.ignore_rules.into_inner().transpose()?;
        let (mut problems, mut consulted) = self
            .notes
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        problems.sort_by_key(|problem| (problem.file, problem.language));
        problems.dedup_by_key(|problem| problem.file);
        consulted.sort_unstable();
        consulted.dedup();
        Ok((problems, consulted))
    }

    pub fn path(&self, file: FileId) -> &'a str {
        self.view.path(file)
    }

    pub fn folder(&self, file: FileId) -> &'a str {
        path::parent(self.view.path(file))
    }

    pub fn report(&self, file: FileId, language: Language, fault: &Malformed) {
        let problem = Problem {
            file,
            language,
            fault: fault.clone(),
        };
        self.notes
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .0
            .push(problem);
    }

    pub fn text(&self, file: FileId) -> Result<String> {
        if !self.view.class(file).is_manifest {
            self.notes
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .1
                .push(file);
        }
        Ok(self.view.text(file)?.unwrap_or_default())
    }

    /// Whether a manifest or a tool's configuration may have a say.
    pub fn may_read(&self, file: FileId) -> bool {
        !self.settings.is_strict()
            || language_of_project_file(self.path(file)).is_some_and(|language| {
                ((self.rules_of)(language).is_indispensable)(path::file_name(self.path(file)))
            })
    }

    /// The gap that anything with this basis ends as, if it does. What would hang from it need not be built.
    pub fn refusal(&self, basis: Basis) -> Option<GapKind> {
        strict::gap_for(basis).filter(|_| self.settings.is_strict())
    }

    /// The text of every manifest whose file name passes the test.
    pub fn manifests(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<(FileId, String)>> {
        self.read_manifests(is_wanted, |file| self.text(file))
    }

    pub fn read_manifests<T: Send>(
        &self,
        is_wanted: impl Fn(&str) -> bool,
        read: impl Fn(FileId) -> Result<T> + Sync,
    ) -> Result<Vec<(FileId, T)>> {
        let is_read = |file: &FileId| {
            let name = path::file_name(self.path(*file));
            is_wanted(name) && self.may_read(*file) && !self.settings.excludes(self.path(*file))
        };
        let files = self
            .view
            .files()
            .filter(|file| self.view.class(*file).is_manifest && !self.view.is_opaque(*file));
        let files: Vec<_> = files.filter(is_read).collect();
        let texts: Vec<_> = files
            .into_par_iter()
            .with_min_len(4)
            .map(|file| Ok((file, read(file)?)))
            .collect();
        texts.into_iter().collect()
    }

    /// A symbolic link named as source: it is the target, but what it imports in turn is unknown.
    pub fn hides_imports(&self, file: FileId) -> bool {
        self.view.is_opaque(file) && self.view.class(file).language().is_some()
    }

    /// The outcome of having found a file.
    pub fn edge(&self, target: FileId, kind: EdgeKind) -> Outcome {
        let is_source = self.view.class(target).language().is_some();
        let kind = if is_source { kind } else { EdgeKind::Asset };
        if self.settings.excludes(self.path(target)) {
            Outcome::Gap(GapKind::Excluded)
        } else {
            Outcome::Edge(target, kind)
        }
    }

    /// The outcome of having found none of the paths that one place may stand for, the likeliest first.
    pub fn absent(&self, candidates: impl IntoIterator<Item = String>) -> Outcome {
        let (mut outcome, mut likeliest_folder) = (Outcome::Missing, None);
        for candidate in candidates {
            let is_opaque = |place: &str| {
                self.view
                    .find(place)
                    .is_some_and(|file| self.view.is_opaque(file))
            };
            let is_omitted = |place: &str| {
                self.view
                    .omitted
                    .binary_search_by(|omitted| (**omitted).cmp(place))
                    .is_ok()
            };
            let rules = self.ignore_rules.get_or_init(|| IgnoreRules::of(self.view));
            let covers = |place: &str| rules.as_ref().is_ok_and(|it| it.covers(place));
            // A rule for all `*.js` says nothing of a missing `price.ts`. One for `parser.js` does.
            let covers_all_alike = |folder: &String| {
                let name = path::file_name(&candidate);
                let ending = name
                    .rfind(".d.")
                    .or(name.rfind('.'))
                    .map_or("", |it| &name[it..]);
                covers(&path::child(folder, &format!("any-name{ending}")))
            };
            let is_ignored =
                covers(&candidate) && !likeliest_folder.as_ref().is_some_and(covers_all_alike);
            likeliest_folder.get_or_insert_with(|| path::parent(&candidate).to_owned());
            if self.settings.excludes(&candidate) {
                return Outcome::Gap(GapKind::Excluded);
            } else if is_ignored {
                return Outcome::Gap(GapKind::Ignored);
            } else if path::ancestors(&candidate).any(|place| {
                is_opaque(place)
                    || is_omitted(place)
                    || holds_installed_packages(path::file_name(place))
            }) {
                outcome = outcome.uncertain();
            }
        }
        outcome
    }
}
