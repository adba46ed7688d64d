//! `opcore sense` and `opcore run`.

use std::process::ExitCode;

use clap::{Args, ValueEnum};

use super::shared::{ChangeFlags, CommonFlags, CoverageFlags, SettingFlags};
use super::terminal::{ProgressBar, print, show};
use super::{named_values, usage_error};
use crate::base::error::Result;
use crate::config::{Choices, Workflow};
use crate::report::{Comparison, ComparisonMode};
use crate::{gate, render};

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
    Github,
    Gitlab,
    Markdown,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
struct OutputFlags {
    /// The form of the report
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Report findings, but exit 0
    #[arg(long)]
    advisory: bool,
    /// Add the time of each stage, and cache hits and misses
    #[arg(long)]
    timings: bool,
}

#[derive(Args)]
#[command(after_help = "Examples:
  opcore sense                                              the worktree against HEAD
  opcore sense --staged                                     what `git commit` would record
  opcore sense --tree HEAD --base origin/main --merge-base  a pull request
  opcore sense --hypothetical edit.json --json              an edit that is not made yet

Exit codes: 0 passes; 1 has findings or could not be judged; 2 is a usage error.")]
pub struct Sense {
    #[command(flatten)]
    change: ChangeFlags,
    #[command(flatten)]
    settings: SettingFlags,
    #[command(flatten)]
    coverage: CoverageFlags,
    #[command(flatten)]
    output: OutputFlags,
}

impl Sense {
    pub fn run(self, common: &CommonFlags) -> Result<ExitCode> {
        judge(common, &self.change, self.coverage.onto(self.settings.choices()), &self.output)
    }
}

#[derive(Args)]
#[command(after_help = "Examples:
  opcore run post-edit                           the worktree
  opcore run pre-commit                          the index
  opcore run ci --base origin/main --merge-base  HEAD against a base")]
pub struct Run {
    /// Picks both the settings and the view
    #[arg(value_parser = named_values::<Workflow>())]
    workflow: Workflow,
    /// The revision to compare with; ci needs it
    #[arg(long, value_name = "REV", required_if_eq("workflow", "ci"))]
    base: Option<String>,
    /// For ci: the commit to judge [default: HEAD]
    #[arg(long, value_name = "REV")]
    tree: Option<String>,
    /// Compare with the merge base of --base and the target
    #[arg(long, requires = "base")]
    merge_base: bool,
    /// Read no manifest but go.mod, and fail on any gap
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    coverage: CoverageFlags,
    #[command(flatten)]
    output: OutputFlags,
}

impl Run {
    pub fn run(self, common: &CommonFlags) -> Result<ExitCode> {
        let (staged, is_ci) = (self.workflow == Workflow::PreCommit, self.workflow == Workflow::Ci);
        if (self.tree.is_some() && !is_ci) || (self.base.is_some() && staged) {
            let flag = if self.tree.is_some() { "--tree" } else { "--base" };
            return Ok(usage_error(format!(
                "`run {}` picks its own view, so it takes no {flag}; use `opcore sense --workflow`",
                self.workflow
            )));
        }
        let tree = is_ci.then(|| self.tree.unwrap_or_else(|| "HEAD".into()));
        let change =
            ChangeFlags { base: self.base, staged, tree, merge_base: self.merge_base, ..ChangeFlags::default() };
        let choices = Choices { workflow: Some(self.workflow.to_string()), strict: self.strict, ..Choices::default() };
        judge(common, &change, self.coverage.onto(choices), &self.output)
    }
}

fn judge(common: &CommonFlags, change: &ChangeFlags, choices: Choices, output: &OutputFlags) -> Result<ExitCode> {
    let mut report = match change.selection(common) {
        Ok(selection) => gate::run(&selection, &common.options(choices, &ProgressBar::default())),
        Err(bad_request) => gate::refusal(Comparison::of(ComparisonMode::Hypothetical), bad_request),
    };
    if !output.timings {
        (report.timing, report.cache) = (None, None);
    }
    match if output.json { Format::Json } else { output.format } {
        Format::Text => show(&render::text::sense(&report)),
        Format::Json => print(render::json(&report)),
        Format::Sarif => print(render::sarif::sense(&report)),
        Format::Github => print(render::github::sense(&report)),
        Format::Gitlab => print(render::gitlab::sense(&report)),
        Format::Markdown => print(render::markdown::sense(&report)),
    }?;
    Ok(if report.passes(output.advisory) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
