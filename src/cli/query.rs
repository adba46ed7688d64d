//! `opcore impact`, `path`, `tests`, `affected`, `link` and `snapshot`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::shared::{ChangeFlags, CommonFlags, SettingFlags, ViewFlags};
use super::terminal::{ProgressBar, print, show, show_aside};
use crate::base::error::Result;
use crate::base::text::inert;
use crate::capture::{Base, Target};
use crate::config::Choices;
use crate::query;
use crate::query::links::edit::Action;
use crate::render::{self, Page};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
struct Output {
    /// The form of the answer
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

impl Output {
    fn give<T: serde::Serialize>(&self, report: &T, as_text: impl FnOnce(&T) -> Page) -> Result<()> {
        if self.json || self.format == Format::Json { print(render::json(report)) } else { show(&as_text(report)) }
    }
}

#[derive(Args)]
#[command(after_help = "Examples:
  opcore impact                          what the worktree's change can reach
  opcore impact src/cart.ts#Cart.total   what depends on one method
  opcore impact parse_price --json       a bare name will do when it is unique")]
pub struct Impact {
    /// Start from these files or definitions, not from the change
    #[arg(value_name = "NODE")]
    nodes: Vec<String>,
    #[command(flatten)]
    change: ChangeFlags,
    #[command(flatten)]
    settings: SettingFlags,
    #[command(flatten)]
    output: Output,
}

impl Impact {
    pub fn run(self, common: &CommonFlags) -> Result<()> {
        let report = query::impact::run(
            &self.change.selection(common)?,
            &common.options(self.settings.choices(), &ProgressBar::default()),
            &self.nodes,
        )?;
        self.output.give(&report, render::query::impact)
    }
}

#[derive(Args)]
#[command(after_help = "Examples:
  opcore path src/main.ts src/db.ts
  opcore path app.py#serve util.py#parse")]
pub struct Path {
    /// The file or definition that depends
    from: String,
    /// The file or definition that it may depend on
    to: String,
    #[command(flatten)]
    view: ViewFlags,
    #[command(flatten)]
    settings: SettingFlags,
    #[command(flatten)]
    output: Output,
}

impl Path {
    pub fn run(self, common: &CommonFlags) -> Result<()> {
        let report = query::path::run(
            &self.view.selection(common),
            &common.options(self.settings.choices(), &ProgressBar::default()),
            &self.from,
            &self.to,
        )?;
        self.output.give(&report, |report| render::query::path(report, &self.from, &self.to))
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum TestsFormat {
    /// Files, for pytest, Vitest and Jest
    Text,
    Json,
    /// Packages, for `go test`
    Go,
    /// One line of arguments for each run of `cargo test`
    Cargo,
}

#[derive(Args)]
#[command(after_help = "Examples:
  opcore tests -0 | xargs -0 -r pytest
  opcore tests --base origin/main --merge-base | xargs -r npx vitest run
  opcore tests --format go | xargs -r go test
  opcore tests --format cargo | xargs -r -L1 cargo test")]
pub struct Tests {
    /// Start from these files or definitions, not from the change
    #[arg(value_name = "NODE")]
    nodes: Vec<String>,
    /// Select only tests with a known chain to the change; this can miss one that fails
    #[arg(long)]
    confirmed_only: bool,
    /// Show each test's chain, on standard error
    #[arg(long)]
    explain: bool,
    /// End each item with NUL, not a newline
    #[arg(short = '0', long)]
    null: bool,
    /// The form of the answer
    #[arg(long, value_enum, default_value = "text")]
    format: TestsFormat,
    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    #[command(flatten)]
    change: ChangeFlags,
    #[command(flatten)]
    settings: SettingFlags,
}

impl Tests {
    pub fn run(self, common: &CommonFlags) -> Result<()> {
        let progress = ProgressBar::default();
        let report = query::test_selection::run(
            &self.change.selection(common)?,
            &common.options(self.settings.choices(), &progress),
            &self.nodes,
            self.confirmed_only,
        )?;
        // A runner would take a name that starts with a dash for an option.
        let as_argument = |path: &str| if path.starts_with(['-', '@']) { format!("./{path}") } else { path.to_owned() };
        let items = match if self.json { TestsFormat::Json } else { self.format } {
            TestsFormat::Json => return print(render::json(&report)),
            TestsFormat::Text => report.tests.iter().map(|test| as_argument(&test.path)).collect(),
            TestsFormat::Go => report.go_packages.clone(),
            TestsFormat::Cargo => report.cargo_runs.clone(),
        };
        print(
            items
                .iter()
                .map(|item| if self.null { format!("{item}\0") } else { format!("{}\n", inert(item)) })
                .collect::<String>(),
        )?;
        show_aside(&render::query::tests_summary(&report, self.explain));
        Ok(())
    }
}

#[derive(Args)]
#[command(after_help = "Examples:
  opcore affected --base origin/main --merge-base --json
  opcore affected --all                                   on the main branch, as a safety net")]
pub struct Affected {
    /// Select every surface
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    change: ChangeFlags,
    #[command(flatten)]
    settings: SettingFlags,
    #[command(flatten)]
    output: Output,
}

impl Affected {
    pub fn run(self, common: &CommonFlags) -> Result<()> {
        let report = query::affected::run(
            &self.change.selection(common)?,
            &common.options(self.settings.choices(), &ProgressBar::default()),
            self.all,
        )?;
        self.output.give(&report, render::query::affected)
    }
}

#[derive(Args)]
#[command(after_help = "Examples:
  opcore link src/hub.py:12 src/on.py#handle   the call on that line can land there
  opcore link --list
  opcore link --remove src/hub.py:12
  opcore link --prune")]
pub struct Link {
    /// The call, as FILE:LINE
    #[arg(value_name = "FILE:LINE", required_unless_present_any = ["list", "prune"])]
    site: Option<String>,
    /// The definition that it lands on
    #[arg(required_unless_present_any = ["list", "prune", "remove"])]
    target: Option<String>,
    /// List the links and their states
    #[arg(long, conflicts_with_all = ["site", "prune", "remove"])]
    list: bool,
    /// Remove the links at FILE:LINE, or just the one to TARGET
    #[arg(long)]
    remove: bool,
    /// Remove the links that are stale or rejected
    #[arg(long, conflicts_with_all = ["site", "remove"])]
    prune: bool,
    #[command(flatten)]
    output: Output,
}

impl Link {
    pub fn run(self, common: &CommonFlags) -> Result<()> {
        let action = match (self.site, self.target) {
            (Some(site), Some(target)) if !self.remove => Action::Add { site, target },
            (Some(site), target) => Action::Remove { site, target },
            (None, _) if self.prune => Action::Prune,
            (None, _) => Action::List,
        };
        let report = query::links::edit::run(
            &common.select(Base::None, Target::Worktree),
            &common.options(Choices::default(), &ProgressBar::default()),
            &action,
        )?;
        self.output.give(&report, |report| render::query::links(report, self.list))
    }
}

#[derive(Args)]
#[command(after_help = "Examples:
  opcore snapshot
  opcore snapshot --tree HEAD --json")]
pub struct Snapshot {
    /// Take this folder, with no Git
    #[arg(long, value_name = "DIR", conflicts_with_all = ["tree", "staged"])]
    dir: Option<PathBuf>,
    #[command(flatten)]
    view: ViewFlags,
    #[command(flatten)]
    settings: SettingFlags,
    #[command(flatten)]
    output: Output,
}

impl Snapshot {
    pub fn run(self, common: &CommonFlags) -> Result<()> {
        let selection = self
            .dir
            .map_or_else(|| self.view.selection(common), |folder| common.select(Base::None, Target::Folder(folder)));
        self.output.give(&query::snapshot::run(&selection, &self.settings.choices())?, render::query::snapshot)
    }
}
