//! Graphs made for one request, and ways to walk them.

pub mod calls;
pub mod cuts;
pub mod files;
pub mod fixtures;
pub mod uses;
pub mod walk;
pub mod workbook;
