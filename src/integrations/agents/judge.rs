//! The gate, as the hooks run it.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::analysis::{Options, Silent};
use crate::base::error::Result;
use crate::capture::{self, Base, Proposal, Repository, Selection, Target};
use crate::config::{Choices, Config, Workflow};
use crate::gate;
use crate::report::SenseReport;

/// Runs the gate in one checkout.
pub struct Gate<'j> {
    pub repository: &'j Repository,
    pub folder: &'j Path,
    pub cache_root: Option<PathBuf>,
}

impl Gate<'_> {
    pub fn run(&self, base: Base, target: Target, settings: Option<&Config>) -> SenseReport {
        let workflow = Some(Workflow::PostEdit.to_string());
        let choices = Choices {
            workflow,
            earlier_settings: settings.cloned(),
            ..Choices::default()
        };
        let options = Options {
            choices,
            cache_root: self.cache_root.clone(),
            progress: &Silent,
        };
        let report = gate::run(
            &Selection {
                repository: self.folder.into(),
                base,
                target,
            },
            &options,
        );
        SenseReport {
            timing: None,
            ..report
        }
    }

    /// The settings in a commit. Those that cannot be read are the defaults.
    pub fn settings_at(&self, commit: &str) -> Config {
        let selection = Selection {
            repository: self.folder.into(),
            base: Base::None,
            target: Target::Tree(commit.into()),
        };
        capture::stable(&selection, self.cache_root.as_deref(), |capture| {
            Ok((Config::of(&capture.after)?, capture::Reliance::default()))
        })
        .unwrap_or_default()
    }

    /// The edit that takes the worktree back to how it was at a time, as far as a commit can tell. `None` if nothing was touched since.
    pub fn undoing(&self, base: Base, since: SystemTime) -> Result<Option<Proposal>> {
        let selection = Selection {
            repository: self.folder.into(),
            base,
            target: Target::Worktree,
        };
        capture::stable(&selection, self.cache_root.as_deref(), |capture| {
            Ok((
                Proposal::undoing(capture, since)?,
                capture::Reliance::default(),
            ))
        })
    }
}
