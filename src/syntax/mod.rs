//! Parsing and tokens. Nothing here knows what a name means.

pub mod comments;
pub mod damage;
mod effort;
pub mod flaws;
pub mod grammar;
pub mod hollow;
pub mod markup;
pub mod parse;
pub mod shape;
pub mod tokens;
pub mod tree;
