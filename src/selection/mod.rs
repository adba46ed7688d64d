//! Which tests and which surfaces a change can affect. Unlike the queries these guess, always toward more.

mod runs;
mod strings;
pub mod surfaces;
pub mod tests;
mod walks;
