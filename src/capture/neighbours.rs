//! The repository's other worktrees.

use std::path::{Path, PathBuf};

use gix::ObjectId;
use gix::state::InProgress;

use super::disk::Witnesses;
use super::index::Index;
use super::objects::Objects;
use super::{Repository, worktree};
use crate::base::error::{Error, IssueCode, Result};
use crate::model::view::Listing;

#[derive(Debug, Clone)]
pub struct Neighbour {
    /// Its branch, or its folder if it is on none.
    pub name: String,
    pub is_locked: bool,
    git_folder: PathBuf,
}

fn open(git_folder: &Path) -> Result<gix::Repository> {
    // The variables that Git gives a hook are about this worktree, so they are not read.
    let options = gix::open::Options::default().open_path_as_is(true);
    gix::open_opts(git_folder, options)
        .map_err(|cause| Error::unreadable("a linked worktree", cause))
}

impl Repository {
    pub fn neighbours(&self) -> Result<Vec<Neighbour>> {
        let real = |folder: &Path| dunce::canonicalize(folder).ok();
        let mut all = self.worktrees()?;
        all.retain(|other| real(&other.git_folder) != real(self.git.git_dir()));
        Ok(all)
    }

    /// Where two worktrees parted, if that is one commit and neither is concluding a merge.
    pub fn only_fork_point(&self, one: &Neighbour, other: &Neighbour) -> Option<String> {
        let [ours, theirs] = [one, other].map(|side| {
            Some(
                Self {
                    git: open(&side.git_folder).ok()?,
                    scratch: None,
                }
                .head()
                .ok()?
                .parents(),
            )
            .filter(|parents| parents.len() == 1)
        });
        let bases = self.merge_bases(&one.name, &ours?, &theirs?).ok()?;
        (bases.len() == 1).then(|| bases[0].to_string())
    }

    /// This one too.
    pub fn worktrees(&self) -> Result<Vec<Neighbour>> {
        let linked = self
            .git
            .worktrees()
            .map_err(|cause| Error::unreadable("the list of worktrees", cause))?;
        let linked = linked
            .iter()
            .map(|it| (it.git_dir().to_owned(), it.base().ok(), it.is_locked()));
        let main = open(&self.home())?
            .workdir()
            .map(|root| (self.home(), Some(root.to_owned()), false));
        let mut all = Vec::new();
        for (git_folder, root, is_locked) in main.into_iter().chain(linked) {
            let branch = open(&git_folder)
                .ok()
                .and_then(|it| Some(it.head_name().ok()??.shorten().to_string()));
            let folder = root
                .as_ref()
                .unwrap_or(&git_folder)
                .file_name()
                .unwrap_or_default();
            // With reftable refs, the file HEAD holds a placeholder.
            let name = branch
                .filter(|it| it != ".invalid")
                .unwrap_or_else(|| folder.display().to_string());
            all.push(Neighbour {
                name,
                is_locked,
                git_folder,
            });
        }
        all.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(all)
    }
}

impl Neighbour {
    /// Its parents, and its files as they are on disk.
    pub(super) fn read(&self, objects: &mut Objects) -> Result<(Vec<ObjectId>, Listing)> {
        let refuse = |state: &str, next_step: &str| {
            Err(Error::new(
                IssueCode::Unreadable,
                format!("the worktree of `{}` {state}", self.name),
                next_step,
            ))
        };
        let git = match open(&self.git_folder) {
            Ok(git) if git.workdir().is_some_and(|it| it.join(".git").exists()) => git,
            _ => {
                return refuse(
                    "is missing",
                    "bring its folder back, or run `git worktree prune`",
                );
            }
        };
        if matches!(
            git.state(),
            Some(
                InProgress::Rebase | InProgress::RebaseInteractive | InProgress::ApplyMailboxRebase
            )
        ) {
            return refuse(
                "is in the middle of a rebase",
                "finish or abort the rebase there",
            );
        }
        let repository = Repository { git, scratch: None };
        let mut witnesses = Witnesses::default();
        let index = Index::read_at(&repository, self.git_folder.join("index"), &mut witnesses)?;
        let files = worktree::scan(&repository, &index, objects, &mut witnesses)?;
        Ok((repository.head()?.parents(), files))
    }
}
