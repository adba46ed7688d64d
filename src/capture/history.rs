//! How HEAD has moved, from its log.

use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

use bstr::ByteSlice;
use gix::refs::file::log::{LineRef, iter::forward};

use super::Repository;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MoveKind {
    /// New work was recorded.
    Commit,
    /// HEAD went to other work, and left this behind.
    Switch,
    /// Other work was brought in, by a pull, a merge or a rebase.
    Join,
}

pub struct HeadMove {
    pub kind: MoveKind,
    pub to: String,
}

impl HeadMove {
    fn of(line: &LineRef<'_>) -> Self {
        let kind = match line.message.split(|byte| b" :".contains(byte)).next() {
            _ if line.message.starts_with(b"commit (merge)") => MoveKind::Join,
            Some(b"commit" | b"cherry-pick" | b"revert" | b"am") => MoveKind::Commit,
            Some(b"checkout" | b"reset") => MoveKind::Switch,
            _ => MoveKind::Join,
        };
        Self {
            kind,
            to: line.new_oid.to_string(),
        }
    }
}

/// Where HEAD stood at some time, and how much of its log had been written by then.
#[derive(Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct HeadMark {
    /// `None` before the first commit.
    pub commit: Option<String>,
    log_length: u64,
}

impl Repository {
    fn head_commit(&self) -> Option<String> {
        Some(self.head().ok()?.commit?.to_string())
    }

    fn head_log(&self) -> PathBuf {
        self.git.git_dir().join("logs/HEAD")
    }

    pub fn head_mark(&self) -> HeadMark {
        HeadMark {
            commit: self.head_commit(),
            log_length: self.head_log().metadata().map_or(0, |it| it.len()),
        }
    }

    /// The mark before the commits that were made here since a time.
    pub fn head_mark_at(&self, time: SystemTime) -> HeadMark {
        let written = self.head_log().metadata().and_then(|it| it.modified());
        if !written.is_ok_and(|written| written >= time) {
            return self.head_mark();
        }
        let seconds = time.duration_since(UNIX_EPOCH).map_or(0, |it| it.as_secs());
        let mut log_length = 0;
        for text in std::fs::read(self.head_log())
            .unwrap_or_default()
            .lines_with_terminator()
        {
            if let Some(Ok(line)) = forward(text).next()
                && line.signature.seconds() >= seconds.cast_signed()
                && HeadMove::of(&line).kind == MoveKind::Commit
            {
                let commit = Some(line.previous_oid())
                    .filter(|id| !id.is_null())
                    .map(|id| id.to_string());
                return HeadMark { commit, log_length };
            }
            log_length += text.len() as u64;
        }
        self.head_mark()
    }

    pub fn is_ancestor(&self, earlier: &str, later: &str) -> bool {
        let ends = self.resolve(earlier).ok().zip(self.resolve(later).ok());
        ends.is_some_and(|(earlier, later)| {
            self.merge_base("HEAD", earlier, Some(later))
                .is_ok_and(|base| base == earlier)
        })
    }

    pub fn parents(&self, commit: &str) -> Vec<String> {
        let found = self
            .resolve(commit)
            .ok()
            .and_then(|id| self.git.find_commit(id).ok());
        found
            .iter()
            .flat_map(|it| it.parent_ids().map(|id| id.to_string()))
            .collect()
    }

    /// The moves since a mark. The steps of one rebase are one move.
    pub fn head_moves(&self, mark: &HeadMark) -> Vec<HeadMove> {
        let log = std::fs::read(self.head_log()).unwrap_or_default();
        let added = log.get(mark.log_length as usize..).unwrap_or_default();
        let mut moves: Vec<HeadMove> = Vec::new();
        for step in forward(added).flatten().map(|line| HeadMove::of(&line)) {
            moves.pop_if(|last| last.kind == MoveKind::Join && step.kind == MoveKind::Join);
            moves.push(step);
        }
        let head = self.head_commit();
        if moves.last().map(|last| &last.to) == head.as_ref() {
            return moves;
        }
        // There is no log, or it was pruned. A step forward may then be the agent's, so it counts as a commit.
        let is_forward = |to: &str| {
            mark.commit
                .as_ref()
                .is_none_or(|from| self.is_ancestor(from, to))
        };
        Vec::from_iter(head.map(|to| HeadMove {
            kind: if is_forward(&to) {
                MoveKind::Commit
            } else {
                MoveKind::Switch
            },
            to,
        }))
    }
}
