//! A statement that the change cut off.

use super::Rule;
use super::examination::{CHECK, Examined, Fault};
use crate::model::code::RuleCode;

pub static RULE: Rule = Rule {
    summary: "A statement stands behind a `return`, `raise`, `throw`, `break` or `continue`, so it can never run.",
    example: "def total(cart):\n    return cart.sum\n    log(cart)",
    cure: "remove it, or move it above the statement that leaves",
    setting: None,
    check: &CHECK,
};

pub fn find<'f>(file: &'f Examined<'_, '_>, faults: &mut Vec<Fault<'f>>) {
    let fault = |line: &u32| {
        Fault::plain(
            RuleCode::UnreachableCode,
            *line,
            "…",
            "this statement can never run".into(),
            RULE.cure.into(),
        )
    };
    faults.extend(file.symbols.cut_off.iter().map(fault));
}
