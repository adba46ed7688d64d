//! `opcore graph`.

use clap::{Args, ValueEnum};

use super::shared::{CommonFlags, SettingFlags, ViewFlags};
use super::terminal::{ProgressBar, print, show};
use crate::base::error::Result;
use crate::query::graph::Cycles;
use crate::{query, render};

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Dot,
    Mermaid,
}

#[derive(Args)]
#[command(after_help = "Examples:
  opcore graph src/core.ts                           what it imports, and what imports it
  opcore graph --cycles                              every import cycle, old ones too
  opcore graph --gaps                                every import that could not be followed
  opcore graph --format dot | dot -Tsvg > graph.svg  a picture, folded to folders when large")]
pub struct Graph {
    /// Show only these files or folders and their neighbours
    paths: Vec<String>,
    /// List the import cycles, with the imports whose removal helps most; a picture shows only the cycles
    #[arg(long)]
    cycles: bool,
    /// List the imports that could not be followed
    #[arg(long)]
    gaps: bool,
    /// The form of the answer
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    #[command(flatten)]
    view: ViewFlags,
    #[command(flatten)]
    settings: SettingFlags,
}

impl Graph {
    pub fn run(self, common: &CommonFlags) -> Result<()> {
        let format = if self.json { Format::Json } else { self.format };
        let cycles = match format {
            _ if !self.cycles => Cycles::Listed,
            Format::Dot | Format::Mermaid => Cycles::Alone,
            Format::Text | Format::Json => Cycles::WithCuts,
        };
        let progress = ProgressBar::default();
        let report = query::graph::run(
            &self.view.selection(common),
            &common.options(self.settings.choices(), &progress),
            &self.paths,
            cycles,
        )?;
        match format {
            Format::Text => show(&render::graph::text(&report, self.cycles, self.gaps)),
            Format::Json => print(render::json(&report)),
            Format::Dot => print(render::graph::dot(&report)),
            Format::Mermaid => print(render::graph::mermaid(&report)),
        }
    }
}
