//! Runs the real binary on real Git repositories. Rules are tested in memory, beside their code.

mod agents;
mod cache;
mod corners;
mod docs;
mod formats;
mod init;
mod mcp;
mod merges;
mod queries;
mod repairs;
mod repositories;
mod sandbox;
mod views;
