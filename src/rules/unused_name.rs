//! An import or a local variable that nothing uses.

use super::Rule;
use super::examination::{CHECK, Examined, Fault};
use crate::model::code::RuleCode;
use crate::model::index::scopes::BindingKind;
use crate::model::index::uses::Marks;

pub static RULE: Rule = Rule {
    summary: "An import or a local variable that nothing uses. Go refuses to compile that; elsewhere it is at most a warning.",
    example: "// the change removes the last call of strings.ToUpper, and the file keeps\nimport \"strings\"",
    cure: "remove it, or finish the code that was to use it",
    setting: None,
    check: &CHECK,
};

pub fn find<'f>(file: &'f Examined<'_, '_>, faults: &mut Vec<Fault<'f>>) {
    for unused in file.checker.unused(file.user(0, Marks::empty())) {
        let verb = if unused.kind == BindingKind::Import {
            "imported"
        } else {
            "declared"
        };
        let message = format!("`{}` is {verb}, but nothing uses it", unused.name);
        faults.push(Fault::plain(
            RuleCode::UnusedName,
            unused.line,
            unused.name,
            message,
            RULE.cure.into(),
        ));
    }
}
