//! The tools' arguments, and what each one runs. Every call takes a fresh capture.

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Server;
use crate::analysis::{Options, Silent};
use crate::base::error::{Error, IssueCode, Result};
use crate::base::limits::BRIEF_BYTES;
use crate::base::schema;
use crate::capture::{Base, Edit, Partner, Proposal, Selection, Target};
use crate::config::{Choices, SelectBy};
use crate::query::links::edit::Action;
use crate::render::brief::Brief;
use crate::report::Status;
use crate::{gate, query};

/// The arguments that choose the change, which several tools share.
#[derive(Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct ChangeArguments {
    /// Compare with this revision, not HEAD.
    base: String,
    /// Take this commit, not the worktree. Needs base or mergeInto.
    tree: String,
    /// Compare with the merge base.
    merge_base: bool,
    /// Judge as if merged into this revision.
    merge_into: String,
    /// Take the index, not the worktree.
    staged: bool,
    /// Settings from .opcore.json.
    workflow: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SenseArguments {
    /// Edits to judge without making them, applied to the worktree in memory.
    changes: Option<Vec<Edit>>,
}

#[derive(Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
struct ImpactArguments {
    /// Start from these nodes, not from the change.
    nodes: Vec<String>,
    /// The most hops.
    depth: Option<usize>,
    /// The most nodes.
    limit: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CallersArguments {
    node: String,
    /// Levels of callers; 1 by default.
    depth: Option<usize>,
    limit: Option<usize>,
}

#[derive(Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct TestsArguments {
    /// Start from these nodes, not from the change.
    nodes: Vec<String>,
    /// Only tests with a known chain; may miss one that fails.
    confirmed_only: bool,
    /// `name` selects fewer: only the tests that can run the changed code.
    by: Option<SelectBy>,
    /// Only this many of the closest.
    nearest: Option<usize>,
}

#[derive(Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
struct AffectedArguments {
    /// List the workspace packages that the change can alter, in place of surfaces.
    #[serde(default)]
    packages: bool,
    /// Select every surface.
    all: bool,
}

#[derive(Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
struct ConflictsArguments {
    /// Merge with these, not with the other worktrees.
    revisions: Vec<String>,
}

#[derive(Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
struct FixArguments {
    /// Compare with this revision, not HEAD.
    base: Option<String>,
    /// Only list the edits.
    diff: bool,
}

#[derive(Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
struct ApiArguments {}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PathArguments {
    from: String,
    to: String,
}

#[derive(Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
struct LinkArguments {
    action: LinkAction,
    /// The call, as FILE:LINE.
    site: String,
    /// The node that it lands on.
    target: String,
}

#[derive(Deserialize, JsonSchema, Default, Clone, Copy)]
#[serde(rename_all = "lowercase")]
enum LinkAction {
    #[default]
    Add,
    Remove,
    List,
    Prune,
}

fn tool<T: JsonSchema>(name: &'static str, description: &'static str, takes_change: bool) -> Tool {
    let Value::Object(mut input) = schema::of_input::<T>() else {
        unreachable!("arguments are structs")
    };
    input.retain(|key, _| key != "$schema" && key != "title");
    if let Value::Object(own) = input.entry("properties").or_insert(json!({})) {
        if takes_change {
            own.extend(change_properties());
        }
        for property in own.values_mut().filter_map(Value::as_object_mut) {
            property.shift_remove("default");
        }
    }
    Tool::new(name, description, input).with_annotations(
        ToolAnnotations::new()
            .read_only(!matches!(name, "link" | "fix"))
            .open_world(false),
    )
}

fn change_properties() -> JsonObject {
    schema::of_input::<ChangeArguments>()["properties"]
        .as_object()
        .cloned()
        .unwrap_or_default()
}

pub const NAMES: [&str; 10] = [
    "sense",
    "impact",
    "callers",
    "path",
    "tests",
    "affected",
    "link",
    "conflicts",
    "fix",
    "api",
];

pub fn list(is_brief: bool) -> Vec<Tool> {
    let mut tools = all();
    if is_brief {
        let brief = json!({ "type": "boolean", "description": "false gives the whole answer, which may be very large." });
        for tool in tools.iter_mut().filter(|tool| tool.name != "link") {
            std::sync::Arc::make_mut(&mut tool.input_schema)["properties"]["brief"] = brief.clone();
        }
    }
    tools
}

