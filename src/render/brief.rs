//! Cuts a report down for a reader who pays for every byte. The schema stays, and so do the totals.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Page, query, text};
use crate::base::limits::BRIEF_BYTES;
use crate::report::api::ApiReport;
use crate::report::callers::CallersReport;
use crate::report::conflicts::ConflictsReport;
use crate::report::conflicts::Meeting;
use crate::report::fix::FixReport;
use crate::report::query::{Affected, AffectedReport, ImpactReport, PathReport};
use crate::report::tests::TestsReport;
use crate::report::{Evidence, SenseReport, Status};

/// A chain that is longer keeps only its two ends.
const LONGEST_CHAIN: usize = 8;
const LONGEST_LIST: usize = 400;

pub trait Brief: Serialize {
    /// Keeps at most `most` of the main list, and fewer of the others.
    fn cut(&mut self, most: usize);

    fn page(&self) -> Page;

    /// Empties the lists that the text does not show, for a client that gives the model the JSON in its place.
    fn drop_background(&mut self) {}

    /// Cuts until the JSON and the text each fit.
    fn shorten(&mut self) {
        self.shorten_until(|json, text| json.max(text) <= BRIEF_BYTES);
    }

    /// `fits` is given the sizes of the JSON and of the text.
    fn shorten_until(&mut self, fits: impl Fn(usize, usize) -> bool) {
        let mut most = LONGEST_LIST;
        loop {
            self.cut(most);
            if most == 0 || fits(super::json(&self).len(), self.page().plain_text().len()) {
                return;
            }
            most = most * 4 / 5;
        }
    }
}

/// Says whether anything was left out.
fn keep<T>(list: &mut Vec<T>, most: usize) -> bool {
    let is_cut = list.len() > most;
    list.truncate(most);
    is_cut
}

fn keep_ends<T>(chain: &mut Vec<T>) -> bool {
    let is_cut = chain.len() > LONGEST_CHAIN;
    if is_cut {
        chain.drain(LONGEST_CHAIN / 2..chain.len() - LONGEST_CHAIN / 2);
    }
    is_cut
}

/// The room for a list that matters less.
fn few(most: usize) -> usize {
    most.div_ceil(4)
}

impl Brief for ConflictsReport {
    fn cut(&mut self, most: usize) {
        // What blocks is the last to go.
        let rank = |meeting: &Meeting| {
            (
                meeting.status != Status::Findings,
                meeting.findings.is_empty(),
                meeting.status,
            )
        };
        self.others.sort_by_key(|other| rank(&other.meeting));
        self.pairs.sort_by_key(|pair| rank(&pair.meeting));
        self.truncated |=
            keep(&mut self.others, (most * 10).max(1)) | keep(&mut self.pairs, (most * 10).max(1));
        for other in self
            .others
            .iter_mut()
            .map(|other| &mut other.meeting)
            .chain(self.pairs.iter_mut().map(|pair| &mut pair.meeting))
        {
            other.findings_truncated |= keep(&mut other.findings, most);
        }
    }

    fn page(&self) -> Page {
        super::conflicts::page(self)
    }
}

impl Brief for ApiReport {
    fn cut(&mut self, most: usize) {
        self.packages.sort_by_key(|it| it.bump);
        self.truncated |= keep(&mut self.packages, (most * 4).max(1));
        for package in &mut self.packages {
            self.truncated |= keep(&mut package.changes, most);
        }
    }

    fn page(&self) -> Page {
        super::api::page(self)
    }
}

impl Brief for FixReport {
    fn cut(&mut self, most: usize) {
        self.truncated |= keep(&mut self.edits, most)
            | keep(&mut self.left, most)
            | keep(&mut self.issues, most.max(1));
    }

    fn page(&self) -> Page {
        super::fix::page(self)
    }
}

