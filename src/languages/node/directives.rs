//! The comments by which an author tells TypeScript or a linter that a line is meant to fail.

use crate::base::text::Lines;
use crate::languages::checker::Directive;
use crate::model::index::uses::Failures;

pub fn covering(text: &str, lines: &Lines, line: u32, failure: Failures) -> Vec<Directive> {
    let is_comment = |own: &str| own.is_empty() || own.starts_with(['/', '*', '#', '<']);
    let mut head = (1..)
        .zip(text.lines().map(str::trim))
        .take_while(|(_, own)| is_comment(own));
    let for_file = head
        .find(|(_, own)| own.contains("@ts-nocheck"))
        .map(|(line, _)| Directive {
            text: "@ts-nocheck",
            line,
            is_above_its_code: false,
        });
    let for_linter = (Failures::NAME.contains(failure)
        && lines.text(text, line).contains("no-undef"))
    .then_some(Directive {
        text: "no-undef",
        line,
        is_above_its_code: false,
    });
    for_linter
        .into_iter()
        .chain(above(text, lines, line))
        .chain(for_file)
        .collect()
}

/// TypeScript's directives reach over other comments to the next line of code.
fn above(text: &str, lines: &Lines, line: u32) -> Option<Directive> {
    for earlier in (1..line).rev() {
        let own = lines.text(text, earlier).trim_start();
        if let Some(text) = ["@ts-expect-error", "@ts-ignore"]
            .into_iter()
            .find(|directive| own.contains(directive))
        {
            return Some(Directive {
                text,
                line: earlier,
                is_above_its_code: own.starts_with(['/', '{']),
            });
        } else if !own.is_empty() && !own.starts_with(['/', '*']) {
            break;
        }
    }
    None
}
