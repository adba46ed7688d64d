//! `opcore init`.

use clap::Args;

use super::named_values;
use super::shared::CommonFlags;
use super::terminal::show;
use crate::base::error::Result;
use crate::base::files;
use crate::capture::Repository;
use crate::integrations::agents::Agent;
use crate::integrations::init;
use crate::render::Page;

#[derive(Args)]
#[command(after_help = "Examples:
  opcore init --git-hook
  opcore init --agent claude --agent codex --dry-run")]
pub struct Init {
    /// Also run the gate before each commit
    #[arg(long)]
    git_hook: bool,
    /// Also set up a coding agent's hooks and the MCP server
    #[arg(long = "agent", value_name = "NAME", value_parser = named_values::<Agent>())]
    agents: Vec<Agent>,
    /// Say what would be done, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Init {
    pub fn run(mut self, common: &CommonFlags) -> Result<()> {
        self.agents.sort();
        self.agents.dedup();
        let repository = Repository::discover(&common.repo)?;
        // Linked worktrees share their hooks, so the lock is on what they share. A plan holds only under it.
        let _lock = files::lock(&repository.home())?;
        let (root, steps) = init::plan(&repository, self.git_hook, &self.agents)?;
        for step in steps {
            if !self.dry_run {
                step.take()?;
            }
            let verb = if self.dry_run {
                format!("would {}", step.verb.0)
            } else {
                step.verb.1.to_owned()
            };
            let location = step
                .location
                .strip_prefix(&root)
                .unwrap_or(&step.location)
                .display();
            let mut page = Page::default();
            page.styled(Page::BOLD, verb)
                .line(format_args!(" {location}: {}", step.detail));
            for note in &step.notes {
                page.line(format_args!("  note: {note}"));
            }
            show(&page)?;
        }
        Ok(())
    }
}
