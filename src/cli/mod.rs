//! Arguments, streams and exit codes.

mod about;
mod conflicts;
mod fix;
mod graph;
mod hook;
mod init;
mod query;
mod schema;
mod sense;
mod shared;
mod terminal;
mod tests;

use clap::{ArgMatches, FromArgMatches};
use std::ffi::OsString;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{CommandFactory, Parser, Subcommand};

use self::shared::CommonFlags;
use crate::base::error::Result;
use crate::base::named::Named;
use crate::integrations::mcp::Server;
use crate::render::Page;
use crate::report::failure::FailureReport;

const USAGE: u8 = 2;

/// Tells you what a change introduced, and what it touches.
#[derive(Parser)]
#[command(name = "opcore", version, max_term_width = 120)]
#[command(after_help = "Examples:
  opcore sense            judge the worktree against HEAD
  opcore tests            print the tests that the change can affect
  opcore init --git-hook  judge every commit from now on")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten, next_help_heading = "Common")]
    common: CommonFlags,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Report what a change introduced: broken imports and calls, cycles, copies, swollen interfaces, stale documents
    Sense(sense::Sense),
    /// Run the gate with a workflow's settings and view
    Run(sense::Run),
    /// Finish a rename or a move, and add or remove the imports that the change calls for
    Fix(fix::Fix),
    /// Report what would break if this worktree were merged with each other one
    Conflicts(conflicts::Conflicts),
    /// Show the import graph, its cycles and its gaps
    Graph(graph::Graph),
    /// Show what a change, or some nodes, can reach
    Impact(query::Impact),
    /// List the uses of a definition, line by line
    Callers(query::Callers),
    /// Show the shortest chain by which one node depends on another
    Path(query::Path),
    /// Print the test files that a change can affect
    Tests(tests::Tests),
    /// Say which declared surfaces a change can alter
    Affected(query::Affected),
    /// List what a change does to each published package, and the version that it calls for
    Api(query::Api),
    /// Record where an unknown call lands
    Link(query::Link),
    /// List every file of a view, with its content-derived identity
    Snapshot(query::Snapshot),
    /// Print the JSON Schema of a report or an input file
    Schema(schema::Schema),
    /// Write a minimal .opcore.json, and the hooks asked for
    Init(init::Init),
    /// Answer a coding agent's event, read from standard input
    Hook(hook::Hook),
    /// Serve the gate and the queries over MCP, on standard input and output
    #[command(after_help = "Example:\n  claude mcp add opcore -- opcore mcp --brief")]
    Mcp {
        /// Keep each answer within 12,000 bytes, unless the call asks for more
        #[arg(long)]
        brief: bool,
    },
    /// List the rules, or explain one
    Rules(about::Rules),
    /// Show the effective settings, and where each came from
    Status(about::Status),
    /// Find or empty the cache
    #[command(
        subcommand,
        after_help = "Examples:\n  opcore cache dir\n  opcore cache clean"
    )]
    Cache(about::Cache),
    /// Print a shell's completion script
    #[command(
        after_help = "Example:\n  opcore completions bash > ~/.local/share/bash-completion/completions/opcore"
    )]
    Completions { shell: clap_complete::Shell },
}

pub fn run(arguments: impl Iterator<Item = OsString>) -> ExitCode {
    let arguments: Vec<_> = arguments.collect();
    match Arguments::command()
        .try_get_matches_from(&arguments)
        .and_then(|matches| {
            Ok((
                Arguments::from_arg_matches(&matches)?,
                asks_for_json(&matches),
            ))
        }) {
        Ok((parsed, is_json)) => dispatch(parsed).unwrap_or_else(|error| {
            terminal::show_aside(&Page::of_error(&error));
            if is_json {
                _ = terminal::print(crate::render::json(&FailureReport::from(error)));
            }
            ExitCode::FAILURE
        }),
        Err(usage) => {
            _ = usage.print();
            if !usage.use_stderr() {
                ExitCode::SUCCESS
            } else if is_hook(&arguments) {
                ExitCode::FAILURE
            } else {
                ExitCode::from(USAGE)
            }
        }
    }
}

/// A program that asks for JSON gets it when the command fails too.
fn asks_for_json(matches: &ArgMatches) -> bool {
    matches.subcommand().is_some_and(|(_, own)| {
        let is_given = |flag, value: &str| {
            own.try_get_raw(flag)
                .ok()
                .flatten()
                .is_some_and(|mut values| values.any(|given| given == value))
        };
        is_given("json", "true") || is_given("format", "json")
    })
}

/// The exit code of a usage error would block an agent, each time that it tries to go on.
fn is_hook(arguments: &[OsString]) -> bool {
    let commands = <Arguments as clap::CommandFactory>::command();
    let mut named = arguments
        .iter()
        .skip(1)
        .filter_map(|word| commands.find_subcommand(word));
    named
        .next()
        .is_some_and(|command| command.get_name() == "hook")
}

fn dispatch(Arguments { command, common }: Arguments) -> Result<ExitCode> {
    match command {
        Command::Sense(command) => return command.run(&common),
        Command::Run(command) => return command.run(&common),
        Command::Fix(command) => return command.run(&common),
        Command::Conflicts(command) => return command.run(&common),
        Command::Graph(command) => command.run(&common),
        Command::Impact(command) => command.run(&common),
        Command::Path(command) => command.run(&common),
        Command::Tests(command) => command.run(&common),
        Command::Affected(command) => command.run(&common),
        Command::Api(command) => command.run(&common),
        Command::Link(command) => command.run(&common),
        Command::Snapshot(command) => command.run(&common),
        Command::Schema(command) => command.run(),
        Command::Init(command) => command.run(&common),
        Command::Callers(command) => command.run(&common),
        Command::Hook(command) => command.run(&common),
        Command::Mcp { brief } => Server {
            cache_root: common.cache_root(),
            repository: common.repo,
            is_brief: brief,
        }
        .run(),
        Command::Rules(command) => command.run(),
        Command::Status(command) => command.run(&common),
        Command::Cache(command) => command.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "opcore", &mut script);
            terminal::print(script)
        }
    }
    .map(|()| ExitCode::SUCCESS)
}

fn usage_error(message: String) -> ExitCode {
    _ = Arguments::command()
        .error(clap::error::ErrorKind::ArgumentConflict, message)
        .print();
    ExitCode::from(USAGE)
}

fn named_values<T: Named + Send + Sync>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::names())
        .try_map(|name| T::from_name(&name).ok_or("not one of the possible values"))
}
