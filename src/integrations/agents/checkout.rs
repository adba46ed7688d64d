//! One worktree as an agent found it, and what the agent has been told of it since.

use std::collections::BTreeSet;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::judge::Gate;
use crate::base::error::Result;
use crate::base::text::{abridge, decode, inert, listed};
use crate::capture::{Base, HeadMark, HeadMove, MoveKind, Target};
use crate::config::Config;
use crate::model::code::Level;
use crate::model::language::CONFIG_FILE;
use crate::render::{self, fingerprints};
use crate::report::RemovedTest;
use crate::report::{Effect, Finding, SenseReport};

#[derive(Serialize, Deserialize)]
pub struct Checkout {
    /// The commit that the agent's work is compared with. `None` before the first.
    base: Option<String>,
    /// HEAD at the last event.
    head: HeadMark,
    settings: Config,
    /// The findings, by fingerprint, that are not the agent's.
    excused: BTreeSet<String>,
    told: BTreeSet<String>,
}

/// The commits that the agent has made in any checkout, oldest first.
#[derive(Default, Serialize, Deserialize)]
pub struct OwnCommits(Vec<OwnCommit>);

#[derive(Serialize, Deserialize)]
struct OwnCommit {
    id: String,
    /// The checkout's base when it was made, for when the agent comes back to it.
    base: Option<String>,
}

impl OwnCommits {
    fn add(&mut self, id: &str, base: &Option<String>) {
        self.0.push(OwnCommit {
            id: id.into(),
            base: base.clone(),
        });
    }

    fn get(&self, id: &str) -> Option<&OwnCommit> {
        self.0.iter().find(|own| own.id == id)
    }

    /// The latest commit of each line of the agent's work that a commit holds.
    fn tips_in(&self, commit: &str, judge: &Gate<'_>) -> Vec<&OwnCommit> {
        let mut tips: Vec<&OwnCommit> = Vec::new();
        for own in self.0.iter().rev() {
            let is_in = |later: &str| judge.repository.is_ancestor(&own.id, later);
            if is_in(commit) && !tips.iter().any(|tip| is_in(&tip.id)) {
                tips.push(own);
            }
        }
        tips
    }
}

fn against(commit: &Option<String>) -> Base {
    commit.clone().map_or(Base::Empty, Base::Revision)
}

fn settings_on_disk(judge: &Gate<'_>) -> Result<Config> {
    match std::fs::read(judge.folder.join(CONFIG_FILE)) {
        Ok(bytes) => Config::parse(&decode(&bytes)),
        Err(_) => Ok(Config::default()),
    }
}

