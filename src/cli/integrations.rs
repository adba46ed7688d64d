//! `opcore init` and `opcore hook`.

use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use serde::Deserialize;

use super::shared::CommonFlags;
use super::terminal::show;
use crate::analysis::{Options, Silent};
use crate::base::error::{Error, IssueCode, Result};
use crate::base::limits;
use crate::capture::{Base, Selection, Target};
use crate::config::{Choices, Workflow};
use crate::render::{self, Page};
use crate::{gate, init};

/// The exit code that makes Claude Code show standard error to the model.
const BLOCK: u8 = 2;
/// Claude Code cuts a hook's output at 10,000 characters.
const HOOK_BYTES: usize = 9500;

#[derive(Args)]
#[command(after_help = "Examples:
  opcore init --git-hook
  opcore init --git-hook --claude --dry-run")]
pub struct Init {
    /// Also run the gate before each commit
    #[arg(long)]
    git_hook: bool,
    /// Also run the gate after each edit by Claude Code
    #[arg(long)]
    claude: bool,
    /// Say what would be done, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Init {
    pub fn run(self, common: &CommonFlags) -> Result<()> {
        let (root, steps) = init::plan(&common.repo, self.git_hook, self.claude)?;
        for step in steps {
            if !self.dry_run {
                step.take()?;
            }
            let verb = if self.dry_run { format!("would {}", step.verb.0) } else { step.verb.1.to_owned() };
            let location = step.location.strip_prefix(&root).unwrap_or(&step.location).display();
            show(Page::default().styled(Page::BOLD, verb).line(format_args!(" {location}: {}", step.detail)))?;
        }
        Ok(())
    }
}

#[derive(Deserialize)]
struct Event {
    cwd: Option<PathBuf>,
    #[serde(default)]
    stop_hook_active: Option<bool>,
}

pub fn hook(common: &CommonFlags) -> Result<ExitCode> {
    let mut input = Vec::new();
    std::io::stdin()
        .take(limits::REQUEST_BYTES as u64)
        .read_to_end(&mut input)
        .map_err(|cause| Error::unreadable("the hook event", cause))?;
    let event: Event = serde_json::from_str(&crate::base::text::decode(&input)).map_err(|cause| {
        let next_step =
            "`opcore hook` is for Claude Code, which sends JSON on standard input; by hand, run `opcore run post-edit`";
        Error::new(IssueCode::BadRequest, format!("the hook event is not valid: {cause}"), next_step)
    })?;
    // The agent is already going on because of a Stop hook. Blocking again could keep it going for ever.
    if event.stop_hook_active == Some(true) {
        return Ok(ExitCode::SUCCESS);
    }
    let selection = Selection {
        repository: event.cwd.unwrap_or_else(|| common.repo.clone()),
        base: Base::Natural,
        target: Target::Worktree,
    };
    let choices = Choices { workflow: Some(Workflow::PostEdit.to_string()), ..Choices::default() };
    crate::base::process::expect_one_run();
    let mut report = gate::run(&selection, &Options { choices, cache_root: common.cache_root(), progress: &Silent });
    if report.passes() || report.issues.iter().any(|issue| issue.code == IssueCode::NotARepository) {
        return Ok(ExitCode::SUCCESS);
    }
    report.timing = None;
    _ = std::io::stderr().write_all(shortened(render::text::sense(&report).plain_text()).as_bytes());
    Ok(ExitCode::from(BLOCK))
}

/// Keeps the start, which has the worst findings, and the verdict at the end.
fn shortened(text: String) -> String {
    if text.len() <= HOOK_BYTES {
        return text;
    }
    let start = &text[..text.floor_char_boundary(HOOK_BYTES - 500)];
    let whole_lines = start.rfind("\n\n").or(start.rfind('\n')).map_or(start, |end| &start[..end]);
    format!("{whole_lines}\n\n… run `opcore run post-edit` for the rest\n{}\n", text.lines().last().unwrap_or(""))
}
