//! `opcore init`. Every step is planned before any is taken, so that a refusal changes nothing.

mod agent;
mod git_hook;
mod install;
mod settings_file;

use std::path::{Path, PathBuf};

use self::install::Install;
use crate::base::error::{Error, IssueCode, Result};
use crate::base::files::replace;
use crate::base::json::pretty;
use crate::capture::Repository;
use crate::config::Config;
use crate::integrations::agents::Agent;
use crate::model::language::CONFIG_FILE;

pub struct Step {
    /// The verb as in "would write", and as in "wrote".
    pub verb: (&'static str, &'static str),
    pub location: PathBuf,
    pub detail: String,
    /// What the user has yet to do or know.
    pub notes: Vec<String>,
    action: Action,
}

enum Action {
    None,
    Write {
        content: Vec<u8>,
        is_executable: bool,
    },
    MoveAside {
        to: PathBuf,
        /// Links to make there first, each with its target.
        links: Vec<(PathBuf, PathBuf)>,
    },
}

impl Step {
    fn keep(location: PathBuf, detail: &str) -> Self {
        Self {
            verb: ("keep", "kept"),
            location,
            detail: detail.into(),
            notes: Vec::new(),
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
            notes: Vec::new(),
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
            Action::MoveAside { to, links } => move_aside(&self.location, to, links)
                .map_err(|cause| Error::unwritable(to.display(), cause)),
        }
    }
}

fn move_aside(from: &Path, to: &Path, links: &[(PathBuf, PathBuf)]) -> std::io::Result<()> {
    #[cfg(unix)]
    use std::os::unix::fs::symlink;
    #[cfg(windows)]
    use std::os::windows::fs::symlink_file as symlink;
    to.parent().map_or(Ok(()), std::fs::create_dir)?;
    for (link, target) in links {
        symlink(target, link)?;
    }
    std::fs::rename(from, to)
}

/// The worktree's root, and the steps to take in it.
pub fn plan(
    repository: &Repository,
    wants_git_hook: bool,
    agents: &[Agent],
) -> Result<(PathBuf, Vec<Step>)> {
    let root = real(repository.root()?)?;
    let install = Install::find(&root);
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
        steps.extend(git_hook::plan(repository, &root, &install)?);
    }
    for agent in agents {
        for step in agent::plan(&root, *agent, &install)? {
            // Two agents may read the same list of servers.
            if !steps
                .iter()
                .any(|earlier| earlier.location == step.location)
            {
                steps.push(step);
            }
        }
    }
    for step in &mut steps {
        if let (Action::Write { .. }, Ok(path)) = (&step.action, step.location.strip_prefix(&root))
            && !step.location.starts_with(repository.home())
            && repository.ignores(path)?
        {
            let note = "Git ignores this file, so other checkouts will not have it; `git add --force` shares it";
            step.notes.push(note.into());
        }
    }
    Ok((root, steps))
}

/// A path with its links followed, as far as it exists. A link that leads nowhere is refused, since a write would replace it.
fn real(location: &Path) -> Result<PathBuf> {
    let Some(existing) = location
        .ancestors()
        .find(|it| it.symlink_metadata().is_ok())
    else {
        return Ok(location.into());
    };
    let resolved = dunce::canonicalize(existing).map_err(|cause| {
        Error::new(
            IssueCode::Unwritable,
            format!(
                "the link `{}` cannot be followed: {cause}",
                existing.display()
            ),
            "create what it leads to, or remove it, and run again; nothing was written",
        )
    })?;
    let rest = location.components().skip(existing.components().count());
    Ok(resolved.components().chain(rest).collect())
}

fn outside(location: &Path, next_step: &str) -> Error {
    let message = format!(
        "`{}` is outside this repository, and others may share it",
        location.display()
    );
    Error::new(IssueCode::Unwritable, message, next_step)
}
