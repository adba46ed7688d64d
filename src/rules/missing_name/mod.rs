//! A use of a name that nothing supplies.

mod advice;
mod early;
mod fixtures;
mod free;
mod imported;
pub mod requests;

pub use fixtures::find as find_fixtures;

use super::Rule;
use super::examination::CHECK;
use super::examination::{Examined, Fault};
use crate::change::Change;

pub static RULE: Rule = Rule {
    summary: "Code uses a name that nothing supplies: it is not declared or imported, or its module does not offer it.",
    example: "// tax.ts renames its export `rate` to `levy`, and cart.ts still has\nimport { rate } from './tax';",
    cure: "import or declare the name, or use one that exists",
    setting: None,
    check: &CHECK,
};

pub fn find<'f>(file: &'f Examined<'_, '_>, change: &Change<'_>, faults: &mut Vec<Fault<'f>>) {
    imported::find(file, change, faults);
    free::find(file, change, faults);
    early::find(file, faults);
}