fn removed_test(test: &RemovedTest) -> String {
    inert(&format!(
        "`{}` in {}",
        abridge(&test.name, 80),
        abridge(&test.path, 100)
    ))
    .into_owned()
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
    pub fn at_head(judge: &Gate<'_>) -> Self {
        Self::at(judge.repository.head_mark(), judge)
    }

    fn at(head: HeadMark, judge: &Gate<'_>) -> Self {
        Self {
            settings: head
                .commit
                .as_ref()
                .map(|commit| judge.settings_at(commit))
                .unwrap_or_default(),
            base: head.commit.clone(),
            head,
            excused: BTreeSet::new(),
            told: BTreeSet::new(),
        }
    }

    pub fn as_found(judge: &Gate<'_>) -> Self {
        let mut checkout = Self::at_head(judge);
        if let Ok(settings) = settings_on_disk(judge) {
            checkout.settings = settings;
        }
        checkout.excuse(&checkout.judge(judge, Target::Worktree));
        checkout.excused.extend(checkout.change_of_settings(judge));
        checkout
    }

    /// A worktree that the agent comes upon, as it was at a time. `None` if nothing there has changed since.
    pub fn if_edited(judge: &Gate<'_>, since: SystemTime) -> Option<Self> {
        let mut checkout = Self::at(judge.repository.head_mark_at(since), judge);
        match judge.undoing(against(&checkout.base), since) {
            Ok(None) => return None,
            Ok(Some(undoing)) => checkout.excuse(&checkout.judge(judge, Target::Proposal(undoing))),
            // The gate will meet the same obstacle, and report it.
            Err(_) => {}
        }
        Some(checkout)
    }

    fn excuse(&mut self, report: &SenseReport) {
        self.excused.extend(fingerprints(&report.findings));
        self.excused.extend(obstacles(report));
        self.excused
            .extend(report.removed_tests.iter().map(removed_test));
    }

    fn judge(&self, judge: &Gate<'_>, target: Target) -> SenseReport {
        // In the middle of a merge, the natural base leaves out what the other side brings.
        let is_at_base = self.base == self.head.commit && matches!(target, Target::Worktree);
        let base = if is_at_base {
            Base::Natural
        } else {
            against(&self.base)
        };
        judge.run(base, target, Some(&self.settings))
    }

    /// A commit is the agent's work. What a switch of branch or a pull brings is not.
    pub fn follow_head(&mut self, judge: &Gate<'_>, own_commits: &mut OwnCommits) {
        let now = judge.repository.head_mark();
        if now == self.head {
            return;
        }
        for step in judge.repository.head_moves(&self.head) {
            match step.kind {
                MoveKind::Commit => own_commits.add(&step.to, &self.base),
                _ => self.follow_others(&step, judge, own_commits),
            }
            self.head.commit = Some(step.to);
        }
        self.head = now;
    }

    fn follow_others(&mut self, step: &HeadMove, judge: &Gate<'_>, own_commits: &mut OwnCommits) {
        let Some(from) = self.head.commit.clone().filter(|from| *from != step.to) else {
            return;
        };
        if let Some(own) = own_commits.get(&step.to) {
            self.base = own.base.clone();
            return;
        }
        let parents = judge.repository.parents(&step.to);
        if let [first, merged] = &parents[..]
            && *first == from
            && let Some(own) = own_commits.get(merged)
            && own
                .base
                .as_ref()
                .is_none_or(|base| judge.repository.is_ancestor(base, &from))
        {
            // All that this merge brings is the agent's own branch.
            return own_commits.add(&step.to, &self.base);
        }
        let tips = own_commits.tips_in(&step.to, judge);
        let leaves_own_work = step.kind == MoveKind::Switch || self.base == self.head.commit;
        if tips.is_empty() && leaves_own_work {
            self.base = Some(step.to.clone());
        } else {
            // The agent's commits are mixed with those of others, so the findings of the others are excused.
            let found = |base: &Option<String>, commit: &str| {
                let report = judge.run(
                    against(base),
                    Target::Tree(commit.into()),
                    Some(&self.settings),
                );
                fingerprints(&report.findings)
            };
            let base = match tips.last() {
                Some(oldest) if leaves_own_work => oldest.base.clone(),
                _ => self.base.clone(),
            };
            let mut own = found(&self.base, &from);
            own.extend(tips.iter().flat_map(|tip| found(&tip.base, &tip.id)));
            let others = found(&base, &step.to)
                .into_iter()
                .filter(|finding| !own.contains(finding));
            self.excused.extend(others);
            self.base = base;
            own_commits.add(&step.to, &self.base);
        }
        if self
            .settings
            .policy_differences(&judge.settings_at(&from))
            .is_empty()
        {
            self.settings = judge.settings_at(&step.to);
        }
    }

    fn change_of_settings(&self, judge: &Gate<'_>) -> Option<String> {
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

    /// The agent's own findings, each with its fingerprint as its identity, then its other troubles and the tests that it removed, as text.
    fn news(&self, judge: &Gate<'_>) -> (Vec<Finding>, Vec<String>, Vec<String>) {
        let report = self.judge(judge, Target::Worktree);
        let (keys, mut lines) = (fingerprints(&report.findings), obstacles(&report));
        lines.retain(|line| !self.excused.contains(line));
        let tests = report
            .removed_tests
            .iter()
            .map(removed_test)
            .filter(|test| !self.excused.contains(test))
            .collect();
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
                .filter(|it| it.level != Level::Suppressed || it.has_new_excuse)
                .filter(|it| !self.excused.contains(&it.identity))
                .collect(),
            lines,
            tests,
        )
    }

    /// What the agent has not heard yet. A half-finished refactoring is normal, so this only advises.
    pub fn advice(&mut self, judge: &Gate<'_>, place: &str, room: usize) -> String {
        let (mut findings, mut lines, mut tests) = self.news(judge);
        lines.extend(
            self.change_of_settings(judge)
                .filter(|note| !self.excused.contains(note)),
        );
        // A mistake that was mended and is made again is told again.
        let present: BTreeSet<_> = findings
            .iter()
            .map(|finding| &finding.identity)
            .chain(&lines)
            .chain(&tests)
            .collect();
        self.told.retain(|told| present.contains(told));
        findings.retain(|finding| !self.told.contains(&finding.identity));
        lines.retain(|line| !self.told.contains(line));
        lines.truncate(1);
        tests.retain(|test| !self.told.contains(test));
        if !tests.is_empty() {
            lines.push(format!(
                "note: these tests are gone, so restore any that you did not mean to remove: {}\n",
                listed(&tests, 4)
            ));
        }
        self.told.extend(tests);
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

    /// Every error that remains. Their identities are added to `seen`.
    pub fn errors(
        &self,
        judge: &Gate<'_>,
        place: &str,
        room: usize,
        seen: &mut BTreeSet<String>,
    ) -> String {
        let (mut findings, mut lines, _) = self.news(judge);
        findings.retain(|finding| finding.level == Level::Error);
        if findings.is_empty() && lines.is_empty() {
            return String::new();
        }
        seen.extend(
            findings
                .iter()
                .map(|it| it.identity.clone())
                .chain(lines.clone()),
        );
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
