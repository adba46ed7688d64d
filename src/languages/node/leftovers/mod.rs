//! What the tools of JavaScript name in text.

pub mod mocks;
pub mod scripts;
