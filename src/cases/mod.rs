//! Runs the cases under `fixtures/cases` in memory. `UPDATE_CASES=1` rewrites the expected answers.
//!
//! ```text
//! === the name of a case
//! //- a.ts                   the files before the change
//! //* 0..9 const a{n} = 1;  a line for each number; `\n` in it starts another
//! --- change
//! //- b.ts                   the files that the change writes; `//- c.ts gone` deletes one
//! --- sense --strict         a question, then the answer that is expected
//! ```

mod questions;

use std::fs;
use std::path::Path;

use rayon::prelude::*;

/// A state with its repeated lines written out.
fn expanded(state: &str) -> String {
    let expand = |line: &str| {
        let (range, pattern) = line.strip_prefix("//* ")?.split_once(' ')?;
        let (start, end) = range.split_once("..")?;
        let numbers = start.parse::<u32>().ok()?..end.parse().ok()?;
        Some(
            numbers
                .map(|n| pattern.replace("{n}", &n.to_string()).replace("\\n", "\n") + "\n")
                .collect(),
        )
    };
    state
        .lines()
        .map(|line| expand(line).unwrap_or_else(|| format!("{line}\n")))
        .collect()
}

/// The case as it would be written with today's answers.
fn answered(case: &str) -> String {
    let mut sections = case.split("\n--- ");
    let head = sections.next().unwrap();
    let mut states = vec![expanded(head)];
    let mut rewritten = format!("{}\n", head.trim_end());
    for section in sections {
        let question = section.lines().next().unwrap();
        if question == "change" {
            states.push(expanded(section));
            rewritten += &format!("--- {}\n", section.trim_end());
        } else {
            let answer =
                questions::ask(&Vec::from_iter(states.iter().map(String::as_str)), question);
            rewritten += format!("--- {question}\n{answer}").trim_end();
            rewritten.push('\n');
        }
    }
    assert!(
        rewritten
            .lines()
            .any(|line| line.starts_with("--- ") && line != "--- change"),
        "no question in {head}"
    );
    rewritten
}

fn check(topic: &str) {
    let location =
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("fixtures/cases/{topic}.txt"));
    let text = format!(
        "\n{}",
        fs::read_to_string(&location).unwrap().replace("\r\n", "\n")
    );
    let cases: Vec<_> = text.split("\n=== ").skip(1).collect();
    assert!(!cases.is_empty(), "{topic} has no cases");

    let answers: Vec<_> = cases.par_iter().map(|case| answered(case)).collect();
    if std::env::var_os("UPDATE_CASES").is_some() {
        return fs::write(location, format!("=== {}", answers.join("\n=== "))).unwrap();
    }
    for (case, answer) in cases.iter().zip(answers) {
        assert!(
            case.trim_end() == answer.trim_end(),
            "expected:\n{case}\nbut found:\n{answer}"
        );
    }
}

macro_rules! topics {
    ($($topic:ident)+) => {
        $(
            #[test]
            fn $topic() {
                check(stringify!($topic));
            }
        )+
    };
}

topics! {
    adoption certain_errors true_passes broken_imports members unbound_names callers calls leftovers loading missing_names name_selection runners cycles defaults documentation duplicates edges file_selection formats gaps impact interfaces manifests
    published repairs review settings surfaces
    gate_go gate_node gate_python gate_rust published_corners query_corners repair_corners selection_corners kept_meaning proofs shapes stale_text lost_work semver frameworks
}
