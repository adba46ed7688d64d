//! `opcore conflicts`.

use std::process::ExitCode;

use clap::Args;

use super::shared::{CommonFlags, SettingFlags};
use super::terminal::{ProgressBar, print, show};
use crate::base::error::Result;
use crate::gate::Partners;
use crate::render::brief::Brief;
use crate::{gate, render};

#[derive(Args)]
#[command(after_help = "Examples:
  opcore conflicts                       against every other worktree, uncommitted work included
  opcore conflicts origin/main my-topic  against these revisions
  opcore conflicts --all                 every pair of worktrees

Exit codes: 0 passes; 1 a merge has an error, or a named revision could not be judged; 2 is a usage error.")]
pub struct Conflicts {
    /// Merge with these, not with the other worktrees
    #[arg(value_name = "REV")]
    revisions: Vec<String>,
    /// Judge every pair of worktrees
    #[arg(long, conflicts_with = "revisions")]
    all: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Answer in at most 12,000 bytes
    #[arg(long)]
    brief: bool,
    #[command(flatten)]
    settings: SettingFlags,
}

impl Conflicts {
    pub fn run(self, common: &CommonFlags) -> Result<ExitCode> {
        let progress = ProgressBar::default();
        let options = common.options(self.settings.choices(), &progress);
        let mut report = gate::conflicts(
            &common.repo,
            if self.all {
                Partners::EveryPair
            } else {
                Partners::Revisions(&self.revisions)
            },
            &options,
        )?;
        if self.brief {
            report.shorten();
        }
        if self.json {
            print(render::json(&report))
        } else {
            show(&report.page())
        }?;
        Ok(ExitCode::from(u8::from(!report.passes())))
    }
}
