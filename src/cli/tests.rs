//! `opcore tests`.

use clap::{Args, ValueEnum};

use super::named_values;
use super::shared::{ChangeFlags, CommonFlags, SettingFlags};
use super::terminal::{ProgressBar, print, show_aside};
use crate::base::error::{Error, IssueCode, Result};
use crate::base::text::{inert, listed};
use crate::config::{Choices, SelectBy};
use crate::render::brief::Brief;
use crate::render::{self};
use crate::report::tests::{Runner, TestsReport};
use crate::selection::tests::{self, Question};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// Files, for pytest, Vitest and Jest
    Text,
    Json,
    /// Shell lines that run the tests, for `sh -e`
    Script,
    /// Packages, for `go test`
    Go,
    /// One line of arguments for each run of `cargo test`
    Cargo,
}

#[derive(Args)]
#[command(after_help = "Examples:
  opcore tests --by name --format script | sh -e      run what the change can affect
  opcore tests --by name --nearest 5 --explain        the five closest tests, and why
  opcore tests --runner pytest -0 | xargs -0 -r pytest")]
pub struct Tests {
    /// Start from these files or definitions, not from the change
    #[arg(value_name = "NODE")]
    nodes: Vec<String>,
    /// Select by the files that a test loads, or by the definitions that it can run [default: tests.by, else file]
    #[arg(long, value_name = "UNIT", value_parser = named_values::<SelectBy>())]
    by: Option<SelectBy>,
    /// Give only the tests of one runner
    #[arg(long, value_name = "NAME", value_parser = named_values::<Runner>())]
    runner: Option<Runner>,
    /// Give only the N closest tests, for a quick first run
    #[arg(long, value_name = "N")]
    nearest: Option<usize>,
    /// Select only tests with a known chain to the change; this can miss one that fails
    #[arg(long)]
    confirmed_only: bool,
    /// Show each test's chain, on standard error
    #[arg(long)]
    explain: bool,
    /// End each item with NUL, not a newline
    #[arg(short = '0', long)]
    null: bool,
    /// The form of the answer
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Answer in at most 12,000 bytes, nearest tests first; for reading, as a cut list is not safe to run
    #[arg(long)]
    brief: bool,
    #[command(flatten)]
    change: ChangeFlags,
    #[command(flatten)]
    settings: SettingFlags,
}

impl Tests {
    pub fn run(self, common: &CommonFlags) -> Result<()> {
        let answer = self.select(common).and_then(|report| self.give(report));
        if answer.is_err() && self.format == Format::Script {
            // The shell at the other end of a pipe would otherwise pass on no input.
            print("exit 1\n")?;
        }
        answer
    }

    fn select(&self, common: &CommonFlags) -> Result<TestsReport> {
        let Self {
            confirmed_only,
            runner,
            nearest,
            ..
        } = *self;
        let question = Question {
            nodes: self.nodes.clone(),
            confirmed_only,
            runner,
            nearest,
        };
        let (choices, progress) = (
            Choices {
                select_by: self.by,
                ..self.settings.choices()
            },
            ProgressBar::default(),
        );
        tests::run(
            &self.change.selection(common)?,
            &common.options(choices, &progress),
            &question,
        )
    }

    fn give(&self, mut report: TestsReport) -> Result<()> {
        if self.brief {
            report.shorten();
        }
        // A runner would take a name that starts with a dash for an option.
        let as_argument = |path: &str| {
            if path.starts_with(['-', '@']) {
                format!("./{path}")
            } else {
                path.to_owned()
            }
        };
        let commands = &report.commands;
        let items = match if self.json { Format::Json } else { self.format } {
            Format::Json => return print(render::json(&report)),
            Format::Text => report
                .tests
                .iter()
                .map(|test| as_argument(&test.path))
                .collect(),
            Format::Script => commands.script.clone(),
            Format::Go => commands.go_packages.clone(),
            Format::Cargo => commands.cargo_runs.clone(),
        };
        let mut output = String::new();
        for item in &items {
            output += &match (self.null, self.format) {
                (true, _) => format!("{item}\0"),
                (false, Format::Script) => format!("{item}\n"),
                (false, _) => format!("{}\n", inert(item)),
            };
        }
        print(output)?;
        show_aside(&render::query::tests_summary(
            &report,
            self.explain,
            self.format != Format::Text,
        ));
        if self.format == Format::Go && !commands.distant_go_packages.is_empty() {
            let packages = listed(&commands.distant_go_packages, 5);
            let message = format!(
                "`go test` cannot reach these from the root, since they are in other modules: {packages}"
            );
            return Err(Error::new(
                IssueCode::BadArgument,
                message,
                "run `opcore tests --format script | sh -e`",
            ));
        }
        Ok(())
    }
}
