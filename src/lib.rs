//! Tells you what a change introduced, and what it touches.
//!
//! The command line is the product, and [`run`] is the library's only item. `docs/architecture.md` maps the rest.

mod analysis;
mod api;
mod base;
mod cache;
mod capture;
#[cfg(test)]
mod cases;
mod change;
mod cli;
mod config;
mod fix;
mod gate;
mod graph;
mod integrations;
mod languages;
mod model;
mod query;
mod render;
mod report;
mod resolve;
mod rules;
mod selection;
mod semantic;
mod syntax;
mod workspace;

/// Runs the `opcore` command line. The first argument is the program's name.
pub fn run(
    arguments: impl IntoIterator<Item = impl Into<std::ffi::OsString>>,
) -> std::process::ExitCode {
    cli::run(arguments.into_iter().map(Into::into))
}
