//! The comments by which an author tells a type checker or a linter that a line is meant to fail.

use crate::base::text::Lines;
use crate::languages::checker::Directive;
use crate::model::index::uses::Failures;

pub fn covering(text: &str, lines: &Lines, line: u32, failure: Failures) -> Vec<Directive> {
    let mut head = (1..)
        .zip(text.lines().map(str::trim))
        .take_while(|(_, own)| own.is_empty() || own.starts_with('#'));
    let for_file = head
        .find(|(_, own)| *own == "# type: ignore")
        .map(|(line, _)| Directive {
            text: "type: ignore",
            line,
            is_above_its_code: false,
        });
    let beside = beside(lines.text(text, line), failure).map(|text| Directive {
        text,
        line,
        is_above_its_code: false,
    });
    beside.into_iter().chain(for_file).collect()
}

/// One with no codes, or with a code for this failure.
fn beside(line: &str, failure: Failures) -> Option<&'static str> {
    // Parts of the codes of mypy, Pyright and ty.
    let signs = match failure {
        Failures::IMPORT => "import attr general",
        Failures::MEMBER => "import attr name misc general",
        Failures::UNBOUND => "name def reference variable general",
        _ => {
            "call missing-arg unknown-arg positional already-assigned abstract misc typeddict general"
        }
    };
    let covers = |directive: &&str| {
        line.split_once(*directive).is_some_and(|(_, rest)| {
            let codes = rest
                .trim_start()
                .strip_prefix('[')
                .and_then(|list| list.split(']').next());
            codes.is_none_or(|codes| {
                signs
                    .split(' ')
                    .any(|sign| codes.to_lowercase().contains(sign))
            })
        })
    };
    let for_checkers = [
        "type: ignore",
        "type:ignore",
        "pyright: ignore",
        "ty: ignore",
    ];
    let for_names = ["F821", "F822", "undefined-variable", "no-member"]
        .into_iter()
        .find(|code| line.contains(code));
    let for_names = for_names.or(line.trim_end().ends_with("# noqa").then_some("# noqa"));
    for_checkers
        .into_iter()
        .find(covers)
        .or(for_names.filter(|_| Failures::NAME.contains(failure)))
}

/// Whether a line's comment tells the linter to leave it alone.
pub fn has_noqa(line: &str) -> bool {
    line.split_once('#')
        .is_some_and(|(_, comment)| crate::base::text::has_word(&comment.to_lowercase(), "noqa"))
}
