//! Paths, text, digests, errors and limits. Nothing here knows what opcore is for.

pub mod digest;
pub mod error;
pub mod files;
pub mod glob;
pub mod ini;
pub mod json;
pub mod limits;
pub mod mapped;
pub mod memo;
pub mod named;
pub mod path;
pub mod process;
pub mod respelling;
pub mod saved;
pub mod schema;
pub mod splice;
pub mod stored;
pub mod text;
pub mod unified;
pub mod words;
