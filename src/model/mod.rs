//! The plain data that every stage shares: views, facts, and the kinds of edges and findings.

pub mod code;
pub mod edge;
pub mod facts;
pub mod index;
pub mod language;
pub mod view;
