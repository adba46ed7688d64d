//! What a module offers under a name, and who uses it.

pub mod definitions;
pub mod values;
