//! One worktree as an agent found it, and what the agent has been told of it since.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Judge;
use crate::base::error::Result;
use crate::base::text::{abridge, decode, inert, listed};
use crate::capture::{Base, HeadMove, MoveKind, Repository, Target};
use crate::config::Config;
use crate::model::code::Level;
use crate::model::language::CONFIG_FILE;
use crate::render::{self, fingerprints};
use crate::report::{Effect, Finding, SenseReport};

#[derive(Serialize, Deserialize)]
pub struct Checkout {
    /// The commit that the agent's work is compared with. `None` before the first.
    base: Option<String>,
    /// HEAD at the last event, and how much of its log had been written by then.
    head: Option<String>,
    log_length: u64,
    /// The base of each commit that the agent has made, for when it comes back to one.
    own_commits: BTreeMap<String, Option<String>>,
    settings: Config,
    /// The findings, by fingerprint, that are not the agent's.
    excused: BTreeSet<String>,
    told: BTreeSet<String>,
}

fn settings_on_disk(judge: &Judge<'_>) -> Result<Config> {
    match std::fs::read(judge.folder.join(CONFIG_FILE)) {
        Ok(bytes) => Config::parse(&decode(&bytes)),
        Err(_) => Ok(Config::default()),
    }
}

/// The reasons why a run does not pass though it may have no finding.
fn obstacles(report: &SenseReport) -> Vec<String> {
    let mut lines = Vec::new();
    for issue in &report.issues {
        if issue.effect == Effect::Incomplete
            || (issue.effect == Effect::Partial && report.refuses_partial)
        {
            let (message, help) = (abridge(&issue.message, 250), abridge(&issue.next_step, 150));
            lines.push(format!(
                "error[{}]: {}\n  help: {}\n",
                issue.code,
                inert(&message),
                inert(&help)
            ));
        }
    }
    if report.refuses_partial {
        let gaps = report
            .introduced_gaps
            .iter()
            .map(|gap| abridge(&render::text::gap_line(gap), 300));
        lines.extend(gaps.map(|gap| format!("error: {}\n", inert(&gap))));
    }
    lines
}

impl Checkout {
    /// With no record of how the agent found the worktree, all that is not committed counts as its work.
    pub fn at_head(repository: &Repository, judge: &Judge<'_>) -> Self {
        let head = repository.head_commit();
        Self {
            settings: head
                .as_ref()
                .map(|commit| judge.settings_at(commit))
                .unwrap_or_default(),
            base: head.clone(),
            head,
            log_length: repository.head_log_length(),
            own_commits: BTreeMap::new(),
            excused: BTreeSet::new(),
            told: BTreeSet::new(),
        }
    }

    pub fn as_found(repository: &Repository, judge: &Judge<'_>) -> Self {
        let mut checkout = Self::at_head(repository, judge);
        if let Ok(settings) = settings_on_disk(judge) {
            checkout.settings = settings;
        }
        let report = checkout.judge(judge, Target::Worktree);
        checkout.excused.extend(
            fingerprints(&report.findings)
                .into_iter()
                .chain(obstacles(&report)),
        );
        checkout.excused.extend(checkout.change_of_settings(judge));
        checkout
    }

    fn judge(&self, judge: &Judge<'_>, target: Target) -> SenseReport {
        // In the middle of a merge, the natural base leaves out what the other side brings.
        let base = match &self.base {
            _ if self.base == self.head && matches!(target, Target::Worktree) => Base::Natural,
            Some(commit) => Base::Revision(commit.clone()),
            None => Base::Empty,
        };
        judge.run(base, target, Some(&self.settings))
    }

    /// A commit is the agent's work. What a switch of branch or a pull brings is not.
    pub fn follow_head(&mut self, repository: &Repository, judge: &Judge<'_>) {
        let (head, log_length) = (repository.head_commit(), repository.head_log_length());
        if (&head, log_length) == (&self.head, self.log_length) {
            return;
        }
        for step in repository.head_moves(self.log_length, self.head.as_deref()) {
            match step.kind {
                MoveKind::Commit => _ = self.own_commits.insert(step.to.clone(), self.base.clone()),
                _ => self.follow_others(&step, judge),
            }
            self.head = Some(step.to);
        }
        (self.head, self.log_length) = (head, log_length);
    }

