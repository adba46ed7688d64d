//! The flags that several commands take.

use std::path::PathBuf;

use clap::Args;

use super::terminal::ProgressBar;
use crate::analysis::Options;
use crate::base::error::{Error, Result};
use crate::base::process::share_work_with_this_thread;
use crate::cache;
use crate::capture::{Base, Partner, Proposal, Selection, Target};
use crate::config::Choices;
use crate::model::code::Preset;

#[derive(Args)]
pub struct CommonFlags {
    /// Any folder of the repository
    #[arg(long, value_name = "DIR", default_value = ".", global = true)]
    pub repo: PathBuf,
    /// Neither read nor write the cache
    #[arg(long, global = true)]
    pub no_cache: bool,
}

impl CommonFlags {
    pub fn options<'a>(&self, choices: Choices, progress: &'a ProgressBar) -> Options<'a> {
        share_work_with_this_thread();
        Options {
            choices,
            cache_root: self.cache_root(),
            progress,
        }
    }

    pub fn cache_root(&self) -> Option<PathBuf> {
        if !self.no_cache { cache::root() } else { None }
    }

    pub fn select(&self, base: Base, target: Target) -> Selection {
        Selection {
            repository: self.repo.clone(),
            base,
            target,
        }
    }
}

#[derive(Args, Default)]
#[command(next_help_heading = "Views (default: HEAD against the worktree)")]
pub struct ChangeFlags {
    /// Compare with this revision, not HEAD
    #[arg(long, value_name = "REV", group = "baseline")]
    pub base: Option<String>,
    /// Take the index, not the worktree
    #[arg(long, conflicts_with_all = ["base", "tree"])]
    pub staged: bool,
    /// Take this commit or tree, not the worktree
    #[arg(long, value_name = "REV", requires = "baseline")]
    pub tree: Option<String>,
    /// Compare with the merge base of --base and the target, as a pull request does
    #[arg(long, requires = "base", conflicts_with_all = ["staged", "hypothetical", "before"])]
    pub merge_base: bool,
    /// Take the target as it would be once merged into this revision, and compare with that revision
    #[arg(long, value_name = "REV", group = "baseline", conflicts_with_all = ["merge_base", "hypothetical", "before", "after"])]
    pub merge_into: Option<String>,
    /// Apply a JSON request to the worktree in memory; - reads standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["base", "tree", "staged"])]
    pub hypothetical: Option<PathBuf>,
    /// Compare two folders, with no Git: the earlier one
    #[arg(long, value_name = "DIR", requires = "after", conflicts_with_all = ["base", "tree", "staged", "hypothetical"])]
    pub before: Option<PathBuf>,
    /// The later folder
    #[arg(long, value_name = "DIR", requires = "before", conflicts_with_all = ["base", "tree", "staged", "hypothetical"])]
    pub after: Option<PathBuf>,
}

impl ChangeFlags {
    pub fn selection(&self, common: &CommonFlags) -> Result<Selection> {
        let base = match (&self.before, &self.base) {
            (Some(folder), _) => Base::Folder(folder.clone()),
            (_, Some(revision)) if self.merge_base => Base::ForkPoint(revision.clone()),
            (_, Some(revision)) => Base::Revision(revision.clone()),
            (None, None) => merging(self.merge_into.as_ref()).unwrap_or(Base::Natural),
        };
        let target = match (&self.after, &self.hypothetical) {
            (Some(folder), _) => Target::Folder(folder.clone()),
            (_, Some(file)) if file.as_os_str() == "-" => {
                Target::Proposal(Proposal::read(std::io::stdin())?)
            }
            (_, Some(file)) => {
                let unreadable = |cause| {
                    Error::unreadable(
                        format!("the hypothetical request `{}`", file.display()),
                        cause,
                    )
                };
                Target::Proposal(Proposal::read(
                    std::fs::File::open(file).map_err(unreadable)?,
                )?)
            }
            (None, None) => target(self.staged, self.tree.as_ref()),
        };
        Ok(common.select(base, target))
    }
}

fn merging(revision: Option<&String>) -> Option<Base> {
    Some(Base::Merge(Partner::Revision(revision?.clone())))
}

fn target(is_staged: bool, tree: Option<&String>) -> Target {
    tree.cloned().map_or(
        if is_staged {
            Target::Index
        } else {
            Target::Worktree
        },
        Target::Tree,
    )
}

#[derive(Args)]
#[command(next_help_heading = "View (default: the worktree)")]
pub struct ViewFlags {
    /// Take the index
    #[arg(long, conflicts_with = "tree")]
    staged: bool,
    /// Take this commit or tree
    #[arg(long, value_name = "REV")]
    tree: Option<String>,
    /// Take it as it would be once merged into this revision
    #[arg(long, value_name = "REV")]
    merge_into: Option<String>,
}

impl ViewFlags {
    pub fn selection(&self, common: &CommonFlags) -> Selection {
        common.select(
            merging(self.merge_into.as_ref()).unwrap_or(Base::None),
            target(self.staged, self.tree.as_ref()),
        )
    }
}

#[derive(Args)]
#[command(next_help_heading = "Settings")]
pub struct SettingFlags {
    /// Use the settings of a workflow in .opcore.json
    #[arg(long, value_name = "NAME")]
    pub workflow: Option<String>,
    /// The defaults that .opcore.json overrides [default: its `preset`, else standard]
    #[arg(long, value_name = "NAME", value_parser = super::named_values::<Preset>())]
    pub preset: Option<Preset>,
    /// Read no manifest but go.mod, and fail on any gap
    #[arg(long)]
    pub strict: bool,
}

impl SettingFlags {
    pub fn choices(&self) -> Choices {
        Choices {
            workflow: self.workflow.clone(),
            strict: self.strict,
            preset: self.preset,
            ..Choices::default()
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Settings")]
pub struct CoverageFlags {
    /// Fail when coverage is partial
    #[arg(long)]
    require_complete: bool,
    /// Pass when coverage is partial, whatever else says otherwise
    #[arg(long)]
    allow_partial: bool,
    /// Under --strict, allow the gaps that are known node: built-ins
    #[arg(long)]
    allow_node_builtins: bool,
}

impl CoverageFlags {
    pub fn onto(&self, choices: Choices) -> Choices {
        let Self {
            require_complete,
            allow_partial,
            allow_node_builtins,
        } = *self;
        Choices {
            require_complete,
            allow_partial,
            allow_node_builtins,
            ..choices
        }
    }
}
