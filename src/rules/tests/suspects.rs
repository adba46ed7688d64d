//! The gate examines only suspects, and must miss nothing by that.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::Index;

use super::projects::{self, LINES};
use crate::analysis::fixture::{capture, options, seeded};
use crate::model::code::Level;
use crate::model::language::Language;
use crate::report::Finding;

fn errors(states: &[&str]) -> Vec<Finding> {
    let mut findings = crate::gate::judge(&capture(states), &options())
        .unwrap()
        .0
        .findings;
    // A copy is blamed on the file that the change wrote, which the whole view cannot know.
    findings.retain(|finding| {
        finding.level == Level::Error && !finding.code.has_prefix("sense.duplication")
    });
    findings
}

/// An old fault stays old wherever it stands in its file, so the line does not tell faults apart.
fn faults(findings: &[Finding]) -> BTreeSet<String> {
    findings
        .iter()
        .map(|it| format!("{} {} {}", it.code, it.path, it.subject))
        .collect()
}

fn places(findings: &[Finding]) -> BTreeSet<String> {
    findings
        .iter()
        .map(|it| format!("{} {}:{} {}", it.code, it.path, it.line, it.subject))
        .collect()
}

fn check(language: Language, old: &[u32], edits: &[(Index, u32)]) -> Result<(), TestCaseError> {
    let mut new = old.to_vec();
    for (place, number) in edits {
        new[place.index(old.len())] = *number;
    }
    let (before, after) = (
        projects::write(language, old),
        projects::write(language, &new),
    );
    let (gate, all_after, all_before) = (
        errors(&[&before, &after]),
        errors(&["", &after]),
        errors(&["", &before]),
    );
    let missed = &(&faults(&all_after) - &faults(&all_before)) - &faults(&gate);
    prop_assert!(
        missed.is_empty(),
        "missed {missed:?} in\n{before}--- change\n{after}"
    );
    let invented = &places(&gate) - &places(&all_after);
    prop_assert!(
        invented.is_empty(),
        "invented {invented:?} in\n{before}--- change\n{after}"
    );
    let same = |one: &[Finding], other: &[Finding], path: &str| {
        one.iter()
            .filter(|it| &*it.path == path)
            .map(|it| &it.identity)
            .eq(other
                .iter()
                .filter(|it| &*it.path == path)
                .map(|it| &it.identity))
    };
    let old_debt = gate
        .iter()
        .find(|finding| same(&all_before, &all_after, &finding.path));
    prop_assert!(
        old_debt.is_none(),
        "blamed for {old_debt:?} in\n{before}--- change\n{after}"
    );
    Ok(())
}

macro_rules! in_each_language {
    ($($test:ident: $language:ident,)+) => {
        proptest! {
            #![proptest_config(seeded(64))]
            $(
                #[test]
                fn $test(
                    old in prop::collection::vec(any::<u32>(), 2 * LINES..=5 * LINES),
                    edits in prop::collection::vec((any::<Index>(), any::<u32>()), 1..8),
                ) {
                    check(Language::$language, &old, &edits)?;
                }
            )+
        }
    };
}

in_each_language! {
    errors_after_less_errors_before_in_typescript: Node,
    errors_after_less_errors_before_in_python: Python,
    errors_after_less_errors_before_in_rust: Rust,
    errors_after_less_errors_before_in_go: Go,
}
