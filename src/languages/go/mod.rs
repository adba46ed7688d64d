//! go.

pub mod extract;
pub mod resolve;