    fn follow_others(&mut self, step: &HeadMove, judge: &Judge<'_>) {
        let Some(from) = self.head.clone().filter(|from| *from != step.to) else {
            return;
        };
        if let Some(base) = self.own_commits.get(&step.to) {
            self.base = base.clone();
            return;
        }
        if step.kind == MoveKind::Switch || self.base == self.head {
            self.base = Some(step.to.clone());
        } else {
            // The agent's commits are mixed with those of others, so the base stays and their findings are excused.
            let found_at = |commit: &str| {
                fingerprints(&self.judge(judge, Target::Tree(commit.into())).findings)
            };
            let (own, all) = (found_at(&from), found_at(&step.to));
            self.excused
                .extend(all.into_iter().filter(|finding| !own.contains(finding)));
            self.own_commits.insert(step.to.clone(), self.base.clone());
        }
        if self
            .settings
            .policy_differences(&judge.settings_at(&from))
            .is_empty()
        {
            self.settings = judge.settings_at(&step.to);
        }
    }

    fn change_of_settings(&self, judge: &Judge<'_>) -> Option<String> {
        let change = match settings_on_disk(judge).map(|now| now.policy_differences(&self.settings))
        {
            Ok(keys) if keys.is_empty() => return None,
            Ok(keys) => format!("{CONFIG_FILE} now differs in {}", listed(&keys, 5)),
            Err(error) => error.message,
        };
        let change = abridge(&change, 250);
        Some(format!(
            "note: {}. This session is judged by the settings that it began with.\n",
            inert(&change)
        ))
    }

    /// The agent's own findings, each with its fingerprint as its identity, and its other troubles as lines of text.
    fn news(&self, judge: &Judge<'_>) -> (Vec<Finding>, Vec<String>) {
        let report = self.judge(judge, Target::Worktree);
        let (keys, mut lines) = (fingerprints(&report.findings), obstacles(&report));
        lines.retain(|line| !self.excused.contains(line));
        let findings = report
            .findings
            .into_iter()
            .zip(keys)
            .map(|(finding, identity)| Finding {
                identity,
                ..finding
            });
        (
            findings
                .filter(|it| it.level != Level::Suppressed && !self.excused.contains(&it.identity))
                .collect(),
            lines,
        )
    }

    /// What the agent has not heard yet. A half-finished refactoring is normal, so this only advises.
    pub fn advice(&mut self, judge: &Judge<'_>, place: &str, room: usize) -> String {
        let (mut findings, mut lines) = self.news(judge);
        lines.extend(
            self.change_of_settings(judge)
                .filter(|note| !self.excused.contains(note)),
        );
        // A mistake that was mended and is made again is told again.
        let present: BTreeSet<_> = findings
            .iter()
            .map(|finding| &finding.identity)
            .chain(&lines)
            .collect();
        self.told.retain(|told| present.contains(told));
        findings.retain(|finding| !self.told.contains(&finding.identity));
        lines.retain(|line| !self.told.contains(line));
        lines.truncate(1);
        if findings.is_empty() && lines.is_empty() {
            return String::new();
        }
        let start = format!(
            "opcore: your changes{place} introduced this. Mend any error before you finish.\n{}",
            lines.concat()
        );
        let (text, told) = render::agent::findings(&findings, room.saturating_sub(start.len()));
        self.told.extend(
            told.into_iter()
                .map(|finding| finding.identity.clone())
                .chain(lines),
        );
        start + &text
    }

    /// Every error that remains.
    pub fn errors(&self, judge: &Judge<'_>, place: &str, room: usize) -> String {
        let (mut findings, mut lines) = self.news(judge);
        findings.retain(|finding| finding.level == Level::Error);
        if findings.is_empty() && lines.is_empty() {
            return String::new();
        }
        lines.truncate(5);
        lines.extend(
            self.change_of_settings(judge)
                .filter(|note| !self.excused.contains(note)),
        );
        let start = format!(
            "opcore: your changes{place} leave these errors. Mend them before you finish.\n{}",
            lines.concat()
        );
        let (text, _) = render::agent::findings(&findings, room.saturating_sub(start.len()));
        start + &text
    }
}
