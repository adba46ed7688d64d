//! What each tool takes. The comments on the fields are what a client shows.

use rmcp::model::JsonObject;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::base::error::{Error, IssueCode, Result};
use crate::capture::{Base, Edit, Partner, Target};
use crate::config::SelectBy;
use crate::query::links::edit::Action;

/// The arguments that choose the change, which several tools share.
#[derive(Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct ChangeArguments {
    /// Compare with this revision, not HEAD.
    pub base: String,
    /// Take this commit, not the worktree. Needs base or mergeInto.
    pub tree: String,
    /// Compare with the merge base.
    pub merge_base: bool,
    /// Judge as if merged into this revision.
    pub merge_into: String,
    /// Take the index, not the worktree.
    pub staged: bool,
    /// Settings from .opcore.json.
    pub workflow: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SenseArguments {
    /// Edits to judge without making them, applied to the worktree in memory.
    pub changes: Option<Vec<Edit>>,
}

#[derive(Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct ImpactArguments {
    /// Start from these nodes, not from the change.
    pub nodes: Vec<String>,
    /// The most hops.
    pub depth: Option<usize>,
    /// The most nodes.
    pub limit: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CallersArguments {
    pub node: String,
    /// Levels of callers; 1 by default.
    pub depth: Option<usize>,
    pub limit: Option<usize>,
}

#[derive(Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct TestsArguments {
    /// Start from these nodes, not from the change.
    pub nodes: Vec<String>,
    /// Only tests with a known chain; may miss one that fails.
    pub confirmed_only: bool,
    /// `name` selects fewer: only the tests that can run the changed code.
    pub by: Option<SelectBy>,
    /// Only this many of the closest.
    pub nearest: Option<usize>,
}

#[derive(Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct AffectedArguments {
    /// List the workspace packages that the change can alter, in place of surfaces.
    #[serde(default)]
    pub packages: bool,
    /// Select every surface.
    pub all: bool,
}

#[derive(Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct ConflictsArguments {
    /// Merge with these, not with the other worktrees.
    pub revisions: Vec<String>,
    /// Judge every pair of worktrees.
    pub all: bool,
}

#[derive(Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct FixArguments {
    /// Compare with where the branch left this revision, not with HEAD.
    pub base: Option<String>,
    /// Confirm likely renames, each as OLD=NEW.
    pub renames: Vec<String>,
    /// Only list the edits.
    pub diff: bool,
}

#[derive(Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct ApiArguments {}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PathArguments {
    pub from: String,
    pub to: String,
}

#[derive(Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct LinkArguments {
    pub action: LinkAction,
    /// The call, as FILE:LINE.
    pub site: String,
    /// The node that it lands on.
    pub target: String,
}

#[derive(Deserialize, JsonSchema, Default, Clone, Copy)]
#[serde(rename_all = "lowercase")]
pub enum LinkAction {
    #[default]
    Add,
    Remove,
    List,
    Prune,
}

pub fn refuse(message: impl Into<String>) -> Error {
    Error::new(
        IssueCode::BadArgument,
        message,
        "see the tool list for each tool's arguments",
    )
}

pub fn parse<T: DeserializeOwned>(arguments: JsonObject) -> Result<T> {
    serde_json::from_value(arguments.into())
        .map_err(|cause| refuse(format!("bad arguments: {cause}")))
}

impl ChangeArguments {
    pub fn views(&self) -> Result<(Base, Target)> {
        let base = match (self.base.as_str(), self.merge_base) {
            _ if self.staged && !self.tree.is_empty() => {
                return Err(refuse("`staged` goes with no other view"));
            }
            ("", false) if !self.merge_into.is_empty() => {
                Base::Merge(Partner::Revision(self.merge_into.clone()))
            }
            _ if !self.merge_into.is_empty() => {
                return Err(refuse("`mergeInto` goes with no `base`"));
            }
            ("", false) if self.tree.is_empty() => Base::Natural,
            ("", _) => return Err(refuse("`tree` and `mergeBase` need `base`")),
            _ if self.staged => return Err(refuse("`staged` goes with no other view")),
            (_, true) => Base::ForkPoint(self.base.clone()),
            (_, false) => Base::Revision(self.base.clone()),
        };
        let in_place = if self.staged {
            Target::Index
        } else {
            Target::Worktree
        };
        Ok((
            base,
            if self.tree.is_empty() {
                in_place
            } else {
                Target::Tree(self.tree.clone())
            },
        ))
    }
}

pub fn link_action(
    LinkArguments {
        action,
        site,
        target,
    }: LinkArguments,
) -> Result<Action> {
    Ok(match action {
        LinkAction::Add if site.is_empty() || target.is_empty() => {
            return Err(refuse("adding a link needs `site` and `target`"));
        }
        LinkAction::Add => Action::Add { site, target },
        LinkAction::Remove => Action::Remove {
            site,
            target: Some(target).filter(|target| !target.is_empty()),
        },
        LinkAction::List => Action::List,
        LinkAction::Prune => Action::Prune,
    })
}
