//! `opcore sense` and `opcore run`.

use std::env;
use std::process::ExitCode;

use clap::{Args, ValueEnum};

use super::shared::{ChangeFlags, CommonFlags, CoverageFlags, SettingFlags};
use super::terminal::{ProgressBar, print, show};
use super::{named_values, usage_error};
use crate::base::error::Result;
use crate::base::named::nearest;
use crate::capture::{Base, Selection};
use crate::config::{Choices, Workflow};
use crate::model::code::{Preset, RuleCode};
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
    /// Report only these rules, by code or prefix
    #[arg(long = "rule", value_name = "CODE", value_parser = rule_prefix)]
    rules: Vec<String>,
    /// Answer in at most 12,000 bytes, findings first
    #[arg(long)]
    brief: bool,
    /// Report findings, but exit 0
    #[arg(long)]
    advisory: bool,
    /// Add the time of each stage, and cache hits and misses
    #[arg(long)]
    timings: bool,
}

#[derive(Args)]
#[command(after_help = "Examples:
  opcore sense                                       the worktree against HEAD
  opcore sense --staged                              what `git commit` would record
  opcore sense --tree HEAD --merge-into origin/main  a pull request, as it would merge
  opcore sense --hypothetical edit.json --json       an edit that is not made yet
  opcore sense --all --rule sense.runtime_cycle      every cycle, old ones too

Exit codes: 0 passes; 1 has findings or could not be judged; 2 is a usage error.")]
pub struct Sense {
    /// Judge the whole view as if all of it were new, to list old debt
    #[arg(long, group = "baseline", conflicts_with_all = ["hypothetical", "before"])]
    all: bool,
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
        let mut selection = self.change.selection(common);
        if self.all
            && let Ok(selection) = &mut selection
        {
            selection.base = Base::Empty;
        }
        judge(
            common,
            selection,
            self.coverage.onto(self.settings.choices()),
            &self.output,
        )
    }
}

#[derive(Args)]
#[command(after_help = "Examples:
  opcore run post-edit                    the worktree
  opcore run pre-commit                   the index
  opcore run ci --merge-into origin/main  HEAD, as it would merge")]
pub struct Run {
    /// Picks both the settings and the view
    #[arg(value_parser = named_values::<Workflow>())]
    workflow: Workflow,
    /// The revision to compare with; ci needs this or --merge-into
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Judge the target as it would be once merged into this revision
    #[arg(long, value_name = "REV", conflicts_with_all = ["base", "merge_base"])]
    merge_into: Option<String>,
    /// For ci: the commit to judge [default: HEAD]
    #[arg(long, value_name = "REV")]
    tree: Option<String>,
    /// Compare with the merge base of --base and the target
    #[arg(long, requires = "base")]
    merge_base: bool,
    /// Read no manifest but go.mod, and fail on any gap
    #[arg(long)]
    strict: bool,
    /// The defaults that .opcore.json overrides [default: its `preset`, else standard]
    #[arg(long, value_name = "NAME", value_parser = named_values::<Preset>())]
    preset: Option<Preset>,
    #[command(flatten)]
    coverage: CoverageFlags,
    #[command(flatten)]
    output: OutputFlags,
}

impl Run {
    pub fn run(self, common: &CommonFlags) -> Result<ExitCode> {
        let (staged, is_ci) = (
            self.workflow == Workflow::PreCommit,
            self.workflow == Workflow::Ci,
        );
        if (self.tree.is_some() && !is_ci) || (self.base.is_some() && staged) {
            let flag = if self.tree.is_some() {
                "--tree"
            } else {
                "--base"
            };
            return Ok(usage_error(format!(
                "`run {}` picks its own view, so it takes no {flag}; use `opcore sense --workflow`",
                self.workflow
            )));
        }
        if is_ci && self.base.is_none() && self.merge_into.is_none() {
            return Ok(usage_error(
                "`run ci` needs --base REV or --merge-into REV".into(),
            ));
        }
        let tree = is_ci.then(|| self.tree.unwrap_or_else(|| "HEAD".into()));
        let mut change = ChangeFlags {
            base: self.base,
            staged,
            tree,
            merge_base: self.merge_base,
            merge_into: self.merge_into,
            ..ChangeFlags::default()
        };
        // The pre-commit framework names a range for `pre-commit run --from-ref` and before a push.
        if staged
            && let (Ok(from), Ok(to)) = (
                env::var("PRE_COMMIT_FROM_REF"),
                env::var("PRE_COMMIT_TO_REF"),
            )
            && !from.is_empty()
        {
            change = ChangeFlags {
                base: Some(from),
                tree: Some(to),
                merge_base: true,
                ..ChangeFlags::default()
            };
        }
        let workflow = Some(self.workflow.to_string());
        let choices = Choices {
            workflow,
            strict: self.strict,
            preset: self.preset,
            ..Choices::default()
        };
        judge(
            common,
            change.selection(common),
            self.coverage.onto(choices),
            &self.output,
        )
    }
}

/// A rule's code or a prefix of several. The leading `sense.` may be left out.
pub fn rule_prefix(typed: &str) -> std::result::Result<String, String> {
    let known = RuleCode::all_prefixes();
    match known
        .iter()
        .find(|code| **code == typed || code.ends_with(&format!(".{typed}")))
    {
        Some(code) => Ok((*code).to_owned()),
        None => Err(nearest(typed, known)
            .map_or("`opcore rules` lists the rules".into(), |near| {
                format!("did you mean `{near}`?")
            })),
    }
}

fn judge(
    common: &CommonFlags,
    selection: Result<Selection>,
    choices: Choices,
    output: &OutputFlags,
) -> Result<ExitCode> {
    let choices = Choices {
        only_rules: output.rules.clone(),
        wants_edits: matches!(output.format, Format::Sarif),
        wants_review: matches!(output.format, Format::Markdown),
        ..choices
    };
    let mut report = match selection {
        Ok(selection) => gate::run(
            &selection,
            &common.options(choices, &ProgressBar::default()),
        ),
        Err(bad_request) => {
            gate::refusal(Comparison::of(ComparisonMode::Hypothetical), bad_request)
        }
    };
    report.is_advisory = output.advisory;
    report.settle_verdict();
    if !output.timings {
        (report.timing, report.cache) = (None, None);
    }
    if output.brief {
        render::brief::Brief::shorten(&mut report);
    }
    match if output.json {
        Format::Json
    } else {
        output.format
    } {
        Format::Text => show(&render::text::sense(&report)),
        Format::Json => print(render::json(&report)),
        Format::Sarif => print(render::sarif::sense(&report)),
        Format::Github => print(render::github::sense(&report)),
        Format::Gitlab => print(render::gitlab::sense(&report)),
        Format::Markdown => print(render::markdown::sense(&report)),
    }?;
    Ok(if report.passes() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
