//! `opcore fix`.

use clap::ValueEnum;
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
use crate::report::fix::Ending;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
    /// The edited paths, for a formatter
    Files,
}

#[derive(Args)]
#[command(after_help = "Examples:
  opcore fix              finish the rename or the move in the worktree
  opcore fix --diff       print the patch, and write nothing
  opcore fix --base main  finish what was begun in the branch's earlier commits too
  opcore fix --rename rate=levy  follow a rename whose definition was edited too

Exit codes: 0 finished, or nothing to do; 1 unfinished, or nothing could be written; 2 is a usage error.")]
pub struct Fix {
    /// Compare with where the branch left this revision, not with HEAD
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Repair and report only these rules, by code or prefix
    #[arg(long = "rule", value_name = "CODE", value_parser = rule_prefix)]
    rules: Vec<String>,
    /// Confirm that a definition, a member, a parameter or a path was renamed
    #[arg(long = "rename", value_name = "OLD=NEW", value_parser = crate::fix::parse_rename)]
    renames: Vec<(String, String)>,
    /// The form of the report
    #[arg(long, value_enum, default_value = "text", conflicts_with = "json")]
    format: Format,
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
            renames: self.renames,
            ..self.settings.choices()
        };
        let selection = common.select(
            self.base.map_or(Base::Natural, Base::ForkPoint),
            Target::Worktree,
        );
        let action = if self.diff {
            Action::Show
        } else {
            Action::Write
        };
        let format = if self.json { Format::Json } else { self.format };
        let mut report = match gate::fix(&selection, &common.options(choices, &progress), action) {
            Err(error) if format == Format::Json => error.into(),
            outcome => outcome?,
        };
        let files = render::fix::files(&report);
        if self.brief {
            report.shorten();
        }
        if format == Format::Json {
            print(render::json(&report))?;
        } else if format == Format::Files {
            print(files)?;
            show_aside(&report.page());
        } else if self.diff {
            print(&report.patch)?;
            show_aside(&report.page());
        } else {
            show(&report.page())?;
        }
        Ok(ExitCode::from(u8::from(
            report.outcome == Ending::Unfinished,
        )))
    }
}
