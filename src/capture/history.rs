//! How HEAD has moved, from its log.

use std::io::{Read, Seek, SeekFrom};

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

fn parse(line: &str) -> Option<HeadMove> {
    let (ids, message) = line.split_once('\t').unwrap_or((line, ""));
    let kind = match message.split([' ', ':']).next()? {
        "commit" if message.starts_with("commit (merge)") => MoveKind::Join,
        "commit" | "cherry-pick" | "revert" | "am" => MoveKind::Commit,
        "checkout" | "reset" => MoveKind::Switch,
        _ => MoveKind::Join,
    };
    Some(HeadMove {
        kind,
        to: ids.split(' ').nth(1)?.to_owned(),
    })
}

impl Repository {
    pub fn head_commit(&self) -> Option<String> {
        Some(self.head().ok()?.commit?.to_string())
    }

    pub fn head_log_length(&self) -> u64 {
        std::fs::metadata(self.git.git_dir().join("logs/HEAD")).map_or(0, |metadata| metadata.len())
    }

    /// The moves since the log had some length and HEAD was at `from`. The steps of one rebase are one move.
    pub fn head_moves(&self, log_length: u64, from: Option<&str>) -> Vec<HeadMove> {
        let mut added = Vec::new();
        if let Ok(mut log) = std::fs::File::open(self.git.git_dir().join("logs/HEAD")) {
            _ = log
                .seek(SeekFrom::Start(log_length))
                .and_then(|_| log.read_to_end(&mut added));
        }
        let mut moves: Vec<HeadMove> = Vec::new();
        for step in String::from_utf8_lossy(&added).lines().filter_map(parse) {
            moves.pop_if(|last| last.kind == MoveKind::Join && step.kind == MoveKind::Join);
            moves.push(step);
        }
        let head = self.head_commit();
        if moves.last().map(|last| &last.to) == head.as_ref() {
            return moves;
        }
        // There is no log, or it was pruned. A step forward may then be the agent's, so it counts as a commit.
        let is_forward = |to: &str| {
            let ends = from.and_then(|from| self.resolve(from).ok().zip(self.resolve(to).ok()));
            ends.is_none_or(|(from, to)| {
                self.merge_base("HEAD", from, Some(to))
                    .is_ok_and(|base| base == from)
            })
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
