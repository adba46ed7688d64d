//! What each tool runs. Every call takes a fresh capture.

use crate::base::error::Error;
use crate::base::error::IssueCode;
use rmcp::model::JsonObject;
use serde_json::{Value, json};

use super::Server;
use super::arguments::{
    AffectedArguments, ApiArguments, CallersArguments, ChangeArguments, ConflictsArguments,
    FixArguments, ImpactArguments, LinkArguments, PathArguments, SenseArguments, TestsArguments,
    link_action, parse, refuse,
};
use super::catalog::{change_properties, takes_change};
use crate::analysis::{Options, Silent};
use crate::base::error::Result;
use crate::base::limits::BRIEF_BYTES;
use crate::capture::{Base, Edit, Proposal, Selection, Target};
use crate::config::Choices;
use crate::render::brief::Brief;
use crate::report::Status;
use crate::{gate, query};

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

pub fn call(server: &Server, name: &str, mut arguments: JsonObject) -> Result<Answer> {
    let is_brief = match arguments.shift_remove("brief") {
        None | Some(Value::Null) => server.is_brief,
        Some(Value::Bool(is_brief)) => is_brief,
        Some(_) => return Err(refuse("`brief` is true or false")),
    };
    let takes_change = takes_change(name);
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
        let report = crate::selection::surfaces::run(
            &self.selection,
            &self.options,
            crate::selection::surfaces::Question {
                forces_all: arguments.all,
                is_for_packages: arguments.packages,
            },
        )?;
        Ok(Answer::new(report, self.is_brief))
    }

    fn tests(mut self, arguments: TestsArguments) -> Result<Answer> {
        self.options.choices.select_by = arguments.by;
        let question = crate::selection::tests::Question {
            nodes: arguments.nodes,
            confirmed_only: arguments.confirmed_only,
            nearest: arguments.nearest,
            runner: None,
        };
        let report = crate::selection::tests::run(&self.selection, &self.options, &question)?;
        Ok(Answer::new(report, self.is_brief))
    }

    fn path(self, PathArguments { from, to }: PathArguments) -> Result<Answer> {
        let report = query::path::run(&self.selection, &self.options, &from, &to)?;
        Ok(Answer::new(report, self.is_brief))
    }

    fn conflicts(self, arguments: ConflictsArguments) -> Result<Answer> {
        let report = gate::conflicts(
            &self.selection.repository,
            if arguments.all {
                gate::Partners::EveryPair
            } else {
                gate::Partners::Revisions(&arguments.revisions)
            },
            &self.options,
        )?;
        Ok(Answer::new(report, self.is_brief))
    }

    fn fix(mut self, arguments: FixArguments) -> Result<Answer> {
        self.selection.base = arguments
            .base
            .filter(|it| !it.is_empty())
            .map_or(Base::Natural, Base::ForkPoint);
        let renames = arguments.renames.iter().map(|text| {
            crate::fix::parse_rename(text).map_err(|help| {
                Error::new(
                    IssueCode::BadArgument,
                    format!("`{text}` is no rename"),
                    help,
                )
            })
        });
        self.options.choices.renames = renames.collect::<Result<_>>()?;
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