fn all() -> Vec<Tool> {
    vec![
        tool::<SenseArguments>(
            "sense",
            "What the change introduced: broken imports and calls, import cycles, copied code, swollen interfaces, stale documents.",
            true,
        ),
        tool::<ImpactArguments>(
            "impact",
            "The files and definitions that the change can reach, and the unknown call sites that may add more.",
            true,
        ),
        tool::<CallersArguments>(
            "callers",
            "Who uses a definition: each use with its line, then the possible ones.",
            false,
        ),
        tool::<PathArguments>(
            "path",
            "The shortest chain by which one node depends on another.",
            false,
        ),
        tool::<TestsArguments>("tests", "The test files that the change can affect.", true),
        tool::<AffectedArguments>(
            "affected",
            "The declared surfaces (pages, stories, services) that the change can alter.",
            true,
        ),
        tool::<LinkArguments>(
            "link",
            "Record in .opcore-links.json where an unknown call lands, or manage such links.",
            false,
        ),
        tool::<ConflictsArguments>(
            "conflicts",
            "What would break if this worktree were merged with each other one, uncommitted work included.",
            false,
        ),
        tool::<FixArguments>(
            "fix",
            "Finish a half-done rename or move in the worktree, and mend its imports. It writes files.",
            false,
        ),
        tool::<ApiArguments>(
            "api",
            "What the change breaks in, or adds to, each published package.",
            true,
        ),
    ]
}

pub struct Answer {
    pub report: Value,
    /// The text report. Without it, the content is the JSON.
    pub text: Option<String>,
    pub is_error: bool,
}

impl Answer {
    /// A client may show both forms, so they share the room.
    fn new(mut report: impl Brief, is_brief: bool) -> Self {
        const ENVELOPE: usize = 600;
        if is_brief {
            report.drop_background();
            report.shorten_until(|json, text| json + text + ENVELOPE <= BRIEF_BYTES);
        }
        Self {
            text: is_brief.then(|| report.page().plain_text()),
            report: json!(report),
            is_error: false,
        }
    }
}

fn refuse(message: impl Into<String>) -> Error {
    Error::new(
        IssueCode::BadArgument,
        message,
        "see the tool list for each tool's arguments",
    )
}

fn parse<T: DeserializeOwned>(arguments: JsonObject) -> Result<T> {
    serde_json::from_value(arguments.into())
        .map_err(|cause| refuse(format!("bad arguments: {cause}")))
}

