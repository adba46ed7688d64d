//! Which two states a run compares.

use std::path::PathBuf;

use gix::ObjectId;

use super::{Neighbour, Proposal, Repository, tree};
use crate::base::error::Result;
use crate::model::view::Listing;
use crate::report::{BaseRevision, Comparison, ComparisonMode, TargetRevision};

/// The state that is judged or queried.
#[derive(Debug, Clone)]
pub enum Target {
    Worktree,
    Index,
    Tree(String),
    /// Any worktree of the repository, with its uncommitted work.
    Neighbour(Neighbour),
    Proposal(Proposal),
    Folder(PathBuf),
}

/// The state that the target is compared with.
#[derive(Debug, Clone)]
pub enum Base {
    /// The target stands alone.
    None,
    /// What the target is a change to: HEAD and any merge parents, or the worktree under a proposal.
    Natural,
    /// No files at all, so that the whole target is new.
    Empty,
    Revision(String),
    /// The merge base of this revision and the target.
    ForkPoint(String),
    /// The target is judged as it would be once merged into this.
    Merge(Partner),
    Folder(PathBuf),
}

#[derive(Debug, Clone)]
pub enum Partner {
    Revision(String),
    /// With its uncommitted work.
    Worktree(Neighbour),
}

impl Partner {
    pub fn name(&self) -> &str {
        match self {
            Self::Revision(name) | Self::Worktree(Neighbour { name, .. }) => name,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Selection {
    /// Any folder of the repository.
    pub repository: PathBuf,
    pub base: Base,
    pub target: Target,
}

impl Selection {
    /// The files of each commit to compare with. `named` is told what the base resolves to.
    pub(super) fn list_bases(
        &self,
        repository: &Repository,
        tip: Option<ObjectId>,
        merging: &[ObjectId],
        known: &tree::ListedTree,
        named: &mut Comparison,
    ) -> Result<Vec<Listing>> {
        // `None` is the empty tree.
        let (resolved, bases) = match (&self.base, &self.target) {
            (Base::None | Base::Folder(_) | Base::Merge(Partner::Worktree(_)), _)
            | (Base::Natural, Target::Proposal(_)) => (None, Vec::new()),
            (Base::Empty, _) => (None, vec![None]),
            (Base::Natural, _) => {
                let mut parents = vec![tip];
                parents.extend(merging.iter().copied().map(Some));
                (tip, parents)
            }
            (Base::Revision(revision) | Base::Merge(Partner::Revision(revision)), _) => {
                let id = repository.resolve(revision)?;
                (Some(id), vec![Some(id)])
            }
            (Base::ForkPoint(revision), _) => {
                let id = repository.resolve(revision)?;
                let fork = repository.merge_base(revision, id, tip)?;
                (Some(id), vec![Some(fork)])
            }
        };
        named.base.resolved = resolved.map(|id| id.to_string());
        named.base.effective = bases.first().copied().flatten().map(|id| id.to_string());
        let mut listings = Vec::new();
        for base in bases {
            listings.push(match base {
                Some(id) => tree::list(repository, id, known)?.listing,
                None => Vec::new(),
            });
        }
        Ok(listings)
    }

    /// What was asked for, before any revision is resolved.
    pub fn comparison(&self) -> Comparison {
        let mode = match (&self.target, &self.base) {
            (_, Base::Merge(_)) => ComparisonMode::Merge,
            (Target::Worktree | Target::Neighbour(_), _) => ComparisonMode::Worktree,
            (Target::Index, _) => ComparisonMode::Staged,
            (Target::Tree(_), Base::ForkPoint(_)) => ComparisonMode::PullRequest,
            (Target::Tree(_), _) => ComparisonMode::Exact,
            (Target::Proposal(_), _) => ComparisonMode::Hypothetical,
            (Target::Folder(_), _) => ComparisonMode::Directory,
        };
        let base = match (&self.base, &self.target) {
            (Base::Revision(revision) | Base::ForkPoint(revision), _) => Some(revision.clone()),
            (Base::Merge(partner), _) => Some(partner.name().to_owned()),
            (Base::Natural, Target::Worktree | Target::Index) => Some("HEAD".to_owned()),
            _ => None,
        };
        let target = if let Target::Tree(revision) = &self.target {
            Some(revision.clone())
        } else {
            None
        };
        Comparison {
            base: BaseRevision {
                requested: base,
                resolved: None,
                effective: None,
            },
            target: TargetRevision {
                requested: target,
                resolved: None,
            },
            ..Comparison::of(mode)
        }
    }
}