impl Brief for SenseReport {
    fn cut(&mut self, most: usize) {
        if self.findings.len() > most {
            // Every problem is named once before any has all its places listed.
            let mut seen = FxHashMap::default();
            let mut ranked = Vec::new();
            for (index, finding) in self.findings.drain(..).enumerate() {
                let repeats = finding.cause.clone().map_or(0, |cause| {
                    *seen.entry(cause).and_modify(|it| *it += 1).or_insert(0)
                });
                ranked.push(((finding.level, repeats), index, finding));
            }
            ranked.sort_by_key(|(rank, ..)| *rank);
            ranked.truncate(most);
            ranked.sort_by_key(|(_, index, _)| *index);
            self.findings = ranked.into_iter().map(|(.., finding)| finding).collect();
            self.findings_truncated = true;
        }
        for finding in &mut self.findings {
            match &mut finding.evidence {
                Evidence::Cycle(cycle) => {
                    cycle.members_truncated |= keep(&mut cycle.members, most);
                    cycle.witness_truncated |= keep(&mut cycle.witness, most);
                }
                Evidence::Duplicate(copy) => {
                    copy.occurrences_truncated |= keep(&mut copy.occurrences, few(most) + 1)
                }
                _ => {}
            }
        }
        self.list_evidence();
        self.findings_truncated |= keep(&mut self.import_order_failures, few(most));
        self.findings_truncated |= keep(&mut self.issues, few(most).max(1));
        for issue in &mut self.issues {
            self.observations.truncated |= keep(&mut issue.paths, few(most));
        }
        let seen = &mut self.observations;
        seen.truncated |= keep(&mut self.introduced_gaps, most.div_ceil(2))
            | keep(&mut self.mended, few(most))
            | keep(&mut self.unchecked, few(most))
            | keep(&mut self.removed_tests, few(most))
            | keep(&mut self.effective_policy.excluded_paths, most)
            | keep(&mut seen.dependency_deltas, most / 8)
            | keep(&mut seen.impact, most / 8)
            | keep(&mut seen.high_impact_changes, few(most))
            | keep(&mut seen.interfaces, most / 8)
            | keep(&mut seen.important_nodes, most / 8)
            | keep(&mut seen.unmodeled_changes, few(most));
        for retyped in &mut self.unchecked {
            seen.truncated |= keep(&mut retyped.users, few(most));
        }
        for impact in &mut seen.impact {
            impact.sample_truncated |= keep(&mut impact.sample, most / 8);
        }
        self.after
            .resolution_gaps
            .sort_by_key(|gap| !self.introduced_gaps.contains(gap));
        self.after.resolution_gaps_truncated |= keep(&mut self.after.resolution_gaps, few(most));
        self.before.resolution_gaps_truncated |= keep(&mut self.before.resolution_gaps, most / 8);
    }

    fn drop_background(&mut self) {
        let seen = &mut self.observations;
        seen.truncated |= keep(&mut seen.dependency_deltas, 0)
            | keep(&mut seen.impact, 0)
            | keep(&mut seen.interfaces, 0)
            | keep(&mut seen.important_nodes, 0)
            | keep(&mut self.effective_policy.excluded_paths, 0);
        for view in [&mut self.before, &mut self.after] {
            view.resolution_gaps_truncated |= keep(&mut view.resolution_gaps, 0);
        }
    }

    fn page(&self) -> Page {
        text::sense(self)
    }
}

impl Brief for ImpactReport {
    fn cut(&mut self, most: usize) {
        self.affected.sort_by_key(Affected::depth);
        self.truncated |= keep(&mut self.affected, most)
            | keep(&mut self.changed_files, few(most))
            | keep(&mut self.changed_definitions, most.div_ceil(2))
            | keep(&mut self.unknown, few(most))
            | keep(&mut self.links, few(most));
        for node in &mut self.affected {
            self.truncated |= keep(&mut node.reasons, 1);
        }
    }

    fn page(&self) -> Page {
        query::impact(self, true)
    }
}

impl Brief for CallersReport {
    fn cut(&mut self, most: usize) {
        self.truncated |=
            keep(&mut self.callers, most) | keep(&mut self.possible, most.div_ceil(2));
    }

    fn page(&self) -> Page {
        query::callers(self)
    }
}

impl Brief for PathReport {
    fn cut(&mut self, most: usize) {
        self.truncated |= keep(&mut self.hops, most)
            | keep(&mut self.unknown, few(most))
            | keep(&mut self.links, few(most));
    }

    fn page(&self) -> Page {
        query::path(self, "the first node", "the second")
    }
}

impl Brief for TestsReport {
    fn cut(&mut self, most: usize) {
        self.tests
            .sort_by_key(|test| test.distance.unwrap_or(usize::MAX));
        self.truncated |= keep(&mut self.tests, most)
            | keep(&mut self.skipped, most / 8)
            | keep(&mut self.reasons, few(most))
            | keep(&mut self.unknown, most / 8)
            | keep(&mut self.links, few(most));
        for test in &mut self.tests {
            self.truncated |= keep_ends(&mut test.via);
        }
    }

    fn page(&self) -> Page {
        query::tests(self)
    }
}

impl Brief for AffectedReport {
    fn cut(&mut self, most: usize) {
        self.truncated |= keep(&mut self.affected, most)
            | keep(&mut self.skipped, few(most))
            | keep(&mut self.reasons, few(most))
            | keep(&mut self.links, few(most));
        for surface in &mut self.affected {
            self.truncated |= keep_ends(&mut surface.via);
        }
    }

    fn page(&self) -> Page {
        if self.packages.is_some() {
            query::affected(self)
        } else {
            query::affected_summary(self)
        }
    }
}
