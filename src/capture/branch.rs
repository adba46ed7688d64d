//! The commits of a branch and of its base, for the one rule that asks how lines came to go.

use gix::ObjectId;

use super::Repository;
use crate::base::error::{Error, Result};
use crate::base::text;

/// Nothing is read until it is asked for.
pub struct Branch {
    git: gix::ThreadSafeRepository,
    base: ObjectId,
    /// Several while a merge is being concluded.
    tips: Vec<ObjectId>,
}

/// What one commit did to one file.
pub struct Revision {
    pub commit: String,
    pub subject: String,
    /// Among the paths that were asked for.
    pub path: usize,
    pub old: String,
    pub new: String,
}

pub struct History {
    git: gix::Repository,
    base: ObjectId,
    /// The branch's own commits that are no merges.
    plain: Vec<ObjectId>,
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::unreadable("the history of the branch", cause)
}

impl Branch {
    pub(super) fn new(repository: &Repository, base: ObjectId, tips: Vec<ObjectId>) -> Self {
        Self {
            git: repository.git.clone().into_sync(),
            base,
            tips,
        }
    }

    /// `None` when the branch holds no merge.
    pub fn history(&self) -> Result<Option<History>> {
        let mut git = self.git.to_thread_local();
        git.object_cache_size_if_unset(16 << 20);
        let (mut plain, mut has_merge) = (Vec::new(), self.tips.len() > 1);
        for commit in git
            .rev_walk(self.tips.iter().copied())
            .with_hidden([self.base])
            .all()
            .map_err(failed)?
        {
            let commit = commit.map_err(failed)?;
            has_merge |= commit.parent_ids.len() > 1;
            plain.extend((commit.parent_ids.len() == 1).then_some(commit.id));
        }
        Ok(has_merge.then_some(History {
            git,
            base: self.base,
            plain,
        }))
    }
}

impl History {
    /// What the base's last commits did to some files, the newest first, and how many of them there were to read if the clone lacks the rest.
    pub fn of_base(&self, most: usize, paths: &[&str]) -> Result<(Vec<Revision>, Option<usize>)> {
        let (mut revisions, mut next) = (Vec::new(), self.base);
        for count in 0..most {
            match self.parent_of(next)? {
                Some(parent) if self.git.has_object(parent) => {
                    self.add_revisions((parent, next), paths, &mut revisions)?;
                    next = parent;
                }
                parent => return Ok((revisions, parent.map(|_| count))),
            }
        }
        Ok((revisions, None))
    }

    pub fn of_plain_commits(&self, paths: &[&str]) -> Result<Vec<Revision>> {
        let mut revisions = Vec::new();
        for commit in &self.plain {
            if let Some(parent) = self
                .parent_of(*commit)?
                .filter(|parent| self.git.has_object(parent))
            {
                self.add_revisions((parent, *commit), paths, &mut revisions)?;
            }
        }
        Ok(revisions)
    }

    fn parent_of(&self, commit: ObjectId) -> Result<Option<ObjectId>> {
        Ok(self
            .git
            .find_commit(commit)
            .map_err(failed)?
            .parent_ids()
            .next()
            .map(gix::Id::detach))
    }

    fn add_revisions(
        &self,
        (parent, commit): (ObjectId, ObjectId),
        paths: &[&str],
        revisions: &mut Vec<Revision>,
    ) -> Result<()> {
        let (parent, commit) = (
            self.git.find_commit(parent).map_err(failed)?,
            self.git.find_commit(commit).map_err(failed)?,
        );
        let trees = [
            parent.tree().map_err(failed)?,
            commit.tree().map_err(failed)?,
        ];
        for (path, place) in paths.iter().enumerate() {
            let [old, new] = trees
                .each_ref()
                .map(|tree| Some(tree.lookup_entry(place.split('/')).ok()??.object_id()));
            // A partial clone may lack a blob, and then nothing is known of that edit.
            let read = |blob: Option<ObjectId>| {
                blob.map_or(Some(String::new()), |blob| {
                    Some(text::decode(&self.git.find_blob(blob).ok()?.data).into_owned())
                })
            };
            if let Some((old, new)) = (old != new).then(|| read(old).zip(read(new))).flatten() {
                let subject = commit
                    .message()
                    .map(|message| message.summary().to_string())
                    .unwrap_or_default();
                revisions.push(Revision {
                    commit: commit.id.to_hex_with_len(10).to_string(),
                    subject,
                    path,
                    old,
                    new,
                });
            }
        }
        Ok(())
    }
}
