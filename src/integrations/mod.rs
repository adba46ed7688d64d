//! The ways in for other programs: coding agents' hooks, the tool server, and the set-up of both.

pub mod agents;
pub mod init;
pub mod mcp;
