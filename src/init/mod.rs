//! `opcore init`. Every step is planned before any is taken, so that a refusal changes nothing.

mod agent;
mod git_hook;

use std::path::{Path, PathBuf};

use crate::agents::Agent;
use crate::base::error::{Error, IssueCode, Result};
use crate::base::files::replace;
use crate::base::json::pretty;
use crate::capture::Repository;
use crate::config::Config;
use crate::model::language::CONFIG_FILE;

pub struct Step {
    /// The verb as in "would write", and as in "wrote".
    pub verb: (&'static str, &'static str),
    pub location: PathBuf,
    pub detail: String,
    action: Action,
}

enum Action {
    None,
    Write {
        content: Vec<u8>,
        is_executable: bool,
    },
    MoveTo(PathBuf),
}

impl Step {
    fn keep(location: PathBuf, detail: &str) -> Self {
        Self {
            verb: ("keep", "kept"),
            location,
            detail: detail.into(),
            action: Action::None,
        }
    }

    fn write(
        location: PathBuf,
        content: impl Into<Vec<u8>>,
        is_executable: bool,
        detail: &str,
    ) -> Self {
        Self {
            verb: ("write", "wrote"),
            location,
            detail: detail.into(),
            action: Action::Write {
                content: content.into(),
                is_executable,
            },
        }
    }

    fn extend(location: PathBuf, content: impl Into<Vec<u8>>, detail: &str) -> Self {
        Self {
            verb: ("extend", "extended"),
            ..Self::write(location, content, false, detail)
        }
    }

    pub fn take(&self) -> Result<()> {
        match &self.action {
            Action::None => Ok(()),
            Action::Write {
                content,
                is_executable,
            } => replace(&self.location, content, *is_executable),
            Action::MoveTo(other) => std::fs::rename(&self.location, other)
                .map_err(|cause| Error::unwritable(other.display(), cause)),
        }
    }
}

/// The worktree's root, and the steps to take in it.
pub fn plan(
    repository: &Repository,
    wants_git_hook: bool,
    agents: &[Agent],
) -> Result<(PathBuf, Vec<Step>)> {
    let root = real(repository.root()?);
    let config = root.join(CONFIG_FILE);
    let mut steps = vec![match config.symlink_metadata() {
        Ok(_) => Step::keep(config, "it is already there"),
        Err(_) => Step::write(
            config,
            pretty(&Config::recommended()),
            false,
            "it turns on the recommended preset; `opcore status` shows the settings",
        ),
    }];
    if wants_git_hook {
        steps.extend(git_hook::plan(repository, &root)?);
    }
    for agent in agents {
        for step in agent::plan(&root, *agent)? {
            // Two agents may read the same list of servers.
            if !steps
                .iter()
                .any(|earlier| earlier.location == step.location)
            {
                steps.push(step);
            }
        }
    }
    Ok((root, steps))
}

/// A path with its links followed, as far as it exists.
fn real(location: &Path) -> PathBuf {
    let existing = location.ancestors().find_map(|above| {
        Some((
            dunce::canonicalize(above).ok()?,
            location.strip_prefix(above).ok()?,
        ))
    });
    existing.map_or_else(
        || location.into(),
        |(above, rest)| above.join(rest).components().collect(),
    )
}

fn outside(location: &Path, next_step: &str) -> Error {
    let message = format!(
        "`{}` is outside this repository, and others may share it",
        location.display()
    );
    Error::new(IssueCode::Unwritable, message, next_step)
}

/// Shell commands that run opcore, or say how to install it.
fn guarded(command: &str) -> [String; 2] {
    let advice =
        "opcore is not on PATH: install it, or add its folder (such as ~/.cargo/bin) to PATH";
    [
        format!("command -v opcore >/dev/null 2>&1 || {{ echo '{advice}' >&2; exit 1; }}"),
        command.to_owned(),
    ]
}
