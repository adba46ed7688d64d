//! `opcore fix`.

use std::process::ExitCode;

use clap::Args;

use super::sense::rule_prefix;
use super::shared::{CommonFlags, SettingFlags};
use super::terminal::{ProgressBar, print, show, show_aside};
use crate::base::error::Result;
use crate::capture::{Base, Target};
use crate::config::Choices;
use crate::gate::{self, Action};
use crate::render::{self, brief::Brief};

#[derive(Args)]
#[command(after_help = "Examples:
  opcore fix              finish the rename or the move in the worktree
  opcore fix --diff       print the patch, and write nothing
  opcore fix --base main  finish what was begun in earlier commits too

Exit codes: 0 the result passes; 1 it does not, or nothing could be written; 2 is a usage error.")]
pub struct Fix {
    /// Compare with this revision, not HEAD
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Repair and report only these rules, by code or prefix
    #[arg(long = "rule", value_name = "CODE", value_parser = rule_prefix)]
    rules: Vec<String>,
    /// Write nothing, and print a patch for `git apply`, or with --json the report
    #[arg(long)]
    diff: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Keep the report within 12,000 bytes
    #[arg(long)]
    brief: bool,
    #[command(flatten)]
    settings: SettingFlags,
}

impl Fix {
    pub fn run(self, common: &CommonFlags) -> Result<ExitCode> {
        let progress = ProgressBar::default();
        let choices = Choices {
            only_rules: self.rules,
            ..self.settings.choices()
        };
        let selection = common.select(
            self.base.map_or(Base::Natural, Base::Revision),
            Target::Worktree,
        );
        let action = if self.diff {
            Action::Show
        } else {
            Action::Write
        };
        let mut report = match gate::fix(&selection, &common.options(choices, &progress), action) {
            Err(error) if self.json => error.into(),
            outcome => outcome?,
        };
        if self.brief {
            report.shorten();
        }
        if self.json {
            print(render::json(&report))?;
        } else if self.diff {
            print(&report.patch)?;
            show_aside(&report.page());
        } else {
            show(&report.page())?;
        }
        Ok(ExitCode::from(u8::from(!report.passes)))
    }
}