impl ChangeArguments {
    fn views(&self) -> Result<(Base, Target)> {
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

pub fn call(server: &Server, name: &str, mut arguments: JsonObject) -> Result<Answer> {
    let is_brief = match arguments.shift_remove("brief") {
        None | Some(Value::Null) => server.is_brief,
        Some(Value::Bool(is_brief)) => is_brief,
        Some(_) => return Err(refuse("`brief` is true or false")),
    };
    let takes_change = !matches!(name, "path" | "link" | "callers" | "conflicts" | "fix");
    let shared = if takes_change {
        change_properties()
    } else {
        JsonObject::new()
    };
    let given = arguments.into_iter().filter(|(_, value)| !value.is_null());
    let (change, own): (JsonObject, JsonObject) =
        given.partition(|(key, _)| shared.contains_key(key));

    let change: ChangeArguments = parse(change)?;
    let (base, target) = change.views()?;
    let base = if takes_change { base } else { Base::None };
    let choices = Choices {
        workflow: Some(change.workflow).filter(|name| !name.is_empty()),
        ..Choices::default()
    };
    let request = Request {
        selection: Selection {
            repository: server.repository.clone(),
            base,
            target,
        },
        options: Options {
            choices,
            cache_root: server.cache_root.clone(),
            progress: &Silent,
        },
        is_brief,
    };
    match name {
        "sense" => judge(
            request.selection,
            &request.options,
            parse::<SenseArguments>(own)?.changes,
            is_brief,
        ),
        "impact" => request.impact(parse(own)?),
        "callers" => request.callers(parse(own)?),
        "affected" => request.affected(parse(own)?),
        "tests" => request.tests(parse(own)?),
        "path" => request.path(parse(own)?),
        "conflicts" => request.conflicts(parse(own)?),
        "fix" => request.fix(parse(own)?),
        "api" => request.api(parse(own)?),
        "link" => request.link(parse(own)?),
        _ => Err(refuse(format!("there is no tool `{name}`"))),
    }
}

/// What every tool is given besides its own arguments.
struct Request {
    selection: Selection,
    options: Options<'static>,
    is_brief: bool,
}

impl Request {
    fn impact(self, arguments: ImpactArguments) -> Result<Answer> {
        let question = query::impact::Question {
            nodes: arguments.nodes,
            depth: arguments.depth,
            limit: arguments.limit,
        };
        let report = query::impact::run(&self.selection, &self.options, &question)?;
        Ok(Answer::new(report, self.is_brief))
    }

    fn callers(self, arguments: CallersArguments) -> Result<Answer> {
        let question = query::callers::Question {
            node: arguments.node,
            depth: arguments.depth.unwrap_or(1).max(1),
            limit: arguments.limit.unwrap_or(query::callers::DEFAULT_LIMIT),
        };
        let report = query::callers::run(&self.selection, &self.options, &question)?;
        Ok(Answer::new(report, self.is_brief))
    }

    fn affected(self, arguments: AffectedArguments) -> Result<Answer> {
        let report = query::affected::run(
            &self.selection,
            &self.options,
            query::affected::Question {
                forces_all: arguments.all,
                is_for_packages: arguments.packages,
            },
        )?;
        Ok(Answer::new(report, self.is_brief))
    }

    fn tests(mut self, arguments: TestsArguments) -> Result<Answer> {
        self.options.choices.select_by = arguments.by;
        let question = query::test_selection::Question {
            nodes: arguments.nodes,
            confirmed_only: arguments.confirmed_only,
            nearest: arguments.nearest,
            runner: None,
        };
        let report = query::test_selection::run(&self.selection, &self.options, &question)?;
        Ok(Answer::new(report, self.is_brief))
    }

    fn path(self, PathArguments { from, to }: PathArguments) -> Result<Answer> {
        let report = query::path::run(&self.selection, &self.options, &from, &to)?;
        Ok(Answer::new(report, self.is_brief))
    }

    fn conflicts(self, arguments: ConflictsArguments) -> Result<Answer> {
        let report = gate::conflicts(
            &self.selection.repository,
            &arguments.revisions,
            &self.options,
        )?;
        Ok(Answer::new(report, self.is_brief))
    }

    fn fix(mut self, arguments: FixArguments) -> Result<Answer> {
        self.selection.base = arguments
            .base
            .filter(|it| !it.is_empty())
            .map_or(Base::Natural, Base::Revision);
        let action = if arguments.diff {
            gate::Action::Show
        } else {
            gate::Action::Write
        };
        Ok(Answer::new(
            gate::fix(&self.selection, &self.options, action)?,
            self.is_brief,
        ))
    }

    fn api(self, ApiArguments {}: ApiArguments) -> Result<Answer> {
        Ok(Answer::new(
            query::api::run(&self.selection, &self.options)?,
            self.is_brief,
        ))
    }

    fn link(self, arguments: LinkArguments) -> Result<Answer> {
        let action = link_action(arguments)?;
        let report = query::links::edit::run(&self.selection, &self.options, &action)?;
        Ok(Answer {
            report: json!(report),
            text: None,
            is_error: false,
        })
    }
}

fn judge(
    mut selection: Selection,
    options: &Options<'_>,
    changes: Option<Vec<Edit>>,
    is_brief: bool,
) -> Result<Answer> {
    if let Some(changes) = changes {
        if !matches!(
            (&selection.base, &selection.target),
            (Base::Natural, Target::Worktree)
        ) {
            return Err(refuse(
                "`changes` apply to the worktree, and go with no other view",
            ));
        }
        selection.target = Target::Proposal(Proposal::new(changes)?);
    }
    let mut report = gate::run(&selection, options);
    (report.timing, report.cache) = (None, None);
    Ok(Answer {
        is_error: report.status == Status::Incomplete,
        ..Answer::new(report, is_brief)
    })
}

fn link_action(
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
