//! `opcore hook`.

use std::io::Read;
use std::path::PathBuf;

use clap::Args;

use super::named_values;
use super::shared::CommonFlags;
use super::terminal::{print, show_aside};
use crate::base::error::{Error, IssueCode, Result};
use crate::base::{json, limits, process, text};
use crate::integrations::agents::{self, Agent, Event};
use crate::render::{self, Page};

#[derive(Args)]
#[command(after_help = "Example:
  echo '{\"session_id\":\"s1\",\"cwd\":\".\",\"hook_event_name\":\"Stop\"}' | opcore hook --agent claude")]
pub struct Hook {
    /// Answer in this agent's JSON, and tell it only what its own session caused
    #[arg(long, value_name = "NAME", value_parser = named_values::<Agent>())]
    agent: Option<Agent>,
    /// The event's name, for an agent whose events carry none
    #[arg(long, value_name = "NAME", requires = "agent")]
    event: Option<String>,
}

impl Hook {
    pub fn run(self, common: &CommonFlags) -> Result<()> {
        process::share_work_with_this_thread();
        let Some(agent) = self.agent else {
            return Err(Error::new(
                IssueCode::BadArgument,
                "`opcore hook` needs --agent",
                "remove this hook from the agent's settings, then run `opcore init --agent claude` (or codex, gemini, cursor, copilot)",
            ));
        };
        // Claude Code's `cwd` follows its shell.
        let project = std::env::var_os("CLAUDE_PROJECT_DIR")
            .filter(|folder| agent == Agent::Claude && !folder.is_empty())
            .map(PathBuf::from);
        let answer = read_event().and_then(|json| {
            let event = Event::new(&json, self.event.as_deref(), project, &common.repo);
            agents::answer(agent, &event, common.cache_root())
        });
        // Each agent gives other exit codes a meaning of its own.
        match answer {
            Ok(Some(answer)) => print(render::json(&answer))?,
            Ok(None) => {}
            Err(error) => show_aside(&Page::of_error(&error)),
        }
        Ok(())
    }
}

fn read_event() -> Result<serde_json::Value> {
    let mut input = Vec::new();
    let mut stream = std::io::stdin().take(limits::REQUEST_BYTES as u64);
    stream
        .read_to_end(&mut input)
        .map_err(|cause| Error::unreadable("the hook event", cause))?;
    let members: serde_json::Map<_, _> = serde_json::from_str(&json::without_lone_surrogates(&text::decode(&input))).map_err(|cause| {
        let next_step = "`opcore hook` is for coding agents, which send JSON on standard input; by hand, run `opcore run post-edit`";
        Error::new(IssueCode::BadRequest, format!("the hook event is not valid: {cause}"), next_step)
    })?;
    Ok(members.into())
}
