//! What Python's doctests and Django name in text.

pub mod doctests;
pub mod models;
pub mod routes;
pub mod settings;

use crate::languages::leftovers::TextKind;
use crate::model::language::Language;

const SOURCE: TextKind = TextKind::Source(Language::Python);
