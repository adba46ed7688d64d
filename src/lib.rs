//! Tells you what a change introduced, and what it touches.
//!
//! The command line is the product, and [`run`] is the library's only item. `docs/architecture.md` maps the rest.

mod analysis;
mod cache;
mod capture;
#[cfg(test)]
mod cases;
mod cli;
mod code;
mod config;
mod digest;
mod edge;
mod error;
mod extract;
mod facts;
mod files;
mod glob;
mod graph;
mod init;
mod json;
mod language;
mod limits;
mod mcp;
mod named;
mod path;
mod process;
mod query;
mod render;
mod report;
mod resolve;
mod rules;
mod schema;
mod sense;
mod text;
mod view;

/// Runs the `opcore` command line. The first argument is the program's name.
pub fn run(arguments: impl IntoIterator<Item = impl Into<std::ffi::OsString>>) -> std::process::ExitCode {
    cli::run(arguments.into_iter().map(Into::into))
}
