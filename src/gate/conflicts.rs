//! `opcore conflicts`: what only a merge breaks, asked of several.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::footprint::Footprint;
use crate::analysis::{Analysis, Options, Purpose};
use crate::base::error::Result;
use crate::capture::{self, Base, Neighbour, Partner, Repository, Selection, Target};
use crate::model::code::Level;
use crate::report::conflicts::{ConflictsReport, ConflictsSchema, Meeting, Other, Pair};
use crate::report::{Effect, Status};

pub enum Partners<'p> {
    /// With none, each other worktree.
    Revisions(&'p [String]),
    EveryPair,
}

pub fn conflicts(
    folder: &Path,
    partners: Partners<'_>,
    options: &Options<'_>,
) -> Result<ConflictsReport> {
    let repository = Repository::discover(folder)?;
    let mut report = ConflictsReport {
        schema: ConflictsSchema::V1,
        others: Vec::new(),
        pairs: Vec::new(),
        truncated: false,
        are_named: false,
    };
    let partners: Vec<_> = match partners {
        Partners::EveryPair => {
            return Ok(ConflictsReport {
                pairs: pairs(&repository, folder, options)?,
                ..report
            });
        }
        Partners::Revisions([]) => repository
            .neighbours()?
            .into_iter()
            .map(Partner::Worktree)
            .collect(),
        Partners::Revisions(named) => {
            report.are_named = true;
            named.iter().cloned().map(Partner::Revision).collect()
        }
    };
    repository.root()?;
    let other = |partner: Partner| Other {
        name: partner.name().into(),
        locked: matches!(&partner, Partner::Worktree(own) if own.is_locked),
        meeting: meet(folder, partner, Target::Worktree, options),
    };
    Ok(ConflictsReport {
        others: partners.into_iter().map(other).collect(),
        ..report
    })
}

fn pairs(repository: &Repository, folder: &Path, options: &Options<'_>) -> Result<Vec<Pair>> {
    let (all, mut footprints, mut pairs) =
        (repository.worktrees()?, FxHashMap::default(), Vec::new());
    for (first, second) in
        (0..all.len()).flat_map(|first| (first + 1..all.len()).map(move |second| (first, second)))
    {
        let mut are_apart = |fork: String| {
            let keys = [first, second].map(|side| (side, fork.clone()));
            for key in &keys {
                footprints
                    .entry(key.clone())
                    .or_insert_with(|| footprint(folder, &all[key.0], &fork, options).ok());
            }
            matches!(keys.each_ref().map(|key| &footprints[key]), [Some(one), Some(other)] if !one.may_meet(other))
        };
        let meeting = match repository
            .only_fork_point(&all[first], &all[second])
            .is_some_and(&mut are_apart)
        {
            true => Meeting {
                status: Status::Clean,
                findings: Vec::new(),
                findings_truncated: false,
                issues: Vec::new(),
            },
            false => meet(
                folder,
                Partner::Worktree(all[first].clone()),
                Target::Neighbour(all[second].clone()),
                options,
            ),
        };
        pairs.push(Pair {
            names: [first, second].map(|side| all[side].name.clone()),
            meeting,
        });
    }
    Ok(pairs)
}

fn footprint(
    folder: &Path,
    worktree: &Neighbour,
    fork: &str,
    options: &Options<'_>,
) -> Result<Footprint> {
    let selection = Selection {
        repository: folder.into(),
        base: Base::Revision(fork.into()),
        target: Target::Neighbour(worktree.clone()),
    };
    capture::stable(&selection, options.cache_root.as_deref(), |capture| {
        let analysis = Analysis::of(capture, options, Purpose::Gate)?;
        let footprint = Footprint::of(&super::whole_change(&analysis)?);
        analysis.keep_for_later_runs();
        Ok((footprint, analysis.finish()?))
    })
}

fn meet(folder: &Path, partner: Partner, target: Target, options: &Options<'_>) -> Meeting {
    let mut report = super::run(
        &Selection {
            repository: folder.into(),
            base: Base::Merge(partner),
            target,
        },
        options,
    );
    report.findings.retain(|finding| finding.only_when_merged);
    report
        .issues
        .retain(|issue| issue.effect == Effect::Incomplete);
    let status = match report.status {
        Status::Incomplete => Status::Incomplete,
        _ if report
            .findings
            .iter()
            .any(|finding| finding.level == Level::Error) =>
        {
            Status::Findings
        }
        status if status == Status::Partial || report.after.resolution_gap_count > 0 => {
            Status::Partial
        }
        _ => Status::Clean,
    };
    Meeting {
        status,
        findings: report.findings,
        findings_truncated: report.findings_truncated,
        issues: report.issues,
    }
}
