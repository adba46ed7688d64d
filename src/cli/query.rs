//! `opcore impact`, `callers`, `path`, `affected`, `api`, `link` and `snapshot`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::shared::{ChangeFlags, CommonFlags, SettingFlags, ViewFlags};
use super::terminal::show_aside;
use super::terminal::{ProgressBar, print, show};
use crate::base::error::Result;
use crate::capture::{Base, Target};
use crate::config::Choices;
use crate::query;
use crate::query::links::edit::Action;
use crate::render::brief::Brief;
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

#[derive(Args)]
#[command(next_help_heading = "Output")]
struct BriefOutput {
    #[command(flatten)]
    output: Output,
    /// Answer in at most 12,000 bytes, nearest things first
    #[arg(long)]
    brief: bool,
}

impl BriefOutput {
    fn give<T: Brief>(&self, mut report: T, as_text: impl FnOnce(&T) -> Page) -> Result<()> {
        if self.brief {
            report.shorten();
        }
        self.output.give(&report, as_text)
    }
}

impl Output {
    fn is_json(&self) -> bool {
        self.json || self.format == Format::Json
    }

    fn give<T: serde::Serialize>(
        &self,
        report: &T,
        as_text: impl FnOnce(&T) -> Page,
    ) -> Result<()> {
        if self.is_json() {
            print(render::json(report))
        } else {
            show(&as_text(report))
        }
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
    /// List only what is this many hops away or fewer
    #[arg(long, value_name = "N")]
    depth: Option<usize>,
    /// List only this many nodes, nearest first
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    change: ChangeFlags,
    #[command(flatten)]
    settings: SettingFlags,
    #[command(flatten)]
    output: BriefOutput,
}

impl Impact {
    pub fn run(self, common: &CommonFlags) -> Result<()> {
        let is_chosen = self.depth.is_some() || self.limit.is_some();
        let report = query::impact::run(
            &self.change.selection(common)?,
            &common.options(self.settings.choices(), &ProgressBar::default()),
            &query::impact::Question {
                nodes: self.nodes,
                depth: self.depth,
                limit: self.limit,
            },
        )?;
        self.output
            .give(report, |report| render::query::impact(report, is_chosen))
    }
}

#[derive(Args)]
#[command(after_help = "Examples:
  opcore callers Cart.total
  opcore callers src/price.py#parse --depth 2")]
pub struct Callers {
    /// The definition or file whose users are wanted
    node: String,
    /// Also list the users of the users, this many levels in all
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    depth: u32,
    /// The most uses to list, and the most possible ones
    #[arg(long, value_name = "N", default_value_t = query::callers::DEFAULT_LIMIT)]
    limit: usize,
    #[command(flatten)]
    view: ViewFlags,
    #[command(flatten)]
    settings: SettingFlags,
    #[command(flatten)]
    output: BriefOutput,
}

impl Callers {
    pub fn run(self, common: &CommonFlags) -> Result<()> {
        let report = query::callers::run(
            &self.view.selection(common),
            &common.options(self.settings.choices(), &ProgressBar::default()),
            &query::callers::Question {
                node: self.node,
                depth: self.depth as usize,
                limit: self.limit,
            },
        )?;
        self.output.give(report, render::query::callers)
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
    output: BriefOutput,
}

impl Path {
    pub fn run(self, common: &CommonFlags) -> Result<()> {
        let report = query::path::run(
            &self.view.selection(common),
            &common.options(self.settings.choices(), &ProgressBar::default()),
            &self.from,
            &self.to,
        )?;
        self.output.give(report, |report| {
            render::query::path(report, &self.from, &self.to)
        })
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
    /// List the workspace packages that the change can alter, one on each line; needs no surfaces
    #[arg(long)]
    packages: bool,
    #[command(flatten)]
    change: ChangeFlags,
    #[command(flatten)]
    settings: SettingFlags,
    #[command(flatten)]
    output: BriefOutput,
}

impl Affected {
    pub fn run(self, common: &CommonFlags) -> Result<()> {
        let report = crate::selection::surfaces::run(
            &self.change.selection(common)?,
            &common.options(self.settings.choices(), &ProgressBar::default()),
            crate::selection::surfaces::Question {
                forces_all: self.all,
                is_for_packages: self.packages,
            },
        )?;
        if !self.output.output.is_json() && !self.packages {
            show_aside(&render::query::affected_summary(&report));
        }
        // A list that is cut short would skip surfaces that are affected.
        match self.output.output.is_json() {
            true => self.output.give(report, render::query::affected),
            false => show(&render::query::affected(&report)),
        }
    }
}

#[derive(Args)]
#[command(after_help = "Examples:
  opcore api --base v1.4.0                     what the next release does to its users
  opcore api --base v1.4.0 --tree v2.0.0 --json")]
pub struct Api {
    #[command(flatten)]
    change: ChangeFlags,
    #[command(flatten)]
    output: BriefOutput,
}

impl Api {
    pub fn run(self, common: &CommonFlags) -> Result<()> {
        let report = query::api::run(
            &self.change.selection(common)?,
            &common.options(Choices::default(), &ProgressBar::default()),
        )?;
        self.output.give(report, render::api::page)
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
        self.output
            .give(&report, |report| render::query::links(report, self.list))
    }
}

#[derive(Args)]
#[command(after_help = "Examples:
  opcore snapshot
  opcore snapshot --tree HEAD --json")]
pub struct Snapshot {
    /// Take this folder, with no Git
    #[arg(long, value_name = "DIR", conflicts_with_all = ["tree", "staged", "merge_into"])]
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
        let selection = self.dir.map_or_else(
            || self.view.selection(common),
            |folder| common.select(Base::None, Target::Folder(folder)),
        );
        self.output.give(
            &query::snapshot::run(&selection, &self.settings.choices())?,
            render::query::snapshot,
        )
    }
}
